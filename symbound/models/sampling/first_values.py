"""The sizes of a model, and a value for each variable, before any is fitted to the others."""

import math
import random

from flint import fmpq

from symbound.kernel.sorts import INT, REAL, Sort
from symbound.kernel.terms import Var, sort_variables
from symbound.models.evaluation.evaluate import Evaluator
from symbound.models.sampling import structures
from symbound.models.sampling.assumed_clauses import Limits
from symbound.models.sampling.draw import Drawer
from symbound.models.sampling.scales import (
    CROWDED,
    LONG,
    ROOMY,
    SMALL,
    SPARE,
    TINY,
    TWO_POINT,
    WIDE,
    Scale,
)
from symbound.models.sampling.search_space import SearchSpace
from symbound.numeric.rigorous import Number, fraction
from symbound.numeric.truth import Value

_LONGEST = 400  # entries drawn for one sequence
_MOST_COUNTS = 12_000  # ways to share a long sample among the atoms
_MOST_SAMPLES = 30  # if an assumption speaks of every one
_MODERATE = [fmpq(k, 20) for k in range(-20, 41)]


class VariableDrawer:
    """Keeps to the constant bounds that are assumed, and to the scale."""

    def __init__(
        self, problem: SearchSpace, evaluator: Evaluator, pick: random.Random, scale: Scale
    ) -> None:
        self.problem, self.evaluator, self.random, self.scale = problem, evaluator, pick, scale
        self.drawer = Drawer(evaluator, pick, 3, scale.largest_set, scale.cube, problem.numerals)
        self.integers = [x for x in problem.variables if x.sort is INT]  # the first is a length
        self.has_tables = any(
            x.sort.args[:1] == (INT,) and x.sort.args[-1].args for x in problem.drawn
        )
        self.floors: dict[Var | Sort, int] = {}  # the least that some sizes may be
        self.drawer.variables = problem.variables
        self.drawer.curves = problem.looks_far_out and pick.random() < 0.85
        if scale in (LONG, WIDE, TWO_POINT) and pick.random() < 0.8:
            self.drawer.palette = pick.choice(([0, 1], [-1, 1]))
        if problem.palettes and pick.random() < 0.7:
            self.drawer.palette = pick.choice(problem.palettes)
            self.drawer.cube = max(scale.cube, 0.4)

    def raise_floors(self) -> None:
        """Many claims are tight at size 1, and a climb that gets there stays."""
        sizes: list[Var | Sort] = [*self.integers, *self.problem.sorts]
        floors = self.random.choice(((), (2,), (2,), (1, 2, 3), (2, 3)))
        self.floors = {x: self.random.choice(floors) for x in sizes if floors}

    def value(self, x: Var) -> Value:
        tables = [y for y in self.problem.drawn if y.sort.args and not y.sort.is_a("dist")]
        is_apart = len(tables) > 1 and self.drawer.ventures(0.7 if self.scale is CROWDED else 0.12)
        with self.drawer.within(self.problem.limits[x], is_apart):
            return self.drawer.value(x.sort, self.problem.extents(self.evaluator, x))

    def _redraw(self, x: Var) -> None:
        self.evaluator.values[x] = self._real(x) if x.sort is REAL else self.value(x)

    def _set_length(self) -> None:
        evaluator, pick = self.evaluator, self.random
        lengths = [n for x in self.integers if type(n := evaluator.values.get(x)) is int]
        if not lengths:
            small = [n for n in self.problem.numerals if type(n) is int and n <= 8]
            lengths = self.problem.written_lengths or small or [3]
        spare, first = pick.random() < 0.1, 0.7 if self.problem.has_sequences else 0.2
        self.drawer.length = min(
            _LONGEST, max(1, lengths[0] if pick.random() < first else max(lengths)) + spare
        )
        if self.problem.has_sequences and self.drawer.length > 16 and self.scale is not LONG:
            length = self.drawer.length
            fitting = (k for k in range(3, 7) if math.comb(length + k - 1, length) <= _MOST_COUNTS)
            most = max(fitting, default=2)
            self.drawer.largest_set = LONG.largest_set
            for sort in evaluator.sizes.keys() - self.problem.fixed.types.keys():
                evaluator.sizes[sort] = max(2, min(evaluator.sizes[sort], most))
            evaluator.spaces = {}
        for sort in self.problem.sample_spaces if self.problem.ranges_over_samples else ():
            most = max(2, int(_MOST_SAMPLES ** (1 / self.drawer.length)))
            evaluator.sizes[sort], evaluator.spaces = min(evaluator.sizes[sort], most), {}
        for sort in self.problem.sorts:  # a type that only indexes a class may as well be larger
            named = sort in self.problem.fixed.types
            if not named and sort in self.problem.index_sorts and pick.random() < 0.3:
                others = [n for other, n in evaluator.sizes.items() if other is not sort]
                evaluator.sizes[sort] = min(64, 2 ** max(others, default=1))
                evaluator.spaces = {}

    def _toss_coins(self) -> None:
        """Sometimes the atoms of a sample space are the outcomes of a few coins, or mostly one."""
        evaluator, pick = self.evaluator, self.random
        is_short = self.drawer.length <= (3 if self.problem.has_sequences else 15)
        is_free = self.scale not in (TWO_POINT, SPARE)
        for sort in self.problem.sample_spaces if is_short and is_free else ():
            if pick.random() < (0.04 if self.problem.has_sequences else 0.25):
                coins = pick.choice((2, 3)) if self.drawer.length < 8 else 4
                evaluator.sizes[sort], evaluator.spaces = 2**coins, {}
                self.drawer.parities[sort] = structures.parities(pick, coins)
                if pick.random() < 0.6:
                    self.drawer.palette = pick.choice(([0, 1], [-1, 1], [-1, 1]))
            elif self.drawer.ventures(0.04 if self.problem.has_sequences else 0.2):
                evaluator.sizes[sort], evaluator.spaces = 3, {}
                self.drawer.spiked.add(sort)
                self.drawer.palette = pick.choice((self.drawer.palette, [-1, 1], [-1, 1]))

    def _limit_curves(self) -> None:
        """What is assumed of a curve is costly, and is checked again for each atom that has one."""
        evaluator, problem = self.evaluator, self.problem
        curves = [x for x in problem.drawn if problem.limits[x].is_continuous]
        for sort in problem.sorts:
            if sort not in problem.fixed.types and any(sort in sort_variables(f) for f in curves):
                most = self.random.choice((2, 2, 3))
                evaluator.sizes[sort], evaluator.spaces = min(evaluator.sizes[sort], most), {}

    def _integer(self, x: Var, is_first: bool) -> int:
        pick, limits = self.random, self.problem.limits[x]
        if self.problem.has_sequences and self.problem.drawn == [x] and pick.random() < 0.1:
            n = pick.randint(1, 40)  # nothing else makes one model unlike another
        elif (
            any(each.dimension is x for each in self.problem.limits.values())
            and pick.random() < 0.8
        ):
            n = pick.choice((1, 2, 2, 2, 3))  # in more, a proof of convexity is slow
        elif self.problem.has_sequences or (self.has_tables and pick.random() < 0.9):
            share = 1 if self.scale is TWO_POINT else 0.7 if self.scale is ROOMY else 0.4
            n = pick.choice(
                self.scale.lengths if is_first or pick.random() < share else SMALL.lengths
            )
        elif self.scale is TINY or pick.random() < 0.5:
            n = pick.randint(0, 3 if self.scale is TINY else 10)
        else:
            n = int(math.exp(pick.uniform(0, pick.choice((3, 5, 7)))))
        if limits.low is None and pick.random() < 0.2:
            n = -n
        n = max(n, self.floors.get(x, n))
        if limits.admit(n):
            return n
        if limits.low is not None and n <= limits.low:
            n = math.ceil(fraction(limits.low)) + pick.choice((0, 0, abs(n)))
            n += n in limits.excluded
        if limits.high is not None and n >= limits.high:
            n = math.floor(fraction(limits.high))
            n -= n in limits.excluded
        return n

    def _real(self, x: Var) -> Number:
        limits = self.problem.limits[x]
        if (
            x is self.problem.tail.confidence
            and limits.high is not None
            and self.random.random() < 0.8
        ):
            shares = (fmpq(99, 100), fmpq(9, 10), fmpq(1, 2))
            high = limits.high
            return high if limits.admit(high) else high * self.random.choice(shares)
        if self.scale is TWO_POINT:  # a radius is 1, and a margin or a rate is below that
            unit = 1 if limits.admit(0) else fmpq(self.random.randint(1, 3), 4)
            if limits.admit(unit) and self.random.random() < 0.9:
                return unit
        among = {SPARE: _MODERATE, CROWDED: _MODERATE[21:41]}.get(self.scale, ())
        if moderate := list(filter(limits.admit, among)):
            return self.random.choice(moderate)
        for _ in range(8):
            value = self._within(limits)
            if limits.admit(value):
                break
        return value

    def _within(self, limits: Limits) -> Number:
        pick, value = self.random, self.drawer.scalar()
        if limits.admit(value) and pick.random() < 0.8:
            return value
        if limits.low is None or limits.high is None:
            if limits.low is None and limits.high is None:
                return value
            return limits.high - abs(value) if limits.low is None else limits.low + abs(value)
        size = abs(value)
        small = size if size <= 1 else fmpq(1) / size
        share = fmpq(pick.randint(0, 20), 20) if pick.random() < 0.5 else small
        return limits.low + (limits.high - limits.low) * pick.choice((share, 1 - share))
