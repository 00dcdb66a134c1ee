"""Short notes of many kinds, some with a planted error: by `check`, and with no markers."""

import json
import re
import shutil
from pathlib import Path

import pytest

import symbound

NOTES = Path(__file__).parent / "notes"
EXPECTED = json.loads((NOTES / "expected.json").read_text())
PLANTED = {(name, case["false_line"]) for name, case in EXPECTED.items() if case["false_line"]}


def test_check_proves_the_true_steps_and_refutes_the_planted_errors():
    found = {"proved": set(), "refuted": set()}
    for name in EXPECTED:
        for result in symbound.check(NOTES / name).results:
            found[result.status].add((name, int(result.name.split()[1])))
    true_steps = sum(case["steps"] for case in EXPECTED.values()) - len(PLANTED)
    assert found["refuted"] <= PLANTED and not found["proved"] & PLANTED
    assert len(found["proved"]) >= 0.8 * true_steps
    assert len(found["refuted"]) >= 0.75 * len(PLANTED)


@pytest.fixture(scope="module")
def unmarked(tmp_path_factory):
    folder = shutil.copytree(NOTES, tmp_path_factory.mktemp("unmarked") / "notes")
    for path in folder.glob("*.tex"):
        path.write_text(re.sub("% symbound.*", "%", path.read_text()))
    return symbound.proofread(folder, timeout=30, cache=False)


def test_most_planted_errors_are_slips_and_no_true_step_is(unmarked):
    slips = {(Path(step.file).name, step.line) for step in unmarked.slips}
    assert slips <= PLANTED and len(slips) >= 0.6 * len(PLANTED)
    assert all(step.fix and step.witness for step in unmarked.slips)


def test_no_planted_error_follows(unmarked):
    follows = {(Path(s.file).name, s.line) for s in unmarked.steps if s.status == "follows"}
    assert not follows & PLANTED and len(follows) >= 40
