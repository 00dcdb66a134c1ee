"""Expectations: by enumeration where it fits, by counts next, and by Monte Carlo beyond.

Outside a search only the exact methods are used, in rationals and balls.
"""

import math
import random
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import accumulate, compress, product

from flint import arb, fmpq

from symbound.models.evaluation.environment import Environment
from symbound.models.evaluation.inspection.symmetry import Alike, shares
from symbound.models.evaluation.partitions import Cell, Cut, Partition, Split, cell_sequence
from symbound.models.evaluation.values import Body, Discrete, LazySeq, Product, Seq
from symbound.numeric.rigorous import Lifted, Number, approximate, power, tame
from symbound.numeric.spans import TOLERANCE, Span
from symbound.numeric.truth import (
    Asymmetric,
    Exhausted,
    Undefined,
    Unknown,
    Unvectorised,
    Value,
    attempt,
)

Outcomes = list[tuple[Value, Number]]

COUNTS, MONTE_CARLO = "counts", "Monte Carlo"
_FEW = 16  # outcomes that are quicker to list than to count
_LARGEST_BATCH = 1_500_000  # floats in one table of counts
_SMALL_BATCH = 10_000  # counts, which are not worth a look for symmetry
_LONGEST_LOOP = 3000  # counts that a search evaluates one by one
_BATCH_DRAWS, _LOOP_DRAWS = 4000, 200
_PILOT_DRAWS = 8  # whose cost says whether every outcome can be afforded
_LONGEST_EXACT = 400  # past this length, the chance of a count is a ball
_COSTLY, _NEGLIGIBLE = 15_000, 1e-3  # work, and a chance
_TIE = 6  # standard errors within which an estimate is taken to equal a value
_LONGEST_SAMPLE, _MOST_PARTS = 100_000, 3


def outcomes(context: Environment, distribution: Value) -> Outcomes:
    if isinstance(distribution, Discrete):
        return distribution.outcomes
    if not isinstance(distribution, Product):
        raise Unknown("cannot list the outcomes of a continuous distribution")
    return list(_sequences(context, distribution))


