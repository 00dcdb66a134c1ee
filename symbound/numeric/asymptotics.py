"""How a function behaves for every t past some point, which bounds the tail of an integral.

The function is run on an `Expansion`, as on any other number. That is a short sum of terms such as
c t^p exp(a t^2). Each coefficient and exponent may be a ball, in which the true one varies with t;
so a remainder is just one more term, and nothing is ever dropped.

>>> t = Onwards(1000).variable()
>>> tail = (rigorous.divide(1, t) - rigorous.divide(1, t + 1)).total(is_series=True)
>>> tail.contains(fmpq(1, 1000)), bool(tail.rad() < 1e-9)
(True, True)
"""

from collections.abc import Iterable
from functools import cmp_to_key

from flint import acb, arb, fmpq

from symbound.kernel import symbols as s
from symbound.numeric import rigorous
from symbound.numeric.rigorous import EXACT, Lifted, Number, is_integer_valued, tame
from symbound.numeric.truth import UNKNOWN, Unknown, Unvectorised, Value, certain
from symbound.terms.functions import FUNCTIONS, Function, Slope

# (r, q) stands for t^r ln(t)^q, and (0, 0) for ln(ln(t)). They grow in the order of these pairs.
Basis = tuple[Number, Number]
Growth = dict[Basis, Number]  # the exponential of this combination of them
Summand = tuple[Number, Growth]  # with its coefficient

LEAST_START = 16  # from here on each basis is above 1
_LOG_LOG, _LOG, _LINEAR = (0, 0), (0, 1), (1, 0)
_MOST_TERMS, _MOST_INCOMPARABLE = 5, 24
_HALF = fmpq(1, 2)
_STEEP = 12  # a function that falls faster than any `Growth` is bounded by such a power
UNCLEAR = "cannot tell whether an integral or a series converges"


def _is_zero(x: Number) -> bool:
    return bool(x.is_zero() if type(x) is arb else x == 0)


def _times(first: Growth, second: Growth, exponent: Number = 1) -> Growth:
    """The first, times the second to a power."""
    result = first | {key: first.get(key, 0) + exponent * a for key, a in second.items()}
    return {key: a for key, a in result.items() if not _is_zero(a)}


def _order(first: Summand, second: Summand) -> int:
    """Which of two terms seems to grow faster. No bound rests on this."""
    ratio = _times(first[1], second[1], -1)
    return 0 if not ratio else -1 if ratio[max(ratio)] > 0 else 1


def _up_to(x: Number) -> arb:
    return arb(x).union(arb(0))


class Onwards:
    """The numbers t from `start` on, or just the integers."""

    def __init__(self, start: Number, is_whole: bool = False) -> None:
        self.start, self.log, self.is_whole = arb(start), arb(start).log(), is_whole
        self.has_alternated = False  # whether a sign was lost that the parity of t would give

    def variable(self) -> "Expansion":
        return Expansion(self, [(1, {_LOG: 1})])

    def _power(self, r: Number, q: Number) -> Number:
        return (self.log * r + self.log.log() * q).exp()

    def _basis(self, key: Basis) -> Number:
        return self.log.log() if key == _LOG_LOG else self._power(*key)

    def _share(self, lower: Basis, higher: Basis) -> Number:
        """An upper bound on the quotient of two bases. It may be infinite."""
        if lower == _LOG_LOG and higher < _LOG:  # ln(x) / x^q is largest at x = e^(1/q)
            is_falling = self.log.log() * higher[1] >= 1
            peak = 1 / (arb.const_e() * higher[1])
            return self.log.log() / self._power(*higher) if is_falling else peak
        if lower == _LOG_LOG:
            return self.log.log() / self.log * self._share(_LOG, higher)
        r, q = higher[0] - lower[0], lower[1] - higher[1]
        if q <= 0 or self.log * r >= q:
            return self._power(-r, q)
        return (arb(q) / r / arb.const_e()) ** arb(q)

    def at_start(self, growth: Growth) -> Number:
        return sum((self._basis(key) * a for key, a in growth.items()), arb(0)).exp()

    def ceiling(self, growth: Growth) -> Number | None:
        """An upper bound, if it is seen to have one."""
        if not growth:
            return arb(1)
        top = max(growth)
        rate = arb(growth[top])
        for key, a in growth.items():
            if key != top and not a <= 0:
                rate += arb(a).upper() * self._share(key, top)
        bound = (self._basis(top) * rate).upper().exp().upper()
        return bound if rate < 0 and bound.is_finite() else None

    def total(self, growth: Growth, is_series: bool) -> Number:
        """Its integral, or its sum over the integers."""
        first, power, log_power = (
            self.at_start(growth),
            growth.get(_LOG, 0),
            growth.get(_LOG_LOG, 0),
        )
        if is_series and growth.keys() == {_LINEAR} and growth[_LINEAR] < 0:
            return -first / arb(growth[_LINEAR]).expm1()
        if is_series and growth.keys() == {_LOG} and power < -1:
            return acb(-arb(power)).zeta(acb(self.start)).real
        area = self.start * first
        if growth.keys() == {_LOG, _LOG_LOG} and _is_zero(power + 1) and log_power < -1:
            area *= self.log / -(log_power + 1)
        else:
            area *= self._decay_time(growth)
        return area + _up_to(first) if is_series else area  # the terms fall

    def _decay_time(self, growth: Growth) -> Number:
        """The inverse of the rate at which t times this falls, as a function of ln(t)."""
        terms: list[Summand] = [(-1, {})]
        for (r, q), a in growth.items():
            terms.append((-a * r, _times({}, {_LOG: r, _LOG_LOG: q})))
            factor = 1 if (r, q) == _LOG_LOG else q
            terms.append((-a * factor, _times({}, {_LOG: r, _LOG_LOG: q - 1})))
        rate = Expansion(self, terms)
        if rate.sign() != 1:
            raise Unknown(UNCLEAR)
        return rate.inverse().ball()


