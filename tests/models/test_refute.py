"""False statements are refuted with a witness that reads back; true ones never are."""

import threading
from dataclasses import replace
from pathlib import Path

import pytest

from symbound.kernel import symbols as s
from symbound.kernel.sorts import REAL
from symbound.kernel.terms import fresh, lam, num
from symbound.models.evaluation.evaluate import Evaluator
from symbound.models.judge import Finding
from symbound.models.refute import refute
from symbound.models.sampling.search_space import Fixed
from symbound.models.steering.distance import Distance
from symbound.models.survey import Survey, SurveyLength
from symbound.support.budget import Budget, Cancelled
from symbound.support.errors import Place
from symbound.syntax.modules import Loader
from symbound.syntax.statements import Assumption, Statement

DATA = Path(__file__).parent.parent / "data"
PATIENT = 600  # seconds: the number of models is the real limit


def results(name):
    return [e for e in Loader().load_path(DATA / name).entries if e.kind != "define"]


def statement(text):
    return Loader().load_text(f"import learning\nconjecture c: {text}").entries[0].statement


def assert_reads_back(prefix, found):
    entry = Loader().load_text(f"{prefix}\n  {found.example}\n").entries[-1]
    again = refute(entry.statement, seconds=PATIENT, models=1)
    assert again is not None
    assert again.status == found.status
    assert again.witness.keys() == found.witness.keys()


@pytest.mark.parametrize(
    "entry",
    results("false.sb") + results("false_more.sb") + results("beliefs.sb"),
    ids=lambda entry: entry.name,
)
def test_false_statements_are_refuted_and_the_witness_reads_back(entry):
    found = refute(entry.statement, seconds=PATIENT, models=600)
    assert found is not None
    assert found.status == "refuted"
    definitions = [other.source for other in entry.module.entries if other.kind == "define"]
    assert_reads_back("\n".join(["import learning", *definitions, entry.source]), found)


@pytest.mark.parametrize("entry", results("true.sb"), ids=lambda entry: entry.name)
def test_true_statements_are_not_refuted(entry):
    assert refute(entry.statement, seconds=PATIENT, models=60) is None


def test_the_witness_is_shrunk_and_both_sides_are_shown():
    found = refute(results("false.sb")[0].statement, seconds=PATIENT, models=200)
    assert (found.witness["m"], found.witness["v"], found.witness["c"]) == ("1", "[0]", "-1")
    assert "= 1/2 differs from `c * R(m, A)` = -1/2" in found.message


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("fix x: real  show x/x = 1", "undefined"),
        ("fix x: real  assume x >= 0  show 3/(x - 2) >= 100", "undefined"),
        ("fix x: real  assume ln(x) > 0  show x > 1", "undefined"),
        ("fix m: nat  assume m >= 1  show sum[i in 1..m] 1/(i*(i - 1)) = 1 - 1/m", "undefined"),
        ("fix m: nat, A: set vec  assume m >= 1  show R(m, A) >= 0", "undefined"),
        ("fix m: nat  assume m >= 1  show E[s ~ signs^m] (sum[i in 1..m] s[i])^2 = m^2", "refuted"),
        ("fix v: vec  assume forall i: int: v[i] >= 0  show v[1] >= 1", "refuted"),
        ("fix x: real  show exists y: real: y * y = x", "refuted"),
        (
            """fix a: int -> real  assume forall n: int: abs(a(n)) <= 1
               show exists l: real: converges(a, l)""",
            "refuted",
        ),
        (
            """fix r: real  assume r > 0  let A := {[0], [1], [2]}
               show covering_number(1, A, r) <= 2 * covering_number(1, A, 4*r)""",
            "refuted",
        ),
        ("fix p, q: bool  assume p => q  show q => p", "refuted"),
        ("fix f: int -> real  show f(1) <= f(2)", "refuted"),
        ("fix T: type, f: set T -> real, A: set T  show f(A) = f({})", "refuted"),
        ("fix T: type, f: T * T -> T, x, y: T  show f((x, y)) = f((y, x))", "refuted"),
        ("fix T: type, D: dist (T * real)  show E[(t, y) ~ D] y >= 0", "refuted"),
        ("fix f: real -> real -> real, x: real  show f(x, 0) = f(0, x)", "refuted"),
        ("fix P: seq (dist real)  show E[x ~ P[1]] x = E[x ~ P[2]] x", "refuted"),
    ],
)
def test_each_sort_and_each_verdict(text, status):
    found = refute(statement(text), seconds=PATIENT, models=300)
    assert found.status == status
    assert_reads_back(f"import learning\nconjecture c: {text}", found)


