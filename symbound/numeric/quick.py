"""The quick evaluator of scalar terms. It only steers searches, and nothing here is trusted.

It runs on Arb's balls: at a microsecond an operation they are nearly as quick as Python's floats,
they neither overflow nor underflow, and their radius tells a narrow gap from rounding noise.
Off a domain the value is not finite.

`operation` says how a term's value comes from its arguments. points.py applies that to many points
at once, and models/scalar/slack.py compiles it for one point at a time.
"""

import operator
from collections.abc import Callable
from fractions import Fraction
from functools import partial

from flint import arb

from symbound.kernel import symbols as s
from symbound.kernel.polynomials import natural_exponent
from symbound.kernel.sorts import BOOL
from symbound.kernel.terms import Num, Symbol, Term, Var
from symbound.terms.functions import FUNCTIONS, REALS, Ball, Function
from symbound.terms.shapes import CONNECTIVES, is_numeric

UNDEFINED = arb("nan")
_NEGLIGIBLE = arb(2) ** -70


def ball(value: Fraction) -> Ball:
    """The rational at the working precision. An integer stays exact."""
    top = arb(value.numerator)
    return top if value.denominator == 1 else top / value.denominator


def sign(x: Ball) -> int | None:
    """0 stands for whatever cannot be told from zero, and None for no idea."""
    if x > 0:
        return 1
    if x < 0:
        return -1
    return 0 if x.is_finite() and x.rad() < _NEGLIGIBLE else None


def is_plain(term: Term) -> bool:
    """Whether this is a variable, a numeral, or an operation on numbers or truth values."""
    if term.symbol is None:
        return isinstance(term, Num | Var)
    if term.symbol is s.EQ and len(term.args) == 2:
        return is_numeric(term.args[0]) or term.args[0].sort is BOOL
    return term.symbol in _PLAIN and len(term.args) == term.symbol.arity


def operation(term: Term) -> tuple[Callable[..., Ball], tuple[Term, ...]] | None:
    """A function on balls, and the terms from whose values it gives the value of this one.

    There is none for a variable, a binder, or a term that has a condition.
    """
    if isinstance(term, Num):
        top, bottom = map(arb, term.value.as_integer_ratio())
        return (lambda: top) if bottom == 1 else (lambda: top / bottom), ()
    if term.symbol is s.POW and (n := natural_exponent(term)) is not None:
        return partial(_whole_power, n), term.args[:1]
    return (_OPERATIONS[term.symbol], term.args) if term.symbol in _OPERATIONS else None


def _whole_power(n: int, x: Ball) -> Ball:
    # Arb's own power is nan on a ball around 0.
    return x * x if n == 2 or (n > 2 and sign(x) == 0) else x**n


def _power(x: Ball, y: Ball) -> Ball:
    if sign(x) == 0:
        return arb(0) if y > 0 else arb(1) if y.is_zero() else UNDEFINED
    return x**y


def _on_its_domain(record: Function) -> Callable[..., Ball]:
    """The function, made undefined outside its domain."""
    function, low, high = record.ball, arb(record.domain.low), arb(record.domain.high)

    def clipped(x: Ball) -> Ball | None:
        if record.domain.is_open or x < low or x > high or not x.is_finite():
            return None
        return x if x >= low else low + (x - low).nonnegative_part()  # rounding went past the edge

    def apply(*args: Ball) -> Ball:
        for x in args:
            if not low < x < high:
                inside = [clipped(y) if not low < y < high else y for y in args]
                return UNDEFINED if any(y is None for y in inside) else function(*inside)
        return function(*args)

    return function if record.domain == REALS else apply


_OPERATIONS: dict[Symbol | None, Callable[..., Ball]] = {
    s.TO_REAL: lambda x: x,
    s.ADD: operator.add,
    s.SUB: operator.sub,
    s.MUL: operator.mul,
    s.DIV: operator.truediv,
    s.NEG: operator.neg,
    s.POW: _power,
    s.PI: arb.pi,
    **{symbol: _on_its_domain(record) for symbol, record in FUNCTIONS.items()},
}
_PLAIN = frozenset([*_OPERATIONS, *CONNECTIVES, s.LE, s.LT, s.IF, s.IND])
