"""Conditions, limits, dots and the like: each reading with a false step that it must not prove."""

import pytest

import symbound
from symbound.api.check import marked_chains
from symbound.checker.proofreading.judging import StepJudge
from symbound.support.errors import InputError

E, F, LIM = r"\mathbb{E}", r"\mathcal{F}", r"\lim_{n\to\infty}"
APART = r"X, Y \text{ are independent}"
MASSES = r"K \ge 1, p \text{ is a distribution on } \{1, \dots, K\}, c > 0"


def given(body, condition=F + "_t"):
    return rf"{E}[{body} \mid {condition}]"


def variance(term):
    return rf"\mathrm{{Var}}({term})"


# The step, and how its left side is read. An empty reading is an unknown.
READINGS = [
    (r"1 + q + \cdots + q^k", "sum[m in 0..k] q^m"),
    (r"1 + 2 + 4 + \dots + 2^{n-1}", "sum[m in 0..n - 1] 2^m"),
    (r"1 + 3 + \dots + (2n - 1)", "sum[k in 1..n] (2 * k - 1)"),
    (r"c + 1 + \frac{1}{\sqrt{2}} + \dots + \frac{1}{\sqrt{T}}", "c + sum[k in 1..T] 1/sqrt(k)"),
    (r"c \cdot \frac12 \cdot \frac23 \cdot \dots \cdot \frac{n}{n+1}",
     "c * prod[k in 1..n] k / (k + 1)"),
    (r"c\,(1 + \frac12 + \dots + \frac{1}{2^n})", ""),
    (r"c\,(1 + q^3 + \dots + q^n)", ""),
    (r"c\,(1 - q + \dots + q^n)", ""),
    (rf"{LIM} (1 + \frac{{c}}{{n}})^{{2n}}", "exp(2 * c)"),
    (rf"{LIM} \frac{{\ln n}}{{\sqrt{{n}}}}", "0"),
    (rf"{LIM} (-1)^n", ""),
    (rf"{LIM} \frac{{1}}{{n^2}} \sum_{{k=1}}^n k", ""),
    (rf"{LIM} (\sqrt{{n^2 + n}} - n)", ""),
    (rf"{LIM} \frac{{R}}{{n}}", ""),
    (r"\lim_{n \to 0} \frac{1}{n + 1}", ""),
    (r"{\rm I\!E}[X]", "E[outcome' ~ P] X(outcome')"),
    (r"\log K/(KT)", "ln(K) / (K * T)"),
    (r"\log K/(K + 1)", ""),
    (r"\operatorname{Tr}(A + \lambda I_d)", "matrix_trace(dim, A) + lambda * d"),
    (r"\operatorname{Tr}(A + \lambda I)", "Tr(A + lambda * identity)"),
]  # fmt: skip


@pytest.mark.parametrize(("written", "read"), READINGS)
def test_how_it_is_read(judge, written, read):
    text = judge(f"{written} = z", "Let $A$ be a matrix.").reading.text
    assert text == f"{read} = z" if read else "unknown" in text


@pytest.mark.parametrize(
    "terms", ["1 + 2 @ 2^n", "1 + 3 @ (2^n - 1)", "0 + 1 @ n^2", "1 + 2 + 4 @ 2n"]
)
def test_an_unclear_pattern_is_not_read(judge, terms):
    with pytest.raises(InputError):
        judge(terms.replace("@", r"+ \dots +") + " = z", "")


