"""Induction on the number of terms.

A bound such as `sum[k in 1..n] 1/k^2 <= 2` does not pass from n to n + 1, but it does with a
margin for the terms to come, here `1/n`. The margin's shape is read off the terms, and its size is
all that the first case of the induction leaves.
"""

from collections.abc import Iterator
from fractions import Fraction
from itertools import product

from symbound.kernel import rules
from symbound.kernel import symbols as s
from symbound.kernel.polynomials import expand
from symbound.kernel.rules import Theorem
from symbound.kernel.sorts import INT
from symbound.kernel.terms import Num, Term, Var, fresh, lam, num, substitute
from symbound.tactics import logic
from symbound.tactics.context import Context
from symbound.tactics.reals import signs
from symbound.tactics.reals.abstraction import facts_of, is_readable
from symbound.tactics.reals.arguments import Argument, explained
from symbound.tactics.reals.forms.simplify import simple
from symbound.tactics.reals.sums import subgoals
from symbound.tactics.reals.sums.terms_of_sums import peel, series_in
from symbound.terms import algebra
from symbound.terms.quotients import quotient
from symbound.terms.shapes import ONE, ZERO

_LATEST_START = 5  # how many of the first cases may be checked one by one
_STEP_FUEL = 250
_JUST_BELOW = 0.95  # so that rounding to two digits cannot go past the number


def by_induction(context: Context, goal: Term) -> Argument | None:
    series = series_in(goal)[0]
    if series.args[0].symbol is not s.INTERVAL:
        return None
    low, high = series.args[0].args
    if len(high.free) != 1 or not high.free.isdisjoint(low.free):
        return None
    (n,) = high.free
    first = _tidy(s.ADD(low, s.SUB(n, high))) if n.sort is INT else n
    if n in first.free:
        return None
    if found := _induct(context, goal, n, first):
        return found
    if goal.symbol is s.EQ or series.symbol is not s.SUM:
        return None
    left, right = map(algebra.as_real, goal.args)
    for skipped, margin in _margins(context, goal, series, n, first):
        stronger = s.LE(s.ADD(left, margin), right)
        start = _tidy(s.ADD(first, num(skipped, INT)))
        late = context.assume(s.LE(start, n))
        found = _induct(late, stronger, n, start, linearly=True)
        room = found and subgoals.directly(late, s.LT(ZERO, margin))
        if not (found and room):
            continue
        early = [_at(context, goal, n, _tidy(s.ADD(first, num(k, INT)))) for k in range(skipped)]
        later = rules.discharge(s.LE(start, n), logic.follows(goal, found.theorem, room.theorem))
        cases = [later, context.side(s.LE(first, n)), *early]
        if all(cases):
            theorem = logic.follows(goal, *filter(None, cases))
            return explained(theorem, "show the stronger {}", [stronger], found)
    return None


def _tidy(integer: Term) -> Term:
    return algebra.to_term(expand(integer), INT)


def _at(context: Context, goal: Term, n: Var, value: Term) -> Theorem | None:
    """`n = value => goal`."""
    found = subgoals.peeled(context, substitute(goal, {n: value}))
    same = rules.congruence(lam(n, goal), [rules.assume(s.EQ(n, value))])
    return found and rules.discharge(s.EQ(n, value), logic.backward(same, found.theorem))


def _induct(
    context: Context, goal: Term, n: Var, start: Term, *, linearly: bool = False
) -> Argument | None:
    """Prove the goal for each k from the start up to n, so that what is assumed of n can stay."""
    k, members = fresh(n.name, INT), s.INTERVAL(start, n)
    claim = lam(n, goal)
    motive = lam(k, s.IMPLIES(s.IN(k, members), claim(k)))
    law = context.settle(context.lemmas.instance("int_induction_from", motive, start, n), 1)
    if law is None:
        return None
    in_range, rest = law.claim.args[1].args[0].args[0](k).args
    hypothesis, (next_member, conclusion) = rest.args[0], rest.args[1].args
    inner = context.assume(in_range).assume(next_member)
    member, last = inner.side(s.IN(k, members)), context.side(s.IN(n, members))
    if not (member and last):
        return None
    previous = logic.detach(rules.assume(hypothesis), member)
    step = _step(inner, previous, conclusion, linearly=linearly)
    base = step and subgoals.peeled(context, claim(start))
    if not (step and base):
        return None
    every = logic.discharge_all([in_range, hypothesis, next_member], step.theorem)
    first = rules.discharge(s.IN(start, members), base.theorem)
    theorem = logic.detach(law, first, rules.generalise(k, every), last)
    return explained(theorem, "induction on {} from {}", [n, start], step)


def _step(context: Context, previous: Theorem, goal: Term, *, linearly: bool) -> Argument | None:
    """Most often the gap between the sides only grows, which is plainer to show."""
    if goal.symbol is not s.EQ:
        before, after = (s.SUB(*map(algebra.as_real, c.args[::-1])) for c in (previous.claim, goal))
        if found := subgoals.peeled(context, s.LE(before, after), _STEP_FUEL):
            return Argument(logic.follows(goal, found.theorem, previous), found.lines)
    return None if linearly else subgoals.peeled(context.add(previous), goal, _STEP_FUEL)


def _margins(
    context: Context, goal: Term, series: Term, n: Var, first: Term
) -> Iterator[tuple[int, Term]]:
    """Margins to try, each with the number of first cases that it leaves out."""
    left, right = map(algebra.as_real, goal.args)
    last = series.args[1](series.args[0].args[1])
    if is_readable(goal):
        shapes, starts = [last, s.MUL(s.TO_REAL(n), last)], range(_LATEST_START)
    else:  # the terms are unknown, so only the empty sum has a value to start from
        below = [base for base, k in quotient(last).factors if k < 0 and series_in(base)]
        shapes, starts = [s.DIV(ONE, base) for base in below], range(-1, 0)
    for skipped, shape in product(starts, shapes):
        at_start = {n: _tidy(s.ADD(first, num(skipped, INT)))}
        if scale := _plain(context, substitute(s.DIV(s.SUB(right, left), shape), at_start)):
            yield max(skipped, 0), s.MUL(scale, shape)


def _plain(context: Context, scale: Term) -> Term | None:
    """The scale as a simple formula, or as a fraction just below it. None if it is of no use."""
    rewrite = peel(context, scale)
    problem = subgoals.posed(
        context, logic.right(rewrite) if rewrite else scale, [*facts_of(context)]
    )
    points = problem.region.points
    if points.signs(problem.formula) != signs.POSITIVE or not points.is_defined(problem.formula):
        return None
    scale = simple(problem.region, problem.formula)
    if scale.free or isinstance(scale, Num):
        return problem.abstraction.restore(scale)
    return num(Fraction(f"{float(points.values(scale)[0]) * _JUST_BELOW:.2g}"))
