"""Linear predictors in a Euclidean ball, of the features or of a kernel's feature space.

With K the Gram matrix and Q = sigma' K sigma / tr K, R is radius * sqrt(tr K) / m * E sqrt(Q).
Since E Q = 1, E sqrt(Q) = 1 - E Y for Y = (sqrt(Q) - 1)^2 / 2, which varies far less. Y is what
is drawn.
"""

import math
from abc import abstractmethod

import numpy as np

from symbound.estimate.centring import centred, norm_of_square, row_norms
from symbound.estimate.sampler import Clip, Sampler, unpack
from symbound.numeric.arrays import EPSILON, Array, Floats, row_blocks
from symbound.support.errors import InputError

_TILE = 512
_GRID = 2.0**-43  # entries up to 1 on this grid sum exactly across a tile
_LARGEST_GRAM = 1024


class _Ball(Sampler):
    """A subclass sets `_trace` and `_share`, then calls `_calibrate`."""

    _trace: float
    _share = 1.0  # at least the largest eigenvalue of K, over its trace

    def _calibrate(self, m: int, scale: float, drift: float) -> None:
        """K is in units of `scale` squared, and rounding moves Q by `drift` on average."""
        self.signs = m
        self.offset = scale * math.sqrt(self._trace) / m
        self.unit = -self.offset
        self.ceiling = 1 - math.sqrt(0.5)  # Khintchine's inequality, with Latala and Oleszkiewicz
        self.rounding = 2 * drift + math.sqrt(drift)
        self.least_batch = 1024

    @abstractmethod
    def _forms(self, bits: Array) -> Floats:
        """sigma' K sigma for each draw."""

    def draw(self, bits: Array) -> Floats:
        if not self._trace:
            return np.zeros(len(bits))
        forms = np.concatenate([self._forms(bits[p]) for p in row_blocks(len(bits), 1, 2048)])
        gaps: Floats = np.sqrt(np.maximum(forms, 0) / self._trace) - 1
        return gaps * gaps / 2

    def clip(self, draws: int) -> Clip:
        """Y passes its value at q >= 4 only where Q > q, and then by less than (Q - q) / 2.

        With s = `_share`, E exp(tQ) <= (1 - 2ts)^(-1/2s), as for Gaussian signs. Then use
        x <= exp(tx - 1) / t at t = (1 - 1/q) / 2s.
        """
        q = 4.0
        while True:
            t = (1 - 1 / q) / (2 * self._share)
            excess = math.exp((math.log(q) - q + 1) / (2 * self._share) - 1) / t / 2
            if excess <= 0.5 / draws:
                return Clip((math.sqrt(q) - 1) ** 2 / 2, excess)
            q *= 1.1


def _on_grid(block: Floats) -> Floats:
    return np.rint(block / _GRID) * _GRID


def _tiles(length: int) -> list[slice]:
    return row_blocks(length, 1, _TILE)


def _signs(bits: Array, part: slice) -> Array:
    return unpack(bits, part.start, part.stop - part.start, np.float64)


class EuclideanBall(_Ball):
    """x -> <w, x> with |w| at most 1. `points` has a row for each example."""

    def __init__(self, points: Array) -> None:
        m, features = points.shape
        self._view = centred(points, shift=False)
        parts = row_blocks(m, features)
        self._trace = math.fsum(float((self._view.block(p) ** 2).sum()) for p in parts)
        if self._trace and features <= _LARGEST_GRAM:
            gram = sum(block.T @ block for block in map(self._view.block, parts))
            self._share = min(1.0, norm_of_square(float(np.square(gram).sum())) / self._trace)
        moved = _GRID * math.sqrt(points.size / self._trace) if self._trace else 0.0
        self._calibrate(m, self._view.scale, 0.0)
        # Here the root of Q is a norm, which rounding moves in proportion.
        self.rounding = 8 * (moved + (m + features) * EPSILON)
        self.work = 2 * m * (features + 16)

    def _forms(self, bits: Array) -> Floats:
        m, features = self._view.matrix.shape
        forms = np.zeros(len(bits))
        for columns in _tiles(features):
            sums = sum(_signs(bits, p) @ _on_grid(self._view.block(p, columns)) for p in _tiles(m))
            forms += np.square(sums).sum(axis=1)
        return forms


