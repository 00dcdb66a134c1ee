"""The values of a variable at which something happens: a boundary, a kink, a zero.

Each is a term in the other variables. They are only places to look, so a formula that is wrong
for some signs does no harm.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import islice

from symbound.kernel import symbols as s
from symbound.kernel.sorts import INT, REAL
from symbound.kernel.terms import Num, Term, Var, num, subterms
from symbound.models.evaluation.costs import is_call, is_numeric, uncast
from symbound.models.scalar.failure_modes import FailureMode
from symbound.models.scalar.slack import is_plain
from symbound.terms.constructors import coerce

_ZERO, _ONE, _TWO = num(0), num(1), num(2)
_OPAQUE = (s.IF, s.IND, s.FACTORIAL, s.BINOMIAL)
_MOST_EVENTS = 40
_MOST_PARTNERS = 8
_MOST_SOLUTIONS = 6
_MOST_STEPS = 40  # in solving one equation; each `abs` doubles the ways to go
_MOST_OCCURRENCES = 40  # of operations above the variable, where a quadratic is read off


@dataclass(frozen=True)
class Anchor:
    term: Term
    weight: float  # how often it is worth choosing
    forced: bool = False  # an equality holds only here


def anchors(goal: FailureMode, x: Var) -> list[Anchor]:
    found: dict[Term, Anchor] = {_ZERO: Anchor(_ZERO, 3)}
    events = [e for e in _all_events(goal) if x in e[0].free or x in e[1].free]
    others = goal.target.free.union(*(c.free for c in goal.constraints)) - {x}
    for y in sorted(others, key=lambda y: (y.name, y.serial))[:_MOST_PARTNERS]:
        events += [(x, y, 0.5, False), (s.MUL(coerce(x, REAL), coerce(y, REAL)), _ONE, 0.4, False)]
    for left, right, weight, forced in events[:_MOST_EVENTS]:
        solutions = _solve(x, coerce(left, REAL), coerce(right, REAL), iter(range(_MOST_STEPS)))
        for term in islice(solutions, _MOST_SOLUTIONS):
            if forced or term not in found:
                found[term] = Anchor(term, weight, forced)
    found.setdefault(_ONE, Anchor(_ONE, 0.5))
    return list(found.values())


@lru_cache(maxsize=1)  # for one variable after another
def _all_events(goal: FailureMode) -> list[tuple[Term, Term, float, bool]]:
    return list(_events(goal))


def _events(goal: FailureMode) -> Iterator[tuple[Term, Term, float, bool]]:
    """Pairs of terms whose meeting matters, with a weight and whether they must meet."""
    formulas = (*goal.constraints, goal.target)
    parts = [(t, f) for f in formulas for t in subterms(f) if t.args and not t.loose]
    plain = [(t, f) for t, f in parts if is_plain(t) and is_numeric(t.args[0].sort)]
    for term, formula in plain:
        if term.symbol in (s.EQ, s.LE, s.LT):
            yield term.args[0], term.args[1], 3, term is formula and term.symbol is s.EQ
    for term, _ in plain:
        first, last = term.args[0], term.args[-1]
        if term.symbol in (s.MIN, s.MAX, s.SUB, s.BINOMIAL):
            yield first, last, 1, False
        elif term.symbol in (s.ABS, s.SQRT):
            yield first, _ZERO, 1, False
        elif term.symbol is s.ADD:
            yield term, _ZERO, 0.3, False
        elif term.symbol is s.LN:
            yield first, _ONE, 1, False


def _solve(x: Var, left: Term, right: Term, steps: Iterator[int]) -> Iterator[Term]:
    """Values of x at which left = right."""
    if x in right.free:
        left, right = (s.SUB(left, right), _ZERO) if x in left.free else (right, left)
    if uncast(left) is x:
        yield right
        return
    holders = [k for k, arg in enumerate(left.args) if x in arg.free]
    if next(steps, None) is None or not is_plain(left) or left.symbol in _OPAQUE:
        return
    if left.symbol is s.TO_REAL:
        yield from _solve(x, left.args[0], right, steps)
    elif len(holders) == 1:
        inner, other = left.args[holders[0]], left.args[-1 - holders[0]]
        for value in _inverses(left, holders[0] == 0, coerce(other, REAL), right):
            yield from _solve(x, coerce(inner, REAL), value, steps)
    elif left.symbol in (s.MIN, s.MAX) or (left.symbol in (s.MUL, s.DIV) and right is _ZERO):
        for arg in left.args:
            yield from _solve(x, arg, right, steps)
    elif coefficients := _quadratic(x, s.SUB(left, right)):
        yield from _roots(coefficients)


def _inverses(term: Term, is_first: bool, other: Term, value: Term) -> list[Term]:
    """What the first or last argument must be, for `term` to equal `value`."""
    symbol = term.symbol
    if symbol is s.ADD:
        return [s.SUB(value, other)]
    if symbol is s.SUB:
        return [s.ADD(value, other) if is_first else s.SUB(other, value)]
    if symbol in (s.MUL, s.DIV, s.SQRT, s.ABS) and value is _ZERO:
        return [_ZERO]
    if symbol is s.MUL:
        return [s.DIV(value, other)]
    if symbol is s.DIV:
        return [s.MUL(value, other) if is_first else s.DIV(other, value)]
    if symbol is s.POW and not is_first:
        return [s.DIV(s.LN(value), s.LN(other))]
    if symbol is s.POW:
        root = s.POW(s.ABS(value), s.DIV(_ONE, other))
        return [_ZERO] if value is _ZERO else [root, s.NEG(root)]
    if symbol in (s.COSH, s.SINH):
        shift = _ONE if symbol is s.SINH else num(-1)
        root = s.LN(s.ADD(value, s.SQRT(s.ADD(s.MUL(value, value), shift))))
        return [root] if symbol is s.SINH else [root, s.NEG(root)]
    simple = {
        s.NEG: [s.NEG(value)],
        s.SQRT: [s.MUL(value, value)],
        s.LN: [s.EXP(value)],
        s.EXP: [] if value is _ZERO else [s.LN(value)],
        s.ABS: [value, s.NEG(value)],
        s.TANH: [s.DIV(s.LN(s.DIV(s.ADD(_ONE, value), s.SUB(_ONE, value))), _TWO)],
        s.FLOOR: [value, s.ADD(value, _ONE)],
        s.CEIL: [value, s.SUB(value, _ONE)],
    }
    assert symbol is not None
    return simple.get(symbol, [value] if symbol in (s.MIN, s.MAX) else [])


def _quadratic(x: Var, term: Term) -> list[Term]:
    """The coefficients, from the constant up, if the degree in x is at most 2. Else none."""
    if sum(x in t.free and is_plain(t) for t in subterms(term)) > _MOST_OCCURRENCES:
        return []
    return _coefficients(x, term)


def _coefficients(x: Var, term: Term) -> list[Term]:
    if x not in term.free:
        return [term]
    if uncast(term) is x:
        return [_ZERO, _ONE]
    if is_call(term, s.POW) and term.args[1] is _TWO:
        term = s.MUL(term.args[0], term.args[0])
    if term.sort is INT or term.symbol not in (s.ADD, s.SUB, s.MUL, s.DIV, s.NEG):
        return []
    a, b = _coefficients(x, term.args[0]), _coefficients(x, term.args[-1])
    if not (a and b):
        return []
    if term.symbol is s.NEG:
        return [s.NEG(c) for c in a]
    if term.symbol is s.DIV:
        return [s.DIV(c, b[0]) for c in a] if len(b) == 1 else []
    if term.symbol is s.MUL:
        product: list[Term] = [_ZERO] * (len(a) + len(b) - 1)
        for i, c in enumerate(a):
            for j, d in enumerate(b):
                product[i + j] = s.ADD(product[i + j], s.MUL(c, d))
        return product if len(product) <= 3 else []
    padded = zip([*a, _ZERO, _ZERO], [*b, _ZERO, _ZERO], range(max(len(a), len(b))), strict=False)
    return [term.symbol(c, d) for c, d, _ in padded]


def _roots(coefficients: list[Term]) -> list[Term]:
    if len(coefficients) == 2:
        return [s.NEG(s.DIV(*coefficients))]
    c, b, a = coefficients
    spread = s.SQRT(s.SUB(s.MUL(b, b), s.MUL(num(4), s.MUL(a, c))))
    half: Num = num(Fraction(-1, 2))
    return [s.DIV(s.MUL(half, top), a) for top in (s.ADD(b, spread), s.SUB(b, spread), b)]