@pytest.mark.parametrize(
    "text",
    [
        "fix x: real  assume x > 0  show sqrt(x) * sqrt(x) = x",
        "fix x: real  assume x != 0  show x = 0 or 1/x != 0",
        "fix x: real  assume x >= 0  show exists y: real: y * y = x",
        "fix v: vec  show [v[1]][2] = blank[2]",
        # False under one `blank` and true under another, so not refuted.
        "show [1][2] <= 0",
        # Sampling cannot show that such an assumption holds, so it must not be trusted.
        "fix f: real -> real  assume forall x: real: f(x) <= exp(x - 1e6) + 9  show f(0) < 10",
        "fix f: real -> real  assume forall x: real: x > 5000 => f(x) = 0  show f(6000) = 0",
        "fix x: real  show 9^9^9^9 + x > x",
        "fix x: real  show sum[i in 1..1000000000] x^2 >= 0",
        "fix x, p: real  assume has_deriv(exp, x, p)  show p = exp(x)",
    ],
)
def test_what_is_not_certainly_false_is_not_refuted(text):
    assert refute(statement(text), seconds=PATIENT, models=25) is None


def test_a_step_may_have_chosen_values_and_variables_of_one_name():
    here, a, b = Place("<test>"), fresh("x", REAL), fresh("x", REAL)
    step = Statement((), (a,), (Assumption(s.LE(a, b), here),), s.LE(b, a), here)
    assert refute(step, seconds=PATIENT, models=20).witness.keys() == {"x", "x'"}
    chosen = s.CHOOSE(lam(a, s.LT(num(0), a)))
    assert refute(replace(step, claim=s.LT(num(0), chosen)), seconds=PATIENT, models=20) is None


def test_it_stops_when_the_time_is_up():
    endless = statement("fix m: nat, A: set vec  assume m >= 1, nonempty(A)  show R(m, A) >= 0")
    assert refute(endless, seconds=0.05) is None


@pytest.mark.parametrize(("step", "refuted"), [("1", True), ("1.001", False)])
def test_bounded_differences_are_decided_on_a_sample_too_long_to_list(step, refuted):
    text = f"""fix V: type, m: nat, f: seq V -> real  assume bounded_diff(m, f, 1)  show false
      example V := {{v1, v2, v3}}, m := 9, f := fun x: seq V =>
        sum[i in 1..9] (if x[i] = v1 then 0 else if x[i] = v2 then {step} else 1/2)"""
    assert (refute(statement(text), seconds=PATIENT, models=1) is not None) == refuted


@pytest.mark.parametrize(
    "text",
    [
        # A stopping time; products of signs; a set closed under negation; a martingale.
        """fix m: nat, tau: vec -> int  assume m <= 3, forall x: vec: 1 <= tau(x) <= m
           assume forall x, y: vec: (forall j in 1..tau(x): x[j] = y[j]) => tau(y) = tau(x)
           show Pr[s ~ signs^m](sum[i in 1..tau(s)] s[i] > 0) <= 1/2""",
        """fix Z: type, D: dist Z, f, g, h: Z -> real  assume L(D, f) = 0, L(D, g) = 0, L(D, h) = 0
           assume E[z ~ D] f(z) * g(z) = 0, E[z ~ D] f(z) * h(z) = 0, E[z ~ D] g(z) * h(z) = 0
           show E[z ~ D] f(z) * g(z) * h(z) = 0""",
        """fix m: nat, A: set vec  assume m >= 1, finite(A), nonempty(A), forall a in A: -a in A
           show R(m, A) = 0""",
        """fix V: type, D: dist V, d: seq V -> real
           assume forall x: seq V: E[z ~ D] d(x[2 := z]) = 0
           show E[X ~ D^2] d(X)^3 = 0""",
    ],
)
def test_witnesses_with_a_structure(text):
    found = refute(statement(text), seconds=PATIENT, models=200)
    assert found.status == "refuted"
    assert_reads_back(f"import learning\nconjecture c: {text}", found)


