"""Solving for the threshold or the δ at which a tail bound is tightest."""

from contextlib import suppress

from flint import arb

from symbound.kernel.terms import Var
from symbound.models.sampling.places import rounded
from symbound.models.sampling.search_space import SearchSpace
from symbound.models.steering.distance import Distance, gain
from symbound.numeric.rigorous import approximate
from symbound.numeric.truth import Exhausted

_FINEST, _MOST_STEPS, _HOPELESS = 1.03, 14, 0.15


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
