"""Running the models of a survey on every core."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from symbound.checker import parallel
from symbound.models.survey import Survey
from symbound.models.trial import Trial
from symbound.support.budget import Budget

_SECONDS_ALONE = 0.5  # most searches that find anything have ended by then
_CHUNK_SECONDS = 0.05


def trials_on_all_cores(
    survey: Survey, age: Budget, indices: Iterator[int], clock: Budget
) -> Iterator[Trial]:
    """The trials that `Survey.trials` gives, in the order in which they end.

    `age` was made when the survey began. Only forks help, as any other worker is slow to start.
    """
    yield from survey.trials(_while_young(indices, age), clock)
    if parallel.can_fork():
        with suppress(OSError):  # no process can be started, so it goes on alone
            yield from _in_forks(survey, indices, clock)
    if not clock.is_late():
        yield from survey.trials(indices, clock)


def _while_young(indices: Iterator[int], age: Budget) -> Iterator[int]:
    while age.elapsed() < _SECONDS_ALONE and (index := next(indices, None)) is not None:
        yield index


def _in_forks(survey: Survey, indices: Iterator[int], clock: Budget) -> Iterator[Trial]:
    started, done, cores = Budget(), 0, parallel.cores()

    def next_chunk() -> list[int]:
        size = 1 + int(_CHUNK_SECONDS * done / (cores * started.elapsed() + _CHUNK_SECONDS))
        return [] if clock.is_late() else list(islice(indices, size))

    def run(chunk: list[int]) -> list[Trial]:
        return list(survey.trials(chunk, clock))

    chunks = iter(next_chunk, [])
    waiting = deque(islice(chunks, cores))
    for chunk, trials in parallel.run_apart(run, waiting, lambda: run):
        yield from run(chunk) if trials is None else trials
        done += len(chunk)
        waiting.extend(islice(chunks, 1))
