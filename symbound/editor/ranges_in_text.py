"""From the place where something starts to the stretch of text that it covers."""

from bisect import bisect_left, bisect_right
from contextlib import suppress
from dataclasses import astuple, dataclass
from functools import cached_property
from itertools import pairwise

from symbound.support.errors import InputError, Place
from symbound.syntax.entries import Entry
from symbound.syntax.parsing import proofs
from symbound.syntax.parsing.blocks import ResultBlock
from symbound.syntax.parsing.lexer import Token, tokenize

Point = tuple[int, int]  # a line and a column, in characters and from 1


@dataclass(frozen=True)
class Stretch:
    start: Point
    end: Point  # just past it

    def moved(self, lines: int) -> "Stretch":
        return Stretch((self.start[0] + lines, self.start[1]), (self.end[0] + lines, self.end[1]))


@dataclass(frozen=True)
class Replacement:
    stretch: Stretch
    text: str


def point(place: Place) -> Point:
    return place.line, place.column


class SourceText:
    """The tokens of a text's lines. One that cannot be read in full has those before the fault."""

    def __init__(self, text: str) -> None:
        self.lines = text.split("\n")

    def line(self, number: int) -> str:
        return self.lines[number - 1] if 1 <= number <= len(self.lines) else ""

    def code_on(self, number: int) -> Stretch:
        line = self.line(number)
        first = len(line) - len(line.lstrip())
        return Stretch((number, first + 1), (number, max(first, len(line.rstrip())) + 1))

    def token_at(self, at: Point) -> Token | None:
        """The one that covers a point, or else ends there."""
        begun = [t for t in self._tokens(self.line(at[0]), at[0]) if point(t.place) <= at]
        touching = [token for token in begun[-2:] if at <= self.end_of(token)]
        names = [token for token in touching if token.kind == "NAME"]
        return next(reversed(names or touching), None)

    def word_at(self, place: Place) -> Stretch:
        """The token that starts at a place; failing that, one character, or the whole line."""
        if not place.column:
            return self.code_on(max(place.line, 1))
        for token in self._tokens(self.line(place.line), place.line):
            if point(token.place) == point(place):
                return Stretch(point(place), self.end_of(token))
        column = max(1, min(place.column, len(self.line(place.line))))
        return Stretch((place.line, column), (place.line, column + 1))

    def end_of(self, token: Token) -> Point:
        """A symbol such as `≤` stands for a longer token, and takes one column."""
        line, column = point(token.place)
        spelling = token.spelling or token.text
        if token.kind == "STRING":
            return line, column + len(token.text) + 2
        for written in (spelling, "**"):
            if self.line(line).startswith(written, column - 1):
                return line, column + len(written)
        return line, column + 1

    def tokens_of(self, entry: Entry) -> list[Token]:
        return self._tokens(" " * (entry.place.column - 1) + entry.source, entry.place.line)

    @staticmethod
    def _tokens(text: str, first_line: int) -> list[Token]:
        tokens: list[Token] = []
        with suppress(InputError):
            tokens.extend(tokenize(text, "", first_line))
        return tokens


class BlockText:
    """One block, cut at the start of each of its clauses and steps."""

    def __init__(self, source: SourceText, entry: Entry) -> None:
        self._source, self._entry = source, entry
        self._tokens = source.tokens_of(entry)
        self._points = [point(token.place) for token in self._tokens]

    def name(self) -> Stretch:
        return self._between(1, 2)

    def whole(self) -> Stretch:
        return self._between(0, len(self._tokens))

    def statement(self) -> str:
        """Its text up to the end of its claim, or all of it if it has none."""
        last = self._piece(self._claim)[1] if self._claim else len(self._tokens)
        (top, left), (bottom, right) = astuple(self._between(0, last))
        lines = self._source.lines[top - 1 : bottom]
        return "\n".join([*lines[:-1], lines[-1][: right - 1]])[left - 1 :]

    def stretch_at(self, place: Place) -> Stretch:
        """The step, clause or claim that starts at a place. A block is shown by its name."""
        if point(place) == point(self._entry.place):
            return self.name()
        if point(place) in self._cuts:
            return self._between(*self._piece(point(place)))
        return self._source.word_at(place)

    def citing(self, place: Place, by: str, *, is_closing: bool) -> Replacement | None:
        """The edit that gives the step at a place this `by`, or else ends its proof with it."""
        step = self._steps.get(point(place))
        first, last = self._piece(point(place))
        if isinstance(step, proofs.By):
            return Replacement(self._between(first, last), by)
        if step and is_closing:
            parts = (p for p in proofs.parts_of(step) if isinstance(p, proofs.Step | proofs.Link))
            end = self._between(*self._piece(max(point(part.place) for part in parts))).end
            return self._new_line(end, self._tokens[first], by)
        if isinstance(step, proofs.Link) and step.uses:
            word = bisect_left(self._points, point(step.uses[0].place)) - 1
            return Replacement(self._between(word, last), by)
        end = self._between(first, last).end
        if isinstance(step, proofs.Link | proofs.Have | proofs.Obtain | proofs.Case):
            return Replacement(Stretch(end, end), f"  {by}")
        if step is None and point(place) == self._claim and not self._entry.proof:
            return self._new_line(end, self._show, by)
        return None

    def _new_line(self, end: Point, model: Token, text: str) -> Replacement:
        """After the comment, if there is one, and indented as `model` is."""
        line = self._source.line(end[0])
        if line[end[1] - 1 :].lstrip().startswith("#"):
            end = end[0], len(line) + 1
        before = self._source.line(model.place.line)[: model.place.column - 1]
        indent = "".join(c if c.isspace() else " " for c in before)
        return Replacement(Stretch(end, end), f"\n{indent}{text}")

    @cached_property
    def _steps(self) -> dict[Point, proofs.Placed]:
        parts = proofs.parts_of(self._entry.proof)
        return {point(p.place): p for p in parts if isinstance(p, proofs.Step | proofs.Link)}

    @cached_property
    def _claim(self) -> Point | None:
        block = self._entry.block
        return point(block.claim.place) if isinstance(block, ResultBlock) else None

    @cached_property
    def _show(self) -> Token:
        before = self._tokens[: bisect_left(self._points, self._claim or (0, 0))]
        return next(token for token in reversed(before) if token.text == "show")

    @cached_property
    def _cuts(self) -> list[Point]:
        block = self._entry.block
        lines = (*getattr(block, "clauses", ()), *getattr(block, "examples", ()))
        cuts = {*self._steps, *(point(each.place) for each in lines), *filter(None, [self._claim])}
        # The place of a claim, an assumption, a `let` or a witness is just after its keyword.
        words = (a for a, b in pairwise(self._tokens) if point(b.place) in cuts)
        keywords = [point(w.place) for w in words if w.text in ("assume", "let", "take", "show")]
        return sorted({*cuts, *keywords})

    def _piece(self, start: Point) -> tuple[int, int]:
        """The numbers of its first token, and of the one after its last."""
        later = self._cuts[bisect_right(self._cuts, start) :]
        last = bisect_left(self._points, later[0]) if later else len(self._tokens)
        return bisect_left(self._points, start), last - (self._tokens[last - 1].kind == ",")

    def _between(self, first: int, last: int) -> Stretch:
        return Stretch(self._points[first], self._source.end_of(self._tokens[last - 1]))
