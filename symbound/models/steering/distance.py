"""How far a claim is from failing in one model: 0 if it fails, and at most 1."""

import math
import random
from collections.abc import Sequence
from functools import lru_cache, reduce
from itertools import islice, product

from flint import arb, fmpq

from symbound.kernel import symbols as s
from symbound.kernel.sorts import INT, REAL, function
from symbound.kernel.terms import Term, lam, num
from symbound.models.evaluation.evaluate import Evaluator
from symbound.models.evaluation.expectation import factors_of, outcomes, picks
from symbound.models.evaluation.inspection import ranging, recognition
from symbound.models.evaluation.jets import one_sided_slopes
from symbound.models.evaluation.loops.forall_exists import every_point
from symbound.models.evaluation.values import NUMBERS, Discrete, Product, Seq
from symbound.models.sampling.fitting import instances
from symbound.models.sampling.hints.tail_claims import is_probability
from symbound.models.sampling.places import rounded
from symbound.numeric.rigorous import EXACT, Number, approximate
from symbound.numeric.truth import LIKELY, UNLIKELY, attempt
from symbound.terms.shapes import is_call, is_defined, opened, summands, uncast, unfolded

_LONGEST = 40  # sample that is written out
_STARTS, _STEPS = 150, 300  # of a walk over the numbers of a quantifier
_DEEPEST = 2  # sampled quantifiers that are looked into; a finite one counts for less
_NEAR_TIE, _USUAL, _HAIR = 0.01, 6, fmpq(1, 10**9)
TIE = 0.9  # most ties are trivial, as 0 against 0 is, and lead nowhere
SLACK = 0.04  # many claims can be brought ever nearer to a tie, and that is no progress


def gain(before: float, after: float) -> float:
    return 1 - (after + SLACK) / (before + SLACK) if before < math.inf else 1


class Distance:
    """With `by_exponent`, positive sides are compared by their logarithms.

    A tail bound with a wrong rate fails only far out, where both are tiny. On the way there their
    ratio falls, but the ratio of their exponents rises.

    With a `unit`, the gap between the sides is measured by one of their terms, which that number
    picks. The ratio of `risk <= best + 1/m` comes nearest to 1 where `best` is large, and not
    where the claim fails.
    """

    def __init__(self, evaluator: Evaluator, by_exponent: bool, unit: int | None = None) -> None:
        self.evaluator, self.by_exponent, self.unit = evaluator, by_exponent, unit
        self.likes_ties = False  # a count must reach its bound before it can pass it

    def of(self, formula: Term, wanted: bool = False, depth: float = 0) -> float:
        """How far the formula is from having the `wanted` truth value."""
        symbol, args, evaluator = formula.symbol, formula.args, self.evaluator
        evaluator.spend(3)
        if symbol is s.NOT:
            return self.of(args[0], not wanted, depth)
        if symbol in (s.AND, s.OR, s.IMPLIES):
            first = self.of(args[0], wanted != (symbol is s.IMPLIES), depth)
            return _joined([first, self.of(args[1], wanted, depth)], wanted == (symbol is s.AND))
        if (
            symbol in (s.FORALL, s.EXISTS)
            and depth < _DEEPEST
            and not recognition.has_own_rule(formula)
        ):
            shape, found = ranging.quantified(formula), []
            step = 1 if ranging.is_sampled(formula) else 0.3
            for value in instances(evaluator, shape):
                evaluator.values[shape.variable] = value
                found.append(self.of(shape.body, wanted, depth + step))
            return _joined(found, wanted == shape.universal)
        if (body := unfolded(formula)) is not formula:
            return self.of(body, wanted, depth)
        if (combination := recognition.combined(formula)) and not wanted:
            k, p, rest = combination
            if every := every_point(evaluator, k, p):
                evaluator.values |= every
                return self.of(rest, wanted, depth)
        with attempt():
            truth = evaluator.of(formula)
            if truth >= LIKELY if wanted else truth <= UNLIKELY:
                return 0.0
            if symbol in (s.LE, s.LT):
                return self._between(*(args[::-1] if wanted else args))
        return 1.0

    def settles(self, formula: Term, wanted: bool, pick: random.Random) -> bool:
        """Whether a walk over numbers finds those that an `exists` asks for, if it is `wanted`.

        Otherwise it looks for numbers that break a `forall`.
        """
        evaluator, variables, body = self.evaluator, [], unfolded(formula)
        quantifier = s.EXISTS if wanted else s.FORALL
        while is_call(body, quantifier) and body.args[0].sort.args[0] in NUMBERS:
            x, body = opened(body.args[0])
            variables.append(x)

        def at(point: Sequence[Number]) -> float:
            evaluator.values.update(zip(variables, point, strict=True))
            return self.of(body, wanted)

        if not variables:
            return False
        count = round(_STARTS ** (1 / len(variables)))
        if [x.sort for x in variables] == [REAL] and 0 in (
            at([x]) for x in self._special_numbers()
        ):
            return True
        starts = product(*(evaluator.probes(x.sort, count) for x in variables))
        best, point = min((at(start), start) for start in starts)
        for _ in range(_STEPS):
            k, step = pick.randrange(len(point)), pick.gauss(0, 1) * 10 ** pick.uniform(-3, 0.5)
            old = min(max(approximate(point[k]), -1e50), 1e50)
            moved = old * 10**step if pick.random() < 0.3 else old + step * (1 + abs(old))
            new = round(moved) if variables[k].sort is INT else rounded(arb(moved), False, 6)
            other = (*point[:k], new, *point[k + 1 :])
            best, point = min((best, point), (at(other), other))
            if best == 0:
                return True
        return False

    def _special_numbers(self) -> list[Number]:
        """Those that a walk would miss: just inside the end of a range, or a function's slope."""
        evaluator = self.evaluator
        own = list(islice(evaluator.own_values(REAL), 4))
        found = [x + hair for x in own for hair in (_HAIR, -_HAIR)]
        for f, x in product(evaluator.own_values(function(REAL, REAL)), own):
            with attempt():
                found += [y for y in one_sided_slopes(evaluator, f, x) if type(y) in EXACT]
        return found

    def from_usual(self, chance: Term) -> float:
        """How near an event comes to happening on a few samples at random, on average.

        If a learner memorises, its chance leaps from 0 to 1, and gives no warning before that.
        """
        evaluator, (x, body), pick = self.evaluator, opened(chance.args[1]), random.Random(0)
        if not isinstance(source := evaluator.of(chance.args[0]), Product):
            return 0.0
        rows = zip(*(picks(pick, each) for each in factors_of(evaluator, source)), strict=True)
        mean = 0.0
        with evaluator.for_each_outcome():
            for row in islice(rows, _USUAL):
                evaluator.values[x] = Seq(dict(enumerate(row, 1)), source.blank)
                mean += self.of(body.args[0], True) / _USUAL
        return mean

    def _from_possible(self, chance: Term) -> float:
        """How near an impossible event comes to happening, on samples that repeat one outcome."""
        evaluator, (x, body) = self.evaluator, opened(chance.args[1])
        source, found = evaluator.of(chance.args[0]), []
        is_sample = isinstance(source, Product) and 0 < source.length <= _LONGEST
        if not (is_sample or isinstance(source, Discrete)):
            return 1.0
        for z, _ in outcomes(evaluator, source.factors.at(1) if is_sample else source)[:4]:
            if is_sample:
                z = Seq(dict.fromkeys(range(1, source.length + 1), z), source.blank)
            evaluator.values[x] = z
            with evaluator.for_each_outcome():
                found.append(self.of(body.args[0], True, _DEEPEST - 1))
        return min(found)

    def _between(self, lower: Term, upper: Term) -> float:
        low, high = (approximate(self.evaluator.of(side)) for side in (lower, upper))
        if uncast(lower).sort is uncast(upper).sort is INT:
            high += 0.5
        if not math.isfinite(high - low):
            return 1.0
        if is_probability(lower) and low <= 0:
            return TIE + (1 - TIE) * (1 + self._from_possible(lower)) / 2
        if high - low <= 1e-9 * abs(high):
            return _NEAR_TIE if self.likes_ties and high else TIE
        if units := _units(lower, upper, self.unit is not None):
            size = abs(approximate(self.evaluator.of(units[(self.unit or 0) % len(units)])))
            return TIE * _squashed((high - low) / size) if 1e-100 < size < math.inf else 1.0
        if self.by_exponent and low > 0:
            if low <= 1 <= high:
                return 1 - low / high / 100
            low, high = math.log(low), math.log(high)
        if low > 0 or high < 0:
            return 0.99 * _squashed(abs(math.log(abs(high)) - math.log(abs(low))))
        if low < 0 < high and not (lower.free and upper.free):  # the other side must pass 0 first
            return 0.99 + 0.01 * _squashed(high - low)
        return _squashed(high - low) if low < 0 or not lower.free else 1.0


