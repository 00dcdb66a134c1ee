"""How far a constant in a claim can be moved before a counterexample appears."""

import time
from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction

from symbound.kernel.sorts import REAL
from symbound.kernel.terms import fresh, num
from symbound.models.counterexample import Counterexample, conclude
from symbound.models.judge import Finding, glance, rigorously
from symbound.models.sampling.search_space import Fixed, Model, SearchSpace
from symbound.models.trial import Trials
from symbound.models.variants import Occurrence
from symbound.numeric.truth import Undefined, Unknown
from symbound.syntax.statements import Statement

_STEPS = 100  # a constant is moved in hundredths of itself
_WORK = 400_000
_BAD = (Finding.BROKEN, Finding.UNDEFINED)


class Edge:
    """The value nearest to a constant's own, on one side of it, at which the claim fails.

    Each model is tried one step nearer than the best so far. If it fails there, bisection on that
    one model finds how near it can come.
    """

    def __init__(
        self,
        statement: Statement,
        fixed: Fixed,
        site: Occurrence,
        value: Fraction,
        upwards: bool,
        seed: int,
    ) -> None:
        self.statement, self.fixed, self.site = replace(statement, examples=()), fixed, site
        self.value, self.upwards = value, upwards
        self.constant = fresh("constant", REAL)
        self.given = dict(fixed.values) | {self.constant: num(value)}
        varied = replace(self.statement, claim=site.put(self.constant))
        self.problem = SearchSpace(varied, Fixed(self.given, fixed.types))
        self.trials = Trials(self.problem, seed)
        self.step = 0
        self.model: Model | None = None

    def _at(self, step: int) -> Fraction:
        share = Fraction(step, _STEPS)
        return Fraction(f"{float(self.value / share):.3g}") if self.upwards else self.value * share

    def _fails(self, model: Model, step: int, rigorous: bool) -> bool:
        evaluator = self.trials.evaluator
        self.given[self.constant] = num(self._at(step))
        if rigorous:
            return rigorously(self.problem, evaluator, model, _WORK).result in _BAD
        evaluator.fuel = _WORK
        self.problem.load(evaluator, model)
        return glance(self.problem, evaluator).result in _BAD

    def search(self, indices: Iterable[int], deadline: float) -> None:
        evaluator = self.trials.evaluator
        evaluator.deadline = deadline
        for index in indices:
            if self.step == _STEPS - 1 or time.monotonic() > deadline:
                return
            self.given[self.constant] = num(self._at(self.step + 1))
            try:
                if self.trials.look(index)[0].result in _BAD:
                    evaluator.fuel = _WORK
                    self._advance(self.problem.current(evaluator))
            except (Undefined, Unknown):
                pass
            if self.problem.is_closed:
                return

    def _advance(self, model: Model) -> None:
        failing, holding = self.step + 1, _STEPS
        while holding - failing > 1:
            middle = (failing + holding) // 2
            failing, holding = (
                (middle, holding) if self._fails(model, middle, False) else (failing, middle)
            )
        if self._fails(model, failing, True):
            self.step, self.model = failing, model

    def result(self, deadline: float) -> tuple[Fraction, Counterexample] | None:
        if self.model is None:
            return None
        value, evaluator = self._at(self.step), self.trials.evaluator
        problem = SearchSpace(replace(self.statement, claim=self.site.put(num(value))), self.fixed)
        evaluator.deadline = deadline
        found = conclude(problem, evaluator, self.model, Finding.BROKEN, 0)
        return (value, found) if isinstance(found, Counterexample) else None
