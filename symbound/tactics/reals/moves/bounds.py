"""Replacing an atom by a bound on it: one that a fact gives, or a lemma tagged `[fact]`."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from itertools import takewhile
from math import isfinite

from symbound.kernel import symbols as s
from symbound.kernel.polynomials import TooLargeError
from symbound.kernel.rules import Theorem
from symbound.kernel.terms import Term, Var, num
from symbound.numeric.closed_roots import mentions
from symbound.numeric.points import Points
from symbound.tactics import logic
from symbound.tactics.reals import instances, oracle
from symbound.tactics.reals.goals import Goal, Move, Moves, Need, plainly
from symbound.tactics.reals.hypotheses import Limit, digest, limits
from symbound.tactics.reals.instances import LemmaBound
from symbound.tactics.reals.moves import calculus, cases
from symbound.tactics.reals.moves.sliding import GapFunction, is_smooth
from symbound.tactics.reals.region import satisfied
from symbound.terms import algebra
from symbound.terms.algebra import as_real
from symbound.terms.quotients import quotient, size
from symbound.terms.shapes import ONE, ZERO, replace


def by_facts(goal: Goal) -> Moves:
    """Replace an atom that is inside no other by a limit that the facts give it."""
    for atom, limit in _limits(goal):
        if not _is_nested(goal, atom):
            yield from _replace_outside(goal, atom, limit)


def inside(goal: Goal) -> Moves:
    """Replace an atom that is also inside others by a limit that the facts give it."""
    nested = [(atom, limit) for atom, limit in _limits(goal) if _is_nested(goal, atom)]
    for atom, limit in nested:
        if not isinstance(atom, Var):
            yield from _replace(goal, atom, limit)
    for atom, limit in nested:
        yield from _replace_outside(goal, atom, limit)


def _limits(goal: Goal) -> list[tuple[Term, Limit]]:
    """Each atom with each of its limits. Limits in the goal's own variables come first."""

    def promise(pair: tuple[Term, Limit]) -> tuple[bool, int, int]:
        atom, value = pair[0], pair[1].value
        return not value.free, len(value.free - goal.gap.free), -size(atom) - size(value)

    pairs = [(atom, b) for atom in goal.atoms if atom.free for b in limits(goal.region, atom)]
    return sorted(pairs, key=promise)


def decisively(goal: Goal) -> Moves:
    """Use a lemma's bound that leaves no logarithm or exponential, or no other factorial."""
    for bound in instances.bounds(goal):
        if _is_decisive(goal, bound):
            yield from _by_lemma(goal, bound)


def by_lemmas(goal: Goal) -> Moves:
    for bound in instances.bounds(goal):
        if not _is_decisive(goal, bound):
            yield from _by_lemma(goal, bound)


def _is_decisive(goal: Goal, bound: LemmaBound) -> bool:
    if bound.atom.symbol not in (s.LN, s.EXP):
        counting = (s.FACTORIAL, s.BINOMIAL)
        return all(atom is bound.atom or atom.symbol not in counting for atom in goal.atoms)
    weaker = replace(goal.gap, bound.atom, bound.limit.value)
    try:
        return goal.may_hold(weaker) and all(
            oracle.is_algebraic(factor) or factor.symbol is s.EXP
            for factor, _ in quotient(weaker).numerator
        )
    except TooLargeError:
        return False


def _knowing(goal: Goal, law: Callable[[], Theorem], premises: int, move: Move) -> Move:
    """The move, made once the law's conclusion is on record."""

    def run(need: Need) -> Theorem:
        fact = satisfied(law(), premises, lambda premise: plainly(goal.region, premise, need))
        goal.region.memo(fact.claim, lambda: digest(goal.region, fact))
        return move.run(need)

    return move._replace(run=run)


def _by_lemma(goal: Goal, bound: LemmaBound) -> Moves:
    if not goal.points.allow(_suffices(goal, bound.atom, bound.limit)):
        return
    limit = Limit(quotient(bound.limit.value).term, bound.limit.side)
    for move in _replace(goal, bound.atom, limit):
        named = move._replace(note=f"{move.note}, by `{bound.clause.name}`")
        law = partial(bound.clause.instance, bound.match)
        yield _knowing(goal, law, len(bound.clause.premises), named)


