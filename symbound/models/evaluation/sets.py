"""Equality at every sort, and the operations on sets."""

from collections.abc import Callable, Hashable, Sequence
from functools import cache, partial, reduce

from symbound.kernel.sorts import BOOL, INT, Sort
from symbound.models.evaluation.environment import Environment
from symbound.models.evaluation.quantifiers import each, guarded, over_set, over_sort
from symbound.models.evaluation.values import (
    NUMBERS,
    Body,
    Cover,
    Described,
    Discrete,
    IntegerRange,
    Listed,
    Seq,
    is_flat,
)
from symbound.numeric.rigorous import EXACT, equals, less
from symbound.numeric.truth import (
    FALSE,
    LIKELY,
    TRUE,
    UNKNOWN,
    Truth,
    Undefined,
    Unknown,
    Value,
    both,
    certain,
    decided,
    either,
    negate,
    same,
)

_decided = partial(decided, doubt="cannot tell exactly what is in a set")


def equal(context: Environment, sort: Sort, a: Value, b: Value) -> Value:
    if sort in NUMBERS:
        return equals(a, b)
    if sort is BOOL:
        return same(a, b)
    if sort.is_variable:
        return TRUE if a == b else FALSE
    if a is b:
        return TRUE
    first, last = sort.args[0], sort.args[-1]
    if sort.is_a("*"):
        return both(equal(context, first, a[0], b[0]), equal(context, last, a[1], b[1]))
    if sort.is_a("set"):
        within = subset(context, first, a, b)
        return FALSE if within is FALSE else both(within, subset(context, first, b, a))
    if sort.is_function:
        return over_sort(context, first, lambda x: equal(context, last, a(x), b(x)))
    if sort.is_a("dist"):
        return _equal_distributions(context, last, a, b)

    def agree(i: int) -> Value:
        return equal(context, last, a.at(i), b.at(i))

    if type(a) is Seq and type(b) is Seq:
        ends = equal(context, last, a.default, b.default)
        return both(ends, each(context, a.entries | b.entries, agree))
    return both(each(context, range(-1, 13), agree), LIKELY)


def _equal_distributions(context: Environment, sort: Sort, a: Value, b: Value) -> Value:
    if not (isinstance(a, Discrete) and isinstance(b, Discrete)):
        raise Unknown("cannot compare two product or continuous distributions")

    def mass(distribution: Discrete, x: Value) -> Value:
        return sum(w for y, w in distribution.outcomes if _decided(equal(context, sort, x, y)))

    return each(context, a.outcomes, lambda pair: equals(mass(a, pair[0]), mass(b, pair[0])))


