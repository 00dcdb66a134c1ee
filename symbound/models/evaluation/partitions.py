"""Evaluating many coordinates of a sample as one.

Under `E[S ~ D^m]`, a sum over 1..m only needs to know how many coordinates took each value. So
1..m is cut into cells, and a cell stands for any one of its coordinates. Nothing has to show
beforehand that a term is symmetric: a cell can only be used as an index, and only into a
sequence that is constant on it. Any other use raises `Asymmetric`, or asks for a finer cut.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NoReturn

from flint import arb

from symbound.models.evaluation.environment import Environment
from symbound.models.evaluation.values import Discrete, IntegerRange, LazySeq, Seq
from symbound.numeric.rigorous import EXACT, Lifted, Number, approximate, power, tame
from symbound.numeric.spans import Span
from symbound.numeric.truth import Asymmetric, Unvectorised, Value


class Split(Exception):
    """A sequence varies within a root cell, which must be cut into `groups`."""

    def __init__(self, root: "Cell", groups: list[list[int]]) -> None:
        super().__init__()
        self.root, self.groups = root, groups


class Cut(Split):
    """A range ends within a root cell."""


class Cell(Lifted):
    """A group of coordinates that are evaluated as one.

    A root cell lists its `coordinates`. Any other holds those of its `parent` that drew one
    value, and the `Partition` says how many these are.
    """

    __slots__ = ("constants", "coordinates", "depth", "others", "parent", "root")

    def __init__(self, parent: "Cell | None", coordinates: Sequence[int] = ()) -> None:
        self.parent, self.coordinates = parent, coordinates
        self.root: Cell = parent.root if parent else self
        self.depth: int = parent.depth + 1 if parent else 0
        self.constants: dict[Seq, Value] = {}
        self.others: list[Cell] | None = None  # the cells beside it, if it is just one coordinate

    def is_at(self, i: Value) -> bool:
        """Whether an index is the one coordinate that this cell holds."""
        while self.others is not None and type(i) is Cell:
            if i is self or i in self.others:
                return i is self
            i = i.parent
        raise Asymmetric

    def read(self, sequence: Seq) -> Value:
        root = self.root
        if len(root.coordinates) == 1:
            return sequence.at(root.coordinates[0])
        if not sequence.entries:
            return sequence.default
        if sequence not in root.constants:
            groups: dict[object, list[int]] = {}
            for i in root.coordinates:
                entry = sequence.at(i)
                groups.setdefault(likeness(entry), []).append(i)
            if len(groups) > 1:
                raise Split(root, list(groups.values()))
            if len(root.constants) > 5000:
                root.constants.clear()
            root.constants[sequence] = entry
        return root.constants[sequence]

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise Asymmetric

    __add__ = __mul__ = __float__ = positive = inverse = larger = apply = _refuse


def likeness(x: Value) -> object:
    """Equal only for values that are certainly equal."""
    if type(x) in EXACT:
        return str(x) if type(x) is not int else x
    if type(x) is Discrete:
        return "weights", *map(likeness, x.outcomes)
    return tuple(map(likeness, x)) if type(x) is tuple else ("object", id(x))


def cell_sequence(entries: dict[Cell, Value], length: int, blank: Value) -> LazySeq:
    def at(i: Value) -> Value:
        if type(i) is int and not 1 <= i <= length:
            return blank
        while type(i) is Cell:
            if i in entries:
                return entries[i]
            i = i.parent
        raise Asymmetric

    return LazySeq(at)


@dataclass(eq=False, slots=True)
class Partition:
    """1..length in cells. `counts` has an integer for each cell, or a row of many draws."""

    length: int
    cells: list[Cell]
    counts: Any
    singles_out: bool = False  # whether `forall` sets one coordinate apart; see every_sample.py

    @property
    def is_batch(self) -> bool:
        return not isinstance(self.counts, list)

    def occupied(self) -> list[Cell]:
        if self.is_batch or any(type(count) is not int for count in self.counts):
            raise Unvectorised
        return self.cells

    def within(self, span: IntegerRange) -> "Partition":
        """The cells that make up a part of 1..length."""
        inside = {}
        for root in dict.fromkeys(cell.root for cell in self.cells):
            groups: list[list[int]] = [[], []]
            for i in root.coordinates:
                groups[span.low <= i <= span.high].append(i)
            if all(groups):
                raise Cut(root, groups)
            inside[root] = bool(groups[1])
        kept = [k for k, cell in enumerate(self.cells) if inside[cell.root]]
        counts = self.counts[kept] if self.is_batch else [self.counts[k] for k in kept]
        return replace(self, cells=[self.cells[k] for k in kept], counts=counts)

    def loop(
        self,
        span: IntegerRange,
        counted: Callable[["Partition"], Value],
        listed: Callable[[], Value],
    ) -> Value:
        """A range may index a part of the sample, or only happen to be as long as all of it."""
        if not 1 <= span.low <= span.high <= self.length:
            return listed()
        if span.size < self.length:
            with suppress(Asymmetric):
                return listed()
            return counted(self.within(span))
        try:
            return counted(self)
        except (Asymmetric, Split, Unvectorised):
            with suppress(Asymmetric, Cut):
                return listed()
            raise

    def with_one_apart(self, cell: Cell) -> "Partition":
        """A finer one, whose first cell is one coordinate of this cell."""
        counts = dict(zip(self.cells, self.counts, strict=True))
        if rest := counts.pop(cell) - 1:
            counts[Cell(cell)] = rest
        one = Cell(cell)
        one.others = list(counts)
        return Partition(self.length, [one, *counts], [1, *counts.values()], True)

    def total(self, context: Environment, terms: list[Number]) -> Number:
        if self.is_batch:
            from symbound.numeric.vectorised import weighted_total

            context.spend(self.counts.size // 400)
            return weighted_total(self.counts, terms, self.length)
        if type(self.counts[0]) is Span and not any(isinstance(t, Lifted) for t in terms):
            # Bounds for a Monte Carlo estimate: floats will do, and are far quicker.
            ends = [
                count.high * approximate(t) for count, t in zip(self.counts, terms, strict=True)
            ]
            low, high = sum(x for x in ends if x < 0), sum(x for x in ends if x > 0)
            return Span(arb(low * (1 + 1e-9)), arb(high * (1 + 1e-9)), 0)
        return sum(count * term for count, term in zip(self.counts, terms, strict=True))

    def product(self, terms: list[Number]) -> Number:
        self.occupied()
        result: Number = 1
        for count, term in zip(self.counts, terms, strict=True):
            result = tame(result * power(term, count))
        return result
