"""An unknown function at an average, against the average of its values."""

from collections.abc import Iterator
from itertools import product

from symbound.checker.proofreading.proving.step_lemmas import concluded
from symbound.checker.state import State
from symbound.kernel import symbols as s
from symbound.kernel.rules import Theorem
from symbound.kernel.sorts import REAL, VEC
from symbound.kernel.terms import Term, fresh, lam, num, subterms
from symbound.terms.shapes import opened, replace


def at_averages(state: State, claim: Term) -> Iterator[Theorem]:
    """For each such pair in the claim, if the facts put the function below its chords, or above."""
    general = {x for fact in state.assumed if _variables(fact) == 3 for x in fact.free}
    closed = [t for t in dict.fromkeys(subterms(claim)) if not t.loose]
    values = [t for t in closed if t.head in general and len(t.args) == 1 and t.sort is REAL]
    totals = [t for t in closed if t.symbol in (s.SUM, s.EXPECT) and len(t.args) == 2]
    for value, total in product(values, totals):
        laws = (concluded(state.context, law) for law in _laws(state, value, total))
        yield from [found] if (found := next(filter(None, laws), None)) else []


def _variables(fact: Term) -> int:
    """How many it holds for all values of. A chord takes two ends and a share."""
    return 1 + _variables(opened(fact.args[0])[1]) if fact.symbol is s.FORALL else 0


def _laws(state: State, value: Term, total: Term) -> Iterator[Theorem]:
    (x, body), (average,), function = opened(total.args[1]), value.args, value.head
    terms = [t for t in subterms(body) if t.head is function and t.args and x in t.free]
    is_vector = average.sort is VEC and total.symbol is s.SUM
    if len(set(terms)) != 1 or terms[0].loose or not (average.sort is REAL or is_vector):
        return
    points, y = lam(x, terms[0].args[0]), fresh("y", average.sort)
    weight = s.SUB(replace(body, terms[0], num(1)), replace(body, terms[0], num(0)))
    weights, instance = lam(x, weight), state.context.lemmas.instance
    for phi in (function, lam(y, s.NEG(function(y)))):
        if total.symbol is s.EXPECT:
            yield instance("convex_at_mean", total.args[0], phi, points)
        else:
            name = "convex_at_sum_of_vectors" if is_vector else "convex_at_sum"
            yield instance(name, total.args[0], phi, weights, points, average)
