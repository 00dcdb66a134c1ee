"""The `verify` command and its Python call."""

import json
import multiprocessing
import threading

import numpy as np
import pytest

import symbound
from symbound.api.verify import cores
from symbound.checker import parallel
from symbound.cli import main
from symbound.models.judge import Finding
from symbound.models.sampling.search_space import Fixed
from symbound.models.survey import Survey
from symbound.support.budget import Budget, Cancelled
from symbound.syntax.modules import Loader

SCALE = """import learning
conjecture scaled:
  fix m: nat, A: set vec, c: real
  assume m >= 1, {}nonempty(A), bounded(m, A)
  show R(m, {{c*a | a in A}}) = c * R(m, A)
"""
TRUE, FALSE = SCALE.format("c > 0, "), SCALE.format("")
MEAN = """import learning
conjecture mean:
  fix Z: type, m: nat, D: dist Z, g: Z -> real, delta: real
  assume m >= 1, 0 < delta < 1, forall z: Z: 0 <= g(z) <= 1
  show whp(1 - delta)[S ~ D^m] Lhat(m, S, g) - L(D, g) <= {}
"""
HOEFFDING = MEAN.format("sqrt(ln(1/delta) / (2*m))")
WALK = """import learning
conjecture walk:
  fix V: type, m: nat, P: seq (dist V), d: int -> seq V -> real, delta: real
  assume 0 < delta < 1, adapted(m, d), forall i in 1..m, x: seq V: abs(d(i, x)) <= 1
  assume forall i in 1..m, x: seq V: E[z ~ P[i]] d(i, x[i := z]) = 0
  show whp(1 - delta)[X ~ indep(m, P)] forall n in 0..m:
    sum[i in 1..n] d(i, X) <= sqrt(18 * m * ln(3/delta))
"""


def only(*targets, **options):
    (result,) = symbound.verify(*targets, **options).results
    return result


def run(capsys, *arguments):
    with pytest.raises(SystemExit) as stopped:
        main(["verify", *map(str, arguments)])
    return stopped.value.code, *capsys.readouterr()


def test_json_and_exit_status(capsys, tmp_path):
    path = tmp_path / "notes.sb"
    path.write_text(TRUE + FALSE.replace("scaled", "any_sign").replace("import learning", ""))
    status, out, _ = run(capsys, path, "--models", 40, "--json")
    held, refuted = json.loads(out)["results"]
    assert status == 1
    assert (held["name"], held["status"], held["models"]) == ("scaled", "held", 40)
    assert 0 < held["informative"] < 40
    assert (held["tightest"], held["witness"]) == (1, None)
    assert (refuted["status"], refuted["witness"]["c"]) == ("refuted", "-1")
    assert run(capsys, path, "scaled", "--models", 10)[0] == 0
    assert "example m := 1, A := {" in run(capsys, path, "any_sign", "--models", 40)[1]


def test_a_seed_gives_the_same_report():
    first, again, other = (only(HOEFFDING, models=60, seed=seed) for seed in (1, 1, 2))
    assert first == again
    assert first.points != other.points


def test_a_high_probability_bound_gives_its_worst_failure_rate():
    result = only(HOEFFDING, models=100)
    case = result.tightest_case
    assert case.is_probability
    assert 0.3 < result.tightest == pytest.approx(case.left / case.right)
    assert "worst failure rate" in str(result)


@pytest.mark.parametrize(
    "text", [MEAN.format("sqrt(30 * ln(2/delta) / m)"), WALK], ids=["mean", "walk"]
)
def test_a_sample_is_stretched_until_the_event_can_happen(text):
    statement = Loader().load_text(text).entries[0].statement
    trials = Survey(statement, Fixed(), seed=0).random
    first = next(trial for index in range(40) for trial in trials.stretch(index))
    assert (first.result, first.informative) == (Finding.HELD, True)
    assert 0 < first.sides[0] < 1e-4
    assert trials.evaluator.values[statement.variables[0]] > 20


def test_a_slack_bound_says_that_it_is():
    assert "far from tight" in str(only(MEAN.format("sqrt(10 * ln(9/delta) / m)"), models=64))


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (MEAN.format("5"), "no sample at all broke the event"),
        ("conjecture c: fix x: real assume x > 1, x < 0 show x = 7", "was not met"),
        ("conjecture c: fix x: real show forall i in 1..0: x = i", "a range was empty"),
        ("conjecture c: fix x: real show sum[i in 1..1000000000] x^2 >= 0", "too much work"),
        ("conjecture c: show sup[x: real] (x + 1) = (sup[x: real] x) + 1", "not to exist"),
        (
            TRUE.replace("{c*a | a in A}", "conv(m, A)").replace("c > 0", "c > 1"),
            "none could be confirmed",
        ),
    ],
)
def test_what_no_model_could_break_is_untested(text, reason):
    result = only(text, models=12)
    assert result.status == "untested"
    assert reason in result.message


