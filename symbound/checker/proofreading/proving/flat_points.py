"""The supremum or infimum of a formula in one number, against its values at likely points."""

from collections.abc import Iterator
from contextlib import suppress

from symbound.checker.proofreading.proving.step_lemmas import StepLemmas
from symbound.kernel import symbols as s
from symbound.kernel.rules import Theorem
from symbound.kernel.sorts import REAL
from symbound.kernel.terms import Term, subterms
from symbound.numeric.closed_roots import roots
from symbound.tactics import logic, prover
from symbound.tactics.context import Context
from symbound.tactics.lemmas import MissingLemmaError
from symbound.tactics.reals.derivatives import differentiate, slope
from symbound.terms.shapes import is_scalar, opened, order

_MOST_POINTS, _FUEL = 4, 150


def extrema_at_points(context: Context, claim: Term, lemmas: StepLemmas) -> Iterator[Theorem]:
    """The points are where the formula is flat, and the claim's other names."""
    for term in subterms(claim):
        if term.symbol not in (s.SUP, s.INF) or term.loose or term.sort is not REAL:
            continue
        x, body = opened(term.args[1])
        if x.sort is not REAL or not is_scalar(body):
            continue
        flat: list[Term] = []
        with suppress(MissingLemmaError):
            inner = body.args[0] if body.symbol is s.EXP else body
            flat = roots(context.normal(slope(differentiate(context.lemmas, inner, x))), x)
        names = sorted((y for y in claim.free - term.free if y.sort is REAL), key=order)
        for lemma in lemmas.at_a_point(term):
            for point in (*flat, *names)[:_MOST_POINTS]:
                values = dict(zip(lemma.variables, (*term.args, point), strict=True))
                law = lemma.opened({lemma.variables[-1].sort: REAL}, values).theorem
                if not (ready := context.settle(law, 1)):
                    continue
                premise = ready.claim.args[0]  # that it is bounded, or that this point is best
                proof: object = None if premise.symbol is s.FORALL else context.side(premise)
                if premise.symbol is s.FORALL and point in flat:
                    proof = prover.prove(context, premise, fuel=_FUEL)
                if isinstance(proof, Theorem):
                    yield logic.detach(ready, proof)
