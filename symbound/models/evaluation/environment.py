"""What an evaluation reads: the model, the budget, and how far it may cut corners."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice, product
from typing import Any

from flint import fmpq

from symbound.kernel.sorts import BOOL, INT, Sort
from symbound.kernel.terms import Term, Var
from symbound.models.evaluation.values import (
    NUMBERS,
    Cover,
    Described,
    Discrete,
    IntegerRange,
    Listed,
    Lookup,
    Seq,
    is_flat,
)
from symbound.numeric.rigorous import EXACT
from symbound.numeric.truth import FALSE, TRUE, Exhausted, Truth, Unknown, Value
from symbound.support.budget import Budget

Scope = tuple[Var, ...]  # the bound variables in force, outermost first
Frame = tuple[Value, ...]  # their values
Code = Callable[[Frame], Value]
Rule = Callable[["Environment", Term, Scope], Code]  # compiles the calls of one constant

LARGEST_SPACE = 4096  # a finite sort with more values than this is sampled
TOO_MUCH_WORK = "it takes too much work to evaluate"
SAMPLED = "sampled"  # this is in `memo` once something has rested on a sample
_BLANK_NUMBERS, _BREADTH_IN_A_MEAN, _BRIEF_BREADTH = (7, -3), 64, 400


def _exhausted(is_late: bool) -> Exhausted:
    return Exhausted("it takes too long to evaluate" if is_late else TOO_MUCH_WORK)


class Environment:
    """The state that compiled terms share. `Evaluator` supplies the three abstract methods."""

    def __init__(self) -> None:
        self.values: dict[Var, Value] = {}
        self.sizes: dict[Sort, int] = {}  # of the type variables; 2 where none is given
        self.variant = 0  # which of two sequences `blank` is
        # In a search, floats and sampling may stand in for exact sums and exhaustive proofs.
        self.searching = False
        self.breadth = 2000  # how many instances nested quantifiers may sample between them
        self.encloses = False  # whether a `forall` that Z3 cannot decide is tried with balls
        self.only_samples = False  # no `forall` is put to a proof, though all else is rigorous
        self.in_claim = False  # then a search may cut a costly sample short
        self.is_about_limits = False  # then a search also looks at what holds far out
        self.in_a_mean = False  # then a search samples a quantifier again for each outcome
        self.sampling = False  # whether a sampled quantifier is under way
        # Work is counted in loop iterations, and bounds memory too.
        self.budget = Budget(2_000_000, error=_exhausted, stride=200)
        self.spend = self.budget.spend
        self.risk = 1e-3  # the chance of error that Monte Carlo estimates may share
        self.seed = 0  # of their draws
        self.estimates = 0  # how many have been made
        self.methods: set[str] = set()  # how expectations were computed, where not exactly
        self.obstacle = ""  # why a truth value was last UNKNOWN
        self.partition: Any = None  # see partitions.py
        self.explorer: Any = None  # see symbolic.py
        self.may_be_continuous = False  # whether such a distribution has been compiled
        self.integrating = False  # whether a variable of integration is in force
        self.memo: dict[object, Any] = {}  # emptied whenever a value may have changed
        self.spaces: dict[object, Any] = {}  # what depends only on the sizes and the blank
        self.samples: dict[Sort, Any] = {}  # what `probes` has found so far

    def compile(self, term: Term, scope: Scope) -> Code:
        raise NotImplementedError

    def probes(self, sort: Sort, count: int) -> Sequence[Value]:
        """Up to `count` values of a sort, always the same ones for one model."""
        raise NotImplementedError

    def solutions(
        self, x: Var, condition: Term, bindings: dict[Var, Value], only: Value = None
    ) -> Sequence[Value]:
        """Some values of `x` that certainly meet `condition`. `only` is the one to try, if any."""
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

    @contextmanager
    def overtime(self, seconds: float) -> Iterator[None]:
        """The block may run this long past the time limit."""
        usual = Budget(seconds=self.budget.seconds_left())
        self.budget.allow(usual.seconds_left() + seconds)
        try:
            yield
        finally:
            self.budget.allow(usual.seconds_left())

    @contextmanager
    def for_each_outcome(self) -> Iterator[None]:
        """A quantifier is sampled again for each outcome, so a search gives it fewer values."""
        before = self.breadth, self.in_a_mean
        if self.searching:
            self.breadth, self.in_a_mean = min(self.breadth, _BREADTH_IN_A_MEAN), True
        try:
            yield
        finally:
            self.breadth, self.in_a_mean = before

    @contextmanager
    def sampling_alone(self) -> Iterator[None]:
        """What is found in the block is not kept, as a proof may yet settle it."""
        before, breadth = (self.breadth, self.memo), min(self.breadth, _BRIEF_BREADTH)
        self.only_samples, self.breadth, self.memo = True, breadth, dict(self.memo)
        try:
            yield
        finally:
            self.only_samples, (self.breadth, self.memo) = False, before

    def own_values(self, sort: Sort) -> Iterator[Value]:
        """The values that the statement's variables have or hold, in the order of their names."""
        for x in sorted((x for x in self.values if not x.serial), key=lambda x: x.name):
            value = self.values[x]
            if x.sort is sort and (type(value) in EXACT or sort not in NUMBERS):
                yield value
            elif x.sort.is_a("set") and x.sort.args[0] is sort and isinstance(value, Listed):
                yield from value.items[:20]

    def length(self) -> int:
        """Guess how many entries of a sequence matter in this model."""
        lengths = [n for n in self.own_values(INT) if type(n) is int and n <= 2000]
        return max([1, *lengths]) if lengths else 3

    def doubt(self, error: Unknown) -> Truth:
        """The truth value of a formula whose evaluation raised `error`."""
        if isinstance(error, Exhausted):
            raise error
        self.obstacle = str(error)
        return Truth.UNKNOWN

    def is_counted(self, members: Value) -> bool:
        """Whether a set is the indices of the sample that is being evaluated by counts."""
        if self.partition is None or type(members) is not IntegerRange:
            return False
        return (members.low, members.high) == (1, self.partition.length)

    def is_finite(self, sort: Sort) -> bool:
        parts = sort.is_a("*") or sort.is_a("set") or sort.is_function
        return sort.is_variable or sort is BOOL or (parts and all(map(self.is_finite, sort.args)))

    def space(self, sort: Sort) -> list[Value] | None:
        """Every value of a sort, if they are few enough."""
        if sort not in self.spaces:
            self.spaces[sort] = self._list(sort) if self.is_finite(sort) else None
        values: list[Value] | None = self.spaces[sort]
        return values

    def keys(self, sort: Sort) -> list[Value] | None:
        """Every value of a sort, if they can be the keys of a table."""
        return self.space(sort) if is_flat(sort) else None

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
        if sort in NUMBERS:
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
        finite = FALSE if sort in NUMBERS else Truth.UNKNOWN
        cover = Cover(sort, lambda _: TRUE, lambda x: x)
        return Described(cover.guard, lambda: self.probes(sort, 40), finite, cover)


def _footprint(value: Value) -> int:
    """Estimate memory, in units of 100 bytes. Long containers were paid for as they were filled."""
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