class _KernelBall(_Ball):
    """K is met one tile at a time, and only on and above its diagonal."""

    def _measure(self, m: int, scale: float, entry_error: float) -> None:
        parts = _tiles(m)
        self._trace = math.fsum(float(np.trace(self._tile(p, p))) for p in parts)
        drift = 0.0
        if self._trace:
            squares = math.fsum(
                float(np.square(self._tile(p, q)).sum()) * (1 if p is q else 2)
                for i, p in enumerate(parts)
                for q in parts[i:]
            )
            self._share = min(1.0, norm_of_square(squares) / self._trace)
            # E |sigma' E sigma| <= |tr E| + 2 |E|_F for errors E. The last sums round as well.
            drift = 3 * m * (entry_error + _GRID) / self._trace + (20 + m) * EPSILON * math.sqrt(m)
        self._calibrate(m, scale, drift)
        self.work = m * (m + 32)

    @abstractmethod
    def _tile(self, rows: slice, columns: slice) -> Floats:
        """Entries of K, at most 1 in size."""

    def _forms(self, bits: Array) -> Floats:
        parts = _tiles(self.signs)
        forms = np.zeros(len(bits))
        for index, rows in enumerate(parts):
            own = _signs(bits, rows)
            sums = own @ _on_grid(self._tile(rows, rows))
            for other in parts[index + 1 :]:
                sums += _signs(bits, other) @ (2 * _on_grid(self._tile(other, rows)))
            forms += (sums * own).sum(axis=1)
        return forms


class GaussianBall(_KernelBall):
    """The unit ball of the kernel exp(-gamma |x - y|^2)."""

    def __init__(self, points: Array, gamma: float, point_error: float) -> None:
        m, features = points.shape
        self._view = centred(points)
        self._gamma = gamma * self._view.scale * self._view.scale
        if not self._gamma < 1e290:
            raise InputError("gamma is too large for the scale of these features")
        expanded = 4 * (features + 4) * EPSILON * self._gamma * row_norms(self._view).largest ** 2
        # Expanding the square is much faster, but cancels badly for a narrow kernel.
        self._expand = expanded < 2**-38
        direct = (features + 4) * EPSILON + 8 * EPSILON * math.sqrt(self._gamma * features)
        blurred = 2 * point_error * math.sqrt(gamma * features)
        self._measure(m, 1.0, (expanded if self._expand else 0.0) + direct + blurred)

    def _tile(self, rows: slice, columns: slice) -> Floats:
        left, right = self._view.block(rows), self._view.block(columns)
        if self._expand:
            # einsum sums in one fixed order, where BLAS might not.
            squares = np.einsum("ik,kj->ij", -2 * left, np.ascontiguousarray(right.T))
            squares += np.square(left).sum(axis=1)[:, None] + np.square(right).sum(axis=1)
        else:
            squares = sum(
                np.subtract.outer(a, b) ** 2 for a, b in zip(left.T, right.T, strict=True)
            )
        tile: Floats = np.exp(-self._gamma * np.maximum(squares, 0))
        return tile


class GramBall(_KernelBall):
    """The unit ball of any kernel, given its Gram matrix."""

    def __init__(self, gram: Array) -> None:
        m = len(gram)
        if gram.shape != (m, m):
            raise InputError(f"a Gram matrix is square, but this is {m} x {gram.shape[1]}")
        self._view = centred(gram, shift=False)
        whole = self._view.block(slice(None))
        allowance = 1e-6 * float(np.abs(whole).max())
        if np.abs(whole - whole.T).max() > allowance:
            raise InputError("a Gram matrix is symmetric, but this is not")
        deficit = max(0.0, -float(np.linalg.eigvalsh((whole + whole.T) / 2)[0]))
        if deficit > allowance * math.sqrt(m):
            raise InputError("a Gram matrix has no negative eigenvalue, but this has")
        # A matrix saved with few digits falls a little short. That is counted as rounding.
        self._measure(m, math.sqrt(self._view.scale), 2 * EPSILON + deficit)

    def _tile(self, rows: slice, columns: slice) -> Floats:
        return (self._view.block(rows, columns) + self._view.block(columns, rows).T) / 2
