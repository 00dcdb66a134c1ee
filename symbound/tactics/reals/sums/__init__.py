"""Inequalities over n terms. Each strategy leaves only inequalities between numbers to prove.

terms_of_sums  the sums and products of a formula, and taking their last terms off
subgoals       proving with each sum as an unknown, and the lemmas that bound a single one
classical      the lemmas that relate several sums: Cauchy-Schwarz, Hölder and so on
tangents       the tangent-line trick, which gives Jensen's inequality for any smooth function
recurrences    induction on the number of terms, if need be with a stronger claim

The knowledge is the lemmas tagged `[inequality]`. The shape of a conclusion says how it is used:

    one sum or product       for every such term, as with a sign
    several                  on the goal's terms, in every order
    `product = ...`          to rewrite the goal
    `edge or usual`          to deal with the edge case apart
"""

from symbound.kernel import rules
from symbound.kernel import symbols as s
from symbound.kernel.polynomials import TooLargeError
from symbound.kernel.rules import Theorem
from symbound.kernel.sorts import REAL, KernelError
from symbound.kernel.terms import Symbol, Term, fresh, lam
from symbound.tactics import logic
from symbound.tactics.context import Context
from symbound.tactics.lemmas import MissingLemmaError
from symbound.tactics.reals.arguments import Argument, explained
from symbound.tactics.reals.region import StuckError
from symbound.tactics.reals.sums import classical, recurrences, subgoals, tangents
from symbound.tactics.reals.sums.terms_of_sums import series_in
from symbound.terms.shapes import ZERO, atoms, is_comparison, is_defined, replace, unfolded

FUEL = 1000


def applies(context: Context, goal: Term) -> bool:
    has_series = is_comparison(goal) and (series_in(goal) or _defined_by_series(goal))
    return bool(has_series and context.lemmas.tagged("inequality"))


def argue(context: Context, goal: Term) -> Argument | None:
    rewrite = None
    if defined := _defined_by_series(goal):
        context = context.unfolding(defined)
        rewrite = context.normalise(goal)
    goal = logic.right(rewrite) if rewrite else goal
    try:
        found = _by_emptiness(context, goal) if is_comparison(goal) and series_in(goal) else None
    except (StuckError, KernelError, MissingLemmaError, TooLargeError):
        return None
    return found and Argument(logic.backward(rewrite, found.theorem), found.lines)


def _defined_by_series(goal: Term) -> list[Symbol]:
    """Its defined functions that are made of sums, such as `dot` and `norm`."""
    return [a.symbol for a in atoms(goal) if a.symbol and is_defined(a) and series_in(unfolded(a))]


def _by_emptiness(context: Context, goal: Term) -> Argument | None:
    """Deal apart with the case that the range has no terms."""
    members = series_in(goal)[0].args[0]
    if members.symbol is not s.INTERVAL or context.side(has_terms := s.LE(*members.args)):
        return _with_terms(context, goal)
    usual = _with_terms(context.assume(has_terms), goal)
    empty = usual and subgoals.peeled(context.assume(s.NOT(has_terms)), goal)
    if not (usual and empty):
        return None
    return Argument(logic.by_cases(has_terms, usual.theorem, empty.theorem), usual.lines)


def _with_terms(context: Context, goal: Term) -> Argument | None:
    return (
        subgoals.directly(context, goal)
        or classical.by_lemmas(context, goal)
        or _by_tangents(context, goal)
        or recurrences.by_induction(context, goal)
        or _without_edges(context, goal)
    )


def _by_tangents(context: Context, goal: Term) -> Argument | None:
    """The tangent-line trick, once each product is the exponential of a sum."""
    rewrite, hole = rules.reflexivity(goal), fresh("x", REAL)
    for series in series_in(goal):
        for equation in subgoals.about(context, series, s.EQ):
            shape = lam(hole, replace(logic.right(rewrite), series, hole))
            rewrite = rules.transitivity(rewrite, rules.congruence(shape, [equation]))
    found = tangents.by_tangent(context, logic.right(rewrite))
    return found and Argument(logic.backward(rewrite, found.theorem), found.lines)


def _without_edges(context: Context, goal: Term) -> Argument | None:
    """There may be no tangent where a sum or a product is 0, so settle those cases first."""
    settled: list[tuple[Theorem, Theorem]] = []
    for series in sorted(series_in(goal), key=lambda series: series.symbol is s.SUM):
        if context.decide(s.LT(ZERO, series), subgoals.bounds(context, series)):
            continue
        for cases in subgoals.about(context, series, s.OR):
            edge, usual = cases.claim.args
            if found := subgoals.directly(context.assume(edge), goal):
                settled.append((cases, rules.discharge(edge, found.theorem)))
                context = context.assume(usual)
    rest = _by_tangents(context, goal) if settled else None
    if rest is None:
        return None
    theorem = rest.theorem
    for cases, at_edge in reversed(settled):
        theorem = logic.follows(goal, cases, at_edge, rules.discharge(cases.claim.args[1], theorem))
    edges = s.disjunction([cases.claim.args[0] for cases, _ in settled])
    return explained(theorem, "this is plain if {}, and otherwise", [edges], rest)
