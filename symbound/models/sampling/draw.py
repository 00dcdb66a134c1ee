"""Random values of every sort, leaning towards the corners where false claims break."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import product

from flint import fmpq

from symbound.kernel.sorts import BOOL, INT, REAL, Sort
from symbound.models.evaluation.evaluate import Evaluator
from symbound.models.evaluation.values import Closure, Discrete, Listed, Lookup, Seq, is_flat
from symbound.models.sampling.random_functions import FormulaBuilder
from symbound.numeric.rigorous import Number, rational
from symbound.numeric.truth import FALSE, TRUE, Value

_HALF = fmpq(1, 2)
_PALETTES: list[list[Number]] = [
    *[[0, 1], [-1, 1]] * 3,
    [-1, 0, 1],
    [0, 0, 0, 1],
    [0, _HALF, 1],
    [0, 1, 2],
    [-2, -1, 0, 1, 2, 3],
    [fmpq(k, 4) for k in range(-4, 5)],
    [fmpq(k, 10) for k in range(11)],
    [],  # no palette: any scalar
]
_SIMPLE: list[Number] = [0, 1, 1, -1, 2, -2, _HALF, -_HALF, 3, fmpq(1, 4), fmpq(3, 2), fmpq(1, 10)]
_LARGEST_CUBE = 256


@dataclass(eq=False)
class Drawer:
    """Draws the values of one model. They share a palette, so that extremes coincide."""

    context: Evaluator
    random: random.Random
    length: int = 3  # of sequences
    largest_set: int = 5
    cube: float = 0.15  # the chance that a set is all the corners of a cube
    numerals: Sequence[Number] = ()  # those of the statement

    def __post_init__(self) -> None:
        self.palette = self.random.choice(_PALETTES)
        if self.numerals and self.random.random() < 0.15:
            self.palette = [self.random.choice([0, *self.numerals]), self.scalar()]
        elif self.random.random() < 0.15:
            factor = self.magnitude()
            self.palette = [factor * entry for entry in self.palette]

    def magnitude(self) -> Number:
        """Log-uniform, with one or two significant digits."""
        reach = self.random.choice((1, 1, 2, 3, 6))
        digits = self.random.randint(1, 9) if self.random.random() < 0.6 else None
        mantissa = Fraction(digits) if digits else Fraction(self.random.randint(10, 99), 10)
        return rational(mantissa * Fraction(10) ** self.random.randint(-reach, reach - 1))

    def scalar(self) -> Number:
        chance = self.random.random()
        if chance < 0.4:
            return self.random.choice(_SIMPLE)
        if chance < 0.47 and self.numerals:
            return self.random.choice(self.numerals)
        return self.magnitude() * self.random.choice((1, 1, -1))

    def entry(self) -> Number:
        return self.random.choice(self.palette) if self.palette else self.scalar()

    def value(self, sort: Sort) -> Value:
        self.context.spend(1)
        pick = self.random
        if sort is REAL:
            return self.entry()
        if sort is INT:
            return (
                pick.randint(1, max(1, self.length)) if pick.random() < 0.8 else pick.randint(-2, 9)
            )
        if sort is BOOL:
            return pick.choice((FALSE, TRUE))
        if sort.is_variable:
            return pick.randrange(self.context.sizes.get(sort, 2))
        if sort.is_a("*"):
            return tuple(map(self.value, sort.args))
        if sort.is_a("set"):
            return self._set(sort.args[0])
        if sort.is_a("dist"):
            return self._distribution(sort.args[0])
        return self._sequence(sort.args[0]) if sort.is_a("seq") else self._function(sort)

    def _sequence(self, sort: Sort) -> Seq:
        indices, chance = range(1, self.length + 1), self.random.random()
        space = self.context.keys(sort)
        if chance < (0.5 if sort.is_a("dist") else 0.1) or (self.length > 16 and sort.is_a("dist")):
            entries = dict.fromkeys(indices, self.value(sort))
        elif space and chance < 0.5:  # as varied as it can be
            entries = {i: space[(i - 1) % len(space)] for i in indices}
        elif sort.is_a("*") and sort.args[0].is_variable and chance < 0.5 and self.length <= 16:
            size = self.context.sizes.get(sort.args[0], 2)
            entries = {i: ((i - 1) % size, self.value(sort.args[1])) for i in indices}
        elif self.length > 16:  # two long runs, so that coordinates can be counted
            runs = (self.value(sort), self.value(sort))
            entries = {i: runs[2 * i > self.length] for i in indices}
        else:
            entries = {i: self.value(sort) for i in indices}
        return Seq(entries, self.context.blank(sort), self)

    def _function(self, sort: Sort) -> Value:
        domain, result = sort.args
        keys = self.context.keys(domain)
        if domain is INT and self.random.random() < 0.6:
            keys = list(range(-1, min(self.length, 16) + 3))
        if keys is None:
            builder = FormulaBuilder(self.random, self.length, self.value)
            term, scale = builder.formula(sort, self.scalar)
            return Closure(term, builder.parameters, self.context.run, scale, self)
        if is_flat(domain) and self.random.random() < self.cube:
            rows = self.corners(result)
            if rows:
                entries = {key: rows[k % len(rows)] for k, key in enumerate(keys)}
                return Lookup(entries, rows[0], self)
        return Lookup({key: self.value(result) for key in keys}, self.value(result), self)

    def corners(self, sort: Sort, whole: bool = False) -> list[Value] | None:
        """The vertices of a cube, or its axes, among the vectors or functions of this sort."""
        if not sort.args or sort.args[-1] is not REAL:
            return None
        keys = self.context.keys(sort.args[0]) if sort.is_function else None
        if sort.is_a("seq"):
            keys = list(range(1, self.length + 1))
        if not keys or len(keys) > 16:
            return None
        low, high = (min(self.palette), max(self.palette)) if self.palette else (-1, 1)
        rows: list[Sequence[Number]]
        if 2 ** len(keys) <= min(_LARGEST_CUBE, 2**self.largest_set * 8) and (
            whole or self.random.random() < 0.75
        ):
            rows = list(product((low, high), repeat=len(keys)))
        else:
            low, high = self.random.choice(((low, high), (high, low)))
            rows = [[high if other == key else low for other in keys] for key in keys]
        self.context.spend(len(rows) * len(keys))
        tables = [dict(zip(keys, row, strict=True)) for row in rows]
        if sort.is_a("seq"):
            return [Seq(entries, self.context.blank(REAL), self) for entries in tables]
        return [Lookup(entries, low, self) for entries in tables]

    def _set(self, sort: Sort) -> Listed:
        pick = self.random
        if pick.random() < 0.06:
            return Listed([], owner=self)
        space = self.context.keys(sort)
        if space is not None:
            density = pick.choice((1, 1, 0.7, 0.4))
            return Listed([x for x in space if pick.random() < density], owner=self)
        corners = self.corners(sort) if pick.random() < self.cube else None
        if corners:
            return Listed(corners, owner=self)
        size = pick.choice((1, 2, 2, 3, pick.randint(1, self.largest_set), self.largest_set))
        return Listed([self.value(sort) for _ in range(size)], owner=self)

    def _distribution(self, sort: Sort) -> Discrete:
        pick = self.random
        points = self.context.keys(sort)
        most = 2 if self.length > 16 else 4
        if points is None or (len(points) > most and not sort.is_variable):
            points = [self.value(sort) for _ in range(pick.choice((1, 2, 2, 2, most)))]
            if sort.is_a("seq") and pick.random() < 0.4:  # coordinates that move together
                indices, blank = range(1, self.length + 1), self.context.blank(sort.args[0])
                points = [
                    Seq(dict.fromkeys(indices, self.value(sort.args[0])), blank) for _ in points
                ]
        chance = pick.random()
        weights = [1 if chance < 0.7 else pick.randint(0, 9) for _ in points]
        if chance > 0.4:
            skew = pick.choice((2, 3, 4, 9, 19, 99)) if chance < 0.7 else pick.randint(1, 9)
            weights[pick.randrange(len(points))] = skew
        total = sum(weights)
        return Discrete([(x, fmpq(w, total)) for x, w in zip(points, weights, strict=True) if w])
