"""A normal form as a person would write it, for messages. Nothing is proved about it."""

from functools import reduce

from symbound.kernel import symbols as s
from symbound.kernel.polynomials import Monomial, Rational, TooLargeError, expand
from symbound.kernel.sorts import REAL
from symbound.kernel.terms import Lam, Term, lam, num
from symbound.terms import algebra
from symbound.terms.shapes import ONE, fresh_argument, is_inverse, is_ring


def readable(term: Term) -> Term:
    """`-1*x + 0.5*(y*(1/m))` becomes `y/(2*m) - x`. Other arithmetic stays as it was written."""
    if isinstance(term, Lam):
        x = fresh_argument(term)
        return lam(x, readable(term(x)))
    if not _is_multiplied_out(term):
        return term.head(*map(readable, term.args))
    polynomial = expand(term)
    first, *others = sorted(algebra.monomials(polynomial), key=lambda m: polynomial[m] < 0)
    total = _fraction(first, polynomial[first])
    total = s.NEG(total) if polynomial[first] < 0 else total
    for monomial in others:
        operation = s.SUB if polynomial[monomial] < 0 else s.ADD
        total = operation(total, _fraction(monomial, polynomial[monomial]))
    return total


def _is_multiplied_out(term: Term) -> bool:
    try:
        is_arithmetic = is_ring(term) and term.sort is REAL and term.symbol is not s.TO_REAL
        return is_arithmetic and algebra.to_term(expand(term)) is term
    except TooLargeError:
        return False


def _fraction(monomial: Monomial, coefficient: Rational) -> Term:
    above: list[Term] = [num(abs(coefficient.numerator))]
    below: list[Term] = [num(coefficient.denominator)]
    for atom, exponent in algebra.factors(monomial):
        base = algebra.as_real(readable(atom.args[1] if is_inverse(atom) else atom))
        (below if is_inverse(atom) else above).append(
            s.POW(base, num(exponent)) if exponent > 1 else base
        )
    top, bottom = (
        reduce(s.MUL, [t for t in side if t is not ONE] or [ONE]) for side in (above, below)
    )
    return top if bottom is ONE else s.DIV(top, bottom)
