"""From a point where a goal seems met to a rational one, and from that to a simpler one."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import chain, islice

from flint import arb, ctx

from symbound.kernel.sorts import INT
from symbound.kernel.terms import Var
from symbound.models.scalar.charts import Space, Spot
from symbound.models.scalar.slack import all_hold
from symbound.models.scalar.witness import Values
from symbound.numeric.quick import UNDEFINED, ball
from symbound.numeric.rationals import cost, magnitude, roundings, simplest
from symbound.numeric.rigorous import fraction
from symbound.numeric.truth import Unknown

_PINS = 5  # simple values tried for one variable while the others adjust
_PIN_CYCLES = 8
_MOST_BITS = 60_000  # a witness must be short enough to compute with exactly


def _exact(value: arb) -> Fraction | None:
    try:
        exact = fraction(value) if value.is_finite() else None
    except Unknown:
        return None
    return exact if not exact or abs(magnitude(exact)) * math.log2(10) < _MOST_BITS else None


def simple_values(space: Space, x: Var) -> Iterator[Fraction]:
    """The values that the constraints on x alone allow, the simplest first."""
    whole, point = x.sort is INT, [UNDEFINED] * len(space.variables)
    position = space.compiler.positions[x]
    checks = [slack for slack, free in space.constraints if free == {x}]
    fixed = [space.compiler.value(a.term)(point) for a in space.anchors(x) if not a.term.free]
    near = {
        Fraction(round(value) + step) if whole else value.limit_denominator(10**12)
        for value in map(_exact, fixed)
        if value is not None
        for step in (-1, 0, 1)
    }
    # A bound such as m >= 2050 or x <= 0.001 is worth trying early, however it is written.
    usual = simplest(whole)
    early = list(dict.fromkeys([*usual[:8], *sorted(near, key=lambda v: (cost(v), v))]))
    for value in chain(early, (v for v in usual[8:] if v not in near)):
        point[position] = ball(value)
        if all_hold(checks, point):
            yield value


def pin_simple(space: Space, spot: Spot, reach: float) -> Iterator[None]:
    """Give as many variables as possible a very simple value, moving the others to make up."""
    for k, axis in enumerate(spot.axes):
        values = list(islice(simple_values(space, space.variables[axis.position]), _PINS))
        present = _exact(space.point(spot)[axis.position])
        if present and abs(size := magnitude(present)) > 2:
            sign = 1 if present > 0 else -1
            values += [sign * Fraction(10) ** (size * k // 4) for k in (1, 2, 3, 4)]
        for value in values:
            trial = _pinned(spot, k, value)
            trial.score = space.score(space.point(trial))
            if trial.score >= 0:
                yield from space.descend(trial, reach, _PIN_CYCLES)
            yield
            if trial.score < 0:
                spot.axes, spot.coordinates = trial.axes, trial.coordinates
                break


def _pinned(spot: Spot, k: int, value: Fraction) -> Spot:
    """The spot with one axis fixed at a value."""
    fixed = ball(value)
    axis = replace(spot.axes[k], anchor=lambda _: fixed, side=0)
    return Spot([*spot.axes[:k], axis, *spot.axes[k + 1 :]], spot.coordinates)


def rationalise(space: Space, spot: Spot, most_digits: int = 0) -> Values | None:
    """Round each variable in turn, as coarsely as keeps the goal met."""

    def coarsest(spot: Spot, k: int, exact: Fraction) -> Fraction | None:
        near = roundings(exact, spot.axes[k].whole, most_digits or min(ctx.prec // 4, 120))
        return next((v for v in near if space.score(space.point(_pinned(spot, k, v))) < 0), None)

    return _rounded(space, spot, coarsest)


def simplest_nearby(space: Space, spot: Spot) -> Values | None:
    """The simple point that a descent may have been heading for: a case of equality."""
    return _rounded(space, spot, lambda _, __, exact: exact.limit_denominator(10_000))


def _rounded(
    space: Space, spot: Spot, choose: Callable[[Spot, int, Fraction], Fraction | None]
) -> Values | None:
    """Fix each axis in turn at a rational that is chosen near its value. Later ones follow it."""
    values: dict[Var, Fraction] = {}
    for k, axis in enumerate(spot.axes):
        exact = _exact(space.point(spot)[axis.position])
        if exact is None or (value := choose(spot, k, exact)) is None:
            return None
        spot, values[space.variables[axis.position]] = _pinned(spot, k, value), value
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
