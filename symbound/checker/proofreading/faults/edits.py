"""The small changes to a step's LaTeX that may turn a slip into what was meant."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import count, pairwise

from symbound.checker.proofreading.faults.fixes import Edit, Nature, latex_of, tokens_of
from symbound.checker.proofreading.faults.written_names import (
    COUNTERS,
    Tokens,
    WrittenName,
    big_operators,
    names_among,
)
from symbound.readers.tex.commands import LARGE_OPERATORS
from symbound.readers.tex.cursor import is_digit, is_plain_name
from symbound.readers.tex.documents.rows import WrittenStep
from symbound.readers.tex.notation.reading.atoms import closing, outer_positions
from symbound.readers.tex.tokens import commands, group_end, spelling, text_at

_REVERSED = {"<=": r"\ge", ">=": r"\le", "<": ">", ">": "<"}
_SHIFTABLE = re.compile(r"([_^])(\(?)([ijknstKNT])([+-][12])?(\)?)([_^'].*)?")
_BARS = ("|", *commands("| lVert rVert lvert rvert"))
_CLOSERS = (")", *commands("rVert rvert"))
_OPENS_A_FACTOR = commands("| lVert langle sum sqrt mathbb")
_MOST_FACTORS = 6
SIGN = "a sign"


class EditsOf:
    """The edits of one step. Within each kind, those of the right side come before the left's.

    `is_number` tells, of the tokens of a name, whether it may be one.
    """

    def __init__(self, step: WrittenStep, is_number: Callable[[Tokens], bool]) -> None:
        self.tokens = tokens = tokens_of(step)
        self._is_number = is_number
        self._middle, self.names = len(step.left), names_among(tokens)
        scripts = {
            k
            for at, token in enumerate(tokens[:-1])
            if token.text == "_"
            for k in range(at, group_end(tokens, at + 1))
        }
        scripts.update(k for name in self.names for k in range(name.start + 1, name.end))
        sides = (range(self._middle + 1, len(tokens)), range(self._middle))
        self._sides = [[k for k in side if k not in scripts] for side in sides]

    @cached_property
    def _numbers(self) -> list[WrittenName]:
        spans = {name.text: slice(name.start, name.end) for name in self.names}
        texts = {text for text, span in spans.items() if self._is_number(self.tokens[span])}
        written = "".join(" " * bool(token.gap) + token.text for token in self.tokens)
        texts.difference_update(
            *re.findall(r"(?<![\\A-Za-z])[A-Z]{2,}(?=\()", written)
        )  # as in `TV(`
        return [name for name in self.names if name.text in texts]

    def of_shifts(self) -> Iterator[Edit]:
        """Those that move one index to another of `t - 1`, `t` and `t + 1`."""
        for name in self.names[::-1]:
            if found := _SHIFTABLE.fullmatch(name.scripts):
                mark, start, letter, shift, end, rest = found.groups("")
                for other in [o for o in ("", "+1", "-1") if o != shift]:
                    text = f"{mark}{{{start}{letter}{other}{end}}}"
                    last = group_end(self.tokens, name.middle + 1) if rest else name.end
                    span = (name.start, name.end)
                    yield Edit("an index", Nature.INDEX, ((name.middle, last, text),), span)

    def of_direction(self) -> Iterator[Edit]:
        if (opposite := _REVERSED.get(self.tokens[self._middle].text)) is not None:
            change = (self._middle, self._middle + 1, opposite)
            yield Edit("the direction", Nature.DIRECTION, (change,))

    def of_relation(self) -> Iterator[Edit]:
        """Those that make an equation an inequality."""
        is_exact = not re.search(r"\.\d", spelling(self.tokens))  # a decimal may be rounded
        is_equation = is_exact and self.tokens[self._middle].text == "="
        for sign in (r"\le", r"\ge", "<", ">") if is_equation else ():
            yield Edit("the relation", Nature.RELATION, ((self._middle, self._middle + 1, sign),))

    def of_whole_terms(self) -> Iterator[Edit]:
        """Those that double a side of several terms, or swap two matrices."""
        tokens, start, end = self.tokens, self._middle + 1, len(self.tokens)
        bars = [k for k, token in enumerate(tokens) if token.text in _BARS]
        outer = {k for k in outer_positions(tokens) if not bisect_left(bars, k) % 2}
        starts = [k for k in _term_starts(tokens, range(start, end)) if k in outer]
        has_number = any(is_digit(tokens[k].text) for k in starts)
        for factor in ("2", r"\frac{1}{2}") if starts[1:] and not has_number else ():
            yield Edit("a factor", Nature.SHAPE, tuple((k, k, factor) for k in starts))
        capitals = [n for n in self.names if n.stem[-1:].isupper() and n not in self._numbers]
        capitals = [n for n in capitals if text_at(tokens, n.start - 2) != "^" or n.stem[-1] != "T"]
        spans = [(name.start, _after_power(tokens, name.end)) for name in capitals]
        for (a, b), (c, d) in list(pairwise(spans))[::-1]:
            if b == c:
                text = f"{latex_of(tokens[c:d])} {latex_of(tokens[a:b])}"
                yield Edit("the order of two factors", Nature.SHAPE, ((a, d, text),))

    def of_signs(self) -> Iterator[Edit]:
        return (edit for side in self._sides for edit in _of_signs(self.tokens, side))

    def of_values(self) -> Iterator[Edit]:
        """Those that change a number, a sign, a power or a factor, the likeliest first."""
        for side in self._sides:
            proposers = (_of_numbers, _of_signs, _of_moved_squares, self._of_powers)
            for propose in (*proposers, _of_numeric_factors):
                yield from propose(self.tokens, side)
        for side in self._sides:
            yield from self._of_named_factors(side)

    def of_lost_factors(self) -> Iterator[Edit]:
        edits = (edit for side in self._sides for edit in self._of_named_factors(side))
        return (edit for edit in edits if edit.changes[0][0] == edit.changes[0][1])

    def of_names(self) -> Iterator[Edit]:
        """Those that put one of the step's names for a similar one."""
        others = list({name.text: name for name in self.names[::-1]}.values())[::-1]
        for name in self.names[::-1]:
            span = (name.start, name.end)
            for other in others:
                if (other.stem == name.stem) != (other.scripts == name.scripts):
                    model = (other.start, other.end)
                    change = (*span, latex_of(self.tokens[slice(*model)]))
                    yield Edit("a name", Nature.NAME, (change,), span, model)

    def of_ranges(self) -> Iterator[Edit]:
        """Those that move an end of a sum by 1, or put its variable for another index."""
        tokens = self.tokens
        for operator in list(big_operators(tokens))[::-1]:
            for start, end in operator.ends:
                text, last = latex_of(tokens[start:end]), spelling(tokens[start:end])[-2:]
                if text.isdigit():
                    others = [str(k) for k in (int(text) + 1, int(text) - 1) if k >= 0]
                elif last in ("+1", "-1"):
                    others = [latex_of(tokens[start : end - 2])]
                else:
                    others = [f"{text}-1", f"{text}+1"]
                for other in others:
                    other = f"{{{other}}}" if tokens[start - 1].text == "^" else other
                    yield Edit("the range of a sum", Nature.RANGE, ((start, end, other),))
            variable = tokens[operator.variable].text
            side = range(
                operator.body, self._middle if operator.start < self._middle else len(tokens)
            )
            below = [k for k in side if tokens[k - 1].text == "_" and tokens[k].text in COUNTERS]
            if below and all(tokens[k].text != variable for k in side):
                changes = tuple((k, k + 1, variable) for k in below)
                yield Edit("an index", Nature.RANGE, changes)

    def of_arguments(self) -> Iterator[Edit]:
        tokens = self.tokens
        for side in self._sides:
            own = [n for n in self.names if n.start in side]
            own = [n for n in own if text_at(tokens, n.start - 1) + text_at(tokens, n.end) == "()"]
            if len(own) == 2:
                changes = tuple(
                    (a.start, a.end, latex_of(tokens[b.start : b.end])) for a, b in (own, own[::-1])
                )
                yield Edit("two arguments", Nature.SCALE, changes)

    def _of_powers(self, tokens: Tokens, side: Sequence[int]) -> Iterator[Edit]:
        ends = {name.end: (name.start, name.end) for name in self.names}
        starts, opened = dict(ends.values()), Counter[str]()
        numbers = {name.start: name.end for name in self._numbers}
        for start, end in starts.items():  # a power of a name's norm is about that name too
            if text_at(tokens, start - 1) in (r"\|", r"\lVert"):
                after = group_end(tokens, end + 2) if text_at(tokens, end + 1) == "_" else end + 1
                ends.setdefault(after, (start, end))
        for k in side:
            text, end = tokens[k].text, starts.get(k, k + 1)
            opened[text] += 1
            if text == r"\sqrt" and text_at(tokens, k + 1) == "{":
                end = closing(tokens, k + 1)
                yield Edit("a root", Nature.SCALE, ((k, k + 2, "("), (end, end + 1, ")")))
            elif text == "^" and spelling(tokens[k + 1 : (end := group_end(tokens, k + 1))]) == "2":
                yield Edit("an exponent", Nature.SCALE, ((k, end, ""),), ends.get(k))
            elif k in numbers or text in _CLOSERS or (text in _BARS[:2] and not opened[text] % 2):
                end = group_end(tokens, end + 1) if text_at(tokens, end) == "_" else end
                square = _in_place(tokens, k, f"{latex_of(tokens[k:end])}^2")
                if k in numbers and square.startswith("{"):  # as in `\frac1n`
                    yield Edit("an exponent", Nature.SCALE, ((k, end, square),), ends.get(end))
                elif text_at(tokens, end) not in ("^", "(") or (
                    k in numbers and _is_apart(tokens, end)
                ):
                    yield Edit("an exponent", Nature.SCALE, ((end, end, "^2"),), ends.get(end))
        for start, end in _radicands(tokens, side, numbers):
            text = _in_place(tokens, start, rf"\sqrt{{{latex_of(tokens[start:end])}}}")
            yield Edit("a root", Nature.SCALE, ((start, end, text),), ends.get(end))

    def _of_named_factors(self, side: Sequence[int]) -> Iterator[Edit]:
        """A name or a fraction that was lost from a term, or kept too long."""
        tokens, outer = self.tokens, outer_positions(self.tokens)
        plain = [
            n for n in self._numbers if text_at(tokens, n.end) != "(" or _is_apart(tokens, n.end)
        ]
        surplus = Counter[str]()  # a lost factor still stands on the other side
        for name in plain:
            surplus[name.text] += 1 if name.start in side else -1
        elsewhere = [name for name in plain if name.start not in side and surplus[name.text] <= 0]
        spans = list({name.text: (name.start, name.end) for name in elsewhere}.values())
        factors: dict[str, tuple[int, int] | None] = {}
        for start, end in spans[:_MOST_FACTORS]:
            text = latex_of(tokens[start:end])
            forms = (text, rf"\frac{{1}}{{{text}}}", rf"\sqrt{{{text}}}")
            factors |= dict.fromkeys(forms[: 3 if end == start + 1 else 2], (start, end))
        factors |= dict.fromkeys(self._sizes())
        for k in outer:
            if tokens[k].text == r"\frac" and side and k not in side:
                end = group_end(tokens, group_end(tokens, k + 1))
                if end - k + 1 + (side[-1] - side[0] + 1) < len(tokens):  # not the whole other side
                    factors[latex_of(tokens[k:end])] = None
        for name in (name for name in plain if name.start in side):
            around = text_at(tokens, name.start - 1) + text_at(tokens, name.end)
            if text_at(tokens, name.end) != "^":
                change = (name.start, name.end, "1" if around == "{}" else "")
                yield Edit("a factor", Nature.SCALE, (change,), change[:2])
                yield Edit("a factor", Nature.SCALE, (_inverted(tokens, name),), change[:2])
        for factor, subject in factors.items():
            is_lost = surplus[factor] < 0  # then it may have stood inside a bracket
            for k in _term_starts(tokens, side):
                is_inner = is_lost and text_at(tokens, k - 1) in ("+", "-")
                is_inner &= not is_digit(tokens[k].text)  # which may be the name's value
                if k in outer or is_inner or text_at(tokens, k - 2) in ("}", r"\sqrt"):
                    at = next(j for j in count(k) if not is_digit(text_at(tokens, j)))
                    if text_at(tokens, at) not in ("", "^", ".", "/") and at in (k, *side):
                        yield Edit("a factor", Nature.SCALE, ((at, at, factor),), subject)

    def _sizes(self) -> Iterator[str]:
        """How many terms each sum has, if that is plain."""
        tokens = self.tokens
        for each in (e for e in big_operators(tokens) if tokens[e.start].text in LARGE_OPERATORS):
            if each.ends and spelling(tokens[slice(*each.ends[0])]) == "1":
                last = tokens[slice(*each.ends[1])]
                yield from [latex_of(last)] * (len(last) == 1 and is_plain_name(last[0].text))
            elif text_at(tokens, each.variable + 1) == "in":
                yield f"|{latex_of(tokens[each.variable + 2 : each.body - 1])}|"


