"""The names and the big operators of a formula, by where they stand among its tokens."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from symbound.readers.tex.commands import LARGE_OPERATORS
from symbound.readers.tex.cursor import FONTS, WORDS, is_plain_name, starts_name
from symbound.readers.tex.tokens import TexToken, commands, group_end, spelling, text_at
from symbound.support.errors import InputError

Tokens = Sequence[TexToken]
_OF_A_NAME = re.compile(r"\(.*\)|\*|\\star|\\prime|[+-]|[kt]([+-]1)?")  # superscripts
_BIG = {*LARGE_OPERATORS, *commands("sup inf max min")}
COUNTERS = frozenset("ijkst")


@dataclass(frozen=True)
class WrittenName:
    """A letter with its font, accents, primes and indices. Its scripts begin at `middle`."""

    start: int
    middle: int
    end: int
    stem: str
    scripts: str

    @property
    def text(self) -> str:
        return self.stem + self.scripts


def names_among(tokens: Tokens) -> list[WrittenName]:
    found, position = [], 0
    with suppress(InputError):
        while position < len(tokens):
            start, text = position, tokens[position].text
            position = group_end(tokens, start + 1) if text == "_" else start + 1
            if not (starts_name(text) or text in FONTS) or text_at(tokens, start - 1) == "^":
                continue
            position = middle = position if is_plain_name(text) else group_end(tokens, position)
            while (script := text_at(tokens, position)) in ("_", "^", "'"):
                end = group_end(tokens, position + (script != "'"))
                if script == "^" and not _OF_A_NAME.fullmatch(spelling(tokens[position + 1 : end])):
                    break
                position = end
            stem = spelling(tokens[start:middle])
            if text not in WORDS and stem != "e" and not stem.startswith(r"\mathbb"):
                scripts = spelling(tokens[middle:position])
                if script == "^" and text_at(tokens, end) == "_":  # as in `x^2_t`
                    scripts += spelling(tokens[end : group_end(tokens, end + 1)])
                found.append(WrittenName(start, middle, position, stem, scripts))
    return found


@dataclass(frozen=True)
class WrittenOperator:
    """Where a sum or the like starts, where its one variable, its ends and its term stand."""

    start: int
    variable: int
    ends: tuple[tuple[int, int], ...]
    body: int


def big_operators(tokens: Tokens) -> Iterator[WrittenOperator]:
    for start in (k for k, token in enumerate(tokens) if token.text in _BIG):
        scripts, body = {}, start + 1
        while (script := text_at(tokens, body)) in ("_", "^"):
            first, body = body + 1, group_end(tokens, body + 1)
            is_braced = tokens[first].text == "{"
            scripts[script] = (first + is_braced, body - is_braced)
        variable, end = scripts.get("_", (start, start))
        sign = text_at(tokens, variable + 1) if end > variable + 1 else "in"
        if is_plain_name(tokens[variable].text) and sign in ("=", "in"):
            ends = ((variable + 2, end), scripts["^"]) if sign == "=" and "^" in scripts else ()
            yield WrittenOperator(start, variable, ends, body)
