"""Quick, untrusted evaluation of scalar terms, to steer a search.

It runs on Arb's balls: at a microsecond an operation they are nearly as quick as Python's floats,
they neither overflow nor underflow, and their radius tells a narrow gap from rounding noise.
Off a domain the value is not finite.
"""

import math
from collections.abc import Callable, Sequence

from flint import arb

from symbound.kernel import symbols as s
from symbound.kernel.sorts import REAL
from symbound.kernel.terms import Num, Symbol, Term, Var
from symbound.models.evaluation.costs import is_call, is_numeric
from symbound.models.evaluation.evaluate import Evaluator
from symbound.numeric.rigorous import EXACT, fraction, rational
from symbound.numeric.truth import FALSE, TRUE, Unknown, Value

Point = list[arb]
Code = Callable[[Point], arb]
# Negative where a formula holds, and otherwise how far it is from holding.
Slack = Callable[[Point], float]

NAN = arb("nan")
TINY = 1e-300
UNDECIDED = 4.0  # the slack where nothing can be told: worse than any relative gap
_BINDER_WORK = 3000
_ZERO, _ONE = arb(0), arb(1)


def _root(x: arb) -> arb:
    # On the edge of the domain a ball reaches past 0.
    return x.sqrt() if x >= 0 or x < 0 else x.nonnegative_part().sqrt()


def _power(x: arb, y: arb) -> arb:
    return x * x if y == 2 else x**y


def _factorial(n: arb) -> arb:
    return (n + 1).gamma()


def _binomial(n: arb, k: arb) -> arb:
    if n < 0 or k < 0:
        return NAN
    return _ZERO if k > n else _factorial(n) / (_factorial(k) * _factorial(n - k))


_UNARY: dict[Symbol, Callable[[arb], arb]] = {
    s.NEG: arb.__neg__,
    s.SQRT: _root,
    s.LN: arb.log,
    s.EXP: arb.exp,
    s.ABS: arb.__abs__,
    s.COSH: arb.cosh,
    s.SINH: arb.sinh,
    s.TANH: arb.tanh,
    s.FLOOR: arb.floor,
    s.CEIL: arb.ceil,
    s.FACTORIAL: _factorial,
}
_BINARY: dict[Symbol, Callable[[arb, arb], arb]] = {
    s.POW: _power,
    s.MIN: arb.min,
    s.MAX: arb.max,
    s.BINOMIAL: _binomial,
}
_CONNECTIVES = (s.AND, s.OR, s.IMPLIES, s.NOT, s.TRUE, s.FALSE)
_ARITHMETIC = (s.ADD, s.SUB, s.MUL, s.DIV, s.TO_REAL, s.PI, s.IND, s.IF, s.LE, s.LT)
_KNOWN = frozenset([*_UNARY, *_BINARY, *_CONNECTIVES, *_ARITHMETIC])


def is_plain(term: Term) -> bool:
    """Whether this is a number or formula made of others by an operation on scalars."""
    if isinstance(term, Num | Var):
        return True
    if term.symbol is s.EQ and len(term.args) == 2:
        return is_numeric(term.args[0].sort) or term.args[0].sort is term.sort
    return term.symbol in _KNOWN and len(term.args) == term.symbol.arity


def summands(term: Term) -> list[tuple[Term, bool]]:
    """The terms of a sum, each with whether it is added."""
    if is_call(term, s.ADD):
        return summands(term.args[0]) + summands(term.args[1])
    if is_call(term, s.SUB):
        return summands(term.args[0]) + [(t, not added) for t, added in summands(term.args[1])]
    return [] if isinstance(term, Num) and not term.value else [(term, True)]