def exact_key(context: Environment, sort: Sort, x: Value) -> Hashable | None:
    """A key that two values share exactly when they are equal, if this value has one."""
    if sort in NUMBERS:
        return (x.numerator, x.denominator) if type(x) in EXACT else None
    if is_flat(sort):
        return (x,)
    last, parts = sort.args[-1] if sort.args else sort, None
    if sort.is_a("*"):
        parts = [exact_key(context, *part) for part in zip(sort.args, x, strict=True)]
    elif sort.is_function and (space := context.space(sort.args[0])) is not None:
        parts = [exact_key(context, last, x(point)) for point in space]
    elif type(x) is Seq:
        context.spend(len(x.entries) // 2)
        default = exact_key(context, last, x.default)
        keys = {i: exact_key(context, last, entry) for i, entry in x.entries.items()}
        if default is not None and None not in keys.values():
            return default, frozenset(pair for pair in keys.items() if pair[1] != default)
    context.spend(len(parts or ()))
    return None if parts is None or None in parts else tuple(parts)


def distinct(context: Environment, sort: Sort, members: Value, purpose: str) -> Sequence[Value]:
    """Each member of a finite set, once."""
    if isinstance(members, IntegerRange):
        context.budget.afford(members.high + 1 - members.low)
        return range(members.low, members.high + 1)
    if isinstance(members, Described):
        if members.finite is FALSE:
            raise Undefined(f"the {purpose} of an infinite set")
        raise Unknown(f"cannot list a set for its {purpose}")
    items: list[Value] = members.items
    if members.distinct or len(items) < 2:
        return items
    last = context.memo.get("distinct")
    if last is not None and last[0] is members:
        return list(last[1])
    context.spend(len(items))
    keys = [exact_key(context, sort, item) for item in items]
    if None not in keys:
        unique = list(dict(zip(keys, items, strict=True)).values())
        if context.explorer is None:
            context.memo["distinct"] = members, unique
        return unique
    found: list[Value] = []
    for item in items:
        if not _decided(contains(context, sort, Listed(found), item)):
            found.append(item)
    return found


def contains(context: Environment, sort: Sort, members: Value, x: Value) -> Value:
    if isinstance(members, Listed):
        if sort.is_variable:
            return certain(x in members.items)
        if sort.args and any(item is x for item in members.items):
            return TRUE
        return negate(each(context, members.items, lambda y: negate(equal(context, sort, x, y))))
    if isinstance(members, IntegerRange):
        if hasattr(x, "read") and context.is_counted(members):
            return TRUE
        above = less(members.low, x, False)
        return FALSE if above is FALSE else both(above, less(x, members.high, False))
    return members.contains(x)


def subset(context: Environment, sort: Sort, a: Value, b: Value) -> Value:
    if isinstance(a, IntegerRange) and isinstance(b, IntegerRange):
        return certain(a.size == 0 or (b.low <= a.low and a.high <= b.high))
    return over_set(context, a, lambda x: contains(context, sort, b, x))


def is_finite(members: Value) -> Truth:
    return members.finite if isinstance(members, Described) else TRUE


def sample(context: Environment, members: Value) -> Sequence[Value]:
    """All the members of a finite set, perhaps with repeats, or some of an infinite one."""
    if isinstance(members, Described):
        return members.sample()
    return members.items if isinstance(members, Listed) else distinct(context, INT, members, "")


def union(context: Environment, sort: Sort, parts: Sequence[Value]) -> Value:
    def gather() -> list[Value]:
        items: list[Value] = []
        for part in parts:
            members = sample(context, part)
            context.spend(len(members))
            items += members
        return items

    if not any(isinstance(part, Described) for part in parts):
        return Listed(gather())
    return Described(
        lambda x: reduce(either, (contains(context, sort, part, x) for part in parts)),
        gather,
        min(map(is_finite, parts)),
    )


def _only_sampled(
    context: Environment, sort: Sort, members: Callable[[], list[Value]]
) -> Described:
    return Described(
        lambda x: either(UNKNOWN, contains(context, sort, Listed(members()), x)), members, UNKNOWN
    )


def image(context: Environment, sort: Sort, members: Value, f: Body) -> Value:
    """Apply a function to every member of a set. `sort` is that of its results."""

    def apply_to_all() -> list[Value]:
        return [context.hold(f(item)) for item in sample(context, members)]

    if not isinstance(members, Described):
        return Listed(apply_to_all())
    result, cover = _only_sampled(context, sort, _once(context, apply_to_all)), members.cover
    if cover is not None:
        result.cover = Cover(cover.sort, cover.guard, lambda x: f(cover.image(x)))
    return result


def big_union(context: Environment, sort: Sort, members: Value, f: Body) -> Value:
    def parts() -> Value:
        return union(context, sort, [context.hold(f(item)) for item in sample(context, members)])

    if not isinstance(members, Described):
        return parts()
    return _only_sampled(context, sort, lambda: list(sample(context, parts())))


def select(
    context: Environment, members: Value, p: Body, solutions: Callable[[], list[Value]]
) -> Value:
    """The members that satisfy `p`. `solutions` finds some, where they cannot be listed."""
    if not isinstance(members, Described):
        items = sample(context, members)
        is_distinct = isinstance(members, IntegerRange) or members.distinct
        return Listed([item for item in items if _decided(p(context.hold(item)))], is_distinct)

    def narrowed(guard: Body, view: Body) -> Body:
        def test(x: Value) -> Value:
            inside = guard(x)
            if inside is FALSE:
                return FALSE
            return both(inside, guarded(context, inside, lambda y: p(view(y)), x))

        return test

    cover = members.cover
    if cover is not None:
        cover = Cover(cover.sort, narrowed(cover.guard, cover.image), cover.image)
    test = narrowed(members.contains, lambda x: x)
    return Described(test, _once(context, solutions), UNKNOWN, cover)


def _once(context: Environment, find: Callable[[], list[Value]]) -> Callable[[], list[Value]]:
    """Put off sampling a set until its members are wanted, and remember them.

    This is refused while Z3 has a value open, as the members would hold for one branch only.
    """
    partition = context.partition

    @cache
    def once() -> list[Value]:
        later, context.partition = context.partition, partition  # as where the set was made
        try:
            return find()
        finally:
            context.partition = later

    def get() -> list[Value]:
        if context.explorer is not None and not once.cache_info().currsize:
            raise Unknown("a quantified formula has an infinite set in it")
        return once()

    return get