class Expansion(Lifted):
    """A function of t, for every t of `region`."""

    __slots__ = ("region", "terms")
    has_factorial = True

    def __init__(self, region: Onwards, terms: Iterable[Summand]) -> None:
        self.region = region
        merged: list[Summand] = []
        for term in sorted(terms, key=cmp_to_key(_order)):
            if merged and not _order(merged[-1], term):
                term = (tame(merged.pop()[0] + term[0]), term[1])
            if not _is_zero(term[0]):
                merged.append(term)
        self.terms = merged[:_MOST_TERMS]
        for c, growth in merged[_MOST_TERMS:]:
            last, larger = self.terms[-1]
            share = region.ceiling(_times(growth, larger, -1))
            if share is None:
                self.terms.append((c, growth))
            else:
                self.terms[-1] = last + _up_to(share) * c, larger
        if len(self.terms) > _MOST_INCOMPARABLE:
            raise Unknown(UNCLEAR)

    def _lifted(self, x: Number) -> "Expansion":
        if not isinstance(x, Lifted):
            return Expansion(self.region, [(x, {})])
        if not isinstance(x, Expansion) or x.region is not self.region:
            raise Unvectorised
        return x

    def __add__(self, other: Number) -> "Expansion":
        return Expansion(self.region, [*self.terms, *self._lifted(other).terms])

    def __mul__(self, other: Number) -> "Expansion":
        others = self._lifted(other).terms
        products = [(c * d, _times(g, h)) for c, g in self.terms for d, h in others]
        return Expansion(self.region, products)

    def __float__(self) -> float:
        raise Unknown(UNCLEAR)

    def ball(self) -> arb:
        """Every value that it takes."""
        total = arb(0)
        for c, growth in self.terms:
            if (bound := self.region.ceiling(growth)) is None:
                raise Unknown(UNCLEAR)
            total += _up_to(bound) * c if growth else c
        return total

    def _factored(self) -> tuple[Number, Growth, "Expansion", arb]:
        """It is c g (1 + u), where c is not 0. The ball holds 1 and 1 + u, and is positive."""
        if self.terms and (self.terms[0][0] > 0 or self.terms[0][0] < 0):
            (c, growth), *rest = self.terms
            shares = [(rigorous.divide(d, c), _times(h, growth, -1)) for d, h in rest]
            u = Expansion(self.region, shares)
            if (near_one := 1 + _up_to(u.ball())) > 0:
                return c, growth, u, near_one
        raise Unknown(UNCLEAR)

    def sign(self) -> int | None:
        if all(c > 0 for c, _ in self.terms):
            return 1 if self.terms else 0
        if all(c < 0 for c, _ in self.terms):
            return -1
        try:
            return 1 if self._factored()[0] > 0 else -1
        except Unknown:
            return None

    def positive(self, strict: bool) -> Value:
        sign = self.sign()
        return UNKNOWN if sign is None else certain(sign > 0 if strict else sign >= 0)

    def larger(self, other: Number) -> Number:
        gap = self - other
        if (sign := gap.sign()) is None:
            return other + gap * _up_to(1)
        return self if sign > 0 else other

    def inverse(self) -> Number:
        return self._raised(-1)

    def _raised(self, y: Number) -> Number:
        c, growth, u, near_one = self._factored()
        bend = rigorous.power(near_one, y - 2) * y * (y - 1) * _HALF
        leading = Expansion(self.region, [(rigorous.power(c, y), _times({}, growth, y))])
        return leading * (u * y + u * u * bend + 1)

    def power(self, x: Number, y: Number) -> Number:
        if not isinstance(y, Lifted):
            return self._raised(y) if self.terms else rigorous.power(0, y)
        if not isinstance(x, Lifted) and x < 0:  # the terms of a series may alternate
            return rigorous.power(-x, y) * self._alternation()
        if not isinstance(x, Lifted) and _is_zero(x) and self.sign() == 1:
            return 0
        return super().power(x, y)

    def _alternation(self) -> Number:
        """-1 to this power, which is known if it is an even multiple of t plus an integer."""
        sign, is_known = 1, self.region.is_whole
        for c, growth in self.terms:
            if type(c) is not int or (growth and (growth != {_LOG: 1} or c % 2)):
                is_known = False
            elif c % 2:
                sign = -sign
        self.region.has_alternated |= self.region.is_whole and not is_known
        return sign if is_known else arb(0, 1)

    def _logarithm(self) -> "Expansion":
        c, growth, u, near_one = self._factored()
        terms: list[Summand] = [(rigorous.apply(FUNCTIONS[s.LN], c), {})]
        for (r, q), a in growth.items():
            if (r, q) == _LOG_LOG:  # ln(x) is between 0 and sqrt(x)
                terms.append((_up_to(a), {_LOG_LOG: _HALF}))
            else:
                terms.append((a, _times({}, {_LOG: r, _LOG_LOG: q})))
        return Expansion(self.region, terms) + u + u * u * (-1 / (2 * near_one * near_one))

    def _exponential(self) -> Number:
        constant: Number = 0
        exponent: Growth = {}
        small = []
        for c, growth in self.terms:
            key = growth.get(_LOG, 0), growth.get(_LOG_LOG, 0)
            if not growth:
                constant += c
            elif growth[max(growth)] < 0:
                small.append((c, growth))
            elif growth.keys() <= {_LOG, _LOG_LOG} and all(
                type(a) in EXACT and a >= 0 for a in key
            ):
                exponent = _times(exponent, {key: c})
            elif self.sign() == -1:
                return (-self)._raised(-_STEEP) * _up_to((_STEEP / arb.const_e()) ** _STEEP)
            else:
                raise Unknown(UNCLEAR)
        u = Expansion(self.region, small)
        leading = Expansion(self.region, [(rigorous.apply(FUNCTIONS[s.EXP], constant), exponent)])
        return leading * (u + u * u * (_up_to(u.ball()).exp() * _HALF) + 1)

    def apply(self, function: Function) -> Number:
        symbol = function.symbol
        if not self.terms:
            return rigorous.apply(function, 0)
        if symbol is s.EXP or symbol is s.LN:
            return self._exponential() if symbol is s.EXP else self._logarithm()
        if symbol is s.SQRT:
            return self._raised(_HALF)
        if symbol is s.COSH or symbol is s.SINH:
            mirrored = (-self)._exponential() * (1 if symbol is s.COSH else -1)
            return (self._exponential() + mirrored) * _HALF
        if all(self.region.ceiling(growth) is not None for _, growth in self.terms):
            return self._lifted(rigorous.apply(function, self.ball()))
        if symbol is s.FACTORIAL and (self - 1).sign() == 1:  # by Stirling's formula
            excess = (2 * arb.pi()).log() * _HALF + self.inverse() * _up_to(fmpq(1, 12))
            return ((self + _HALF) * self._logarithm() - self + excess)._exponential()
        if is_integer_valued(symbol) and symbol is not s.FACTORIAL:
            return self + arb(0, 1)
        sign = self.sign()
        if function.slope is not Slope.INCREASING or not sign:
            raise Unknown(UNCLEAR)
        limit = arb(function.values.high if sign > 0 else function.values.low)
        nearest = sign / abs(self.inverse().ball()).upper()
        if not limit.is_finite():
            raise Unknown(UNCLEAR)
        return self._lifted(limit.union(arb(rigorous.apply(function, nearest))))

    def total_up_to(self, end: "Expansion", is_series: bool) -> Number:
        """Its integral as far as `end`, or its sum that far. Only powers of t may diverge."""
        total, start = end * 0, self.region.start
        if (end - start).sign() != 1:
            raise Unknown(UNCLEAR)
        for c, growth in self.terms:
            p = growth.get(_LOG, 0)
            if growth.keys() - {_LOG} or type(p) not in EXACT or p < -1:
                total += _up_to(self.region.total(growth, is_series)) * c
                continue
            if p == -1:
                area = end._logarithm() - self.region.log
            else:
                area = (end._raised(p + 1) - start ** arb(p + 1)) * (1 / fmpq(p + 1))
            if is_series:  # `end` need be no integer
                area += (end._raised(p) + start ** arb(p)) * arb(0, 1)
            total += area * c
        if not all(arb(c).is_finite() for c, _ in total.terms):
            raise Unknown(UNCLEAR)
        return total

    def total(self, is_series: bool) -> Number | None:
        """Its integral, or its sum over the integers. None if that certainly diverges."""
        try:
            parts = [self.region.total(growth, is_series) * c for c, growth in self.terms]
        except Unknown:
            # It is at least a multiple of 1 / (t ln t).
            ratio = _times({_LOG: -1, _LOG_LOG: -1}, self._factored()[1], -1)
            if self.region.ceiling(ratio) is not None:
                return None
            raise
        if not all(part.is_finite() for part in parts):
            raise Unknown(UNCLEAR)
        return sum(parts)
