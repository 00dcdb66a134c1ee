"""The obvious evaluator: it walks the term, in floats, and lists every outcome.

It shares no logic with symbound.models, so it is the tests' second opinion, and the baseline of
benchmarks/verify.py. It knows finite sets, and quantifiers over them or over a type variable.
"""

import itertools
import math
import operator

from symbound.kernel import symbols as s
from symbound.kernel.terms import Bound, Const, Lam, Num, Var
from symbound.models.evaluation.values import Discrete, Listed, Lookup, Seq

BLANK = 7


def plain_value(value):
    """Sets become lists, sequences and tables functions, and distributions lists of pairs."""
    if isinstance(value, Listed):
        return [plain_value(item) for item in value.items]
    if isinstance(value, Discrete):
        return [(plain_value(x), float(weight)) for x, weight in value.outcomes]
    if isinstance(value, Seq | Lookup):
        entries = {key: plain_value(x) for key, x in value.entries.items()}
        default = plain_value(value.default)
        return lambda key: entries.get(key, default)
    return value if isinstance(value, int | tuple) or callable(value) else float(value)


def _sample(length, factors):
    for draw in itertools.product(*(factors(i) for i in range(1, length + 1))):
        yield (
            lambda i, draw=draw: draw[i - 1][0] if 1 <= i <= length else BLANK,
            math.prod(weight for _, weight in draw),
        )


def _tabulate(indices, f):
    entries = {i: f(i) for i in indices}
    return lambda i: entries.get(i, BLANK)


MEANINGS = {
    s.ADD: operator.add, s.SUB: operator.sub, s.MUL: operator.mul, s.DIV: operator.truediv,
    s.NEG: operator.neg, s.POW: operator.pow, s.TO_REAL: float, s.NOT: operator.not_,
    s.LE: lambda a, b: a <= b + 1e-11, s.LT: lambda a, b: a < b - 1e-11,
    s.EQ: lambda a, b: abs(a - b) <= 1e-11,
    s.AND: operator.and_, s.OR: operator.or_, s.IMPLIES: lambda p, q: q or not p,
    s.IF: lambda p, a, b: a if p else b, s.IND: float, s.TRUE: lambda: True,
    s.SQRT: math.sqrt, s.LN: math.log, s.EXP: math.exp, s.ABS: abs, s.MIN: min, s.MAX: max,
    s.TANH: math.tanh, s.FST: lambda pair: pair[0], s.SND: lambda pair: pair[1],
    s.IN: lambda x, members: x in members, s.INTERVAL: lambda a, b: range(a, b + 1),
    s.SINGLETON: lambda x: [x], s.UNION: lambda a, b: [*a, *b],
    s.IMAGE: lambda members, f: [f(x) for x in members],
    s.SUM: lambda members, f: sum(map(f, members)),
    s.PROD: lambda members, f: math.prod(map(f, members)),
    s.SUP: lambda members, f: max(map(f, members)),
    s.INF: lambda members, f: min(map(f, members)),
    s.INDEX: lambda sequence, i: sequence(i), s.SEQUENCE: lambda f: f, s.TABULATE: _tabulate,
    s.UPDATE: lambda sequence, j, x: lambda i: x if i == j else sequence(i),
    s.SIGNS: lambda: [(1, 0.5), (-1, 0.5)],
    s.INDEP: lambda length, factors: list(_sample(length, factors)),
    s.EXPECT: lambda outcomes, f: sum(weight * f(x) for x, weight in outcomes),
}  # fmt: skip


def _curried(function, arity, given=()):
    if len(given) == arity:
        return function(*given)
    return lambda x: _curried(function, arity, (*given, x))


def evaluate(term, values, sizes, frame=()):
    if isinstance(term, Num):
        return int(term.value) if term.value.denominator == 1 else float(term.value)
    if isinstance(term, Var):
        return values[term]
    if isinstance(term, Bound):
        return frame[-1 - term.index]
    if isinstance(term, Lam):
        return lambda x: evaluate(term.body, values, sizes, (*frame, x))
    if not isinstance(term, Const):
        function = evaluate(term.function, values, sizes, frame)
        return function(evaluate(term.argument, values, sizes, frame))
    symbol = term.symbol
    if symbol.body is not None:
        return evaluate(symbol.body, values, sizes)
    if symbol in (s.FORALL, s.EXISTS):
        sort = term.sort.args[0].args[0]
        points = range(sizes[sort]) if sort.is_variable else range(-1, 20)
        return lambda p: (all if symbol is s.FORALL else any)(map(p, points))
    return _curried(MEANINGS[symbol], symbol.arity)
