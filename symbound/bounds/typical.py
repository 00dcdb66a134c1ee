"""Typical values of the constants, at which to compare formulas. They decide no verdict."""

import math
from collections.abc import Iterable, Sequence
from itertools import islice

from symbound.bounds.enclosures import Numbers, Point
from symbound.kernel.sorts import INT
from symbound.kernel.terms import Term, Var
from symbound.numeric.sampling import ordinary
from symbound.numeric.truth import Truth

SAMPLE_SIZES = ("m", "n")


def sample_size(variables: Iterable[Var]) -> Var | None:
    integers = {x.name: x for x in variables if x.sort is INT}
    return next((integers[name] for name in SAMPLE_SIZES if name in integers), None)


def points(variables: Iterable[Var], conditions: Sequence[Term], count: int = 4) -> list[Point]:
    """Up to `count` points that meet the conditions, the most ordinary first."""
    free, numbers = {*variables, *(x for c in conditions for x in c.free)}, Numbers()

    def holds(condition: Term, point: Point) -> bool:
        return numbers.truth(condition, point, 64) is Truth.TRUE

    return list(islice(ordinary(free, conditions, holds, sample_size(free), count + 2), count))


def typical(term: Term, at: Sequence[Point]) -> float:
    """The mean of its values, to rank formulas; infinite where it has none."""
    numbers = Numbers()
    values = [numbers.roughly(term, point) for point in at]
    return math.inf if not values or any(map(math.isnan, values)) else sum(values) / len(values)


def agree(first: Term, second: Term, at: Sequence[Point]) -> bool:
    numbers = Numbers()
    pairs = [(numbers.roughly(first, p), numbers.roughly(second, p)) for p in at]
    return bool(pairs) and all(math.isclose(a, b, rel_tol=1e-12) for a, b in pairs)
