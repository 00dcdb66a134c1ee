"""Interval arithmetic on a box, with bisection. Each end point is certified by ball arithmetic."""

from collections.abc import Mapping
from fractions import Fraction
from math import floor, isfinite, log10

from symbound.kernel import balls, rules
from symbound.kernel import symbols as s
from symbound.kernel.polynomials import natural_exponent, ring
from symbound.kernel.rules import Theorem
from symbound.kernel.sorts import REAL
from symbound.kernel.terms import Num, Term, Var, num
from symbound.numeric.formats import float_above, float_below
from symbound.numeric.ranges import Range, range_by_shape
from symbound.tactics import logic
from symbound.tactics.reals.goals import Goal, Move, Moves, Need
from symbound.tactics.reals.hypotheses import limits
from symbound.tactics.reals.region import Region, StuckError
from symbound.terms.algebra import as_real
from symbound.terms.shapes import ONE, ZERO

Ends = tuple[Fraction, Fraction]
Box = Mapping[Term, Ends]
Bounds = tuple[Theorem, Theorem]  # `low <= term` and `term <= high`
Tree = tuple[Term, Fraction, "Tree", "Tree"] | None  # where a box is cut; None if it is not

_MOST_PIECES = 12
_SLACK = 1e-14
_RISING = {s.EXP: "exp_mono", s.LN: "ln_mono", s.SQRT: "sqrt_mono"}


def enclose(goal: Goal) -> Moves:
    box = {as_real(x): _range(goal.region, x) for x in goal.variables}
    if 0 in goal.points.signs(goal.gap):
        return
    tree = _bisect(goal, box, [_MOST_PIECES])

    def run(need: Need) -> Theorem:
        bounds = {
            x: (need(goal.region, s.LE(num(a), x)), need(goal.region, s.LE(x, num(b))))
            for x, (a, b) in box.items()
        }
        return _certify(goal, tree, bounds)

    yield Move("interval arithmetic", (), run)


def gap_around(goal: Goal, x: Var, place: Fraction) -> tuple[Term, Term] | None:
    """A short interval with round ends, on which interval arithmetic shows the goal."""
    magnitude = floor(log10(abs(place))) if place else 0
    for digits in range(2, 15):
        step = Fraction(10) ** (magnitude - digits)
        low, high = (round(place / step) - 1) * step, (round(place / step) + 1) * step
        if _is_positive(goal.gap, {x: (low, high)}):
            return num(low), num(high)
    return None


def _range(region: Region, x: Var) -> Ends:
    ends: dict[int, list[Fraction]] = {1: [], -1: []}
    for limit in limits(region, x):
        if not limit.value.free:
            ends[limit.side].append(_closed(limit.value)[limit.side < 0])
    if not all(ends.values()):
        raise StuckError
    return max(ends[1]), min(ends[-1])


def _bisect(goal: Goal, box: Box, pieces: list[int]) -> Tree:
    goal.region.context.session.spend(0.3)
    if _is_positive(goal.gap, box):
        return None
    pieces[0] -= 1
    if not (pieces[0] and box):
        raise StuckError
    x = max(box, key=lambda x: box[x][1] - box[x][0])
    low, high = box[x]
    middle = Fraction(float(low + high) / 2)
    halves = [_bisect(goal, {**box, x: half}, pieces) for half in ((low, middle), (middle, high))]
    return x, middle, halves[0], halves[1]


def _is_positive(term: Term, box: Box) -> bool:
    try:
        return _Estimate(box).range(term).low > 0
    except (ArithmeticError, StuckError):
        return False


def _closed(term: Term) -> Ends:
    if isinstance(term, Num):
        return term.value, term.value
    value = balls.approximate(term)
    if value is None or not isfinite(value):
        raise StuckError
    return Fraction(value - abs(value) * _SLACK), Fraction(value + abs(value) * _SLACK)


def _outward(low: Fraction, high: Fraction) -> Range:
    """The ends as doubles, which ball arithmetic holds exactly."""
    return Range(float_below(low), float_above(high))


def _basic(term: Term) -> Term:
    """The same polynomial, by `+`, `*` and `1/x` alone."""
    symbol, args = term.symbol, term.args
    if symbol is s.NEG:
        return s.MUL(num(-1), *args)
    if symbol is s.SUB:
        return s.ADD(args[0], s.MUL(num(-1), args[1]))
    if symbol is s.DIV and args[0] is not ONE:
        return s.MUL(args[0], s.DIV(ONE, args[1]))
    if symbol is s.POW and (n := natural_exponent(term)):
        return args[0] if n == 1 else s.MUL(args[0], s.POW(args[0], num(n - 1)))
    return term


