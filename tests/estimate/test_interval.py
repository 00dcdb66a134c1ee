"""The interval: its coverage, its width, and the two facts that its validity rests on."""

import math

import numpy as np
import pytest

from symbound import rademacher
from symbound.estimate.betting import Tally, _quartic, _refutes
from symbound.estimate.sampler import clip_of_maximum


def tally_of(draws, level, pieces=1):
    tally = Tally(len(draws), level)
    for piece in np.array_split(draws, pieces):
        tally.add(piece)
    return tally


@pytest.mark.parametrize("draws", [1, 2, 10, 100, 1000])
def test_coverage_on_the_identity(draws):
    runs = [rademacher(np.eye(12), draws=draws, seed=seed) for seed in range(100)]
    assert sum(run.low <= 2047 / 24576 <= run.high for run in runs) >= 95
    assert all(math.isfinite(run.stderr) for run in runs)


@pytest.mark.parametrize(("chance", "draws"), [(0.5, 20), (0.5, 500), (0.01, 300), (0.998, 500)])
def test_each_end_keeps_to_its_risk(chance, draws):
    rng = np.random.default_rng(0)
    tallies = [tally_of((rng.random(draws) < chance) * 1.0, 1.0) for _ in range(400)]
    assert sum(tally.lower(0.2) > chance for tally in tallies) <= 80
    assert sum(tally.upper(0.2) < chance for tally in tallies) <= 80


@pytest.mark.parametrize("shape", [(10, 40), (100, 100), (300, 500)])
@pytest.mark.parametrize("draws", [1000, 10_000])
def test_the_interval_is_nearly_as_narrow_as_the_clts(shape, draws):
    rng = np.random.default_rng(0)
    for matrix in (rng.normal(size=shape), rng.integers(0, 2, size=shape)):
        found = rademacher(matrix, draws=draws)
        assert found.high - found.low <= 1.35 * 2 * 1.96 * found.stderr


def test_refutation_is_monotone_in_the_mean():
    rng = np.random.default_rng(0)
    for _ in range(30):
        draws = np.minimum(rng.pareto(rng.uniform(0.5, 4), rng.integers(3, 400)), 5)
        for sign, floor in ((1, 0), (-1, -5)):
            rounds = tally_of(draws, 5)._rounds(sign, floor)
            means = np.linspace(floor, floor + 5, 200).tolist()
            verdicts = [_refutes(rounds, mean, 3.7) for mean in means]
            assert verdicts == sorted(verdicts, reverse=True)


@pytest.mark.parametrize("loss", [0, 0.05, 0.5, 0.99])
def test_the_polynomial_lies_below_the_logarithm(loss):
    z = np.linspace(-loss, 30, 30_001)
    assert (z - z**2 / 2 + z**3 / 3 - _quartic(loss) * z**4 <= np.log1p(z) + 1e-12).all()


def test_batches_do_not_change_the_tally():
    draws = np.random.default_rng(0).exponential(size=5000)
    whole, pieces = tally_of(draws, 4.0), tally_of(draws, 4.0, 137)
    assert pieces.lower(0.025) == pytest.approx(whole.lower(0.025), rel=1e-9)
    assert pieces.upper(0.025) == pytest.approx(whole.upper(0.025), rel=1e-9)
    assert pieces.stderr == pytest.approx(draws.std(ddof=1) / math.sqrt(5000))


def test_the_excess_over_the_clip_is_bounded():
    m = 400
    clip = clip_of_maximum(math.sqrt(m), 2, m, 100)
    excess = sum(math.comb(m, k) * max(abs(2 * k - m) - clip.level, 0) for k in range(m + 1))
    assert 0 < excess / 2**m <= clip.excess
