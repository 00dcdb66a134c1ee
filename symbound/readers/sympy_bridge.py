"""Terms to SymPy and back. Trees are walked, never text, and nothing that comes back is trusted."""

from dataclasses import dataclass, field
from fractions import Fraction
from functools import reduce
from typing import Any

import sympy

from symbound.kernel import symbols as s
from symbound.kernel.sorts import BOOL, INT, REAL, function
from symbound.kernel.terms import Num, Symbol, Term, Var, num
from symbound.terms import folding
from symbound.terms.binders import BIG_OPERATORS, OVER_ENDS
from symbound.terms.constructors import VARIADIC
from symbound.terms.functions import FUNCTIONS
from symbound.terms.shapes import (
    ONE,
    fresh_argument,
    function_name,
    is_comparison,
    is_defined,
    uncast,
    unfolded,
)

_FUNCTIONS = {record.symbol: getattr(sympy, record.sympy) for record in FUNCTIONS.values()}
# SymPy has no sorts, so only a function from reals to reals can be read back.
_REAL_FUNCTIONS = {
    f: to for f, to in _FUNCTIONS.items() if f.sort is function(*[REAL] * (f.arity + 1))
}
_BOTH_WAYS: dict[Symbol, Any] = _REAL_FUNCTIONS | {
    s.ADD: lambda a, b: a + b,
    s.SUB: lambda a, b: a - b,
    s.MUL: lambda a, b: a * b,
    s.DIV: lambda a, b: a / b,
    s.POW: lambda a, b: a**b,
    s.NEG: lambda a: -a,
    s.TO_REAL: lambda a: a,
    s.PI: lambda: sympy.pi,
}
_TO_SYMPY: dict[Symbol, Any] = {
    **_FUNCTIONS,
    **_BOTH_WAYS,
    s.LE: sympy.Le,
    s.LT: sympy.Lt,
    s.NOT: sympy.Not,
    s.AND: sympy.And,
    s.OR: sympy.Or,
    s.IMPLIES: sympy.Implies,
    s.IF: lambda p, a, b: sympy.Piecewise((a, p), (b, True)),
    s.IND: lambda p: sympy.Piecewise((1, p), (0, True)),
}
_LARGEST_EXPONENT = 1000


class UnreadableError(Exception):
    """SymPy's answer has no counterpart among terms."""


