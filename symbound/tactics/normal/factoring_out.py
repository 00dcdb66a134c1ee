"""Normal forms of `sum`, `E`, `sup` and integrals: what does not vary is pulled out."""

from symbound.kernel import rules
from symbound.kernel import symbols as s
from symbound.kernel.polynomials import UNIT, Monomial, Polynomial, add, expand, multiply, ring
from symbound.kernel.rules import Theorem
from symbound.kernel.terms import Term, Var, lam
from symbound.tactics import logic
from symbound.tactics.congruence import same_supremum
from symbound.tactics.context import Context
from symbound.tactics.normal.products import starting_at
from symbound.terms import algebra
from symbound.terms.binders import END_LAWS, OVER_ENDS
from symbound.terms.shapes import ZERO, fresh_argument, replace


def pull_out(context: Context, term: Term) -> Theorem | None:
    """One step on a binder whose body is normal."""
    if term.symbol not in (s.SUM, s.EXPECT, s.SUP, *OVER_ENDS):
        return None
    _, x = context.enter(term.args[-1])
    body = term.args[-1](x)
    if x not in body.free:
        return constant_law(context, binder_of(term), body)
    if term.symbol is s.SUP and term.args[0].symbol is s.IMAGE:
        members, inner = term.args[0].args
        same_values = context.lemmas.instance("image_image", members, inner, term.args[1])
        fused = s.SUP(members, logic.right(same_values).args[1])
        return same_supremum(context, term, fused, same_values)
    if term.symbol is s.SUP:
        return _supremum(context, term, x, expand(body))
    if term.symbol is s.SUM and (equation := _exception(context, term, x)):
        return equation
    groups = algebra.group(expand(body), lambda atom: x in atom.free)
    if len(groups) > 1 or algebra.value(next(iter(groups.values()))) != 1:
        return _linear(context, term, x, groups)
    (monomial,) = groups
    return _split_exponential(context, term, x, monomial) or _sum_first(context, term, x)


def binder_of(term: Term) -> Term:
    """Its head with its range."""
    return term.head(*term.args[:-1])


def constant_law(context: Context, binder: Term, value: Term) -> Theorem | None:
    """The value of `binder`, a head with its range, on a constant."""
    if binder.symbol is s.EXPECT:
        return context.lemmas.instance("E_const", *binder.args, value)
    if binder.symbol is s.INTEGRAL and value is not ZERO:
        return context.settle(context.lemmas.instance("integral_const", *binder.args, value), 1)
    if binder.symbol in OVER_ENDS:
        zero = END_LAWS[binder.symbol].zero if value is ZERO else None
        return context.settle_all(context.lemmas.instance(zero, *binder.args)) if zero else None
    name = "sum_const" if binder.symbol is s.SUM else "sup_const"
    return context.settle(context.lemmas.instance(name, *binder.args, value), 1)


def linear_law(context: Context, binder: Term, c: Term, f: Term, g: Term) -> Theorem | None:
    """`binder(c*f + g) = c*binder(f) + binder(g)`."""
    if binder.symbol is s.EXPECT:
        if g(fresh_argument(g)) is ZERO:
            return _scaled_mean(context, binder, c, f)
        return context.settle(context.lemmas.instance("E_linear", *binder.args, f, g, c), 2)
    name = END_LAWS[binder.symbol].linear if binder.symbol in OVER_ENDS else "sum_linear"
    return context.settle_all(context.lemmas.instance(name, *binder.args, f, g, c))


def _linear(
    context: Context, term: Term, x: Var, groups: dict[Monomial, Polynomial]
) -> Theorem | None:
    binder, body = binder_of(term), expand(term.args[-1](x))
    # A mean parts only from terms that are integrable, so each is tried, and the constant last.
    for first in sorted(groups, key=lambda m: not m)[: 1 if term.symbol is s.SUM else None]:
        rest = add(body, multiply(groups[first], {first: 1}), -1)
        f, g = lam(x, algebra.monomial_term(first)), lam(x, algebra.to_term(rest))
        if law := linear_law(context, binder, algebra.to_term(groups[first]), f, g):
            return starting_at(term, law)
    if term.symbol is s.SUM:
        return None
    shared = frozenset(pair for pair in algebra.common_factor(body) if x not in pair[0].free)
    inner = algebra.over(body, shared)
    scale = inner[algebra.monomials(inner)[0]]
    if not shared and scale == 1:
        return None
    f = lam(x, algebra.to_term(algebra.over(inner, UNIT, scale)))
    law = linear_law(context, binder, algebra.monomial_term(shared, scale), f, lam(x, ZERO))
    return law and starting_at(term, law)


