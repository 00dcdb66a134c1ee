"""`symbound.verify`: statements, run on sampled models."""

import math
import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from symbound.api.target_lists import Target
from symbound.api.verify.cores import trials_on_all_cores
from symbound.api.verify.remote import survey_of, trials_on
from symbound.api.verify.report import (
    Constant,
    Need,
    Sharpness,
    VerifyReport,
    VerifyResult,
    result_of,
)
from symbound.api.verify.targets import fixed_by, read_settings, select
from symbound.models.sharpness import nearest_failure
from symbound.models.survey import Survey, SurveyLength
from symbound.models.variants import constants, without_each_assumption
from symbound.support.budget import Budget
from symbound.support.cluster import connect
from symbound.support.errors import InputError
from symbound.support.process import exclusive
from symbound.support.status import Status
from symbound.syntax.printer import show

Progress = Callable[[str, float, float], None]

DEFAULT_EFFORT = SurveyLength(seconds=6.0, models=3000, overtime=6.0)
_SHARPNESS_SECONDS = 3.0


@exclusive()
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
    with nullcontext() if scheduler is None else connect(scheduler) as cluster:
        for done, entry in enumerate(entries):

            def tell(share: float, name: str = entry.name, done: int = done) -> None:
                if progress:
                    progress(name, done + min(share, 1.0), len(entries))

            survey: Survey | str = ""
            varied = None
            try:
                if not interrupted:
                    tell(0)
                    survey = survey_of(entry, settings, seed)
                if isinstance(survey, Survey):
                    # With no time limit a run must repeat exactly, so its models come in order.
                    is_timed = effort.seconds < math.inf
                    source = partial(trials_on_all_cores, survey, Budget()) if is_timed else None
                    if cluster:
                        source = partial(trials_on, cluster, entry, settings, seed)
                    if not survey.run(effort, tell, source).counterexample and sharpness:
                        varied = Sharpness([], [])
                        _sharpen(survey, varied, effort, tell)
            except KeyboardInterrupt:
                interrupted = True
            if isinstance(survey, Survey) and (survey.totals.models or not interrupted):
                results.append(result_of(entry.name, survey.totals, varied))
            else:
                message = "interrupted" if interrupted else str(survey)
                results.append(VerifyResult(entry.name, Status.UNTESTED, message=message))
    report = VerifyReport(results, interrupted)
    if plot is not None:
        from symbound.render.plots.verify_plot import Panel, draw

        draw([Panel(r.name, r.status, r.points, r.is_chance) for r in results], Path(plot))
    return report


def _effort(seed: int, seconds: float | None, models: int | None) -> SurveyLength:
    if not isinstance(seed, int):
        raise InputError(f"--seed must be a whole number, not {seed!r}")
    if seconds is not None and not (isinstance(seconds, int | float) and 0 < seconds < math.inf):
        raise InputError(f"--seconds must be a positive number, not {seconds!r}")
    if models is not None and not (isinstance(models, int) and 0 < models <= 10**12):
        raise InputError(f"--models must be a whole number from 1 to 10^12, not {models!r}")
    return (
        DEFAULT_EFFORT if seconds is models is None else SurveyLength(seconds or math.inf, models)
    )


def _sharpen(
    survey: Survey, found: Sharpness, effort: SurveyLength, tell: Callable[[float], None]
) -> None:
    """Fill `found` step by step, so that an interrupt leaves what is known."""
    effort = replace(effort, seconds=_SHARPNESS_SECONDS) if effort is DEFAULT_EFFORT else effort
    weakened = list(without_each_assumption(replace(survey.statement, examples=())))
    numerals = list(constants(survey.statement.claim))
    steps = len(weakened) + len(numerals)
    for done, (assumption, weaker) in enumerate(weakened):
        tell(done / steps)
        totals = Survey(weaker, survey.fixed, survey.seed).run(effort)
        found.assumptions.append(Need.of(show(assumption), totals))
    for done, (value, site) in enumerate(numerals, len(weakened)):
        tell(done / steps)
        failure = nearest_failure(survey, site, value, effort)
        found.constants.append(Constant.of(value, site.context, failure))
