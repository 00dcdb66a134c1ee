"""The same goal in other variables: with a repeated term named, or an equation solved.

Multiplying out hides that `ln(1 + sqrt(q/m))` and `1/(1 + sqrt(q/m))` share a term, and that
`(u + v)^33` is one power. So this is done to the goal as it was written, before the search.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, islice

from symbound.kernel import symbols as s
from symbound.kernel.polynomials import natural_exponent
from symbound.kernel.rules import Theorem
from symbound.kernel.sorts import REAL
from symbound.kernel.terms import Term, Var, fresh, substitute
from symbound.numeric.closed_roots import roots
from symbound.tactics.context import Context
from symbound.tactics.reals import signs
from symbound.tactics.reals.abstraction import AbstractedGoal, facts_of, is_readable
from symbound.tactics.reals.arguments import Argument, ScalarProblem, explained, pose
from symbound.terms.algebra import as_real
from symbound.terms.binders import ACCUMULATIONS
from symbound.terms.quotients import size
from symbound.terms.shapes import ONE, ZERO, is_comparison, order, uncast

FUEL = 300
_GOAL_FUEL, _SIDE_FUEL = 150, 30
_MOST_NAMINGS = 2
_HIGH_POWER = 6


def applies(context: Context, goal: Term) -> bool:
    return is_readable(goal) and bool(_namings(goal) or _equations(context, goal))


def argue(context: Context, goal: Term) -> Argument | None:
    facts = list(facts_of(context))
    problem = pose(AbstractedGoal(context), goal, facts)
    if problem is None or not problem.region.points.size:
        return None
    for equation in _equations(context, goal):
        others = [fact for fact in facts if fact is not equation]
        for solution in _solutions(problem, s.SUB(*equation.claim.args), facts):
            restated = pose(AbstractedGoal(context), goal, [*others, solution])
            if restated and (found := restated.solve(_GOAL_FUEL)):
                return explained(found.theorem, "with {}", [solution.claim], found)
    for terms in _namings(goal) if problem.region.points.allow(goal) else ():
        if found := _with_names(problem, terms, facts):
            return explained(
                found.theorem, "name " + " and ".join(["{}"] * len(terms)), terms, found
            )
    return None


def _equations(context: Context, goal: Term) -> list[Theorem]:
    """The equations about the goal's variables that do not say outright what one of them is."""
    return [
        fact
        for fact in facts_of(context)
        if fact.claim.symbol is s.EQ and is_comparison(fact.claim) and is_readable(fact.claim)
        if fact.claim.free & goal.free
        and all(uncast(side).args or not side.free for side in fact.claim.args)
    ]


def _parts(term: Term) -> Iterator[Term]:
    """Its compound subterms that vary, each as often as it occurs."""
    if term.sort is REAL and term.free and uncast(term).args:
        yield term
    for arg in term.args if term.symbol not in ACCUMULATIONS else ():
        yield from _parts(arg)


def _namings(goal: Term) -> list[list[Term]]:
    """The bases of the high powers, all at once; and each large term that is repeated."""
    counts = Counter(_parts(goal))
    powers = [t for t in counts if t.symbol is s.POW and (natural_exponent(t) or 0) >= _HIGH_POWER]
    bases = list(dict.fromkeys(t.args[0] for t in powers if t.args[0] in counts))
    repeated = [t for t, n in counts.items() if n > 1 and len(t.free) > 1]
    repeated.sort(key=lambda t: (t.symbol in (s.ADD, s.SUB), -size(t)))
    return [bases] * bool(bases) + [[t] for t in repeated[:_MOST_NAMINGS]]


def _with_names(
    problem: ScalarProblem, terms: Sequence[Term], facts: Sequence[Theorem]
) -> Argument | None:
    """Keep how the terms compare with 0, 1 and one another. If that loses too much, also solve
    for one of the variables that a term is made of.
    """
    context, points = problem.abstraction.context, problem.region.points
    names = {term: fresh("y", REAL) for term in terms}
    known = list(facts)
    for pair in [*((t, mark) for t in terms for mark in (ZERO, ONE)), *combinations(terms, 2)]:
        sides = points.sides(*pair)
        low, high = pair[::-1] if 1 in sides else pair
        claims = [s.LT(low, high), s.LE(low, high)] if len(sides) == 1 else []
        known += islice(filter(None, (_shown(problem, c, facts) for c in claims)), 1)

    def solve(*more: Theorem) -> Argument | None:
        named = pose(AbstractedGoal(context, dict(names)), problem.formula, [*known, *more])
        return named.solve(_GOAL_FUEL) if named else None

    if (found := solve()) or len(terms) > 1:
        return found
    ((term, name),) = names.items()
    solutions = _solutions(problem, s.SUB(term, name), facts, {name: term})
    return next(filter(None, map(solve, islice(solutions, 2))), None)


def _solutions(
    problem: ScalarProblem,
    zero: Term,
    facts: Sequence[Theorem],
    meanings: dict[Var, Term] | None = None,
) -> Iterator[Theorem]:
    """That a variable is at its root of a term that is 0. The plainest root comes first."""
    variables = sorted(zero.free & problem.formula.free, key=order, reverse=True)
    found = [(x, root) for x in variables if x.sort is REAL for root in roots(zero, x)]
    for x, root in sorted(found, key=lambda pair: size(pair[1])):
        value = substitute(root, meanings or {})
        is_root = problem.region.points.signs(s.SUB(as_real(x), value)) == signs.NULL
        if is_root and (theorem := _shown(problem, s.EQ(x, value), facts)):
            yield theorem


def _shown(problem: ScalarProblem, claim: Term, facts: Sequence[Theorem]) -> Theorem | None:
    if not problem.region.points.suggest(claim):
        return None
    side = pose(AbstractedGoal(problem.abstraction.context), claim, facts)
    found = side and side.solve(_SIDE_FUEL)
    return found.theorem if found else None
