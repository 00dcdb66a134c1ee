"""`symbound.verify`: statements, run on sampled models."""

import math
import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from itertools import count, islice
from pathlib import Path
from typing import Any

from symbound.api.verify.report import (
    Constant,
    Need,
    Sharpness,
    VerifyReport,
    VerifyResult,
    result_of,
)
from symbound.api.verify.targets import (
    Setting,
    Target,
    fixed_by,
    read_settings,
    select,
    statement_of,
)
from symbound.models.refute import hunt_numbers
from symbound.models.sampling.search_space import Fixed
from symbound.models.sharpness import Edge
from symbound.models.survey import GRACE, Plan, SurveyTotals
from symbound.models.trial import Trial
from symbound.models.variants import Occurrence, constants, without_each_assumption
from symbound.support.errors import InputError
from symbound.syntax.entries import Entry
from symbound.syntax.printer import show
from symbound.syntax.statements import Statement

Progress = Callable[[str, float, float], None]

DEFAULT_SECONDS, DEFAULT_MODELS = 6.0, 3000  # whichever comes first
_SHARPNESS_SECONDS = 3.0
_HUNT_SHARE = 0.2


@dataclass(frozen=True)
class _Effort:
    seed: int
    seconds: float
    models: int | None
    is_repeatable: bool
    overtime: float = 0.0  # seconds more, to turn a suspicion into a witness

    def indices(self, size: int | None = None) -> Iterator[int]:
        limits = [n for n in (size, self.models) if n is not None]
        return islice(count(), min(limits, default=None))


