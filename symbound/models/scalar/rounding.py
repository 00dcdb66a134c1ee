"""From a point where a goal seems met to a rational one, and from that to a simpler one."""

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import islice

from flint import arb, ctx

from symbound.kernel.sorts import INT
from symbound.kernel.terms import Var
from symbound.models.scalar.charts import Space, Spot
from symbound.models.scalar.slack import NAN, Point
from symbound.models.scalar.witness import Values
from symbound.numeric.rationals import cost, magnitude, roundings, simplest
from symbound.numeric.rigorous import fraction
from symbound.numeric.truth import Undefined, Unknown

_PINS = 5  # simple values tried for one variable while the others adjust
_PIN_CYCLES = 8
_MOST_BITS = 60_000  # a witness must be short enough to compute with exactly


def ball(value: Fraction) -> arb:
    top = arb(value.numerator)
    return top if value.denominator == 1 else top / value.denominator


def point_at(space: Space, values: Values) -> Point:
    return [ball(values[x]) for x in space.variables]


def _exact(value: arb) -> Fraction | None:
    try:
        exact = fraction(value) if value.is_finite() else None
    except Unknown:
        return None
    return exact if not exact or abs(magnitude(exact)) * math.log2(10) < _MOST_BITS else None


def simple_values(space: Space, x: Var) -> Iterator[Fraction]:
    """The values that the constraints on x alone allow, the simplest first."""
    whole, point = x.sort is INT, [NAN] * len(space.variables)
    position = space.compiler.positions[x]
    checks = [slack for slack, free in space.constraints if free == {x}]
    fixed = [_exact(code(point)) for code, free, _, _ in space.anchors(x) if not free]
    near = {
        Fraction(round(value) + step) if whole else value.limit_denominator(10**12)
        for value in fixed
        if value is not None
        for step in (-1, 0, 1)
    }
    # A bound such as m >= 2050 or x <= 0.001 is worth trying early, however it is written.
    usual = simplest(whole)
    for value in dict.fromkeys([*usual[:8], *sorted(near, key=lambda v: (cost(v), v)), *usual]):
        point[position] = ball(value)
        try:
            if all(slack(point) < 0 for slack in checks):
                yield value
        except Undefined:
            continue


def pin_simple(space: Space, spot: Spot, reach: float) -> Iterator[None]:
    """Give as many variables as possible a very simple value, moving the others to make up."""
    for k, axis in enumerate(spot.axes):
        values = list(islice(simple_values(space, space.variables[axis.position]), _PINS))
        present = _exact(space.point(spot)[axis.position])
        if present and abs(size := magnitude(present)) > 2:
            sign = 1 if present > 0 else -1
            values += [sign * Fraction(10) ** (size * k // 4) for k in (1, 2, 3, 4)]
        for value in values:
            trial = _with_value(space, spot, k, value)
            if trial.score >= 0:
                yield from space.descend(trial, reach, _PIN_CYCLES)
            yield
            if trial.score < 0:
                spot.axes, spot.coordinates = trial.axes, trial.coordinates
                break


def _with_value(space: Space, spot: Spot, k: int, value: Fraction) -> Spot:
    axes = [*spot.axes[:k], spot.axes[k].pinned(ball(value)), *spot.axes[k + 1 :]]
    trial = Spot(axes, spot.coordinates)
    trial.score = space.score(space.point(trial))
    return trial


def rationalise(space: Space, spot: Spot, most_digits: int = 0) -> Values | None:
    """Round each variable in turn, as coarsely as keeps the goal met. Later ones follow it."""
    values: dict[Var, Fraction] = {}
    for k, axis in enumerate(spot.axes):
        exact = _exact(space.point(spot)[axis.position])
        if exact is None:
            return None
        for value in roundings(exact, axis.whole, most_digits or min(ctx.prec // 4, 120)):
            trial = _with_value(space, spot, k, value)
            if trial.score < 0:
                break
        else:
            return None
        spot, values[space.variables[axis.position]] = trial, value
    return {x: values[x] for x in space.variables}


def simplest_nearby(space: Space, spot: Spot) -> Values | None:
    """The simple point that a descent may have been heading for: a case of equality."""
    values: dict[Var, Fraction] = {}
    spot = Spot(list(spot.axes), spot.coordinates)
    for k, axis in enumerate(spot.axes):
        exact = _exact(space.point(spot)[axis.position])
        if exact is None:
            return None
        value = exact.limit_denominator(10_000)
        values[space.variables[axis.position]] = value
        spot.axes[k] = axis.pinned(ball(value))
    return {x: values[x] for x in space.variables}


def simpler(space: Space, x: Var, value: Fraction) -> list[Fraction]:
    """Values to try in place of `value`, all simpler than it, the simplest first."""
    whole = x.sort is INT
    found = set(islice(simple_values(space, x), 300 if whole else 60))
    if value:
        found.update(roundings(value, whole))
        size, sign = magnitude(value), 1 if value > 0 else -1
        exponents = {size * k // 24 for k in range(1, 37)} | {-(-size // 10) * 10, size // 10 * 10}
        found.update(sign * Fraction(10) ** k for k in exponents if abs(k) < 18_000)
    kept = [v for v in found if cost(v) < cost(value) and (v.denominator == 1 or not whole)]
    return sorted(kept, key=lambda v: (cost(v), v))