def test_statistical_evidence_alone_is_suspect():
    walk = """conjecture walk: fix m: nat
      show Pr[s ~ signs^m](exists k in 1..m: sum[i in 1..k] s[i] >= 2 + s[k] - s[1]) <= {}"""
    result = only(walk.format("1/4"), set={"m": 30}, models=1)
    assert result.status == "suspect"
    assert "confidence 99.9%" in result.message
    assert only(walk.format("9/10"), set={"m": 30}, models=1).status == "held"


def test_a_close_estimate_is_settled_exactly():
    text = """conjecture c: show Pr[s ~ signs^11](exists k in 2..11:
      s[k] = s[k - 1] and (forall j in 1..k: s[j] <= s[k])) <= 0.9"""
    assert only(text).status == "refuted"


def test_the_verdict_says_when_few_models_were_informative():
    assert "informative): too few to mean much" in str(only(HOEFFDING, models=12))
    assert "too few" not in str(only(HOEFFDING, models=100))
    closed = str(only("conjecture c: show 1 < 2"))
    assert "too few" not in closed
    assert "its only model" in closed


@pytest.mark.parametrize(("radius", "least"), [("0.4", 3), ("0.5", 2), ("1.4", 2), ("1.5", 1)])
def test_a_covering_number_is_known_from_both_sides(radius, least):
    text = f"import learning conjecture c: show covering_number(1, {{[0], [1], [3]}}, {radius}) "
    assert only(text + f"= {least}").status == "held"
    assert only(text + f"!= {least}").status == "refuted"


def test_a_derive_block_may_have_examples():
    text = "derive d: fix x, y: real  assume x <= y  bound x  over y\n  example x := 1, y := 0"
    assert only(text, models=2).notes[0].startswith("the example on line 2 was no test")


def test_a_long_sample_is_refuted_exactly_from_its_counts():
    result = only(MEAN.format("sqrt(ln(1/delta) / (20*m))"), set={"m": 300}, models=20)
    assert (result.status, result.witness["m"]) == ("refuted", "300")


def test_an_example_that_misses_the_assumptions_is_pointed_out():
    result = only(TRUE + "  example c := -1", models=5)
    assert (
        result.notes[0] == "the example on line 6 was no test: the assumption `c > 0` was not met"
    )


def test_part_of_the_model_can_be_fixed():
    assert only(FALSE, set={"c": 0.5}, models=20).status == "held"
    fixed = only(HOEFFDING, set={"m": 200, "δ": "1/20", "Z": 2}, models=8).tightest_case
    assert (fixed.model["m"], fixed.right, fixed.model["Z"]) == ("200", 0.05, "{z1, z2}")


def test_a_matrix_is_the_set_of_its_rows(tmp_path):
    path = tmp_path / "losses.csv"
    path.write_text("a,b\n0.1,0\n0,1\n")
    witness = only(FALSE, set={"A": str(path)}, models=30).witness
    assert (witness["m"], witness["A"]) == ("2", "{[1/10, 0], [0, 1]}")
    wide = np.random.default_rng(0).integers(0, 5, (6, 40))
    result = only("massart", set={"A": wide}, models=5)
    assert (result.status, result.models) == ("held", 1)
    assert "Monte Carlo" in str(result)


def test_sharpness_finds_the_needed_assumptions_and_the_best_constants():
    text = """conjecture c: fix x, y: real  assume x >= 0, y >= 0, x <= 50
              show 3 * sqrt(x * y) <= 3 * (x + y) / 2 and x / (1 + x) <= 2"""
    found = only(text, sharpness=True, models=80).sharpness
    assert [(n.assumption, n.needed) for n in found.assumptions] == [
        ("x >= 0", True), ("y >= 0", True), ("x <= 50", False),
    ]  # fmt: skip
    assert [c.fails_at for c in found.constants[:3]] == ["303/100", "297/100", "101/50"]
    assert found.constants[-1].fails_at in ("24/25", "49/50", "47/50")


def test_plot(tmp_path):
    symbound.verify(TRUE, HOEFFDING, models=20, plot=tmp_path / "both.svg")
    drawing = (tmp_path / "both.svg").read_text()
    assert "scaled: held" in drawing
    assert "failure rate allowed" in drawing


