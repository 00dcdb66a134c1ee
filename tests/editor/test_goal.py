"""`check --goal`."""

import json

import pytest

from symbound.cli import main

PROOFS = """lemma opening:
  fix a: real
  assume positive: a > 0
  show forall x: real: a < x => x + a > 0
  take x
  assume big: a < x
  let y := x + a
  have half: x > 0
    # a comment
    by big
  calc y > x
    > 0

lemma counting:
  fix n: nat
  show 2^n >= 1
  induction n
  have 2^n > 0
lemma splitting:
  fix x: real
  show abs(x) >= 5
  cases x > 0
  have x = x
lemma misfit: show 1 < 2
  take x
  have 1 < 3
lemma unknown: show 1 < 2
  have 1 < z
lemma typo: show 1 <
define one := 1
"""
OPENED = "have positive: a > 0\nhave big: a < x\n"


@pytest.fixture
def goal(tmp_path, capsys):
    def run(line, *options):
        (tmp_path / "a.sb").write_bytes(PROOFS.replace("\n", "\r\n").encode())
        with pytest.raises(SystemExit) as stop:
            main(["check", "--goal", f"{tmp_path / 'a.sb'}:{line}", *options])
        output = capsys.readouterr()
        return stop.value.code, (output.out or output.err).rstrip()

    return run


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (2, "have positive: a > 0\nshow forall x: real: a < x => x + a > 0"),
        (5, "have positive: a > 0\nshow a < x => x + a > 0"),
        (8, f"{OPENED}show x > 0"),
        (9, f"{OPENED}show x > 0"),
        (11, f"{OPENED}have half: x > 0\nshow x < y"),
        (12, f"{OPENED}have half: x > 0\nshow x > 0"),
        (13, f"{OPENED}have half: x > 0\nhave y > 0\nshow y > 0"),
        (18, "have n >= 0\nhave ih: 2^n >= 1\nshow 2^n > 0"),
        (23, "have x > 0\nshow x = x\n\nhave not x > 0\nshow x = x"),
    ],
)
def test_the_goal_and_the_facts_at_a_line(goal, line, expected):
    assert goal(line) == (0, expected)


def test_json(goal):
    assert json.loads(goal(6, "--json")[1]) == {
        "name": "opening",
        "goals": [
            {
                "facts": [
                    {"label": "positive", "claim": "a > 0"},
                    {"label": "big", "claim": "a < x"},
                ],
                "goal": "x + a > 0",
            }
        ],
    }


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (26, "`take` needs a goal with `forall`"),
        (28, "unknown name `z`"),
        (29, "a.sb:29:"),
        (30, "no written proof"),
        (99, "ends before"),
        (0, "FILE:LINE"),
        ("opening", "FILE:LINE"),
    ],
)
def test_a_line_with_no_goal(goal, line, message):
    status, output = goal(line)
    assert status == 2 and message in output
