"""One run of the search on a goal of a proof, and the argument that comes of it."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import inf
from typing import NamedTuple

from symbound.kernel.rules import Theorem
from symbound.kernel.terms import Term
from symbound.support.budget import GaveUpError
from symbound.tactics.reals import story
from symbound.tactics.reals.abstraction import AbstractedGoal
from symbound.tactics.reals.inequality_search import InequalitySearch
from symbound.tactics.reals.region import Region


class Argument(NamedTuple):
    """A theorem, and in a few lines how it was found."""

    theorem: Theorem
    lines: list[str]


def explained(theorem: Theorem, note: str, terms: Iterable[Term], *parts: Argument) -> Argument:
    """The argument by one move, whose note has a `{}` for each term, and by these subgoals."""
    first = f"{story.quoted(theorem.claim)}: {note.format(*map(story.quoted, terms))}"
    return Argument(theorem, [first, *(f"  {line}" for part in parts for line in part.lines)])


@dataclass(frozen=True)
class ScalarProblem:
    """A goal and its facts, with every term that is not about numbers alone named."""

    abstraction: AbstractedGoal
    formula: Term
    search: InequalitySearch

    @property
    def region(self) -> Region:
        return self.search.region

    def read(self, term: Term) -> Term:
        return self.abstraction.read(term) or term

    def solve(self, fuel: float = inf) -> Argument | None:
        """Run the search. If only this share of the fuel runs out, it has merely failed."""
        budget = self.search.session.budget
        is_share = fuel < budget.work
        try:
            with budget.limited(fuel):
                theorem = self.search.run(self.formula)
        except GaveUpError:
            if not is_share or budget.is_late():
                raise
            return None
        if theorem is None:
            return None
        lines = story.tell(self.search, self.formula, self.abstraction.restore)
        return Argument(self.abstraction.conclude(theorem), lines)


def pose(abstraction: AbstractedGoal, goal: Term, facts: Iterable[Theorem]) -> ScalarProblem | None:
    """The goal, with those of the facts that bear on it. None if it is not about numbers."""
    formula = abstraction.read(goal)
    if formula is None:
        return None
    search = InequalitySearch(abstraction.context, abstraction.facts_for(formula, facts))
    return ScalarProblem(abstraction, formula, search)
