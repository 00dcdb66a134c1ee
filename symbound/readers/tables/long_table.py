"""A long text table, read a piece at a time, so that only its numbers are held.

The first piece settles the layout. Each later one is read as a table of its own, under the same
header, and must go on in the same way: one row to a line, with the same columns.
"""

import os
from array import array
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import cache

import numpy as np

from symbound.numeric.arrays import Array
from symbound.readers.tables.body import Layout
from symbound.readers.tables.matrix import Matrix
from symbound.readers.tables.splitting import MOST_CELLS, MOST_LINES, tidy
from symbound.readers.tables.text_table import TextTable, parse_table
from symbound.support.errors import InputError, Place
from symbound.support.files import as_text

PIECE = 1 << 19  # characters
_FIRST_LINES = 250  # enough for every guess about the layout


class _IrregularError(Exception):
    """A later piece does not go on as the first did."""


def read_in_pieces(file: str, layout: Layout) -> Matrix | None:
    """None if the table has a fault or is irregular, which only the whole text can explain."""
    values, lines, is_exact = array("d"), array("q"), False
    starts: list[int] = []  # the first row of each piece
    labels: list[object] = []
    path = os.path.abspath(file)
    try:
        for piece, offset in _pieces(path, file, layout):
            if not starts:
                skipped, columns = piece.matrix.skipped, piece.body.columns
            starts.append(len(lines))
            values.frombytes(piece.matrix.values.tobytes())
            lines.extend(row.line + offset for row in piece.body.rows)
            labels += piece.matrix.labels or ()
            is_exact |= piece.matrix.exact is not None
            if len(values) > MOST_CELLS or lines[-1] > MOST_LINES:
                return None
    except (InputError, _IrregularError):
        return None

    @cache
    def written() -> list[Array]:
        """The cells, read again, since few tables need more than their doubles."""
        pieces = _pieces(path, file, layout)
        return [np.array([row.cells for row in each.body.rows], dtype="S") for each, _ in pieces]

    def entry(row: int, column: int) -> Fraction:
        k = bisect_right(starts, row) - 1
        return Fraction(written()[k][row - starts[k], column].decode().replace(",", "."))

    return Matrix(
        np.frombuffer(values).reshape(len(lines), -1),
        skipped,
        labels or None,
        entry if is_exact else None,
        lambda row, column: Place(file, lines[row], columns[column]),
    )


def _pieces(path: str, file: str, layout: Layout) -> Iterator[tuple[TextTable, int]]:
    """Each piece, and what must be added to its line numbers."""
    with open(path, "rb") as binary, as_text(binary) as stream:
        top = stream.readlines(PIECE)
        while (
            len(top) < _FIRST_LINES
            and sum(map(len, top)) < 4 * PIECE
            and (more := stream.readline())
        ):
            top.append(more)
        lines = tidy("".join(top), file).splitlines(keepends=True)
        first = parse_table("".join(lines), file, layout)
        body, done = first.body, len(lines)
        if len(lines) != len(top) or any(map(str.strip, lines[body.rows[-1].line :])):
            raise _IrregularError  # what looked like a closing remark is not at the end
        yield first, 0
        header = [lines[body.header.line - 1]] if body.header else []
        has_names = any("row names" in note for note in body.skipped)
        alike = replace(layout, delimiter=first.delimiter, header=bool(header), skip=0)
        while lines := stream.readlines(PIECE):
            if rows := [line for line in lines if line.strip()]:
                # Numbers that name rows count from 0 or 1 only in the first piece, so it must be
                # said. A word is left to be judged, since it may be the `total` of a last row.
                is_judged = has_names and not rows[-1].lstrip(f'{first.delimiter}" ')[:1].isdigit()
                told = alike if is_judged else replace(alike, row_names=has_names)
                piece = parse_table("".join([*header, *lines]), file, told)
                found = len(piece.body.rows), piece.body.columns, piece.decimal
                if found != (len(rows), body.columns, first.decimal):
                    raise _IrregularError
                yield piece, done - len(header)
            done += len(lines)
