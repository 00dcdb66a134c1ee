"""Trying one step, and recording it if it fails so that the proof can go on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from symbound.checker.state import Cited, State
from symbound.kernel import rules
from symbound.kernel import symbols as s
from symbound.kernel.rules import Theorem
from symbound.kernel.terms import Term, sort_variables
from symbound.support.budget import GaveUpError
from symbound.support.errors import InputError, Place
from symbound.support.status import Status
from symbound.syntax.entries import Entry
from symbound.syntax.parsing.proofs import Step, Use
from symbound.syntax.statements import Assumption, Statement
from symbound.tactics import prover
from symbound.tactics.clauses import Fact
from symbound.tactics.prover import Failure
from symbound.terms.shapes import order

GAP = "a step that failed"  # the origin of whatever rests on one
MOST_STEPS = 5000
_SCREENING_FUEL = 60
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

    def as_statement(self) -> Statement:
        whole = s.implies(self.state.assumed, self.goal)
        places = {term: k for k, term in enumerate(self.state.scope.locals.values())}
        variables = sorted(whole.free, key=lambda x: (places.get(x, len(places)), order(x)))
        sorts = sorted(sort_variables(whole), key=repr)
        assumptions = tuple(Assumption(claim, self.place) for claim in self.state.assumed)
        return Statement(tuple(sorts), tuple(variables), assumptions, self.goal, self.place)


@dataclass
class Stepper:
    fact_of: Callable[[Entry], Fact]
    hunts: bool = False  # whether a long search pauses to look for a counterexample
    screens: bool = False  # whether it looks before the search grows long, as many steps are false
    attempts: int = 0
    gaps: list[Gap] = field(default_factory=list)
    results: dict[Entry, None] = field(default_factory=dict)  # every one that a `by` named
    written: dict[Cited, Sequence[Use]] = field(default_factory=dict)  # each `by`, as its text
    bad_input: list[InputError] = field(default_factory=list)  # after one, steps are only read
    on_gap: Callable[[Gap], None] = lambda gap: None  # told at once, before the proof goes on

    def reach(self, place: Place, state: State, goal: Term) -> None:
        """The proof is to show this here. Only a stepper that notes goals has a use for that."""

    def leave(self, step: Step, state: State, goal: Term) -> None:
        """Likewise, this is what remains after a step."""

    def cite(self, state: State, uses: Sequence[Use]) -> Cited:
        cited = Cited()
        for use in uses:
            try:
                cited += state.cite([use], self.fact_of)
            except InputError as error:
                self.bad_input.append(error)
        self.written[cited] = uses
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
        is_false: Callable[[], bool] | None = None,
    ) -> Theorem | Failure:
        self.attempts += 1
        if self.attempts > MOST_STEPS:
            raise GaveUpError(f"a proof may have at most {MOST_STEPS} steps, counting each case")
        with state.context.session.budget.limited(seconds=STEP_SECONDS):
            return prover.prove(
                state.context,
                goal,
                cited.citations,
                cited.unfolded,
                fuel=fuel,
                inequalities=inequalities,
                is_false=is_false,
            )

    def step(
        self, state: State, goal: Term, cited: Cited, place: Place, summary: str = "could not show"
    ) -> Theorem:
        gap = Gap(place, summary, state, goal, cited)
        if self.bad_input:
            return self.skip(gap)
        # A false step may still follow from a gap or a conjecture, and is then not to blame.
        is_own = not self.gaps and all(entry.module.is_shipped for entry in cited.results)
        is_false = partial(_has_counterexample, gap) if is_own and self.hunts else None
        if is_false and self.screens:
            outcome = self.attempt(state, goal, cited, fuel=_SCREENING_FUEL, inequalities=False)
            if isinstance(outcome, Theorem):
                return outcome
            if is_false():
                return self.skip(replace(gap, failure=outcome))
            is_false = None
        outcome = self.attempt(state, goal, cited, is_false=is_false)
        if isinstance(outcome, Theorem):
            return outcome
        return self.skip(replace(gap, failure=outcome))

    def skip(self, gap: Gap) -> Theorem:
        """Stand in for the goal. The stand-in's origin spoils every verdict that it reaches."""
        self.gaps.append(gap)
        self.on_gap(gap)
        variables = list(gap.goal.free)
        theorem = rules.postulate(s.forall(variables, gap.goal), GAP)
        for variable in variables:
            theorem = rules.specialise(theorem, variable)
        return theorem


def _has_counterexample(gap: Gap) -> bool:
    from symbound.models.refute import refute

    found = refute(gap.as_statement(), seconds=0.4, models=60)
    return found is not None and found.status == Status.REFUTED
