"""The numerical root finder: where a property of a number starts to hold.

It only chooses where to look. An answer is as certain as the caller's test of the property.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from decimal import Context
from fractions import Fraction
from itertools import count
from typing import TypeVar

from symbound.numeric.formats import rounded

_Number = TypeVar("_Number", int, float, Fraction, int | Fraction)

_LEADING_BITS = 64  # found by bisection, so that the secant method starts close to the root
_WIDEST_BISECTED = 2**200  # to bisect a narrower range costs less than to import mpmath


def bisect(
    holds: Callable[[_Number], bool],
    inside: _Number,
    outside: _Number,
    middle: Callable[[_Number, _Number], _Number],
    steps: int | None = None,
) -> tuple[_Number, _Number]:
    """Bring together a number at which a property holds and one at which it does not.

    Either may be the larger. It stops after `steps`, or when `middle` finds nothing between them.

    >>> bisect(lambda n: n * n > 1000, 100, 0, lambda a, b: (a + b) // 2)
    (32, 31)
    """
    for _ in count() if steps is None else range(steps):
        between = middle(inside, outside)
        if not min(inside, outside) < between < max(inside, outside):
            break
        inside, outside = (between, outside) if holds(between) else (inside, between)
    return inside, outside


def guided(
    gaps: Mapping[Fraction, Fraction], digits: int
) -> Callable[[Fraction, Fraction], Fraction]:
    """A `middle` for `bisect` among the decimals with so many digits, for a costly property.

    Its test records in `gaps` a smooth function that is zero at the boundary. The middle is the
    secant's root while the steps to it shrink fast, and else halfway, as in Brent's method.

    >>> gaps = {}
    >>> holds = lambda x: gaps.setdefault(x, 2 - x * x) < 0
    >>> float(bisect(holds, Fraction(2), Fraction(0), guided(gaps, 12))[0]), len(gaps) < 12
    (1.41421356238, True)
    """
    context = Context(digits)

    def middle(inside: Fraction, outside: Fraction) -> Fraction:
        guess, last = (inside + outside) / 2, list(gaps)[-3:]
        if len(last) == 3 and gaps[last[1]] != gaps[last[2]]:
            a, b, c = last
            root = c - gaps[c] * (c - b) / (gaps[c] - gaps[b])
            if (root - inside) * (root - outside) <= 0 and 2 * abs(root - c) < abs(b - a):
                guess = root
        near = rounded(guess, digits)
        if near in (inside, outside):
            near = context.next_toward(near, rounded(inside + outside - Fraction(near), digits))
        return Fraction(near)

    return middle


def boundary(
    holds: Callable[[int], bool], inside: int, outside: int, gap: Callable[[int], Fraction]
) -> int:
    """An integer at which a property holds, next to one at which it does not.

    `gap` is a smooth function that is zero about there. Bisection gains one bit a step, so for an
    answer of many digits mpmath proposes a root of `gap`, whose neighbours are tested first.

    >>> boundary(lambda n: n * n > 10**99, 10**50, 0, lambda n: Fraction(n * n - 10**99))
    31622776601683793319988935444327185337195551393253
    """
    inside, outside = bisect(holds, inside, outside, _halfway_while_far)
    if abs(inside - outside) > _WIDEST_BISECTED:
        root = _root(gap, min(inside, outside), max(inside, outside))
        for near in (root - 2, root + 2):
            if min(inside, outside) < near < max(inside, outside):
                inside, outside = (near, outside) if holds(near) else (inside, near)
    return bisect(holds, inside, outside, _halfway)[0]


def _halfway(first: int, second: int) -> int:
    return (first + second) // 2


def _halfway_while_far(first: int, second: int) -> int:
    return _halfway(first, second) if abs(first - second) > abs(first) >> _LEADING_BITS else first


def _root(gap: Callable[[int], Fraction], low: int, high: int) -> int:
    """The secant method's guess at a root from `low` to `high`."""
    import mpmath

    def height(place: float) -> object:
        return mpmath.mpmathify(gap(min(max(int(place), low), high)))

    size = max(abs(low), abs(high))
    with mpmath.workprec(size.bit_length() + 16), suppress(ValueError):  # if `gap` is flat
        return int(mpmath.findroot(height, (low, high), tol=1 / mpmath.mpf(size), verify=False))
    return low
