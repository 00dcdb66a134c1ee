"""An inequality that holds for every outcome, as one between means."""

from collections.abc import Iterator

from symbound.checker.state import State
from symbound.kernel import symbols as s
from symbound.kernel.rules import Theorem
from symbound.kernel.sorts import REAL
from symbound.kernel.terms import Term, lam, subterms
from symbound.tactics import prover
from symbound.terms.shapes import opened

_FUEL = 40


def averaged(state: State, claim: Term) -> Iterator[Theorem]:
    """Under each of the claim's laws. Then it can be multiplied, and added to other facts."""
    means = (t for t in subterms(claim) if t.symbol is s.EXPECT and t.args[1:] and not t.loose)
    for mean in {t.args[0]: t for t in means}.values():
        for fact in (each for each in state.assumed if each.symbol is s.FORALL):
            x, body = opened(fact.args[0])
            is_comparison = body.symbol is s.LE and body.args[0].sort is REAL and x in body.free
            if is_comparison and x.sort is mean.args[1].sort.args[0]:
                sides = (mean.head(mean.args[0], lam(x, side)) for side in body.args)
                found = prover.prove(state.context, s.LE(*sides), fuel=_FUEL)
                yield from [found] if isinstance(found, Theorem) else []
