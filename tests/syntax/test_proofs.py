"""Proof steps, and how their layout nests them."""

import pytest

from symbound.syntax.modules import Loader
from symbound.syntax.parsing.proofs import By, Calc
from symbound.syntax.printer import show, show_bindings


def entry(proof):
    return Loader().load_text(f"lemma t:\n  fix x: real\n  show true\n{proof}").entries[0]


def outline(steps):
    def one(step):
        name = type(step).__name__.lower()
        if isinstance(step, Calc):
            return f"calc<{' '.join(str(len(link.uses)) for link in step.links)}>"
        return f"{name}({outline(step.proof)})" if hasattr(step, "proof") else name

    return " ".join(map(one, steps))


@pytest.mark.parametrize(
    ("proof", "expected"),
    [
        ("", ""),
        ("  have p by a\n  by b", "have(by) by"),
        ("  have p\n  by b", "have() by"),
        ("  have p\n    have q\n      by a\n    by b\n  by c", "have(have(by) by) by"),
        ("  have p and\n q by a\n  by b", "have(by) by"),
        ("        have p\n\tby a", "have() by"),
        ("      have p\n\tby a", "have(by)"),
        ("  calc a\n    = b by f, g\n    <= c\n      by h", "calc<2 1>"),
        ("  calc a\n    = b\n  by f", "calc<0> by"),
        ("  calc a = b by f\n  by g", "calc<1> by"),
        ("  have p\n    calc a = b\n  by f", "have(calc<0>) by"),
        ("  cases\n  case p\n    by a\n  case no: q by b", "cases case(by) case(by)"),
        (
            "  assume p, h: q\n  let c := 1\n  take y := 1, z := 2",
            "suppose suppose let takewitness takewitness",
        ),
        ("  obtain y in A, k: nat: h: y > k by a\n  by h", "obtain(by) by"),
        ("  induction m\n  case 0 by a\n  case m + 1\n    by ih", "induction case(by) case(by)"),
    ],
)
def test_nesting(proof, expected):
    assert outline(entry(proof).proof) == expected


def test_the_parts_of_steps():
    take, induction, by = entry(
        "  take a in A, b: real, c, d\n  induction m from 1 over u, v\n  by induction(n := 2), f"
    ).proof
    assert show_bindings(take.bindings) == "a in A, b: real, c, d"
    assert (induction.variable, show(induction.start), induction.general) == ("m", "1", ("u", "v"))
    assert [(use.name, len(use.settings)) for use in by.uses] == [("induction", 1), ("f", 0)]
    assert (by.place.line, by.place.column) == (6, 3)


def test_examples_come_before_or_after_the_proof():
    result = entry("  example x := 1\n  by a\n  example x := 2")
    assert [type(step) for step in result.proof] == [By]
    assert len(result.statement.examples) == 2


@pytest.mark.parametrize(
    "name",
    ["E", "e", "pi", "lambda", "S", "N", "gamma", "over", "case", "bound", "sum", "note", "NAME"],
)
def test_few_words_are_reserved(name):
    text = f"lemma t: fix {name}: real show {name} * {name} >= 0 cases 0 < {name} by a"
    assert show(Loader().load_text(text).entries[0].statement.claim) == f"{name} * {name} >= 0"


def test_a_sequence_may_be_called_e():
    text = "lemma t: fix E: vec show E[1] = E[s ~ signs] s * E[2]"
    claim = Loader().load_text(text).entries[0].statement.claim
    assert [side.symbol.name for side in claim.args] == ["index", "E"]
