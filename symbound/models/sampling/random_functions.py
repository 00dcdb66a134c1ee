"""Random functions on infinite sorts, each with a formula that a person can read.

The arguments are first reduced to one real number, their feature: a sum over the entries of a
sequence, say. A real result is a simple function of it, mostly piecewise linear, so that a
condition such as Lipschitz continuity can be decided. Any other result switches at a threshold.
"""

import random
from collections.abc import Callable

from flint import fmpq

from symbound.kernel import symbols as s
from symbound.kernel.sorts import BOOL, INT, REAL, Sort, function, seq_of
from symbound.kernel.terms import Term, Var, lam, num, var
from symbound.models.evaluation.values import is_flat
from symbound.numeric.truth import Value
from symbound.terms.binders import ACCUMULATIONS

# Where a formula may bend. Sampled quantifiers try these points first, and so miss no slope.
_KNOTS = (0, 0, 1, -1, fmpq(1, 2), 2)
_SLOPES = (1, 1, -1, -1, 0, fmpq(1, 2), fmpq(-1, 2), 2)
_NOT_SUMS = (s.SUP, *(symbol for symbol in ACCUMULATIONS if symbol and symbol is not s.SUM))


class FormulaBuilder:
    """Builds one formula. `draw` gives a random value of a sort, for its `parameters`."""

    def __init__(self, pick: random.Random, length: int, draw: Callable[[Sort], Value]) -> None:
        self.random, self.length, self.draw = pick, length, draw
        self.parameters: dict[Var, Value] = {}
        self.binders = 0

    def parameter(self, sort: Sort, value: Value = None) -> Var:
        # Named by position, so that formulas of one shape are one term, and are compiled once.
        x = var("parameter", sort, -1 - len(self.parameters))
        self.parameters[x] = self.draw(sort) if value is None else value
        return x

    def bound(self, name: str, sort: Sort) -> Var:
        self.binders += 1
        return var(name, sort, -self.binders)

    def feature(self, x: Term) -> Term:
        sort = x.sort
        if sort is REAL or sort is INT or sort is BOOL:
            return x if sort is REAL else s.TO_REAL(x) if sort is INT else s.IND(x)
        if is_flat(sort):
            return self.parameter(function(sort, REAL))(x)
        if sort.is_a("*"):
            return self.combine([s.FST(x), s.SND(x)])
        if sort.is_a("seq"):
            return self._of_sequence(x)
        if sort.is_function:
            return self.feature(x(self.parameter(sort.args[0])))
        if sort.is_a("set"):
            return s.IND(s.IN(self.parameter(sort.args[0]), x))
        y = self.bound("z", sort.args[0])
        return s.EXPECT(x, lam(y, self.feature(y)))

    def _of_sequence(self, x: Term) -> Term:
        chance, length = self.random.random(), self.length
        if chance < 0.2 and length <= 16:
            index = self.random.choice((1, 1, length, 0, length + 1))
            return self.feature(s.INDEX(x, self.parameter(INT, index)))
        i = self.bound("i", INT)
        indices = s.INTERVAL(num(1, INT), self.parameter(INT, max(1, length)))
        entry = self.feature(s.INDEX(x, i))
        if chance < 0.4:
            entry = s.MUL(s.INDEX(self.parameter(seq_of(REAL)), i), entry)
        elif chance < 0.55 and length <= 16:
            return self.random.choice(_NOT_SUMS)(indices, lam(i, entry))
        return s.SUM(indices, lam(i, entry))

    def combine(self, arguments: list[Term]) -> Term:
        result = self.feature(arguments[0])
        for argument in arguments[1:]:
            result = self.random.choice((s.ADD, s.SUB, s.MUL))(result, self.feature(argument))
        return result

    def shape(self, t: Term, plain: float) -> Term:
        pick, chance = self.random, self.random.random()
        if pick.random() < plain:
            return t
        knot = self.parameter(REAL, pick.choice(_KNOTS))
        if chance < 0.2:
            return s.ABS(s.SUB(t, knot))
        if chance < 0.35:
            return pick.choice((s.MAX, s.MIN))(t, knot)
        if chance < 0.5:  # a ramp from 0 to 1
            ramp = s.MUL(self.parameter(REAL, pick.choice((1, 1, 2, 4))), s.SUB(t, knot))
            return s.MIN(s.MAX(ramp, num(0)), num(1))
        if chance < 0.6:
            return s.POW(s.SUB(t, knot), num(2))
        if chance < 0.7:
            step = s.IF(s.LE(t, knot), self.parameter(REAL), self.parameter(REAL))
            return s.IND(s.LT(knot, t)) if pick.random() < 0.5 else step
        left, right = (self.parameter(REAL, pick.choice(_SLOPES)) for _ in range(2))
        if chance < 0.8:
            return s.IF(s.LE(t, knot), s.MUL(left, t), s.MUL(right, t))
        return s.ADD(s.MUL(left, s.MIN(t, knot)), s.MUL(right, s.MAX(t, knot)))

    def formula(self, sort: Sort, scalar: Callable[[], Value]) -> tuple[Term, Var | None]:
        """Return a function of this sort, and the parameter that scales it if it is real."""
        arguments: list[Var] = []
        while sort.is_function:
            arguments.append(self.bound("t" if sort.args[0] is REAL else "x", sort.args[0]))
            sort = sort.args[1]
        feature, scale = self.combine(list(arguments)), None
        if sort is REAL:
            body = self.shape(feature, 0.6 if arguments[0].sort.is_a("seq") else 0.2)
            if self.random.random() < 0.3:
                body = s.ADD(body, self.parameter(REAL))
            factor = (
                self.random.choice((1, 1, *_SLOPES)) if self.random.random() < 0.8 else scalar()
            )
            scale = self.parameter(REAL, factor)
            body = s.MUL(scale, body)
        else:
            test = s.LE(feature, self.parameter(REAL, self.random.choice(_KNOTS)))
            body = s.IF(test, self.parameter(sort), self.parameter(sort))
        return s.lambdas(arguments, body), scale
