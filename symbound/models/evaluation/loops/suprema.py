"""Compiling suprema and infima, over finite sets and over sampled ones."""

import math
from collections.abc import Iterator
from functools import partial, reduce
from operator import itemgetter

from flint import fmpq

from symbound.kernel import symbols as s
from symbound.kernel.sorts import INT, VEC, Sort
from symbound.kernel.terms import Symbol, Term, subterms
from symbound.models.evaluation.environment import (
    SAMPLED,
    Code,
    Environment,
    Frame,
    Rule,
    Scope,
)
from symbound.models.evaluation.loops.binder_parts import compile_binder
from symbound.models.evaluation.loops.quadratic_forms import unit_vector
from symbound.models.evaluation.quantifiers import on_cover, over_range
from symbound.models.evaluation.values import (
    NUMBERS,
    Body,
    Cover,
    Described,
    Listed,
    Seq,
)
from symbound.numeric.bisection import bisect
from symbound.numeric.rigorous import EXACT, Lifted, Number, approximate, less, maximum
from symbound.numeric.spans import Span
from symbound.numeric.truth import (
    FALSE,
    TRUE,
    Undefined,
    Unknown,
    Value,
    attempt,
)
from symbound.terms.binders import BIG_OPERATORS
from symbound.terms.patterns import extremum_parts
from symbound.terms.shapes import is_call, opened, unfolded

_HALVINGS, _FINE_HALVINGS, _FAR_ALONG = 10, 100, 2**40
_MOST_STEPS, _FARTHEST = 250, 2**56  # of an ascent


def _extremum(context: Environment, term: Term, scope: Scope) -> Code:
    within, code, sort = compile_binder(context, term, scope)
    upper, noun = term.symbol is s.SUP, BIG_OPERATORS[term.symbol].noun
    if finite := extremum_parts(term):
        noun, within = finite[0].noun, context.compile(finite[1], scope)
    edge = _compile_edge(context, term, scope)
    # A linear function is largest far along its own vector. A search cannot afford that in a loop.
    own = sorted(term.args[1].free, key=repr)
    vectors = [context.compile(v, scope) for v in own if v.sort is sort is VEC]

    def supremum(frame: Frame, body: Body) -> Number:
        members = within(frame)
        if isinstance(members, Described):
            if finite and members.finite is FALSE:
                raise Undefined(f"the {noun} of an infinite set", term)
            if finite:
                raise Unknown(f"cannot list a set for its {noun}")
            near = edge(frame)(members) if edge else []
            sample = near if near and context.searching else [*near, *members.sample()]
            given = [] if scope and context.searching else [v(frame) for v in vectors]
            far = [w for v in given for each in _directions(v) for w in _last_along(members, each)]
            found = _sampled_supremum(context, [*sample, *far], members.cover, body)
            is_plain = context.explorer is None and context.partition is None
            if sort in NUMBERS and isinstance(found, Span) and is_plain and not context.searching:
                return found.larger(_ascended(context, sort, members, sample, body))
            return found
        if not (members.items if isinstance(members, Listed) else members.size):
            raise Undefined(f"the {noun} of an empty set", term)
        if isinstance(members, Listed):
            return _largest(context, members.items, body)
        return over_range(context, members, lambda items: _largest(context, items, body))

    if upper:
        return lambda frame: supremum(frame, lambda x: code((*frame, x)))
    return lambda frame: -supremum(frame, lambda x: -code((*frame, x)))


def _largest(context: Environment, items: Value, body: Body) -> Number:
    if len(items) <= 32:
        context.spend(len(items))
        return reduce(maximum, map(body, items))
    best = None
    for x in items:
        context.spend(1)
        best = body(x) if best is None else maximum(best, body(x))
    return best


def _compile_edge(context: Environment, term: Term, scope: Scope) -> Code | None:
    """Code that looks for the last or first member of a set of reals, by scanning and halving."""
    (x, body), members = opened(term.args[1]), unfolded(term.args[0])
    if not (body is x and is_call(members, s.FILTER)):
        return None
    tests = (t for t in subterms(members.args[1](x)) if t.symbol in (s.LE, s.LT, s.EQ))
    ends = (end for t in tests if x in t.args for end in t.args if x not in end.free)
    codes = [context.compile(end, scope) for end in ends if not end.loose]

    def find(frame: Frame, members: Described) -> list[Number]:
        def holds(y: Number) -> bool:
            with attempt():
                return members.contains(y) is TRUE
            return False

        points = [*range(-1, 5), *context.probes(x.sort, 16), 1000, -1000]
        with attempt():
            points += [y for code in codes if type(y := code(frame)) in EXACT]
        points = sorted(set(points), reverse=term.symbol is s.SUP)
        k = next((k for k, y in enumerate(points) if holds(y)), None)
        if not k:
            return []
        inside, outside = points[k], points[k - 1]
        if not holds(inside + (outside - inside) * fmpq(1, 2**_HALVINGS)):
            return [inside]
        return [bisect(holds, inside, outside, _middle, _HALVINGS)[0]]

    return lambda frame: partial(find, frame)


