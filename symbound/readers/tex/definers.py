"""The commands that define a macro, such as `\\newcommand`, and what each of them defines."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from symbound.readers.tex.cursor import GREEK, is_letter
from symbound.readers.tex.tokens import TexToken, group_end, scan, spelling
from symbound.support.errors import InputError

Tokens = Sequence[TexToken]
REQUIRED, STAR = "m", "s"
Parameter = str | Tokens  # one of those two, or the default of an optional argument
NO_VALUE = list(scan("-NoValue-", ""))


@dataclass(frozen=True)
class Macro:
    """A definition. `body` is None if it is of a kind that cannot be expanded here."""

    parameters: Sequence[Parameter]
    body: Tokens | None
    is_alias: bool = False  # its one token keeps the meaning that TeX itself gives it
    is_paired: bool = False  # a pair of delimiters, which may take a star or a size first


UNKNOWN_MACRO = Macro((), None)


class MacroDefinition(NamedTuple):
    name: str
    macro: Macro
    end: int  # the position after it


@dataclass(frozen=True)
class MacroFamily:
    """Macros made in a loop, such as `\\cA` to `\\cZ`. In `body`, `#1` is what varies."""

    prefix: str
    suffix: str
    body: str

    def member(self, name: str) -> Macro | None:
        found = re.fullmatch(rf"\\{self.prefix}([a-zA-Z]+){self.suffix}", name)
        greek = r"\csname #1 \endcsname"
        is_greek = greek in self.body
        if not found or not (
            found[1].removeprefix("var") in GREEK if is_greek else is_letter(found[1])
        ):
            return None
        text = self.body.replace(greek, f"\\{found[1]}").replace("#1", found[1])
        return Macro((), [token._replace(gap="") for token in scan(text, "")])


def unbraced(tokens: Tokens) -> Tokens:
    return tokens[1:-1] if tokens[0].text == "{" else tokens


def _source(tokens: Tokens) -> str:
    return " ".join(token.text for token in tokens if token.text[0] != "%")


def _groups(tokens: Tokens, position: int, count: int) -> tuple[list[Tokens], int]:
    found: list[Tokens] = []
    for _ in range(count):
        while position < len(tokens) and tokens[position].text[0] == "%":
            position += 1
        start, position = position, group_end(tokens, position)
        found.append([each for each in unbraced(tokens[start:position]) if each.text[0] != "%"])
    return found, position


def _command(tokens: Tokens, position: int) -> tuple[Macro, int]:
    """`[2][default]{body}`, with both brackets optional."""
    options: list[Tokens] = []
    while spelling(tokens[position : position + 1]) == "[" and len(options) < 2:
        start = position = position + 1
        while spelling(tokens[position : position + 1]) != "]":
            position = group_end(tokens, position)
        options.append(tokens[start:position])
        position += 1
    (body,), end = _groups(tokens, position, 1)
    if not re.fullmatch(r"\d", count := spelling(options[0]) if options else "0"):
        return UNKNOWN_MACRO, end
    parameters: list[Parameter] = [*options[1:], *[REQUIRED] * int(count)]
    return Macro(parameters[: int(count)], body), end


def _def(tokens: Tokens, position: int) -> tuple[Macro, int]:
    """`#1#2{body}`. Arguments that end at a delimiter are not followed."""
    start = position
    while position < min(len(tokens), start + 40) and tokens[position].text != "{":
        position += 1
    written = spelling([each for each in tokens[start:position] if each.text[0] != "%"])
    (body,), end = _groups(tokens, position, 1)
    count = len(written) // 2
    is_plain = written == "".join(f"#{n + 1}" for n in range(count))
    return Macro([REQUIRED] * count, body) if is_plain else UNKNOWN_MACRO, end


def _document_command(tokens: Tokens, position: int) -> tuple[Macro, int]:
    """`{s O{default} m}{body}`."""
    (kinds, body), end = _groups(tokens, position, 2)
    parameters: list[Parameter] = []
    position = 0
    while position < len(kinds):
        kind, position = kinds[position].text, position + 1
        if kind == "O":
            (default,), position = _groups(kinds, position, 1)
            parameters.append(default)
        elif kind in (REQUIRED, STAR, "o"):
            parameters.append(NO_VALUE if kind == "o" else kind)
        elif kind not in "+!":
            return UNKNOWN_MACRO, end
    return Macro(parameters, body), end


def _operator(tokens: Tokens, position: int) -> tuple[Macro, int]:
    end = group_end(tokens, position)
    return Macro((), [*scan(r"\operatorname", ""), *tokens[position:end]]), end


def _paired(parameters: Sequence[Parameter], parts: Sequence[Tokens]) -> Macro:
    before, opener, closer, after, inside = parts
    left, right = scan(r"\left\right", "")
    body = [*before, left, *(opener or scan(".", "")), *_without_definitions(inside)]
    return Macro(parameters, [*body, right, *(closer or scan(".", "")), *after], is_paired=True)


def _delimiters(tokens: Tokens, position: int) -> tuple[Macro, int]:
    (opener, closer), end = _groups(tokens, position, 2)
    return _paired([REQUIRED], [(), opener, closer, (), list(scan("#1", ""))]), end


def _delimiters_with_body(tokens: Tokens, position: int, count: int) -> tuple[Macro, int]:
    """`[2]{opener}{closer}{body}`; or five groups, with what stands before and after those two."""
    found = re.fullmatch(r"\[(\d)\]", spelling(tokens[position : position + 3]))
    parts, end = _groups(tokens, position + 3 * bool(found), count)
    parts = parts if count == 5 else [(), *parts[:2], (), parts[2]]
    return _paired([REQUIRED] * int(found[1] if found else 0), parts), end


def _without_definitions(body: Tokens) -> Tokens:
    """Delimiters customarily redefine `\\given`, for its size. Any other definition stays."""
    for start, token in enumerate(body):
        if is_definer(token.text) and (inner := definition_at(body, start)).name == r"\given":
            return [*body[:start], *body[inner.end :]]
    return body


def _let(tokens: Tokens, position: int) -> tuple[Macro, int]:
    end = position + 1 + (spelling(tokens[position : position + 1]) == "=")
    meaning = tokens[end - 1 : end]
    return Macro((), meaning, is_alias=True) if meaning else UNKNOWN_MACRO, end


_READERS: dict[str, Callable[[Tokens, int], tuple[Macro, int]]] = {
    r"(re)?new(command|robustcmd)|providecommand|DeclareRobustCommand": _command,
    r"g?def": _def,
    r"(New|Renew|Declare|Provide)(Expandable)?DocumentCommand": _document_command,
    r"DeclareMathOperator": _operator,
    r"DeclarePairedDelimiter": _delimiters,
    r"DeclarePairedDelimiterX": lambda tokens, at: _delimiters_with_body(tokens, at, 3),
    r"DeclarePairedDelimiterXPP": lambda tokens, at: _delimiters_with_body(tokens, at, 5),
    r"let|(New|Renew|Declare)CommandCopy": _let,
    r"[ex]def|(New|Renew|Declare|Provide)\w*Command|Declare(PairedDelimiter\w*|MathSymbol)": (
        lambda _, at: (UNKNOWN_MACRO, at)
    ),
}
_DEFINER = re.compile(rf"\\({'|'.join(_READERS)})")
_FAMILY = re.compile(
    r"(?:\\[egx]?def|\\(?:re)?newcommand)(?: \\expandafter)?(?: \{)? \\csname ((?:[a-zA-Z] )+)"
    r"(# (?:# )*1|\\[a-zA-Z@]+) ((?:[a-zA-Z] )*)\\endcsname(?: \})?"
    r"|\\cs[egx]?def \{ ((?:[a-zA-Z] )+)(# (?:# )*1|\\[a-zA-Z@]+) ((?:[a-zA-Z] )*)\}"
)


def is_definer(text: str) -> bool:
    return _DEFINER.fullmatch(text) is not None


def definition_at(tokens: Tokens, start: int) -> MacroDefinition:
    position = start + 1 + (spelling(tokens[start + 1 : start + 2]) == "*")
    (name,), position = _groups(tokens, position, 1)
    definer = tokens[start].text[1:]
    read = next(reader for names, reader in _READERS.items() if re.fullmatch(names, definer))
    return MacroDefinition(spelling(name), *read(tokens, position))


def names_defined_in(body: Tokens) -> Iterator[str]:
    for position, token in enumerate(body):
        if is_definer(token.text):
            following = (each.text for each in body[position + 1 : position + 4])
            yield next((text for text in following if text not in "{*"), "")


def family_at(tokens: Tokens, start: int) -> MacroFamily | None:
    """What `\\def\\csname c#1\\endcsname{...}` or `\\csdef{c#1}{...}` makes."""
    if found := _FAMILY.match(_source(tokens[start : start + 30])):
        prefix, variable, suffix = (part for part in found.groups() if part is not None)
        with suppress(InputError):
            (body,), _ = _groups(tokens, start + len(found[0].split()), 1)
            text = re.sub(rf"{re.escape(variable)}(?![a-zA-Z])", "#1", _source(body))
            text = re.sub(r"\\(noexpand|protect|expandafter)\b", "", text)
            return MacroFamily(prefix.replace(" ", ""), suffix.replace(" ", ""), text)
    return None