def verify(
    *targets: Target | Iterable[Target],
    seed: int = 0,
    seconds: float | None = None,
    models: int | None = None,
    set: Mapping[str, Any] | None = None,
    sharpness: bool = False,
    plot: str | os.PathLike[str] | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> VerifyReport:
    """Look for counterexamples to the results of files, folders, library names or `.sb` text.

    >>> found = verify("conjecture root: fix x: real  assume x >= 0  show sqrt(x) <= x", models=50)
    >>> found.results[0].status, found.results[0].witness
    ('refuted', {'x': '1/2'})

    `seconds` and `models` limit the search for each statement; with `models` alone, a seed always
    gives the same report. `set` fixes variables, each to a number, `.sb` text, or a matrix (an
    array or a path) whose rows make a set of vectors. If interrupted, it returns what is known.
    """
    effort = _effort(seed, seconds, models)
    if plot is not None:
        from symbound.render.plots.verify_plot import check_destination

        check_destination(Path(plot))
    entries = select(targets)
    settings = read_settings(set or {}, entries)
    for entry in entries:  # bad input is reported before any time is spent
        fixed_by(settings, entry)
    results: list[VerifyResult] = []
    interrupted = False
    with ExitStack() as stack:
        cluster = None
        if scheduler is not None:
            from symbound.support.cluster import connect

            cluster = stack.enter_context(connect(scheduler))
        for done, entry in enumerate(entries):

            def tell(share: float, name: str = entry.name, done: int = done) -> None:
                if progress:
                    progress(name, done + min(share, 1.0), len(entries))

            run = _Run(entry, settings, effort, cluster, tell)
            try:
                if not interrupted:
                    run.survey()
                    if sharpness:
                        run.sharpen(
                            replace(effort, seconds=_SHARPNESS_SECONDS)
                            if seconds is models is None
                            else effort
                        )
            except KeyboardInterrupt:
                interrupted = True
            results.append(run.result(interrupted))
    report = VerifyReport(results, interrupted)
    if plot is not None:
        from symbound.render.plots.verify_plot import Panel, draw

        draw([Panel(r.name, r.status, r.points, r.is_chance) for r in results], Path(plot))
    return report


def _effort(seed: int, seconds: float | None, models: int | None) -> _Effort:
    if not isinstance(seed, int):
        raise InputError(f"--seed must be a whole number, not {seed!r}")
    if seconds is not None and not (isinstance(seconds, int | float) and 0 < seconds < math.inf):
        raise InputError(f"--seconds must be a positive number, not {seconds!r}")
    if models is not None and not (isinstance(models, int) and 0 < models <= 10**12):
        raise InputError(f"--models must be a whole number from 1 to 10^12, not {models!r}")
    if seconds is None and models is None:
        return _Effort(seed, DEFAULT_SECONDS, DEFAULT_MODELS, False, DEFAULT_SECONDS)
    return _Effort(seed, seconds or math.inf, models, seconds is None)


class _Run:
    """The work on one statement, which can be asked for its result at any moment."""

    def __init__(
        self,
        entry: Entry,
        settings: Mapping[str, Setting],
        effort: _Effort,
        cluster: Any,
        tell: Callable[[float], None],
    ) -> None:
        self.entry, self.settings, self.effort = entry, settings, effort
        self.cluster, self.tell = cluster, tell
        self.tally: SurveyTotals | None = None
        self.obstacle = ""
        self.sharpness: Sharpness | None = None

    def result(self, interrupted: bool) -> VerifyResult:
        if self.tally is None or (interrupted and not self.tally.models):
            return VerifyResult(self.entry.name, "untested", message=self.obstacle or "interrupted")
        return replace(result_of(self.entry.name, self.tally), sharpness=self.sharpness)

    def survey(self) -> None:
        self.tell(0)
        statement = statement_of(self.entry)
        if isinstance(statement, str):
            self.obstacle = statement
            return
        fixed = fixed_by(self.settings, self.entry)
        plan = Plan(statement, fixed, self.effort.seed, self.entry.kind == "axiom")
        self.tally = SurveyTotals(statement, plan.lines)
        source: Callable[[Iterator[int], float], Iterator[Trial]] = partial(plan.run, grace=GRACE)
        if self.cluster is not None:
            from symbound.api.verify.remote import trials_on

            source = partial(trials_on, self.cluster, self.entry, self.settings, self.effort.seed)
        self._fill(self.tally, plan, source, self.effort, self.tell)

    def _fill(
        self,
        tally: SurveyTotals,
        plan: Plan,
        source: Callable[[Iterator[int], float], Iterator[Trial]],
        effort: _Effort,
        tell: Callable[[float], None],
    ) -> None:
        start = time.monotonic()
        deadline, indices = start + effort.seconds, effort.indices(plan.size)
        # The hunt is bounded by time, so a run that must repeat exactly goes without it.
        may_hunt = not (effort.is_repeatable or plan.random.problem.fixed.values)
        for stage in (islice(indices, 200), indices) if may_hunt else (indices,):
            for trial in source(stage, deadline):
                tally.add(trial)
                if tally.is_settled:
                    return
                by_time = (time.monotonic() - start) / effort.seconds
                tell(max(by_time, tally.models / (effort.models or math.inf)))
            if stage is not indices:
                share = min(_HUNT_SHARE * effort.seconds, deadline - time.monotonic())
                if found := hunt_numbers(tally.statement, share, effort.seed):
                    tally.offer(found)
                    return
            if time.monotonic() > deadline:
                break
        if tally.counterexample is not None and effort.overtime:
            for trial in source(indices, time.monotonic() + effort.overtime):
                tally.add(trial)
                if tally.is_settled:
                    return

    def sharpen(self, effort: _Effort) -> None:
        if self.tally is None or self.tally.counterexample is not None:
            return
        statement = replace(self.tally.statement, examples=())
        fixed = fixed_by(self.settings, self.entry)
        weakened, numerals = (
            list(without_each_assumption(statement)),
            list(constants(statement.claim)),
        )
        self.sharpness = Sharpness([], [])
        steps = len(weakened) + len(numerals)
        for done, (assumption, weaker) in enumerate(weakened):
            self.tell(done / steps)
            tally, plan = SurveyTotals(weaker), Plan(weaker, fixed, effort.seed)
            self._fill(tally, plan, partial(plan.run, grace=GRACE), effort, lambda _: None)
            self.sharpness.assumptions.append(Need.of(show(assumption), tally))
        for done, (value, site) in enumerate(numerals, len(weakened)):
            self.tell(done / steps)
            self.sharpness.constants.append(_constant(statement, fixed, value, site, effort))


def _constant(
    statement: Statement, fixed: Fixed, value: Any, site: Occurrence, effort: _Effort
) -> Constant:
    """Both ways are tried, the one that seems to strengthen the claim first."""
    ways = (False, True) if site.sign > 0 else (True, False)
    edges = [Edge(statement, fixed, site, value, upwards, effort.seed) for upwards in ways]
    start, indices = time.monotonic(), effort.indices()
    first = list(islice(indices, 40))
    for k, edge in enumerate(edges, 1):
        edge.search(first, start + k * effort.seconds / 4)
    chosen = [edge for edge in edges if edge.model is not None][:1] or edges
    for k, edge in enumerate(chosen, 1):
        rest = islice(effort.indices(), len(first), None)
        edge.search(rest, start + effort.seconds * (1 + k / len(chosen)) / 2)
    found = (edge.result(time.monotonic() + effort.seconds + GRACE) for edge in chosen)
    return Constant.of(value, site.context, next(filter(None, found), None))
