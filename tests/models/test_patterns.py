"""Witnesses that need a pattern and a size are found, and assumptions on them are decided."""

import re
from random import Random

import pytest

from symbound.models.evaluation import every_sample, expectation
from symbound.models.evaluation.inspection import symmetry
from symbound.models.evaluation.loops import sums_and_means
from symbound.models.judge import Finding
from symbound.models.refute import refute
from symbound.models.sampling.patterns.families import Family, FamilyGenerator
from symbound.models.sampling.probes import SamplingEvaluator
from symbound.models.sampling.search_space import Fixed, Model, SearchSpace
from symbound.models.survey import Survey
from symbound.numeric.truth import TRUE
from symbound.support.budget import Budget
from symbound.syntax.modules import Loader

LOADER = Loader()
HEADS = "fun x: seq V => sum[i in 1..{m}] ind(x[i] = v1)"
WALK = "sum[j in 1..{end}] (if x[j] = v1 then 1 else -1)"


def statement(text):
    return LOADER.load_text(f"import learning\nconjecture c: {text}").entries[0].statement


def is_proved(assumption, sort, value, m):
    """Whether it is certain that f meets the assumption, on samples of two outcomes."""
    text = f"""fix V: type, m: nat, f: {sort}  assume {assumption}  show false
               example V := {{v1, v2}}, m := {m}, f := {value}"""
    return refute(statement(text), seconds=600, models=1) is not None


@pytest.mark.parametrize(
    ("given", "false", "true"),
    [
        (  # a learner that memorises, on five points
            """fix Z: type, m: nat, D: dist Z, loss: seq Z -> Z -> real
               assume m >= 2, forall S: seq Z, z: Z: 0 <= loss(S, z) <= 1""",
            "(E[S ~ D^m] (L(D, loss(S)) - Lhat(m, S, loss(S)))) <= 0.6",
            "(E[S ~ D^m] (L(D, loss(S)) - Lhat(m, S, loss(S)))) <= 1",
        ),
        (  # the products of three signs
            """fix W: type, n: nat, P: dist W, X: int -> W -> real
               assume n >= 1, forall i in 1..n, w: W: X(i, w)^2 = 1
               assume forall i, j in 1..n: i != j => (E[w ~ P] X(i, w) * X(j, w)) = 0""",
            "(E[w ~ P] (sum[i in 1..n] X(i, w))^4) <= 3 * n^2",
            "(E[w ~ P] (sum[i in 1..n] X(i, w))^4) <= n^3",
        ),
    ],
    ids=["memoriser", "signs"],
)
def test_ladders_find_a_pattern_at_the_size_that_it_needs(given, false, true):
    def trials(claim, indices):
        return list(
            Survey(statement(f"{given}  show {claim}"), Fixed(), 0).trials(indices, Budget())
        )

    assert trials(false, [-k for k in range(1, 9) if k % 3])[-1].is_decisive
    assert {trial.result for trial in trials(true, [-1])} == {Finding.HELD}


def test_a_family_keeps_its_pattern_as_it_grows():
    problem = SearchSpace(statement("fix m: nat, v: vec  show sum[i in 1..m] v[i] <= 0"))
    evaluator, means = SamplingEvaluator(), set()
    for seed in range(12):
        family, found = Family.drawn(problem, Random(seed)), []
        for size in (100, 200):
            assert FamilyGenerator(problem, evaluator, family, size).build()
            found.append(float(evaluator.of(problem.claim.args[0])) / size)
        assert found[0] == pytest.approx(found[1], abs=0.02)
        means.add(round(found[0], 1))
    assert len(means) > 2


@pytest.mark.parametrize(("c", "is_met"), [("1", True), ("0.999", False)])
def test_bounded_differences_are_decided_by_counts_on_a_long_sample(c, is_met):
    spike = f"fun y: seq V => max(0, 1 - abs(({HEADS.format(m=150)})(y) - 37))"
    assert is_proved(f"bounded_diff(m, f, {c})", "seq V -> real", spike, 150) == is_met


