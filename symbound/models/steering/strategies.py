"""The ways to get from a random start to a model that is nearer to failing.

Each leaves its model in the evaluator, and says how that looks. It may raise `Unknown`.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from random import Random

from symbound.models.evaluation.evaluate import Evaluator
from symbound.models.judge import (
    ASSUMPTION_BREADTH,
    CLAIM_BREADTH,
    FAILURES,
    Finding,
    Judgement,
    glance,
)
from symbound.models.sampling.generate import Generator
from symbound.models.sampling.search_space import SearchSpace
from symbound.models.shrink import without_atom
from symbound.models.steering.climb import Climb
from symbound.models.steering.distance import Distance
from symbound.models.steering.ladder import Ladder
from symbound.models.steering.linearised import solve_for
from symbound.numeric.truth import FALSE, Undefined, Unknown
from symbound.terms.shapes import summands

_WORK, _SLIDING_WORK, _LADDER_WORK = 50_000, 120_000, 700_000
_MOST_STARTS, _PROGRAMMES, _MOST_POINTS = 6, 3, 40
_SLIDES = 2  # that may gain nothing, before no more starts get one
_LONGEST_STEPS = (3000, 3000, 3000, 10_000, 10_000, 40_000)  # the work of one, in a long climb
_COSTLY_START = 10_000  # work for the claim, which counts as much as any distance

Start = tuple[Judgement, Generator]


@dataclass
class Strategies:
    problem: SearchSpace
    evaluator: Evaluator
    random: Random

    def _measure(self, units: float, ties: float) -> Distance:
        """One of the ways to measure the gap. These are the chances of two of them."""
        problem, pick = self.problem, self.random
        by_exponent = problem.has_exponents and pick.random() < (
            0.6 if problem.tail.comparison else 0.25
        )
        is_sum = problem.claim.args and len(summands(problem.claim.args[-1])) > 1
        has_unit = pick.random() < (0.8 if is_sum else units) and not by_exponent
        distance = Distance(self.evaluator, by_exponent, pick.randrange(60) if has_unit else None)
        distance.likes_ties = pick.random() < ties
        return distance

    def climb(
        self, start: Start, draw: Callable[[], Start], work: float, is_long: bool, keeps_sizes: bool
    ) -> Judgement:
        """Climb from the tightest of a few models. A long climb goes on for as long as it pays."""
        pick, budget, climbs = self.random, self.evaluator.budget, list[Climb]()
        distance, limit = self._measure(0.4, 0.4), budget.spent + work // 4
        share = 0.25 if self.problem.is_about_chance else 0.7
        slides = _SLIDES * (is_long and not self.problem.optima and pick.random() < share)
        judgement, generator = start
        for left in reversed(range(_MOST_STARTS if slides else pick.randint(1, _MOST_STARTS))):
            if judgement.result in FAILURES:
                return judgement
            if judgement.result is Finding.HELD:
                budget.work = _WORK
                with suppress(Undefined, Unknown):
                    climbs.append(climb := Climb(generator, distance))
                    if keeps_sizes:
                        climb.neighbours.hold_sizes()
                    if slides and not climb.slide():
                        slides -= 1
                    if slides and climb.distance == 0:
                        return self._glance(_LADDER_WORK)
            if not left or budget.spent > limit + _SLIDING_WORK * bool(slides):
                break
            judgement, generator = draw()
        if not climbs:
            return judgement
        climb = min(climbs, key=lambda climb: climb.distance + climb.cost / _COSTLY_START)
        climb.persist(pick.choice(_LONGEST_STEPS)) if is_long else climb.run(work)
        return self._glance(max(work, _WORK, 2 * climb.longest_step))

    def weigh(self, generator: Generator) -> Judgement:
        """Draw tables on many atoms, and leave it to the weights alone to meet the assumptions.

        Fitting the tables instead mostly ends at constants. Most weights come out as 0.
        """
        problem, evaluator, pick = self.problem, self.evaluator, self.random
        evaluator.searching, evaluator.breadth = True, ASSUMPTION_BREADTH
        evaluator.budget.work = _WORK
        generator.drawer.is_bold = True
        generator.draw()
        generator.construct(set(problem.drawn))
        for x in problem.left_free:
            if x in problem.switches and not x.sort.args:
                generator.flip(x)
        x = pick.choice(problem.weights)
        for _ in range(_PROGRAMMES):
            if not solve_for(problem, evaluator, x, pick, 1):
                break
            if generator.unmet(problem.parts) is None:
                break
        model, sort = problem.current(evaluator), x.sort.args[0]
        for atom in reversed(range(model.sizes[sort] if sort in problem.sample_spaces else 0)):
            if atom not in (used := dict(model.values[x].outcomes)):
                model = without_atom(model, sort, atom, min(used))
        problem.load(evaluator, model)
        if (judgement := self._glance(_WORK)).result is Finding.UNMET:
            raise Unknown("no weights meet the assumptions")
        return judgement

    def scatter(self, generator: Generator, work: float) -> Judgement:
        """Try the claim at other points. What is costly is checked only where it fails."""
        evaluator, budget = self.evaluator, self.evaluator.budget
        before, left, limit = dict(evaluator.values), budget.work, budget.spent + work
        for _ in range(_MOST_POINTS):
            budget.work, evaluator.breadth = work, ASSUMPTION_BREADTH
            with suppress(Undefined, Unknown):
                is_false = generator.move_points() and evaluator.of(self.problem.claim) is FALSE
                if is_false and (found := self._glance(_WORK)).result is Finding.BROKEN:
                    return found
            if budget.spent > limit or budget.is_late():
                break
        evaluator.values, budget.work, evaluator.breadth = before, left, CLAIM_BREADTH
        generator.adopt()
        return Judgement(Finding.HELD)

    def ascend(self) -> Judgement:
        tail, pick = self.problem.tail, self.random
        by_margin = bool(tail.sample and tail.confidence) and pick.random() < 0.4
        measure = Distance(self.evaluator, False, pick.randrange(60))
        measure = measure if by_margin else self._measure(0.1, 0.2)
        ladder = Ladder(self.problem, self.evaluator, pick, measure)
        ladder.by_margin = by_margin
        if ladder.run() == math.inf:
            return Judgement(Finding.UNMET, reason="no model with a pattern met the assumptions")
        return self._glance(_LADDER_WORK)

    def _glance(self, work: float) -> Judgement:
        self.evaluator.budget.work = work
        return glance(self.problem, self.evaluator)
