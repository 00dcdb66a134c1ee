"""Rows of numbers with a structure that independent draws would hardly ever have."""

import random
from collections.abc import Callable, Iterator
from itertools import cycle, product

from symbound.numeric.rigorous import Number

Bits = tuple[int, ...]


def parities(pick: random.Random, coins: int) -> Iterator[Bits]:
    """Without end, the parity of each non-empty set of coins, on each of the 2^coins outcomes.

    For fair coins any two are independent, and three need not be.
    """
    masks = pick.sample(range(1, 1 << coins), (1 << coins) - 1)
    if pick.random() < 0.5:
        masks.sort(key=int.bit_count)
    flip = pick.randrange(2)
    return (
        tuple(((z & mask).bit_count() + flip) % 2 for z in range(1 << coins))
        for mask in cycle(masks)
    )


def coin_weights(pick: random.Random, coins: int) -> list[int]:
    """The odds of each outcome of independent coins, which are mostly fair."""
    is_fair, weights = pick.random() < 0.6, [1]
    for _ in range(coins):
        odds = 1 if is_fair else pick.choice((1, 2, 3, 9))
        weights += [odds * weight for weight in weights]
    return weights


def set_system(pick: random.Random, points: int, most: int, other: list[Bits] | None) -> list[Bits]:
    """A family of subsets of so many points, with at most `most` members if it can be.

    It may be all the sets that an `other` family lacks, or the complements of those that it has.
    """
    if other and len(other[0]) == points and len(other) < 2**points <= most and pick.random() < 0.6:
        if pick.random() < 0.3:
            return [tuple(1 - bit for bit in row) for row in other]
        return [row for row in product((0, 1), repeat=points) if row not in other]
    chance = pick.random()
    if 2**points <= most and chance < 0.5:
        return list(product((0, 1), repeat=points))
    if 2**points <= most and chance < 0.75:  # by the size of its sets
        k = pick.randrange(points)
        sizes = pick.choice((range(2), range(k + 1), range(k + 1, points + 1), (k, k + 1)))
        return [row for row in product((0, 1), repeat=points) if sum(row) in sizes]
    chance, flip = pick.random(), pick.randrange(2)
    if chance < 0.6:
        ends = [(k, k + 1) for k in range(points)]
    else:  # thresholds or intervals
        starts = range(points if chance < 0.7 and points <= 6 else 1)
        ends = [(0, 0), *((a, b) for a in starts for b in range(a + 1, points + 1))]
    return [tuple((a <= k < b) ^ flip for k in range(points)) for a, b in ends]


def labellings(pick: random.Random, points: int, labels: list[int]) -> list[tuple[int, ...]]:
    """All of them; or those that are one to one, not constant, in order, or mostly one label."""
    most = pick.randint(1, points)
    rules: list[Callable[[tuple[int, ...]], bool]] = [
        lambda row: True,
        lambda row: len(set(row)) == points,
        lambda row: len(set(row)) > 1,
        lambda row: list(row) == sorted(row),
        lambda row: points - row.count(labels[0]) <= most,
    ]
    return list(filter(pick.choice(rules), product(labels, repeat=points)))


def matrix(pick: random.Random, size: int, entry: Callable[[], Number]) -> list[list[Number]]:
    """A square matrix that is symmetric, or positive semidefinite, or diagonal."""
    rows, chance = [[entry() for _ in range(size)] for _ in range(size)], pick.random()
    places = range(size)
    if chance < 0.6:
        factors = rows[: pick.randint(1, size)]
        return [[sum(row[i] * row[j] for row in factors) for j in places] for i in places]
    if chance < 0.85:
        return [[rows[min(i, j)][max(i, j)] for j in places] for i in places]
    return [[rows[i][i] * (i == j) for j in places] for i in places]