@lru_cache(maxsize=256)
def _units(lower: Term, upper: Term, is_wanted: bool) -> list[Term]:
    """The terms that keep the sides apart, how large all of them are before any cancel, and 1.

    A sum that is compared with 0 always has a unit, or a climb would only scale it down.
    """
    terms = [pair for pair in summands(s.SUB(upper, lower)) if pair[0] is not num(0)]
    whole = reduce(s.ADD, [_magnitude(term) for term, _ in terms] or [upper])
    if num(0) in (lower, upper) and not is_call(whole, s.ABS):
        return [whole]
    if not is_wanted:
        return []
    kept = [term for term, is_added in terms if is_added]
    rates = [t for t in kept if not ranging.mentions(t, s.EXPECT) and not is_call(t, s.SUM)]
    rates = [t for t in kept if any(is_call(part, s.SQRT) for part in (t, *t.args))] or rates
    return [
        *kept,
        *rates * (4 if len(kept) > 1 else 1),
        whole,
        *([num(1)] if len(kept) < 2 else []),
    ]


def _magnitude(term: Term) -> Term:
    if is_call(term, s.SUM) or is_call(term, s.EXPECT):
        x, body = opened(term.args[1])
        return term if is_call(body, s.IND) else term.head(term.args[0], lam(x, _magnitude(body)))
    if is_defined(term) and is_call(unfolded(term), s.SUM):
        return _magnitude(unfolded(term))
    if is_call(term, s.ADD) or is_call(term, s.SUB):
        return s.ADD(*map(_magnitude, term.args))
    return s.ABS(s.TO_REAL(term) if term.sort is INT else term)


def _squashed(x: float) -> float:
    return x / (1 + x)


def _joined(distances: list[float], needs_all: bool) -> float:
    if needs_all:
        return sum(distances) / max(1, len(distances))
    return min(distances, default=1.0)
