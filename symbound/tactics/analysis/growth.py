"""Orders of growth: `of_order(f, p)` says that f(t) is eventually below every power t^q with q > p.

Orders add in a product, and the largest counts in a sum. A power, root or logarithm of a function
goes by that function's leading term. So `t^3 * ln(t) / (1 + t^2)` is of order 1, and
`t^n * exp(-t)` is of every order, of which -2 is reported, as it is low enough for all uses.
"""

from dataclasses import dataclass
from functools import reduce

from symbound.kernel import rules
from symbound.kernel import symbols as s
from symbound.kernel.polynomials import UNIT, Monomial, Polynomial, add, expand, multiply, ring
from symbound.kernel.rules import Theorem
from symbound.kernel.sorts import REAL
from symbound.kernel.terms import Term, Var, lam, num
from symbound.tactics import logic, monotone
from symbound.tactics.aggregates import boundedness
from symbound.tactics.context import Context
from symbound.terms import algebra
from symbound.terms.shapes import ONE, ZERO, is_inverse

_LOW_ENOUGH = num(-2)


@dataclass(frozen=True)
class Growth:
    """Finds theorems `of_order(fun t => term, p)`. `inner` has the variable, and that t >= 1."""

    context: Context
    inner: Context
    t: Var

    @staticmethod
    def within(context: Context) -> "Growth":
        entered, t = context.enter_sort(REAL, "t")
        return Growth(context, entered.assume(s.LE(ONE, t)), t)

    def of(self, term: Term) -> Theorem | None:
        self.context.session.spend(0.2)
        parts = [self._product(c, m) for m, c in self._groups(term).items()]
        total = reduce(self._sum, parts) if parts else self._law("order_zero", _LOW_ENOUGH)
        return self._restated(total, term)

    def limit(self, term: Term) -> tuple[Term, Theorem] | None:
        """A constant, and the order of the rest. It is the limit if that order is negative."""
        small = self._law("order_zero", _LOW_ENOUGH)
        for monomial, c in self._groups(term).items():  # logarithms that grow alike may cancel
            part = algebra.monomial_term(monomial)
            if part.symbol is s.LN and part.args[0] is not self.t:
                if (leading := self._leading_term(part.args[0])) is None:
                    return None
                (g, h, scale, d, p), given = leading
                gap = lam(self.t, s.SUB(part, s.ADD(s.LN(scale), s.MUL(d, s.LN(self.t)))))
                if not (found := self._law("order_ln_rest", gap, g, h, scale, d, p, given=given)):
                    return None
                found = self._times(self._constant(algebra.to_term(c)), found)
                term, small = s.SUB(term, found.claim.args[0](self.t)), self._sum(small, found)
        groups = self._groups(term)
        if varying := {m: c for m, c in groups.items() if m}:
            small = self._sum(small, self.of(_total(varying)))
        return (algebra.to_term(groups.get(UNIT, {})), small) if small else None

    def _constant(self, value: Term) -> Theorem:
        return self.context.lemmas.instance("order_const", value)

    def _groups(self, term: Term) -> dict[Monomial, Polynomial]:
        return algebra.group(expand(self.inner.normal(term)), lambda atom: self.t in atom.free)

    def _law(self, name: str, *values: Term, given: Theorem | None = None) -> Theorem | None:
        law = self.context.lemmas.instance(name, *values)
        return self.context.settle_all(logic.detach(law, given) if given else law)

    def _restated(self, known: Theorem | None, term: Term) -> Theorem | None:
        f = lam(self.t, term)
        if known is None or known.claim.args[0] is f:
            return known
        return self._law("order_same", f, *known.claim.args, given=known)

    def _sum(self, first: Theorem | None, second: Theorem | None) -> Theorem | None:
        if not (first and second):
            return None
        (f, p), (g, r) = first.claim.args, second.claim.args
        gap = algebra.value(expand(s.SUB(p, r)))
        larger = s.MAX(p, r) if gap is None else p if gap > 0 else r
        law = self.context.lemmas.instance("order_sum", f, g, p, r, larger)
        return self.context.settle_all(logic.detach(law, first, second))

    def _times(self, first: Theorem, second: Theorem) -> Theorem:
        (f, p), (g, r) = first.claim.args, second.claim.args
        both = logic.detach(self.context.lemmas.instance("order_mul", f, g, p, r), first, second)
        tidy = ring(s.ADD(p, r), algebra.to_term(expand(s.ADD(p, r))))
        return rules.convert(rules.congruence(both.claim.head, [both.claim.args[0], tidy]), both)

    def _product(self, coefficient: Polynomial, monomial: Monomial) -> Theorem | None:
        product = self._constant(algebra.to_term(coefficient))
        atoms = [atom for atom, power in algebra.factors(monomial) for _ in range(power)]
        # An exponential comes last, so that if it decays it can outweigh the rest.
        for atom in sorted(atoms, key=lambda atom: atom.symbol is s.EXP):
            if atom.symbol is s.EXP:
                found = self._exponential(product, atom.args[0])
            else:
                found = (factor := self._atom(atom)) and self._times(product, factor)
            if found is None:
                return None
            product = found
        return product

    def _atom(self, atom: Term) -> Theorem | None:
        t, f = self.t, lam(self.t, atom)
        if atom is t:
            return self._law("order_id")
        if is_inverse(atom):
            for sign in (1, -1):
                g = algebra.to_term(add({}, expand(atom.args[1]), sign))
                if like := self._grows_like(g):
                    return self._law("order_inverse", f, *like.claim.args, num(sign), given=like)
        if atom.symbol in (s.SQRT, s.LN) and (like := self._grows_like(atom.args[0])):
            name = "order_sqrt" if atom.symbol is s.SQRT else "order_ln"
            return self._law(name, f, *like.claim.args, given=like)
        for arg in atom.args if atom.symbol is s.MIN else ():  # as a tail bound is capped at 1
            order = self.of(arg)
            is_small = order and self.context.side(s.LT(order.claim.args[1], ZERO))
            if is_small and (found := self._below(atom, order)):
                return found
        if atom.symbol in (s.ABS, s.MIN, s.MAX):
            sizes = [self._below(s.ABS(arg), self.of(arg)) for arg in atom.args]
            return self._below(atom, reduce(self._sum, sizes))
        bound = boundedness.bound(self.inner, s.ABS(atom), monotone.UP, frozenset([t]))
        return bound and self._below(atom, self._constant(logic.right(bound)))

    def _below(self, term: Term, larger: Theorem | None) -> Theorem | None:
        f = lam(self.t, term)
        return larger and self._law("order_below", f, *larger.claim.args, ONE, given=larger)

    def _exponential(self, product: Theorem, exponent: Term) -> Theorem | None:
        """The product times `exp(exponent)`. A multiple of a logarithm in there is a power."""
        t, rest = self.t, {}
        for monomial, c in self._groups(exponent).items():
            part, r = algebra.monomial_term(monomial), algebra.to_term(c)
            if not monomial:
                factor: Theorem | None = self._constant(s.EXP(r))
            elif part.symbol is s.LN and (like := self._grows_like(part.args[0])):
                f = lam(t, s.EXP(s.MUL(r, part)))
                factor = self._law("order_power", f, *like.claim.args, r, given=like)
            else:
                rest[monomial] = c
                continue
            if factor is None:
                return None
            product = self._times(product, factor)
        if not rest:
            return product
        like = self._grows_like(s.NEG(_total(rest)))
        wanted = s.SUB(_LOW_ENOUGH, product.claim.args[1])
        last = like and self._law("order_decay", *like.claim.args, wanted, given=like)
        if not last and (small := self.of(_total(rest))):
            last = self._law("order_exp", *small.claim.args, given=small)
        return last and self._times(product, last)

    def _grows_like(self, term: Term) -> Theorem | None:
        """`grows_like(fun t => term, d)`, if its leading term is a positive multiple of t^d."""
        leading = self._leading_term(term)
        return leading and self._law("leading_term", *leading[0], given=leading[1])

    def _leading_term(self, term: Term) -> tuple[tuple[Term, ...], Theorem] | None:
        """The g, h, c, d and p for which `g(t) = (c + h(t)) * t^d`, and that h is of order p."""
        t, leading = self.t, None
        for monomial, c in self._groups(term).items():
            if (size := self._product({UNIT: 1}, monomial)) is None:
                return None
            if leading is None or self.context.side(s.LT(leading[0], size.claim.args[1])):
                leading = size.claim.args[1], algebra.to_term(c)
        if leading is None or not self.context.side(s.LT(ZERO, leading[1])):
            return None
        d, scale = leading
        rest = self.inner.normal(s.SUB(s.MUL(term, s.EXP(s.MUL(s.NEG(d), s.LN(t)))), scale))
        if (small := self.of(rest)) is None:
            return None
        h, p = small.claim.args
        return (lam(t, term), h, scale, d, p), small


def _total(groups: dict[Monomial, Polynomial]) -> Term:
    parts = (multiply(c, {monomial: 1}) for monomial, c in groups.items())
    return algebra.to_term(reduce(add, parts, expand(ZERO)))
