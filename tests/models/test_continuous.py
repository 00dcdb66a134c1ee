"""Integrals, series and continuous distributions: their values, and what `verify` says of them."""

import random
from contextlib import suppress

import mpmath
import pytest
from flint import arb

import symbound
from symbound.models.sampling.probes import SamplingEvaluator
from symbound.numeric import rigorous
from symbound.numeric.asymptotics import Onwards
from symbound.numeric.truth import FALSE, TRUE, Undefined, Unknown
from symbound.syntax.entries import Scope
from symbound.syntax.parsing.parser import parse_expression


def value(text, *, searching=False, bits=64):
    evaluator = SamplingEvaluator()
    evaluator.searching = searching
    return evaluator.value(Scope().term(parse_expression(text)), {}, bits)


@pytest.mark.parametrize(
    ("text", "closed"),
    [
        ("integral[x in 0..3] sqrt(ln(3/x))", "3 * sqrt(pi) / 2"),
        ("integral[x in 0..1] 1/sqrt(x*(1 - x))", "pi"),
        ("integral[x in 0..1] ln(x) * ln(1 - x)", "2 - pi^2/6"),
        ("integral[x in -1..4] abs(x)^1.5", "66/5"),
        ("integral[x in 0..5] floor(x)", "10"),
        ("integral[x in 2..2] 1/(x - 2)", "0"),
        ("integral[x in 0..infinity] exp(-x) / sqrt(x)", "sqrt(pi)"),
        ("integral[x in 0..infinity] 1/cosh(x)", "pi/2"),
        ("integral[x in 1..infinity] x^(-1.01)", "100"),
        ("integral[t in 0..infinity] Pr[z ~ uniform(1..3)](z > t)", "2"),
        ("sum[k in 0..infinity] 0.999999^k", "10^6"),
        ("sum[k in 0..infinity] 0^k", "1"),
        ("sum[k in -1..infinity] (-1/2)^k", "-4/3"),
        ("sum[k in 1..infinity] (1/k - 1/(k + 1))", "1"),
        ("sum[k in 1..infinity] 1/k^2", "pi^2/6"),
        ("sum[k in 0..infinity] 30^k / factorial(k)", "exp(30)"),
        ("sum[k in 1..infinity] k * 0.9^k", "90"),
        ("sum[k in 0..infinity] ind(k <= 100)", "101"),
        ("E[x ~ normal(1, 2)] x^4", "25"),
        ("E[x ~ normal(0, 1)] exp(10 * x)", "exp(50)"),
        ("E[x ~ normal(0, 1)] exp(x^2 / 4)", "sqrt(2)"),
        ("E[S ~ normal(0, 1)^1] abs(S[1])", "sqrt(2 / pi)"),
        ("Pr[x ~ uniform_real(0, 3)](x > 2 given x > 1)", "1/2"),
        ("E[x ~ law(uniform_real(0, 1), fun u: real => -ln(u))] x^2", "2"),
        ("E[x ~ tilt(normal(0, 1), fun u: real => exp(u - 1/2))] x", "1"),
        ("E[p ~ uniform_real(0, 1), b ~ bernoulli(p)] b", "1/2"),
        ("E[x ~ normal(0, 1)] (x - E[y ~ normal(0, 1)] y^2)^2", "2"),
        ("E[x ~ tilt(signs, fun u: real => 1 + u)] sqrt(x)", "1"),
        ("E[x ~ law(bernoulli(1/3)^2, fun S: vec => S[1] + S[2])] x^2", "8/9"),
        ("E[x ~ bernoulli(1)] 1/x", "1"),
    ],
)
def test_a_value_is_enclosed_narrowly(text, closed):
    found, known = arb(value(text)), arb(value(closed, bits=200))
    assert found.overlaps(known)
    assert found.rad() < 1e-8 * (1 + abs(known))


@pytest.mark.parametrize(
    "text",
    [
        "integral[x in 0..1] 1/x",
        "integral[x in 0..1/2] 1/(x * ln(x))",
        "integral[x in 1..infinity] (exp(-x) + 10^(-30)/x)",
        "integral[x in -1..1] sqrt(x)",
        "integral[x in 1..0] 1",
        "sum[k in 0..infinity] 1^k",
        "sum[k in 0..infinity] 1/k^2",
        "sum[k in 2..infinity] 1/(k * ln(k))",
        "sum[k in 0..infinity] ind(k > 10^9)",
        "E[x ~ normal(0, 1)] exp(x^2 / 2)",
        "E[x ~ normal(0, 1)] exp(x^3 / 10^6)",
        "E[x ~ normal(0, 1)] 1/x",
        "E[x ~ normal(0, 0)] x",
        "E[x ~ uniform_real(1, 1)] x",
        "E[x ~ bernoulli(2)] x",
        "E[x ~ uniform(1..0)] x",
        "E[x ~ tilt(normal(0, 1), fun u: real => 1 + u)] x",
        "E[x ~ tilt(signs, fun u: real => 2)] x",
    ],
)
def test_what_does_not_exist_is_undefined(text):
    with pytest.raises(Undefined):
        value(text)


