"""How far a constant in a claim can be moved before a counterexample appears."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import count, islice

from symbound.kernel.sorts import REAL
from symbound.kernel.terms import fresh, num
from symbound.models.counterexample import Counterexample, conclude
from symbound.models.judge import FAILURES, Finding, glance_at, rigorously
from symbound.models.numbering import Trials
from symbound.models.sampling.search_space import Fixed, Model, SearchSpace
from symbound.models.survey import GRACE, Survey, SurveyLength
from symbound.models.variants import Occurrence
from symbound.numeric.bisection import bisect
from symbound.numeric.formats import rounded
from symbound.numeric.truth import Undefined, Unknown
from symbound.support.budget import Budget

_STEPS = 100  # a constant is moved in hundredths of itself
_WORK = 400_000
_FIRST_MODELS = 40  # that are tried on both sides of a constant


class _Edge:
    """The value nearest to a constant's own, on one side of it, at which the claim fails.

    Each model is tried one step nearer than the best so far. If it fails there, bisection on that
    one model finds how near it can come.
    """

    def __init__(self, survey: Survey, site: Occurrence, value: Fraction, upwards: bool) -> None:
        self.statement, self.fixed, self.site = survey.statement, survey.fixed, site
        self.value, self.upwards = value, upwards
        self.constant = fresh("constant", REAL)
        self.given = dict(self.fixed.values) | {self.constant: num(value)}
        varied = replace(self.statement, claim=site.put(self.constant))
        self.problem = SearchSpace(varied, Fixed(self.given, self.fixed.types))
        self.trials = Trials(self.problem, survey.seed)
        self.step = 0
        self.model: Model | None = None

    def _at(self, step: int) -> Fraction:
        share = Fraction(step, _STEPS)
        return (
            Fraction(rounded(float(self.value / share), 3)) if self.upwards else self.value * share
        )

    def _fails(self, model: Model, step: int, rigorous: bool) -> bool:
        self.given[self.constant] = num(self._at(step))
        judge = rigorously if rigorous else glance_at
        return judge(self.problem, self.trials.evaluator, model, _WORK).result in FAILURES

    def search(self, indices: Iterable[int], seconds: float) -> None:
        budget = self.trials.budget
        budget.allow(seconds)
        for index in indices:
            if self.step == _STEPS - 1 or budget.is_late():
                return
            self.given[self.constant] = num(self._at(self.step + 1))
            with suppress(Undefined, Unknown):
                if self.trials.look(index).result in FAILURES:
                    budget.work = _WORK
                    self._advance(self.problem.current(self.trials.evaluator))
            if self.problem.is_closed:
                return

    def _advance(self, model: Model) -> None:
        fails = partial(self._fails, model, rigorous=False)
        failing, _ = bisect(fails, self.step + 1, _STEPS, lambda a, b: (a + b) // 2)
        if self._fails(model, failing, True):
            self.step, self.model = failing, model

    def result(self, seconds: float) -> tuple[Fraction, Counterexample] | None:
        if self.model is None:
            return None
        value, evaluator = self._at(self.step), self.trials.evaluator
        problem = SearchSpace(replace(self.statement, claim=self.site.put(num(value))), self.fixed)
        evaluator.budget.allow(seconds)
        found = conclude(problem, evaluator, self.model, Finding.BROKEN, 0)
        return (value, found) if isinstance(found, Counterexample) else None


def nearest_failure(
    survey: Survey, site: Occurrence, value: Fraction, effort: SurveyLength
) -> tuple[Fraction, Counterexample] | None:
    """Move a constant until the claim fails, first the way that seems to strengthen it."""
    ways = (False, True) if site.sign > 0 else (True, False)
    edges = [_Edge(survey, site, value, upwards) for upwards in ways]
    clock, first = Budget(), min(_FIRST_MODELS, effort.models or _FIRST_MODELS)
    for k, edge in enumerate(edges, 1):
        edge.search(range(first), k * effort.seconds / 4 - clock.elapsed())
    chosen = [edge for edge in edges if edge.model is not None][:1] or edges
    for k, edge in enumerate(chosen, 1):
        end = effort.seconds * (1 + k / len(chosen)) / 2
        edge.search(islice(count(), first, effort.models), end - clock.elapsed())
    return next(filter(None, (edge.result(effort.seconds + GRACE) for edge in chosen)), None)
