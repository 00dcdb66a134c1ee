"""R by running through all sign vectors.

A matrix is enumerated in whole numbers. The last sign is fixed, since -sigma turns the maximum
into the minimum. The sums for all patterns of the first few signs are tabulated, and each pattern
of the rest adds one number per row to that table.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from symbound.estimate.montecarlo import Estimate
from symbound.estimate.sampler import Sampler, counting_bits, unpack
from symbound.estimate.workers import Workers
from symbound.numeric.arrays import EPSILON, Array, row_blocks
from symbound.numeric.formats import float_above, float_below
from symbound.readers.tables.matrix import Matrix

_CHEAP = 2**30  # rows times half the sign vectors: about a second
_CHEAP_IN_BIG_INTEGERS = 2**18
_CHEAP_WORK = 2**33  # in a sampler's own measure
_MOST_RATIONALS = 50_000
_TABLE_SIGNS = 13
_TABLE_BYTES = 2**20
_PATTERNS_PER_TASK = 64
_LARGEST_SUM = 2**47  # exact in doubles, and a table's worth of widths fits 64 bits


@dataclass(frozen=True)
class _Lattice:
    """The entries, less a row, are `step` times (`matrix` * `stretch`, rounded), to `error`."""

    matrix: Array
    dtype: Any
    step: Fraction
    error: Fraction = Fraction(0)
    stretch: float = 1.0
    origin: Array | None = None

    def block(self, rows: slice) -> Array:
        if self.origin is None:
            return self.matrix[rows].astype(self.dtype)
        shifted = _shifted(self.matrix[rows], self.origin)
        shifted *= self.stretch
        return np.rint(shifted, out=shifted).astype(self.dtype, copy=False)


def _shifted(block: Array, origin: Array) -> Array:
    """Stored by column, since rows are too short for NumPy's loops to be fast."""
    shifted: Array = block.astype(np.float64, order="F")
    shifted -= origin
    return shifted


