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


def trials_on_all_cores(survey: Survey, indices: Iterator[int], clock: Budget) -> Iterator[Trial]:
    """The trials that `Survey.trials` gives, in the order in which they end.

    Only forks help, as any other worker would take much of the time to start.
    """
    for trial in survey.trials(indices, clock):
        yield trial
        if clock.elapsed() > _SECONDS_ALONE and parallel.can_fork():
            with suppress(OSError):  # no process can be started, so it goes on alone
                yield from _in_forks(survey, indices, clock)
                return


def _in_forks(survey: Survey, indices: Iterator[int], clock: Budget) -> Iterator[Trial]:
    size = 1 + int(_CHUNK_SECONDS * survey.totals.models / clock.elapsed())
    chunks = iter(lambda: [] if clock.is_late() else list(islice(indices, size)), [])

    def run(chunk: list[int]) -> list[Trial]:
        return list(survey.trials(chunk, clock))

    waiting = deque(islice(chunks, parallel.cores()))
    for chunk, trials in parallel.run_apart(run, waiting, lambda: run):
        yield from run(chunk) if trials is None else trials
        waiting.extend(islice(chunks, 1))
