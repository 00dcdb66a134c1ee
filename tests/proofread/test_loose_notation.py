"""Notation as authors type it, and notation that they redefine."""

import pytest

from symbound.support.errors import InputError

E, MATRICES = r"\mathbb{E}", "Let $Z$ be a matrix."
BOLD = E + r"_{\mathbf{x} \sim D}"
VECTORS = r"Let $u, v, w \in \mathbb{R}^d$."


def given(body, past="t"):
    return rf"{E}[{body} \mid \mathcal{{F}}_{{{past}}}]"


def pulled_out(factor, past):
    return f"{given(f'{factor} g', past)} = {factor} {given('g', past)}"


# What the prose says, the step, and how its left side is read.
READINGS = [
    ("", r"n log(x) + \text{min}_y f(y)", "n * ln(x) + inf[y in range_y] f(y)"),
    ("", r"Tr(A) + LCB_t(a)", "matrix_trace(dim, A) + LCB[t](a)"),
    ("", r"\lambda_{min}(A) + xy(1 + a) y", "lambda_min(A) + x * (y * (1 + a)) * y"),
    ("", r"\exp{(-t)} c + \sqrt{\log 1/\delta}", "exp(-t) * c + sqrt(ln(1/delta))"),
    ("", r"\norm{x}_1 + \abs{a}", "norm_one(dim, x) + abs(a)"),
    ("", r"\sigma^2(a) + f^2(a)", "sigma(a)^2 + f_to_2(a)"),
    ("", r"\|\Delta\hat\theta\|", "norm(dim, Deltathetahat)"),
    ("", r"x^{\|} + x^{opt} + x^{nk}", "x_upparallel + x_upopt + x^(n * k)"),
    ("", r"\mathbb{1}_S(u) + 1_{u > 0}", "ind(u in S) + ind(u > 0)"),
    ("", r"\mathbf{1}_S^\top \mathbf{1}_S", "dot(dim, ones(S), ones(S))"),
    ("", r"a_1 \cdots a_n", "prod[k in 1..n] a[k]"),
    ("", r"f_1(w_2) + \dots + f_T(w_{T+1})", "sum[k in 2..T + 1] f[k - 1](w[k])"),
    ("", r"\mu(f(x) - f^*) + \nu(x - y)", "mu * (f(x) - fstar) + nu(x - y)"),
    (r"So \[ p \le \nu q \]", r"\nu(x - y)", "nu * (x - y)"),
    (r"So \[ p \le \nu q + \nu(r) \]", r"\nu(x - y)", "nu(x - y)"),
    (r"So \[ p \le \nu q \] \section{Next}", r"\nu(x - y)", "nu(x - y)"),
    (r"So \[ p \le \sigma q \]", r"\sigma(W x + b)", "sigma(W * x + b)"),
    (MATRICES, r"\lambda^T (A x - b)", "dot(dim, lambda, "),
    (MATRICES, r"u^\top A (x - y)", "dot(dim, u, matvec(dim, A, x - y))"),
    ("Let $H$ be a matrix.", r"u^\top H(x) u", "dot(dim, u, matvec(dim, H(x), u))"),
    (MATRICES, r"r^T + r^{T-1}", "r_up[T] + r_up[T - 1]"),
    ("", r"\ln N / \eta + \log T \sum_i b_i", "ln(N)/eta + ln(T) * sum[i in range_i] b[i]"),
    ("", r"\nabla_t^\top x + \|\hat{\nabla}_t\|", "dot(dim, grad[t], x) + norm(dim, gradhat[t])"),
    ("", r"1\{a = b\} + I(a < b) + I(X; Y = 1)", "ind(a = b) + ind(a < b) + I(X, Y = 1)"),
    ("", r"\mu(1 + x) + C(n - 1) + p(1 - x)", "mu * (1 + x) + C(n - 1) + p(1 - x)"),
    ("", r"\max_x (\|x\|_1 - x_i)", "sup[x in range_x] (norm_one(dim, x) - x[i])"),
    ("Let $W$ be a matrix.", r"\|W x - W y\|", "norm(dim, matvec(dim, W, x) - matvec(dim, W, y))"),
    (MATRICES, r"\mathrm{Var}(X)", "E[outcome' ~ P] (X(outcome') - "),
    ("", r"\|(x_i (x_i)^\top) v - v\|", "norm(dim, dot(dim, x[i], v) * x[i] - v)"),
    ("", r"\log n / k", "unknown_log("),
    ("", r"KL(p \| q) + KL(p || q) + \log \det V", "KL(p, q) + KL(p, q) + ln(det(V))"),
    ("", r"(a \wedge b) + (x - y)^+", "min(a, b) + max(x - y, 0)"),
    ("", r"p_i (1 - q_i) + w_i(t + 1)", "p[i] * (1 - q[i]) + w[i](t + 1)"),
    ("", r"\Pr(\bar A_t)", "Pr[outcome' ~ P](not A(outcome')[t])"),
    ("", r"\sum_{1 \le i < j \le n} a_j", "sum[i in 1..n] sum[j in {j in 1..n : i < j}] a[j]"),
    ("", r"\sum_{a \ne a^*} r_a", "sum[a in {a in range_a : a != astar}] r(a)"),
    ("", r"\sum_{c \in S} c^3(x + y)", "sum[c in S] c_to_3(c, x + y)"),
    ("", r"\|Y - X \beta\|", "norm(dim, Y - matvec(dim, X, beta))"),
    (MATRICES, r"\epsilon^T X u", "dot(dim, "),
    (MATRICES, r"T \alpha^T", "T * alpha^T"),
    ("Let $L$ be a matrix.", r"2 L + 1", "2 * L + 1"),
]  # fmt: skip


