"""What holds for every distribution, what only for finite support, and that the two never mix."""

from pathlib import Path

import pytest
from checking import result, results

import symbound

FINITE_ONLY = Path(__file__).parent.parent / "data" / "faults" / "finite_only.sb"
SETTING = "fix Z: type, D, Q: dist Z, f, g: Z -> real, h: Z -> Z -> real, c: real, m: nat"
CENTRED = "lemma centred: fix D: dist real  show E[x ~ D] (x - E[y ~ D] y) = 0\n"


def claim(assumed, shown):
    assumptions = f"  assume {assumed}\n" if assumed else ""
    return result(f"lemma it:\n  {SETTING}\n{assumptions}  show {shown}", "samples")


def of(body):
    return f"integrable(D, fun z: Z => {body})"


@pytest.mark.parametrize(
    ("assumed", "shown"),
    [
        ("", "Pr[z ~ D](f(z) > 0) + Pr[z ~ D](f(z) <= 0) = 1"),
        ("", "E[z ~ D] exp(-f(z)^2) <= 1"),
        ("", "E[s ~ signs^m] (exp(s[0]) + 1) = 1 + E[s ~ signs^m] exp(s[0])"),
        ("Pr[z ~ D](abs(f(z)) <= c) = 1", "E[z ~ D] (f(z) + 1)^2 >= 1 + 2 * L(D, f)"),
        ("forall x, y: Z: 0 <= h(x, y) <= c", "E[x ~ D, y ~ Q] h(x, y) = E[y ~ Q, x ~ D] h(x, y)"),
        ("integrable(D, f), integrable(D, g)", "E[z ~ D] (c*f(z) - g(z)) = c * L(D, f) - L(D, g)"),
        ("integrable(D, f), forall z: Z: 0 <= g(z) <= 1", of("f(z) * g(z)")),
        ("integrable(D, f), forall z: Z: 0 <= g(z) <= f(z)", "integrable(D, g)"),
        ("integrable(D, f), m >= 1", "integrable(D^m, fun S: seq Z => Lhat(m, S, f))"),
        (of("(f(z) - c)^2"), f"integrable(D, f) and {of('f(z)^2')}"),
        (f"{of('f(z)^2')}, {of('g(z)^2')}", of("f(z) * g(z)")),
        (f"forall t: real: {of('exp(t * f(z))')}", of("exp(2 * (f(z) - c))")),
    ],
)
def test_integrability_is_found(assumed, shown):
    found = claim(assumed, shown)
    assert (found.status, found.finite_support) == ("proved", False), str(found)


@pytest.mark.parametrize(
    ("assumed", "shown", "blamed"),
    [
        ("", "E[z ~ D] f(z) = E[z ~ D] f(z)", "integrable(D, f)"),
        ("", "L(D, f) <= L(D, f)", "integrable(D, f)"),
        ("integrable(D, f)", "E[z ~ D] f(z)^2 >= 0", "f(z)^2"),
        ("integrable(D, f), integrable(D, g)", of("f(z) * g(z)"), "f(z) * g(z)"),
        ("forall z: Z: f(z) <= 1", "E[z ~ D] f(z) <= 1", "integrable(D, f)"),
        ("integrable(Q, f)", "integrable(D, f)", "integrable(D, f)"),
    ],
)
def test_a_mean_that_may_not_exist_costs_the_mark(assumed, shown, blamed):
    found = claim(assumed, shown)
    assert (found.status, found.finite_support) == ("proved", True), str(found)
    assert blamed in found.finite_support_reason
    assert blamed in str(found)


def test_fubini_needs_more_than_both_iterated_means():
    assumed = (
        "forall x: Z: integrable(Q, h(x)) and integrable(D, fun y: Z => h(y, x)),"
        " integrable(D, fun x: Z => E[y ~ Q] h(x, y)), integrable(Q, fun y: Z => E[x ~ D] h(x, y))"
    )
    assert claim(assumed, "E[x ~ D, y ~ Q] h(x, y) = E[y ~ Q, x ~ D] h(x, y)").finite_support


