"""`--bound`: the theorem's own formula, its own range, and Monte Carlo charged to delta."""

import json
import math
import runpy
from pathlib import Path

import mpmath
import numpy as np
import pytest

from symbound import InputError, rademacher
from symbound.api.rademacher.guarantee import Guarantee
from symbound.cli import main
from symbound.estimate.montecarlo import Estimate
from symbound.readers.tables.sources import as_table

EXAMPLES = Path(__file__).parents[2] / "examples"
LOSSES = np.random.default_rng(0).integers(0, 2, size=(20, 400))
USUAL = {"c": 1, "delta": 0.05}
OWN = """import learning
{kind}:
  fix Z: type, n: nat, G: set (Z -> real), P: dist Z, top, eta: real
  assume n >= 1, 0 < eta < 1, nonempty(G), bounded_class(G), {assumption}
  show whp(1 - eta)[T ~ P^n] forall g in G: L(P, g) - Lhat(n, T, g) <= {right}
"""


def erm_excess(complexity, m, delta):
    return 2 * complexity + 5 * math.sqrt(2 * math.log(8 / delta) / m)


@pytest.fixture
def own(tmp_path):
    def apply(data, assumption, right="2 * Rhat(n, G, T) + eta", kind='cite mine from "a book"'):
        file = tmp_path / "mine.sb"
        file.write_text(OWN.format(kind=kind, assumption=assumption, right=right))
        return rademacher(data, bound=str(file), set={"eta": "1/8", "top": 2}).bound

    return apply


def test_an_exact_value_costs_none_of_delta():
    found = rademacher(LOSSES[:, :12], bound="erm_excess", set=USUAL)
    assert found.bound.delta_monte_carlo == 0
    assert found.bound.value == pytest.approx(erm_excess(found.estimate, 12, 0.05), rel=1e-12)


@pytest.mark.parametrize("delta", [0.05, 1e-9])
def test_monte_carlo_is_charged_to_delta(delta):
    found = rademacher(LOSSES, bound="erm_excess", set={"c": 1, "δ": delta})
    bound = found.bound
    assert (bound.delta, bound.delta_monte_carlo) == pytest.approx((delta, delta / 20))
    assert found.confidence == 0.95 and bound.complexity > found.high
    assert bound.value == pytest.approx(erm_excess(bound.complexity, 400, 0.95 * delta), rel=1e-12)
    assert "fixed before" in str(found)


def test_a_class_is_bounded_through_its_zero_one_losses():
    points, labels = np.array([3, 1, 4, 1, 5, 9, 2, 6]), np.array([1, 0, 0, 1, 1, 0, 1, 1])
    above = np.array([points > cut for cut in range(10)])
    by_class = rademacher(points, family="stumps", bound="erm_excess", set=USUAL)
    by_losses = rademacher(np.vstack([above, ~above]) != labels, bound="erm_excess", set=USUAL)
    assert by_class.fraction == 2 * by_losses.fraction
    assert by_class.bound == by_losses.bound


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ([[0, 1], [1.5, 0]], {}, "row 2, column 1 is 1.5, but `erm_excess` needs every loss <= 1"),
        ([[0, -2]], {}, "row 1, column 2 is -2, but .* >= -1"),
        ([[1e15, 1e15]], {}, "row 1, column 1"),
        (LOSSES, {"set": {"c": 1}}, "needs --set delta"),
        (LOSSES, {"set": {"delta": 0.1}}, "needs --set c"),
        (LOSSES, {"set": {"c": 1, "delta": 1.01}}, "delta must lie between"),
        (LOSSES, {"set": {**USUAL, "m": 10**6}}, "which is 400 here"),
        (LOSSES, {"set": {**USUAL, "Rhat": 0}}, "computed from the data"),
        (LOSSES, {"bound": "generalization"}, "needs one term Rhat"),
        (LOSSES, {"bound": "scale_shift"}, "not of the form whp"),
        (LOSSES, {"bound": "erm_exces"}, "erm_excess"),
        (LOSSES, {"family": "l2"}, "only predictions"),
        (LOSSES, {"family": "stumps", "set": {"c": 0.5, "delta": 0.1}}, "0-1 losses are 0 or 1"),
    ],
)
def test_refusals(data, options, message):
    with pytest.raises(InputError, match=message):
        rademacher(data, **{"bound": "erm_excess", "set": USUAL, **options})


def test_the_range_is_checked_on_entries_as_written(tmp_path):
    file, settings = tmp_path / "t.csv", {"c": "0.1", "delta": "0.05"}
    file.write_text("a,b\n0.1,0\n0,-0.1\n")
    assert rademacher(file, bound="erm_excess", set=settings).bound.value > 0
    file.write_text("a,b\n0.1,0\n0,0.10000000000000000001\n")
    with pytest.raises(InputError, match=r"t\.csv:3:2: "):
        rademacher(file, bound="erm_excess", set=settings, transpose=True)


@pytest.mark.parametrize(
    ("assumption", "inside", "outside"),
    [
        ("within(G, 0, top)", 2, -1),
        ("forall z: Z, f in G: abs(f(z)) < top + 1", -2, 3),
        ("forall f in G, z: Z: f(z) in {0, 1, top}", 2, 0.5),
    ],
)
def test_the_range_is_found_by_its_shape(own, assumption, inside, outside):
    bound = own([[0], [inside]], assumption)
    assert (bound.value, bound.cites) == (2.125, ("mine",))
    with pytest.raises(InputError, match="row 2, column 1"):
        own([[0], [outside]], assumption)