def factors_of(context: Environment, distribution: Product) -> list[Outcomes]:
    length, factors = distribution.length, distribution.factors
    context.spend(length // 4)
    if isinstance(factors, Seq) and not factors.entries and length:
        return [outcomes(context, factors.default)] * length
    return [outcomes(context, factors.at(i)) for i in range(1, length + 1)]


def _how_many(sizes: Iterator[int]) -> int:
    """Multiply sizes, stopping once the result is far too large to list."""
    total = 1
    for size in sizes:
        if (total := total * size) > 10**18:
            break
    return total


def _sequences(context: Environment, distribution: Product) -> Iterator[tuple[Value, Number]]:
    factors = factors_of(context, distribution)
    context.budget.afford(_how_many(map(len, factors)) * (1 + len(factors)))
    draws, weights = (product(*([each[k] for each in f] for f in factors)) for k in (0, 1))
    for draw, chances in zip(draws, weights, strict=True):
        context.spend(1 + len(draw))
        yield Seq(dict(enumerate(draw, 1)), distribution.blank), math.prod(chances)


def _average(weighted: Iterable[tuple[Value, Number]], body: Body) -> Number:
    total: Number = 0
    for value, weight in weighted:
        total = tame(total + weight * body(value))
    return total


def expect(
    context: Environment,
    distribution: Value,
    body: Body,
    site: object,
    event: bool,
    walk: Body | None = None,
    alike: Alike = list,
) -> Number:
    """Compute the mean of `body` by the first method that fits.

    `site` identifies the term, to remember what failed on it. `event` says that `body` is 0 or 1.
    `walk` gives the same mean by partial sums; see partial_sums.py.
    """
    if isinstance(distribution, Discrete):
        context.spend(len(distribution.outcomes))
        return _average(distribution.outcomes, body)
    if context.partition is not None:
        if context.partition.length != distribution.length:
            raise Asymmetric
        return _Counting(context, distribution, body, site, event).run()
    if distribution.length > _LONGEST_SAMPLE:
        raise Exhausted("a sample is too long to draw")
    size = _how_many(map(len, factors_of(context, distribution)))
    many = size > _FEW or distribution.length > _FEW
    if many and context.explorer is None and ("asymmetric", site) not in context.memo:
        try:
            return _by_counts(context, distribution, body, site, event, alike)
        except Asymmetric:
            context.memo["asymmetric", site] = True
    if walk and many and context.explorer is None:
        with suppress(Asymmetric):
            return walk(distribution)
    if size <= 2 * _LOOP_DRAWS or not context.searching:
        return _average(_sequences(context, distribution), body)
    generator, factors = random.Random(context.seed), factors_of(context, distribution)
    rows = zip(*(picks(generator, factor) for factor in factors), strict=True)

    def draw() -> Number:
        context.spend(len(factors))
        return body(Seq(dict(enumerate(next(rows), 1)), distribution.blank))

    spent = context.budget.spent
    draws = [draw() for _ in range(_PILOT_DRAWS)]
    if (context.budget.spent - spent) * size < _PILOT_DRAWS * context.budget.work / 2:
        return _average(_sequences(context, distribution), body)
    draws += [draw() for _ in range(_LOOP_DRAWS - _PILOT_DRAWS)]
    return estimate(context, draws, Span(0, 1, 0) if event else None)


def picks(generator: random.Random, among: Outcomes) -> Iterator[Value]:
    values, weights = zip(*among, strict=True)
    totals = list(accumulate(map(approximate, weights)))
    for _ in range(_LOOP_DRAWS // _PILOT_DRAWS):
        yield from generator.choices(values, cum_weights=totals, k=_PILOT_DRAWS)


def _by_counts(
    context: Environment, draw: Product, body: Body, site: object, event: bool, alike: Alike
) -> Number:
    roots = [Cell(None, range(1, draw.length + 1))]
    while True:
        context.partition = Partition(draw.length, roots, [len(c.coordinates) for c in roots])
        try:
            return _Counting(context, draw, body, site, event).run(alike)
        except Split as split:
            if split.root not in roots:
                raise
            if isinstance(split, Cut) and len(roots) >= _MOST_PARTS:
                raise Asymmetric from None  # it runs through the sample, as partial sums do
            context.spend(len(roots))
            roots = [root for root in roots if root is not split.root]
            roots += [Cell(None, group) for group in split.groups]
            if len(roots) > 12:  # too many to count, so spare the restarts
                roots = [Cell(None, [i]) for i in range(1, draw.length + 1)]
        finally:
            context.partition = None


def _multinomial(counts: Sequence[int], weights: Sequence[Number]) -> Number:
    chance: Number = fmpq(1)
    left = sum(counts)
    exact = left <= _LONGEST_EXACT
    for count, weight in compress(zip(counts, weights, strict=True), counts):
        ways = math.comb(left, count) if exact else arb.bin_uiui(left, count)
        chance = tame(chance * ways * (power(weight, count) if exact else arb(weight) ** count))
        left -= count
    return chance


class _Counting:
    """One expectation, over how many coordinates of each cell take each value."""

    def __init__(
        self, context: Environment, draw: Product, body: Body, site: object, event: bool
    ) -> None:
        self.context, self.body, self.site, self.event = context, body, site, event
        self.outer: Partition = context.partition
        self.cells: list[Cell] = []
        self.splits: list[tuple[int, list[Number]]] = []
        entries = {}
        for cell, count in zip(self.outer.occupied(), self.outer.counts, strict=True):
            among = outcomes(context, draw.factors.at(cell))
            self.splits.append((count, [weight for _, weight in among]))
            for value, _ in among:
                self.cells.append(Cell(cell))
                entries[self.cells[-1]] = value
        context.spend(len(entries))
        self.drawn = list(entries.values())
        self.sample = cell_sequence(entries, draw.length, draw.blank)

    def run(self, alike: Alike = list) -> Number:
        context = self.context
        size = _how_many(math.comb(n + len(weights) - 1, n) for n, weights in self.splits)
        if context.searching and size > _FEW and ("looped", self.site) not in context.memo:
            if size > _SMALL_BATCH and (table := self._up_to_renaming(alike, size // 100)):
                return _average(table, self._on)
            try:
                fits = size * len(self.cells) <= _LARGEST_BATCH
                return self._count_at_once() if fits else self._draw_at_once()
            except (Unvectorised, Undefined):
                context.memo["looped", self.site] = True
        if size > 4 * _FEW and (table := self._up_to_renaming(alike, size // 2)):
            return _average(table, self._on)
        if context.searching and size > _LONGEST_LOOP:
            rows = self._drawn(_LOOP_DRAWS).T.astype(int).tolist()
            return estimate(context, [self._on(row) for row in rows], self._range())
        if context.searching and self.event and size > 4 * _FEW:
            return self._likeliest_first()
        context.budget.afford(size * len(self.cells))
        return _average(self._every_count(), self._on)

    def _up_to_renaming(self, alike: Alike, most: int) -> list[tuple[list[int], Number]]:
        """The counts with their chances, if the atoms that are alike leave at most so many."""
        context, (total, weights), atoms = self.context, self.splits[0], self.drawn
        if len(self.splits) > 1 or any(type(z) is not int for z in atoms):
            return []
        context.partition = None
        try:
            same = set(alike())
        finally:
            context.partition = self.outer
        if not same or len(set(atoms)) < len(atoms) or not same <= set(atoms):
            return []
        order = sorted(range(len(atoms)), key=lambda k: atoms[k] in same)
        most, table = min(most, _LONGEST_LOOP * (1 if context.searching else 10)), []
        for counts, ways in shares(total, len(atoms) - len(same), len(same)):
            context.spend(2 + len(atoms) // 8)
            table.append(([n for _, n in sorted(zip(order, counts, strict=True))], ways))
            if len(table) > most:
                return []
        return [(counts, ways * _multinomial(counts, weights)) for counts, ways in table]

    def _likeliest_first(self) -> Number:
        """A probability. If it proves costly, the rarest counts are only allowed for."""
        from symbound.numeric.vectorised import every_count

        counts, chances = every_count(self.splits)
        budget, order = self.context.budget, (-chances).argsort().tolist()
        total: Number = 0
        limit, left = budget.spent + _COSTLY, 1.0
        self.context.methods.add(COUNTS)
        for k in order:
            if left < _NEGLIGIBLE and budget.spent > limit:
                return total + Span(0, arb(_NEGLIGIBLE), 0)
            chance = float(chances[k])
            happens = self._on(counts[:, k].astype(int).tolist())
            total, left = total + happens * arb(chance, 1e-9 * chance + 1e-300), left - chance
        return total

    def _every_count(self) -> Iterator[tuple[list[int], Number]]:
        tables = []
        for total, weights in self.splits:
            table = []
            for counts, _ in shares(total, len(weights) - 1, 1):
                self.context.spend(2 + min(total, _LONGEST_EXACT) // 50)
                table.append((counts, _multinomial(counts, weights)))
            tables.append(table)
        for joint in product(*tables):
            yield [n for counts, _ in joint for n in counts], math.prod(p for _, p in joint)

    def _on(self, counts: Value) -> Number:
        cells = self.cells
        self.context.spend(len(cells))
        if isinstance(counts, list) and 0 in counts:
            cells = [cell for cell, count in zip(cells, counts, strict=True) if count]
            counts = [count for count in counts if count]
        self.context.partition = Partition(self.outer.length, cells, counts)
        try:
            # Other counts make it another sample, and kept values are found by identity.
            return self.body(LazySeq(self.sample.at))
        finally:
            self.context.partition = self.outer

    def _count_at_once(self) -> Number:
        from symbound.numeric.vectorised import every_count, mean

        counts, chances = every_count(self.splits)
        self.context.spend(60 + counts.size // 100)
        result = mean(self._on(counts), chances)
        self.context.methods.add(COUNTS)
        return result

    def _drawn(self, draws: int) -> Value:
        from symbound.numeric.vectorised import drawn_counts

        self.context.spend(draws * len(self.cells) // 30)
        return drawn_counts(self.splits, draws, self.context.seed + self.outer.cells[0].depth)

    def _draw_at_once(self) -> Number:
        from symbound.numeric.vectorised import Guessed

        result = self._on(
            self._drawn(max(50, min(_BATCH_DRAWS, _LARGEST_BATCH // len(self.cells))))
        )
        if isinstance(result, Guessed):
            found = estimate(self.context, result.guess.draws.tolist(), self._range())
            found.low = found.low if result.low is result.guess else 0
            found.high = found.high if result.high is result.guess else 1
            return found
        if not hasattr(result, "draws"):
            return result
        self.context.spend(len(result.draws) // 10)
        return estimate(self.context, result.draws.tolist(), self._range(), 1e-12 * result.size)

    def _range(self) -> Span | None:
        """Bounds on the body that hold for every draw."""
        if self.event:
            return Span(0, 1, 0)
        with attempt(), suppress(Unvectorised):
            return Span.of(self._on([Span(0, n, 0) for n, weights in self.splits for _ in weights]))
        return None


def estimate(
    context: Environment, draws: Sequence[Number], limits: Span | None, rounding: float = 0.0
) -> Span:
    """The mean of independent draws, with bounds by the empirical Bernstein inequality.

    The k-th estimate may err with chance risk / (k (k + 1)), so that all hold at once.
    """
    context.methods.add(MONTE_CARLO)
    context.estimates += 1
    log_odds = math.log(4 * context.estimates * (context.estimates + 1) / context.risk)
    count = len(draws)
    guesses = [approximate(x) for x in draws]
    if not all(abs(x) < 1e100 for x in guesses):
        raise Unknown("a number is too large to average")
    guess = math.fsum(guesses) / count
    result = Span(None, None, arb(guess))
    spread = math.sqrt(math.fsum((x - guess) * (x - guess) for x in guesses) / count)
    result.size += _TIE * spread / math.sqrt(count) / TOLERANCE
    if limits is None or limits.low is None or limits.high is None:
        return result
    ends = []
    for sign, limit, side in ((-1, limits.low, "low"), (1, limits.high, "high")):
        known = [getattr(x, side) if isinstance(x, Lifted) else x for x in draws]
        values = [approximate(limit if x is None else x) for x in known]
        centre = math.fsum(values) / count
        variance = math.fsum((x - centre) * (x - centre) for x in values) / (count - 1)
        width = approximate(limits.high - limits.low)
        margin = math.sqrt(2 * variance * log_odds / count) + 7 * width * log_odds / (3 * count - 3)
        end = centre + sign * (margin + rounding)
        ends.append(arb(end) if sign * end < sign * approximate(limit) else limit)
    result.low, result.high = ends
    return result