def _inverted(tokens: Tokens, name: WrittenName) -> tuple[int, int, str]:
    """The change of `x` to `1/x`, or back."""
    text, is_braced = latex_of(tokens[name.start : name.end]), text_at(tokens, name.end) == "}"
    for start in range(max(0, name.start - 5), name.start):
        is_below = (
            spelling(tokens[start : name.start]) == r"\frac1" and tokens[start].text not in "{}"
        )
        if is_below and group_end(tokens, group_end(tokens, start + 1)) == name.end + is_braced:
            return start, name.end + is_braced, text
    return name.start, name.end, _in_place(tokens, name.start, rf"\frac{{1}}{{{text}}}")


def _in_place(tokens: Tokens, position: int, text: str) -> str:
    """With braces, if it is to stand for an argument that has none, as in `\\frac dn`."""
    fractions = (k for k in range(position) if tokens[k].text == r"\frac")
    is_bare = any(position in (k + 1, group_end(tokens, k + 1)) for k in fractions)
    is_bare |= text_at(tokens, position - 1) in ("^", r"\sqrt")
    return f"{{{text}}}" if is_bare and tokens[position].text != "{" else text


def _after_power(tokens: Tokens, position: int) -> int:
    return group_end(tokens, position + 1) if text_at(tokens, position) == "^" else position


