"""Imports, copies of the library and the cache: a verdict follows the text as it now stands."""

import shutil

import pytest

from symbound.support.errors import InputError
from symbound.syntax.modules import library_folder

SQUARE = "fix x: real show f(x) >= 0"
MAIN = "import middle\nlemma goal: show f(-1) >= 0 by between\n"


@pytest.fixture
def project(tmp_path):
    """Writes base.sb, two imports below main.sb, and gives the path of main.sb."""
    (tmp_path / "middle.sb").write_text(f"import base\nlemma between: {SQUARE} by base\n")
    (tmp_path / "main.sb").write_text(MAIN)

    def write(body="x^2", result=f"lemma base: {SQUARE} by f"):
        (tmp_path / "base.sb").write_text(f"define f(x: real) := {body}\n{result}\n")
        return tmp_path / "main.sb"

    return write


@pytest.mark.parametrize(
    ("edit", "status"),
    [
        ({"body": "x^3"}, "failed"),
        ({"body": "x^2 requires x > 0"}, "failed"),
        ({"result": f"conjecture base: {SQUARE}"}, "conjecture"),
        ({"result": f'cite base from "nobody": {SQUARE}'}, "cited"),
    ],
    ids=["definition", "requires", "conjecture", "citation"],
)
def test_an_edit_two_imports_down_changes_the_verdict(edit, status, project, verdicts):
    assert verdicts(project()) == {"goal": "proved"}
    for _ in ("fresh", "cached"):
        found = verdicts(project(**edit))["goal"]
        assert found in (("failed", "refuted", "undefined") if status == "failed" else (status,))


def test_two_files_that_define_one_name_define_two_things(project, verdicts):
    main = project()
    main.write_text(MAIN.replace("lemma", "define f(x: real) := x\nlemma"))
    assert verdicts(main)["goal"] in ("failed", "refuted")


def test_files_cannot_prove_each_other(tmp_path, verdicts):
    (tmp_path / "a.sb").write_text("import b\nlemma a: show false by b\n")
    (tmp_path / "b.sb").write_text("import a\nlemma b: show false by a\n")
    with pytest.raises(InputError, match="import"):
        verdicts(tmp_path / "a.sb")


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(library_folder(), tmp_path / "proofs")


def test_an_exact_copy_of_the_axioms_is_the_axioms(copy, verdicts):
    assert set(verdicts(copy / "axioms.sb").values()) == {"axiom"}


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text + "axiom more: show false\n",
        lambda text: text.replace("1 + x <= exp(x)", "2 + x <= exp(x)"),
    ],
    ids=["added", "changed"],
)
def test_edited_axioms_are_refused_through_an_unedited_file(edit, copy, verdicts):
    (copy / "axioms.sb").write_text(edit((copy / "axioms.sb").read_text()))
    with pytest.raises(InputError, match="may say `axiom`"):
        verdicts(copy / "sets.sb")


def test_a_false_lemma_in_a_file_named_like_the_basics_is_not_trusted(tmp_path, verdicts):
    (tmp_path / "sets.sb").write_text("import axioms\nlemma bad [rewrite]: show exp(0) = 0\n")
    (tmp_path / "main.sb").write_text("import sets\nlemma goal: show exp(0) = 0 by bad\n")
    assert verdicts(tmp_path / "main.sb")["goal"] in ("failed", "refuted")


def test_a_copied_library_file_imports_its_neighbour_and_not_the_library(tmp_path, verdicts):
    shutil.copy(library_folder() / "basics.sb", tmp_path)
    (tmp_path / "normal.sb").write_text("lemma only: show true\n")
    (tmp_path / "main.sb").write_text(
        "import basics\nlemma goal: fix x: real show exp(x) >= 0 by sqrt_def\n"
    )
    with pytest.raises(InputError, match="unknown name `sqrt_def`"):
        verdicts(tmp_path / "main.sb")