@pytest.mark.parametrize(
    "text",
    [
        "integral[x in -1..2] 1/x",
        "sum[k in 1..infinity] (-1)^k / k",
        "E[x ~ normal(0, 1), y ~ normal(0, 1)] x / y",
        "E[S ~ normal(0, 1)^2] exp(S[1]^3 / 10^6)",
        "E[S ~ uniform_real(0, 1)^2] (S[1] + 10^(-9) / S[2])",
        "integral[x in 0..1, y in 0..1] (x - y) / (x + y)^3",
    ],
)
def test_what_may_not_exist_is_never_estimated(text):
    with pytest.raises(Unknown):
        value(text, searching=True)


@pytest.mark.parametrize(
    ("text", "known"),
    [
        ("E[x ~ normal(0, 1), y ~ normal(x, 1)] y^2", 2),
        ("E[S ~ normal(0, 1)^2] sqrt(S[1]^2 + S[2]^2)", 1.2533),
        ("E[S ~ indep(2, [signs, normal(0, 1)])] (S[1] + S[2])^2", 2),
        ("E[S ~ normal(0, 1)^3, b ~ signs^3] abs(sum[i in 1..3] b[i] * S[i])", 1.382),
        ("Pr[S ~ uniform_real(0, 1)^3](S[1] + S[2] + S[3] <= 1)", 1 / 6),
        ("integral[x in 0..1, y in 0..x] x * y", 1 / 8),
    ],
)
def test_many_variables_are_sampled_in_a_search_and_else_enclosed(text, known):
    found = value(text, searching=True)
    assert 0.7 * known < found.low < known < found.high < 1.3 * known
    assert value(text).contains(known)


def test_more_variables_than_three_are_not_enclosed():
    with pytest.raises(Unknown):
        value("E[S ~ normal(0, 1)^4] sum[i in 1..4] S[i]^4")


@pytest.mark.parametrize(
    ("text", "closed"),
    [
        ("E[g ~ normal(1, 4)^5] (sum[i in 1..5] (i * g[i] - 1))^2", "320"),
        ("Pr[g ~ normal(3, 1)^100]((sum[i in 1..100] g[i]) > 320)", "Pr[z ~ normal(0, 1)](z > 2)"),
        ("Pr[g ~ normal(1, 2)^4]((sum[i in 1..4] (g[i] - 1)^2) > 12)", "4 * exp(-3)"),
        ("E[g ~ normal(0, 4)^70] sum[i in 1..70] (1 - g[i] * g[i])", "-210"),
        ("E[g ~ normal(1, 4)^3] max[i in 1..3] -g[i]", "3 / sqrt(pi) - 1"),
        ("E[g ~ normal(1, 1)^2] max[i in 1..2] abs(g[i] - 1)", "2 / sqrt(pi)"),
    ],
)
def test_one_statistic_of_many_normal_draws_is_enclosed(text, closed):
    found = value(text)
    assert found.overlaps(arb(value(closed)))
    assert found.rad() < 1e-6


@pytest.mark.parametrize(
    "body",
    [
        "sum[i in 1..5] (g[i] - 1)^2",
        "sum[i in 1..5] i * g[i]^2",
        "sum[i in 1..6] g[i]",
        "sum[i in 1..5] g[i] * g[1]",
        "g[1] * sum[i in 1..5] g[i]",
        "max[i in 1..5] i * g[i]",
        "max[i in 1..5] abs(g[i] + sqrt(2))",
        "max[a in {1/2, 1}] a * sum[i in 1..5] a * g[i]",
    ],
)
def test_other_functions_of_normal_draws_are_not_taken_for_one_statistic(body):
    with pytest.raises(Unknown):
        value(f"E[g ~ normal(0, 1)^5] ({body})")


def test_a_small_value_keeps_its_digits():
    for text in (
        "integral[x in 0..10^(-7)] 3 * x^2",
        "sum[k in 1..infinity] 10^(-21) * k / 2^(k + 1)",
    ):
        assert abs(value(text) * 10**21 - 1) < 1e-10


def test_existence_is_decided():
    assert value("summable(1, fun k: int => k^(-1.5))") is TRUE
    assert value("summable(1, fun k: int => k^(-0.5))") is FALSE
    assert value("integrable_on(0, 1, ln)") is TRUE
    assert value("integrable_from(1, ln)") is FALSE
    assert value("integrable(normal(0, 1), exp)") is TRUE
    assert value("integrable(normal(0, 1), fun x: real => exp(x^2))") is FALSE


