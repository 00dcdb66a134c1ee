"""Steps that a proof needs only so that its statement is seen to be defined."""

from symbound.bounds.rewriting.premises import Premises
from symbound.bounds.rewriting.proposed_proof import ProposedHave, Support
from symbound.bounds.rewriting.site import Site
from symbound.kernel import symbols as s
from symbound.kernel.terms import Term
from symbound.terms import folding
from symbound.terms.shapes import ONE, ZERO, conjuncts, is_comparison, is_defined


def definedness(premises: Premises, site: Site, term: Term) -> Support:
    """What the checker will need to see that the term is defined, as far as it can be had."""
    support = Support()
    for arg in term.args if term.symbol in folding.OPERATORS else ():
        support += definedness(premises, site.given(support), arg)
    symbol = term.symbol
    if not (symbol and symbol.domain and len(term.args) == symbol.arity):
        return support
    for claim in conjuncts(symbol.specialise(symbol.domain, term.head)(*term.args)):
        here = site.given(support)
        if folding.is_numerical(claim) and not is_defined(claim):
            support += Support() if here.sees(claim) else _floors(here, claim)
        else:
            support += Support((premises.show(here, claim, 1) or Support()).haves)
    return support


def _floors(site: Site, condition: Term) -> Support:
    """Steps that bound a condition's variables from below, as `1 <= N` from `card(A) <= N`."""
    support = Support()
    for fact in site.conjuncts:
        if is_comparison(fact) and not folding.is_numerical(fact):
            small, large = map(folding.real, fact.args)
            if folding.is_numerical(large) and large.free & condition.free:
                floor = next((k for k in (ONE, ZERO) if site.sees(s.LE(k, small))), None)
                if floor:
                    first = ProposedHave(s.LE(floor, small))
                    support += Support((ProposedHave(s.LE(floor, large), haves=(first,)),))
    return support
