"""`symbound.rademacher` beside plain NumPy: speed, scaling, memory, coverage and width.

Times are CPU times of whole calls on one thread, the best of a few. A Monte Carlo gain is in
time to the same standard error: (seconds x stderr^2) of the baseline over ours. Whole
processes use all cores, and are timed by the clock.
"""

import subprocess
import sys
import tempfile
import time
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
import rademacher_baseline as baseline
from threadpoolctl import threadpool_limits

import symbound

RNG = np.random.default_rng(0)
GAUSSIAN = RNG.normal(size=(1000, 1000))
BINARY = RNG.integers(0, 2, size=(1000, 1000)).astype(float)


def timed(call, repeats=3, clock=time.process_time):
    """Quick calls are repeated for a fifth of a second."""
    times = []
    while len(times) < repeats or (sum(times) < 0.2 and len(times) < 1000):
        start = clock()
        result = call()
        times.append(clock() - start)
    return min(times), result


def ours(data, **options):
    return symbound.rademacher(data, workers=1, **options)


def table(*columns):
    print("\n| " + " | ".join(columns) + " |\n" + "|---" * len(columns) + "|")


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def milliseconds(seconds):
    return f"{seconds * 1000:.3g}" if seconds < 0.1 else f"{seconds * 1000:,.0f}"


def compare(name, matrix, draws, data=None, baseline_draws=None, **options):
    fewer = baseline_draws or draws
    theirs, (_, error) = timed(lambda: baseline.monte_carlo(matrix, fewer))
    mine, found = timed(lambda: ours(matrix if data is None else data, draws=draws, **options))
    gain = theirs * error**2 / (mine * found.stderr**2)
    row(
        name, f"{draws:,}", milliseconds(theirs * draws / fewer), milliseconds(mine), f"{gain:.3g}x"
    )


def speed():
    table("problem", "draws", "baseline, ms", "symbound, ms", "gain")
    for draws in (10_000, 1000, 100):
        compare("1000 x 1000, Gaussian", GAUSSIAN, draws)
        compare("1000 x 1000, 0/1", BINARY, draws)
    for rows, m in ((10, 10_000), (10_000, 50), (100, 100), (10, 40)):
        for draws in (10_000, 1000):
            compare(f"{rows} x {m}, Gaussian", RNG.normal(size=(rows, m)), draws)
    compare("10 x 40, Gaussian", RNG.normal(size=(10, 40)), 100)

    points = RNG.normal(size=(1000, 10))
    above = np.vstack([np.where(x >= np.sort(x)[:, None], 1.0, -1.0) for x in points.T])
    stumps = np.vstack([above, -above])
    compare("stumps, 1000 x 10 data", stumps, 10_000, points, 1000, family="stumps")

    for rows, m in ((100, 24), (100, 12), (10_000, 10), (10, 8)):
        matrix = RNG.normal(size=(rows, m))
        theirs, truth = timed(lambda matrix=matrix: baseline.exact(matrix), 1 if m > 20 else 3)
        mine, found = timed(lambda matrix=matrix: ours(matrix))
        assert found.exact and abs(found.estimate - truth) < 1e-9
        row(
            f"{rows} x {m}, exact",
            "",
            milliseconds(theirs),
            milliseconds(mine),
            f"{theirs / mine:.3g}x",
        )


def processes():
    def run(*arguments):
        here = Path(__file__).parent
        call = partial(
            subprocess.run, [sys.executable, *arguments], cwd=here, check=True, capture_output=True
        )
        return timed(call, 5, time.perf_counter)[0]

    table("a whole process, 1000 x 1000, 10,000 draws", "a NumPy script, s", "symbound, s")
    with tempfile.TemporaryDirectory() as folder:
        npy, csv = f"{folder}/a.npy", f"{folder}/a.csv"
        np.save(npy, GAUSSIAN)
        np.savetxt(csv, GAUSSIAN, fmt="%.6f", delimiter=",")
        for file, load in (
            (npy, "load(sys.argv[1])"),
            (csv, "loadtxt(sys.argv[1], delimiter=',')"),
        ):
            script = f"import sys, numpy, rademacher_baseline as b; b.monte_carlo(numpy.{load})"
            theirs, mine = run("-c", script, file), run("-m", "symbound", "rademacher", file)
            row(Path(file).suffix, f"{theirs:.2f}", f"{mine:.2f}")


