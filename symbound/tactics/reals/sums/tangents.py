"""The tangent-line trick: bound one sum by a function of others, through that function's tangent.

To show `sum f >= phi(m)` with `m = sum x` and weights w that add up to 1, show for each term that
`f >= phi'(m) * x + (phi(m) - phi'(m) * m) * w`, and add up. That holds if phi is convex, so this
is Jensen's inequality, and the search between numbers takes the place of a test for convexity.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations, permutations

from symbound.kernel import rules
from symbound.kernel import symbols as s
from symbound.kernel.polynomials import TooLargeError, natural_exponent
from symbound.kernel.rules import Theorem
from symbound.kernel.sorts import REAL
from symbound.kernel.terms import Term, Var, num, substitute
from symbound.numeric.closed_roots import roots
from symbound.numeric.quick import is_plain
from symbound.tactics import logic
from symbound.tactics.context import Context
from symbound.tactics.lemmas import MissingLemmaError
from symbound.tactics.normal.factoring_out import linear_law
from symbound.tactics.reals import signs
from symbound.tactics.reals.arguments import Argument, explained
from symbound.tactics.reals.derivatives import differentiate, slope
from symbound.tactics.reals.forms.simplify import simple
from symbound.tactics.reals.region import StuckError
from symbound.tactics.reals.sums import subgoals
from symbound.tactics.reals.sums.subgoals import Screen
from symbound.tactics.reals.sums.terms_of_sums import alongside, series_in
from symbound.terms.algebra import as_real
from symbound.terms.quotients import size
from symbound.terms.shapes import ONE, ZERO, order, replace

_MULTIPLES = [num(c) for c in (1, -1, 2, -2)]

Plane = dict[Term, Term]  # a coefficient for each of some sums


def by_tangent(context: Context, goal: Term) -> Argument | None:
    own = [each for each in series_in(goal) if each.symbol is s.SUM]
    for series in {each.args[0]: each for each in own}.values() if goal.symbol is not s.EQ else ():
        pool = [each for each in alongside(context, series, goal) if each.symbol is s.SUM]
        screen = Screen(context, pool, goal)
        targets = [each for each in pool if each in own]
        for source in (_from_the_goal, _from_the_terms):
            curves = [(t, curve) for t in targets for curve in source(screen, goal, t, pool)]
            for target, curve in sorted(dict.fromkeys(curves), key=lambda pair: size(pair[1])):
                with suppress(MissingLemmaError, TooLargeError):
                    if found := _along(context, screen, goal, target, curve, pool):
                        return found
    return None


def _from_the_goal(screen: Screen, goal: Term, target: Term, _: Sequence[Term]) -> Iterator[Term]:
    """The goal solved for the sum; also with `x - 1` for its logarithm, as in a potential."""
    name = screen.read(target)
    with suppress(TooLargeError):
        gap = simple(screen.problem.region, s.SUB(*map(as_real, screen.read(goal).args)))
        yield from roots(gap, name)
        yield from roots(replace(gap, s.LN(name), s.SUB(name, ONE)), name)


def _from_the_terms(screen: Screen, _: Term, target: Term, pool: Sequence[Term]) -> Iterator[Term]:
    """If the terms are `w * phi(x/w)`, the sum of w times phi at the mean."""
    restore = screen.problem.abstraction.restore
    for values, weights in permutations([each for each in pool if each is not target], 2):
        f, x, w = (screen.read(each.args[1](screen.index)) for each in (target, values, weights))
        total = screen.read(weights)
        offset = s.SUB(s.DIV(x, w), s.DIV(screen.read(values), total))
        entries = [v for v in f.free | offset.free if screen.index in restore(v).free]
        entries = sorted((v for v in entries if v.sort is REAL), key=order)
        for entry in entries:
            for root in roots(offset, entry):
                # If the guess is right, the other entries cancel, so any value will do for them.
                curve = substitute(s.MUL(total, s.DIV(f, w)), {entry: root})
                curve = substitute(curve, dict.fromkeys(entries, ONE))
                if screen.index not in restore(curve).free:
                    yield curve


def _along(
    context: Context, screen: Screen, goal: Term, target: Term, curve: Term, pool: Sequence[Term]
) -> Argument | None:
    context.session.spend(0.5)
    name, points = screen.read(target), screen.points
    if not points.is_defined(curve) or not points.allow(replace(screen.read(goal), name, curve)):
        return None
    sides = [(signs.NON_NEGATIVE, s.LE(curve, name)), (signs.NON_POSITIVE, s.LE(name, curve))]
    useful = [wanted for wanted, bound in sides if screen.may_give(bound, goal)]
    for plane in _tangents(screen, curve, [t for t in pool if t is not target]) if useful else ():
        equation = _gathered(context, target, plane)
        gathered = equation.claim.args[0]
        strict = [wanted - signs.NULL for wanted in useful if goal.symbol is s.LT]
        term = screen.read(gathered.args[1](screen.index))
        edges = [points.where(s.EQ(screen.read(each), ZERO)) for each in plane]
        if not all(each.is_defined(term) for each in (points, *edges) if each.size):
            continue
        for wanted in (*useful, *strict):
            if not points.allow(signs.claim(term, wanted)):
                continue
            fact = rules.assume(signs.claim(gathered, wanted))
            rest = subgoals.directly(context, goal, signs.transported(fact, equation, wanted))
            if rest and (termwise := _termwise(context, fact.claim)):
                theorem = logic.cut(termwise.theorem, rest.theorem)
                note = "add up a bound on each term of {}, from the tangent"
                return explained(theorem, note, [target], termwise)
    return None


def _tangents(screen: Screen, curve: Term, sums: Sequence[Term]) -> Iterator[Plane]:
    """The tangent plane, with its constant shared among the terms by each choice of weights."""
    region, smooth = screen.problem.region, _with_exponentials(curve)
    slopes, rest = {}, curve
    for each in sums:
        name = screen.read(each)
        if isinstance(name, Var) and name in curve.free:
            slopes[each] = slope(differentiate(region.lemmas, smooth, name))
            rest = s.SUB(rest, s.MUL(slopes[each], name))
    planes = [
        slopes | {w: s.ADD(slopes.get(w, ZERO), s.DIV(rest, screen.read(w)))}
        for w in reversed(sums)
        if screen.points.signs(screen.read(w)) == signs.POSITIVE
    ]
    restore = screen.problem.abstraction.restore
    planes = [slopes] if screen.points.signs(rest) == signs.NULL else planes
    # Two sums that are equal, such as those of two distributions, may be added in any multiple.
    for p, q in combinations(sums, 2) if planes else ():
        if screen.points.signs(s.SUB(screen.read(p), screen.read(q))) == signs.NULL:
            old = [planes[0].get(each, ZERO) for each in (p, q)]
            planes += [planes[0] | {p: s.ADD(old[0], c), q: s.SUB(old[1], c)} for c in _MULTIPLES]
    for plane in planes:
        yield {each: restore(simple(region, s.NEG(c))) for each, c in plane.items()}


def _with_exponentials(term: Term) -> Term:
    """With `exp(y * ln(x))` for each `x^y`, which has no rule of differentiation."""
    if not (is_plain(term) and term.args):
        return term
    args = [_with_exponentials(arg) for arg in term.args]
    if term.symbol is s.POW and natural_exponent(term) is None:
        return s.EXP(s.MUL(args[1], s.LN(args[0])))
    return term.head(*args)


def _gathered(context: Context, target: Term, plane: Plane) -> Theorem:
    """That one sum equals the target plus these multiples of sums."""
    equation, binder = rules.reflexivity(target), target.head(target.args[0])
    for each, c in plane.items():
        law = linear_law(context, binder, c, each.args[1], equation.claim.args[0].args[1])
        if law is None:
            raise StuckError
        equation = rules.transitivity(law, rules.congruence(s.ADD(s.MUL(c, each)), [equation]))
    return equation


def _termwise(context: Context, claim: Term) -> Argument | None:
    """The sign of a sum, by the first lemma that concludes just that."""
    for clause in context.lemmas.tagged("inequality", s.SUM):
        for found in clause.exact.matches(clause.conclusion, claim):
            if clause.is_complete(found):
                return subgoals.applied(context, clause, (found, {}), 2 * subgoals.FUEL)
    return None
