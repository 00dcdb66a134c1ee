"""A summary of a stream of draws, whose size does not grow with their number."""

import math
from bisect import bisect_left, bisect_right
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from symbound.numeric.arrays import Floats

_PILOT_DRAWS = 32


class Rounds(NamedTuple):
    """Of the clipped draws. Each list has an entry for each round, and `starts` one more."""

    starts: tuple[int, ...]
    centres: list[float]  # the mean of all earlier draws; for the first round, its first draw
    powers: list[list[float]]  # the sums of the 1st to 4th powers of draw - centre
    lowest: list[float]
    highest: list[float]


@lru_cache(maxsize=16)
def _starts(draws: int, rounds: int) -> tuple[int, ...]:
    """A pilot, then rounds that get shorter towards the end, where stakes change fastest."""
    later = draws - max(min(_PILOT_DRAWS, draws // 8), draws // 200, 1)
    return (0, *sorted({draws - int(later * (k / rounds) ** 1.5) for k in range(rounds + 1)}))


class Tally:
    """Takes a number of draws that is fixed beforehand, in order, and clips them at `level`."""

    def __init__(self, draws: int, level: float, rounds: int) -> None:
        self.draws = draws
        self.level = level
        self._starts = _starts(draws, rounds)
        rounds = len(self._starts) - 1
        self._centres = np.zeros(rounds)
        self._powers = np.zeros((4, rounds))
        self._lowest = np.full(rounds, math.inf)
        self._highest = np.zeros(rounds)
        self._seen = 0
        self._clipped_total = 0.0
        self._first = self._total = self._squares = 0.0

    def add(self, draws: Floats) -> None:
        if not self._seen:
            self._first = float(draws[0])
            self._centres[0] = min(self._first, self.level)
        shifted = draws - self._first
        self._total += float(np.add.reduce(shifted))
        self._squares += float(np.add.reduce(shifted * shifted))
        self._add_to_rounds(np.minimum(draws, self.level))
        self._seen += len(draws)

    def _add_to_rounds(self, clipped: Floats) -> None:
        seen = self._seen
        first = bisect_right(self._starts, seen) - 1
        last = bisect_left(self._starts, seen + len(clipped))
        edges = np.array((seen, *self._starts[first + 1 : last], seen + len(clipped)))
        cuts = edges[:-1] - seen
        totals = np.add.accumulate(np.add.reduceat(clipped, cuts)) + self._clipped_total
        self._clipped_total = float(totals[-1])
        self._centres[first + 1 : last] = totals[:-1] / edges[1:-1]
        if edges[-1] == self._starts[last] < self.draws:
            self._centres[last] = totals[-1] / edges[-1]

        powers = np.empty((4, len(clipped)))
        centres = self._centres[first:last].repeat(edges[1:] - edges[:-1])
        np.square(np.subtract(clipped, centres, out=powers[0]), out=powers[1])
        np.multiply(powers[:2], powers[1], out=powers[2:])
        self._powers[:, first:last] += np.add.reduceat(powers, cuts, axis=1)
        for extreme, known in ((np.minimum, self._lowest), (np.maximum, self._highest)):
            extreme(known[first:last], extreme.reduceat(clipped, cuts), out=known[first:last])

    @property
    def rounds(self) -> Rounds:
        extremes = (self._lowest.tolist(), self._highest.tolist())
        return Rounds(self._starts, self._centres.tolist(), self._powers.T.tolist(), *extremes)

    @property
    def mean(self) -> float:
        """Of the draws as they came."""
        return self._first + self._total / self.draws

    @property
    def clipped_mean(self) -> float:
        return self._clipped_total / self.draws

    @property
    def stderr(self) -> float:
        """One draw says nothing of the spread, so that gives the most it can be."""
        if self.draws == 1:
            return self.level / 2 if math.isfinite(self.level) else self._first
        spread = max(0.0, self._squares - self._total**2 / self.draws)
        return math.sqrt(spread / (self.draws - 1) / self.draws)
