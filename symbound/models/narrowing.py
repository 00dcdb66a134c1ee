"""Smaller search spaces, for the values that only a term can give."""

from symbound.kernel import symbols as s
from symbound.kernel.sorts import INT, REAL, VEC, Sort, set_of
from symbound.kernel.terms import Term, Var, fresh, lam, num, subterms
from symbound.models.evaluation.inspection import ranging
from symbound.models.sampling.search_space import Fixed, SearchSpace
from symbound.terms.shapes import is_call, unfolded


def narrower(problem: SearchSpace) -> list[SearchSpace]:
    """Spaces in which some variables are given by terms, as no draw could give them."""
    equations = [part.args for part in problem.parts if is_call(part, s.EQ)]
    named: dict[Var, Term] = {}
    for x, t in equations:
        is_new = isinstance(x, Var) and x in problem.scalars and x not in t.free | named.keys()
        if is_new and isinstance(x, Var) and ranging.mentions(t, s.SQRT, s.LN, s.EXP, s.PI):
            named |= {} if any(x in other.free for other in named.values()) else {x: t}
    choices = [named | each for each in _convex_sets(problem)] or [named] * bool(named)
    fixed = (Fixed({**problem.fixed.values, **each}, problem.fixed.types) for each in choices)
    return [SearchSpace(problem.statement, each) for each in fixed]


def _convex_sets(problem: SearchSpace) -> list[dict[Var, Term]]:
    """If a set must hold the points between its members, only an infinite one tests much."""
    parts = [t for part in problem.parts for t in subterms(unfolded(part)) if is_call(t, s.IN)]
    mixed = {members for point, members in (t.args for t in parts) if _is_mixture(point)}
    sets = [x for x in problem.drawn if x in mixed and x.sort.args[0] in (REAL, VEC)]
    length = next((x for x in problem.variables if x.sort is INT), num(2, INT))

    def box(sort: Sort) -> Term:
        w, j = fresh("w", sort), fresh("j", INT)
        inside = s.LE(s.ABS(w if sort is REAL else s.INDEX(w, j)), num(1))
        if sort is VEC:
            inside = s.forall([j], s.IMPLIES(s.IN(j, s.INTERVAL(num(1, INT), length)), inside))
        return s.FILTER(s.ALL.at(set_of(sort)), lam(w, inside))

    whole_space: dict[Var, Term] = {x: s.ALL.at(x.sort) for x in sets}
    return [whole_space, {x: box(x.sort.args[0]) for x in sets}] if sets else []


def _is_mixture(point: Term) -> bool:
    return any(part.symbol in (s.MUL, s.DIV) for part in subterms(point)) and point.loose > 1
