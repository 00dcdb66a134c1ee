"""What the binders share: compiling a range and a body."""

from symbound.kernel.sorts import Sort
from symbound.kernel.terms import Term
from symbound.models.evaluation.environment import (
    Code,
    Environment,
    Scope,
)
from symbound.models.evaluation.values import (
    Body,
)
from symbound.numeric.asymptotics import Expansion
from symbound.numeric.rigorous import Number
from symbound.terms.shapes import opened


def compile_binder(context: Environment, term: Term, scope: Scope) -> tuple[Code, Code, Sort]:
    """The range and the body of a binder, and the sort of its variable."""
    x, body = opened(term.args[1], len(scope))
    return context.compile(term.args[0], scope), context.compile(body, (*scope, x)), x.sort


def metered(context: Environment, terms: Body) -> Body:
    """The terms of a series, or an integrand. An expansion costs far more than a number does."""

    def at(k: Number) -> Number:
        context.spend(50 if type(k) is Expansion else 1 if type(k) is int else 4)
        return terms(k)

    return at
