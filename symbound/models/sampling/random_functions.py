"""Random functions on infinite sorts, each with a formula that a person can read.

The arguments are first reduced to one real number, their feature: a sum over the entries of a
sequence, say. A real result is a simple function of it, mostly piecewise linear, so that a
condition such as Lipschitz continuity can be decided. Any other result switches at a threshold.
"""

from typing import TYPE_CHECKING

from flint import fmpq

from symbound.kernel import symbols as s
from symbound.kernel.sorts import BOOL, INT, REAL, Sort, function, seq_of
from symbound.kernel.terms import Term, Var, lam, num, var
from symbound.models.evaluation.environment import is_flat
from symbound.models.evaluation.values import Closure
from symbound.numeric.truth import Value

if TYPE_CHECKING:
    from symbound.models.sampling.draw import Drawer

# Where a formula may bend. Sampled quantifiers try these points first, and so miss no slope.
KNOTS = (0, 0, 1, -1, fmpq(1, 2), 2)
_SLOPES = (1, 1, -1, -1, 0, fmpq(1, 2), fmpq(-1, 2), 2)


class _Builder:
    def __init__(self, drawer: "Drawer") -> None:
        self.drawer, self.random = drawer, drawer.random
        self.parameters: dict[Var, Value] = {}
        self.binders = 0

    def parameter(self, sort: Sort, value: Value = None) -> Var:
        # Named by position, so that formulas of one shape are one term, and are compiled once.
        x = var("parameter", sort, -1 - len(self.parameters))
        self.parameters[x] = self.drawer.value(sort) if value is None else value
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
        chance, length = self.random.random(), self.drawer.length
        if chance < 0.2 and length <= 16:
            index = self.random.choice((1, 1, length, 0, length + 1))
            return self.feature(s.INDEX(x, self.parameter(INT, index)))
        i = self.bound("i", INT)
        indices = s.INTERVAL(num(1, INT), self.parameter(INT, max(1, length)))
        entry = self.feature(s.INDEX(x, i))
        if chance < 0.4:
            entry = s.MUL(s.INDEX(self.parameter(seq_of(REAL)), i), entry)
        elif chance < 0.55 and length <= 16:
            return self.random.choice((s.SUP, s.PROD))(indices, lam(i, entry))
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
        knot = self.parameter(REAL, pick.choice(KNOTS))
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


def draw_formula(drawer: "Drawer", sort: Sort) -> Closure:
    builder, pick = _Builder(drawer), drawer.random
    arguments: list[Var] = []
    while sort.is_function:
        arguments.append(builder.bound("t" if sort.args[0] is REAL else "x", sort.args[0]))
        sort = sort.args[1]
    feature, scale = builder.combine(list(arguments)), None
    if sort is REAL:
        body = builder.shape(feature, 0.6 if arguments[0].sort.is_a("seq") else 0.2)
        if pick.random() < 0.3:
            body = s.ADD(body, builder.parameter(REAL))
        factor = pick.choice((1, 1, *_SLOPES)) if pick.random() < 0.8 else drawer.scalar()
        scale = builder.parameter(REAL, factor)
        body = s.MUL(scale, body)
    else:
        test = s.LE(feature, builder.parameter(REAL, pick.choice(KNOTS)))
        body = s.IF(test, builder.parameter(sort), builder.parameter(sort))
    term = s.lambdas(arguments, body)
    return Closure(term, builder.parameters, drawer.context.run, scale, drawer)
