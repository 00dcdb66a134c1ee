"""The interval: its coverage, its width, and the facts that its validity rests on."""

import itertools
import math

import numpy as np
import pytest

from symbound import rademacher
from symbound.estimate.centring import centred, row_norms
from symbound.estimate.confidence import interval
from symbound.estimate.confidence.betting import Bets, quartic
from symbound.estimate.confidence.tally import Tally
from symbound.estimate.tails import Norms, clip_of_maximum


def tally_of(draws, level, pieces=1):
    tally = Tally(len(draws), level, 32)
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
    assert sum(interval.lower(tally, 0.2) > chance for tally in tallies) <= 80
    assert sum(interval.upper(tally, 0.2) < chance for tally in tallies) <= 80


@pytest.mark.parametrize("expected", [0, 0.7, 1.5, 2.2, 4])
def test_a_fence_allows_for_rare_draws_beyond_it(expected):
    """Of 500 draws near 1/2, so many are expected to be 0: the case that a fence could miss."""
    rng = np.random.default_rng(0)
    chance, runs = expected / 500, 600
    misses = fenced = 0
    for _ in range(runs):
        draws = rng.choice([0.49, 0.51], 500) * (rng.random(500) >= chance)
        tally, mirrored = tally_of(draws, 1.0), tally_of(1 - draws, 1.0)
        fenced += interval._fence(tally.rounds, 1, 0.0) is not None
        misses += interval.lower(tally, 0.1) > (1 - chance) / 2
        misses += interval.upper(mirrored, 0.1) < (1 + chance) / 2
    assert fenced > runs / 2
    assert misses <= 0.1 * 2 * runs


@pytest.mark.parametrize("shape", [(10, 40), (100, 100), (300, 500), (10_000, 40)])
@pytest.mark.parametrize("draws", [1000, 10_000])
def test_the_interval_is_nearly_as_narrow_as_the_clts(shape, draws):
    rng = np.random.default_rng(0)
    for matrix in (rng.normal(size=shape), rng.integers(0, 2, shape), rng.exponential(size=shape)):
        found = rademacher(matrix, draws=draws)
        assert 1.14 <= (found.high - found.low) / (2 * 1.96 * found.stderr) <= 1.35


def test_refutation_is_monotone_in_the_mean_and_the_target():
    rng = np.random.default_rng(0)
    for _ in range(30):
        draws = np.minimum(rng.pareto(rng.uniform(0.5, 4), rng.integers(3, 400)), 5)
        for sign, floor in ((1, 0), (-1, -5)):
            bets = Bets(tally_of(draws, 5).rounds, sign, floor)
            means = np.linspace(floor, floor + 5, 100).tolist()
            verdicts = np.array([[bets.refute(mu, t) for mu in means] for t in (0.1, 1, 1.2, 3.7)])
            assert (verdicts[:, 1:] <= verdicts[:, :-1]).all()
            assert (verdicts[1:] <= verdicts[:-1]).all()


@pytest.mark.parametrize("loss", [-1, 0, 0.05, 0.5, 0.99])
def test_the_polynomial_lies_below_the_logarithm(loss):
    z = np.linspace(-loss, 30, 30_001)
    assert (z - z**2 / 2 + z**3 / 3 - quartic(loss) * z**4 <= np.log1p(z) + 1e-12).all()


@pytest.mark.parametrize("pieces", [2, 137, 5000])
def test_batches_do_not_change_the_tally(pieces):
    draws = np.random.default_rng(0).exponential(size=5000)
    whole, parted = tally_of(draws, 4.0), tally_of(draws, 4.0, pieces)
    assert interval.both(parted, 0.025) == pytest.approx(interval.both(whole, 0.025), rel=1e-9)
    assert parted.stderr == pytest.approx(draws.std(ddof=1) / math.sqrt(5000))
    starts, centres, *_ = parted.rounds
    assert centres[1:] == pytest.approx([np.minimum(draws[:n], 4).mean() for n in starts[1:-1]])


def test_the_excess_over_the_clip_is_bounded():
    lengths = (400, 380, 300)  # rows of that many ones on separate columns, and their negatives
    clip = clip_of_maximum(Norms(tuple((math.sqrt(m), 2) for m in lengths)), 400, 100)
    excess = sum(
        math.comb(m, k) / 2**m * max(abs(2 * k - m) - clip.level, 0)
        for m in lengths
        for k in range(m + 1)
    )
    assert 0 < excess <= clip.excess < 20 * excess


@pytest.mark.parametrize("rows", [1, 50, 70_000])
def test_every_row_is_within_its_groups_norm(rows):
    view = centred(np.random.default_rng(0).standard_t(3, (rows, 4)))
    norms = row_norms(view)
    bounds = itertools.chain(*([norm] * count for norm, count in norms.groups))
    true = np.sort(np.linalg.norm(view.block(slice(None)), axis=1))[::-1]
    slack = np.array(list(bounds)) - true
    assert slack.min() >= 0 and slack.max() <= 0.02 * true[0]
    assert slack[0] <= 1e-5 * true[0]
