"""What terms evaluate to.

    int, real       see rigorous.py         a type variable   0, 1, ..., one for each atom
    bool            Truth                   T * U             a tuple
    T -> U          any callable            seq T             Seq or LazySeq
    set T           Listed, IntegerRange or Described
    dist T          Discrete, Product or Continuous

A container with an `owner` is still being fitted to the assumptions: only that owner may change it.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from flint import fmpq

from symbound.kernel.sorts import INT, REAL, Sort
from symbound.kernel.terms import Term, Var
from symbound.numeric.asymptotics import Expansion
from symbound.numeric.rigorous import Number, equals
from symbound.numeric.truth import Truth, Undefined, Unknown, Value, decided

Body = Callable[[Value], Value]  # of a binder, as a function of its variable
NUMBERS = (INT, REAL)


def is_flat(sort: Sort) -> bool:
    """Whether values of this sort are atoms or pairs of them, and so can key a table."""
    return sort.is_variable or (sort.is_a("*") and all(map(is_flat, sort.args)))


def same_index(i: Number, j: Number) -> bool:
    return decided(equals(i, j), "an index is not known exactly")


@dataclass(eq=False, slots=True)
class Sparse:
    """A mapping that equals `default` at all but finitely many keys."""

    entries: dict[Value, Value]
    default: Value
    owner: object = None

    def _search(self, key: Number) -> Value:
        """Find the entry at a key that is not a plain integer."""
        if (
            type(key) is Expansion
            and (abs(key) - max(map(abs, self.entries), default=0)).sign() == 1
        ):
            return self.default
        return next((x for k, x in self.entries.items() if same_index(key, k)), self.default)


class Seq(Sparse):
    __slots__ = ()

    def at(self, i: Value) -> Value:
        if type(i) is int:
            return self.entries.get(i, self.default)
        return i.read(self) if hasattr(i, "read") else self._search(i)


class Lookup(Sparse):
    """A function on integers, atoms or pairs of atoms, as a table."""

    __slots__ = ()

    def __call__(self, key: Value) -> Value:
        if type(key) is int or type(key) is tuple:
            return self.entries.get(key, self.default)
        return key.select(self) if hasattr(key, "select") else self._search(key)  # an open atom


@dataclass(eq=False, slots=True)
class LazySeq:
    at: Body


@dataclass(eq=False, slots=True)
class Closure:
    """A function on an infinite sort: a term, with values for the variables in it."""

    term: Term
    parameters: dict[Var, Value]
    run: Callable[[Term, dict[Var, Value]], Value]
    scale: Var | None = None  # a parameter by which every value is multiplied
    owner: object = None

    def __call__(self, x: Value) -> Value:
        try:
            return self.run(self.term, self.parameters)(x)
        except Undefined as error:  # that is no fault of the statement
            raise Unknown(f"a function that was drawn has {error.reason}") from None


@dataclass(eq=False, slots=True)
class Listed:
    """A finite set. Unless it is known to be `distinct`, an item may be listed twice."""

    items: list[Value]
    distinct: bool = False
    owner: object = None


@dataclass(eq=False, slots=True)
class IntegerRange:
    low: int
    high: int

    @property
    def size(self) -> int:
        return self.high - self.low + 1 if self.high >= self.low else 0


@dataclass(eq=False, slots=True)
class Cover:
    """A set, as the `image` of the values of `sort` that pass `guard`. Z3 can range over it."""

    sort: Sort
    guard: Body
    image: Body


@dataclass(eq=False, slots=True)
class Described:
    """A set that cannot be listed. `sample` gives some of its members, each a certain one."""

    contains: Body
    sample: Callable[[], Sequence[Value]]
    finite: Truth
    cover: Cover | None = None


@dataclass(eq=False, slots=True)
class Discrete:
    """Outcomes with their positive weights, which sum to 1."""

    outcomes: list[tuple[Value, Number]]

    @staticmethod
    def normalised(weighted: Iterable[tuple[Value, Number]]) -> "Discrete":
        """From rational weights of any total. Those that are not positive are left out."""
        outcomes = [(x, weight) for x, weight in weighted if weight > 0]
        total = fmpq(sum(weight for _, weight in outcomes))
        return Discrete([(x, weight / total) for x, weight in outcomes])


@dataclass(eq=False, slots=True)
class Product:
    """Coordinates 1..length drawn independently, each from its entry of `factors`."""

    length: int
    factors: Seq | LazySeq
    blank: Value


class Standard(Enum):
    """What a variable of integration ranges over."""

    NORMAL = auto()
    UNIFORM = auto()  # from 0 to 1
    HALF_LINE = auto()  # from 0 on, by length


Variates = Callable[[Standard], Number]  # each call gives one more independent variable


@dataclass(eq=False, slots=True)
class Continuous:
    """A distribution whose support may be infinite. `draw` gives an outcome and its weight."""

    draw: Callable[[Variates], tuple[Value, Number]]
    # Up to a constant that depends only on the dimension. It is given only if it is never 0.
    log_density: Body | None = None
    dimension: int = 1
    may_have_atoms: bool = True


def parts_of(sort: Sort, value: Value) -> list[tuple[Sort, Value]]:
    """List the values directly inside a finite one, with their sorts. A default comes last."""
    if sort.is_a("*"):
        return list(zip(sort.args, value, strict=True))
    if isinstance(value, Closure):
        return [(x.sort, given) for x, given in value.parameters.items()]
    if isinstance(value, Sparse):
        return [(sort.args[-1], x) for x in (*value.entries.values(), value.default)]
    if isinstance(value, Discrete):
        return [(sort.args[0], x) for x, _ in value.outcomes]
    return [(sort.args[0], x) for x in value.items] if isinstance(value, Listed) else []


def with_parts(value: Value, parts: list[Value]) -> Value:
    """Copy a value, with others in the places that `parts_of` lists."""
    if isinstance(value, Closure):
        return replace(value, parameters=dict(zip(value.parameters, parts, strict=True)))
    if isinstance(value, Sparse):
        return type(value)(dict(zip(value.entries, parts, strict=False)), parts[-1])
    if isinstance(value, Discrete):
        return Discrete([(x, w) for x, (_, w) in zip(parts, value.outcomes, strict=True)])
    return Listed(parts) if isinstance(value, Listed) else tuple(parts) if parts else value


def all_parts(sort: Sort, value: Value) -> Iterator[tuple[Sort, Value]]:
    yield sort, value
    for part in parts_of(sort, value):
        yield from all_parts(*part)


def mapped(step: Callable[[Sort, Value], Value], sort: Sort, value: Value) -> Value:
    """Apply `step` to every part of a value, outermost first. Containers are copied."""
    value = step(sort, value)
    return with_parts(value, [mapped(step, *part) for part in parts_of(sort, value)])
