"""Writing numbers for people, and rounding them in a chosen direction.

`rounded` is the one place where digits are dropped. A bound is rounded `UP` and the lower end of
an interval `DOWN`, so that what is printed is still true.
"""

import math
from decimal import (
    MAX_EMAX,
    MIN_EMIN,
    ROUND_CEILING,
    ROUND_FLOOR,
    ROUND_HALF_EVEN,
    Context,
    Decimal,
)
from enum import Enum
from fractions import Fraction

_LONGEST_FRACTION = 80  # characters
_LARGEST_DECIMAL = 10**300


class Rounding(Enum):
    """Where a number goes when digits are dropped. Up is towards plus infinity."""

    NEAREST = ROUND_HALF_EVEN
    UP = ROUND_CEILING
    DOWN = ROUND_FLOOR


NEAREST, UP, DOWN = Rounding


def rounded(value: Fraction | float, digits: int, rounding: Rounding = NEAREST) -> Decimal:
    """Round a number to so many significant digits. Trailing zeros stay only if it changed.

    >>> str(rounded(Fraction(1, 3), 3, UP)), str(rounded(0.2999, 3)), str(rounded(0.5, 3))
    ('0.334', '0.300', '0.5')
    """
    context = Context(digits, rounding.value, MIN_EMIN, MAX_EMAX)
    if isinstance(value, float):
        result = context.create_decimal(Decimal(value))
    else:
        result = context.divide(Decimal(value.numerator), Decimal(value.denominator))
    return result.normalize(context) if result == value else result


def significant(value: Fraction | float, digits: int = 6, rounding: Rounding = NEAREST) -> str:
    """Write a number in a double's range as Python's `g` format does, with up to 15 digits.

    >>> significant(2 / 3, 3), significant(2 / 3, 3, DOWN), significant(1234567.0, 2, UP)
    ('0.667', '0.666', '1.3e+06')
    """
    return f"{float(rounded(value, digits, rounding)):.{digits}g}"


def decimal_above(value: Fraction | float, digits: int) -> str:
    """Write a number of any size, rounded up, as a numeral that a `.sb` file can hold.

    >>> decimal_above(Fraction(1, 3), 4), decimal_above(Fraction(-1, 3), 4)
    ('0.3334', '-0.3333')
    >>> decimal_above(Fraction(10**400, 3), 4)
    '3.334e399'
    """
    result = rounded(value, digits, UP)
    is_plain = -7 <= result.adjusted() < max(digits, 16)
    return format(result, "f" if is_plain else "e").replace("e+", "e")


def exact_numeral(value: Fraction | int) -> str:
    """Write a rational without loss: as a decimal if 17 digits hold it, and else as a fraction.

    >>> exact_numeral(Fraction(1, 20)), exact_numeral(Fraction(1, 3))
    ('0.05', '1/3')
    """
    is_decimal = value.denominator != 1 and rounded(value, 17) == value
    return decimal_above(value, 17) if is_decimal else str(value)


def short_exact(value: Fraction) -> str:
    """Write a rational for a message, unrounded, so that a near miss never looks like a hit.

    >>> short_exact(Fraction(1, 10**5)), short_exact(1 + Fraction(1, 10**16))
    ('1e-05', '10000000000000001/10000000000000000')
    """
    if abs(value) < _LARGEST_DECIMAL and Fraction(text := significant(value, 15)) == value:
        return text
    return str(value)[:_LONGEST_FRACTION]


def float_above(value: Fraction) -> float:
    """Return the least double that is at least `value`, which may be infinity."""
    try:
        nearest = float(value)
    except OverflowError:
        return math.inf if value > 0 else math.nextafter(-math.inf, 0)
    return nearest if nearest >= value else math.nextafter(nearest, math.inf)


def float_below(value: Fraction) -> float:
    """Return the greatest double that is at most `value`."""
    return 0.0 - float_above(-value)  # not a plain minus, which would give -0.0
