"""Replacing an atom by a bound on it: one that a fact gives, or a lemma tagged `[fact]`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace as changed
from functools import lru_cache, partial
from itertools import islice

from symbound.kernel import symbols as s
from symbound.kernel.polynomials import expand
from symbound.kernel.rules import Theorem
from symbound.kernel.terms import Term, Var, num
from symbound.tactics import algebra, logic
from symbound.tactics.clauses import Clause
from symbound.tactics.matching import Match, replace
from symbound.tactics.reals import oracle
from symbound.tactics.reals.goals import Goal, Move, Moves, Need, real
from symbound.tactics.reals.hypotheses import Limit, as_signs, digest, known, limits, limits_from
from symbound.tactics.reals.moves import calculus, cases
from symbound.tactics.reals.moves.sliding import Curve
from symbound.tactics.reals.numbers import frontier
from symbound.tactics.reals.quotients import size
from symbound.tactics.reals.roots import mentions
from symbound.tactics.reals.simplify import simple
from symbound.tactics.shapes import ONE, ZERO, atoms, is_scalar

# A lemma that compares two values of a function is also tried with one of them here.
_LANDMARKS = (s.LN(ONE), s.EXP(ZERO))
_MOST_INSTANCES = 12
_FUNCTIONS = (s.LN, s.EXP, s.SQRT, s.POW, s.FACTORIAL, s.BINOMIAL, s.FLOOR, s.CEIL)


def by_facts(goal: Goal) -> Moves:
    """The limits that tie the atom to others come first: they are what the goal is about."""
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
    def promise(pair: tuple[Term, Limit]) -> tuple[bool, int, int]:
        atom, value = pair[0], pair[1].value
        return not value.free, len(value.free - goal.gap.free), -size(atom) - size(value)

    pairs = [(atom, b) for atom in goal.atoms if atom.free for b in limits(goal.region, atom)]
    return sorted(pairs, key=promise)


def by_lemmas(goal: Goal) -> Moves:
    for atom, limit, name, instance in _lemma_limits(goal):
        for move in _replace(goal, atom, limit):
            run = partial(_with_lemma, goal, instance, move)
            yield changed(move, note=f"{move.note}, by `{name}`", run=run)


def _lemma_limits(goal: Goal) -> Iterator[tuple[Term, Limit, str, Theorem]]:
    for atom, name, instance in _instances(goal):
        premises, conclusion = _opened(instance.claim)
        found = as_signs(conclusion)
        if found and all(map(goal.points.suggest, premises)):
            gap = replace(replace(found[0], s.LN(ONE), ZERO), s.EXP(ZERO), ONE)
            gap = gap if mentions(gap, atom) else simple(goal.region, gap)
            for limit in limits_from(goal.region, gap, atom):
                yield atom, limit, name, instance


def _with_lemma(goal: Goal, instance: Theorem, move: Move, need: Need) -> Theorem:
    while instance.claim.symbol is s.IMPLIES:
        premise = instance.claim.args[0]
        instance = logic.detach(instance, goal.region.side(premise) or need(goal.region, premise))
    goal.region.memo(instance.claim, lambda: digest(goal.region, instance))
    return move.run(need)


def for_a_tail(goal: Goal) -> Moves:
    """A crude bound may serve near an end at which the goal has no value. Split that part off."""
    if len(goal.variables) != 1:
        return
    (x,) = goal.variables
    ends = {limit.side: limit.value for limit in limits(goal.region, x) if not limit.value.free}
    for side in (1, -1):
        if side in ends and goal.points.is_defined(replace(goal.gap, real(x), ends[side])):
            continue
        weaker = [replace(goal.gap, real(atom), limit.value) for atom, limit, *_ in _lemma_limits(goal)]
        claims = [s.AND(s.LE(ZERO, gap), s.LE(gap, goal.gap)) for gap in weaker]
        places = [p for claim in claims if (p := frontier(goal.points, claim, x, side)) is not None]
        if places:
            yield cases.at_value(goal, x, num(max(places) if side > 0 else min(places)))


def _is_nested(goal: Goal, atom: Term) -> bool:
    return any(other is not atom and mentions(other, atom) for other in goal.outer)


def _replace(goal: Goal, atom: Term, limit: Limit) -> Moves:
    if not _is_nested(goal, atom):
        yield from _replace_outside(goal, atom, limit)
        return
    weaker = replace(goal.gap, real(atom), limit.value)
    if weaker is goal.gap or not goal.points.allow(s.AND(s.LE(ZERO, weaker), s.LE(weaker, goal.gap))):
        return
    if any(a.args and a is not atom and mentions(a, atom) and a.symbol not in calculus.SMOOTH for a in goal.atoms):
        yield from _replace_outside(goal, atom, limit)
        return
    yield from calculus.to_limit(Curve(goal, atom), limit)


def _replace_outside(goal: Goal, atom: Term, limit: Limit) -> Moves:
    """Wherever it is not inside another atom."""
    groups = algebra.group(goal.polynomial, lambda a: a is atom)
    weaker: Term = ZERO
    for monomial, weight in groups.items():
        power = s.POW(limit.value, num(sum(n for _, n in monomial))) if monomial else ONE
        weaker = s.ADD(weaker, s.MUL(algebra.to_term(weight), power))
    if not any(groups) or not goal.points.is_defined(weaker):
        return
    is_tight = goal.is_strict and 0 in goal.points.signs(weaker)
    claims = [s.LT(weaker, goal.gap), s.LE(ZERO, weaker)]
    claims = claims if is_tight else [s.LE(weaker, goal.gap), goal.like(weaker)]

    def run(need: Need) -> Theorem:
        rest = need(goal.region, claims[1])
        return logic.follows(goal.claim, rest, goal.region.side(claims[0]) or need(goal.region, claims[0]))

    if all(map(goal.points.allow, claims)):
        yield Move("use {}", [Limit(limit.value, limit.side, False).claim(real(atom))], run)


def _opened(claim: Term) -> tuple[list[Term], Term]:
    premises = []
    while claim.symbol is s.IMPLIES:
        premises.append(claim.args[0])
        claim = claim.args[1]
    return premises, claim


def _instances(goal: Goal) -> Iterator[tuple[Term, str, Theorem]]:
    """Instances of lemmas, each with an atom of the goal that it speaks of."""
    varying = [atom for atom in goal.atoms if atom.free and atom.args]
    for atom in varying:
        if atom.symbol not in (s.EXP, s.LN, s.SQRT):
            for instance in oracle.automatic(goal.region, atom):
                yield atom, "its definition", instance
    heads = dict.fromkeys(atom.symbol for atom in varying if atom.symbol)
    tagged = dict.fromkeys(c for head in heads for c in goal.region.lemmas.tagged("fact", head))
    others = [*_LANDMARKS, *goal.atoms, *_at_limits(goal, varying)]
    for clause in tagged:
        patterns = _patterns(clause)
        for atom in varying if patterns else ():
            for first in islice(clause.solving.matches(patterns[0], atom), 1):
                pool = [a for a in dict.fromkeys([*others, *_in_parts(atom)]) if a is not atom]
                for found in islice(_complete(clause, patterns[1:], pool, first), _MOST_INSTANCES):
                    goal.region.context.session.spend(0.3)
                    yield atom, clause.name, clause.instance(found)


def _in_parts(atom: Term) -> Iterator[Term]:
    """`ln(a + b)` is near `ln(a)` where b is small."""
    inner = expand(atom.args[0]) if atom.symbol is s.LN else {}
    for monomial in algebra.monomials(inner) if len(inner) in (2, 3) else ():
        yield s.LN(algebra.monomial_term(monomial, inner[monomial]))


def _at_limits(goal: Goal, varying: Sequence[Term]) -> Iterator[Term]:
    if len(goal.variables) == 1:
        (x,) = goal.variables
        for limit in limits(goal.region, x):
            there = [replace(atom, real(x), limit.value) for atom in varying]
            yield from (a for a in there if not a.free and goal.points.is_defined(real(a)))


def _complete(
    clause: Clause, patterns: Sequence[Term], pool: Sequence[Term], found: Match
) -> Iterator[Match]:
    if clause.is_complete(found):
        yield found
    elif patterns and clause.solving.is_known(patterns[0], found):
        yield from _complete(clause, patterns[1:], pool, found)
    elif patterns:
        for target in (other for other in pool if other.symbol is patterns[0].symbol):
            for extended in islice(clause.solving.matches(patterns[0], target, found), 1):
                yield from _complete(clause, patterns[1:], pool, extended)


@lru_cache(maxsize=1024)
def _patterns(clause: Clause) -> list[Term]:
    """The terms of the tag, or else the lemma's functions. The first is the one that it bounds."""
    if not is_scalar(clause.conclusion) or not as_signs(clause.conclusion):
        return []
    found = [atom for atom in atoms(clause.conclusion) if atom.symbol in _FUNCTIONS and atom.free]
    found.sort(key=lambda atom: atom.symbol in (s.SQRT, s.POW))
    return list(clause.triggers) or found
