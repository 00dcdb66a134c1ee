"""Derivatives, by running a function on a point that is just to one side of another."""

from collections.abc import Callable
from contextlib import suppress

from flint import fmpq

from symbound.kernel import symbols as s
from symbound.models.evaluation.environment import Environment
from symbound.models.evaluation.values import Body
from symbound.numeric import rigorous
from symbound.numeric.rigorous import Lifted, Number, divide, equals, less, maximum
from symbound.numeric.truth import (
    FALSE,
    LIKELY,
    TRUE,
    UNKNOWN,
    UNLIKELY,
    Undefined,
    Unknown,
    Unvectorised,
    Value,
    attempt,
    both,
    single,
)
from symbound.terms.functions import Function

_STEP = fmpq(1, 2**26)
_UNCLEAR = "cannot tell how a function behaves near a point"


class Jet(Lifted):
    """It is value + slope h + o(h), as h falls to 0.

    It mixes only with numbers that it `admits`. One that stands for infinitely many values, as the
    variable of an integral does, would need the o(h) to be uniform.
    """

    __slots__ = ("admits", "slope", "value")

    def __init__(self, value: Number, slope: Number, admits: Callable[[Number], bool]) -> None:
        self.value, self.slope, self.admits = value, slope, admits

    def parts(self, other: Number) -> tuple[Number, Number]:
        if type(other) is Jet and other.admits is self.admits:
            return other.value, other.slope
        if not self.admits(other):
            raise Unknown(_UNCLEAR)
        return other, 0

    def __add__(self, other: Number) -> "Jet":
        value, slope = self.parts(other)
        return Jet(self.value + value, self.slope + slope, self.admits)

    def __mul__(self, other: Number) -> "Jet":
        value, slope = self.parts(other)
        return Jet(self.value * value, self.slope * value + self.value * slope, self.admits)

    def __float__(self) -> float:
        raise Unknown(_UNCLEAR)

    def positive(self, strict: bool) -> Value:
        x = self.slope if equals(self.value, 0) is TRUE else self.value
        return TRUE if less(0, x, True) is TRUE else FALSE if less(x, 0, True) is TRUE else UNKNOWN

    def larger(self, other: Number) -> Number:
        value, slope = self.parts(other)
        if equals(self.value, value) is TRUE:
            return Jet(value, maximum(self.slope, slope), self.admits)
        if (is_larger := (self - other).positive(True)) is UNKNOWN:
            raise Unknown(_UNCLEAR)
        return self if is_larger is TRUE else other

    def inverse(self) -> "Jet":
        value = divide(1, self.value)
        return Jet(value, -self.slope * value * value, self.admits)

    def apply(self, function: Function) -> "Jet":
        if function.symbol not in (s.EXP, s.LN, s.SQRT):
            raise Unknown(_UNCLEAR)
        value = rigorous.apply(function, self.value)
        if function.symbol is s.EXP:
            return Jet(value, self.slope * value, self.admits)
        below = self.value if function.symbol is s.LN else 2 * value
        return Jet(value, divide(self.slope, below), self.admits)


def _one_sided(context: Environment, f: Body, x: Number, side: int) -> tuple[Number, Number]:
    """The limit of f from one side of x, and its slope there."""
    explorer = context.explorer

    def admits(y: Number) -> bool:
        is_open = hasattr(y, "expression") and context.explorer is explorer
        return is_open or not isinstance(y, Lifted)

    near = Jet(x, side, admits)
    value, slope = near.parts(f(near + 0 * x))
    return value, side * slope


def one_sided_slopes(context: Environment, f: Body, x: Number) -> tuple[Number, Number]:
    """From the left, and from the right."""
    try:
        return _one_sided(context, f, x, -1)[1], _one_sided(context, f, x, 1)[1]
    except Unvectorised:
        raise Unknown(_UNCLEAR) from None


def has_derivative(context: Environment, f: Body, x: Number, slope: Number) -> Value:
    with attempt(), suppress(Unvectorised):
        found, here = TRUE, f(x)
        for side in (-1, 1):
            limit, actual = _one_sided(context, f, x, side)
            found = both(found, single(both(equals(limit, here), equals(actual, slope))))
        if found is not UNKNOWN:
            return found
    return _estimated(f, x, slope)


def _estimated(f: Body, x: Number, slope: Number) -> Value:
    """By difference quotients of second order, from the left and from the right."""
    if isinstance(x, Lifted):
        raise Unknown("a derivative can only be estimated")
    step = _STEP * abs(x) if 0 < abs(x) < 1 else _STEP
    try:
        with rigorous.precision(128):
            found = [(4 * f(x + h) - 3 * f(x) - f(x + 2 * h)) / (2 * h) for h in (-step, step)]
    except Undefined:
        raise Unknown("a function is not defined near the point of its derivative") from None
    margin = (1 + abs(slope)) * fmpq(1, 10**6)
    close = both(*(less(abs(side - slope), margin, False) for side in found))
    return LIKELY if close is TRUE else UNLIKELY if close is FALSE else UNKNOWN
