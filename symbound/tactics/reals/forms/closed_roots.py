"""Closed forms for where a term vanishes. They are guesses: some are undefined, some missing."""

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache, reduce

from symbound.kernel import symbols as s
from symbound.kernel.polynomials import UNIT, Monomial, Polynomial, TooLargeError, expand
from symbound.kernel.sorts import REAL
from symbound.kernel.terms import Num, Term, fresh, num
from symbound.tactics.reals.forms.quotients import product, quotient
from symbound.terms import algebra
from symbound.terms.shapes import ONE, ZERO, atoms, replace

_ROOT = fresh("root", REAL)
_HIGHEST_POWER = 6


def mentions(term: Term, atom: Term) -> bool:
    return atom in term.free or (atom.free <= term.free and atom in atoms(term))


@lru_cache(maxsize=4096)
def roots(term: Term, atom: Term) -> list[Term]:
    """Values of the atom, none of which mentions it."""
    try:
        factors = [f for f, _ in quotient(term).numerator if mentions(f, atom)]
        return list(dict.fromkeys(root for f in factors for root in _solve(f, atom)))
    except TooLargeError:
        return []


def _solve(factor: Term, atom: Term) -> Iterator[Term]:
    groups = algebra.group(expand(factor), lambda a: mentions(a, atom))
    varying = list(dict.fromkeys(a for monomial in groups for a, _ in algebra.factors(monomial)))
    radical = s.SQRT(algebra.as_real(atom))
    if len(varying) == 1:
        by_degree = {sum(n for _, n in m): algebra.to_term(c) for m, c in groups.items()}
        for value in _polynomial_roots(by_degree):
            yield from _invert(varying[0], value, atom)
    elif set(varying) == {atom, radical}:
        square = replace(replace(factor, radical, _ROOT), radical.args[0], s.MUL(_ROOT, _ROOT))
        yield from (s.POW(value, num(2)) for value in roots(square, _ROOT))
    elif all(a.symbol is s.EXP for a in varying) and len(groups) == 2:
        (first, a), (second, b) = groups.items()
        ratio = s.DIV(s.NEG(algebra.to_term(b)), algebra.to_term(a))
        yield from roots(s.SUB(s.SUB(_exponent(first), _exponent(second)), s.LN(ratio)), atom)
    elif all(a.symbol is s.LN for a in varying):
        yield from _merge_logarithms(groups, atom)


def _polynomial_roots(by_degree: dict[int, Term]) -> list[Term]:
    degree, constant = max(by_degree), by_degree.get(0, ZERO)
    if by_degree.keys() <= {0, degree}:
        power = quotient(s.DIV(s.NEG(constant), by_degree[degree])).term
        if degree == 1:
            return [power]
        root = s.SQRT(power) if degree == 2 else s.POW(power, num(Fraction(1, degree)))
        return [root] if degree % 2 else [root, s.NEG(root)]
    if degree > 2:
        return []
    a, b = by_degree[2], by_degree[1]
    radical = s.SQRT(s.SUB(s.MUL(b, b), s.MUL(num(4), s.MUL(a, constant))))
    return [s.DIV(s.SUB(r, b), s.MUL(num(2), a)) for r in (radical, s.NEG(radical))]


def _invert(outer: Term, value: Term, atom: Term) -> list[Term]:
    if outer is atom:
        return [value]
    value = quotient(value).term
    inverses = {
        s.LN: [ONE if value is ZERO else s.EXP(value)],
        s.EXP: [ZERO if value is ONE else s.LN(value)],
        s.SQRT: [s.POW(value, num(2))],
        s.ABS: [value, s.NEG(value)],
    }
    inner = inverses.get(outer.symbol, []) if outer.symbol else []
    return [root for each in inner for root in roots(s.SUB(outer.args[0], each), atom)]


def _exponent(exponentials: Monomial) -> Term:
    parts = [s.MUL(num(n), a.args[0]) for a, n in algebra.factors(exponentials)]
    return reduce(s.ADD, parts) if parts else ZERO


def _merge_logarithms(groups: dict[Monomial, Polynomial], atom: Term) -> list[Term]:
    """`c * (ln(u) - 2*ln(v)) + b` vanishes where `u/v^2` is `exp(-b/c)`."""
    terms = {m: algebra.to_term(c) for m, c in groups.items() if m}
    unit, powers = next(iter(terms.values())), []
    for monomial, coefficient in terms.items():
        ratio = quotient(s.DIV(coefficient, unit)).term
        (logarithm, n), *others = monomial
        if others or n != 1 or not isinstance(ratio, Num) or ratio.value.denominator != 1:
            return []
        if abs(ratio.value) > _HIGHEST_POWER:
            return []
        powers.append((logarithm.args[0], int(ratio.value)))
    rest = algebra.to_term(groups.get(UNIT, {}))
    value = s.EXP(s.DIV(s.NEG(rest), unit)) if UNIT in groups else num(1)
    return roots(s.SUB(product(powers), value), atom)