def enumerate_matrix(
    table: Matrix, values: Array, error: float, workers: Workers
) -> Estimate | None:
    """R exactly, or None if that is not cheap. `values` and `error` are `table.up_to_shift()`."""
    rows, m = values.shape
    most_columns = (_CHEAP // (rows + 4)).bit_length()
    spreads = np.zeros(m)
    origin = values[0].astype(np.float64)
    for part in row_blocks(rows, m):
        np.maximum(spreads, np.abs(_shifted(values[part], origin)).max(axis=0), out=spreads)
        if np.count_nonzero(spreads) > most_columns:
            return None
    varying = spreads > 0
    lattice = None
    if table.exact and table.values.size <= _MOST_RATIONALS:
        lattice = _rational_lattice(table.rationals(), most_columns)
    if lattice is None:
        if not varying.any():
            return Estimate(0.0, 0.0, error, fraction=None if error else Fraction(0))
        values = values if varying.all() else values[:, varying]
        lattice = _binary_lattice(values, float(spreads.max()), error)

    columns = lattice.matrix.shape[1]
    patterns = 1 << (columns - 1 - _tabulated(columns))
    total = sum(workers.map("enumerating", _total_width, lattice, patterns, _PATTERNS_PER_TASK))
    value = lattice.step * Fraction(total, 2**columns * m)
    low, high = max(Fraction(0), value - lattice.error), value + lattice.error
    return Estimate(
        float(value), float_below(low), float_above(high), fraction=None if lattice.error else value
    )


def cheap_to_enumerate(signs: int, work: int) -> bool:
    return signs < 32 and (work + 2000) << (signs - 1) <= _CHEAP_WORK


def enumerate_sampler(sampler: Sampler, workers: Workers) -> Estimate:
    """R from a draw at every sign vector. A draw is the same at -sigma, so half of them do."""
    patterns = 1 << (sampler.signs - 1)
    totals = workers.map("enumerating", _total_of_draws, sampler, patterns, sampler.batch)
    mean = sum(map(Fraction, totals)) / Fraction(patterns)
    if sampler.whole:
        value = mean / sampler.signs
        return Estimate(float(value), float_below(value), float_above(value), fraction=value)
    found = max(0.0, sampler.offset + sampler.unit * float(mean))
    error = abs(sampler.unit) * sampler.rounding + 2**10 * EPSILON * (sampler.offset + found)
    return Estimate(found, max(0.0, found - error), found + error)


def _total_of_draws(sampler: Sampler, patterns: range) -> float:
    return float(sampler.draw(counting_bits(patterns)).sum())


def _narrowest_dtype(largest_sum: float) -> Any:
    if largest_sum < 2**30:
        return np.int16 if largest_sum < 2**14 else np.int32
    return np.float64 if largest_sum <= _LARGEST_SUM else object


def _rational_lattice(entries: list[list[Fraction]], most_columns: int) -> _Lattice | None:
    columns = [[entry - column[0] for entry in column] for column in zip(*entries, strict=True)]
    columns = [column for column in columns if any(column)] or columns[:1]
    if len(columns) > most_columns:
        return None
    denominator = 1
    for value in {entry.denominator for column in columns for entry in column}:
        denominator = math.lcm(denominator, value)
        if denominator.bit_length() > 4096:
            return None
    whole = [[e.numerator * (denominator // e.denominator) for e in column] for column in columns]
    common = math.gcd(*(entry for column in whole for entry in column)) or 1
    matrix = np.array(whole, dtype=object).T // common
    dtype = _narrowest_dtype(np.abs(matrix).sum(axis=1).max())
    if dtype is object and len(matrix) << len(columns) > _CHEAP_IN_BIG_INTEGERS:
        return None
    return _Lattice(matrix.astype(dtype), dtype, Fraction(common, denominator))


def _binary_lattice(values: Array, spread: float, error: float) -> _Lattice:
    """Doubles on a grid of a power of two: their own if it is coarse enough, else a fine one."""
    origin = values[0].astype(np.float64)
    reach = math.ldexp(values.shape[1], math.frexp(spread)[1])  # bounds sums of rows less `origin`
    exponent = math.frexp(reach)[1] - _LARGEST_SUM.bit_length() + 1
    used_bits, on_grid = 0, not error
    for rows in row_blocks(*values.shape) if on_grid else ():
        block = values[rows].astype(np.float64)
        on_grid = bool((np.rint(block * 2.0**-exponent) * 2.0**exponent == block).all())
        if not on_grid:
            break
        whole = (_shifted(block, origin) * 2.0**-exponent).astype(np.int64)
        used_bits |= int(np.bitwise_or.reduce(whole, axis=None))
    if on_grid:
        exponent += (used_bits & -used_bits).bit_length() - 1
    step = Fraction(2) ** exponent
    slack = Fraction(0) if on_grid else step + Fraction(error)
    stretch = 2.0**-exponent
    return _Lattice(values, _narrowest_dtype(reach * stretch), step, slack, stretch, origin)


def _tabulated(columns: int) -> int:
    """A table pays for itself once it is used several times."""
    return _TABLE_SIGNS if columns > _TABLE_SIGNS + 2 else min(max(columns - 4, 6), columns - 1)


def _total_width(lattice: _Lattice, patterns: range) -> int:
    """The sum of max - min over the sign vectors whose later signs spell one of `patterns`."""
    rows, columns = lattice.matrix.shape
    tabulated = _tabulated(columns)
    later_signs = unpack(counting_bits(patterns), 0, columns - tabulated, np.int8)
    highest: list[Array] = []
    lowest: list[Array] = []
    for part in row_blocks(rows, np.dtype(lattice.dtype).itemsize << tabulated, _TABLE_BYTES):
        block = lattice.block(part)
        table = _all_sums(block[:, :tabulated])
        offsets = later_signs.astype(block.dtype) @ block[:, tabulated:].T
        sums = np.empty_like(table)
        for index, offset in enumerate(offsets):
            np.add(table, offset[:, None], out=sums)
            if part.start == 0:
                highest.append(sums.max(axis=0))
                lowest.append(sums.min(axis=0))
            else:
                np.maximum(highest[index], sums.max(axis=0), out=highest[index])
                np.minimum(lowest[index], sums.min(axis=0), out=lowest[index])
    wide = object if lattice.dtype is object else np.int64
    return sum(int((a - b).astype(wide).sum()) for a, b in zip(highest, lowest, strict=True))


def _all_sums(block: Array) -> Array:
    """<sigma, row> for each row and every sigma, each new sign doubling the table."""
    rows, columns = block.shape
    # The longer axis goes innermost, where NumPy's loops are fast.
    order: Any = "C" if 1 << columns >= rows else "F"
    table = np.zeros((rows, 1 << columns), block.dtype, order=order)
    for j in range(columns):
        known, column = table[:, : 1 << j], block[:, j, None]
        np.subtract(known, column, out=table[:, 1 << j : 2 << j])
        known += column
    return table
