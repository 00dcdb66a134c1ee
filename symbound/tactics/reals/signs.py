"""The analysis of signs that proves: what can be read off a term, given its region's records.

moves/intervals.py proves ranges. numeric/ranges.py finds both without a proof.
"""

from collections.abc import Callable
from functools import cache
from itertools import product

from symbound.kernel import balls, rules
from symbound.kernel import symbols as s
from symbound.kernel.arithmetic import Method
from symbound.kernel.polynomials import natural_exponent, ring
from symbound.kernel.rules import Theorem
from symbound.kernel.sorts import REAL
from symbound.kernel.terms import Num, Symbol, Term, fresh, num
from symbound.tactics import logic
from symbound.tactics.reals.region import Region, Signs
from symbound.terms.shapes import TRUE, ZERO

POSITIVE, NEGATIVE, NULL = frozenset([1]), frozenset([-1]), frozenset([0])
NON_NEGATIVE, NON_POSITIVE, NON_ZERO = POSITIVE | NULL, NEGATIVE | NULL, POSITIVE | NEGATIVE
ANY = NON_ZERO | NULL

_CLAIMS: dict[Signs, Callable[[Term], Term]] = {
    POSITIVE: lambda t: s.LT(ZERO, t),
    NEGATIVE: lambda t: s.LT(t, ZERO),
    NULL: lambda t: s.EQ(t, ZERO),
    NON_NEGATIVE: lambda t: s.LE(ZERO, t),
    NON_POSITIVE: lambda t: s.LE(t, ZERO),
    NON_ZERO: lambda t: s.NOT(s.EQ(t, ZERO)),
    ANY: lambda _: TRUE,
}
_X, _Y = fresh("x", REAL), fresh("y", REAL)
_Steps = tuple[tuple[Term, Signs], ...]


def claim(term: Term, signs: Signs) -> Term:
    return _CLAIMS[signs](term)


def read(formula: Term) -> tuple[Term, Signs] | None:
    """The inverse of `claim`."""
    comparison = formula.args[0] if formula.symbol is s.NOT else formula
    if ZERO not in comparison.args or len(comparison.args) != 2:
        return None
    term = comparison.args[comparison.args[0] is ZERO]
    fitting = (signs for signs in _CLAIMS if term.sort is REAL and claim(term, signs) is formula)
    return next(((term, signs) for signs in fitting), None)


def times(first: Signs, second: Signs) -> Signs:
    return frozenset(a * b for a, b in product(first, second))


def record(region: Region, term: Term, signs: Signs, theorem: Theorem) -> None:
    known, proof = region.signs.get(term, (ANY, theorem))
    if signs < known:
        region.signs[term] = signs, theorem
    elif signs & known and not known <= signs:
        both = logic.follows(claim(term, signs & known), theorem, proof)
        region.signs[term] = signs & known, both


def evident(region: Region, term: Term, wanted: Signs) -> Theorem | None:
    """That the term has one of the wanted signs, if its shape and the records show it."""
    found = apparent(region, term)
    if not found <= wanted:
        return None
    theorem = _justify(region, term)
    if found == wanted:
        return theorem
    return logic.detach(_law(((_X, found), (_X, wanted)), term), theorem)


def apparent(region: Region, term: Term) -> Signs:
    """The signs that `evident` can show, found without the cost of a proof."""
    known = region.signs.get(term, (ANY,))[0]
    if len(known) == 1:
        return known
    shape = _from_parts(region, term)
    return shape if shape < known else known


def _from_parts(region: Region, term: Term) -> Signs:
    symbol = term.symbol
    if isinstance(term, Num):
        return frozenset([(term.value > 0) - (term.value < 0)])
    if symbol is s.EXP or symbol is s.PI:
        return POSITIVE
    if symbol is s.ABS:
        return NON_NEGATIVE
    if symbol not in (s.ADD, s.SUB, s.MUL, s.DIV, s.NEG, s.POW, s.SQRT):
        return ANY
    first = apparent(region, term.args[0])
    if symbol is s.SQRT:
        return first if first in (POSITIVE, NON_NEGATIVE) else ANY
    if symbol is s.POW:
        n = natural_exponent(term)
        if n is None or n > 64:
            return POSITIVE if first == POSITIVE else ANY
        return frozenset(a**n for a in first)
    if first == ANY and symbol is not s.MUL:
        return ANY
    return _combined(symbol, first, apparent(region, term.args[-1]))


