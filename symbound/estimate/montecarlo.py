"""Running a sampler, for a number of draws or to a tolerance."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from symbound.estimate.confidence import interval
from symbound.estimate.confidence.tally import Tally
from symbound.estimate.sampler import Sampler, random_bits
from symbound.estimate.workers import Workers
from symbound.numeric.arrays import EPSILON, Floats
from symbound.support.errors import InputError

MOST_DRAWS = 10**10
_PILOT_DRAWS = 1000
_MOST_ATTEMPTS = 8
_LEAST_WORK = 2**27  # of a task: a few milliseconds
_BLOCK = 2**13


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


def _task_size(sampler: Sampler, draws: int, threads: int) -> int:
    """Equal shares for all threads, unless that leaves too little to be worth handing over."""
    tasks = threads * -(-draws // (sampler.batch * threads))
    least = max(sampler.batch // 16, _LEAST_WORK // sampler.work)
    return min(sampler.batch, max(least, -(-draws // tasks)))


def _regrouped(batches: Iterator[Floats]) -> Iterator[Floats]:
    """Blocks of one size, so that how sums are rounded does not depend on the tasks' size."""
    waiting: Floats = np.empty(0)
    for batch in batches:
        waiting = np.concatenate([waiting, batch])
        while len(waiting) >= _BLOCK:
            yield waiting[:_BLOCK]
            waiting = waiting[_BLOCK:]
    if len(waiting):
        yield waiting


def _rounds(work: int) -> int:
    """More rounds give a slightly narrower interval, and cost what small problems would notice."""
    return 32 if work < 2**24 else 64 if work < 2**28 else 128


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
    tally = Tally(draws, clip.level, _rounds(draws * sampler.work))
    step = _task_size(sampler, draws, 1 if workers.cluster else workers.threads)
    for block in _regrouped(workers.map("drawing", _draw, (sampler, (seed, stream)), draws, step)):
        tally.add(block)
    value = max(0.0, sampler.offset + sampler.unit * tally.mean)
    slack = 2**10 * EPSILON * (abs(sampler.offset) + value)

    def below(mean: float) -> float:
        return sampler.offset + sampler.unit * max(0.0, mean - sampler.rounding)

    def above(mean: float) -> float:
        unclipped = min(sampler.ceiling, mean + clip.excess + sampler.rounding)
        return sampler.offset + sampler.unit * unclipped

    def high_at(risk: float) -> float:
        if sampler.unit > 0:
            return max(value, above(interval.upper(tally, risk * share))) + slack
        return max(value, below(interval.lower(tally, risk * share))) + slack

    lower, upper = interval.both(tally, share * risk / 2)
    ends = (value, below(lower), above(upper))
    low, high = max(0.0, min(ends) - slack), max(ends) + slack
    return Estimate(value, low, high, abs(sampler.unit) * tally.stderr, draws, high_at=high_at)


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
