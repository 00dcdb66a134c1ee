"""The parts of a model that a term names, and changing one to meet an inequality."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction

from flint import fmpq

from symbound.models.evaluation.values import Closure, Listed, Lookup, Sparse
from symbound.numeric import formats
from symbound.numeric.bisection import bisect
from symbound.numeric.formats import DOWN, UP
from symbound.numeric.rigorous import EXACT, Lifted, Number, approximate, fraction, less, rational
from symbound.numeric.truth import TRUE, Unknown, Value, attempt

_NUDGE, _FAR = fmpq(1, 2**30), 100


@dataclass(slots=True)
class Slot:
    """A variable, or one entry of a table or a sequence."""

    value: Value
    write: Callable[[Value], None]
    is_variable: bool
    admits: Callable[[Number], bool] = lambda _: True


class _Watched(dict[Value, Value]):
    """The entries of a container, which note the keys that are asked for."""

    def __init__(self, entries: dict[Value, Value]) -> None:
        super().__init__(entries)
        self.asked: dict[Value, None] = {}

    def get(self, key: Value, default: Value = None) -> Value:
        self.asked[key] = None
        return super().get(key, default)


def entries_read(containers: list[Sparse], run: Callable[[], object]) -> list[tuple[Sparse, Value]]:
    """The entries of these containers that `run` looks at, each as a container and a key."""
    plain, watched = [c.entries for c in containers], [_Watched(c.entries) for c in containers]
    for container, entries in zip(containers, watched, strict=True):
        container.entries = entries
    try:
        run()
    finally:
        for container, before in zip(containers, plain, strict=True):
            container.entries = before
    return [(c, key) for c, seen in zip(containers, watched, strict=True) for key in seen.asked]


def rounded(x: Number, upwards: bool, digits: int = 3) -> Number:
    """Round a number up or down to a short rational, unless it is one already."""
    if isinstance(x, Lifted):
        raise Unknown("a value is known only roughly")
    if type(x) in EXACT and fmpq(x).height_bits() <= 7 * digits:
        return x
    exact, size = fraction(x), abs(approximate(x))
    if not 1e-300 < size < 1e300:
        return rational(exact) if size < 1 else rational(Fraction(math.ceil(exact)))
    return rational(Fraction(formats.rounded(exact, digits, UP if upwards else DOWN)))


def solve(
    slot: Slot, gap: Callable[[], Number], relation: str, integer: bool, slack: Number
) -> bool:
    """Move a number just far enough that `0 relation gap()` holds, and say whether it does.

    If the relation is `<`, it goes `slack` past the boundary.
    """

    def gap_at(x: Number) -> Number | None:
        slot.write(x)
        with attempt():
            return gap()
        return None

    def holds(x: Number) -> bool:
        found = gap_at(x) if slot.admits(x) else None
        if found is None or isinstance(found, Lifted):
            return False
        return bool(found == 0) if relation == "=" else less(0, found, relation == "<") is TRUE

    start = slot.value
    if type(start) not in EXACT:
        return False

    def overshoots(x: Number) -> bool:  # as the tangent to a square does, from near 0
        is_far = not integer and abs(x - start) > _FAR * (1 + abs(start))
        return is_far and holds((start + x) * fmpq(1, 2))

    guesses = _by_tangent(start, gap_at, relation, integer, slack)
    if any(not overshoots(x) and holds(x) for x in guesses):
        return True
    inside = None if relation == "=" else next(filter(holds, _outwards(start, integer)), None)
    if inside is None:
        slot.write(start)
        return False

    def middle(a: Number, b: Number) -> Number:
        return (a + b) // 2 if integer else rounded(fmpq(1, 2) * (a + b), True)

    slot.write(bisect(holds, inside, start, middle, 40 if integer else 8)[0])
    return True


def _by_tangent(
    x: Number,
    gap_at: Callable[[Number], Number | None],
    relation: str,
    integer: bool,
    slack: Number,
    steps: int = 3,
) -> Iterator[Number]:
    """Where the gap would close if it were linear, as it mostly is."""
    step = 1 if integer else _NUDGE
    here, there = gap_at(x), gap_at(x + step)
    if here is None or there is None or isinstance(here + there, Lifted):
        return
    rise = there - here
    if not (rise > 0 or rise < 0):
        return
    root, upwards = x - (fmpq(here) if type(here) is int else here) * step / rise, bool(rise > 0)
    sign = 1 if upwards else -1
    if integer:
        first = sign * math.ceil(sign * fraction(root))
        yield from (first, first + sign)
    elif relation == "=":
        if type(root) in EXACT:
            yield root
            if steps > 1:  # it may have led to another linear piece
                yield from _by_tangent(root, gap_at, relation, integer, slack, steps - 1)
    else:
        edge = rounded(root, upwards)
        yield from (edge + sign * slack, edge + sign * slack / 1000) if relation == "<" else (edge,)


def _outwards(x: Number, integer: bool) -> Iterator[Number]:
    yield from (0, 1)
    for k in (0, 1, 2, 4, 7, 10, 20):
        yield from (x + 2**k, x - 2**k)
        if not integer:
            yield x * fmpq(1, 2 << k)


def scale(value: Value, factor: Number, owner: object) -> bool:
    """Multiply the reals in a container of `owner`'s, in place. Whether there were any."""
    if getattr(value, "owner", None) is not owner:
        return False
    if isinstance(value, Closure):
        if value.scale is not None:
            value.parameters[value.scale] *= factor
        return value.scale is not None
    if isinstance(value, Listed):
        return any([scale(item, factor, owner) for item in value.items])  # noqa: C419
    assert isinstance(value, Sparse)
    for key, entry in value.entries.items():
        if type(entry) in EXACT:
            value.entries[key] = entry * factor
        else:
            scale(entry, factor, owner)
    if isinstance(value, Lookup) and type(value.default) in EXACT:
        value.default *= factor
    return True
