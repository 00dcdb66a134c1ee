"""A simple assumption that a false or undefined claim lacks.

One is suggested only if the kernel proves the claim under it, and it leaves more than one point.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import permutations
from typing import TYPE_CHECKING

from symbound.kernel import symbols as s
from symbound.kernel.sorts import INT, REAL
from symbound.kernel.terms import Num, Term, Var, num
from symbound.models.sampling.probes import SamplingEvaluator
from symbound.models.scalar import Hunter, Witness
from symbound.models.scalar.witness import Values
from symbound.numeric.truth import FALSE, Undefined
from symbound.support.budget import Budget
from symbound.support.status import Status
from symbound.syntax.printer import show
from symbound.syntax.statements import Assumption, Statement
from symbound.terms.constructors import coerce
from symbound.terms.shapes import conjuncts, uncast

if TYPE_CHECKING:
    from symbound.checker.claims.attempts import Attempt

_MOST_VARIABLES = 8
_MOST_PROOFS = 3
_ROUNDS = 4  # of the hunt, before a candidate is worth the prover's time
_THRESHOLDS = 4  # how often `m >= k` is raised past a new witness
_LARGEST_NUMBER = 100


def suggest(
    statement: Statement,
    witness: Witness,
    attempt: Callable[[Statement, float], "Attempt"],
    seconds: float,
) -> str | None:
    """The assumption as text. It goes before the others."""
    if len(statement.variables) > _MOST_VARIABLES:
        return None
    evaluator, proofs = SamplingEvaluator(work=10_000), 0
    failures: list[Values] = [witness.values]
    budget = Budget(seconds=seconds)
    for candidate in _candidates(statement, witness, failures):
        if budget.is_late() or proofs == _MOST_PROOFS:
            break
        if candidate is statement.claim:
            continue
        try:
            if any(evaluator.decide(candidate, values) is not FALSE for values in failures):
                continue
        except Undefined:
            continue
        mended = _assuming(statement, candidate)
        if not _has_room(mended, candidate, budget):
            continue
        if found := _quick_witness(mended, _ROUNDS, budget):
            failures.append(found.values)
        elif left := budget.seconds_left():
            proofs += 1
            if attempt(mended, 0.8 * left).status is Status.PROVED:
                return _text(candidate)
    return None


def _assuming(statement: Statement, extra: Term) -> Statement:
    first = Assumption(extra, statement.place)
    return replace(statement, assumptions=(first, *statement.assumptions))


def _quick_witness(statement: Statement, rounds: int, budget: Budget) -> Witness | None:
    hunter = Hunter(statement)
    hunter.search(budget.seconds_left(), rounds=rounds)
    return hunter.best


def _has_room(mended: Statement, candidate: Term, budget: Budget) -> bool:
    """Whether the assumptions can be met off the new one's boundary, and at a second point."""

    def point(condition: Term) -> Values | None:
        found = _quick_witness(replace(_assuming(mended, condition), claim=s.FALSE()), 1, budget)
        return found.values if found and found.hole is None else None

    inside = [s.LT(*part.args) if part.symbol is s.LE else part for part in conjuncts(candidate)]
    first = point(s.conjunction(inside))
    if first is None or any(candidate is old.term for old in mended.assumptions[1:]):
        return first is not None
    same = [s.EQ(x, num(first[x], x.sort)) for x in mended.variables if x in candidate.free]
    return point(s.NOT(s.conjunction(same))) is not None


def _candidates(statement: Statement, witness: Witness, failures: list[Values]) -> Iterator[Term]:
    """Roughly the weakest and the most usual first. `failures` grows as they are tried."""
    variables = statement.variables
    parts = [part for a in statement.assumptions for part in conjuncts(a.term)]
    if witness.assumption is not None:  # perhaps the assumptions are only in the wrong order
        yield from (a.term for a in statement.assumptions[witness.assumption + 1 :])
    integers = [x for x in variables if x.sort is INT]
    reals = [x for x in variables if x.sort is REAL]
    for part in parts:
        if part.symbol is s.LE and all(isinstance(side, Num | Var) for side in part.args):
            yield from [s.LT(*part.args)] if part.args[0].sort is REAL else []
    for x in reals:
        yield from (s.NOT(s.EQ(x, num(0))), s.LE(num(0), x), s.LT(num(0), x))
    for x in reals:
        yield from (s.LE(x, num(1)), s.LT(x, num(1)))
    for x in integers:
        for _ in range(_THRESHOLDS):
            least = max(0, 1 + max(int(values[x]) for values in failures))
            known = len(failures)
            if least <= _LARGEST_NUMBER:
                yield s.LE(num(least, INT), x)
            if len(failures) == known:
                break
    for x, y in [*permutations(integers, 2), *permutations(reals, 2)]:
        yield from (s.LE(x, y), s.LT(x, y))
    for x in reals:
        value = witness.values[x]
        if witness.hole and max(abs(value.numerator), value.denominator) <= _LARGEST_NUMBER:
            yield from (s.NOT(s.EQ(x, num(value))), s.LT(num(value), x), s.LT(x, num(value)))
        yield from (s.LE(num(-1), x), s.LT(num(-1), x), s.LE(num(1), x), s.LT(num(1), x))
        yield from (s.LE(x, num(Fraction(1, 2))), s.LE(x, num(0)))
        yield from (s.AND(order(num(0), x), order(x, num(1))) for order in (s.LE, s.LT))
    for x, y in permutations(variables, 2):
        if x.sort is not y.sort:
            yield s.LE(coerce(x, REAL), coerce(y, REAL))
        elif x.name < y.name:
            zero = num(0, x.sort)
            yield s.NOT(s.EQ(x, y))
            yield from (s.AND(order(zero, x), order(zero, y)) for order in (s.LE, s.LT))
    term = witness.hole.term if witness.hole else None
    if term is not None and term.symbol in (s.DIV, s.SQRT, s.LN) and term.free <= set(variables):
        assert term.symbol is not None and term.symbol.domain is not None
        yield term.symbol.domain(*term.args)


def _text(condition: Term) -> str:
    """With the variable on the left, as people write it."""
    if condition.symbol in (s.LE, s.LT) and isinstance(condition.args[0], Num):
        low, high = condition.args
        return f"{show(uncast(high))} {'>=' if condition.symbol is s.LE else '>'} {show(low)}"
    return show(condition)
