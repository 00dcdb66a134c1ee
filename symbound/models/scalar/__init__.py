"""Hunting for counterexamples to statements whose variables are all numbers.

The search is untrusted: it only proposes points. witness.py alone turns one into a verdict.

>>> from symbound.syntax.claims import read_claim
>>> from symbound.syntax.modules import Loader
>>> statement, _ = read_claim("2^m >= m^2", ["m >= 1"], ["m"], Loader())
>>> hunt(statement, seconds=60).witness
{'m': '3'}
"""

from contextlib import suppress

from flint import fmpq

from symbound.kernel import symbols as s
from symbound.models.counterexample import Counterexample, Describer
from symbound.models.judge import Finding, Judgement
from symbound.models.sampling.probes import SamplingEvaluator
from symbound.models.sampling.search_space import SearchSpace
from symbound.models.scalar.hunter import Hunter, has_binders, is_scalar
from symbound.models.scalar.witness import Witness
from symbound.numeric.rigorous import describe, rational
from symbound.numeric.truth import Unknown
from symbound.support.budget import Budget
from symbound.support.status import Status
from symbound.syntax.statements import Statement
from symbound.terms.shapes import is_numeric

__all__ = ["Hunter", "Witness", "explain", "has_binders", "hunt", "is_scalar"]

_SHARE_FOR_SEARCH = 0.8  # the rest is kept for making a late witness simple


def hunt(statement: Statement, *, seconds: float, seed: int = 0) -> Counterexample | None:
    """A simple point at which the statement is certainly undefined, or else certainly false.

    To carry on a search from one slice of time to the next, use `Hunter`.
    """
    clock = Budget(seconds=seconds)
    hunter = Hunter(statement, seed)
    if not hunter.search(_SHARE_FOR_SEARCH * seconds):
        return None
    found = hunter.finish(clock.seconds_left())
    return explain(statement, found) if found else None


def explain(statement: Statement, found: Witness) -> Counterexample:
    evaluator = SamplingEvaluator(work=200_000)
    evaluator.budget.work = evaluator.work
    evaluator.values = {x: rational(value) for x, value in found.values.items()}
    describer = Describer(SearchSpace(statement), evaluator)
    # Python refuses to print very long integers; FLINT does not.
    values = {describer.names[x]: str(fmpq(v)) for x, v in evaluator.values.items()}
    if found.is_tie and found.hole is None:
        return Counterexample(Status.REFUTED, values, _tie(statement, describer))
    if found.hole is None:
        return Counterexample(Status.REFUTED, values, describer.broken())
    hole = Judgement(
        Finding.UNDEFINED,
        reason=found.hole.reason,
        term=found.hole.term,
        assumption=found.assumption,
    )
    return Counterexample(Status.UNDEFINED, values, describer.undefined(hole))


def _tie(statement: Statement, describer: Describer) -> str:
    claim = statement.claim
    comparison = claim.args[0] if claim.symbol is s.NOT else claim
    if comparison.symbol in (s.LT, s.LE, s.EQ) and is_numeric(comparison.args[0]):
        with suppress(Unknown):
            sides = [describer.evaluator.value(side, bits=256) for side in comparison.args]
            values = " and ".join(map(describe, sides))
            return f"the claim is proved false; its sides are {values}"
    return "the claim is false"
