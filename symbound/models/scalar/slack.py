"""How far a formula is from holding at a point: the measure that the hunt descends on.

Terms are compiled, since each is evaluated at thousands of points, one after another. Binders and
definitions go to the rigorous evaluator, and all else to the quick one. Nothing here is trusted.
"""

import math
from collections.abc import Callable, Sequence

from flint import arb

from symbound.kernel import symbols as s
from symbound.kernel.sorts import REAL
from symbound.kernel.terms import Term, Var
from symbound.models.sampling.probes import SamplingEvaluator
from symbound.numeric.quick import UNDEFINED, is_plain, operation
from symbound.numeric.rigorous import EXACT, fraction, rational
from symbound.numeric.truth import FALSE, TRUE, Undefined, Unknown, Value
from symbound.terms.shapes import ONE, ZERO, is_numeric, summands, uncast

Point = list[arb]
Code = Callable[[Point], arb]
# Negative where a formula holds, and otherwise how far it is from holding.
Slack = Callable[[Point], float]

TINY = 1e-300
UNDECIDED = 4.0  # the slack where nothing can be told: worse than any relative gap
_BINDER_WORK = 3000
_ZERO, _ONE = arb(0), arb(1)


class Compiler:
    """Compiles terms into functions of a point: the values of `variables`, in their order."""

    def __init__(self, variables: Sequence[Var]) -> None:
        self.positions = {x: k for k, x in enumerate(variables)}
        self.evaluator = SamplingEvaluator(_BINDER_WORK)  # for binders and definitions
        self._codes: dict[Term, Code] = {}
        self._slacks: dict[tuple[Term, bool, bool], Slack] = {}

    def value(self, term: Term) -> Code:
        if term not in self._codes:
            self._codes[term] = self._value(uncast(term))
        return self._codes[term]

    def slack(self, formula: Term, wanted: bool = True, relative: bool = True) -> Slack:
        """Negative where `formula` seems to have the truth value `wanted`.

        A strict comparison must hold beyond doubt; a weak one, or an equality, need only be
        possible. Inside a binder a hole raises `Undefined`.
        """
        key = (formula, wanted, relative)
        if key not in self._slacks:
            self._slacks[key] = self._slack(*key)
        return self._slacks[key]

    def _value(self, term: Term) -> Code:
        if isinstance(term, Var):
            position = self.positions[term]
            return lambda p: p[position]
        if not is_plain(term):
            run = self._evaluated(term)
            return lambda p: arb(v) if type(v := run(p)) in EXACT or type(v) is arb else UNDEFINED
        if (found := operation(term)) is None:  # an `if` or an indicator
            test = self.slack(term.args[0])
            yes, no = map(self.value, term.args[1:] or (ONE, ZERO))
            return lambda p: yes(p) if test(p) < 0 else no(p)
        function, operands = found
        match [self.value(operand) for operand in operands]:
            case []:
                return lambda _: function()
            case [a]:
                return lambda p: function(a(p))
            case [a, b]:
                return lambda p: function(a(p), b(p))
            case codes:
                return lambda p: function(*[code(p) for code in codes])

    def _evaluated(self, term: Term) -> Callable[[Point], Value]:
        places = [(x, self.positions[x]) for x in term.free]

        def exact(x: Var, value: arb) -> Value:
            if not value.is_finite():
                raise Unknown("a variable has no value")
            number = fraction(value)
            return rational(number) if x.sort is REAL else math.floor(number)

        def run(point: Point) -> Value:
            try:
                return self.evaluator.value(term, {x: exact(x, point[k]) for x, k in places})
            except Unknown:
                return None

        return run

    def _slack(self, formula: Term, wanted: bool, relative: bool) -> Slack:
        symbol, args = formula.symbol, formula.args
        if not is_plain(formula):
            run, sought = self._evaluated(formula), TRUE if wanted else FALSE
            return lambda p: -1.0 if run(p) is sought else 1.0
        if symbol is s.TRUE or symbol is s.FALSE:
            constant = -1.0 if (symbol is s.TRUE) == wanted else 1.0
            return lambda _: constant
        if symbol is s.NOT:
            return self.slack(args[0], not wanted, relative)
        if symbol is s.IF or (symbol is s.EQ and not is_numeric(args[0])):
            test, yes, no = args if symbol is s.IF else (*args, s.NOT(args[1]))
            cases = s.OR(s.AND(test, yes), s.AND(s.NOT(test), no))
            return self.slack(cases, wanted, relative)
        if symbol in (s.AND, s.OR, s.IMPLIES):
            first = self.slack(args[0], wanted != (symbol is s.IMPLIES), relative)
            second = self.slack(args[1], wanted, relative)
            if (symbol is s.AND) == wanted:
                return lambda p: _both(first, second, p)
            return lambda p: one if (one := first(p)) < 0 else min(one, second(p))
        left, right = args if wanted else args[::-1]
        if symbol is s.EQ:
            return self._comparison(left, right, relative, _equal if wanted else _unequal)
        is_strict = (symbol is s.LT) == wanted
        return self._comparison(left, right, relative, _below if is_strict else _at_most)

    def _comparison(
        self, left: Term, right: Term, relative: bool, measure: Callable[[arb, arb], float]
    ) -> Slack:
        """`measure` is given left - right, and the size of the terms that cancel in it."""
        parts = summands(left) + [(t, not added) for t, added in summands(right)]
        codes = [(self.value(t), added) for t, added in parts]

        def slack(point: Point) -> float:
            gap = size = _ZERO
            for code, added in codes:
                part = code(point)
                gap = gap + part if added else gap - part
                size = size + abs(part)
            return measure(gap, size if relative else _ONE + abs(gap))

        return slack


def all_hold(slacks: Sequence[Slack], point: Point) -> bool:
    try:
        return all(slack(point) < 0 for slack in slacks)
    except Undefined:
        return False


def _both(first: Slack, second: Slack, point: Point) -> float:
    one = first(point)
    if one >= 0:
        return one + 2 * UNDECIDED  # the second may be undefined here, so it comes later
    return max(one, second(point))


def _share(gap: arb, size: arb) -> float:
    share = float(gap.mid() / size.mid())
    return max(share, TINY) if share == share else UNDECIDED


def _below(gap: arb, size: arb) -> float:
    return -1.0 if gap < 0 else _share(gap, size) if gap > 0 else UNDECIDED


def _at_most(gap: arb, size: arb) -> float:
    return _share(gap, size) if gap > 0 else -1.0 if gap <= 0 else _tie(gap, size)


def _equal(gap: arb, size: arb) -> float:
    return _share(abs(gap), size) if gap > 0 or gap < 0 else _tie(gap, size)


def _unequal(gap: arb, _: arb) -> float:
    return -1.0 if gap > 0 or gap < 0 else UNDECIDED


def _tie(gap: arb, size: arb) -> float:
    """For a gap that may be 0: met, if only just, provided that the ball is narrow."""
    return -TINY if gap.rad() <= 1e-15 * (size.mid() + 1) and gap.is_finite() else UNDECIDED
