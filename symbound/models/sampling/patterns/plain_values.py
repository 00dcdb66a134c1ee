"""The values of a textbook's counterexamples: fair coins, cubes, sums, a learner that memorises.

Each is a pattern that makes sense at any size. The pattern is chosen first, so one seed gives the
same one in a small model and in a large one.
"""

from collections.abc import Callable
from itertools import product
from math import isqrt

from flint import fmpq

from symbound.kernel import symbols as s
from symbound.kernel.sorts import BOOL, INT, REAL, VEC, Sort, function, set_of
from symbound.kernel.terms import Term, Var, lam, num
from symbound.models.evaluation.values import Closure, Discrete, Listed, Lookup, Seq, is_flat
from symbound.models.sampling.draw import Drawer, Extents, takes_samples
from symbound.models.sampling.random_functions import FormulaBuilder
from symbound.numeric.rigorous import Number
from symbound.numeric.truth import Value, certain

# From 0 to 1, at place k of n.
_ROWS: list[Callable[[int, int], Number]] = [
    *[lambda k, n: k == 0] * 2,
    *[lambda k, n: 2 * k < n] * 2,
    lambda k, n: k % 2,
    lambda k, n: fmpq(k, max(1, n - 1)),
    lambda k, n: fmpq(k + 1, n),
    lambda k, n: 1,
]
# The same at row j of m, and column k of n.
_MATRICES: list[Callable[[int, int, int, int], Number]] = [
    *[lambda j, m, k, n: j == k] * 3,
    lambda j, m, k, n: j <= k,
    lambda j, m, k, n: (j + k) % 2,
    lambda j, m, k, n: (2 * j < m) == (2 * k < n),
    lambda j, m, k, n: ((j + 1) & k).bit_count() % 2,  # the products of a few signs
    lambda j, m, k, n: (
        ((2 * j + 1) & k).bit_count() % 2
    ),  # those with the first: any three are fair
    lambda j, m, k, n: (j >> k if m > n else k >> j) & 1,  # the corners of a cube
    lambda j, m, k, n: fmpq(j, max(1, m - 1)),
    lambda j, m, k, n: k == 0,
    lambda j, m, k, n: 1,
]
_CUBE = _MATRICES[8]
_MOST_LEVELS = 17


