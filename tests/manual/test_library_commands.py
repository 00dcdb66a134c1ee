import json
import re
from pathlib import Path

import pytest

import symbound
from symbound.checker.driver import Checker
from symbound.cli import main

ROOT = Path(__file__).resolve().parents[2]
PARTS = ["generalization", "generalization_empirical", "erm_excess"]


def names(found):
    return [result.name for result in found.results]


def run(capsys, *arguments):
    with pytest.raises(SystemExit) as stop:
        main(list(arguments))
    return stop.value.code, *capsys.readouterr()


@pytest.mark.parametrize("find", [symbound.list, symbound.show])
def test_a_number_finds_every_part(find):
    assert set(PARTS) <= set(names(find("1.7")))
    assert names(find("Theorem 1.7(3)")) == ["erm_excess", "erm_excess_sharp"]


def test_a_number_matches_only_as_a_whole():
    found = names(symbound.list("2.1"))
    assert "scale_shift" in found
    assert "surrogates" not in found  # Figure 12.1
    assert "Rhat" in names(symbound.list("12.6"))
    assert not symbound.list("2.6")
    assert "surrogates_convex" not in names(symbound.list("12.1"))  # Section 12.1.1


def test_list_searches_names_titles_kinds_and_files():
    assert "erm_excess" in names(symbound.list("ERM_exc"))
    assert "massart_class" in names(symbound.list("finite class"))
    assert "exp_add" in names(symbound.list("axiom"))
    assert "bounded_diff" in names(symbound.list("concentration"))


def test_list_has_every_entry_and_checks_nothing(monkeypatch):
    monkeypatch.setattr(Checker, "verdict", None)
    opening = r"^(?:define|lemma|theorem|corollary|axiom|derive) (\w+) *[\"(\[:]"
    text = "\n".join(path.read_text() for path in (ROOT / "proofs").rglob("*.sb"))
    assert set(re.findall(opening, text, re.MULTILINE)) <= set(names(symbound.list()))
    assert symbound.show("erm_excess").results[0].status is None


def test_a_name_wins_over_titles():
    (result,) = symbound.show("massart").results
    assert result.source in next((ROOT / "proofs").rglob(f"{result.module}.sb")).read_text()
    assert "\n  by " in result.source


def test_show_says_what_proved_covers():
    for name, is_said in [("finite_support", True), ("erm_excess", False), ("massart", False)]:
        assert ("finitely supported" in str(symbound.show(name))) == is_said


def test_uses_reaches_the_axioms(capsys):
    status, out, _ = run(capsys, "show", "erm_excess", "--uses", "--json")
    (result,) = json.loads(out)["results"]
    assert (status, result["status"]) == (0, "proved")
    assert {"hoeffding", "symmetrization", "hoeffding_lemma"} <= set(result["uses"])
    assert {"E_linear", "exp_add"} <= set(result["axioms"])
    assert not {"sauer", "erm_excess", "E_linear"} & set(result["uses"])


def test_what_is_not_found(capsys):
    status, out, err = run(capsys, "show", "erm_exces")
    assert (status, out) == (2, "")
    assert "did you mean `erm_excess`?" in err
    assert run(capsys, "show", "")[0] == 2
    assert run(capsys, "list", "masart")[:2] == (
        1,
        "nothing in the library matches; did you mean `massart`?\n",
    )
    assert run(capsys, "list", "(*", "--json")[:2] == (1, '{"results": []}\n')
    with pytest.raises(symbound.InputError, match="text"):
        symbound.show(1.7)


def test_they_render_in_jupyter():
    assert "| `mcdiarmid` | theorem | Theorem 1.6 |" in symbound.list("1.6")._repr_markdown_()
    for name in ("scale_shift", "R", "exp_add", "svm"):
        assert "$" in symbound.show(name)._repr_markdown_()


def test_the_library_page_names_what_exists_and_every_numbered_item():
    page = (ROOT / "docs" / "library.md").read_text()
    entries = symbound.list().results
    known = {entry.name for entry in entries} | {f"{entry.module}.sb" for entry in entries}
    named = set(re.findall(r"`([\w.]+)`", page))
    assert named - known - {"learning.sb", "basics.sb", "notation.sb"} == set()
    numbered = {e.name for e in entries if re.match(r"\w+ \d+\.\d", e.title or "")}
    assert numbered - named == set()


def test_list_prints_statements_without_proofs():
    assert "      show R(m, conv(m, A)) = R(m, A)" in str(symbound.list("convex_hull"))
    for result in symbound.list().results:
        assert ("show " in result.statement) == (result.kind not in ("define", "derive"))
        assert not re.search(r"^\s*(by|calc|have) ", result.statement, re.MULTILINE)


@pytest.mark.parametrize(
    ("shape", "wanted", "unwanted"),
    [
        ("E[z ~ D] f(z)^2", "E_square", "jensen_exp"),
        ("exp(E[w ~ Q] g(w))", "jensen_exp", "E_square"),
        ("ln(card(B))", "massart", "ln_mul"),
        ("ln(a*b)", "ln_mul", "exp_add"),
        ("R(n, conv(n, B))", "convex_hull", "massart"),
        ("exp(2*t) >= 1 + 2*t", "exp_ge", "exp_add"),
        ("sum[k in 1..n] a[k]*b[k]", "dot", "sum_swap"),
    ],
)
def test_list_finds_by_shape(shape, wanted, unwanted):
    found = names(symbound.list(like=shape))
    assert (wanted in found, unwanted in found) == (True, False)


@pytest.mark.parametrize("shape", ["x", "2x", "", "1 + {}"])
def test_a_bad_shape_is_bad_input(capsys, shape):
    assert run(capsys, "list", "--like", shape)[0] == 2
