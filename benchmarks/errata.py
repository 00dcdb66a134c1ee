"""How many real errata `proofread` catches: python benchmarks/errata.py CLONES [--half HALF]

CLONES is a folder with a clone of each repository in errata.csv, under the repository's own name.

That list is model-labelled. It has every hunk of these histories that changes at most ten symbols
inside a display, and so repairs a false relation. Definitions, algorithms, renamings and layout are
left out. A relation is `derived` if it is a step of an argument, and `stated` if it is a result or
an exercise. A hash splits the list: the search was developed on one half, and not on the other.

An erratum is caught if, just before the commit, a step on its lines is a slip. It is noted if
none is, and one of them has a note of a misprint.
"""

import argparse
import csv
import io
import subprocess
import tarfile
import time
from collections import Counter
from collections.abc import Collection
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

from symbound.api.proofread import DEFAULT_STEP_TIMEOUT
from symbound.checker.proofreading.faults.fixes import tokens_of
from symbound.checker.proofreading.faults.misprints import misprints
from symbound.checker.proofreading.faults.usage import Usage, formulas_among
from symbound.checker.proofreading.judging import StepFinding
from symbound.checker.proofreading.proofreader import Proofreader
from symbound.readers.tex.documents.narrative.narration import document_steps
from symbound.readers.tex.documents.project import TexProject
from symbound.support import budget
from symbound.support.status import StepStatus

Erratum = dict[str, str]
HALVES = ("development", "held-out")


def half_of(erratum: Erratum) -> str:
    key = f"{erratum['commit']} {erratum['file']} {erratum['first']}"
    return HALVES[sha256(key.encode()).digest()[0] % 2]


def unpack(clone: Path, revision: str, folder: Path) -> None:
    """Write out a revision's LaTeX."""
    git = ["git", "-C", str(clone)]
    names = subprocess.check_output([*git, "ls-tree", "-rz", "--name-only", revision], text=True)
    wanted = [name for name in names.split("\0") if name.endswith((".tex", ".sty", ".cls"))]
    archive = subprocess.check_output([*git, "archive", revision, *wanted])
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")


def findings_on(
    path: Path, folder: Path, lines: Collection[int]
) -> tuple[list[StepFinding], list[str]]:
    """The findings and the notes for those steps of a file that have a symbol on these lines."""
    project = TexProject(path, folder)
    steps = document_steps(project.tokens, lambda error: None)
    mistyped = misprints(steps, Usage(formulas_among(project.tokens)))
    decide = Proofreader(steps, project.texts, DEFAULT_STEP_TIMEOUT, False, mistyped)
    chosen = [
        index
        for index, step in enumerate(steps)
        if any(t.place.file == str(path) and t.place.line in lines for t in tokens_of(step.written))
    ]
    notes = [m.reason for index in chosen if (m := mistyped.get(index)) and not m.is_faint]
    return [decide(index)[0] for index in chosen], notes


def main(clones: Path, halves: list[str]) -> None:
    budget.monotonic = time.process_time  # so that a busy machine gives the same figures
    totals, caught, noted = Counter[str](), Counter[str](), Counter[str]()
    with Path(__file__).with_suffix(".csv").open() as file:
        errata = [row for row in csv.DictReader(file) if half_of(row) in halves]
    for erratum in errata:
        with TemporaryDirectory() as folder:
            clone = clones / erratum["repository"].partition("/")[2]
            unpack(clone, f"{erratum['commit']}^", Path(folder))
            lines = range(int(erratum["first"]), int(erratum["last"]) + 1)
            found, notes = findings_on(Path(folder, erratum["file"]), Path(folder), lines)
        statuses = (f"{each.status} {each.fix or ''}".strip() for each in found)
        print(*erratum.values(), *statuses, *notes, flush=True)
        group = f"{half_of(erratum)}, {erratum['kind']}"
        totals[group] += 1
        is_caught = any(each.status is StepStatus.SLIP for each in found)
        caught[group] += is_caught
        noted[group] += bool(notes) and not is_caught
    for group in sorted(totals):
        print(f"{group}: {caught[group]} of {totals[group]} caught, and {noted[group]} more noted")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("clones", type=Path)
    parser.add_argument("--half", choices=HALVES)
    options = parser.parse_args()
    main(options.clones, [options.half] if options.half else list(HALVES))
