"""An edit of a step's tokens: making it, and showing it in the author's own LaTeX."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from symbound.readers.tex.documents.rows import WrittenStep, cleaned
from symbound.readers.tex.tokens import TexToken, scan

_WRITTEN = re.compile(r"\\[a-zA-Z]+|\\.|.")
_SIZE = re.compile(r"\\(left|[bB]igg?l?)\s*$")
_STACKED = re.compile(r"\\(stackrel|overset)\s*\{.*?\}\s*\{(?P<sign>\\[lg]eq?|[<>=])\}")
_COMMANDS = {"<=": r"\le", ">=": r"\ge", "!=": r"\ne", "in": r"\in", "*": r"\cdot"}


class Nature(Enum):
    """What a missing fact would have to say, for the step to be right as it stands."""

    NUMBER = auto()  # that a term is 0, which its author would have seen
    DIRECTION = auto()  # that the sides are equal
    RELATION = auto()  # that an inequality is met with equality
    SHAPE = auto()  # that a cross term vanishes, or that two matrices commute
    RANGE = auto()  # that the first or the last term of a sum is 0
    SCALE = auto()  # that something is 1
    INDEX = auto()  # that a sequence stands still
    NAME = auto()  # that two things are equal, which many steps do rest on


@dataclass(frozen=True)
class Edit:
    """Each change puts some LaTeX in place of the tokens from a start to an end, or before them.

    `subject` spans the name that it is about, and `model` the tokens that its LaTeX is a copy of.
    """

    what: str
    nature: Nature
    changes: tuple[tuple[int, int, str], ...]
    subject: tuple[int, int] | None = None
    model: tuple[int, int] | None = None

    def is_on_the_right(self, step: WrittenStep) -> bool:
        return self.changes[0][0] > len(step.left)


@dataclass(frozen=True)
class Misprint:
    """Why something in a step looks mistyped, and the edit that would undo it, if one is plain."""

    reason: str
    edit: Edit | None = None
    takes_proof: bool = False  # it makes a slip only if the mended step follows
    is_faint: bool = False  # and otherwise it is not even noted


def tokens_of(step: WrittenStep) -> list[TexToken]:
    return [*step.left, step.relation, *step.right]


def latex_of(tokens: Sequence[TexToken]) -> str:
    """LaTeX that gives these tokens back."""
    text = ""
    for token in tokens:
        is_star = token.text == "*" and text.rstrip("{").endswith(("^", "_"))
        written = "*" if is_star else _COMMANDS.get(token.text, token.text)
        text = _joined(text + " " * bool(token.gap), written)
    return text.strip()


def _joined(first: str, second: str) -> str:
    return first + " " * bool(re.search(r"\\[a-zA-Z]+$", first) and second[:1].isalpha()) + second


def edited(step: WrittenStep, edit: Edit) -> WrittenStep:
    tokens, middle = tokens_of(step), len(step.left)
    for start, end, text in sorted(edit.changes, reverse=True):
        _, place, gap = tokens[min(start, len(tokens) - 1)]
        new = [token._replace(place=place) for token in cleaned(list(scan(text, "")))]
        if text[:1] != "^":  # an exponent belongs to the token before
            new[:1] = [token._replace(gap=gap if end > start else " ") for token in new[:1]]
            if end == start:
                tokens[start] = tokens[start]._replace(gap=",")
        tokens[start:end] = new
        middle += len(new) - (end - start) if start <= len(step.left) else 0
    return replace(step, left=tokens[:middle], relation=tokens[middle], right=tokens[middle + 1 :])


def fix_of(step: WrittenStep, edit: Edit, lines: Sequence[str]) -> str:
    """The author's lines with the edit made; or, if that falls inside a macro, the whole step."""
    tokens, changed = tokens_of(step), dict[int, str]()
    for start, end, text in sorted(edit.changes, reverse=True):
        if edit.model and (model := _extent(tokens, *edit.model, lines)):
            text = lines[model[0] - 1][model[1] : model[2]]
        if (place := _place_of(tokens, start, end, text, lines)) is None:
            return latex_of(tokens_of(edited(step, edit)))
        number, left, right = place
        line = changed.get(number, lines[number - 1])
        if text[:1] != "^" and (size := _SIZE.search(line[:left])):
            left, right = size.start(), right if end > start else size.start()
        text += " " * (end == start and text[:1] != "^")
        changed[number] = _joined(_joined(line[:left], text), line[right:])
    joined = " ".join(re.sub(r"(?<!\\)%.*|\\\\\s*$|&", "", changed[k]) for k in sorted(changed))
    return " ".join(joined.split())


def _spots(tokens: Sequence[TexToken]) -> list[tuple[int, int]]:
    """Where each token was written. Those of a macro's body all have the macro's place."""
    return [(token.place.line, token.place.column) for token in tokens]


def _place_of(
    tokens: Sequence[TexToken], start: int, end: int, text: str, lines: Sequence[str]
) -> tuple[int, int, int] | None:
    """The line and the columns that a change replaces."""
    spots = _spots(tokens)
    if end > start:
        return _extent(tokens, start, end, lines)
    if text[:1] == "^":
        before = _extent(tokens, spots.index(spots[start - 1]), start, lines)
        return before and (before[0], before[2], before[2])
    line, column = spots[start]
    is_own = spots[start] not in spots[:start] and 0 < line <= len(lines)
    return (line, column - 1, column - 1) if is_own else None


def _extent(
    tokens: Sequence[TexToken], start: int, end: int, lines: Sequence[str]
) -> tuple[int, int, int] | None:
    """The line and the columns at which just these tokens were written, if there are such."""
    spots = _spots(tokens)
    own = spots[start:end]
    (number, first), (last_line, last) = min(own), max(own)
    if number != last_line or not 0 < number <= len(lines):
        return None
    if not set(own).isdisjoint([*spots[:start], *spots[end:]]):
        return None
    line = lines[number - 1]
    if not (written := _WRITTEN.match(line, last - 1)):
        return None
    right = written.end()
    if stacked := _STACKED.match(line, first - 1):
        return number, *stacked.span("sign")
    if tokens[end - 1].text == line[last - 1] == "{":
        return number, first - 1, right
    while (text := line[first - 1 : right]).count("{") > text.count("}") and right < len(line):
        right += 1  # to the end of a macro's argument
    return (
        (number, first - 1, right) if text.count("{") >= text.count("}") or not text[1:] else None
    )
