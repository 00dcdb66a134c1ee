"""What an evaluation reads: the model, the budget, and how far it may cut corners."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice, product
from typing import Any

from flint import fmpq

from symbound.kernel.sorts import BOOL, INT, REAL, Sort
from symbound.kernel.terms import Term, Var
from symbound.models.evaluation.values import Cover, Described, Discrete, Listed, Lookup, Seq
from symbound.numeric.truth import FALSE, TRUE, Exhausted, Truth, Unknown, Value

Scope = tuple[Var, ...]  # the bound variables in force, outermost first
Frame = tuple[Value, ...]  # their values
Code = Callable[[Frame], Value]

LARGEST_SPACE = 4096  # a finite sort with more values than this is sampled
_BLANK_NUMBERS = (7, -3)


def is_flat(sort: Sort) -> bool:
    """Whether values of this sort are atoms or pairs of them, and so can key a table."""
    return sort.is_variable or (sort.is_a("*") and all(map(is_flat, sort.args)))


class Environment:
    """The state that compiled terms share. `Evaluator` supplies the four abstract methods."""

    def __init__(self) -> None:
        self.values: dict[Var, Value] = {}
        self.sizes: dict[Sort, int] = {}  # of the type variables; 2 where none is given
        self.variant = 0  # which of two sequences `blank` is
        # In a search, floats and sampling may stand in for exact sums and exhaustive proofs.
        self.searching = False
        self.breadth = 2000  # how many instances nested quantifiers may sample between them
        self.sampling = False  # whether a sampled quantifier is under way
        self.fuel = 2_000_000  # loop iterations left; it bounds memory too
        self.spent = 0
        self.deadline = math.inf  # by time.monotonic
        self.risk = 1e-3  # the chance of error that Monte Carlo estimates may share
        self.seed = 0  # of their draws
        self.estimates = 0  # how many have been made
        self.methods: set[str] = set()  # how expectations were computed, where not exactly
        self.obstacle = ""  # why a truth value was last UNKNOWN
        self.partition: Any = None  # see cells.py
        self.explorer: Any = None  # see symbolic.py
        self.memo: dict[object, Any] = {}  # emptied whenever a value may have changed
        self.spaces: dict[object, Any] = {}  # what depends only on the sizes and the blank
        self.samples: dict[Sort, Any] = {}  # see probes.py
        self._next_look = 0

    def compile(self, term: Term, scope: Scope) -> Code:
        raise NotImplementedError

    def run(self, term: Term, bindings: dict[Var, Value]) -> Value:
        raise NotImplementedError

    def probes(self, sort: Sort, count: int) -> Sequence[Value]:
        """Up to `count` values of a sort, always the same ones for one model."""
        raise NotImplementedError

    def solutions(self, x: Var, condition: Term, bindings: dict[Var, Value]) -> Sequence[Value]:
        """Some values of `x` that certainly meet `condition`."""
        raise NotImplementedError

    def forget(self) -> None:
        self.memo = {}

    def start(self, sizes: dict[Sort, int], variant: int = 0) -> None:
        """Begin on a new model."""
        self.sizes, self.variant, self.values = sizes, variant, {}
        self.memo, self.spaces, self.samples = {}, {}, {}
        self.estimates, self.methods, self.obstacle = 0, set(), ""

    def hold(self, value: Value) -> Value:
        """Pay for the memory of a value that is about to be stored, and return it."""
        self.spend(_footprint(value))
        return value

    def spend(self, work: int) -> None:
        self.fuel -= work
        self.spent += work
        if self.fuel < 0:
            raise Exhausted("it takes too much work to evaluate")
        if self.spent > self._next_look:
            self._next_look = self.spent + 200
            if self.is_late():
                raise Exhausted("it takes too long to evaluate")

    def is_late(self) -> bool:
        return time.monotonic() > self.deadline

    @contextmanager
    def half_the_time(self, wanted: bool = True) -> Iterator[None]:
        deadline = self.deadline
        self.deadline = (time.monotonic() + deadline) / 2 if wanted else deadline
        try:
            yield
        finally:
            self.deadline = deadline

    @contextmanager
    def at_most(self, work: int) -> Iterator[None]:
        """Keep the rest of the fuel back."""
        reserve = max(0, self.fuel - work)
        self.fuel -= reserve
        try:
            yield
        finally:
            self.fuel = max(0, self.fuel) + reserve

    def afford(self, work: int) -> None:
        """Fail now, rather than part of the way through a loop of this length."""
        if work > self.fuel:
            raise Exhausted("it takes too much work to evaluate")

    def doubt(self, error: Unknown) -> Truth:
        """The truth value of a formula whose evaluation raised `error`."""
        if isinstance(error, Exhausted):
            raise error
        self.obstacle = str(error)
        return Truth.UNKNOWN

    def is_finite(self, sort: Sort) -> bool:
        parts = sort.is_a("*") or sort.is_a("set") or sort.is_function
        return sort.is_variable or sort is BOOL or (parts and all(map(self.is_finite, sort.args)))

    def space(self, sort: Sort) -> list[Value] | None:
        """Every value of a sort, if they are few enough."""
        if sort not in self.spaces:
            self.spaces[sort] = self._list(sort) if self.is_finite(sort) else None
        values: list[Value] | None = self.spaces[sort]
        return values

    def _list(self, sort: Sort) -> list[Value] | None:
        if sort.is_variable or sort is BOOL:
            return [FALSE, TRUE] if sort is BOOL else list(range(self.sizes.get(sort, 2)))
        first, last = self.space(sort.args[0]), self.space(sort.args[-1])
        if first is None or last is None:
            return None
        if sort.is_a("*"):
            return list(product(first, last)) if len(first) * len(last) <= LARGEST_SPACE else None
        if sort.is_a("set"):
            return subsets(first) if 2 ** len(first) <= LARGEST_SPACE else None
        if not is_flat(sort.args[0]) or len(last) ** len(first) > LARGEST_SPACE:
            return None
        rows = product(last, repeat=len(first))
        return [Lookup(dict(zip(first, row, strict=True)), row[0]) for row in rows]

    def blank(self, sort: Sort) -> Value:
        """The entry, everywhere, of the blank sequence of this sort."""
        key = ("blank", sort, self.variant)
        if key not in self.spaces:
            self.spaces[key] = self._blank(sort)
        return self.spaces[key]

    def _blank(self, sort: Sort) -> Value:
        if sort is INT or sort is REAL:
            return _BLANK_NUMBERS[self.variant]
        if sort is BOOL:
            return TRUE if self.variant else FALSE
        if sort.is_variable:
            return self.variant * (self.sizes.get(sort, 2) - 1)
        last = self.blank(sort.args[-1])
        if sort.is_a("*"):
            return (self.blank(sort.args[0]), last)
        if sort.is_a("set"):
            return Listed([last], True)
        if sort.is_a("dist"):
            return Discrete([(last, fmpq(1))])
        return Seq({}, last) if sort.is_a("seq") else lambda _: last

    def everything(self, sort: Sort) -> Listed | Described:
        values = self.space(sort)
        if values is not None:
            return Listed(values, True)
        finite = FALSE if sort is INT or sort is REAL else Truth.UNKNOWN
        cover = Cover(sort, lambda _: TRUE, lambda x: x)
        return Described(cover.guard, lambda: self.probes(sort, 40), finite, cover)


def _footprint(value: Value) -> int:
    """In units of about 100 bytes. Long containers were paid for as they were filled."""
    kind = type(value)
    if kind is int or kind is fmpq:
        bits: int = value.bit_length() if kind is int else value.height_bits()
        return 1 + bits // 400
    if kind is Seq or kind is Listed:
        parts = value.items if kind is Listed else value.entries.values()
        return 2 + len(parts) // 2 + sum(map(_footprint, islice(parts, 2)))
    if kind is tuple:
        return sum(map(_footprint, value))
    return 3 + (len(value.draws) // 12 if hasattr(value, "draws") else 0)


def subsets(items: Sequence[Value]) -> list[Value]:
    """Every subset of distinct items."""
    chosen: list[list[Value]] = [[]]
    for item in items:
        chosen += [[*subset, item] for subset in chosen]
    return [Listed(subset, True) for subset in chosen]
