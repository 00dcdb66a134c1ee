"""What the search is given: a goal and facts, with a variable for each term that it cannot read."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

from symbound.kernel import rules
from symbound.kernel import symbols as s
from symbound.kernel.rules import Theorem
from symbound.kernel.sorts import BOOL, REAL
from symbound.kernel.terms import Num, Term, Var, fresh, num, substitute
from symbound.numeric.quick import is_plain
from symbound.tactics import logic, triggers
from symbound.tactics.context import Context
from symbound.tactics.reals.region import plain_parts
from symbound.terms.binders import ACCUMULATIONS
from symbound.terms.shapes import (
    FALSE,
    atoms,
    fresh_argument,
    is_comparison,
    is_numeric,
    symbols_in,
)

_MOST_FACTS = 24


@dataclass
class AbstractedGoal:
    context: Context
    names: dict[Term, Var] = field(default_factory=dict)
    sources: dict[Term, Theorem] = field(default_factory=dict)  # by what they say with the names
    names_series: bool = False  # whether every sum and product is named, even a readable one

    def read(self, term: Term) -> Term | None:
        """The term with a variable for each unreadable part. None if it is not about numbers."""
        if term in self.names:
            return self.names[term]
        if _is_read_whole(term) and not (self.names_series and term.args):
            return term
        if _is_open(term):
            parts = [self.read(arg) for arg in term.args]
            if all(parts):
                return term.head(*filter(None, parts))
        if term.sort is BOOL or (term.symbol is None and not is_numeric(term)):
            return None
        if term not in self.names:
            self.names[term] = fresh("x", term.sort)
        return self.names[term]

    def facts_for(self, goal: Term, facts: Iterable[Theorem]) -> list[Theorem]:
        """The latest of these facts that are linked to the goal by their variables."""
        candidates = {}
        for fact in (*facts, *self._instances()):
            if claim := self.read(fact.claim):
                candidates[claim] = fact
        linked = set(goal.free)
        for _ in range(3):
            for claim in reversed(candidates):
                is_linked = goal is FALSE or not linked.isdisjoint(claim.free)
                if is_linked and len(self.sources) < _MOST_FACTS:
                    self.sources[claim] = candidates[claim]
            linked.update(*(claim.free for claim in self.sources))
        chosen = [claim for claim in candidates if claim in self.sources]
        for term, name in self.names.items():
            is_known = self.names_series and term.symbol in (s.INDEX, *ACCUMULATIONS)
            if name in linked and not is_known:
                zero = num(0, term.sort)
                for relation in (s.LT, s.LE):
                    if sign := self.context.side(relation(zero, term)):
                        chosen.insert(0, relation(zero, name))
                        self.sources[chosen[0]] = sign
                        break
        return [part for claim in chosen for part in plain_parts(rules.assume(claim))]

    def _instances(self) -> list[Theorem]:
        """What the general facts say of the goal's unread terms, such as `a[i]`."""
        targets = triggers.Targets(atom for term in self.names for atom in atoms(term))
        found = [
            self.context.settle(clause.instance(match), len(clause.premises))
            for clause in (self.context.knowledge.general[-_MOST_FACTS:] if self.names else ())
            for match in islice(triggers.instances(clause, targets), 3)
        ]
        return [self.context.tidy(theorem) for theorem in found if theorem]

    def restore(self, term: Term) -> Term:
        return substitute(term, {name: original for original, name in self.names.items()})

    def conclude(self, theorem: Theorem) -> Theorem:
        used = [claim for claim in self.sources if claim in theorem.hypotheses]
        values = {name: term for term, name in self.names.items()}
        closed = rules.instantiate(logic.discharge_all(used, theorem), values)
        return logic.detach(closed, *(self.sources[claim] for claim in used))


def is_readable(term: Term) -> bool:
    """Whether it is made of numeric variables, by functions that the search knows."""
    return _is_read_whole(term) or (_is_open(term) and all(map(is_readable, term.args)))


def _is_open(term: Term) -> bool:
    """Whether the search knows its outermost operation."""
    return bool(term.symbol) and is_plain(term) and (term.symbol is not s.IF or term.sort is REAL)


def _is_read_whole(term: Term) -> bool:
    """Whether it is a number, a numeric variable, or a readable series over a range of integers."""
    if isinstance(term, Num | Var):
        return is_numeric(term)
    if term.symbol not in ACCUMULATIONS or term.args[0].symbol is not s.INTERVAL:
        return False
    ends, body = term.args[0].args, term.args[1]
    return all(map(is_readable, (*ends, body(fresh_argument(body)))))


def facts_of(context: Context, *, as_written: bool = False) -> Iterator[Theorem]:
    """The context's facts, oldest first: as written if readable, and else in normal form.

    With `as_written`, a comparison is put in normal form only to unfold a definition.
    """
    line: list[Context] = []
    while context.parent:
        line.append(context)
        context = context.parent
    for each in reversed(line):
        claim = each.fact.claim if each.fact else FALSE
        is_kept = as_written and symbols_in(claim).isdisjoint(each.rewrites.unfolded)
        if each.fact and (is_readable(claim) or (is_kept and is_comparison(claim))):
            yield each.fact
        elif each.fact and each.parent:
            yield from each.knowledge.ground[len(each.parent.knowledge.ground) :]
