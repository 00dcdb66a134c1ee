"""The form in which the search sees a term.

Arithmetic is factorised. Logarithms, roots and exponentials are split as far as the signs in the
region allow, so that `sqrt(2*ln(4/x)/m)` has the atoms `sqrt(2)`, `sqrt(2*ln(2) - ln(x))` and
`sqrt(m)`. A power becomes an exponential, and `abs` or `max` its branch, where the region decides.
"""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import reduce

from symbound.kernel import rules
from symbound.kernel import symbols as s
from symbound.kernel.polynomials import expand, natural_exponent, ring
from symbound.kernel.rules import Theorem
from symbound.kernel.sorts import INT, REAL
from symbound.kernel.terms import Num, Symbol, Term, num
from symbound.tactics import logic
from symbound.tactics.reals import signs
from symbound.tactics.reals.forms import integers
from symbound.tactics.reals.region import Region, StuckError
from symbound.terms import algebra
from symbound.terms.binders import ACCUMULATIONS
from symbound.terms.functions import FUNCTIONS, rational_root
from symbound.terms.quotients import negated, product, quotient, unscaled
from symbound.terms.shapes import ONE, ZERO, is_ring

_PRIMES = (2, 3, 5, 7, 11, 13)
_HIGHEST_POWER = 24
_DEFINITIONS = {symbol: f.definition for symbol, f in FUNCTIONS.items() if f.definition}
PIECEWISE = {s.ABS: "abs_def", s.MAX: "max_def", s.MIN: "min_def", s.IND: "ind_def", s.IF: ""}


def simplify(region: Region, term: Term) -> Theorem | None:
    """`term = its simple form`, or None if it is one. It may rest on promises."""
    if term not in region.simplified:
        region.context.session.spend(0.05)
        if is_ring(term) and not _is_integer_atom(term):
            parts = _leaves(region, term)
            current = logic.right(parts) if parts else term
            final = quotient(current).term
            same = region.promise(s.EQ(current, final)) if final is not current else None
            result = logic.then(parts, same) if final is not term else None
        else:
            result = _atom(region, term)
        region.simplified[term] = result
    return region.simplified[term]


def simple(region: Region, term: Term) -> Term:
    equation = simplify(region, term)
    return logic.right(equation) if equation else term


def branches(atom: Term) -> list[tuple[Term, Term]]:
    """The pieces of a piecewise atom: two conditions, each with the value there."""
    symbol, args = atom.symbol, atom.args
    if symbol is s.ABS:
        return [(s.LE(ZERO, *args), args[0]), (s.LE(*args, ZERO), s.NEG(*args))]
    if symbol is s.MAX or symbol is s.MIN:
        return [(s.LE(a, b), b if symbol is s.MAX else a) for a, b in (args, args[::-1])]
    values = args[1:] or (ONE, ZERO)
    return [(args[0], values[0]), (s.NOT(args[0]), values[1])]


def definition(region: Region, atom: Term) -> list[Theorem]:
    name = PIECEWISE[atom.symbol] if atom.symbol else ""
    return [region.law(name, *atom.args)] if name else []


def _is_integer_atom(term: Term) -> bool:
    inner = term.args[0] if term.symbol is s.TO_REAL else None
    return inner is not None and not is_ring(inner) and not isinstance(inner, Num)


def _leaves(region: Region, term: Term) -> Theorem | None:
    if not is_ring(term) or _is_integer_atom(term):
        return simplify(region, term)
    if term.symbol is s.TO_REAL:
        spread = ring(term, algebra.to_term(expand(term)))
        return logic.then(spread, _leaves(region, logic.right(spread)))
    return logic.in_arguments(term.head, term.args, [_leaves(region, arg) for arg in term.args])


