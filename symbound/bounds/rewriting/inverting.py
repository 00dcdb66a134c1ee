"""From an inequality that is monotone in some quantity, to a bound on that quantity.

A value u at which the inequality fails lies above the quantity, since it fails from there on. So
the bound is the least such u.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import islice, product

from symbound.bounds.inequality import new_variable
from symbound.bounds.inverse import is_formula, quantities
from symbound.bounds.rewriting.premises import Premises
from symbound.bounds.rewriting.proposed_proof import (
    Cite,
    ProofWriter,
    ProposedChain,
    ProposedHave,
    ProposedLink,
    Support,
    write_statement,
)
from symbound.bounds.rewriting.rule_search import RuleSearch
from symbound.bounds.rewriting.site import Site, closed
from symbound.bounds.rewriting.stuck import NoBoundError
from symbound.bounds.rewriting.theory import Theory
from symbound.kernel import symbols as s
from symbound.kernel.sorts import REAL
from symbound.kernel.terms import Term, Var, lam, substitute, subterms
from symbound.support.errors import Place
from symbound.syntax.printer import show
from symbound.syntax.statements import Assumption
from symbound.terms import folding
from symbound.terms.shapes import ONE, ZERO, conjuncts, event, function_name, symbols_in


def quantity(comparison: Term, wanted: str | Term) -> Term:
    """The part of a comparison that is this term, has this name, or applies a function of it."""

    def names(part: Term) -> set[str]:
        return {"Pr" if event(part) else function_name(part)}

    parts = [t for t in dict.fromkeys(quantities(comparison)) if t.free and t.sort is REAL]
    found = [t for t in set(subterms(comparison)) if t is wanted]
    found = found or [t for t in parts if wanted in names(t)]
    found = found or [t for t in parts if wanted in {c.name for c in symbols_in(t)}]
    if len(found) == 1:
        return found[0]
    text = wanted if isinstance(wanted, str) else show(wanted)
    choices = " or ".join(f"`{show(t)}`" for t in found or parts)
    if found:
        raise NoBoundError(f"`bound {text}` could mean {choices}")
    raise NoBoundError(f"`{show(comparison)}` has no `{text}` to bound; it speaks of {choices}")


def invert(search: RuleSearch, site: Site, comparison: Term, x: Term) -> ProposedChain:
    """The step `x <= least(..)`, at a site where the comparison is known."""
    least = search.theory.scope.names.find("least")
    if least is None or not least.module.is_shipped:
        raise NoBoundError("to invert a bound takes `import learning`, and no `least` of your own")
    ceiling = _ceiling(search, site, x)
    u = new_variable("u", REAL, site.taken)
    small, large = (folding.put(side, {x: u}) for side in comparison.args)
    test = (s.LE if comparison.symbol is s.LT else s.LT)(large, small)
    inner = replace(site.given(ceiling.support), taken=site.taken | {u.name})
    inside = [s.LT(ZERO, u), s.LT(u, ceiling.last)]
    conditions, support = _monotonicity(
        search.premises, inner.assume(*inside), test, u, x, s.LT(u, x)
    )
    guards = _essential(inner, [c for c in _domain(test) if u in c.free])
    guards += _essential(inner.assume(*inside, *guards), conditions)
    predicate = reduce(s.AND, [*guards, test])
    opened = (u, s.AND(s.AND(*inside), predicate))
    if not inner.assume(opened[1]).given(support).proof(s.LE(x, u), thorough=True):
        raise NoBoundError(
            f"cannot invert `{show(comparison)}`: where it fails, it was not shown to fail at "
            f"every greater `{show(x)}` too. State how it is monotone in a lemma"
        )
    below = ProposedHave(closed(opened, s.LE(x, u)), opened, support.haves)
    bound = least.symbol(ZERO, ceiling.last, lam(u, predicate))
    link = ProposedLink("<=", bound, (Cite("le_least"),))
    whole = ceiling.support + Support((below,), support.picked, support.steps)
    return ProposedChain(x, (link,), whole)


def persistence(theory: Theory, claim: Term, x: Var, limits: Sequence[Term], *, up: bool) -> str:
    """The lines of a theorem: once the claim holds, it still does as x moves on within limits."""
    y = new_variable(x.name, x.sort, [v.name for t in (claim, *limits) for v in t.free])
    order = s.LT(x, y) if up else s.LT(y, x)
    facts = [*limits, claim, order, *(substitute(limit, {x: y}) for limit in limits)]
    goal = substitute(claim, {x: y})
    variables = sorted({v for fact in facts for v in fact.free}, key=lambda v: v.name)
    premises = RuleSearch(theory, frozenset(), frozenset()).premises
    _, support = _monotonicity(premises, Site.start(theory).assume(*facts), claim, x, y, order)
    assumptions = [Assumption(fact, Place("")) for fact in dict.fromkeys(facts)]
    proof = ProofWriter([v.name for v in variables]).proof(ProposedHave(goal, (), support.haves))
    return write_statement((), variables, assumptions, goal) + proof


def _ceiling(search: RuleSearch, site: Site, x: Term) -> ProposedChain:
    """A first bound on x, where the search for a better one starts."""
    if site.proves(claim := s.LE(x, ONE)):
        return ProposedChain(ONE, (), Support((ProposedHave(claim),)))
    search.allowed -= x.free if isinstance(x, Var) else set()
    for chain in search.run(site, x)[:1]:
        return ProposedChain(chain.last, (), chain.as_fact(s.LE(x, chain.last))[1])
    raise NoBoundError(f"to invert a bound takes an upper limit, such as `{show(claim)}`")


def _monotonicity(
    premises: Premises, site: Site, test: Term, u: Var, x: Term, order: Term
) -> tuple[list[Term], Support]:
    """How lemmas compare each function in the test at u and at x, and what they ask of u."""
    theory, site = premises.theory, site.assume(order)

    def ways(call: Term) -> Iterator[tuple[list[Term], Support]]:
        later = substitute(call, {u: x})
        goals = (s.LE(call, later), s.LE(later, call))
        for (entry, lemma), goal in product(theory.about(function_name(call)), goals):
            for matched in islice(lemma.matching(lemma.conclusion, goal), 1):
                about_u = (p for p in matched.premises if u in p.free and matched.is_known(p))
                asked = [p for p in about_u if x not in subterms(p)]
                found = premises.meet(site.assume(*asked), matched, 1, is_named=True)
                for met, shown in found if theory.is_usable(entry) else ():
                    cited = met.cite({})
                    have = ProposedHave(s.IMPLIES(order, goal), (order,), shown.haves, cited)
                    yield asked, Support((have,), shown.picked, ((met.name, goal),))

    calls = (t for t in subterms(test) if is_formula(t) and u in t.free and not t.loose)
    firsts = [way for call in dict.fromkeys(calls) for way in islice(ways(call), 1)]
    return [c for asked, _ in firsts for c in asked], sum((way[1] for way in firsts), Support())


def _domain(term: Term) -> Iterator[Term]:
    """The conditions under which a formula is defined, from the inside out."""
    for arg in term.args:
        yield from _domain(arg)
    if (symbol := term.symbol) and symbol.domain and len(term.args) == symbol.arity:
        yield from conjuncts(symbol.specialise(symbol.domain, term.head)(*term.args))


def _essential(site: Site, conditions: list[Term]) -> list[Term]:
    """Those that do not follow from the ones before."""
    kept: list[Term] = []
    for condition in conditions:
        kept += [] if site.assume(*kept).sees(condition) else [condition]
    return kept
