"""How large a random model is to be."""

import random
from dataclasses import dataclass

from symbound.models.sampling.search_space import SearchSpace


@dataclass(frozen=True)
class Scale:
    """How large a model is: the choices for a length and for a type's size, and so on."""

    lengths: tuple[int, ...]
    atoms: tuple[int, ...]
    largest_set: int
    cube: float
    work: int


TINY = Scale((1, 1, 2, 2, 0), (1, 2, 2, 3), 3, 0.15, 30_000)
SMALL = Scale((1, 2, 2, 3, 3, 4, 0), (2, 2, 3, 3, 4), 5, 0.25, 30_000)
MEDIUM = Scale((3, 4, 5, 6, 7, 8, 10, 12, 16), (2, 2, 2, 3, 3, 4), 5, 0.3, 30_000)
ROOMY = Scale((3, 4, 4, 5, 6, 6, 8, 10), (2, 2, 2, 3, 4), 5, 0.3, 30_000)
COMPACT = Scale((1, 2, 2, 3, 3, 4), (3, 3, 4, 5), 5, 0.5, 30_000)
BINARY = Scale((2, 2, 3, 3, 3, 4, 4, 5, 6, 8), (2,), 4, 0.3, 50_000)
WIDE = Scale((1, 2, 2, 3, 4, 5, 6, 8), (4, 5, 6, 6, 8), 5, 0.8, 50_000)
LONG = Scale((20, 30, 40, 50, 60, 80, 100, 100, 150, 200), (2,), 3, 0.6, 200_000)
TWO_POINT = Scale((1, 1, 1, 2), (2,), 3, 0.6, 50_000)
CROWDED = Scale((1, 2, 2, 2, 3, 3), (4, 6, 8, 8, 12, 16), 3, 0.3, 50_000)
SPARE = Scale((1, 2, 2, 3), (2,), 3, 0.15, 30_000)


def choose_scale(problem: SearchSpace, pick: random.Random, index: int, roomy: bool) -> Scale:
    """Small models first and most often: they are quick, and break most false claims."""
    if index < 0:  # a long climb finds the larger sizes by itself
        return pick.choice((SMALL, COMPACT, COMPACT, ROOMY, BINARY) if roomy else (TINY, SMALL))
    if problem.ranges_over_samples and (roomy or pick.random() < 0.8):  # each model is costly
        is_binary = roomy or (index > 20 and pick.random() < 0.4)
        return BINARY if is_binary else pick.choice((TINY, TINY, SMALL))
    if roomy:
        return ROOMY
    if problem.tail.comparison is not None and problem.has_sequences:
        if index % (6 if index < 200 else 24) == 1 and index > 1:
            return LONG
        return TINY if index < 4 else pick.choices((TINY, SMALL, MEDIUM, WIDE), (5, 4, 4, 1))[0]
    if index < 12:
        return TINY
    return pick.choices((TINY, SMALL, MEDIUM, WIDE, LONG), (40, 45, 12, 2, 0.4))[0]
