"""Values of R for matrices, against known answers and brute force."""

import itertools
import json
import math
import tracemalloc
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from symbound import InputError, rademacher
from symbound.estimate import dense
from symbound.estimate.centring import centred, row_norms
from symbound.estimate.sampler import random_bits, unpack

CASES = json.loads((Path(__file__).parents[1] / "data" / "matrices.json").read_text())
INTEGERS = np.array(next(c["rows"] for c in CASES if c["name"] == "random_integers"))
R_OF_INTEGERS = Fraction(4709, 5120)


def brute_force(rows):
    m = len(rows[0])
    signs = itertools.product((1, -1), repeat=m)
    total = sum(
        max(sum(s * Fraction(x) for s, x in zip(sigma, row, strict=True)) for row in rows)
        for sigma in signs
    )
    return total / 2**m / m


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_known_matrices(case):
    truth = Fraction(case["exact"])
    found = rademacher(case["rows"])
    assert found.exact == (len(case["rows"][0]) < 30)
    assert found.fraction == (truth if found.exact else None)
    assert found.low <= truth <= found.high
    assert truth <= found.massart
    drawn = rademacher(case["rows"], draws=3000, confidence=0.999)
    assert not drawn.exact and drawn.draws == 3000
    assert drawn.low <= truth <= drawn.high
    assert drawn.low <= drawn.estimate <= drawn.high


@pytest.mark.parametrize(
    ("offset", "scale"), [(1e15, 1), (-1e15, 1), (0, 2.0**200), (0, 2.0**-200), (0, 2.0**-900)]
)
def test_offsets_and_scales(offset, scale):
    matrix = INTEGERS * scale + offset
    assert rademacher(matrix).fraction == R_OF_INTEGERS * Fraction(scale)
    drawn, plain = rademacher(matrix, draws=2000), rademacher(INTEGERS, draws=2000)
    assert drawn.estimate / scale == pytest.approx(plain.estimate, rel=1e-5)
    assert drawn.high / scale == pytest.approx(plain.high, rel=1e-2)


def test_entries_that_doubles_cannot_hold(tmp_path):
    assert rademacher(INTEGERS + 2**62).fraction == R_OF_INTEGERS
    assert (
        rademacher([[10**30 + int(x) for x in row] for row in INTEGERS]).fraction == R_OF_INTEGERS
    )
    file = tmp_path / "tenths.csv"
    file.write_text("\n".join(",".join(f"{10**15}.{x + 4}" for x in row) for row in INTEGERS))
    assert rademacher(file).fraction == R_OF_INTEGERS / 10
    drawn = rademacher(file, draws=2000).estimate
    assert drawn == pytest.approx(rademacher(INTEGERS, draws=2000).estimate / 10, rel=1e-5)


@pytest.mark.parametrize("seed", range(12))
def test_enumeration_agrees_with_brute_force(seed):
    rng = np.random.default_rng(seed)
    shape = rng.integers(1, 7, size=2)
    whole = rng.integers(-(10**seed), 10**seed + 1, size=shape)
    assert rademacher(whole).fraction == brute_force(whole.tolist())
    ratios = [[Fraction(int(x), int(rng.integers(1, 99))) for x in row] for row in whole]
    assert rademacher(ratios).fraction == brute_force(ratios)
    floats = rng.normal(size=shape)
    found = rademacher(floats)
    assert found.exact and found.low <= brute_force(floats.tolist()) <= found.high
    assert found.high - found.low < 1e-11


def test_enumeration_past_one_table_and_one_block_of_rows():
    assert rademacher(np.eye(21)).fraction == (1 - Fraction(2, 2**21)) / 21
    matrix = np.random.default_rng(0).integers(-9, 10, size=(150, 15))
    signs = np.array(list(itertools.product((1.0, -1.0), repeat=15)))
    total = int((signs @ matrix.T).max(axis=1).sum())
    assert rademacher(matrix).fraction == Fraction(total, 15 * 2**15)


def test_constant_columns_cost_nothing():
    padded = np.hstack([INTEGERS, np.full((6, 990), 7)])
    assert rademacher(padded).fraction == R_OF_INTEGERS / 100
    assert rademacher(np.ones((3, 500)), draws=10).high == 0


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int8, np.float16, np.float32, np.longdouble])
def test_dtypes(dtype):
    matrix = np.tril(np.ones((5, 5)))
    assert rademacher(matrix.astype(dtype)).fraction == brute_force(matrix.tolist())
    drawn = rademacher(matrix.astype(dtype), draws=50)
    assert drawn.estimate == rademacher(matrix, draws=50).estimate


