"""The displays of a LaTeX document, each with the `% symbound:` comments that mark it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from symbound.support.errors import InputError, Place
from symbound.syntax.tex.macros import Macros, is_definer
from symbound.syntax.tex.tokens import Token, scan, spelling

_DISPLAYS = re.compile(r"(align|alignat|flalign|eqnarray|equation|gather|multline|displaymath)\*?")
_NOT_TYPESET = re.compile(
    r"%[^\n]*|\\%|\\\\|(?P<hidden>\\begin\{(?P<name>verbatim\*?|lstlisting|minted|comment)\}"
    r".*?(?:\\end\{(?P=name)\}|\Z)|\\verb\*?(?P<bar>[^a-zA-Z\s])[^\n]*?(?:(?P=bar)|$)"
    r"|\\iffalse\b.*?(?:\\fi\b|\\else\b|\Z))",
    re.DOTALL | re.MULTILINE,
)
_MARKER = re.compile(r"%+\s*symbound\s*:\s*(\w*)(.*)", re.IGNORECASE)


@dataclass(frozen=True)
class Marker:
    """`place` is where its `assumptions` start."""

    assumptions: str
    place: Place


@dataclass(frozen=True)
class Display:
    """`kind` is its environment, or empty for markers that no display follows.

    `macros` are those in force, until the next display is asked for.
    """

    kind: str
    place: Place
    tokens: Sequence[Token]
    markers: Sequence[Marker]
    macros: Macros


def displays(text: str, file: str) -> Iterator[Display]:
    tokens = list(scan(_NOT_TYPESET.sub(_blanked, text), file))
    macros, position = Macros(), 0
    markers: list[Marker] = []
    is_parted = False  # whether there has been text since the last marker
    while position < len(tokens):
        token = tokens[position]
        found = _markers([token])
        previous = tokens[position - 1].text if position else ""
        # They were meant for something that is not read, and must not reach a later display.
        is_late = token.text == r"\end" or macros.ends_display(token.text)
        if markers and (is_late or (found and is_parted)):
            yield Display("", markers[0].place, (), markers, macros)
            markers = []
        markers += found
        is_parted = not found and (is_parted or token.text[0].isalpha())
        kind, start = _opening(tokens, position)
        if is_definer(token.text):
            position = macros.define(tokens, position)
        elif kind:
            end, position = _closing(tokens, start, kind, token.place)
            body = [each for each in tokens[start:end] if not each.text.startswith("%")]
            yield Display(kind, token.place, body, markers + _markers(tokens[start:end]), macros)
            markers = []
        elif token.text == r"\end" and environment_at(tokens, position)[0] == "document":
            break
        else:
            macros.pass_over(token.text, previous)
            position += 1
    if markers:
        yield Display("", markers[0].place, (), markers, macros)


def environment_at(tokens: Sequence[Token], position: int) -> tuple[str, int]:
    """The name after the `\\begin` or `\\end` at `position`, and the position after that."""
    texts = [token.text for token in tokens[position + 1 : position + 20]]
    if texts[:1] != ["{"] or "}" not in texts:
        return "", position + 1
    end = position + 2 + texts.index("}")
    return spelling(tokens[position + 1 : end]), end


def _blanked(match: re.Match[str]) -> str:
    return re.sub(r"[^\n]", " ", match[0]) if match["hidden"] else match[0]


def _markers(tokens: Sequence[Token]) -> list[Marker]:
    found = []
    for text, place, _ in tokens:
        if match := _MARKER.match(text):
            if match[1] != "assume":
                raise InputError("a `% symbound:` comment must go on with `assume`", place)
            found.append(
                Marker(match[2], Place(place.file, place.line, place.column + match.start(2)))
            )
    return found


def _is_double_dollar(tokens: Sequence[Token], position: int) -> bool:
    pair = tokens[position : position + 2]
    return [token.text for token in pair] == ["$", "$"] and not pair[1].gap


def _opening(tokens: Sequence[Token], position: int) -> tuple[str, int]:
    text = tokens[position].text
    if text == r"\begin":
        name, start = environment_at(tokens, position)
        return (name if _DISPLAYS.fullmatch(name) else ""), start + 3 * name.startswith("alignat")
    if text == "$" and _is_double_dollar(tokens, position):
        # In `$a$$b$`, one formula ends and another starts.
        line = tokens[position].place.line
        before = [t for t in tokens[max(0, position - 200) : position] if t.place.line == line]
        return ("" if sum(t.text == "$" for t in before) % 2 else "$$"), position + 2
    return (text if text == r"\[" else ""), position + 1


def _closing(tokens: Sequence[Token], start: int, kind: str, place: Place) -> tuple[int, int]:
    """Where the display's body ends, and where the text goes on."""
    for position in range(start, len(tokens)):
        text = tokens[position].text
        if text == r"\end" and (name := environment_at(tokens, position))[0] == kind:
            return position, name[1]
        if (kind, text) == (r"\[", r"\]") or (kind == "$$" and _is_double_dollar(tokens, position)):
            return position, position + (2 if kind == "$$" else 1)
    raise InputError(f"this `{kind}` is never closed", place)
