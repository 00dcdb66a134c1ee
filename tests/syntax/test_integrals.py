"""Integrals, series and conditional probabilities: their meaning, and their new words."""

import pytest

from symbound.kernel import symbols as s
from symbound.support.errors import InputError
from symbound.syntax.claims import read_claim
from symbound.syntax.modules import Loader
from symbound.syntax.printer import show
from symbound.terms.shapes import symbols_in


@pytest.mark.parametrize(
    ("text", "symbol"),
    [
        ("integral[t in -1..x + 1] t * g(t)", s.INTEGRAL),
        ("integral[t in m..infinity] exp(-t)", s.INTEGRAL_FROM),
        ("sum[k in m + 1..infinity] x^k", s.SERIES),
        ("Pr[a ~ D](f(a) > 0 or p given f(a) < 1 and q)", s.DIV),
    ],
)
def test_printed_as_written(read, text, symbol):
    assert read(text).symbol is symbol
    assert show(read(text)) == text


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("∫[t in 0..∞] g(t) + 1", "(integral[t in 0..infinity] g(t)) + 1"),
        ("integral[a in 0..1, b in 0..a] b", "integral[a in 0..1] integral[b in 0..a] b"),
        ("sum[i in I, k in i..infinity] x^k", "sum[i in I] sum[k in i..infinity] x^k"),
        ("Pr[a ~ D](p given a = z)", "Pr[a ~ D](p and a = z) / Pr[a ~ D](a = z)"),
    ],
)
def test_meaning(read, text, meaning):
    assert read(text) is read(meaning)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("integral[t in -infinity..0] 1", "cannot start at `-infinity`"),
        ("sum[k in -infinity..infinity] 1", "cannot start at `-infinity`"),
        ("prod[k in 1..infinity] x", "`prod` cannot go on to infinity"),
        ("forall k in 1..infinity: p", "`k: nat`"),
        ("x < infinity", "`infinity` is not a number"),
        ("integral[t in 0..∞ + 1] 1", "`∞` is not a number"),
        ("integral[t in A] t", "needs its two ends"),
        ("integral(g)", "is written like this"),
        ("sum[k in x..infinity] 1", "must be of sort `int`"),
        ("Pr[a ~ D](p | q)", "p given q"),
    ],
)
def test_mistakes_are_named(read, text, message):
    with pytest.raises(InputError) as caught:
        read(text)
    assert message in caught.value.message


def test_a_files_own_names_hide_the_new_words():
    text = """lemma own:
      fix infinity: int, integral: vec, given: bool, normal: real -> real
      show sum[k in 1..infinity] integral[k] = normal(Pr[a ~ signs](given given given))
      """
    claim = Loader().load_text(text).entries[-1].statement.claim
    assert symbols_in(claim).isdisjoint([s.SERIES, s.INTEGRAL, s.NORMAL])
    series = Loader().load_text(text.replace("1..infinity", "infinity..∞")).entries[-1]
    assert "infinity..∞" in show(series.statement.claim)


@pytest.mark.parametrize(
    ("claim", "built_in"),
    [
        ("normal(a, b) + uniform(a) = law(a, b) * tilt * integral * given", []),
        ("integrable(a, b) => summable(a, b)", []),
        ("E[x ~ normal(0, v)^2] x[1] = 0", [s.NORMAL]),
        ("D = bernoulli(p) => E[x ~ D] x = p", [s.BERNOULLI]),
        ("integrable(D, f) => E[x ~ D] f(x) = 0", [s.INTEGRABLE]),
        ("integrable(law(uniform_real(0, 1), f), g)", [s.INTEGRABLE, s.LAW, s.UNIFORM_REAL]),
        ("summable(0, fun k: int => q^k) => sum[k in 0..infinity] q^k > 0", [s.SUMMABLE]),
    ],
)
def test_in_a_claim_a_new_word_is_built_in_where_its_use_shows_it(claim, built_in):
    found = symbols_in(read_claim(claim, [], [], Loader())[0].claim)
    words = {s.NORMAL, s.UNIFORM, s.LAW, s.TILT, s.BERNOULLI, s.UNIFORM_REAL}
    assert found & {*words, s.INTEGRABLE, s.SUMMABLE} == set(built_in)
