"""The same model at another size: its tables carry on their pattern, and an atom gets a twin."""

import random
from dataclasses import replace

from flint import fmpq

from symbound.kernel.sorts import INT, Sort
from symbound.models.evaluation.values import (
    Closure,
    Discrete,
    Listed,
    Lookup,
    Sparse,
    mapped,
    parts_of,
    with_parts,
)
from symbound.models.sampling.draw import Extents
from symbound.models.sampling.search_space import Model
from symbound.models.shrink import holds_atom
from symbound.numeric.truth import Value

_MOST_ENTRIES = 64  # of a table whose extent is not known


class Resizing:
    """One way to follow an integer from `old` to `new`: to stretch, or to repeat a period."""

    def __init__(self, pick: random.Random, old: int, new: int) -> None:
        self.old, self.new, self.stretches = old, new, pick.random() < 0.35
        self.period = pick.choice((1, 1, 2, 2, max(1, old)))
        self.place = 1 if pick.random() < 0.7 else pick.random()

    def _source(self, i: int, before: int, after: int) -> int:
        if self.stretches:
            return (i - 1) * before // after + 1
        cut = max(1, round(self.place * min(before, after)))
        if i <= cut or i > cut + after - before:
            return i if i <= cut else i - (after - before)
        period = min(self.period, cut)
        return cut - period + 1 + (i - cut - 1) % period

    def of(self, sort: Sort, value: Value, before: Extents, after: Extents) -> Value:
        if isinstance(value, Closure):
            given = value.parameters.items()
            longer = {y: self.new if y.sort is INT and n == self.old else n for y, n in given}
            return replace(value, parameters=longer)
        is_table = isinstance(value, Sparse)
        if is_table and (sort.is_a("seq") or sort.args[0] is INT):
            first, last = self.old, max(self.old, min(self.new, _MOST_ENTRIES))
            if before and after and before[0] is not None and after[0] is not None:
                first, last = before[0].stop - 1, after[0].stop - 1
            if first != last and first >= 1 and first in value.entries:
                entries = {i: x for i, x in value.entries.items() if i < 1}
                for i in range(1, last + 1):
                    entries[i] = value.entries.get(self._source(i, first, last), value.default)
                value = type(value)(entries, value.default)
        if not any(inner.args for inner in sort.args[-1:]) and not sort.is_a("*"):
            return value
        inner = (before[1:], after[1:]) if is_table else ((), ())
        return with_parts(value, [self.of(*part, *inner) for part in parts_of(sort, value)])


def with_twin(model: Model, target: Sort, atom: int, shares: bool) -> Model:
    """Add an atom that is like another in every way. If it `shares`, each has half the weight."""
    twin = model.sizes[target]

    def twin_of(sort: Sort, x: Value) -> Value:
        return mapped(lambda other, y: twin if other is target and y == atom else y, sort, x)

    def step(sort: Sort, value: Value) -> Value:
        def has_twin(x: Value) -> bool:
            return holds_atom(sort.args[0], x, target, atom)

        if isinstance(value, Listed):
            twins = [twin_of(sort.args[0], x) for x in value.items if has_twin(x)]
            return Listed(value.items + twins)
        if isinstance(value, Discrete):
            pairs = [(x, w * fmpq(1, 1 + shares * has_twin(x))) for x, w in value.outcomes]
            more = [(twin_of(sort.args[0], x), w) for x, w in pairs if has_twin(x)]
            return Discrete.normalised(pairs + more)
        if isinstance(value, Lookup):
            rows = {twin_of(sort.args[0], x): y for x, y in value.entries.items() if has_twin(x)}
            return Lookup(value.entries | rows, value.default)
        return value

    values = {x: mapped(step, x.sort, value) for x, value in model.values.items()}
    return Model(model.sizes | {target: twin + 1}, values)
