"""Setting up a survey, here or on Dask workers. These are sent source text, never terms."""

import os
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from pathlib import Path
from uuid import uuid4

from symbound.api.verify.targets import Setting, fixed_by, statement_of
from symbound.models.survey import Survey
from symbound.models.trial import Trial
from symbound.support.budget import Budget
from symbound.support.cluster import Cluster
from symbound.support.errors import InputError
from symbound.support.process import exclusive, stepping_aside
from symbound.syntax.entries import Entry, Module
from symbound.syntax.modules import Loader

_CHUNK = 16


def survey_of(entry: Entry, settings: Mapping[str, Setting], seed: int) -> Survey | str:
    """Return the survey of a result, or why it has no statement to run."""
    statement = statement_of(entry)
    if isinstance(statement, str):
        return statement
    return Survey(statement, fixed_by(settings, entry), seed, entry.kind == "axiom")


@dataclass(frozen=True)
class Job:
    """All that a worker needs to set up a survey. `identity` stands for what cannot be hashed."""

    identity: str
    sources: dict[str, str] = field(compare=False)  # the user's files by path, the entry's last
    module: str  # the library's name for the entry's file, if it is the library's
    digest: str
    name: str
    settings: Mapping[str, Setting] = field(compare=False)
    seed: int


def _sources(module: Module) -> dict[str, str]:
    own = [each for each in module.closure() if not each.is_shipped]
    paths = [os.path.abspath(each.path or f"{uuid4().hex}.sb") for each in own]
    root = os.path.commonpath([os.path.dirname(path) for path in paths]) if own else ""
    return {os.path.relpath(path, root): each.text for path, each in zip(paths, own, strict=True)}


@lru_cache(maxsize=4)
def _survey(job: Job) -> Survey:
    with tempfile.TemporaryDirectory() as folder:
        for name, text in job.sources.items():
            path = Path(folder, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
        module = Loader().load_path(path) if job.sources else Loader().library(job.module)
    entry = module.find(job.name) if module.digest == job.digest else None
    survey = entry and survey_of(entry, job.settings, job.seed)
    if not isinstance(survey, Survey):
        raise InputError("the workers need the same version of symbound installed")
    return survey


def _run_chunk(job: Job, task: tuple[list[int], float]) -> list[Trial]:
    indices, clock = task[0], Budget(seconds=task[1])
    with exclusive():
        survey = _survey(job)
        survey.forget_records()
        return list(survey.trials(indices, clock))


def trials_on(
    cluster: Cluster,
    entry: Entry,
    settings: Mapping[str, Setting],
    seed: int,
    indices: Iterator[int],
    clock: Budget,
) -> Iterator[Trial]:
    """The same trials, in the same order, as `Survey.trials` gives."""
    module = entry.module
    job = Job(uuid4().hex, _sources(module), module.name, module.digest, entry.name, settings, seed)

    def tasks() -> Iterator[tuple[list[int], float]]:
        while (left := clock.seconds_left()) and (chunk := list(islice(indices, _CHUNK))):
            yield chunk, left

    chunks = cluster.map(_run_chunk, tasks(), shared=(job,))
    while True:
        with stepping_aside():  # the workers may be threads of this process
            trials = next(chunks, None)
        if trials is None:
            return
        yield from trials
        if clock.is_late():
            return
