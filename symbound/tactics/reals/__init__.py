"""Inequalities between real functions: the last resort for a goal about numbers.

problem                    the goal and its facts, taken out of the proof's context
search, moves/             finding the sign of a difference; `goals` is what they share
region, hypotheses         facts, and the limits that they give each atom
numbers, sampling, roots   values at some points, which rule out nearly every wrong move
simplify, integers         the form in which the search sees a term
quotients, field           factorising, and proving that it was done right
signs, oracle              what needs no search
derivatives                differentiating
story                      the argument that was found, in words
"""

from collections.abc import Sequence

from flint import ctx

from symbound.kernel import symbols as s
from symbound.kernel.rules import Theorem
from symbound.kernel.terms import Term
from symbound.numeric import quick
from symbound.tactics import logic
from symbound.tactics.context import Context
from symbound.tactics.reals import story
from symbound.tactics.reals.abstraction import AbstractedGoal, is_readable
from symbound.tactics.reals.derivatives import has_derivative
from symbound.tactics.reals.inequality_search import InequalitySearch
from symbound.tactics.reals.sampling import sample
from symbound.terms.shapes import conjuncts

__all__ = ["argue", "can_hold", "is_readable", "prove"]

FUEL = 1000


def prove(context: Context, goal: Term) -> Theorem | None:
    if goal.symbol is s.HAS_DERIV:
        return has_derivative(context, goal)
    found = argue(context, goal)
    return found and found[0]


def argue(context: Context, goal: Term, fuel: float = FUEL) -> tuple[Theorem, list[str]] | None:
    """The theorem, and the argument for it. The search has this fuel of its own."""
    if "concave_ends" not in context.lemmas:  # the lemmas that it needs are still being proved
        return None
    problem, session = AbstractedGoal(context), context.session
    rewrite = None if is_readable(goal) else context.normalise(goal)
    formula = problem.read(logic.right(rewrite) if rewrite else goal)
    if formula is None:
        return None
    search = InequalitySearch(context, problem.facts_for(formula))
    before, session.fuel = session.fuel, fuel
    try:
        with ctx.workprec(quick.PRECISION):
            theorem = search.run(formula)
    finally:
        session.fuel = before
    if theorem is None:
        return None
    lines = story.tell(search, formula, problem.restore)
    return logic.backward(rewrite, problem.conclude(theorem)), lines


def can_hold(facts: Sequence[Term]) -> bool:
    """Whether some numbers were found that seem to satisfy them all. This proves nothing."""
    with ctx.workprec(quick.PRECISION):
        parts = [part for fact in facts for part in conjuncts(fact)]
        return all(map(is_readable, parts)) and sample(parts).size > 0
