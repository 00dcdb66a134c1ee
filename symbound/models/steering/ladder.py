"""A search among families of plain models, which follows the best of them to larger sizes.

Many claims are false only from some size on, and only for a witness with a pattern. Changing one
entry at a time seldom finds the pattern, and seldom keeps it.
"""

import math
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass, replace
from random import Random

from flint import fmpq

from symbound.models.evaluation import costs
from symbound.models.evaluation.evaluate import Evaluator
from symbound.models.evaluation.expectation import MONTE_CARLO
from symbound.models.evaluation.inspection.symmetry import fingerprint
from symbound.models.judge import ASSUMPTION_BREADTH, CLAIM_BREADTH
from symbound.models.sampling.patterns.families import Family, FamilyGenerator
from symbound.models.sampling.search_space import SearchSpace
from symbound.models.steering.climb import Climb
from symbound.models.steering.distance import Distance, gain
from symbound.models.steering.thresholds import tune
from symbound.numeric.rigorous import Number
from symbound.numeric.truth import Undefined, Unknown, attempt

_SIZES = (1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 16, 24, 40, 64, 120, 300, 1000, 3000)
_FIRST_WORK, _LAST_WORK = 12_000, 700_000  # for one model
_CHOOSING_WORK, _RISING_WORK, _MOST_CHOICES = 70_000, 150_000, 60
_SETBACKS, _NEAR, _COSTLY_START = 2, 0.15, 4000
_USUAL = 0.03  # by margin, the distances below this are those of an event that mostly happens


@dataclass(frozen=True)
class Rung:
    """One member of a family, with how near it is to failing and the work that it took."""

    family: Family
    size: int
    distance: float = math.inf
    cost: float = 0
    tuned: Number | None = None  # the best threshold or δ


