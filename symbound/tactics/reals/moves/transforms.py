"""Taking logarithms, exponentials or squares of both sides, or taking a sum apart."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial, reduce

from symbound.kernel import symbols as s
from symbound.kernel.polynomials import Monomial, Polynomial, add, multiply
from symbound.kernel.rules import Theorem
from symbound.kernel.sorts import REAL
from symbound.kernel.terms import Symbol, Term, num
from symbound.tactics import logic
from symbound.tactics.reals import signs
from symbound.tactics.reals.goals import Goal, Move, Moves, Need, split
from symbound.tactics.reals.region import satisfied
from symbound.terms import algebra
from symbound.terms.quotients import quotient, unscaled
from symbound.terms.shapes import ZERO, atoms


def _laws(shape: Callable[[Symbol, Term, Term], Term]) -> dict[Symbol, Callable[..., Theorem]]:
    """A law in x and y, once with `<=` for its relation and once with `<`."""
    return {relation: logic.schema(REAL, partial(shape, relation)) for relation in (s.LE, s.LT)}


_SQUARES = _laws(lambda r, x, y: s.implies([s.LE(ZERO, y), r(s.MUL(x, x), s.MUL(y, y))], r(x, y)))
_UNDIVIDE = _laws(lambda r, x, y: s.implies([s.LT(ZERO, y), r(ZERO, s.DIV(x, y))], r(ZERO, x)))


def plainly_helpful(goal: Goal) -> Moves:
    """The transforms that remove a function from the goal, and put no other inside one."""
    exponentials = _groups(goal, s.EXP)
    if len(exponentials) == 2 and not _has_outer(goal, s.LN, s.BINOMIAL):
        yield from _logarithms(goal, exponentials[0])
    yield from _exponentials(goal, purely=True)
    roots = _groups(goal, s.SQRT)
    if len(roots) == 2:
        yield from _squares(goal, roots[0])


def part_by_part(goal: Goal) -> Moves:
    """Gather a sum's terms by their functions, and show that each part has the right sign."""

    def run(parts: list[Term], claims: list[Term], need: Need) -> Theorem:
        return _conclude(goal, reduce(s.ADD, parts), *(need(goal.region, c) for c in claims))

    for symbol in (s.EXP, s.SQRT, s.LN):
        parts = [algebra.to_term(group) for group in _groups(goal, symbol)]
        claims = [s.LE(ZERO, part) for part in parts]
        if len(parts) < 2 or not all(map(goal.points.allow, claims)):
            continue
        strict = [k for k, part in enumerate(parts) if goal.points.suggest(s.LT(ZERO, part))]
        for k in strict[:1] if goal.is_strict else ():
            claims[k] = s.LT(ZERO, parts[k])
        if strict or not goal.is_strict:
            yield Move("each part has this sign", (), partial(run, parts, claims), 0.15)
            return


def speculative(goal: Goal) -> Moves:
    """The transforms that may leave the goal no simpler."""
    exponentials, roots = _groups(goal, s.EXP), _groups(goal, s.SQRT)
    if len(exponentials) > (1 if _has_outer(goal, s.LN, s.BINOMIAL) else 2):
        for part in _sides(goal, exponentials):
            yield from _logarithms(goal, part)
    for part in _sides(goal, roots) if len(roots) > 2 else ():
        yield from _squares(goal, part)
    if _has_tower(goal, s.EXP):
        yield from _exponentials(goal, purely=False)


def _has_outer(goal: Goal, *symbols: Symbol) -> bool:
    return any(atom.symbol in symbols and atom.free for atom in goal.outer)


def _groups(goal: Goal, symbol: Symbol) -> list[Polynomial]:
    """The goal as a sum of parts, each with its own product of atoms of this kind."""
    groups = algebra.group(goal.polynomial, lambda a: a.symbol is symbol and bool(a.free))
    return [multiply({monomial: 1}, coefficient) for monomial, coefficient in groups.items()]


def _sides(goal: Goal, groups: list[Polynomial]) -> Iterator[Polynomial]:
    """What to put on one side: all the positive parts, or else each part that has one sign."""
    seen = [goal.points.sides(algebra.to_term(part)) for part in groups]
    if all(len(each) == 1 for each in seen):
        total: Polynomial = {}
        for part, each in zip(groups, seen, strict=True):
            total = add(total, part) if 1 in each else total
        yield total
        return
    yield from (part for part, each in zip(groups, seen, strict=True) if len(each) == 1)


def _has_tower(goal: Goal, inner: Symbol) -> bool:
    return any(a.symbol is inner for atom in goal.outer for arg in atom.args for a in atoms(arg))


