"""Draws for a matrix with one row per vector.

One float32 product serves many sign vectors, each of them uniform:

- The maximum at -sigma is minus the minimum at sigma, so a draw is half the width max - min.
- The columns are dealt into k parts, and each part is multiplied on its own. Flipping whole
  parts by the rows of a Hadamard matrix gives k nearly independent sign vectors for a few more
  additions, and a draw is their average.

Averaging narrows the draws but not the range that a valid interval must allow for, so k grows
only with the number of draws.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from symbound.estimate.centring import Centred
from symbound.estimate.sampler import (
    Array,
    Clip,
    Floats,
    Sampler,
    clip_of_maximum,
    massart,
    row_blocks,
    unpack,
)

_DRAWS_PER_PART = 1250
_COLUMNS_PER_PART = 64
_MOST_PARTS = 8
_TILE_COLUMNS = 4096
_TILE_ROWS = 512
_PRODUCT_ENTRIES = 2**20
_CACHED_BYTES = 2**26


class Dense(Sampler):
    """A matrix's rows, of norm at most `radius`, and with `symmetric` their negatives too."""

    least_batch = 512

    def __init__(
        self, view: Centred, radius: float, draws: int, *, symmetric: bool = False
    ) -> None:
        rows, m = view.matrix.shape
        self._view = view
        self._symmetric = symmetric
        self._vectors = 2 * rows if symmetric else rows
        self._radius = radius
        most = min(draws // _DRAWS_PER_PART, m // _COLUMNS_PER_PART, _MOST_PARTS)
        self._parts = 1 << max(0, most.bit_length() - 1)
        self._columns = [slice(j, min(j + _TILE_COLUMNS, m)) for j in range(0, m, _TILE_COLUMNS)]
        self._rows = row_blocks(rows, 1, -(-rows // -(-rows // _TILE_ROWS)))
        self.signs = -(-m // self._parts) * self._parts
        self.unit = self._view.scale / m
        self.ceiling = massart(self._radius, self._vectors)
        self.work = (rows + 32) * m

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
        if rows * m * np.dtype(self._dtype).itemsize <= _CACHED_BYTES:
            self._tiles = [[self._tile(r, c) for c in self._columns] for r in self._rows]
        else:
            self.least_batch = 4096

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
        on_grid = massart(0.51 * self._grid * math.sqrt(m), self._vectors) if self._radius else 0
        additions = self._parts.bit_length() * 2.0**-bits + len(self._columns) * 2.0**-52
        self.rounding = on_grid + additions * self._radius * math.sqrt(m)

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
        batches = row_blocks(len(bits), 1, max(128, _PRODUCT_ENTRIES // widest))
        scratch = np.empty((2, self._parts * height * batches[0].stop), self._dtype)
        for index, rows in enumerate(self._rows):
            for some, sums in zip(
                batches, self._sums(index, rows, bits, batches, scratch[0]), strict=True
            ):
                sums = _hadamard(sums, scratch[1])
                np.maximum(highest[:, some], sums.max(axis=1), out=highest[:, some])
                np.minimum(lowest[:, some], sums.min(axis=1), out=lowest[:, some])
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
        radius = self._radius + (self._grid * math.sqrt(self.signs) if self._radius else 0)
        largest = radius * math.sqrt(self.signs)
        return clip_of_maximum(radius, self._vectors, largest, draws * self._parts)


def _product(tile: Array, bits: Array, first: int, scratch: Array) -> Array:
    parts, rows, width = tile.shape
    signs = unpack(bits, first, parts * width, tile.dtype)
    sums = scratch[: parts * rows * len(bits)].reshape(parts, rows, -1)
    for part in range(parts):
        np.matmul(tile[part], signs[:, part * width : (part + 1) * width].T, out=sums[part])
    return sums


def _hadamard(sums: Array, scratch: Array) -> Array:
    """The Walsh-Hadamard transform along the first axis. Overwrites both arguments."""
    other = scratch[: sums.size].reshape(sums.shape)
    half = len(sums) // 2
    for _ in range(half.bit_length()):
        np.add(sums[:half], sums[half:], out=other[0::2])
        np.subtract(sums[:half], sums[half:], out=other[1::2])
        sums, other = other, sums
    return sums
