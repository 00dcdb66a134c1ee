"""Finding the numbers in a table: what is title, header, row name or margin.

Whatever is dropped is reported, and whatever could be either data or decoration is refused with
the flag that settles it.
"""

from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise

from symbound.readers.tables.cells import is_missing, is_number, is_text, quoted, rough_values
from symbound.readers.tables.splitting import Row, counted
from symbound.support.errors import InputError, Place

_INDEX_TITLES = {"", "unnamed: 0", "#", "id", "idx", "index", "no.", "nr", "row", "name"}
_INDEX_TITLES |= {"model", "hypothesis", "classifier", "sample", "example"}
_SUMMARIES = {"total", "totals", "sum", "grand total", "subtotal", "mean", "average", "all"}
_PANDAS_INDEX = "Unnamed: 0"
_SAMPLE = 200
_MOST_WORDY = 3


@dataclass(frozen=True)
class Layout:
    """What the user has said about a file. A field that is None is worked out from the file."""

    delimiter: str | None = None
    decimal: str | None = None
    header: bool | None = None
    row_names: bool | None = None
    skip: int = 0
    labels: str | int | None = None  # a column to set aside, by name or counted from 1


@dataclass
class Body:
    """Rows of equal length that should hold only numbers."""

    file: str
    rows: list[Row]
    skipped: list[str]
    header: Row | None = None
    columns: list[int] = field(default_factory=list)  # where each stood in the file, from 1
    labels: list[str] | None = None

    def place(self, row: int, column: int) -> Place:
        return Place(self.file, self.rows[row].line, self.columns[column])

    def drop_column(self, index: int) -> list[str]:
        del self.columns[index]
        if self.header:
            del self.header.cells[index]
        return [row.cells.pop(index) for row in self.rows]


def find_body(rows: list[Row], file: str, layout: Layout, skipped: list[str]) -> Body:
    body = Body(file, rows, skipped)
    if not rows:
        raise InputError("there are no numbers in this file", Place(file))
    margin = 0
    while not any(row.cells[margin] for row in rows):
        margin += 1
    if margin:
        for row in rows:
            del row.cells[:margin]
        skipped.append(counted(margin, "empty column"))
    label = _label_column(rows, layout.labels, margin, file)
    width = Counter(_length(row) for row in rows[::-1][:_SAMPLE]).most_common(1)[0][0]
    _drop_top(body, layout, width, label)
    _drop_bottom(body, width)
    _square(body, margin)
    if label is not None:
        _set_labels_aside(body, label)
    if layout.header is None and _may_lack_header(body):
        _drop_numbered_header(body, layout)
    _drop_row_names(body, layout)
    _drop_words(body)
    if not body.columns:
        raise InputError("there is no column of numbers in this file", Place(file))
    return body


def _length(row: Row) -> int:
    length = len(row.cells)
    while not row.cells[length - 1]:
        length -= 1
    return length


def _label_column(rows: list[Row], labels: str | int | None, margin: int, file: str) -> int | None:
    if labels is None:
        return None
    if not str(labels).isdecimal():
        for row in rows[:_SAMPLE]:
            if str(labels) in row.cells:
                return row.cells.index(str(labels))
    elif len(str(labels)) < 10 and int(labels) > margin:
        return int(labels) - 1 - margin
    raise InputError(
        f"there is no column {quoted(str(labels))}: --labels takes a name or a number from 1",
        Place(file),
    )


