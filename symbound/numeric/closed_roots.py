"""Closed forms for where a term vanishes. They are guesses: some are undefined, some missing.

`roots` factorises, so it finds a root however the term is written. `solutions` first undoes the
operations around a variable one by one, so it also gets inside powers, maxima and roundings.
"""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache, reduce

from symbound.kernel import symbols as s
from symbound.kernel.polynomials import UNIT, Monomial, Polynomial, TooLargeError, expand
from symbound.kernel.sorts import REAL
from symbound.kernel.terms import Num, Term, Var, fresh, num, subterms
from symbound.numeric.quick import is_plain, operation
from symbound.terms import algebra
from symbound.terms.constructors import coerce
from symbound.terms.functions import FUNCTIONS
from symbound.terms.quotients import product, quotient
from symbound.terms.shapes import ONE, ZERO, atoms, replace, uncast

_ROOT = fresh("root", REAL)
_OPPOSITES = {s.ADD: s.SUB, s.SUB: s.ADD, s.MUL: s.DIV, s.DIV: s.MUL}
_HIGHEST_POWER = 6
_MOST_STEPS = 40  # in solving one equation; each `abs` doubles the ways to go
_MOST_OCCURRENCES = 40  # of operations above the variable, in an equation that is factorised


def mentions(term: Term, atom: Term) -> bool:
    """Whether the atom occurs in the term, at any depth."""
    return atom in term.free or (atom.free <= term.free and atom in atoms(term))


@lru_cache(maxsize=4096)
def roots(term: Term, atom: Term) -> list[Term]:
    """Values of the atom at which the term is 0. None of them mentions the atom."""
    try:
        factors = [f for f, _ in quotient(term).numerator if mentions(f, atom)]
        return list(dict.fromkeys(root for f in factors for root in _solve(f, atom)))
    except TooLargeError:
        return []


def solutions(left: Term, right: Term, x: Var) -> Iterator[Term]:
    """Values of x at which two real terms meet, or jump past each other, or come closest."""
    steps = iter(range(_MOST_STEPS))

    def solve(left: Term, right: Term) -> Iterator[Term]:
        if x in right.free:
            left, right = (s.SUB(left, right), ZERO) if x in left.free else (right, left)
        if (outer := uncast(left)) is x:
            yield right
            return
        holders = [arg for arg in outer.args if x in arg.free]
        if next(steps, None) is None or not operation(outer):
            return
        is_either = outer.symbol in FUNCTIONS or (outer.symbol in (s.MUL, s.DIV) and right is ZERO)
        if len(holders) == 1 or is_either:
            for inner in holders:
                for value in _preimages(outer, inner, right):
                    yield from solve(coerce(inner, REAL), value)
        elif sum(x in t.free and is_plain(t) for t in subterms(left)) <= _MOST_OCCURRENCES:
            yield from roots(s.SUB(left, right), x)
            yield from _vertex(left, x)

    return solve(left, right)


def _preimages(term: Term, inner: Term, value: Term) -> list[Term]:
    """What one of its arguments must be, for the term to have this value."""
    symbol, is_first = term.symbol, inner is term.args[0]
    other = coerce(term.args[-1 if is_first else 0], REAL)
    if symbol in FUNCTIONS:
        return list(dict.fromkeys(FUNCTIONS[symbol].inverse(value)))
    if symbol is s.POW and not is_first:
        return [s.DIV(s.LN(value), s.LN(other))]
    if value is ZERO and symbol in (s.MUL, s.DIV, s.POW):
        return [value]
    if symbol is s.POW:
        root = s.POW(s.ABS(value), s.DIV(ONE, other))
        return [root, s.NEG(root)]
    if symbol is s.NEG:
        return [s.NEG(value)]
    assert symbol is not None
    is_taken_away = symbol in (s.SUB, s.DIV) and not is_first
    return [symbol(other, value) if is_taken_away else _OPPOSITES[symbol](value, other)]


def _vertex(term: Term, x: Var) -> list[Term]:
    """Where a quadratic in x turns."""
    with suppress(TooLargeError):
        parts = _coefficients(term, x)
        if max(parts, default=0) == 2 and not any(x in c.free for c in parts.values()):
            return [s.DIV(parts.get(1, ZERO), s.MUL(num(-2), parts[2]))]
    return []


def _solve(factor: Term, atom: Term) -> Iterator[Term]:
    groups = algebra.group(expand(factor), lambda a: mentions(a, atom))
    varying = list(dict.fromkeys(a for monomial in groups for a, _ in algebra.factors(monomial)))
    radical = s.SQRT(algebra.as_real(atom))
    if len(varying) == 1:
        for value in _polynomial_roots(_coefficients(factor, varying[0])):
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


def _coefficients(term: Term, atom: Term) -> dict[int, Term]:
    return {n: algebra.to_term(c) for n, c in algebra.by_degree(expand(term), atom).items()}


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
    """Values of the atom at which a function of it has this value, and does not just jump."""
    if outer is atom:
        return [value]
    if outer.symbol not in FUNCTIONS or len(outer.args) > 1 or outer.sort is not REAL:
        return []
    inner = FUNCTIONS[outer.symbol].inverse(quotient(value).term)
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
