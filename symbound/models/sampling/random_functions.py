"""Random functions on infinite sorts, each with a formula that a person can read.

The arguments are first reduced to one real number, their feature: a sum over the entries of a
sequence, say. A real result is a simple function of it, mostly piecewise linear, so that a
condition such as Lipschitz continuity can be decided. Any other result switches at a threshold.

A function of a sample may also adapt to it. It may be a decision tree on the draws, which covers
stopping times and martingales; or count the draws that equal another argument, and so memorise
them; or be the hypothesis that does best on them.
A process may be a game, with a rule for its stakes.
"""

import random
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import reduce
from typing import Protocol

from flint import fmpq

from symbound.kernel import symbols as s
from symbound.kernel.sorts import BOOL, INT, REAL, VEC, Sort, dist_of, function, seq_of, set_of
from symbound.kernel.terms import Symbol, Term, Var, lam, num, var
from symbound.models.evaluation.evaluate import Evaluator
from symbound.models.evaluation.values import Lookup, is_flat
from symbound.models.sampling.assumed_clauses import Limits
from symbound.numeric.truth import Value
from symbound.terms.binders import ACCUMULATIONS

# Where a formula may bend. Sampled quantifiers try these points first, and so miss no slope.
_KNOTS = (0, 0, 1, -1, fmpq(1, 2), 2)
_SLOPES = (1, 1, -1, -1, 0, fmpq(1, 2), fmpq(-1, 2), 2)
_HEIGHTS = (1, 1, fmpq(1, 2), fmpq(1, 10), 2, -1)
_BENDS = (1, 1, 1, fmpq(1, 2), fmpq(1, 10), fmpq(1, 50), 0)  # the curvature of a piece
_STEEP = (1, 1, 1, 1, 0, 0, fmpq(1, 2), fmpq(1, 10))
_WIDTHS = (1, 1, fmpq(1, 2), fmpq(1, 2), fmpq(1, 4))
_TURNS = ((5, 0), (5, 0), (3, 4), (4, 3), (4, -3))  # five times a cosine and its sine
_RATIOS = (Fraction(1, 2), Fraction(1, 2), Fraction(1, 10))
_NOT_SUMS = (s.SUP, *(symbol for symbol in ACCUMULATIONS if symbol and symbol is not s.SUM))
_MOST_LEAVES, _MOST_CANDIDATES = 36, 16
LENGTH, CANDIDATE = "length", "candidate"  # the names of parameters that follow from the model


class ValueSource(Protocol):
    """What a formula's parameters are drawn from."""

    context: Evaluator
    random: random.Random
    variables: Sequence[Var]
    prefers_trees: bool

    def value(self, sort: Sort) -> Value: ...
    def ventures(self, chance: float) -> bool: ...
    def scalar(self) -> Value: ...
    def ends(self) -> tuple[Value, Value]: ...


