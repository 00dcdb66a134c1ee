"""Confidence bounds for the mean of clipped draws, valid at any number of draws.

Each bound is the last mean that betting refutes; the upper is the lower for the draws' negatives.

A floor that is many standard deviations away forces timid stakes. Then the first round sets a
fence nearer in, which a later draw crosses with some unknown probability p. None of n does with
probability (1 - p)^n = exp(-L), and given that, they are independent draws from inside the fence.
So they can be bet on with the fence as their floor and a target lower by L, and the mean is at
least p floor + (1 - p) (their mean). The bound is the worst over all p. A small share of the risk
is kept back for plain betting, in case the fence is crossed.
"""

import math
from statistics import NormalDist

from symbound.estimate.confidence.betting import Bets, pilot_squares
from symbound.estimate.confidence.tally import Rounds, Tally
from symbound.numeric.arrays import EPSILON

_LEAST_WIDTH = 1.15  # times the normal approximation's
_LEAST_REACH = 0.9  # likewise, of either end
# At up to 1,000 draws, and further out with the root of more. Maxima have a long upper tail.
_FENCE_DEVIATIONS = {1: 6.5, -1: 9}
_LEAST_PILOT = 16
_KEPT_BACK = 0.03
_CROSSING_RATES = 32  # the values of L up to the target are split into so many stretches


def lower(tally: Tally, risk: float) -> float:
    """Exceeds the mean of min(X, level) with probability at most `risk`."""
    return _end(tally, 1, 0.0, risk)


def upper(tally: Tally, risk: float) -> float:
    """Falls below the mean of min(X, level) with probability at most `risk`."""
    return -_end(tally, -1, -tally.level, risk) if math.isfinite(tally.level) else math.inf


def both(tally: Tally, risk: float) -> tuple[float, float]:
    """The lower and the upper bound, each at that risk.

    A lucky run of bets can end inside the normal approximation's interval. Widening is always
    valid, and makes the interval steadier from one seed to the next.
    """
    mean, least = tally.clipped_mean, _LEAST_WIDTH * _normal_reach(tally, risk)
    low, high = lower(tally, risk), upper(tally, risk)
    return (
        min(low, max(mean - least, high - 2 * least)),
        max(high, min(mean + least, low + 2 * least)),
    )


def _normal_reach(tally: Tally, risk: float) -> float:
    return -NormalDist().inv_cdf(min(risk, 0.5)) * tally.stderr


def _end(tally: Tally, sign: int, floor: float, risk: float) -> float:
    """A lower confidence bound for sign * min(X, level), which is at least `floor`."""
    rounds, mean, stderr = tally.rounds, sign * tally.clipped_mean, tally.stderr
    most = mean - _LEAST_REACH * _normal_reach(tally, risk)
    step = max(stderr / 32, (mean - floor) / tally.draws / 32, 8 * EPSILON * (abs(mean) - floor))
    fence = _fence(rounds, sign, floor)
    if fence is None:
        return Bets(rounds, sign, floor).bound(most, _target(risk), step)
    if (min(rounds.lowest[1:]) if sign > 0 else -max(rounds.highest[1:])) < fence:
        return Bets(rounds, sign, floor).bound(most, _target(risk * _KEPT_BACK), step)

    bets, target = Bets(rounds, sign, fence), _target(risk * (1 - _KEPT_BACK))
    stretch, later = target / _CROSSING_RATES, tally.draws - rounds.starts[1]
    first, count = 0, 1
    while first < _CROSSING_RATES:
        # One test covers several stretches of L: the least L sets its target, the greatest its p.
        count = min(count, _CROSSING_RATES - first)
        p = -math.expm1(-(first + count) * stretch / later)
        inside, needed = (most - p * floor) / (1 - p), target - first * stretch
        if bets.refute(inside, needed):
            first, count = first + count, count + 1
        elif count > 1:
            count //= 2
        else:
            most = min(most, p * floor + (1 - p) * bets.bound(inside, needed, step, guess=1))
            first += 1
    return max(floor, most)


def _target(risk: float) -> float:
    return math.log(1 / risk) * (1 + 1e-6)  # the margin covers rounding in the sums


def _fence(rounds: Rounds, sign: int, floor: float) -> float | None:
    """From the first round alone. None if the floor is near, or so far that it decides anyway."""
    pilot, draws = rounds.starts[1], rounds.starts[-1]
    if pilot < _LEAST_PILOT:
        return None
    deviation = math.sqrt(pilot_squares(rounds) / pilot)
    distance = _FENCE_DEVIATIONS[sign] * math.sqrt(max(1, draws / 1000)) * deviation
    centre = sign * rounds.centres[1]
    return centre - distance if 1.4 * distance < centre - floor < 10 * distance else None