def test_theorems_that_give_no_guarantee(own):
    with pytest.raises(InputError, match="assumes no range"):
        own([[0], [1]], "top > 0")
    with pytest.raises(InputError, match="grows with Rhat"):
        own([[0], [1]], "within(G, 0, 1)", right="5 - Rhat(n, G, T)")
    for kind in ("theorem mine", "conjecture mine"):
        with pytest.raises(InputError, match="`mine` gives no guarantee"):
            own([[0], [1]], "within(G, 0, 1)", kind=kind)


def test_the_command(capsys):
    options = ["--bound", "erm_excess", "--set", "c=1", "--set", "delta=0.05", "--json"]
    with pytest.raises(SystemExit) as stop:
        main(["rademacher", str(EXAMPLES / "losses.csv"), *options])
    report = json.loads(capsys.readouterr().out)
    assert stop.value.code == 0
    assert report["bound"]["value"] == pytest.approx(erm_excess(report["estimate"], 8, 0.05))


def test_the_breast_cancer_example():
    report = runpy.run_path(str(EXAMPLES / "breast_cancer.py"))["report"]
    assert report.training_error == 44 / 569
    assert report.estimate / 2 < report.bound.complexity < 0.51 * report.estimate
    assert report.training_error + report.bound.value < 0.5


def test_the_bound_says_what_it_holds_for():
    report = rademacher(LOSSES[:, :10], bound="erm_excess", set=USUAL)
    assert report.to_json()["bound"]["scope"] == ["for every h in H", "if is_erm(m, l, H, S, h)"]
    assert "L(D, l(hstar)), for every h in H, if is_erm(m, l, H, S, h)" in str(report)


def test_a_range_is_checked_at_the_delta_that_the_theorem_gets(tmp_path):
    file = tmp_path / "mine.sb"
    text = {"kind": 'cite mine from "a book"', "right": "Rhat(n, G, T)"}
    file.write_text(OWN.format(assumption="within(G, 0, 20 * eta)", **text))
    options = {"bound": str(file), "set": {"eta": "0.05"}}
    assert rademacher([[0], [1]], **options).bound.value == 0.5
    with pytest.raises(InputError, match=r"needs every loss <= 0\.95"):
        rademacher([[0], [1]], draws=100, **options)


@pytest.mark.parametrize("columns", [12, 400])
def test_delta_may_be_any_formula_that_derive_takes(columns):
    bound = rademacher(LOSSES[:, :columns], bound="erm_excess", set={"c": 1, "δ": "exp(-3)"}).bound
    share = 0 if columns == 12 else 1 / 20
    assert bound.delta == pytest.approx(math.exp(-3)) and "exp(-3)" in bound.formula
    assert bound.delta_monte_carlo == pytest.approx(share * math.exp(-3))
    expected = erm_excess(bound.complexity, columns, (1 - share) * math.exp(-3))
    assert bound.value == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("power", range(1, 9))
def test_monte_carlo_never_gets_more_than_its_share(power):
    risks = []
    found = Estimate(0.1, 0, 0.2, draws=1, high_at=lambda risk: risks.append(risk) or 0.2)
    settings = {"c": 1, "delta": f"exp(-{power})"}
    Guarantee("erm_excess", settings, as_table(LOSSES), None, 400).apply(found)
    with mpmath.workdps(60):
        assert 1 - 1e-15 < risks[0] / (mpmath.exp(-power) / 20) <= 1


def test_an_irrational_range_is_checked_exactly():
    options = {"bound": "erm_excess", "set": {"c": "sqrt(2)", "delta": 0.05}}
    below = math.nextafter(math.sqrt(2), 0)
    assert rademacher(np.array([[below, -below]]), **options).bound.value > 0
    for sign, message in ((1, r"<= sqrt\(2\)"), (-1, r">= -sqrt\(2\)")):
        with pytest.raises(InputError, match=message):
            rademacher(np.array([[0, sign * math.sqrt(2)]]), **options)


@pytest.mark.parametrize(
    "right", ["ln(eta) * {}", "1 / (1 + {})", "abs({} - 1)", "(1/2)^{}", "sum[k in 1..2] -{}"]
)
def test_a_bound_that_may_fall_with_the_complexity_is_refused(own, right):
    with pytest.raises(InputError, match=r"grows with Rhat|needs --set sum"):
        own([[0], [1]], "within(G, 0, 1)", right=right.format("Rhat(n, G, T)"))


@pytest.mark.parametrize(("draws", "term"), [(500, "ln(4/0.0475)"), (None, "ln(4/0.05)")])
def test_a_delta_outside_the_formula_is_shown_as_it_was_used(draws, term):
    theorem = Path(__file__).parents[1] / "data" / "faults" / "own_delta.sb"
    settings = {"c": 1, "delta": 0.05}
    found = rademacher(EXAMPLES / "losses.csv", draws=draws, bound=str(theorem), set=settings)
    assert term in found.bound.claim
