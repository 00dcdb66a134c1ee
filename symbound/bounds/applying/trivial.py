"""The trivial bound: how large the left side could be, from the ranges of its parts alone.

It serves only to flag a bound that says nothing.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from symbound.bounds.applying.assumed_limits import AssumedLimits
from symbound.bounds.enclosures import Numbers, Point
from symbound.bounds.formula import Formula
from symbound.kernel import symbols as s
from symbound.kernel.terms import Term, Var, lam, subterms
from symbound.numeric.formats import rounded
from symbound.numeric.ranges import Range, hull, range_by_shape
from symbound.terms import folding
from symbound.terms.shapes import fresh_argument, is_defined, unfolded


class TrivialBound:
    """The trivial bound of a formula. `known` are facts beyond the formula's assumptions."""

    def __init__(self, formula: Formula, known: Sequence[Term] = ()) -> None:
        left = formula.inequality.left
        values: dict[Term, Term] = {x: t for x, t in formula.values.items() if isinstance(x, Var)}
        facts = (*formula.assumptions, *formula.inequality.guards, *known)
        self._left = None if folding.is_numerical(left) else folding.put(left, values)
        limits = AssumedLimits(folding.put(fact, values) for fact in facts)
        self._ranges = _RangesAt({}, limits, Numbers())

    def at(self, point: Point) -> float | None:
        high = replace(self._ranges, point=point).of(self._left).high if self._left else math.inf
        return float(rounded(float(high), 12)) if math.isfinite(high) else None


@dataclass(frozen=True)
class _RangesAt:
    """Extends numeric/ranges.py to assumed limits, definitions, sums, suprema and expectations."""

    point: Point
    limits: AssumedLimits
    numbers: Numbers
    guards: frozenset[Term] = frozenset()
    signs: frozenset[Term] = frozenset()  # variables drawn from `signs`, or sequences of such

    def of(self, term: Term) -> Range:
        if term.free <= self.point.keys():
            value = self.numbers.roughly(term, self.point)
            return Range() if math.isnan(value) else Range(value, value)
        found = self._by_shape(term)
        for relation, terms in self.limits.of(term, self.guards, self.point.keys()):
            low, high, _ = hull(list(map(self.of, terms)))
            sides = {"<": Range(high=high), ">": Range(low=low)}
            found = found.meet(sides.get(relation[0], Range(low, high)))
        return found

    def _by_shape(self, term: Term) -> Range:
        symbol, args = term.symbol, term.args
        if term in self.signs or (symbol is s.INDEX and args[0] in self.signs):
            return Range(-1, 1)
        if is_defined(term):
            return self.of(unfolded(term))
        if symbol is s.INDEX and args[0].symbol in (s.TABULATE, s.SEQUENCE):
            return self.of(args[0].args[-1](*args[1:]))
        if symbol in (s.EXPECT, s.SUP, s.INF, s.SUM):
            return self._of_binder(term)
        return range_by_shape(term, self.of)

    def _of_binder(self, term: Term) -> Range:
        members, body = term.args
        while term.symbol in (s.SUP, s.INF) and (is_defined(members) or members.symbol is s.IMAGE):
            if is_defined(members):
                members = unfolded(members)
            else:
                y = fresh_argument(members.args[1])
                members, body = members.args[0], lam(y, body(members.args[1](y)))
        x = fresh_argument(body)
        if term.symbol is s.EXPECT:
            is_sign = any(t.symbol is s.SIGNS for t in subterms(members))
            return replace(self, signs=self.signs | {x} if is_sign else self.signs).of(body(x))
        each = replace(self, guards=self.guards | {s.IN(x, members)}).of(body(x))
        if term.symbol is not s.SUM:
            return each
        if members.symbol is not s.INTERVAL:
            return Range(0, self.of(s.CARD(members)).high).times(each)
        low, high, _ = self.of(s.SUB(*reversed(members.args)))
        return Range(max(low + 1, 0), max(high + 1, 0)).times(each)
