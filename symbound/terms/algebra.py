"""Polynomials in atoms: back to terms, and dividing them. None of this proves anything."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import reduce

from symbound.kernel import symbols as s
from symbound.kernel.polynomials import UNIT, Monomial, Polynomial, Rational, add, expand
from symbound.kernel.sorts import INT, REAL, Sort
from symbound.kernel.terms import Term, num
from symbound.terms.shapes import ONE, is_inverse, order


def factors(monomial: Monomial) -> list[tuple[Term, int]]:
    return sorted(monomial, key=lambda factor: order(factor[0]))


def monomials(polynomial: Polynomial) -> list[Monomial]:
    """In the order of the normal form, the constant last."""
    if len(polynomial) < 2:
        return list(polynomial)
    return sorted(polynomial, key=lambda m: (not m, [(order(a), n) for a, n in factors(m)]))


def to_term(polynomial: Polynomial, sort: Sort = REAL) -> Term:
    parts = [monomial_term(m, polynomial[m], sort) for m in monomials(polynomial)]
    return _balanced_sum(parts) if parts else num(0, sort)


def _balanced_sum(parts: list[Term]) -> Term:
    # A long sum nested to one side would overflow the stack of every recursive walk.
    if len(parts) <= 16:
        return reduce(s.ADD, parts)
    return s.ADD(_balanced_sum(parts[: len(parts) // 2]), _balanced_sum(parts[len(parts) // 2 :]))


def monomial_term(monomial: Monomial, coefficient: Rational = 1, sort: Sort = REAL) -> Term:
    parts: list[Term] = []
    for atom, exponent in factors(monomial):
        base = atom if atom.sort is sort else s.TO_REAL(atom)
        parts += (
            [s.POW(base, num(exponent))] if exponent > 1 and sort is REAL else [base] * exponent
        )
    if not parts:
        return num(coefficient, sort)
    product = reduce(s.MUL, parts)
    return product if coefficient == 1 else s.MUL(num(coefficient, sort), product)


def is_integral(polynomial: Polynomial) -> bool:
    return all(
        c.denominator == 1 and all(atom.sort is INT for atom, _ in m) for m, c in polynomial.items()
    )


def slack(comparison: Term) -> Polynomial:
    """The right side less the left."""
    return add(expand(comparison.args[1]), expand(comparison.args[0]), -1)


def value(polynomial: Polynomial) -> Rational | None:
    """Its value, if it is a constant."""
    return polynomial.get(UNIT, 0) if polynomial.keys() <= {UNIT} else None


def size(coefficient: Rational) -> Rational:
    return coefficient if coefficient >= 0 else -coefficient


def atoms_of(polynomial: Polynomial) -> list[Term]:
    return sorted({atom for monomial in polynomial for atom, _ in monomial}, key=order)


def quotient(monomial: Monomial, divisor: Monomial) -> Monomial | None:
    exponents = dict(monomial)
    for atom, exponent in divisor:
        exponents[atom] = exponents.get(atom, 0) - exponent
        if exponents[atom] < 0:
            return None
    return frozenset(factor for factor in exponents.items() if factor[1])


def divide(polynomial: Polynomial, divisor: Monomial) -> tuple[Polynomial, Polynomial]:
    """The quotient, and the terms that `divisor` does not divide."""
    whole, remainder = {}, {}
    for monomial, coefficient in polynomial.items():
        rest = quotient(monomial, divisor)
        if rest is None:
            remainder[monomial] = coefficient
        else:
            whole[rest] = coefficient
    return whole, remainder


def linear_in(polynomial: Polynomial, atom: Term) -> tuple[Polynomial, Polynomial] | None:
    """The c and r with `polynomial = c * atom + r`, if the atom is in neither."""
    coefficient, rest = divide(polynomial, frozenset([(atom, 1)]))
    if not coefficient or any(atom is factor for m in coefficient for factor, _ in m):
        return None
    return coefficient, rest


def over(polynomial: Polynomial, monomial: Monomial, coefficient: Rational = 1) -> Polynomial:
    """`polynomial / (coefficient * monomial)`, cancelling as if nothing were zero."""
    result: Polynomial = {}
    for term, c in polynomial.items():
        exponents = dict(term)
        for atom, exponent in monomial:
            cancelled = min(exponent, exponents.get(atom, 0))
            exponents[atom] = exponents.get(atom, 0) - cancelled
            inverse = _inverse_atom(atom)
            exponents[inverse] = exponents.get(inverse, 0) + exponent - cancelled
        part = frozenset(factor for factor in exponents.items() if factor[1])
        result = add(result, {part: Fraction(c) / coefficient})
    return result


def _inverse_atom(atom: Term) -> Term:
    if is_inverse(atom):
        return atom.args[1].args[0] if atom.args[1].symbol is s.TO_REAL else atom.args[1]
    return s.DIV(ONE, atom if atom.sort is REAL else s.TO_REAL(atom))


def common_factor(terms: Iterable[Monomial]) -> Monomial:
    first, *others = [dict(monomial) for monomial in terms]
    least = {atom: min([n, *(other.get(atom, 0) for other in others)]) for atom, n in first.items()}
    return frozenset(factor for factor in least.items() if factor[1])


def group(polynomial: Polynomial, varies: Callable[[Term], bool]) -> dict[Monomial, Polynomial]:
    """The polynomial as one in the atoms that vary, with the others in its coefficients."""
    groups: dict[Monomial, dict[Monomial, Rational]] = {}
    for monomial in monomials(polynomial):
        varying = frozenset(factor for factor in monomial if varies(factor[0]))
        groups.setdefault(varying, {})[monomial - varying] = polynomial[monomial]
    return dict(groups)


def by_degree(polynomial: Polynomial, atom: Term) -> dict[int, Polynomial]:
    """The coefficient of each power of the atom."""
    groups = group(polynomial, lambda other: other is atom)
    return {sum(n for _, n in monomial): part for monomial, part in groups.items()}


def as_real(term: Term) -> Term:
    return term if term.sort is REAL else s.TO_REAL(term)
