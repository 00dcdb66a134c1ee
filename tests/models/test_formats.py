"""The number formatter, against Python's own formats and exact arithmetic."""

import math
import random
from fractions import Fraction

import pytest

from symbound.numeric import formats
from symbound.numeric.formats import DOWN, UP


def _doubles() -> list[float]:
    draw = random.Random(0)
    return [draw.uniform(-1, 1) * 10.0 ** draw.randint(-30, 30) for _ in range(300)]


@pytest.mark.parametrize("digits", [1, 3, 6, 15])
def test_rounding_to_nearest_is_pythons_g_format(digits: int) -> None:
    for x in [*_doubles(), 0.0, -0.0, 0.5, 2.5, 100.0, 999999.5, math.inf, -math.inf, math.nan]:
        assert formats.significant(x, digits) == f"{x:.{digits}g}"


@pytest.mark.parametrize("digits", [1, 4, 15])
def test_directed_rounding_brackets_the_number_tightly(digits: int) -> None:
    for x in map(Fraction, _doubles()):
        low, high = (Fraction(formats.significant(x, digits, way)) for way in (DOWN, UP))
        assert low <= x <= high == Fraction(formats.decimal_above(x, digits))
        assert high - low <= abs(x) / 10 ** (digits - 1)


def test_the_doubles_beside_a_rational_are_neighbours() -> None:
    third = Fraction(1, 3)
    low, high = formats.float_below(third), formats.float_above(third)
    assert low < third < high == math.nextafter(low, 1)
    assert str(formats.float_below(Fraction(0))) == "0.0"
    assert formats.float_above(Fraction(10**400)) == math.inf
    assert math.isfinite(formats.float_below(Fraction(10**400)))


@pytest.mark.parametrize("text", ["0", "-3", "0.05", "1/3", "1e-400", "1.00000000000000000001"])
def test_exact_forms_lose_nothing(text: str) -> None:
    value = Fraction(text)
    assert Fraction(formats.exact_numeral(value)) == value
    assert Fraction(formats.short_exact(value)) == value or len(str(value)) > 80