def _drop_top(body: Body, layout: Layout, width: int, label: int | None) -> None:
    """Drop the title lines, and set aside a header: a row of words, or one that the user names."""
    rows = body.rows
    named = is_text(rows[-1].cells[0]) and label != 0
    header = None
    start = 0
    for row in rows:
        cells = [cell for j, cell in enumerate(row.cells[: _length(row)]) if j != label]
        first, rest = (cells[0], cells[1:_SAMPLE]) if cells else ("", [])
        full = _length(row) >= width - (named and width > 2)  # R leaves out the corner
        words = sum(map(is_text, rest))
        numbers = sum(map(is_number, rest)) + is_number(first)
        if not full and (words or (is_text(first) and not (named and numbers))):
            if is_number(first) and numbers > words + 1:
                break
        elif header is None and (
            layout.header or (layout.header is None and _PANDAS_INDEX in row.cells[:2])
        ):
            header = row
        elif layout.header is False or not (words or (is_text(first) and not rest)):
            break
        elif numbers and numbers >= words + is_text(first) - (words == 1 and width > 1):
            if header:
                break
            column, word = next((j, c) for j, c in enumerate(row.cells) if j and is_text(c))
            raise InputError(
                f"{quoted(word)} is not a number, yet this row holds numbers: correct it, or"
                " pass --header if the row is a header",
                Place(body.file, row.line, column + 1),
            )
        elif header and numbers:
            break
        elif header is None or abs(_length(row) - width) <= abs(_length(header) - width):
            header = row
        start += 1
    if start == len(rows):
        raise InputError(
            "there is no row of numbers in this file: check --delimiter", Place(body.file)
        )
    if header and _length(header) > max(len(row.cells) for row in rows[start:]):
        header = None  # a title with the delimiter in it
    titles = [row.line for row in rows[:start] if row is not header]
    if titles:
        body.skipped.append(f"{counted(len(titles), 'title line')} from line {titles[0]}")
    if header:
        body.skipped.append(f"the header on line {header.line}")
    body.rows, body.header = rows[start:], header


def _drop_bottom(body: Body, width: int) -> None:
    """Drop remarks under the table, but not a word that may name a row that was cut short."""
    rows = body.rows
    while width > 1 and len(rows) > 1 and _length(rows[-1]) == 1:
        remark = rows[-1].cells[0]
        if not _is_word(remark):
            return
        if is_text(rows[0].cells[0]) and len(remark.split()) < 3:
            return
        body.skipped.append(f"the remark on line {rows.pop().line}")


def _square(body: Body, margin: int) -> None:
    """Make the rows and the header equally long, or refuse the row that is not."""
    rows, header = body.rows, body.header
    lengths = [_length(row) for row in rows]
    usual = Counter(lengths).most_common(1)[0][0]
    width = max(usual, _length(header)) if header else usual
    if len({len(row.cells) for row in rows}) == 1 and len(rows[0].cells) >= width:
        width = max(width, *lengths)
    for row, length in zip(rows, lengths, strict=True):
        if length > width or len(row.cells) < width:
            others = "the header has" if width > usual else "other rows have"
            advice = ": pass --skip N if the table starts lower down" if row is rows[0] else ""
            raise InputError(
                f"this row has {counted(max(length, min(width, len(row.cells))), 'cell')},"
                f" but {others} {width}{advice}",
                Place(body.file, row.line, margin + min(len(row.cells), width) + 1),
            )
    if any(len(row.cells) > width for row in rows):
        body.skipped.append("empty cells at the ends of rows")
        for row in rows:
            del row.cells[width:]
    body.columns = list(range(margin + 1, margin + width + 1))
    if header:
        del header.cells[width:]
        if len(header.cells) < width - 1 or (len(header.cells) == 1 and width == 2):
            body.header = None
        elif len(header.cells) < width:
            header.cells.insert(0, "")


def _set_labels_aside(body: Body, label: int) -> None:
    if label >= len(body.columns):
        raise InputError(
            f"--labels: the table has only {len(body.columns)} columns", Place(body.file)
        )
    for index, row in enumerate(body.rows):
        if is_missing(row.cells[label]):
            raise InputError("this label is missing", body.place(index, label))
    body.labels = body.drop_column(label)
    if not body.columns:
        raise InputError("there is no column beside the labels", Place(body.file))


def _first_count(cells: list[str]) -> int | None:
    """Give 0 or 1 if the cells count up from that number, and otherwise None."""
    first = cells[0] if cells else ""
    if first in ("0", "1") and all(cell == str(n) for n, cell in enumerate(cells, int(first))):
        return int(first)
    return None


def _is_numbering(line: list[str], others: list[list[str]]) -> bool | None:
    """Whether a row or column only numbers the `others` beside it, or None if that is unclear."""
    first = _first_count(line)
    if first is None or not others or len(line) < 2:
        return False
    cells = [cell for other in others for cell in other[:_SAMPLE]]
    values = rough_values(cells)
    decimals = all("." in cell or "," in cell for cell in cells)
    if first == 1:
        small = all(abs(value) <= 1 for value in values)
        return None if len(line) >= 4 and (small or decimals) else False
    if len(line) == 2:
        return None if decimals else False
    if decimals or all(value in (-1, 0, 1) for value in values):
        return True if len(line) > 3 or decimals else None
    neighbour = sorted(rough_values(others[0]))
    alike = len({b - a for a, b in pairwise(neighbour) if b > a}) == 1 and (
        len(set(neighbour)) == len(neighbour)
    )
    return True if len(line) >= 8 and not alike else None


