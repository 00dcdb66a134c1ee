"""How short derivations with known answers fare: python benchmarks/notes.py [FOLDER]

FOLDER has `.tex` files, and an `expected.json` with the number of steps in each and the line of any
planted error. The default is `derivations/`, which is model-labelled, and was not developed on.
Each file goes to `check` as it is, and to `proofread` without its marker. Time is processor time.
"""

import argparse
import json
import re
import shutil
import time
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import symbound
from symbound.support import budget

Statuses = Iterable[tuple[int, str]]


def checked(path: Path) -> Statuses:
    results = symbound.check(path, cache=False).results
    return ((int(re.findall(r"\d+", result.name)[0]), result.status) for result in results)


def proofread(path: Path) -> Statuses:
    return ((step.line, step.status) for step in symbound.proofread(path, cache=False).steps)


def report(folder: Path, judge: Callable[[Path], Statuses]) -> None:
    expected = json.loads((folder / "expected.json").read_text())
    true, planted = Counter[str](), Counter[str]()
    for name, case in expected.items():
        for line, status in judge(folder / name):
            (planted if line == case["false_line"] else true)[str(status)] += 1
    errors = sum(case["false_line"] is not None for case in expected.values())
    others = sum(case["steps"] for case in expected.values()) - errors
    print(f"{judge.__name__}: {others} true steps {dict(true)}; {errors} planted {dict(planted)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument(
        "folder", nargs="?", type=Path, default=Path(__file__).with_name("derivations")
    )
    source = parser.parse_args().folder
    budget.monotonic = time.process_time
    report(source, checked)
    with TemporaryDirectory() as scratch:
        unmarked = Path(shutil.copytree(source, Path(scratch, "notes")))
        for file in unmarked.rglob("*.tex"):
            file.write_text(re.sub("% symbound.*", "%", file.read_text()))
        report(unmarked, proofread)
