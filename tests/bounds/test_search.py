from dataclasses import replace
from math import e, log, sqrt

import pytest
from pytest import approx

import symbound
from symbound.bounds.rewriting.proposals import Deriver

FINITE_SET = """
import learning
derive goal:
  fix m, N: nat, A: set vec, v: vec, phi: real -> real, c, r, rho: real
  assume m >= 1, nonempty(A), finite(A), card(A) <= N, forall a in A: norm(m, a) <= r
"""
KNOWN_SET = """
import learning
derive goal:
  fix m: nat, A: set vec, v: vec, b, c: real
  assume m >= 1, nonempty(A), bounded(m, A), R(m, A) <= b
"""
CLASSIFIERS = """
import learning
derive goal:
  fix X: type, m, d, N: nat, H: set (X -> real), D: dist (X * real), delta: real
  assume 1 <= d <= m, 0 < delta < 1, nonempty(H), forall h in H, x: X: h(x) in {-1, 1}
"""
FROM_PART_2 = "  from generalization_empirical(l := zero_one, c := 1)\n"
BOTH_WAYS = f"{CLASSIFIERS}  assume vc_at_most(H, d), finite(H), card(H) <= N\n{FROM_PART_2}"
MASSART = 3 * sqrt(2 * log(20)) / 50


def rules(bound):
    return [step.split(":")[0] for step in bound.steps]


def test_the_hull_of_a_scaled_shifted_set(value_at):
    bound = symbound.derive(FINITE_SET + "assume c > 0  bound R(m, conv(m, {c*a + v | a in A}))")
    assert (bound.status, bound.picked_up, bound.rate) == ("proved", [], "O(1/m)")
    assert rules(bound)[:3] == ["convex_hull", "scale_shift", "massart_norm"]
    assert value_at(bound, m=50, N=20, c=7, r=3) == approx(7 * MASSART)


def test_a_lipschitz_map_of_a_hull(value_at):
    goal = "bound R(m, {[phi(a[i]) | i in 1..m] | a in conv(m, A)})"
    bound = symbound.derive(f"{FINITE_SET} assume rho >= 0, lipschitz(rho, phi) {goal}")
    assert bound.status == "proved"
    assert value_at(bound, m=50, N=20, rho=7, r=3) == approx(7 * MASSART)


def test_theorem_1_7_down_to_massart(value_at):
    bound = symbound.derive("""
import learning
derive goal:
  fix Hyp, Z: type, m, N: nat, H: set Hyp, l: Hyp -> Z -> real, D: dist Z, c, delta: real
  assume m >= 1, 0 < delta < 1, nonempty(H), finite(H), card(H) <= N
  assume forall h in H, z: Z: abs(l(h, z)) <= c
  from generalization
""")
    assert (bound.status, bound.picked_up) == ("proved", [])
    expected = 6 * sqrt(2 * log(20) / 50) + 3 * sqrt(2 * log(40) / 50)
    assert value_at(bound, m=50, N=20, c=3, delta=0.05) == approx(expected)


@pytest.mark.parametrize(
    ("count", "rule", "complexity"),
    [(4, "massart_class", 2 * log(4)), (10**40, "vc_bound_sharp", log(e * 1000 / 5) * 5 / 2)],
)
def test_the_smallest_chain_at_the_constants_is_taken(count, rule, complexity):
    bound = symbound.derive(BOTH_WAYS, set={"m": 1000, "d": 5, "N": count, "delta": 0.1})
    (chosen,) = [chain for chain in bound.chains if chain.chosen]
    assert rule in chosen.rules
    assert len(bound.chains) >= 3
    assert bound.value == min(chain.value for chain in bound.chains)
    assert bound.value == approx(2 * sqrt(complexity / 1000) + 3 * sqrt(2 * log(40) / 1000))


