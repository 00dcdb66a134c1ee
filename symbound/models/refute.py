"""A brief search for a counterexample, for callers that want no statistics."""

from collections.abc import Iterator
from itertools import chain, count, islice, takewhile

from symbound.models.counterexample import Counterexample
from symbound.models.sampling.search_space import Fixed
from symbound.models.survey import Survey, hunt_numbers
from symbound.support.budget import Budget
from symbound.syntax.statements import Statement

_SHARE_FOR_DRAWS = 0.5


def refute(
    statement: Statement, *, seconds: float, seed: int = 0, models: int | None = None
) -> Counterexample | None:
    """A model in which the statement is certainly false or undefined, if one is found.

    It takes about `seconds` at most, and gives None for a statement that cannot be evaluated.
    With `models`, it tries just that many, the same ones on every run.
    """
    clock, may_hunt = Budget(seconds=seconds), models is None and not statement.examples
    if may_hunt and (found := hunt_numbers(statement, 0.7 * seconds, seed)):
        return found
    survey = Survey(statement, Fixed(), seed)
    indices: Iterator[int] = islice(count(), survey.size or models)
    if models is None and survey.random.can_climb:  # ladders and long climbs get the rest
        early = takewhile(lambda _: clock.elapsed() < _SHARE_FOR_DRAWS * seconds, indices)
        indices = chain(early, count(-1, -1))
    trials = survey.trials(indices, clock, grace=0)
    return next((trial.counterexample for trial in trials if trial.is_decisive), None)
