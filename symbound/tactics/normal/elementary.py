"""Normal forms of `exp`, `ln`, `sqrt` and powers that no single rewrite rule can state."""

from fractions import Fraction
from math import isqrt

from symbound.kernel import symbols as s
from symbound.kernel.polynomials import MAX_DEGREE, add, expand
from symbound.kernel.rules import Theorem
from symbound.kernel.terms import Num, Term, num
from symbound.tactics.context import Context
from symbound.tactics.normal.products import starting_at
from symbound.terms import algebra

_LARGEST_PRIME_TRIED = 200


def simplify(context: Context, term: Term) -> Theorem | None:
    if term.symbol is s.EXP:
        return _take_out_logarithm(context, term)
    number = term.args[-1]
    if not isinstance(number, Num):
        return None
    if term.symbol is s.LN:
        return _factorise(context, term, number.value)
    if term.symbol is s.SQRT and number.value >= 0:
        root = Fraction(isqrt(number.value.numerator), isqrt(number.value.denominator))
        if root * root == number.value:
            law = context.settle(context.lemmas.instance("sqrt_of_sq", num(root)), 1)
            return law and starting_at(term, law)
    return None


def _take_out_logarithm(context: Context, term: Term) -> Theorem | None:
    """`exp(a + ln(x))` is `x * exp(a)`, and so on for whole and half multiples of `ln(x)`."""
    exponent = expand(term.args[0])
    for monomial in algebra.monomials(exponent):
        multiple = exponent[monomial]
        if len(monomial) != 1 or multiple.denominator > 2 or algebra.size(multiple) > MAX_DEGREE:
            continue
        ((atom, power),) = monomial
        if atom.symbol is not s.LN or power != 1:
            continue
        name, share = ("exp_add_ln", Fraction(1)) if multiple > 0 else ("exp_sub_ln", Fraction(-1))
        if multiple.denominator == 2:
            name, share = "exp_add_half_ln", Fraction(1, 2)
        rest = algebra.to_term(add(exponent, {monomial: -share}))
        if law := context.settle(context.lemmas.instance(name, rest, *atom.args), 1):
            return starting_at(term, law)
    return None


def _factorise(context: Context, term: Term, value: Fraction) -> Theorem | None:
    """`ln(12/5)` is `2*ln(2) + ln(3) - ln(5)`, one factor at a time."""
    if value <= 0 or max(value.numerator, value.denominator) > 10**40:
        return None
    name, first, second = "ln_div", value.numerator, value.denominator
    if second == 1:
        primes = range(2, min(isqrt(first), _LARGEST_PRIME_TRIED) + 1)
        prime = next((p for p in primes if first % p == 0), None)
        if prime is None:
            return None
        name, first, second = "ln_mul", prime, first // prime
    law = context.settle(context.lemmas.instance(name, num(first), num(second)), 2)
    return law and starting_at(term, law)
