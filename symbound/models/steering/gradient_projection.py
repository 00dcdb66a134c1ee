"""Moving all the real numbers of a model at once, downhill along the edge of its assumptions.

Where equations and bounds tie many numbers together, a change to one of them mostly leads nowhere.
This is the gradient projection method, in floats. What it ends on is still to be made exact.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from random import Random
from typing import Any

import numpy as np
from flint import fmpq

from symbound.kernel import symbols as s
from symbound.kernel.sorts import REAL, Sort
from symbound.kernel.terms import Var
from symbound.models.evaluation.values import Discrete, Sparse, parts_of, with_parts
from symbound.models.judge import comparisons
from symbound.models.sampling.search_space import SearchSpace
from symbound.models.steering.distance import Distance, gain
from symbound.numeric.rigorous import Number, approximate
from symbound.numeric.truth import Unknown, Value

Array = Any

_MOST_NUMBERS, _MOST_ROWS, _MOST_STEPS, _CORRECTIONS, _SETBACKS = 60, 200, 30, 4, 4
_DIGITS, _STEP, _TOLERANCE, _LEAST_WEIGHT = 12, 1e-6, 1e-6, 1e-4
_JUMP = 1e4  # a slope so steep is a step, as an indicator has


def _renumbered(sort: Sort, value: Value, new: Callable[[Number, float], Number]) -> Value:
    """Replace each number and weight that is read. `new` is also told the least that it may be."""
    if sort is REAL:
        return new(value, -math.inf)
    if isinstance(value, Discrete):
        value = Discrete.normalised((z, new(w, _LEAST_WEIGHT)) for z, w in value.outcomes)
    parts = parts_of(sort, value)
    count = len(parts) - (isinstance(value, Sparse) and bool(value.entries))
    moved = [_renumbered(*part, new) for part in parts[:count]]
    return with_parts(value, moved + [default for _, default in parts[count:]])


def _moderate(x: Number) -> float:
    if not abs(near := approximate(x)) < 1e30:
        raise Unknown("a number is too large")
    return near


def _nearest(x: float, digits: int) -> Number:
    if abs(x) < (_TOLERANCE / 10 if digits < _DIGITS else 1e-30):
        return 0
    unit = fmpq(10) ** (math.floor(math.log10(abs(x))) + 1 - digits)
    return round(x / float(unit)) * unit


class Slide:
    """Starts from the model in the evaluator. Raises `Unknown` if that is too large."""

    def __init__(
        self, problem: SearchSpace, measure: Distance, variables: list[Var], pick: Random
    ) -> None:
        self.problem, self.measure, self.random = problem, measure, pick
        self.evaluator, self.noise = measure.evaluator, pick.choice((0, 0.02, 0.1, 0.3))
        self.start = {x: self.evaluator.values[x] for x in variables}
        self.exact: list[Number] = []
        self.places: dict[Var, slice] = {}
        self.floors: list[float] = []
        for x, value in self.start.items():
            first = len(self.exact)
            _renumbered(x.sort, value, self._note)
            self.places[x] = slice(first, len(self.exact))
        self.first: Array = np.array([*map(_moderate, self.exact)])
        if not 0 < len(self.first) <= _MOST_NUMBERS:
            raise Unknown("there are no numbers to move, or too many")
        self.point = self._loaded = self.first
        self.moves, self.distance = np.ones(len(self.first), bool), math.inf
        self._unread: dict[object, set[int]] = {}  # by each comparison, and by the claim

    def _note(self, number: Number, least: float) -> Number:
        self.exact.append(number)
        self.floors.append(least)
        return number

    def run(self, work: float) -> None:
        """Go on until the claim fails, or little is gained. A good gain earns more work."""
        budget, reach, setbacks = self.evaluator.budget, 0.5, 0
        if self.noise:  # a drawn model is often at a saddle, or on a plateau
            shifts = np.array([self.random.gauss(0, self.noise) for _ in self.first])
            self.point = np.maximum(self.point + shifts * self._scales(), self.floors)
        limit = budget.spent + work
        self._linearise()
        best = self.distance, self.point
        for _ in range(_MOST_STEPS):
            if self.distance == 0 or setbacks == _SETBACKS or budget.spent > limit:
                break
            point, is_met = self._projected(reach)
            is_nearer = is_met and self.measure.of(self.problem.claim) < self.distance
            if not (is_nearer or self.distance == math.inf):
                setbacks, reach = setbacks + 1, reach / 3
                continue
            self.point, spent = point, budget.spent
            self._linearise()
            reach = min(2 * reach, 2) if is_met else reach / 2
            gained = gain(best[0], self.distance) if self.distance < best[0] else 0
            setbacks = 0 if gained > 0.005 else setbacks + is_met
            limit += (budget.spent - spent) * (gained > 0.03)
            best = (self.distance, point) if gained else best
        if best[0] < self.distance:
            self.point = best[1]
            self._linearise()

    def endings(self) -> Iterator[None]:
        """Before each yield, load short numbers near the last point, with some room in bounds."""
        for margin, digits in ((1e-2, 3), (1e-3, 4), (0, 5))[(self.distance > 0) :]:
            self._load(self._projected(0, margin)[0], digits)
            yield

    def _load(self, point: Array, digits: int = _DIGITS) -> None:
        for x, place in self.places.items():
            if digits < _DIGITS or (point[place] != self._loaded[place]).any():
                self.evaluator.spend(3 * (place.stop - place.start))
                moved = zip(
                    point[place].tolist(), self.first[place], self.exact[place], strict=True
                )
                numbers = (
                    old if new == near else _nearest(new, digits) for new, near, old in moved
                )
                value = _renumbered(x.sort, self.start[x], lambda *_, rest=numbers: next(rest))
                self.evaluator.values[x] = value
        self._loaded = point * math.nan if digits < _DIGITS else point

    def _gaps(self, point: Array, rows: Iterable[int]) -> Array:
        """The right side less the left, of each assumed comparison. Only the `rows` are renewed."""
        self._load(point)
        gaps = self.gaps.copy()
        for k in rows:
            gaps[k] = _moderate(self.evaluator.of(*self.rows[k]))
        return gaps

    def _scales(self) -> Array:
        """How far each number is expected to move: by its own size, and that of its table."""
        scales = abs(self.point)
        for x, place in self.places.items():
            most = scales[place].max(initial=0)
            scales[place] += most / 4 * bool(x.sort.args) if most > 1e-9 else 0.1
        return scales

    def _linearise(self) -> None:
        """Slopes are in units of the scales, and each row of them is then given length 1."""
        point, claim = self.point, self.problem.claim
        self._load(point)
        clauses = [c.term for c in self.problem.clauses if c.term.free & self.start.keys()]
        found = (row for term in clauses for row in comparisons(self.evaluator, term))
        rows = [row for row in islice(found, _MOST_ROWS) if row.left is not None]
        self.rows = [(s.SUB(*row.term.args[::-1]), row.bindings) for row in rows]
        self.gaps: Array = np.array([_moderate(r.right) - _moderate(r.left) for r in rows])
        self.scales, here = self._scales(), self.measure.of(claim)
        slopes, downhill = np.zeros((len(rows), len(point))), np.zeros(len(point))
        names = [*((row.term, *row.bindings.values()) for row in rows), claim]
        unread = [self._unread.get(name, ()) for name in names]
        for x, place in self.places.items():
            reading = [j for j, row in enumerate(rows) if x in row.term.free or row.bindings]
            for k in np.flatnonzero(self.moves[place]) + place.start:
                step, there = self.random.choice((_STEP, -_STEP)), point.copy()
                there[k] += step * self.scales[k]
                renewed = [j for j in reading if k not in unread[j]]
                is_claimed = x in claim.free and k not in unread[-1]
                if renewed or is_claimed:
                    slopes[:, k] = (self._gaps(there, renewed) - self.gaps) / step
                    downhill[k] = (here - self.measure.of(claim)) / step if is_claimed else 0
        if self.noise and not self._unread:  # away from special points, one look shows it
            known = zip(names, (*slopes, downhill), strict=True)
            self._unread = {name: {*np.flatnonzero(row == 0)} for name, row in known if row.any()}
        self.moves &= abs(downhill) < _JUMP
        slopes, downhill = slopes * self.moves, np.where(self.moves, downhill, 0)
        lengths = np.linalg.norm(slopes, axis=1)
        self.units = np.divide(1, lengths, out=0 * lengths, where=lengths > 1e-9)
        self.slopes = slopes * self.units[:, None]
        self.downhill = downhill / (np.linalg.norm(downhill) or 1)
        self.is_equation, is_strict = (
            np.array([row.term.symbol is symbol for row in rows], bool) for symbol in (s.EQ, s.LT)
        )
        # A strict bound may be approached, but by no more than most of the way in one step.
        self.least = is_strict * np.maximum(self.gaps * self.units / 4, 10 * _TOLERANCE)
        self.distance = here if self._is_met(self.gaps * self.units / 10) else math.inf

    def _is_met(self, gaps: Array) -> bool:
        return bool((np.where(self.is_equation, abs(gaps), -gaps) < _TOLERANCE).all())

    def _projected(self, reach: float, margin: float = 0) -> tuple[Array, bool]:
        """Go so far downhill, then back to what is assumed. Load that, and say if it got there."""
        point, gaps, equal = self.point, self.gaps * self.units, self.is_equation
        normals, aim = np.vstack([self.slopes, -self.slopes[equal]]), reach * self.downhill
        least = np.maximum(self.least, margin * (self.gaps != 0)) * ~equal
        for _ in range(_CORRECTIONS):
            room = np.concatenate([gaps - least, -gaps[equal]]) + normals @ aim
            self.evaluator.spend(100 + normals.size // 4)
            step, aim = np.clip(aim + _shortest(normals, -room), -9, 9), 0 * aim
            point = np.maximum(point + step * self.scales, self.floors)
            if self._is_met(gaps := self._gaps(point, range(len(gaps))) * self.units):
                return point, True
        return point, False


def _shortest(normals: Array, needs: Array) -> Array:
    """About the shortest d with `normals @ d >= needs`, by adding the worst broken row in turn."""
    step, active = np.zeros(normals.shape[1]), list[int]()
    for _ in range(2 * len(step) if len(needs) else 0):
        lacks = needs - normals @ step
        lacks[active] = 0
        if not lacks.max() > _TOLERANCE / 10:
            break
        active.append(int(lacks.argmax()))
        while active:
            rows = normals[active]
            forces = np.linalg.solve(rows @ rows.T + 1e-11 * np.eye(len(active)), needs[active])
            step = forces @ rows
            if forces.min() >= 0:
                break
            del active[forces.argmin()]
    return step
