"""The evaluator: exact where it can be, never certain when it is not, and always finite."""

import math
import random
from fractions import Fraction

import mpmath
import pytest
from flint import arb, fmpq
from models.plain_evaluator import evaluate, plain_value

from symbound.models.evaluation.evaluate import Evaluator
from symbound.models.sampling.generate import Generator
from symbound.models.sampling.probes import SamplingEvaluator
from symbound.models.sampling.scales import SMALL
from symbound.models.sampling.search_space import Fixed, SearchSpace
from symbound.numeric.truth import Truth, Undefined, Unknown
from symbound.support.budget import Budget, Cancelled
from symbound.syntax.entries import Scope
from symbound.syntax.modules import Loader
from symbound.syntax.parsing.parser import parse_expression
from symbound.syntax.printer import show


def term(text):
    return Scope().term(parse_expression(text, "<test>"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1/3 + 1/6", fmpq(1, 2)),
        ("0^0 + 0^(1/2) + (-2)^(-3)", fmpq(7, 8)),
        ("sqrt(9/4) + 8^(2/3) + ln(1) + exp(0)", fmpq(13, 2)),
        ("floor(-1/2) + ceil(sqrt(2)) + binomial(3, 5) + factorial(4)", 25),
        ("binomial(1000, 2) + binomial(1000000, 999999)", 1_499_500),
        ("binomial(6000, 3000) - binomial(5999, 2999) - binomial(5999, 3000)", 0),
        ("exp(0 * ln(2)) / 3", fmpq(1, 3)),
        ("sum[i in 4..1] i", 0),
        ("sum[x in {1, 2, 4/2}] x", 3),
        ("card({[i*i, 0] | i in -2..2})", 3),
        ("card({c * [1, 2] | c in {0, 1, 2/2}})", 2),
        ("E[s ~ signs^40] (sum[i in 1..40] s[i])^2", 40),
        ("Pr[s ~ signs^10](s[1] = s[2] and s[3] = 1)", fmpq(1, 4)),
        ("E[s ~ signs^20] prod[i in 1..20] (2 + s[i])", 2**20),
        ("sup[x in {y in all : 0 <= y <= 2}] x * (2 - x)", 1),
    ],
)
def test_exact_values(text, expected):
    value = SamplingEvaluator().value(term(text))
    assert type(value) in (int, fmpq)
    assert value == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ln(2) > 0.6931471805599453", Truth.TRUE),
        ("1 + exp(-1000) <= 1", Truth.FALSE),
        ("sqrt(2) * sqrt(2) = 2", Truth.LIKELY),
        ("sqrt(2) * sqrt(2) < 2", Truth.UNLIKELY),
        ("9^9^9 > factorial(1000000)", Truth.TRUE),
        ("forall x: real: exp(x) >= 1 + x", Truth.LIKELY),
        ("forall x, y: real: abs(abs(x) - abs(y)) <= abs(x - y)", Truth.TRUE),
        ("forall x: real: abs(x - 123.456) > 0.0001", Truth.FALSE),
        ("forall x: real: forall y: real: x < 77.7 or y < x or y > x + 1/1000", Truth.FALSE),
        ("forall n: int: not (0 < n < 1)", Truth.TRUE),
        ("forall v: vec: v[1] + v[2] <= 2 * max(v[1], v[2])", Truth.TRUE),
        ("forall v: vec: v[1] = v[2] or v[77] != 12345", Truth.FALSE),
        ("exists x: real: x * x = -1", Truth.FALSE),
        ("sup[x: real] -exp(x) <= 0", Truth.LIKELY),
        ("0 = 0 or 1/0 = 1", Truth.TRUE),
        ("1 = 0 => ln(0) = 1", Truth.TRUE),
        ("sqrt(2) * sqrt(2) = 2 => 1/0 = 1", Truth.UNKNOWN),
        ("1/(sqrt(2) * sqrt(2) - 2) > 0", Truth.UNKNOWN),
        ("sup[x: real] x >= 0", Truth.UNKNOWN),
        ("has_deriv(exp, 0, 1)", Truth.TRUE),
        ("has_deriv(abs, 0, 0)", Truth.FALSE),
        ("has_deriv(fun x: real => ind(x = 0), 0, 0)", Truth.FALSE),
        ("has_deriv(fun x: real => x * abs(x), 0, 0)", Truth.TRUE),
        ("has_deriv(cosh, 0, 0)", Truth.LIKELY),
        ("forall x: real: x < 10^9 or ln(1 + x^2) < 100", Truth.FALSE),
        ("exists c: real: forall n: int: n >= 1 => sum[k in 1..n] 1/k <= c", Truth.FALSE),
        ("exists N: int: forall n: int: n >= N => sum[k in 1..n] 1/k^2 < 1.645", Truth.TRUE),
        ("exists c: real: forall t: real: t >= 1 => t * ln(t) <= c * t", Truth.FALSE),
        ("exists c: real: forall t: real: t >= 1 => integral[x in 1..t] 1/x <= c", Truth.FALSE),
        ("exists N: int: forall n: int: n >= N => (-1)^n > 0", Truth.FALSE),
        ("exists N: int: forall n: int: n >= N => (-1)^(2*n + 1) < 0", Truth.TRUE),
        ("exists N: int: forall n: int: n >= N => (sum[k in 1..n] (-1)^k) / n < 1/9", Truth.TRUE),
        ("exists N: int: forall n: int: n >= N => (sum[k in 1..n] k) / n^2 < 0.501", Truth.TRUE),
        ("exists N: int: forall n: int: n >= N => (sum[k in 1..n] k) / n^2 < 0.499", Truth.FALSE),
    ],
)
def test_truth_values(text, expected):
    assert SamplingEvaluator().decide(term(text)) is expected


