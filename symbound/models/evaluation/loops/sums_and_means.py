"""Compiling finite sums and products, and means under a finite distribution."""

from functools import partial

from flint import fmpq

from symbound.kernel import symbols as s
from symbound.kernel.terms import Symbol, Term
from symbound.models.evaluation import costs, sets
from symbound.models.evaluation.environment import (
    Code,
    Environment,
    Frame,
    Rule,
    Scope,
)
from symbound.models.evaluation.expectation import expect
from symbound.models.evaluation.inspection.symmetry import alike_atoms
from symbound.models.evaluation.loops.binder_parts import compile_binder, metered
from symbound.models.evaluation.partial_sums import compile_walk
from symbound.models.evaluation.partitions import Partition
from symbound.models.evaluation.values import IntegerRange
from symbound.numeric.asymptotics import Expansion
from symbound.numeric.integration import quadrature
from symbound.numeric.rigorous import Number, tame, whole
from symbound.numeric.truth import Undefined, Unknown, Value
from symbound.terms.binders import ACCUMULATIONS, BIG_OPERATORS
from symbound.terms.shapes import is_call, opened


def _accumulate(context: Environment, term: Term, scope: Scope) -> Code:
    within, code, sort = compile_binder(context, term, scope)
    accumulation, noun = ACCUMULATIONS[term.symbol], BIG_OPERATORS[term.symbol].noun
    adding, combine = accumulation.operation is s.ADD, accumulation.combine
    is_range = adding and is_call(term.args[0], s.INTERVAL)
    ends = [context.compile(end, scope) for end in term.args[0].args] if is_range else []

    def run(frame: Frame) -> Number:
        try:
            members = within(frame)
        except Unknown:
            if not (ends and type(last := ends[1](frame)) is Expansion):
                raise
            terms = metered(context, lambda k: code((*frame, k)))
            return quadrature.running_total(terms, whole(ends[0](frame)), last, is_series=True)
        if context.partition is None or type(members) is not IntegerRange:
            return listed(frame, members)
        return context.partition.loop(
            members, partial(counted, frame), partial(listed, frame, members)
        )

    def counted(frame: Frame, partition: Partition) -> Number:
        context.spend(len(partition.cells))
        parts = [code((*frame, cell)) for cell in partition.cells]
        return partition.total(context, parts) if adding else partition.product(parts)

    def listed(frame: Frame, members: Value) -> Number:
        try:
            items = sets.distinct(context, sort, members, noun)
        except Undefined as error:
            raise Undefined(error.reason, error.term or term) from None
        total: Number = accumulation.unit
        if adding and len(items) <= 32:
            context.spend(len(items))
            for x in items:
                total = total + code((*frame, x))
            return tame(total)
        for x in items:
            context.spend(1 if type(total) is not fmpq else 1 + total.height_bits() // 1000)
            total = tame(combine(total, code((*frame, x))))
        return total

    return run


def _expectation(context: Environment, term: Term, scope: Scope) -> Code:
    distribution, code, _ = compile_binder(context, term, scope)
    body = opened(term.args[1], len(scope))[1]
    event, walk = is_call(body, s.IND), compile_walk(context, term, scope)

    def run(frame: Frame) -> Number:
        over, at = distribution(frame), walk and walk(frame)
        alike = partial(alike_atoms, context, term, scope, frame)
        return expect(context, over, lambda x: code((*frame, x)), term, event, at, alike)

    def narrowly(frame: Frame) -> Number:
        with context.for_each_outcome():
            return run(frame)

    return narrowly if costs.sampled_depth(body) else run


RULES: dict[Symbol, Rule] = {
    **dict.fromkeys(filter(None, ACCUMULATIONS), _accumulate),
    s.EXPECT: _expectation,
}
