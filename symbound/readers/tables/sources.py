"""Getting a `Matrix` from a file, an array, nested lists or a DataFrame."""

import io
import math
import numbers
import os
from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from symbound.numeric.arrays import Array, row_blocks
from symbound.readers.tables.body import Layout
from symbound.readers.tables.cells import quoted
from symbound.readers.tables.long_table import PIECE, read_in_pieces
from symbound.readers.tables.matrix import LARGEST_ENTRY, Matrix
from symbound.readers.tables.splitting import MOST_BYTES, refuse_unreadable
from symbound.readers.tables.text_table import parse_table
from symbound.support.errors import InputError, Place
from symbound.support.files import as_text

__all__ = ["Layout", "as_table", "read_table"]

_NPY_MAGIC = b"\x93NUMPY"


def read_table(path: str | os.PathLike[str], layout: Layout | None = None) -> Matrix:
    """Read a text table, or memory-map a `.npy` file. The content decides which, not the name."""
    file, layout = os.fspath(path), layout or Layout()
    try:
        with open(file, "rb") as stream:
            if not stream.peek(len(_NPY_MAGIC)).startswith(_NPY_MAGIC):
                return _read_text(stream, file, layout)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read this file: {cause}", Place(file)) from None
    try:
        array = np.load(file, mmap_mode="r", allow_pickle=False)
    except Exception as error:  # NumPy raises half a dozen kinds for a damaged header
        raise InputError(f"cannot read this .npy file: {error}", Place(file)) from None
    try:
        table = as_table(array, layout)
    except InputError as error:
        raise InputError(error.message, Place(file)) from None
    return replace(table, locate=lambda row, column: Place(file))


def _read_text(stream: io.BufferedReader, file: str, layout: Layout) -> Matrix:
    size = os.fstat(stream.fileno()).st_size
    refuse_unreadable(stream.peek(4), size, file)
    if size > 4 * PIECE and (matrix := read_in_pieces(file, layout)):
        return matrix
    text = as_text(stream).read(MOST_BYTES + 1)
    refuse_unreadable(b"", len(text), file)  # a pipe has no size until it is read
    return parse_table(text, file, layout).matrix


def as_table(data: Any, layout: Layout | None = None) -> Matrix:
    """Make a matrix of any data, without copying an array. Flat data is one column."""
    layout = layout or Layout()
    if isinstance(data, str | os.PathLike):
        return read_table(data, layout)
    if layout != Layout(labels=layout.labels):
        raise InputError("delimiter, decimal, header, row names and skip apply to text files only")
    labels: list[object] | None = None
    skipped: tuple[str, ...] = ()
    if _is_frame(data):
        data, labels, skipped = _from_frame(data, layout.labels)
    array = _two_dimensional(data)
    if layout.labels is not None and labels is None:
        column = _column_number(layout.labels, array.shape[1])
        labels = array[:, column].tolist()
        array = _two_dimensional(np.delete(array, column, axis=1))
    table = _from_objects(array) if array.dtype.kind not in "biuf" else _from_numbers(array)
    return (
        table if labels is None and not skipped else replace(table, labels=labels, skipped=skipped)
    )


def _column_number(labels: str | int, columns: int) -> int:
    if not str(labels).isdecimal() or len(str(labels)) > 9 or not 1 <= int(labels) <= columns:
        raise InputError(f"there is no column {quoted(str(labels))} among these {columns}")
    return int(labels) - 1


def _is_frame(data: Any) -> bool:
    return hasattr(data, "iloc") and hasattr(data, "columns")


def _from_frame(frame: Any, wanted: str | int | None) -> tuple[Any, Any, tuple[str, ...]]:
    names = [str(name) for name in frame.columns]
    kept = list(range(len(names)))
    labels, skipped = None, []
    if wanted is not None:
        column = names.index(wanted) if wanted in names else _column_number(wanted, len(names))
        labels = frame.iloc[:, kept.pop(column)].tolist()
    if len(kept) > 1 and (
        names[kept[0]] == "Unnamed: 0" or all(isinstance(v, str) for v in frame.iloc[:, kept[0]])
    ):
        skipped.append(f"the row names in column {quoted(names[kept.pop(0)])}")
    return (frame if len(kept) == len(names) else frame.iloc[:, kept]), labels, tuple(skipped)


