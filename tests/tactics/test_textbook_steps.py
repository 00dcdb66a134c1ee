"""The steps that a textbook leaves out, each kind with a false neighbour."""

import re
from pathlib import Path

import pytest
from checking import assert_proved

import symbound
from symbound.checker.driver import Checker
from symbound.checker.verdicts import Verdict
from symbound.syntax.modules import Loader

LOADER = Loader()
DATA = Path(__file__).parent.parent / "data"
LINES = [line for line in (DATA / "textbook_steps.txt").read_text().splitlines() if line[0] != "#"]
FALSE = [line.removeprefix("not:") for line in LINES if line.startswith("not:")]
SORTS = {
    "m n T": "nat",
    "k": "int",
    "x y c r eta delta eps": "real",
    "a b u v w": "vec",
    "centre": "vec -> vec",
    "z0": "Z",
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


def assert_rejected(line):
    """Only the rejection is wanted, not the search for a counterexample or for advice."""
    (entry,) = LOADER.load_text(f"import learning\n{lemma(line)}\n").entries
    outcome = Checker(LOADER).examine(entry, explains=False)
    assert isinstance(outcome, Verdict)
    assert (outcome.status, outcome.errors) == ("failed", ())


@pytest.mark.parametrize("line", [line for line in LINES if not line.startswith("not:")])
def test_a_step_goes_through(line):
    assert_proved(lemma(line), "learning")


@pytest.mark.parametrize("line", FALSE)
def test_its_false_neighbour_does_not(line):
    assert_rejected(line)


@pytest.mark.parametrize("path", sorted((DATA / "steps").glob("*.sb")), ids=lambda path: path.stem)
def test_a_lecturers_step_goes_through(path):
    assert [str(r) for r in symbound.check(path).results if r.status != "proved"] == []


def test_a_union_bound_takes_any_number_of_events():
    def step(events, shares):
        likely = ", ".join(f"whp(1 - delta/{shares})[z ~ D] ff({i}, z) <= 1" for i in range(events))
        total = " + ".join(f"ff({i}, z)" for i in range(events))
        return f"{likely} |- whp(1 - delta)[z ~ D] {total} <= {events}"

    assert_proved(lemma(step(20, 20)))
    assert_rejected(step(8, 7))


def test_a_predicate_with_two_parts_is_instantiated():
    assert_proved("""
define least(f: real -> real, x: real) := x >= 0 and forall y: real: f(x) <= f(y)
lemma at_one: fix f: real -> real, x: real  assume best: least(f, x)  show f(x) <= f(1)
  by best(y := 1)
""")
