"""`verify` on a Dask cluster. Workers are sent source text and model numbers, never terms."""

import os
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from uuid import uuid4

from symbound.api.verify.targets import Setting, fixed_by, statement_of
from symbound.models.survey import GRACE, Plan
from symbound.models.trial import Trial
from symbound.support.cluster import Cluster
from symbound.support.errors import InputError
from symbound.syntax.entries import Entry, Module
from symbound.syntax.modules import Loader

_CHUNK = 16
# Z3, Arb's precision and the table of terms belong to a process, so its threads take turns.
_TURN = threading.Lock()
_plans: dict[str, Plan] = {}


@dataclass(frozen=True)
class Job:
    identity: str
    sources: dict[str, str]  # the user's files by relative path, the entry's own last
    module: str  # the library's name for the entry's file, if it is the library's
    digest: str
    name: str
    settings: Mapping[str, Setting]
    seed: int


def _sources(module: Module) -> dict[str, str]:
    own = [each for each in module.closure() if not each.is_shipped]
    paths = [os.path.abspath(each.path or f"{uuid4().hex}.sb") for each in own]
    root = os.path.commonpath([os.path.dirname(path) for path in paths]) if own else ""
    return {os.path.relpath(path, root): each.text for path, each in zip(paths, own, strict=True)}


def _plan(job: Job) -> Plan:
    with tempfile.TemporaryDirectory() as folder:
        for name, text in job.sources.items():
            path = Path(folder, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
        module = Loader().load_path(path) if job.sources else Loader().library(job.module)
    entry = module.find(job.name) if module.digest == job.digest else None
    statement = statement_of(entry) if entry else ""
    if entry is None or isinstance(statement, str):
        raise InputError("the workers need the same version of symbound installed")
    return Plan(statement, fixed_by(job.settings, entry), job.seed, entry.kind == "axiom")


def _run_chunk(job: Job, task: tuple[list[int], float]) -> list[Trial]:
    indices, seconds = task
    deadline, trials = time.monotonic() + seconds, []
    with _TURN:
        if job.identity not in _plans:
            if len(_plans) >= 4:
                del _plans[next(iter(_plans))]
            _plans[job.identity] = _plan(job)
        plan = _plans[job.identity]
        plan.forget_records()
        for trial in plan.run(indices, deadline, GRACE):
            trials.append(trial)
            if trial.counterexample is not None and trial.counterexample.status != "suspect":
                break
    return trials


def trials_on(
    cluster: Cluster,
    entry: Entry,
    settings: Mapping[str, Setting],
    seed: int,
    indices: Iterator[int],
    deadline: float,
) -> Iterator[Trial]:
    """The same trials, in the same order, as `Plan.run` gives."""
    module = entry.module
    job = Job(uuid4().hex, _sources(module), module.name, module.digest, entry.name, settings, seed)

    def tasks() -> Iterator[tuple[list[int], float]]:
        while (left := deadline - time.monotonic()) > 0 and (
            chunk := list(islice(indices, _CHUNK))
        ):
            yield chunk, left

    for trials in cluster.map(_run_chunk, tasks(), shared=(job,)):
        yield from trials
        if time.monotonic() > deadline:
            return
