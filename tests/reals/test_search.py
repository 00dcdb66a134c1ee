"""The search, through the prover of single claims."""

from pathlib import Path

import pytest

# The search does not find these. Two are sharp, and no axiom says what pi is.
BEYOND_IT = {
    "subgauss-sharp",
    "binomial-entropy",
    "central-pi",
}


def true_claims():
    for path in sorted((Path(__file__).parent / "claims").glob("*.txt")):
        for line in path.read_text().splitlines():
            if not line.startswith("#"):
                _, name, integers, given, claim = (part.strip() for part in line.split("|"))
                if name not in BEYOND_IT:
                    yield pytest.param(claim, given, integers, id=name)


# Every third one keeps the run short. benchmarks/inequalities.py runs them all.
@pytest.mark.parametrize(("claim", "given", "integers"), list(true_claims())[::3])
def test_a_true_claim_is_proved(attempt, claim, given, integers):
    assert attempt(claim, given, integers).status == "proved"


@pytest.mark.parametrize(
    ("claim", "given", "integers"),
    [
        ("1 + x < exp(x)", "", ""),
        ("ln(x) <= 0.73575888234*sqrt(x)", "x > 0", ""),
        ("2^m >= m^2", "m >= 1", "m"),
        ("2^x >= x + 1", "x >= 0", ""),
        ("(1 - x)^m <= exp(-x*m)", "m >= 1; x > 0", "m"),
        ("exp(x) <= 1 + x + x^2", "x <= 1.7933", ""),
        ("sqrt(a + b) < sqrt(a) + sqrt(b)", "a >= 0; b >= 0", ""),
        ("0^n = 0", "n >= 0", "n"),
        ("sqrt(x^2) = x", "", ""),
        ("factorial(2*n) > 2^n*factorial(n)", "n >= 1", "n"),
    ],
)
def test_a_claim_that_is_nearly_true_is_not_proved(attempt, claim, given, integers):
    result = attempt(claim, given, integers)
    assert (result.status, result.timed_out) == ("unknown", False)


def test_simplifying_does_not_hide_that_a_claim_is_undefined(attempt):
    result = attempt("exp(ln(x)) = x", "x >= 0")
    assert result.status == "unknown"
    assert "defined" in result.message


@pytest.mark.parametrize(
    ("given", "integers"),
    [
        ("exp(x) < 1 + x", ""),
        ("tanh(x) >= 1", ""),
        ("x > 0; ln(x) > x", ""),
        ("n >= 1; factorial(n) < n", "n"),
    ],
)
def test_assumptions_that_cannot_hold_make_a_claim_vacuous(attempt, given, integers):
    assert attempt("y = 7", given, integers).status == "vacuous"


def test_a_fact_is_solved_for_its_variable(attempt):
    assert attempt("x <= ln(2)", "exp(x) <= 2").status == "proved"
    assert attempt("min(1, 2*exp(-x)) <= sqrt(2)*exp(-x/2)").status == "proved"


def test_the_steps_tell_the_argument(attempt):
    steps = attempt("factorial(n) <= n^n", "n >= 1", "n").steps
    assert any("induction on `n` from `1`" in line for line in steps)
    assert "int_induction_from" in steps[-1]


def test_an_identity_has_steps_too(attempt):
    assert "simplifying" in attempt("(a + b)^2 = a^2 + 2*a*b + b^2").steps[0]
