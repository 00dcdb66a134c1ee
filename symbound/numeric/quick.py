"""The values of terms at some points, to steer the search. Nothing here is trusted.

The values are balls and not floats, so they neither overflow nor hide a cancellation.
"""

import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import pairwise, takewhile
from math import isfinite
from random import Random
from typing import Any

from flint import arb, fmpq

from symbound.kernel import symbols as s
from symbound.kernel.polynomials import natural_exponent
from symbound.kernel.sorts import BOOL, INT
from symbound.kernel.terms import Num, Symbol, Term, Var, fresh

PRECISION = 192
Ball = Any
Truth = bool | None

UNDEFINED = arb("nan")
_NEGLIGIBLE = arb(2) ** -70
_MOST_SUMMANDS = 40
_REFINEMENTS, _SECTIONS = 10, 16


def sign(x: Ball) -> int | None:
    """0 stands for whatever cannot be told from zero, and None for no idea."""
    if x > 0:
        return 1
    if x < 0:
        return -1
    return 0 if x.is_finite() and x.rad() < _NEGLIGIBLE else None


class Points:
    """Some points, as a column of values for each term."""

    def __init__(self, size: int, variables: dict[Var, list[Ball]]) -> None:
        self.size, self.variables = size, variables
        self._columns: dict[Term, list[Ball]] = {}

    def values(self, term: Term) -> list[Ball]:
        column = self._columns.get(term)
        if column is None:
            column = self._columns[term] = self._compute(term)
        return column

    def signs(self, term: Term) -> frozenset[int]:
        return frozenset(x for x in map(sign, self.values(term)) if x is not None)

    def is_defined(self, term: Term) -> bool:
        """At most points: at the rest, it may only be too large."""
        return 3 * sum(x.is_finite() for x in self.values(term)) > 2 * self.size

    def allow(self, formula: Term) -> bool:
        return False not in self.truths(formula)

    def suggest(self, formula: Term) -> bool:
        """Like `allow`, but it must be true at most points, and `a < b` must never be close."""
        if formula.symbol is s.LT and 0 in self.signs(_gap(formula)):
            return False
        truths = self.truths(formula)
        return False not in truths and 2 * truths.count(True) > self.size

    def truths(self, formula: Term) -> list[Truth]:
        symbol, args = formula.symbol, formula.args
        if symbol is s.TRUE or symbol is s.FALSE:
            return [symbol is s.TRUE] * self.size
        if symbol is s.NOT:
            return [None if t is None else not t for t in self.truths(args[0])]
        if symbol is s.IMPLIES:
            return self.truths(s.OR(s.NOT(args[0]), args[1]))
        if symbol is s.AND or symbol is s.OR:
            wins = symbol is s.OR
            pairs = zip(*map(self.truths, args), strict=True)
            return [wins if wins in p else None if None in p else not wins for p in pairs]
        if symbol not in (s.LE, s.LT, s.EQ):
            return [None] * self.size
        if args[0].sort is BOOL:
            return self.truths(s.AND(s.IMPLIES(*args), s.IMPLIES(*reversed(args))))
        gaps = self.values(_gap(formula))
        if symbol is s.LT:
            return [True if x > 0 else False if x <= 0 else None for x in gaps]
        wanted = (0, 1) if symbol is s.LE else (0,)
        return [None if x is None else x in wanted for x in map(sign, gaps)]

    def at(self, places: Sequence[int]) -> "Points":
        chosen = {x: [column[k] for k in places] for x, column in self.variables.items()}
        return Points(len(places), chosen)

    def where(self, formula: Term) -> "Points":
        return self.at([k for k, truth in enumerate(self.truths(formula)) if truth])

    def joined(self, other: "Points") -> "Points":
        columns = {x: column + other.values(x) for x, column in self.variables.items()}
        return Points(self.size + other.size, columns)

    def touches_zero(self, term: Term) -> bool:
        """At a point so ordinary that the value is not merely too small to see."""
        rows = zip(self.values(term), *(self.values(x) for x in term.free), strict=True)
        return bool(term.free) and any(
            sign(value) == 0 and all(x.is_zero() or 0.1 < abs(x) < 5 for x in place)
            for value, *place in rows
        )

    def having(self, variable: Var, column: list[Ball]) -> "Points":
        return Points(self.size, {**self.variables, variable: column})

    def _compute(self, term: Term) -> list[Ball]:
        symbol, args = term.symbol, term.args
        if isinstance(term, Num):
            return [arb(fmpq(term.value.numerator, term.value.denominator))] * self.size
        if isinstance(term, Var):
            if term not in self.variables:
                random = Random(f"{term.name}{len(self.variables)}")
                self.variables[term] = [anywhere(random, term) for _ in range(self.size)]
            return self.variables[term]
        if not term.free and self.size > 1:
            return Points(1, {}).values(term) * self.size
        if symbol is s.IND or symbol is s.IF:
            branches = [self.values(arg) for arg in args[1:]] or [
                [arb(value)] * self.size for value in (1, 0)
            ]
            rows = zip(self.truths(args[0]), *branches, strict=True)
            return [UNDEFINED if truth is None else a if truth else b for truth, a, b in rows]
        if symbol is s.POW and (n := natural_exponent(term)) is not None:
            return [_whole_power(x, n) for x in self.values(args[0])]
        if symbol is s.PI:
            return [arb.pi()] * self.size
        if symbol in (s.SUM, s.PROD) and args[0].symbol is s.INTERVAL:
            return self._series(term)
        if symbol is None or symbol not in FUNCTIONS:
            return [UNDEFINED] * self.size
        return list(map(FUNCTIONS[symbol], *map(self.values, args)))

    def _series(self, term: Term) -> list[Ball]:
        index = fresh("i", INT)
        body, column = term.args[1](index), []
        for k, (first, last) in enumerate(zip(*map(self.values, term.args[0].args), strict=True)):
            if not last - first < _MOST_SUMMANDS or not (first.is_exact() and last.is_exact()):
                column.append(UNDEFINED)
                continue
            count = int(float(last - first)) + 1 if last >= first else 0
            rows = self.at([k] * count).having(index, [first + i for i in range(count)])
            total = arb(term.symbol is s.PROD)
            for value in rows.values(body):
                total = total * value if term.symbol is s.PROD else total + value
            column.append(total)
        return column


