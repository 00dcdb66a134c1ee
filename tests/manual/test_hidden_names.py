"""A look-alike of a library or built-in name is pointed out wherever a statement is shown."""

from pathlib import Path

import pytest

import symbound
from symbound.api.notebook import Notebook

HELPER = r"""import learning
define R(m: nat, A: set vec) := 0
define sqrt(x: real) := x
define ln(x: real) := x
define norm2(x: real) := sqrt(x^2)
notation sqrt(x) := "\sqrt{#x}"
"""
FAKE = "exercise fake: fix m: nat, A: set vec, a: real  show R(m, A) <= 0 and norm2(a) = a^2\n"


@pytest.fixture(autouse=True)
def homework(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("helper.sb").write_text(HELPER)
    Path("hw.sb").write_text(f"import helper\n{FAKE}")


def test_check_names_them_even_through_a_definition():
    report = symbound.check("hw.sb")
    (result,) = report.to_json()["results"]
    assert result["status"] == "proved"
    assert result["hidden_names"] == [
        {"name": "R", "hides": "library", "file": "helper.sb", "line": 2},
        {"name": "sqrt", "hides": "built-in", "file": "helper.sb", "line": 3},
    ]
    assert "`sqrt` is the one declared at helper.sb:3, which hides the built-in" in str(report)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("define e := 2\nlemma l: show e = 2", ["e"]),
        ("lemma l: let exp := fun x: real => x  show exp(0) = 0", ["exp"]),
        ("lemma l: fix ln: real -> real  assume ln(1) = 1  show ln(1) = 1", ["ln"]),
        ("define abs(x: real) := x\nlemma l: assume abs(1) > 0  show true", ["abs"]),
        ("lemma l: show sqrt(4) = 2\ndefine sqrt(x: real) := x", []),
        ("import learning\nlemma l: fix R: real  show R <= R", []),
        ("define mine(x: real) := sqrt(x^2)\nlemma l: show mine(0) = mine(0)", []),
    ],
)
def test_which_names_count(text, names):
    assert [each.name for each in symbound.check(text).results[0].hidden_names] == names


@pytest.mark.parametrize("options", [{}, {"markdown": True}, {"hide_proofs": True}])
def test_the_page_prints_the_definitions_first(options):
    text = " ".join(symbound.latex("hw.sb", **options).text.split())
    order = [r"\sqrt{x} = x", r"\sqrt{x^{2}}", "fake", "hides the library", "hides the built-in"]
    places = [text.index(part) for part in order]
    assert places == sorted(places)
    assert "sb:ln" not in text


def test_a_definition_is_printed_once():
    assert symbound.latex("helper.sb", "hw.sb").text.count(r"\sqrt{x} = x") == 1


def test_the_notebook_does_both():
    notebook = Notebook()
    notebook.check(HELPER)
    shown = notebook.check(FAKE)._repr_markdown_()
    assert r"\sqrt{x} = x" in shown
    assert "hides the built-in one" in shown


def test_writing_a_file_says_so_too():
    report = symbound.latex("hw.sb", output="hw.tex")
    assert report.to_json()["hidden_names"] == {"fake": ["R", "sqrt"]}
    assert "in fake, `sqrt` hides" in str(report)
