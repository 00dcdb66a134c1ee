"""Which rationals are simple, and simple ones near a given number."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache, lru_cache
from itertools import product

_LOG_TEN = math.log(10)


@lru_cache(maxsize=4096)
def cost(value: Fraction) -> float:
    """Roughly how much there is to read. Trailing zeros are cheap."""
    top, bottom = abs(value.numerator), value.denominator
    return _cost(top) + 1.1 * _cost(bottom) + 0.3 * bool(top) + 0.9 * (value < 0)


def _cost(n: int) -> float:
    if n < 10:
        return math.log(n or 1)
    zeros = 0
    for block in (1000, 30, 1):
        while n % 10**block == 0:
            n, zeros = n // 10**block, zeros + block
    return math.log(n) + (1.3 + 1.2 * math.log1p(zeros) if zeros else 0)


@cache
def simplest(whole: bool) -> list[Fraction]:
    """A few hundred numbers, the simplest first."""
    tops, bottoms = (range(-40, 300), [1]) if whole else (range(-12, 21), [*range(1, 13), 20, 100])
    values = {Fraction(top, bottom) for top in tops for bottom in bottoms}
    values |= {Fraction(10) ** k for k in range(0 if whole else -6, 7)}
    return sorted(values, key=lambda value: (cost(value), value))


def magnitude(value: Fraction) -> int:
    """The exponent of the first decimal digit, give or take one."""
    return math.floor((math.log(abs(value.numerator)) - math.log(value.denominator)) / _LOG_TEN)


def roundings(value: Fraction, whole: bool, most_digits: int = 40) -> list[Fraction]:
    """Numbers ever nearer to `value` from both sides, the simplest first."""
    found = {Fraction(round(value)), Fraction(math.floor(value)), Fraction(math.ceil(value))}
    near = Fraction(round(value))
    # Both 0.0000123 and 0.9999877 are short to write, as a distance from an integer.
    for origin in {Fraction(0), near} - {value}:
        rest = value - origin
        unit = Fraction(10) ** (magnitude(rest) + 1)
        for _ in range(most_digits):
            low = rest // unit * unit
            found |= {origin + low, origin + low + unit}
            if low == rest or (whole and unit <= 1):
                break
            unit /= 10
    if not whole:
        found.update(_convergents(value, 10 ** (most_digits // 2)))
    kept = [each for each in found if each.denominator == 1 or not whole]
    return sorted(kept, key=lambda each: (cost(each), each))


def _convergents(value: Fraction, largest_denominator: int) -> Iterator[Fraction]:
    top, bottom = value.numerator, value.denominator
    p, q, earlier_p, earlier_q = 1, 0, 0, 1
    while bottom:
        term, (top, bottom) = top // bottom, (bottom, top % bottom)
        p, q, earlier_p, earlier_q = term * p + earlier_p, term * q + earlier_q, p, q
        if q > largest_denominator:
            return
        yield Fraction(p, q)


def shells(sizes: Sequence[int]) -> Iterator[tuple[int, ...]]:
    """Every tuple of indices below `sizes`, in the order of their largest index."""
    if not sizes:
        yield ()
    for level in range(max(sizes, default=0)):
        for first in reversed([k for k, size in enumerate(sizes) if size > level]):
            ranges = [range(min(size, level + (k > first))) for k, size in enumerate(sizes)]
            ranges[first] = range(level, level + 1)
            yield from product(*ranges)