@pytest.mark.parametrize("draws", [100, 2500, 10_000, 10**10])
@pytest.mark.parametrize("shape", [(700, 523), (3, 9001)])
def test_each_draw_is_the_average_of_true_widths(shape, draws):
    from scipy.linalg import hadamard

    matrix = np.random.default_rng(0).normal(size=shape) + 50
    view = centred(matrix)
    sampler = dense.Dense(view, row_norms(view), draws)
    bits = random_bits((0, 0), sampler.signs, range(20))
    parts = sampler._parts
    signs = np.zeros((20, sampler.signs))
    for start in range(0, sampler.signs, 4096):
        tile = unpack(bits, start, min(4096, sampler.signs - start), float)
        signs[:, start : start + 4096] = tile.reshape(20, parts, -1).swapaxes(1, 2).reshape(20, -1)
    flips = (np.resize(row, shape[1]) for row in hadamard(parts))
    widths = [np.ptp((signs[:, : shape[1]] * flip) @ matrix.T, axis=1) / 2 for flip in flips]
    error = sampler.draw(bits) - np.mean(widths, axis=0) / view.scale
    assert np.abs(error).mean() <= sampler.rounding
    assert sampler.rounding < 1e-3 * sampler.ceiling


def test_a_seed_fixes_the_estimate_on_any_number_of_threads():
    matrix = np.random.default_rng(0).normal(size=(400, 300))
    first, *others = (rademacher(matrix, draws=40_000, seed=5, workers=n) for n in (1, 2, 5))
    assert others == [first, first]
    assert rademacher(matrix, draws=40_000, seed=6).estimate != first.estimate


@pytest.mark.parametrize("family", [None, "l2", "stumps"])
def test_every_thread_gets_a_share_of_a_short_run(family):
    matrix = np.random.default_rng(0).normal(size=(1000, 1000 if family is None else 100))
    calls = []
    options = {"family": family, "draws": 1900}
    shared = rademacher(matrix, workers=3, progress=lambda *call: calls.append(call), **options)
    assert len(calls) == 3
    assert shared == rademacher(matrix, workers=1, **options)


def test_a_mapped_file_is_never_copied(tmp_path, monkeypatch):
    matrix = np.random.default_rng(0).normal(size=(20_000, 200))
    np.save(tmp_path / "tall.npy", matrix)
    cached = rademacher(matrix, draws=200)
    monkeypatch.setattr(dense, "_CACHED_BYTES", 2**20)
    tracemalloc.start()
    try:
        streamed = rademacher(tmp_path / "tall.npy", draws=200)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert streamed == cached
    assert peak < matrix.nbytes / 8


def test_tolerance():
    matrix = np.array([[1] * 65, [-1] * 65])
    truth = math.comb(64, 32) / 2**64
    for tolerance in (0.02, 0.002, 0.0005):
        found = rademacher(matrix, tolerance=tolerance, confidence=0.999)
        assert found.estimate - tolerance <= found.low <= truth
        assert truth <= found.high <= found.estimate + tolerance
    assert found.high - found.low > tolerance
    capped = rademacher(matrix, tolerance=1e-5, draws=500)
    assert capped.draws == 500 and "not met" in capped.notes[0]
    with pytest.raises(InputError, match="the limit is"):
        rademacher(matrix, tolerance=1e-300)


def test_progress_reaches_the_total():
    calls = []
    rademacher(np.eye(40), draws=100_000, progress=lambda *call: calls.append(call))
    assert len(calls) > 1 and calls[-1] == ("drawing", 100_000, 100_000)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ([[1, 2], [3]], {}, "row 2 has 1 entries, but row 1 has 2"),
        ([[1, 2], [3, math.nan]], {}, "row 2, column 2 is nan"),
        (np.array([[1, -math.inf]]), {}, "row 1, column 2 is -inf"),
        (np.ma.masked_equal([[1, 2]], 2), {}, "row 1, column 2 is nan"),
        ([[1, None]], {}, "row 1, column 2 is 'None'"),
        ([[1, "x"]], {}, "row 1, column 2 is 'x'"),
        ([[1j, 2]], {}, "not a real number"),
        ([[1e300, 0]], {}, "at most 1e"),
        ([[1e-300], [0]], {}, "scale them up"),
        ([], {}, "empty"),
        (np.zeros((2, 2, 2)), {}, "3 dimensions"),
        (None, {}, "0 dimensions"),
        ([[1]], {"draws": 0}, "draws must be from 1"),
        ([[1]], {"draws": 2.5}, "whole number"),
        ([[1]], {"seed": -1}, "seed must be"),
        ([[1]], {"confidence": 95}, "between 0 and 1"),
        ([[1]], {"confidence": math.nan}, "between 0 and 1"),
        ([[1]], {"tolerance": 0}, "above 0"),
        ([[1]], {"radius": 2}, "only with --class"),
        ([[1]], {"set": {"c": 1}}, "only with --bound"),
        ([[1]], {"header": True}, "text files only"),
    ],
)
def test_bad_input(data, options, message):
    with pytest.raises(InputError, match=message):
        rademacher(data, **options)
