"""The points at which a quantifier or a supremum over an infinite sort is sampled.

They depend on the model alone, so a witness that is pasted back meets the same points again.
"""

import random
from collections.abc import Iterator, Sequence
from itertools import islice, permutations, product

from flint import arb, fmpq

from symbound.kernel import symbols as s
from symbound.kernel.sorts import INT, REAL, VEC, Sort, dist_of, function, set_of
from symbound.kernel.terms import Term, Var, lam, num, var
from symbound.models.evaluation.environment import subsets
from symbound.models.evaluation.evaluate import Evaluator
from symbound.models.evaluation.values import (
    NUMBERS,
    Closure,
    Discrete,
    Listed,
    Lookup,
    Seq,
    all_parts,
)
from symbound.models.sampling.draw import Drawer
from symbound.models.sampling.fitting import Fitter
from symbound.numeric.rigorous import EXACT, Number
from symbound.numeric.truth import Value, attempt

_MOST_NUMBERS, _MOST_OTHERS, _MOST_SEQUENCES, _MOST_DISTRIBUTIONS = 400, 40, 64, 12
_RANDOM_SOLUTIONS, _MOST_TURNS, _MOST_ENTRIES, _CLOSE = 12, 300, 8, fmpq(1, 64)
_MOST_SHATTERED = 5
_FEW = 16  # points, which are too few to spend any near the model's own


