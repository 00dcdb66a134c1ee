"""Arguments that most courses make, each beside a neighbour that must not follow."""

import pytest

MACROS = r"\newcommand{\E}{\mathbb{E}} \newcommand{\ip}[2]{\langle #1, #2 \rangle} "
MACROS += r"\newcommand{\R}{\mathbb{R}} "
SIGNS = r"Let $\sigma_i$ be i.i.d. Rademacher variables. "
SUP = r"\sup_{f \in F} \sum_{i=1}^n"
TAIL = r"\[ \Pr(|X| \ge \epsilon) \le 2 e^{-2 n \epsilon^2}. \] "
TAIL += r"So with probability at least $1 - \delta$, \[ |X| \le \sqrt{\frac{\log(@/\delta)}{2n}} \]"
REGRET = r"\[ R_T \le \frac{\log N}{\eta} + \eta T. \] %s gives \[ R_T \le @ \sqrt{T \log N} \]"
THREE_POINTS = r"\[ D_\phi(u,x) - D_\phi(u,y) - D_\phi(y,x) = "
THREE_POINTS += r"\ip{\nabla@(y) - \nabla@(x)}{u - y} \]"
ROWS = (
    r"\begin{align} a &= b + c \\ &\overset{(a)}{\le} b + 1 \\ &\overset{(b)}{\le} 2. \end{align}"
)
# For `@`, the first text makes the last step follow, and the second does not.
REASONS = [
    (ROWS + r" Here $a > 0$. Step (a) uses $c \le 1$. (b) is due to $b \le @$.", "1", "2"),
    (r"\begin{align*} \|A (u - v)\| &= \|A u - y\| &\text{($y = A @$)} \end{align*}", "v", "u"),
    (r"Let $X \in [0, 1]$, w.p. @. Then \[ \E[X] \le 1 \]", "1", "1/2"),
    (r"Now $g$ @ $g(w) = f(2 w)$. \[ g(u + v) = f(2 u + 2 v) \]", "has the form", "meets"),
    (r"Let $g$ be a @ function. \[ g(a^2 + 1) \ge g(1) \]", "nondecreasing", "nonincreasing"),
    (r"Let $f$ be a @ convex function. \[ f(\E X) \le \E f(X) \]", "measurable", "weakly"),
    (r"By @, \[ d(x, z) \le d(x, y) + d(y, z) \]", "the triangle inequality", "that"),
    (r"By Lipschitzness, \[ |\ell(w, z) - \ell(v, @)| \le L \|w - v\| \]", "z", "z'"),
    (r"Using the independence of the @, \[ \E \prod_{i=1}^n X_i = \prod_{i=1}^n \E X_i \]",
     "variables $X_i$", "sample and the prior"),
    (r"Since $\hat h$ is @ ERM, \[ \hat L(\hat h) \le \hat L(h) \]", "an", "a regularised"),
    (r"Let $\hat h$ be the empirical risk minimizer. \[ @(\hat h) \le @(h) \]", r"\hat R", "R"),
    (r"Let $\hat h$ be an ERM and $h^*$ the @ classifier. \[ L_S(\hat h) \le L_S(h^*) \]",
     "optimal", "Bayes-optimal"),
    (r"Let $\hat h \in \arg\min_{h \in H} R(h)$. \[ R(\hat h) \le R(@) \]", "h", "g"),
]  # fmt: skip
ROUNDS = [
    (r"We have \[ a_{t+1} \le a_t - b_t. \] In particular, \[ a_1 \le a_0 - b_@ \]", "0", "1"),
    (r"We have \[ a_t \le b_t. \] Hence \[ a_{t@} \le b_{t@} \]", "-1", "+1"),
    (r"@, \[ r_t \le w_t. \] Hence \[ \sum_{s=1}^T r_s \le \sum_{s=1}^T w_s \]",
     "Now", "In a round with a mistake"),
    (r"For $t \ge @$, \[ a_t \le b_t. \] Hence \[ a_1 \le b_1 \]", "1", "2"),
    (r"@ $a_{t+1} \le a_t - b_t$. Summing, \[ \sum_{s=0}^{T-1} b_s \le a_0 - a_T \]",
     "We have", "Suppose"),
    (r"\[ \|x_T - x_0\| \le \sum_{t=@}^{T-1} \|x_{t+1} - x_t\| \]", "0", "1"),
    (r"We have \[ a_{t+1} \le a_t - b_t. \] So \[ \sum_{t=1}^T b_{t-1} \le a_@ - a_T \]", "0", "1"),
]  # fmt: skip
VECTORS = [
    (r"Let $A x \le b$ and $y @ 0$. \[ y^\top A x \le y^\top b \]", r"\ge", r"\le"),
    (r"Let $p \in \Delta_n$ and $\ell \in [0, @]^n$. \[ \ip{p}{\ell} \le 1 \]", "1", "2"),
    (r"Let $U$ be an @ matrix. \[ \|U x\|_2 = \|x\|_2 \]", "orthogonal", "invertible"),
    (r"Let $U \in \R^{n \times @}$ be an orthogonal matrix. \[ x^\top U U^\top x = x^\top x \]",
     "n", "k"),
    (r"\[ \E \ip{a}{X} = \ip{a}{@ \E X} \]", "", "2"),
    (r"\[ \ip{g}{x} \le \|g\|_q \|x\|_@ \]", "p", "q"),
]  # fmt: skip
MEANS = [
    (r"\[ \E_D[(h(D) - c)^2] = (\E_@ h(D) - c)^2 + \E_D[(h(D) - \E_@ h(D))^2] \]", "D", "G"),
    (r"\[ \mathrm{Var}(Y) = \E[\mathrm{Var}(Y \mid X)] + \mathrm{Var}(\E[Y \mid @]) \]", "X", "Z"),
    (r"Let $X_1, \dots, X_n$ be i.i.d. copies of $@$. "
     r"\[ \sum_{i=1}^n \E X_i = n \E X \]", "X", "Y"),
    (r"Let $p$ be a probability distribution. "
     r"\[ \sum_@ p(x) (c + 1) = c + 1 \]", "x", r"{x \in A}"),
    (r"\[ \Pr(\bigcup_{k=1}^\infty A_k) \le \sum_{k=@}^\infty \Pr(A_k) \]", "1", "2"),
    (rf"{SIGNS}\[ \E_\sigma {SUP} -\sigma_i f(x_i) = "
     rf"@ \E_\sigma {SUP} \sigma_i f(x_i) \]", "", "-"),
    (rf"{SIGNS}Let $y_i \in @$. \[ \E_\sigma {SUP} \sigma_i y_i f(x_i) = "
     rf"\E_\sigma {SUP} \sigma_i f(x_i) \]", r"\{-1, 1\}", r"\{0, 1\}"),
    (rf"{SIGNS}\[ \E_{{S,S'}} {SUP} (f(z_i') @ f(z_i)) = "
     rf"\E_{{S,S',\sigma}} {SUP} \sigma_i (f(z_i') @ f(z_i)) \]", "-", "+"),
    (r"\[ \E_{S'@} \sup_f \hat L_{S'}(f) = \E_{S \sim P} \sup_f \hat L_S(f) \]", "", r" \sim Q"),
    (r"\[ \E_S \sup_{f \in F} (\E_{S'} g(S', f) - g(S, f)) @ "
     r"\E_S \E_{S'} \sup_{f \in F} (g(S', f) - g(S, f)) \]", r"\le", r"\ge"),
]  # fmt: skip
MEANINGS = [
    (r"Let $D_\psi(x,y) = \psi(x) - \psi(y) - \ip{\nabla\psi(y)}{x-y}$. " + THREE_POINTS,
     r"\phi", r"\psi"),
    (r"Consider the @ divergence. " + THREE_POINTS.replace("@", r"\phi"), "Bregman", "usual"),
    (r"Take the @. \[ \inf_x g(x) + \ip{u}{x} = -g^*(-u) \]", "Fenchel conjugate", "optimum"),
    (r"Let $\sigma$ be the @ function. \[ \sigma(t) + \sigma(-t) = |t| \]", "ReLU", "sigmoid"),
    (r"\[ \mathrm{sign}(x^2 @) = 1 \]", "+ 1", ""),
    (r"We @ $f$. \[ f(x_t) - f^* \ge 0 \]", "study", "maximise"),
    (r"Let $f$ be $L$-smooth@. \[ f(x) - f(x^*) \le \frac{L}{2} \|x - x^*\|^2 \]",
     "", ". The problem is constrained"),
    (r"\[ \sum_{k=@}^n \binom{n}{k} x^k = (1 + x)^n \]", "0", "1"),
    (r"We have $1 - s(a) = e^{-a} / (1 + e^{-a})$. So \[ s(a)^2 = 1 / (1 + e^{@a})^2 \]", "-", ""),
    (REGRET % r"Optimizing over $\eta$", "2", ""),
    (r"\[ \Pr(X \ge t) \le e^{-s t + s^2 / 2}. \] Minimizing over $s > 0$, we get "
     r"\[ \Pr(X \ge t) \le e^{-t^2 / @} \]", "2", "1"),
    (TAIL, "2", "1"),
]  # fmt: skip


@pytest.mark.parametrize(
    ("text", "true", "false"), [*REASONS, *ROUNDS, *VECTORS, *MEANS, *MEANINGS]
)
def test_it_follows_and_its_neighbour_does_not(assert_only_the_first_follows, text, true, false):
    assert_only_the_first_follows(MACROS + text, true, false)


@pytest.mark.parametrize(
    ("text", "written", "meant"),
    [
        (REGRET % r"Optimizing over $\eta$", "", "2 "),
        (REGRET % r"Setting $\eta = \sqrt{\log N / T}$", "", "2 "),
        (TAIL, "1", "2"),
    ],
)
def test_a_factor_that_is_lost_in_tuning_a_bound_is_a_slip(proofread, text, written, meant):
    *before, last = text.rsplit(r"\[", 1)
    last = r"\[" + last.replace("@ ", "@")
    step = proofread("\n".join([*before, last.replace("@", written)]))[-1]
    assert (step.status, step.fix.strip()) == ("slip", last.replace("@", meant))
