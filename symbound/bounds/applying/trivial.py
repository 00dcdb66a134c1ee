"""The trivial bound: how large the left side could be, from the ranges of its parts alone.

It is worked out in floats, and serves only to flag a bound that says nothing.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from symbound.bounds.enclosures import Numbers, Point
from symbound.bounds.formula import Formula
from symbound.bounds.rewriting.site import unfold
from symbound.kernel import rules
from symbound.kernel import symbols as s
from symbound.kernel.terms import Term, Var, lam, subterms
from symbound.tactics.clauses import Clause, clauses
from symbound.terms import folding
from symbound.terms.patterns import set_elements
from symbound.terms.shapes import conjuncts, fresh_argument, is_defined, is_numeric

_Span = tuple[float, float]
_ANYTHING = (-math.inf, math.inf)
_INCREASING = {
    s.TO_REAL: float,
    s.SQRT: lambda x: math.sqrt(max(x, 0)),
    s.LN: lambda x: math.log(x) if x > 0 else -math.inf,
    s.EXP: lambda x: math.exp(x) if x < 700 else math.inf,
    s.TANH: math.tanh,
}


class TrivialBound:
    """`known` are facts beyond the formula's assumptions."""

    def __init__(self, formula: Formula, known: Sequence[Term] = ()) -> None:
        inequality = formula.inequality
        values: dict[Term, Term] = {x: t for x, t in formula.values.items() if isinstance(x, Var)}
        stated = (*formula.assumptions, *inequality.guards, *known)
        facts = [part for t in stated for part in _parts(folding.put(t, values))]
        self._left = folding.put(inequality.left, values)
        self._is_formula = folding.is_numerical(inequality.left)
        found = (c for fact in facts for c in clauses(rules.assume(fact), open_exists=False))
        self._ranges = _Ranges(tuple(found), frozenset(facts), Numbers(), {})

    def at(self, point: Point) -> float | None:
        high = (
            math.inf if self._is_formula else replace(self._ranges, point=point).of(self._left)[1]
        )
        return float(f"{high:.12g}") if math.isfinite(high) else None


@dataclass(frozen=True)
class _Ranges:
    facts: tuple[Clause, ...]
    guards: frozenset[Term]
    numbers: Numbers
    point: Point
    signs: frozenset[Term] = frozenset()  # variables drawn from `signs`, or sequences of such

    def of(self, term: Term) -> _Span:
        if term.free <= self.point.keys():
            value = self.numbers.roughly(term, self.point)
            return _ANYTHING if math.isnan(value) else (value, value)
        spans = [self._by_shape(term), *self._by_facts(term)]
        lows, highs = ([x for x in side if not math.isnan(x)] for side in zip(*spans, strict=True))
        return max(lows, default=-math.inf), min(highs, default=math.inf)

    def _by_facts(self, term: Term) -> Iterator[_Span]:
        for clause in self.facts:
            claim = clause.conclusion
            is_order = claim.symbol in (s.LE, s.LT)
            for side in (0, 1) if is_order else (0,) if claim.symbol is s.IN else ():
                pattern, other = claim.args[side], claim.args[1 - side]
                is_size = pattern.symbol is s.ABS and side == 0 and is_order
                pattern = pattern.args[0] if is_size else pattern
                is_alike = pattern.head is term.head or (pattern.args and not term.symbol)
                if not (is_alike and other.free <= self.point.keys()):
                    continue
                for found in islice(clause.exact.matches(pattern, term), 1):
                    if all(found.apply(p) in self.guards for p in clause.premises):
                        yield self._limit(other, side, is_size)

    def _limit(self, other: Term, side: int, is_size: bool) -> _Span:
        if not is_numeric(other):
            members = [self.of(t) for t in set_elements(other)] or [_ANYTHING]
            return min(low for low, _ in members), max(high for _, high in members)
        low, high = self.of(other)
        return (low, math.inf) if side else (-high if is_size else -math.inf, high)

    def _by_shape(self, term: Term) -> _Span:
        symbol, args = term.symbol, term.args
        if term in self.signs or (symbol is s.INDEX and args[0] in self.signs):
            return -1, 1
        if is_defined(term):
            return self.of(unfold(term))
        if symbol is s.INDEX and args[0].symbol in (s.TABULATE, s.SEQUENCE):
            return self.of(args[0].args[-1](*args[1:]))
        if symbol in (s.EXPECT, s.SUP, s.INF, s.SUM):
            return self._of_binder(term)
        if symbol is s.IND:
            return 0, 1
        if symbol not in folding.OPERATORS and symbol is not s.IF:
            return _ANYTHING
        (a, b), (c, d) = self.of(args[symbol is s.IF]), self.of(args[-1]) if args[1:] else (0, 0)
        if symbol and symbol in _INCREASING:
            return _INCREASING[symbol](a), _INCREASING[symbol](b)
        size = (max(a, -b, 0), max(-a, b))
        spans = {
            s.ADD: (a + c, b + d),
            s.SUB: (a - d, b - c),
            s.NEG: (-b, -a),
            s.ABS: size,
            s.MIN: (min(a, c), min(b, d)),
            s.MAX: (max(a, c), max(b, d)),
            s.IF: (min(a, c), max(b, d)),
            s.MUL: _times((a, b), (c, d)),
            s.DIV: _times((a, b), (1 / d, 1 / c)) if c * d > 0 else _ANYTHING,
            s.POW: _times(size, size) if c == d == 2 else _ANYTHING,
        }
        return spans.get(symbol, _ANYTHING) if symbol else _ANYTHING

    def _of_binder(self, term: Term) -> _Span:
        members, body = term.args
        while term.symbol in (s.SUP, s.INF) and (is_defined(members) or members.symbol is s.IMAGE):
            if is_defined(members):
                members = unfold(members)
            else:
                y = fresh_argument(members.args[1])
                members, body = members.args[0], lam(y, body(members.args[1](y)))
        x = fresh_argument(body)
        if term.symbol is s.EXPECT:
            is_sign = any(t.symbol is s.SIGNS for t in subterms(members))
            return replace(self, signs=self.signs | {x} if is_sign else self.signs).of(body(x))
        span = replace(self, guards=self.guards | {s.IN(x, members)}).of(body(x))
        if term.symbol is not s.SUM:
            return span
        if members.symbol is not s.INTERVAL:
            return _times((0, self.of(s.CARD(members))[1]), span)
        low, high = self.of(s.SUB(*reversed(members.args)))
        return _times((max(low + 1, 0), max(high + 1, 0)), span)


def _times(first: _Span, second: _Span) -> _Span:
    products = [x * y if x and y else 0.0 for x in first for y in second]
    return min(products), max(products)


def _parts(fact: Term) -> Iterator[Term]:
    for part in conjuncts(fact):
        yield part
        if is_defined(part):
            yield from _parts(unfold(part))
