"""Solving for the threshold or the δ at which a tail bound is tightest."""

from contextlib import suppress

from flint import arb, fmpq

from symbound.kernel.terms import Var
from symbound.models.evaluation.evaluate import Evaluator
from symbound.models.judge import Judgement, glance
from symbound.models.sampling.places import rounded
from symbound.models.sampling.search_space import SearchSpace
from symbound.models.steering.distance import Distance, gain
from symbound.numeric.bisection import bisect
from symbound.numeric.rigorous import Number, approximate
from symbound.numeric.truth import Exhausted, Undefined, Unknown

_FINEST, _MOST_STEPS, _WORK, _HOPELESS = 1.03, 14, 50_000, 0.15
_THRESHOLDS: tuple[Number, ...] = (16, 4, 1, fmpq(1, 4), fmpq(1, 16))


def tune(problem: SearchSpace, measure: Distance, x: Var, work: float, furthest: float) -> float:
    """Multiply x by ever finer factors while the claim comes nearer to failing. Give how near.

    It gives up early on a model that stays well beyond `furthest`.
    """
    evaluator, limits = measure.evaluator, problem.limits[x]
    limit, value = evaluator.budget.spent + work, evaluator.values[x]
    best, factor, misses = measure.of(problem.claim), 1.6, 0
    with suppress(Exhausted):
        for _ in range(_MOST_STEPS):
            if (
                best in (0, 1)
                or max(factor, 1 / factor) < _FINEST
                or evaluator.budget.spent > limit
                or (misses > 1 and gain(best, furthest) > _HOPELESS)
            ):
                break
            new = limits.nearest(rounded(arb((approximate(value) or 1) * factor), False, 2))
            evaluator.values[x] = new
            if new != value and (found := measure.of(problem.claim)) < best:
                best, value, misses = found, new, 1
            else:
                misses += 1
                factor = 1 / factor if misses % 2 else factor**-0.5
    evaluator.values[x] = value
    return best


def raise_threshold(problem: SearchSpace, evaluator: Evaluator, t: Var, work: float) -> Judgement:
    """Solve for the last threshold that the event can reach, where a tail bound is tiny."""
    budget = evaluator.budget
    limit = budget.spent + 2 * work
    distance, start = Distance(evaluator, False), evaluator.values[t]
    found = [(2.0, start)]

    def is_reached(x: Number) -> bool:
        assert problem.tail.comparison is not None
        if budget.spent > limit or not problem.limits[t].admit(x):
            return False
        evaluator.values[t] = x
        if is_possible := approximate(evaluator.of(problem.tail.comparison.args[0])) > 0:
            found.append((distance.of(problem.claim), x))
        return is_possible

    def middle(a: Number, b: Number) -> Number:
        return (a + b) // 2 if type(a) is type(b) is int and b - a > 1 else (a + b) * fmpq(1, 2)

    budget.work = _WORK
    with suppress(Undefined, Unknown):
        inside = next((x for x in _THRESHOLDS if is_reached(x)), None)
        if inside is not None:
            bisect(is_reached, inside, 4 * inside, middle, 6)
    evaluator.values[t] = min(found)[1]
    budget.work = _WORK
    return glance(problem, evaluator)
