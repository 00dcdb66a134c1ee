"""Typical values of the constants, at which to compare formulas. They decide no verdict."""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from random import Random

from symbound.bounds.enclosures import Numbers, Point
from symbound.kernel.sorts import INT
from symbound.kernel.terms import Term, Var
from symbound.numeric.truth import Truth

SAMPLE_SIZES = ("m", "n")

_INTEGERS = (10, 2, 1, 5, 100, 10_000, 0, 10**6, 10**12, -1, -100)
_REALS = tuple(
    map(
        Fraction, ("2", "1/20", "3/2", "1/2", "1", "10", "1/1000", "1000", "0", "-1", "-1/2", "1e9")
    )
)
_ROUNDS = 60


def sample_size(variables: Iterable[Var]) -> Var | None:
    integers = {x.name: x for x in variables if x.sort is INT}
    return next((integers[name] for name in SAMPLE_SIZES if name in integers), None)


def points(variables: Iterable[Var], conditions: Sequence[Term], count: int = 4) -> list[Point]:
    """Up to `count` points that meet the conditions, the most ordinary first."""
    free = sorted({*variables, *(x for c in conditions for x in c.free)}, key=lambda x: x.name)
    numbers, random, size = Numbers(), Random(0), sample_size(free)
    found: list[Point] = []
    for attempt in range(count + 2):
        point: dict[Var, int | Fraction] = {
            x: random.choice(_choices(x)[: 1 + attempt]) + Fraction(k, 64) * (x.sort is not INT)
            for k, x in enumerate(free)
        }
        point |= {size: 10_000 * (1 + attempt)} if size else {}
        for turn in range(_ROUNDS):
            broken = [c for c in conditions if numbers.truth(c, point, 64) is not Truth.TRUE]
            if not broken:
                found.append(point)
                break
            movable = sorted(random.choice(broken).free, key=lambda x: x.name)
            if not movable:
                return []
            x = random.choice(movable)
            alike = [point[y] for y in movable if y is not x and y.sort is x.sort]
            point[x] = random.choice([*_choices(x)[: 2 + turn // 2], *alike[: turn // 10]])
    return found[:count]


def typical(term: Term, at: Sequence[Point]) -> float:
    """The mean of its values, to rank formulas; infinite where it has none."""
    numbers = Numbers()
    values = [numbers.roughly(term, point) for point in at]
    return math.inf if not values or any(map(math.isnan, values)) else sum(values) / len(values)


def agree(first: Term, second: Term, at: Sequence[Point]) -> bool:
    numbers = Numbers()
    pairs = [(numbers.roughly(first, p), numbers.roughly(second, p)) for p in at]
    return bool(pairs) and all(math.isclose(a, b, rel_tol=1e-12) for a, b in pairs)


def _choices(x: Var) -> Sequence[int | Fraction]:
    return _INTEGERS if x.sort is INT else _REALS
