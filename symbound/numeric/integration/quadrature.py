"""Integrals and series of a function on numbers, enclosed rigorously.

Arb integrates where the function is bounded. An infinite range, and an end at which the function
is singular, become the tail of a function of t, which asymptotics.py bounds. So a value also shows
that the integral exists. None says that it certainly does not, and else `Unknown` is raised.

>>> from symbound.numeric.rigorous import divide, power, precision
>>> with precision(64):
...     integral(lambda x: power(x, fmpq(-1, 2)), 0, 1).contains(2)
...     integral(lambda x: divide(1, x), 0, 1) is None
True
True
"""

from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise
from math import frexp

from flint import acb, arb, ctx, fmpq

from symbound.numeric import rigorous
from symbound.numeric.asymptotics import LEAST_START, UNCLEAR, Expansion, Onwards
from symbound.numeric.rigorous import (
    Lifted,
    Number,
    approximate,
    divide,
    is_integer_valued,
    precision,
    tame,
    whole,
    within,
)
from symbound.numeric.spans import Span
from symbound.numeric.truth import (
    TRUE,
    UNKNOWN,
    Exhausted,
    Undefined,
    Unknown,
    Unvectorised,
    Value,
    attempt,
    certain,
)
from symbound.terms.functions import Function

Curve = Callable[[Number], Number]

_STARTS = (LEAST_START, 2**6, 2**8, 2**12, 2**16, 2**24, 2**32, 2**48, 2**64, 2**96, 2**128)
_TERMS, _MORE_TERMS = (0, 2**6, 2**8, 2**10), (2**12, 2**14)  # summed before a tail
_SHARES = (
    fmpq(37, 101),
    fmpq(5, 103),
    fmpq(97, 107),
    fmpq(71, 109),
)  # of a range: no special point
_FEWEST_BITS, _MOST_BITS, _GUARD_BITS = 40, 100, 30
_SEARCH_PRECISION = 128  # up to this, speed matters more than digits
_EVALUATIONS_PER_BIT = 300
_NARROW, _FAR = 2.0**-30, 2**60
_UNSEEN: Number = object()
_ROUGH = "an integrand cannot be enclosed; if it is singular inside its range, split that there"


class Holomorphic(Lifted):
    """A function's value on a complex ball, on which it is holomorphic. Else `Unknown` is raised.

    A comparison looks at the real part, so a function given by cases is continued from one case.
    """

    __slots__ = ("ball", "variable")

    def __init__(self, ball: acb, variable: object) -> None:
        if not ball.is_finite():
            raise Unknown(_ROUGH)
        self.ball, self.variable = ball, variable

    def _ball(self, other: Number) -> acb:
        if type(other) is Holomorphic and other.variable is self.variable:
            return other.ball
        if isinstance(other, Lifted):
            raise Unvectorised
        return acb(arb(other))

    def __add__(self, other: Number) -> "Holomorphic":
        return Holomorphic(self.ball + self._ball(other), self.variable)

    def __mul__(self, other: Number) -> Number:
        if type(other) is int and other == 0:
            return 0
        return Holomorphic(self.ball * self._ball(other), self.variable)

    def __float__(self) -> float:
        raise Unvectorised

    def positive(self, strict: bool) -> Value:
        x = self.ball.real
        return certain(bool(x > 0)) if x > 0 or x < 0 else UNKNOWN

    def inverse(self) -> "Holomorphic":
        return Holomorphic(1 / self.ball, self.variable)

    def larger(self, other: Number) -> Number:
        is_larger = (self - other).positive(True)
        if is_larger is UNKNOWN:
            raise Unknown(_ROUGH)
        return self if is_larger is TRUE else other

    def apply(self, function: Function) -> Number:
        x = self.ball.real
        if is_integer_valued(function.symbol) and not x.contains_integer():
            return whole(rigorous.apply(function, x))
        if not function.is_holomorphic or within(function.domain, x) is not TRUE:
            raise Unknown(_ROUGH)
        return Holomorphic(function.ball(self.ball), self.variable)


def _goal() -> int:
    """How many bits of the result are wanted, at the working precision."""
    return _FEWEST_BITS if ctx.prec <= _SEARCH_PRECISION else min(ctx.prec - 48, _MOST_BITS)


