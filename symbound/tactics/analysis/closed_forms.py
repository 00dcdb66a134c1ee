"""The value of an integral, a series or a continuous mean, as one step of a normal form.

SymPy proposes an antiderivative; the kernel differentiates it, and `growth` finds its limit at an
improper end. The range is split where the integrand changes its formula. A mean is turned into
integrals, if that leaves none. `[rewrite]` lemmas give the rest, such as the geometric series.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from symbound.kernel import rules
from symbound.kernel import symbols as s
from symbound.kernel.rules import Theorem
from symbound.kernel.sorts import REAL
from symbound.kernel.terms import Term, Var, fresh, lam, num, subterms
from symbound.tactics import logic
from symbound.tactics.analysis.formulas import BY_CASES, ELEMENTARY, SMOOTH, is_formula
from symbound.tactics.analysis.growth import Growth
from symbound.tactics.brief import Attempts
from symbound.tactics.congruence import between, between_ends
from symbound.tactics.context import Context
from symbound.tactics.normal.products import starting_at
from symbound.tactics.reals.derivatives import differentiate, slope
from symbound.terms import algebra
from symbound.terms.binders import OVER_ENDS
from symbound.terms.functions import FUNCTIONS
from symbound.terms.shapes import (
    ONE,
    ZERO,
    atoms,
    is_comparison,
    is_numeric,
    replace,
    symbols_in,
)

# These may turn into a formula on the way to an integral, where the range of x is known.
_IN_A_MEAN = {*ELEMENTARY, *FUNCTIONS, s.EXPECT, s.UNIFORM_REAL}


def calculate(context: Context, term: Term) -> Theorem | None:
    """`term = its value`, for a term whose parts are normal."""
    x = context.enter(term.args[-1])[1]
    body = term.args[-1](x)
    if term.symbol is s.EXPECT:
        is_plain = symbols_in(body) <= _IN_A_MEAN and all(map(is_numeric, body.free))
        return _mean(context, term) if is_plain or is_formula(body, x) else None
    if x not in body.free or not is_formula(body, x):
        return None
    if not context.side(OVER_ENDS[term.symbol][1](*term.args)):
        return None
    problem = _Calculation(context, term)
    if not is_formula(body, x, SMOOTH):
        attempts = problem.by_cases()
    else:
        attempts = problem.by_telescoping() if term.symbol is s.SERIES else problem.by_calculus()
    return next(filter(None, (law and starting_at(term, law) for law in attempts)), None)


def _computed(context: Context, law: Theorem | None) -> Theorem | None:
    """The equation with its right side worked out, if that leaves no integral or mean to do."""
    equation = law and context.settle_all(law)
    if equation is None:
        return None
    whole = logic.then(equation, context.normalise(logic.right(equation))) or equation
    before = {t for t in subterms(equation.claim.args[0]) if t is not equation.claim.args[0]}
    left = (t for t in atoms(logic.right(whole)) if t.symbol in (*OVER_ENDS, s.EXPECT))
    return whole if before.issuperset(left) else None


def _mean(context: Context, term: Term) -> Theorem | None:
    distribution, f = term.args
    if distribution.symbol is s.UNIFORM_REAL:
        law = context.lemmas.instance("E_uniform_real", *distribution.args, f)
    elif distribution.args == (ZERO, ONE):
        law = context.lemmas.instance("E_standard_normal", f)
    else:
        law = context.lemmas.instance("E_normal", *distribution.args, f)
    return _computed(context, law)


@dataclass(frozen=True)
class _Calculation:
    context: Context
    term: Term

    @property
    def ends(self) -> tuple[Term, ...]:
        return self.term.args[:-1]

    @property
    def f(self) -> Term:
        return self.term.args[-1]

    @cached_property
    def x(self) -> Var:
        return self.context.enter(self.f)[1]

    def _where(self, guard: Term) -> Context:
        return self.context.enter(self.f)[0].assume(guard)

    @cached_property
    def inner(self) -> Context:
        return self._where(between(self.x, self.ends))

    def _split(self, point: Term) -> Theorem | None:
        name = "integral_parts" if self.term.symbol is s.INTEGRAL else "integral_from_parts"
        law = self.context.lemmas.instance(name, *self.ends, point, self.f)
        return _computed(self.context, law)

    def by_cases(self) -> Attempts:
        """Write out `abs`, `ind` and the like where the range settles them; else split it."""
        x, body, inner = self.x, self.f(self.x), self.inner
        written = [body]
        for atom in reversed(atoms(body)):
            if atom.symbol in BY_CASES and x in atom.free:
                law = inner.lemmas.instance(BY_CASES[atom.symbol], *atom.args)
                cases = logic.then(law, inner.normalise(logic.right(law))) or law
                if logic.right(cases).symbol is not s.IF:
                    hole = fresh("y", REAL)
                    settled = rules.congruence(lam(hole, replace(body, atom, hole)), [cases])
                    yield between_ends(self.context, self.term, x, settled)
                    return
                written.append(logic.right(cases))
        for point in () if self.term.symbol is s.SERIES else self._thresholds(written):
            yield self._split(point)

    def _thresholds(self, terms: list[Term]) -> Iterator[Term]:
        """The points inside the range at which a comparison that is linear in x turns."""
        x = self.x
        inside = (part for term in terms for part in subterms(term) if not part.loose)
        for test in dict.fromkeys(filter(is_comparison, inside)):
            parts = algebra.linear_in(algebra.slack(test), x)
            if parts and not any(self.inner.side(p) for p in (test, s.NOT(test))):
                point = s.DIV(s.NEG(algebra.to_term(parts[1])), algebra.to_term(parts[0]))
                if x not in point.free and not any(
                    self.inner.side(p) for p in (s.LT(x, point), s.LT(point, x))
                ):
                    yield self.context.normal(point)

    def by_telescoping(self) -> Attempts:
        from symbound.tactics.analysis.antiderivatives import antidifference

        context, k, growth = self.context, self.x, Growth.within(self.context)
        body = replace(self.f(k), s.TO_REAL(k), growth.t)
        g = antidifference(lam(growth.t, body)) if k not in body.free else None
        if g and (limit := growth.limit(g(growth.t))):
            (value, order), t = limit, s.TO_REAL(k)
            step = self._identity(self.f(k), s.SUB(g(t), g(s.ADD(t, ONE))))
            law = context.lemmas.instance(
                "series_by_differences", *self.ends, self.f, g, value, *order.claim.args
            )
            yield step and context.settle_all(logic.detach(law, order, step))

    def by_calculus(self) -> Attempts:
        from symbound.tactics.analysis.antiderivatives import antiderivative

        proposed = antiderivative(self.f)
        if proposed is None:
            return
        context, x, (a, *last) = self.context, self.x, self.ends
        body = proposed(x)
        for atom in atoms(body):  # SymPy does not know on which side of a pole the range lies
            if atom.symbol is s.LN and self.inner.side(s.LT(atom.args[0], ZERO)):
                body = replace(body, atom, s.LN(s.NEG(atom.args[0])))
        big = lam(x, self.inner.normal(body))
        derivative = differentiate(context.lemmas, big(x), x)
        same = self._identity(self.f(x), slope(derivative))
        if same is None or not self._holds(derivative, between(x, self.ends)):
            return
        functions = *self.ends, self.f, big, lam(x, slope(derivative))
        below = [s.LE(x, b) for b in last]
        closed = self._holds(derivative, s.conjunction([s.LE(a, x), *below]))
        if closed and last:
            law = context.lemmas.instance("integral_by_antiderivative", *functions)
            yield context.settle_all(logic.detach(law, closed, same))
        elif closed:
            yield self._improper("integral_to_infinity", functions, closed, same)
        elif not last:
            yield self._split(s.ADD(a, ONE))
        elif open_left := self._holds(derivative, s.AND(s.LT(a, x), *below)):
            yield self._improper("integral_from_open_end", functions, open_left, same)
        elif self._holds(derivative, s.AND(s.LE(a, x), s.LT(x, *last))):
            law = context.lemmas.instance("integral_reflected", *self.ends, self.f)
            yield _computed(context, law)
        else:
            yield self._split(s.DIV(s.ADD(a, *last), num(2)))

    def _improper(self, name: str, values: tuple[Term, ...], *given: Theorem) -> Theorem | None:
        growth, big = Growth.within(self.context), values[-2]
        is_finite = self.term.symbol is s.INTEGRAL
        point = s.ADD(self.ends[0], s.DIV(ONE, growth.t)) if is_finite else growth.t
        limit = growth.limit(big(point))
        if limit is None:
            return None
        law = self.context.lemmas.instance(name, *values, limit[0], *limit[1].claim.args)
        return self.context.settle_all(logic.detach(law, *given, limit[1]))

    def _holds(self, derivative: Theorem, guard: Term) -> Theorem | None:
        """The derivative wherever the guard holds, if its conditions follow from that."""
        conditions = list(derivative.hypotheses)
        law = logic.discharge_all(conditions, derivative)
        found = self._where(guard).settle(law, len(conditions))
        return found and rules.generalise(self.x, rules.discharge(guard, found))

    def _identity(self, left: Term, right: Term) -> Theorem | None:
        """That the two are equal between the ends."""
        from symbound.tactics import reals

        goal = s.EQ(left, right)
        found = self.inner.side(goal) or reals.prove(self.inner, goal)
        guard = between(self.x, self.ends)
        return found and rules.generalise(self.x, rules.discharge(guard, found))