@pytest.mark.parametrize(("prose", "written", "read"), READINGS)
def test_how_it_is_read(judge, prose, written, read):
    assert judge(rf"{written} \le 1", prose).reading.text.startswith(read)


# The prose and the step that follows; then those of a step that must not.
NEIGHBOURS = [
    (VECTORS, r"(u + v) \cdot w = u \cdot w + v \cdot w", VECTORS, r"u \times v = v \times u"),
    (VECTORS, r"u \cdot v \le \|u\| \|v\|", VECTORS, r"(u \cdot v) w = u (v \cdot w)"),
    ("", pulled_out("x_t", "t"), "", pulled_out("x_{t+1}", "t")),
    ("", pulled_out("w_t", "t-1"), "", given("x_t", "t-1") + " = x_t"),
    ("", rf"{E}[\Delta_i N_i] = \Delta_i {E}[N_i]", "", rf"{E}[\eta_t X] = {E}[\eta_t] {E}[X]"),
    ("", rf"{E}[\eta_t X] = \eta_t {E}[X]",
     r"Let $\eta_t = 1/X$.", rf"{E}[\eta_t X] = \eta_t {E}[X]"),
    ("", rf"{E}_{{z' \sim D}}[f(z')] = {E}_{{z \sim D}}[f(z)]",
     "", rf"{BOLD}[x_1 f(\mathbf x)] = x_1 {BOLD}[f(\mathbf x)]"),
    ("", r"a_1 \cdots a_n = \prod_{i=1}^n a_i", "", r"A_1 \cdots A_n = A_n \cdots A_1"),
    ("", r"\arg\min_x (x - x_k)^2 = \arg\min_x 2 (x - x_k)^2 + f(x_k)",
     "", r"\arg\min_x \|x\|^2 = \arg\min_x \|x\|^2 + x_k"),
    ("", r"\max_a (f(a_t) - f(a)) = f(a_t) - \min_a f(a)",
     "", r"\sum_t y_t \ge \max_y \sum_t y_t"),
    ("", r"\sum_{i=1}^N p_t(i) q_t(i) = \langle p_t, q_t \rangle",
     "", r"\sum_{i=1}^N w_{i,j}^2 = \|w_i\|^2"),
    ("", r"\|x\|^2 = \sum_i x_i^2",
     "", r"\sum_{i=1}^n x_i^2 + \|y\|_1 \le \|x\|^2 + \sqrt{n} \|y\|_2"),
    ("", rf"{E}_{{S \sim D^m}}[2 g(S)] = 2 {E}_S[g(S)]",
     "", rf"{E}_{{S \sim Q}}[g(S)] = {E}_S[g(S)]"),
    ("", r"\sum_{j > 1} 2 a_j = 2 \sum_{j > 1} a_j", "", r"\sum_{j > 1} a_j = \sum_j a_j"),
]  # fmt: skip


