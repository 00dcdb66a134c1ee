"""Draws for a matrix with one row per vector.

One float32 product serves many sign vectors, each of them uniform:

- The maximum at -sigma is minus the minimum at sigma, so a draw is half the width max - min.
- The columns are dealt into k parts, and each part is multiplied on its own. Flipping whole
  parts by the rows of a Hadamard matrix gives k nearly independent sign vectors for a few more
  additions, and a draw is their average.

Averaging narrows the draws but not the range that a valid interval must allow for, so k grows
only with the number of draws, and falls with the number of rows.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from symbound.estimate.centring import Centred
from symbound.estimate.sampler import Clip, Sampler, unpack
from symbound.estimate.tails import Norms, clip_of_maximum, massart
from symbound.numeric.arrays import Array, Floats, row_blocks

_PARTS = (16, 8, 4, 2)
_COLUMNS_PER_PART = 16
_WORK_OF_PASS = 24  # multiply-adds that take as long as a pass over one entry of their result
# How far from its mean a draw may lie, in units of draws x stderr, for a narrow interval.
_ROOM_BELOW, _ROOM_ABOVE = 0.6, 0.42
_FEWEST_DRAWS = 1000  # below this the interval is wide anyway
_TILE_COLUMNS = 4096
_TILE_ROWS = 512
_TILE_SUMS = 4096  # rows x parts
_PRODUCT_DRAWS = 512
_CACHE_ENTRIES = 2**16
_CACHED_BYTES = 2**26


def _work(rows: int, m: int) -> int:
    """Of one draw. Unpacking its signs costs as much as some rows."""
    return (rows + 32) * m


def _count_parts(norms: Norms, rows: int, m: int, draws: int) -> int:
    """As many as keep the interval narrow, and the additions cheaper than the product."""
    passes = _work(rows, m) / (rows * _WORK_OF_PASS)
    affordable = [
        k for k in _PARTS if k * (k.bit_length() + 1) <= passes and k * _COLUMNS_PER_PART <= m
    ]
    if not affordable or not norms.largest:
        return 1
    draws = max(draws, _FEWEST_DRAWS)
    # A maximum of independent normals has about this mean and 1 / sharpness as its deviation.
    peak = massart(1.0, norms.vectors)
    sharpness, mean = max(2, peak), peak - 0.2
    level = clip_of_maximum(norms, math.inf, draws).level / norms.typical
    most = draws / (sharpness * max(mean / _ROOM_BELOW, (level - mean) / _ROOM_ABOVE)) ** 2
    return next((k for k in affordable if k <= most), 1)


class Dense(Sampler):
    """A matrix's rows, and with `symmetric` their negatives too."""

    least_batch = 512

    def __init__(self, view: Centred, norms: Norms, draws: int, *, symmetric: bool = False) -> None:
        rows, m = view.matrix.shape
        self._view = view
        self._symmetric = symmetric
        self._norms = norms.with_negatives() if symmetric else norms
        self._radius = radius = norms.largest
        self._parts = _count_parts(self._norms, rows, m, draws)
        self._columns = [slice(j, min(j + _TILE_COLUMNS, m)) for j in range(0, m, _TILE_COLUMNS)]
        tallest = min(_TILE_ROWS, _TILE_SUMS // self._parts)
        self._rows = row_blocks(rows, 1, -(-rows // -(-rows // tallest)))
        self.signs = -(-m // self._parts) * self._parts
        self.unit = self._view.scale / m
        self.ceiling = massart(self._radius, self._norms.vectors)
        self.work = _work(rows, m)

        # Single precision, if its rounding is small beside a typical standard error.
        allowed = radius / 16 / math.sqrt(draws * self._parts)
        width = min(self.signs, _TILE_COLUMNS) // self._parts
        largest_sum = min(width, math.sqrt(width) * radius)
        self._choose_grid(np.float32, largest_sum)
        if self.rounding > allowed:
            self._choose_grid(np.float32, self._largest_sum())
        if self.rounding > allowed:
            self._choose_grid(np.float64, largest_sum)
        self._tiles: list[list[Array]] | None = None
        if rows * m * np.dtype(self._dtype).itemsize > _CACHED_BYTES:
            self.least_batch = 4096
        elif draws > self.batch:
            self._tiles = [[self._tile(r, c) for c in self._columns] for r in self._rows]

    def _largest_sum(self) -> float:
        """Of absolute values, over one part of one row of a tile."""
        largest = 0.0
        for columns in self._columns:
            for rows in row_blocks(len(self._view.matrix), columns.stop - columns.start):
                block = np.abs(self._view.block(rows, columns))
                sums = (block[:, part :: self._parts].sum(axis=1) for part in range(self._parts))
                largest = max(largest, *(float(each.max()) for each in sums))
        return largest * (1 + 2.0**-30)

    def _choose_grid(self, dtype: Any, largest_sum: float) -> None:
        """Round entries to the finest grid on which one part of a tile sums exactly."""
        m = self.signs
        bits = 24 if dtype is np.float32 else 44
        self._dtype = dtype
        self._grid = largest_sum / (2**bits - _TILE_COLUMNS) or 1.0
        # R(A + E) <= R(A) + R(E), so the grid's errors count by Massart's lemma, not in full.
        on_grid = (
            massart(0.51 * self._grid * math.sqrt(m), self._norms.vectors) if self._radius else 0
        )
        additions = self._parts.bit_length() * 2.0**-bits + len(self._columns) * 2.0**-52
        longest = self._radius + self._grid * math.sqrt(m) if self._radius else 0
        self.rounding = on_grid + additions * longest * math.sqrt(m)

    def _tile(self, rows: slice, columns: slice) -> Array:
        """Whole numbers, indexed by part, row and column within the part."""
        width = -(-(columns.stop - columns.start) // self._parts)
        tile = np.zeros((self._parts, rows.stop - rows.start, width), self._dtype)
        for some in row_blocks(tile.shape[1], width * self._parts):
            block = self._view.block(
                slice(rows.start + some.start, rows.start + some.stop), columns
            )
            block *= 1 / self._grid
            np.rint(block, out=block)
            for part in range(self._parts):
                dealt = block[:, part :: self._parts]
                tile[part, some, : dealt.shape[1]] = dealt
        return tile

    def __getstate__(self) -> dict[str, Any]:
        # A cluster needs the tiles or the matrix, not both.
        return {**vars(self), "_view": None} if self._tiles else vars(self)

    def draw(self, bits: Array) -> Floats:
        highest = np.full((self._parts, len(bits)), -np.inf)
        lowest = np.full((self._parts, len(bits)), np.inf)
        height = self._rows[0].stop
        widest = max(self._parts * height, min(self.signs, _TILE_COLUMNS))
        # With few rows the unpacked signs are the bulk of the work, and must stay in cache.
        least = min(_PRODUCT_DRAWS, max(32, 4 * height))
        batches = row_blocks(len(bits), 1, max(least, 4 * _CACHE_ENTRIES // widest))
        products = np.empty(self._parts * height * batches[0].stop, self._dtype)
        for index, rows in enumerate(self._rows):
            sums = self._sums(index, rows, bits, batches, products)
            for some, by_part in zip(batches, sums, strict=True):
                _widen(highest[:, some], lowest[:, some], by_part)
        values = np.maximum(highest, -lowest) if self._symmetric else (highest - lowest) / 2
        draws: Floats = values.sum(axis=0) * (self._grid / self._parts)
        return draws

    def _sums(
        self, index: int, rows: slice, bits: Array, batches: list[slice], scratch: Array
    ) -> Iterator[Array]:
        """For each batch of draws, <sigma, a> by part, row and draw."""
        tiles = self._tiles[index] if self._tiles else (self._tile(rows, c) for c in self._columns)
        if len(self._columns) == 1:
            [tile] = tiles
            yield from (_product(tile, bits[some], 0, scratch) for some in batches)
            return
        totals = [
            np.zeros((self._parts, rows.stop - rows.start, b.stop - b.start)) for b in batches
        ]
        for columns, tile in zip(self._columns, tiles, strict=True):
            for some, total in zip(batches, totals, strict=True):
                total += _product(tile, bits[some], columns.start, scratch)
        yield from (total.astype(self._dtype) for total in totals)

    def clip(self, draws: int) -> Clip:
        # The rounded rows are longer than the true ones by at most this.
        norms = self._norms.longer_by(self._grid * math.sqrt(self.signs) if self._radius else 0)
        return clip_of_maximum(norms, norms.largest * math.sqrt(self.signs), draws * self._parts)


def _product(tile: Array, bits: Array, first: int, scratch: Array) -> Array:
    parts, rows, width = tile.shape
    signs = unpack(bits, first, parts * width, tile.dtype)
    sums = scratch[: parts * rows * len(bits)].reshape(parts, rows, -1)
    for part in range(parts):
        np.matmul(tile[part], signs[:, part * width : (part + 1) * width].T, out=sums[part])
    return sums


def _widen(highest: Floats, lowest: Floats, sums: Array) -> None:
    """Take in the rows of `sums` under each flip, a few at a time so that they stay in cache."""
    parts, rows, draws = sums.shape
    pieces = row_blocks(rows, parts * draws, _CACHE_ENTRIES) if parts > 1 else [slice(0, rows)]
    scratch = np.empty(parts * pieces[0].stop * draws if parts > 1 else 0, sums.dtype)
    for piece in pieces:
        flipped = _hadamard(sums[:, piece], scratch) if parts > 1 else sums
        np.maximum(highest, np.maximum.reduce(flipped, axis=1), out=highest)
        np.minimum(lowest, np.minimum.reduce(flipped, axis=1), out=lowest)


def _hadamard(sums: Array, scratch: Array) -> Array:
    """The Walsh-Hadamard transform along the first axis. Overwrites both arguments."""
    other = scratch[: sums.size].reshape(sums.shape)
    half = len(sums) // 2
    for _ in range(half.bit_length()):
        np.add(sums[:half], sums[half:], out=other[0::2])
        np.subtract(sums[:half], sums[half:], out=other[1::2])
        sums, other = other, sums
    return sums
