import pytest
import sympy as sp

import symbound
from symbound.api.prove.question import read_question
from symbound.syntax.modules import Loader

x, y, i = sp.symbols("x y i")
p = sp.Symbol("p", positive=True)
n = sp.Symbol("n", integer=True, positive=True)
k = sp.Symbol("k", integer=True)


def prove(claim, *given):
    return symbound.prove(claim, given, timeout=60)


@pytest.mark.parametrize(
    ("relation", "text"),
    [
        (x / (2 * sp.sqrt(y)) <= 0.05, "x / (2 * sqrt(y)) <= 1/20"),
        (sp.Ne(x - y, -sp.pi), "x - y != -pi"),
        (sp.Max(x, y) >= sp.Abs(x) ** sp.Rational(1, 3), "max(x, y) >= abs(x)^(1/3)"),
        (sp.Implies(x > 0, sp.exp(x) > sp.E), "x > 0 => exp(x) > e"),
        (sp.Piecewise((x, x > 0), (0, True)) >= y, "(if x > 0 then x else 0) >= y"),
        (sp.Eq(sp.Sum(i, (i, 1, n)), i), "sum[i_ in 1..n] i_ = i"),
        (sp.Sum(p**i, (i, 0, sp.oo)) > 1, "sum[i in 0..infinity] p^i > 1"),
        (sp.Integral(x * y, (y, 0, 1), (x, 0, p)) > 0,
         "integral[x in 0..p] integral[y in 0..1] x * y > 0"),
        (sp.Integral(sp.exp(x), (x, -sp.oo, y)) > 0, "integral[x in -y..infinity] exp(-x) > 0"),
        (sp.Eq(sp.Integral(x, (x, 1, 0)), y), "-integral[x in 0..1] x = y"),
        (sp.Eq(sp.Integral(x, (x, 0, y)), y),
         "(if 0 <= y then integral[x in 0..y] x else -integral[x in y..0] x) = y"),
    ],
)  # fmt: skip
def test_what_is_read(relation, text):
    assert read_question(relation, (), (), False, Loader()).claim == text


def test_assumptions_of_symbols_are_honoured():
    assert prove(sp.sqrt(p + 1) <= p + 1).status == "proved"
    assert prove(sp.sqrt(x + 1) <= x + 1).status == "undefined"
    assert prove(n**2 >= n).status == "proved"
    assert prove(p**2 >= p).witness == {"p": "1/2"}
    assert prove(sp.Symbol("j", even=True, positive=True) ** 2 > 5).witness == {"j": "2"}
    assert prove(sp.Symbol("z", nonzero=True) ** 2 > 2).witness == {"z": "1"}


def test_text_and_sympy_mix():
    assert prove(x**2 <= x, "x >= 0", x <= 1)


@pytest.mark.parametrize("name", ["e", "pi", "\\delta", "δ", "x y", "__import__('os')"])
def test_a_symbol_is_a_variable_whatever_its_name(name):
    assert prove(sp.Symbol(name) > 2).witness == {name: "0"}


def test_a_backwards_sum_means_what_it_does_in_sympy():
    total = sp.Sum(i, (i, 4, k))
    verdict = prove(total >= 0, k >= 1)
    assert total.subs(k, int(verdict.witness["k"])).doit() < 0


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        (sp.sin(x) <= 1, "cannot read SymPy's sin"),
        (x < sp.oo, "cannot read SymPy's Infinity"),
        (sp.Symbol("q", prime=True) >= 3, "prime=True"),
        (sp.Ne(sp.Symbol("q", irrational=True), x), "irrational=True"),
        (sp.Symbol("x", real=True) > x, "both called `x`"),
        (x == y, "write Eq"),
        (x < sp.Float("1e2000"), "at most 1000 digits"),
        (sp.Piecewise((x, x > 0)) >= y, "last case"),
    ],
)
def test_what_cannot_be_stated_is_refused(claim, message):
    with pytest.raises(symbound.InputError, match=message):
        prove(claim)


@pytest.mark.parametrize("name", ["x'", "x^*", "ж", "x "])
def test_a_symbol_is_not_a_name_in_text_that_is_spelled_otherwise(name):
    symbol = sp.Symbol(name)
    assert symbound.prove(symbol > 0, "x > 0").status == "refuted"
    assert symbound.prove(symbol**2 >= symbol, ints="x").status == "refuted"
    assert symbound.prove("x > 0", [symbol > 0, sp.Symbol("x") < 0]).status == "refuted"


@pytest.mark.parametrize(("name", "text"), [("x'", "x'"), ("x_{1}", "x_1"), (r"\delta", "δ")])
def test_a_symbol_is_the_name_in_text_that_is_spelled_the_same(name, text):
    assert symbound.prove(sp.Symbol(name) > 0, f"{text} > 1").status == "proved"


def test_a_symbol_may_not_share_a_constants_name_with_text():
    with pytest.raises(symbound.InputError, match="`e` is built in"):
        symbound.prove("e > 0", sp.Symbol("e") < 0)