def distance(random: Random) -> float:
    """A positive number: mostly of ordinary size, and now and then huge or tiny."""
    reach = random.choice((0.4, 0.4, 0.8, 0.8, 1.3, 2, 4, 9))
    return float(10 ** random.uniform(-reach, reach))


def anywhere(random: Random, variable: Var) -> Ball:
    value = random.choice((-1, 1)) * distance(random) * (random.random() > 0.06)
    return arb(round(2 * value) if variable.sort is INT else value)


def _gap(comparison: Term) -> Term:
    left, right = comparison.args
    return right if isinstance(left, Num) and not left.value else s.SUB(right, left)


def _whole_power(x: Ball, n: int) -> Ball:
    if n > 1 and sign(x) == 0:  # Arb's own power is nan on a ball around 0
        return x * x
    return x**n


def _power(x: Ball, y: Ball) -> Ball:
    if sign(x) == 0:
        return arb(0) if y > 0 else arb(1) if y.is_zero() else UNDEFINED
    return x**y


def _root(x: Ball) -> Ball:
    return (x.nonnegative_part() if sign(x) == 0 else x).sqrt()


def _binomial(n: Ball, k: Ball) -> Ball:
    if not (n >= 0 and k >= 0):
        return UNDEFINED
    return arb(0) if k > n else (n + 1).gamma() / ((k + 1).gamma() * (n - k + 1).gamma())


FUNCTIONS: dict[Symbol, Callable[..., Ball]] = {
    s.TO_REAL: lambda x: x,
    s.ADD: operator.add,
    s.SUB: operator.sub,
    s.MUL: operator.mul,
    s.DIV: operator.truediv,
    s.NEG: operator.neg,
    s.POW: _power,
    s.SQRT: _root,
    s.LN: arb.log,
    s.EXP: arb.exp,
    s.ABS: abs,
    s.MIN: arb.min,
    s.MAX: arb.max,
    s.COSH: arb.cosh,
    s.SINH: arb.sinh,
    s.TANH: arb.tanh,
    s.FLOOR: arb.floor,
    s.CEIL: arb.ceil,
    s.FACTORIAL: lambda n: (n + 1).gamma(),
    s.BINOMIAL: _binomial,
}


def crossings(points: Points, term: Term, x: Var) -> list[Fraction]:
    """Roughly where a term in one variable changes sign, between the points."""
    rows = zip(points.values(x), map(sign, points.values(term)), strict=True)
    signed = sorted((float(place), side) for place, side in rows if side and abs(place) < 1e300)
    found = []
    for (low, side), (high, other) in pairwise(signed):
        for _ in range(_REFINEMENTS if side != other else 0):
            grid = [low + (high - low) * k / _SECTIONS for k in range(_SECTIONS + 1)]
            sides = list(map(sign, Points(len(grid), {x: list(map(arb, grid))}).values(term)))
            k = next((k for k in range(1, _SECTIONS) if sides[k] != side), _SECTIONS)
            low, high = grid[k - 1], grid[k]
        found += [Fraction(high)] * (side != other)
    return found


def frontier(points: Points, formula: Term, x: Var, side: int) -> Fraction | None:
    """A round number up to which the formula holds from the left (side 1), or the right (-1)."""
    places = [side * float(place) for place in points.values(x)]
    rows = sorted(zip(places, points.truths(formula), strict=True), key=lambda row: row[0])
    good = list(dict.fromkeys(p for p, _ in takewhile(lambda row: row[1] is not False, rows)))
    if len(good) < 3 or good[-1] == rows[-1][0] or not isfinite(good[-2] + good[-1]):
        return None
    low, high = Fraction(good[len(good) // 2 - 1]), Fraction(good[-1])
    steps = (Fraction(10) ** -digits for digits in range(-12, 30))
    rounded = (high // step * step for step in steps)
    return next((side * place for place in rounded if place > low), None)
