"""Simple forms for what is defined by a recurrence: factorials, binomials, powers and series."""

from symbound.kernel import balls, rules
from symbound.kernel import symbols as s
from symbound.kernel.polynomials import UNIT, add, expand, ring
from symbound.kernel.rules import Theorem
from symbound.kernel.sorts import INT
from symbound.kernel.terms import Num, Term, num
from symbound.numeric.points import Points
from symbound.tactics import logic
from symbound.tactics.normal.products import starting_at
from symbound.tactics.reals.region import Region
from symbound.terms import algebra
from symbound.terms.binders import ACCUMULATIONS
from symbound.terms.shapes import is_ring

_LONGEST_SHIFT = 8
_LARGEST_VALUE = 2**180


def rewrite(region: Region, term: Term) -> Theorem | None:
    """One step on `real(atom)`, where the atom is an integer."""
    (atom,) = term.args
    if tidied := _tidy_parts(region, atom):
        return rules.congruence(term.head, [tidied])
    if not atom.free and (exact := _evaluate(term)):
        return exact
    if atom.symbol is s.FACTORIAL and 0 < abs(shift := _offset(atom.args[0])) <= _LONGEST_SHIFT:
        if shift < 0:
            return region.law("factorial_up", *atom.args, conditions=1)
        law = logic.split(region.law("factorial_def", _plus(atom.args[0], -1), conditions=1))[1]
        return starting_at(term, rules.congruence(term.head, [law]))
    if atom.symbol is not s.BINOMIAL:
        return None
    n, k = atom.args
    if isinstance(k, Num) and 0 <= k.value <= _LONGEST_SHIFT:
        if not k.value:
            return rules.congruence(term.head, [region.law("binomial_zero", n, conditions=1)])
        return starting_at(term, region.law("binomial_down", n, _plus(k, -1), conditions=2))
    if region.side(s.LT(n, k)):
        return rules.congruence(term.head, [region.law("binomial_above", n, k, conditions=3)])
    return None


def rewrite_series(region: Region, term: Term) -> Theorem | None:
    """Take the last term off a sum or a product that ends at `n + 1`, or at a small numeral."""
    if tidied := _tidy_parts(region, term):
        return tidied
    first, last = term.args[0].args
    kind = ACCUMULATIONS[term.symbol].place
    if region.side(s.LT(last, first)):
        law = region.law("series_empty", first, last, term.args[1], conditions=1)
        return logic.split(law)[kind]
    length = algebra.value(expand(s.SUB(last, first)))
    if not 0 < (_offset(last) if length is None else length + 1) <= _LONGEST_SHIFT:
        return None
    law = region.law("sum_last", first, _plus(last, -1), term.args[1], conditions=1)
    return starting_at(term, logic.split(law)[kind])


def shift_power(region: Region, term: Term) -> Theorem | None:
    """`x^(n + 1)` is `x * x^n`, whatever the sign of x."""
    base, exponent = term.args
    if not algebra.is_integral(expand(exponent)) or not 0 < _offset(exponent) <= _LONGEST_SHIFT:
        return None
    return starting_at(term, region.law("pow_step", base, _plus(exponent, -1), conditions=1))


def _offset(term: Term) -> int:
    return 0 if isinstance(term, Num) else int(expand(term).get(UNIT, 0))


def _plus(term: Term, amount: int) -> Term:
    return algebra.to_term(add(expand(term), {UNIT: amount}), INT)


def _tidy_parts(region: Region, term: Term) -> Theorem | None:
    parts = [_tidy(region, arg) for arg in term.args]
    return logic.in_arguments(term.head, term.args, parts)


def _tidy(region: Region, term: Term) -> Theorem | None:
    """An integer multiplied out, with the values that the region gives to its variables."""
    if term.symbol is s.INTERVAL:
        return _tidy_parts(region, term)
    if term.sort is not INT:
        return None
    step = region.equations.get(term)
    if step is None and is_ring(term):
        step = _tidy_parts(region, term)
    current = logic.right(step) if step else term
    final = algebra.to_term(expand(current), INT)
    return None if final is term else logic.then(step, ring(current, final))


def _evaluate(term: Term) -> Theorem | None:
    (ball,) = Points(1, {}).values(term)
    whole = ball.unique_fmpz() if abs(ball) < _LARGEST_VALUE else None
    if whole is None:
        return None
    value = num(int(whole))
    above = balls.compare(s.LT(num(value.value - 1), term))
    below = balls.compare(s.LT(term, num(value.value + 1)))
    return above and below and logic.follows(s.EQ(term, value), above, below)