def test_a_condition_that_is_picked_up_is_listed_and_enforced():
    text = KNOWN_SET + "bound R(m, {c*a + v | a in A})"
    bound = symbound.derive(text)
    assert (bound.status, bound.picked_up) == ("proved", ["c > 0"])
    assert "c > 0" in bound.conditions
    assert "c > 0   (picked up" in str(bound)
    with pytest.raises(symbound.InputError, match="assumes `c > 0`"):
        symbound.derive(text, set={"c": -1})


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (CLASSIFIERS + FROM_PART_2, ["Rhat(m, losses(zero_one, H), S)", "vc_at_most(H, d)"]),
        (
            FINITE_SET.replace("finite(A), card(A) <= N", "bounded(m, A)")
            + "bound R(m, conv(m, A))  using convex_hull, massart_norm",
            ["stuck at `R(m, A)`", "`finite(A)`"],
        ),
        (KNOWN_SET + "assume c < 0  bound R(m, {c*a + v | a in A})", ["needs `c > 0`"]),
        (KNOWN_SET + "bound R(m, A)  over m", ["stuck at `b`", "`over`"]),
        (KNOWN_SET + "bound R(m, A)  minimize lambda", ["no `lambda` to minimise"]),
        ("import learning derive goal: fix m: nat from cosh_bound", ["needs a value for `a`"]),
        (FINITE_SET + "bound R(m, A)  using convex_hull", ["`using`"]),
        (FINITE_SET + "bound R(m, A)  expect r * sqrt(ln(N)) / m", ["exceeds the expected"]),
        (CLASSIFIERS + "from generalization(l := zero_one, c := 1/2)", ["cannot start", "1/2"]),
    ],
)
def test_being_stuck_names_the_cause(text, words):
    bound = symbound.derive(text)
    assert (bound.status, bound.formula, bool(bound)) == ("failed", None, False)
    assert all(word in bound.errors[0] for word in words), bound.errors


def test_expect_is_not_settled_by_sampling():
    almost = "b - ind(b = 123456.789)"
    assert symbound.derive(f"{KNOWN_SET} bound R(m, A) expect {almost}").status == "failed"
    assert symbound.derive(f"{KNOWN_SET} bound R(m, A) expect b + c^2").status == "proved"


@pytest.mark.parametrize(
    ("expect", "reason"), [("exp(y) - 5", "rests on `wrong`"), ("y + 0 * ln(-1)", "is defined")]
)
def test_expect_is_examined_like_a_statement(expect, reason):
    bound = symbound.derive(f"""
cite wrong [auto exp(x)] from "nobody":  fix x: real  show x + 5 <= exp(x)
derive goal:  fix x, y: real  assume x <= y  bound x  over y  expect {expect}
""")
    assert bound.status == "failed"
    assert reason in bound.errors[0]


@pytest.mark.parametrize(
    ("goal", "formula"),
    [
        ("1 - R(m, A)", "1"),  # R is bounded from below, and not by b
        ("R(m, {-a | a in A}) + 2 * sqrt(R(m, A))", "b + 2 * sqrt(b)"),
        ("1/m * sum[i in 1..m] R(m, A)", "b"),
    ],
)
def test_rules_apply_at_monotone_positions(goal, formula):
    bound = symbound.derive(f"{KNOWN_SET} bound {goal}")
    assert (bound.status, bound.formula) == ("proved", formula)


OWN_RULES = """
import learning
define cost(t: real -> real) := t(1)
define doubled(t: real -> real, x: real) := 2 * t(x)
lemma wishful:  fix t: real -> real  show cost(t) <= 0
cite doubling from "a book":  fix t: real -> real  show cost(doubled(t)) = 2 * cost(t)
derive first:
  fix t: real -> real, b: real
  assume cost(t) <= b
  bound cost(doubled(doubled(t)))
lemma later:
  fix t: real -> real
  assume cost(t) <= 1
  show cost(doubled(doubled(t))) <= 4
  by first(b := 1)
"""


def test_a_users_rules_are_used_unless_they_fail():
    bound = symbound.derive(OWN_RULES)
    assert (bound.formula, bound.status, bound.cites) == ("4 * b", "cited", ["doubling"])
    assert symbound.derive(OWN_RULES, name="later").status == "cited"
    assert not symbound.derive(OWN_RULES, name="wishful")


