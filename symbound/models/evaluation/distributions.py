"""Compiling named distributions, their products, `integrable`, and relative entropy."""

from collections.abc import Hashable
from contextlib import suppress
from functools import reduce
from itertools import pairwise
from operator import mul

from flint import fmpq

from symbound.kernel import symbols as s
from symbound.kernel.sorts import REAL, Sort
from symbound.kernel.terms import Symbol, Term
from symbound.models.evaluation import operations, sets
from symbound.models.evaluation.continuous import (
    existence,
    mean,
    require_everywhere,
    under,
    where_possible,
)
from symbound.models.evaluation.environment import Code, Environment, Frame, Rule, Scope
from symbound.models.evaluation.expectation import outcomes
from symbound.models.evaluation.operations import call_rule
from symbound.models.evaluation.values import (
    Body,
    Continuous,
    Discrete,
    Product,
    Seq,
    Standard,
    Variates,
)
from symbound.numeric import rigorous
from symbound.numeric.rigorous import Lifted, Number, divide, equals, less, require
from symbound.numeric.spans import indicator
from symbound.numeric.truth import (
    FALSE,
    LIKELY,
    TRUE,
    Exhausted,
    Undefined,
    Unknown,
    Value,
    both,
    decided,
    single,
)
from symbound.terms.functions import FUNCTIONS
from symbound.terms.shapes import symbols_under

_DEFINEDNESS_WORK = 2000


def _possible(weighted: list[tuple[Value, Number]]) -> Discrete:
    """An outcome whose chance varies with an outer draw is kept, even where that is 0."""

    def is_possible(weight: Number) -> bool:
        is_positive = less(0, weight, True)
        if isinstance(weight, Lifted):
            return is_positive is not FALSE
        return decided(is_positive, "cannot tell whether an outcome is possible")

    return Discrete([(x, weight) for x, weight in weighted if is_possible(weight)])


def _bernoulli(p: Number) -> Discrete:
    require_everywhere(
        both(less(0, p, False), less(p, 1, False)), "a coin whose bias is not from 0 to 1"
    )
    return _possible([(1, p), (0, 1 - p)])


def _uniform(context: Environment, sort: Sort, members: Value) -> Discrete:
    items = sets.distinct(context, sort.args[0], members, "uniform distribution")
    if not items:
        raise Undefined("the uniform distribution of an empty set")
    context.spend(len(items))
    return Discrete([(x, fmpq(1, len(items))) for x in items])


def _uniform_real(low: Number, high: Number) -> Continuous:
    require_everywhere(less(low, high, True), "a uniform distribution on an empty interval")
    width = high - low
    return Continuous(
        lambda variates: (low + width * variates(Standard.UNIFORM), 1), may_have_atoms=False
    )


def _normal(centre: Number, variance: Number) -> Continuous:
    require_everywhere(
        less(0, variance, True), "a normal distribution whose variance is not positive"
    )
    deviation = rigorous.apply(FUNCTIONS[s.SQRT], variance)

    def log_density(x: Number) -> Number:
        z = rigorous.divide(x - centre, deviation)
        return z * z * fmpq(-1, 2) - rigorous.apply(FUNCTIONS[s.LN], deviation)

    return Continuous(
        lambda variates: (centre + deviation * variates(Standard.NORMAL), 1),
        log_density,
        may_have_atoms=False,
    )


def _continuous(rule: Rule) -> Rule:
    def flagged(context: Environment, term: Term, scope: Scope) -> Code:
        context.may_be_continuous = True
        return rule(context, term, scope)

    return flagged


def _draw(
    context: Environment, sort: Sort, source: Value, variates: Variates
) -> tuple[Value, Number]:
    """One coordinate of a product. A finite distribution is drawn by a step function."""
    if isinstance(source, Continuous):
        return source.draw(variates)
    if sort is not REAL:
        raise Unknown("cannot sample a product of finite and continuous distributions")
    u, weighted = variates(Standard.UNIFORM), outcomes(context, source)
    value, reached = weighted[0][0], 0
    for (x, weight), (y, _) in pairwise(weighted):
        reached += weight
        value += (y - x) * indicator(less(reached, u, True))
    return value, 1