# The prose, a true step, and a false neighbour.
NEIGHBOURS = [
    ("Let $0 < q < 1$.", rf"{LIM} n q^n = 0", rf"{LIM} n r^n = 0"),
    ("Let $p = c/n$.", rf"{LIM} \frac{{2n + 3}}{{n + 1}} = 2", rf"{LIM} (1 + p/n)^n = e^p"),
    ("Let $np = 1$ and $0 < p < 1$.", rf"{LIM} (1 - \frac1n)^n = 1/e", rf"{LIM} (1 - p)^n = 0"),
    (rf"Here $S_t$ is ${F}_t$-measurable.", f"{given('S_t D')} = S_t {given('D')}",
     f"{given('S_{t+1} D')} = S_{{t+1}} {given('D')}"),
    (rf"Here $S$ is ${F}$-measurable, and $U$ is not ${F}$-measurable.",
     f"{E}[{given('D', F)}] = {E}[D]", f"{given('U D', F)} = U {given('D', F)}"),
    ("Let $A$ be a matrix, and $I_n$ the Fisher information matrix.",
     r"\mathrm{tr}(2 I_n) = 2 \mathrm{tr}(I_n)", r"\mathrm{tr}(I_n) = n"),
    ("Let $X_1, X_2$ be independent.",
     f"{variance('X_1 + X_2')} = {variance('X_1')} + {variance('X_2')}",
     f"{variance('X_1 + X_3')} = {variance('X_1')} + {variance('X_3')}"),
    ("Let $X, Y$ be independent.", f"{variance('X')} = {E}[X^2] - ({E}[X])^2",
     f"{variance('X + Y')} = 0"),
    ("Let $X, Y$ be independent.", f"{E}[X Y] = {E}[X] {E}[Y]",
     f"{E}[({given('X', 'Y')})^2] = {E}[X^2]"),
    ("Here $p$ is a distribution on $[K]$.", rf"{E}_{{I \sim p}}[r_I] = \sum_{{i=1}}^K p_i r_i",
     rf"{E}_{{I \sim p}}[\hat r_I] = \sum_{{i=1}}^K p_i \hat r_i"),
]  # fmt: skip


@pytest.mark.parametrize(("prose", "true", "false"), NEIGHBOURS)
def test_only_the_true_one_follows(proof, prose, true, false):
    assert proof(true, prose) and not proof(false, prose)


def statuses(tmp_path, marker, step, prose=""):
    path = tmp_path / "notes.tex"
    path.write_text(f"{prose}\n\n% symbound: assume {marker}\n\\[ {step} \\]\n")
    return [each.status for each in symbound.check(path).results]


@pytest.mark.parametrize(
    ("marker", "step", "status"),
    [
        ("c > 0", f"{given('Y^2', 'X')} = ({given('Y', 'X')})^2", "refuted"),
        ("c > 0", f"{E}[{given('Y', 'X')}] = {E}[Y]", "proved"),
        (APART, f"{variance('X + Y')} = 0", "refuted"),
        ("0 < q < 1", rf"{LIM} \frac{{1 - q^n}}{{1 - q}} = \frac{{1}}{{1 + q}}", "refuted"),
        (MASSES, rf"{E}_{{I \sim p}}[c + 0 \cdot I] = c", "proved"),
    ],
)
def test_what_check_decides(tmp_path, marker, step, status):
    assert statuses(tmp_path, marker, step) == [status]


@pytest.mark.parametrize(
    ("prose", "marker", "step"),
    [
        ("", "c > 0", f"{given('X_t^2')} = ({given('X_t')})^2"),
        ("", f"{given('g_{t+1}')} = 0", f"{given('U g_{t+1}')} = 0"),
        ("Here $Y$ is determined.", "c > 0", f"{given('Y^2', 'X')} = ({given('Y', 'X')})^2"),
        ("", "c > 0", f"{given('Y', 'Y > 0')} \\ge 0"),
        ("Let $Y = g(X)$.", "c > 0", f"{given('Y^2', 'X')} = ({given('Y', 'X')})^2"),
        ("Let $p = c/n$.", "0 < p < 1, c > 0", f"{LIM} (1 - p)^n = e^{{-c}}"),
        ("", rf"{MASSES}, a_I \le 1", rf"{E}_{{I \sim p}}[a_I] \le 1"),
        ("", rf"{APART}, 0 \le X \le 1", rf"{E}[X^2] \le {E}[X]"),
    ],
)
def test_check_refutes_nothing_that_may_be_true(tmp_path, monkeypatch, prose, marker, step):
    monkeypatch.setattr(StepJudge, "proof", lambda *_: None)
    monkeypatch.setattr(marked_chains, "DEFAULT_TIMEOUT", 1)
    assert statuses(tmp_path, marker, step, prose) == []
