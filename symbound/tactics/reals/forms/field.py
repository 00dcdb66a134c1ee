"""Proving identities between quotients, by clearing divisors, roots and exponentials in turn."""

from symbound.kernel import rules
from symbound.kernel import symbols as s
from symbound.kernel.polynomials import MAX_DEGREE, Polynomial, add, atom, expand, multiply, ring
from symbound.kernel.rules import Theorem
from symbound.kernel.sorts import REAL
from symbound.kernel.terms import Term, num
from symbound.tactics import logic
from symbound.tactics.reals.region import Region, StuckError
from symbound.terms import algebra
from symbound.terms.quotients import exponential_units, scaled, size, unscaled
from symbound.terms.shapes import ONE, ZERO, is_inverse, order

_CANCEL = logic.schema(
    REAL, lambda x: s.IMPLIES(s.NOT(s.EQ(x, ZERO)), s.EQ(s.MUL(x, s.DIV(ONE, x)), ONE))
)


def settle(region: Region, theorem: Theorem) -> Theorem:
    """Prove the promised identities that the theorem rests on."""
    for identity in sorted(theorem.hypotheses & region.promised, key=order):
        proof = region.memo(("identity", identity), lambda: _identity(region, *identity.args))  # noqa: B023
        theorem = logic.cut(proof, theorem)
    return theorem


def _identity(region: Region, left: Term, right: Term) -> Theorem:
    if expand(left) == expand(right):
        return ring(left, right)
    zero = _vanishes(region, s.SUB(left, right))
    return _rearranged(rules.congruence(s.ADD(right), [zero]), left, right)


def _rearranged(equation: Theorem, left: Term, right: Term) -> Theorem:
    """The equation, with each side written as another term for the same polynomial."""
    there, back = ring(left, equation.claim.args[0]), ring(logic.right(equation), right)
    return rules.transitivity(rules.transitivity(there, equation), back)


def _vanishes(region: Region, term: Term) -> Theorem:
    """`term = 0`. It is `scale * rest + cofactor * (l - r)`, where `l = r`, and `rest` vanishes."""
    polynomial = expand(term)
    if not polynomial:
        return ring(term, ZERO)
    region.context.session.spend(0.2 + len(polynomial) / 40)
    atoms = sorted(algebra.atoms_of(polynomial), key=size, reverse=True)
    if inverse := next(filter(is_inverse, atoms), None):
        nonzero = region.require(s.NOT(s.EQ(inverse.args[1], ZERO)))
        relation = logic.detach(_CANCEL(inverse.args[1]), nonzero)
        scale, rest, cofactor = _clear(polynomial, inverse)
    else:
        relation = _relation(region, polynomial, atoms)
        scale, (rest, cofactor) = ONE, _reduce(polynomial, relation.claim)
    first = rules.congruence(s.MUL(scale), [_vanishes(region, algebra.to_term(rest))])
    difference = rules.congruence(logic.right(first).head, [algebra.to_term(cofactor), relation])
    total = rules.congruence(s.ADD(ZERO, ZERO).head, [first, difference])
    offset = logic.right(difference)
    whole = rules.congruence(s.SUB(ZERO, ZERO).head, [total, offset])
    return _rearranged(whole, term, ZERO)


def _clear(polynomial: Polynomial, inverse: Term) -> tuple[Term, Polynomial, Polynomial]:
    """With i for `1/d`: the polynomial as `i^n * rest + cofactor * (d*i - 1)`."""
    divisor = expand(inverse.args[1])
    by_degree = algebra.by_degree(polynomial, inverse)
    rest, power = by_degree.get(0, {}), expand(ONE)
    cofactor: Polynomial = {}
    for k in range(1, max(by_degree) + 1):
        cofactor = add(cofactor, multiply(rest, power), -1)
        rest = add(multiply(rest, divisor), by_degree.get(k, {}))
        power = multiply(power, atom(inverse))
    return s.POW(inverse, num(max(by_degree))), rest, cofactor


def _reduce(polynomial: Polynomial, relation: Term) -> tuple[Polynomial, Polynomial]:
    """With the relation's right side for each occurrence of its left, a monomial."""
    (monomial,), replacement = expand(relation.args[0]), expand(relation.args[1])
    cofactor: Polynomial = {}
    while True:
        whole, remainder = algebra.divide(polynomial, monomial)
        if not whole:
            return polynomial, cofactor
        cofactor, polynomial = add(cofactor, whole), add(remainder, multiply(whole, replacement))


def _relation(region: Region, polynomial: Polynomial, atoms: list[Term]) -> Theorem:
    squared = {a for monomial in polynomial for a, n in monomial if n > 1}
    for root in atoms:
        if root.symbol is s.SQRT and root in squared:
            return region.law("sqrt_sq", *root.args, conditions=1)
    for exponential, (unit, n) in exponential_units(atoms, MAX_DEGREE).items():
        if n > 1:
            multiple, rest = unscaled(unit.args[0])
            parts = [scaled(k * multiple, rest) for k in (n // 2, n - n // 2)]
            split = rules.congruence(exponential.head, [ring(exponential.args[0], s.ADD(*parts))])
            return rules.transitivity(split, region.law("exp_add", *parts))
    raise StuckError
