"""Arithmetic that is exact where it can be, and otherwise encloses the true value.

A number is an `int`, a rational (`fmpq`), a finite ball (`arb`) or a `Lifted`. Python's `+ - *`
work on any mix of them; everything else goes through the functions here. A built-in function is
evaluated by `apply`, from its record.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from functools import cache
from typing import Any

from flint import arb, ctx, fmpq, fmpz

from symbound.kernel import symbols as s
from symbound.kernel.sorts import INT
from symbound.kernel.terms import Symbol
from symbound.numeric.formats import significant
from symbound.numeric.truth import (
    FALSE,
    LIKELY,
    TRUE,
    UNKNOWN,
    UNLIKELY,
    Truth,
    Undefined,
    Unknown,
    Value,
    both,
    negate,
)
from symbound.terms.functions import FUNCTIONS, Function, Interval, rational_root

Number = Any
EXACT = frozenset([int, fmpq])
MAX_BITS = 1 << 16  # longer rationals become balls
_NARROW = arb(2) ** -27
_LARGEST_INTEGER = arb(2) ** 8192  # that is read off a ball


class Lifted:
    """A number that brings its own arithmetic: a range, a batch of draws, an unknown.

    A subclass gives `+`, `*`, and the four methods that are left open here.
    """

    __slots__ = ()
    __add__: Any
    __mul__: Any
    has_factorial = False  # whether `apply` takes a function of an integer

    def __radd__(self, other: Number) -> Number:
        return self + other

    def __rmul__(self, other: Number) -> Number:
        return self * other

    def __neg__(self) -> Number:
        return self * -1

    def __sub__(self, other: Number) -> Number:
        return self + -other

    def __rsub__(self, other: Number) -> Number:
        return -self + other

    def __abs__(self) -> Number:
        return self.larger(-self)

    def is_zero(self) -> Value:
        return both(self.positive(False), negate(self.positive(True)))

    def power(self, x: Number, y: Number) -> Number:
        """x^y, where this is x, or else y, and y is not known to be an integer."""
        return _real_power(x, y)

    def positive(self, strict: bool) -> Value:
        """Whether this is > 0, or >= 0 if not `strict`."""
        raise NotImplementedError

    def inverse(self) -> Number:
        raise NotImplementedError

    def larger(self, other: Number) -> Number:
        raise NotImplementedError

    def apply(self, function: Function) -> Number:
        """The value here of a function of one real argument."""
        raise NotImplementedError


@contextmanager
def precision(bits: int) -> Iterator[None]:
    before, ctx.prec = ctx.prec, bits
    try:
        yield
    finally:
        ctx.prec = before


def rational(x: Fraction | int) -> Number:
    return x.numerator if x.denominator == 1 else fmpq(x.numerator, x.denominator)


def fraction(x: Number) -> Fraction:
    """An exact number, or the midpoint of a ball of moderate size."""
    if type(x) is arb:
        mantissa, exponent = x.mid().man_exp()
        if abs(exponent) > MAX_BITS:
            raise Unknown("a number is too large or too small to write out")
        return int(mantissa) * Fraction(2) ** int(exponent)
    return Fraction(int(x.numerator), int(x.denominator))


def approximate(x: Number) -> float:
    """The nearest float, for reports and for steering a search. Never for a verdict."""
    try:
        return 0.0 if type(x) is arb and x.contains(0) else float(x)
    except OverflowError:
        return math.inf if x > 0 else -math.inf


def tame(x: Number) -> Number:
    """`x`, as a ball if it has grown too long to compute with exactly."""
    kind = type(x)
    if kind is int:
        return arb(x) * 1 if x.bit_length() > MAX_BITS else x
    return arb(x) if kind is fmpq and x.height_bits() > MAX_BITS else x


def whole(x: Number) -> int:
    """The value of a term of sort `int`, which is needed exactly."""
    if type(x) is not int:
        approximate(x)  # lets a batch or a group of coordinates say why it is no single number
        raise Unknown("an integer is too large, or is not known exactly")
    return x


def _ball(x: arb) -> arb:
    if not x.is_finite():
        raise Unknown("a number is too large to enclose, or too near a pole")
    return x


def _is_narrow(gap: arb, a: Number, b: Number) -> bool:
    return bool(gap.rad() <= _NARROW * (abs(a) + abs(b) + 1))


def less(a: Number, b: Number, strict: bool) -> Value:
    """a < b, or a <= b if not `strict`."""
    if type(a) in EXACT and type(b) in EXACT:
        return TRUE if (a < b if strict else a <= b) else FALSE
    gap = b - a
    if type(gap) is not arb:
        return gap.positive(strict)
    # An undecided comparison of balls is False both ways, so none is ever negated.
    if gap > 0 if strict else gap >= 0:
        return TRUE
    if gap <= 0 if strict else gap < 0:
        return FALSE
    return (UNLIKELY if strict else LIKELY) if _is_narrow(gap, a, b) else UNKNOWN


def equals(a: Number, b: Number) -> Value:
    if type(a) in EXACT and type(b) in EXACT:
        return TRUE if a == b else FALSE
    gap = b - a
    if type(gap) is not arb:
        return gap.is_zero()
    if gap > 0 or gap < 0:
        return FALSE
    return TRUE if gap.is_zero() else LIKELY if _is_narrow(gap, a, b) else UNKNOWN


def require(condition: Truth, reason: str) -> None:
    if condition is FALSE:
        raise Undefined(reason)
    if condition is not TRUE:
        raise Unknown(f"cannot rule out {reason}")


def divide(a: Number, b: Number) -> Number:
    if isinstance(b, Lifted):
        return a * b.inverse()
    if type(a) in EXACT and type(b) in EXACT and b:
        return fmpq(a, b) if type(a) is type(b) is int else a / b
    require(negate(equals(b, 0)), "a division by zero")
    inverse = fmpq(1, b) if type(b) is int else 1 / b
    return a * (_ball(inverse) if type(inverse) is arb else inverse)


def maximum(a: Number, b: Number) -> Number:
    if type(a) in EXACT and type(b) in EXACT:
        return a if a >= b else b
    if isinstance(a, Lifted):
        return a.larger(b)
    if isinstance(b, Lifted):
        return b.larger(a)
    return a if a >= b else b if b >= a else arb(a).max(arb(b))


def minimum(a: Number, b: Number) -> Number:
    if type(a) in EXACT and type(b) in EXACT:
        return a if a <= b else b
    return -maximum(-a, -b)


@cache
def _end(end: float) -> Number:
    return rational(Fraction(end)) if math.isfinite(end) else None


def within(interval: Interval, x: Number) -> Value:
    low, high = _end(interval.low), _end(interval.high)
    above = TRUE if low is None else less(low, x, interval.is_open)
    return above if high is None else both(above, less(x, high, interval.is_open))


def _as_integer(x: arb) -> Number:
    """Return the only integer in a ball whose true value is an integer, or else the ball."""
    found = x.unique_fmpz() if abs(x) < _LARGEST_INTEGER else None
    return x if found is None else int(found)


def _plain(x: Number) -> Number:
    """A ball that is exactly an integer, as `0 * ln(2)` is, counts as that integer."""
    return _as_integer(x) if type(x) is arb and x.is_integer() else x


@cache
def is_integer_valued(symbol: Symbol) -> bool:
    sort = symbol.sort
    while sort.is_function:
        sort = sort.args[1]
    return sort is INT


def apply(function: Function, *arguments: Number) -> Number:
    """Evaluate a built-in function: exactly where its record can, and else as a ball."""
    for x in arguments:
        if isinstance(x, Lifted):
            if len(arguments) == 1 and (function.symbol.sort.args[0] is not INT or x.has_factorial):
                return x.apply(function)
            whole(x)  # raises
        require(within(function.domain, x), function.outside)
    plain = [fraction(x) if type(x) is fmpq else _plain(x) for x in arguments]
    if arb not in map(type, plain) and (value := function.exact(*plain)) is not None:
        return rational(value)
    ball = _ball(function.ball(*map(arb, arguments)))
    return _as_integer(ball) if is_integer_valued(function.symbol) else ball


def _whole_power(x: Number, n: int) -> Number:
    if n < 0:
        require(negate(equals(x, 0)) if type(x) in EXACT else TRUE, "a negative power of zero")
        return _whole_power(divide(1, x), -n)
    if type(x) in EXACT:
        if x in (0, 1, -1):
            return 1 if n == 0 else x if n % 2 else x * x
        if fmpq(x).height_bits() * n <= MAX_BITS:
            return x**n
        x = arb(x)
    if n.bit_length() > (256 if type(x) is arb else 6):
        sign = -1 if n % 2 and less(x, 0, True) is TRUE else 1
        return sign * _real_power(sign * x if n % 2 else abs(x), n)
    # By multiplication, as Arb's own power of a ball around 0 is not finite.
    result: Number = 1
    for bit in bin(n)[2:]:
        result = result * result * x if bit == "1" else result * result
    return _ball(result) if type(result) is arb else result


def square(x: Number) -> Number:
    return tame(x * x) if type(x) in EXACT else power(x, 2)


def _real_power(x: Number, y: Number) -> Number:
    try:
        return apply(FUNCTIONS[s.EXP], y * apply(FUNCTIONS[s.LN], x))
    except Undefined:
        raise Unknown("cannot tell whether a power is defined") from None


def power(x: Number, y: Number) -> Number:
    y = _plain(y)
    if type(y) in EXACT and y.denominator == 1:
        return _whole_power(x, int(y.numerator))
    if isinstance(x, Lifted) or isinstance(y, Lifted):
        return (x if isinstance(x, Lifted) else y).power(x, y)
    if x == 0:
        require(less(0, y, False), "a negative power of zero")
        if y > 0:
            return 0
    if x < 0 and (type(y) is fmpq or not y.contains_integer()):
        raise Undefined("a fractional power of a negative number")
    if type(x) in EXACT and type(y) is fmpq and y.denominator <= 64:
        root = rational_root(fraction(x), int(y.denominator))
        if root is not None:
            return _whole_power(rational(root), int(y.numerator))
    return _real_power(x, y)


def binomial(n: Number, k: Number) -> Number:
    """This is exact whenever the result is short, even if `n` is too large for the record."""
    if type(n) is type(k) is int and 0 <= k <= n:
        k = min(k, n - k)
        if min(n, k * n.bit_length()) <= MAX_BITS:
            return int(fmpz.bin_uiui(n, k)) if n <= MAX_BITS else math.comb(n, k)
    return 0 if type(n) is type(k) is int and 0 <= n < k else apply(FUNCTIONS[s.BINOMIAL], n, k)


def decimal(x: Number, digits: int) -> str:
    """Write a number with so many digits. Arb writes those that a double cannot hold."""
    near = approximate(x)
    if digits <= 15 and (1e-300 < abs(near) < 1e300 or x == 0):
        return significant(near, digits)
    with precision(4 * digits + 64):
        return str(arb(x).mid().str(digits, radius=False))


def describe(x: Number, digits: int = 6) -> str:
    """A number for a person: exact if it is short, else rounded and marked so."""
    if isinstance(x, Lifted):
        return str(x)
    if type(x) in EXACT and fmpq(x).height_bits() <= 40:
        is_plain = len(str(x)) <= 5 or 1000 % x.denominator == 0
        return str(x) if is_plain else f"{x} ≈ {decimal(x, digits)}"
    if type(x) is arb and x.rad() > 1e-4 * (1 + abs(x.mid())):
        return f"≈ {decimal(x.mid(), 3)} ± {decimal(x.rad(), 2)}"
    return f"≈ {decimal(x, digits)}"
