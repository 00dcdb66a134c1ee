"""How long checking takes, in units of the time to start Python and import SymPy."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PROOFS = Path(__file__).resolve().parent.parent / "proofs"

SMALL_FILE = """import learning

exercise chain:
  fix m: nat, A: set vec, v: vec, c: real
  assume m >= 1, c > 0, nonempty(A), bounded(m, A)
  show R(m, conv(m, {{c*a + v | a in A}})) = c * R(m, A)
  by convex_hull, scale_shift

exercise looser:
  fix Z: type, m: nat, D: dist Z, g: Z -> real, delta: real
  assume m >= 1, 0 < delta < 1, forall z: Z: 0 <= g(z) <= 1
  show whp(1 - delta)[S ~ D^m] Lhat(m, S, g) <= L(D, g) + {constant} * sqrt(ln(1/delta) / m)
  by hoeffding
"""


def run(*arguments: str, cache: Path) -> tuple[float, float]:
    """Wall-clock seconds, and the peak megabytes of its largest process."""
    environment = os.environ | {"SYMBOUND_CACHE": str(cache)}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    began = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, *arguments], env=environment, stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {' '.join(arguments)}")
    return time.perf_counter() - began, usage.ru_maxrss / 1024


def long_proof(kind: str, steps: int, factor: int) -> str:
    def side(k: int) -> str:
        return f"E[z ~ D] sum[i in 1..m] ({factor} * f(i, z) + {k} * f(i, z)^2)"

    head = (
        "import learning\nlemma long:\n  fix Z: type, D: dist Z, m: nat, f: int -> Z -> real\n"
        f"  show {side(0)} <= {side(steps)}\n"
    )
    if kind == "calc":
        return (
            head + f"  calc {side(0)}\n" + "".join(f"    <= {side(k + 1)}\n" for k in range(steps))
        )
    return head + "".join(f"  have {side(0)} <= {side(k + 1)}\n" for k in range(steps))


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        cache, file = folder / "cache", folder / "edited.sb"

        def check(text: str) -> tuple[float, float]:
            file.write_text(text)
            return run("-m", "symbound", "check", str(file), cache=cache)

        unit = statistics.median(run("-c", "import sympy", cache=cache)[0] for _ in range(7))
        cold = run("-m", "symbound", "check", str(PROOFS), "--strict", cache=cache)
        warm = run("-m", "symbound", "check", str(PROOFS), "--strict", cache=cache)
        edits = sorted(check(SMALL_FILE.format(constant=k)) for k in range(1, 8))
        print(f"One unit is {unit:.2f} s, on {len(os.sched_getaffinity(0))} cores.\n")
        print("| task | units | MB, largest process |\n|---|---|---|")
        for task, (seconds, megabytes) in (
            ("the whole library, from cold", cold),
            ("the whole library, cached", warm),
            ("a small edited file, library cached", edits[len(edits) // 2]),
        ):
            print(f"| {task} | {seconds / unit:.1f} | {megabytes:.0f} |")
        print("\n| proof | time for 300 steps over time for 30, less start-up |\n|---|---|")
        for kind in ("calc", "have"):
            # The least of three, as thirty steps take little more than the noise of a start.
            start, short, long = (
                min(check(long_proof(kind, steps, factor))[0] for factor in (1, 2, 3))
                for steps in (1, 31, 301)
            )
            print(f"| `{kind}` | {(long - start) / (short - start):.1f} |")


if __name__ == "__main__":
    main()
