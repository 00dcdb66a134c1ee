"""A goal of the search, and a move that may reduce it to others."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from flint import arb

from symbound.kernel import rules
from symbound.kernel import symbols as s
from symbound.kernel.polynomials import Polynomial, expand
from symbound.kernel.rules import Theorem
from symbound.kernel.sorts import INT
from symbound.kernel.terms import Symbol, Term, Var
from symbound.numeric.points import Points
from symbound.tactics import logic
from symbound.tactics.reals import signs
from symbound.tactics.reals.region import Region, Signs, StuckError
from symbound.terms.quotients import leaves
from symbound.terms.shapes import atoms, is_numeric, order

# Proves a subgoal, or raises StuckError.
Need = Callable[[Region, Term], Theorem]


@dataclass(frozen=True)
class Goal:
    """To show that `gap`, mostly an irreducible polynomial in atoms, has one of these signs."""

    region: Region
    gap: Term
    signs: Signs

    @property
    def claim(self) -> Term:
        return self.like(self.gap)

    @property
    def points(self) -> Points:
        return self.region.points

    @property
    def is_strict(self) -> bool:
        return 0 not in self.signs

    @property
    def relation(self) -> Symbol:
        return s.LT if self.is_strict else s.LE

    @cached_property
    def polynomial(self) -> Polynomial:
        return expand(self.gap)

    @cached_property
    def outer(self) -> list[Term]:
        """The atoms that the polynomial is in."""
        return sorted(leaves(self.gap), key=order)

    @cached_property
    def atoms(self) -> list[Term]:
        """The atoms at any depth."""
        return [atom for atom in atoms(self.gap) if is_numeric(atom) and atom.symbol is not s.DIV]

    @cached_property
    def variables(self) -> list[Var]:
        return sorted(self.gap.free, key=order)

    def like(self, gap: Term) -> Term:
        """The same claim about another gap."""
        return signs.claim(gap, self.signs)

    def probe(self, x: Term, value: Term) -> None:
        """Try the points with this value for x. Raises StuckError if the goal is false there."""
        if isinstance(x, Var):
            column = self.points.values(value)
            for rounding in (arb.floor, arb.ceil) if x.sort is INT else (arb,):
                moved = self.points.having(x, [rounding(v) for v in column])
                self.region.learn_from(moved, self.claim)
        if not self.points.allow(self.claim):
            raise StuckError

    def may_hold(self, gap: Term) -> bool:
        """Whether the same could be claimed of another gap."""
        return self.points.allow(self.like(gap)) and self.points.is_defined(gap)


class Move(NamedTuple):
    """One way to prove a goal. `note` says what it does, with a `{}` for each of the terms."""

    note: str
    terms: Sequence[Term]
    run: Callable[[Need], Theorem]
    cost: float = 0.3  # 0 for one that has no subgoal


Moves = Iterator[Move]


def by_cases(
    goal: Goal, conditions: Sequence[Term], prove: Callable[[Region], Theorem] | None = None
) -> Move:
    """The move that proves the goal under each condition, and that one of them must hold."""

    def run(need: Need) -> Theorem:
        cases = []
        for condition in conditions:
            region = goal.region.assume(condition)
            proof = prove(region) if prove else need(region, goal.claim)
            cases.append(rules.discharge(condition, proof))
        covered = goal.region.context.decide(goal.claim, cases)
        return covered or logic.follows(
            goal.claim, need(goal.region, s.disjunction(conditions)), *cases
        )

    return Move("cases " + " and ".join(["{}"] * len(conditions)), conditions, run)


def split(goal: Goal, conditions: list[Term]) -> Moves:
    """A proof by these cases, unless one of them is a fact already."""
    if all(fact.claim not in conditions for fact in goal.region.facts):
        yield by_cases(goal, conditions)


def plainly(region: Region, formula: Term, need: Need) -> Theorem:
    """Prove a formula: as a side condition if possible, so that it is left out of the story."""
    return region.side(formula) or need(region, formula)
