"""The LaTeX reader: what it reads, and what it refuses."""

import random
from contextlib import suppress

import pytest

from symbound.readers.tex import read_latex, read_latex_claim
from symbound.support.errors import InputError
from symbound.syntax.parsing.parser import parse_expression

READ = [
    (r"\sqrt{\frac{2\ln(2/\delta)}{m}}", "sqrt(2 * ln(2/delta) / m)"),
    (r"$2ab \leq a^2 + b^{2}$.", "2*a*b <= a^2 + b^2"),
    (r"x(1-x) \le \tfrac14", "x * (1 - x) <= 1/4"),
    (r"x(1-x)^2", "x * (1 - x)^2"),
    (r"c\,(a+b)", "c * (a + b)"),
    (r"\left(a+b\right)\bigl[c-d\bigr]", "(a + b) * (c - d)"),
    (r"\left|x_1 + x_{2}\right| \le |x_1|+\lvert x_2\rvert", "abs(x_1+x_2) <= abs(x_1)+abs(x_2)"),
    (r"||x|-|y||", "abs(abs(x) - abs(y))"),
    (r"2|a||b|", "2 * abs(a) * abs(b)"),
    (r"e^{-2m\varepsilon^2}", "exp(-2 * m * epsilon^2)"),
    (r"\mathrm{e}^x + em/d", "exp(x) + e*m/d"),
    (r"-x^2", "-(x^2)"),
    (r"2^n 3^n", "2^n * 3^n"),
    (r"a/b \cdot c", "a/b*c"),
    (r"\ln x^2 + \ln^2 x + \log x \ln\ln x", "ln(x^2) + ln(x)^2 + ln(x) * ln(ln(x))"),
    (r"\log_2 n", "ln(n)/ln(2)"),
    (r"\ln\frac{1}{\delta} + \ln{(2x)}", "ln(1/delta) + ln(2*x)"),
    (r"\sqrt[3]{x}", "x^(1/3)"),
    (r"\max\{a,b,c\}", "max(max(a, b), c)"),
    (r"{n \choose 2} \le \binom nk (2n)!", "binomial(n, 2) <= binomial(n, k) * factorial(2*n)"),
    (r"{a+b \over 2}", "(a + b)/2"),
    (r"\lfloor x \rfloor \ne \lceil x \rceil", "floor(x) != ceil(x)"),
    (r"\hat{R}_S + h^* + x' + x_{\max} + \mathrm{err}", "Rhat_S + hstar + x' + x_max + err"),
    (r"10\,000 + 1{,}000 + .5", "10000 + 1000 + 0.5"),
    (r"\sum_{i=1}^2 a_i^2 = a_1^2 + a^2_2", "sum[i in 1..2] a[i]^2 = a[1]^2 + a[2]^2"),
    (r"x_{n+1} \le x_n", "x[n + 1] <= x[n]"),
    (r"\mathbb{1}[x > 0]", "ind(x > 0)"),
    (r"\delta \in (0,1], a, b \in [0,\infty)", "0 < delta <= 1 and 0 <= a and 0 <= b"),
    (r"y \in \{\pm 1\}", "y in {-1, 1}"),
    (r"x>0 \text{ and } y>0 \implies xy>0", "x > 0 and y > 0 => x*y > 0"),
    (r"a \overset{(i)}{\le} b", "a <= b"),
    (r"x{\left(1 - x\right)} + 2{1 \over x}", "x * (1 - x) + 2 * (1/x)"),
    (r"\mathrm{err}\, x + \mathrm{e}\, x", "err * x + e * x"),
    (r"\ln{2x} + \exp{-x} + \ln{|x - 1|}", "ln(2*x) + exp(-x) + ln(abs(x - 1))"),
    (r"2^{(n+1)} e^{(x+y)} x^{(n+1)/2}", "2^(n+1) * exp(x + y) * x^((n+1)/2)"),
    (r"\prod_{i=1}^2 2 \cdot i", "prod[i in 1..2] 2 * i"),
    (r"\prod_{i=1}^2 \prod_{j=1}^2 (i + j)", "prod[i in 1..2] prod[j in 1..2] (i + j)"),
    (r"\sum_{i=1}^2 i \cdot x_{min} / n", "sum[i in 1..2] i * x_min / n"),
    (r"g_{\alpha\beta} + x_{2n} + x_{10}", "g_alphabeta + x[2*n] + x[10]"),
    (r"x > 0 \wedge y > 0,1 > z", "x > 0 and y > 0 and 1 > z"),
    (r"\sum_{t=1}^2 t \le L_{best}", "(sum[t in 1..2] t) <= L_best"),
    (r"x \le |x|, -x \le |x|", "x <= abs(x) and -x <= abs(x)"),
    (r"a \le b \wedge c \le d", "a <= b and c <= d"),
    (r"\sqrt{\mathrm{OPT} \ln n} + \delta^{(1/m)}", "sqrt(OPT * ln(n)) + delta^(1/m)"),
    (r"\frac{d+1}{dm} + \log{m+1 \choose k}", "(d+1)/(d*m) + ln(binomial(m + 1, k))"),
    (r"x < y \vee x = y", "x < y or x = y"),
    (r"{w}_{k} + {\hat w}_k + {x}'", "w_k + what_k + x'"),
    (r"\lambda{-}1 {\le} n{+}1", "lambda - 1 <= n + 1"),
    (r"\sum_{t=1}^T \mathrm{err_t} + \mathcal{L_{t}}", "(sum[t in 1..T] err[t]) + calL[t]"),
    (r"\sum_{t=1}^T \hat{y_t^2}", "sum[t in 1..T] yhat[t]^2"),
    (r"\mathrm{err_train}", "err_train"),
    (r"(1-\eta)^T \le e^{-\eta T}", "(1 - eta)^T <= exp(-eta * T)"),
    (r"\gamma^T x \le \sqrt{\gamma} + 2^T", "gamma^T * x <= sqrt(gamma) + 2^T"),
    (r"E x \le E^2", "E * x <= E^2"),
    ("δ ≤ 2·ε − 1", "delta <= 2*epsilon - 1"),
]
AMBIGUOUS = [
    "1/2m", "a/b/c", r"a/b\sqrt{c}", r"\ln 2x", r"\ln 2/\delta", r"\ln(x)^2", r"\ln^{n} x",
    "f(x) + f", "a(b+c)", "f(x+y) = f(y+x)", "x^10", "x_12", r"\frac123", "x2", "2 3", "1e-3",
    "|a|b|c|", "|2|x+1| - 1|", "ln x", "sqrt(x)", "delta", r"2\frac12", r"\frac{a}{b}^2",
    "{a+b}^2", "2{a+b}", "a^b^c", "x^{(2)}", "n!!", "n!=1", "0<a,b<1", "50% x",
    r"x = 1 \quad y = 2", "x > 0 and y > 0", "0 < eps",
    r"\epsilon = \varepsilon", r"\frac{d}{dx} x", r"x \in \mathbb{R}_+",
    r"a<b \land b<c \lor c<d", r"a>0, b>0 \implies ab>0", r"\sum_{i=1}^2 a_{ij}",
    r"f{\left(x + y \right)}", r"\operatorname{sgn} 2x", r"\operatorname{Var}\,(X+Y)",
    r"\mathrm{E} X^2", r"\mathrm{Var}\,X",
    r"\prod_{i=1}^2 i \prod_{i=1}^2 i", r"\prod_{i=1}^3 i / 2",
    r"1/\sum_{i=1}^2 i \cdot x", r"\ln\sum_{i=1}^2 i \cdot x", "w^{(t+1)}", "x^{[2]}", "a_{1j}",
    r"\sum_{i=1}^2 x_{ijk}", r"\sum_{i=1}^2 x_{\alpha i}", r"\sum_{i=1}^2 x_{i1}",
    r"x_\phi = x_\varphi", r"0 \le 1,000 x", r"0 \le x^2, y^2 \le 1", r"a \le x, y \le b",
    r"0 \le x \vee y \le 1", r"2{\frac{1}{2}}", r"2{1 \over 2}", "{2}{3}", r"2{a + {b \over 2}}",
    r"\ln{x+1}", r"\sum_{e=1}^2 e^2", r"\frac{d x^2}{d x}", r"\frac{dL}{dw_1}", "||x||",
    r"0 \le x \vee 0 \le 1", r"0 \le x \vee y = y", r"0 \le x \wedge y \le 1", r"\ell^{0-1}",
    r"L^{\mathrm{train}}", r"w^\text{old}", r"\hat{\mathrm{E}} X", r"\log_2 \sum_{i=1}^2 i / 3",
    "E[XY] = Y E X", "E|X+Y|", "E_S X Y", "E X^2", "Var X", "x^T y = y^T x", "(AB)^T = B^T A^T",
    "A^{-T} A", r"\sum_{t=1}^T x_t^T y_t", r"(x-y)^{\mathsf{T}} z", r"x^T y \le 1",
]  # fmt: skip
UNREADABLE = [
    "", "x +", "(x", "x)", r"\sin x", r"\|x\|", r"\sqrt(x)", "x^-1", r"\input{x}", r"\max_x x",
    r"x \approx y", r"x \pm 1", r"\frac{1}", r"\text{two words}", r"m \in \mathbb{N}", "\x00",
    "(" * 5000 + "x" + ")" * 5000, "x" + "+x" * 600, "9" * 1001, "x " * 30_000, "-" * 9000 + "x",
]  # fmt: skip