def _two_sides(goal: Goal, part: Polynomial) -> tuple[Term, Term]:
    """The goal as `left <= right`, with this part on whichever side makes it positive."""
    rest = add(goal.polynomial, part, -1)
    seen = [goal.points.sides(algebra.to_term(side)) for side in (part, rest)]
    if seen[0] == signs.NEGATIVE or (seen[0] != signs.POSITIVE and seen[1] == signs.POSITIVE):
        part, rest = rest, part
    return algebra.to_term(add({}, rest, -1)), algebra.to_term(part)


def _conclude(goal: Goal, gap: Term, *premises: Theorem) -> Theorem:
    """The goal, from premises about its gap written in another way."""
    return logic.follows(goal.claim, goal.region.promise(s.EQ(gap, goal.gap)), *premises)


def _logarithms(goal: Goal, part: Polynomial) -> Moves:
    left, right = _two_sides(goal, part)
    region = goal.region

    def run(need: Need) -> Theorem:
        positive = [need(region, s.LT(ZERO, side)) for side in (left, right)]
        compared = need(region, goal.relation(s.LN(left), s.LN(right)))
        pair = (right, left) if goal.is_strict else (left, right)
        law = logic.detach(region.law("ln_order", *pair), *positive[:: -1 if goal.is_strict else 1])
        return _conclude(goal, s.SUB(right, left), law, compared)

    for side in (left, right):
        seen = goal.points.signs(side)
        if 1 not in seen:
            return
        if seen != signs.POSITIVE:
            yield from _where_positive(goal, side)
            return
    yield Move("take logarithms of {} and {}", (left, right), run, 0.15)


def _where_positive(goal: Goal, side: Term) -> Moves:
    """Split on the sign of a side, since the goal is plain where that is not positive."""
    varying = [f for f, _ in quotient(side).factors if len(goal.points.signs(f)) > 1]
    if not varying:
        return
    factor, seen = varying[0], goal.points.signs(varying[0])
    conditions = [s.LT(ZERO, factor)] * (1 in seen) + [s.LT(factor, ZERO)] * (-1 in seen)
    conditions.append(s.EQ(factor, ZERO))
    if seen >= signs.NON_ZERO and len(varying) == 1:
        is_direct = goal.points.signs(s.MUL(factor, side)) <= signs.NON_NEGATIVE
        pair = (ZERO, factor) if is_direct else (factor, ZERO)
        conditions = [s.LT(*pair), s.LE(*reversed(pair))]
    yield from (move._replace(cost=0.1) for move in split(goal, conditions))


def _squares(goal: Goal, part: Polynomial) -> Moves:
    left, right = _two_sides(goal, part)

    def run(need: Need) -> Theorem:
        law = satisfied(_SQUARES[goal.relation](left, right), 2, partial(need, goal.region))
        return _conclude(goal, s.SUB(right, left), law)

    if not goal.points.allow(s.LE(ZERO, right)):
        yield from _where_positive(goal, right)
    elif goal.points.allow(goal.relation(s.MUL(left, left), s.MUL(right, right))):
        yield Move("square {} and {}", (left, right), run, 0.15)
    elif 1 in goal.points.signs(left):
        yield from _where_positive(goal, left)


def _exponentials(goal: Goal, *, purely: bool) -> Moves:
    """Take exponentials of a goal that has logarithms with constant weights.

    `purely` says whether nothing else in the goal varies.
    """
    groups = algebra.group(goal.polynomial, lambda a: bool(a.free))
    varying = {m: algebra.to_term(c) for m, c in groups.items() if m}
    logarithms = {m: c for m, c in varying.items() if _is_logarithm(m)}
    if not logarithms or (len(logarithms) == len(varying)) != purely:
        return
    weights = [unscaled(quotient(c).term) for c in logarithms.values()]
    least = min(abs(weight) for weight, _ in weights)
    ratios = [weight / least for weight, _ in weights]
    scale = max(ratio.denominator for ratio in ratios)
    if len({rest for _, rest in weights}) > 1 or max(map(abs, ratios)) * scale > 12:
        return
    divisor = s.MUL(num(least / Fraction(scale)), weights[0][1])
    if goal.points.signs(divisor) == signs.NEGATIVE:
        divisor = s.NEG(divisor)

    def run(need: Need) -> Theorem:
        region, power = goal.region, s.DIV(goal.gap, divisor)
        compared = need(region, goal.relation(num(1), s.EXP(power)))
        theorem = logic.follows(goal.like(power), compared, region.law("exp_sign", power))
        return undivided(goal, divisor, theorem)

    yield Move("take exponentials", (), run, 0.15)


def _is_logarithm(monomial: Monomial) -> bool:
    return [(atom.symbol, n) for atom, n in monomial] == [(s.LN, 1)]


def undivided(goal: Goal, divisor: Term, theorem: Theorem) -> Theorem:
    """The goal, from the same about its gap over a positive divisor."""
    law = _UNDIVIDE[goal.relation](goal.gap, divisor)
    return logic.detach(law, goal.region.require(s.LT(ZERO, divisor)), theorem)