def _scaled_mean(context: Context, binder: Term, c: Term, f: Term) -> Theorem:
    """`E(c*f + 0) = c*E(f) + E(0)`, which holds whether or not f is integrable."""
    x = fresh_argument(f)
    padding = rules.abstraction(x, ring(s.ADD(s.MUL(c, f(x)), ZERO), s.MUL(c, f(x))))
    law = context.lemmas.instance("E_scale", *binder.args, f, c)
    zero = rules.symmetry(context.lemmas.instance("E_const", *binder.args, ZERO))
    padded = ring(logic.right(law), s.ADD(logic.right(law), ZERO))
    padded = rules.transitivity(padded, rules.congruence(s.ADD(logic.right(law)), [zero]))
    return rules.transitivity(rules.congruence(binder, [padding]), rules.transitivity(law, padded))


def _exception(context: Context, term: Term, x: Var) -> Theorem | None:
    """A sum whose body is special at one index is the plain sum, corrected at that index."""
    members, f = term.args
    for atom in algebra.atoms_of(expand(f(x))):
        test = atom.args[0] if atom.symbol in (s.IF, s.IND) else atom
        if test.symbol is s.EQ and x in test.args and "sum_except" in context.lemmas:
            index = test.args[test.args[0] is x]
            if x not in index.free:
                plain = lam(x, replace(f(x), atom, atom.args[2] if atom.symbol is s.IF else ZERO))
                law = context.lemmas.instance("sum_except", members, f, plain, index)
                if equation := context.settle(law, 3):
                    return equation
    return None


def _split_exponential(context: Context, term: Term, x: Var, monomial: Monomial) -> Theorem | None:
    """`E[z] exp(a + f(z))` is `exp(a) * E[z] exp(f(z))`."""
    for atom, power in algebra.factors(monomial):
        exponent = expand(atom.args[0]) if atom.symbol is s.EXP and power == 1 else {}
        fixed = {m: c for m, c in exponent.items() if not any(x in a.free for a, _ in m)}
        if not fixed:
            continue
        parts = algebra.to_term(fixed), algebra.to_term(add(exponent, fixed, -1))
        split = starting_at(atom, context.lemmas.instance("exp_add", *parts))
        assert split is not None
        others = algebra.monomial_term(monomial - {(atom, 1)})
        body = rules.congruence(s.MUL(others), [split])
        body = rules.transitivity(ring(term.args[-1](x), body.claim.args[0]), body)
        whole = rules.congruence(binder_of(term), [rules.abstraction(x, body)])
        groups = algebra.group(expand(logic.right(body)), lambda atom: x in atom.free)
        rest = _linear(context, logic.right(whole), x, groups)
        return rest and rules.transitivity(whole, rest)
    return None


def _sum_first(context: Context, term: Term, x: Var) -> Theorem | None:
    """`E[z] sum[i] t` is `sum[i] E[z] t`."""
    body = term.args[-1](x)
    if term.symbol is not s.EXPECT or body.symbol is not s.SUM or x in body.args[0].free:
        return None
    law = context.lemmas.instance("E_sum", term.args[0], body.args[0], lam(x, body.args[1]))
    return context.settle(law, 2)


def _supremum(context: Context, term: Term, x: Var, body: Polynomial) -> Theorem | None:
    varying = {m: c for m, c in body.items() if any(x in atom.free for atom, _ in m)}
    shared = frozenset(
        (atom, power)
        for atom, power in algebra.factors(algebra.common_factor(varying))
        if x not in atom.free
        and context.side(s.LE(ZERO, algebra.monomial_term(frozenset([(atom, power)]))))
    )
    inner = algebra.over(varying, shared)
    scale = algebra.size(inner[algebra.monomials(inner)[0]])
    if len(varying) == len(body) and shared == UNIT and scale == 1:
        return None
    f = lam(x, algebra.to_term(algebra.over(inner, UNIT, scale)))
    c, k = algebra.monomial_term(shared, scale), algebra.to_term(add(body, varying, -1))
    law = context.settle(context.lemmas.instance("sup_affine", term.args[0], f, c, k), 3)
    return law and starting_at(term, law)