@pytest.mark.parametrize(
    ("formula", "is_met"),
    [
        ("forall i, j in 1..m, u, v: V: f(x[i := u][j := v]) <= f(x) + 2", True),
        ("forall i, j in 1..m, u, v: V: f(x[i := u][j := v]) <= f(x) + 1", False),
        ("forall i, j in 1..m, v: V: x[i := v][j] = v or x[i] = x[j] or x[j] != v", True),
        ("forall i, j in 1..m, v: V: x[i] = x[j] => x[i := v][j] = v", False),
        ("forall i in 1..m: exists j in 1..m: x[j] != x[i] or f(x) in {0, m}", True),
        ("exists i in 1..m: f(x[i := x[1]]) = f(x)", True),
        ("x[m + 1] = x[m + 2]", False),
        ("f(x) != 3 or x[1] = x[2]", False),
    ],
)
def test_counts_agree_with_listing_every_sample(formula, is_met, monkeypatch):
    for few in (0, 10**9):
        monkeypatch.setattr(every_sample, "_FEW", few)
        found = is_proved(f"forall x: seq V: {formula}", "seq V -> real", HEADS.format(m=4), 4)
        assert found == is_met


@pytest.mark.parametrize(("end", "is_met"), [("t", True), ("t + (if t = 9 then 1 else 0)", False)])
def test_that_a_long_walk_does_not_look_ahead_is_decided(end, is_met):
    walk = f"fun t: int, x: seq V => {WALK.format(end=end)}"
    assert is_proved("adapted(m, f)", "int -> seq V -> real", walk, 10) == is_met


def test_a_stopping_time_said_to_be_in_a_range_can_be_evaluated():
    text = """fix N: nat, stop: vec -> int  assume N >= 2, forall x: vec: stop(x) in 1..N
              assume forall x, y: vec: (forall j in 1..stop(x): x[j] = y[j]) => stop(x) = stop(y)
              show (E[x ~ signs^N] sum[i in 1..stop(x)] x[i]) = 0"""
    trials = Survey(statement(text), Fixed(), 0).trials(range(8), Budget())
    assert sum(trial.result is Finding.HELD for trial in trials) >= 6


@pytest.mark.parametrize(
    "text",
    [
        """fix X: type, k: nat, B: set X  assume finite((all: set X)), 3 <= k < card((all: set X))
           show card(B) <= k""",
        """fix A: set vec  assume finite(A), nonempty(A), {-a | a in A} = A
           show forall a in A: a[1] >= 0""",
    ],
    ids=["size_of_a_type", "closed_under_negation"],
)
def test_assumptions_on_a_whole_type_or_set_are_met(text):
    assert refute(statement(text), seconds=600, models=20).status == "refuted"


UNIFORM = "dist(" + ", ".join(f"z{k}: 1/6" for k in range(1, 7)) + ")"


@pytest.mark.parametrize(
    ("g", "weights", "alike"),
    [
        ("fun z: Z => 1", UNIFORM, 5),
        ("table(z6: 1, else: 0)", UNIFORM, 4),
        ("table(z3: 1, else: 0)", UNIFORM, 0),
        ("fun z: Z => 1", "dist(z1: 1/8, z2: 1/8, z3: 3/8, z4: 1/8, z5: 1/8, z6: 1/8)", 0),
    ],
)
def test_only_atoms_that_nothing_tells_apart_are_counted_once(g, weights, alike, monkeypatch):
    text = f"""fix Z: type, D: dist Z, g: Z -> real
        show 0 <= E[S ~ D^5] L(D, fun z: Z => g(z) * ind(z != S[0] and forall i in 1..5: S[i] != z))
        example Z := {{z1, z2, z3, z4, z5, z6}}, D := {weights}, g := {g}"""
    problem = Survey(statement(text), Fixed(), 0).examples[0].problem
    evaluator, mean = SamplingEvaluator(), problem.claim.args[1]
    problem.load(evaluator, Model({}, {}))
    assert len(symmetry.alike_atoms(evaluator, mean, (), ())) == alike
    quick = evaluator.value(mean)
    monkeypatch.setattr(sums_and_means, "alike_atoms", lambda *_: [])
    assert quick == evaluator.value(mean)


