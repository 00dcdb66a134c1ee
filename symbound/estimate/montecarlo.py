"""Running a sampler, for a number of draws or to a tolerance."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

from symbound.estimate.betting import Tally
from symbound.estimate.sampler import EPSILON, Floats, Sampler, random_bits
from symbound.estimate.workers import Workers
from symbound.support.errors import InputError

MOST_DRAWS = 10**10
_PILOT_DRAWS = 1000
_MOST_ATTEMPTS = 8


@dataclass(frozen=True)
class Estimate:
    """A value of R, and an interval for it. `draws` is 0 if it was enumerated."""

    value: float
    low: float
    high: float
    stderr: float = 0.0
    draws: int = 0
    fraction: Fraction | None = None
    # After Monte Carlo: an upper bound on R that fails with at most the given probability.
    high_at: Callable[[float], float] | None = None


def _draw(job: tuple[Sampler, tuple[int, int]], span: range) -> Floats:
    sampler, seed = job
    return sampler.draw(random_bits(seed, sampler.signs, span))


def simulate(
    sampler: Sampler,
    draws: int,
    seed: int,
    risk: float,
    workers: Workers,
    *,
    stream: int = 0,
    share: float = 1.0,
) -> Estimate:
    """Each end of the interval is wrong with probability at most `share` * `risk` / 2."""
    clip = sampler.clip(draws)
    tally = Tally(draws, clip.level)
    for batch in workers.map("drawing", _draw, (sampler, (seed, stream)), draws, sampler.batch):
        tally.add(batch)
    value = max(0.0, sampler.offset + sampler.unit * tally.mean)
    slack = 2**10 * EPSILON * (abs(sampler.offset) + value)

    def end(risk: float, *, upper: bool) -> float:
        if upper != (sampler.unit > 0):
            mean = max(0.0, tally.lower(risk * share) - sampler.rounding)
        elif math.isinf(clip.level):
            mean = math.inf
        else:
            mean = min(sampler.ceiling, tally.upper(risk * share) + clip.excess + sampler.rounding)
        found = sampler.offset + sampler.unit * mean
        return max(value, found) + slack if upper else max(0.0, min(value, found) - slack)

    low, high = end(risk / 2, upper=False), end(risk / 2, upper=True)
    stderr = abs(sampler.unit) * tally.stderr
    return Estimate(value, low, high, stderr, draws, high_at=partial(end, upper=True))


def simulate_to(
    tolerance: float,
    prepare: Callable[[int], Sampler],
    most_draws: int | None,
    seed: int,
    risk: float,
    workers: Workers,
) -> Estimate:
    """Draw until the interval lies within `tolerance` of the estimate, or `most_draws` is hit.

    A pilot only sizes the first attempt. Each attempt uses fresh draws and a share of the risk,
    so stopping at the first that is narrow enough does not spoil the confidence.
    """
    limit = most_draws or MOST_DRAWS
    draws = min(_PILOT_DRAWS, limit)
    found = simulate(prepare(draws), draws, seed, risk, workers, stream=1)
    for attempt in range(_MOST_ATTEMPTS):
        growth = min(reach(found) / tolerance, 1e9)
        # Of a width, the standard error's part falls as 1/sqrt(n) and the range's as 1/n.
        spread = min(growth, math.sqrt(2 * math.log(2 / risk)) * found.stderr / tolerance)
        wanted = math.ceil(draws * max(1.3 * spread**2 + (growth - spread), 1.3 * growth, attempt))
        if wanted > limit and most_draws is None:
            raise InputError(
                f"a tolerance of {tolerance:g} needs about {wanted:.0e} draws or more,"
                f" and the limit is {MOST_DRAWS:.0e}"
            )
        draws = min(max(wanted, _PILOT_DRAWS), limit)
        share = 0.9 if attempt == 0 else 0.1 / 2**attempt
        found = simulate(
            prepare(draws), draws, seed, risk, workers, stream=2 + attempt, share=share
        )
        if reach(found) <= tolerance or draws == limit:
            break
    return found


def reach(found: Estimate) -> float:
    """How far the interval extends from the estimate. A lower estimate has one side only."""
    above = found.high - found.value if math.isfinite(found.high) else 0.0
    return max(found.value - found.low, above)
