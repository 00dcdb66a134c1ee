"""The gradient of a random formula, as a formula. At a kink it is that of one piece."""

from dataclasses import replace

from symbound.kernel import symbols as s
from symbound.kernel.sorts import INT, REAL, VEC, Sort, function
from symbound.kernel.terms import Num, Term, Var, lam, num, var
from symbound.models.evaluation.values import Closure, Lookup, is_flat
from symbound.numeric.truth import Unknown, Value
from symbound.terms.constructors import finite_sequence
from symbound.terms.shapes import is_call, opened

_ZERO, _ONE = num(0), num(1)
_MOST_LISTED = 3
_NO_GRADIENT = "a formula has no gradient"


def gradient_sort(sort: Sort) -> Sort | None:
    """If a real function takes just one number or vector, among atoms and integers."""
    domains = []
    while sort.is_function:
        domains.append(sort.args[0])
        sort = sort.args[1]
    points = [each for each in domains if each is not INT and not is_flat(each)]
    return function(*domains, *points) if sort is REAL and points in ([REAL], [VEC]) else None


def gradient(f: Value, length: int) -> Value:
    """In its number, or its vector of this length. It shares the parameters of f."""
    if isinstance(f, Lookup):
        rows = {key: gradient(each, length) for key, each in f.entries.items()}
        return Lookup(rows, gradient(f.default, length))
    if not isinstance(f, Closure):
        raise Unknown(_NO_GRADIENT)
    arguments, body = list[Var](), f.term
    while body.sort.is_function:
        x, body = opened(body, len(arguments))
        arguments.append(x)
    x, i = next(x for x in arguments if x.sort in (REAL, VEC)), var("i", INT, -1000)
    if x.sort is REAL:
        return replace(f, term=s.lambdas(arguments, _slope(body, x, None)))
    if 0 < length <= _MOST_LISTED:  # then each entry has just its own terms
        entries = finite_sequence([_slope(body, x, num(k + 1, INT)) for k in range(length)])
    else:
        entries = s.TABULATE(s.INTERVAL(num(1, INT), num(length, INT)), lam(i, _slope(body, x, i)))
    return replace(f, term=s.lambdas(arguments, entries))


def _slope(term: Term, x: Var, i: Term | None) -> Term:
    """The derivative in x, or in its entry i."""
    symbol, args = term.symbol, term.args
    if x not in term.free or symbol is s.IND:
        return _ZERO
    if term is x:
        return _ONE
    if i is not None and is_call(term, s.INDEX) and args[0] is x:
        is_known = isinstance(i, Num) and isinstance(args[1], Num)
        return num(int(args[1] is i)) if is_known else s.IND(s.EQ(args[1], i))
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
        raise Unknown(_NO_GRADIENT)
    first, second = (_slope(arg, x, i) for arg in args)
    if symbol is s.MUL:
        first, second = _times(args[1], first), _times(args[0], second)
    if first is _ZERO and symbol is not s.SUB:
        return second
    return first if second is _ZERO else (s.SUB if symbol is s.SUB else s.ADD)(first, second)


def _times(factor: Term, slope: Term) -> Term:
    return _ZERO if slope is _ZERO else factor if slope is _ONE else s.MUL(factor, slope)
