"""Proving a statement that has no written proof, for `symbound prove`."""

from dataclasses import dataclass, field

from symbound.checker.driver import Checker
from symbound.checker.examination import Examination
from symbound.checker.explain import explain
from symbound.checker.state import Cited
from symbound.checker.steps import Gap
from symbound.checker.suggest import citable, suggest
from symbound.kernel.rules import Theorem
from symbound.kernel.sorts import KernelError
from symbound.kernel.terms import Term
from symbound.support.budget import Budget, GaveUpError
from symbound.support.status import Status
from symbound.syntax.entries import Scope
from symbound.syntax.printer import show
from symbound.syntax.statements import Statement
from symbound.tactics import reals
from symbound.tactics.prover import STEP_FUEL
from symbound.tactics.reals import Argument
from symbound.terms.shapes import FALSE

# The search for inequalities gets a short turn before the general tactics, and a long one after.
_SHORT_FUEL, _LONG_FUEL = 100, 20_000
_VACUITY_FUEL = 300
_BRIEF_STEP_FUEL = 250  # so that the oracle can stall once at most


@dataclass(frozen=True)
class Attempt:
    status: Status  # proved, vacuous or unknown
    message: str = ""
    steps: list[str] = field(default_factory=list)
    timed_out: bool = False  # whether more time might help
    mark: str | None = None  # why it is proved only for finite support, if that is so


def _vacuous(examination: Examination) -> Attempt:
    status, message = examination.contradiction()
    return Attempt(status if status is Status.VACUOUS else Status.UNKNOWN, message)


class ClaimProver:
    def __init__(self, checker: Checker) -> None:
        self._checker = checker
        self._background = checker.background(checker.loader.library())
        checker.cache.save()

    def attempt(self, statement: Statement, seconds: float) -> Attempt:
        """The time is for the search. Judging the lemmas that it used comes on top, once."""
        scope = Scope(locals={x.name: x for x in statement.variables})
        budget = Budget(seconds=seconds)
        try:
            examination = Examination(self._background, statement, scope, budget)
            has_model = reals.can_hold([assumption.term for assumption in statement.assumptions])
            if not has_model and (
                examination.is_vacuous() or _search(examination, FALSE, _VACUITY_FUEL)
            ):
                return _vacuous(examination)
            examination.check_definedness(every_gap=False)
            argument = [] if examination.gaps else self._prove(examination)
            if not (has_model or examination.gaps) and examination.is_vacuous(thorough=True):
                return _vacuous(examination)  # a contradiction may be just what the proof found
        except (GaveUpError, KernelError, RecursionError) as error:
            return Attempt(Status.UNKNOWN, str(error), timed_out=budget.is_late())
        if examination.gaps:
            message = explain(examination.gaps[0], search=False).message
            return Attempt(Status.UNKNOWN, message, timed_out=budget.is_late())
        verdict = self._checker.verdict_on(examination)
        if verdict.status is not Status.PROVED:
            weak = [entry.name for entry in verdict.uses if not self._checker.is_proved(entry)]
            if not weak:
                return Attempt(Status.UNKNOWN, verdict.errors[0].message)
            return Attempt(Status.UNKNOWN, f"the proof rests on `{weak[0]}`, which is not proved")
        names = ", ".join(entry.name for entry in verdict.uses)
        steps = [*argument, f"lemmas used: {names or 'none'}"]
        return Attempt(verdict.status, steps=steps, mark=verdict.mark)

    def _prove(self, examination: Examination) -> list[str]:
        """The argument. If there is none, the examination is left with a gap."""
        claim, state = examination.statement.claim, examination.state
        is_numerical, has_sums = reals.is_readable(claim), reals.sums.applies(state.context, claim)
        found, failure = None, None
        if is_numerical or has_sums:
            found = _search(examination, claim, _SHORT_FUEL)
        if found is None:
            fuel = _BRIEF_STEP_FUEL if is_numerical else STEP_FUEL
            outcome = examination.stepper.attempt(
                state, claim, Cited(), fuel=fuel, inequalities=not is_numerical
            )
            if isinstance(outcome, Theorem):
                found = Argument(outcome, [f"`{show(claim)}`: by normal forms and arithmetic"])
            else:
                failure = outcome
        # The library has more to say of sums than of numbers alone, so there it goes first.
        if is_numerical and not has_sums:
            found = found or _search(examination, claim, _LONG_FUEL)
        found = found or self._by_the_library(examination)
        if is_numerical and has_sums:
            found = found or _search(examination, claim, _LONG_FUEL)
        if found is None:
            place = examination.statement.place
            examination.stepper.skip(Gap(place, "could not show", state, claim, failure=failure))
            return []
        examination.accept(found.theorem)
        return found.lines

    def _by_the_library(self, examination: Examination) -> Argument | None:
        """Cite the one or two results that look most like the claim."""
        claim = examination.statement.claim
        results = citable(self._checker, self._checker.loader.library())
        found = suggest(examination.stepper, examination.state, claim, results)
        if found is None:
            return None
        names = " and ".join(f"`{fact.name}`" for fact in found.facts)
        return Argument(found.theorem, [f"`{show(claim)}`: by {names}"])


def _search(examination: Examination, goal: Term, fuel: float) -> Argument | None:
    try:
        return reals.argue(examination.state.context, goal, fuel)
    except GaveUpError:
        examination.state.context.session.spend(0)  # but if it was the clock, stop
        return None
