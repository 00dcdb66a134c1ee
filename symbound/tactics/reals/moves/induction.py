"""Induction on a whole number that occurs in a factorial, a binomial, a power or a series."""

from functools import partial

from symbound.kernel import rules
from symbound.kernel import symbols as s
from symbound.kernel.polynomials import expand
from symbound.kernel.rules import Theorem
from symbound.kernel.sorts import INT, REAL
from symbound.kernel.terms import Term, Var, fresh, lam, substitute
from symbound.tactics import logic
from symbound.tactics.reals.goals import Goal, Move, Moves, Need, by_cases
from symbound.tactics.reals.hypotheses import limits
from symbound.tactics.reals.moves.sliding import forgetting, recalling
from symbound.terms import algebra
from symbound.terms.binders import ACCUMULATIONS
from symbound.terms.shapes import replace

_RECURSIVE = (s.FACTORIAL, s.BINOMIAL, s.POW, *ACCUMULATIONS)


def unfold_binomials(goal: Goal) -> Moves:
    """Write each binomial with factorials."""
    found = [atom for atom in goal.atoms if atom.symbol is s.BINOMIAL]
    if not found:
        return
    for n, k in (atom.args for atom in found):
        if not goal.points.allow(s.LE(k, n)):
            yield by_cases(goal, [s.LE(k, n), s.LT(n, k)])
            return

    def run(need: Need) -> Theorem:
        rewrite, hole = rules.reflexivity(goal.claim), fresh("x", REAL)
        for atom in found:
            shape = lam(hole, replace(logic.right(rewrite), s.TO_REAL(atom), hole))
            law = goal.region.law("binomial_factorial", *atom.args, conditions=3)
            rewrite = rules.transitivity(rewrite, rules.congruence(shape, [law]))
        return logic.backward(rewrite, need(goal.region, logic.right(rewrite)))

    yield Move("write binomials with factorials", (), run, 0.1)


def induct(goal: Goal) -> Moves:
    recursive = [atom for atom in goal.atoms if atom.symbol in _RECURSIVE]
    if any(a.symbol is s.BINOMIAL and goal.points.allow(s.LE(*a.args[::-1])) for a in recursive):
        return  # it is easier once they are factorials
    for n in sorted(goal.variables, key=lambda n: any(b.side < 0 for b in limits(goal.region, n))):
        if (
            n.sort is INT
            and n not in goal.region.indices
            and any(n in atom.free for atom in recursive)
        ):
            lows = [limit.value for limit in limits(goal.region, n) if limit.side > 0]
            for low in lows:
                is_last = all(goal.points.allow(s.LE(other, low)) for other in lows)
                if is_last and algebra.is_integral(expand(low)):
                    start = algebra.to_term(expand(low), INT)
                    yield Move("induction on {} from {}", (n, start), partial(_run, goal, n, start))


def _run(goal: Goal, n: Var, start: Term, need: Need) -> Theorem:
    """Prove the goal by induction on n, whose upper limits become part of what is proved."""
    region = goal.region
    k = region.memo(("index", n), lambda: fresh(n.name, INT))
    goal.region.indices.add(k)
    highs = [b.claim(s.TO_REAL(n)) for b in limits(region, n) if b.side < 0]
    motive = lam(n, s.implies(highs, goal.claim))
    law = region.law("int_induction_from", motive, start, n, conditions=1)
    in_range, rest = law.claim.args[1].args[0].args[0](k).args
    hypothesis, conclusion = rest.args

    def case(assumed: list[Term], target: Term) -> Theorem:
        premises = []
        for _ in highs:
            premises.append(target.args[0])
            target = target.args[1]
        inner, implied = forgetting(region, n, [*assumed[:1], *premises, *assumed[1:]])
        theorem = recalling(region, implied, need(inner, target), need)
        return logic.discharge_all(premises, theorem)

    first = case([], motive(start))
    previous = substitute(goal.claim, {n: k})
    step = case([in_range, previous], conclusion)
    if highs:
        step = logic.follows(conclusion, rules.discharge(previous, step), rules.assume(hypothesis))
    step = rules.generalise(k, logic.discharge_all([in_range, hypothesis], step))
    return logic.detach(law, first, step, *map(region.require, highs))