class _Estimate:
    """The ranges of terms on a box, by just the steps that `_Certificate` can prove."""

    def __init__(self, box: Box) -> None:
        self.ranges = {x: _outward(*ends) for x, ends in box.items()}

    def range(self, term: Term) -> Range:
        if term not in self.ranges:
            self.ranges[term] = self._compute(term)
        if not all(map(isfinite, self.ranges[term])):
            raise StuckError
        return self.ranges[term]

    def _compute(self, term: Term) -> Range:
        if not term.free:
            return _outward(*_closed(term))
        if (basic := _basic(term)) is not term:
            return self.range(basic)
        if term.symbol not in (s.ADD, s.MUL, s.DIV, *_RISING):
            raise StuckError
        if term.symbol is s.SQRT and self.range(*term.args).low < 0:
            raise StuckError
        return range_by_shape(term, self.range)


def _between(x: Term, a: Term, b: Term) -> list[Term]:
    return [s.LE(a, x), s.LE(x, b)]


_SUM = logic.schema(
    REAL,
    lambda x, a, b, y, c, d, low, high: s.implies(
        [*_between(x, a, b), *_between(y, c, d), s.LE(low, s.ADD(a, c)), s.LE(s.ADD(b, d), high)],
        s.conjunction(_between(s.ADD(x, y), low, high)),
    ),
)
_INVERSE = logic.schema(
    REAL,
    lambda x, a, b: s.implies(
        [*_between(x, a, b), s.LT(ZERO, s.MUL(a, b))],
        s.conjunction(_between(s.DIV(ONE, x), s.DIV(ONE, b), s.DIV(ONE, a))),
    ),
)
_OTHERWISE = logic.schema(REAL, lambda x, c: s.IMPLIES(s.NOT(s.LE(x, c)), s.LE(c, x)))


def _certify(goal: Goal, tree: Tree, bounds: Mapping[Term, Bounds]) -> Theorem:
    if tree is None:
        goal.region.context.session.spend(3)
        low = _Certificate(goal.region, bounds).bounds(goal.gap)[0]
        return logic.follows(goal.claim, low)
    x, middle, left, right = tree
    cut = s.LE(x, num(middle))
    above = logic.detach(_OTHERWISE(*cut.args), rules.assume(s.NOT(cut)))
    first = _certify(goal, left, {**bounds, x: (bounds[x][0], rules.assume(cut))})
    return logic.by_cases(cut, first, _certify(goal, right, {**bounds, x: (above, bounds[x][1])}))


def _numerically(claim: Term) -> Theorem:
    left, right = claim.args
    theorem = logic.at_most_itself(left) if left is right else balls.compare(claim)
    if theorem is None:
        raise StuckError
    return theorem


def _detach_numbers(law: Theorem) -> Theorem:
    while law.claim.symbol is s.IMPLIES:
        law = logic.detach(law, _numerically(law.claim.args[0]))
    return law


class _Certificate:
    """Proofs of the ranges that `_Estimate` finds."""

    def __init__(self, region: Region, given: Mapping[Term, Bounds]) -> None:
        self.region, self.given = region, given
        box = {
            x: (_closed(a.claim.args[0])[0], _closed(b.claim.args[1])[1])
            for x, (a, b) in given.items()
        }
        self.estimate = _Estimate(box)
        self.done: dict[Term, Bounds] = {}

    def bounds(self, term: Term) -> Bounds:
        if term not in self.done:
            (below, above), (low, high) = self._prove(term), self._ends(term)
            if below.claim.args[0] is not low:
                below = logic.at_most(_numerically(s.LE(low, below.claim.args[0])), below)
            if above.claim.args[1] is not high:
                above = logic.at_most(above, _numerically(s.LE(above.claim.args[1], high)))
            self.done[term] = below, above
        return self.done[term]

    def _ends(self, term: Term) -> tuple[Term, Term]:
        ends = self.estimate.range(term)
        return num(Fraction(ends.low)), num(Fraction(ends.high))

    def _prove(self, term: Term) -> Bounds:
        if term in self.given or not term.free:
            return self.given.get(term) or (logic.at_most_itself(term),) * 2
        if (basic := _basic(term)) is not term:
            (below, above), same = self.bounds(basic), ring(basic, term)
            low, high = below.claim.args[0], above.claim.args[1]
            below = rules.convert(rules.congruence(below.claim.head, [low, same]), below)
            return below, rules.convert(rules.congruence(above.claim.head, [same, high]), above)
        symbol = term.symbol
        parts = term.args[1:] if symbol is s.DIV else term.args
        known = [bound for part in parts for bound in self.bounds(part)]
        values = [value for part in parts for value in (part, *self._ends(part))]
        if symbol in _RISING:
            x, low, high = values
            name = _RISING[symbol]
            below = _detach_numbers(logic.detach(self.region.law(name, low, x), known[0]))
            above = logic.detach(self.region.law(name, x, high), known[1])
            if above.claim.symbol is s.IMPLIES:
                above = logic.detach(above, logic.follows(above.claim.args[0], known[0]))
            return below, above
        if symbol is s.DIV:
            law = _INVERSE(*values)
        elif symbol is s.ADD:
            law = _SUM(*values, *self._ends(term))
        else:
            law = self.region.law("mul_between", *values, *self._ends(term))
        below, above = logic.split(_detach_numbers(logic.detach(law, *known)))
        return below, above
