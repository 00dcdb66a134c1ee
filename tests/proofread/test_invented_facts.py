"""No step rests on a fact that the prose or a marker does not state."""

import symbound

FALSE_IN_PROSE = [
    r"Let $x_i \ge 0$ for some $i$. \[ \sum_{i=1}^n x_i \ge 0 \]",
    r"We have $f(x) \le 1$ for all $x$ in the unit ball. \[ f(100) \le 1 \]",
    r"Suppose $f(x) \le 1$ for all sufficiently large $x$. \[ f(0) \le 1 \]",
    r"Suppose that $f$ is neither convex nor concave. \[ f\left(\frac{a+b}{2}\right) \le "
    r"\frac{f(a)+f(b)}{2} \]",
    r"Suppose that $f$ is nonconcave and $0 \le w \le 1$. \[ f(w u + (1-w) v) \ge w f(u) + "
    r"(1-w) f(v) \]",
    r"Let $Y$ be a non-constant function of $X$. \[ \mathbb{E}[XY] = Y \mathbb{E}[X] \]",
    r"Let $h \in H$ be the minimiser, so $L(h) \le \epsilon$. \[ \sup_{h \in H} L(h) \le "
    r"\epsilon \]",
    r"We show that \[ a \le b \label{g} \] By \eqref{g}, \[ a - 1 \le b \]",
    r"Let $A$ and $B$ be $n \times n$ matrices. \[ AB = BA \]",
    r"\[ \mathbb{E}[\epsilon X] = \epsilon \mathbb{E}[X] \] where $\epsilon$ is Gaussian.",
    r"Let $f$ be a weakly convex function. \[ f(y) \ge f(x) + \langle \nabla f(x), y - x "
    r"\rangle \]",
    r"Let $f$ be log-convex and $g$ be quasiconcave. \[ g(w u + (1-w) v) \ge w g(u) + (1-w) "
    r"g(v) \] where $0 \le w \le 1$.",
    r"The inequality $a \le b$ is false. Hence \[ a - 1 \le b \]",
    r"The bound $a \le b$ does not hold. Hence \[ a - 1 \le b \]",
    r"We never have $a \le b$. Hence \[ a - 1 \le b \]",
    r"Suppose for contradiction that $a \le b$. This is absurd. Hence \[ a - 1 \le b \]",
    r"If $a \le b$ we are done, and otherwise \[ a - 1 \le b \]",
    r"If $X$ and $Y$ are independent, the claim is easy. In general, \[ \mathbb{E}[XY] = "
    r"\mathbb{E}[X] \mathbb{E}[Y] \]",
    r"\begin{lemma} Let $x > 0$. Then $x^3 > 0$. \end{lemma} \begin{proof} Clear. \end{proof} "
    r"\begin{lemma} Let $x \in \mathbb{R}$. Then \[ \sqrt{x^2} = x \] \end{lemma}",
    r"\begin{lemma} Let $a \le b$. Then $a < b+1$. \end{lemma} For arbitrary reals $a$ and "
    r"$b$, \[ \max(a,b) = b \]",
    r"We have \[ \mathbb{E}[a X] = a \mathbb{E}[X] \] where $a$ is a Rademacher variable.",
    r"Let $N$ be Poisson with mean $\lambda$. Then \[ \mathbb{E}[N X] = N \mathbb{E}[X] \]",
    r"Let $T$ be a stopping time. Then \[ \mathbb{E}\left[\sum_{t=1}^T X_t\right] = "
    r"\sum_{t=1}^T \mathbb{E}[X_t] \]",
    r"Let $X$ and $Y$ be independent. Now let $X$ and $Y$ be arbitrary random variables. \[ "
    r"\mathbb{E}[XY] = \mathbb{E}[X] \mathbb{E}[Y] \]",
    r"Let $h$ be the minimiser, so $L(h) \le c$. \[ \sup_{h \in H} L(h) \le c \]",
]
FALSE_BY_MARKER = [
    (r"\forall x \ge 1, f(x) \ge 1", r"f(0) \ge 1"),
    (r"f(x) \ge 1 \forall x \ge 1", r"f(0) \ge 1"),
    (r"\forall x \in S, f(x) \ge 1", r"f(y) \ge 1"),
    (r"\forall i \le n, a_i \ge 0", r"a_{n+1} \ge 0"),
    (r"f(x) \ge 0 \text{ for all } x \in \mathbb{R}_+", r"f(-1) \ge 0"),
    (r"f(n) \ge 0 \text{ for all } n \in \mathbb{N}", r"f(-1) \ge 0"),
    (r"f(x) \ge 1 \text{ for all } x \text{ such that } x \ge 1", r"f(0) \ge 1"),
    (r"\text{not } a_1 \le 0", r"a_1 \le 1"),
    (r"a_1 \le 0 \text{ if } b_1 > 0", r"a_1 \le 1"),
    (r"x_i \ge 0 \text{ for some } i", r"\sum_{i=1}^n x_i \ge 0"),
    (r"X \le t \text{ with probability } 1/2", r"\mathbb{E}[X] \le t"),
    (r"x \text{ is non-positive}", r"\|v\| x \ge 0"),
    (r"X, Y \text{ are non-independent}", r"\mathbb{E}[XY] = \mathbb{E}[X]\mathbb{E}[Y]"),
    (r"h \in H, L(h) \le \epsilon", r"\sup_{h \in H} L(h) \le \epsilon"),
    (r"a_t \le 1 \text{ for } t \ge 2", r"\sum_{t=1}^T a_t \le T"),
    (r"\forall x, f(x) \ge 1", r"f(x) + x \ge 2"),
    (r"f(n) \ge 0 \text{ for all } n \in \mathbb{N}", r"f(1/2) \ge 0"),
]
TRUE_BY_MARKER = [
    (r"\forall x \ge 1, f(x) \ge 1", r"f(2) \ge 1"),
    (r"\forall x, f(x) \ge 1", r"f(0) \ge 1"),
    (r"f(x) \ge 0 \text{ for all } x \in \mathbb{R}_+", r"f(1) \ge 0"),
    (r"a_t \le 1 \text{ for } t \ge 1", r"\sum_{t=1}^T a_t \le \sum_{t=1}^T 1"),
]