@pytest.mark.parametrize(
    ("given", "false", "true"),
    [
        (  # two recurrences that feed each other, from an entry before the first
            """fix T: nat, x, y: vec, a: real  assume T >= 6, 0 < a < 1, x[1] = x[0]
               assume forall t in 1..T:
                 x[t + 1] = x[t] - a * y[t] and y[t + 1] = y[t] + a * x[t]""",
            "x[T + 1]^2 + y[T + 1]^2 <= x[0]^2 + y[1]^2",
            "x[T + 1]^2 + y[T + 1]^2 >= x[0]^2 + y[1]^2",
        ),
        (  # a fixed point, and a choice among atoms
            """fix X, U: type, next: X -> U -> X, r: X -> U -> real, V: X -> real, p: X -> U, x0: X
               assume forall x: X, u: U: 0 <= r(x, u) <= 1
               assume forall x: X, u: U: r(x, u) <= r(x, p(x))
               assume forall x: X: V(x) = r(x, p(x)) + 0.9 * V(next(x, p(x)))""",
            "V(x0) = 10 * r(x0, p(x0))",
            "V(x0) <= 10",
        ),
        (  # two learners in one assumption
            """fix Hyp, Z: type, m: nat, H: set Hyp, l: Hyp -> Z -> real, A, B: seq Z -> Hyp
               fix D: dist Z  assume m >= 1, forall x: seq Z:
                 is_erm(m, l, H, x, A(x)) and is_erm(m + 1, l, H, x, B(x))""",
            "(E[S ~ D^(m + 1)] L(D, l(B(S)))) = E[S ~ D^m] L(D, l(A(S)))",
            "(E[S ~ D^m] Lhat(m, S, l(A(S)))) <= E[S ~ D^(m + 1)] L(D, l(B(S)))",
        ),
        (  # a constant that no rational meets
            "fix m: nat, v: vec, c: real  assume m >= 2, c = sqrt(ln(m))",
            "sum[i in 1..m] v[i]^2 <= c * sum[i in 1..m] v[i]^2",
            "c^2 * v[1]^2 <= m * v[1]^2",
        ),
    ],
    ids=["recurrence", "fixed_point", "learners", "irrational"],
)
def test_what_the_assumptions_determine_is_built(given, false, true):
    found = refute(statement(f"{given}  show {false}"), seconds=PATIENT, models=25)
    assert found.status == "refuted"
    assert_reads_back(f"import learning\nconjecture c: {given}  show {false}", found)
    totals = Survey(statement(f"{given}  show {true}"), Fixed(), 0).run(SurveyLength(models=10))
    assert totals.status == "held"
    assert totals.results[Finding.HELD] >= 5


def test_a_constant_is_not_taken_on_trust_from_an_example_that_gives_another():
    text = "fix c: real  assume c = sqrt(2)  show c < 3/2  example c := sqrt(3)"
    assert refute(statement(text), seconds=PATIENT, models=8) is None


@pytest.mark.parametrize(("bound", "is_false"), [("2 * sqrt(T) + 4", True), ("T", False)])
def test_long_climbs_grow_a_pattern(bound, is_false):
    text = f"""fix T: nat, z: vec  assume forall t in 0..T: 0 <= z[t] <= 1
               show (sum[t in 1..T] z[t] * (1 - z[t - 1])) <= {bound}"""
    trials = Survey(statement(text), Fixed(), 0).trials(
        range(-3, -27 if is_false else -4, -3), Budget()
    )
    assert any(trial.is_decisive for trial in trials) == is_false


@pytest.mark.parametrize("unit", range(11))
def test_the_gap_between_integers_is_measured_by_any_unit(unit):
    claim, evaluator = statement("fix m: nat  show m <= 2 * m + 1"), Evaluator()
    evaluator.values = {claim.variables[0]: 3}
    assert 0 < Distance(evaluator, False, unit).of(claim.claim) < 1


@pytest.mark.parametrize(
    ("law", "v", "is_met"),
    [
        ("dist(-1: 1/2, 1: 1/2)", "5/4", True),
        ("dist(-1: 1/2, 1: 1/2)", "0.9999999", False),  # only near t = 0
        ("dist(-1/10: 10/11, 1: 1/11)", "1/4", True),
        ("dist(-1/10: 10/11, 1: 1/11)", "0.2149", False),  # only near t = 4.2
        ("dist(-1: 1/2, 1.000001: 1/2)", "2", False),  # the mean is not quite 0
    ],
)
def test_an_assumption_on_a_generating_function_is_proved_only_if_true(law, v, is_met):
    text = f"""fix D: dist real, v: real
      assume forall t: real: E[z ~ D] exp(t * z) <= exp(t^2 * v / 2)  show v != {v}
      example D := {law}, v := {v}"""
    found = refute(statement(text), seconds=PATIENT, models=1)
    assert (found is not None) == is_met


@pytest.mark.parametrize(
    "text",
    [
        "fix m: nat, A: set vec  assume m >= 1, nonempty(A)  show R(m, A) >= 0",
        "fix x: real  show x^2 >= 0",
    ],
)
def test_another_thread_can_cancel_it(text):
    job, true = Budget(), statement(text)
    threading.Timer(0.2, job.cancel).start()
    with job.running(), pytest.raises(Cancelled):
        refute(true, seconds=60)