def _two_dimensional(data: Any) -> Array:
    if hasattr(data, "toarray"):
        data = data.toarray()
    if hasattr(data, "mask") and np.ma.is_masked(data):  # numpy.ma is slow to import
        data = data.astype(np.float64).filled(np.nan)
    try:
        array = np.asarray(data)
    except ValueError:
        raise _ragged(data) from None
    if array.size and (isinstance(data, list | tuple) or _has_integer_column(data)):
        # NumPy turns a mixed list into text, and rounds a large integer that is among floats.
        kind = array.dtype.kind
        if kind in "US" or (kind == "f" and np.abs(array).max() >= 2**53):
            array = np.asarray(data.astype(object) if _is_frame(data) else data, dtype=object)
    if array.ndim not in (1, 2):
        raise InputError(f"expected a matrix, but this has {array.ndim} dimensions")
    if not array.size:
        raise InputError(f"the matrix is empty: its shape is {array.shape}")
    return array[:, None] if array.ndim == 1 else array


def _has_integer_column(data: Any) -> bool:
    return _is_frame(data) and any(dtype.kind in "iu" for dtype in data.dtypes)


def _ragged(rows: Any) -> InputError:
    lengths = [len(row) if hasattr(row, "__len__") else 1 for row in rows]
    for index, length in enumerate(lengths):
        if length != lengths[0]:
            return InputError(f"row {index + 1} has {length} entries, but row 1 has {lengths[0]}")
    return InputError("expected a matrix: rows of numbers")


def _from_numbers(array: Array) -> Matrix:
    table = Matrix(array)
    if array.dtype.kind == "b":
        return table
    if array.dtype.itemsize > 8:
        return _from_objects(array)
    if not table.largest <= LARGEST_ENTRY:
        for rows in row_blocks(*array.shape):
            bad = np.argwhere(~(np.abs(array[rows].astype(np.float64)) <= LARGEST_ENTRY))
            if len(bad):
                row, column = rows.start + int(bad[0, 0]), int(bad[0, 1])
                raise table.refuse(row, column, _unusable(float(array[row, column])))
    if array.dtype.kind in "iu" and table.largest >= 2**53:
        return Matrix(array, exact=lambda row, column: Fraction(int(array[row, column])))
    return table


def _unusable(value: float) -> str:
    if math.isfinite(value):
        return f"is {value:g}, but entries may be at most {LARGEST_ENTRY:g} in size"
    return f"is {value}, not a finite number"


def _from_objects(array: Array) -> Matrix:
    table = Matrix(np.empty(array.shape), exact=_exact_entries(array))
    for (row, column), entry in np.ndenumerate(array):
        if not isinstance(entry, numbers.Real | Decimal | np.bool_) or array.dtype.kind in "mM":
            raise table.refuse(row, column, f"is {quoted(str(entry))}, not a real number")
        try:
            value = float(entry)
        except (OverflowError, ValueError):
            value = math.inf
        if not abs(value) <= LARGEST_ENTRY:
            raise table.refuse(row, column, _unusable(value))
        if entry and not value:
            raise table.refuse(row, column, "is too near to 0 for a double")
        table.values[row, column] = value
    return table


def _exact_entries(array: Array) -> Callable[[int, int], Fraction]:
    def entry(row: int, column: int) -> Fraction:
        value = array[row, column]
        if isinstance(value, numbers.Rational):
            return Fraction(int(value.numerator), int(value.denominator))
        if hasattr(value, "as_integer_ratio"):
            return Fraction(*value.as_integer_ratio())
        return Fraction(float(value))

    return entry
