"""`symbound derive`, as whole processes, beside the time that importing SymPy takes.

The library is cached, and each search is on a file that was never seen before. Times are the CPU
seconds of the process, the median of some runs.
"""

import argparse
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import uuid
from pathlib import Path

SET = """fix m, N: nat, A: set vec, v: vec, phi: real -> real, c, r, rho: real
  assume m >= 1, c > 0, rho >= 0, lipschitz(rho, phi), nonempty(A), finite(A), card(A) <= N
  assume forall a in A: norm(m, a - v) <= r
"""
CLASSIFIERS = """fix X: type, m, d: nat, H: set (X -> real), D: dist (X * real), delta: real
  assume 1 <= d <= m, 0 < delta < 1, nonempty(H), forall h in H, x: X: h(x) in {-1, 1}
"""
PART_2 = "from generalization_empirical(l := zero_one, c := 1)"

# The block, and the exit status that it must give.
SEARCHES = {
    "hull of a scaled, shifted set": (SET + "bound R(m, conv(m, {c*a + v | a in A}))", 0),
    "Lipschitz map of a hull": (SET + "bound R(m, {[phi(a[i]) | i in 1..m] | a in conv(m, A)})", 0),
    "Theorem 1.7 down to Massart": (
        """fix Hyp, Z: type, m, N: nat, H: set Hyp, l: Hyp -> Z -> real, D: dist Z, c, delta: real
  assume m >= 1, 0 < delta < 1, nonempty(H), finite(H), card(H) <= N
  assume forall h in H, z: Z: abs(l(h, z)) <= c
  from generalization""",
        0,
    ),
    "Theorem 1.7 down to VC dimension": (f"{CLASSIFIERS} assume vc_at_most(H, d) {PART_2}", 0),
    "stuck, for want of a VC dimension": (CLASSIFIERS + PART_2, 1),
}
COMMANDS = {
    "a theorem at given constants": "erm_excess --set c=1 --set m=10000 --set delta=0.05 "
    "--set Rhat=0.02",
    "svm, solved for m": "svm --set B=1 --set X=2 --set delta=0.05 --solve m --target 0.1",
}


def seconds(arguments: list[str], status: int = 0) -> float:
    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    before = used()
    run = subprocess.run(
        [sys.executable, *arguments], capture_output=True, text=True, env=environment
    )
    if run.returncode != status:
        sys.exit(f"{' '.join(arguments)} exited with {run.returncode}:\n{run.stdout}{run.stderr}")
    return used() - before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    runs = range(1 + parser.parse_args().runs)  # the first fills the caches, and is left out
    derive = ["-m", "symbound", "derive"]
    times = {"`import sympy`": [seconds(["-c", "import sympy"]) for _ in runs]}
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "goal.sb"
        for name, (block, status) in SEARCHES.items():
            for _ in runs:
                # Under a new name each time, or the cache would answer.
                file.write_text(f"import learning\nderive goal_{uuid.uuid4().hex}:\n  {block}\n")
                times.setdefault(name, []).append(seconds([*derive, str(file)], status))
    for name, line in COMMANDS.items():
        times[name] = [seconds([*derive, *line.split()]) for _ in runs]
    medians = {name: statistics.median(each[1:]) for name, each in times.items()}
    print("| task | CPU seconds | times `import sympy` |\n|---|---:|---:|")
    for name, median in medians.items():
        print(f"| {name} | {median:.2f} | {median / medians['`import sympy`']:.1f} |")


if __name__ == "__main__":
    main()
