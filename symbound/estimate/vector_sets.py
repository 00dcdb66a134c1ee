"""The sets of vectors whose R can be asked for, each with its ways of finding it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from symbound.estimate.centring import SMALLEST_SPREAD, centred, row_norms
from symbound.estimate.cuts import Cuts
from symbound.estimate.dense import Dense
from symbound.estimate.euclidean import EuclideanBall, GaussianBall, GramBall
from symbound.estimate.exact import cheap_to_enumerate, enumerate_matrix, enumerate_sampler
from symbound.estimate.maximiser import Maximiser
from symbound.estimate.montecarlo import MOST_DRAWS, Estimate, simulate, simulate_to
from symbound.estimate.sampler import Sampler
from symbound.estimate.tails import massart
from symbound.estimate.workers import Workers
from symbound.readers.tables.matrix import Matrix
from symbound.support.errors import InputError

CUTS = ("thresholds", "intervals", "stumps")
BALLS = ("l1", "l2", "rbf", "gram")
MOST_EXAMPLES = 10**8
_DEFAULT_DRAWS = 10_000


@dataclass(frozen=True)
class VectorSet:
    subject: str
    m: int
    sampler: Callable[[int], Sampler]  # suited to that many draws
    enumerate: Callable[[Workers], Estimate | None]  # None if that is not cheap
    massart: Callable[[], float | None]
    training_error: float | None = None

    def estimate(
        self, draws: int | None, tolerance: float | None, seed: int, risk: float, workers: Workers
    ) -> Estimate:
        """R exactly, if that is cheap and no number of draws is asked for; else by Monte Carlo."""
        if draws is None and (exact := self.enumerate(workers)):
            return exact
        if tolerance is not None:
            return simulate_to(tolerance, self.sampler, draws, seed, risk, workers)
        draws = draws or _DEFAULT_DRAWS
        return simulate(self.sampler(draws), draws, seed, risk, workers)


def of_matrix(table: Matrix) -> VectorSet:
    rows, m = table.values.shape
    _check_size(m)
    values, error = table.up_to_shift()
    view = centred(values, largest=table.largest if values is table.values else math.inf)
    norms = row_norms(view)

    def sampler(draws: int) -> Sampler:
        return _blurred(Dense(view, norms, draws), error)

    return VectorSet(
        f"{rows:,} x {m:,} matrix: one row per hypothesis, one column per example",
        m,
        sampler,
        lambda workers: enumerate_matrix(table, values, error, workers),
        lambda: view.scale / m * massart(norms.largest, rows) + error,
    )


def of_class(table: Matrix, name: str, radius: float | None, gamma: float | None) -> VectorSet:
    """`table` has a row for each example."""
    if name not in CUTS + BALLS:
        raise InputError(f"there is no class {name!r}: choose from {', '.join(CUTS + BALLS)}")
    if radius is not None and name in CUTS:
        raise InputError(f"--radius applies to {', '.join(BALLS)}, not to {name}")
    if (gamma is None) == (name == "rbf"):
        raise InputError("--class rbf needs --gamma, and no other class takes it")
    m, features = table.values.shape
    _check_size(m)
    shape = f"{m:,} x {features:,} " + (
        "Gram matrix" if name == "gram" else "data set: one row per example, one column per feature"
    )
    error = None
    if name in CUTS:
        cuts = Cuts(table.in_order(), name)
        if table.labels is not None:
            error = _training_error(cuts, list(table.labels))
        subject = f"{name} with values -1 and 1, on a {shape}"
        sampler: Callable[[int], Sampler] = lambda draws: cuts  # noqa: E731
    else:
        radius = radius or 1.0
        subject = f"the {name} ball of radius {radius:g}, on a {shape}"
        sampler = _ball(table, name, radius, gamma or 0.0)

    def enumerate_if_cheap(workers: Workers) -> Estimate | None:
        if m < 32 and cheap_to_enumerate(m, (finest := sampler(MOST_DRAWS**2)).work):
            return enumerate_sampler(finest, workers)
        return None

    def ceiling() -> float | None:
        if name == "l1":
            return _l1_massart(table, radius or 1.0)
        return massart(math.sqrt(m), cuts.vectors) / m if name in CUTS else None

    return VectorSet(subject, m, sampler, enumerate_if_cheap, ceiling, error)


def of_maximiser(maximise: Callable[..., Any], m: int) -> VectorSet:
    _check_size(m)
    sampler = Maximiser(maximise, m)
    subject = f"your maximiser, on {m:,} examples"
    return VectorSet(subject, m, lambda draws: sampler, lambda workers: None, lambda: None)


def _check_size(m: int) -> None:
    if m > MOST_EXAMPLES:
        raise InputError(f"there are {m:,} examples, and the limit is {MOST_EXAMPLES:,}")


def _blurred(sampler: Sampler, error: float) -> Sampler:
    """Entries that are off by `error` move R by no more than that."""
    sampler.rounding += error / sampler.unit
    sampler.ceiling += error / sampler.unit
    return sampler


def _scaled(sampler: Sampler, radius: float) -> Sampler:
    if sampler.unit and not 1e-300 < abs(sampler.unit) * radius < 1e295:
        raise InputError(f"a radius of {radius:g} takes these numbers out of a double's range")
    sampler.unit *= radius
    sampler.offset *= radius
    return sampler


def _ball(table: Matrix, name: str, radius: float, gamma: float) -> Callable[[int], Sampler]:
    if table.exact and not table.largest and any(map(any, table.rationals())):
        raise InputError(f"the entries are less than {SMALLEST_SPREAD:g} in size: scale them up")
    if name == "l1":
        # The ball's corners are the features and their negatives.
        view = centred(table.values.T, shift=False)
        norms, error = row_norms(view), table.conversion_error()
        return lambda n: _scaled(_blurred(Dense(view, norms, n, symmetric=True), error), radius)
    ball: Sampler
    if name == "rbf":
        points, error = table.up_to_shift()
        ball = GaussianBall(points, gamma, error)
    else:
        ball = EuclideanBall(table.values) if name == "l2" else GramBall(table.values)
    _scaled(ball, radius)
    return lambda draws: ball


def _l1_massart(table: Matrix, radius: float) -> float:
    view = centred(table.values.T, shift=False)
    m, features = map(int, table.values.shape)
    return radius * (view.scale / m) * massart(row_norms(view).largest, 2 * features)


def _training_error(cuts: Cuts, labels: list[Any]) -> float:
    """The greater label, as a number or else as text, is the predictors' 1."""
    try:
        values = np.array(labels, dtype=np.float64)
    except (TypeError, ValueError):
        values = np.array(list(map(str, labels)))
    for row, label in enumerate(labels, 1):
        if label is None or str(label) in ("nan", "<NA>"):
            raise InputError(f"the label of row {row} is missing")
    kinds = np.unique(values)
    if len(kinds) != 2:
        raise InputError(f"the labels must take two values, but they take {len(kinds)}")
    return cuts.fewest_errors(np.where(values == kinds[1], 1, -1)) / len(labels)
