"""A place in a proposed proof, and what the prover can show there."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from symbound.bounds.inequality import new_variable
from symbound.bounds.rewriting.proposed_proof import Support
from symbound.kernel import rules
from symbound.kernel import symbols as s
from symbound.kernel.rules import Theorem
from symbound.kernel.terms import Symbol, Term, Var
from symbound.tactics import prover
from symbound.tactics.context import Context, GaveUpError
from symbound.tactics.normal import always_unfolds
from symbound.terms.shapes import has_aggregate, hint, symbols_in

# A failure uses up all of it, and in a search most attempts fail.
_SIDE_FUEL, _STEP_FUEL = 100, 200


@dataclass(frozen=True)
class Site:
    """A place in the proof: what is assumed there, and the names in use."""

    context: Context
    facts: tuple[Term, ...]
    taken: frozenset[str]

    def assume(self, *claims: Term) -> "Site":
        site = self
        for claim in claims:
            if claim not in site.facts:
                context = site.context.add(rules.assume(claim))
                site = replace(site, context=context, facts=(*site.facts, claim))
        return site

    def given(self, support: Support) -> "Site":
        return self.assume(*support.picked, *(have.claim for have in support.haves))

    def open(self, claim: Term) -> tuple["Site", tuple[Term, ...], Term]:
        """Go under its `forall`s and guards, and list them."""
        site, opened = self, []
        while claim.symbol in (s.FORALL, s.IMPLIES):
            first = claim.args[0]
            if claim.symbol is s.IMPLIES:
                site, claim = site.assume(first), claim.args[1]
            else:
                x = new_variable(hint(first), first.sort.args[0], site.taken)
                site, claim, first = replace(site, taken=site.taken | {x.name}), first(x), x
            opened.append(first)
        return site, tuple(opened), claim

    def sees(self, claim: Term) -> bool:
        """Whether it is a mere side condition here."""
        session = self.context.session
        session.fuel = _SIDE_FUEL
        try:
            return self.context.side(claim) is not None
        except GaveUpError:
            return False
        finally:
            session.fuel, session.side_depth = float("inf"), 0

    def sees_through(self, claim: Term) -> bool:
        """Whether it is one, once its simple definitions are unfolded."""
        plain = _plain_definitions(claim)
        return bool(plain) and replace(self, context=self.context.unfolding(plain)).sees(claim)

    def proves(self, claim: Term) -> bool:
        return self.proof(claim) is not None

    def proof(self, claim: Term, *, thorough: bool = False) -> Theorem | None:
        fuel = prover.STEP_FUEL if thorough else _STEP_FUEL
        outcome = prover.prove(self.context, claim, fuel=fuel, inequalities=thorough)
        return outcome if isinstance(outcome, Theorem) else None


def closed(opened: Sequence[Term], claim: Term) -> Term:
    """The inverse of `Site.open`."""
    for item in reversed(opened):
        claim = s.forall([item], claim) if isinstance(item, Var) else s.IMPLIES(item, claim)
    return claim


def unfold(term: Term) -> Term:
    return rules.unfold(term.head, term.args).claim.args[1]


def _plain_definitions(term: Term) -> set[Symbol]:
    """Those in it, at any depth, that hold no sum, expectation or supremum."""
    found = {c for c in symbols_in(term) if c.body and not has_aggregate(c.body)}
    inner = (other for c in found if c.body for other in _plain_definitions(c.body))
    return {c for c in (*found, *inner) if not always_unfolds(c)}
