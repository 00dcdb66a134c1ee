"""Steps that would follow if a fact or a notation were taken more widely than it is meant."""

import pytest

E = r"\mathbb{E}"
MATRIX = "Let $A$ be a matrix, and $x$ a vector."
SQUARE = r"\[ 2 \|x\|_A^2 = 2 x^\top A x \]"
LEMMA = r"\begin{{lemma}} {} satisfies \[ R_T \le {} \] \end{{lemma}} \begin{{proof}}\end{{proof}}"
UNSUPPORTED = [
    LEMMA.format("Descent", r"\sqrt{T}") + LEMMA.format("Following", "T")
    + r"By the last lemma, following has \[ R_T \le 2\sqrt{T} \]",
    r"For all $i$ we have $m_i = \mu_i + O(1/\sqrt{n})$. Then \[ m_1 - m_2 = \mu_1 - \mu_2 \]",
    r"Let $W^l$ be the matrix of layer $l$, and $x$ a vector. Then \[ W^2 W^1 x = W^1 W^2 x \]",
    rf"So \[ \underbrace{{{E}[X^2]}}_{{= (1)}} - \underbrace{{({E} X)^2}}_{{= (2)}} \le 0 \]",
    r"\begin{theorem}\label{a} Let $\eta = 1/L$. Then all is well. \end{theorem} \begin{theorem} "
    r"In the setting of Theorem~\ref{a}, with any step size $\eta$, we have \[ \eta L \le 1 \]",
    rf"{MATRIX} Define \[ \|x\|_A := \sqrt{{x^\top A^{{-1}} x}} \] Then {SQUARE}",
    rf"{MATRIX} Throughout, $\|x\|_A = \|Ax\|_2$. Then {SQUARE}",
    rf"{MATRIX} Define $\|x\|_A = x^\top A x$. Then \[ \|2x\|_A = 2 \|x\|_A \]",
    rf"Let $T$ be the stopping time on $\nu$. \[ \sup_\nu {E}[T] \le \inf_\nu {E}[T] \]",
    r"For $T \ge 1$, \[ \tilde{O}(T) + \sqrt T \le O(T) + \tilde O(\sqrt{T}) \]",
    r"Since $\epsilon^3 = c^3$, we get \[ \epsilon = c \] Now define \[ \epsilon = 2c \] "
    r"Then \[ c \le 0 \]",
    r"Once we can show that $x \ge 1$, we are done. We have \[ x^2 \ge x \]",
    r"Let $H$ and $K$ be Hermitian. Then \[ e^{H+K} = e^H e^K \]",
    r"Let $f$ and $g$ be functions. \[ \|f g\|_{\mathcal H} = |f| \, \|g\|_{\mathcal H} \]",
    r"We have \[ \int_{0}^{-1} x^2 d\mu(x) \ge 0 \]",
    r"We have \[ \llbracket n \rrbracket + \llbracket m \rrbracket = \llbracket n+m \rrbracket \]",
]  # fmt: skip


@pytest.mark.parametrize("text", UNSUPPORTED)
def test_it_does_not_follow(proofread, without_slips, text):
    assert proofread(text)[-1].status in ("needs", "unread")


def test_one_case_of_a_later_definition_does_not_hold_everywhere(proofread, without_slips):
    cases = r"g(x) &= x^2 && \text{if } x > 0, \\ g(x) &= -1 && \text{otherwise}"
    text = "We have \\[ g(x) \\ge 0 \\]\nwhere \\begin{{align}} {} \\end{{align}}"
    assert proofread(text.format(cases))[0].status == "needs"
    assert proofread(text.format("g(x) &= x^2"))[0].status == "follows"


def test_the_usual_definition_of_a_weighted_norm_changes_nothing(proofread):
    [step] = proofread(rf"{MATRIX} Write $\|x\|_A = \sqrt{{x^\top A x}}$. Then {SQUARE}")
    assert step.status == "follows"


@pytest.mark.parametrize(
    "text",
    [
        r"\begin{theorem} If convex, \[ f(x_T) - f(u) \le \frac{L R^2}{T} \] \end{theorem}" "\n"
        r"\begin{theorem} With momentum, \[ f(x_T) - f(u) \le \frac{L R^2}{T^2} \] \end{theorem}",
        r"The steps shrink, so \[ \sum_{s=1}^t \eta_s \ge \sum_{s=1}^t \eta_t \]",
    ],
)  # fmt: skip
def test_a_true_step_that_looks_misprinted_is_no_slip(proofread, text):
    assert {step.status for step in proofread(text, timeout=2)} == {"needs"}
