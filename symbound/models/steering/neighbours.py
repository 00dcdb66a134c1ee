"""Small random changes to a model: in one number, one member, one weight, or one size."""

import math
from dataclasses import replace

from flint import arb

from symbound.kernel.sorts import INT, REAL, Sort
from symbound.kernel.terms import Var
from symbound.models.evaluation import sets
from symbound.models.evaluation.partitions import likeness
from symbound.models.evaluation.values import (
    Closure,
    Discrete,
    Listed,
    Sparse,
    is_flat,
    mapped,
    parts_of,
    with_parts,
)
from symbound.models.sampling.assumed_clauses import Limits
from symbound.models.sampling.draw import Extents
from symbound.models.sampling.generate import Generator
from symbound.models.sampling.places import rounded
from symbound.models.sampling.random_functions import CANDIDATE, LENGTH
from symbound.models.sampling.search_space import Model
from symbound.models.shrink import without_atom
from symbound.models.steering.payoffs import Payoffs
from symbound.models.steering.resizing import Resizing, with_twin
from symbound.numeric.rigorous import EXACT, Number, approximate
from symbound.numeric.truth import Value

_MOST_ATOMS, _LARGEST_INTEGER, _LONGEST = 32, 20_000, 400
_NO_LIMITS = Limits()


class Neighbours:
    """What it does not change stays the same object, so that what was computed from it is kept."""

    def __init__(self, generator: Generator, payoffs: Payoffs) -> None:
        self.generator, self.problem, self.random = generator, generator.problem, generator.random
        problem, self.drawer = generator.problem, generator.drawer
        self.sorts = [sort for sort in problem.sorts if sort not in problem.fixed.types]
        self.integers = [x for x in problem.drawn if x.sort is INT]
        varied = [x for x in problem.drawn if x not in generator.slopes]
        self.payoffs, self.varied = payoffs, varied
        self._floors = generator.floors
        self.held: set[Var | Sort] = set()  # the sizes that may not fall
        self._choices: list[Var | Sort] = [*varied, *self.sorts]
        self._weights = [2.0 if x.sort.args and x not in problem.built else 1 for x in varied]
        self._weights += [0.6] * len(self.sorts)
        values, length = generator.evaluator.values, self.drawer.length
        self._length = next((x for x in self.integers if 0 <= length - values[x] <= 1), None)
        self._rising: list[Var | Sort] = [
            *self.integers,
            *self.sorts,
        ]  # the sizes that a leap may raise
        self.is_discrete = self.random.random() < (0.8 if problem.palettes else 0.4)
        self.likes_ends = self.is_discrete and self.random.random() < 0.7
        self.limits = _NO_LIMITS  # of the variable that is being changed

    def hold_sizes(self) -> None:
        self.held = {*self.integers, *self.sorts}

    def choose_direction(self) -> None:
        """From now on only one or two sizes are raised, so that there is work to take them far."""
        count = min(len(self._rising), self.random.choice((1, 1, 2)))
        chosen = self.random.sample(self._rising, count)
        for k, x in enumerate(self._choices):
            self._weights[k] /= 8 if x in self._rising and x not in chosen else 1
        self._rising = chosen

    def follow(self, model: Model) -> None:
        """Draw sequences, and functions of them, at the length that this model has."""
        if self._length:
            length = min(max(1, model.values[self._length]), _LONGEST)
            self.drawer.length = self.generator.drawer.length = length

    def near(self, model: Model) -> tuple[Model, Var | None]:
        """Another model, and the variable that was changed, unless a type was."""
        pick, x = self.random, self.payoffs.choose(self._choices, self._weights)
        if isinstance(x, Sort):
            if (
                model.sizes[x] > max(2, self._floors.get(x, 2))
                and x not in self.held
                and pick.random() < 0.55
            ):
                return without_atom(model, x, *pick.sample(range(model.sizes[x]), 2)), None
            return self._with_atoms(model, x, 1), None
        old = model.values[x]
        if x.sort is INT:
            return self._resized(model, x, self._scalar(x, old)), x
        new = self._scalar(x, old) if x.sort is REAL else self._table(x, old)
        return replace(model, values=model.values | {x: new}), x

    def larger(self, model: Model) -> tuple[Model, Var | None]:
        """As `near`, with one of its sizes raised, if it has any."""
        pick = self.random
        if not self._rising:
            return self.near(model)
        x, growth = pick.choice(self._rising), pick.choice((0, 0.5, 1, 1))
        self.held.add(x)
        if isinstance(x, Sort):
            return self._with_atoms(model, x, max(1, int(growth * model.sizes[x] / 2))), None
        old = model.values[x]
        new = min(old + max(1, int(growth * min(old, _LARGEST_INTEGER))), _LARGEST_INTEGER)
        return self._resized(model, x, new if self.problem.limits[x].admit(new) else old), x

    def _with_atoms(self, model: Model, sort: Sort, count: int) -> Model:
        shares = self.random.random() < 0.5
        for _ in range(min(count, _MOST_ATOMS - model.sizes[sort])):
            model = with_twin(model, sort, self.random.randrange(model.sizes[sort]), shares)
        return model

    def _resized(self, model: Model, x: Var, new: int) -> Model:
        pick, problem, evaluator = self.random, self.problem, self.generator.evaluator
        old, values = model.values[x], model.values | {x: new}
        if not (0 < old < 1e9 and new > 0) or old == new:
            return model if old == new else replace(model, values=values)
        resizing, chance = Resizing(pick, old, new), pick.choice((0, 0.4, 0.8))
        for y in problem.drawn:
            if y is not x and pick.random() < chance:
                values[y] = self._in_proportion(y, values[y], new / old)
        tables = [y for y in problem.drawn if y.sort.args]
        before = [problem.extents(evaluator, y) for y in tables]
        evaluator.values |= values
        for y, extents in zip(tables, before, strict=True):
            values[y] = resizing.of(y.sort, values[y], extents, problem.extents(evaluator, y))
        return replace(model, values=values)

    def _in_proportion(self, y: Var, value: Value, growth: float) -> Value:
        """A position goes with the length. A deviation, a bias or a small chance, with a power."""
        factor = growth ** self.random.choice((-1, -1, -0.5, -0.5, 0.5, 1))
        if y.sort is INT and 1 < value < _LARGEST_INTEGER:
            start = self.random.randrange(2)
            moved = round((value - start) * growth) + start
            return moved if self.problem.limits[y].admit(moved) else value
        if y.sort is REAL and 1e-6 < abs(approximate(value)) < 1e6:
            return rounded(arb(approximate(value) * factor), False)
        if isinstance(value, Discrete):
            weights = [approximate(weight) for _, weight in value.outcomes]
            if min(weights) > max(weights) * self.random.random():
                weights = [(weight / max(weights)) ** min(growth**-0.5, 4) for weight in weights]
            else:
                weights[weights.index(min(weights))] *= factor
            return _with_weights([z for z, _ in value.outcomes], weights)
        return value

    def _scalar(self, x: Var, old: Number) -> Number:
        pick, limits = self.random, self.problem.limits[x]
        poles = [end for end in limits.excluded if end]  # a discount matters by how near it is to 1
        for _ in range(6):
            if x.sort is REAL and poles and pick.random() < 0.4:
                new = poles[-1] + self._real(old - poles[-1])
            elif x.sort is REAL:
                new = self._real(old)
            else:
                scaled = round(approximate(old) * 2 ** pick.uniform(-1, 1.5)) if old < 1e9 else 1
                new = min(pick.choice((old - 1, old + 1, scaled, scaled)), _LARGEST_INTEGER)
            may_fall = x not in self.held and new >= self._floors.get(x, new)
            if limits.admit(new) and new != old and (may_fall or new > old):
                return new
            if x.sort is REAL and (edge := limits.nearest(new)) != old:
                return edge
        return old

    def _table(self, x: Var, old: Value) -> Value:
        pick, self.limits = self.random, self.problem.limits[x]
        with self.drawer.within(self.limits):
            if pick.random() < 0.04 and x.sort.args:
                return self._rescaled(x.sort, old)
            is_matrix = bool(x.sort.args) and x.sort.args[-1].args[-1:] == (REAL,)
            if is_matrix and _is_symmetric(old) and pick.random() < 0.5:
                return self._congruent(old)
            extents = self.problem.extents(self.generator.evaluator, x)
            return self._changed(x.sort, old, extents, x)

    def _congruent(self, matrix: Sparse) -> Value:
        """Add a multiple of one row to another, and likewise the columns. A kernel stays one."""
        pick, rows = self.random, {i: dict(row.entries) for i, row in matrix.entries.items()}
        i, j = pick.choice(list(rows)), pick.choice(list(rows))
        factor = pick.choice((1, -1)) * rounded(arb(10 ** pick.uniform(-1.2, 0.2)), False, 1)
        rows[i] = {k: x + factor * rows[j][k] for k, x in rows[i].items()}
        for row in rows.values():
            row[i] += factor * row[j]
        changed = {k: replace(old, entries=rows[k]) for k, old in matrix.entries.items()}
        return replace(matrix, entries=changed)

    def _rescaled(self, sort: Sort, value: Value) -> Value:
        """All its numbers are multiplied by one factor, or mirrored."""
        factor, shift, limits = rounded(arb(self._factor()), False, 2), 0, self.limits
        if self.is_discrete or self.random.random() < 0.3:
            ends = limits.choices or [limits.low, limits.high]
            factor, shift = -1, 0 if None in ends else min(ends) + max(ends)

        def step(sort: Sort, part: Value) -> Value:
            return limits.nearest(rounded(shift + part * factor, False)) if sort is REAL else part

        return mapped(step, sort, value)

    def _factor(self) -> float:
        return math.exp(self.random.gauss(0, 1) * 10 ** self.random.uniform(-1.7, 0.1))

    def _real(self, old: Number) -> Number:
        chance, near = self.random.random(), approximate(old)
        if chance < 0.25 or not abs(near) < 1e6:
            return self.random.choice((self.drawer.entry(), self.drawer.entry(), 0, 1, -old))
        new = near * self._factor() if near and chance < 0.8 else near + math.log(self._factor())
        return rounded(arb(new), False, self.random.choice((2, 3, 3))) if abs(new) > 1e-6 else 0

    def _entry(self, old: Number) -> Number:
        limits, palette = self.limits, self.drawer.palette
        if self.likes_ends and limits.low is not None and limits.high is not None:
            palette = [limits.low, limits.high]
        others = [x for x in map(limits.nearest, limits.choices or palette) if x != old]
        if others and (limits.choices or (self.is_discrete and self.random.random() < 0.95)):
            return self.random.choice(others)
        return limits.nearest(self._real(old))

    def _changed(
        self, sort: Sort, value: Value, extents: Extents = (), x: Var | None = None
    ) -> Value:
        """`x` is the variable, if this is all of its value."""
        pick, chance = self.random, self.random.random()
        if sort is REAL:
            return self._entry(value)
        if sort is INT and chance < 0.5:
            return value + pick.choice((-1, 1))
        if sort.is_variable and (size := self.drawer.context.sizes.get(sort, 2)) > 1:
            return (value + pick.randrange(1, size)) % size
        parts = parts_of(sort, value)
        if chance < (0.15 if isinstance(value, Closure) else 0.05) or not parts:
            return self.drawer.value(sort, extents)
        if isinstance(value, Discrete):
            if chance < 0.6 or is_flat(sort.args[0]):
                return self._reweighed(sort.args[0], value)
            if chance < 0.7 and len(parts) < _MOST_ATOMS:
                twin, weight = pick.choice(value.outcomes)
                more = [*value.outcomes, (self._changed(sort.args[0], twin), weight)]
                return Discrete.normalised(more)
        if isinstance(value, Listed) and chance < (1 if is_flat(sort.args[0]) else 0.55):
            return self._other_members(sort.args[0], value.items)
        if not (places := self._places(sort, value, extents, x)):
            return self.drawer.value(sort, extents)
        k, old = pick.choice(places), [part for _, part in parts]
        is_table = isinstance(value, Sparse)
        if isinstance(value, Closure) and parts[k][0] is REAL:  # a knot, or a slope
            new = self._real(old[k])
        elif pick.random() < 0.15 and (is_table or isinstance(value, Listed)):
            j = pick.choice(places)
            new, old[j] = old[j], old[k] if pick.random() < 0.5 else old[j]
        else:
            new = self._changed(*parts[k], extents[1:] if is_table else ())
        if is_table and not is_flat(sort.args[0]) and len(places) > 2 and pick.random() < 0.35:
            return with_parts(value, self._with_run(old, places, places.index(k), new))
        if pick.random() < (0.8 if parts[k][0].is_a("dist") else 0.2):
            like = likeness(parts[k])  # equal parts often belong together
            places = [j for j in places if likeness(parts[j]) == like]
        else:
            places = []
        for j in (k, *places):
            old[j] = new
        return with_parts(value, old)

    def _places(self, sort: Sort, value: Value, extents: Extents, x: Var | None) -> list[int]:
        """Which of its parts are read, and are not worked out from others."""
        if isinstance(value, Closure):
            return [k for k, y in enumerate(value.parameters) if y.name not in (LENGTH, CANDIDATE)]
        if not isinstance(value, Sparse):
            return list(range(len(parts_of(sort, value))))
        places = list(range(len(value.entries)))
        if value.entries and type(next(iter(value.entries))) is int:
            places.sort(key=list(value.entries).__getitem__)
        keys, read = list(value.entries), extents[0] if extents else None
        if sort.is_function and sort.args[0] is INT and read is None:
            if self.random.random() < 0.2:
                return [*places, len(places)]  # with the default
            read = range(1, self.drawer.context.length() + 1)
        places = [k for k in places if read is None or keys[k] in read] or places
        return [k for k in places if (x, keys[k]) not in self.generator.determined] or places

    def _with_run(self, old: list[Value], places: list[int], k: int, new: Value) -> list[Value]:
        """Put the new entry at each place of a stretch, or at every other one."""
        pick, count = self.random, len(places)
        start, stop = pick.choice(((0, k + 1), (k, count), (k, pick.randint(k + 1, count))))
        between = old[places[k]] if pick.random() < 0.3 else new
        for j in range(start, stop):
            old[places[j]] = between if (j - k) % 2 else new
        return old

    def _other_members(self, sort: Sort, items: list[Value]) -> Listed:
        pick = self.random
        if items and pick.random() < 0.3:
            k = pick.randrange(len(items))
            return Listed(items[:k] + items[k + 1 :])
        if len(items) > 1 and pick.random() < 0.1:  # their order breaks a learner's ties
            return Listed(pick.sample(items, len(items)))
        is_new = not items or pick.random() < 0.5
        more = self.drawer.value(sort) if is_new else self._changed(sort, pick.choice(items))
        return Listed(list(sets.distinct(self.drawer.context, sort, Listed([*items, more]), "")))

    def _reweighed(self, sort: Sort, distribution: Discrete) -> Discrete:
        pick, chance = self.random, self.random.random()
        points, weights = map(list, zip(*distribution.outcomes, strict=True))
        unused = [z for z in self.drawer.context.keys(sort) or () if z not in points]
        k = pick.randrange(len(points))
        if unused and chance < 0.3:
            return Discrete.normalised([*distribution.outcomes, (pick.choice(unused), weights[k])])
        if chance > 0.93:
            return Discrete.normalised((z, 1) for z in points)
        sizes = [approximate(weight) for weight in weights]
        sizes[k] *= 0 if chance > 0.88 and len(points) > 1 else self._factor()
        return _with_weights(points, sizes)


def _is_symmetric(table: Value) -> bool:
    rows = table.entries if isinstance(table, Sparse) else {}
    if len(rows) < 2 or not all(isinstance(row, Sparse) for row in rows.values()):
        return False
    return all(row.entries.keys() == rows.keys() for row in rows.values()) and all(
        type(x) in EXACT and x == rows[j].entries[i]
        for i, row in rows.items()
        for j, x in row.entries.items()
    )


def _with_weights(points: list[Value], odds: list[float]) -> Discrete:
    """A distribution with about these odds, and short weights."""
    shares = [each / sum(odds) for each in odds]
    weights = [rounded(arb(share), False) if share > 1e-7 else 0 for share in shares]
    weights[shares.index(max(shares))] += 1 - sum(weights)
    return Discrete.normalised(zip(points, weights, strict=True))
