"""Random values of every sort, leaning towards the corners where false claims break."""

import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import compress, product

from flint import fmpq

from symbound.kernel.sorts import BOOL, INT, REAL, VEC, Sort
from symbound.kernel.terms import Var
from symbound.models.evaluation.evaluate import Evaluator
from symbound.models.evaluation.values import Closure, Discrete, Listed, Lookup, Seq, is_flat
from symbound.models.sampling import structures
from symbound.models.sampling.assumed_clauses import Limits
from symbound.models.sampling.places import rounded
from symbound.models.sampling.random_functions import FormulaBuilder, SplineBuilder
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

Extents = tuple[range | None, ...]  # the keys of a table on the integers, level by level


def takes_samples(sort: Sort) -> bool:
    return sort.is_function and (sort.args[0].is_a("seq") or takes_samples(sort.args[1]))


@dataclass(eq=False)
class Drawer:
    """Draws the values of one model. They share a palette, so that extremes coincide."""

    context: Evaluator
    random: random.Random
    length: int = 3  # of sequences
    largest_set: int = 5
    cube: float = 0.15  # the chance that a set is all the corners of a cube
    numerals: Sequence[Number] = ()  # those of the statement
    variables: Sequence[Var] = ()  # and those too: a learner may minimise the statement's loss
    # The types whose atoms are the outcomes of some coins, each with its parities to come.
    parities: dict[Sort, Iterator[structures.Bits]] = field(default_factory=dict)
    spiked: set[Sort] = field(default_factory=set)  # types whose first atom is the usual outcome
    curves: bool = False  # whether a function of a number is chosen for how it behaves far out
    horizon: int | None = None  # how much of a sequence a function may look at, if not all
    limits: Limits | None = None  # on the entries of the variable that is being drawn
    is_bold: bool = False  # the first models of a search are not, and keep to the likeliest values

    def __post_init__(self) -> None:
        self.palette = self.random.choice(_PALETTES)
        self.prefers_trees = self.random.random() < 0.6
        self._families: dict[Sort, list[structures.Bits]] = {}  # the latest of each sort
        if self.numerals and self.random.random() < 0.15:
            self.palette = [self.random.choice([0, *self.numerals]), self.scalar()]
        elif self.random.random() < 0.15:
            factor = self.magnitude()
            self.palette = [factor * entry for entry in self.palette]

    def ventures(self, chance: float) -> bool:
        """Whether to make a less usual choice."""
        return self.is_bold and self.random.random() < chance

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
        x = self.random.choice(self.palette) if self.palette else self.scalar()
        if not self.limits or self.limits.admit(x):
            return x
        is_folded = self.limits.admit(folded := abs(x) * fmpq(1) / (1 + abs(x)))
        return (
            rounded(folded, False, 1) if is_folded and not self.palette else self.limits.nearest(x)
        )

    @contextmanager
    def within(self, limits: Limits, is_apart: bool = False) -> Iterator[None]:
        """In the block, entries keep to these limits, and are not all alike for that reason.

        What `is_apart` has a palette of its own, as some witnesses need a value in between.
        """
        before, self.limits = self.palette, limits
        own = self.palette = self.random.choice(_PALETTES[5:-1]) if is_apart else before
        if limits.choices or len(set(map(limits.nearest, own))) == 1 < len(set(own)):
            self.palette = limits.choices or [limits.nearest(-1), limits.nearest(1)]
        try:
            yield
        finally:
            self.palette, self.limits = before, None

    def value(self, sort: Sort, extents: Extents = ()) -> Value:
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
        if sort.is_a("seq"):
            return self._sequence(sort.args[0], extents)
        return self._function(sort, extents)

    def _sequence(self, sort: Sort, extents: Extents) -> Seq:
        indices, chance = (
            (extents and extents[0]) or range(1, self.length + 1),
            self.random.random(),
        )
        space, length, inner = self.context.keys(sort), len(indices), extents[1:]
        size = max([length, *(len(each or ()) for each in inner)])
        if sort is VEC and size <= 8 and indices[0] == 1 and self.random.random() < 0.4:
            self.context.spend(size**2)
            size = size if inner else max(size, self.length)
            rows = structures.matrix(self.random, size, self.entry)
            vectors = [Seq(dict(enumerate(r, 1)), self.context.blank(REAL), self) for r in rows]
            entries: dict[Value, Value] = dict(enumerate(vectors, 1))
        elif chance < (0.5 if sort.is_a("dist") else 0.1) or (length > 16 and sort.is_a("dist")):
            entries = dict.fromkeys(indices, self.value(sort, inner))
        elif space and chance < 0.5:  # as varied as it can be
            entries = {i: space[(i - 1) % len(space)] for i in indices}
        elif sort.is_a("*") and sort.args[0].is_variable and chance < 0.5 and length <= 16:
            size = self.context.sizes.get(sort.args[0], 2)
            entries = {i: ((i - 1) % size, self.value(sort.args[1])) for i in indices}
        else:
            entries = self._entries(sort, indices, inner)
        rest = entries[indices[0]] if sort.is_function else self.context.blank(sort)  # writable
        return Seq(entries, rest, self)

    def _entries(self, sort: Sort, indices: range, inner: Extents) -> dict[Value, Value]:
        if len(indices) <= 16:
            return {i: self.value(sort, inner) for i in indices}
        runs = [self.value(sort, inner) for _ in range(2)]  # so that coordinates can be counted
        return {i: runs[2 * i > len(indices)] for i in indices}

    def _function(self, sort: Sort, extents: Extents) -> Value:
        domain, result = sort.args
        if spline := self._spline(sort):
            return spline
        keys = self.context.keys(domain)
        is_curve = self.curves and domain in (INT, REAL) and result is REAL
        is_continuous = bool(self.limits and self.limits.is_continuous)
        if is_continuous and result.is_function:  # a tree of tables varies most with the others
            is_continuous = self.ventures(0.5)
        is_curve = is_curve and self.random.random() < (0.3 if is_continuous else 0.8)
        is_process = domain is INT and takes_samples(result) and result.args[1] in (REAL, BOOL)
        if is_process and self.random.random() < min(0.3 + self.length / 10, 0.8):
            return self._game(result, FormulaBuilder)
        is_table = bool(extents and extents[0]) and not takes_samples(result)
        share = 0.97 if is_table else 0.85 if result.args else 0.6
        if domain is INT and not is_curve and self.random.random() < share:
            return self._process(result, extents)
        if keys is None:
            builder = FormulaBuilder(self, self.dimension(self.limits), self.horizon)
            builder.is_continuous = is_continuous
            term, scale = builder.curve(domain) if is_curve else builder.formula(sort)
            return Closure(term, builder.parameters, self.context.run, scale, self)
        if domain in self.spiked and result is REAL and self.random.random() < 0.8:
            ends = self.ends()
            middle = (ends[0] + ends[1]) * _HALF
            return Lookup({z: ends[z % 2] if z else middle for z in keys}, middle, self)
        if domain in self.parities and result is REAL and self.random.random() < 0.9:
            ends = self.ends()
            bits = zip(keys, next(self.parities[domain]), strict=False)
            return Lookup({key: ends[bit] for key, bit in bits}, ends[0], self)
        points = self.context.keys(result.args[0]) if result.is_function else None
        is_whole = len(keys) > 4 and len(keys) == 2 ** len(points or ())  # a name for each corner
        if is_flat(domain) and self.random.random() < (0.9 if is_whole else self.cube):
            rows = self.corners(result, is_whole)
            if rows:
                entries = {key: rows[k % len(rows)] for k, key in enumerate(keys)}
                return Lookup(entries, rows[0], self)
        entries = {key: self.value(result, extents[1:]) for key in keys}
        if result is REAL and len(keys) > 1 and len(set(entries.values())) == 1:
            entries = entries if self.random.random() < 0.3 else self._unlike(keys)
        return Lookup(entries, self.value(result, extents[1:]), self)

    def dimension(self, limits: Limits | None) -> int:
        """How many entries of a vector a function with these limits is to read."""
        size = self.context.values.get(limits.dimension) if limits and limits.dimension else None
        return size if type(size) is int and 0 < size <= _LARGEST_CUBE else self.length

    def _spline(self, sort: Sort) -> Closure | None:
        limits, share = self.limits, 0.3 if self.curves or not self.is_bold else 0.75
        if not (limits and limits.is_continuous and self.random.random() < share):
            return None
        builder = SplineBuilder(self, self.dimension(limits), None)
        found = builder.spline(sort, limits)
        return found and Closure(found[0], builder.parameters, self.context.run, found[1], self)

    def _game(self, step: Sort, kind: type[FormulaBuilder]) -> Closure:
        builder = kind(self, self.length, None)
        sample, result = step.args
        term, factor = builder.process(sample) if result is REAL else (builder.rule(sample), None)
        return Closure(term, builder.parameters, self.context.run, factor, self)

    def _unlike(self, keys: list[Value]) -> dict[Value, Value]:
        """The entries of a function that is not constant, as that would test little."""
        low, high = self.random.sample(self.ends(), 2)
        odd = self.random.choice(keys)
        return {key: high if key == odd else low for key in keys}

    def _process(self, sort: Sort, extents: Extents) -> Lookup:
        """A table on the integers. Mostly its entry t sees a sequence only up to t, or t - 1."""
        times, inner = (extents and extents[0]) or range(-1, min(self.length, 16) + 3), extents[1:]
        lag, before, entries = self.random.choice((0, 0, 0, 1, None)), self.horizon, {}
        for t in times[:20] if takes_samples(sort) else ():
            self.horizon = before if lag is None else max(0, t - lag) * (t <= self.length)
            entries[t] = self.value(sort, inner)
        self.horizon, entries = before, entries or self._entries(sort, times, inner)
        if sort.args and 1 in entries and self.random.random() < 0.12:  # as dependent as can be
            entries = dict.fromkeys(entries, entries[1])
        return Lookup(entries, self.value(sort, inner), self)

    def ends(self) -> tuple[Number, Number]:
        low, high = (min(self.palette), max(self.palette)) if self.palette else (-1, 1)
        return (self.limits.nearest(low), self.limits.nearest(high)) if self.limits else (low, high)

    def corners(self, sort: Sort, whole: bool = False) -> list[Value] | None:
        """Some vertices of a cube, or the `whole` of it, among these vectors or functions."""
        if not sort.args or sort.args[-1] is not REAL:
            return None
        keys = self.context.keys(sort.args[0]) if sort.is_function else None
        if sort.is_a("seq"):
            keys = list(range(1, self.length + 1))
        if not keys or len(keys) > 16:
            return None
        ends, most = self.ends(), min(_LARGEST_CUBE, 2**self.largest_set * 8)
        if whole and 2 ** len(keys) <= most:
            rows = list(product((0, 1), repeat=len(keys)))
        else:
            rows = structures.set_system(self.random, len(keys), most, self._families.get(sort))
            self._families[sort] = rows
            rows = rows[::-1] if self.ventures(0.5) else rows  # their order breaks a learner's ties
        self.context.spend(len(rows) * len(keys))
        tables = [{key: ends[bit] for key, bit in zip(keys, row, strict=True)} for row in rows]
        if sort.is_a("seq"):
            return [Seq(entries, self.context.blank(REAL), self) for entries in tables]
        return [Lookup(entries, ends[0], self) for entries in tables]

    def _set(self, sort: Sort) -> Listed:
        pick = self.random
        if pick.random() < 0.06:
            return Listed([], owner=self)
        space = self.context.keys(sort)
        if space is not None and sort in self.parities and pick.random() < 0.9:
            bits = zip(space, next(self.parities[sort]), strict=False)
            return Listed([x for x, bit in bits if bit], owner=self)
        points = self.context.keys(sort.args[0]) if sort.is_a("set") else None
        if points and len(points) <= 16 and pick.random() < self.cube:
            rows = structures.set_system(pick, len(points), _LARGEST_CUBE, None)
            self.context.spend(len(rows))
            return Listed([Listed(list(compress(points, row))) for row in rows], owner=self)
        if sort.is_function and (labellings := self._labellings(*sort.args)):
            return Listed(labellings, owner=self)
        if space is not None:
            density = pick.choice((1, 1, 0.7, 0.4 if len(space) < 8 else 1))
            return Listed([x for x in space if pick.random() < density], owner=self)
        is_related = sort in self._families and pick.random() < 0.4
        if (is_related or pick.random() < self.cube) and (corners := self.corners(sort)):
            return Listed(corners, owner=self)
        size = pick.choice((1, 2, 2, 3, pick.randint(1, self.largest_set), self.largest_set))
        return Listed([self.value(sort) for _ in range(size)], owner=self)

    def _labellings(self, domain: Sort, result: Sort) -> list[Value]:
        """A class with several labels, which are atoms, or integers up to one of the model's."""
        keys, labels, pick = self.context.keys(domain), self.context.keys(result), self.random
        if not (keys and (labels or result is INT) and self.ventures(0.5)):
            return []
        if not labels:
            count = pick.choice([n for n in self.context.own_values(INT) if 1 < n <= 8] or [3])
            labels = list(range(pick.random() < 0.8, count + 1))
        if len(labels) ** len(keys) > _LARGEST_CUBE:
            return []
        rows = structures.labellings(pick, len(keys), labels)
        self.context.spend(len(rows) * len(keys))
        return [Lookup(dict(zip(keys, row, strict=True)), row[0], self) for row in rows]

    def _distribution(self, sort: Sort) -> Discrete:
        pick = self.random
        points = self.context.keys(sort)
        most = 2 if self.length > 16 else 4
        if points and sort in self.parities and pick.random() < 0.8:
            odds = structures.coin_weights(pick, len(points).bit_length() - 1)
            return Discrete.normalised(zip(points, odds, strict=False))
        if points and sort in self.spiked:
            usual = pick.choice((18, 98, 198, 998))
            return Discrete.normalised((z, 1 if z else usual) for z in points)
        sizes = [n for n in self.context.own_values(INT) if 1 < n <= 16] if sort is INT else []
        if sizes and pick.random() < 0.4:
            points = list(range(1, pick.choice(sizes) + 1))
        elif points is None or (len(points) > most and not sort.is_variable):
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
        return Discrete.normalised(zip(points, weights, strict=True))
