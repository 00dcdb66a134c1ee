import pytest

from symbound.syntax.modules import Loader
from symbound.syntax.parsing.parser import parse_expression
from symbound.syntax.printer import show
from symbound.tactics.matching import Matcher
from symbound.tactics.readable import readable

SCOPE = (
    Loader()
    .load_text("lemma c: fix m, n: nat, d, t, x: real, a, b, u: vec, f: real -> real show true")
    .entries[0]
    .scope
)


def term(text):
    return SCOPE.term(parse_expression(text, "<test>"))


def first_match(pattern, target, unknown, solves=True):
    variable = SCOPE.locals[unknown]
    matcher = Matcher(frozenset([variable]), frozenset(), solves)
    return next((m.terms[variable] for m in matcher.matches(term(pattern), term(target))), None)


@pytest.mark.parametrize(
    ("pattern", "target", "unknown", "value"),
    [
        ("1 - d", "1 - t/2", "d", "t/2"),
        ("ln(2/d)", "ln(4/t)", "d", "0.5 * t"),
        ("1..n + 1", "1..m", "n", "m + -1"),
        ("sum[i in 1..m] u[i] * b[i]", "sum[i in 1..m] u[i] * a[i]", "b", "a"),
        ("sum[i in 1..m] f(a[i])", "sum[i in 1..m] a[i]^2", "f", "fun y: real => y^2"),
    ],
)
def test_an_unknown_is_found(pattern, target, unknown, value):
    assert first_match(pattern, target, unknown) is term(value)


def test_a_bound_variable_does_not_escape():
    assert first_match("sum[i in 1..m] x", "sum[i in 1..m] a[i]", "x") is None


def test_rewriting_needs_the_offset_to_be_visible():
    assert first_match("1..n + 1", "1..m", "n", solves=False) is None
    assert first_match("1..n + 1", "1..m + 2", "n", solves=False) is term("m + 1")


def test_a_normal_form_is_made_readable():
    assert show(readable(term("0.5 * (t * (1/d)) + -1 * x"))) == "t / (2 * d) - x"
