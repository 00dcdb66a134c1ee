"""Integrals, series and the named distributions, which hold with no finite-support mark."""

from pathlib import Path

import pytest
from checking import result

import symbound
from symbound.checker.driver import Checker
from symbound.kernel.symbols import CONTINUOUS
from symbound.syntax.modules import Loader
from symbound.terms.shapes import symbols_in


def test_general_results_have_short_proofs_and_no_mark():
    report = symbound.check(Path(__file__).parent.parent / "data" / "general.sb")
    assert len(report.results) == 10
    assert [str(r) for r in report.results if r.status != "proved" or r.finite_support] == []


def test_a_series_rests_on_no_integral():
    loader = Loader()
    checker = Checker(loader)
    for file in ("limits", "series"):
        verdicts = {e.name: checker.verdict(e) for e in loader.library(file).entries}
        assert [name for name, v in verdicts.items() if v.is_continuous or v.mark] == []


def test_no_tag_brings_an_integral_into_a_proof_that_has_none():
    loader = Loader()
    checker = Checker(loader)
    basics = loader.library("basics")
    tagged = [entry for entry in basics.visible() if entry.tag_names]
    continuous = {entry.name for entry in tagged if checker.verdict(entry).is_continuous}
    lemmas = checker.background(basics).lemmas
    tags = {tag for entry in tagged for tag in entry.tag_names}
    clauses = [clause for tag in tags for clause in lemmas.tagged(tag) if clause.name in continuous]
    assert len(clauses) > 20
    for clause in clauses:
        awaited = clause.triggers or [clause.conclusion]
        assert any(CONTINUOUS & symbols_in(term) for term in awaited), clause.name


@pytest.mark.parametrize("mean", ["x ~ bernoulli(1/2)", "x ~ law(signs, fun s: real => (s + 1)/2)"])
def test_a_finite_distribution_and_a_series_go_with_finite_support(mean):
    found = result(f"""
lemma mixed:
  fix Z: type, D: dist Z, f: Z -> real
  show E[z ~ D] (f(z) + E[{mean}] x) = (E[z ~ D] f(z)) + sum[k in 2..infinity] 1/2^k
""")
    assert (found.status, found.finite_support) == ("proved", True)
