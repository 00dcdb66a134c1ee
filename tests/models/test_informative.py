"""Assumptions that chance would hardly meet are met, and formulas about limits are decided."""

import pytest

import symbound
from symbound.models.judge import Finding
from symbound.models.refute import refute
from symbound.models.sampling.probes import SamplingEvaluator
from symbound.models.sampling.search_space import Fixed
from symbound.models.survey import Survey, SurveyTotals
from symbound.models.trial import Trial
from symbound.numeric.truth import FALSE, LIKELY, TRUE
from symbound.syntax.modules import Loader

LOADER = Loader()


def statement(text):
    return LOADER.load_text(f"import learning\nconjecture c: {text}").entries[0].statement


@pytest.mark.parametrize(
    ("claim", "truth"),
    [
        ("of_order(fun t: real => 50 * sqrt(abs(t)) * ln(1 + abs(t)), 1/2)", TRUE),
        ("of_order(fun t: real => sqrt(abs(t)), 0.49)", FALSE),
        ("of_order(fun t: real => ln(1 + abs(t)), -0.00001)", FALSE),
        ("of_order(fun t: real => t^5 * exp(-sqrt(abs(t))), -9)", TRUE),
        ("grows_like(fun t: real => 2, 0.0001)", FALSE),
        ("grows_like(fun t: real => 3 * t^2 + t, 2)", TRUE),
        ("grows_like(fun t: real => t^2 * sqrt(abs(t)), 2)", FALSE),
        ("converges(fun n: int => 1 / (1 + abs(n)), 0.000001)", FALSE),
        ("covering_number(1, {[0], [1], [2], [5]}, 1/2) = 3", TRUE),
        ("covering_number(1, {[0], [1], [2], [5]}, 1) = 2", TRUE),
        ("covering_number(2, l2_ball(2, 1), 1/2) <= 2", FALSE),
    ],
)
def test_orders_limits_and_least_covers_are_decided(claim, truth):
    assert SamplingEvaluator().decide(statement(f"show {claim}").claim) is truth


def test_an_order_that_is_only_just_wrong_is_not_certain():
    claim = statement("show of_order(fun t: real => abs(t)^(1/2 + 1e-12), 1/2)").claim
    assert SamplingEvaluator().decide(claim) is LIKELY


@pytest.mark.parametrize(
    "text",
    [
        """fix f, g: real -> real, p: real  assume of_order(f, p), of_order(g, p)
           show of_order(fun t: real => f(t) * g(t), p)""",
        "fix f: real -> real, d: real  assume grows_like(f, d)  show of_order(f, d/2)",
    ],
)
def test_a_wrong_order_is_refuted(text):
    assert refute(statement(text), seconds=600, models=30).status == "refuted"


@pytest.mark.parametrize(
    "name",
    [
        "order_power", "constant_ratio", "telescoping_series", "integral_to_infinity",
        "entropy_falling", "dudley_from_zero", "sup_over_ball", "nearing",
    ],
)  # fmt: skip
def test_a_few_models_are_enough_for_informative_ones(name):
    plan = Survey(LOADER.library().find(name).statement, Fixed(), seed=0)
    totals = SurveyTotals(plan.statement)
    for index in range(20):
        totals.add(plan.random.run(index))
        if totals.telling == 3:
            break
    assert (totals.status, totals.telling, totals.results[Finding.DOUBTFUL]) == ("held", 3, 0)


def test_a_walk_that_repeats_itself_does_not_show_that_models_are_few():
    totals = SurveyTotals(statement("fix f: real -> real  show f(0) = f(0)"))
    for identity in [None, *["(1, 1)"] * 30]:
        totals.add(Trial(0, Finding.HELD, informative=True, identity=identity))
    assert (totals.informative, totals.is_weak) == (2, True)


def test_a_bound_that_is_assumed_on_a_square_is_made_tight():
    text = """conjecture c: fix T: type, f: T -> real, X: real
              assume X >= 0, forall t: T: f(t) <= X^2  show forall t: T: f(t) <= 2 * X^2"""
    (result,) = symbound.verify(text, models=25).results
    assert max(right for _, right in result.points) < 1e15