def _may_lack_header(body: Body) -> bool:
    """Whether the real header may be the first row, since what was taken for it may be a title."""
    if body.header is None:
        return True
    cells, corner = body.header.cells, body.rows[0].cells[0]
    if _PANDAS_INDEX in cells[:2] or not cells[0]:
        return False
    return corner.lower() in _INDEX_TITLES or (
        any(map(is_number, cells)) and any(map(is_text, cells[1:]))
    )


def _drop_numbered_header(body: Body, layout: Layout) -> None:
    """Set aside a header of numbers, such as pandas writes for unnamed columns."""
    top, below = body.rows[0], [row.cells for row in body.rows[1:_SAMPLE]]
    if not below:
        return
    corner, rest = top.cells[0], top.cells[1:]
    verdict: bool | None
    if is_number(corner):
        verdict = _is_numbering(top.cells, below)
    else:
        index = [cells[0] for cells in below]
        indexed = layout.row_names or _first_count(index) is not None or all(map(is_text, index))
        if corner.lower() not in _INDEX_TITLES:
            verdict = _is_numbering(rest, [cells[1:] for cells in below])
        elif _first_count(rest) is not None and len(rest) > 1:
            verdict = (_first_count(rest) == 0 and len(rest) > 2) or bool(indexed) or None
        else:
            verdict = bool(indexed) and (all(map(is_text, index)) or rest == ["0"] or None)
        if verdict and not corner and not indexed and any(map(is_missing, index)):
            verdict = None
    if verdict is None:
        cause = "counts upwards" if is_number(corner) or corner else "starts with an empty cell"
        raise InputError(
            f"the first row {cause}, so it may be a header or data: pass --header or --no-header",
            body.place(0, 0),
        )
    if verdict:
        body.header = body.rows.pop(0)
        body.skipped.append(f"the numbered header on line {top.line}")


def _drop_row_names(body: Body, layout: Layout) -> None:
    verdict = layout.row_names
    if verdict is None:
        verdict = len(body.columns) > 1 and _has_row_names(body)
    if verdict:
        body.skipped.append(f"the row names in column {body.columns[0]}")
        body.drop_column(0)
        # An index that pandas wrote and read back as a column stands behind the new one.
        while body.header and body.columns and body.header.cells[0].startswith(_PANDAS_INDEX):
            body.skipped.append(f"the row names in column {body.columns[0]}")
            body.drop_column(0)


def _drop_words(body: Body) -> None:
    """Drop a few later columns that have a title and hold only words, such as remarks."""
    if body.header is None or len(body.rows) < 2:
        return
    wordy = [
        column
        for column in range(1, len(body.columns))
        if all(_is_word(row.cells[column]) for row in body.rows)
    ]
    if len(wordy) <= _MOST_WORDY:
        body.skipped += [f"the words in column {body.columns[column]}" for column in wordy]
        for column in reversed(wordy):
            body.drop_column(column)


def _is_word(cell: str) -> bool:
    return cell[:1].isalpha() and is_text(cell)


def _has_row_names(body: Body) -> bool:
    column = [row.cells[0] for row in body.rows]
    title = body.header.cells[0].lower() if body.header else None
    if title in ("", "unnamed: 0"):
        return True
    if not any(map(is_number, column)) and any(map(is_text, column)):
        if column[-1].lower().rstrip(":") in _SUMMARIES and len(column) > 1:
            raise InputError(
                f"the last row is named {quoted(column[-1])}: delete it if it is a summary, or"
                " pass --row-names if it is data",
                body.place(-1, 0),
            )
        return True
    if (
        title in _INDEX_TITLES
        and len(set(column)) == len(column)
        and not any("." in c or "," in c for c in column)
    ):
        return True
    beside = range(1, min(len(body.columns), _SAMPLE))
    verdict = _is_numbering(column, [[row.cells[j] for row in body.rows[:_SAMPLE]] for j in beside])
    if verdict is None or (verdict and title is not None):
        raise InputError(
            "the first column counts upwards, so it may be row names or data: pass --row-names"
            " or --no-row-names",
            body.place(0, 0),
        )
    return verdict
