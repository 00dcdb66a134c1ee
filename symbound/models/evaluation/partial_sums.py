"""Expectations of what a sample does along the way, by dynamic programming.

In `Pr[S ~ D^m](exists n in 1..m: Lhat(n, S, g) > t)` the first n draws matter only through their
counts. So paths are merged when they have the same counts, and each running binder, here the
`exists`, has the same value so far. As in partitions.py, any other use of the sample raises
`Asymmetric`.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from flint import arb

from symbound.kernel import symbols as s
from symbound.kernel.sorts import INT
from symbound.kernel.terms import Term, Var, fresh, subterms
from symbound.models.evaluation.environment import Code, Environment, Frame, Scope
from symbound.models.evaluation.expectation import COUNTS, outcomes
from symbound.models.evaluation.inspection import ranging, recognition
from symbound.models.evaluation.partitions import Cell, Partition, Split, cell_sequence, likeness
from symbound.models.evaluation.values import Body, IntegerRange, LazySeq, Product
from symbound.numeric.rigorous import Lifted, Number, approximate, maximum, minimum, tame
from symbound.numeric.truth import (
    LIKELY,
    UNLIKELY,
    Asymmetric,
    Truth,
    Undefined,
    Unvectorised,
    Value,
    both,
    either,
)
from symbound.terms.binders import ACCUMULATIONS
from symbound.terms.patterns import extremum_parts
from symbound.terms.shapes import is_call, opened, replace

Counts = tuple[int, ...]
_COMBINE: dict[object, Callable[[Value, Value], Value]] = {
    s.FORALL: both,
    s.EXISTS: either,
    s.SUP: maximum,
    s.INF: minimum,
    **{symbol: record.combine for symbol, record in ACCUMULATIONS.items() if symbol},
}
_LONGEST_EXACT = 64  # past this length, the chance of a state is a ball


@dataclass(frozen=True)
class _Running:
    """A binder over times n, whose body may look at the first n draws."""

    times: Code | None  # None for all the integers, of which the walk sees only some
    body: Code
    combine: Callable[[Value, Value], Value]
    is_formula: bool
    start: Truth | None  # what the times that are not seen are taken to give


def _running_binders(body: Term, sample: Var) -> Iterator[tuple[Term, Term | None, Var, Term]]:
    """Each candidate, with its range, its variable and its body."""
    for term in subterms(body):
        symbol = term.symbol
        if term.loose or sample not in term.free or symbol not in _COMBINE:
            continue
        if symbol in (s.FORALL, s.EXISTS):
            shape = ranging.quantified(term)
            times, n, inner = shape.within, shape.variable, shape.body
        elif len(term.args) == 2:
            times = (extremum_parts(term) or (None, term.args[0]))[1]
            n, inner = opened(term.args[1])
        else:
            continue
        is_range = times is not None and is_call(times, s.INTERVAL) and sample not in times.free
        is_endless = times is None and n.sort is INT and recognition.ends_a_range(shape)
        if (is_range or is_endless) and s.INDEX(sample, n) not in subterms(inner):
            yield term, times, n, inner


def compile_walk(context: Environment, site: Term, scope: Scope) -> Code | None:
    """Code for a mean as a function of a `Product`, if it has running binders."""
    sample, body = opened(site.args[1], len(scope))
    found = list(_running_binders(body, sample)) if sample.sort.is_a("seq") else []
    if not found:
        return None
    binders, results = [], []
    for term, times, n, inner in found:
        over = None if times is None else context.compile(times, scope)
        codes = over, context.compile(inner, (*scope, sample, n))
        start = None if times else LIKELY if term.symbol is s.FORALL else UNLIKELY
        binders.append(_Running(*codes, _COMBINE[term.symbol], len(term.args) == 1, start))
        results.append(fresh("result", term.sort))
        body = replace(body, term, results[-1])
    rest, uses_counts = context.compile(body, (*scope, sample, *results)), sample in body.free

    def mean(frame: Frame, draw: Product) -> Number:
        try:
            return _Walk(context, draw, frame, binders).mean(rest, uses_counts)
        except (Split, Undefined):  # a guard around a binder may keep it defined
            raise Asymmetric from None
        finally:
            context.partition = None

    def prepare(frame: Frame) -> Body:
        if any(binder.times is None for binder in binders):  # counts would split at every draw
            context.memo["asymmetric", site] = True
        return lambda draw: mean(frame, draw)

    return prepare


class _Walk:
    """The chance of each state, one draw after another."""

    def __init__(
        self, context: Environment, draw: Product, frame: Frame, binders: list[_Running]
    ) -> None:
        self.context, self.length, self.frame, self.binders = context, draw.length, frame, binders
        root = Cell(None, range(1, draw.length + 1))
        among = outcomes(context, draw.factors.at(root))
        entries = {Cell(root): value for value, _ in among}
        self.cells, self.sample = list(entries), cell_sequence(entries, draw.length, draw.blank)
        self.in_floats = context.searching and draw.length > 16
        convert = approximate if self.in_floats else arb if draw.length > _LONGEST_EXACT else tame
        self.weights = [convert(weight) for _, weight in among]
        # The chance of each count, for each value of the binders so far.
        self.chances: dict[object, dict[Counts, Number]] = {None: {(0,) * len(among): 1}}
        self.so_far: dict[object, list[Value]] = {None: [binder.start for binder in binders]}

    def mean(self, rest: Code, uses_counts: bool) -> Number:
        context, every = self.context, IntegerRange(0, self.length)
        ranges = [binder.times(self.frame) if binder.times else every for binder in self.binders]
        states = math.comb(self.length + len(self.cells), self.length)
        if states * len(self.cells) // 2 > context.budget.work:
            raise Asymmetric
        if not all(0 <= times.low <= times.high <= self.length for times in ranges):
            raise Asymmetric
        for n in range(self.length + 1):
            if n:
                self._draw()
            for k, times in enumerate(ranges):
                if times.low <= n <= times.high:
                    self._update(k, n)
        total: Number = 0
        for key, chances in self.chances.items():

            def body(sample: Value, results: list[Value] = self.so_far[key]) -> Value:
                return rest((*self.frame, sample, *results))

            merged = chances if uses_counts else {next(iter(chances)): sum(chances.values())}
            for counts, chance in merged.items():
                weight = arb(chance, 1e-9 * chance + 1e-300) if self.in_floats else chance
                total = tame(total + weight * self._on(self.length, counts, body))
        if self.in_floats:
            context.methods.add(COUNTS)
        return total

    def _draw(self) -> None:
        for key, before in self.chances.items():
            self.context.spend(1 + len(before) * len(self.weights) // (3 if self.in_floats else 1))
            after: dict[Counts, Number] = defaultdict(int)
            for j, weight in enumerate(self.weights):
                for counts, chance in before.items():
                    after[(*counts[:j], counts[j] + 1, *counts[j + 1 :])] += chance * weight
            self.chances[key] = after

    def _update(self, k: int, n: int) -> None:
        """Take the k-th binder past time n."""
        binder = self.binders[k]
        reached = list({counts: None for chances in self.chances.values() for counts in chances})
        terms = dict(zip(reached, self._terms(binder, n, reached), strict=True))
        chances: dict[object, dict[Counts, Number]] = defaultdict(lambda: defaultdict(int))
        so_far: dict[object, list[Value]] = {}
        for key, before in self.chances.items():
            old, keys = self.so_far[key], {}
            for counts, chance in before.items():
                term = terms[counts]
                if id(term) not in keys:
                    self.context.spend(3)
                    new = term if old[k] is None else tame(binder.combine(old[k], term))
                    values = [*old[:k], new, *old[k + 1 :]]
                    keys[id(term)] = tuple(map(likeness, values))
                    so_far[keys[id(term)]] = values
                chances[keys[id(term)]][counts] += chance
        self.chances, self.so_far = dict(chances), so_far

    def _terms(self, binder: _Running, n: int, reached: list[Counts]) -> list[Value]:
        def body(sample: Value) -> Value:
            return binder.body((*self.frame, sample, n))

        if self.in_floats and binder.is_formula and n:
            from symbound.numeric.vectorised import as_columns

            self.context.spend(20)
            self.context.partition = Partition(n, self.cells, as_columns(reached))
            with suppress(Unvectorised):
                found = body(LazySeq(self.sample.at))
                return [found] * len(reached) if type(found) is Truth else found.truths()
        terms = [self._on(n, counts, body) for counts in reached]
        if any(isinstance(term, Lifted) for term in terms):
            raise Asymmetric
        return terms

    def _on(self, n: int, counts: Counts, body: Body) -> Value:
        self.context.spend(len(counts))
        cells = [cell for cell, count in zip(self.cells, counts, strict=True) if count]
        self.context.partition = Partition(n, cells, list(filter(None, counts))) if n else None
        return body(LazySeq(self.sample.at))  # a new sample, as kept values are found by identity