def _atom(region: Region, term: Term) -> Theorem | None:
    parts = None
    if term.symbol is not s.IF and term.args and all(arg.sort is REAL for arg in term.args):
        parts = logic.in_arguments(
            term.head, term.args, [simplify(region, arg) for arg in term.args]
        )
    current = logic.right(parts) if parts else term
    step = region.equations.get(current)
    try:
        if step is None and current.symbol in _RULES and not natural_power(current):
            step = _RULES[current.symbol](region, current)
    except StuckError:
        step = None
    if step and logic.right(step) is term:
        return None
    if step and logic.right(step) is not current:
        return logic.then(logic.then(parts, step), simplify(region, logic.right(step)))
    return logic.then(parts, simplify(region, current)) if natural_power(current) else parts


def natural_power(term: Term) -> bool:
    return term.symbol is s.POW and natural_exponent(term) is not None


def _by_definition(region: Region, term: Term) -> Theorem:
    return region.law(_DEFINITIONS[term.symbol], *term.args)


def _choose_branch(region: Region, term: Term) -> Theorem | None:
    for condition, value in branches(term):
        if holds := region.side(condition):
            return logic.follows(s.EQ(term, value), holds, *definition(region, term))
    return None


def _oriented(region: Region, term: Term, *, strictly: bool) -> list[tuple[Term, int]]:
    """The term as a product of powers of positive terms. The last may be all that has no sign."""
    whole = quotient(term)
    coefficient, found, others = whole.coefficient, [], []
    for factor, n in whole.factors:
        wanted = signs.POSITIVE if strictly or n < 0 else signs.NON_NEGATIVE
        is_negative = region.points.sides(factor) == {-1}
        positive = negated(factor) if is_negative else factor
        if region.side(signs.claim(positive, wanted)):
            found.append((positive, n))
            coefficient *= -1 if is_negative and n % 2 else 1
        else:
            others.append((factor, n))
    if others or coefficient < 0:
        rest = product(others)
        opposite = s.NEG(rest) if len(others) != 1 or others[0][1] != 1 else negated(rest)
        found.append((rest if coefficient > 0 else opposite, 1))
    return [*_prime_factors(abs(coefficient)), *found]


def _prime_factors(value: Fraction) -> Iterator[tuple[Term, int]]:
    for whole, direction in ((value.numerator, 1), (value.denominator, -1)):
        for prime in _PRIMES:
            n = 0
            while whole and whole % prime == 0:
                whole, n = whole // prime, n + 1
            if n:
                yield num(prime), direction * n
        if whole != 1:
            yield num(whole), direction


def _logarithm(region: Region, term: Term) -> Theorem | None:
    factors = _oriented(region, term.args[0], strictly=True)
    if not factors:
        return region.law("ln_one") if term.args[0] is ONE else None
    law = _logarithm_of_product(region, factors)
    same = region.promise(s.EQ(term.args[0], law.claim.args[0].args[0]))
    return rules.transitivity(rules.congruence(term.head, [same]), law)


def _logarithm_of_product(region: Region, factors: list[tuple[Term, int]]) -> Theorem:
    *others, (base, n) = factors
    if not others and n < 0:
        return region.law("ln_div", ONE, product([(base, -n)]), conditions=2)
    if not others and n > 1:
        return region.law("ln_pow", base, num(n), conditions=1)
    if not others and base.symbol in (s.EXP, s.SQRT):
        is_root = base.symbol is s.SQRT
        return region.law("ln_sqrt" if is_root else "ln_exp", *base.args, conditions=is_root)
    if not others:
        return rules.reflexivity(s.LN(base))
    name = "ln_mul" if n > 0 else "ln_div"
    return region.law(name, product(others), product([(base, abs(n))]), conditions=2)


def _root(region: Region, term: Term) -> Theorem | None:
    def root(base: Term) -> Term:
        if base.symbol is s.EXP:
            return s.EXP(quotient(s.DIV(base.args[0], num(2))).term)
        exact = rational_root(base.value, 2) if isinstance(base, Num) else None
        return s.SQRT(base) if exact is None else num(exact)

    parts = []
    for base, n in _oriented(region, term.args[0], strictly=False):
        pairs, odd = divmod(abs(n), 2)
        parts += [(b, k if n > 0 else -k) for b, k in ((base, pairs), (root(base), odd)) if k]
    value = product(parts)
    if value is term:
        return None
    law = region.law("sqrt_unique", *term.args, value, conditions=1)
    return logic.detach(law, region.promise(law.claim.args[0]))