def proved(tmp_path, cases):
    """The cases that `check` proves."""
    path = tmp_path / "marked.tex"
    path.write_text("".join(f"% symbound: assume {fact}\n\\[ {step} \\]\n" for fact, step in cases))
    results = symbound.check(path).results
    return [cases[int(r.name.split()[1]) // 2 - 1] for r in results if r.status == "proved"]


def test_no_false_step_follows_from_the_prose(proofread):
    steps = proofread("".join(f"\\chapter{{A}} {case}\n" for case in FALSE_IN_PROSE), timeout=1)
    assert len(steps) >= len(FALSE_IN_PROSE)
    found = [FALSE_IN_PROSE[step.line - 1] for step in steps if step.status == "follows"]
    assert not found


def test_no_false_step_is_proved_from_a_marker(tmp_path):
    assert not proved(tmp_path, FALSE_BY_MARKER)


def test_a_fact_is_used_where_its_guard_holds(tmp_path):
    assert proved(tmp_path, TRUE_BY_MARKER) == TRUE_BY_MARKER


def test_the_hypotheses_of_a_lemma_hold_in_its_proof(proofread):
    lemma = r"\begin{lemma} Let $a \le b$. \end{lemma} We turn to it. \begin{proof}"
    assert [step.status for step in proofread(lemma + r"\[ \max(a,b) = b \]")] == ["follows"]


def test_a_true_step_about_a_name_described_in_words_is_no_slip(proofread):
    steps = proofread(
        r"Let $x$ be negative. \[ |x| = -x \] "
        r"Let $X$ be Bernoulli. \[ \mathbb{E}[X^2] = \mathbb{E}[X] \]"
    )
    assert [step.status for step in steps] == ["follows", "needs"]
