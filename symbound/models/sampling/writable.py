"""The places in a model that a term reads, and that fitting may write to."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from symbound.kernel import symbols as s
from symbound.kernel.sorts import INT, REAL, Sort
from symbound.kernel.terms import Term, Var, subterms
from symbound.models.evaluation.evaluate import Evaluator
from symbound.models.evaluation.values import (
    Closure,
    Sparse,
    all_parts,
)
from symbound.models.sampling.draw import Drawer
from symbound.models.sampling.places import Slot, entries_read
from symbound.numeric.rigorous import Number
from symbound.numeric.truth import Value
from symbound.terms.shapes import is_call, is_numeric


def _ends_in_reals(sort: Sort) -> bool:
    is_container = sort.is_function or sort.is_a("seq") or sort.is_a("set")
    return is_container and (sort.args[-1] is REAL or _ends_in_reals(sort.args[-1]))


class SlotFinder:
    """The `movable` variables may be changed.

    With `entries`, so may the entries and members of what the drawer made.
    """

    def __init__(
        self, context: Evaluator, drawer: Drawer, movable: set[Var], entries: bool = True
    ) -> None:
        self.context, self.drawer, self.random = context, drawer, drawer.random
        self.movable, self.entries = movable, entries
        self.limits: dict[Var, Callable[[Number], bool]] = {}  # that no mending may break
        self.relied_on: set[tuple[Sparse, Value]] = set()

    @contextmanager
    def _bound(self, x: Var, value: Value) -> Iterator[None]:
        self.context.values[x] = value
        try:
            yield
        finally:
            self.context.values.pop(x, None)

    def _slot(self, term: Term) -> Slot | None:
        context = self.context
        if isinstance(term, Var):
            if term not in self.movable:
                return None
            slot = Slot(context.values[term], partial(context.values.__setitem__, term), True)
            slot.admits = self.limits.get(term, slot.admits)
            return slot
        if is_call(term, s.FST) or is_call(term, s.SND):
            whole, first = self._slot(term.args[0]), term.symbol is s.FST
            if whole is None:
                return None
            (a, b), write = whole.value, whole.write
            return Slot(a if first else b, lambda x: write((x, b) if first else (a, x)), False)
        if not (self.entries and term.args):
            return None
        if is_call(term, s.INDEX):
            holder = term.args[0]
        elif len(term.args) > (term.symbol.arity if term.symbol else 0):
            holder = term.head(*term.args[:-1])
        else:
            return None
        container, key = context.of(holder), context.of(term.args[-1])
        if not isinstance(container, Sparse) or container.owner is not self.drawer:
            return None
        return self._entry(container, key) if type(key) is int or type(key) is tuple else None

    def _entry(self, container: Sparse, key: Value) -> Slot:
        def store(value: Value) -> None:
            container.entries[key] = value
            self.context.forget()

        return Slot(container.entries.get(key, container.default), store, False)

    def _hidden_slots(self, *terms: Term) -> list[Slot]:
        """The real entries that these terms read, under any binder or definition.

        Those that an earlier condition rests on come last.
        """
        context = self.context
        names = sorted({x for term in terms for x in term.free if x in context.values}, key=repr)
        parts = (part for x in names for part in all_parts(x.sort, context.values[x]))
        tables = [v for sort, v in parts if isinstance(v, Sparse) and sort.args[-1] is REAL]
        tables = [table for table in dict.fromkeys(tables) if table.owner is self.drawer]
        if not (self.entries and tables):
            return []
        context.spend(len(tables))
        context.forget()
        read = entries_read(tables, lambda: list(map(context.of, terms)))
        self.random.shuffle(read)
        read.sort(key=self.relied_on.__contains__)
        self.relied_on.update(read)
        return [self._entry(*place) for place in read]

    def _formulas(self, *terms: Term) -> list[Closure]:
        """Those that the drawer made, in the variables of these terms."""
        values = self.context.values
        names = sorted({x for term in terms for x in term.free if x in values}, key=repr)
        parts = (
            part for x in names if x.sort.is_function for _, part in all_parts(x.sort, values[x])
        )
        return [f for f in parts if isinstance(f, Closure) and f.owner is self.drawer]

    def _parameter_slots(self, *terms: Term) -> list[Slot]:
        """The offsets, knots and slopes of formulas. A scale would only make one 0 everywhere."""

        def store(f: Closure, x: Var, value: Value) -> None:
            f.parameters[x] = value
            self.context.forget()

        found = [
            Slot(value, partial(store, f, x), False)
            for f in self._formulas(*terms) * self.entries
            for x, value in f.parameters.items()
            if x.sort is REAL and x is not f.scale
        ]
        return self.random.sample(found, len(found))

    def _numeric_slots(self, term: Term) -> Iterator[tuple[Slot, Sort]]:
        if is_numeric(term) and (slot := self._slot(term)):
            yield slot, term.sort
        elif term.symbol is None:
            yield from (
                x for arg in term.args if arg.sort is REAL for x in self._numeric_slots(arg)
            )
        elif term.symbol not in (s.INDEX, s.INTERVAL):
            # The integer arguments of a definition are mostly lengths, which are best left alone.
            for arg in term.args:
                if arg.sort is REAL or (arg.sort is INT and term.symbol.body is None):
                    yield from self._numeric_slots(arg)

    def _containers(self, term: Term) -> list[Value]:
        wanted = [t for t in subterms(term) if not t.loose and _ends_in_reals(t.sort)]
        named = [t for t in wanted if isinstance(t, Var) or is_call(t, s.INDEX)]
        parts = {t.args[0] for t in named if t.args}
        values = [self.context.of(t) for t in named if t not in parts]
        return [value for value in values if getattr(value, "owner", None) is self.drawer]
