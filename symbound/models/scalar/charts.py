"""Random coordinates for the space of a goal, and descent in them.

A chart gives the variables an order, and puts each at an anchor or at a distance exp(u) from one.
Moving in the u's keeps a point on the boundaries that it lies on, and crosses from 1e-300 to 1e300
in a few steps.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from random import Random

from flint import arb

from symbound.kernel.sorts import INT
from symbound.kernel.terms import Var
from symbound.models.scalar.anchors import anchors
from symbound.models.scalar.failure_modes import FailureMode
from symbound.models.scalar.slack import TINY, UNDECIDED, Code, Compiler, Point, all_hold
from symbound.models.scalar.witness import Values
from symbound.numeric.quick import UNDEFINED, ball
from symbound.numeric.truth import Undefined

OUTSIDE = 100.0  # added to the score for each constraint that is broken
_TRIES = 10  # to place one variable within the constraints
_ZERO, _HALF = arb(0), arb(0.5)


@dataclass(frozen=True, slots=True)
class Axis:
    """One variable: at the anchor if `side` is 0, or else to that side of it."""

    position: int
    whole: bool
    anchor: Code
    side: int = 0
    scaled: bool = False  # the distance is a share of the anchor's own size

    def place(self, point: Point, u: float) -> arb:
        value = self.anchor(point)
        if self.side:
            distance = arb(u).exp().mid() * self.side
            value = value + (distance * abs(value) if self.scaled else distance)
        return (value.mid() + _HALF).mid().floor() if self.whole else value


@dataclass
class Spot:
    """A point, as coordinates in a chart. The score is negative where the goal seems met."""

    axes: list[Axis]
    coordinates: list[float]
    score: float = math.inf


def _where_defined(code: Code, point: Point) -> arb:
    """An anchor may be placed before the conditions that give it a value are met."""
    try:
        return code(point)
    except Undefined:
        return UNDEFINED


class Space:
    """The points at which one way of failing is sought, and their scores."""

    def __init__(self, goal: FailureMode, variables: Sequence[Var], compiler: Compiler) -> None:
        self.goal, self.variables, self.compiler = goal, variables, compiler
        self.constraints = [(compiler.slack(c), c.free) for c in goal.constraints]
        self.relative = True  # whether gaps are measured against the size of their terms
        self._targets = [compiler.slack(goal.target, relative=r) for r in (False, True)]
        self.anchors = cache(partial(anchors, goal))  # of each variable

    def point(self, spot: Spot) -> Point:
        point = [UNDEFINED] * len(self.variables)
        for axis, u in zip(spot.axes, spot.coordinates, strict=True):
            point[axis.position] = axis.place(point, u)
        return point

    def score(self, point: Point) -> float:
        total = 0.0
        try:
            for slack, _ in self.constraints:
                if (miss := slack(point)) >= 0:
                    total += OUTSIDE + miss
        except Undefined:
            total += OUTSIDE + UNDECIDED
        if total:
            return total
        try:
            return self._targets[self.relative](point)
        except Undefined:
            return -1.0

    def is_met(self, values: Values) -> bool:
        """Whether the goal seems met at these exact values."""
        return self.score([ball(values[x]) for x in self.variables]) < 0

    def sample(self, random: Random, reach: float) -> Spot:
        """A spot in a new chart, within the constraints if that is easy. |u| <= reach."""
        order = list(enumerate(self.variables))
        random.shuffle(order)
        if random.random() < 0.6:  # only a real can sit exactly on a boundary
            order.sort(key=lambda item: item[1].sort is not INT)
        spot, point = Spot([], []), [UNDEFINED] * len(order)
        placed: set[Var] = set()
        for position, x in order:
            usable = [a for a in self.anchors(x) if a.term.free <= placed]
            forced = [a for a in usable if a.forced] if random.random() < 0.9 else []
            placed.add(x)
            checks = [slack for slack, free in self.constraints if x in free and free <= placed]
            for attempt in range(_TRIES):
                pool = forced if forced and attempt < _TRIES // 2 else usable
                anchor = random.choices(pool, [a.weight for a in pool])[0]
                code = partial(_where_defined, self.compiler.value(anchor.term))
                side = 0 if pool is forced else random.choice((-1, -1, 0, 1, 1))
                scaled = x.sort is not INT and random.random() < 0.6 and abs(code(point)) > 0
                axis = Axis(position, x.sort is INT, code, side, scaled)
                u = random.uniform(-1, 1) * random.choice((min(reach, 2.5), reach))
                u = abs(u) if axis.whole else u
                value = point[position] = axis.place(point, u)
                if value.is_finite() and all_hold(checks, point):
                    break
            spot.axes.append(axis)
            spot.coordinates.append(u)
        spot.score = self.score(point)
        return spot

    def descend(self, spot: Spot, reach: float, cycles: int) -> Iterator[None]:
        """Lower the score in place, one coordinate at a time. Yields after each few evaluations."""
        steps = {k: 1.0 for k, axis in enumerate(spot.axes) if axis.side}
        stalled = 0
        for _ in range(cycles):
            start, before = spot.coordinates, spot.score
            for k, step in steps.items():
                if spot.score < -TINY:
                    return
                steps[k] = self._improve(spot, k, step, reach)
                yield
            if len(steps) > 1 and spot.score < before:  # follow a valley
                for _ in range(4):
                    onward = [2 * b - a for a, b in zip(start, spot.coordinates, strict=True)]
                    if self._try(spot, onward, reach) > spot.score:
                        break
            rest = before % OUTSIDE
            gain = (before - spot.score) / max(min(rest, abs(1 - rest)), 1e-12)
            stalled = 0 if gain > 0.002 else stalled + 1
            if stalled > 3 or spot.score < 0 or before == UNDECIDED == spot.score:
                return

    def _try(self, spot: Spot, coordinates: list[float], reach: float) -> float:
        """The score at `coordinates`, to which the spot moves if that is lower."""
        clamped = [max(-reach, min(reach, u)) for u in coordinates]
        score = self.score(self.point(Spot(spot.axes, clamped)))
        if score < spot.score:
            spot.coordinates, spot.score = clamped, score
        return score

    def _improve(self, spot: Spot, k: int, step: float, reach: float) -> float:
        """Move along one axis, and return the step to take next time."""
        base, here = spot.coordinates, spot.score

        def at(offset: float) -> float:
            return self._try(spot, [*base[:k], base[k] + offset, *base[k + 1 :]], reach)

        if (ahead := at(step)) < here:
            return step * 2.5
        if (behind := at(-step)) < here:
            return step * -2.5
        curvature = ahead + behind - 2 * here
        if not curvature > 0:
            return step * 3 if abs(step) < reach else step  # a plateau
        if max(ahead, behind) < here + 1:  # no wall on either side, so fit a parabola
            offset = step * (behind - ahead) / (2 * curvature)
            if at(offset) < here:
                return math.copysign(max(abs(offset), abs(step) / 30), offset)
        return step * 0.25
