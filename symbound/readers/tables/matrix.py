"""A matrix of finite numbers, with its exact entries and where each came from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from symbound.numeric.arrays import EPSILON, Array, row_blocks
from symbound.support.errors import InputError, Place

LARGEST_ENTRY = 1e290
_TOLERATED_ERROR = 2.0**-33  # of the differences between rows


@dataclass(frozen=True)
class Matrix:
    """`values` is two-dimensional and not empty. It may be memory-mapped, of any real dtype."""

    values: Array
    skipped: tuple[str, ...] = ()
    labels: Sequence[object] | None = None
    # Set if some entries, such as a file's 0.1, may not be doubles.
    exact: Callable[[int, int], Fraction] | None = None
    locate: Callable[[int, int], Place | None] = lambda row, column: None

    @cached_property
    def largest(self) -> float:
        """The greatest size of an entry; NaN if there is one."""
        return max(float(self.values.max()), -float(self.values.min()))

    def entry(self, row: int, column: int) -> Fraction:
        if self.exact:
            return self.exact(row, column)
        return Fraction(self.values[row, column].item())

    def rationals(self) -> list[list[Fraction]]:
        """The entries exactly as they were written."""
        rows, columns = self.values.shape
        return [[self.entry(i, j) for j in range(columns)] for i in range(rows)]

    def transposed(self) -> "Matrix":
        exact, locate = self.exact, self.locate
        return replace(
            self,
            values=self.values.T,
            exact=(lambda row, column: exact(column, row)) if exact else None,
            locate=lambda row, column: locate(column, row),
        )

    def conversion_error(self) -> float:
        """How far an entry may be from its double."""
        if self.exact is None:
            return 0.0
        return EPSILON * self.largest + 5e-324

    def up_to_shift(self) -> tuple[Array, float]:
        """Give the entries, perhaps with one row subtracted from all, and a bound on their error.

        The first row is subtracted before rounding if doubles would blur the differences between
        rows, as with 1e15 + 0.1.
        """
        values, error = self.values, self.conversion_error()
        if not error:
            return values, 0.0
        origin = values[0].astype(np.float64)
        spread = max(float(np.abs(values[r] - origin).max()) for r in row_blocks(*values.shape))
        if error <= _TOLERATED_ERROR * spread:
            return values, error
        rows, columns = values.shape
        first = [self.entry(0, j) for j in range(columns)]
        shifted = np.zeros((rows, columns))
        differ = False
        for i in range(1, rows):
            gaps = [self.entry(i, j) - first[j] for j in range(columns)]
            differ = differ or any(gaps)
            shifted[i] = gaps
        return shifted, EPSILON * float(np.abs(shifted).max()) + (5e-324 if differ else 0.0)

    def in_order(self) -> Array:
        """Give numbers that sort as each column does, even where doubles merge large integers."""
        if self.exact is None or self.values.dtype.kind != "f" or self.largest < 2**53:
            return self.values
        ranked = self.values.copy()
        for column in np.flatnonzero(np.abs(ranked).max(axis=0) >= 2**53).tolist():
            entries = [self.entry(row, column) for row in range(len(ranked))]
            ranks = {entry: rank for rank, entry in enumerate(sorted(set(entries)))}
            ranked[:, column] = [ranks[entry] for entry in entries]
        return ranked

    def refuse(self, row: int, column: int, cause: str) -> InputError:
        return InputError(f"row {row + 1}, column {column + 1} {cause}", self.locate(row, column))
