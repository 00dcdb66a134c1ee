"""What some facts say of the values of a term, such as `l(h, z) <= c`."""

from collections.abc import Collection, Iterable, Iterator, Set
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from symbound.kernel import rules
from symbound.kernel import symbols as s
from symbound.kernel.terms import Term, Var
from symbound.tactics.clauses import Clause, clauses
from symbound.terms.shapes import conjuncts, is_comparison, is_defined, is_numeric, unfolded


class AssumedLimit(NamedTuple):
    """A value is `<=`, `<`, `>=` or `>` the one term; or it is `in` the set of the terms."""

    relation: str
    terms: tuple[Term, ...]


class AssumedLimits:
    """The limits that the facts state, under any quantifiers and definitions."""

    def __init__(self, facts: Iterable[Term]) -> None:
        self._stated: set[Term] = set()
        self._found: list[tuple[Clause, Term, AssumedLimit]] = []
        for fact in facts:
            self._read(fact, (), ())

    def of(
        self, term: Term, guards: Collection[Term], constants: Set[Var]
    ) -> Iterator[AssumedLimit]:
        """The limits on `term` where the `guards` hold, if they mention only the `constants`."""
        for clause, pattern, limit in self._found:
            is_alike = pattern.head is term.head or (pattern.args and not term.symbol)
            if is_alike and all(end.free <= constants for end in limit.terms):
                for match in islice(clause.exact.matches(pattern, term), 1):
                    premises = map(match.apply, clause.premises)
                    if all(p in guards or p in self._stated for p in premises):
                        yield limit

    def _read(self, fact: Term, variables: tuple[Var, ...], premises: tuple[Term, ...]) -> None:
        self._stated.update(() if variables or premises else conjuncts(fact))
        for inner in clauses(rules.assume(fact), variables, open_exists=False):
            clause = replace(inner, premises=(*premises, *inner.premises))
            self._found += [(clause, *each) for each in _limits_in(clause.conclusion)]
            if is_defined(clause.conclusion):
                bound = tuple(dict.fromkeys((*variables, *clause.variables)))
                self._read(unfolded(clause.conclusion), bound, clause.premises)


def _limits_in(claim: Term) -> Iterator[tuple[Term, AssumedLimit]]:
    if claim.symbol is s.IN and is_numeric(claim.args[0]) and (members := _listed(claim.args[1])):
        yield claim.args[0], AssumedLimit("in", members)
    if not is_comparison(claim):
        return
    (smaller, greater), equal = claim.args, "=" if claim.symbol is s.LE else ""
    if claim.symbol is s.EQ:
        yield from (
            (smaller, AssumedLimit("in", (greater,))),
            (greater, AssumedLimit("in", (smaller,))),
        )
        return
    yield smaller, AssumedLimit(f"<{equal}", (greater,))
    yield greater, AssumedLimit(f">{equal}", (smaller,))
    if smaller.symbol is s.ABS:
        yield smaller.args[0], AssumedLimit(f"<{equal}", (greater,))
        yield smaller.args[0], AssumedLimit(f">{equal}", (s.NEG(greater),))


def _listed(members: Term) -> tuple[Term, ...]:
    if members.symbol is s.UNION:
        first, second = map(_listed, members.args)
        return first + second if first and second else ()
    return members.args if members.symbol is s.SINGLETON else ()