def _is_apart(tokens: Tokens, position: int) -> bool:
    """Whether a bracket opens here that holds a sum, and so is hardly an argument of a number."""
    if text_at(tokens, position) != "(":
        return False
    return any(token.text in "+-" for token in tokens[position : closing(tokens, position)])


def _radicands(
    tokens: Tokens, side: Sequence[int], names: dict[int, int]
) -> Iterator[tuple[int, int]]:
    """What may have lost its root: a side, a name, a fraction, or a group that is no argument."""
    if len(side) > 1 and all(tokens[k].text != r"\sqrt" for k in side):
        yield side[0], side[-1] + 1
    for k in side:
        if tokens[k].text == r"\frac":
            yield k, group_end(tokens, group_end(tokens, k + 1))
        elif k in names and text_at(tokens, names[k]) not in ("^", "("):
            yield k, names[k]
        elif tokens[k].text == "{" and text_at(tokens, k - 1) not in ("^", r"\sqrt"):
            end = group_end(tokens, k)
            if end > k + 3 and tokens[k + 1].text != r"\frac":
                yield k + 1, end - 1


def _numeric(what: str, start: int, end: int, text: str) -> Edit:
    return Edit(what, Nature.NUMBER, ((start, end, text),))


def _of_numbers(tokens: Tokens, side: Sequence[int]) -> Iterator[Edit]:
    for start in side:
        before = (text_at(tokens, start - 2), text_at(tokens, start - 1))
        is_bare = (r"\frac" in before and before[1] != "{") or before[1] == "^"
        goes_on = (
            not is_bare and (before[1] == "." or is_digit(before[1])) and before[0] not in "^_"
        )
        if not is_digit(tokens[start].text) or goes_on:
            continue
        end = start + 1
        while not is_bare and is_digit(text_at(tokens, end)):
            end += 1
        value = int(spelling(tokens[start:end]))
        is_exponent = before[1] == "^" or (before == ("^", "{") and text_at(tokens, end) == "}")
        others = [2 * value, value // 2 * (value % 2 == 0), value + 1, value - 1]
        others += [] if is_exponent else [value**2, 4 * value, value // 4 * (value % 4 == 0)]
        for other in (o for o in dict.fromkeys(others) if value and o > is_exponent and o != value):
            text = f"{{{other}}}" if is_bare and other > 9 else str(other)
            if is_exponent:
                yield Edit("an exponent", Nature.SCALE, ((start, end, text),))
            else:
                is_factor = is_plain_name(after := text_at(tokens, end)) or after in _OPENS_A_FACTOR
                is_idle = other == 1 and not is_bare and is_factor
                yield _numeric("a constant", start, end, "" if is_idle else text)


def _term_starts(tokens: Tokens, side: Sequence[int]) -> Iterator[int]:
    for k in side:
        before = text_at(tokens, k - 1)
        opens = before in ("+", "-", "(", "[") or k == side[0]
        opens |= before == "{" and text_at(tokens, k - 2) in (r"\frac", r"\sqrt", "}", "^")
        if opens and tokens[k].text not in "+-":
            yield k


def _of_signs(tokens: Tokens, side: Sequence[int]) -> Iterator[Edit]:
    for k in side:
        is_unary = k == side[0] or text_at(tokens, k - 1) in "{(["
        if tokens[k].text in "+-":
            yield _numeric(SIGN, k, k + 1, "-" if tokens[k].text == "+" else "+" * (not is_unary))
        elif k == side[0] or (is_unary and text_at(tokens, k - 2) in ("^", r"\exp")):
            yield _numeric(SIGN, k, k, "-")


def _of_moved_squares(tokens: Tokens, side: Sequence[int]) -> Iterator[Edit]:
    """From `E[X]^2` to `E[X^2]`, and back."""
    for k in side:
        texts = [text_at(tokens, k + ahead) for ahead in range(3)]
        if texts == ["]", "^", "2"] and text_at(tokens, k - 2) != "^":
            yield Edit("an exponent", Nature.SCALE, ((k, k + 3, "^2]"),))
        elif texts == ["^", "2", "]"] and text_at(tokens, k + 3) != "^":
            yield Edit("an exponent", Nature.SCALE, ((k, k + 3, "]^2"),))


def _of_numeric_factors(tokens: Tokens, side: Sequence[int]) -> Iterator[Edit]:
    for factor in ("2", r"\frac{1}{2}", "4"):
        for k in (k for k in _term_starts(tokens, side) if not is_digit(tokens[k].text)):
            yield _numeric("a factor", k, k, factor)
