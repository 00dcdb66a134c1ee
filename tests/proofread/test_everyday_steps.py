"""The steps of which most proofs are made, each beside a false one that looks like it."""

import pytest

from symbound.checker.proofreading.judging import StepJudge

E, ALL = r"\mathbb{E}", r"\sum_{i=1}^n"
IID = r"Let $X_1, \dots, X_n$ be i.i.d. with mean $\mu$ and variance $v$."
HALVED = r"\[ a_{k+1} \le a_k / 2. \] Hence \[ a_K \le (1/2)^K a_0 \]"
# For `@`, the first text makes the last step true and the second false.
STEPS = [
    (
        r"Let $\eta > 0$. So \[ r_t \le \frac{\|x_t - u\|^2 - \|x_{t+1} - u\|^2}{\eta} + c_t. \] "
        r"Thus \[ \sum_{t=1}^T r_t \le \frac{\|x_{@} - u\|^2}{\eta} + \sum_{t=1}^T c_t \]",
        "1",
        "T",
    ),
    (r"So \[ a_{t+1} \le a_t + c. \] Thus \[ a_T \le a_0 + c @ \]", "T", "(T - 1)"),
    (
        r"Let $W_1 = N$. So \[ W_{t+1} / W_t \le e^{-m_t}. \] "
        r"Thus \[ \ln W_{T+1} \le \ln N @ \sum_{t=1}^T m_t \]",
        "-",
        "+",
    ),
    (r"Let $r @ 0$. So \[ a_{k+1} \le r a_k. \] Thus \[ a_k \le r^k a_0 \]", ">", "<"),
    (
        r"Let $0 < r < 1$ and $c @ 0$. So \[ a_k \le r a_{k-1} + c. \] "
        r"Thus \[ a_K \le r^K a_0 + \frac{c}{1 - r} \]",
        ">",
        "<",
    ),
    (
        r"Let $0 < c < 1$, $a_0 @ 0$ and $a_{k+1} \le (1 - c) a_k$ for all $k$. "
        r"So \[ a_n \le e^{-c n} a_0 \]",
        ">",
        "<",
    ),
    (
        r"Let $F$ be $1$-strongly convex, $K$ a convex set, $@ \in K$, and let "
        r"$u = \arg\min_{w \in K} F(w)$. Then \[ \frac12 \|v - u\|^2 \le F(v) - F(u) \]",
        "v",
        "z",
    ),
    (r"Let $a_{k+1} = r a_k$. Then \[ a_n = r^{@} a_1 \]", "n - 1", "n"),
    (r"For $k \ge @$ we have " + HALVED, "0", "3"),
    (
        r"Let $\|g_t\| \le G$ for all $t$. So \[ R \le \sum_{t=1}^T \|g_t\|^2. \] "
        r"Thus \[ R \le @ G^2 \]",
        "T",
        "",
    ),
    (
        r"Let $x_{t+1} = \Pi_K(y_t)$ and $@ \in K$. Then \[ \|x_{t+1} - u\|^2 \le \|y_t - u\|^2 \]",
        "u",
        "w",
    ),
    (r"So \[ \|\Pi_K(x) - \Pi_K(y)\|_@ \le \|x - y\|_@ \]", "2", "1"),
    (
        r"Let $K$ be a @ set. Then \[ \|\Pi_K(x) - \Pi_K(y)\| \le \|x - y\| \]",
        "convex",
        "nonconvex",
    ),
    (
        r"Let $f$ be $L$-smooth and $\nabla f(@) = 0$. "
        r"Then \[ f(x) - f(y) \le \frac{L}{2} \|x - y\|^2 \]",
        "y",
        "z",
    ),
    (IID + rf" Then \[ \mathrm{{Var}}(\frac1n {ALL} X_i) = \frac{{v}}{{@}} \]", "n", "n^2"),
    (IID + rf" Then \[ {E}[(\frac1n {ALL} X_i - @)^2] = \frac{{v}}{{n}} \]", r"\mu", "1"),
    (
        r"Let $X_1, \dots, X_n$ be independent with mean @. "
        rf"Then \[ {ALL} \sum_{{j=1}}^n {E}[X_i X_j] = {ALL} {E}[X_i^2] \]",
        "$0$",
        "$1$",
    ),
    (
        r"Let $s_1, \dots, s_n$ be i.i.d. Rademacher variables, and let $x_i$ be fixed vectors. "
        rf"Then \[ {E} \|{ALL} s_i x_i\|_@^2 = {ALL} \|x_i\|_@^2 \]",
        "2",
        "1",
    ),
    (r"Let $X$ be a matrix. So \[ w^\top X v \le \|X@ w\|_\infty \|v\|_1 \]", r"^\top", ""),
    (
        rf"Take @ with ${ALL} p_i = 1$, and $c_i \le 1$. Then \[ {ALL} p_i c_i \le 1 \]",
        "weights",
        "an affine combination",
    ),
    (
        r"Let $x_1 \in @$ and $x_{t+1} = \Pi_K(y_t)$. "
        r"Then \[ \|x_{t+1} - x_t\| \le \|y_t - x_t\| \]",
        "K",
        r"\mathbb{R}^d",
    ),
]