def for_a_tail(goal: Goal) -> Moves:
    """A crude bound may serve near an end at which the goal has no value. Split that part off."""
    if len(goal.variables) != 1:
        return
    (x,) = goal.variables
    ends = {limit.side: limit.value for limit in limits(goal.region, x) if not limit.value.free}
    for side in (1, -1):
        if side in ends and goal.points.is_defined(replace(goal.gap, as_real(x), ends[side])):
            continue
        claims = [_suffices(goal, b.atom, b.limit) for b in instances.bounds(goal)]
        places = [p for c in claims if (p := _frontier(goal.points, c, x, side)) is not None]
        if places:
            yield cases.at_value(goal, x, num(max(places) if side > 0 else min(places)))


def _frontier(points: Points, formula: Term, x: Var, side: int) -> Fraction | None:
    """A round number up to which the formula holds from the left (side 1), or the right (-1)."""
    places = [side * float(place) for place in points.values(x)]
    rows = sorted(zip(places, points.truths(formula), strict=True), key=lambda row: row[0])
    good = list(dict.fromkeys(p for p, _ in takewhile(lambda row: row[1] is not False, rows)))
    if len(good) < 3 or good[-1] == rows[-1][0] or not isfinite(good[-2] + good[-1]):
        return None
    low, high = Fraction(good[len(good) // 2 - 1]), Fraction(good[-1])
    steps = (Fraction(10) ** -digits for digits in range(-12, 30))
    rounded = (high // step * step for step in steps)
    return next((side * place for place in rounded if place > low), None)


def _suffices(goal: Goal, atom: Term, limit: Limit) -> Term:
    weaker = replace(goal.gap, as_real(atom), limit.value)
    return s.AND(s.LE(ZERO, weaker), s.LE(weaker, goal.gap))


def _is_nested(goal: Goal, atom: Term) -> bool:
    return any(other is not atom and mentions(other, atom) for other in goal.outer)


def _replace(goal: Goal, atom: Term, limit: Limit) -> Moves:
    around = [other for other in goal.outer if other is atom or mentions(other, atom)]
    if around == [s.LN(as_real(atom))] and goal.points.suggest(s.LT(ZERO, limit.value)):
        yield from _replace_in_logarithm(goal, atom, limit)
    elif not (_is_nested(goal, atom) and is_smooth(goal, atom)):
        yield from _replace_outside(goal, atom, limit)
    elif goal.points.allow(_suffices(goal, atom, limit)):
        yield from calculus.to_limit(GapFunction(goal, atom), limit)


def _replace_in_logarithm(goal: Goal, atom: Term, limit: Limit) -> Moves:
    law = partial(goal.region.law, "ln_mono", *limit.claim(as_real(atom)).args)
    outer = Limit(s.LN(limit.value), limit.side)
    for move in _replace_outside(goal, s.LN(as_real(atom)), outer):
        yield _knowing(goal, law, 2, move)


def _replace_outside(goal: Goal, atom: Term, limit: Limit) -> Moves:
    """Replace the atom by its limit, wherever it is not inside another atom."""
    if atom not in goal.outer:
        return
    weaker: Term = ZERO
    for degree, weight in algebra.by_degree(goal.polynomial, atom).items():
        power = s.POW(limit.value, num(degree)) if degree else ONE
        weaker = s.ADD(weaker, s.MUL(algebra.to_term(weight), power))
    is_tight = goal.is_strict and 0 in goal.points.signs(weaker)
    lower = (s.LT if is_tight else s.LE)(weaker, goal.gap)
    rest = s.LE(ZERO, weaker) if is_tight else goal.like(weaker)

    def run(need: Need) -> Theorem:
        proof = need(goal.region, rest)
        return logic.follows(goal.claim, proof, plainly(goal.region, lower, need))

    if goal.points.allow(rest) and goal.points.allow(lower) and goal.points.is_defined(weaker):
        yield Move("use {}", [Limit(limit.value, limit.side).claim(as_real(atom))], run)
