"""The shipped proofs, against the statements that they promise."""

import re
from pathlib import Path

import pytest
from checking import results

import symbound
from symbound.checker import driver, explain
from symbound.checker.driver import Checker
from symbound.cli import main
from symbound.kernel.terms import Const, subterms
from symbound.syntax.modules import Loader, library_folder
from symbound.tactics import prover

DATA = Path(__file__).parent.parent / "data"
REFERENCE = "\n".join((DATA / name).read_text() for name in ("statements.sb", "course.sb"))
RESULTS = ("lemma", "theorem", "corollary")


def test_every_proof_is_accepted_for_every_distribution_with_no_citation(capsys):
    # The cache is keyed on the code and the text, and a clean checkout has none.
    with pytest.raises(SystemExit) as exit_:
        main(["check", str(library_folder()), "--strict", "--general"])
    assert exit_.value.code == 0, capsys.readouterr().out


def test_no_axiom_speaks_of_a_defined_notion():
    axioms = Loader().library("axioms").entries
    assert {entry.kind for entry in axioms} == {"axiom"}
    for entry in axioms:
        constants = [t for t in subterms(entry.statement.formula) if isinstance(t, Const)]
        assert all(constant.symbol.body is None for constant in constants), entry.name


def test_each_promised_definition_has_its_promised_meaning():
    loader = Loader()
    library, compared = loader.library(), []
    for entry in loader.load_text(REFERENCE).entries:
        if entry.kind == "define":
            # Read alone against the library, its parts are the library's own constants.
            (again,) = loader.load_text(f"import learning\n{entry.source}").entries
            shipped = library.find(entry.name).symbol
            assert again.symbol.body is shipped.body, entry.name
            assert again.symbol.domain is shipped.domain, entry.name
            compared.append(entry.name)
    assert "Rhat" in compared


def test_each_promised_result_is_proved_by_its_name():
    entries = [e for e in Loader().load_text(REFERENCE).entries if e.kind in RESULTS]
    restated = "\n".join(
        f"{entry.source.rstrip().replace(entry.name, f'my_{entry.name}', 1)}\n  by {entry.name}"
        for entry in entries
    )
    found = results(restated, "learning")
    assert len(found) == len(entries) > 35
    assert [str(r) for r in found.values() if r.status != "proved"] == []


def test_students_exercises_need_only_the_facts_they_would_name():
    report = symbound.check(DATA / "exercises.sb")
    assert len(report.results) > 50
    assert [str(r) for r in report.results if r.status != "proved"] == []


def test_lemma_2_1_goes_through_as_the_design_prints_it():
    source = Loader().library().find("scale_shift").source
    assert len(re.findall(r"^\s+= ", source, re.MULTILINE)) == 3
    assert results(source, "learning")["scale_shift"].status == "proved"


def test_no_two_files_of_the_library_have_one_name():
    stems = [path.stem for path in library_folder().rglob("*.sb")]
    assert len(stems) == len(set(stems))


def test_the_library_fits_100_columns():
    for path in library_folder().rglob("*.sb"):
        assert max(map(len, path.read_text().splitlines())) <= 100, path.name


# Each makes the statement false or undefined: a constant, a dropped assumption, a reversed sign.
MUTATIONS = [
    ("sample_split", "= 2/m * sup", "= 1/m * sup"),
    ("random_labels", "= 1/2 - Rhat", "= 1/2 + Rhat"),
    ("symmetrization", "<= 2 * Rad", "<= Rad"),
    ("hoeffding_lemma", "(b - a)^2 / 8", "(b - a)^2 / 9"),
    ("mcdiarmid_upper", "* m/2)", "* m/8)"),
    ("mcdiarmid", ", bounded_diff(m, f, c)", ""),
    ("hoeffding", "/ (2*m))", "/ (8*m))"),
    ("generalization", "2 * Rad(m, losses(l, H), D) + c", "c"),
    ("generalization_empirical", "+ 3 * c", "- 3 * c"),
    ("erm_excess", "is_erm(m, l, H, S, h) =>", ""),
    ("uniform_deviation", "/ (2*m))", "/ (4*m))"),
    ("generalization_empirical_sharp", "+ 2 * c", "+ c/8"),
    ("erm_excess_sharp", "hstar in H", "nonempty(H)"),
    ("scale_shift", "c > 0, ", ""),
    ("convex_hull", "= R(m, A)", "= 2 * R(m, A)"),
    ("massart", "sqrt(2 * ln", "sqrt(ln"),
    ("contraction", "<= rho *", "<= rho^2 *"),
    ("sauer", "k in 0..d]", "k in 0..d - 1]"),
    ("binomial_sum", "(e * m / d)^d", "(m / d)^d"),
    ("vc_bound", "1 <= d <= m", "m >= 1, d >= 1"),
    ("estimation_error", "<= 2 * sup", "<= sup"),
    ("surrogates", " / ln(2)", ""),
    ("linear_l2", "B * X / sqrt(m)", "B * X / m"),
]


@pytest.mark.parametrize(("name", "old", "new"), MUTATIONS, ids=[m[0] for m in MUTATIONS])
def test_a_false_variant_loses_its_proof(name, old, new, monkeypatch):
    # Only the rejection is wanted here, not the search for a counterexample or a lemma.
    monkeypatch.setattr(driver, "_STEPS_SUGGESTED", 0)
    monkeypatch.setattr(driver, "_SECONDS_TO_REFUTE", 0)
    monkeypatch.setattr(explain, "_SECONDS_FOR_A_STEP", 0)
    loader = Loader()
    source = loader.library().find(name).source
    assert old in source
    original, mutant = (
        loader.load_text(f"import learning\n{text}").entries[0]
        for text in (source, source.replace(old, new, 1))
    )
    checker = Checker(loader)
    assert checker.verdict(original).status == "proved"
    # A search that fails uses all its fuel, and its retries would take minutes over all of these.
    monkeypatch.setattr(prover, "_RETRY_FUEL", 100)
    verdict = checker.verdict(mutant)
    assert verdict.status in ("failed", "refuted", "undefined")
    assert verdict.errors
