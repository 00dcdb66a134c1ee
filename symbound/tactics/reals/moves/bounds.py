"""Replacing an atom by a bound on it: one that a fact gives, or a lemma tagged `[fact]`."""

from functools import partial

from symbound.kernel import symbols as s
from symbound.kernel.polynomials import TooLargeError
from symbound.kernel.rules import Theorem
from symbound.kernel.terms import Term, Var, num
from symbound.numeric.quick import frontier
from symbound.tactics import logic
from symbound.tactics.reals import instances, oracle
from symbound.tactics.reals.forms.closed_roots import mentions
from symbound.tactics.reals.forms.quotients import quotient, size
from symbound.tactics.reals.goals import Goal, Move, Moves, Need, plainly, real
from symbound.tactics.reals.hypotheses import Limit, digest, limits
from symbound.tactics.reals.instances import LemmaBound
from symbound.tactics.reals.moves import calculus, cases
from symbound.tactics.reals.moves.sliding import GapFunction, is_smooth
from symbound.terms import algebra
from symbound.terms.shapes import ONE, ZERO, replace


def by_facts(goal: Goal) -> Moves:
    for atom, limit in _limits(goal):
        if not _is_nested(goal, atom):
            yield from _replace_outside(goal, atom, limit)


def inside(goal: Goal) -> Moves:
    """The same for an atom that is also inside others."""
    nested = [(atom, limit) for atom, limit in _limits(goal) if _is_nested(goal, atom)]
    for atom, limit in nested:
        if not isinstance(atom, Var):
            yield from _replace(goal, atom, limit)
    for atom, limit in nested:
        yield from _replace_outside(goal, atom, limit)


def _limits(goal: Goal) -> list[tuple[Term, Limit]]:
    """Those that tie an atom to the goal's others come first: they are what it is about."""

    def promise(pair: tuple[Term, Limit]) -> tuple[bool, int, int]:
        atom, value = pair[0], pair[1].value
        return not value.free, len(value.free - goal.gap.free), -size(atom) - size(value)

    pairs = [(atom, b) for atom in goal.atoms if atom.free for b in limits(goal.region, atom)]
    return sorted(pairs, key=promise)


def decisively(goal: Goal) -> Moves:
    """By a lemma that leaves no logarithm and no exponential, or else no other factorial."""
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


def _by_lemma(goal: Goal, bound: LemmaBound) -> Moves:
    def run(move: Move, need: Need) -> Theorem:
        instance = bound.clause.instance(bound.match)
        for _ in bound.clause.premises:
            instance = logic.detach(instance, plainly(goal.region, instance.claim.args[0], need))
        goal.region.memo(instance.claim, lambda: digest(goal.region, instance))
        return move.run(need)

    if not goal.points.allow(_suffices(goal, bound.atom, bound.limit)):
        return
    limit = Limit(quotient(bound.limit.value).term, bound.limit.side, False)
    for move in _replace(goal, bound.atom, limit):
        note = f"{move.note}, by `{bound.clause.name}`"
        yield Move(note, move.terms, partial(run, move), move.cost)


def for_a_tail(goal: Goal) -> Moves:
    """A crude bound may serve near an end at which the goal has no value. Split that part off."""
    if len(goal.variables) != 1:
        return
    (x,) = goal.variables
    ends = {limit.side: limit.value for limit in limits(goal.region, x) if not limit.value.free}
    for side in (1, -1):
        if side in ends and goal.points.is_defined(replace(goal.gap, real(x), ends[side])):
            continue
        claims = [_suffices(goal, b.atom, b.limit) for b in instances.bounds(goal)]
        places = [p for claim in claims if (p := frontier(goal.points, claim, x, side)) is not None]
        if places:
            yield cases.at_value(goal, x, num(max(places) if side > 0 else min(places)))


def _suffices(goal: Goal, atom: Term, limit: Limit) -> Term:
    weaker = replace(goal.gap, real(atom), limit.value)
    return s.AND(s.LE(ZERO, weaker), s.LE(weaker, goal.gap))


def _is_nested(goal: Goal, atom: Term) -> bool:
    return any(other is not atom and mentions(other, atom) for other in goal.outer)


def _replace(goal: Goal, atom: Term, limit: Limit) -> Moves:
    around = [other for other in goal.outer if other is atom or mentions(other, atom)]
    if around == [s.LN(real(atom))] and goal.points.suggest(s.LT(ZERO, limit.value)):
        yield from _replace_in_logarithm(goal, atom, limit)
    elif not (_is_nested(goal, atom) and is_smooth(goal, atom)):
        yield from _replace_outside(goal, atom, limit)
    elif goal.points.allow(_suffices(goal, atom, limit)):
        yield from calculus.to_limit(GapFunction(goal, atom), limit)


def _replace_in_logarithm(goal: Goal, atom: Term, limit: Limit) -> Moves:
    def run(move: Move, need: Need) -> Theorem:
        law = goal.region.law("ln_mono", *limit.claim(real(atom)).args)
        for _ in range(2):
            law = logic.detach(law, plainly(goal.region, law.claim.args[0], need))
        digest(goal.region, law)
        return move.run(need)

    outer = Limit(s.LN(limit.value), limit.side, False)
    for move in _replace_outside(goal, s.LN(real(atom)), outer):
        yield Move(move.note, move.terms, partial(run, move))


def _replace_outside(goal: Goal, atom: Term, limit: Limit) -> Moves:
    """Wherever it is not inside another atom."""
    if atom not in goal.outer:
        return
    groups = algebra.group(goal.polynomial, lambda a: a is atom)
    weaker: Term = ZERO
    for monomial, weight in groups.items():
        power = s.POW(limit.value, num(sum(n for _, n in monomial))) if monomial else ONE
        weaker = s.ADD(weaker, s.MUL(algebra.to_term(weight), power))
    is_tight = goal.is_strict and 0 in goal.points.signs(weaker)
    lower = (s.LT if is_tight else s.LE)(weaker, goal.gap)
    rest = s.LE(ZERO, weaker) if is_tight else goal.like(weaker)

    def run(need: Need) -> Theorem:
        proof = need(goal.region, rest)
        return logic.follows(goal.claim, proof, plainly(goal.region, lower, need))

    if goal.points.allow(rest) and goal.points.allow(lower) and goal.points.is_defined(weaker):
        yield Move("use {}", [Limit(limit.value, limit.side, False).claim(real(atom))], run)