def _directions(v: Value) -> Iterator[Seq]:
    """Where a product with v is largest on the balls of the norms 2 and 1."""
    if type(v) is Seq:
        yield v
        if len(v.entries) > 1:
            yield Seq({max(v.entries, key=lambda i: abs(approximate(v.entries[i]))): 1}, 0)


def _last_along(members: Described, direction: Seq) -> Iterator[Seq]:
    """The last multiples of a vector, either way, in a bounded set around 0 or the unit sphere."""

    def at(t: Number) -> Seq:
        return Seq({i: t * x for i, x in direction.entries.items()}, t * direction.default)

    def holds(t: Number) -> bool:
        with attempt():
            return members.contains(at(t)) is TRUE
        return False

    if not holds(0) and direction.entries:
        unit = unit_vector(list(map(approximate, direction.entries.values())), 2**_FINE_HALVINGS)
        direction = Seq(dict(zip(direction.entries, unit, strict=True)), 0)
        yield from map(at, filter(holds, (1, -1)))
    for end in (_FAR_ALONG, -_FAR_ALONG) if holds(0) else ():
        if not holds(end):
            yield at(bisect(holds, 0, end, _middle, _FINE_HALVINGS)[0])


def _middle(a: Number, b: Number) -> Number:
    return (a + b) // 2 if type(a) is type(b) is int and abs(a - b) > 1 else fmpq(1, 2) * (a + b)


def _ascended(
    context: Environment, sort: Sort, members: Described, sample: list[Number], body: Body
) -> Span:
    """A value that is reached by going uphill from the best of some numbers.

    It comes within rounding of a smooth peak, of an open end, and of a limit far out.
    """

    def height(x: Number) -> float:
        context.spend(4)
        with attempt():
            if members.contains(x) is TRUE:
                return approximate(body(x))
        return -math.inf

    best, x = max(((height(x), x) for x in sample), key=itemgetter(0))
    first = best
    step: Number = 1 if sort is INT else fmpq(1, 2) * (abs(x) or 1)
    for _ in range(_MOST_STEPS if type(x) in EXACT else 0):
        if (ahead := height(x + step)) > best:
            best, x, step = ahead, x + step, 2 * step
        elif (behind := height(x - step)) > best:
            best, x, step = behind, x - step, -2 * step
        elif sort is INT and abs(step) == 1:
            break
        else:
            step = step // 2 if sort is INT else step * fmpq(1, 4)
        if abs(x) > _FARTHEST or abs(step) * _FARTHEST < abs(x):
            break
    found = Span.of(body(x))
    found.size += abs(best - first) if math.isfinite(best - first) else 0
    return found


def _sampled_supremum(
    context: Environment, sample: list[Value], cover: Cover | None, body: Body
) -> Number:
    if not sample:
        raise Unknown("found no member of an infinite set")
    best = _largest(context, sample, body)
    if cover is not None and cover.sort in NUMBERS and not isinstance(best, Lifted):
        for sign in (1, -1):
            far = [sign * 10**6, sign * 10**12]
            if all(cover.guard(x) is TRUE for x in far):
                near, further = (approximate(body(cover.image(x))) for x in far)
                if further > max(near, approximate(best)) + 0.5:
                    raise Unknown("a supremum or infimum seems not to exist")
    if not context.searching and cover is not None and type(best) in EXACT:
        from symbound.models.evaluation.symbolic import explore

        below = on_cover(context, cover, lambda x: less(body(x), best, False))
        if explore(context, cover.sort, below)[0]:
            return best
    found, context.memo[SAMPLED] = Span.of(best), True
    return Span(found.low, None, found.guess)


RULES: dict[Symbol, Rule] = {s.SUP: _extremum, s.INF: _extremum}
