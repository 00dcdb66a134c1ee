"""How a document uses its names: every formula of its prose and its displays, in order."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import NamedTuple

from symbound.checker.proofreading.faults.written_names import Tokens, WrittenName, names_among
from symbound.readers.tex.displays import displays_among
from symbound.readers.tex.documents.prose.running_text import sentences_in
from symbound.readers.tex.documents.rows import cleaned
from symbound.readers.tex.tokens import TexToken
from symbound.support.errors import InputError, Place

_ALIKE = {r"\lVert": r"\|", r"\rVert": r"\|", r"\lvert": "|", r"\rvert": "|", "[": "(", "]": ")"}
_ITERATE = re.compile(r"\^(\(.*?\)|[kt]([+-]1)?)")


class Sign(NamedTuple):
    """A name with its scripts, a square, or any other one symbol; and the tokens that it spans."""

    text: str
    start: int
    end: int
    name: WrittenName | None = None


def signs_among(tokens: Tokens) -> list[Sign]:
    """Without braces and dots of multiplication, and with one spelling for each bracket."""
    names, found, position = {n.start: n for n in names_among(tokens)}, list[Sign](), 0
    while position < len(tokens):
        text, name = tokens[position].text, names.get(position)
        end = name.end if name else position + 1
        if text == "2" and found and found[-1].text == "^":
            is_braced = position > found[-1].end
            if not is_braced or [token.text for token in tokens[end : end + 1]] == ["}"]:
                found[-1] = Sign("^2", found[-1].start, end + is_braced)
                position = end
                continue
        if text not in ("{", "}", "*"):
            found.append(Sign(name.text if name else _ALIKE.get(text, text), position, end, name))
        position = end
    return found


def form_of(name: WrittenName) -> str:
    """What is left of a name without the values of its indices: `x_t` and `x_1` have one form."""
    return name.stem + _form_of_scripts(name.scripts)


@lru_cache(1024)
def _form_of_scripts(scripts: str) -> str:
    scripts = re.sub(r"_[^^']*", "_", _ITERATE.sub("^", scripts))
    return "".join(sorted(re.findall(r"[_^'][^_^']*", scripts)))


class WrittenFormula:
    def __init__(self, tokens: Tokens) -> None:
        self.tokens = tokens

    @cached_property
    def signs(self) -> list[Sign]:
        return signs_among(self.tokens)

    @cached_property
    def forms(self) -> list[str]:
        return [form_of(sign.name) for sign in self.signs if sign.name]


class Usage:
    def __init__(self, formulas: Iterable[Tokens] = ()) -> None:
        self._formulas, self._numbers = list[WrittenFormula](), dict[Place, int]()
        self.add(formulas)

    def add(self, formulas: Iterable[Tokens]) -> None:
        for tokens in formulas:
            for token in tokens:
                self._numbers.setdefault(token.place, len(self._formulas))
            self._formulas.append(WrittenFormula(tokens))

    def display_at(self, place: Place) -> WrittenFormula | None:
        return self._formulas[self._numbers[place]] if place in self._numbers else None

    def around(self, place: Place, before: int, after: int) -> list[WrittenFormula]:
        """So many formulas on each side of the one at this place, the nearest first."""
        k, formulas = self._numbers[place], self._formulas
        return [*formulas[max(0, k - before) : k][::-1], *formulas[k + 1 : k + 1 + after]]


def formulas_among(tokens: Sequence[TexToken]) -> Iterator[Tokens]:
    """Yield them with their macros expanded."""
    for display in displays_among(list(tokens), lambda error: None):
        # Without its `\begin`, an algorithm or a table is prose like any other.
        prose = [token for token in display.prose if token.text != r"\begin"]
        sentences = (s for s in sentences_in(prose, display.macros) if not isinstance(s, str))
        inline = [formula for sentence in sentences for formula in sentence.formulas]
        for formula in (*inline, display.macros.expand(display.tokens, tolerant=True)):
            with suppress(InputError):
                if kept := cleaned(formula):
                    yield kept
