"""Assumptions which say that some variables minimise a cost."""

from dataclasses import dataclass, replace
from itertools import permutations

from symbound.kernel import symbols as s
from symbound.kernel.sorts import INT, REAL, VEC, function, seq_of
from symbound.kernel.terms import Term, Var, fresh, lam, num, substitute
from symbound.models.evaluation.values import is_flat
from symbound.models.sampling.assumed_clauses import AssumedClause
from symbound.models.sampling.hints.normalised_rows import normalised_in
from symbound.terms.shapes import is_call, unfolded


@dataclass(frozen=True)
class Optimum:
    """The `unknowns` have the least `cost` among the values that are `allowed`.

    A `learner` is a variable that gives such a value of the one unknown, for each `sample`.
    """

    unknowns: tuple[Var, ...]
    cost: Term
    allowed: Term
    claim: Term  # the body of the clause that says so
    learner: Var | None = None
    sample: Var | None = None
    sphere: Term | None = None  # the assumption, if it is about the unit vectors
    stationary: AssumedClause | None = None  # then, that the cost is level along the sphere

    @property
    def built(self) -> tuple[Var, ...]:
        return (self.learner,) if self.learner else self.unknowns

    @property
    def inputs(self) -> frozenset[Var]:
        return (self.cost.free | self.allowed.free).union(self.built)


def optimum_in(clause: AssumedClause, drawn: list[Var]) -> Optimum | None:
    """Its two sides are one term, once some drawn variables stand for the quantified ones."""
    rivals, body = clause.variables, clause.body
    sample = (
        rivals[0]
        if rivals and rivals[0].sort.is_a("seq") and is_flat(rivals[0].sort.args[0])
        else None
    )
    rivals = rivals[bool(sample) :]
    if not (
        is_call(body, s.LE)
        and 0 < len(rivals) <= 3
        and {x.sort for x in rivals} <= {REAL, VEC, seq_of(INT)}
    ):
        return None
    ranges = [
        s.IN(x, each) for x, each in zip(clause.variables, clause.ranges, strict=True) if each
    ]
    allowed = s.conjunction([*ranges, *clause.guards])
    for own, other in (body.args, body.args[::-1]):
        cost = s.POW(other, num(2)) if is_call(unfolded(other), s.SQRT) else other
        cost = cost if own is body.args[0] else s.NEG(cost)
        for chosen in permutations([x for x in drawn if x in own.free], len(rivals)):
            sorts = [function(sample.sort, x.sort) if sample else x.sort for x in rivals]
            if sorts != [x.sort for x in chosen]:
                continue
            names = {x: y(sample) if sample else y for x, y in zip(rivals, chosen, strict=True)}
            if substitute(other, names) is own and not sample:
                found = Optimum(chosen, substitute(cost, names), substitute(allowed, names), body)
                return _on_a_sphere(found, clause) or found
            if substitute(other, names) is own and len(chosen) == 1:
                return Optimum(rivals, cost, allowed, body, chosen[0], sample)
    return None


def _on_a_sphere(optimum: Optimum, clause: AssumedClause) -> Optimum | None:
    """A quadratic cost is level at u if it is the same after opposite steps along a tangent."""
    u, i, j = optimum.unknowns[0], fresh("i", INT), fresh("j", INT)
    unit = normalised_in(AssumedClause(optimum.allowed), [u])
    if not (unit and unit.is_unit and len(optimum.unknowns) == 1):
        return None
    tangent = s.SUB(s.IND(s.EQ(i, j)), s.MUL(s.INDEX(u, j), s.INDEX(u, i)))
    ends = (s.SEQUENCE(lam(i, step(s.INDEX(u, i), tangent))) for step in (s.ADD, s.SUB))
    level = s.EQ(*(substitute(optimum.cost, {u: end}) for end in ends))
    return replace(
        optimum, sphere=clause.term, stationary=AssumedClause(level, (j,), (unit.places,))
    )