def _indep(context: Environment, term: Term, scope: Scope) -> Code:
    finite = operations.RULES[s.INDEP](context, term, scope)

    def run(frame: Frame) -> Product | Continuous:
        product: Product = finite(frame)
        if not context.may_be_continuous:
            return product
        context.spend(product.length // 4)
        factors = [product.factors.at(i) for i in range(1, product.length + 1)]
        if not any(isinstance(factor, Continuous) for factor in factors):
            return product

        def draw(variates: Variates) -> tuple[Value, Number]:
            context.spend(len(factors))
            pairs = [
                _draw(context, term.sort.args[0].args[0], factor, variates) for factor in factors
            ]
            entries = {i: x for i, (x, _) in enumerate(pairs, 1)}
            return Seq(entries, product.blank), reduce(mul, (weight for _, weight in pairs))

        def log_density(x: Seq) -> Number:
            return sum(factor.log_density(x.at(i)) for i, factor in enumerate(factors, 1))

        has_density = all(getattr(f, "log_density", None) and f.dimension == 1 for f in factors)
        return Continuous(draw, log_density if has_density else None, len(factors))

    return run


def _law(context: Environment, sort: Sort, source: Value, f: Body) -> Discrete | Continuous:
    if isinstance(source, Continuous):

        def draw(variates: Variates) -> tuple[Value, Number]:
            z, weight = source.draw(variates)
            return where_possible(weight, f, z), weight

        return Continuous(draw)
    merged: dict[object, tuple[Value, Number]] = {}
    for position, (z, weight) in enumerate(outcomes(context, source)):
        y = context.hold(f(z))
        key = sets.exact_key(context, sort.args[0], y) or position
        merged[key] = y, weight + merged.get(key, (y, 0))[1]
    return Discrete(list(merged.values()))


def _require_one(total: Number | None, reason: str) -> None:
    """A ball cannot show that it is exactly 1. If it is not, the statement is undefined anyway."""
    if total is None:
        raise Undefined(reason)
    if (is_one := single(equals(total, 1))) is not LIKELY:
        require(is_one, reason)


def _tilt(context: Environment, _: Sort, source: Value, density: Body) -> Discrete | Continuous:
    negative, unscaled = "a negative density", "a density whose mean is not 1"
    if isinstance(source, Continuous):
        _require_one(mean(context, under(source, density)), unscaled)
        _require_one(mean(context, under(source, lambda z: abs(density(z)))), negative)

        def draw(variates: Variates) -> tuple[Value, Number]:
            z, weight = source.draw(variates)
            return z, weight * where_possible(weight, density, z)

        return Continuous(draw)
    weighted = []
    for z, weight in outcomes(context, source):
        factor = context.hold(density(z))
        require_everywhere(less(0, factor, False), negative)
        weighted.append((z, weight * factor))
    _require_one(sum(weight for _, weight in weighted), unscaled)
    return _possible(weighted)


def _integrable(context: Environment, _: Sort, source: Value, f: Body) -> Value:
    if isinstance(source, Continuous):
        return existence(mean(context, under(source, f), roughly=True))
    # With finite support every function is, so just look briefly for where it is undefined.
    if context.partition is None:
        with suppress(Exhausted), context.budget.limited(_DEFINEDNESS_WORK):
            for z, _weight in outcomes(context, source):
                context.spend(1)
                f(z)
    return TRUE


def _integrability(context: Environment, term: Term, scope: Scope) -> Code:
    """A search looks for where a function is undefined only if its formula has a domain."""
    source, full = context.compile(term.args[0], scope), call_rule(_integrable, sorted_by=0)
    code = full(context, term, scope)
    if any(symbol.domain is not None for symbol in symbols_under(term.args[1])):
        return code

    def run(frame: Frame) -> Value:
        is_plain = context.searching and not isinstance(source(frame), Continuous)
        return TRUE if is_plain else code(frame)

    return run


def compile_conjugate(
    context: Environment, term: Term, sources: tuple[Term, Term], scope: Scope
) -> Code:
    """Code for the supremum over bounded f of `(E[x ~ Q] f(x)) - ln(E[x ~ P] exp(f(x)))`.

    No sample could bound it from above. It is approached where f is the logarithm of the density
    of Q with respect to P, so it is the mean of that under Q; and infinite if Q has an outcome that
    P lacks. `term` may also be the formula which says that it has a bound.
    """
    first, second = (context.compile(source, scope) for source in sources)

    def run(frame: Frame) -> Value:
        q, p = first(frame), second(frame)
        key = "conjugate", q, p
        if key in context.memo:
            found = context.memo[key]
        else:
            found = _mean_log_density(context, sources[0].sort.args[0], q, p)
            if context.explorer is None and not isinstance(q, Product):
                context.memo[key] = found
        if term.symbol is s.EXISTS:
            return existence(found)
        if found is None:
            raise Undefined("the supremum of an unbounded set", term)
        return found

    return run


def _mean_log_density(context: Environment, sort: Sort, q: Value, p: Value) -> Number | None:
    if isinstance(q, Continuous) and isinstance(p, Continuous):
        above, below = q.log_density, p.log_density
        if not (above and below and q.dimension == p.dimension):
            raise Unknown("cannot find the density of one distribution with respect to another")
        return mean(context, under(q, lambda x: above(x) - below(x)))
    masses, others = _masses(context, sort, q), _masses(context, sort, p)
    if not masses.keys() <= others.keys():
        return None
    context.spend(4 * len(masses))
    ratios = ((mass, divide(mass, others[x])) for x, mass in masses.items())
    return sum(mass * rigorous.apply(FUNCTIONS[s.LN], ratio) for mass, ratio in ratios)


def _masses(context: Environment, sort: Sort, source: Value) -> dict[Hashable, Number]:
    masses: dict[Hashable, Number] = {}
    for x, weight in outcomes(context, source):
        if (key := sets.exact_key(context, sort, x)) is None:
            raise Unknown("cannot tell the outcomes of a distribution apart")
        if decided(less(0, weight, True), "cannot tell whether an outcome is possible"):
            masses[key] = masses.get(key, 0) + weight
    return masses


RULES: dict[Symbol, Rule] = {
    s.BERNOULLI: call_rule(_bernoulli),
    s.UNIFORM: call_rule(_uniform, sorted_by=0),
    s.UNIFORM_REAL: _continuous(call_rule(_uniform_real)),
    s.NORMAL: _continuous(call_rule(_normal)),
    s.INDEP: _indep,
    s.LAW: call_rule(_law, sorted_by=-1),
    s.TILT: call_rule(_tilt, sorted_by=0),
    s.INTEGRABLE: _integrability,
}