class Ladder:
    def __init__(
        self, problem: SearchSpace, evaluator: Evaluator, pick: Random, measure: Distance
    ) -> None:
        self.problem, self.evaluator, self.random, self.measure = problem, evaluator, pick, measure
        self.budget, self.breadth = evaluator.budget, ASSUMPTION_BREADTH // 4
        self.by_margin = False  # whether the event of a `whp` must first be made a usual one
        self._known: dict[Hashable, Rung] = {}  # many seeds give one and the same model
        self._generator: FamilyGenerator | None = None  # of the model that is in the evaluator

    def run(self) -> float:
        """Leave the nearest model that it finds in the evaluator, and give its distance."""
        step = self.random.choice((2, 3) if self.by_margin else (1, 2, 2, 3, 3, 4, 5))
        family = Family.drawn(self.problem, self.random, self.by_margin)
        rung = self._built(Rung(family, _SIZES[step]), _FIRST_WORK)
        while (
            step and not self.by_margin and rung.cost > _COSTLY_START and self.random.random() < 0.7
        ):
            step //= 2  # or only a handful of patterns could be tried
            rung = self._built(Rung(family, _SIZES[step]), _FIRST_WORK)
        work = _CHOOSING_WORK * (1 + self.by_margin)
        best = self._risen(self._improved(rung, work, _FIRST_WORK), _SIZES[step + 1 :])
        if best.distance == math.inf or (self.by_margin and best.distance > _USUAL):
            return math.inf
        best = self._least(best) if best.distance == 0 else best
        self._known.clear()  # it is to be in the evaluator
        best = self._built(best, _LAST_WORK)
        if self._generator and 0 < best.distance < 2 * _NEAR and best.cost < _FIRST_WORK:
            with suppress(Undefined, Unknown):  # its numbers may be a little off
                climb = Climb(self._generator, self.measure)
                climb.neighbours.hold_sizes()
                climb.run(_CHOOSING_WORK / 3)
        return best.distance

    def _risen(self, rung: Rung, sizes: tuple[int, ...]) -> Rung:
        """The nearest on the way up. Where a step gains little, other patterns are tried there."""
        best, limit, setbacks = rung, self.budget.spent + _RISING_WORK, 0
        may_widen = self.random.random() < 0.5
        for size in sizes if rung.distance < math.inf else ():
            if rung.distance == 0 or setbacks > _SETBACKS or self.budget.spent > limit:
                break
            growth, most = (64, _LAST_WORK) if rung.distance < _NEAR else (16, _RISING_WORK)
            work = min(_FIRST_WORK + growth * rung.cost, most)
            higher = self._built(replace(rung, size=size), work)
            if gain(rung.distance, higher.distance) > 0.1:  # it pays for itself
                limit += min(higher.cost, _LAST_WORK / 2)
            else:
                higher = self._improved(higher, _CHOOSING_WORK / 8 - higher.cost, work)
                higher = self._widened(higher, work) if may_widen else higher
            setbacks = 0 if gain(rung.distance, higher.distance) > 0.01 else setbacks + 1
            if higher.distance == math.inf and higher.cost > 4 * rung.cost + _FIRST_WORK / 2:
                break  # it is too large, and not just of the wrong parity, say
            rung = higher if higher.distance < math.inf else rung
            best = min(best, rung, key=lambda each: each.distance)
        return best

    def _widened(self, rung: Rung, work: float) -> Rung:
        """Double another size, if that pays."""
        families = rung.family.widened()
        if not (families and 0 < rung.distance < 1):
            return rung
        wider = self._built(replace(rung, family=self.random.choice(families)), work)
        return wider if gain(rung.distance, wider.distance) > 0.005 else rung

    def _least(self, broken: Rung) -> Rung:
        """The smallest of its family to fail, since that is by far the quickest to confirm."""
        while broken.size > 1:
            size = broken.size - 1 - broken.size // 12
            if (smaller := self._built(replace(broken, size=size), _LAST_WORK)).distance:
                break
            broken = smaller
        return broken

    def _improved(self, rung: Rung, work: float, each: float) -> Rung:
        """Give one or two parts another pattern, for as long as this much work lasts."""
        limit = self.budget.spent + work
        for _ in range(_MOST_CHOICES):
            if rung.distance == 0 or self.budget.spent > limit or self.budget.is_late():
                break
            count = self.random.choice((1, 1, 2) if rung.distance < 0.9 else (1, 2, 9))
            family = rung.family.varied(self.random, count)
            other = self._built(replace(rung, family=family), each, rung.distance)
            rung = other if other.distance <= rung.distance else rung
        return rung

    def _built(self, rung: Rung, work: float, furthest: float = math.inf) -> Rung:
        """It is of no use if it is further from failing than `furthest`."""
        problem, evaluator, spent = self.problem, self.evaluator, self.budget.spent
        self.budget.work, evaluator.searching, evaluator.breadth = work, True, self.breadth
        found, key = replace(rung, distance=math.inf), None
        with suppress(Undefined, Unknown):
            self.budget.spend(100)
            self._generator = FamilyGenerator(problem, evaluator, rung.family, rung.size)
            if self._generator.lay_out():
                with attempt(), self.budget.granted(work):
                    key = work, self.breadth, fingerprint(evaluator, problem.drawn)
                if key in self._known:
                    return replace(self._known[key], family=rung.family, size=rung.size)
                found = self._judged(self._generator, found, work, furthest)
        if MONTE_CARLO in evaluator.methods:
            found = replace(found, distance=math.inf)
        if found.distance == 0 and self.breadth < CLAIM_BREADTH and problem.is_hard_to_meet:
            self.breadth, thin = CLAIM_BREADTH, self.breadth  # that may be what it exploits
            found = self._built(found, _LAST_WORK)
            self.breadth = min(2 * thin, ASSUMPTION_BREADTH)
        else:
            found = replace(found, cost=self.budget.spent - spent)
        self._known |= {key: found} if key else {}
        return found

    def _judged(self, generator: FamilyGenerator, rung: Rung, work: float, furthest: float) -> Rung:
        """What is assumed of every sample is costly, so it waits until the claim has gained."""
        problem, evaluator = self.problem, self.evaluator
        waits = problem.ranges_over_samples and furthest < math.inf
        later = [part for part in problem.parts if waits and costs.sampled_depth(part)]
        if not generator.meet([part for part in problem.parts if part not in later]):
            return rung
        found = self._measured(rung, work, furthest)
        if not later:
            return found
        self.budget.work, evaluator.breadth = work, self.breadth
        if found.distance <= furthest and generator.unmet(later) is None:
            return found
        is_mended = found.distance <= furthest and generator.meet(problem.parts)
        return self._measured(rung, work, furthest) if is_mended else rung

    def _measured(self, rung: Rung, work: float, furthest: float) -> Rung:
        problem, evaluator = self.problem, self.evaluator
        self.budget.work, evaluator.breadth = work, CLAIM_BREADTH
        if not (x := problem.tail.tunable):
            return replace(rung, distance=self.measure.of(problem.claim))
        share = _USUAL if self.by_margin else 1
        if self.by_margin and problem.tail.comparison:
            evaluator.values[x] = problem.limits[x].nearest(fmpq(9, 10))
            if margin := self.measure.from_usual(problem.tail.comparison.args[0]):
                return replace(rung, distance=share + (1 - share) * margin)
        elif rung.tuned is not None:
            evaluator.values[x] = rung.tuned
        distance = share * tune(problem, self.measure, x, work / 2, furthest / share)
        return replace(rung, distance=distance, tuned=evaluator.values[x])
