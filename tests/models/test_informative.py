"""Assumptions that chance would hardly meet are met, and formulas about limits are decided."""

import pytest

import symbound
from symbound.kernel.sorts import VEC
from symbound.models.defined_tables import by_formulas
from symbound.models.evaluation.values import Seq
from symbound.models.judge import Finding, rigorously
from symbound.models.literals import LiteralWriter
from symbound.models.refute import refute
from symbound.models.sampling.probes import SamplingEvaluator
from symbound.models.sampling.search_space import Fixed, Model, SearchSpace
from symbound.models.survey import Survey, SurveyTotals
from symbound.models.trial import Trial
from symbound.numeric.truth import FALSE, LIKELY, TRUE, UNLIKELY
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
        "distinct_draws", "KL_le", "sup_over_l1_ball", "countable_union_bound",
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


NO_ATOMS = "fix Z: type, D: dist Z, x: Z  assume forall y: Z: Pr[z ~ D](z = y) = 0"
STEP = "law(normal(0, 1), fun x: real => max(x, 0))"
ENDLESS = "fix V: type, Q: dist (seq V), P: seq (dist V)  assume endless_draws(Q, P)"


def test_a_distribution_with_no_atoms_is_one_on_the_reals():
    found = refute(statement(f"{NO_ATOMS}  show Pr[z ~ D](z = x) > 0"), seconds=600, models=3)
    assert (found.status, list(found.witness)) == ("refuted", ["Z", "x", "D"])
    assert found.witness["Z"] == "real"
    assert found.witness["D"].startswith("uniform_real(")


def test_a_point_has_no_chance_only_where_there_are_no_atoms():
    claims = [f"show Pr[z ~ {d}](z = 0) = 0" for d in ("normal(0, 1)", STEP)]
    assert [SamplingEvaluator().decide(statement(c).claim) for c in claims] == [TRUE, FALSE]


def test_an_endless_sequence_has_several_random_draws():
    claim = "show Pr[X ~ Q](X[1] = X[3]) = 1"
    found = refute(statement(f"{ENDLESS}  {claim}"), seconds=600, models=30)
    assert (found.status, list(found.witness)) == ("refuted", ["V", "P", "Q"])
    assert found.witness["Q"].startswith("indep(")


@pytest.mark.parametrize(
    ("claim", "truth"),
    [("<= 1/2", FALSE), ("<= 1", TRUE), (">= 1/2", TRUE)],
)
def test_an_event_at_any_time_is_at_least_as_likely_as_within_the_sample(claim, truth):
    event = "exists n: nat: sum[i in 1..n] X[i] >= 3"
    formula = statement(f"show Pr[X ~ signs^40]({event}) {claim}").claim
    assert SamplingEvaluator().decide(formula) is truth


@pytest.mark.parametrize(
    ("extremum", "value"),
    [
        ("sup[x in {y in (all: set real) : 0 < y < 7/3}] x^2", "49/9"),
        ("inf[x in {y in (all: set real) : y > 0}] (2/x + x)", "2 * sqrt(2)"),
        ("inf[n in {k in (all: set int) : k >= 1}] 1/n", "0"),
    ],
)
def test_an_extremum_that_is_not_attained_or_is_irrational_is_approached(extremum, value):
    claims = (f"show ({extremum}) = {value} + {error}" for error in ("0", "1e-6"))
    right, wrong = (SamplingEvaluator().decide(statement(claim).claim) for claim in claims)
    assert right is LIKELY
    assert wrong <= UNLIKELY


def test_a_false_assumption_counts_after_one_that_is_left_open():
    text = "fix x: real  assume sum[k in 1..infinity] 1/2^k <= 1, x > 1  show x < 0"
    problem = SearchSpace(statement(text))
    models = (Model({}, {problem.variables[0]: x}) for x in (0, 2))
    found = [rigorously(problem, SamplingEvaluator(), model, 10**5).result for model in models]
    assert found == [Finding.UNMET, Finding.UNDECIDED]


def test_a_long_sequence_in_a_formula_is_written_so_that_it_reads_back():
    evaluator = SamplingEvaluator()
    entries = {i: 5 if i == 300 else 1 for i in range(1, 2001)}
    term = LiteralWriter(evaluator, (), {}, True).term(VEC, Seq(entries, 0))
    read = evaluator.value(term)
    assert [read.at(i) for i in (0, 1, 299, 300, 301, 2000, 2001)] == [0, 1, 1, 5, 1, 1, 0]


def test_models_that_were_lost_do_not_show_that_there_are_few():
    totals = SurveyTotals(statement("fix n: nat  show n = n"))
    for _ in range(30):
        totals.add(Trial(0, Finding.HELD, informative=True, identity="0"))
    assert not totals.is_weak
    for _ in range(30):
        totals.add(Trial(0, Finding.UNDECIDED))
    assert totals.is_weak


STEPS = "fix T: nat, x, y, g: vec  assume forall t in 1..T: 0 <= g[t] <= 1"


@pytest.mark.parametrize(
    ("assumed", "value", "exactly"),
    [
        ("x[1] = 1, forall t in 1..T: x[t + 1] = x[t] * exp(g[t])", "ln(x[T + 1])", "0"),
        ("x[0] = 2, forall t in 1..T: x[t] = x[t - 1] * exp(g[t])", "ln(x[T])", "ln(2)"),
        ("x[2] = 1, forall t in 2..T + 1: x[t + 1] = x[t] * exp(g[t - 1])", "ln(x[T + 2])", "0"),
        (
            "x[1] = 1, forall t in 1..T: x[t + 1] = y[t] and y[t] = x[t] * exp(g[t])",
            "ln(x[T + 1])",
            "0",
        ),
    ],
)
def test_a_recurrence_with_irrational_entries_is_run_as_a_formula(assumed, value, exactly):
    text = f"{STEPS}, {assumed}  show {value} = {exactly} + sum[t in 1..T] g[t]"
    assert refute(statement(text), seconds=600, models=15) is None
    found = refute(statement(text + "/2"), seconds=600, models=15)
    assert found.status == "refuted"
    assert "iterate(" in found.witness["x"]


def test_a_formula_that_stands_before_its_guard_is_not_undefined():
    text = """fix n: nat, p, v: vec  assume forall i in 1..n: p[i] <= 9, forall i in 1..n: v[i] > 0
              assume forall i in 1..n: p[i] = ln(v[i])  show forall i in 1..n: p[i] < v[i]"""
    problem = SearchSpace(by_formulas(statement(text), Fixed()))
    n, v = problem.variables
    model = Model({}, {n: 1, v: Seq({1: -1}, 0)})
    assert rigorously(problem, SamplingEvaluator(), model, 10**5).result is Finding.UNDECIDED


def test_a_sequence_may_be_bounded_at_every_integer():
    text = "fix n: nat, p: vec, q: real  assume forall i: int: 1 <= p[i] <= q  show "
    assert refute(statement(text + "sum[i in 1..n] p[i] <= n * q"), seconds=600, models=30) is None
    found = refute(statement(text + "sum[i in 1..n] p[i] >= n * q"), seconds=600, models=100)
    assert found.status == "refuted"