@pytest.mark.parametrize(("claim", "holds"), [("<= 6", True), ("<= 5", False), (">= 2", False)])
def test_every_sample_of_many_like_atoms_is_decided(claim, holds):
    text = f"""fix V: type, m: nat  show false
        example V := {{{", ".join(f"v{k}" for k in range(12))}}}, m := 6"""
    seen = "(sum[v in (all: set V)] ind(exists i in 1..m: S[i] = v))"
    text = text.replace("show", f"assume forall S: seq V: {seen} {claim}  show")
    assert (refute(statement(text), seconds=600, models=1) is not None) == holds


@pytest.mark.parametrize(
    ("given", "false", "true"),
    [
        (  # a minimiser at a kink, or beside it
            """fix a, b, u, v: real  assume a > 0, b != 0, abs(b) > 1/7
               assume forall x, y: real:
                 (u + v - b)^2 + v^2 + a * abs(u) <= (x + y - b)^2 + y^2 + a * abs(x)""",
            "u = 0 or v = 0",
            "u * v >= 0",
        ),
        (  # a learner that minimises
            """fix Z: type, m: nat, y: Z -> real, A: seq Z -> real, T: seq Z  assume m >= 2
               let l := fun w: real, z: Z => (w - y(z))^2 + 2 * w^2
               assume forall S: seq Z, w: real: Lhat(m, S, l(A(S))) <= Lhat(m, S, l(w))""",
            "A(T) * (2 * A(T) - Lhat(m, T, y)) = 0",
            "3 * A(T) = Lhat(m, T, y)",
        ),
        (  # weights that meet equations
            """fix Z: type, D: dist Z, e: int -> Z -> bool, p: real
               assume 1/3 < p < 1/2, forall i in 1..3: Pr[z ~ D](e(i, z)) = p
               assume forall i, j in 1..3: i != j => Pr[z ~ D](e(i, z) and e(j, z)) = p^2""",
            "Pr[z ~ D]((sum[i in 1..3] ind(e(i, z))) >= 2) <= p",
            "Pr[z ~ D]((sum[i in 1..3] ind(e(i, z))) >= 2) <= 3 * p^2",
        ),
        (  # a number that must meet one of the outcomes
            "fix Z: type, D: dist Z, f: Z -> real, p: real  assume forall z: Z: f(z) > 0",
            "Pr[z ~ D](f(z) / 17 + 1/13 = p) = 0",
            "Pr[z ~ D](f(z) / 17 + 1/13 = p) <= ind(p > 0)",
        ),
    ],
    ids=["minimiser", "learner", "weights", "switch"],
)
def test_thin_sets_are_reached(given, false, true):
    assert refute(statement(f"{given}  show {false}"), seconds=600, models=200).status == "refuted"
    assert refute(statement(f"{given}  show {true}"), seconds=600, models=20) is None


def test_the_square_of_a_norm_is_exact_and_a_root_keeps_its_domain():
    claim = statement("show norm(2, [1, 1])^2 = 2 and norm(2, [1, 1]) <= norm(2, [-1, 1])").claim
    assert SamplingEvaluator().decide(claim) is TRUE
    flipped = statement("show -2 * norm(2, [1, 1]) < norm(2, [1, 1]) <= 1/2 * norm(2, [2, 2])")
    assert SamplingEvaluator().decide(flipped.claim) is TRUE
    found = refute(statement("fix v: vec  show sqrt(v[1])^2 = v[1]"), seconds=600, models=20)
    assert found.status == "undefined"


def mean_over_coins(body, m):
    text = f"show 0 <= E[S ~ bernoulli(1/3)^m] ({body})"
    return statement(re.sub(r"\bm\b", str(m), text)).claim.args[1]