class SamplingEvaluator(Evaluator):
    """An evaluator that also tries random points, and points fitted to a set's condition."""

    def probes(self, sort: Sort, count: int) -> Sequence[Value]:
        if sort not in self.samples:
            every = self._every_sequence(sort)
            own = super().probes(sort, _MOST_NUMBERS)
            if sort in NUMBERS:
                near = [*self._entries(sort), *self._beside(sort)]
                own = list(dict.fromkeys([*own[:10], *near, *own[10:]]))
            if sort.is_a("set"):  # a part of a set is the likeliest witness of a claim about it
                small = [x.items for x in own if isinstance(x, Listed) and len(x.items) <= 5]
                own = [*own, *(Listed(y.items) for items in small for y in subsets(items)[1:-1])]
            if sort is set_of(REAL):  # points that a class of functions may shatter
                own = [
                    *own,
                    *(Listed(list(range(1, k + 1))) for k in range(2, _MOST_SHATTERED + 1)),
                ]
            if sort is function(INT, REAL):
                own = [*own, *self._approaches()]
            if sort.is_function and sort.args[1] is REAL:
                own = [*own, *self._log_densities(sort.args[0])]
            if sort.is_a("seq") and not every:
                atoms, indices = self.keys(sort.args[0]) or [], range(1, self.length() + 1)
                blank = self.blank(sort.args[0])
                own = [*own, *(Seq(dict.fromkeys(indices, z), blank) for z in atoms[:2])]
            if sort is VEC:  # a slope is often steepest along the diagonal
                indices = range(1, self.length() + 1)
                own = [*own, *(Seq(dict.fromkeys(indices, x), self.blank(REAL)) for x in (0, 1))]
            if sort.is_a("dist"):
                own = [*own, *(Discrete([(x, fmpq(1))]) for x in self.keys(sort.args[0]) or ())]
            self.samples[sort] = [*own, *every], bool(every)
        own, is_complete = self.samples[sort]
        if is_complete or count <= len(own):
            return list(own[:count])
        length = self.length()
        if (key := ("probes", sort, length)) not in self.spaces:  # a climb keeps these
            self.spaces[key] = [], random.Random(0)
        found, generator = self.spaces[key]
        most = _MOST_NUMBERS if sort in NUMBERS else max(3, _MOST_OTHERS * 4 // (length + 3))
        if sort.is_a("dist"):
            is_brief = self.searching and self.in_a_mean  # the certain ones mostly decide
            most = min(_MOST_DISTRIBUTIONS, len(own) + 2 if is_brief else count)
        while len(own) + len(found) < min(count, most):
            drawer = Drawer(self, generator, length)
            if sort is INT:
                found.append(generator.randint(-20, 200))
            else:
                # A function that was drawn may read a vector just outside its length.
                beyond = (range(length + 2),) if sort is VEC and len(found) % 3 == 1 else ()
                found.append(drawer.scalar() if sort is REAL else drawer.value(sort, beyond))
        points = [*own, *found][: min(count, most)]
        if sort is VEC and count > _FEW:
            points[_FEW // 2 : _FEW // 2] = self._beside(sort)[: count // 3]
        return points[:count]

    def _beside(self, sort: Sort) -> list[Value]:
        """Points close to the model's own, which show up one that is no minimiser."""

        def near(x: Number) -> list[Number]:
            return [x + side * (abs(x) + 1) * _CLOSE for side in (1, -1)]

        own = list(islice(self.own_values(sort), 3))
        if sort is not VEC:
            return [y for x in own for y in near(x)] if sort is REAL else []
        tables = [x for x in own if type(x) is Seq and len(x.entries) <= _MOST_ENTRIES]
        moved = ((x, i, y) for i in range(1, 4) for x in tables for y in near(x.at(i)))
        return [Seq(x.entries | {i: y}, x.default) for x, i, y in moved if i in x.entries]

    def _approaches(self) -> list[Value]:
        """Sequences that go from one of the model's numbers towards another."""
        n, start, end = var("n", INT, -1), var("parameter", REAL, -1), var("parameter", REAL, -2)
        term = lam(n, s.ADD(end, s.DIV(s.SUB(start, end), s.ADD(s.ABS(s.TO_REAL(n)), num(2)))))
        pairs = permutations(islice(self.own_values(REAL), 3), 2)
        return [Closure(term, {start: a, end: b}, self.run) for a, b in pairs]

    def _log_densities(self, sort: Sort) -> Iterator[Value]:
        """Of one of the model's distributions under another. They tell the two apart best."""
        keys, tiny = self.keys(sort) or (), arb(-(10**15)).exp()
        own = (d.outcomes for d in self.own_values(dist_of(sort)) if isinstance(d, Discrete))
        for pair in islice(permutations(own, 2), 2 if keys else 0):
            q, p = ({z: arb(sum(w for y, w in d if y == z) or tiny) for z in keys} for d in pair)
            yield Lookup({z: (q[z] / p[z]).log() for z in keys}, 0)

    def _entries(self, sort: Sort) -> list[Value]:
        """Some numbers in the model's tables and distributions, where a formula may jump."""
        tables = sorted((x for x in self.values if x.sort.args and not x.serial), key=repr)
        parts = (p for x in tables for p in islice(all_parts(x.sort, self.values[x]), _MOST_OTHERS))
        found = dict.fromkeys(x for other, x in parts if other is sort and type(x) in EXACT)
        return list(found)[:_MOST_ENTRIES]

    def _every_sequence(self, sort: Sort) -> list[Value]:
        """All the sequences of atoms, if they are few. They start with some unlike ones."""
        atoms, length = self.keys(sort.args[0]) if sort.is_a("seq") else None, self.length()
        if not atoms or len(atoms) ** min(length, 8) > _MOST_SEQUENCES:
            return []
        if (key := ("sequences", sort, length)) not in self.spaces:
            rows, blank = list(product(atoms, repeat=length)), self.blank(sort.args[0])
            random.Random(0).shuffle(rows)
            self.spend(len(rows) * length)
            self.spaces[key] = [Seq(dict(enumerate(row, 1)), blank) for row in rows]
        return list(self.spaces[key])

    def proposals(
        self, x: Var, witnesses: list[Var], conditions: list[Term], only: Value
    ) -> Iterator[None]:
        sizes = [len(v.items) for v in self.values.values() if isinstance(v, Listed)]
        turns = min(max(sizes, default=1), _MOST_TURNS) if witnesses else 0
        for k, (drawer, start) in enumerate(self._starts(x.sort, turns, bool(witnesses))):
            self.values[x] = start if only is None else only
            with attempt():
                fitter = Fitter(self, drawer, {x} if only is None else set())
                fitter.meet(witnesses, conditions, k - 1 if 0 < k <= turns else None)
                yield

    def _starts(self, sort: Sort, turns: int, fitted: bool) -> Iterator[tuple[Drawer, Value]]:
        """The values from which fitting sets out. `fitted` says that witnesses will pick them."""
        generator, length = random.Random(0), self.length()
        drawer = Drawer(self, generator, length)
        drawer.palette, drawer.cube = [0], 0
        yield drawer, drawer.value(sort)
        if sort in NUMBERS or not fitted:
            drawer = Drawer(self, generator, length)
            own = self.probes(sort, 21) if sort in NUMBERS else list(self.own_values(sort))
            yield from ((drawer, value) for value in own)
        if not fitted:  # fitting moves the corners of a large cube to those of the set
            drawer = Drawer(self, generator, length)
            drawer.palette = [-1000, 1000]
            yield from ((drawer, corner) for corner in drawer.corners(sort, True) or ())
        for number in range(turns + _RANDOM_SOLUTIONS):
            drawer = Drawer(self, generator, length)
            if fitted:  # unlike any member of a set, so that each is picked by fitting
                size = 1000 if number % 2 else 1  # large ones are fitted to the edge of the set
                drawer.palette = [fmpq(size * k, 7) for k in (1, 2, 3, 5)]
            yield drawer, drawer.value(sort)
