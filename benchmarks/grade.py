"""Marking a class of forty, against checking the same folder. `python grade.py FOLDER` keeps it."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from random import Random

STUDENTS = 40

# Each <right|wrong|...> is a place where a student may slip.
SOLUTIONS = """import learning

define spread(m: nat, a: vec, c: real) := sum[i in 1..m] (a[i] - c)^2

exercise scaling:
  fix m: nat, A: set vec, v: vec
  assume m >= 1, nonempty(A), bounded(m, A)
  show R(m, {3*a + v | a in A}) = 3 * R(m, A)
  calc R(m, {3*a + v | a in A})
    = <1|2|3>/m * E[sigma ~ signs^m] sup[a in A] sum[K in 1..m] sigma[K] * (3*a[K] + v[K])  by R
    = 1/m * E[sigma ~ signs^m] (3 * (sup[a in A] sum[K in 1..m] sigma[K] * a[K])
                                + sum[K in 1..m] sigma[K] * v[K])
    = 3 * R(m, A)  by <R, signs_mean|R>

exercise shifting:
  fix m: nat, a: vec, c: real
  assume sum[i in 1..m] a[i] = 0
  show spread(m, a, 0) <= spread(m, a, c)
  calc spread(m, a, 0) = sum[K in 1..m] a[K]^2  by spread
    <= (sum[K in 1..m] a[K]^2) - 2 * c * (sum[K in 1..m] a[K]) + <m|2 * m|(m + 1)> * c^2
    = sum[K in 1..m] (a[K] - c)^2
    = spread(m, a, c)  by spread

exercise two_means:
  fix Z: type, m: nat, D: dist Z, g: Z -> real, delta: real
  assume m >= 1, 0 < delta < 1, forall z: Z: 0 <= g(z) <= 2
  show whp(1 - delta)[S ~ D^m] Lhat(m, S, g) <= L(D, g) + 2 * sqrt(ln(1/delta) / m)
  have H: whp(1 - delta)[S ~ D^m] Lhat(m, S, g) - L(D, g) <= <2|1|1/2> * sqrt(ln(1/delta) / (2*m))
    by hoeffding
  have sqrt(ln(1/delta) / (2*m)) <= sqrt(ln(1/delta) / <m|(4*m)|m^2>)
  by H

exercise tuning:
  fix a, b, eta: real
  assume a > 0, b > 0, eta > 0
  show 2 * sqrt(a * b) <= a / eta + b * eta
  have H: (a / eta + b * eta)^2 = (a / eta - b * eta)^2 + <4|2|8> * a * b
  have (2 * sqrt(a * b))^2 = <4|2|1> * a * b
  by H
"""


def sheet() -> str:
    """The solutions, each cut off after its `show`."""
    blocks = [block.partition("\n  show ") for block in SOLUTIONS.split("\n\n")]
    return "\n\n".join(head + show + rest.split("\n")[0] for head, show, rest in blocks) + "\n"


def submission(number: int) -> str:
    """With two slips on average, and with names of its own, so that no cache could know it."""
    random, slip = Random(number), re.compile(r"<([^<=\n]+\|[^<=\n]+)>")
    chance = 2 / len(slip.findall(SOLUTIONS))

    def choose(match: re.Match[str]) -> str:
        right, *wrong = match[1].split("|")
        return random.choice(wrong) if random.random() < chance else right

    text = slip.sub(choose, SOLUTIONS)
    return re.sub(r"\b[KH]\b", lambda name: f"{name[0].lower()}{number}", text)


def run(*arguments: str, cache: Path) -> tuple[float, str]:
    """The processor seconds of a command and its workers, and its output."""
    environment = os.environ | {"SYMBOUND_CACHE": str(cache)}
    before = os.times()
    command = [sys.executable, "-m", "symbound", *arguments, "--json"]
    output = subprocess.run(command, env=environment, capture_output=True, text=True).stdout
    return sum(os.times()[2:4]) - sum(before[2:4]), output


def generate(folder: Path) -> None:
    (folder / "class").mkdir(parents=True, exist_ok=True)
    (folder / "sheet.sb").write_text(sheet())
    for number in range(STUDENTS):
        (folder / "class" / f"student{number:02}.sb").write_text(submission(number))


def main(folder: Path) -> None:
    generate(folder)
    paths = [str(folder / "sheet.sb"), str(folder / "class")]
    warm, cache = folder / "warm", folder / "cache"
    (folder / "slips.sb").write_text(submission(STUDENTS))
    run("check", str(folder / "slips.sb"), cache=warm)  # for the parser's tables, and the like
    print("| command | processor seconds | times as fast | proved |\n|---|---:|---:|---:|")
    baseline = 0.0
    for label, arguments in {
        "check": ["check", paths[1]],
        "grade": ["grade", *paths],
        "grade --feedback": ["grade", *paths, "--feedback", str(folder / "feedback")],
    }.items():
        shutil.rmtree(cache, ignore_errors=True)
        shutil.copytree(warm, cache)
        seconds, output = run(*arguments, cache=cache)
        report, baseline = json.loads(output), baseline or seconds
        marks = report.get("results") or [m for s in report["students"] for m in s["exercises"]]
        proved = sum(mark["status"] == "proved" for mark in marks)
        print(
            f"| `{label}` | {seconds:.1f} | {baseline / seconds:.1f} | {proved} of {len(marks)} |"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch))
