"""Sliding one atom to a value, by the sign of a derivative on the way there."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from symbound.kernel import rules
from symbound.kernel import symbols as s
from symbound.kernel.rules import Theorem
from symbound.kernel.sorts import REAL
from symbound.kernel.terms import Term, Var, fresh, lam, substitute
from symbound.numeric.closed_roots import mentions
from symbound.tactics import logic
from symbound.tactics.reals.derivatives import differentiate, slope
from symbound.tactics.reals.goals import Goal, Need, plainly
from symbound.tactics.reals.hypotheses import Limit, limits
from symbound.tactics.reals.moves.transforms import undivided
from symbound.tactics.reals.region import Region
from symbound.terms.algebra import as_real
from symbound.terms.quotients import Quotient, quotient
from symbound.terms.shapes import ONE, ZERO, replace


def _successor(region: Region, atom: Term) -> Var:
    """A variable to stand for the atom: the same all through a search, so that caches serve."""
    name = atom.name if isinstance(atom, Var) else "t"
    return region.root.memo(("successor", atom), lambda: fresh(name, REAL))


def is_smooth(goal: Goal, atom: Term) -> bool:
    """Whether every function that the atom is inside has a derivative."""
    around = (a for a in goal.atoms if a is not atom and mentions(a, atom))
    return all(a.symbol in (s.LN, s.EXP, s.SQRT) for a in around)


def forgetting(region: Region, atom: Term, claims: Sequence[Term]) -> tuple[Region, list[Term]]:
    """The region with these claims, and no facts about the atom if it is a variable.

    What its limits say of one another is assumed there, and is returned to be proved here.
    """
    facts = [fact for fact in region.facts if atom in fact.claim.free]
    found = limits(region, atom) if facts else []
    implied = [
        (s.LT if low.is_strict or high.is_strict else s.LE)(low.value, high.value)
        for low in found
        for high in found
        if low.side > high.side and low.value is not high.value and low.value.free | high.value.free
    ]
    return region.assume(*implied, *claims, without=facts), implied


def recalling(region: Region, implied: list[Term], theorem: Theorem, need: Need) -> Theorem:
    """Prove those of the claims that `forgetting` assumed and the theorem used."""
    for claim in implied:
        if claim in theorem.hypotheses:
            theorem = logic.cut(plainly(region, claim, need), theorem)
    return theorem


@dataclass(frozen=True)
class GapFunction:
    """The goal's gap over a positive divisor, as a function of one atom."""

    goal: Goal
    atom: Term
    divisor: Term = ONE

    @cached_property
    def variable(self) -> Var:
        t = _successor(self.goal.region, self.atom)
        while (
            any(t in fact.claim.free for fact in self.goal.region.facts) or t in self.goal.gap.free
        ):
            t = _successor(self.goal.region, t)
        return t

    @cached_property
    def term(self) -> Term:
        return self.goal.gap if self.divisor is ONE else s.DIV(self.goal.gap, self.divisor)

    @cached_property
    def body(self) -> Term:
        return replace(self.term, as_real(self.atom), self.variable)

    @cached_property
    def derivative(self) -> Theorem:
        self.goal.region.context.session.spend(1)
        return differentiate(self.goal.region.lemmas, self.body, self.variable)

    @cached_property
    def second_derivative(self) -> Theorem:
        return differentiate(self.goal.region.lemmas, slope(self.derivative), self.variable)

    @cached_property
    def slope(self) -> Quotient:
        """The derivative at the atom itself, factorised."""
        return quotient(substitute(slope(self.derivative), {self.variable: as_real(self.atom)}))

    def at(self, value: Term) -> Term:
        return substitute(self.body, {self.variable: value})

    def conclude(self, *premises: Theorem) -> Theorem:
        theorem = logic.follows(self.goal.like(self.term), *premises)
        return theorem if self.divisor is ONE else undivided(self.goal, self.divisor, theorem)


class Path:
    """All the values from a limit to the atom, or between two limits."""

    def __init__(self, curve: GapFunction, region: Region, ends: Sequence[Limit]) -> None:
        self.curve, self.region, self.ends = curve, region, ends
        atom, t = curve.atom, curve.variable
        closed = [Limit(end.value, end.side) for end in ends]
        self.beyond = [b for b in limits(region, atom) if all(b.side != end.side for end in ends)]
        if len(ends) == 1 and not isinstance(atom, Var):
            self.beyond = [Limit(as_real(atom), -ends[0].side)]
        self.claims = [limit.claim(t) for limit in (*closed, *self.beyond)]
        self.inner, self.implied = forgetting(region, atom, self.claims)

    def allows(self, derivative: Theorem, claim: Term) -> bool:
        points = self.inner.points
        conditions = [claim, *derivative.hypotheses]
        ends = [{self.curve.variable: end.value} for end in self.ends]
        at_ends = [substitute(c, end) for c in derivative.hypotheses for end in ends]
        return (
            points.size > 0
            and all(map(points.allow, conditions))
            and all(map(points.suggest, at_ends))
        )

    def everywhere(self, premise: Term, derivatives: Sequence[Theorem], need: Need) -> Theorem:
        """Prove `forall t: a <= t <= b => ...`, which is of derivatives and signs."""
        t, atom = self.curve.variable, as_real(self.curve.atom)
        between, wanted = premise.args[0](t).args
        known = {derivative.claim: derivative for derivative in derivatives}

        def show(claim: Term) -> Theorem:
            if claim.symbol is s.AND:
                second = show(claim.args[1])
                return logic.both(show(claim.args[0]), second)
            if claim not in known:
                return need(self.inner, claim)
            theorem = known[claim]
            for condition in sorted(theorem.hypotheses, key=repr):
                theorem = logic.cut(plainly(self.inner, condition, need), theorem)
            return theorem

        theorem = show(wanted)
        reasons = {limit.claim(t): limit.claim(atom) for limit in self.beyond}
        for claim in self.claims:
            if claim in theorem.hypotheses:
                premises = [rules.assume(between)]
                if claim in reasons:
                    premises.append(plainly(self.region, reasons[claim], need))
                theorem = logic.cut(logic.follows(claim, *premises), theorem)
        theorem = recalling(self.region, self.implied, theorem, need)
        return rules.generalise(t, rules.discharge(between, theorem))


def can_slide(curve: GapFunction, region: Region, limit: Limit) -> bool:
    rate = slope(curve.derivative)
    claim = s.LE(ZERO, rate) if limit.side > 0 else s.LE(rate, ZERO)
    return Path(curve, region, [limit]).allows(curve.derivative, claim)


def slide(
    curve: GapFunction, region: Region, limit: Limit, need: Need, *, strictly: bool
) -> Theorem:
    """Prove that the curve is no lower at the atom than at the limit, or strictly higher."""
    t, atom = curve.variable, as_real(curve.atom)
    ends = (limit.value, atom) if limit.side > 0 else (atom, limit.value)
    functions = lam(t, curve.body), lam(t, slope(curve.derivative))
    if strictly:
        name = "d_rising" if limit.side > 0 else "d_falling"
        law = region.law(name, *functions, *ends, limit.value)
    else:
        law = region.law("d_mono" if limit.side > 0 else "d_anti", *functions, *ends)
    order, premise = law.claim.args[0], law.claim.args[1].args[0]
    rates = Path(curve, region, [limit]).everywhere(premise, [curve.derivative], need)
    return logic.detach(law, plainly(region, order, need), rates)
