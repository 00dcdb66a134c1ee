import sys
from pathlib import Path

import nbformat
import pytest
from jupyter_client import AsyncKernelManager
from nbclient import NotebookClient

from symbound import InputError
from symbound.api.notebook import Notebook

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
FALSE = "lemma a: fix x: real  show x >= 1"


def verdicts(report):
    return {result.name: result.status for result in report.results}


def test_the_example_notebook_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("IPYTHONDIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"):
        monkeypatch.setenv(name, str(tmp_path))
    notebook = nbformat.read(EXAMPLES / "tour.ipynb", as_version=4)
    bad = "%%symbound\nlemma typo:\n  fix m: real  show 2m >= m"
    notebook.cells.append(nbformat.v4.new_code_cell(bad, metadata={"tags": ["raises-exception"]}))
    manager = AsyncKernelManager(ip="127.0.0.1")
    manager.kernel_spec.argv[0] = sys.executable
    NotebookClient(notebook, km=manager, timeout=900).execute(cleanup_kc=True)

    *results, refusal = (output for cell in notebook.cells for output in cell.get("outputs", ()))
    shown = [r.data.get("text/markdown") or r.data["text/latex"] for r in results if "data" in r]
    expected = ["Lemma 2.1", "proved", "proved", "refuted", "exact", "0.19929805"]
    assert [word for word, text in zip(expected, shown, strict=True) if word not in text] == []
    assert "$" in shown[1]
    assert refusal.text.startswith("UsageError: <cell>:3:")


def test_a_cell_uses_earlier_cells_and_inherits_their_verdicts():
    notebook = Notebook()
    notebook.check("define twice(x: real) := 2*x")
    notebook.check("conjecture big: fix x: real  show twice(x) >= 1")
    report = notebook.check(
        "lemma six: show twice(3) = 6\n  by twice\nlemma zero: show twice(0) >= 1\n  by big"
    )
    assert verdicts(report) == {"six": "proved", "zero": "conjecture"}
    assert not report


def test_an_edited_cell_cannot_rest_on_its_earlier_text():
    notebook = Notebook()
    notebook.check('cite a from "nowhere": fix x: real  show x >= 1')
    notebook.check("lemma b: fix x: real  show x >= 0\n  by a")
    for name in "ab":
        with pytest.raises(InputError, match=f"`{name}`"):
            notebook.check(f"{FALSE}\n  by {name}")


def test_later_cells_see_an_edited_definition():
    notebook, claim = Notebook(), "lemma one: show f(0) = 1\n  by f"
    notebook.check("define f(x: real) := x")
    assert verdicts(notebook.check(claim)) == {"one": "refuted"}
    notebook.check("define f(x: real) := x + 1")
    assert verdicts(notebook.check(claim)) == {"one": "proved"}


def test_a_cell_sees_changes_to_a_file_beside_the_notebook(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    notebook = Notebook()
    for body, status in [("x", "refuted"), ("x + 1", "proved")]:
        Path("mine.sb").write_text(f"define f(x: real) := {body}")
        notebook.check("import mine")
        assert verdicts(notebook.check("lemma one: show f(0) = 1\n  by f")) == {"one": status}


def test_a_cell_may_not_declare_an_axiom():
    with pytest.raises(InputError, match="axiom"):
        Notebook().check(FALSE.replace("lemma", "axiom"))
