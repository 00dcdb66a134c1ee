"""`forall` over lists, sets and sorts. `exists` is its negation."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from flint import arb, fmpq

from symbound.kernel.sorts import INT, REAL, VEC, Sort
from symbound.models.evaluation.environment import SAMPLED, TOO_MUCH_WORK, Environment
from symbound.models.evaluation.every_sample import holds_by_counts
from symbound.models.evaluation.inspection.symmetry import Alike
from symbound.models.evaluation.values import NUMBERS, Body, Cover, Described, IntegerRange, Listed
from symbound.numeric.asymptotics import LEAST_START, Onwards
from symbound.numeric.truth import (
    FALSE,
    LIKELY,
    TRUE,
    Truth,
    Undefined,
    Unknown,
    Unvectorised,
    Value,
    attempt,
    both,
    either,
    negate,
    single,
)

_MOST_BALLS, _ENCLOSURE_WORK, _EXPANSION_WORK = 6000, 10, 50
_MOST_SAMPLING_WORK, _MOST_UNDECIDED = 100_000, 6
FAR_STARTS = (2**64, 2**4096)


def guarded(context: Environment, condition: Value, code: Body, argument: Value) -> Value:
    """Evaluate a formula that matters only if `condition` holds, and so is undefined only then."""
    try:
        return code(argument)
    except Undefined as error:
        if single(condition) is TRUE:
            raise
        return context.doubt(Unknown(f"cannot rule out {error.reason}"))
    except Unknown as error:
        return context.doubt(error)


def implication(context: Environment, condition: Value, code: Body, argument: Value) -> Value:
    if condition is FALSE:
        return TRUE
    return either(negate(condition), guarded(context, condition, code, argument))


def each(context: Environment, items: Iterable[Value], body: Body, thorough: bool = False) -> Value:
    """Evaluate `forall` on a list. If `thorough`, go on after FALSE: one may be undefined."""
    result: Value = TRUE
    for item in items:
        context.spend(1)
        try:
            one = body(item)
        except Unknown as error:
            one = context.doubt(error)
        if one is not TRUE:
            result = both(result, one)
            if result is FALSE and not thorough:
                break
    return result


def over_range(context: Environment, span: IntegerRange, loop: Body) -> Value:
    """Run a loop on the integers of a range, or on the groups in which they are being evaluated."""

    def listed() -> Value:
        context.budget.afford(span.size)
        return loop(range(span.low, span.high + 1))

    if context.partition is None:
        return listed()
    return context.partition.loop(span, lambda part: loop(part.occupied()), listed)


def sample_size(context: Environment, depth: int) -> int:
    """How many values each of so many nested quantifiers gets. One alone needs fewer than all."""
    return max(
        4, min(round(math.pow(context.breadth, 1 / max(depth, 1))), 3 * context.breadth // 8)
    )


def _sampled(
    context: Environment, sample: Callable[[int], Sequence[Value]], body: Body, depth: int
) -> Value:
    breadth, sampling, context.sampling = context.breadth, context.sampling, True
    count = sample_size(context, depth)
    context.breadth = max(1, breadth // count)
    try:
        points = sample(count)
        is_optional = context.in_claim and context.searching and not sampling
        return both(
            each(context, affordable(context, points) if is_optional else points, body), LIKELY
        )
    finally:
        context.breadth, context.sampling = breadth, sampling


def affordable(context: Environment, points: Sequence[Value]) -> Iterator[Value]:
    """The points, for as long as the work that is left would pay for two more."""
    began = context.budget.spent
    for done, point in enumerate(points):
        spent = context.budget.spent - began
        if 2 * spent > done * context.budget.work or spent > _MOST_SAMPLING_WORK:
            context.obstacle = TOO_MUCH_WORK
            return
        yield point


def on_cover(context: Environment, cover: Cover, body: Body) -> Body:
    """Turn a formula about the members of a set into one about the sort that covers it."""
    return lambda x: implication(context, cover.guard(x), lambda y: body(cover.image(y)), x)


def _decided(context: Environment, sort: Sort, body: Body) -> Truth:
    """Prove `forall` with Z3, or refute it at a value that Z3 suggests; else UNKNOWN."""
    from symbound.models.evaluation.symbolic import explore

    proved, suspects = explore(context, sort, body)
    return TRUE if proved else FALSE if each(context, suspects, body) is FALSE else Truth.UNKNOWN


def _is_plainly_false(context: Environment, sort: Sort, sample: Callable[[], Value]) -> bool:
    """A claim that is being confirmed is mostly false, and Z3 is slow to see that among curves."""
    is_inner = context.sampling or context.explorer or context.partition
    if is_inner or context.encloses or sort not in (REAL, VEC):
        return False
    with context.sampling_alone():
        return sample() is FALSE


def over_sort(
    context: Environment,
    sort: Sort,
    body: Body,
    depth: int = 1,
    easy: bool = False,
    points: Callable[[int], Sequence[Value]] | None = None,
    alike: Alike = list,
) -> Value:
    """Evaluate `forall` over all the values of a sort.

    `depth` counts the sampled quantifiers nested from here, which share the breadth.
    An `easy` formula is expected to be false, so samples are tried before a proof.
    `points` gives so many values to sample, if not the usual ones.
    """
    space = context.space(sort)
    if space is not None:
        return each(context, space, body, not context.searching)

    def sample() -> Value:
        return _sampled(context, points or partial(context.probes, sort), body, depth)

    if context.searching or context.only_samples:
        return sample()
    if depth > 1 and not easy and _is_plainly_false(context, sort, sample):
        return FALSE
    if easy and sample() is FALSE:
        return FALSE
    # What cannot be decided at the first few points of an outer sample hardly will be at the rest.
    site, is_inner = ("undecided", sort, depth), context.sampling and context.explorer is None
    if is_inner and not context.encloses and context.memo.get(site, 0) >= _MOST_UNDECIDED:
        return sample()
    if holds_by_counts(context, sort, body, alike):
        return TRUE
    if (found := _decided(context, sort, body)) is not Truth.UNKNOWN:
        return found
    context.memo[site] = context.memo.get(site, 0) + is_inner
    # Under an open value every sample would split the evaluation, and could not prove anything.
    if context.explorer is not None:
        return Truth.UNKNOWN
    encloses = context.encloses
    context.encloses = encloses and easy  # a proof at each of some points would prove nothing
    try:
        found = sample()
    finally:
        context.encloses = encloses
    if found is LIKELY and not easy:
        context.memo[SAMPLED] = True
    if not (found is LIKELY and sort in NUMBERS and context.partition is None):
        return found
    sides = (body, lambda t: body(-t))
    if any(by_expansion(context, sort, side) is FALSE for side in sides):
        return FALSE
    prove = _for_every_positive if sort is REAL else _for_every_natural
    may_enclose = context.encloses and depth == 1 and body(0) is TRUE
    return TRUE if may_enclose and all(prove(context, side) for side in sides) else LIKELY


def by_expansion(
    context: Environment, sort: Sort, body: Body, starts: Sequence[Value] = FAR_STARTS
) -> Value:
    """TRUE if a formula is seen to hold from some number on, and FALSE if to fail without end.

    Even and odd integers are taken apart if need be, from twice the start on.
    """

    def at(x: Value) -> Value:
        context.spend(_EXPANSION_WORK)
        with attempt(), suppress(Unvectorised):
            if (found := body(x)) is TRUE or found is FALSE:
                return found
        return Truth.UNKNOWN

    for start in starts if context.explorer is None else ():
        t = Onwards(start, sort is INT).variable()
        found = at(t)
        if found is Truth.UNKNOWN and t.region.has_alternated:
            found = both(at(t * 2), at(t * 2 + 1))
        if found is not Truth.UNKNOWN:
            return found
    return Truth.UNKNOWN


def _for_every_natural(context: Environment, body: Body) -> bool:
    starts = (LEAST_START, 16 * LEAST_START)
    far = next((n for n in starts if by_expansion(context, INT, body, [n]) is TRUE), None)
    return far is not None and each(context, range(1, 2 * far), body) is TRUE


def _for_every_positive(context: Environment, body: Body) -> bool:
    """Prove it by an expansion near 0, another towards infinity, and balls between them."""

    def holds(t: Value) -> bool:
        context.spend(_ENCLOSURE_WORK)
        with attempt(), suppress(Unvectorised):
            return body(t) is TRUE
        return False

    starts = [LEAST_START << 2 * k for k in range(8)]
    near = next((n for n in starts if holds(Onwards(n).variable().inverse())), None)
    far = next((n for n in starts if near and holds(Onwards(n).variable())), None)
    if near is None or far is None:
        return False
    pending = [(fmpq(1, near), fmpq(far))]
    for _ in range(_MOST_BALLS):
        low, high = pending.pop()
        if not holds(arb(low).union(arb(high))):
            pending += [(low, (low + high) / 2), ((low + high) / 2, high)]
        if not pending or (high - low) * 2**30 < low:
            break
    return not pending


def over_set(
    context: Environment,
    members: Value,
    body: Body,
    depth: int = 0,
    alike: int = 0,
    is_total: bool = False,
) -> Value:
    """`alike` counts the quantifiers just inside that range over the same set.

    A body that `is_total` cannot be undefined, so nothing is gained by going on after FALSE.
    """
    thorough = not context.searching
    if isinstance(members, Listed):
        return each(context, members.items, body, thorough)
    if context.is_counted(members) and context.partition.singles_out:
        return each(context, context.partition.cells, partial(_set_apart, context, body), thorough)
    if isinstance(members, IntegerRange):
        if members.size <= longest_range(context):
            thorough = thorough and not is_total
            return over_range(context, members, lambda items: each(context, items, body, thorough))
        most = 4 if context.sampling and context.searching else 400
        return _sampled(context, lambda count: spread(members, min(count, most)), body, depth)
    assert isinstance(members, Described)
    cover = members.cover
    if thorough and cover is not None and not context.only_samples:

        def some() -> Value:
            return _sampled(context, lambda count: members.sample()[:count], body, alike + 1)

        if alike and _is_plainly_false(context, cover.sort, some):
            return FALSE
        found = _decided(context, cover.sort, on_cover(context, cover, body))
        if found is not Truth.UNKNOWN:
            return found
    sample = members.sample()
    if not sample:
        return Truth.UNKNOWN
    if context.searching and (depth or alike or context.sampling):
        return _sampled(context, lambda count: sample[:count], body, depth + alike + 1)
    return _sampled(context, lambda _: sample, body, depth)


def _set_apart(context: Environment, body: Body, cell: Value) -> Value:
    whole = context.partition
    context.partition = whole.with_one_apart(cell)
    try:
        return body(context.partition.cells[0])
    finally:
        context.partition = whole


def longest_range(context: Environment) -> int:
    """Return the size past which a range is sampled. It is small inside a sampled quantifier."""
    brief = context.searching and context.sampling and context.partition is None
    return 16 if brief else 100_000


def spread(span: IntegerRange, count: int) -> list[int]:
    """Integers at both ends of a long range, and at doubling distances from them."""
    steps = [*range(8), *(1 << k for k in range(3, min(span.size.bit_length() - 1, 200)))]
    return [i for step in steps for i in (span.low + step, span.high - step)][:count]