@dataclass
class Bridge:
    """Converts terms to SymPy and back. A part that SymPy has no form for becomes a symbol.

    With `plain`, symbols carry no assumptions, so that they equal a user's own `Symbol("m")`.
    Otherwise all are taken as positive, which lets SymPy propose more.
    """

    plain: bool = False
    _symbols: dict[Term, Any] = field(default_factory=dict)

    def to_sympy(self, term: Term) -> Any:
        symbol = term.symbol
        if isinstance(term, Num):
            return sympy.Rational(term.value.numerator, term.value.denominator)
        known = _TO_SYMPY if self.plain else _BOTH_WAYS
        if symbol and symbol in known and not _is_huge(term):
            return known[symbol](*map(self.to_sympy, term.args))
        if self.plain and symbol is s.EQ and is_comparison(term):
            return sympy.Eq(*map(self.to_sympy, term.args))
        if self.plain and folding.is_numerical(term):
            if is_defined(term):
                return self.to_sympy(unfolded(term))
            big = BIG_OPERATORS.get(symbol)
            if big and big.sympy and term.args[0].symbol is s.INTERVAL:
                return self._big(getattr(sympy, big.sympy), term)
            if symbol in OVER_ENDS:
                return self._over_ends(term)
        return self._symbol(term)

    def _over_ends(self, term: Term) -> Any:
        x = fresh_argument(term.args[-1])
        is_series = x.sort is INT
        index = self._symbols[x] = sympy.Dummy(x.name, **({"integer": True} if is_series else {}))
        low, high, *_ = *map(self.to_sympy, term.args[:-1]), sympy.oo
        kind = sympy.Sum if is_series else sympy.Integral
        return kind(self.to_sympy(term.args[-1](x)), (index, low, high))

    def _big(self, big: Any, term: Term) -> Any:
        k = fresh_argument(term.args[1])
        index = self._symbols[k] = sympy.Dummy(k.name, integer=True)
        low, high = map(self.to_sympy, term.args[0].args)
        # SymPy gives a range that runs backwards a value of its own.
        limits = (index, low, sympy.Max(high, low - 1))
        return big(self.to_sympy(term.args[1](k)), limits)

    def _symbol(self, term: Term) -> Any:
        if term not in self._symbols:
            name = function_name(term)
            while any(name == other.name for other in self._symbols.values()):
                name += "_"
            is_plain = self.plain or term.sort is BOOL
            self._symbols[term] = sympy.Symbol(name, **({} if is_plain else {"positive": True}))
        return self._symbols[term]

    def to_term(self, expr: Any) -> Term:
        """Read an expression back as people write it: one fraction and one root in each summand."""
        for term, symbol in self._symbols.items():
            if expr == symbol:
                return folding.real(term)
        if expr.is_Rational:
            top, bottom = num(abs(int(expr.p))), num(int(expr.q))
            size = top if bottom is ONE else s.DIV(top, bottom)
            is_decimal = expr.q > 9 and 10**30 % expr.q == 0
            size = num(abs(Fraction(int(expr.p), int(expr.q)))) if is_decimal else size
            return s.NEG(size) if expr < 0 else size
        if expr in (sympy.pi, sympy.E):
            return s.PI() if expr is sympy.pi else s.EXP(ONE)
        if expr.is_Add:
            parts = sorted(
                expr.as_ordered_terms(), key=lambda t: bool(t.could_extract_minus_sign())
            )
            return folding.total(list(map(self.to_term, parts)))
        if expr.is_Mul or (expr.is_Pow and expr.exp.is_Rational and expr.exp.q <= 2):
            return self._product(expr)
        if expr.is_Pow:
            return s.POW(self.to_term(expr.base), self.to_term(expr.exp))
        for symbol, counterpart in _REAL_FUNCTIONS.items():
            if expr.func is counterpart:
                args = list(map(self.to_term, expr.args))
                return reduce(symbol, args) if symbol in VARIADIC else symbol(*args)
        raise UnreadableError

    def _product(self, expr: Any) -> Term:
        coefficient, rest = expr.as_coeff_Mul()
        if not coefficient.is_Rational:
            raise UnreadableError
        whole, rooted = [], []
        higher: dict[int, list[tuple[Any, Any]]] = {}
        for factor in sympy.Mul.make_args(rest):
            base, exponent = factor.as_base_exp()
            if exponent.is_Rational and exponent.q == 2:
                sign = 1 if exponent > 0 else -1
                whole.append((base, exponent - sympy.Rational(sign, 2)))
                rooted.append((base, sympy.Integer(sign)))
            elif exponent.is_Rational and exponent.q > 2:
                higher.setdefault(int(exponent.q), []).append((base, exponent.p))
            else:
                whole.append((base, exponent) if exponent.is_Integer else (factor, sympy.S.One))
        size = abs(coefficient)
        for k, (base, _) in enumerate(rooted):
            if base.is_Integer and size.q % base == 0 and any(n < 0 for _, n in rooted):
                size, rooted[k] = size * base, (base, sympy.Integer(-1))
        if size.q > 9 and 10**30 % size.q == 0:
            top, bottom = self._sides([(size, 1), *whole])
        else:
            top, bottom = self._sides(
                [(sympy.Integer(size.p), 1), (sympy.Integer(size.q), -1), *whole]
            )
        for degree, powers in higher.items():
            top.append(s.POW(_fraction(*self._sides(powers)), s.DIV(ONE, num(degree))))
        above, below = self._sides(rooted)
        if above:
            top.append(s.SQRT(_fraction(above, below)))
        elif below:
            bottom.append(s.SQRT(_fraction(below, [])))
        return s.NEG(_fraction(top, bottom)) if coefficient < 0 else _fraction(top, bottom)

    def _sides(self, powers: list[tuple[Any, Any]]) -> tuple[list[Term], list[Term]]:
        sides: tuple[list[Term], list[Term]] = ([], [])
        for base, exponent in powers:
            if exponent != 0 and base != 1:
                term, times = self.to_term(base), abs(int(exponent))
                sides[bool(exponent < 0)].append(term if times == 1 else s.POW(term, num(times)))
        return sides


def _fraction(top: list[Term], bottom: list[Term]) -> Term:
    def product(factors: list[Term]) -> Term:
        return reduce(s.MUL, sorted(factors, key=_rank)) if factors else ONE

    return s.DIV(product(top), product(bottom)) if bottom else product(top)


def _rank(factor: Term) -> int:
    base = uncast(factor.args[0] if factor.symbol is s.POW else factor)
    if isinstance(base, Num | Var):
        return 0 if isinstance(base, Num) else 2 + (base.sort is INT)
    return 1 if factor is s.EXP(ONE) else 4 + (factor.symbol is s.SQRT)


def _is_huge(term: Term) -> bool:
    """Whether this is a number such as `2^(10^100)`, which SymPy would work out in full."""
    if term.symbol not in (s.POW, s.FACTORIAL, s.BINOMIAL) or term.free:
        return False
    last = folding.fold(term.args[-1])
    return abs(last.value) > _LARGEST_EXPONENT if isinstance(last, Num) else last.symbol is s.POW
