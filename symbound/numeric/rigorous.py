"""Arithmetic that is exact where it can be, and otherwise encloses the true value.

A number is an `int`, a rational (`fmpq`), a finite ball (`arb`) or a `Lifted`. Python's `+ - *`
work on any mix of them; everything else goes through the functions here.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from typing import Any

from flint import arb, ctx, fmpq, fmpz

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

Number = Any
EXACT = frozenset([int, fmpq])
MAX_BITS = 1 << 16  # longer rationals become balls
_NARROW = arb(2) ** -27
_LARGEST_FLOOR = arb(2) ** 8192


class Lifted:
    """A number that brings its own arithmetic: a range, a batch of draws, an unknown."""

    __slots__ = ()

    def positive(self, strict: bool) -> Value:
        """Whether this is > 0, or >= 0 if not `strict`."""
        raise NotImplementedError

    def is_zero(self) -> Value:
        return both(self.positive(False), negate(self.positive(True)))

    def apply(self, name: str) -> Number:
        """One of `FUNCTIONS`, by name, or "inverse"."""
        raise NotImplementedError

    def larger(self, other: Number) -> Number:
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
        if isinstance(x, Lifted):
            x.apply("floor")  # lets a batch or a group of coordinates say why it cannot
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
        return a * b.apply("inverse")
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
    return -maximum(-a, -b)


def _root(x: Number, n: int) -> Number | None:
    """The n-th root of a non-negative rational, if that is rational."""
    top, bottom = fmpz(x.numerator).root(n), fmpz(x.denominator).root(n)
    return fmpq(top, bottom) if top**n == x.numerator and bottom**n == x.denominator else None


def _sqrt(x: Number) -> Number:
    require(less(0, x, False), "the square root of a negative number")
    root = _root(x, 2) if type(x) in EXACT else None
    return _ball(arb(x).sqrt()) if root is None else root


def _ln(x: Number) -> Number:
    require(less(0, x, True), "the logarithm of a number that is not positive")
    return 0 if x == 1 else _ball(arb(x).log())


def _entire(method: Callable[[arb], arb], at_zero: int) -> Callable[[Number], Number]:
    return lambda x: at_zero if x == 0 else _ball(method(arb(x)))


def _floor(x: Number) -> Number:
    if type(x) in EXACT:
        return int(x.numerator // x.denominator)
    exact = x.floor().unique_fmpz() if abs(x) < _LARGEST_FLOOR else None
    return _ball(x.floor()) if exact is None else int(exact)


FUNCTIONS: dict[str, Callable[[Number], Number]] = {
    "sqrt": _sqrt,
    "ln": _ln,
    "exp": _entire(arb.exp, 1),
    "cosh": _entire(arb.cosh, 1),
    "sinh": _entire(arb.sinh, 0),
    "tanh": _entire(arb.tanh, 0),
    "abs": abs,
    "floor": _floor,
}


def apply(name: str, x: Number) -> Number:
    return x.apply(name) if isinstance(x, Lifted) else FUNCTIONS[name](x)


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
        return sign * _real_power(sign * x if n % 2 else apply("abs", x), n)
    # By multiplication, as Arb's own power of a ball around 0 is not finite.
    result: Number = 1
    for bit in bin(n)[2:]:
        result = result * result * x if bit == "1" else result * result
    return _ball(result) if type(result) is arb else result


def _real_power(x: Number, y: Number) -> Number:
    try:
        return apply("exp", y * apply("ln", x))
    except Undefined:
        raise Unknown("cannot tell whether a power is defined") from None


def power(x: Number, y: Number) -> Number:
    if type(y) is arb and y.is_exact() and abs(y) < _LARGEST_FLOOR and y.is_integer():
        y = _floor(y)
    if type(y) in EXACT and y.denominator == 1:
        return _whole_power(x, int(y.numerator))
    if isinstance(x, Lifted) or isinstance(y, Lifted):
        return _real_power(x, y)
    if x == 0:
        require(less(0, y, False), "a negative power of zero")
        if y > 0:
            return 0
    if x < 0 and (type(y) is fmpq or not y.contains_integer()):
        raise Undefined("a fractional power of a negative number")
    if type(x) in EXACT and type(y) is fmpq and y.denominator <= 64:
        root = _root(x, int(y.denominator))
        if root is not None:
            return _whole_power(root, int(y.numerator))
    return _real_power(x, y)


def factorial(n: Number) -> Number:
    require(less(0, n, False), "the factorial of a negative number")
    if type(n) is int and n <= 5000:
        return math.factorial(n)
    return _ball(arb((n if type(n) is arb else whole(n)) + 1).gamma())


def binomial(n: Number, k: Number) -> Number:
    require(both(less(0, n, False), less(0, k, False)), "a binomial of a negative number")
    n, k = whole(n), whole(k)
    if k > n:
        return 0
    k = min(k, n - k)
    if min(n, k * n.bit_length()) <= MAX_BITS:
        return int(fmpz.bin_uiui(n, k)) if n <= MAX_BITS else math.comb(n, k)
    return divide(factorial(n), factorial(k) * factorial(n - k))


def decimal(x: Number, digits: int) -> str:
    near = approximate(x)
    if digits <= 15 and (1e-300 < abs(near) < 1e300 or x == 0):
        return f"{near:.{digits}g}"
    with precision(4 * digits + 64):
        return str(arb(x).mid().str(digits, radius=False))


def describe(x: Number, digits: int = 6) -> str:
    """A number for a person: exact if it is short, else rounded and marked so."""
    if isinstance(x, Lifted):
        return str(x)
    if type(x) in EXACT and fmpq(x).height_bits() <= 40:
        is_plain = len(str(x)) <= 5 or 1000 % x.denominator == 0
        return str(x) if is_plain else f"{x} ≈ {decimal(x, digits)}"
    return f"≈ {decimal(x, digits)}"