@pytest.mark.parametrize(
    ("text", "culprit"),
    [
        ("1 + 1/(2 - 2) = 0", "1 / (2 - 2)"),
        ("sum[i in 1..3] ln(i - 1) = 0", "ln(i - 1)"),
        ("forall i in 0..3: 1/(i - 3) > 0", "1 / (i - 3)"),
        ("(-8)^(1/3) = -2", "(-8)^(1/3)"),
        ("0^(-1) = 0", "0^-1"),
        ("sqrt(1 - sqrt(2)) = 0", "sqrt(1 - sqrt(2))"),
        ("factorial(-1) = 0", "factorial(-1)"),
        ("sup[i in 1..0] i = 0", "sup[i in 1..0] i"),
    ],
)
def test_leaving_a_domain_names_the_subterm(text, culprit):
    with pytest.raises(Undefined) as raised:
        SamplingEvaluator().decide(term(text))
    assert show(raised.value.term).replace(" ", "") == culprit.replace(" ", "")


@pytest.mark.parametrize(
    "text",
    [
        "9^9^9^9",
        "sum[i in 1..1000000000] i",
        "card({factorial(5000) + i | i in 1..40000})",
        "card({(i, j) | i in 1..10000, j in 1..10000})",
        "E[s ~ signs^100] s[1] * s[2]",
        "E[s ~ signs^1000000000] 1",
        "prod[i in 1..30000] 3^(2^i)",
    ],
)
def test_what_is_too_large_is_unknown(text):
    with pytest.raises(Unknown):
        SamplingEvaluator(work=50_000).value(term(text))


def test_a_huge_value_is_enclosed_and_not_computed():
    value = SamplingEvaluator().value(term("factorial(1000000000)"))
    assert isinstance(value, arb)
    assert float(value.log()) == pytest.approx(float(mpmath.loggamma(10**9 + 1)))


def test_balls_contain_what_mpmath_computes():
    pick = random.Random(0)
    functions = {"exp": mpmath.exp, "tanh": mpmath.tanh, "cosh": mpmath.cosh, "ln": mpmath.log}
    with mpmath.workdps(80):
        for _ in range(60):
            name = pick.choice(sorted(functions))
            x, y = (Fraction(pick.randint(1, 99), pick.randint(1, 30)) for _ in "xy")
            ball = arb(SamplingEvaluator().value(term(f"{name}({x}) * sqrt({y}) + ({x})^({y})")))
            a, b = (mpmath.mpf(z.numerator) / z.denominator for z in (x, y))
            expected = functions[name](a) * mpmath.sqrt(b) + a**b
            assert ball.overlaps(arb(mpmath.nstr(expected, 70)))
            assert ball.rel_accuracy_bits() > 40


