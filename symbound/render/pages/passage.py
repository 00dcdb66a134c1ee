"""Text with mathematics in it, as neither LaTeX nor Markdown yet."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace


@dataclass(frozen=True)
class Math:
    tex: str


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Emphasis:
    text: str


@dataclass(frozen=True)
class Reference:
    """A link such as "Lemma 2.1", which leads to the item with this anchor."""

    word: str
    number: str
    anchor: str


Inline = str | Math | Code | Emphasis | Reference


@dataclass(frozen=True)
class DisplayRow:
    """A line of a display. In a chain, `tex` starts with the line's relation."""

    tex: str
    reason: Sequence[Inline] = ()


@dataclass(frozen=True)
class Display:
    """Displayed rows: with a `start`, a chain aligned at its relations; else separate formulas."""

    rows: Sequence[DisplayRow]
    start: str | None = None


@dataclass(frozen=True)
class NewParagraph:
    pass


@dataclass(frozen=True)
class Indented:
    pieces: Sequence[Piece]


Piece = Inline | Display | NewParagraph | Indented


@dataclass
class Passage:
    pieces: list[Piece] = field(default_factory=list)

    def add(self, *pieces: Piece) -> None:
        self.pieces += pieces

    def punctuate(self, mark: str) -> None:
        """Put `mark` and a space next. A display takes its punctuation inside it."""
        last = self.pieces[-1]
        if isinstance(last, Display):
            row = replace(last.rows[-1], tex=last.rows[-1].tex + mark)
            self.pieces[-1] = replace(last, rows=[*last.rows[:-1], row])
            mark = ""
        self.add(f"{mark} ")


def listed(
    items: Iterable[Sequence[Inline]], last: str = " and ", *, between: str = ", "
) -> list[Inline]:
    """Join the items in the form "a, b and c"."""
    parts = list(items)
    joined: list[Inline] = []
    for number, part in enumerate(parts):
        joined += [last if number == len(parts) - 1 else between] if number else []
        joined += part
    return joined


@dataclass(frozen=True)
class Item:
    """A definition or a result. `number` is the lecture's if `is_numbered`, and otherwise ours."""

    word: str
    number: str
    is_numbered: bool
    remark: str
    name: str
    anchor: str
    mark: str
    statement: Sequence[Piece]
    proof_heading: str = "Proof"
    proof: Sequence[Piece] = ()


@dataclass(frozen=True)
class Heading:
    """Level 0 is a part of a book, 1 a chapter and 2 a section. Only a book has numbers."""

    text: str
    level: int = 1
    number: str = ""


@dataclass(frozen=True)
class Prose:
    pieces: Sequence[Piece]


@dataclass(frozen=True)
class Tabular:
    """`alignment` has an "l" or an "r" for each column."""

    alignment: str
    header: Sequence[str]
    rows: Sequence[Sequence[Inline]]


Part = Item | Heading | Prose | Tabular