@pytest.mark.parametrize(
    "body",
    [
        "abs((sum[i in 1..3] S[i]) - sum[i in 1..m] S[i])",
        "(sum[i in 2..4] S[i]) * (prod[i in 5..m] (1 + S[i]))",
        "ind(exists i in 1..2: S[i] = 1) * max[i in 3..m] S[i]",
        "sum[j in 1..m] j * ind((sum[i in 1..m] S[i]) >= j)",
        "max[j in 1..m] [k * (sum[i in 1..m] S[i]) - k^2 | k in 1..m][j]",
    ],
)
def test_parts_of_a_sample_and_ranges_as_long_as_it_are_counted(body, monkeypatch):
    exact, rough = SamplingEvaluator(), SamplingEvaluator()
    rough.searching, long = True, mean_over_coins(body, 30)
    assert float(rough.value(long)) == pytest.approx(float(exact.value(long)))
    counted = exact.value(mean_over_coins(body, 7))
    monkeypatch.setattr(expectation, "_FEW", 10**9)
    assert counted == exact.value(mean_over_coins(body, 7))


def is_refuted_by_a_ladder(text, seed):
    survey = Survey(statement(text), Fixed(), seed)
    ladders = filter(survey.random._is_ladder, range(-1, -7, -1))
    return any(trial.is_decisive for trial in survey.trials(ladders, Budget()))


@pytest.mark.parametrize(
    ("text", "seed"),
    [
        (  # the event cannot happen until most outcomes are unseen, and then always does
            """fix Z: type, m: nat, D: dist Z, f: seq Z -> Z -> real, delta: real
               assume m >= 1, 0 < delta < 1, forall S: seq Z, z: Z: 0 <= f(S, z) <= 1
               show whp(1 - delta)[S ~ D^m]
                 L(D, f(S)) - Lhat(m, S, f(S)) <= 2 * sqrt(ln(2/delta) / (2*m))""",
            1,
        ),
        (
            """fix H, Z: type, D: dist Z, Q: Z -> dist H, l: H -> Z -> real
               assume forall h: H, z: Z: 0 <= l(h, z) <= 1
               show (E[z ~ D] E[h ~ Q(z)] (L(D, l(h)) - l(h, z))) <= 4/5""",
            3,
        ),
        (
            """fix X: type, G: set (X -> real), point: int -> vec -> X, m: nat, c: real
               assume m >= 1, finite(G), nonempty(G), forall g in G, x: X: -1 <= g(x) <= 1
               assume forall t in 1..m, s, u: vec:
                 (forall i in 1..t - 1: s[i] = u[i]) => point(t, s) = point(t, u)
               assume forall S: seq X: R(m, {[g(S[i]) | i in 1..m] | g in G}) <= c
               show (E[s ~ signs^m] max[g in G] sum[t in 1..m] s[t] * g(point(t, s))) <= c * m""",
            2,
        ),
        (
            """fix W: set (real * real)
               show vc_at_most({(fun x: real => ind(abs(x - fst(p)) <= snd(p))) | p in W}, 1)""",
            3,
        ),
        (
            """fix Z: type, m: nat, D: dist Z, g: Z -> real, t: real
               assume m >= 1, t > 0, forall z: Z: 0 <= g(z) <= 1
               show Pr[S ~ D^m](Lhat(m, S, g) - L(D, g) >= t)
                 <= exp(-m * t^2 / (2 * variance(D, g) + t/3))""",
            3,
        ),
    ],
    ids=["unseen_outcomes", "distributions", "binary_search", "grid", "rare_coin"],
)
def test_ladders_reach_the_usual_counterexamples(text, seed):
    assert is_refuted_by_a_ladder(text, seed)


def test_a_minimiser_among_the_integers_is_built():
    given = """fix n: nat, u: vec, k: seq int  assume n = 2, u[1] > 3, u[2] < -3
        let cost := fun c: seq int => (c[1] + c[2] - u[1] - u[2])^2 * 9 + (c[1] - u[1])^2
        assume forall c: seq int: cost(k) <= cost(c)"""
    survey = Survey(statement(f"{given}  show abs(k[1] - u[1]) <= 1"), Fixed(), 0)
    results = [trial.result for trial in survey.trials(range(10), Budget())]
    assert results.count(Finding.HELD) >= 3
    assert Finding.BROKEN not in results
