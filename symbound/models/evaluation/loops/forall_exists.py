"""Compiling `forall` and `exists`, and choosing the points at which they are sampled."""

from collections.abc import Callable
from functools import lru_cache, partial

from symbound.kernel import symbols as s
from symbound.kernel.sorts import INT, REAL
from symbound.kernel.terms import Symbol, Term, Var, subterms
from symbound.models.evaluation import costs, sets
from symbound.models.evaluation.environment import (
    LARGEST_SPACE,
    Code,
    Environment,
    Frame,
    Rule,
    Scope,
    subsets,
)
from symbound.models.evaluation.inspection import ranging, recognition
from symbound.models.evaluation.inspection.symmetry import alike_atoms
from symbound.models.evaluation.loops.quadratic_forms import as_quadratic
from symbound.models.evaluation.quantifiers import (
    each,
    implication,
    over_set,
    over_sort,
)
from symbound.models.evaluation.values import (
    NUMBERS,
    Body,
    Described,
    Listed,
    Seq,
)
from symbound.numeric.truth import (
    TRUE,
    UNKNOWN,
    UNLIKELY,
    Undefined,
    Unknown,
    Value,
    attempt,
    negate,
)
from symbound.terms.shapes import is_call

_MOST_MEMBERS = 5
_MOST_LENGTHS = 12  # the plain integers that come later make long sums and samples
_RATES = (5, -5, 7, -7, 10, -10, 14, -14, 20, -20)  # at which a rare outcome outweighs the rest
_MOST_ENDS = 4  # of a sum or an integral, if it is also looked at far out


def _quantifier(context: Environment, term: Term, scope: Scope) -> Code:
    if combination := recognition.combined(term, len(scope)):
        return _every_combination(context, scope, *combination)
    return _plain_quantifier(context, term, scope)


def every_point(context: Environment, k: Var, p: Var) -> dict[Var, Value]:
    """Values for a list p of k points, which has each point once. Empty if they are too many."""
    points = context.keys(p.sort.args[0])
    return {k: len(points), p: Seq(dict(enumerate(points, 1)), points[0])} if points else {}


def _every_combination(context: Environment, scope: Scope, k: Var, p: Var, rest: Term) -> Code:
    code = context.compile(rest, (*scope, k, p))

    def run(frame: Frame) -> Value:
        if not (every := every_point(context, k, p)):
            raise Unknown("a quantifier ranges over too large a sort")
        return code((*frame, *every.values()))

    return run


def _plain_quantifier(context: Environment, term: Term, scope: Scope) -> Code:
    shape = ranging.quantified(term, len(scope))
    suggested = (members := recognition.suggested(shape)) and context.compile(members, scope)
    code = context.compile(shape.body, (*scope, shape.variable))
    within = None if shape.within is None else context.compile(shape.within, scope)
    sort, depth, alike = shape.variable.sort, costs.sampled_depth(term), ranging.alike(shape)
    is_total = is_call(shape.body, s.EQ) and all(  # as is `x[j] = y[j]`, of quantified x and y
        is_call(side, s.INDEX) and side.args[0] in scope and side.args[1] is shape.variable
        for side in shape.body.args
    )

    def for_all(frame: Frame, body: Body) -> Value:
        if within is None:
            if not shape.universal and sort in NUMBERS:
                # Most often it asks for a bound, which a huge number gives at once.
                huge = each(context, (10**30, -(10**30)), lambda x: _quietly(body, x))
                if negate(huge) is TRUE or (context.searching and huge is UNLIKELY):
                    return huge
            if (truth := as_quadratic(context, shape, scope, frame)[0]) is not UNKNOWN:
                return truth
            points = partial(points_for, context, shape, suggested and partial(suggested, frame))
            same = partial(alike_atoms, context, term, scope, frame)
            return over_sort(context, sort, body, depth, not shape.universal, points, same)
        members = within(frame)
        if not shape.of_subsets:
            return over_set(context, members, body, depth, alike, is_total)
        if not isinstance(members, Described):
            items = sets.distinct(context, sort.args[0], members, "subsets")
            if len(items) < LARGEST_SPACE.bit_length():
                return each(context, subsets(items), body, not context.searching)

        def inside(part: Value) -> Value:
            is_inside = sets.subset(context, sort.args[0], part, members)
            return implication(context, is_inside, body, part)

        return over_sort(context, sort, inside, depth)

    if shape.universal:
        return lambda frame: for_all(frame, lambda x: code((*frame, x)))
    return lambda frame: negate(for_all(frame, lambda x: negate(code((*frame, x)))))


def points_for(
    context: Environment,
    shape: ranging.Quantified,
    suggested: Callable[[], Value] | None,
    count: int,
) -> list[Value]:
    """So many values of a quantifier's variable. The `suggested` set is that of its shape."""
    sort, among, points = shape.variable.sort, recognition.suggested(shape), []
    if context.searching and context.is_about_limits and recognition.ends_a_range(shape):
        count = min(count, _MOST_ENDS)
    is_long_sum = context.in_a_mean and sort is INT and recognition.ends_a_range(shape)
    is_assumed = context.searching and not context.in_claim
    if is_long_sum or (is_assumed and recognition.counts_draws(shape)):
        count = min(count, _MOST_LENGTHS)
    if among and suggested:
        with attempt():
            points = list(sets.sample(context, suggested()))
            if is_call(among, s.SINGLETON) or (sort is REAL and recognition.has_limit(shape.body)):
                return points
            if among.sort is sort:
                items = sets.distinct(context, sort.args[0], Listed(points), "members")
                parts = sorted(subsets(items[:_MOST_MEMBERS]), key=lambda x: -len(x.items))
                points = [Listed(list(items), True), *parts[len(items) <= _MOST_MEMBERS :]]
                count = min(count, len(points) + _MOST_MEMBERS) if context.searching else count
    is_rate = sort is REAL and count > len(_RATES) and _has_generating_function(shape.body)
    return [*[*points, *context.probes(sort, count)][:count], *_RATES * is_rate]


@lru_cache(maxsize=2000)
def _has_generating_function(formula: Term) -> bool:
    means = (t for t in subterms(formula) if is_call(t, s.EXPECT))
    return any(ranging.mentions(mean, s.EXP) for mean in means)


def _quietly(body: Body, x: Value) -> Value:
    try:
        return body(x)
    except Undefined:
        return UNKNOWN


RULES: dict[Symbol, Rule] = {s.FORALL: _quantifier, s.EXISTS: _quantifier}
