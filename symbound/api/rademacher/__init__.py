"""`symbound.rademacher`: the Rademacher complexity of a matrix, or of a class on a data set."""

from __future__ import annotations

import math
import numbers
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

import numpy as np

from symbound.api.rademacher.report import Complexity
from symbound.estimate import vector_sets
from symbound.estimate.losses import Loss, are_models, loss_rows
from symbound.estimate.montecarlo import (
    MOST_DRAWS,
    Estimate,
    reach,
)
from symbound.estimate.montecarlo import simulate as simulate
from symbound.estimate.montecarlo import simulate_to as simulate_to
from symbound.estimate.vector_sets import VectorSet
from symbound.estimate.workers import Workers, available_cores, one_blas_thread
from symbound.numeric.formats import significant
from symbound.readers.tables.matrix import Matrix
from symbound.readers.tables.sources import Layout, as_table
from symbound.support.cluster import connect
from symbound.support.errors import InputError
from symbound.support.process import exclusive

if TYPE_CHECKING:
    from symbound.api.rademacher.guarantee import Guarantee


@exclusive()
def rademacher(
    data: Any,
    *,
    draws: int | None = None,
    seed: int | None = 0,
    tolerance: float | None = None,
    confidence: float = 0.95,
    transpose: bool = False,
    family: str | None = None,
    labels: str | int | None = None,
    radius: float | None = None,
    gamma: float | None = None,
    sample: tuple[Any, Any] | None = None,
    loss: str | Loss | None = None,
    m: int | None = None,
    bound: str | None = None,
    set: Mapping[str, Any] | None = None,
    header: bool | None = None,
    row_names: bool | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    skip: int = 0,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[str, float, float], None] | None = None,
) -> Complexity:
    """R(A) = (1/m) E max <sigma, a>: exactly if that is cheap, else with a valid interval.

    `data` is one of:

    - a matrix with one row per hypothesis: a path, an array, nested lists or a DataFrame;
    - the same with one row per example, if `family` names a class (`--class` in a shell);
    - a list of fitted models, with `sample=(X, y)` and perhaps `loss`;
    - a function that takes `m` signs and returns max <sigma, a>, or the best a.

    The other arguments are the command's options. `progress(label, done, total)` is called as
    the work goes on.

    >>> rademacher([[1, 0], [0, 1]]).fraction
    Fraction(1, 4)
    """
    draws = None if draws is None else _whole("draws", draws, 1, MOST_DRAWS)
    seed = 0 if seed is None else _whole("seed", seed, 0, 2**128)
    threads = available_cores() if workers is None else _whole("workers", workers, 1, 1024)
    tolerance = _positive("tolerance", tolerance)
    if not isinstance(confidence, numbers.Real) or not 0 < float(confidence) < 1:
        raise InputError(f"confidence lies between 0 and 1, as 0.95 does, so not {confidence!r}")
    if family is None:
        _refuse_unless("--class", labels=labels, radius=radius, gamma=gamma)
    if bound is None:
        _refuse_unless("--bound", set=set or None)
    if not are_models(data):
        _refuse_unless("a list of fitted models", sample=sample, loss=loss)
    layout = Layout(delimiter, decimal, header, row_names, _whole("skip", skip, 0, 10**9), labels)

    table = None
    if callable(data):
        _refuse_unless("a matrix", family=family, bound=bound, transpose=transpose or None)
        if m is None:
            raise InputError("a maximiser needs the number of examples: m=...")
        problem = vector_sets.of_maximiser(data, _whole("m", m, 1, vector_sets.MOST_EXAMPLES))
        # A user's function may keep state, so it gets threads only on request.
        threads = threads if workers else 1
    else:
        _refuse_unless("a maximiser", m=m)
        if are_models(data):
            _refuse_unless("a matrix", family=family, transpose=transpose or None)
            data = np.array(loss_rows(data, sample, loss))
        if transpose and labels is not None:
            raise InputError("--labels names a column, so it cannot be used with --transpose")
        table = as_table(data, layout)
        table = table.transposed() if transpose else table
        if family is None:
            problem = vector_sets.of_matrix(table)
        else:
            size, width = _positive("radius", radius), _positive("gamma", gamma)
            problem = vector_sets.of_class(table, family, size, width)

    guarantee = None
    if bound is not None and table is not None:
        from symbound.api.rademacher.guarantee import Guarantee

        guarantee = Guarantee(bound, set or {}, table, family, problem.m)
    with (
        nullcontext() if scheduler is None else connect(scheduler) as cluster,
        one_blas_thread() if workers == 1 else nullcontext(),
    ):
        pool = Workers(threads, cluster, progress)
        found = problem.estimate(draws, tolerance, seed, 1 - float(confidence), pool)
    return _report(problem, table, found, float(confidence), tolerance, guarantee)


def _report(
    problem: VectorSet,
    table: Matrix | None,
    found: Estimate,
    confidence: float,
    tolerance: float | None,
    guarantee: Guarantee | None,
) -> Complexity:
    bound = guarantee.apply(found) if guarantee else None
    notes = list(guarantee.notes) if guarantee else []
    if table is None:
        notes.append("this is a lower estimate, since a maximiser may fall short of the maximum")
    if tolerance is not None and reach(found) > tolerance:
        notes.append(
            f"the tolerance was not met: the interval reaches {significant(reach(found), 2)}"
        )
    return Complexity(
        estimate=found.value,
        stderr=found.stderr,
        low=found.low,
        high=found.high,
        confidence=confidence,
        exact=not found.draws,
        draws=found.draws,
        m=problem.m,
        subject=problem.subject,
        fraction=found.fraction,
        massart=problem.massart(),
        training_error=problem.training_error,
        bound=bound,
        skipped=table.skipped if table else (),
        notes=tuple(notes),
    )


def _whole(name: str, value: Any, least: int, most: int) -> int:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise InputError(f"{name} must be a whole number, not {value!r}")
    if not least <= int(value) <= most:
        raise InputError(f"{name} must be from {least} to {most:.10g}")
    return int(value)


def _positive(name: str, value: Any) -> float | None:
    if value is None:
        return None
    if not isinstance(value, numbers.Real) or not 0 < float(value) < math.inf:
        raise InputError(f"{name} must be a finite number above 0, not {value!r}")
    return float(value)


def _refuse_unless(needed: str, **options: Any) -> None:
    for name, value in options.items():
        if value is not None:
            raise InputError(f"`{name}` applies only with {needed}")