@pytest.fixture
def last_judge(steps_of):
    return lambda text, filling: StepJudge(steps_of(text, filling)[-1])


@pytest.mark.parametrize(("text", "true", "false"), STEPS)
def test_it_follows_and_its_neighbour_does_not(last_judge, step_prover, text, true, false):
    assert last_judge(text, true).proof(step_prover, 30)
    assert not last_judge(text, false).proof(step_prover, 0.5)


@pytest.mark.parametrize(
    "lead",
    [
        "Suppose that",
        "By the induction hypothesis,",
        "In the last round,",
        "For even $k$,",
        r"For $k = 0, \dots, n$ we have",
        "Let $k$ be a round with a mistake. Then",
        "If the learner errs, then",
        r"Suppose that $a_k \le 1/k$. Then",
        r"Case 1: $b_k \ge 1$. Then",
        r"For $k \in M$ we have",
        r"With probability $1 - \delta$,",
        r"In the last round, \[ c \le d, \] and so",
    ],
)
def test_a_fact_of_one_round_is_not_unrolled(last_judge, step_prover, lead):
    assert not last_judge("@ " + HALVED, lead).proof(step_prover, 0.5)


@pytest.mark.parametrize(
    "text",
    [
        r"So \[ a_{k+1} \le a_k + 1/k. \] Thus \[ a_K \le a_0 \]",
        r"So \[ a_{k+1} \le a_k + k^{-1/2}. \] Thus \[ a_K \le a_0 \]",
        r"So \[ r_t \le a_t - a_{t+1} + \frac{1}{\ln t}. \] Thus \[ \sum_{t=1}^T r_t \le -a_1 \]",
        r"For $k \ge 1$, \[ a_{k+1} \le a_k - 1. \] For $k \ge 0$, \[ a_k \le a_0 - k \]",
        r"So \[ a_{k+1} \le a_k - 1. \] Thus, for $k \ge 0$, \[ a_k \le a_0 - 1 \]",
        r"For $t \ge 2$, \[ r_t \le c_t. \] Over $t \ge 1$, \[ \sum_{t=1}^T (r_t - c_t) \le 0 \]",
        r"Let $c = 1/t$. So \[ r_t \le c. \] Thus \[ \sum_{t=1}^T r_t \le c T \]",
        r"Let $c = 1/t$. So \[ a_{t+1} \le a_t + c. \] Thus \[ a_{T+1} \le a_1 + c T \]",
        r"Let $\Pi_K$ be the Bregman projection. So \[ \|\Pi_K(x) - \Pi_K(y)\| \le \|x - y\| \]",
        rf"Let ${ALL} q_i = 1$, $q_1 < 0$ and $c_i \le 1$. Then \[ {ALL} q_i c_i \le 1 \]",
    ],
)
def test_no_custom_is_taken_against_the_text(last_judge, step_prover, text):
    assert not last_judge(text, "").proof(step_prover, 2)


def test_what_is_not_proved_is_listed(last_judge, step_prover):
    assuming = last_judge("@ " + HALVED, "So").proof(step_prover, 30).assuming
    assert "forall k in 0..K - 1: a[k + 1] <= a[k]/2" in assuming
    found = last_judge(r"So \[ \|\Pi_K(x) - \Pi_K(y)\| \le \|x - y\| \]", "").proof(step_prover, 30)
    assert any("(as K is convex, and Pi projects onto it)" in each for each in found.assuming)
