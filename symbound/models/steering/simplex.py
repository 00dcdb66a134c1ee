"""Small linear programmes, in exact rationals, so that equations are met exactly."""

from collections.abc import Callable, Sequence

from flint import fmpq_mat

from symbound.numeric.rigorous import Number

Constraint = tuple[Sequence[Number], Number]  # a and b, in a·x <= b


def maximiser(
    gains: Sequence[Number], constraints: Sequence[Constraint], spend: Callable[[int], None]
) -> list[Number] | None:
    """The x >= 0 with the largest gains·x; None if there is none. `spend` is told of the work.

    >>> from flint import fmpq
    >>> maximiser([1, 1], [([2, 1], 2), ([1, 2], 2), ([-1, 0], -fmpq(3, 4))], lambda work: None)
    [3/4, 1/2]
    """
    # Each row gives a basic variable from the others. The last of those loosens every constraint.
    width, height = len(gains) + 1, len(constraints)
    rows = [[*(-a for a in row), 1, bound] for row, bound in constraints]
    table = fmpq_mat([*rows, [*gains, 0, 0], [*[0] * len(gains), -1, 0]])
    free, basic, loosening = list(range(width)), list(range(width, width + height)), width - 1

    def pivot(i: int, j: int) -> None:
        nonlocal table
        spend(10 + width * height // 12)
        row = [table[i, k] - int(k == j) for k in range(width + 1)]
        column = [table[k, j] + int(k == i) for k in range(height + 2)]
        table -= fmpq_mat(height + 2, 1, column) * fmpq_mat(1, width + 1, row) / table[i, j]
        free[j], basic[i] = basic[i], free[j]

    def improve(goal: int, barred: int | None) -> bool:
        """By Bland's rule, which cannot cycle. False if the goal has no bound."""
        while True:
            rising = [j for j in range(width) if table[goal, j] > 0 and free[j] != barred]
            if not rising:
                return True
            j = min(rising, key=free.__getitem__)
            falling = [i for i in range(height) if table[i, j] < 0]
            if not falling:
                return False
            order = {i: (-table[i, width] / table[i, j], basic[i] != loosening) for i in falling}
            pivot(min(falling, key=lambda i: (order[i], basic[i])), j)

    worst = min(range(height), key=lambda i: table[i, width], default=None)
    if worst is not None and table[worst, width] < 0:
        pivot(worst, loosening)
        improve(height + 1, None)
    if loosening in basic or not improve(height, loosening):
        return None
    return [table[basic.index(j), width] if j in basic else 0 for j in range(len(gains))]
