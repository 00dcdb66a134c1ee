"""Inequalities between real functions: the last resort for a goal about numbers.

abstraction                the goal and its facts, taken out of the proof's context
inequality_search, moves/  finding the sign of a difference; `goals` is what they share
region, hypotheses         facts, sample points that rule out wrong moves, and each atom's limits
instances                  the lemmas tagged `[fact]` that bound a goal's terms
forms/                     the simple form of a term, and the proof that it has the same value
signs, oracle              what needs no search
derivatives                differentiating
story                      the argument that was found, in words
"""

from collections.abc import Sequence

from flint import ctx

from symbound.kernel import symbols as s
from symbound.kernel.rules import Theorem
from symbound.kernel.terms import Term
from symbound.numeric.sampling import sample
from symbound.tactics import logic
from symbound.tactics.context import Context
from symbound.tactics.named_lemmas import REAL_SEARCH
from symbound.tactics.reals import story
from symbound.tactics.reals.abstraction import AbstractedGoal, is_readable
from symbound.tactics.reals.derivatives import has_derivative
from symbound.tactics.reals.inequality_search import InequalitySearch
from symbound.terms.shapes import conjuncts

__all__ = ["argue", "can_hold", "is_readable", "prove"]

FUEL = 1000
PRECISION = 192  # bits, for the values at sampled points


def prove(context: Context, goal: Term) -> Theorem | None:
    if goal.symbol is s.HAS_DERIV:
        return has_derivative(context, goal)
    found = argue(context, goal)
    return found and found[0]


def argue(context: Context, goal: Term, fuel: float = FUEL) -> tuple[Theorem, list[str]] | None:
    """The theorem, and the argument for it. The search has this fuel of its own."""
    if not context.lemmas.has_all(REAL_SEARCH):  # the library is still proving them
        return None
    problem = AbstractedGoal(context)
    rewrite = None if is_readable(goal) else context.normalise(goal)
    formula = problem.read(logic.right(rewrite) if rewrite else goal)
    if formula is None:
        return None
    search = InequalitySearch(context, problem.facts_for(formula))
    with context.session.budget.granted(fuel), ctx.workprec(PRECISION):
        theorem = search.run(formula)
    if theorem is None:
        return None
    lines = story.tell(search, formula, problem.restore)
    return logic.backward(rewrite, problem.conclude(theorem)), lines


def can_hold(facts: Sequence[Term]) -> bool:
    """Whether some numbers were found that seem to satisfy them all. This proves nothing."""
    with ctx.workprec(PRECISION):
        parts = [part for fact in facts for part in conjuncts(fact)]
        return all(map(is_readable, parts)) and sample(parts).size > 0
