"""The second oracle: Arb, on a comparison of closed numbers.

A comparison is accepted only when it holds for every pair of points of two finite balls. It is
never negated, since an undecided comparison is false both ways.
"""

from typing import Any

from symbound.kernel import symbols as s
from symbound.kernel.rules import Theorem, _follows
from symbound.kernel.terms import Num, Term

_PRECISIONS = (64, 256, 2048)


class _UncertainError(Exception):
    """The term is not a closed number, or not certainly inside its domain."""


def compare(claim: Term) -> Theorem | None:
    """`|- a <= b` or `|- a < b`, if ball arithmetic shows it; else None."""
    if claim.symbol not in (s.LE, s.LT) or len(claim.args) != 2 or claim.free:
        return None
    from flint import ctx

    for precision in _PRECISIONS:
        try:
            with ctx.workprec(precision):
                balls: dict[Term, Any] = {}
                left, right = (_enclose(side, balls) for side in claim.args)
                if left < right or (claim.symbol is s.LE and left <= right):
                    return _follows(claim)
        except _UncertainError:
            continue
    return None


def approximate(term: Term) -> float | None:
    """A closed number's value, roughly, for a tactic that must guess bounds to `compare`."""
    try:
        return float(_enclose(term, {}))
    except _UncertainError:
        return None


def _enclose(term: Term, balls: dict[Term, Any]) -> Any:
    from flint import arb, fmpq

    if term not in balls:
        if isinstance(term, Num):
            ball = arb(fmpq(term.value.numerator, term.value.denominator))
        elif term.symbol is s.PI:
            ball = arb.pi()
        elif term.symbol and term.symbol in _FUNCTIONS and len(term.args) == term.symbol.arity:
            ball = _FUNCTIONS[term.symbol](*(_enclose(arg, balls) for arg in term.args))
        else:
            raise _UncertainError
        if ball is None or not ball.is_finite():
            raise _UncertainError
        balls[term] = ball
    return balls[term]


def _is_natural(x: Any) -> bool:
    return bool(x.is_exact() and x.is_integer() and x >= 0)


def _power(x: Any, y: Any) -> Any:
    if x > 0:
        return (y * x.log()).exp()
    if _is_natural(y) and y <= 1000:
        result = type(x)(1)
        for _ in range(int(y.unique_fmpz())):  # Arb's own power is nan on a ball around 0
            result *= x
        return result
    return None


def _binomial(n: Any, k: Any) -> Any:
    if not (_is_natural(n) and _is_natural(k) and k <= n):
        return None
    return (n + 1).gamma() / ((k + 1).gamma() * (n - k + 1).gamma())


# Each gives None unless its arguments are certainly in its domain.
_FUNCTIONS: dict[Any, Any] = {
    s.TO_REAL: lambda x: x,
    s.ADD: lambda x, y: x + y,
    s.SUB: lambda x, y: x - y,
    s.MUL: lambda x, y: x * y,
    s.NEG: lambda x: -x,
    s.DIV: lambda x, y: x / y if y > 0 or y < 0 else None,
    s.POW: _power,
    s.SQRT: lambda x: x.sqrt() if x >= 0 else None,
    s.LN: lambda x: x.log() if x > 0 else None,
    s.EXP: lambda x: x.exp(),
    s.ABS: abs,
    s.MIN: lambda x, y: x.min(y),
    s.MAX: lambda x, y: x.max(y),
    s.COSH: lambda x: x.cosh(),
    s.SINH: lambda x: x.sinh(),
    s.TANH: lambda x: x.tanh(),
    s.FLOOR: lambda x: x.floor(),
    s.CEIL: lambda x: x.ceil(),
    s.FACTORIAL: lambda n: (n + 1).gamma() if _is_natural(n) else None,
    s.BINOMIAL: _binomial,
}
