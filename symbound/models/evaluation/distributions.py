"""Compiling the named distributions, and `integrable`."""

from flint import fmpq

from symbound.kernel import symbols as s
from symbound.kernel.sorts import Sort
from symbound.kernel.terms import Symbol
from symbound.models.evaluation import sets
from symbound.models.evaluation.environment import Environment
from symbound.models.evaluation.expectation import outcomes
from symbound.models.evaluation.loops import Rule
from symbound.models.evaluation.operations import call_rule
from symbound.models.evaluation.values import Body, Discrete
from symbound.numeric.rigorous import Number, equals, less, require
from symbound.numeric.truth import TRUE, Undefined, Value, both, decided


def _possible(weighted: list[tuple[Value, Number]]) -> Discrete:
    doubt = "cannot tell whether an outcome is possible"
    return Discrete([(x, w) for x, w in weighted if decided(less(0, w, True), doubt)])


def _bernoulli(p: Number) -> Discrete:
    require(both(less(0, p, False), less(p, 1, False)), "a coin whose bias is not from 0 to 1")
    return _possible([(1, p), (0, 1 - p)])


def _uniform(context: Environment, sort: Sort, members: Value) -> Discrete:
    items = sets.distinct(context, sort.args[0], members, "uniform distribution")
    if not items:
        raise Undefined("the uniform distribution of an empty set")
    context.spend(len(items))
    return Discrete([(x, fmpq(1, len(items))) for x in items])


def _law(context: Environment, sort: Sort, source: Value, f: Body) -> Discrete:
    merged: dict[object, tuple[Value, Number]] = {}
    for position, (z, weight) in enumerate(outcomes(context, source)):
        y = context.hold(f(z))
        key = sets.exact_key(context, sort.args[0], y) or position
        merged[key] = y, weight + merged.get(key, (y, 0))[1]
    return Discrete(list(merged.values()))


def _tilt(context: Environment, _: Sort, source: Value, density: Body) -> Discrete:
    weighted = []
    for z, weight in outcomes(context, source):
        factor = context.hold(density(z))
        require(less(0, factor, False), "a negative density")
        weighted.append((z, weight * factor))
    require(equals(sum(weight for _, weight in weighted), 1), "a density whose mean is not 1")
    return _possible(weighted)


def _integrable(context: Environment, _: Sort, source: Value, f: Body) -> Value:
    for z, _weight in outcomes(context, source):
        context.spend(1)
        f(z)
    return TRUE


RULES: dict[Symbol, Rule] = {
    s.BERNOULLI: call_rule(_bernoulli),
    s.UNIFORM: call_rule(_uniform, sorted_by=0),
    s.LAW: call_rule(_law, sorted_by=-1),
    s.TILT: call_rule(_tilt, sorted_by=0),
    s.INTEGRABLE: call_rule(_integrable, sorted_by=0),
}
