"""A brief search for a counterexample, for callers that want no statistics."""

import time
from itertools import count

from symbound.models.counterexample import Counterexample
from symbound.models.problem import Fixed, Problem
from symbound.models.trial import Trials
from symbound.syntax.statements import Statement

__all__ = ["Counterexample", "refute"]


def refute(
    statement: Statement, *, seconds: float, seed: int = 0, models: int | None = None
) -> Counterexample | None:
    """A model in which the statement is certainly false or undefined, if one is found.

    The statement's `example` lines are tried first, then at most `models` random models. It takes
    about `seconds` at most, and gives None for a statement that cannot be evaluated.
    """
    deadline = time.monotonic() + seconds
    problems = [Problem(statement, Fixed().with_example(line)) for line in statement.examples]
    for problem in [*problems, Problem(statement)]:
        trials = Trials(problem, seed)
        trials.evaluator.deadline = deadline
        limit = 1 if problem.is_closed else 10 if problem in problems else models
        for index in count() if limit is None else range(limit):
            if trials.evaluator.is_late():
                return None
            found = trials.run(index).counterexample
            if found is not None and found.status != "suspect":
                return found
    return None
