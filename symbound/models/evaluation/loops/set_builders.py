"""Compiling sets that are given by a condition, as an image, or as a union."""

from symbound.kernel import symbols as s
from symbound.kernel.sorts import Sort
from symbound.kernel.terms import Symbol, Term
from symbound.models.evaluation import costs, sets
from symbound.models.evaluation.environment import (
    Code,
    Environment,
    Frame,
    Rule,
    Scope,
)
from symbound.models.evaluation.loops.binder_parts import compile_binder
from symbound.models.evaluation.quantifiers import (
    each,
)
from symbound.models.evaluation.values import (
    Body,
    Described,
    Listed,
)
from symbound.numeric.rigorous import less
from symbound.numeric.truth import (
    TRUE,
    UNKNOWN,
    UNLIKELY,
    Value,
    decided,
    either,
)
from symbound.terms.patterns import extremum_parts
from symbound.terms.shapes import opened


def _optimisers(context: Environment, members: Value, sort: Sort, cost: Body) -> Listed:
    """The members of least cost. None is compared with itself, which a ball could not settle."""
    items = sets.distinct(context, sort, members, "optimisers")
    scores = [context.hold(cost(item)) for item in items]

    def is_least(k: int) -> bool:
        verdict = each(
            context,
            range(len(items)),
            lambda j: TRUE if j == k else less(scores[k], scores[j], False),
        )
        return decided(verdict, "cannot tell exactly where an extremum is reached")

    return Listed([item for k, item in enumerate(items) if is_least(k)], True)


def _filter(context: Environment, term: Term, scope: Scope) -> Code:
    within, code, _ = compile_binder(context, term, scope)
    x, body = opened(term.args[1], len(scope))
    condition = s.AND(s.IN(x, term.args[0]), body)
    has_witnesses = costs.needs_fitting(body)
    optimum = extremum_parts(term)
    objective = context.compile(optimum[2], scope) if optimum else None
    sign = -1 if optimum and optimum[0].bound is s.SUP else 1

    def run(frame: Frame) -> Value:
        candidates = within(frame)
        if objective and not isinstance(candidates, Described):
            return _optimisers(context, candidates, x.sort, lambda y: sign * objective(frame)(y))

        bindings = dict(zip(scope, frame, strict=True))

        def solutions() -> list[Value]:
            return list(context.solutions(x, condition, bindings))

        members = sets.select(context, candidates, lambda y: code((*frame, y)), solutions)
        if has_witnesses and isinstance(members, Described):
            # Only fitting finds members, so one that it did not find is merely unlikely.
            def contains(y: Value) -> Value:
                found = Listed(list(members.sample()))
                is_sampled = sets.contains(context, x.sort, found, y)
                if is_sampled is TRUE or context.solutions(x, condition, bindings, y):
                    return TRUE
                return either(UNLIKELY, is_sampled)

            return Described(contains, members.sample, UNKNOWN)
        return members

    return run


def _collect(context: Environment, term: Term, scope: Scope) -> Code:
    within, code, _ = compile_binder(context, term, scope)
    build, sort = sets.image if term.symbol is s.IMAGE else sets.big_union, term.sort.args[0]
    return lambda frame: build(context, sort, within(frame), lambda x: code((*frame, x)))


RULES: dict[Symbol, Rule] = {s.FILTER: _filter, s.IMAGE: _collect, s.BIG_UNION: _collect}
