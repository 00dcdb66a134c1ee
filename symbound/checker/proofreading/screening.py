"""Trying claims on sampled models. Only `witness` is rigorous: the rest just saves searches."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress

from symbound.checker.proofreading.step_prover import statement_of
from symbound.kernel.sorts import REAL
from symbound.kernel.symbols import EQ, EXPECT, FORALL
from symbound.kernel.terms import Term
from symbound.models.counterexample import Counterexample
from symbound.models.judge import Finding
from symbound.models.numbering import Trials
from symbound.models.sampling.search_space import Fixed, SearchSpace
from symbound.models.survey import Survey, hunt_numbers
from symbound.numeric.rigorous import approximate
from symbound.numeric.truth import Undefined, Unknown
from symbound.support.budget import Budget
from symbound.support.status import Status
from symbound.terms.shapes import order, symbols_in

_WORK, _MOST_POINTS, _NEGLIGIBLE = 30_000, 4, 1e-20
# A false equation fails in almost any model. A false inequality may hold in dozens.
_MODELS_OF_EQUATION, _MODELS_OF_INEQUALITY = 12, 60


def _at_own_numbers(facts: Sequence[Term], claim: Term) -> Iterator[Term]:
    """Yield each fact about all reals at those of the claim, which sampling it may miss."""
    numbers = sorted((x for x in claim.free if x.sort is REAL), key=order)[:_MOST_POINTS]
    for fact in (f for f in facts if f.symbol is FORALL and f.args[0].sort.args[0] is REAL):
        if EXPECT not in symbols_in(claim):  # or it may be about all outcomes
            yield from map(fact.args[0], numbers)


class SampledModels:
    """Models of some facts, in which a claim can be evaluated."""

    def __init__(self, facts: Sequence[Term], claim: Term) -> None:
        self._statement = statement_of([*facts, *_at_own_numbers(facts, claim)], claim)
        self._trials = Trials(SearchSpace(self._statement, Fixed()), 0)

    def models(self, count: int, seconds: float) -> Iterator[bool]:
        """Load each model in which the facts hold, and yield whether the claim does."""
        self._trials.budget.allow(seconds)
        for index in range(count):
            if self._trials.budget.is_late():
                return
            result = self._trials.look(index).result
            if result is Finding.HELD or (
                result is Finding.BROKEN and not self._fails_by_rounding()
            ):
                yield result is Finding.HELD

    def _fails_by_rounding(self) -> bool:
        """An equation among the facts is met only to so many digits, as by 1 - exp(-300) = 1."""
        claim = self._statement.claim
        sides = self.sides(claim) if claim.symbol is EQ and claim.args[0].sort is REAL else None
        is_tiny = sides is not None and abs(sides[0] - sides[1]) < _NEGLIGIBLE
        return is_tiny and any(fact.symbol is EQ for fact in self._trials.problem.assumptions)

    def support(self, seconds: float) -> float | None:
        """The share of the models sought in which it held; or None, if it failed in one."""
        count = _MODELS_OF_EQUATION if self._statement.claim.symbol is EQ else _MODELS_OF_INEQUALITY
        held = 0
        for holds in self.models(count, seconds):
            if not holds:
                return None
            held += 1
        return held / count

    def sides(self, comparison: Term) -> tuple[float, float] | None:
        """The two sides of a comparison of numbers, in the model that is loaded."""
        self._trials.budget.work = _WORK
        with suppress(Undefined, Unknown):
            left, right = (approximate(self._trials.evaluator.of(side)) for side in comparison.args)
            return (left, right) if math.isfinite(left - right) else None
        return None

    def witness(self, count: int, budget: Budget) -> Counterexample | None:
        """A model in which the facts certainly hold, and the claim certainly fails."""
        survey = Survey(self._statement, Fixed(), 0, is_axiom=True)
        for trial in survey.trials(range(count), budget, grace=1):
            if trial.counterexample and trial.counterexample.status is Status.REFUTED:
                return trial.counterexample
        found = hunt_numbers(self._statement, min(0.5, budget.seconds_left()), 0)
        return found if found and found.status is Status.REFUTED else None
