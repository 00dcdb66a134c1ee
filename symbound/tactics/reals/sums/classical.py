"""Applying a lemma that relates several sums, such as the Cauchy-Schwarz inequality.

The goal need not look like the lemma. Each of the lemma's sums is matched with each of the goal's,
and sample points tell which choice meets the assumption on the terms, such as `h^2 <= f * g`.
"""

from symbound.kernel import rules
from symbound.kernel.terms import Term
from symbound.numeric.quick import is_plain
from symbound.tactics import logic
from symbound.tactics.clauses import Clause
from symbound.tactics.context import Context
from symbound.tactics.reals.arguments import Argument, explained
from symbound.tactics.reals.sums import subgoals
from symbound.tactics.reals.sums.terms_of_sums import alongside, series_in
from symbound.terms.shapes import atoms


def by_lemmas(context: Context, goal: Term) -> Argument | None:
    lemmas = [c for c in context.lemmas.tagged("inequality") if not subgoals.is_about_one(c)]
    for series in {each.args[0]: each for each in series_in(goal)}.values():
        pool = alongside(context, series, goal)
        screen = subgoals.Screen(context, pool, goal)
        for clause in lemmas:
            for reading in subgoals.readings(clause, pool, pool):
                context.session.spend(0.2)
                *premises, conclusion = (
                    subgoals.respelt(reading[0].apply(part), reading[1])
                    for part in (*clause.premises, clause.conclusion)
                )
                is_useful = all(map(screen.allows, premises)) and (
                    _applies_a_function(conclusion) or screen.may_give(conclusion, goal)
                )
                if is_useful and (found := _using(context, goal, conclusion, clause, reading)):
                    return found
    return None


def _applies_a_function(claim: Term) -> bool:
    """Whether a sum is inside a function whose values cannot be sampled."""
    return any(series_in(*atom.args) for atom in atoms(claim) if not is_plain(atom))


def _using(
    context: Context, goal: Term, conclusion: Term, clause: Clause, reading: subgoals.Reading
) -> Argument | None:
    rest = subgoals.directly(context, goal, rules.assume(conclusion))
    if rest is None and _applies_a_function(conclusion):  # its argument may be written otherwise
        theorem = context.assume(conclusion).side(goal)
        rest = Argument(theorem, []) if theorem else None
    lemma = rest and subgoals.applied(context, clause, reading, subgoals.FUEL)
    if not (rest and lemma):
        return None
    theorem = logic.cut(lemma.theorem, rest.theorem)
    return explained(theorem, f"use {{}}, by `{clause.name}`", [conclusion], lemma)
