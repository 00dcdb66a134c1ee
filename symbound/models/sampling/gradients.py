"""The gradient of a random formula, as a formula. At a kink it is that of one piece."""

from dataclasses import replace

from symbound.kernel import symbols as s
from symbound.kernel.sorts import INT, REAL
from symbound.kernel.terms import Num, Term, Var, lam, num, var
from symbound.models.evaluation.values import Closure
from symbound.numeric.truth import Unknown
from symbound.terms.shapes import is_call, opened

_ZERO, _ONE = num(0), num(1)


def gradient(f: Closure, length: int) -> Closure:
    """Of a function of a real, or of a vector of this length. It shares the parameters of f."""
    x, body = opened(f.term)
    if x.sort is REAL:
        return replace(f, term=lam(x, _slope(body, x, None)))
    i = var("i", INT, -1000)
    entries = s.TABULATE(s.INTERVAL(num(1, INT), num(length, INT)), lam(i, _slope(body, x, i)))
    return replace(f, term=lam(x, entries))


def _slope(term: Term, x: Var, i: Var | None) -> Term:
    """The derivative in x, or in its entry i."""
    symbol, args = term.symbol, term.args
    if x not in term.free or symbol is s.IND:
        return _ZERO
    if term is x:
        return _ONE
    if i is not None and is_call(term, s.INDEX) and args[0] is x:
        return s.IND(s.EQ(args[1], i))
    if is_call(term, s.SUM):
        j, inner = opened(args[1])
        return s.SUM(args[0], lam(j, _slope(inner, x, i)))
    if is_call(term, s.IF):
        yes, no = _slope(args[1], x, i), _slope(args[2], x, i)
        return yes if yes is no else s.IF(args[0], yes, no)
    if is_call(term, s.ABS):
        return _times(s.IF(s.LE(args[0], _ZERO), num(-1), _ONE), _slope(args[0], x, i))
    if is_call(term, s.MAX) or is_call(term, s.MIN):
        return _slope(s.IF(s.LE(*args), *(args if symbol is s.MIN else args[::-1])), x, i)
    if is_call(term, s.POW) and isinstance(args[1], Num):
        base, less = args[0], args[1].value - 1
        outer = s.MUL(args[1], base if less == 1 else s.POW(base, num(less)))
        is_hinge = less > 0 and is_call(base, s.MAX) and base.args[1] is _ZERO  # it has no kink
        return _times(outer, _slope(base.args[0] if is_hinge else base, x, i))
    if symbol is s.DIV:
        above, below = (_slope(arg, x, i) for arg in args)
        return s.DIV(s.SUB(above, _times(term, below)), args[1])
    if symbol is s.EXP:
        return _times(term, _slope(args[0], x, i))
    if symbol is s.LN or symbol is s.SQRT:
        return s.DIV(_slope(args[0], x, i), args[0] if symbol is s.LN else s.MUL(num(2), term))
    if symbol not in (s.ADD, s.SUB, s.MUL) or term.sort is not REAL:
        raise Unknown("a formula has no gradient")
    first, second = (_slope(arg, x, i) for arg in args)
    if symbol is s.MUL:
        first, second = _times(args[1], first), _times(args[0], second)
    if first is _ZERO and symbol is not s.SUB:
        return second
    return first if second is _ZERO else (s.SUB if symbol is s.SUB else s.ADD)(first, second)


def _times(factor: Term, slope: Term) -> Term:
    return _ZERO if slope is _ZERO else factor if slope is _ONE else s.MUL(factor, slope)
