"""Telling from its shape that a formula has a rule of its own, or points worth trying."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import product

from symbound.kernel import symbols as s
from symbound.kernel.sorts import INT, REAL, VEC, set_of
from symbound.kernel.terms import Lam, Term, Var, fresh, lam, num, subterms
from symbound.models.evaluation.inspection.ranging import (
    Quantified,
    is_sampled,
    mentions,
    quantified,
)
from symbound.models.evaluation.values import NUMBERS, is_flat
from symbound.terms.patterns import is_nat_guard
from symbound.terms.shapes import (
    conjuncts,
    deep_subterms,
    fresh_argument,
    is_call,
    is_defined,
    opened,
    replace,
    uncast,
    unfolded,
)

_remember = lru_cache(maxsize=20_000)
_SHARES = (
    Fraction(1, 2),
    Fraction(1, 10),
    Fraction(1),
    Fraction(0),
    Fraction(1, 1000),
)  # of a range
_RANGES = (s.INTERVAL, s.INTEGRAL, s.INTEGRABLE_ON)
_SLIVER = Fraction(1, 10**9)  # and this too, where a point is said to exist
_STEPS = (Fraction(1, 100), Fraction(1))  # above its lower end, if it has no other
_HUGE = 10**30
_FIRST_STEPS = (1, 0, 3)  # above a lower end that varies


def _set_of(points: Iterable[Term]) -> Term:
    return reduce(s.UNION, map(s.SINGLETON, points))


def _is_eased_by(premise: Term, x: Var) -> bool:
    """Whether it has x only as a bound, on either side, of other things."""
    if x not in premise.free:
        return True
    if is_call(premise, s.FORALL):
        return _is_eased_by(quantified(premise).body, x)
    if is_call(premise, s.AND):
        return all(_is_eased_by(part, x) for part in premise.args)
    if premise.symbol not in (s.LE, s.LT):
        return False
    low, high = premise.args
    return (high is x and x not in low.free) or (low is s.NEG(x) and x not in high.free)


@_remember
def suggested(shape: Quantified) -> Term | None:
    """A set of points that meet a variable's premise, as sampled ones seldom would.

    For a variable that is itself a set, it is one whose parts are worth trying.
    """
    x, body, inner = shape.variable, shape.body, set[Var]()
    while is_call(body, s.FORALL if shape.universal else s.EXISTS):
        y, body = opened(body.args[0])
        inner.add(y)
    if shape.within is not None or shape.universal != is_call(body, s.IMPLIES):
        return None
    premise = conjuncts(body.args[0] if shape.universal else body)
    parts = [part for part in premise if x in part.free and not part.free & inner]
    for sides in (part.args for part in parts if is_call(part, s.EQ)):
        for left, right in (sides, sides[::-1]):
            if left is x and x not in right.free:
                return s.SINGLETON(right)
    is_only_assumed = shape.universal and x.sort is REAL and x not in body.args[1].free
    if is_only_assumed and all(_is_eased_by(part, x) for part in premise):
        return s.SINGLETON(num(_HUGE))
    bounds = [part.args for part in parts if part.symbol in (s.LE, s.LT)]
    lows = [low for low, high in bounds if uncast(high) is x and x not in low.free]
    highs = [high for low, high in bounds if uncast(low) is x and x not in high.free]
    if lows and highs and x.sort is REAL:
        shares = _SHARES if shape.universal else (*_SHARES, _SLIVER)
        return _set_of(s.ADD(lows[0], s.MUL(num(t), s.SUB(highs[0], lows[0]))) for t in shares)
    if lows and shape.universal and x.sort is REAL and has_limit(body):
        return _set_of(s.ADD(lows[0], num(step)) for step in _STEPS)
    if shape.universal and not highs and any(low.free for low in lows):
        ends = (low if low.sort is x.sort else s.CEIL(low) for low in lows)
        first = reduce(lambda a, b: s.IF(s.LE(a, b), b, a), ends)
        return _set_of(s.ADD(first, num(step, x.sort)) for step in _FIRST_STEPS)
    if x.sort.is_a("set") and not shape.universal:
        known = (t for part in parts for t in part.args if t.sort is x.sort and x not in t.free)
        return next(known, None)
    equations = (t for part in parts for t in deep_subterms(part) if is_call(t, s.EQ))
    if shape.universal and x.sort.args and any(mentions(t, s.EXPECT, s.SUM) for t in equations):
        return s.FILTER(s.ALL.at(set_of(x.sort)), lam(x, s.conjunction(parts)))
    return None


@_remember
def eventual(term: Term, depth: int = -1) -> tuple[Var, Term] | None:
    """The n and the p of `exists N: forall n: n >= N => p`, where p does not mention N."""
    if not (is_call(term, s.EXISTS) and term.args[0].sort.args[0] in NUMBERS):
        return None
    start, inner = opened(term.args[0], depth)
    if not (is_call(inner, s.FORALL) and inner.args[0].sort.args[0] in NUMBERS):
        return None
    n, body = opened(inner.args[0], depth)
    if not is_call(body, s.IMPLIES) or start in body.args[1].free:
        return None
    first, *others = conjuncts(body.args[0])
    is_onwards = first.symbol in (s.LE, s.LT) and tuple(map(uncast, first.args)) == (start, n)
    if not is_onwards or any(start in part.free for part in others):
        return None
    return n, s.IMPLIES(s.conjunction(others), body.args[1]) if others else body.args[1]


@_remember
def vanishing(term: Term, depth: int = -1) -> tuple[Var, Term] | None:
    """The n and the t of a formula which says that, for each eps > 0, t ends up at most eps."""
    if not (is_call(term, s.FORALL) and term.args[0].sort.args[0] is REAL):
        return None
    eps, body = opened(term.args[0], depth)
    if not (is_call(body, s.IMPLIES) and body.args[0] is s.LT(num(0), eps)):
        return None
    n, claim = eventual(body.args[1], depth) or (eps, eps)
    is_below = claim.symbol in (s.LE, s.LT) and claim.args[1] is eps
    return (n, claim.args[0]) if is_below and eps not in claim.args[0].free else None


@dataclass(frozen=True)
class Order:
    """For each q above `least`, the `body` holds from some n on. It says that `size` <= n^q."""

    least: Term
    q: Var
    n: Var
    body: Term
    size: Term


@_remember
def order(term: Term, depth: int = -1) -> Order | None:
    if not (is_call(term, s.FORALL) and term.args[0].sort.args[0] is REAL):
        return None
    q, body = opened(term.args[0], depth)
    if not (is_call(body, s.IMPLIES) and is_call(body.args[0], s.LT) and body.args[0].args[1] is q):
        return None
    least, (n, late) = body.args[0].args[0], eventual(body.args[1], depth) or (q, q)
    guard, claim = late.args if is_call(late, s.IMPLIES) else (s.TRUE(), late)
    if not (claim.symbol in (s.LE, s.LT) and is_call(power := claim.args[1], s.POW)):
        return None
    is_power = tuple(map(uncast, power.args)) == (n, q)
    if not is_power or q in least.free | guard.free | claim.args[0].free:
        return None
    return Order(least, q, n, late, claim.args[0])


@_remember
def convergent(term: Term, depth: int = -1) -> tuple[Var, Term] | None:
    """The n and the t of a formula which says that t has a limit."""
    if not (is_call(term, s.EXISTS) and term.args[0].sort.args[0] is REAL):
        return None
    limit, body = opened(term.args[0], depth)
    n, size = vanishing(unfolded(body), depth) or (limit, limit)
    if not (is_call(size, s.ABS) and is_call(size.args[0], s.SUB)):
        return None
    t, other = size.args[0].args
    return (n, t) if other is limit and limit not in t.free else None


def _is_over_numbers(quantifier: Term) -> bool:
    return quantifier.args[0].sort.args[0] in NUMBERS and is_sampled(quantifier)


@_remember
def bounding(term: Term, depth: int = -1) -> tuple[tuple[Var, ...], Var, Term] | None:
    """The parts of `exists c, ...: forall n: p`, where all of these are numbers."""
    constants: tuple[Var, ...] = ()
    while is_call(term, s.EXISTS) and _is_over_numbers(term):
        c, body = opened(term.args[0], depth if depth < 0 else depth + len(constants))
        constants, term = (*constants, c), unfolded([*conjuncts(body)][-1])  # the others restrict c
    if not (constants and is_call(term, s.FORALL) and _is_over_numbers(term)):
        return None
    return constants, *opened(term.args[0], depth if depth < 0 else depth + len(constants))


@_remember
def start_last(term: Term) -> Term | None:
    """`exists N, c: forall n >= N: ...` with its two constants in the other order."""
    if not (is_call(term, s.EXISTS) and is_call(opened(term.args[0])[1], s.EXISTS)):
        return None
    start, inner = opened(term.args[0])
    c, body = opened(inner.args[0])
    late = s.exists([start], body)
    return s.exists([c], late) if eventual(late) else None


@_remember
def ends_a_range(shape: Quantified) -> bool:
    """Whether a sum or an integral runs as far as its variable, which is costly if that is far."""
    return _ends_at(shape.body, shape.variable)


@_remember
def counts_draws(shape: Quantified) -> bool:
    """Whether it is about samples of every length."""
    return shape.universal and any(
        is_call(t, s.INDEP) and t.args[0] is shape.variable for t in subterms(shape.body)
    )


def _ends_at(term: Term, n: Var) -> bool:
    for t in subterms(term):
        if t.symbol in _RANGES and len(t.args) > 1 and n in t.args[1].free:
            return True
        is_length = n.sort is INT and t.args[:1] == (n,) and t.sort is REAL  # as in Lhat(n, S, g)
        if is_length and is_defined(t) and _ends_at(unfolded(t), n):
            return True
    return False


@dataclass(frozen=True)
class Covered:
    """Some finite set, of at `most` so many centres, has one `near` each of the `members`."""

    most: Term
    members: Term
    member: Var
    centre: Var
    near: Term


@_remember
def covered(term: Term, depth: int = -1) -> Covered | None:
    if not (is_call(term, s.EXISTS) and term.args[0].sort.args[0].is_a("set")):
        return None
    centres, body = opened(term.args[0], depth)
    if len(parts := [*conjuncts(body)]) != 3 or parts[0] is not s.FINITE(centres):
        return None
    size, rest = parts[1], unfolded(parts[2])
    if not (is_call(size, s.LE) and uncast(size.args[0]) is s.CARD(centres)):
        return None
    if not is_call(rest, s.FORALL) or not is_call((outer := quantified(rest)).body, s.EXISTS):
        return None
    inner = quantified(outer.body)
    if outer.within is None or outer.of_subsets or inner.within is not centres:
        return None
    if centres in size.args[1].free | outer.within.free | inner.body.free:
        return None
    found = Covered(size.args[1], outer.within, outer.variable, inner.variable, inner.body)
    return found if outer.variable.sort is inner.variable.sort else None


@_remember
def least_cover(term: Term, depth: int = -1) -> Covered | None:
    """The cover in an infimum of all the N >= 0 such that there is one of at most N points."""
    if not (is_call(term, s.INF) and is_call(sizes := unfolded(term.args[0]), s.FILTER)):
        return None
    n, objective = opened(term.args[1], depth)
    if objective is not n or n.sort is not REAL or sizes.args[0].symbol is not s.ALL:
        return None
    *guards, last = conjuncts(sizes.args[1](n))
    if guards != [s.LE(num(0), n)] or not (found := covered(unfolded(last), depth)):
        return None
    return found if found.most is n and n not in found.members.free | found.near.free else None


@_remember
def combined(term: Term, depth: int = -1) -> tuple[Var, Var, Term] | None:
    """The k, p and `forall a: ...` of a formula about all combinations of k points p by weights a.

    It must see these only through sums over `1..k` of a[i] times something of p[i]. So it may as
    well speak of one list that has every point once, each with the total of its weights.
    """
    if not (is_call(term, s.FORALL) and term.args[0].sort.args[0] is INT):
        return None
    k, body = opened(term.args[0], depth)
    if not (is_call(body, s.IMPLIES) and is_nat_guard(body.args[0], k)):
        return None
    if not (is_call(body.args[1], s.FORALL) and body.args[1].args[0].sort.args[0].is_a("seq")):
        return None
    p, rest = opened(body.args[1].args[0], depth)
    if not (is_flat(p.sort.args[0]) and is_call(rest, s.FORALL)):
        return None
    a, formula = opened(rest.args[0], depth)

    def without(t: Term, weight: Term) -> Term | None:
        """What is left of a product, perhaps under sums, when this factor is taken out."""
        if t is weight:
            return num(1)
        if is_call(t, s.SUM):
            j, inner = opened(t.args[1])
            return (found := without(inner, weight)) and s.SUM(t.args[0], lam(j, found))
        for factor, other in (t.args, t.args[::-1]) if is_call(t, s.MUL) else ():
            if found := without(factor, weight):
                return s.MUL(found, other)
        return None

    def is_linear(t: Term) -> bool:
        if not t.free & {k, p, a}:
            return True
        if isinstance(t, Lam):
            return is_linear(t(fresh_argument(t)))
        if is_call(t, s.SUM) and t.args[0] is s.INTERVAL(num(1, INT), k):
            i = fresh_argument(t.args[1])
            left = without(t.args[1](i), s.INDEX(a, i))
            left = left and replace(left, s.INDEX(p, i), fresh("point", p.sort.args[0]))
            return left is not None and i not in left.free and is_linear(left)
        if unfolded(t) is not t:
            return is_linear(unfolded(t))
        return bool(t.args) and t.head not in (k, p, a) and all(map(is_linear, t.args))

    return (k, p, rest) if a.sort is VEC and is_linear(formula) else None


@_remember
def conjugated(term: Term) -> tuple[Term, Term] | None:
    """The Q and P of a supremum for `compile_conjugate`, or of a formula that it has a bound."""
    if is_call(term, s.SUP) and is_call(members := unfolded(term.args[0]), s.FILTER):
        f, objective = opened(term.args[1])
        guard, bound = members.args[1](f), None
        if members.args[0].symbol is not s.ALL:
            return None
    elif is_call(term, s.EXISTS) and is_call((pair := opened(term.args[0]))[1], s.FORALL):
        bound, (f, body) = pair[0], opened(pair[1].args[0])
        if not (is_call(body, s.IMPLIES) and is_call(body.args[1], s.LE)):
            return None
        guard, (objective, limit) = body.args[0], body.args[1].args
        if limit is not bound:
            return None
    else:
        return None
    sources = [t.args[0] for t in subterms(objective) if is_call(t, s.EXPECT) and not t.loose]
    if not (f.sort.is_function and f.sort.args[1] is REAL and is_call(objective, s.SUB)):
        return None
    x, size = fresh("x", f.sort.args[0]), fresh("size", REAL)
    is_bounded = s.forall([x], s.AND(s.LE(s.NEG(size), f(x)), s.LE(f(x), size)))
    if unfolded(guard) is not s.exists([size], is_bounded):
        return None
    usable = [t for t in sources if t.sort.args[0] is x.sort and not t.free & {f, bound}]
    for q, p in product(usable, repeat=2):
        if objective is s.SUB(s.EXPECT(q, f), s.LN(s.EXPECT(p, lam(x, s.EXP(f(x)))))):
            return q, p
    return None


def single_outcome(term: Term) -> Term | None:
    """The y of `Pr[z ~ D](z = y)`."""
    if not is_call(term, s.EXPECT):
        return None
    z, body = opened(term.args[1])
    sides = body.args[0].args if is_call(body, s.IND) and is_call(body.args[0], s.EQ) else ()
    return next((y for y in sides if z in sides and z not in y.free), None)


@_remember
def has_limit(term: Term) -> bool:
    if isinstance(term, Lam):
        return has_limit(opened(term)[1])
    body = term.symbol and term.symbol.body  # and not `unfolded`, which may double at each level
    return bool(bounding(term) or (body and has_limit(body))) or any(map(has_limit, term.args))


def has_own_rule(quantifier: Term) -> bool:
    """Whether it is not evaluated by trying values of its variable."""
    return any(
        shape(quantifier)
        for shape in (eventual, vanishing, order, convergent, combined, conjugated, covered)
    )