@cache
def _combined(symbol: Symbol, first: Signs, second: Signs) -> Signs:
    if symbol is s.NEG:
        return times(first, NEGATIVE)
    if symbol is s.MUL or symbol is s.DIV:
        return ANY if symbol is s.DIV and 0 in second else times(first, second)
    second = times(second, NEGATIVE) if symbol is s.SUB else second
    if -1 in times(first, second):
        return ANY
    return frozenset(a or b for a, b in product(first, second))


def _justify(region: Region, term: Term) -> Theorem:
    signs = apparent(region, term)
    if signs == ANY:
        return logic.truth()
    if term not in region.signs or region.signs[term][0] != signs:
        region.signs[term] = signs, _by_shape(region, term, signs)
    return region.signs[term][1]


def _by_shape(region: Region, term: Term, signs: Signs) -> Theorem:
    symbol, args, wanted = term.symbol, term.args, claim(term, signs)
    if not args:
        return balls.compare(wanted) or logic.follows(wanted)
    if symbol is s.EXP:
        return region.law("exp_pos", *args)
    if symbol is s.ABS:
        return logic.follows(wanted, region.law("abs_def", *args))
    first, first_signs = _justify(region, args[0]), apparent(region, args[0])
    if symbol is s.SQRT and signs == POSITIVE:
        return logic.detach(region.law("sqrt_pos", *args), first)
    if symbol is s.SQRT:
        return logic.split(logic.detach(region.law("sqrt_def", *args), first))[0]
    if symbol is s.POW:
        n = natural_exponent(term)
        if n is None or n > 64:
            return logic.detach(region.law("pow_pos", *args), first)
        steps = (_X, first_signs), (s.POW(_X, num(n)), signs)
        return logic.detach(_law(steps, args[0]), first)
    assert symbol is not None
    whole = symbol(_X) if symbol is s.NEG else symbol(_X, _Y)
    law = _law(((_X, first_signs), (_Y, apparent(region, args[-1])), (whole, signs)), *args)
    return logic.detach(law, first, _justify(region, args[-1]))


def _law(steps: _Steps, *values: Term) -> Theorem:
    """That the signs of the last term follow from those of the others, at values for x and y."""
    return rules.instantiate(_general_law(steps), {_X: values[0], _Y: values[-1]})


@cache
def _general_law(steps: _Steps) -> Theorem:
    *premises, conclusion = (claim(*step) for step in steps)
    return logic.follows(s.implies(premises, conclusion), method=Method.NONLINEAR)


def flipped(theorem: Theorem, term: Term, signs: Signs, opposite: Term) -> Theorem:
    """From the signs of a polynomial to those of its opposite."""
    other = times(signs, NEGATIVE)
    negative = logic.detach(_law(((_X, signs), (s.NEG(_X), other)), term), theorem)
    return transported(negative, ring(s.NEG(term), opposite), other)


def transported(theorem: Theorem, equation: Theorem, signs: Signs) -> Theorem:
    """From the signs of an equation's left side to those of its right side."""
    shape = s.lambdas([_X], claim(_X, signs))
    return rules.convert(rules.congruence(shape, [equation]), theorem)


def cancelled(theorem: Theorem, whole: Signs, factor: Theorem, first: Signs) -> Theorem:
    """From the signs of `x * y`, and the one sign of x, to those of y."""
    found = read(theorem.claim)
    assert found is not None
    steps = (s.MUL(_X, _Y), whole), (_X, first), (_Y, times(whole, first))
    return logic.detach(_law(steps, *found[0].args), theorem, factor)