@pytest.mark.parametrize(("tex", "plain"), READ)
def test_reads(tex, plain):
    assert read_latex(tex) == parse_expression(plain)


@pytest.mark.parametrize("tex", AMBIGUOUS)
def test_refuses_what_is_ambiguous(tex):
    with pytest.raises(InputError, match="ambiguous"):
        read_latex(tex)


@pytest.mark.parametrize("tex", UNREADABLE, ids=lambda tex: repr(tex[:20]))
def test_refuses_what_it_does_not_know(tex):
    with pytest.raises(InputError) as caught:
        read_latex(tex, "here")
    assert caught.value.place.file == "here"


def test_an_error_points_at_its_column():
    with pytest.raises(InputError, match=r"<claim>:1:8: what `/` divides by is ambiguous"):
        read_latex_claim(r"x \le 1/2m")


def test_assumptions_show_what_is_a_number_and_what_an_integer():
    read = read_latex_claim(r"c(m+n) \ge 0", ["c > 0", r"m, n \in \mathbb{N}"])
    assert read.claim == parse_expression("c * (m + n) >= 0")
    assert read.given[1] == parse_expression("m >= 0 and n >= 0")
    assert sorted(read.ints) == ["m", "n"]


@pytest.mark.parametrize(
    ("given", "meaning"),
    [
        (r"0 < p, q \le 1", "0 < p <= 1 and 0 < q <= 1"),
        ("0 < p, q, r < 1", "0 < p < 1 and 0 < q < 1 and 0 < r < 1"),
        ("0 < p, p < 1", "0 < p and p < 1"),
    ],
)
def test_names_between_two_numbers_share_both_bounds(given, meaning):
    assert read_latex_claim("p > 0", [given]).given == (parse_expression(meaning),)


@pytest.mark.parametrize(
    "given", [r"m \in \mathbb{N} \lor m < 0", r"y = \mathbb{1}[m \in \mathbb{Z}]"]
)
def test_an_integer_is_not_declared_under_a_condition(given):
    with pytest.raises(InputError, match="an assumption of its own"):
        read_latex_claim("m > 0", [given])


def test_damaged_formulas_give_only_input_errors():
    generator = random.Random(8)
    texts = [tex for tex, _ in READ] + AMBIGUOUS
    read = 0
    for _ in range(4000):
        text, other = generator.choices(texts, k=2)
        start, at = generator.randrange(len(text)), generator.randrange(len(other))
        damaged = text[:start] + other[at : at + generator.randrange(9)]
        with suppress(InputError):
            read_latex_claim("x", [damaged + text[start + generator.randrange(4) :]])
            read += 1
    assert read > 200