class PlainDrawer(Drawer):
    """What has no plain form is drawn as usual."""

    def value(self, sort: Sort, extents: Extents = ()) -> Value:
        pick, last = self.random, sort.args[-1] if sort.args else sort
        if sort.is_a("dist") and (points := self._points(last)):
            return self._coin(points)
        if sort.is_a("set") and pick.random() < 0.6 and (grid := self._grid(last)):
            return Listed(grid, owner=self)
        is_learner = sort.is_function and (sort.args[0].is_a("seq") or sort.args[0].is_a("set"))
        if is_learner and pick.random() < 0.9:
            builder = PlainFormulaBuilder(self, self.length, None)
            if found := builder.of_a_sample(sort):
                return Closure(found[0], builder.parameters, self.context.run, found[1], self)
        if sort.is_function and sort.args[0] is INT and takes_samples(last):
            if last.args[1].is_variable and last.args[0] is VEC and pick.random() < 0.7:
                builder = PlainFormulaBuilder(self, self.length, None)
                return Closure(builder.bisection(last), builder.parameters, self.context.run)
            if last.args[1] not in (REAL, BOOL):
                return super().value(sort, extents)
            return self._game(last, PlainFormulaBuilder)
        if not (keys := self._keys(sort, extents)):
            return super().value(sort, extents)
        self.context.spend(len(keys))
        if last.is_a("dist"):
            return self._table(sort, keys, self._kernel(last, len(keys)))
        inner, entries = self._keys(last, extents[1:]), self._entries_of()
        if not last.args:
            row = pick.choice(_ROWS)
            shares = [row(k, len(keys)) for k in range(len(keys))]
            return self._table(sort, keys, entries(last, shares))
        if not inner or last.args[-1].args:
            return super().value(sort, extents)
        m, n, matrix = len(keys), len(inner), pick.choice(_MATRICES)
        is_transposed = pick.random() < (0.8 if last.is_a("seq") and sort.is_function else 0.2)
        if pick.random() < 0.8 and max(m, n) == 2 ** min(m, n) > 4:
            matrix, entries = _CUBE, self._entries_of(may_reverse=False)  # a learner names its rows
        self.context.spend(m * n // 2)

        def share(j: int, k: int) -> Number:
            return matrix(k, n, j, m) if is_transposed else matrix(j, m, k, n)

        rows = (entries(last.args[-1], [share(j, k) for k in range(n)]) for j in range(m))
        return self._table(sort, keys, [self._table(last, inner, row) for row in rows])

    def _entries_of(self, may_reverse: bool = True) -> Callable[[Sort, list[Number]], list[Value]]:
        """One way to read a pattern: perhaps upside down, backwards, or less its mean."""
        flips, reverses, centres = (
            self.random.random() < p for p in (0.45, 0.3 * may_reverse, 0.25)
        )
        may_centre = not self.limits or all(map(self.limits.admit, (fmpq(-1, 2), fmpq(1, 2))))

        def entries(sort: Sort, shares: list[Number]) -> list[Value]:
            shares = [1 - x if flips else 0 + x for x in shares[:: -1 if reverses else 1]]
            if sort is REAL and centres and may_centre:
                mean = sum(shares) * fmpq(1, len(shares))
                return [x - mean for x in shares]
            return [self._at(sort, x) for x in shares]

        return entries

    def _points(self, sort: Sort) -> list[Value] | None:
        if sort is INT:
            return list(range(1, max([2, *self.context.own_values(INT)]) + 1))
        return list(self.ends()) if sort is REAL else self.context.keys(sort)

    def _coin(self, points: list[Value]) -> Discrete:
        """It is fair, or its first side is rare, usual, impossible, or just too likely to tell."""
        odds = self.random.choice((3, 9, max(2, self.length), 4 * self.length))
        root, usual = isqrt(self.length), odds * (len(points) - 1)
        first, rest = self.random.choice([(1, 1)] * 4 + [(1, odds), (usual, 1), (root + 2, root)])
        first = 0 if points[1:] and self.random.random() < 0.1 else max(1, first)
        return Discrete.normalised((z, rest if k else first) for k, z in enumerate(points))

    def _grid(self, sort: Sort) -> list[Value]:
        """Parameters for a class, as numbers or tuples: -1, and the halves between 0 and n."""
        if sort is REAL:
            return [-1, *(fmpq(2 * k + 1, 2) for k in range(self.length))]
        parts = [self._grid(part) for part in sort.args] if sort.is_a("*") else [[]]
        self.context.spend(len(parts[0]) * len(parts[-1]))
        return list(product(*parts))

    def _kernel(self, sort: Sort, count: int) -> list[Value]:
        """So many distributions: all the same, or each with its own point as the likeliest."""
        if not (points := self._points(sort.args[0])) or self.random.random() < 0.5:
            return [self.value(sort)] * count
        own, rest = self.random.choice(((1, 0), (1, 0), (1, 0), (3, 1)))
        self.context.spend(count * len(points) // 2)
        return [
            Discrete.normalised(
                (z, own if k == j % len(points) else rest) for k, z in enumerate(points)
            )
            for j in range(count)
        ]

    def _keys(self, sort: Sort, extents: Extents) -> list[Value] | None:
        if sort.is_a("seq") or (sort.is_function and sort.args[0] is INT and any(extents[:1])):
            return list((extents and extents[0]) or range(1, self.length + 1))
        return self.context.keys(sort.args[0]) if sort.is_function else None

    def _at(self, sort: Sort, share: Number) -> Value:
        """The value that lies so far from the least of its sort to the greatest."""
        if sort is BOOL:
            return certain(2 * share > 1)
        if sort is REAL:
            low, high = self.ends()
            entry = low + (high - low) * share
            return self.limits.nearest(entry) if self.limits else entry
        size = self.length if sort is INT else self.context.sizes.get(sort, 2)
        return int(fmpq(share * (size - 1)).floor()) + (sort is INT)

    def _table(self, sort: Sort, keys: list[Value], entries: list[Value]) -> Value:
        table = dict(zip(keys, entries, strict=True))
        if sort.is_function:
            return Lookup(table, entries[0], self)
        last = sort.args[0]
        return Seq(table, entries[0] if last.is_function else self.context.blank(last), self)


class PlainFormulaBuilder(FormulaBuilder):
    """Functions that see a sample only through the counts of its outcomes, and simple games."""

    stops, grows = 0.35, 0.15

    def _steps(self, x: Term, is_centred: bool) -> Callable[[Term], Term]:
        keys = self.source.context.keys(x.sort.args[0])
        if not keys or self.random.random() < 0.3:
            return super()._steps(x, is_centred)
        sign = self.random.choice((1, -1))
        signs = Lookup({z: sign * (-1) ** k for k, z in enumerate(keys)}, sign)
        table = self.parameter(function(x.sort.args[0], REAL), signs)
        is_repeated = self.random.random() < 0.15  # as dependent as steps can be
        return lambda j: table(s.INDEX(x, num(1, INT) if is_repeated else j))

    def bisection(self, step: Sort) -> Term:
        """At each time, the atom to which the earlier signs lead a binary search."""
        t, x, size = (
            self.bound("t", INT),
            self.bound("x", VEC),
            self.source.context.sizes[step.args[1]],
        )

        def search(low: int, high: int, depth: int) -> Term:
            middle = (low + high) // 2
            here = self.parameter(step.args[1], min(max(middle, 0), size - 1))
            if low >= high or depth >= self.length:
                return here
            sides = [search(low, middle - 1, depth + 1), search(middle + 1, high, depth + 1)]
            onwards = s.IF(s.LT(num(0), s.INDEX(x, num(depth, INT))), *sides[::direction])
            return s.IF(s.LE(t, num(depth, INT)), here, onwards)

        direction = self.random.choice((1, -1))
        return s.lambdas([t, x], search(0, min(size, _MOST_LEVELS) - 1, 1))

    def of_a_sample(self, sort: Sort) -> tuple[Term, Var | None] | None:
        """A function of this sort, if there is a plain one, and the parameter that scales it."""
        x, result, scale = self.bound("x", sort.args[0]), sort.args[1], None
        entry = x.sort.args[0]
        if not (x.sort is VEC or is_flat(entry)):
            return None
        if result is INT:
            return (lam(x, self._stopping_time(x)), None) if x.sort.is_a("seq") else None
        if result.is_variable:
            return lam(x, self._hypothesis(x, result)), None
        if result.is_a("dist") or (result.is_a("set") and result is not set_of(entry)):
            if not (one := self.of_a_sample(function(x.sort, result.args[0]))):
                return None
            only = s.SINGLETON(one[0](x))  # it is sure of its choice
            return lam(x, s.UNIFORM(only) if result.is_a("dist") else only), one[1]
        if result is set_of(entry):
            z = self.bound("z", entry)
            chosen = lam(z, self._memoriser(x, z, BOOL))
            return lam(x, s.FILTER(s.ALL.at(result), chosen)), None
        arguments, chance, is_vector = [x], self.random.random(), result is VEC
        if result.is_function and result.args[0] is entry:
            arguments, result = [x, self.bound("z", entry)], result.args[1]
        if result not in (REAL, BOOL, VEC) or (arguments[1:] and result is VEC):
            return None
        if arguments[1:] and chance < 0.6:
            return s.lambdas(arguments, self._memoriser(x, arguments[1], result)), None
        is_share = arguments[1:] and chance < 0.8
        body = self._count(x, arguments[1]) if is_share else self._statistic(x)
        if result is BOOL:
            return s.lambdas(arguments, s.LT(self._middle(x), body)), None
        scale = self.parameter(REAL, self.random.choice((1, fmpq(1, self.length))))
        body = s.MUL(scale, body)
        if is_vector:
            body = s.UPDATE(s.SEQUENCE(lam(self.bound("j", INT), num(0))), num(1, INT), body)
        return s.lambdas(arguments, body), scale

    def _sum(self, x: Term, term: Callable[[Term], Term]) -> Term:
        """Over the draws of a sample, which may be given as a set."""
        if x.sort.is_a("set"):
            y = self.bound("y", x.sort.args[0])
            return s.SUM(x, lam(y, term(y)))
        i, indices = self._indices()
        return s.SUM(indices, lam(i, term(s.INDEX(x, i))))

    def _count(self, x: Term, z: Term) -> Term:
        return (
            s.IND(s.IN(z, x)) if x.sort.is_a("set") else self._sum(x, lambda y: s.IND(s.EQ(y, z)))
        )

    def _total(self, x: Term) -> Term:
        entry = x.sort.args[0]
        if not (keys := self.source.context.keys(entry)):
            return self._sum(x, lambda y: y)
        return self._sum(x, self.parameter(function(entry, REAL), Lookup({keys[0]: 1}, 0)))

    def _middle(self, x: Term) -> Term:
        return self.parameter(REAL, 0 if x.sort.args[0] is REAL else fmpq(self.length, 2))

    def _statistic(self, x: Term) -> Term:
        """The total, how far it is from the middle, or the majority."""
        chance, total = self.random.random(), self._total(x)
        if chance < 0.55:
            return total
        if chance < 0.7:
            return s.ABS(s.SUB(total, self._middle(x)))
        level = self._middle(x) if chance < 0.85 else self.parameter(REAL, 0)
        return s.IF(s.LT(level, total), *self._opposites(REAL))

    def _opposites(self, sort: Sort) -> list[Term]:
        ends = self.source.ends() if sort is REAL else (certain(False), certain(True))
        return [self.parameter(sort, end) for end in self.random.sample(ends, 2)]

    def _memoriser(self, x: Term, z: Term, result: Sort) -> Term:
        """It may repeat a function of the statement on what it has seen, and else oppose it."""
        own = [f for f in self.source.variables if f.sort is function(z.sort, result)]
        seen, unseen = self._opposites(result)
        if own and self.random.random() < 0.8:
            right = self.random.choice(own)(z)
            wrong = s.NOT(right) if result is BOOL else s.SUB(s.ADD(seen, unseen), right)
            seen, unseen = right, wrong if self.random.random() < 0.7 else unseen
        return s.IF(s.LT(num(0), self._count(x, z)), seen, unseen)

    def _hypothesis(self, x: Term, sort: Sort) -> Term:
        """The atom that spells out which outcomes were missed, or that is numbered by the total."""
        context, chance = self.source.context, self.random.random()
        size, points = context.sizes.get(sort, 2), context.keys(x.sort.args[0]) or []
        if points and size == 2 ** len(points) and chance < 0.7:

            def branch(k: int, atom: int) -> Value:
                if k == len(points):
                    return atom
                return Lookup({0: branch(k + 1, atom | 1 << k)}, branch(k + 1, atom))

            counts = (self._count(x, self.parameter(x.sort.args[0], z)) for z in points)
            bits = [s.IF(s.LT(num(0), count), num(1, INT), num(0, INT)) for count in counts]
            return self.parameter(function(*[INT] * len(bits), sort), branch(0, 0))(*bits)
        if chance > 0.7 and x.sort.is_a("seq") and (least := self._minimiser(x, sort)):
            return least
        total, levels = self._total(x), min(size, self.length + 1, _MOST_LEVELS)

        def between(low: int, high: int) -> Term:
            if low == high:
                return self.parameter(sort, low * (size - 1) // max(1, levels - 1))
            middle = (low + high) // 2
            cut = self.parameter(REAL, fmpq((2 * middle + 1) * self.length, 2 * levels - 2))
            return s.IF(s.LE(total, cut), between(low, middle), between(middle + 1, high))

        return between(0, levels - 1)
