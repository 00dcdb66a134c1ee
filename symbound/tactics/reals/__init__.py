"""Inequalities between real functions."""

from symbound.kernel import rules
from symbound.kernel import symbols as s
from symbound.kernel.arithmetic import Method
from symbound.kernel.rules import Theorem
from symbound.kernel.sorts import REAL
from symbound.kernel.terms import Term, fresh
from symbound.tactics import logic
from symbound.tactics.context import Context
from symbound.tactics.reals.derivatives import differentiate, slope


def prove(context: Context, goal: Term) -> Theorem | None:
    if goal.symbol is s.HAS_DERIV:
        return _has_derivative(context, goal)
    return None


def _has_derivative(context: Context, goal: Term) -> Theorem | None:
    function, point, claimed = goal.args
    x = fresh("x", REAL)
    general = differentiate(context.lemmas, function(x), x)
    conditions = list(general.hypotheses)
    theorem = rules.instantiate(logic.discharge_all(conditions, general), {x: point})
    proofs = []
    for _ in conditions:
        proofs.append(context.side(theorem.claim.args[0]))
        if not proofs[-1]:
            return None
        theorem = logic.detach(theorem, proofs[-1])
    wanted = s.EQ(slope(theorem), claimed)
    same = context.decide(wanted, proofs, Method.NONLINEAR) or context.side(wanted)
    return same and rules.convert(rules.congruence(s.HAS_DERIV(function, point), [same]), theorem)
