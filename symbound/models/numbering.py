"""The numbered models of a statement. Each depends only on the seed and its number.

A model with a negative number is the end of a long search: a ladder, or a climb.
"""

import random
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from symbound.models.counterexample import Describer
from symbound.models.evaluation.evaluate import Evaluator
from symbound.models.evaluation.expectation import MONTE_CARLO
from symbound.models.judge import (
    ASSUMPTION_BREADTH,
    FAILURES,
    Finding,
    Judgement,
    glance,
    rigorously,
)
from symbound.models.sampling.generate import Generator
from symbound.models.sampling.places import rounded
from symbound.models.sampling.probes import SamplingEvaluator
from symbound.models.sampling.scales import (
    BINARY,
    CROWDED,
    SPARE,
    TINY,
    TWO_POINT,
    Scale,
    choose_scale,
)
from symbound.models.sampling.search_space import SearchSpace
from symbound.models.steering.climb import Climb
from symbound.models.steering.distance import TIE, Distance
from symbound.models.steering.repair import Repairer
from symbound.models.steering.strategies import Start, Strategies
from symbound.models.steering.stretching import fails_when_lopsided, is_tied_to_length, stretched
from symbound.models.trial import TOO_CLOSE, Trial, concluded, measured
from symbound.numeric.rigorous import fraction, rational
from symbound.numeric.truth import Undefined, Unknown

_WORK, _LONG_WORK, _CHOSEN_WORK = 50_000, 400_000, 4_000_000
_MOST_UNMET = 6  # tries at meeting the assumptions
_MOST_DRAWS = 40  # tries at a long sample on which the bound says something
_PERIOD = 33  # one model in so many is steered
_CLIMBING_WORK, _CLIMB_LENGTHS = 25_000, (1, 1, 2, 2, 4, 12)
_PLAIN = 8  # models that come before any climb
_NEAR = 0.8  # of its bound


