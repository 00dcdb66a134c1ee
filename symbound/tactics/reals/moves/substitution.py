"""A change of variable: to remove a root, or to bring a point at infinity to zero."""

from collections.abc import Iterator
from functools import partial

from symbound.kernel import rules
from symbound.kernel import symbols as s
from symbound.kernel.rules import Theorem
from symbound.kernel.terms import Term, Var, lam, substitute
from symbound.numeric.closed_roots import roots
from symbound.tactics import logic
from symbound.tactics.reals import signs
from symbound.tactics.reals.goals import Goal, Move, Moves, Need
from symbound.tactics.reals.hypotheses import Limit, limits
from symbound.tactics.reals.moves.sliding import GapFunction, forgetting, is_smooth, recalling
from symbound.tactics.reals.region import satisfied
from symbound.terms.algebra import as_real
from symbound.terms.shapes import ONE, ZERO, replace


def change_variable(goal: Goal) -> Moves:
    for x in goal.variables:
        if is_smooth(goal, x):
            y = GapFunction(goal, x).variable
            for meaning in _meanings(goal, x):
                for inverse in roots(s.SUB(meaning, y), x)[:1]:
                    run = partial(_run, goal, x, y, meaning, inverse)
                    yield Move("with {} as the variable", [meaning], run)


def _meanings(goal: Goal, x: Var) -> Iterator[Term]:
    functions = [atom for atom in goal.atoms if atom.args and x in atom.free]
    for atom in functions:
        if atom.symbol is s.SQRT and len(roots(atom.args[0], x)) == 1:
            yield atom
    is_unbounded = all(limit.side > 0 for limit in limits(goal.region, x))
    logarithms = sum(atom.symbol is s.LN for atom in functions)
    if is_unbounded and logarithms > 1 and goal.points.signs(x) == signs.POSITIVE:
        yield s.DIV(ONE, as_real(x))
    for atom in functions if logarithms else ():
        if atom.symbol is s.EXP and len(roots(s.SUB(atom.args[0], ONE), x)) == 1:
            yield atom if -1 in goal.points.signs(atom.args[0]) else s.DIV(ONE, atom)


def _run(goal: Goal, x: Var, y: Var, meaning: Term, inverse: Term, need: Need) -> Theorem:
    region, points = goal.region, goal.points
    ends = [(replace(meaning, as_real(x), b.value), b.is_strict) for b in limits(region, x)]
    claims = []
    avoids_zero = 0 not in points.signs(meaning) or meaning.symbol is not s.SQRT
    for end, is_strict in [(ZERO, avoids_zero), *ends]:
        sides = points.sides(meaning, end)
        if len(sides) == 1 and points.is_defined(end):
            claims.append(Limit(end, min(sides), is_strict).claim(y))
    inner, implied = forgetting(region, x, claims)
    theorem = need(inner, goal.like(replace(goal.gap, as_real(x), inverse)))
    used = [claim for claim in dict.fromkeys(claims) if claim in theorem.hypotheses]
    theorem = rules.instantiate(logic.discharge_all(used, theorem), {y: meaning})
    theorem = satisfied(theorem, len(used), partial(need, region))
    same = need(region, s.EQ(substitute(inverse, {y: meaning}), as_real(x)))
    shape = lam(y, goal.like(replace(goal.gap, as_real(x), y)))
    theorem = rules.convert(rules.congruence(shape, [same]), theorem)
    return recalling(region, implied, theorem, need)
