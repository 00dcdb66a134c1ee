"""The range and the sign of a term, and which way it moves with one of its parts.

Nothing is proved here, but no answer is wrong where the term is defined: ends are rounded
outwards, and what the records in terms/functions.py do not say is not assumed.

>>> from symbound.kernel.terms import var
>>> x = var("x", REAL)
>>> Ranges([s.LT(ZERO, x)]).of(s.DIV(ONE, s.SQRT(x))).is_positive
True
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from flint import arb

from symbound.kernel import symbols as s
from symbound.kernel.sorts import INT, REAL
from symbound.kernel.terms import Num, Term, subterms
from symbound.numeric.formats import float_above, float_below
from symbound.terms.constructors import coerce
from symbound.terms.functions import FUNCTIONS, Function, Slope
from symbound.terms.shapes import ONE, ZERO

_NEVER_BELOW_AN_ARGUMENT = (s.ABS, s.MAX, s.CEIL)


class Range(NamedTuple):
    """The numbers from `low` to `high`, without 0 if `excludes_zero`. By default, all of them."""

    low: float = -math.inf
    high: float = math.inf
    excludes_zero: bool = False

    @property
    def is_nonnegative(self) -> bool:
        return self.low >= 0

    @property
    def is_positive(self) -> bool:
        return self.low > 0 or (self.low == 0 and self.excludes_zero)

    @property
    def is_nonzero(self) -> bool:
        return self.excludes_zero or self.low > 0 or self.high < 0

    def meet(self, other: "Range") -> "Range":
        is_nonzero = self.excludes_zero or other.excludes_zero
        return Range(max(self.low, other.low), min(self.high, other.high), is_nonzero)

    def negated(self) -> "Range":
        return Range(-self.high, -self.low, self.excludes_zero)

    def size(self) -> "Range":
        return Range(max(self.low, -self.high, 0), max(-self.low, self.high), self.is_nonzero)

    def plus(self, other: "Range") -> "Range":
        low, high = _below(arb(self.low) + other.low), _above(arb(self.high) + other.high)
        has_positive = self.is_positive or other.is_positive
        return Range(low, high, has_positive and self.is_nonnegative and other.is_nonnegative)

    def times(self, other: "Range") -> "Range":
        corners = [arb(x) * y if x and y else arb(0) for x in self[:2] for y in other[:2]]
        is_nonzero = self.is_nonzero and other.is_nonzero
        return Range(min(map(_below, corners)), max(map(_above, corners)), is_nonzero)

    def inverse(self) -> "Range":
        if self.low < 0:
            return self.negated().inverse().negated() if self.high <= 0 else Range()
        return Range(max(_below(1 / arb(self.high)), 0), _above(1 / arb(self.low)), True)


def hull(ranges: Sequence[Range]) -> Range:
    """The least range that holds each of them."""
    lows, highs, _ = zip(*ranges, strict=True)
    return Range(min(lows), max(highs), all(each.is_nonzero for each in ranges))


def range_by_shape(term: Term, range_of: Callable[[Term], Range]) -> Range:
    """The range of a term, from its outermost operation and the ranges of its arguments."""
    symbol = term.symbol
    if isinstance(term, Num):
        return Range(float_below(term.value), float_above(term.value), term.value != 0)
    if symbol is None or len(term.args) != symbol.arity:
        return Range()
    if symbol in FUNCTIONS:
        return _image(FUNCTIONS[symbol], term, list(map(range_of, term.args)))
    if symbol is s.IF:
        return hull(list(map(range_of, term.args[1:])))
    if symbol is s.IND:
        return Range(0, 1)
    return _ARITHMETIC[symbol](*map(range_of, term.args)) if symbol in _ARITHMETIC else Range()


class Ranges:
    """The ranges of terms, given the comparisons among some facts."""

    def __init__(self, facts: Sequence[Term] = ()) -> None:
        self._known: dict[Term, Range] = {}
        self._found: dict[Term, Range] = {}
        # Twice over, since a later fact may bound a side of an earlier one.
        for fact in [fact for fact in facts if fact.symbol in (s.LE, s.LT)] * 2:
            smaller, greater = (coerce(side, REAL) for side in fact.args)
            gap = Range(0, math.inf, fact.symbol is s.LT)
            floor = self.of(smaller).plus(gap)
            for term, known in ((s.SUB(greater, smaller), gap), (greater, floor)):
                self._known[term] = known.meet(self._known.get(term, Range()))
            self._found.clear()

    def of(self, term: Term) -> Range:
        if term not in self._found:
            known = self._known.get(coerce(term, REAL), Range())
            self._found[term] = known.meet(range_by_shape(term, self.of))
        return self._found[term]

    def shows(self, comparison: Term) -> bool:
        """Whether `a <= b` or `a < b` follows from the ranges."""
        smaller, greater = (coerce(side, REAL) for side in comparison.args)
        gap = self.of(s.SUB(greater, smaller))
        return gap.is_positive if comparison.symbol is s.LT else gap.is_nonnegative


def grows_with(term: Term, part: Term, sees: Callable[[Term], bool], rises: bool = True) -> bool:
    """Whether `term` cannot fall when `part` rises (or falls, if not `rises`)."""
    if term is part:
        return rises
    for place, arg in enumerate(term.args):
        if part in subterms(arg):
            grows, needs = monotonicity(term, place, sees)
            is_known = grows is not None and all(map(sees, needs))
            if not (is_known and grows_with(arg, part, sees, rises == grows)):
                return False
    return True


def monotonicity(
    term: Term, place: int, sees: Callable[[Term], bool]
) -> tuple[bool | None, tuple[Term, ...]]:
    """Whether a term grows (True) or falls (False) with one argument, and on what conditions.

    None stands for neither. `sees` tells whether a comparison is known to hold.
    """
    symbol, arg, other = term.symbol, term.args[place], term.args[place - 1]
    if symbol in FUNCTIONS:
        slope = FUNCTIONS[symbol].slope
        if slope is Slope.VALLEY:
            return True, (s.LE(ZERO, arg),)
        return {Slope.INCREASING: True, Slope.DECREASING: False}.get(slope), ()
    if symbol in (s.ADD, s.TO_REAL):
        return True, ()
    if symbol in (s.SUB, s.NEG):
        return symbol is s.SUB and place == 0, ()
    if symbol is s.POW:
        return True, (s.LE(ONE, other),) if place else (s.LE(ZERO, arg), s.LT(ZERO, other))
    if symbol not in (s.MUL, s.DIV):
        return None, ()
    compare, other = s.LT if symbol is s.DIV and place == 0 else s.LE, coerce(other, REAL)
    is_negative = not sees(compare(ZERO, other)) and sees(compare(other, ZERO))
    sign = () if is_negative else (compare(ZERO, other),)
    if symbol is s.DIV and place == 1:
        return is_negative, (*sign, s.LT(ZERO, arg))
    return not is_negative, sign


def _image(function: Function, term: Term, args: list[Range]) -> Range:
    values, slope = function.values, function.slope
    is_positive = (function.keeps_sign and all(arg.is_positive for arg in args)) or (
        term.symbol in _NEVER_BELOW_AN_ARGUMENT and any(arg.is_positive for arg in args)
    )
    whole = Range(values.low, values.high, is_positive or (values.is_open and values.low == 0))
    if slope is Slope.NEITHER:
        return whole
    args = [arg.size() for arg in args] if slope is Slope.VALLEY else args
    lows = [arb(max(arg.low, function.domain.low)) for arg in args]
    highs = [arb(min(arg.high, function.domain.high)) for arg in args]
    if term.args[0].sort is INT:  # its slope is known at the integers only
        lows, highs = [x.floor() for x in lows], [x.ceil() for x in highs]
    least, most = (highs, lows) if slope is Slope.DECREASING else (lows, highs)
    return whole.meet(Range(_below(function.ball(*least)), _above(function.ball(*most))))


def _power(base: Range, exponent: Range) -> Range:
    if exponent.low == exponent.high and exponent.low % 2 == 0:
        base = base.size()
        if exponent.low == 2:
            return base.times(base)
    return Range(0, math.inf, base.is_nonzero) if base.is_nonnegative else Range()


def _below(ball: arb) -> float:
    """A double that is at most every number in the ball."""
    end = float(ball.lower())
    if math.isnan(end):
        return -math.inf
    return end if end < math.inf and arb(end) <= ball else math.nextafter(end, -math.inf)


def _above(ball: arb) -> float:
    return 0.0 - _below(-ball)


_ARITHMETIC: dict[object, Callable[..., Range]] = {
    s.TO_REAL: lambda x: x,
    s.PI: lambda: Range(math.pi, math.nextafter(math.pi, 4)),
    s.NEG: Range.negated,
    s.ADD: Range.plus,
    s.SUB: lambda x, y: x.plus(y.negated()),
    s.MUL: Range.times,
    s.DIV: lambda x, y: x.times(y.inverse()),
    s.POW: _power,
}