def test_only_the_checkers_verdict_counts(monkeypatch):
    honest = Deriver.proposals

    def dishonest(deriver):
        found = honest(deriver)[0]
        return [replace(found, statement=found.statement.replace("<= b + 1", "<= b - 1"))]

    monkeypatch.setattr(Deriver, "proposals", dishonest)
    text = "derive goal: fix a, b: real assume a <= b bound a + 1 over b"
    assert symbound.derive(text, cache=False).status == "refuted"


def test_minimize_finds_massarts_lambda(value_at):
    bound = symbound.derive("""
import learning
define width(m: nat, A: set vec) := m * R(m, A)  requires m >= 1, nonempty(A), bounded(m, A)
cite any_lambda from "the proof of Massart's lemma":
  fix m: nat, A: set vec, N, r, lambda: real
  assume m >= 1, finite(A), nonempty(A), card(A) <= N, forall a in A: norm(m, a) <= r, lambda > 0
  show width(m, A) <= ln(N) / lambda + lambda * r^2 / 2
derive goal:
  fix m, N: nat, A: set vec, r: real
  assume m >= 1, r > 0, finite(A), nonempty(A), card(A) <= N, forall a in A: norm(m, a) <= r
  bound width(m, A) / m
  using any_lambda
  minimize lambda
""")
    assert (bound.status, bound.picked_up) == ("cited", ["N > 1"])
    assert value_at(bound, m=50, N=20, r=3) == approx(MASSART)


@pytest.mark.parametrize(
    ("goal", "best"),
    [
        ("assume t > 0  bound exp(t^2 * a / 8 - t * b)  minimize t", e ** (-2 * 9 / 2)),
        ("assume t > 0  bound a / t^2 + b * t  minimize t", 3 * (2 * 9 / 4) ** (1 / 3)),
        (
            "assume forall u: real: u > 0 => f(a) <= a / u + b * u  bound f(a)  minimize u",
            2 * sqrt(6),
        ),
    ],
)
def test_minimize_other_shapes(goal, best):
    head = "derive goal: fix a, b, t: real, f: real -> real assume a > 0, b > 0"
    assert symbound.derive(f"{head} {goal}", set={"a": 2, "b": 3}).value == approx(best)


def test_minimize_splits_delta(value_at):
    bound = symbound.derive("""
derive goal:
  fix m: nat, delta, p, q: real
  assume m >= 1, 0 < delta < 1, p > 0, q > 0, p + q <= delta
  bound sqrt(ln(1/p) / m) + sqrt(ln(1/q) / m)
  minimize p, q
""")
    assert (bound.status, bound.picked_up) == ("proved", [])
    assert value_at(bound, m=50, delta=0.1) == approx(2 * sqrt(log(20) / 50))


def test_an_emitted_proof_stands_alone(tmp_path):
    (tmp_path / "rules_of_mine.sb").write_text(OWN_RULES)
    source = tmp_path / "main.sb"
    source.write_text(
        "import rules_of_mine\nderive second:\n  fix t: real -> real\n  assume cost(t) <= 3\n"
        "  bound 1 + cost(doubled(doubled(t)))\n  using first\n"
    )
    (tmp_path / "elsewhere").mkdir()
    written = tmp_path / "elsewhere/out.sb"
    assert symbound.derive(source, emit=written).value == 13
    assert "derive" not in written.read_text()
    results = {r.name: r.status for r in symbound.check(written).results}
    assert results == {"doubling": "cited", "first": "cited", "second": "cited"}
    with pytest.raises(symbound.InputError, match="overwrite"):
        symbound.derive(source, emit=source)
    assert "derive second" in source.read_text()


def test_a_rule_that_fits_its_own_result_is_not_applied_without_end(value_at):
    bound = symbound.derive("""
import learning
lemma termwise:
  fix a, b: int, f, g: int -> real
  assume forall k in a..b: f(k) <= g(k)
  show sum[k in a..b] f(k) <= sum[k in a..b] g(k)
derive goal:
  fix n, T: nat, w: seq vec, B: real
  assume T >= 1, forall t in 1..T: norm(n, w[t]) <= B
  bound norm(n, sum[t in 1..T] w[t]) / T
""")
    assert bound.status == "proved"
    assert value_at(bound, T=7, B=3) == approx(3)
