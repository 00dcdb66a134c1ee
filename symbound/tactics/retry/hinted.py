"""A step's search, with the facts that a reader would supply unasked.

A lemma tagged `[hint norm(n, u + v)]` is added wherever the goal or a recent fact has such a
term, as written or in normal form, and its assumptions can be shown.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import filterfalse, islice

from symbound.kernel import rules
from symbound.kernel import symbols as s
from symbound.kernel.rules import Theorem
from symbound.kernel.sorts import BOOL
from symbound.kernel.terms import Term, Var
from symbound.tactics import logic, monotone
from symbound.tactics.aggregates import boundedness
from symbound.tactics.aggregates.decompose import SMALL, Decomposition, slacks, standings
from symbound.tactics.brief import Attempts
from symbound.tactics.citations import Citation, inner_atoms
from symbound.tactics.clauses import Clause, Fact, unfold_predicate
from symbound.tactics.context import Context
from symbound.tactics.matching import Match
from symbound.tactics.step import StepSearch
from symbound.tactics.triggers import Targets
from symbound.terms.binders import OVER_ENDS
from symbound.terms.shapes import (
    event,
    fresh_argument,
    has_aggregate,
    is_defined,
    is_numeric,
    order,
)

_RECENT_FACTS = 10
_MOST_INSTANCES = 14  # of one lemma, in one round
_MOST_WITNESSES = 5
_MOST_UNNAMED = 3


@dataclass(frozen=True)
class HintedSearch(StepSearch):
    def inform(self, context: Context, goal: Term) -> Context:
        informed = super().inform(context, goal)
        found = [*_termwise_bounds(informed, goal), *_hints(informed, goal)]
        known = informed.knowledge.stated
        parts = (part for theorem in found for part in logic.split(theorem))
        return informed.add(*(part for part in parts if part.claim not in known))

    def strategies(self, context: Context, goal: Term) -> Attempts:
        yield from super().strategies(context, goal)
        rewrite = context.normalise(goal)
        normal = logic.right(rewrite) if rewrite else goal
        for proof in self._by_choice(context, normal):
            yield proof and logic.backward(rewrite, proof)
        if normal.symbol is s.LT:
            problem = Decomposition(context, normal, self._aside.prove)
            proof = problem.strictly()
            yield proof and logic.backward(rewrite, proof)

    def _by_choice(self, context: Context, goal: Term) -> Attempts:
        """Try each side of an `or`, and each thing at hand as the witness of an `exists`."""
        search = self._aside
        if goal.symbol is s.OR:
            for side in goal.args:
                proof = search.prove(context, side)
                yield proof and logic.follows(goal, proof)
        elif goal.symbol is s.IN and goal.args[1].symbol is s.IMAGE:
            law = context.lemmas.instance("in_image", goal.args[0], *goal.args[1].args)
            proof = search.prove(context, logic.right(law))
            yield proof and logic.backward(law, proof)
        elif goal.symbol is s.EXISTS:
            (predicate,) = goal.args
            for witness in islice(_witnesses(context, predicate), _MOST_WITNESSES):
                proof = search.prove(context, predicate(witness))
                yield proof and rules.exhibit(predicate, witness, proof)


def _witnesses(context: Context, predicate: Term) -> Iterable[Term]:
    """Known members of sets, the predicate's own terms, and the ends of its ranges."""
    x = fresh_argument(predicate)
    inside = inner_atoms(predicate(x))
    members = [member.claim.args[0] for member in reversed(context.knowledge.members)]
    ends = [end for atom in inside if atom.symbol is s.INTERVAL for end in atom.args]
    terms = dict.fromkeys([*members, *ends, *sorted(predicate.free, key=order), *inside])
    return (term for term in terms if term.sort is x.sort and x not in term.free)


