"""The conditions at which a formula jumps: those of its events, cases and premises."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from random import Random

from symbound.kernel import symbols as s
from symbound.kernel.sorts import BOOL, dist_of, set_of
from symbound.kernel.terms import Lam, Term, Var
from symbound.models.evaluation import sets
from symbound.models.evaluation.evaluate import Evaluator
from symbound.models.evaluation.expectation import outcomes
from symbound.models.evaluation.inspection import ranging
from symbound.models.evaluation.values import Product, Seq
from symbound.numeric.rigorous import approximate
from symbound.numeric.truth import Unknown, Value
from symbound.terms.shapes import fresh_argument, is_call, is_defined, is_numeric, unfolded

Binders = tuple[tuple[Var, Term], ...]  # each variable, with its set or its distribution

_MOST_VISITS = 1500


@dataclass(frozen=True)
class Switch:
    comparison: Term
    binders: Binders

    def pick_instance(self, context: Evaluator, pick: Random) -> None:
        """Give its bound variables values, at random."""
        for x, source in self.binders:
            over = context.of(source)
            if source.sort.is_a("dist"):
                context.values[x] = _outcome(context, over, pick)
            elif members := sets.sample(context, over):
                context.values[x] = pick.choice(members)
            else:
                raise Unknown("a range is empty")


def _outcome(context: Evaluator, distribution: Value, pick: Random) -> Value:
    if isinstance(distribution, Product):
        context.spend(2 * distribution.length)
        indices = range(1, distribution.length + 1)
        draws = {i: _outcome(context, distribution.factors.at(i), pick) for i in indices}
        return Seq(draws, distribution.blank)
    among = outcomes(context, distribution)
    return pick.choices(among, [0.1 + approximate(weight) for _, weight in among])[0][0]


def switches_in(formula: Term) -> list[Switch]:
    def visit(term: Term, binders: Binders, is_test: bool) -> Iterator[Switch | None]:
        symbol, args = term.symbol, term.args
        is_switch = is_test and symbol in (s.LE, s.LT, s.EQ) and is_numeric(args[0])
        yield Switch(term, binders) if is_switch else None
        if is_defined(term):
            yield from visit(unfolded(term), binders, is_test)
        elif is_call(term, s.FORALL) or is_call(term, s.EXISTS):
            shape = ranging.quantified(term, len(binders))
            if shape.within is not None and not shape.of_subsets:
                yield from visit(shape.body, (*binders, (shape.variable, shape.within)), is_test)
            elif (sort := shape.variable.sort).is_variable:
                everything = s.ALL.at(set_of(sort))
                yield from visit(shape.body, (*binders, (shape.variable, everything)), is_test)
        elif len(args) == 2 and isinstance(args[1], Lam) and _is_source(args[0], args[1]):
            x = fresh_argument(args[1])
            yield from visit(args[1](x), (*binders, (x, args[0])), symbol is s.FILTER)
        else:
            for k, arg in enumerate(args):
                starts = k == 0 and symbol in (s.IND, s.IF, s.IMPLIES)
                yield from visit(arg, binders, starts or (is_test and arg.sort is BOOL))

    return list(filter(None, islice(visit(formula, (), False), _MOST_VISITS)))


def _is_source(over: Term, body: Term) -> bool:
    return over.sort in (set_of(body.sort.args[0]), dist_of(body.sort.args[0]))
