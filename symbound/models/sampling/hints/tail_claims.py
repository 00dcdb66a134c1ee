"""Claims that bound a probability, and the parts that their variables play."""

from collections.abc import Mapping
from dataclasses import dataclass

from symbound.kernel import symbols as s
from symbound.kernel.sorts import INT, REAL
from symbound.kernel.terms import Term, Var, lam, num, subterms
from symbound.models.sampling.assumed_clauses import Limits
from symbound.terms.shapes import conjuncts, is_call, opened, uncast


def is_probability(term: Term) -> bool:
    return is_call(term, s.EXPECT) and not term.loose and is_call(opened(term.args[1])[1], s.IND)


def as_failure_rates(claim: Term) -> Term:
    """Turn `q <= Pr(p)` into `Pr(not p) <= 1 - q`, since floats cannot tell 1 - 1e-30 from 1."""
    if is_call(claim, s.AND):
        return s.AND(*map(as_failure_rates, claim.args))
    if not (is_call(claim, s.LE) and is_probability(claim.args[1])):
        return claim
    least, chance = claim.args
    if least is num(0) or any(map(is_probability, subterms(least))):
        return claim
    x, event = opened(chance.args[1])
    is_complement = is_call(least, s.SUB) and uncast(least.args[0]) in (num(1), num(1, INT))
    allowed = least.args[1] if is_complement else s.SUB(num(1), least)
    return s.LE(s.EXPECT(chance.args[0], lam(x, s.IND(s.NOT(event.args[0])))), allowed)


@dataclass(frozen=True)
class Tail:
    """Each part is None if the claim lacks it."""

    comparison: Term | None = None  # `Pr(...) <= bound`
    sample: tuple[Var, Term] | None = None  # the m and D of `D^m` or `indep(m, D)`, if m is drawn
    confidence: Var | None = None  # the δ of a high-probability bound
    tunable: Var | None = None  # a free number in the bound: if it can be, the t of `Pr(... >= t)`


def tail_of(claim: Term, drawn: list[Var], free: Mapping[Var, Limits]) -> Tail:
    """The assumptions put only constant limits on the `free` variables."""
    found = (t for t in conjuncts(claim) if t.symbol in (s.LE, s.LT) and is_probability(t.args[0]))
    if (comparison := next(found, None)) is None:
        return Tail()
    (chance, bound), sample = comparison.args, None
    if is_call(chance.args[0], s.INDEP):
        m, factors = chance.args[0].args
        each = opened(factors.args[0])[1] if is_call(factors, s.SEQUENCE) else factors
        sample = (m, each) if isinstance(m, Var) and m in drawn else None
    reals = [x for x in drawn if x.sort is REAL and x in bound.free]
    confidence = reals[0] if len(reals) == len(bound.free) == 1 else None
    loose = [x for x in reals if x in free]
    threshold = next((x for x in loose if x in chance.free and free[x].high is None), None)
    return Tail(comparison, sample, confidence, threshold or next(reversed(loose), None))