def formula(rng, depth):
    if not depth:
        return rng.choice(["t", "t", "1/t", "2", "-3", "1/2", "(t - 20)", "pi"])
    forms = "@ + @; @ - @; @ * @; @ / @; exp(@); exp(-@); ln(@); sqrt(@); @^2; @^(1/3); abs(@);"
    forms += " max(@, @); tanh(@); sinh(@); floor(@); ind(@ < @); factorial(ceil(@)); 0.9^@"
    first, *rest = rng.choice(forms.split("; ")).split("@")
    return f"({first}{''.join(formula(rng, rng.randrange(depth)) + part for part in rest)})"


def test_an_expansion_holds_its_function():
    rng, checked = random.Random(0), 0
    for _ in range(300):
        text, start = formula(rng, rng.randint(2, 4)), rng.choice((16, 64, 1000))
        f, region = value(f"fun t: real => {text} / 1"), Onwards(start)
        with rigorous.precision(128), suppress(Undefined, Unknown):
            terms = (region.variable() * 0 + f(region.variable())).terms
            for t in (start, start + 1, 3 * start, 1000 * start):
                bound = sum(c * Onwards(t).at_start(growth) for c, growth in terms)
                assert arb(bound).overlaps(arb(f(t))), (text, start, t)
                checked += 1
    assert checked > 600


@pytest.mark.parametrize("is_series", [True, False])
def test_a_tail_holds_the_true_one(is_series):
    for text, known in [
        ("ln(t) / t^2", lambda t: mpmath.log(t) / t**2),
        ("t^3 * exp(-t / 2)", lambda t: t**3 * mpmath.exp(-t / 2)),
        ("exp(-sqrt(t)) / (t + 1)", lambda t: mpmath.exp(-mpmath.sqrt(t)) / (t + 1)),
    ]:
        with rigorous.precision(64):
            tail = value(f"fun t: real => {text}")(Onwards(16).variable()).total(is_series)
        span = [16, mpmath.inf]
        true = mpmath.sumem(known, span) if is_series else mpmath.quad(known, span)
        assert tail.contains(float(true)) and tail.rad() < 10 * float(true), text


def verdicts(tmp_path, claims, fix, **options):
    path = tmp_path / "claims.sb"
    blocks = (f"conjecture c{k}:\n  {fix}\n  show {claim}\n" for k, claim in enumerate(claims))
    path.write_text("".join(blocks))
    return [result.status for result in symbound.verify(str(path), **options).results]


@pytest.mark.parametrize(
    ("left", "right", "neighbour"),
    [
        ("E[x ~ uniform_real(q, 2)] x =", "(q + 2) / 2", "refuted"),
        ("Pr[x ~ normal(0, 1)](x > q) <=", "exp(-q^2 / 2) / 2", "refuted"),
        ("E[x ~ bernoulli(q)] (x - q)^2 =", "q * (1 - q)", "refuted"),
        ("integral[x in 0..q] 1 / sqrt(x) =", "2 * sqrt(q)", "refuted"),
        ("sum[k in 0..infinity] q^k =", "1 / (1 - q)", "refuted"),
        ("E[x ~ normal(0, 1), y ~ normal(0, 1)] (x + q * y)^2 =", "(1 + q^2)", "refuted"),
    ],
)
def test_verify_tells_a_claim_from_its_half(tmp_path, left, right, neighbour):
    claims = [f"{left} {right}", f"{left} {right} / 2"]
    fix = "fix q: real\n  assume 0 < q < 1"
    assert verdicts(tmp_path, claims, fix, models=3) == ["held", neighbour]


def test_verify_finds_where_a_series_diverges(tmp_path):
    claims, fix = ["(1 - q) * sum[k in 0..infinity] q^k = 1"], "fix q: real\n  assume 0 <= q <= 1"
    assert verdicts(tmp_path, claims, fix, models=40) == ["undefined"]


def test_verify_draws_summable_sequences(tmp_path):
    fix = "fix a: vec\n  assume summable(1, fun k: int => a[k])"
    squares = "sum[k in 1..infinity] a[k]^2 <= (sum[k in 1..infinity] {})^2"
    claims = [squares.format("abs(a[k])"), squares.format("a[k]")]
    assert verdicts(tmp_path, claims, fix, models=30) == ["held", "refuted"]


def test_derive_rounds_an_integral_up(tmp_path):
    path = tmp_path / "entropy.sb"
    path.write_text(
        'cite entropy from "Dudley":\n  fix m: nat, r: real\n  assume m >= 1\n'
        "  show r <= 12 / sqrt(m) * integral[x in 0..3] sqrt(ln(3 / x))\n"
    )
    derived = symbound.derive(str(path), set={"m": 144})
    with mpmath.workdps(40):
        assert 0 <= derived.value - 3 * mpmath.sqrt(mpmath.pi) / 2 < 1e-9
    assert "Integral" in str(symbound.derive(str(path)).expr)