def _exponential(region: Region, term: Term) -> Theorem | None:
    whole = quotient(term.args[0])
    if not whole.coefficient:
        return region.law("exp_zero")
    below = [factor for factor in whole.factors if factor[1] < 0]
    top = expand(s.MUL(num(whole.coefficient), product(whole.numerator)))
    summands = [algebra.monomial_term(m, top[m]) for m in algebra.monomials(top)]
    if any(len(expand(base)) > 1 for base, _ in below) and not any(
        atom.symbol is s.LN for atom in algebra.atoms_of(top)
    ):
        summands = [algebra.to_term(top)]
    pieces = [quotient(s.MUL(summand, product(below))).term for summand in summands]

    def join(first: Theorem, second: Theorem) -> Theorem:
        split = region.law("exp_add", *first.claim.args[0].args, *second.claim.args[0].args)
        return rules.transitivity(split, rules.congruence(logic.right(split).head, [first, second]))

    law = reduce(join, [_exponential_of(region, piece) for piece in pieces])
    same = region.promise(s.EQ(*term.args, *law.claim.args[0].args))
    return rules.transitivity(rules.congruence(term.head, [same]), law)


def _exponential_of(region: Region, piece: Term) -> Theorem:
    """`exp(p) = ...`, for some p that equals the piece."""
    multiple, rest = unscaled(piece)
    if multiple < 0:
        inner = _exponential_of(region, quotient(s.NEG(piece)).term)
        inverse = rules.symmetry(region.law("exp_inv", *inner.claim.args[0].args))
        return rules.transitivity(inverse, rules.congruence(s.DIV(ONE), [inner]))
    is_small = multiple.denominator <= 2 and multiple <= _HIGHEST_POWER
    if rest.symbol is s.LN and is_small and region.side(s.LT(ZERO, *rest.args)):
        if multiple.denominator == 2:
            return region.law("exp_half_ln", *rest.args, num(2 * multiple), conditions=1)
        return rules.symmetry(region.law("pow_real", *rest.args, num(multiple), conditions=1))
    return rules.reflexivity(s.EXP(piece))


def _power(region: Region, term: Term) -> Theorem | None:
    base, exponent = term.args
    if isinstance(exponent, Num) and exponent.value.denominator == 1:
        n = num(-exponent.value, INT)
        if 0 < n.value <= 64:
            law = region.law("pow_negative", base, n, conditions=2)
            to_left = ring(exponent, law.claim.args[0].args[1])
            to_right = rules.congruence(s.POW(base), [ring(s.TO_REAL(n), num(n.value))])
            law = rules.transitivity(rules.congruence(s.POW(base), [to_left]), law)
            return rules.transitivity(law, rules.congruence(s.DIV(ONE), [to_right]))
    if base is ZERO:
        return region.law("pow_zero", exponent, conditions=1)
    if region.side(s.LT(ZERO, base)):
        return region.law("pow_real", base, exponent, conditions=1)
    return integers.shift_power(region, term)


def _integer(region: Region, term: Term) -> Theorem | None:
    (inner,) = term.args
    if inner.symbol in (s.FLOOR, s.CEIL) and (arg := simplify(region, inner.args[0])):
        return rules.congruence(term.head, [rules.congruence(inner.head, [arg])])
    return integers.rewrite(region, term)


_RULES: dict[Symbol | None, Callable[[Region, Term], Theorem | None]] = {
    s.LN: _logarithm,
    s.SQRT: _root,
    s.EXP: _exponential,
    s.POW: _power,
    s.TO_REAL: _integer,
    **dict.fromkeys(ACCUMULATIONS, integers.rewrite_series),
    **dict.fromkeys(_DEFINITIONS, _by_definition),
    **dict.fromkeys(PIECEWISE, _choose_branch),
}
