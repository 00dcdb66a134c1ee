"""Choosing a free parameter. Any admissible choice gives a true bound, so none is trusted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from typing import Any

from symbound.bounds import typical
from symbound.bounds.enclosures import Numbers
from symbound.kernel import symbols as s
from symbound.kernel.sorts import INT
from symbound.kernel.terms import Term, Var, num, substitute
from symbound.terms import algebra, folding
from symbound.terms.shapes import ZERO

_SHARES = tuple(map(Fraction, ("1/2", "1/3", "2/3", "1/4", "3/4", "1/5", "4/5", "1/10", "9/10")))


@dataclass(frozen=True)
class Choice:
    value: Term
    reason: str
    needs: tuple[Term, ...] = ()  # for the value to be defined


def choose(x: Var, formula: Term, conditions: Sequence[Term]) -> Choice | None:
    """Choose the x that makes the formula least at typical values of the other constants.

    It tries the stationary points, the ends of x's range, and some simple shares of that range.
    """
    at = typical.points(formula.free, conditions)
    own = [c for c in conditions if x in c.free]
    numbers = Numbers()

    def rank(choice: Choice) -> tuple[int, float]:
        needs = [*choice.needs, *(substitute(c, {x: choice.value}) for c in own)]
        admitted = [p for p in at if all(numbers.holds(c, p) or _is_tie(c) for c in needs)]
        value = typical.typical(substitute(formula, {x: choice.value}), admitted)
        current = typical.typical(formula, admitted)
        is_worse = value > current + 1e-9 * abs(current) and choice.reason.startswith("where")
        return (not admitted or value == float("inf") or is_worse), value - current

    ranked = [(rank(choice), choice) for choice in _candidates(x, formula, own)]
    usable = [(round(score, 12), choice) for (is_bad, score), choice in ranked if not is_bad]
    return min(usable, key=lambda pair: pair[0])[1] if usable else None


def _is_tie(condition: Term) -> bool:
    return condition.symbol is s.LE and not algebra.slack(condition)


def _candidates(x: Var, formula: Term, conditions: Sequence[Term]) -> Iterator[Choice]:
    for root in _stationary(x, formula):
        needs = tuple(dict.fromkeys(s.LT(ZERO, t) for t in _must_be_positive(root)))
        if x.sort is INT:
            yield Choice(s.CEIL(root), "the stationary point, rounded up", needs)
        else:
            yield Choice(root, "where the derivative is zero", needs)
    ends = [end for condition in conditions if (end := limit(x, condition))]
    for value, _, is_strict in ends:
        closed = folding.as_integer(value) if x.sort is INT else value
        if closed and not is_strict:
            yield Choice(closed, "the end of its range")
    lows, highs = ([value for value, is_low, _ in ends if is_low == side] for side in (True, False))
    for low, high, share in product(lows, highs, _SHARES if x.sort is not INT else ()):
        between = s.ADD(s.MUL(num(1 - share), low), s.MUL(num(share), high))
        reason = "the best of some simple fractions at typical constants, not the exact minimum"
        yield Choice(_readable(between), reason)


def limit(x: Var, condition: Term) -> tuple[Term, bool, bool] | None:
    """Read a condition as a limit on x: the limit, whether it is a lower one, and if strict."""
    if condition.symbol not in (s.LE, s.LT):
        return None
    parts = algebra.linear_in(algebra.slack(condition), x)
    slope = parts and algebra.value(parts[0])
    if not (parts and slope):
        return None
    value = algebra.to_term({m: -Fraction(c) / slope for m, c in parts[1].items()})
    return None if x in value.free else (_readable(value), slope > 0, condition.symbol is s.LT)


def _readable(term: Term) -> Term:
    if not term.args:
        return term
    from symbound.readers.sympy_bridge import Bridge

    bridge = Bridge()
    return bridge.to_term(bridge.to_sympy(term))


def _stationary(x: Var, formula: Term) -> Iterator[Term]:
    """The zeros of the derivative that have a formula. SymPy's own `solve` can run for ever."""
    import sympy

    from symbound.readers.sympy_bridge import Bridge, UnreadableError

    bridge = Bridge()
    unknown, root = bridge.to_sympy(x), sympy.Dummy(positive=True)
    slope = sympy.diff(bridge.to_sympy(formula), unknown)
    for inner in (root, root**2, sympy.log(root)):
        top = sympy.numer(sympy.together(slope.subs(unknown, inner)))
        # Factors such as an exponential are never zero.
        parts = (f.as_poly(root) for f in sympy.Mul.make_args(sympy.factor_terms(top)))
        polynomial = next((p for p in parts if p is not None and len(p.terms()) > 1), None)
        if polynomial is None or (polynomial.degree() > 2 and len(polynomial.terms()) > 2):
            continue
        for found in _roots(polynomial):
            try:
                yield bridge.to_term(sympy.factor_terms(inner.subs(root, found)))
            except UnreadableError:
                continue
        return


def _roots(polynomial: Any) -> list[Any]:
    import sympy

    terms = polynomial.terms()
    if len(terms) == 2:
        ((high,), a), ((low,), b) = terms
        return [sympy.factor(-b / a) ** sympy.Rational(1, high - low)]
    return list(sympy.roots(polynomial))


def _must_be_positive(term: Term) -> Iterator[Term]:
    """The factors of its denominators and of what is under its roots."""
    for arg in term.args:
        yield from _must_be_positive(arg)
    if term.symbol in (s.DIV, s.SQRT, s.LN):
        yield from factors(term.args[-1])


def factors(term: Term) -> Iterator[Term]:
    """The factors of a term that are not mere numbers. It is positive if they are."""
    if term.symbol in (s.MUL, s.DIV, s.SQRT, s.POW):
        for arg in term.args[: 1 if term.symbol is s.POW else 2]:
            yield from factors(arg)
    elif term.free:
        yield term
