"""A family of plain models, which has one of each size."""

import math
from dataclasses import dataclass, replace
from random import Random

from flint import arb, fmpq

from symbound.kernel import symbols as s
from symbound.kernel.sorts import INT, Sort
from symbound.kernel.terms import Term, Var, subterms
from symbound.models.evaluation.evaluate import Evaluator
from symbound.models.evaluation.inspection import ranging
from symbound.models.evaluation.values import Listed
from symbound.models.sampling.generate import Generator
from symbound.models.sampling.patterns.plain_values import PlainDrawer
from symbound.models.sampling.places import rounded
from symbound.models.sampling.scales import SMALL
from symbound.models.sampling.search_space import SearchSpace
from symbound.numeric.rigorous import Number, approximate, fraction
from symbound.numeric.truth import LIKELY, Unknown, Value
from symbound.terms.shapes import is_call

_MOST_ATOMS = 256
_NUMBERS = (1, 1, 1, fmpq(1, 2), fmpq(1, 2), 2, fmpq(1, 4), fmpq(1, 10), fmpq(9, 10), 0, -1)


def _has_learner(problem: SearchSpace) -> bool:
    return any(x.sort.is_function and x.sort.args[0].is_a("seq") for x in problem.drawn)


@dataclass(frozen=True)
class Family:
    """Each variable and type has a seed for its pattern. One integer or type is `leading`.

    That one is as large as the model, and the other sizes are constant or follow it. A size
    with no seed equals it.
    """

    seeds: dict[Var | Sort, int]
    leading: Var | Sort | None
    doubled: tuple[Var | Sort, ...] = ()  # other sizes, once for each time
    coins: tuple[Sort, ...] = ()  # types that keep to two atoms, so that samples can grow long

    @staticmethod
    def drawn(problem: SearchSpace, pick: Random, is_wide: bool = False) -> "Family":
        """One that `is_wide` is meant to have many outcomes."""
        sorts = [sort for sort in problem.sorts if sort not in problem.fixed.types]
        has_class = problem.index_sorts or any(x.sort.is_a("set") for x in problem.drawn)
        is_binary = not is_wide and pick.random() < (
            0.2 if has_class or _has_learner(problem) else 0.6
        )
        drawn = {t.sort.args[0].args[0] for t in subterms(problem.claim) if is_call(t, s.INDEP)}
        coins = tuple(sort for sort in sorts if sort in drawn and is_binary)
        sorts = [sort for sort in sorts if sort not in coins]
        integers = [x for x in problem.scalars if x.sort is INT]
        sizes: list[Var | Sort] = [*integers[:1] * 3, *integers[1:2], *integers]
        sizes += [sort for sort in sorts if sort not in problem.index_sorts] * 2
        parts: list[Var | Sort] = [*problem.drawn, *sorts]
        if sorts and len(sorts) + len(integers) > 2 and pick.random() < (0.6 if is_wide else 0.2):
            sizes = [*sorts, *integers[1:]]  # as many hypotheses as points, and so on
            parts = [x for x in parts if x not in sizes]
        seeds = {x: pick.getrandbits(32) for x in parts}
        return Family(seeds, pick.choice(sizes or [None]), (), coins)

    def varied(self, pick: Random, count: int) -> "Family":
        parts = [x for x in self.seeds if x is not self.leading]
        changed = pick.sample(parts, min(count, len(parts)))
        seeds = self.seeds | {x: pick.getrandbits(32) for x in changed}
        doubled = tuple(x for x in self.doubled if x not in changed)
        return replace(self, seeds=seeds, doubled=doubled)

    def widened(self) -> list["Family"]:
        """Those in which one of the other sizes is twice as large."""
        sizes = [x for x in self.seeds if isinstance(x, Sort) or x.sort is INT]
        return [replace(self, doubled=(*self.doubled, x)) for x in sizes if x is not self.leading]


