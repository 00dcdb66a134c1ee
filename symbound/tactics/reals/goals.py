"""A goal of the search, and a move that may reduce it to others."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from flint import arb

from symbound.kernel import rules
from symbound.kernel import symbols as s
from symbound.kernel.polynomials import Polynomial, expand
from symbound.kernel.rules import Theorem
from symbound.kernel.sorts import INT
from symbound.kernel.terms import Term, Var
from symbound.numeric.quick import Points
from symbound.tactics import logic
from symbound.tactics.reals import signs
from symbound.tactics.reals.forms.quotients import leaves
from symbound.tactics.reals.region import Region, Signs, StuckError
from symbound.terms import algebra
from symbound.terms.shapes import atoms, is_numeric, order

# Proves a subgoal, or raises StuckError.
Need = Callable[[Region, Term], Theorem]


@dataclass(frozen=True)
class Goal:
    """`gap` is to have one of these signs. Mostly it is an irreducible polynomial in atoms."""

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


@dataclass(frozen=True)
class Move:
    """`note` says what it does, with a `{}` for each of the terms."""

    note: str
    terms: Sequence[Term]
    run: Callable[[Need], Theorem]
    cost: float = 0.3  # 0 for one that has no subgoal


Moves = Iterator[Move]


def by_cases(
    goal: Goal, conditions: Sequence[Term], prove: Callable[[Region], Theorem] | None = None
) -> Move:
    """The conditions must plainly cover everything, given the facts."""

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


def plainly(region: Region, formula: Term, need: Need) -> Theorem:
    """As a side condition if it can be, so that it is left out of the story."""
    return region.side(formula) or need(region, formula)


def real(atom: Term) -> Term:
    return algebra.as_real(atom)