EXPECTATIONS = [
    "R(m, A)",
    "E[s ~ signs^m] sup[a in A] abs(sum[i in 1..m] s[i] * (a[i] + v[i]))",
    "E[s ~ signs^m] (sum[i in 1..m] s[i] * v[i]) * s[1]",
    "E[s ~ signs^m] exp(1/100 * tanh(sum[i in 1..m] s[i] * v[i]))",
    "E[S ~ D^m] sup[f in F] (L(D, f) - Lhat(m, S, f))",
    "E[S ~ D^m] sup[f in F] (Lhat(m, S, g)^2 - L(D, f))",
    "Pr[S ~ D^m](forall z: Z: Lhat(m, S, g) <= g(z) + L(D, g))",
    "E[S ~ D^m] sup[i in 1..m] g(S[i]) * v[i]",
    "E[S ~ D^m] sum[i in 1..m] sum[j in 1..m] ind(i < j) * g(S[i]) * g(S[j])",
    "E[S ~ indep(m, P)] (sum[i in 1..m] g(S[i]))^2",
    "E[S ~ D^m] g(S[m]) * Lhat(m, S[1 := S[2]], g)",
    "E[S ~ D^m] sup[f in F] (Rhat(m, F, S) - L(D, f))",
    "Pr[S ~ D^m](exists n in 2..m: sum[i in 1..n] g(S[i]) > n * 0.317)",
    "Pr[S ~ D^m]((forall n in 1..3: sum[i in 1..n] g(S[i]) > 0.31) and Lhat(m, S, g) < 0.71)",
    "E[s ~ signs^m] (sup[n in 1..m] sum[i in 1..n] s[i]) * sum[n in 1..m] abs(sum[i in 1..n] s[i])",
    "E[s ~ signs^m] sup[n in 1..m] sum[i in 1..n] s[i] * v[i]",
    "E[s ~ signs^m] sup[n in 1..m] ((sum[i in 1..n] s[i]) - sum[i in 1..m] s[i])",
    "E[S ~ indep(m, P)] inf[n in 1..m] sum[i in 1..n] g(S[i])",
]


@pytest.mark.parametrize("text", EXPECTATIONS)
def test_counting_agrees_with_listing_every_outcome(text):
    source = f"""import learning
    conjecture c:
      fix Z: type, m: nat, A: set vec, v: vec, D: dist Z, P: seq (dist Z)
      fix F: set (Z -> real), g: Z -> real
      assume nonempty(A), nonempty(F)
      show ({text}) <= 0
      example Z := {{a1, a2}}, m := 5"""
    statement = Loader().load_text(source).entries[0].statement
    problem = SearchSpace(statement, Fixed().with_example(statement.examples[0]))
    side, evaluator = statement.claim.args[0], SamplingEvaluator()
    for seed in range(2 if "Rhat" in text else 6):
        evaluator.searching, evaluator.budget.work = True, 10**6
        Generator(problem, evaluator, random.Random(seed), SMALL).run()
        values = {x: plain_value(value) for x, value in evaluator.values.items()}
        expected = evaluate(side, values, evaluator.sizes)
        for evaluator.searching in (True, False):
            assert float(evaluator.value(side)) == pytest.approx(expected, rel=1e-8, abs=1e-8)


@pytest.mark.parametrize("m", [30, 70])
def test_partial_sums_give_the_reflection_principle(m):
    event = term(f"Pr[s ~ signs^{m}](exists n in 1..{m}: sum[i in 1..n] s[i] >= 3)")
    exact = fmpq(2 * sum(math.comb(m, k) for k in range(m // 2 + 2, m + 1)), 2**m)
    evaluator = SamplingEvaluator()
    for evaluator.searching in (True, False):
        value = arb(evaluator.value(event))
        assert value.overlaps(arb(exact))
        assert value.rad() < 1e-8


def test_a_guard_still_protects_a_running_binder():
    text = "Pr[s ~ signs^6](1 = 0 and (forall n in 1..6: 1 / (sum[i in 1..n] s[i]) > 0))"
    assert SamplingEvaluator().value(term(text)) == 0


def test_monte_carlo_bounds_hold_the_exact_value():
    event = term("Pr[s ~ signs^30](s[1] + s[2] + s[3] >= 3)")
    evaluator = SamplingEvaluator()
    evaluator.searching = True
    for evaluator.seed in range(10):
        evaluator.estimates = 0
        estimate = evaluator.value(event)
        assert estimate.low <= fmpq(1, 8) <= estimate.high < 0.6


def test_a_cancellation_stops_a_long_loop_within_a_few_steps():
    job, evaluator = Budget(), Evaluator(work=10**9)
    evaluator.value(term("sum[i in 1..50] i"))
    job.cancel()
    with job.running(), pytest.raises(Cancelled):
        evaluator.value(term("sum[i in 1..100000000] i"))
    assert evaluator.budget.spent < 300


def test_a_point_that_is_proposed_for_a_set_is_checked():
    class Misled(Evaluator):
        def proposals(self, x, witnesses, conditions, only):
            for value in (1, 5):
                self.values[x] = value
                yield

    reached = Misled().value(term("sup[x in {y in all : exp(y) <= 3}] (x + 1) / 2")).low
    assert 1 <= float(reached) < 1.0494  # the supremum is 1.04931, and 5 would give 3
