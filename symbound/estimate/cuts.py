"""Thresholds, intervals and stumps on any one feature, as predictors with values -1 and 1.

With P_t the sum of the signs of the t smallest points, and T the sum of all:

    threshold   1 above a cut           T - 2 P_t
    interval    1 between two cuts      2 (P_t - P_s) - T
    stump       a threshold or minus it |T - 2 P_t|

A cut cannot part equal values. Each feature's walk is chopped into short legs, which advance
side by side in 8-bit integers, for all draws at once; the legs' summaries are then joined.
"""

import math

import numpy as np

from symbound.estimate.sampler import Clip, Sampler
from symbound.estimate.tails import Norms, clip_of_maximum, massart
from symbound.numeric.arrays import Array, Floats, row_blocks

_LONGEST_LEG = 62  # so that a leg's sums, its markers and their differences fit 8 bits
_NO_CUT = 64
_FAR = 2**29
_LEG_ENTRIES = 2**17
_LEAST_VECTOR = 512  # entries that pay for a call


def _running(operation: np.ufunc, values: Array) -> Array:
    """Accumulate along the legs. NumPy's own way goes one number at a time."""
    running = values.astype(np.int32)
    if running[:, 0].size < _LEAST_VECTOR:
        return operation.accumulate(running, axis=1, out=running)
    for leg in range(1, running.shape[1]):
        operation(running[:, leg - 1], running[:, leg], out=running[:, leg])
    return running


class Cuts(Sampler):
    whole = True

    def __init__(self, points: Array, kind: str) -> None:
        """`points` has a row for each example and a column for each feature."""
        m, features = points.shape
        self._kind = kind
        self._legs = -(-(m + 1) // _LONGEST_LEG)
        length = -(-(m + 1) // self._legs)
        # Point m is a blank whose sign is 0. It opens each walk, for the cut below all points.
        order = np.full((features, self._legs * length), m, dtype=np.int32)
        cuts = np.zeros(order.shape, dtype=bool)
        for feature in range(features):
            ranking = np.argsort(points[:, feature], kind="stable")
            ranked = points[ranking, feature]
            order[feature, 1 : m + 1] = ranking
            cuts[feature, 1:m] = ranked[1:] != ranked[:-1]
        cuts[:, 0] = cuts[:, m:] = True
        self._order = np.ascontiguousarray(order.reshape(-1, length).T)
        self._cuts = np.ascontiguousarray(cuts.reshape(-1, length).T)

        places = cuts[:, : m + 1].sum(axis=1).astype(np.float64)
        if kind == "intervals":
            self.vectors = 2 + float((places * (places - 1) / 2 - 1).sum())
        else:
            self.vectors = 2 + float((places - 2).sum()) * (2 if kind == "stumps" else 1)
        self.signs = m
        self.unit = 1 / m
        self.ceiling = min(m, massart(math.sqrt(m), self.vectors))
        self.rounding = 0.0
        self.work = 16 * m * features
        self.least_batch = 1024

    def draw(self, bits: Array) -> Floats:
        parts = row_blocks(len(bits), 1, max(16, min(1024, 2**24 // self.signs)))
        return np.concatenate([sum(self._maxima(self._signs(bits[p]))) / 2 for p in parts])

    def _signs(self, bits: Array) -> Array:
        # Transposing before unpacking moves an eighth as much.
        packed = np.ascontiguousarray(bits.T)
        signs = np.empty((8 * len(packed) + 1, len(bits)), dtype=np.int8)
        for bit in range(8):
            is_set = (packed & (1 << bit) != 0).view(np.int8)
            np.subtract(1, is_set + is_set, out=signs[bit:-1:8])
        signs[self.signs] = 0
        return signs[: self.signs + 1]

    def fewest_errors(self, labels: Array) -> int:
        """Of any predictor in the class, on labels of -1 and 1."""
        best, _ = self._maxima(np.append(labels, 0).astype(np.int8)[:, None])
        return (self.signs - int(best[0])) // 2

    def _maxima(self, signs: Array) -> tuple[Array, Array]:
        """max <sigma, a> and max <-sigma, a>, for each column sigma of `signs`."""
        draws = signs.shape[1]
        total = signs.sum(axis=0, dtype=np.int32)
        up = down = np.full(draws, -_FAR, dtype=np.int32)
        features = self._order.shape[1] // self._legs
        for some in row_blocks(features, self._legs * draws, _LEG_ENTRIES):
            legs = slice(some.start * self._legs, some.stop * self._legs)
            rise, fall = self._extremes(signs, legs)
            up, down = np.maximum(up, rise), np.maximum(down, fall)
        if self._kind == "intervals":
            return 2 * up - total, 2 * down + total
        plus, minus = total + 2 * down, 2 * up - total
        return (np.maximum(plus, minus),) * 2 if self._kind == "stumps" else (plus, minus)

    def _extremes(self, signs: Array, legs: slice) -> tuple[Array, Array]:
        """The greatest P and -P at a cut; for intervals, the greatest rise and fall between two."""
        summary = self._walk(signs, legs).reshape(5, -1, self._legs, signs.shape[1])
        sums, highest, lowest, rise, fall = summary
        starts = _running(np.add, sums) - sums
        uncut = ~self._cuts[:, legs].any(axis=0).reshape(-1, self._legs)
        tops, bottoms = starts + highest, starts + lowest
        tops[uncut], bottoms[uncut] = -_FAR, _FAR
        if self._kind != "intervals":
            return tops.max(axis=(0, 1)), -bottoms.min(axis=(0, 1))
        rises = tops[:, 1:] - _running(np.minimum, bottoms)[:, :-1]
        falls = _running(np.maximum, tops)[:, :-1] - bottoms[:, 1:]
        return (
            np.maximum(rise.max(axis=(0, 1)), rises.max(axis=(0, 1), initial=0)),
            np.maximum(fall.max(axis=(0, 1)), falls.max(axis=(0, 1), initial=0)),
        )

    def _walk(self, signs: Array, legs: slice) -> Array:
        """For each leg and draw: its sum, its extremes at cuts, and its greatest rise and fall."""
        summary = np.zeros((5, legs.stop - legs.start, signs.shape[1]), dtype=np.int8)
        sums, highest, lowest, rise, fall = summary
        highest[:], lowest[:] = -_NO_CUT, _NO_CUT
        scratch = np.empty_like(sums)
        changing = summary[1:] if self._kind == "intervals" else summary[1:3]
        all_cuts = self._cuts[:, legs]
        counts = all_cuts.sum(axis=1).tolist()
        for points, cuts, count in zip(self._order[:, legs], all_cuts, counts, strict=True):
            sums += signs.take(points, axis=0, out=scratch, mode="clip")
            if not count:
                continue
            # Legs in the middle of a tie are updated with the rest, then put back.
            if has_ties := count < len(cuts):
                before = changing[:, ~cuts]
            np.maximum(highest, sums, out=highest)
            np.minimum(lowest, sums, out=lowest)
            if self._kind == "intervals":
                np.maximum(rise, np.subtract(sums, lowest, out=scratch), out=rise)
                np.maximum(fall, np.subtract(highest, sums, out=scratch), out=fall)
            if has_ties:
                changing[:, ~cuts] = before
        return summary

    def clip(self, draws: int) -> Clip:
        return clip_of_maximum(Norms(((math.sqrt(self.signs), self.vectors),)), self.signs, draws)
