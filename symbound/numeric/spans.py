"""Numbers known only within bounds, such as a supremum over a sample of a set."""

import math
from collections.abc import Callable
from functools import reduce

from flint import arb

from symbound.numeric import rigorous as arithmetic
from symbound.numeric.rigorous import Lifted, Number, approximate, less, maximum, minimum
from symbound.numeric.truth import (
    FALSE,
    LIKELY,
    TRUE,
    UNKNOWN,
    UNLIKELY,
    Truth,
    Unknown,
    Unvectorised,
    Value,
)

TOLERANCE = 1e-9  # guesses that differ by less than this times their `size` are a tie


def _on(function: Callable[..., Number], *ends: Number | None) -> Number | None:
    return None if any(end is None for end in ends) else function(*ends)


def _holds(a: Number | None, b: Number | None, strict: bool = False) -> bool:
    return a is not None and b is not None and less(a, b, strict) is TRUE


def _close(gap: Number, size: float) -> bool:
    return abs(approximate(gap)) <= TOLERANCE * size


class Span(Lifted):
    """A number from `low` to `high` (None: unbounded), with a best `guess` at it.

    The bounds give certain answers; the guess gives only likely ones.
    """

    __slots__ = ("guess", "high", "low", "size")

    def __init__(self, low: Number | None, high: Number | None, guess: Number) -> None:
        self.low, self.high, self.guess = low, high, guess
        self.size = abs(approximate(guess))

    @staticmethod
    def of(x: Number) -> "Span":
        if isinstance(x, Lifted) and not isinstance(x, Span):
            raise Unvectorised if hasattr(x, "draws") else Unknown("a value is known only roughly")
        return x if isinstance(x, Span) else Span(x, x, x)

    def __add__(self, other: Number) -> "Span":
        that = Span.of(other)
        low = _on(lambda a, b: a + b, self.low, that.low)
        total = Span(low, _on(lambda a, b: a + b, self.high, that.high), self.guess + that.guess)
        total.size = self.size + that.size
        return total

    __radd__ = __add__

    def __neg__(self) -> "Span":
        return self * -1

    def __sub__(self, other: Number) -> "Span":
        return self.__add__(-other)

    def __rsub__(self, other: Number) -> "Span":
        return (-self).__add__(other)

    def __mul__(self, other: Number) -> "Span":
        that = Span.of(other)
        product = self._times(that)
        product.size = self.size * abs(float(that)) + that.size * abs(float(self))
        return product

    def _times(self, that: "Span") -> "Span":
        guess, ends = self.guess * that.guess, (self.low, self.high)
        if that.low is that.high and that.low is not None:
            low, high = (_on(lambda end: end * that.guess, end) for end in ends)
            if _holds(0, that.guess):
                return Span(low, high, guess)
            if _holds(that.guess, 0):
                return Span(high, low, guess)
        corners = [_on(lambda x, y: x * y, a, b) for a in ends for b in (that.low, that.high)]
        if all(corner is not None for corner in corners):
            return Span(reduce(minimum, corners), reduce(maximum, corners), guess)
        positive = _holds(0, self.low) and _holds(0, that.low)
        return Span(corners[0] if positive else None, None, guess)

    __rmul__ = __mul__

    def __float__(self) -> float:
        return approximate(self.guess)

    def __str__(self) -> str:
        if (self.low is None) == (self.high is None):
            return f"≈ {float(self):.4g} (estimated)"
        word, end = ("at most", self.high) if self.low is None else ("at least", self.low)
        return f"{word} {arithmetic.describe(end)}"

    def positive(self, strict: bool) -> Truth:
        if _holds(0, self.low, strict):
            return TRUE
        if _holds(self.high, 0, not strict):
            return FALSE
        tie = _close(self.guess, self.size)
        return LIKELY if (not strict if tie else float(self) > 0) else UNLIKELY

    def is_zero(self) -> Truth:
        if _holds(0, self.low, True) or _holds(self.high, 0, True):
            return FALSE
        if _close(self.guess, self.size):
            return LIKELY
        return UNLIKELY if self.low is None or self.high is None else UNKNOWN

    def larger(self, other: Number) -> "Span":
        that = Span.of(other)
        lows = [end for end in (self.low, that.low) if end is not None]
        high = _on(maximum, self.high, that.high)
        best = Span(reduce(maximum, lows) if lows else None, high, maximum(self.guess, that.guess))
        best.size = max(self.size, that.size)
        return best

    def apply(self, name: str) -> Number:
        if name == "abs":
            return self.larger(-self).larger(0)
        if name == "inverse":
            if _holds(self.high, 0, True):
                return -(-self).apply(name)
            if not _holds(0, self.low, True):
                raise Unknown("cannot rule out a division by zero")
            low = 0 if self.high is None else arithmetic.divide(1, self.high)
            return Span(low, arithmetic.divide(1, self.low), arithmetic.divide(1, self.guess))
        if name in ("sqrt", "ln") and not _holds(0, self.low, name == "ln"):
            raise Unknown(f"cannot tell whether {name} is defined")
        rising = self.apply("abs") if name == "cosh" else self
        function = arithmetic.FUNCTIONS[name]
        result = Span(_on(function, rising.low), _on(function, rising.high), function(rising.guess))
        if math.isfinite(rising.size):
            moved = function(rising.guess + arb(TOLERANCE * rising.size))
            result.size += abs(approximate(moved - result.guess)) / TOLERANCE
        return result


def indicator(p: Value) -> Number:
    if type(p) is not Truth:
        return p.indicator()
    if p is UNKNOWN:
        raise Unknown("cannot decide the condition of an indicator")
    return 1 if p is TRUE else 0 if p is FALSE else Span(0, 1, int(p is LIKELY))


def hull(guess: Number, other: Number) -> Span:
    """One of two numbers, more likely the first."""
    a, b = Span.of(guess), Span.of(other)
    return Span(_on(minimum, a.low, b.low), _on(maximum, a.high, b.high), a.guess)