def share_of_peak():
    square = RNG.normal(size=(2000, 2000)).astype(np.float32)
    peak = 2 * 2000**3 / timed(lambda: square @ square)[0]
    table("1000 x 1000, draws", "GFLOP/s", "share of float32 matmul's")
    for draws in (1000, 10_000):
        rate = 2 * GAUSSIAN.size * draws / timed(lambda n=draws: ours(GAUSSIAN, draws=n))[0]
        row(f"{draws:,}", f"{rate / 1e9:.0f}", f"{rate / peak:.0%} of {peak / 1e9:.0f}")


def scaling():
    table("rows x columns x draws", "s", "over the first")
    unit = None
    for rows, m, draws in ((1, 1, 1), (10, 1, 1), (1, 10, 1), (1, 1, 10)):
        matrix = np.tile(GAUSSIAN, (rows, m)) if rows * m > 1 else GAUSSIAN
        seconds, _ = timed(lambda a=matrix, n=draws: ours(a, draws=10_000 * n), 1 if unit else 3)
        unit = unit or seconds
        size = f"{1000 * rows:,} x {1000 * m:,} x {10_000 * draws:,}"
        row(size, f"{seconds:.3g}", f"{seconds / unit:.1f}x")


def memory():
    table("mapped .npy", "draws", "input, MB", "peak beyond it, MB")
    with tempfile.TemporaryDirectory() as folder:
        for rows, m, draws in ((1000, 1000, 1000), (40_000, 1000, 1000), (100, 40, 3_000_000)):
            file = Path(folder) / f"{rows}.npy"
            np.save(file, np.resize(GAUSSIAN, (rows, m)))
            tracemalloc.start()
            ours(file, draws=draws)
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            row(f"{rows:,} x {m:,}", f"{draws:,}", f"{rows * m * 8e-6:.3g}", f"{peak / 1e6:.0f}")


def coverage(seeds=500):
    table(f"95% interval, {seeds} seeds", "draws", "coverage", "the CLT's coverage")
    matrices = {"12 x 12 identity": np.eye(12), "30 x 16, Gaussian": RNG.normal(size=(30, 16))}
    for name, matrix in matrices.items():
        truth = ours(matrix).estimate
        for draws in (10, 1000, 10_000):
            runs = [symbound.rademacher(matrix, draws=draws, seed=s) for s in range(seeds)]
            covered = np.mean([r.low <= truth <= r.high for r in runs])
            naive = np.mean([abs(r.estimate - truth) <= 1.96 * r.stderr for r in runs])
            row(name, f"{draws:,}", f"{covered:.1%}", f"{naive:.1%}")


def width():
    table("width over the CLT's", "draws", "seeds", "mean", "worst")
    matrices = {
        "50 x 100, Gaussian": RNG.normal(size=(50, 100)),
        "1000 x 1000, Gaussian": GAUSSIAN,
        "1000 x 1000, 0/1": BINARY,
        "300 x 300, log-normal": RNG.lognormal(size=(300, 300)),
        "10000 x 100, Gaussian": RNG.normal(size=(10_000, 100)),
        "100000 x 50, Gaussian": RNG.normal(size=(100_000, 50)),
    }
    for name, matrix in matrices.items():
        for draws, seeds in ((1000, 100), (10_000, 5)):
            runs = [ours(matrix, draws=draws, seed=seed) for seed in range(seeds)]
            ratios = [(r.high - r.low) / (2 * 1.96 * r.stderr) for r in runs]
            row(name, f"{draws:,}", seeds, f"{np.mean(ratios):.2f}", f"{max(ratios):.2f}")


if __name__ == "__main__":
    with threadpool_limits(1):
        for part in (speed, processes, share_of_peak, scaling, memory, coverage, width):
            part()
