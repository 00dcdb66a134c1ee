"""Atoms that a term cannot tell apart, so that samples which differ only in them count once.

A term names an atom only through its variables and through `blank`. If a renaming of the atoms
leaves all those as they are, it leaves the term so too.
"""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterator

from symbound.kernel.sorts import INT, REAL, Sort
from symbound.kernel.terms import Term, Var, sort_variables
from symbound.models.evaluation.environment import Environment, Frame, Scope
from symbound.models.evaluation.values import Closure, Discrete, Listed, Sparse
from symbound.numeric.rigorous import EXACT
from symbound.numeric.truth import FALSE, TRUE, Unknown, Value, attempt

Alike = Callable[[], list[int]]  # gives such atoms, of the type that is sampled

_FEWEST = 3


def alike_atoms(context: Environment, term: Term, scope: Scope, frame: Frame) -> list[int]:
    """For a binder over `seq Z`: atoms that may be renamed among themselves in any way."""
    sample = term.args[-1].sort.args[0]
    if not (sample.is_a("seq") and (sort := sample.args[0]).is_variable):
        return []
    values = context.values | dict(zip(scope, frame, strict=True))
    read = [x for x in term.free if sort in sort_variables(x)]
    atoms = [z for z in range(context.sizes.get(sort, 2)) if z != context.blank(sort)]

    def keys(*cycle: int) -> list[Hashable]:
        names = dict(zip(cycle, (*cycle[1:], *cycle[:1]), strict=True))
        return [_Renaming(context, sort, names).key(x.sort, values.get(x)) for x in read]

    with attempt():
        plain = keys() if len(atoms) >= _FEWEST else None
        for some in (atoms, atoms[1:], atoms[:-1]):
            # An exchange and a rotation together make every order.
            if len(some) >= _FEWEST and keys(*some[:2]) == plain == keys(*some):
                return some
    return []


def fingerprint(context: Environment, variables: list[Var]) -> Hashable:
    """Equal only for models that agree on these. Raises `Unknown` if there is none."""
    key = _Renaming(context, None, {}).key
    return *context.sizes.values(), *(key(x.sort, context.values[x]) for x in variables)


class _Renaming:
    def __init__(self, context: Environment, sort: Sort | None, names: dict[int, int]) -> None:
        self.context, self.sort, self.names = context, sort, names

    def key(self, sort: Sort, x: Value) -> Hashable:
        """Equal only for values that are equal once renamed. Raises `Unknown` if it has none."""
        context, key = self.context, self.key
        context.spend(1)
        if x is TRUE or x is FALSE or type(x) in EXACT:
            return self.names.get(x, x) if sort is self.sort else (x.numerator, x.denominator)
        if isinstance(x, Closure):
            given = context.values | x.parameters
            return x.term, frozenset((y, key(y.sort, given.get(y))) for y in x.term.free)
        if x is None or not sort.args:
            raise Unknown("a value is known only roughly")
        first, last = sort.args[0], sort.args[-1]
        if sort.is_a("*"):
            return key(first, x[0]), key(last, x[1])
        if isinstance(x, Listed):
            # A fingerprint keeps their order, by which a learner breaks ties.
            return (frozenset if self.sort else tuple)(key(last, y) for y in x.items)
        if isinstance(x, Discrete):
            weighted = Counter((key(last, y), key(REAL, weight)) for y, weight in x.outcomes)
            return frozenset(weighted.items())
        if sort.is_function and (points := context.keys(first)):
            return frozenset((key(first, y), key(last, x(y))) for y in points)
        if isinstance(x, Sparse) and (sort.is_a("seq") or first is INT):
            return key(last, x.default), frozenset((i, key(last, y)) for i, y in x.entries.items())
        raise Unknown("a value cannot be listed")


def shares(total: int, fixed: int, alike: int) -> Iterator[tuple[tuple[int, ...], int]]:
    """The ways to share a total among so many places, of which the last are alike.

    Each is given once, with the number of ways that it stands for.

    >>> list(shares(2, 1, 3))
    [((2, 0, 0, 0), 1), ((1, 1, 0, 0), 3), ((0, 2, 0, 0), 3), ((0, 1, 1, 0), 3)]
    """
    if alike == 1 and not fixed:
        yield (total,), 1
        return
    for first in range(total, -1, -1) if fixed else ():
        for rest, ways in shares(total - first, fixed - 1, alike):
            yield (first, *rest), ways
    for parts in () if fixed else _falling(total, alike, total):
        ways = math.perm(alike, len(parts))
        for repeats in Counter(parts).values():
            ways //= math.factorial(repeats)
        yield (*parts, *[0] * (alike - len(parts))), ways


def _falling(total: int, places: int, largest: int) -> Iterator[tuple[int, ...]]:
    if not total:
        yield ()
    for first in range(min(total, largest), 0, -1):
        if first * places < total:
            break
        yield from ((first, *rest) for rest in _falling(total - first, places - 1, first))
