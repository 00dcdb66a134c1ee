"""Numbers known only within bounds, such as a supremum over a sample of a set."""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import partial, reduce
from operator import add, mul

from flint import arb

from symbound.numeric import rigorous
from symbound.numeric.rigorous import Lifted, Number, approximate, less, maximum, minimum
from symbound.numeric.truth import (
    FALSE,
    LIKELY,
    TRUE,
    UNKNOWN,
    UNLIKELY,
    Truth,
    Undefined,
    Unknown,
    Unvectorised,
    Value,
)
from symbound.terms.functions import Function, Slope

TOLERANCE = 1e-9  # guesses that differ by less than this times their `size` are a tie


def _on(function: Callable[..., Number], *ends: Number | None) -> Number | None:
    """Apply a function to ends of spans. If one is unbounded, so is the result."""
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
        low, high = _on(add, self.low, that.low), _on(add, self.high, that.high)
        total = Span(low, high, self.guess + that.guess)
        total.size = self.size + that.size
        return total

    def __mul__(self, other: Number) -> "Span":
        that = Span.of(other)
        product = abs(self)._times(abs(self)) if that is self else self._times(that)
        product.size = self.size * abs(float(that)) + that.size * abs(float(self))
        return product

    def _times(self, that: "Span") -> "Span":
        guess, ends = self.guess * that.guess, (self.low, self.high)
        if that.low is that.high and that.low is not None:
            low, high = (_on(mul, end, that.guess) for end in ends)
            if _holds(0, that.guess):
                return Span(low, high, guess)
            if _holds(that.guess, 0):
                return Span(high, low, guess)
        corners = [_on(mul, a, b) for a in ends for b in (that.low, that.high)]
        if all(corner is not None for corner in corners):
            return Span(reduce(minimum, corners), reduce(maximum, corners), guess)
        positive = _holds(0, self.low) and _holds(0, that.low)
        return Span(corners[0] if positive else None, None, guess)

    def __float__(self) -> float:
        return approximate(self.guess)

    def __str__(self) -> str:
        if (self.low is None) == (self.high is None):
            return f"≈ {float(self):.4g} (estimated)"
        word, end = ("at most", self.high) if self.low is None else ("at least", self.low)
        return f"{word} {rigorous.describe(end)}"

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

    def __abs__(self) -> "Span":
        return self.larger(-self).larger(0)

    def inverse(self) -> Number:
        if _holds(self.high, 0, True):
            return -(-self).inverse()
        if not _holds(0, self.low, True):
            raise Unknown("cannot rule out a division by zero")
        low = 0 if self.high is None else rigorous.divide(1, self.high)
        return Span(low, rigorous.divide(1, self.low), rigorous.divide(1, self.guess))

    def power(self, x: Number, y: Number) -> Number:
        """A positive power increases from 0 on, where the logarithm would fail."""
        if isinstance(y, Lifted) or not (_holds(0, y, True) and _holds(0, self.low)):
            return super().power(x, y)
        low, high, guess = (
            _on(rigorous.power, end, y) for end in (self.low, self.high, self.guess)
        )
        result = Span(low, high, guess)
        result.size += approximate(y) * result.size * self.size / (abs(float(self)) or 1)
        return result

    def apply(self, function: Function) -> "Span":
        """The values at the two ends bound the others only if the function is monotone."""
        if function.slope not in (Slope.INCREASING, Slope.DECREASING, Slope.VALLEY):
            raise Unknown(f"cannot bound {function.name} of a value that is known only roughly")
        x = abs(self) if function.slope is Slope.VALLEY else self
        if any(rigorous.within(function.domain, y) is not TRUE for y in (self, x.guess)):
            raise Unknown(f"cannot tell whether {function.name} is defined")
        at = partial(rigorous.apply, function)
        low, high = (x.high, x.low) if function.slope is Slope.DECREASING else (x.low, x.high)
        result = Span(_on(at, low), _on(at, high), at(x.guess))
        if math.isfinite(x.size):
            with suppress(Undefined):  # the nudge may leave the domain
                moved = at(x.guess + arb(TOLERANCE * x.size))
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
