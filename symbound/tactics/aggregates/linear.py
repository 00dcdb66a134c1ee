"""Gathering the terms of a polynomial under one `E`, `sum` or integral.

`2 * (E[z ~ D] f(z)) - E[y ~ Q] E[z ~ D] g(y, z)` is `E[z ~ D] (2*f(z) - E[y ~ Q] g(y, z))`,
so it is non-negative if that body is. This is how linearity, monotonicity and the exchange of
independent binders all come without a `by`.
"""

from symbound.kernel import rules
from symbound.kernel import symbols as s
from symbound.kernel.polynomials import Monomial, Polynomial, expand, ring
from symbound.kernel.rules import Theorem
from symbound.kernel.terms import Term, lam
from symbound.tactics import logic
from symbound.tactics.congruence import under_binder
from symbound.tactics.context import Context
from symbound.tactics.normal.factoring_out import binder_of, constant_law, linear_law
from symbound.terms import algebra
from symbound.terms.binders import OVER_ENDS
from symbound.terms.shapes import ZERO, fresh_argument

_LINEAR = (s.EXPECT, s.SUM, *OVER_ENDS)
_EXCHANGE = {
    (s.EXPECT, s.EXPECT): ("E_swap", 2),
    (s.SUM, s.SUM): ("sum_swap", 2),
    (s.EXPECT, s.SUM): ("E_sum", 2),
    (s.SUM, s.EXPECT): ("sum_E", 2),
}


def binders(polynomial: Polynomial) -> list[Term]:
    """The heads with their ranges, such as `E[_ ~ D]`, those that gather most terms first."""
    found = [binder_of(a) for a in algebra.atoms_of(polynomial) if a.symbol in _LINEAR]

    def reach(binder: Term) -> tuple[int, int]:
        gathered = sum(_factor_under(m, binder) is not None for m in polynomial)
        return -gathered, -found.count(binder)

    return sorted(dict.fromkeys(found), key=reach)


def is_homogeneous(term: Term) -> bool:
    """Whether it has several terms, and one binder gathers them all."""
    polynomial = expand(term)
    first = binders(polynomial)[:1] if len(polynomial) > 1 else []
    return any(all(_factor_under(m, binder) for m in polynomial) for binder in first)


def gather(context: Context, polynomial: Polynomial, binder: Term) -> Theorem | None:
    """`polynomial = binder(f)`, for some f."""
    factors = {m: _factor_under(m, binder) for m in algebra.monomials(polynomial)}
    result = _constant(context, {m: c for m, c in polynomial.items() if not factors[m]}, binder)
    for monomial, atom in factors.items():
        if atom is None:
            continue
        lifted = _lift(context, atom, binder)
        if result is None or lifted is None:
            return None
        c = algebra.monomial_term(monomial - {(atom, 1)}, polynomial[monomial])
        law = linear_law(
            context, binder, c, logic.right(lifted).args[-1], logic.right(result).args[-1]
        )
        if law is None:
            return None
        scaled = rules.congruence(s.MUL(c), [lifted])
        total = rules.congruence(logic.right(law).head, [scaled, result])
        result = rules.transitivity(total, rules.symmetry(law))
    whole = algebra.to_term(polynomial)
    return result and rules.transitivity(ring(whole, result.claim.args[0]), result)


def _factor_under(monomial: Monomial, binder: Term) -> Term | None:
    return next((a for a, n in algebra.factors(monomial) if n == 1 and _holds(a, binder)), None)


def _holds(atom: Term, binder: Term) -> bool:
    """Whether `binder` is the atom's own, or can be moved out to the front of it."""
    if atom.symbol not in _LINEAR:
        return False
    if binder_of(atom) is binder:
        return True
    if (atom.symbol, binder.symbol) not in _EXCHANGE:
        return False
    body = expand(atom.args[1](fresh_argument(atom.args[1])))
    return any(_factor_under(monomial, binder) for monomial in body)


def _constant(context: Context, polynomial: Polynomial, binder: Term) -> Theorem | None:
    """`polynomial = binder(fun x => c)`: under a sum, c is its share for one term."""
    whole = share = algebra.to_term(polynomial)
    if binder.symbol in (s.SUM, s.INTEGRAL) and polynomial:
        is_sum = binder.symbol is s.SUM
        count = s.TO_REAL(s.CARD(*binder.args)) if is_sum else s.SUB(*reversed(binder.args))
        count = context.normal(count)
        size = expand(count)
        is_monomial = len(size) == 1
        share = (
            algebra.to_term(algebra.over(polynomial, *next(iter(size.items()))))
            if is_monomial
            else s.DIV(whole, count)
        )
    law = constant_law(context, binder, share)
    if law is None or logic.right(law) is whole:
        return law and rules.symmetry(law)
    same = (
        ring(whole, logic.right(law))
        if whole is ZERO
        else context.side(s.EQ(whole, logic.right(law)))
    )
    return same and rules.transitivity(same, rules.symmetry(law))


def _lift(context: Context, atom: Term, binder: Term) -> Theorem | None:
    """`atom = binder(f)`."""
    if binder_of(atom) is binder:
        return rules.reflexivity(atom)
    members, function = atom.args
    inner, x = context.enter(function)
    inner = inner.assume(s.IN(x, members)) if atom.symbol is s.SUM else inner
    gathered = gather(inner, expand(function(x)), binder)
    if gathered is None:
        return None
    body = rules.transitivity(ring(function(x), gathered.claim.args[0]), gathered)
    nested = under_binder(context, atom, x, body)
    assert atom.symbol is not None and binder.symbol is not None
    name, conditions = _EXCHANGE[atom.symbol, binder.symbol]
    law = context.lemmas.instance(name, members, *binder.args, lam(x, logic.right(body).args[1]))
    exchanged = context.settle(law, conditions)
    return nested and exchanged and rules.transitivity(nested, exchanged)