def test_an_interrupt_reports_what_is_known():
    calls = iter(range(100))

    def interrupt(label, done, total):
        if next(calls) == 10:
            raise KeyboardInterrupt

    report = symbound.verify(TRUE, HOEFFDING, models=50, progress=interrupt)
    assert [(r.status, r.models) for r in report.results] == [("held", 10), ("untested", 0)]
    assert report.to_json()["interrupted"]
    assert not report


def test_no_model_is_finished_after_a_cancellation():
    job, calls = Budget(), []

    def cancel_at_the_tenth(*call):
        calls.append(call)
        if len(calls) == 10:
            job.cancel()

    with job.running(), pytest.raises(Cancelled):
        symbound.verify(TRUE, HOEFFDING, models=10**9, progress=cancel_at_the_tenth)
    assert len(calls) == 10


def test_a_cancellation_ends_the_wait_for_a_cluster():
    distributed = pytest.importorskip("distributed")
    job, options = Budget(), {"n_workers": 0, "dashboard_address": None}
    with distributed.LocalCluster(host="127.0.0.1", **options) as idle, job.running():
        timer, address = threading.Timer(0.5, job.cancel), idle.scheduler_address
        with pytest.raises(Cancelled):
            symbound.verify(TRUE, models=50, scheduler=address, progress=lambda *_: timer.start())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["no_such_result"], "not a file, a folder or a library name"),
        (["R"], "is a definition"),
        (["massart", "--set", "n=3"], "there is no variable `n`"),
        (["massart", "--set", "m"], "NAME=VALUE"),
        (["massart", "--set", "m=1/2"], "`int`"),
        (["massart", "--set", "m=m + 1"], "itself"),
        (["massart", "--set", "A=missing.csv"], "cannot read this file"),
        (["hoeffding", "--set", "Z=0"], "this is a type"),
        (["massart", "--seconds", "0"], "positive"),
        (["massart", "--seconds", "nan"], "positive"),
        (["massart", "--models", "-1"], "--models"),
        (["massart", "--plot", "picture.bmp"], ".png, .svg or .pdf"),
    ],
)
def test_bad_input(capsys, arguments, message):
    status, _, error = run(capsys, *arguments)
    assert status == 2
    assert message in error


@pytest.mark.skipif(not parallel._FORKS, reason="there is no fork here")
def test_other_cores_run_each_model_once(monkeypatch):
    monkeypatch.setattr(parallel, "cores", lambda: 2)
    monkeypatch.setattr(cores, "_SECONDS_ALONE", 0)
    shared, alone = only(TRUE, models=60, seconds=600), only(TRUE, models=60)
    assert (shared.models, shared.informative) == (60, alone.informative)
    assert shared.tightest == alone.tightest
    assert only(FALSE, seconds=600).status == "refuted"
    assert not multiprocessing.active_children()


def test_a_cluster_gives_the_same_report_even_if_a_worker_is_lost(tmp_path):
    distributed = pytest.importorskip("distributed")
    (tmp_path / "mine.sb").write_text("import learning\ndefine twice(x: real) := 2 * x")
    text = HOEFFDING.replace("learning", "mine").replace("2*m", "twice(m)")
    (tmp_path / "notes.sb").write_text(text + FALSE.replace("import learning", ""))
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with distributed.LocalCluster(host="127.0.0.1", **options) as cluster:
        calls = iter(range(10**6))

        def lose_a_worker(label, done, total):
            if next(calls) == 10:
                cluster.workers[0].process.process.kill()

        address = cluster.scheduler_address
        remote = symbound.verify(tmp_path, models=200, scheduler=address, progress=lose_a_worker)
    assert remote == symbound.verify(tmp_path, models=200)
    assert [result.status for result in remote.results] == ["held", "refuted"]


@pytest.mark.parametrize(
    "text",
    [
        "fix a, k: real  assume a > 0, k = a / e  show ln(k) <= a - 2",
        "fix A: set vec, b: vec  assume b in conv(1, A)  show b[1] <= sup[a in A] a[1]",
    ],
)
def test_assumptions_that_only_fitting_can_meet(text):
    assert only(f"import learning\nconjecture c: {text}", models=10).informative >= 5


def test_a_model_may_hold_an_integer_too_long_for_python_to_print():
    text = "conjecture c: fix m: nat  assume m = floor(10^5000)  show m >= 1"
    assert only(text, models=3).status == "held"