class FormulaBuilder:
    """Builds one formula, which reads a sequence as far as `length`, or else its `horizon`."""

    stops, grows = 0.7, 0.3  # the chances that the stake in a game does so

    def __init__(self, source: ValueSource, length: int, horizon: int | None) -> None:
        self.source, self.length = source, length if horizon is None else horizon
        self.is_step = horizon is not None  # of a process, so that its latest draw matters most
        self.random, self.draw = source.random, source.value
        self.parameters: dict[Var, Value] = {}
        self.binders, self.is_continuous = 0, False

    def parameter(self, sort: Sort, value: Value = None, name: str = "parameter") -> Var:
        # Named by position, so that formulas of one shape are one term, and are compiled once.
        x = var(name, sort, -1 - len(self.parameters))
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
            index = self.random.choice((1, length, length, 0, length + 1))
            return self.feature(s.INDEX(x, self.parameter(INT, index)))
        i, indices = self._indices()
        entry = self.feature(s.INDEX(x, i))
        if x.sort is VEC and self.random.random() < 0.4:  # separable, as a quadratic or a norm is
            entry = self.shape(entry, 0, 0.4)
        if chance < 0.4:
            entry = s.MUL(s.INDEX(self.parameter(seq_of(REAL)), i), entry)
        elif chance < 0.55 and length <= 16:
            return self.random.choice(_NOT_SUMS)(indices, lam(i, entry))
        return s.SUM(indices, lam(i, entry))

    def _indices(self) -> tuple[Var, Term]:
        last = self.parameter(INT, max(1, self.length), LENGTH)
        return self.bound("i", INT), s.INTERVAL(num(1, INT), last)

    def combine(self, arguments: list[Term]) -> Term:
        first, last = arguments[0], arguments[-1]
        if first.sort is seq_of(last.sort) and is_flat(last.sort) and self.random.random() < 0.6:
            i, indices = self._indices()
            return s.SUM(indices, lam(i, s.IND(s.EQ(s.INDEX(first, i), last))))
        result = self.feature(first)
        for argument in arguments[1:]:
            join = self.random.choice((s.ADD, s.ADD, s.SUB, s.MUL, s.MAX, s.MIN))
            result = join(result, self.feature(argument))
        return result

    def _tree(self, x: Term, result: Sort) -> Term | None:
        """A table of all the draws, or just the latest. A number is told apart only by its sign."""
        entry = x.sort.args[0]
        keys = [0, 1] if entry is REAL else self.source.context.keys(entry)
        fits = max(2, len(keys or ())) ** min(self.length, 9) <= _MOST_LEAVES
        if not keys or not (fits or self.is_step):
            return None
        start = 0 if fits else self.length - 1
        stops = result is INT and self.random.random() < 0.7  # then it says when it stopped

        def branch(depth: int, leaf: Value) -> Value:
            if leaf is None and stops and depth and self.random.random() < 0.4:
                leaf = depth
            if depth == self.length:
                return (leaf or depth) if stops else self.draw(result)
            rows = {key: branch(depth + 1, leaf) for key in keys}
            return Lookup(rows, rows.pop(1) if entry is REAL else rows[keys[0]], self.source)

        draws = [s.INDEX(x, num(i, INT)) for i in range(start + 1, self.length + 1)]
        if entry is REAL:
            draws = [s.IF(s.LE(draw, num(0)), num(0, INT), num(1, INT)) for draw in draws]
        table = self.parameter(
            function(*(draw.sort for draw in draws), result), branch(start, None)
        )
        return table(*draws)

    def _minimiser(self, x: Term, result: Sort) -> Term | None:
        """The first hypothesis with the least total of a loss: the statement's, if it has one."""
        candidates, sort = self.source.context.keys(result), function(result, x.sort.args[0], REAL)
        if not candidates or len(candidates) > _MOST_CANDIDATES:
            return None
        own = [y for y in self.source.variables if y.sort is sort]
        loss = self.random.choice(own) if own else self.parameter(sort)
        (i, indices), h = self._indices(), self.bound("h", result)
        total = lam(h, s.SUM(indices, lam(i, loss(h, s.INDEX(x, i)))))
        least = s.INF(s.ALL.at(set_of(result)), total)
        *others, body = (self.parameter(result, candidate) for candidate in candidates)
        chosen: Term = body
        for other in reversed(others):
            chosen = s.IF(s.LE(total(other), least), other, chosen)
        return chosen

    def _steps(self, x: Term, is_centred: bool) -> Callable[[Term], Term]:
        """A number for each draw. It may have mean 0 under a distribution of the statement."""
        entry = x.sort.args[0]
        if not is_flat(entry):
            return lambda j: self.feature(s.INDEX(x, j)) if entry is REAL else num(0)
        table, own = self.parameter(function(entry, REAL)), self.source.variables
        laws = [y for y in own if y.sort in (dist_of(entry), seq_of(dist_of(entry))) and is_centred]
        law = self.random.choice(laws) if laws else None

        def step(j: Term) -> Term:
            if law is None:
                return table(s.INDEX(x, j))
            mean = s.EXPECT(law if law.sort.is_a("dist") else s.INDEX(law, j), table)
            return s.SUB(table(s.INDEX(x, j)), mean)

        return step

    def _up_to(self, last: Term, operator: Symbol, body: Callable[[Term], Term]) -> Term:
        j = self.bound("j", INT)
        indices = s.INTERVAL(num(1, INT), last)
        if operator is s.FORALL:
            return s.forall([j], s.IMPLIES(s.IN(j, indices), body(j)))
        return operator(indices, lam(j, body(j)))

    def _is_within(self, step: Callable[[Term], Term]) -> Callable[[Term], Term]:
        """Whether the latest step, or the sum so far, is short of a level, which may widen."""
        level, chance = self.parameter(REAL, self.random.choice(_KNOTS)), self.random.random()

        def is_within(n: Term) -> Term:
            total = step(n) if chance < 0.3 else self._up_to(n, s.SUM, step)
            if chance > 0.85:
                return s.LT(s.MUL(total, s.ABS(total)), s.MUL(level, s.TO_REAL(n)))
            return s.LE(s.ABS(total) if chance > 0.75 else total, level)

        return is_within

    def _goes_on(self, step: Callable[[Term], Term]) -> Callable[[Term], Term]:
        """Whether to go on after so many draws."""
        is_within = self._is_within(step)
        may_resume = self.random.random() < 0.2
        return is_within if may_resume else lambda n: self._up_to(n, s.FORALL, is_within)

    def _stopping_time(self, x: Term) -> Term:
        goes_on = self._is_within(self._steps(x, True))
        time: Term = self.parameter(INT, self.length, LENGTH)
        for n in range(min(self.length - 1, _MOST_CANDIDATES), 0, -1):
            time = s.IF(goes_on(num(n, INT)), time, num(n, INT))
        return time

    def rule(self, sample: Sort) -> Term:
        """Whether to play at each time, given the draws before it or up to it."""
        t, x = self.bound("t", INT), self.bound("x", sample)
        lag, goes_on = self.random.choice((1, 1, 0)), self._goes_on(self._steps(x, True))
        plays = goes_on(s.SUB(t, num(1, INT)) if lag else t)
        return s.lambdas([t, x], plays if lag or self.random.random() < 0.5 else s.NOT(plays))

    def process(self, sample: Sort) -> tuple[Term, Var]:
        """One formula for every time: a stake, its gain, or the wealth that the gains make."""
        pick, t, x = self.random, self.bound("t", INT), self.bound("x", sample)
        step, scale = self._steps(x, pick.random() < 0.8), self.parameter(REAL, 1)
        goes_on = self._goes_on(step) if pick.random() < self.stops else None
        rate = pick.choice((2, 2, fmpq(1, 2)))
        growth = self.parameter(REAL, rate) if pick.random() < self.grows else None

        def stake(n: Term) -> Term:
            """After n draws."""
            size = s.MUL(scale, s.POW(growth, s.TO_REAL(n))) if growth else scale
            return s.MUL(size, s.IND(goes_on(n))) if goes_on else size

        def before(j: Term) -> Term:
            return s.SUB(j, num(1, INT))

        def gain(j: Term) -> Term:
            return s.MUL(stake(before(j)), step(j))

        def wealth() -> Term:
            symbol = pick.choice([each for each in ACCUMULATIONS if each])
            unit = num(ACCUMULATIONS[symbol].unit)
            total = self._up_to(t, symbol, lambda j: s.ADD(unit, gain(j)))
            return s.ADD(
                self.parameter(REAL, pick.choice((0, 1 - ACCUMULATIONS[symbol].unit))), total
            )

        forms: list[Callable[[], Term]] = [
            lambda: stake(before(t)),
            lambda: stake(t),
            lambda: gain(t),
            *[wealth] * 3,
        ]
        return s.lambdas([t, x], pick.choice(forms)()), scale

    def curve(self, sort: Sort) -> tuple[Term, Var]:
        """A function of a number that mostly falls, as a power or geometrically, and its scale."""
        pick, t = self.random, self.bound("t", sort)
        x, scale = self.feature(t), self.parameter(REAL, pick.choice(_HEIGHTS))
        chance, above = pick.random(), s.ADD(s.ABS(x), num(1))
        if sort is INT and chance < 0.35:
            body = s.POW(num(pick.choice(_RATIOS)), pick.choice((x, x, s.ABS(x))))
        elif chance < 0.8:
            body = s.DIV(num(1), s.POW(above, num(pick.choice((1, 2, 2, 3)))))
        else:
            body = pick.choice((s.LN(above), s.SQRT(above), s.DIV(num(1), s.SQRT(above)), above))
        if sort is INT and pick.random() < 0.2:
            body = s.MUL(s.POW(num(-1), x), pick.choice((body, num(1))))
        body = s.MUL(scale, body)
        if pick.random() < 0.2:
            body = s.ADD(body, self.parameter(REAL, pick.choice((1, 1, -1, 2))))
        return lam(t, body), scale

    def shape(self, t: Term, plain: float, smooth: float = 0.15) -> Term:
        pick, chance = self.random, self.random.random()
        if pick.random() < plain:
            return t
        knot = self.parameter(REAL, pick.choice(_KNOTS))
        if pick.random() < (max(smooth, 0.35) if self.is_continuous else smooth):
            return s.POW(s.SUB(t, knot), num(pick.choice((2, 2, 2, 2, 2, 3))))
        if chance < 0.25:
            return s.ABS(s.SUB(t, knot))
        if chance < 0.42:
            return pick.choice((s.MAX, s.MIN))(t, knot)
        if chance < 0.57:  # a ramp from 0 to 1
            ramp = s.MUL(self.parameter(REAL, pick.choice((1, 1, 2, 4))), s.SUB(t, knot))
            return s.MIN(s.MAX(ramp, num(0)), num(1))
        if chance < 0.7 and not self.is_continuous:
            step = s.IF(s.LE(t, knot), self.parameter(REAL), self.parameter(REAL))
            return s.IND(s.LT(knot, t)) if pick.random() < 0.5 else step
        left, right = (self.parameter(REAL, pick.choice(_SLOPES)) for _ in range(2))
        if chance < 0.8 and not self.is_continuous:
            return s.IF(s.LE(t, knot), s.MUL(left, t), s.MUL(right, t))
        return s.ADD(s.MUL(left, s.MIN(t, knot)), s.MUL(right, s.MAX(t, knot)))

    def _vector_field(self) -> tuple[Term, Var]:
        """A matrix times the vector, whose entries may first be bent."""
        x, j, (i, indices) = self.bound("x", VEC), self.bound("j", INT), self._indices()
        matrix, scale = self.parameter(seq_of(VEC)), self.parameter(REAL, 1)
        term = s.MUL(s.INDEX(s.INDEX(matrix, i), j), self.shape(s.INDEX(x, j), 0.6))
        entry = s.MUL(scale, s.SUM(indices, lam(j, term)))
        return lam(x, s.TABULATE(indices, lam(i, entry))), scale

    def formula(self, sort: Sort) -> tuple[Term, Var | None]:
        """Return a function of this sort, and the parameter that scales it if it is real."""
        if sort.args[1].is_a("dist") and self.random.random() < 0.4:  # it is sure of its choice
            choice, _ = self.formula(function(sort.args[0], sort.args[1].args[0]))
            x = self.bound("x", sort.args[0])
            return lam(x, s.UNIFORM(s.SINGLETON(choice(x)))), None
        if self.is_continuous and sort is function(VEC, VEC):
            return self._vector_field()
        is_tree = (self.source.prefers_trees and not self.is_continuous) or not self.length
        if sort.args[0].is_a("seq") and is_tree:
            x, result = self.bound("x", sort.args[0]), sort.args[1]
            is_learner = self.length and self.random.random() < (0.4 if self.length < 5 else 1)
            body = self._minimiser(x, result) if is_learner else None
            if result is INT and self.length and self.random.random() < self.length / 8:
                body = self._stopping_time(x)
            if body := body or self._tree(x, result):
                scale = self.parameter(REAL, 1) if result is REAL else None
                return lam(x, s.MUL(scale, body) if scale else body), scale
        arguments: list[Var] = []
        while sort.is_function:
            arguments.append(self.bound("t" if sort.args[0] is REAL else "x", sort.args[0]))
            sort = sort.args[1]
        feature, scale = self.combine(list(arguments)), None
        if sort is REAL:
            is_simple = len(arguments) == 1 and not arguments[0].sort.is_a("seq")
            body = self.shape(feature, 0.2 if is_simple else 0.6)
            if len(arguments) > 1 and self.random.random() < 0.3:
                other = self.shape(self.combine(list(arguments)), 0.5)
                body = s.ADD(body, s.MUL(self.parameter(REAL, self.random.choice(_SLOPES)), other))
            elif self.is_continuous and self.source.ventures(0.3):
                other = s.MUL(self.parameter(REAL), self.shape(self.combine(list(arguments)), 0.3))
                body = self.random.choice((s.ADD, s.ADD, s.MAX))(body, other)
            if self.random.random() < 0.3:
                body = s.ADD(body, self.parameter(REAL))
            factor = (
                self.random.choice((1, 1, *_SLOPES))
                if self.random.random() < 0.8
                else self.source.scalar()
            )
            scale = self.parameter(REAL, factor)
            body = s.MUL(scale, body)
        else:
            test = s.LE(feature, self.parameter(REAL, self.random.choice(_KNOTS)))
            body = s.IF(test, self.parameter(sort), self.parameter(sort))
        return s.lambdas(arguments, body), scale


