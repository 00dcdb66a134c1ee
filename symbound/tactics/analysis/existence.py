"""Showing `integrable_on`, `integrable_from` and `summable`.

Each holds of a sum if it holds of the terms, and of a bounded multiple of a function for which it
is stated. On a finite interval a bound is enough. At infinity, and at an end where the function is
unbounded, its order of growth decides. `[rule]` lemmas say the rest.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from symbound.kernel import rules
from symbound.kernel import symbols as s
from symbound.kernel.polynomials import Monomial, Polynomial, add, expand, multiply
from symbound.kernel.rules import Theorem
from symbound.kernel.terms import Term, Var, lam, num
from symbound.tactics import logic, monotone
from symbound.tactics.aggregates import boundedness
from symbound.tactics.analysis.formulas import is_formula
from symbound.tactics.analysis.growth import Growth
from symbound.tactics.brief import Attempts, same_claim
from symbound.tactics.congruence import between
from symbound.tactics.context import Context
from symbound.terms import algebra
from symbound.terms.binders import END_LAWS
from symbound.terms.shapes import ONE, atoms, is_numeric, replace

_MOST_KNOWN = 6
_FLOORS = {s.DIV: "inverse_at_most", s.LN: "ln_at_least", s.SQRT: "sqrt_nonneg"}


def prove(context: Context, goal: Term) -> Theorem | None:
    """For a goal in normal form."""
    found = (same_claim(proof, goal) for proof in _Existence(context, goal).attempts())
    return next(filter(None, found), None)


@dataclass(frozen=True)
class _Existence:
    context: Context
    goal: Term

    @property
    def ends(self) -> tuple[Term, ...]:
        return self.goal.args[:-1]

    @property
    def f(self) -> Term:
        return self.goal.args[-1]

    @cached_property
    def x(self) -> Var:
        return self.context.enter(self.f)[1]

    @cached_property
    def inner(self) -> Context:
        return self.context.enter(self.f)[0].assume(between(self.x, self.ends))

    def _groups(self, f: Term) -> dict[Monomial, Polynomial]:
        return algebra.group(expand(f(self.x)), lambda atom: self.x in atom.free)

    def _law(self, name: str, *values: Term, given: Theorem | None = None) -> Theorem | None:
        law = self.context.lemmas.instance(name, *self.ends, *values)
        return self.context.settle_all(logic.detach(law, given) if given else law)

    def attempts(self) -> Attempts:
        groups, is_finite = self._groups(self.f), self.goal.symbol is s.INTEGRABLE_ON
        if is_finite and not self.context.side(s.LE(*self.ends)):
            return
        if groups and (len(groups) > 1 or algebra.value(next(iter(groups.values()))) != 1):
            first, scale = next(iter(groups.items()))
            yield self._less(lam(self.x, algebra.monomial_term(first)), scale)
        if is_finite:
            yield self.if_bounded()
        for fact in self._known():
            yield from self._by_comparison(fact)
        if not is_formula(self.f(self.x), self.x):
            if len(groups) == 1:
                yield self._without_bounded_factors(next(iter(groups)))
            if g := self._stated_bound():
                yield self._below(g)
        elif is_finite:
            yield from self._with_singular_ends()
        else:
            yield self._at_infinity()
        if (root := self.f(self.x)).symbol is s.SQRT:  # as in an entropy integral
            yield self._below(lam(self.x, s.ADD(ONE, root.args[0])))
        if self.goal.symbol is s.SUMMABLE and len(groups) > 1:
            positive = {m: c for m, c in expand(self.f(self.x)).items() if c > 0}
            yield self._law("summable_differences", self.f, lam(self.x, algebra.to_term(positive)))

    def _less(self, part: Term, scale: Polynomial) -> Theorem | None:
        x = self.x
        rest = algebra.to_term(add(expand(self.f(x)), multiply(scale, expand(part(x))), -1))
        name = END_LAWS[self.goal.symbol].linear
        return self._law(name, part, lam(x, rest), algebra.to_term(scale))

    def if_bounded(self) -> Theorem | None:
        size = self._size(self.f(self.x))
        if size is None:
            return None
        law = self.context.lemmas.instance(
            "integrable_on_bounded", *self.ends, logic.right(size), self.f
        )
        law_if_bounded = self.context.settle(law, 1)
        return law_if_bounded and logic.detach(law_if_bounded, self._throughout(size))

    def _size(self, term: Term) -> Theorem | None:
        """`abs(term) <= c`, between the ends."""
        inner, hidden = self.inner, frozenset([self.x])
        found = boundedness.bound(inner, s.ABS(term), monotone.UP, hidden)
        if found or self.goal.symbol is not s.INTEGRABLE_ON or not is_formula(term, self.x):
            return found
        inner = inner.add(*self._clear_of_zero(term), about=self.x)
        return boundedness.bound(inner, s.ABS(term), monotone.UP, hidden)

    def _clear_of_zero(self, term: Term) -> Iterator[Theorem]:
        """Bounds on `1/g`, `ln(g)` and `sqrt(g)`, guessing that g is nearest to 0 at an end."""
        for atom in atoms(term):
            if atom.symbol in _FLOORS and self.x in atom.free:
                g = lam(self.x, atom.args[-1])
                least = s.MIN(*(s.ABS(g(end)) for end in self.ends))
                values = (g(self.x),) if atom.symbol is s.SQRT else (g(self.x), least)
                law = self.inner.lemmas.instance(_FLOORS[atom.symbol], *values)
                yield from filter(None, [self.inner.settle_all(law)])

    def _throughout(self, theorem: Theorem) -> Theorem:
        return rules.generalise(self.x, rules.discharge(between(self.x, self.ends), theorem))

    def _known(self) -> list[Term]:
        """The functions, in normal form, that are stated to exist on this range or another."""
        family = [self.goal.symbol, *[s.INTEGRABLE_FROM] * (self.goal.symbol is s.INTEGRABLE_ON)]
        stated = (claim for claim in self.context.knowledge.stated if claim.symbol in family)
        functions = [claim.args[-1] for claim in stated if self.context.normal(claim) is claim]
        return [g for g in dict.fromkeys(reversed(functions)) if g is not self.f][:_MOST_KNOWN]

    def _by_comparison(self, g: Term) -> Attempts:
        """It is a multiple of g and a simpler function, a bounded multiple of g, or below g."""
        x, mine, theirs = self.x, self._groups(self.f), self._groups(g)
        if theirs and theirs.keys() <= mine.keys():
            first, coefficient = next(iter(theirs.items()))
            if len(coefficient) == 1:
                scale = algebra.over(mine[first], *next(iter(coefficient.items())))
                left = add(expand(self.f(x)), multiply(scale, expand(g(x))), -1)
                if len(self._groups(lam(x, algebra.to_term(left)))) < len(mine):
                    yield self._less(g, scale)
        if len(mine) == len(theirs) == 1:
            (whole,), (part,) = mine, theirs
            weight = algebra.quotient(whole, part)
            yield self._multiple(weight, part) if weight else None
        yield self._below(g)

    def _multiple(self, weight: Monomial, part: Monomial) -> Theorem | None:
        w, h = (lam(self.x, algebra.monomial_term(each)) for each in (weight, part))
        name, size = END_LAWS[self.goal.symbol].multiple, self._size(w(self.x))
        if not (name and size):
            return None
        return self._law(name, w, h, logic.right(size), given=self._throughout(size))

    def _below(self, g: Term) -> Theorem | None:
        name, x = END_LAWS[self.goal.symbol].comparison, self.x
        is_below = name and self.inner.side(s.LE(s.ABS(self.f(x)), s.ABS(g(x))))
        return self._law(name, self.f, g) if name and is_below else None

    def _without_bounded_factors(self, monomial: Monomial) -> Theorem | None:
        """Set aside those of which no order of growth is known, such as `(-1)^k`."""
        opaque = (factor for factor in monomial if not is_formula(factor[0], self.x))
        weight = frozenset(factor for factor in opaque if self._size(algebra.as_real(factor[0])))
        return self._multiple(weight, monomial - weight) if weight and weight != monomial else None

    def _stated_bound(self) -> Term | None:
        """What the facts put above an unknown function, as in `0 <= f(x) <= exp(-x)`."""
        unknown = frozenset(v for v in self.f.free if not is_numeric(v))
        size = s.ABS(self.f(self.x))
        found = boundedness.bound(self.inner, size, monotone.UP, unknown) if unknown else None
        return lam(self.x, logic.right(found)) if found else None

    def _at_infinity(self) -> Theorem | None:
        growth, is_series = Growth.within(self.context), self.goal.symbol is s.SUMMABLE
        body = replace(self.f(self.x), algebra.as_real(self.x), growth.t)
        order = None if is_series and self.x in body.free else growth.of(body)
        name = "summable_order" if is_series else "integrable_from_order"
        return order and self._law(name, *order.claim.args, given=order)

    def _with_singular_ends(self) -> Attempts:
        yield self._from_the_left()
        yield self._from_the_right()
        (a, b), context = self.ends, self.context
        middle = s.DIV(s.ADD(a, b), num(2))
        first = _Existence(context, self.goal.head(a, middle, self.f))._from_the_left()
        second = first and _Existence(context, self.goal.head(middle, b, self.f))._from_the_right()
        both = context.settle(
            context.lemmas.instance("integrable_on_both", a, b, middle, self.f), 2
        )
        yield first and second and both and logic.detach(both, first, second)

    def _from_the_right(self) -> Theorem | None:
        law = self.context.lemmas.instance("integrable_on_reflected", *self.goal.args)
        mirrored = law.claim.args[0]
        found = _Existence(self.context, self.context.normal(mirrored))._from_the_left()
        given = found and logic.backward(self.context.normalise(mirrored), found)
        return given and self.context.settle_all(logic.detach(law, given))

    def _from_the_left(self) -> Theorem | None:
        """It is bounded away from its left end, and grows more slowly than 1/distance near it."""
        (a, b), growth = self.ends, Growth.within(self.context)
        away = _Existence(self.inner, self.goal.head(self.x, b, self.f)).if_bounded()
        order = away and growth.of(self.f(s.ADD(a, s.DIV(ONE, growth.t))))
        if not (away and order):
            return None
        law = self.context.lemmas.instance("integrable_on_order", a, b, self.f, *order.claim.args)
        return self.context.settle_all(logic.detach(law, order, self._throughout(away)))
