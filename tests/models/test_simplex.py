"""The linear programmes of the steered search, against trying every vertex."""

import random
from itertools import combinations

from flint import fmpq

from symbound.models.steering.simplex import maximiser


def dot(u, v):
    return sum(a * b for a, b in zip(u, v, strict=True))


def vertices(constraints):
    for ((a, b), p), ((c, d), q) in combinations(constraints, 2):
        if det := a * d - b * c:
            point = fmpq(p * d - b * q, det), fmpq(a * q - p * c, det)
            if all(dot(row, point) <= bound for row, bound in constraints):
                yield point


def test_it_finds_the_best_vertex_or_that_there_is_none():
    pick, solved = random.Random(0), 0
    for _ in range(300):
        gains, *rows = ([pick.randint(-3, 3) for _ in "xy"] for _ in range(4))
        constraints = [(row, pick.randint(-2, 4)) for row in rows] + [([1, 1], 9)]
        if pick.random() < 0.3:  # an equation
            constraints.append(([-a for a in rows[0]], -constraints[0][1]))
        found = maximiser(gains, constraints, lambda work: None)
        constraints += [([-1, 0], 0), ([0, -1], 0)]
        best = max((dot(gains, point) for point in vertices(constraints)), default=None)
        assert (found and dot(gains, found)) == best
        assert not found or all(dot(row, found) <= bound for row, bound in constraints)
        solved += found is not None
    assert 50 < solved < 250
