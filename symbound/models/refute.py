"""A brief search for a counterexample, for callers that want no statistics."""

import time
from itertools import count, islice

from symbound.models.counterexample import Counterexample
from symbound.models.evaluation.costs import is_numeric
from symbound.models.sampling.search_space import Fixed
from symbound.models.survey import Plan
from symbound.syntax.statements import Statement

__all__ = ["Counterexample", "refute"]


def hunt_numbers(statement: Statement, seconds: float, seed: int) -> Counterexample | None:
    """The specialised search, if the statement's variables are all numbers."""
    variables = statement.variables
    if not variables or not all(is_numeric(x.sort) for x in variables) or seconds <= 0:
        return None
    from symbound.models import scalar

    return (
        scalar.hunt(statement, seconds=seconds, seed=seed) if scalar.is_scalar(statement) else None
    )


def refute(
    statement: Statement, *, seconds: float, seed: int = 0, models: int | None = None
) -> Counterexample | None:
    """A model in which the statement is certainly false or undefined, if one is found.

    It takes about `seconds` at most, and gives None for a statement that cannot be evaluated.
    With `models`, it tries just that many, the same ones on every run.
    """
    deadline = time.monotonic() + seconds
    if (
        models is None
        and not statement.examples
        and (found := hunt_numbers(statement, 0.7 * seconds, seed))
    ):
        return found
    plan = Plan(statement, Fixed(), seed)
    for trial in plan.run(islice(count(), plan.size or models), deadline):
        if trial.counterexample is not None and trial.counterexample.status != "suspect":
            return trial.counterexample
    return None
