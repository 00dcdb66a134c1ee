"""The values of terms at many points at once, to steer a search. Nothing here is trusted."""

from collections.abc import Sequence
from functools import reduce
from random import Random

from flint import arb

from symbound.kernel import symbols as s
from symbound.kernel.sorts import BOOL, INT
from symbound.kernel.terms import Num, Term, Var, fresh
from symbound.numeric.quick import UNDEFINED, operation, sign
from symbound.terms.binders import ACCUMULATIONS
from symbound.terms.functions import Ball

_MOST_SUMMANDS = 40


class Points:
    """Some points, as a column of values for each term. A new variable gets random values."""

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

    def sides(self, term: Term, origin: Term | None = None) -> frozenset[int]:
        """The sides of the origin, or else of 0, on which the term is seen: 1 above, -1 below."""
        return self.signs(s.SUB(term, origin) if origin else term) - {0}

    def is_defined(self, term: Term) -> bool:
        """Whether it has a value at most points. At the rest, it may only be too large."""
        return 3 * sum(x.is_finite() for x in self.values(term)) > 2 * self.size

    def allow(self, formula: Term) -> bool:
        """Whether the formula is false at none of the points."""
        return False not in self.truths(formula)

    def suggest(self, formula: Term) -> bool:
        """Like `allow`, but it must be true at most points, and `a < b` must never be close."""
        if formula.symbol is s.LT and 0 in self.signs(_gap(formula)):
            return False
        truths = self.truths(formula)
        return False not in truths and 2 * truths.count(True) > self.size

    def truths(self, formula: Term) -> list[bool | None]:
        """Its truth at each point, or None where that cannot be told."""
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
        """Whether it is 0 at a point so ordinary that the value is not just too small to see."""
        rows = zip(self.values(term), *(self.values(x) for x in term.free), strict=True)
        return bool(term.free) and any(
            sign(value) == 0 and all(x.is_zero() or 0.1 < abs(x) < 5 for x in place)
            for value, *place in rows
        )

    def having(self, variable: Var, column: list[Ball]) -> "Points":
        return Points(self.size, {**self.variables, variable: column})

    def _compute(self, term: Term) -> list[Ball]:
        symbol, args = term.symbol, term.args
        if isinstance(term, Var):
            if term not in self.variables:
                random = Random(f"{term.name}{len(self.variables)}")
                self.variables[term] = [anywhere(random, term) for _ in range(self.size)]
            return self.variables[term]
        if not term.free and term.args and self.size > 1:
            return Points(1, {}).values(term) * self.size
        if found := operation(term):
            function, operands = found
            columns = [self.values(operand) for operand in operands]
            return list(map(function, *columns)) if columns else [function()] * self.size
        if symbol is s.IND or symbol is s.IF:
            branches = [self.values(arg) for arg in args[1:]] or [
                [arb(value)] * self.size for value in (1, 0)
            ]
            rows = zip(self.truths(args[0]), *branches, strict=True)
            return [UNDEFINED if truth is None else a if truth else b for truth, a, b in rows]
        is_series = symbol in ACCUMULATIONS and args[0].symbol is s.INTERVAL
        return self._series(term) if is_series else [UNDEFINED] * self.size

    def _series(self, term: Term) -> list[Ball]:
        index = fresh("i", INT)
        body, how, column = term.args[1](index), ACCUMULATIONS[term.symbol], []
        for k, (first, last) in enumerate(zip(*map(self.values, term.args[0].args), strict=True)):
            if not last - first < _MOST_SUMMANDS or not (first.is_exact() and last.is_exact()):
                column.append(UNDEFINED)
                continue
            count = int(float(last - first)) + 1 if last >= first else 0
            rows = self.at([k] * count).having(index, [first + i for i in range(count)])
            column.append(reduce(how.combine, rows.values(body), arb(how.unit)))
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
