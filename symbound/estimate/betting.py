"""A confidence interval for the mean of draws in [0, level], valid at any number of draws.

To refute "the mean is at most mu", start with a wealth of 1 and multiply it, for each draw x, by

    (1 + b (x - a)) exp(-b (mu - a)),

where the stake b and the centre a depend on earlier draws only, and b a < 1. If the claim is
true each factor has mean at most 1, so wealth reaches 1/alpha with probability at most alpha
(Ville's inequality). The stake is the one that would just reach that target with the draws
that are left, as in Voracek and Orabona's STaR-Bets, and is revised once a round.

Only four power sums of each round are kept. They bound its logarithmic gain from below by a
function that is concave in b and falls with mu. With stakes proportional to the root of what
is still to gain, that makes refutation monotone in mu, so bisection finds the end of the
interval. The upper end is the lower end for level - x.
"""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from symbound.estimate.sampler import Floats

_ROUNDS = 64
_BOLDNESS = 1.7  # 2 is right for the last round alone; a little less gave narrower intervals
_LARGEST_LOSS = 0.99  # of the wealth, on one draw
_BISECTIONS = 8
_LEAST_WIDTH = 1.15


@dataclass(frozen=True, slots=True)
class _Round:
    count: float
    centre: float
    boldness: float  # stake per root of the gain still needed
    largest_stake: float
    gain: tuple[float, float, float, float]  # coefficients of b, b^2, b^3 and b^4


class Tally:
    """Takes a number of draws that is fixed beforehand, in order, and keeps a summary of them."""

    def __init__(self, draws: int, level: float) -> None:
        self.draws = draws
        self._level = level
        # Rounds get shorter towards the end, where the stakes change fastest.
        left = draws * np.linspace(1, 0, _ROUNDS + 1) ** 1.5
        self._starts = np.unique(draws - np.floor(left * 0.99).astype(np.int64))
        self._starts = np.concatenate([[0], self._starts[self._starts < draws]])
        rounds = len(self._starts)
        self._centres = np.zeros(rounds)
        self._powers = np.zeros((4, rounds))
        self._lowest = np.zeros(rounds)
        self._highest = np.zeros(rounds)
        self._seen = 0
        self._clipped_total = 0.0
        self._first = self._total = self._squares = 0.0

    def add(self, draws: Floats) -> None:
        if not self._seen:
            self._first = float(draws[0])
            self._centres[0] = min(self._first, self._level)
        shifted = draws - self._first
        self._total += float(shifted.sum())
        self._squares += float((shifted * shifted).sum())
        self._add_to_rounds(np.minimum(draws, self._level))
        self._seen += len(draws)

    def _add_to_rounds(self, clipped: Floats) -> None:
        first = int(np.searchsorted(self._starts, self._seen, side="right")) - 1
        rounds = slice(first, int(np.searchsorted(self._starts, self._seen + len(clipped))))
        starts = self._starts[rounds]
        cuts = np.maximum(starts - self._seen, 0)
        sums = np.add.reduceat(clipped, cuts)
        before = self._clipped_total + np.concatenate([[0], np.cumsum(sums[:-1])])
        opening = starts >= max(1, self._seen)
        self._centres[rounds][opening] = before[opening] / starts[opening]
        self._clipped_total += float(sums.sum())

        gaps = clipped - np.repeat(self._centres[rounds], np.diff(cuts, append=len(clipped)))
        squares = gaps * gaps
        for row, power in enumerate((gaps, squares, squares * gaps, squares * squares)):
            self._powers[row, rounds] += np.add.reduceat(power, cuts)
        self._lowest[rounds] = np.minimum(self._lowest[rounds], np.minimum.reduceat(gaps, cuts))
        self._highest[rounds] = np.maximum(self._highest[rounds], np.maximum.reduceat(gaps, cuts))

    @property
    def mean(self) -> float:
        """Of the draws as they came, not clipped."""
        return self._first + self._total / self.draws

    @property
    def stderr(self) -> float:
        """One draw says nothing of the spread, so that gives the most it can be."""
        if self.draws == 1:
            return self._level / 2 if math.isfinite(self._level) else self._first
        spread = max(0.0, self._squares - self._total**2 / self.draws)
        return math.sqrt(spread / (self.draws - 1) / self.draws)

    def lower(self, risk: float) -> float:
        """Exceeds the mean of min(X, level) with probability at most `risk`."""
        return self._end(1, 0.0, risk)

    def upper(self, risk: float) -> float:
        """Falls below the mean of min(X, level) with probability at most `risk`."""
        return -self._end(-1, -self._level, risk)

    def _end(self, sign: int, floor: float, risk: float) -> float:
        """A lower confidence bound for sign * min(X, level), which is at least `floor`."""
        rounds = self._rounds(sign, floor)
        target = math.log(1 / risk) * (1 + 1e-6)  # the margin covers rounding in the sums
        mean = sign * self._clipped_total / self.draws
        step = 3 * self.stderr + (mean - floor) / self.draws
        standing, refuted = mean, mean - step
        while refuted > floor and step > 0 and not _refutes(rounds, refuted, target):
            step *= 2
            standing, refuted = refuted, mean - step
        if refuted <= floor or step <= 0:
            refuted = floor
        for _ in range(_BISECTIONS):
            middle = (standing + refuted) / 2
            if _refutes(rounds, middle, target):
                refuted = middle
            else:
                standing = middle
        # A lucky run of bets can end well inside the normal approximation's interval. Widening
        # is always valid, and makes the interval steadier from one seed to the next.
        least = -_LEAST_WIDTH * NormalDist().inv_cdf(min(risk, 0.5)) * self.stderr
        return max(floor, min(refuted, mean - least))

    def _rounds(self, sign: int, floor: float) -> list[_Round]:
        starts, centres = self._starts.tolist(), (sign * self._centres).tolist()
        falls = (-self._lowest if sign > 0 else self._highest).tolist()
        powers = self._powers.T.tolist()
        starts.append(self.draws)
        squares = powers[0][1] - powers[0][0] ** 2 / starts[1]
        rounds = []
        for k in range(1, len(centres)):
            s1, s2, s3, s4 = powers[k]
            room = centres[k] - floor
            if room > 1e-9 * abs(centres[k]):
                largest = _LARGEST_LOSS / room
                risked = squares / starts[k] * (self.draws - starts[k])
                boldness = math.sqrt(_BOLDNESS / risked) if risked > 0 else math.inf
                gain = (sign * s1, -s2 / 2, sign * s3 / 3, -_quartic(largest * falls[k]) * s4)
                rounds.append(
                    _Round(starts[k + 1] - starts[k], centres[k], boldness, largest, gain)
                )
            squares += s2
        return rounds


def _quartic(loss: float) -> float:
    """A k with ln(1 + z) >= z - z^2/2 + z^3/3 - k z^4 for all z >= -loss."""
    c = max(loss, 0.1)
    return -(math.log1p(-c) + c + c**2 / 2 + c**3 / 3) / c**4


def _refutes(rounds: list[_Round], mean: float, target: float) -> bool:
    needed = target
    for turn in rounds:
        b = turn.boldness * math.sqrt(needed)
        if b > turn.largest_stake:
            b = turn.largest_stake
        g1, g2, g3, g4 = turn.gain
        needed -= b * (g1 - turn.count * (mean - turn.centre) + b * (g2 + b * (g3 + b * g4)))
        if needed <= 0:
            return True
    return False
