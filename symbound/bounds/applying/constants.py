"""What the prover adds once constants are set: contradictions, and a simpler formula."""

from symbound.bounds import typical
from symbound.bounds.formula import BrokenAssumptionError, Formula
from symbound.bounds.rewriting.rule_search import RuleSearch
from symbound.bounds.rewriting.site import Site
from symbound.bounds.rewriting.theory import Theory
from symbound.bounds.shortening import simpler
from symbound.kernel import symbols as s
from symbound.kernel.terms import Num, Term, Var
from symbound.syntax.printer import show
from symbound.terms import folding
from symbound.terms.shapes import ZERO, unfolded


def site_of(formula: Formula, theory: Theory) -> Site:
    """The top of a proof that assumes what the formula does, at the values of its constants."""
    return Site.start(theory).assume(*(t for t in map(formula.at, formula.assumptions) if t.free))


def _touched(formula: Formula) -> list[Term]:
    """The assumptions that the values change, but do not settle."""
    return [t for t in formula.assumptions if formula.at(t) is not t and formula.at(t).free]


def may_contradict(formula: Formula) -> bool:
    """A quick test of whether `refuse_contradiction` could find anything to refuse."""
    touched = _touched(formula)
    if any(isinstance(value, Num) and value.value < 0 for value in formula.values.values()):
        return True
    if not all(map(folding.is_numerical, touched)):
        return True
    return bool(touched) and not typical.points((), formula.limits, 1)


def refuse_contradiction(formula: Formula, theory: Theory) -> None:
    """Refuse values that contradict an assumption, as `c = -1` does `abs(l(h, z)) <= c`."""
    site = Site.start(theory).assume(*(t for t in formula.assumptions if formula.at(t) is t))
    for assumption in _touched(formula):
        claim = formula.at(assumption)
        inner, _, body = site.open(unfolded(claim))
        if inner.sees(s.NOT(body)):
            where = formula.describe(assumption.free) or formula.describe()
            raise BrokenAssumptionError(
                f"`{formula.name}` assumes `{show(assumption)}`, which cannot hold at {where}"
            )
        site = site.assume(claim)
    for part, value in formula.values.items():
        if not isinstance(part, Var) and isinstance(value, Num) and value.value < 0:
            general = site.assume(*formula.assumptions, *formula.inequality.guards)
            premises = RuleSearch(theory, frozenset(), frozenset()).premises
            if premises.show(general, s.LE(ZERO, folding.real(part))):
                raise BrokenAssumptionError(
                    f"`{show(part)}` is never negative, so {formula.describe([part])} cannot hold"
                )


def simplest(formula: Formula, theory: Theory) -> Term:
    """The shortest form of its term that the kernel shows equal to it."""
    forms = simpler(formula.term)[:2]
    site = site_of(formula, theory)
    equal = (form for form in forms if theory.vouches(site.proof(s.EQ(formula.term, form))))
    return next(equal, formula.term)