class Trials:
    """Runs the numbered models of one search space."""

    def __init__(self, problem: SearchSpace, seed: int, evaluator: Evaluator | None = None) -> None:
        self.problem, self.seed, self.evaluator = problem, seed, evaluator or SamplingEvaluator()
        self.budget = self.evaluator.budget
        self.best = -1.0  # the largest ratio so far
        self.only_where_defined = False
        self._generator: Generator | None = None
        self._was_steered = False
        self._can_fail = False  # known of the latest model, even if floats make its chance 0

    def look(self, index: int) -> Trial:
        """Leave the model in the evaluator, at its worst δ, and say how it looks."""
        try:
            judgement = self._found(index, random.Random(f"{self.seed}/{index}"))
        except (Undefined, Unknown) as error:
            judgement = Judgement(Finding.UNDECIDED, reason=str(error))
        trial = self._assessed(index, judgement)
        if self._is_ladder(index):  # many end on one model
            return replace(trial, identity=str(trial.sides))
        is_held = trial.result is Finding.HELD
        return self._lower_delta(trial) if is_held and trial.is_chance else trial

    def _found(self, index: int, pick: random.Random) -> Judgement:
        strategies = Strategies(self.problem, self.evaluator, pick)
        self._was_steered, self._can_fail = self._is_steered(index), False
        if self._is_ladder(index):
            return strategies.ascend()

        def draw() -> Start:
            spent, judgement = self.budget.spent, self._draw(index, pick)
            assert self._generator is not None
            if (
                judgement.result is Finding.HELD
                and self.problem.points
                and not self.problem.is_large
            ):
                judgement = strategies.scatter(self._generator, (self.budget.spent - spent) / 2)
            return judgement, self._generator

        start = draw()
        if not self._was_steered:
            return start[0]
        work = _CLIMBING_WORK * (1 if index < _PERIOD else pick.choice(_CLIMB_LENGTHS))
        judgement = strategies.climb(start, draw, work, index < 0, self._keeps_sizes(index))
        self._can_fail = False  # that was known only of the model that was drawn
        return judgement

    def run(self, index: int, grace: float = 0.0) -> Trial:
        """Look at a model, and confirm a failure, up to `grace` seconds past the time limit."""
        return self._settled(self.look(index), grace)

    def around(self, index: int, turn: int = 0) -> Iterator[Trial]:
        """The models of a long walk from this one, for when few like it have turned up."""
        problem, evaluator = self.problem, self.evaluator
        start = self.look(index)
        if start.result is not Finding.HELD or not (self._generator and problem.drawn):
            return
        self._generator.random.seed(f"{self.seed}/{index}/around/{turn}")
        self.budget.work, self._was_steered, self._can_fail = _LONG_WORK, True, False
        with suppress(Undefined, Unknown):
            climb = Climb(self._generator, Distance(evaluator, True))
            climb.longest_step = _WORK
            for distance in climb.steps(_CHOSEN_WORK):
                self.budget.work = _LONG_WORK
                trial = self._assessed(index, glance(problem, evaluator))
                climb.distance = max(distance, TIE)  # it need come no nearer to failing
                if trial.result not in (Finding.HELD, Finding.UNMET):
                    yield self._settled(trial, 0)
                    return
                yield replace(trial, identity=str(trial.sides))

    def spare(self, index: int) -> Iterator[Trial]:
        """A new small model with more work than usual, for when most have run out of it."""
        pick, self._was_steered = random.Random(f"{self.seed}/{index}/spare"), False
        yield self._settled(self._assessed(index, self._draw(index, pick, SPARE)), 0)

    def stretch(self, index: int) -> Iterator[Trial]:
        """A new small model, on samples that are long enough for its tail event to happen."""
        problem, evaluator = self.problem, self.evaluator
        pick = random.Random(f"{self.seed}/{index}/stretched")
        may_adapt = is_tied_to_length(problem) and pick.random() < 0.5  # which takes a few draws
        generator = Generator(problem, evaluator, pick, BINARY if may_adapt else TWO_POINT)
        evaluator.searching, evaluator.breadth = True, ASSUMPTION_BREADTH
        self.budget.work, self._was_steered, self._can_fail = _WORK, True, True
        with suppress(Undefined, Unknown):
            generator.run()
            self.budget.work = _WORK
            for _ in stretched(generator):
                self.budget.work = 4 * _WORK
                trial = self._settled(self._assessed(index, glance(problem, evaluator)), 0)
                yield replace(trial, identity=str(trial.sides))
                if trial.result is not Finding.HELD:
                    return
                self.budget.work = _WORK

    def _settled(self, trial: Trial, grace: float) -> Trial:
        problem, evaluator, index = self.problem, self.evaluator, trial.index
        if trial.result is Finding.UNDEFINED and self.only_where_defined:
            return replace(trial, result=Finding.UNDECIDED)
        # A close call is settled exactly. So is the only model, whose quantifiers were sampled.
        is_near = trial.is_chance and MONTE_CARLO in trial.methods and (trial.ratio or 0) > _NEAR
        is_close = is_near or trial.reason == TOO_CLOSE
        if is_close or (problem.is_closed and trial.result is Finding.HELD):
            with suppress(Unknown):
                work = _CHOSEN_WORK if is_close and problem.is_closed else _LONG_WORK
                if (
                    rigorously(problem, evaluator, problem.current(evaluator), work).result
                    in FAILURES
                ):
                    trial = Trial(index, Finding.BROKEN)
        if trial.result not in (*FAILURES, Finding.DOUBTFUL):
            return trial
        with evaluator.overtime(grace):
            trial = concluded(problem, evaluator, index, trial.result, self._is_ladder(index))
        if self._was_steered and not trial.is_decisive:
            # A climb seeks out whatever sampling misses, so what it cannot confirm means nothing.
            return Trial(index, Finding.UNDECIDED, reason=trial.reason or TOO_CLOSE)
        return trial

    def _assessed(self, index: int, judgement: Judgement) -> Trial:
        trial = Trial(index, judgement.result, judgement.assumption, judgement.reason)
        if trial.result is not Finding.HELD:
            return trial
        trial = measured(self.problem, self.evaluator, trial, self._can_fail)
        if trial.informative and trial.ratio is not None and trial.ratio > self.best:
            self.best = trial.ratio  # writing a model out is slow, so only a record is
            with suppress(Unknown):
                self.budget.work = _CHOSEN_WORK
                return replace(
                    trial, model=Describer(self.problem, self.evaluator).witness(brief=True)
                )
        return trial

    @property
    def can_climb(self) -> bool:
        """Statements about a few numbers have a search of their own, in scalar/."""
        problem = self.problem
        has_structure = problem.has_sequences or len(problem.scalars) < len(problem.drawn)
        return has_structure and bool(problem.drawn)

    def _is_ladder(self, index: int) -> bool:
        """Claims about a sample or a tail mostly fail far out, and others among small models."""
        return index < 0 and index % 3 > (0 if self.problem.is_about_chance else 1)

    def _is_steered(self, index: int) -> bool:
        period = _PERIOD // 3 if self.problem.is_hard_to_meet and index > _PLAIN else _PERIOD
        return (index % period == period - 3 or index < 0) and self.can_climb

    def _keeps_sizes(self, index: int) -> bool:
        """A claim is often tightest at size 1 and false only at 5, so some climbs start there."""
        return not 0 <= index <= _PERIOD and self._is_steered(index) and index % 2 == 0

    def _work(self, scale: Scale, index: int) -> int:
        """Most models get little, so that a few costly ones cannot take all the time."""
        if self.problem.is_closed or self.problem.is_large:
            return _CHOSEN_WORK
        return scale.work * (40 if index % 512 == 2 else 6 if index % 64 in (6, 31) else 1)

    def _draw(self, index: int, pick: random.Random, given: Scale | None = None) -> Judgement:
        problem, evaluator = self.problem, self.evaluator
        evaluator.seed, evaluator.risk = pick.getrandbits(32), 1e-3
        scale = given or choose_scale(problem, pick, index, self._keeps_sizes(index))
        if problem.weights and not given and index not in range(_PLAIN) and pick.random() < 0.3:
            with suppress(Undefined, Unknown):
                self._generator = Generator(problem, evaluator, pick, CROWDED)
                return Strategies(problem, evaluator, pick).weigh(self._generator)
        work = self.budget.work = self._work(scale, index)
        # Fitting that takes long mostly fails, so only some models may try for long.
        is_patient = index % 4 == 1 or problem.is_closed or problem.fixed.values or given
        fitting = (
            2 * scale.work if is_patient or index < 0 or problem.has_curves else scale.work // 2
        )
        if given:
            fitting *= 2
            self.budget.work += fitting
        unmet, limit = 0, self.budget.spent + _WORK
        for left in reversed(range(1 if problem.is_closed else _MOST_DRAWS)):
            evaluator.searching, evaluator.breadth = True, ASSUMPTION_BREADTH
            generator = self._generator = Generator(problem, evaluator, pick, scale)
            generator.drawer.is_bold = not given and index not in range(_PERIOD)
            if index < 0 or (problem.has_curves and generator.drawer.ventures(0.5)):
                generator.raise_floors()
            try:
                with self.budget.limited(work if problem.is_large else fitting):
                    generator.run()
                is_long = generator.drawer.length > 16 and problem.tail.comparison is not None
                self._can_fail = is_long and fails_when_lopsided(problem, evaluator)
                if is_long and not self._can_fail and left and self.budget.spent < limit:
                    scale = replace(scale, lengths=scale.lengths[-max(3, left // 4) :])
                    continue  # a long sample is costly, so look for one that can fail
            except (Undefined, Unknown) as error:
                return Judgement(Finding.UNDECIDED, reason=str(error))
            self.budget.work = min(self.budget.work, work)
            judgement = glance(problem, evaluator)
            unmet += 1
            scale = TINY if unmet >= 3 else scale
            if judgement.result is Finding.UNMET and unmet % 3 == 0:
                with suppress(Undefined, Unknown):
                    repairer = Repairer(generator)
                    if repairer.mend(set(), {}, repairer.unmet({})):
                        judgement = glance(problem, evaluator)
            if judgement.result is not Finding.UNMET or unmet == _MOST_UNMET:
                break
        return judgement

    def _lower_delta(self, trial: Trial) -> Trial:
        """Solve for the worst δ.

        A bound weakens as δ falls. So if it fails with probability p < δ, it also holds at every
        δ from there down to p, and the next δ worth trying is just below p.
        """
        evaluator, delta, latest = self.evaluator, self.problem.tail.confidence, trial
        limit = self.budget.spent + (_CHOSEN_WORK if self.problem.is_large else _WORK)
        worst = dict(evaluator.values)
        for _ in range(12 if delta else 0):
            is_worth_it = latest.is_chance and self.budget.spent < limit
            if not (delta and is_worth_it and latest.ratio and latest.ratio > 1e-12):
                break
            lower = fraction(evaluator.values[delta]) * Fraction(latest.ratio * 0.995)
            evaluator.values[delta] = rounded(rational(lower), False, 2)
            self.budget.work, self._can_fail = max(self.budget.work, _WORK), False
            before = latest
            latest = self._assessed(trial.index, glance(self.problem, evaluator))
            if latest.result is Finding.BROKEN:
                return latest
            if (latest.informative, latest.ratio or 0) > (trial.informative, trial.ratio or 0):
                trial, worst = latest, dict(evaluator.values)
            if latest.sides and before.sides and latest.sides[1] >= before.sides[1]:
                break  # it is no δ, but a threshold such as the t of exp(-t^2)
        evaluator.values = worst
        return trial
