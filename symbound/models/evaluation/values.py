"""What terms evaluate to.

    int, real       see arithmetic.py       a type variable   0, 1, ..., one for each atom
    bool            Truth                   T * U             a tuple
    T -> U          any callable            seq T             Seq or LazySeq
    set T           Listed, Range or Described                dist T   Discrete or Product

A container with an `owner` is still being fitted to the assumptions, by that owner alone.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from symbound.kernel.sorts import Sort
from symbound.kernel.terms import Term, Var
from symbound.numeric.rigorous import Number, equals
from symbound.numeric.truth import FALSE, TRUE, Truth, Unknown, Value, single


def _look_up(entries: dict[int, Value], default: Value, key: Number) -> Value:
    """The entry at a key that is not a plain integer."""
    for candidate, value in entries.items():
        found = single(equals(key, candidate))
        if found is TRUE:
            return value
        if found is not FALSE:
            raise Unknown("an index is not known exactly")
    return default


class Seq:
    """A sequence that equals `default` at all but finitely many integers."""

    __slots__ = ("default", "entries", "owner")

    def __init__(self, entries: dict[int, Value], default: Value, owner: object = None) -> None:
        self.entries, self.default, self.owner = entries, default, owner

    def at(self, i: Value) -> Value:
        if type(i) is int:
            return self.entries.get(i, self.default)
        return i.read(self) if hasattr(i, "read") else _look_up(self.entries, self.default, i)


class LazySeq:
    __slots__ = ("at",)

    def __init__(self, at: Callable[[Value], Value]) -> None:
        self.at = at


class Lookup:
    """A function that equals `default` at all but finitely many integers, atoms or pairs."""

    __slots__ = ("default", "entries", "owner")

    def __init__(self, entries: dict[Value, Value], default: Value, owner: object = None) -> None:
        self.entries, self.default, self.owner = entries, default, owner

    def __call__(self, key: Value) -> Value:
        if type(key) is int or type(key) is tuple:
            return self.entries.get(key, self.default)
        if hasattr(key, "select"):  # an atom left open
            return key.select(self)
        return _look_up(self.entries, self.default, key)


@dataclass(eq=False, slots=True)
class Closure:
    """A function on an infinite sort: a term, with values for the variables in it."""

    term: Term
    parameters: dict[Var, Value]
    run: Callable[[Term, dict[Var, Value]], Value]
    scale: Var | None = None  # a parameter by which every value is multiplied
    owner: object = None

    def __call__(self, x: Value) -> Value:
        return self.run(self.term, self.parameters)(x)


class Listed:
    """A finite set. Unless it is known to be `distinct`, an item may be listed twice."""

    __slots__ = ("distinct", "items", "owner")

    def __init__(self, items: list[Value], distinct: bool = False, owner: object = None) -> None:
        self.items, self.distinct, self.owner = items, distinct, owner


@dataclass(eq=False, slots=True)
class IntegerRange:
    low: int
    high: int

    @property
    def size(self) -> int:
        return max(0, self.high - self.low + 1)


@dataclass(eq=False, slots=True)
class Cover:
    """A set is the `image` of the values of `sort` that pass `guard`."""

    sort: Sort
    guard: Callable[[Value], Value]
    image: Callable[[Value], Value]


@dataclass(eq=False, slots=True)
class Described:
    """A set that cannot be listed. `sample` gives some of its members, each a certain one."""

    contains: Callable[[Value], Value]
    sample: Callable[[], Sequence[Value]]
    finite: Truth
    cover: Cover | None = None


@dataclass(eq=False, slots=True)
class Discrete:
    """Outcomes with their positive weights, which sum to 1."""

    outcomes: list[tuple[Value, Number]]


@dataclass(eq=False, slots=True)
class Product:
    """Coordinates 1..length drawn independently, each from its entry of `factors`."""

    length: int
    factors: Seq | LazySeq
    blank: Value
