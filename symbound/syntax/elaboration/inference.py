"""Sort inference: unification, with an `int` accepted where a `real` is wanted.

A constraint is a function that returns the unknowns it waits for, or nothing once it is met. It
runs again whenever one of them is solved, or is found to be a number.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import count

from symbound.kernel import sorts
from symbound.kernel.sorts import INT, REAL, Sort
from symbound.support.errors import InputError
from symbound.syntax.limits import MAX_SORT_SIZE, too_large
from symbound.syntax.printer import show_sort


class UnknownSort:
    """A sort still to be found."""

    def __init__(self) -> None:
        self.solution: Shape | None = None
        self.numeric = False  # it is int or real
        self.prefers_real = False  # it is int only if an int is demanded of it
        self.has_input = False  # some term is given where this sort is wanted
        self.has_int_input = False
        self.waiting: list[_Constraint] = []


class Compound:
    """A constructor applied to sorts that may hold unknowns."""

    is_variable = False

    def __init__(self, name: str, *args: Shape) -> None:
        self.name, self.args = name, args


Shape = Sort | Compound | UnknownSort  # a sort that may be only partly known
Complaint = Callable[[], InputError]  # makes the error for a constraint that cannot be met
_CONSTRUCTORS: dict[str, Callable[..., Sort]] = {
    "->": sorts.function,
    "*": sorts.pair_of,
    "set": sorts.set_of,
    "seq": sorts.seq_of,
    "dist": sorts.dist_of,
}
_open_sorts = count(1)


class Mismatch(Exception):
    """Two sorts cannot be made equal."""


class _Constraint:
    def __init__(self, attempt: Callable[[], Sequence[UnknownSort]], complaint: Complaint) -> None:
        self.attempt, self.complaint, self.met = attempt, complaint, False


def resolve(shape: Shape) -> Shape:
    """The sort that an unknown has been solved to; any other shape as it is."""
    while isinstance(shape, UnknownSort) and shape.solution is not None:
        shape = shape.solution
    return shape


def parts_of(shape: Shape, constructor: str) -> tuple[Shape, ...]:
    """The arguments of `shape` if it is known to be built by `constructor`; else none."""
    shape = resolve(shape)
    if isinstance(shape, UnknownSort) or shape.is_variable or shape.name != constructor:
        return ()
    return shape.args


def unknowns_in(shape: Shape) -> Iterator[UnknownSort]:
    shape = resolve(shape)
    if isinstance(shape, UnknownSort):
        yield shape
    elif isinstance(shape, Compound):
        for arg in shape.args:
            yield from unknowns_in(arg)


def is_number(shape: Shape) -> bool:
    shape = resolve(shape)
    return shape.numeric if isinstance(shape, UnknownSort) else shape in (INT, REAL)


def is_undecided(shape: Shape) -> bool:
    """Whether it is not yet known even if this is a number."""
    return isinstance(resolve(shape), UnknownSort) and not is_number(shape)


def scalar_of(shape: Shape) -> Shape:
    """The entries of a vector or a matrix; any other shape as it is."""
    while entry := parts_of(shape, "seq"):
        shape = entry[0]
    return resolve(shape)


def sort_of(shape: Shape) -> Sort:
    """The sort found. What is still unknown shows as `_`, for messages."""
    shape = resolve(shape)
    if isinstance(shape, UnknownSort):
        return (INT if shape.has_int_input else REAL) if shape.numeric else sorts.sort_variable("_")
    if isinstance(shape, Compound):
        return _CONSTRUCTORS[shape.name](*map(sort_of, shape.args))
    return shape


def describe(shape: Shape) -> str:
    shape = resolve(shape)
    if isinstance(shape, UnknownSort) and shape.numeric:
        return "a number"
    sort = sort_of(shape)
    if sort is sorts.BOOL:
        return "a statement (`bool`)"
    nouns = {"set": "a set", "seq": "a sequence", "dist": "a distribution", "*": "a pair"}
    if sort.args and all(arg.name == "_" for arg in sort.args):
        return nouns.get(sort.name, "a function")
    return f"of sort `{show_sort(sort)}`"


class Solver:
    def __init__(self) -> None:
        self._unknowns: list[UnknownSort] = []
        self._woken: list[_Constraint] = []
        self._presumed: list[Shape] = []

    def unknown(self, *, numeric: bool = False, prefers_real: bool = False) -> UnknownSort:
        unknown = UnknownSort()
        unknown.numeric, unknown.prefers_real = numeric, prefers_real
        self._unknowns.append(unknown)
        return unknown

    def instantiate(self, sort: Sort, instances: dict[Sort, Shape]) -> Shape:
        """`sort` with an unknown for each of its variables, which `instances` records."""
        if not sort.variables:
            return sort
        if not sort.is_variable:
            return Compound(sort.name, *(self.instantiate(arg, instances) for arg in sort.args))
        if sort not in instances:
            instances[sort] = self.unknown()
        return instances[sort]

    def require(self, attempt: Callable[[], Sequence[UnknownSort]], complaint: Complaint) -> None:
        self._woken.append(_Constraint(attempt, complaint))
        self._propagate()

    def unify(self, first: Shape, second: Shape) -> tuple[()]:
        first, second = resolve(first), resolve(second)
        if first is second:
            return ()
        if isinstance(first, UnknownSort):
            self._solve(first, second)
        elif isinstance(second, UnknownSort):
            self._solve(second, first)
        elif first.is_variable or second.is_variable or first.name != second.name:
            raise Mismatch
        else:
            for left, right in zip(first.args, second.args, strict=True):
                self.unify(left, right)
        return ()

    def make_numeric(self, shape: Shape) -> tuple[()]:
        shape = resolve(shape)
        if not is_number(shape):
            if not isinstance(shape, UnknownSort):
                raise Mismatch
            shape.numeric = True
            self._wake(shape)
        return ()

    def flow(self, given: Shape, wanted: Shape) -> Sequence[UnknownSort]:
        """The constraint that a term of sort `given` may stand where `wanted` is."""
        given, wanted = resolve(given), resolve(wanted)
        if given is wanted:
            return ()
        if isinstance(wanted, UnknownSort):
            wanted.has_input = True
        if given is INT and isinstance(wanted, UnknownSort):
            wanted.has_int_input = True
        if given is INT or wanted is REAL:
            return self.make_numeric(wanted if given is INT else given)
        if not (isinstance(given, UnknownSort) and isinstance(wanted, UnknownSort)):
            return self.unify(given, wanted)
        if given.numeric or wanted.numeric:
            self.make_numeric(given)
            self.make_numeric(wanted)
        return given, wanted

    def presume_number(self, shape: Shape) -> None:
        """Let `shape` be a number, unless something shows it to be a sequence."""
        self._presumed.append(shape)

    def settle_presumptions(self) -> None:
        for shape in self._presumed:
            if isinstance(resolve(shape), UnknownSort):
                self.make_numeric(shape)
                self._propagate()

    def finish(self, *, keep_open: bool = False) -> None:
        """Choose every sort that nothing fixed: `real`, unless it holds only integers.

        With `keep_open`, one that need not be a number becomes a new variable, named `?1`, `?2`...
        """
        self._choose(REAL, lambda u: u.prefers_real and (u.numeric or not keep_open))
        self._choose(REAL, lambda u: u.numeric and not u.has_input)
        while self._choose(INT, lambda u: u.has_int_input):
            pass
        self._choose(REAL, lambda u: u.numeric or not keep_open)
        for unknown in self._unknowns:
            if unknown.solution is None:
                self._solve(unknown, sorts.sort_variable(f"?{next(_open_sorts)}"))
                self._propagate()

    def _choose(self, sort: Sort, applies: Callable[[UnknownSort], bool]) -> bool:
        chosen = False
        for unknown in self._unknowns:
            if unknown.solution is None and applies(unknown):
                self._solve(unknown, sort)
                self._propagate()
                chosen = True
        return chosen

    def _solve(self, unknown: UnknownSort, solution: Shape) -> None:
        parts = [solution]
        for part in map(resolve, parts):
            if part is unknown:
                raise Mismatch
            if len(parts) > MAX_SORT_SIZE:
                raise OverflowError
            parts += () if isinstance(part, UnknownSort) else part.args
        if unknown.numeric:
            self.make_numeric(solution)
        if isinstance(solution, UnknownSort):
            solution.prefers_real |= unknown.prefers_real
            solution.has_input |= unknown.has_input
            solution.has_int_input |= unknown.has_int_input
        unknown.solution = solution
        self._wake(unknown)

    def _wake(self, unknown: UnknownSort) -> None:
        self._woken += unknown.waiting
        unknown.waiting = []

    def _propagate(self) -> None:
        while self._woken:
            constraint = self._woken.pop()
            if constraint.met:
                continue
            try:
                awaited = constraint.attempt()
            except Mismatch:
                raise constraint.complaint() from None
            except OverflowError:
                raise too_large(constraint.complaint().place) from None
            constraint.met = not awaited
            for unknown in awaited:
                if constraint not in unknown.waiting[-2:]:
                    unknown.waiting.append(constraint)