def test_the_mark_is_passed_on_by_results_citations_and_definitions():
    found = results(
        f"""{CENTRED}
lemma user: fix D: dist real  show Pr[z ~ D](E[x ~ D] (x - E[y ~ D] y) = 0) = 1  by centred
define mean(D: dist real) := E[x ~ D] x  requires integrable(D, fun x: real => x)
define one(D: dist real) := 1  requires E[x ~ D] x^2 >= 0
cite plain from "a book": fix D: dist real  show E[x ~ D] x^2 >= 0
cite required from "a book": fix D: dist real  show mean(D) = mean(D)
cite under from "a book": fix D: dist real  show one(D) = 1
cite bounded from "a book": fix D: dist real  show E[x ~ D] min(x^2, 1) <= 1
"""
    )
    assert [name for name, each in found.items() if not each.finite_support] == ["bounded"]


def test_a_marked_rule_is_the_last_resort():
    found = results(
        """lemma all [rule]: fix D: dist real, f: real -> real  show integrable(D, f)
lemma it: fix D: dist real  show E[x ~ D] (min(x^2, 1) + 1) <= 2"""
    )
    assert [(each.status, each.finite_support) for each in found.values()] == [
        ("proved", True),
        ("proved", False),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "lemma it: show integrable(normal(0, 1), fun x: real => exp(x^2))  by finite_support",
        "lemma it: show E[x ~ normal(0, 1)] (x - E[y ~ normal(0, 1)] y) = 0"
        "  by centred(D := normal(0, 1))",
        "define wide(v: real) := normal(0, 1)\n"
        "lemma it: show integrable(wide(0), fun x: real => exp(x^2))  by finite_support",
        "lemma it: show E[x ~ normal(0, 1)] (exp(x^2) + 1) = (E[x ~ normal(0, 1)] exp(x^2)) + 1",
        "lemma atomless: show exists D: dist real: Pr[x ~ D](0 < x < 1) = 1\n"
        "  take D := uniform_real(0, 1)\n  by uniform_real_support\n"
        "lemma it: show exists D: dist real:\n"
        "    Pr[x ~ D](0 < x < 1) = 1 and integrable(D, fun x: real => 1/x)\n"
        "  obtain Q: dist real: Pr[x ~ Q](0 < x < 1) = 1  by atomless\n"
        "  take D := Q",
    ],
)
def test_finite_support_never_meets_a_continuous_distribution(text):
    assert result(CENTRED + text).status == "failed"


def test_a_clash_is_explained():
    found = result(
        "lemma it: show integrable(normal(0, 1), fun x: real => exp(x^2))  by finite_support"
    )
    assert found.status == "failed"
    assert "only for finite support" in str(found)


def test_a_mean_that_does_not_exist_is_no_contradiction():
    found = claim("not integrable(D, f)", "E[z ~ D] g(z)^2 >= 0")
    assert found.status == "failed"
    assert "then the assumptions cannot hold" in str(found)


def test_with_finite_support_the_bayes_risk_ranges_over_every_function():
    text = """lemma it:
  fix X, Y: type, D: dist (X * Y), loss: real -> Y -> real, g: X -> real
  assume forall p: real, y: Y: loss(p, y) >= 0
  show bayes_risk(D, loss) = inf[h: X -> real] risk(D, loss, h)
    and bayes_risk(D, loss) <= risk(D, loss, g)
  by bayes_risk"""
    found = result(text, "losses")
    assert (found.status, found.finite_support) == ("proved", True), str(found)


def test_general_counts_a_marked_result_as_not_established():
    assert symbound.check(FINITE_ONLY)
    assert not symbound.check(FINITE_ONLY, general=True)
    assert symbound.check("markov", general=True)


def test_a_bound_that_meets_expect_only_for_finite_support_is_marked():
    block = """derive it:
  fix Z: type, m: nat, A: set vec, D: dist Z, f: Z -> real, N: real
  assume m >= 1, nonempty(A), finite(A), card(A) <= N, forall a in A: norm(m, a) <= 1
  bound R(m, A)
  expect sqrt(2 * ln(N)) / m + {}
"""
    assert result(block.format("E[z ~ D] f(z)^2"), "learning").finite_support
    assert not result(block.format("Pr[z ~ D](f(z) > 0)"), "learning").finite_support
    assert "could not be shown" in str(result(block.format("-card(A)"), "learning"))