class FamilyGenerator(Generator):
    """Builds the member of a family that has this size."""

    def __init__(
        self, problem: SearchSpace, evaluator: Evaluator, family: Family, size: int
    ) -> None:
        super().__init__(problem, evaluator, Random(sum(family.seeds.values())), SMALL)
        self.family, self.size, self._loose = family, size, list[Var]()
        if isinstance(family.leading, Var):  # where it must be large, its sizes start there
            least = problem.limits[family.leading].low or 0
            self.size = max(size, math.ceil(fraction(least) * size / 3))
        self.drawer = PlainDrawer(evaluator, self.random, 3, 5, 1, (), problem.variables)
        self.drawer.curves, self.drawer.is_bold = problem.looks_far_out, True

    def build(self) -> bool:
        """Leave it in the evaluator, and say whether it meets the assumptions."""
        return self.lay_out() and self.meet(self.problem.parts)

    def lay_out(self) -> bool:
        """Give each variable its pattern, if the numbers meet what is assumed of them alone."""
        problem, evaluator = self.problem, self.evaluator
        problem.begin(evaluator, self._atoms())
        problem.apply_fixed(evaluator)
        for x in problem.scalars:
            evaluator.values[x] = self._whole(x) if x.sort is INT else self._number(x)
        problem.apply_fixed(evaluator)
        known = set(evaluator.values)
        if not self._fit([p for p in problem.parts if p.free <= known], set(problem.scalars), 1):
            return False
        lengths = [n for x in self.integers if type(n := evaluator.values.get(x)) is int]
        self.drawer.length = max(1, [*problem.written_lengths[-1:], *lengths, self.size][0])
        evaluator.values |= {x: self._patterned(x) for x in problem.drawn if x not in known}
        problem.apply_fixed(evaluator)
        for x in problem.drawn:
            self._sieve(x)
        self.construct(set(problem.drawn))
        self._loose = [x for x, read in problem.tight.items() if not read <= known]
        return True

    def meet(self, parts: list[Term]) -> bool:
        # A constant gives way to the pattern, and not the pattern to it.
        while self._loose:
            if (x := self._loose.pop(0)) is not self.family.leading and not self._is_length(x):
                self._tighten(x)
        is_met = self._fit(parts, set(self.problem.drawn), 1)
        self._reapply_fixed()
        return is_met

    def _patterned(self, x: Var) -> Value:
        drawer, limits = self.drawer, self.problem.limits[x]
        drawer.random = Random(self.family.seeds[x])
        drawer.palette = drawer.random.choice([*self.problem.palettes, [0, 1], [-1, 1]])
        if limits.low is not None and limits.high is not None and drawer.random.random() < 0.8:
            drawer.palette = [limits.low, limits.high]
        elif not self.problem.palettes and drawer.random.random() < 0.3:
            unit = drawer.random.choice(
                (fmpq(1, 2), fmpq(1, drawer.length), fmpq(1, drawer.length))
            )
            drawer.palette = [unit * entry for entry in drawer.palette]
        drawer.prefers_trees = True
        with drawer.within(limits):
            return drawer.value(x.sort, self.problem.extents(self.evaluator, x))

    def _sieve(self, x: Var) -> None:
        """Keep the members of a set that meet what is assumed of each, such as a size."""
        evaluator, members = self.evaluator, self.evaluator.values[x]
        if not isinstance(members, Listed) or self.family.seeds[x] % 4 == 0:
            return
        for clause in (clause for clause in self.problem.clauses if clause.ranges[:1] == (x,)):
            member, test = clause.variables[0], clause.at(clause.variables[:1]).args[1]
            if x not in test.free:
                kept = [y for y in members.items if evaluator.of(test, {member: y}) >= LIKELY]
                members = evaluator.values[x] = Listed(kept or members.items, owner=self.drawer)

    def _atoms(self) -> dict[Sort, int]:
        problem, n, sizes = self.problem, self.size, dict[Sort, int]()
        for sort in sorted(problem.sorts, key=problem.index_sorts.__contains__):
            if sort is self.family.leading or sort not in self.family.seeds:
                sizes[sort] = 2 if sort in self.family.coins else n
                continue
            choices = [2, 2, 2, 2, 3, n, n + 1, 2 * n]
            if sort in problem.index_sorts and sizes:  # a name for each corner of a cube
                points = max(sizes.values())
                choices = [2, n + 1, n + 1, points, points, *[2**points] * 4]
            elif not ranging.mentions(problem.claim, s.INDEP):  # the outcomes of some coins
                choices += [2 ** min(n, 9), 2 ** n.bit_length(), 2 << (n - 1).bit_length()] * 2
            elif _has_learner(problem):  # so that most outcomes stay unseen
                choices += [4 * n, n * n]
            sizes[sort] = Random(self.family.seeds[sort]).choice(choices)
            sizes[sort] <<= self.family.doubled.count(sort)
        if max(sizes.values(), default=0) > _MOST_ATOMS:
            raise Unknown("a type is too large")
        return sizes

    def _whole(self, x: Var) -> int:
        n, limits = self.size, self.problem.limits[x]
        if x is not self.family.leading and x in self.family.seeds:
            others = (1, 1, 2, 2, 3, 4, n // 2 + 1, n // 2 + 1, n - 1, n, n, 2 * n)
            n = Random(self.family.seeds[x]).choice(others) << self.family.doubled.count(x)
        return n if limits.admit(n) else math.ceil(fraction(limits.nearest(n)))

    def _number(self, x: Var) -> Number:
        """A plain number, perhaps times a power of the size."""
        pick, limits = Random(self.family.seeds[x]), self.problem.limits[x]
        if x is self.problem.tail.confidence:
            return limits.nearest(fmpq(1, 2))
        unit = pick.choice([y for y in _NUMBERS if limits.admit(y)] or [limits.nearest(1)])
        if power := pick.choice((0, 0, 0, 0, -1, -0.5, 0.5, 1)):
            unit = rounded(arb(approximate(unit) * self.size**power), False, 2)
        if power < 0 and limits.high == 1 and pick.random() < 0.3:  # a coin that is nearly fair
            unit = fmpq(1, 2) + unit * fmpq(pick.choice((1, -1)), 2)
        return limits.nearest(unit)
