"""A table of numbers from CSV, TSV and their kin."""

import re
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from symbound.numeric.arrays import Floats, row_blocks
from symbound.readers.tables.body import Body, Layout, find_body
from symbound.readers.tables.cells import canonical, is_missing, plain_spelling, quoted, to_float
from symbound.readers.tables.matrix import LARGEST_ENTRY, Matrix
from symbound.readers.tables.splitting import DELIMITERS, split, tidy
from symbound.support.errors import InputError

_CELLS_AT_ONCE = 2048


class TextTable(NamedTuple):
    """A matrix, with the cells that it was read from and the marks that they were written with."""

    matrix: Matrix
    body: Body
    delimiter: str
    decimal: str


def parse_table(text: str, file: str, layout: Layout) -> TextTable:
    if layout.decimal not in (None, ".", ","):
        raise InputError("--decimal is either . or ,")
    delimiter = {**DELIMITERS, "\\t": "\t"}.get(layout.delimiter or "", layout.delimiter)
    if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\n\r'):
        raise InputError("--delimiter is one character, `tab` or `space`")
    if layout.skip < 0:
        raise InputError("--skip cannot be negative")
    text = tidy(text, file)
    if delimiter is None and layout.decimal == "," and not re.search(r'[;\t|" ]', text):
        delimiter = ";"  # one column
    rows, delimiter, skipped = split(text, file, delimiter, layout.skip)
    body = find_body(rows, file, layout, skipped)
    if delimiter == "," and layout.delimiter is None:
        _refuse_split_decimals(body)
    decimal = layout.decimal or _decimal_mark(body, delimiter)

    values = np.empty((len(body.rows), len(body.columns)))
    blocks = row_blocks(*values.shape, _CELLS_AT_ONCE)
    whole = [_read(body, rows, decimal, values[rows].reshape(-1)) for rows in blocks]
    largest = Matrix(values).largest
    if largest > LARGEST_ENTRY:
        i, j = np.argwhere(np.abs(values) > LARGEST_ENTRY)[0]
        raise InputError(f"entries may be at most {LARGEST_ENTRY:g} in size", body.place(i, j))
    matrix = Matrix(
        values,
        tuple(body.skipped),
        body.labels,
        None if largest < 2**53 and all(whole) else partial(_entry, body),
        body.place,
    )
    return TextTable(matrix, body, delimiter, decimal)


def _entry(body: Body, row: int, column: int) -> Fraction:
    return Fraction(body.rows[row].cells[column].replace(",", "."))


def _read(body: Body, rows: slice, decimal: str, target: Floats) -> bool:
    """Fill `target` from those rows, and say if all their cells are written as whole numbers."""
    cells = list(chain.from_iterable(row.cells for row in body.rows[rows]))
    if plain := plain_spelling(cells, decimal):
        with suppress(ValueError):
            target[:] = np.fromiter(map(float, plain[0]), np.float64, len(cells))
            return plain[1]
    numbers = []
    for index, row in enumerate(body.rows[rows], rows.start):
        row.cells = [_number(body, index, j, decimal) for j in range(len(row.cells))]
        numbers += row.cells
    target[:] = list(map(to_float, numbers))
    return not re.search("[.eE/]", "".join(numbers))


def _number(body: Body, row: int, column: int, decimal: str) -> str:
    cell = body.rows[row].cells[column]
    if (number := canonical(cell, decimal)) is not None:
        return number
    if not cell:
        cause = "is empty"
    elif is_missing(cell):
        cause = f"is {quoted(cell)}, not a finite number"
    elif canonical(cell, "." if decimal == "," else ","):
        cause = f"is {quoted(cell)}, but the decimal mark is {decimal!r}: see --decimal"
    else:
        advice = (
            ": pass --row-names if this column holds names" if body.columns[column] == 1 else ""
        )
        cause = f"is {quoted(cell)}, not a number{advice}"
    raise InputError(f"row {row + 1}, column {column + 1} {cause}", body.place(row, column))


def _decimal_mark(body: Body, delimiter: str) -> str:
    """The mark of the first cell that can be read in one way only."""
    doubtful = None
    for i, row in enumerate(body.rows):
        joined = "".join(row.cells)
        if "," not in joined and "." not in joined:
            continue
        for j, cell in enumerate(row.cells):
            with_point, with_comma = canonical(cell, "."), canonical(cell, ",")
            if (with_point is None) != (with_comma is None):
                return "." if with_point else ","
            if with_point != with_comma and ("," in cell or delimiter == ";"):
                doubtful = doubtful or InputError(
                    f"{quoted(cell)} is {with_point} with a decimal point and {with_comma} with a"
                    " decimal comma: pass --decimal . or --decimal ,",
                    body.place(i, j),
                )
    if doubtful:
        raise doubtful
    return "."


def _refuse_split_decimals(body: Body) -> None:
    """One column with decimal commas looks like two: `0,05`, `-0,5`, `1,375`."""
    if len(body.columns) != 2 or not all(row.cells[1].isdecimal() for row in body.rows):
        return
    if body.header or not all(row.cells[0].lstrip("-").isdecimal() for row in body.rows):
        return
    small = all(len(row.cells[0].lstrip("-")) == 1 for row in body.rows)
    long = 2 if body.skipped else 3  # a title over the numbers may be the one column's name
    for index, row in enumerate(body.rows):
        whole, rest = row.cells
        if whole == "-0" or (len(rest) > 1 and rest[0] == "0") or (small and len(rest) >= long):
            raise InputError(
                f"{quoted(','.join(row.cells))} may be one number or two: pass --decimal , or"
                " --delimiter ,",
                body.place(index, 0),
            )