@pytest.mark.parametrize(("prose", "true", "other_prose", "false"), NEIGHBOURS)
def test_only_the_true_one_follows(proof, prose, true, other_prose, false):
    assert proof(true, prose) and not proof(false, other_prose)


LEFT_OUT = r"\sum_{j=1, j \ne i}^k a_j = \sum_{j=1}^k a_j - a_i"
# Each step follows, but not after the prose.
REDEFINED = [
    ("Let $A^{1/2}$ be the Cholesky factor of $A$.", r"\|A^{1/2} x\|^2 = x^\top A x"),
    ("Write $A^{-1}$ for the pseudo-inverse.", r"\|B B^{-1} x\| = \|x\|"),
    ("The layers are $W^1, W^2, W^3$.", r"\|W^3 W^2 x\| = \|W^2 W^3 x\|"),
    ("Let $A$ be an indefinite matrix.", r"\|x\|_A^2 \ge 0"),
    (r"Let $\mu$ be a signed measure.", r"\int f(x)^2 d\mu(x) \ge 0"),
    (r"Let $\nu = P - Q$.", r"\int f(x)^2 d\nu(x) \ge 0"),
    ("Let $w_i$ be a polynomial.", r"w_i(x_i + y) + w_i(x_i - y) = 2 w_i(x_i + 0)"),
    (r"Let $\eta_t$ be the adaptive rate.", rf"{E}[\eta_t X] = \eta_t {E}[X]"),
    ("Let $x_t$ be the example.", rf"{E}_t[x_t y] = x_t {E}_t[y]"),
    ("Let $i > k$.", LEFT_OUT),
    (r"Let $1 \le i \le n$.", LEFT_OUT),
]


@pytest.mark.parametrize(("prose", "step"), REDEFINED)
def test_what_the_text_redefines_loses_its_laws(proof, prose, step):
    assert proof(step) and not proof(step, f"{MATRICES} {prose}")


@pytest.mark.parametrize(
    "step",
    [
        r"\int x^2 dx \ge 0",
        r"\int_\gamma |f(z)|^2 dz \ge 0",
        r"(x)_k = x_k",
        r"\sum_{t \in S} tr(x) = |S| tr(x)",
        rf"{E}[\max_a (f(a_t) - f(a))] = \max_a (f(a_t) - f(a))",
        r"a_n + a_{n/2} + \cdots + a_1 = a_n + \sum_{i=1}^{n/2} a_i",
        r"\|A x\|_2 \le \|A\|_{\infty \to \infty, op} \|x\|_2",
        r"\|W^1 W^2 x\| = \|W^2 W^1 x\|",
        rf"{E}[\mathrm{{tr}} \exp(X + Y)] = {E}[\mathrm{{tr}}(\exp(X) \exp(Y))]",
        r"\mathbb{1}_S(u) + \mathbb{1}_S(v) = \mathbb{1}_S \cdot (u + v)",
    ],
)
def test_it_does_not_follow(proof, step):
    assert not proof(step)


def test_a_clash_that_no_one_name_mends_is_not_read(judge):
    with pytest.raises(InputError, match="added or compared"):
        judge(r"A B + 1 = B A + 1", "Let $A$ and $B$ be matrices.")


def test_a_letter_of_two_alphabets_is_not_taken_for_a_plain_one(proof):
    loop = r"\def\make#1{\expandafter\def\csname b#1\endcsname{BODY}}"
    macros = loop.replace("BODY", r"\mathbf{#1}") + loop.replace("BODY", "#1")
    assert not proof(r"\bx - x = 0", macros)