def implicit_citations(
    citations: Sequence[Citation], facts: Sequence[Theorem], goal: Term
) -> list[Citation]:
    """The cited facts with their predicates unfolded, and the latest facts that the oracle makes
    poor use of: equations between sequences, and properties of the goal's functions."""
    found = []
    for citation in citations:
        opened = citation.opened
        unfolded = replace(opened, theorem=unfold_predicate(opened.theorem))
        is_same = unfolded.theorem is opened.theorem
        found.append(citation if is_same else Citation(unfolded, citation.names))
    cited = {citation.opened.theorem.claim for citation in citations}
    functions = {x for x in goal.free if x.sort.is_function}
    for place, fact in reversed(list(enumerate(facts))):
        if fact.claim not in cited and len(found) < len(citations) + _MOST_UNNAMED:
            opened = Fact(f"fact {place}", unfold_predicate(fact)).opened()
            is_property = is_defined(fact.claim) and not functions.isdisjoint(fact.claim.args)
            is_related = not goal.free.isdisjoint(fact.claim.free)
            if is_property or (is_related and any(map(_is_update, opened.clauses))):
                found.append(Citation(opened, {}))
    return found


def _is_update(clause: Clause) -> bool:
    """Whether it is like `w[t + 1] = w[t] - g[t]`, which the oracle cannot use under a binder."""
    if clause.conclusion.symbol is not s.EQ:
        return False
    left = clause.conclusion.args[0]
    return not (is_numeric(left) or left.sort is BOOL or isinstance(left, Var))


def _termwise_bounds(context: Context, goal: Term) -> Iterator[Theorem]:
    """Bound each sum, product or mean in the goal by the constant that bounds its body, and an
    integral or a series also by a formula that does."""

    def constant(inner: Context, body: Term, way: int, _: frozenset[Var]) -> Theorem | None:
        assert inner.about is not None
        return boundedness.bound(inner, body, way, frozenset([inner.about]))

    def formula(inner: Context, body: Term, way: int, _: frozenset[Var]) -> Theorem | None:
        return boundedness.bound(inner, body, way, frozenset(filterfalse(is_numeric, body.free)))

    normal = context.normal(goal)
    for slack in slacks(normal):
        for atom, way in standings(slack):
            direction = monotone.UP if way == SMALL else monotone.DOWN
            is_plain = atom.symbol in (s.SUM, s.PROD, s.EXPECT) and not event(atom)
            for bound in [formula, constant] if atom.symbol in OVER_ENDS else [constant] * is_plain:
                found = monotone.move(context, atom, direction, bound, lambda _: True)
                if found and not has_aggregate(context.normal(monotone.far_side(found, direction))):
                    yield found


def _hints(context: Context, goal: Term) -> list[Theorem]:
    """What one hint says may call for another, as the parts of `norm(n, u + c * v)` do."""
    members = [member.claim for member in context.knowledge.members[-_RECENT_FACTS:]]
    terms = _terms(context, [goal, *context.latest(_RECENT_FACTS)]) | dict.fromkeys(members)
    found = _instances(context, terms, triggers=1)
    for _ in range(2):
        terms |= _terms(context, found)
        found |= _instances(context, terms, triggers=1)
    return list((found | _instances(context, terms, triggers=2)).values())


def _terms(context: Context, claims: Iterable[Term]) -> dict[Term, None]:
    forms = (form for claim in claims for form in (claim, context.normal(claim)))
    return dict.fromkeys(term for form in forms for term in inner_atoms(form))


def _instances(context: Context, terms: Iterable[Term], triggers: int) -> dict[Term, Theorem]:
    """The instances of the hints with one trigger, or else of those with several."""
    targets, found = Targets(terms), {}
    heads = dict.fromkeys(term.symbol for term in terms if term.symbol)
    for clause in dict.fromkeys(c for h in heads for c in context.lemmas.tagged("hint", h)):
        if min(len(clause.triggers), 2) != triggers:
            continue
        for match in islice(_matches(clause, targets, (), Match()), _MOST_INSTANCES):
            context.session.spend(0.02)
            instance = clause.instance(match)
            settle = partial(context.settle, instance, len(clause.premises))
            if hint := context.cached(("hint", instance.claim), settle):
                found[hint.claim] = hint
    return found


def _matches(
    clause: Clause, targets: Targets, used: tuple[Term, ...], found: Match
) -> Iterator[Match]:
    """Every way to match the triggers to distinct terms."""
    if len(used) == len(clause.triggers):
        yield from [found] if clause.is_complete(found) else []
        return
    trigger = clause.triggers[len(used)]
    for target in targets.like(trigger):
        if target not in used:
            for match in islice(clause.solving.matches(trigger, target, found), 1):
                yield from _matches(clause, targets, (*used, target), match)
