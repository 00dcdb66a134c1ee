"""What students' notes leave unsaid or write loosely, each beside a step that must not follow."""

import pytest

import symbound

MACROS = r"\newcommand{\E}{\mathbb{E}} \newcommand{\ip}[2]{\langle #1, #2 \rangle} "
TANGENT = r"f(x) - f(y) \le \ip{\nabla f(x)}{x - y}"
DESCENT = r"f(y) \le f(x) + \ip{\nabla f(x)}{y - x} + \frac{L}{2} \|y - x\|^2"
CODE = r"\begin{algorithm}\begin{algorithmic} \STATE %s \end{algorithmic}\end{algorithm}"
PRODUCT = r"\[ \E \prod_{i=1}^n e^{\lambda X_i} = \prod_{i=1}^n \E e^{\lambda X_i} \]"
# For `@`, the first text makes the last step follow, and the second does not.
NOTATION = [
    (
        r"Let $w_i^{t+1} = 2 w_i^t$ and $W^t = \sum_{i=1}^n w_i^t$. \[ 3 W^{t+1} = @ W^t \]",
        "6",
        "3",
    ),
    (CODE % "$x^{k+1} = x^k - g^k$" + r"So \[ \|x^{k+1} - x^k\| = \|g^@\| \]", "k", "{k+1}"),
    (r"\[ 2 \hat{y^t} = \hat y^t + @ \]", r"\hat y^t", "y^t"),
    (r"\[ 2 @ = \bar x^2 + \bar x^2 \]", r"\bar x^2", r"\bar{x^2}"),
    (r"\begin{align*} a &= a^2 \\ (Jensen's\ bound) &\le a^2 @ 1 \end{align*}", "+", "-"),
    (r"\begin{align*} a &= a^2 \\ @ &\le a^2 + 1 \end{align*}", r"\textmd{(by (3))}", "(a + b)"),
    (r"\begin{align*} a &= 2 (b \\ &= c \\ &\le c @ 1 \end{align*}", "+", "-"),
    (r"\[ \Pr(Found) + \Pr(@) \le 2 \Pr(Found) \]", "Found", r"Not\ Found"),
    (r"\[ 2 R_T(UCB) = R_T(UCB) + R_T(@) \]", "UCB", "CUB"),
    (r"\[ \log_@ x = \ln x \]", "e", "2"),
    (r"\[ \min_{0 \le k @ K} a_k \le \frac1K \sum_{k=0}^{K-1} a_k \]", "<", "< 2 <"),
    (r"\[ \Pr(\exists i \in [2, \dots, n], X_i > 0) \le \sum_{i=@}^n \Pr(X_i > 0) \]", "2", "3"),
    (r"\[ \Pr(\exists h, L(h) > 0) \le @ \sum_{h \in H} \Pr(L(h) > 0) \]", "", r"\frac12"),
    (r"Let $\nabla_t = @ \nabla f_t(x_t)$. \[ \|\nabla_t\| = \|\nabla f_t(x_t)\| \]", "", "2"),
    (r"Let $g(x) \le c$, $@ x \in \mathbb{R}$. So \[ g(y) \le c + 1 \]", r"\forall", r"\exists"),
    (r"\[ \arg\min_x \{\ip{g}{x} + \frac12 \|x - u\|^2\} = u @ g \]", "-", "+"),
    (r"\[ \sqrt{T} + 3 = \Theta(@) \]", r"\sqrt{T}", "T"),
    (r"\[ x - \eta A x = (I @ \eta A) x \]", "-", "+"),
]
REASONS = [
    (r"With probability $1/2$@ let $c_t = t^2$. So \[ c_{t+1} - c_t = 2 t + 1 \]",
     " it is so. Then", ","),
    (r"Let $\mu = 2$. \begin{lemma} Let $\E X_i = \mu_i$ and $\mu = 1$. Then "
     r"\[ \E[2 X_i] = 2 @ \] \end{lemma}", r"\mu_i", r"\mu"),
    (CODE % r"For @ $i$, $w_i^{t+1} = 2 w_i^t$" + r"So \[ 3 w_1^{t+1} = 6 w_1^t \]", "any", "one"),
    (rf"By @, \[ {TANGENT} \]", "convexity", "symmetry"),
    (rf"Let $f$ be @. By convexity, \[ {TANGENT} \]", "differentiable", "concave"),
    (rf"\[ {TANGENT} \tag{{convexity @}} \]", "", "of the ball"),
    (rf"\[ {DESCENT}, \] where we used @.", "smoothness", "convexity"),
    (rf"Let $f$ be smooth with parameter $@$. By smoothness, \[ {DESCENT} \]", "L", "K"),
    (r"\[ f(x) - f(y) \overset{\text{convexity}}{@} \ip{\nabla f(x)}{x - y} \]", r"\le", r"\ge"),
    (rf"By independence@, {PRODUCT}", "", " of the signs and the data"),
    (r"Let $X_1, \dots, X_n$ be @. \[ \sum_{i=1}^n \E X_i^2 = n \E X_1^2 \]",
     "i.i.d", "independent"),
    (r"Let $X_1, \dots, X_n$ be given, with $\E X_@ = 0$. So \[ \E[2 X_1] = 0 \]", "i", "2"),
    (r"Let $F \subseteq @$. So \[ \sup_{f \in F} A(f) \le \sup_{f \in G} A(f) \]", "G", "H"),
    (r"Let $@$. So \[ \Pr(A) \le \Pr(B) \]", r"A \subset B", r"B \subset A"),
    (r"Let $\ell_t \in [@, 1]^K$. So \[ \ell_t(i)^2 \le \ell_t(i) \]", "0", "-1"),
    (r"Let $A \preceq L I$. So \[ \frac12 (y - x)^T A (y - x) \le @ \|y - x\|^2 \]",
     r"\frac L2", ""),
    (r"Let $M$ be a matrix. \[ \theta - M x = 0 \iff x = @ M^{-1} \theta \]", "", "2"),
    (CODE % r"@ $\bar x = \frac1T \sum_{t=1}^T x_t$" + r"\[ T \bar x = \sum_{t=1}^T x_t \]",
     "Output", r"\IF{done} Test"),
]  # fmt: skip
CUSTOMS = [
    (r"\[ \inf_{x \in C} f(x) @ \inf_x f(x) \]", r"\ge", r"\le"),
    (r"Let $0 \le X \le 1$ and $\E X = \mu$. \[ \E e^{s (X - \mu)} \le e^{s^2 / @} \]", "8", "9"),
    (r"@ \[ \min_x f(x) \le f(x_t) \]", "", "The problem is constrained."),
    (r"\[ -\ln \sum_{i=1}^n e^{-L_i} \le L_{@} \]", "i^*", "n+1"),
    (r"@ \[ \Pr(X \ge t) = \Pr(e^{s X} \ge e^{s t}) \]", "", "Let $s < 0$."),
    (r"@ \[ \Pr(|X| \ge t) = \Pr(X^2 \ge t^2) \]", "", r"Let $t \in \mathbb{R}$."),
    (r"\[ \Pr(X \ge t) \le \inf_{s > 0} e^{@ s t} \E e^{s X} \]", "-", "-2"),
    (r"Let $X \in [a, b]$ and $\E X = 0$. \[ \E e^{s X} \le e^{s^2 (b - a)^2 / @} \]", "8", "9"),
    (r"\[ \prod_{t=1}^T \sqrt{1 - 4 c_t^2} \le \exp(-@ \sum_{t=1}^T c_t^2) \]", "2", "3"),
    (r"@ \[ \sum_{t=0}^\infty \gamma^t = \frac{1}{1 - \gamma} \]", "", r"Let $\gamma > 1$."),
    (
        r"\[ \E \sum_{t=1}^T Y_t = \E \sum_{t=1}^T \E[Y_t \mid @] \]",
        r"\mathcal{F}_{t-1}",
        "Y_t > 0",
    ),
    (r"\[ \E[@ \E[Y \mid X]] = \E[@ Y] \]", "X", "Z"),
    (r"\[ \E_S [L_S(@) - L(@)] = \E_S [L_S(@)] - L(@) \]", "h", r"\hat h"),
    (r"\[ \E_S \E_{h \sim @} f(h, S) = \E_{h \sim @} \E_S f(h, S) \]", "P", "Q"),
    (r"\[ \E_x \E_y [x y] = @ \]", r"\E_y \E_x [x y]", r"\E_x [x] \E_y [y]"),
    (r"\[ \E_{I_t \sim p_t} [\ell_t(I_t)] = \sum_{i=1}^K @_t(i) \ell_t(i) \]", "p", "q"),
    (
        r"Let $i$ be drawn @. \[ \E_i f_i(x) = \frac1n \sum_{i=1}^n f_i(x) \]",
        "uniformly",
        "somehow",
    ),
]