class SplineBuilder(FormulaBuilder):
    """Functions whose slope or curvature is at most 1, and changes sharply from piece to piece.

    A false belief about smooth or convex functions is mostly true of a parabola. Each piece has
    its own parameter, so a change to one keeps the function smooth, and mostly keeps it convex.
    """

    _has_floor = False  # then its outermost pieces do not fall
    _may_be_odd = False  # as a gradient or an activation is
    _key: Var | None = None  # a further argument, such as an example, that picks the parameters

    def spline(self, sort: Sort, limits: Limits) -> tuple[Term, Var] | None:
        """If it takes a number or a vector, and perhaps an atom."""
        pick, arguments = self.random, list[Var]()
        while sort.is_function:
            arguments.append(self.bound("t" if sort.args[0] is REAL else "x", sort.args[0]))
            sort = sort.args[1]
        x, *keys = sorted(arguments, key=lambda y: is_flat(y.sort))
        if sort is not REAL or x.sort not in (REAL, VEC) or keys[1:]:
            return None
        if keys and not self.source.context.keys(keys[0].sort):
            return None
        self._key, is_convex = (
            keys[0] if keys else None,
            pick.random() < (0.95 if limits.is_convex else 0.4),
        )
        self._has_floor = limits.low is not None or pick.random() < 0.6
        self._may_be_odd = limits.low is None and pick.random() < 0.5
        degree = limits.derivatives + 1 if limits.derivatives else pick.choice((1, 1, 2))
        if x.sort is VEC:
            body = self._ridges(x, min(degree, 2), is_convex)
        else:
            t = s.SUB(x, self._number(lambda: pick.choice((0, 0, *_KNOTS))))
            body = self._profile(t, degree, is_convex, (1, 1, 1, 2) if degree < 3 else (1,))
            if degree == 2 and not limits.derivatives and pick.random() < 0.4:
                body = s.ADD(body, self._profile(t, 1, is_convex, (0, 1)))
        offset = self.parameter(REAL, pick.choice((0, 0, 1) if is_convex else (0, 1, 4, 4)))
        scale = self.parameter(REAL, pick.choice((*[1] * 8, 2, fmpq(1, 2))))
        return s.lambdas(arguments, s.MUL(scale, s.ADD(body, offset))), scale

    def _number(self, draw: Callable[[], Value]) -> Term:
        if self._key is None:
            return self.parameter(REAL, draw())
        rows = {key: draw() for key in self.source.context.keys(self._key.sort) or ()}
        return self.parameter(function(self._key.sort, REAL), Lookup(rows, 0))(self._key)

    def _ridges(self, x: Term, degree: int, is_convex: bool) -> Term:
        """One profile along each of two axes, which may be turned. Any others are parabolas."""
        pick, axes = self.random, [s.INDEX(x, num(i, INT)) for i in (1, 2)[: self.length]]
        cosine, sine = pick.choice(_TURNS)
        if sine and axes[1:]:
            a, b = (self.parameter(REAL, fmpq(each, 5)) for each in (cosine, sine))
            pairs = (s.ADD, axes), (s.SUB, axes[::-1])
            axes = [join(s.MUL(a, u), s.MUL(b, v)) for join, (u, v) in pairs]
        parts = [self._profile(axes[0], degree, is_convex, (0, 1))]
        is_plain = degree > 1 or is_convex  # knots along both would be slow to confirm
        parts += [self._profile(t, degree, is_plain, (0,)) for t in axes[1:]]
        if degree == 1:
            return reduce(pick.choice((s.ADD, s.MAX, s.MAX if is_convex else s.MIN)), parts)
        if self.length > 2:
            i, indices = self._indices()
            rest = s.SUM(s.INTERVAL(num(3, INT), indices.args[1]), lam(i, _power(s.INDEX(x, i), 2)))
            parts.append(s.MUL(self.parameter(REAL, fmpq(1, 2)), rest))
        return reduce(s.ADD, parts)

    def _profile(self, t: Term, degree: int, is_convex: bool, counts: Sequence[int]) -> Term:
        """From 0 outwards, with one of these `counts` of knots on each side, or on both alike."""
        pick, is_odd = self.random, degree == 1 and not is_convex and self._may_be_odd
        sides = [s.ABS(t)] if pick.random() < 0.5 and not is_odd else [t, s.SUB(num(0), t)]

        must_rise = degree == 1 and is_convex
        sizes = _BENDS if degree > 1 else _STEEP

        def height(last: Value, may_fall: bool) -> Term:
            """It differs from the last, and a convex function's slope rises."""
            signed = [*sizes, *(-h for h in sizes * may_fall)]
            among = [h for h in signed if (h > last if must_rise else h != last)]
            return self._number(lambda: pick.choice(among))

        inner = height(0, not is_convex and (degree == 1 or pick.random() < 0.5))
        total = s.MUL(inner, t if is_odd else s.ABS(t) if degree == 1 else _power(t, 2))
        for side in sides:
            before, beyond, count = inner, side, pick.choice(counts)
            count += not is_convex and (count == 1 or (self._has_floor and not count))
            for k in range(count):
                beyond = s.SUB(beyond, self.parameter(REAL, pick.choice(_WIDTHS)))
                last = self.parameters[before] if isinstance(before, Var) else -1
                if must_rise and last >= 1:
                    break
                after = height(last, not is_convex and (k < count - 1 or not self._has_floor))
                change = s.MUL(s.SUB(after, before), _hinge(beyond, degree))
                total = (s.SUB if is_odd and side is not t else s.ADD)(total, change)
                before = after
        return s.MUL(num(Fraction(1, 2)), total) if degree > 1 else total


def _power(t: Term, degree: int) -> Term:
    return s.POW(t, num(degree)) if degree > 1 else t


def _hinge(t: Term, degree: int) -> Term:
    """0 below 0. A cubic one has two derivatives, and is a parabola again from 1/3 on."""
    hinge = _power(s.MAX(t, num(0)), degree)
    later = _power(s.MAX(s.SUB(t, num(Fraction(1, 3))), num(0)), degree)
    return hinge if degree < 3 else s.SUB(hinge, later)
