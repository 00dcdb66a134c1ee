"""The steps that a textbook leaves out, each kind with a false neighbour."""

import re
from pathlib import Path

import pytest
from checking import assert_proved, result

import symbound

DATA = Path(__file__).parent.parent / "data"
LINES = [line for line in (DATA / "textbook_steps.txt").read_text().splitlines() if line[0] != "#"]
FALSE = [line.removeprefix("not:") for line in LINES if line.startswith("not:")]
SORTS = {
    "m n T": "nat",
    "k": "int",
    "x y c r eta delta eps": "real",
    "a b u v w": "vec",
    "D": "dist Z",
    "f g h": "Z -> real",
    "A B": "set Z",
    "p": "Z -> bool",
    "F G": "set (Z -> real)",
    "phi": "real -> real",
    "M": "int -> int -> real",
    "ff": "int -> Z -> real",
    "ss": "seq Z -> Z -> real",
}


def lemma(line):
    given, claim = line.replace(";;", "\n ").split("|-")
    used = re.findall(r"\w+", line)
    fixed = [f"{x}: {sort}" for names, sort in SORTS.items() for x in names.split() if x in used]
    assumed = f"assume {given}" if given.strip() else ""
    return f"lemma step:\n  fix {', '.join(['Z: type', *fixed])}\n  {assumed}\n  show {claim}"


@pytest.mark.parametrize("line", [line for line in LINES if not line.startswith("not:")])
def test_a_step_goes_through(line):
    assert_proved(lemma(line), "learning")


@pytest.mark.parametrize("line", FALSE)
def test_its_false_neighbour_does_not(line):
    assert result(lemma(line), "learning").status in ("failed", "refuted", "undefined")


@pytest.mark.parametrize("path", sorted((DATA / "steps").glob("*.sb")), ids=lambda path: path.stem)
def test_a_lecturers_step_goes_through(path):
    assert [str(r) for r in symbound.check(path).results if r.status != "proved"] == []


@pytest.mark.parametrize(("shares", "is_true"), [(20, True), (19, False)])
def test_a_union_bound_takes_any_number_of_events(shares, is_true):
    events = ", ".join(f"whp(1 - delta/{shares})[z ~ D] ff({i}, z) <= 1" for i in range(20))
    total = " + ".join(f"ff({i}, z)" for i in range(20))
    found = result(lemma(f"{events} |- whp(1 - delta)[z ~ D] {total} <= 20"))
    assert (found.status == "proved") == is_true


def test_a_predicate_with_two_parts_is_instantiated():
    assert_proved("""
define least(f: real -> real, x: real) := x >= 0 and forall y: real: f(x) <= f(y)
lemma at_one: fix f: real -> real, x: real  assume best: least(f, x)  show f(x) <= f(1)
  by best(y := 1)
""")