OWN_RISK = r"\[ \E_S [L_S(h) - L(h)] = \E_S [L_S(h)] - L(h) \]"
# The second text takes away what is otherwise presumed.
EXCEPTIONS = [
    (r"\begin{align*} a &= b \\ \text{(@)} &\le b + 1 \end{align*}", "Jensen", "II"),
    (r"\begin{align*} a &= b \\ (\text{Jensen} @) &\le b + 1 \end{align*}", "", "+ 2"),
    (r"\begin{align*} @ &= b \\ \text{(noise)} &\le b + 1 \end{align*}", "a", r"\text{(drift)}"),
    (r"\[ \E[a x y z] = \E[@ z] \]", "y x a", "x a"),
    (rf"@ using convexity, \[ {TANGENT} \]", "Now", "Without"),
    (rf"Let $f$ be @. By convexity, \[ {TANGENT} \]", "continuous", "weakly convex"),
    (rf"Let $g$ be @. By convexity, \[ {TANGENT} \]", "continuous", "convex"),
    (rf"Let $@(x) = g(x) + \|x\|^2$. By smoothness, \[ {DESCENT} \]", "h", "f"),
    (rf"Let $f$ be $@$-Lipschitz. By smoothness, \[ {DESCENT} \]", "G", "L"),
    (rf"Let $X_1, \dots, X_n$ be @. By independence, {PRODUCT}", "given", "pairwise independent"),
    (rf"Let $X_i = Y_i + @$. By independence, {PRODUCT}", "1", "Y_{i-1}"),
    (rf"Let $Y_i$ be independent and $X_i$ be @. So {PRODUCT}", "independent", "positive"),
    (r"Let $X_1, \dots, X_n$ be independent @identically distributed variables. "
     r"\[ \sum_{i=1}^n \E X_i^2 = n \E X_1^2 \]", "", "non-"),
    (r"Let $X_1, \dots, X_n$ be given, with $\E X_i = 0$@. So \[ \E[2 X_1] = 0 \]",
     "", r" for $i \ge 2$"),
    (r"Let $a_i \le c$, $\forall i @$. So \[ \sum_{i=1}^n a_i \le c n \]", "", r"\notin S"),
    (r"For $@ < 1/b$, \[ \Pr(X \ge t) \le e^{-s t} \E e^{s X} \]", "s", "|s|"),
    (r"@ \[ |\mu| / \mu = 1 \]", "", r"Let $\mu = \E X$."),
    (f"We @ $h$. {OWN_RISK}", "have", "train"),
    (r"\[ \E[@ \hat @] = @ \E[\hat @] \]", "u", "Y"),
    (r"Let $y \sim p@$. \[ \E_x \E_y [x y] = \E_y \E_x [x y] \]", "", r"(\cdot \mid x)"),
    (r"\[ \E_{I \sim p} [\ell(I)] = \sum_{i=@}^K p(i) \ell(i) \]", "1", "2"),
    (r"Let $x$ be drawn uniformly. Pick $i$@. \[ \E_i f_i(u) = \frac1n \sum_{i=1}^n f_i(u) \]",
     "", " with probability $p_i$"),
    (r"Let $f_t$ be convex. We see the @ gradient $\nabla_t$. "
     r"\[ f_t(x_t) - f_t(u) \le \ip{\nabla_t}{x_t - u} \]", "true", "noisy"),
    (r"\[ \Pr(\exists h, L(h) > 0) \le \sum_{h \in @} \Pr(L(h) > 0) \]", "H", "C"),
]  # fmt: skip


