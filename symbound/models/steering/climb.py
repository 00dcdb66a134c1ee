"""From a model that meets the assumptions, a walk downhill to one that breaks the claim."""

import math
from collections.abc import Iterator
from contextlib import suppress

from flint import fmpq

from symbound.kernel.sorts import INT
from symbound.kernel.terms import Var
from symbound.models.evaluation.expectation import MONTE_CARLO
from symbound.models.judge import (
    ASSUMPTION_BREADTH,
    CLAIM_BREADTH,
    RIGOROUS_BREADTH,
    Finding,
    glance,
)
from symbound.models.literals import rebuilt
from symbound.models.sampling.construction import is_equation
from symbound.models.sampling.generate import Generator
from symbound.models.sampling.search_space import Model
from symbound.models.steering.distance import SLACK, Distance, gain
from symbound.models.steering.linearised import solve_for
from symbound.models.steering.neighbours import Neighbours
from symbound.models.steering.payoffs import Payoffs
from symbound.models.steering.repair import Repairer
from symbound.numeric.truth import Undefined, Unknown

_STEP_WORK, _LONGEST_STEP = 60, 30_000  # what a step costs besides evaluation, and at most
_STAGE_WORK, _SETBACKS, _LEAP_TRIES = 30_000, 3, 8
_TOUCHING = 0.005  # a distance
_PATIENCE = 80  # steps without progress
_TRUSTED = 3  # after so many checks are passed, a move that changes nothing often goes without


