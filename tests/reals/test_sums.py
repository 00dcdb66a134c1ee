"""Inequalities over n terms, and restated ones. Each way has a true claim and a false neighbour."""

import pytest

import symbound

WEIGHTS = "forall i in 1..n: w[i] >= 0; (sum[i in 1..n] w[i]) = 1"
POSITIVE = "n >= 1; forall i in 1..n: x[i] > 0"

# The way, as the steps name it; the assumptions; the claim; and an edit that makes it false.
CASES = [
    (
        "cauchy_schwarz_sums",
        POSITIVE,
        "n^2 <= (sum[i in 1..n] x[i]) * sum[i in 1..n] 1/x[i]",
        ("<=", "<"),
    ),
    (
        "cauchy_schwarz_sums",
        "n >= 1",
        "dot(n, u, v)^2 <= dot(n, u, u) * dot(n, v, v)",
        ("dot(n, v, v)", "dot(n, u, v)"),
    ),
    (
        "holder",
        "n >= 1; p > 1; q > 1; 1/p + 1/q = 1",
        "(sum[i in 1..n] a[i]*b[i])"
        " <= (sum[i in 1..n] abs(a[i])^p)^(1/p) * (sum[i in 1..n] abs(b[i])^q)^(1/q)",
        ("a[i]*b[i]", "2*a[i]*b[i]"),
    ),
    (
        "jensen",
        f"convex(phi); {WEIGHTS}",
        "phi(sum[i in 1..n] w[i]*x[i]) <= sum[i in 1..n] w[i]*phi(x[i])",
        ("<=", ">="),
    ),
    ("am_gm", POSITIVE, "(prod[i in 1..n] x[i]) <= (1/n * sum[i in 1..n] x[i])^n", ("^n", "^2")),
    (
        "from the tangent",
        WEIGHTS,
        "exp(sum[i in 1..n] w[i]*x[i]) <= sum[i in 1..n] w[i]*exp(x[i])",
        ("<=", "<"),
    ),
    (
        "from the tangent",
        f"{POSITIVE}; (sum[i in 1..n] x[i]) = n",
        "(sum[i in 1..n] 1/(1 + x[i])) >= n/2",
        ("n/2", "0.501*n"),
    ),
    (
        "this is plain if",
        "n >= 1; forall i in 1..n: x[i] >= 0",
        "(sum[i in 1..n] x[i]^(1/3)) <= n^(2/3) * (sum[i in 1..n] x[i])^(1/3)",
        ("<=", ">="),
    ),
    (
        "induction on `n`",
        POSITIVE,
        "(sum[t in 1..n] x[t]/sqrt(sum[i in 1..t] x[i])) <= 2*sqrt(sum[t in 1..n] x[t])",
        ("2*", "1.99*"),
    ),
    ("show the stronger", "n >= 0", "(sum[k in 1..n] 1/k^2) <= 7/4", ("7/4", "1.64")),
    ("name `u + v`", "0 < u < v; 1 < w", "(u + v)^33 < (2*v + w)^55", ("^55", "^32")),
    (
        "with `y = sqrt",
        "x >= 0; y >= 0; y^2 = 9 + x^2",
        "(6 + 6*x + x^3 + x^2*y)/6 <= exp(x)",
        ("x^3", "1.1*x^3"),
    ),
]


@pytest.mark.parametrize(("way", "given", "claim", "edit"), CASES, ids=[c[0] for c in CASES])
def test_a_claim_is_proved_and_its_false_neighbour_is_not(attempt, argue, way, given, claim, edit):
    found = attempt(claim, given, "n")
    assert found.status == "proved"
    assert way in found.steps[0]
    assert argue(claim.replace(*edit), given, "n") is None


def test_a_range_may_be_empty(argue):
    given = "forall i in 1..n: x[i] > 0"
    assert argue("(prod[i in 1..n] (1 + x[i])) >= 1 + sum[i in 1..n] x[i]", given, "n")
    assert argue("(sum[i in 1..n] x[i]) > 0", given, "n") is None


def test_prove_cites_the_library_and_says_so(attempt):
    assert "by `E_square`" in attempt("(E[z ~ D] f(z))^2 <= E[z ~ D] f(z)^2").steps[0]
    assert attempt("(E[z ~ D] f(z))^2 < E[z ~ D] f(z)^2").status == "unknown"


def test_a_step_uses_the_library_and_the_files_own_tagged_lemmas():
    text = """import learning
lemma roots:
  fix T: type, A: set T, f: T -> real
  assume finite(A), forall x in A: f(x) >= 0
  show (sum[x in A] sqrt(f(x)))^2 <= card(A) * sum[x in A] f(x)
cite chebyshev [inequality] from "Chebyshev's sum inequality":
  fix T: type, A: set T, f, g, h: T -> real
  assume finite(A), forall x in A: f(x) >= 0 and g(x) = f(x)^2 and h(x) = f(x)^3
  show (sum[x in A] f(x)) * (sum[x in A] g(x)) <= card(A) * sum[x in A] h(x)
lemma moments:
  fix n: nat, a: vec
  show (sum[i in 1..n] a[i]^2) * (sum[i in 1..n] a[i]^4) <= n * sum[i in 1..n] a[i]^6
"""
    statuses = {result.name: result.status for result in symbound.check(text).results}
    assert statuses == {"roots": "proved", "chebyshev": "cited", "moments": "cited"}
