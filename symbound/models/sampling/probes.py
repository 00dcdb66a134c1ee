"""The points at which a quantifier or a supremum over an infinite sort is sampled.

They depend on the model alone, so a witness that is pasted back meets the same points again.
"""

import random
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from flint import fmpq

from symbound.kernel.sorts import INT, REAL, Sort
from symbound.kernel.symbols import EXISTS
from symbound.kernel.terms import Term, Var
from symbound.models.evaluation import costs
from symbound.models.evaluation.environment import Environment
from symbound.models.evaluation.sets import exact_key
from symbound.models.evaluation.values import Listed
from symbound.models.sampling.draw import Drawer
from symbound.numeric.rigorous import EXACT
from symbound.numeric.truth import TRUE, Exhausted, Undefined, Unknown, Value

if TYPE_CHECKING:
    from symbound.models.evaluation.evaluate import Evaluator

_REALS = [0, 1, -1, 2, -2, fmpq(1, 2), 3, fmpq(1, 4), -3, fmpq(-1, 2), 10, -10, fmpq(3, 4)]
_REALS += [fmpq(1, 100), fmpq(-1, 100), fmpq(3, 2), 100, -100, fmpq(1, 10), fmpq(9, 10), 1000]
_INTEGERS = [0, 1, 2, -1, 3, 4, 5, -2, 6, 7, 8, 10, -3, 9, 16, 25, -10, 50, 100, 1000]
_MOST_NUMBERS, _MOST_OTHERS = 400, 40
_RANDOM_SOLUTIONS, _MOST_TURNS = 12, 300


def _in_model(context: Environment, sort: Sort) -> Iterator[Value]:
    """The values that the statement's own variables have or hold, in the order of their names."""
    own = sorted((x for x in context.values if not x.serial), key=lambda x: x.name)
    for x in own:
        value = context.values[x]
        if x.sort is sort and (type(value) in EXACT or not costs.is_numeric(sort)):
            yield value
        elif x.sort.is_a("set") and x.sort.args[0] is sort and isinstance(value, Listed):
            yield from value.items[:20]


def model_length(context: Environment) -> int:
    lengths = [n for n in _in_model(context, INT) if type(n) is int and n <= 2000]
    return max([1, *lengths]) if lengths else 3


def probes(context: "Evaluator", sort: Sort, count: int) -> Sequence[Value]:
    numeric = costs.is_numeric(sort)
    if sort not in context.samples:
        own = list(_in_model(context, sort))
        fixed = _REALS if sort is REAL else _INTEGERS if sort is INT else []
        found = list(dict.fromkeys([*fixed[:8], *own, *fixed[8:]])) if numeric else own
        context.samples[sort] = found, random.Random(0)
    found, generator = context.samples[sort]
    length = model_length(context)
    count = min(count, _MOST_NUMBERS if numeric else max(3, _MOST_OTHERS * 4 // (length + 3)))
    while len(found) < count:
        drawer = Drawer(context, generator, length)
        if sort is INT:
            found.append(generator.randint(-20, 200))
        else:
            found.append(drawer.scalar() if sort is REAL else drawer.value(sort))
    chosen: list[Value] = found[:count]
    return chosen


def solutions(
    context: "Evaluator", x: Var, condition: Term, bindings: dict[Var, Value]
) -> Sequence[Value]:
    from symbound.models.sampling.fitting import Fitter

    if context.partition is not None:
        raise Unknown("cannot sample an infinite set within a long sample")
    before = context.values
    context.values = {**before, **bindings}
    generator, length = random.Random(0), model_length(context)
    has_witnesses = any(costs.is_call(part, EXISTS) for part in costs.conjuncts(condition))
    sizes = [len(v.items) for v in context.values.values() if isinstance(v, Listed)]
    turns = min(max(sizes, default=1), _MOST_TURNS) if has_witnesses else 0
    found: dict[object, Value] = {}

    def starts() -> Iterator[tuple[Drawer, Value]]:
        if costs.is_numeric(x.sort):
            drawer = Drawer(context, generator, length)
            yield from ((drawer, value) for value in probes(context, x.sort, 21))
        if not has_witnesses:  # fitting moves the corners of a large cube to those of the set
            drawer = Drawer(context, generator, length)
            drawer.palette = [-1000, 1000]
            yield from ((drawer, corner) for corner in drawer.corners(x.sort, True) or ())
        for _ in range(turns + _RANDOM_SOLUTIONS):
            drawer = Drawer(context, generator, length)
            if has_witnesses:  # unlike any member of a set, so that each is picked by fitting
                drawer.palette = [fmpq(k, 7) for k in (1, 2, 3, 5)]
            yield drawer, drawer.value(x.sort)

    try:
        for k, (drawer, start) in enumerate(starts()):
            context.values[x] = start
            try:
                if (
                    Fitter(context, drawer, {x}).attempt(condition, k if k < turns else None)
                    is TRUE
                ):
                    key = exact_key(context, x.sort, context.values[x])
                    found[k if key is None else key] = context.values[x]
            except Exhausted:
                raise
            except (Undefined, Unknown):
                continue
    finally:
        context.values = before
    return list(found.values())
