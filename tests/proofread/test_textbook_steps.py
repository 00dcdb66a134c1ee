"""Steps from the usual proofs of a first course, each beside a false one that looks like it."""

import pytest

MACROS = r"\newcommand{\E}{\mathbb{E}} \newcommand{\ip}[2]{\langle #1, #2 \rangle} "
SIGNS = r"Let $\sigma_1, \dots, \sigma_n$ be independent Rademacher variables."
TOPIC = "We turn to the Rademacher complexity."
UNBIASED = r"Suppose $\E[g_t \mid x_t] = \nabla f(x_t)$."
SUP = r"\sup_{f \in F}"
# The prose, and the step. For `@`, the first text makes it true and the second false.
MEANS = [
    (
        "",
        rf"\E_S \E_{{S'}} {SUP} (f(z_1') - f(z_1)) = \E_{{@}} {SUP} (f(z_1') - f(z_1))",
        "S,S'",
        "S",
    ),
    ("", r"\E_S \E_{S'} [f(z_1) f(@)] = \E_S [f(z_1) \E_{S'} f(z_1')]", "z_1'", "z_1"),
    ("", r"\E_{S,\sigma} [@] = \E_S [@]", "f(z_1)", r"\hat g"),
    ("", rf"\E_S {SUP} \E_{{S'}} f(z_1, z_1') @ \E_S \E_{{S'}} {SUP} f(z_1, z_1')", r"\le", r"\ge"),
    (
        "",
        r"\E_{\sigma_1,\dots,\sigma_@} |\sum_{i=1}^n \sigma_i| = \E_\sigma |\sum_{i=1}^n \sigma_i|",
        "n",
        "m",
    ),
    (TOPIC, r"\E_\sigma \|\sum_{i=1}^n \sigma_i x_i\|^2 = @ \sum_{i=1}^n \|x_i\|^2", "", "2"),
    (f"{TOPIC} @", r"\E_\sigma [\sigma_i^4] = 1", "", r"Let $\sigma_i \sim N(0, 1)$."),
    ("We use the @ complexity.", r"\E_\sigma |\sigma_i| = 1", "Rademacher", "Gaussian"),
    ("", r"\E_S \E_\sigma e^{@} = \E_S e^{\E_\sigma @}", "z_1", "Z"),
    (SIGNS, r"\E [e^{c \sigma_i}] = \frac{e^c + e^{@c}}{2}", "-", ""),
    (UNBIASED, r"\E \ip{g_t}{@} = \E \ip{\nabla f(x_t)}{@}", "x_t - x^*", "x_{t+1}"),
    (UNBIASED, r"\E \ip{g_t}{@} = \E \ip{\nabla f(x_t)}{x_t}", "x_t", "g_t"),
    ("", r"\E X = \E[X \mid A] \Pr(A) + \E[X \mid A^c] \Pr(@)", "A^c", "A"),
    (r"Let $X @ 0$.", r"\E X = \int_0^\infty \Pr(X > t) dt", r"\ge", r"\le"),
    (r"Let $Y \sim N(0, \sigma^2)$.", r"\E e^{tY} = e^{t^2 \sigma^2 @}", "/2", ""),
    (r"@ $Y \sim N(\mu, 1)$.", r"\E (Y - \mu)^2 = 1", "Let", r"Given $\mu$, let"),
    (r"Let $X \sim \mathrm{Bern}(p)$.", r"\E e^{tX} = 1 + p \cdot (e^t @ 1)", "-", "+"),
    (
        r"Let $f$ be convex and $\E \|g\|^2 \le G^2$.",
        r"\E \|g\|^2 - \eta \E \ip{\nabla f(x)}{x - y} \le G^2 @ \eta \E[f(x) - f(y)]",
        "-",
        "+",
    ),
    ("", r"\E_{z \sim D} f(z) - \E_{z @} g(z) = \E_{z \sim D} [f(z) - g(z)]", "", r"\sim Q"),
    ("", r"\sum_{t=1}^T \sum_{a=1}^K c_a \mathbb{1}\{a_t = a\} = @ \sum_{t=1}^T c_{a_t}", "", "2"),
    ("", r"\E \sum_{a=1}^K c_a \mathbb{1}\{A_t = a\} = @ \E c_{A_t}", "", "K"),
]
OTHERS = [
    ("@", r"L(\hat h) \le \sup_{h \in H} L(h)", "", r"Let $\hat h$ be any predictor at all."),
    ("", r"(1 - \mu/L)^k \le e^{@ k \mu/L}", "-", "-2"),
    ("", r"(1 - @)^k \le e^{-k @}", r"\mu/L", r"L/\mu"),
    (
        "Let $P$ be a @ matrix.",
        r"v^\top P v \le \lambda_{\max}(P) \|v\|^2",
        "symmetric",
        "transition",
    ),
    (r"@", r"(1 - \eta \mu)^k \le e^{-k \eta \mu}", "", r"Let $0 < \eta < 9/\mu$."),
    (r"@ Let $a \le b$.", r"B a \le B b", "", r"Let $B \in \mathbb{R}$."),
    ("", r"\Pi_{i=1}^n e^{a_i} = \exp(@_{i=1}^n a_i)", r"\Sigma", r"\Pi"),
    ("", r"\|x - \mathbf{@}\|^2 = \|x\|^2", "0", "1"),
    (r"Let $x \in \mathbb{R}^n$.", r"\mathbf{1}^\top x = \sum_{i=1}^n x_i@", "", "^2"),
    ("", r"8 \eta \delta r = O(\eta \delta@) \cdot r", "", "^2"),
    ("", r"x^\top A x \le \lambda_{\@}(A) \|x\|^2", "max", "min"),
    ("", r"(X^\top X)^{-1} X^\top (X b + u) = b + (X^\top X)^{-1} @ u", r"X^\top", "X"),
    ("", r"x^\top A y = \sum_{i,j} A_{@} x_i y_j", "ij", "ji"),
    ("", r"\ip{f}{g}_{\mathcal{H}} \le \|f\|_{\mathcal{H}} \|g\|_{@}", r"\mathcal{H}", "2"),
    ("", r"\max_i e^{a_i} \le \sum_{i=@}^n e^{a_i}", "1", "2"),
    ("", r"\max_{i \in [n]} a_i @ \frac1\eta \ln \sum_{i=1}^n e^{\eta a_i}", r"\le", r"\ge"),
    (r"Let $a_t = \arg\@_a U_t(a)$.", r"U_t(a_t) \ge U_t(b)", "max", "min"),
    (
        r"Let $x_{t+1} = \arg\min_x (h(x) + \|x - x_t\|^2)$.",
        r"h(x_{t+1}) + @ \|x_{t+1} - x_t\|^2 \le h(x_t)",
        "",
        "2",
    ),
    (
        r"Let $W_t = \sum_{i=1}^n w_t(i)$ and $p_t(i) = w_t(i)/W_t$@ $w_t(i) > 0$.",
        r"\sum_{i=1}^n p_t(i) \cdot (1 + c) = 1 + c",
        ", with",
        " for those $i$ with",
    ),
    (r"Define \[ L(w) = w^2 + @ \] %" + "\nRecall it.\n", "L(w) = w^2 + 1", "1", "2"),
    ("", r"\int_0^1 \ip{\nabla f(x + t(y - x))}{y - x} dt = f(y) @ f(x)", "-", "+"),
    ("", r"g(1) - g(0) = \int_0^@ g'(t) dt", "1", "2"),
    ("@", r"\|\Pi_K(y) - x^*\| \le \|y - x^*\|", "", r"Note that $x^* \notin K$."),
    ("", r"\sup_{\|v\|_2 = 1} \ip{v}{g} = @ \|g\|_2", "", "2"),
    (
        r"Let $x_{t+1} = x_t - g_t$. \subsection{Rate} We look at any point $@$.",
        "x_{t+1} + g_t = x_t",
        "x",
        "x_t",
    ),
    ("", r"\|\frac1n v\|_\infty = \frac1n \|v\|_@", r"\infty", "1"),
    ("", r"\|2 (u - v)\|_1 = @ \|v - u\|_1", "2", ""),
    (
        r"Suppose that $X$ with mean $\mu$ is $1$-sub-Gaussian.",
        r"\E e^{t \cdot (X - \mu)} \le e^{t^2 / @}",
        "2",
        "4",
    ),
    (
        r"\begin{lemma} Let $@ = a + b$. Then all is well. \end{lemma}",
        "2 @ = 2a + 2b",
        r"\bar x",
        "c",
    ),
    ("", r"\E X = \E[\E[X \mid @]]", "p_t", "p_t > 0"),
    (
        r"Suppose \[ \|f\|_{@} \le 1 \] and let $\|g\|_{\mathcal{H}} \le 1$.",
        r"\ip{f}{g}_{\mathcal{H}} \le 1",
        r"\mathcal{H}",
        "2",
    ),
    ("@", r"\int_0^1 f'(t) dt = f(1) - f(0)", "", r"Let $f, f' \in F$."),
    ("Let $a < b$ and $b < c$.", r"a < \dots < @", "c", "a"),
]


@pytest.mark.parametrize(("prose", "step", "true", "false"), [*MEANS, *OTHERS])
def test_it_follows_and_its_neighbour_does_not(judge, step_prover, prose, step, true, false):
    def found(filling, seconds):
        texts = (each.replace("@", filling) for each in (step, MACROS + prose))
        return judge(*texts).proof(step_prover, seconds)

    assert found(true, 15)
    assert not found(false, 1)


CHAIN = r"Let $q > 0$. Then \[ a_{k+1} \le q a_k \le q^2 a_{k-1} \le \dots \le q^{k+1} a_0 \] @."


@pytest.mark.parametrize(
    ("ending", "later"),
    [("as claimed", "follows"), ("for $k = 7$", "needs"), ("in the last round", "needs")],
)
def test_a_chain_unrolls_its_own_first_row(proofread, without_slips, ending, later):
    steps = proofread(CHAIN.replace("@", ending), timeout=30 if later == "follows" else 2)
    assert [step.status for step in steps] == ["needs", later, later]
