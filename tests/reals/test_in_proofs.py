"""The search as a step of a written proof, and what a user's lemmas teach it."""

import symbound


def statuses(text):
    return {result.name: result.status for result in symbound.check(text).results}


def test_terms_that_are_not_numbers_alone_count_as_unknowns():
    text = """import basics
lemma entry:
  fix m: nat, a: vec, i: int
  assume i in 1..m, forall j in 1..m: 0 < a[j] < 1
  show (1 - a[i])^m <= exp(-m * a[i])
lemma mean:
  fix T: type, D: dist T, f: T -> real
  assume forall z: T: f(z) >= 0
  show ln(1 + E[z ~ D] f(z)) <= E[z ~ D] f(z)
"""
    assert statuses(text) == {"entry": "proved", "mean": "proved"}


def test_it_shows_that_a_statement_is_defined():
    text = "lemma a: fix x: real assume x > 0 show sqrt(x - ln(1 + x)) >= 0\n"
    assert statuses(text) == {"a": "proved"}


def test_a_tagged_lemma_is_used_unasked():
    taught = """import basics
cite wallis [fact] from "Wallis":
  fix n: nat
  assume n >= 1
  show binomial(2*n, n) <= 4^n / sqrt(pi * n)
lemma middle:
  fix k: nat
  assume k >= 1
  show binomial(2*k, k)^2 * k <= 16^k / pi
"""
    assert statuses(taught) == {"wallis": "cited", "middle": "cited"}


def test_a_derivative_is_checked():
    claim = "lemma d: fix x: real assume x > 0 show has_deriv(fun t: real => t * ln(t), x, {})\n"
    assert statuses(claim.format("1 + ln(x)")) == {"d": "proved"}
    assert statuses(claim.format("ln(x)")) != {"d": "proved"}
