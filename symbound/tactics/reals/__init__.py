"""Inequalities between real functions: the last resort for a goal about numbers.

abstraction                the goal and its facts, taken out of the proof's context
inequality_search, moves/  finding the sign of a difference; `goals` is what they share
region, hypotheses         facts, sample points that rule out wrong moves, and each atom's limits
instances                  the lemmas tagged `[fact]` that bound a goal's terms
forms/                     the simple form of a term, and the proof that it has the same value
signs, oracle              what needs no search
derivatives                differentiating
arguments, story           one run of the search, and the argument that it found, in words
restating                  the goal in other variables
sums/                      inequalities over n terms, reduced to those between numbers
"""

from collections.abc import Sequence
from contextlib import suppress

from flint import ctx

from symbound.kernel import symbols as s
from symbound.kernel.rules import Theorem
from symbound.kernel.terms import Term
from symbound.numeric.sampling import sample
from symbound.support.budget import GaveUpError
from symbound.tactics import logic
from symbound.tactics.context import Context
from symbound.tactics.named_lemmas import REAL_SEARCH
from symbound.tactics.reals import restating, sums
from symbound.tactics.reals.abstraction import AbstractedGoal, facts_of, is_readable
from symbound.tactics.reals.arguments import Argument, pose
from symbound.tactics.reals.derivatives import has_derivative
from symbound.terms.shapes import conjuncts

__all__ = ["Argument", "argue", "can_hold", "is_readable", "prove"]

FUEL = 1000
_GLANCE = 100
PRECISION = 192  # bits, for the values at sampled points


def prove(context: Context, goal: Term) -> Theorem | None:
    if goal.symbol is s.HAS_DERIV:
        return has_derivative(context, goal)
    found = argue(context, goal)
    return found.theorem if found else None


def argue(context: Context, goal: Term, fuel: float = FUEL) -> Argument | None:
    """The theorem, and the argument for it. The search has this fuel of its own.

    A goal with sums, or one that can be restated, gets a glance as it stands and then that detour.
    """
    if not context.lemmas.has_all(REAL_SEARCH):  # the library is still proving them
        return None
    budget, tried = context.session.budget, ("detour", goal)
    detour = next((each for each in (sums, restating) if each.applies(context, goal)), None)
    with ctx.workprec(PRECISION):
        if detour and tried not in context.memo:
            for way, share in ((_as_it_stands, _GLANCE), (detour.argue, detour.FUEL)):
                with suppress(GaveUpError), budget.granted(share):
                    if found := way(context, goal):
                        return found
            context.memo[tried] = None
            budget.spend(0)  # if it was the clock, stop
            if fuel <= _GLANCE:
                return None
        with budget.granted(fuel):
            return _as_it_stands(context, goal)


def _as_it_stands(context: Context, goal: Term) -> Argument | None:
    rewrite = None if is_readable(goal) else context.normalise(goal)
    normal = logic.right(rewrite) if rewrite else goal
    problem = pose(AbstractedGoal(context), normal, facts_of(context))
    found = problem.solve() if problem else None
    return found and Argument(logic.backward(rewrite, found.theorem), found.lines)


def can_hold(facts: Sequence[Term]) -> bool:
    """Whether some numbers were found that seem to satisfy them all. This proves nothing."""
    with ctx.workprec(PRECISION):
        parts = [part for fact in facts for part in conjuncts(fact)]
        return all(map(is_readable, parts)) and sample(parts).size > 0
