"""The value of one constant at which a bound reaches a target, certified by Arb."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction

from flint import arb

from symbound.bounds.enclosures import Numbers
from symbound.bounds.minimize import limit
from symbound.kernel import symbols as s
from symbound.kernel.sorts import INT
from symbound.kernel.terms import Term, Var
from symbound.models.evaluation.evaluate import precision
from symbound.numeric.bisection import boundary
from symbound.numeric.truth import Truth, Undefined, Unknown

LARGEST_POWER = 1000  # no solution is sought beyond 10 to this power, or nearer to 0
_MOST_RANGES = 20_000
_MOST_WORK = 300_000  # terms of sums


@dataclass(frozen=True)
class Solution:
    """A value that meets the target and the conditions."""

    value: int | Fraction
    is_low: bool  # it lies at the low end of those that do, and not at the high end
    is_extreme: bool  # no integer beyond it does


def solve(
    x: Var,
    formula: Term,
    target: Term,
    conditions: Sequence[Term],
    digits: int,
    is_monotone: Callable[[bool], bool] | None = None,
) -> Solution | None:
    """Find an x with `formula <= target`. A real one has `digits` digits, rounded safely.

    `is_monotone` may show that what lies above a solution (or, given False, below) is one too.
    """
    numbers, wanted = Numbers(), [*conditions, s.LE(formula, target)]
    value_at: Callable[[int], int | Fraction] = int if x.sort is INT else _Decimals(digits).value
    places = _landmarks(x, conditions, digits)

    def is_solution(place: int) -> bool:
        return all(numbers.holds(claim, {x: value_at(place)}) for claim in wanted)

    def gap(place: int) -> Fraction:
        bits = 128 + place.bit_length()
        try:
            return numbers.enclose(s.SUB(formula, target), {x: value_at(place)}, bits)[1]
        except (Undefined, Unknown):
            return Fraction(0)

    admitted = [
        place
        for place in places
        if all(numbers.truth(c, {x: value_at(place)}, 128) is Truth.TRUE for c in conditions)
    ]
    heights = {place: numbers.roughly(formula, {x: value_at(place)}) for place in admitted}
    admitted = [place for place in admitted if not math.isnan(heights[place])]
    if not admitted:
        return None
    is_low = heights[admitted[-1]] <= heights[admitted[0]]
    goal = numbers.roughly(target, {})
    near = [place for place in admitted if heights[place] <= goal]
    inside = next(filter(is_solution, near if is_low else reversed(near)), None)
    if inside is None:
        inside = _lowest(admitted, heights, lambda k: numbers.roughly(formula, {x: value_at(k)}))
        if not is_solution(inside):
            return None
    beyond = [place for place in places if (place < inside if is_low else place > inside)]
    outside = beyond[-is_low] if beyond else inside
    inside = boundary(is_solution, inside, outside, gap)
    if x.sort is not INT:
        return Solution(value_at(inside), is_low, is_extreme=False)
    beside = {x: inside - 1 if is_low else inside + 1}
    falls_short = s.conjunction([*conditions, s.LT(target, formula)])
    if is_monotone and numbers.holds(falls_short, beside) and is_monotone(is_low):
        return Solution(inside, is_low, is_extreme=True)
    return _furthest(x, wanted, inside, _end(x, conditions, is_low), is_low)


def _lowest(places: list[int], heights: dict[int, float], height: Callable[[int], float]) -> int:
    """The bottom of a dip that may lie between two landmarks."""
    k = places.index(min(places, key=heights.__getitem__))
    low, high = places[max(k - 1, 0)], places[min(k + 1, len(places) - 1)]
    for _ in range(200):
        if high - low > 2:
            a, b = low + (high - low) // 3, high - (high - low) // 3
            low, high = (low, b) if height(a) <= height(b) else (a, high)
    return min((low, (low + high) // 2, high), key=height)


def _furthest(x: Var, wanted: list[Term], found: int, end: int | None, is_low: bool) -> Solution:
    """Rule out the integers from `end` up to the one found, a range at a time. A bound need not
    be monotone, so this may come upon a better solution."""
    if end is None:
        return Solution(found, is_low, is_extreme=False)
    numbers, is_certain = Numbers(), True
    pending = [(end, found - 1) if is_low else (found + 1, end)]
    for _ in range(_MOST_RANGES):
        if not pending:
            return Solution(found, is_low, is_certain)
        if numbers.spent > _MOST_WORK:
            break
        low, high = pending.pop()
        if low == high:
            truth = numbers.truth(s.conjunction(wanted), {x: low})
            if truth is Truth.TRUE:
                return Solution(low, is_low, is_certain)
            is_certain = is_certain and truth is Truth.FALSE
        elif low < high and not _excludes(numbers, x, wanted, low, high):
            middle = math.isqrt(low * high) if 0 < 4 * low < high else (low + high) // 2
            halves = [(low, middle), (middle + 1, high)]
            pending += reversed(halves) if is_low else halves
    return Solution(found, is_low, is_extreme=False)


def _excludes(numbers: Numbers, x: Var, wanted: list[Term], low: int, high: int) -> bool:
    bits = 96 + max(abs(low), abs(high)).bit_length()
    with precision(bits):
        ball = arb(low).union(arb(high))
    return any(numbers.truth(claim, {x: ball}, bits) is Truth.FALSE for claim in wanted)


def _ends(x: Var, conditions: Sequence[Term]) -> list[tuple[Fraction, bool]]:
    """Numbers that x must lie above (True) or below, rounded outwards."""
    found = (end for condition in conditions if (end := limit(x, condition)))
    return [(Numbers().enclose(term, {})[not is_low], is_low) for term, is_low, _ in found]


def _end(x: Var, conditions: Sequence[Term], is_low: bool) -> int | None:
    ends = [value for value, side in _ends(x, conditions) if side == is_low]
    if ends:
        return math.ceil(max(ends)) if is_low else math.floor(min(ends))
    return None


def _landmarks(x: Var, conditions: Sequence[Term], digits: int) -> list[int]:
    """The places to try first: numbers of every size, and those about the ends of x's range."""
    powers = [*range(20), 25, 30, 40, 60, 100, 300, LARGEST_POWER]
    sizes = [Fraction(10) ** (sign * k) for k in powers for sign in (1, -1)]
    sizes += [Fraction(k, scale) for k in (2, 3, 5) for scale in (1, 10)]
    ends = [value for value, _ in _ends(x, conditions)]
    values = [Fraction(0), *sizes, *(-size for size in sizes), *ends]
    values += [(a + b) / 2 for a in ends for b in ends]
    place: Callable[[Fraction], int] = math.floor if x.sort is INT else _Decimals(digits).place
    return sorted({*map(place, values), *(place(end) + step for end in ends for step in (-1, 1))})


@dataclass(frozen=True)
class _Decimals:
    """The decimals with so many digits, numbered in order, so that they can be bisected."""

    digits: int

    def value(self, place: int) -> Fraction:
        if place <= 0:
            return -self.value(-place) if place else Fraction(0)
        first: int = 10 ** (self.digits - 1)
        decade, step = divmod(place - 1, 9 * first)
        return Fraction(first + step, first) * Fraction(10) ** (decade - LARGEST_POWER)

    def place(self, value: Fraction) -> int:
        if value <= 0:
            return -self.place(-value) if value else 0
        first = 10 ** (self.digits - 1)
        power = math.floor(math.log10(value.numerator) - math.log10(value.denominator))
        step = math.floor(value / Fraction(10) ** power * first) - first
        return max(1, (power + LARGEST_POWER) * 9 * first + step + 1)
