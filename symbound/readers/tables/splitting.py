"""From the text of a table to its rows of cells: the delimiter, quotes and comments."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

from symbound.readers.tables.cells import is_number
from symbound.support.errors import InputError, Place

MOST_BYTES = 2**28
MOST_CELLS = 20_000_000
MOST_LINES = 2_000_000

DELIMITERS = {"tab": "\t", ";": ";", "|": "|", ",": ",", "space": " "}
_OTHER_FORMATS = {
    b"PK\x03\x04": "a zip archive, such as .xlsx or .npz",
    b"\xd0\xcf\x11\xe0": "an Excel workbook",
    b"\x1f\x8b": "compressed with gzip",
    b"PAR1": "a Parquet file",
}
_COMMENT = re.compile(r"^[ \t]*(?:#(?:[ \t].*)?|```\w*)$", re.MULTILINE)
_DECLARED = re.compile(r'"?sep=(.)"?$', re.MULTILINE)
_INVISIBLE = re.compile("[\ufeff\u200b\u200e\u200f\x1a]")
_BLANKS = [c for c in map(chr, range(128)) if c.isspace() and c != "\n"]
_USE_NPY = "save it with numpy.save, which has no limit"


@dataclass(slots=True)
class Row:
    line: int
    cells: list[str]


def refuse_unreadable(start: bytes, size: int, file: str) -> None:
    """Refuse a file, by its first bytes and its size, that cannot be read as a text table."""
    if size > MOST_BYTES:
        raise InputError(f"a text table may have {MOST_BYTES >> 20} MiB: {_USE_NPY}", Place(file))
    for magic, kind in _OTHER_FORMATS.items():
        if start.startswith(magic):
            raise InputError(f"this file is {kind}: save the table as CSV or .npy", Place(file))


def tidy(text: str, file: str) -> str:
    """The text without invisible characters, and with Unix line ends."""
    if "\0" in text:
        raise InputError("this is neither a text table nor a .npy file", Place(file))
    if not text.isascii() or "\x1a" in text:
        text = _INVISIBLE.sub("", text)
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text


def split(
    text: str, file: str, delimiter: str | None, skip: int
) -> tuple[list[Row], str, list[str]]:
    """The rows that are not blank, the delimiter, and what was skipped."""
    if text.count("\n") > MOST_LINES:
        raise InputError(f"a text table may have {MOST_LINES:,} lines: {_USE_NPY}", Place(file))
    skipped = []
    if skip:
        skip = min(skip, MOST_LINES + 1)
        text = "\n" * skip + "".join(text.split("\n", skip)[skip:])
        skipped.append(counted(skip, "line") + " at the top")
    if declared := _DECLARED.match(text):
        delimiter, text = delimiter or declared[1], text[declared.end() :]
    if "#" in text or "```" in text:
        text, comments = _COMMENT.subn("", text)
        skipped += [counted(comments, "comment line")] if comments else []
    delimiter = delimiter or _likeliest_delimiter(text)
    rows: list[Row] = []
    blank = cells = 0
    too_many = InputError(f"a text table may have {MOST_CELLS:,} cells: {_USE_NPY}", Place(file))
    if delimiter != " " and text.count(delimiter) > MOST_CELLS:
        raise too_many
    for row in _rows(text, delimiter, file):
        cells += len(row.cells)
        if cells > MOST_CELLS:
            raise too_many
        if any(row.cells):
            rows.append(row)
        else:
            blank += len(row.cells) > 1
    skipped += [counted(blank, "row") + " of empty cells"] if blank else []
    return rows, delimiter, skipped


def _rows(text: str, delimiter: str, file: str) -> Iterator[Row]:
    if '"' not in text:
        padded = not text.isascii() or any(c in text for c in _BLANKS if c != delimiter)
        for line, content in enumerate(text.split("\n"), 1):
            if delimiter == " ":
                yield Row(line, content.split(None, MOST_CELLS))
            else:
                cells = content.split(delimiter)
                yield Row(line, list(map(str.strip, cells)) if padded else cells)
        return
    if delimiter == " ":
        text = "\n".join(" ".join(line.split()) for line in text.split("\n"))
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            # A quote that is never closed would swallow rows without a trace.
            if reader.line_num - line > 3 or (cells and cells[-1].endswith("\n")):
                raise csv.Error
            yield Row(line, list(map(str.strip, cells)))
            line = reader.line_num + 1
    except csv.Error:
        raise InputError(
            "a quote on this line is not closed, or a cell is far too long", Place(file, line)
        ) from None


def _likeliest_delimiter(text: str) -> str:
    """The one that leaves the most digits in cells that are numbers, on the last lines."""
    lines = [line[:4000] for line in text.rstrip().rsplit("\n", 60)[-60:]]
    lines = [line for line in lines if any(map(str.isdigit, line))]

    def score(delimiter: str) -> int:
        if 2 * sum(delimiter in line.strip() for line in lines) < len(lines):
            return -1
        counts = Counter(chain.from_iterable(_rough_split(line, delimiter) for line in lines))
        cells = ((cell.strip().strip('"').strip(), count) for cell, count in counts.items())
        return sum(n * (sum(map(str.isdigit, cell)) or 1) for cell, n in cells if is_number(cell))

    scores = {delimiter: score(delimiter) for delimiter in DELIMITERS.values()}
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] >= 0 and lines else _commonest(text[:4000])


def _commonest(text: str) -> str:
    best = max(",\t;", key=text.count)
    return best if best in text else ","


def _rough_split(line: str, delimiter: str) -> list[str]:
    return line.split() if delimiter == " " else line.split(delimiter)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