def _floor() -> arb:
    """An error that is small enough whatever the result."""
    return arb(2) ** -max(_goal(), ctx.prec // 4)


def _is_close(x: Number, floor: Number = 0) -> bool:
    return bool(arb(x).rad() <= abs(arb(x)) * arb(2) ** -_goal() + floor)


def nearby(x: Number) -> arb:
    """A narrow ball. A function that is undefined on one is so on more than a single point."""
    return arb(x) + arb(0, 2.0**-40)


def _bounded(f: Curve, x: arb) -> arb:
    """The values on a real ball, which may hold a jump or a kink."""
    y = None
    with attempt(Unknown):
        y = f(x)
    if y is None:
        if x.rad() > _NARROW * (1 + abs(x.mid())):  # halving it is quicker
            raise Unknown(_ROUGH)
        # A span keeps the sign of `abs(x)`, which a ball loses.
        y = f(Span(x.lower(), x.upper(), x.mid()))
    if isinstance(y, Span) and y.low is not None and y.high is not None:
        return arb(y.low).union(arb(y.high))
    if isinstance(y, Lifted):
        raise Unknown(_ROUGH)
    return arb(y)


def _continued(f: Curve, z: acb) -> acb:
    x = Holomorphic(z, object())
    return x._ball(f(x))


def _regular(f: Curve, low: Number, high: Number, bits: int = 0) -> arb:
    """The integral of a function that is bounded on the closed range."""
    failure: list[BaseException] = []

    def integrand(z: acb, is_analytic: bool) -> acb:
        if failure:
            return acb(0)  # Arb cannot be stopped, but this ends it at once
        try:
            return _continued(f, z) if is_analytic else acb(_bounded(f, z.real))
        except BaseException as error:
            if isinstance(error, Exhausted) or not isinstance(error, Unknown | Undefined):
                failure.append(error)
        return acb("nan")

    goal, floor = _goal(), _floor()
    most = _EVALUATIONS_PER_BIT * (goal + bits)
    with precision(goal + bits + _GUARD_BITS):
        found = acb.integral(
            integrand, arb(low), arb(high), rel_tol=arb(2) ** -goal, abs_tol=floor,
            eval_limit=most, depth_limit=most, use_heap=True,
        ).real  # fmt: skip
    if failure:
        raise failure[0]
    if not found.is_finite():
        raise Unknown(_ROUGH)
    return found


def _by_octaves(f: Curve, low: Number, high: Number, bits: int) -> Number:
    """The same between two powers of 2. Arb would find these pieces only after many failures."""
    ends = [low * 2**k for k in range(int(high / low).bit_length())]
    return sum(_regular(f, a, b, bits) for a, b in pairwise(ends))


def _tail(f: Curve, start: int, is_series: bool) -> Number | None:
    t = Onwards(start).variable()
    return (t * 0 + f(t)).total(is_series)


def _onwards(f: Curve, head: Callable[[int], Number]) -> Number | None:
    """The integral of `f` from some start on, plus the `head` that comes before that start."""
    best = None
    for start in _STARTS:
        with attempt(Unknown):
            if (tail := _tail(f, start, False)) is None:
                return None
            best = start, tail
            if _is_close(tail, _floor()):
                break
    if best is None:
        raise Unknown(UNCLEAR)
    return head(best[0]) + best[1]


def _from_end(f: Curve, end: Number, width: Number) -> Number | None:
    """The integral between `end` and `end + width`, where only `end` may be singular."""

    def inwards(share: Number) -> Number:
        return f(end + width * share) * abs(width)

    def inverted(t: Number) -> Number:
        share = divide(1, t)
        return inwards(share) * share * share

    if _is_regular(f, end):
        return _regular(inwards, 0, 1)
    return _onwards(
        inverted, lambda start: _by_octaves(inwards, fmpq(1, start), 1, start.bit_length())
    )


def _is_regular(f: Curve, end: Number) -> bool:
    with attempt():
        return bool(_bounded(f, nearby(end)).is_finite())
    return False


def _unit(f: Curve, points: list[Number]) -> Number:
    """A power of 2 near the function's size, if that is small. Errors are measured against it.

    This also finds out at once if the function is undefined, or is nowhere holomorphic.
    """
    is_smooth, size = False, 0.0
    for x in points:
        with attempt():
            is_smooth = is_smooth or _continued(f, acb(nearby(x))).is_finite()
        with attempt(Unknown):
            size = max(size, abs(approximate(f(nearby(x)))))
    if not is_smooth:
        raise Unknown(_ROUGH)
    return fmpq(1, 2 ** min(-frexp(size)[1], _MOST_BITS)) if 0 < size < 2**-4 else 1


def added(*parts: Callable[[], Number | None]) -> Number | None:
    """The sum of some integrals. It diverges if one does, whatever is known of the others."""
    found: list[Number] = []
    errors = []
    for part in parts:
        try:
            found.append(part())
        except Exhausted:
            raise
        except Unknown as error:
            errors.append(error)
        if any(value is None for value in found):
            return None
    if errors:
        raise errors[0]
    return sum(found)


def _by_its_range(f: Curve, low: Number, high: Number | None) -> Number | None:
    """A wide enclosure, if it is seen at once to be bounded, and to fall fast enough far out."""
    with attempt(), suppress(Unvectorised):
        width = _STARTS[1] if high is None else high - low
        values = Span.of(f(Span(low, low + width, low)))
        tail = _tail(lambda t: f(low + t), width, False) if high is None else 0
        if not (values.low is None or values.high is None or tail is None):
            return arb(values.low).union(arb(values.high)) * width + tail
    return None


def integral(f: Curve, low: Number, high: Number | None, roughly: bool = False) -> Number | None:
    """The integral from `low` up to `high`, or to infinity. `f` need have no value at an end."""
    if isinstance(low, Lifted) or isinstance(high, Lifted):
        raise Unvectorised
    if roughly and (found := _by_its_range(f, low, high)) is not None:
        return found
    reaches = [1 / share - 1 if high is None else (high - low) * share for share in _SHARES]
    unit = _unit(f, [low + reach for reach in reaches])
    found = _integral(f if unit == 1 else lambda x: f(x) * (1 / unit), low, high)
    return None if found is None else found * unit


def _integral(f: Curve, low: Number, high: Number | None) -> Number | None:
    def shifted(t: Number) -> Number:
        return f(low + t)

    def head(start: int) -> Number:
        return _by_octaves(shifted, 1, start, start.bit_length())

    if high is None:
        return added(lambda: _onwards(shifted, head), lambda: _from_end(f, low, 1))
    if _is_regular(f, low) and _is_regular(f, high):
        return _regular(f, low, high)
    half = (high - low) * fmpq(1, 2)
    return added(lambda: _from_end(f, low, half), lambda: _from_end(f, high, -half))


def running_total(
    f: Curve,
    low: Number,
    end: Expansion,
    is_series: bool,
    endless: Callable[[], Number] | None = None,
) -> Number:
    """The sum or the integral from `low` up to an `end` that is far out.

    `endless` gives it up to infinity, if the caller keeps that.
    """
    with attempt(Unknown):
        rest = _tail(lambda t: abs(f(t)), _FAR, is_series)
        if rest is not None and (end - _FAR).sign() == 1:
            total = (
                endless() if endless else series(f, low) if is_series else integral(f, low, None)
            )
            if total is not None:
                return total + rest * arb(0, 1)
    start = _STARTS[1]
    t = Onwards(start, is_series).variable()
    if not is_series:
        head = integral(f, low, start) if low < start else None
        if head is None:
            raise Unknown(UNCLEAR)
        return (t * 0 + f(t)).total_up_to(end, False) + head
    if not -start < low < start:
        raise Unknown(UNCLEAR)
    # Terms are added in pairs, in which those that alternate cancel. One may be left over.
    pairs = (t * 0 + f(t * 2) + f(t * 2 + 1)).total_up_to((end - 1) * fmpq(1, 2), True)
    return pairs + sum(map(f, range(low, 2 * start))) + end * 0 + f(end) * arb(0, 1)


def series(f: Curve, first: int, roughly: bool = False) -> Number | None:
    """The sum from `first` on, if it converges absolutely. `roughly` is for only knowing that."""
    total: Number = 0
    reached, best = first, None

    def sum_before(end: int) -> None:
        nonlocal total, reached
        for k in range(reached, end):
            total = tame(total + f(k))
            if type(total) is fmpq and total.height_bits() > 512:
                total = arb(total)
        reached = end

    least = max(first, LEAST_START)
    sum_before(least)
    for extra in _TERMS if ctx.prec <= _SEARCH_PRECISION else (*_TERMS, *_MORE_TERMS):
        tail = _UNSEEN
        with attempt(Unknown), precision(ctx.prec + _GUARD_BITS):
            tail = _tail(f, least + extra, True)
        if tail is None:
            return None
        if tail is not _UNSEEN:
            sum_before(least + extra)
            best = total + tail
            if roughly or isinstance(best, Lifted) or _is_close(best):
                break
    if best is None and _tail(f, least + _STARTS[-1], True) is not None:
        raise Unknown("a series converges too slowly to be summed")
    return best
