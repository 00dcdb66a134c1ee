"""Solving for all the numbers of one variable at once: the weights of a distribution, say.

The assumptions and the claim are taken to be linear in them, as they often are. Then the answer
is exact, and the best there is. Otherwise it is a step in a good direction, or is turned down.
"""

import random
from collections.abc import Callable
from itertools import islice

from flint import fmpq

from symbound.kernel import symbols as s
from symbound.kernel.terms import Var
from symbound.models.evaluation.evaluate import Evaluator
from symbound.models.judge import DecidingFormula, comparisons
from symbound.models.sampling.construction import numbers_in
from symbound.models.sampling.places import rounded
from symbound.models.sampling.search_space import SearchSpace
from symbound.models.steering.simplex import Constraint, maximiser
from symbound.numeric.rigorous import EXACT, Number
from symbound.numeric.truth import Unknown, Value

_MOST_NUMBERS, _MOST_ROWS = 32, 150
_STEP, _MARGIN = fmpq(1, 1024), fmpq(1, 200)


def solve_for(
    problem: SearchSpace, evaluator: Evaluator, x: Var, pick: random.Random, reach: Number = None
) -> bool:
    """Move x to meet the assumptions, and say whether that seemed possible.

    With `reach`, go as near to breaking the claim as moving each number by that much allows.
    """
    start, build = numbers_in(evaluator, x)
    parts = (part for part in problem.parts if x in part.free)
    found = (row for part in parts for row in comparisons(evaluator, part) if row.left is not None)
    rows = list(islice(found, _MOST_ROWS))
    goals = list(islice(comparisons(evaluator, problem.claim), _MOST_ROWS)) if reach else []
    goals = [goal for goal in goals if goal.left is not None]
    if not 0 < len(start) <= _MOST_NUMBERS or len(rows) == _MOST_ROWS or (reach and not goals):
        return False
    is_mixture = x.sort.is_a("dist")
    rows += [pick.choice(goals)] if reach else []
    gaps, slopes = _linearised(evaluator, x, rows, start, build, is_mixture)
    size = len(start)
    constraints: list[Constraint] = []
    for row, gap, slope in zip(rows[:-1] if reach else rows, gaps, slopes, strict=False):
        if any(slope):
            margin = _MARGIN * max(map(abs, slope)) if row.term.symbol is s.LT else 0
            constraints.append(([-a for a in slope], gap - margin))
            constraints += [(slope, -gap)] if row.term.symbol is s.EQ else []
    if is_mixture:
        constraints += [([1] * size, 0), ([-1] * size, 0)]
    # Each number moves up by one unknown and down by another, so the solver starts from here.
    constraints = [([*row, *(-a for a in row)], bound) for row, bound in constraints]
    far = reach or 100 * (1 + max(map(abs, start)))
    limits = [far] * size + [min(far, number) if is_mixture else far for number in start]
    for k, limit in enumerate(limits):
        constraints.append(([int(j == k) for j in range(2 * size)], limit))
    gains = [*(-a for a in slopes[-1]), *slopes[-1]] if reach else [0] * (2 * size)
    if reach and rows[-1].term.symbol is s.EQ and pick.random() < 0.5:  # either way breaks it
        gains = [-a for a in gains]
    if (moves := maximiser(gains, constraints, evaluator.spend)) is None or not any(moves):
        return False
    numbers = [a + up - down for a, up, down in zip(start, moves, moves[size:], strict=False)]
    if max(fmpq(number).height_bits() for number in numbers) > 40:
        numbers = [rounded(number, False, 4) for number in numbers]
    evaluator.values[x] = build(numbers)
    return True


def _linearised(
    evaluator: Evaluator,
    x: Var,
    rows: list[DecidingFormula],
    start: list[Number],
    build: Callable[[list[Number]], Value],
    is_mixture: bool,
) -> tuple[list[Number], list[list[Number]]]:
    """The right side less the left of each row, and its slope in each number."""
    if not all(type(number) in EXACT for number in start):
        raise Unknown("a value is known only roughly")
    before = evaluator.values[x]

    def gaps_at(numbers: list[Number]) -> list[Number]:
        evaluator.values[x] = build(numbers)
        evaluator.spend(len(numbers) + 3 * len(rows))
        return [evaluator.of(s.SUB(*row.term.args[::-1]), row.bindings) for row in rows]

    def short(number: Number) -> Number:
        return rounded(number, False, 6)

    def slopes_in(k: int, step: Number) -> list[Number]:
        share = 1 - step if is_mixture else 1
        there = gaps_at([share * a + step * int(j == k) for j, a in enumerate(start)])
        return [(b - a) * (1 / step) for a, b in zip(here, there, strict=True)]

    # An equation needs its exact slope, which two steps give even for a variance.
    is_curved = any(row.term.symbol is s.EQ for row in rows)
    try:
        here, columns = gaps_at(start), []
        for k in range(len(start)):
            near = slopes_in(k, _STEP)
            far = slopes_in(k, 2 * _STEP) if is_curved else near
            is_curved &= near != far or k < 2
            columns.append([short(2 * a - b) for a, b in zip(near, far, strict=True)])
    finally:
        evaluator.values[x] = before
    return list(map(short, here)), [list(slope) for slope in zip(*columns, strict=True)]
