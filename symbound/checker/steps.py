"""Trying one step, and recording it if it fails so that the proof can go on."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from symbound.checker.state import Cited, State
from symbound.kernel import rules
from symbound.kernel import symbols as s
from symbound.kernel.rules import Theorem
from symbound.kernel.terms import Term
from symbound.support.errors import Place
from symbound.syntax.entries import Entry
from symbound.syntax.proofs import Use
from symbound.tactics import prover
from symbound.tactics.clauses import Fact
from symbound.tactics.context import GaveUpError
from symbound.tactics.prover import Failure

GAP = "a step that failed"  # the origin of whatever rests on one
MOST_STEPS = 5000
STEP_SECONDS = 60  # behind the counted limit, which is what normally ends a search


@dataclass(frozen=True)
class Gap:
    """A step that was not accepted. `failure` is None where no search was to blame."""

    place: Place
    summary: str
    state: State
    goal: Term
    cited: Cited = field(default_factory=Cited)
    failure: Failure | None = None


@dataclass
class Stepper:
    fact_of: Callable[[Entry], Fact]
    deadline: float = float("inf")
    attempts: int = 0
    gaps: list[Gap] = field(default_factory=list)
    results: dict[Entry, None] = field(default_factory=dict)  # every one that a `by` named

    def cite(self, state: State, uses: Sequence[Use]) -> Cited:
        cited = state.cite(uses, self.fact_of)
        self.results |= dict.fromkeys(cited.results)
        return cited

    def attempt(
        self,
        state: State,
        goal: Term,
        cited: Cited,
        *,
        fuel: float = prover.STEP_FUEL,
        inequalities: bool = True,
    ) -> Theorem | Failure:
        self.attempts += 1
        if self.attempts > MOST_STEPS:
            raise GaveUpError(f"a proof may have at most {MOST_STEPS} steps, counting each case")
        session = state.context.session
        session.deadline = min(self.deadline, time.monotonic() + STEP_SECONDS)
        try:
            return prover.prove(
                state.context,
                goal,
                cited.citations,
                cited.unfolded,
                fuel=fuel,
                inequalities=inequalities,
            )
        finally:
            session.deadline = self.deadline

    def step(
        self, state: State, goal: Term, cited: Cited, place: Place, summary: str = "could not show"
    ) -> Theorem:
        outcome = self.attempt(state, goal, cited)
        if isinstance(outcome, Theorem):
            return outcome
        return self.skip(Gap(place, summary, state, goal, cited, outcome))

    def skip(self, gap: Gap) -> Theorem:
        """Stand in for the goal. The stand-in's origin spoils every verdict that it reaches."""
        self.gaps.append(gap)
        if self.deadline < float("inf"):  # under a time limit, only the first gap is wanted
            return rules.assume(gap.goal)
        variables = list(gap.goal.free)
        theorem = rules.postulate(s.forall(variables, gap.goal), GAP)
        for variable in variables:
            theorem = rules.specialise(theorem, variable)
        return theorem
