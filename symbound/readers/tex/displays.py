"""The displays of a LaTeX document, each with the `% symbound:` comments that mark it."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from symbound.readers.tex.definers import is_definer
from symbound.readers.tex.macros import Macros
from symbound.readers.tex.tokens import MAX_TOKENS, TexToken, group_end, scan, spelling
from symbound.support.errors import InputError, Place

_DISPLAYS = re.compile(
    r"(align|alignat|flalign|(IEEE)?eqnarray|equation|gather|multline|displaymath|dmath)\*?"
)
_NOT_TYPESET = re.compile(
    r"%[^\n]*|\\%|\\\\|\\let\s*\\\w+[\s=]*\\iffalse"
    r"|(?P<hidden>\\begin\{(?P<name>verbatim\*?|lstlisting|minted|comment)\}"
    r".*?(?:\\end\{(?P=name)\}|\Z)|\\verb\*?(?P<bar>[^a-zA-Z\s])[^\n]*?(?:(?P=bar)|$)"
    r"|\\iffalse\b.*?(?:\\fi\b|\\else\b|\Z))",
    re.DOTALL | re.MULTILINE,
)
_COMMENTED_DISPLAY = re.compile(r"%.*(\\\]|\\end\b|\$\$)")
_MOST_UNWRAPPED = 5000
_INLINE = re.compile("matrix|cases")
_SECTION = re.compile(r"\\(chapter|(sub)*section|paragraph)")
_MARKER = re.compile(r"%+\s*symbound\s*:\s*(\w*)(.*)", re.IGNORECASE)


@dataclass(frozen=True)
class Marker:
    """A `% symbound: assume` comment. `place` is where its assumptions start."""

    assumptions: str
    place: Place


@dataclass(frozen=True)
class MarkedDisplay:
    """A display with its markers. `kind` is its environment, or empty if no display follows them.

    `macros` changes as the file is read, so use it before asking for the next display.
    """

    kind: str
    place: Place
    tokens: Sequence[TexToken]
    markers: Sequence[Marker]
    macros: Macros
    prose: Sequence[TexToken] = ()  # since the last display


def typeset_tokens(text: str, file: str) -> list[TexToken]:
    return list(scan(_NOT_TYPESET.sub(_blanked, text), file))


def displays(text: str, file: str) -> Iterator[MarkedDisplay]:
    def fail(error: InputError) -> None:
        raise error

    found = displays_among(typeset_tokens(text, file), fail)
    return (display for display in found if display.kind or display.markers)


def displays_among(
    tokens: list[TexToken], on_error: Callable[[InputError], None]
) -> Iterator[MarkedDisplay]:
    """Yield the displays, and last an empty one that holds the closing prose."""
    macros, pending, position, unwrapped = Macros(), _Pending(), 0, 0
    prose: list[TexToken] = []
    while position < len(tokens):
        token = tokens[position]
        try:
            if stale := pending.pass_over(tokens, position, macros):
                yield MarkedDisplay("", stale[0].place, (), stale, macros)
            kind, start = _opening(tokens, position)
            if is_definer(token.text):
                position = macros.define(tokens, position)
            elif kind:
                end, position = _closing(tokens, start, kind, token.place, macros)
                body = [each for each in tokens[start:end] if not each.text.startswith("%")]
                markers = pending.take() + _markers(tokens[start:end])
                yield MarkedDisplay(kind, token.place, body, markers, macros, prose)
                prose = []
            elif token.text == r"\end" and environment_at(tokens, position)[0] == "document":
                break
            elif (
                token.text[0] == "\\"
                and unwrapped < _MOST_UNWRAPPED
                and macros.is_structural(token.text)
            ):
                unwrapped += 1
                macros.unwrap(tokens, position)
            else:
                previous = tokens[position - 1].text if position else ""
                following = tokens[position + 1].text if position + 1 < len(tokens) else ""
                macros.pass_over(previous, token.text, following)
                macros.find_families(tokens, [position])
                prose.append(token)
                position += 1
        except InputError as error:
            on_error(error)
            position += 1 + (token.text == "$")
    stale = pending.take()
    yield MarkedDisplay("", stale[0].place if stale else Place(""), (), stale, macros, prose)


class _Pending:
    """Markers that wait for their display. If it is hidden, they must not pass to the next one."""

    def __init__(self) -> None:
        self._markers: list[Marker] = []
        self._depth = 0  # of braces
        self._is_parted = self._is_past_paragraph = False

    def take(self) -> list[Marker]:
        markers, self._markers = self._markers, []
        return markers

    def pass_over(self, tokens: Sequence[TexToken], position: int, macros: Macros) -> list[Marker]:
        """Note one token, and give the waiting markers that it shows to have no display."""
        text, place, _ = tokens[position]
        found, stale = _markers([tokens[position]]), []
        if self._markers:
            self._depth += (text == "{") - (text == "}")
            is_prose = text.isalpha() and self._depth <= 0
            skipped_lines = place.line - tokens[position - 1].place.line - 1
            self._is_past_paragraph |= skipped_lines > 0
            is_hidden_display = skipped_lines > 2 or _COMMENTED_DISPLAY.match(text) is not None
            self._is_parted |= is_prose or is_hidden_display
            is_end = text == r"\end" and not _INLINE.search(environment_at(tokens, position)[0])
            if (
                is_end
                or macros.ends_display(text)
                or _SECTION.fullmatch(text)
                or (is_prose and self._is_past_paragraph)
                or (found and self._is_parted)
            ):
                stale = self.take()
        if found:
            self._markers += found
            self._depth, self._is_parted, self._is_past_paragraph = 0, False, False
        return stale


def environment_at(tokens: Sequence[TexToken], position: int) -> tuple[str, int]:
    """The name after the `\\begin` or `\\end` at `position`, and the position after that."""
    texts = [token.text for token in tokens[position + 1 : position + 20]]
    if texts[:1] != ["{"] or "}" not in texts:
        return "", position + 1
    end = position + 2 + texts.index("}")
    return spelling(tokens[position + 1 : end]), end


def _blanked(match: re.Match[str]) -> str:
    return re.sub(r"[^\n]", " ", match[0]) if match["hidden"] else match[0]


def _markers(tokens: Sequence[TexToken]) -> list[Marker]:
    found = []
    for text, place, _ in tokens:
        if match := _MARKER.match(text):
            if match[1] == "declare":
                continue
            if match[1] != "assume":
                raise InputError("a `% symbound:` comment must go on with `assume`", place)
            found.append(
                Marker(match[2], Place(place.file, place.line, place.column + match.start(2)))
            )
    return found


def _is_double_dollar(tokens: Sequence[TexToken], position: int) -> bool:
    pair = tokens[position : position + 2]
    return [token.text for token in pair] == ["$", "$"] and not pair[1].gap


def _opening(tokens: Sequence[TexToken], position: int) -> tuple[str, int]:
    text = tokens[position].text
    if text == r"\begin":
        name, start = environment_at(tokens, position)
        if name.startswith(("alignat", "IEEEeqnarray")):  # their columns come first
            start = group_end(tokens, start)
        return (name if _DISPLAYS.fullmatch(name) else ""), start
    if text == "$" and _is_double_dollar(tokens, position):
        # In `$a$$b$`, one formula ends and another starts.
        line = tokens[position].place.line
        before = [t for t in tokens[max(0, position - 200) : position] if t.place.line == line]
        return ("" if sum(t.text == "$" for t in before) % 2 else "$$"), position + 2
    return (text if text == r"\[" else ""), position + 1


def _closing(
    tokens: list[TexToken], start: int, kind: str, place: Place, macros: Macros
) -> tuple[int, int]:
    """Where the display's body ends, and where the text goes on."""
    for position in range(start, start + 5 * MAX_TOKENS):
        if position >= len(tokens):
            break
        if macros.ends_display(tokens[position].text) and macros.is_structural(
            tokens[position].text
        ):
            macros.unwrap(tokens, position)
        text = tokens[position].text
        if text == r"\end" and (name := environment_at(tokens, position))[0] == kind:
            return position, name[1]
        if (kind, text) == (r"\[", r"\]") or (kind == "$$" and _is_double_dollar(tokens, position)):
            return position, position + (2 if kind == "$$" else 1)
    raise InputError(f"this `{kind}` is never closed", place)