class Climb:
    """It starts from the model that `generator` has left in its evaluator."""

    def __init__(self, generator: Generator, distance: Distance) -> None:
        self.generator, self.measure = generator, distance
        self.problem, self.evaluator = generator.problem, generator.evaluator
        self.random, self.budget = generator.random, self.evaluator.budget
        self.payoffs, self.repairer = Payoffs(self.random), Repairer(generator)
        self.neighbours = Neighbours(generator, self.payoffs)
        self.longest_step, self.breadth = _LONGEST_STEP, ASSUMPTION_BREADTH
        self._claim_work = self._check_work = 0.0  # lately
        self._is_stalled = self._is_lost = self._is_unchecked = self._slides = False
        spent = self.budget.spent
        self.distance = self._distance()
        self.cost = self._claim_work = self.budget.spent - spent
        self.model = self._current(Model({}, {}))
        self._checked = self.distance, self.model  # the latest that met the assumptions
        self._passes = 0  # checks in a row
        # A move of these breaks an equation, and until that is mended its distance means nothing.
        self._balanced: set[Var] = set()

    def run(self, work: float) -> bool:
        """Move to the nearest model that this much work finds. Whether it breaks the claim."""
        best = self.distance, self.model
        for distance in self.steps(work):
            if distance == 0:
                return True
            best = (distance, self.model) if distance < best[0] else best
        self.distance, self.model = self._checked = best
        self._load(self.model)
        return False

    def persist(self, longest_step: int) -> None:
        """Run in stages while that pays. After one that stalls, leap to a larger model."""
        self.breadth, spent = 2 * ASSUMPTION_BREADTH, self.budget.spent
        self._load(self.model)
        self.evaluator.forget()
        self.budget.work = _LONGEST_STEP
        self._is_lost = self.repairer.unmet({}) is not None
        longest_step = max(longest_step, round(3 * self.cost + 4 * (self.budget.spent - spent)))
        limit, setbacks = self.budget.spent + 5 * _STAGE_WORK + 15 * longest_step, 0
        record, best, previous, start = math.inf, self.model, math.inf, self.distance
        if self.random.random() < 0.7:
            self.neighbours.choose_direction()
        self.longest_step = longest_step
        while not self.run(_STAGE_WORK + min(30 * self._claim_work, 4 * _STAGE_WORK)):
            is_record, is_better = (gain(x, self.distance) > 0.04 for x in (record, previous))
            is_flat = self.distance == start  # then a new start is worth more than another leap
            setbacks = 0 if is_record and not is_flat else setbacks + (not is_better) + is_flat
            setbacks += self.distance < _TOUCHING and not is_record  # it is only tight there
            previous = self.distance
            if self.distance < record:
                record, best = self.distance, self.model
            is_over = setbacks >= _SETBACKS or self.budget.spent > limit or self._is_lost
            if is_over or self.budget.is_late():
                self._load(best)
                return
            if self._is_stalled or not is_record:
                if self.random.random() < 0.4:
                    self.distance, self.model = self._checked = record, best
                self._leap()
                if self._slides and self.slide() and self.distance == 0:
                    return

    def slide(self) -> bool:
        """Move all its real numbers together, and say if that paid. If so, it follows each leap."""
        from symbound.models.steering.gradient_projection import Slide

        variables = [x for x in self.neighbours.varied if not self.problem.limits[x].choices]
        self.budget.work, self._slides = 10 * _STAGE_WORK, False
        with suppress(Undefined, Unknown):
            self._load(self.model)
            slide = Slide(self.problem, self.measure, variables, self.random)
            slide.run(_STAGE_WORK)
            for _ in slide.endings() if gain(self.distance, slide.distance) > 0.003 else ():
                self.generator.restore(set(variables))
                is_met = self.repairer.mend(set(), {}, self.repairer.unmet({}))
                distance = self._distance() if is_met else math.inf
                if distance < self.distance and (distance or self._is_broken()):
                    self.distance, self.model = self._checked = distance, self._current(self.model)
                    self._slides = True
                    if slide.distance or not distance:
                        break
        self._load(self.model)
        return self._slides

    def _leap(self) -> None:
        for _ in range(_LEAP_TRIES):
            self.neighbours.held = {x for x in self.neighbours.held if self.random.random() < 0.8}
            if self._move(math.inf, is_leap=True) and self.distance > 0:
                return

    def steps(self, work: float) -> Iterator[float]:
        """The distance of each model that it moves to, while that is in the evaluator."""
        limit, idle, mark = self.budget.spent + work, 0, self.distance
        heat = self.random.choice((0, 0, 0.02, 0.1))
        while self.budget.spent < limit and idle < _PATIENCE and not self._is_lost:
            if self.budget.is_late():
                break
            before, idle = self.distance, idle + 1
            if self._move(before + heat * before * abs(1 - before) * self.random.expovariate(1)):
                if gain(mark, self.distance) > 0.015:
                    idle, mark = 0, self.distance
                yield self.distance
        self._is_stalled = idle > _PATIENCE // 2

    def _move(self, furthest: float, is_leap: bool = False) -> bool:
        """Try a neighbouring model, and move there unless it is further from failing than this."""
        self.budget.work, spent, before = self.longest_step, self.budget.spent, self.distance
        try:
            self.budget.spend(_STEP_WORK)
            distance = self._step(furthest, is_leap)
            if distance == math.inf or (distance == 0 and not self._is_broken()):
                return False
            self.model, self.distance = self._current(self.model), distance
            self._checked = self._checked if self._is_unchecked else (distance, self.model)
        except (Undefined, Unknown):
            return False
        finally:
            self.payoffs.close(self.budget.spent - spent, gain(before, self.distance) > 0.003)
        return True

    def _is_broken(self) -> bool:
        """More often than not, an assumption was sampled too thinly. Then sample it more."""
        self.budget.work = 4 * self.longest_step
        looks = glance(self.problem, self.evaluator, RIGOROUS_BREADTH).result
        if looks is Finding.UNMET:
            self.breadth = min(4 * self.breadth, RIGOROUS_BREADTH)
            self._load(self.model)
            self.evaluator.forget()
            self._is_lost = self.repairer.unmet({}) is not None
        return looks is Finding.BROKEN or looks is Finding.DOUBTFUL

    def _current(self, before: Model) -> Model:
        """The evaluator's model, in plain data. Raises `Unknown` if it cannot be written down."""
        evaluator, values = self.evaluator, dict(before.values)
        for x in self.problem.drawn:
            if evaluator.values[x] is not values.get(x):
                values[x] = rebuilt(evaluator, x.sort, evaluator.values[x], total=True)
        return Model(evaluator.sizes, values)

    def _load(self, model: Model) -> None:
        evaluator = self.evaluator
        if model.sizes != evaluator.sizes:
            evaluator.spaces, evaluator.memo = {}, {}
        evaluator.sizes, evaluator.values = model.sizes, evaluator.values | model.values
        evaluator.searching, evaluator.breadth = True, self.breadth
        self.generator.adopt()
        self.neighbours.follow(model)

    def _vary(self, is_leap: bool) -> set[Var]:
        """Leave a neighbouring model in the evaluator, and say which variables were changed."""
        pick, model, changed = self.random, self.model, set[Var]()
        self._load(model)
        x = pick.choice(self.neighbours.varied)
        if x.sort.args and not is_leap and self.payoffs.tries((solve_for, x), 0.04):
            reach = fmpq(1, pick.choice((1, 1, 4, 16)))
            if not solve_for(self.problem, self.evaluator, x, pick, reach):
                raise Unknown("there is nothing to solve for")
            return {x}
        may_flip = x in self.problem.switches and not is_leap
        if may_flip and self.payoffs.tries(("flip", x), 0.15 if x.sort.args else 0.5):
            self.generator.flip(x)
            return {x}
        for k in range(pick.choice((1, 2, 4) if is_leap else (1, 1, 1, 2, 2, 3))):
            grows = is_leap and k < 2 and pick.random() < 0.85
            model, y = self.neighbours.larger(model) if grows else self.neighbours.near(model)
            changed |= {y} if y else set()
            self._load(model)
        return changed

    def _step(self, furthest: float, is_leap: bool) -> float:
        """The distance of a neighbour that meets the assumptions, or infinity if it is no use.

        Most neighbours are no nearer, so the assumptions come last unless they are much cheaper.
        """
        generator, pick, old = self.generator, self.random, self.model
        changed, values = self._vary(is_leap), self.evaluator.values
        before = old.values if self.evaluator.sizes == old.sizes else {}
        moved = {x for x in old.values if values[x] is not before.get(x)}
        if not moved:
            return math.inf
        generator.construct(moved)
        for x, bounded in self.problem.tight.items():
            if x not in changed and bounded & moved and self.payoffs.tries(("tight", x), 0.5):
                generator.retighten(x)
        sizes = [(self.evaluator.sizes[sort], n) for sort, n in old.sizes.items()]
        sizes += [(values[x], n) for x, n in old.values.items() if x.sort is INT]
        if any(new > n for new, n in sizes) and not is_leap:  # a larger model is slower
            furthest = max(0, min(furthest, self.distance - 0.004 * (self.distance + SLACK)))
        is_checked_first = self._check_work < self._claim_work / 2 or pick.random() < 0.15
        is_checked_first |= bool(moved & self._balanced)
        self._is_unchecked = False
        distance = None if is_checked_first else self._distance()
        if distance is not None and distance > furthest:
            return math.inf
        if distance == self.distance and pick.random() * self._passes > _TRUSTED and not is_leap:
            self._is_unchecked = True
            return distance
        spent, self.evaluator.breadth, checked = self.budget.spent, self.breadth, self._checked[1]
        before = checked.values if self.evaluator.sizes == checked.sizes else {}
        unmet = self.repairer.unmet(before)
        self._passes = 0 if unmet else self._passes + 1
        self._balanced |= unmet.term.free if unmet and is_equation(unmet) else set()
        if unmet and checked is not old:
            self.distance, self.model = self._checked
            return math.inf
        self._check_work += (self.budget.spent - spent - self._check_work) / 8
        is_worth_it = unmet and (is_leap or self.payoffs.tries(unmet, 0.9))
        if unmet and not (is_worth_it and self.repairer.mend(changed, before, unmet)):
            return math.inf
        distance = self._distance() if unmet or distance is None else distance
        return distance if distance <= furthest else math.inf

    def _distance(self) -> float:
        evaluator, spent = self.evaluator, self.budget.spent
        evaluator.breadth = CLAIM_BREADTH
        distance = self.measure.of(self.problem.claim)
        self._claim_work += (self.budget.spent - spent - self._claim_work) / 8
        if MONTE_CARLO in evaluator.methods:
            evaluator.methods.discard(MONTE_CARLO)
            evaluator.forget()
            raise Unknown("a climb would follow the noise of an estimate")
        return distance
