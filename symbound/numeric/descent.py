"""The exact minimiser of a convex function that is made of quadratic pieces, as a lasso's is.

It is only proposed: on any other function this gives some point that is no worse than the start.

>>> minimiser(lambda x: (x[0] + x[1] - 1) ** 2 + x[1] ** 2 + abs(3 * x[0] - 1), [0, 0])
[1/3, 1/3]
"""

from collections.abc import Callable, Sequence
from itertools import combinations, product

from flint import fmpq, fmpq_mat

from symbound.numeric.bisection import bisect
from symbound.numeric.rigorous import Number, fraction, rational

Point = list[Number]
Cost = Callable[[Point], Number | None]  # exact, or None where a point is not allowed

_NEAR, _KINK = fmpq(1, 2**40), fmpq(1, 2**60)  # a step, and a bend over it that only a kink has
_FARTHEST, _HALVINGS, _DENOMINATOR, _MOST_ROUNDS = 2**10, 26, 3000, 8


def minimiser(cost: Cost, start: Point) -> Point:
    """Newton's step along the directions without a kink, or else the steepest one to its end."""
    axes = [[int(j == k) for j in range(len(start))] for k in range(len(start))]
    pairs = [_moved(a, b, sign) for sign in (-1, 1) for a, b in combinations(axes, 2)]
    x, here = start, cost(start)
    if here is None:
        return start
    for _ in range(_MOST_ROUNDS):
        smooth: list[tuple[Point, Number, Number]] = []
        falling: list[tuple[Number, Point]] = []
        for direction in (*axes, *pairs):
            up, down = (cost(_moved(x, direction, h)) for h in (_NEAR, -_NEAR))
            ways = (up, direction), (down, [-a for a in direction])
            falling += [(value, way) for value, way in ways if value is not None and value < here]
            if up is not None and down is not None and abs(up + down - 2 * here) < _KINK:
                smooth.append((direction, up, down))
            if len(smooth) == len(x):
                break
        if not falling:
            break
        step = _newton(cost, x, here, smooth)
        ahead = cost(_moved(x, step, 1)) if step else None
        if step and ahead is not None and ahead < here:
            x, here = _moved(x, step, 1), ahead
            continue
        y = _along(cost, x, step or min(falling)[1])
        if (ahead := cost(y)) is None or not ahead < here:
            break
        x, here = y, ahead
    return x


def whole_minimiser(cost: Cost, x: Point) -> Point:
    """The same among integer points, by steps of at most 1 in each coordinate."""
    for _ in range(_MOST_ROUNDS):
        near = (_moved(x, list(step), 1) for step in product((0, 1, -1), repeat=len(x)))
        allowed = [(value, k, y) for k, y in enumerate(near) if (value := cost(y)) is not None]
        if not allowed or min(allowed)[2] == x:
            break
        x = min(allowed)[2]
    return x


def _moved(x: Point, direction: Point, length: Number) -> Point:
    return [a + length * b for a, b in zip(x, direction, strict=True)]


def _newton(
    cost: Cost, x: Point, here: Number, smooth: Sequence[tuple[Point, Number, Number]]
) -> Point | None:
    """The step to the lowest point of the quadratic that the cost is along these directions."""
    size = len(smooth)
    rows = [[up + down - 2 * here] * size + [(down - up) * _NEAR / 2] for _, up, down in smooth]
    for (i, (a, up, _)), (j, (b, other, _)) in combinations(enumerate(smooth), 2):
        if (both := cost(_moved(_moved(x, a, _NEAR), b, _NEAR))) is None:
            return None
        rows[i][j] = rows[j][i] = both - up - other + here
    reduced, rank = fmpq_mat(rows).rref()
    step: Point = [0] * len(x)
    for row in reduced.tolist()[:rank]:
        if (pivot := next(k for k, a in enumerate(row) if a)) == size:
            return None
        step = _moved(step, smooth[pivot][0], row[-1])
    return step if any(step) else None


def _along(cost: Cost, x: Point, direction: Point) -> Point:
    """Where the cost stops falling. A kink or an edge is taken to lie at simple numbers."""

    def falls(length: Number) -> bool:
        near, far = (cost(_moved(x, direction, length + h)) for h in (0, _NEAR))
        return near is not None and far is not None and bool(far < near)

    end: Number = 1
    while end < _FARTHEST and falls(end):
        end *= 4
    length, _ = bisect(falls, 0, end, _middle, _HALVINGS)
    ends = zip(_moved(x, direction, length), direction, strict=True)
    return [rational(fraction(a).limit_denominator(_DENOMINATOR)) if b else a for a, b in ends]


def _middle(a: Number, b: Number) -> Number:
    return fmpq(1, 2) * (a + b)