@pytest.mark.parametrize(("text", "true", "false"), [*NOTATION, *REASONS, *CUSTOMS, *EXCEPTIONS])
def test_it_follows_and_its_neighbour_does_not(assert_only_the_first_follows, text, true, false):
    assert_only_the_first_follows(MACROS + text, true, false)


@pytest.mark.parametrize(
    ("text", "defining", "claiming"),
    [
        (r"@ $f$ convex if \[ f(x + y) \le f(x) + f(y) \]", "We call", "We have made"),
        (r"A map $f$ is @ if \[ f(x + y) \le f(x) + f(y) \]", r"\emph{subadditive}", "subadditive"),
        (r"The update is \[ @ = x^k - g^k \]", "x^{k+1}", "x^2"),
        (r"We have \[ w^t = e^{t \ln @} \]", "a", "w"),
        (r"We call $f$ flat if $a > 0$@ \[ f(a) \le f(0) \]", " and", ", in which case"),
        (r"It is called flat@ if $a > 0$ and \[ f(a) \le f(0) \]", "", ":"),
    ],
)
def test_a_definition_is_told_from_a_claim(steps_of, text, defining, claiming):
    assert steps_of(text, defining)[-1].is_definition
    assert not steps_of(text, claiming)[-1].is_definition


@pytest.mark.parametrize(
    "display",
    [
        r"\[ \arg\min_x (x^2 - 1)^2 = 2 - 1 \]",
        r"\begin{align*} \E X &= \E Y \\ \text{(noise)} &\le \E Y + 1 \end{align*}",
        r"\[ \E[s(2 X + 2 Y)] = 2 \E[s(X + Y)] \]",
    ],
)
def test_a_marked_step_is_not_proved_by_a_guess(tmp_path, display):
    (path := tmp_path / "marked.tex").write_text(f"{MACROS}\n% symbound: assume\n{display}\n")
    assert all(result.status != "proved" for result in symbound.check(path).results)


def test_an_unclosed_bracket_is_named(proofread):
    first, *_ = proofread(r"\begin{align*} a &= 2 (b \\ &= c \\ &\le c + 1 \end{align*}")
    assert (first.status, first.message) == (
        "unread",
        "a bracket on one side of this step is not closed",
    )