class Compiler:
    """Compiles terms into functions of a point: the values of `variables`, in their order."""

    def __init__(self, variables: Sequence[Var]) -> None:
        self.positions = {x: k for k, x in enumerate(variables)}
        self.evaluator = Evaluator(_BINDER_WORK)  # for binders and definitions
        self._codes: dict[Term, Code] = {}
        self._slacks: dict[tuple[Term, bool, bool], Slack] = {}

    def value(self, term: Term) -> Code:
        if term not in self._codes:
            self._codes[term] = self._value(term)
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
        if isinstance(term, Num):
            top, bottom = arb(term.value.numerator), arb(term.value.denominator)
            return (lambda _: top) if bottom == 1 else lambda _: top / bottom
        symbol = term.symbol
        if not is_plain(term):
            run = self._evaluated(term)
            return lambda p: arb(v) if type(v := run(p)) in EXACT or type(v) is arb else NAN
        if symbol is s.PI:
            return lambda _: arb.pi()
        if symbol is s.IF or symbol is s.IND:
            test = self.slack(term.args[0])
            yes, no = [self.value(t) for t in term.args[1:]] or [lambda _: _ONE, lambda _: _ZERO]
            return lambda p: yes(p) if test(p) < 0 else no(p)
        a, b = self.value(term.args[0]), self.value(term.args[-1])
        if symbol is s.TO_REAL:
            return a
        if symbol is s.ADD:
            return lambda p: a(p) + b(p)
        if symbol is s.SUB:
            return lambda p: a(p) - b(p)
        if symbol is s.MUL:
            return lambda p: a(p) * b(p)
        if symbol is s.DIV:
            return lambda p: a(p) / b(p)
        assert symbol is not None
        if symbol in _UNARY:
            unary = _UNARY[symbol]
            return lambda p: unary(a(p))
        binary = _BINARY[symbol]
        return lambda p: binary(a(p), b(p))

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
        if symbol is s.IF or (symbol is s.EQ and not is_numeric(args[0].sort)):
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
        measure = self._gap(left, right, relative)
        if symbol is s.EQ:
            return _equal(measure) if wanted else _unequal(measure)
        return _below(measure) if (symbol is s.LT) == wanted else _at_most(measure)

    def _gap(self, left: Term, right: Term, relative: bool) -> "_Measure":
        """left - right, and the size of the terms that cancel in it."""
        parts = summands(left) + [(t, not added) for t, added in summands(right)]
        codes = [(self.value(t), added) for t, added in parts]

        def measure(point: Point) -> tuple[arb, arb]:
            gap = size = _ZERO
            for code, added in codes:
                part = code(point)
                gap = gap + part if added else gap - part
                size = size + abs(part)
            return gap, size if relative else _ONE + abs(gap)

        return measure


_Measure = Callable[[Point], tuple[arb, arb]]


def _both(first: Slack, second: Slack, point: Point) -> float:
    one = first(point)
    if one >= 0:
        return one + 2 * UNDECIDED  # the second may be undefined here, so it comes later
    return max(one, second(point))


def _share(gap: arb, size: arb) -> float:
    share = float(gap.mid() / size.mid())
    return max(share, TINY) if share == share else UNDECIDED


def _below(measure: _Measure) -> Slack:
    def slack(point: Point) -> float:
        gap, size = measure(point)
        return -1.0 if gap < 0 else _share(gap, size) if gap > 0 else UNDECIDED

    return slack


def _at_most(measure: _Measure) -> Slack:
    def slack(point: Point) -> float:
        gap, size = measure(point)
        return _share(gap, size) if gap > 0 else -1.0 if gap <= 0 else _tie(gap, size)

    return slack


def _equal(measure: _Measure) -> Slack:
    def slack(point: Point) -> float:
        gap, size = measure(point)
        return _share(abs(gap), size) if gap > 0 or gap < 0 else _tie(gap, size)

    return slack


def _unequal(measure: _Measure) -> Slack:
    def slack(point: Point) -> float:
        gap, _ = measure(point)
        return -1.0 if gap > 0 or gap < 0 else UNDECIDED

    return slack


def _tie(gap: arb, size: arb) -> float:
    """For a gap that may be 0: met, if only just, provided that the ball is narrow."""
    return -TINY if gap.rad() <= 1e-15 * (size.mid() + 1) and gap.is_finite() else UNDECIDED
