"""A fact ends with its case, its example or its name; and only a definition is called one."""

import pytest

import symbound
from symbound.api.proofread import read_documents

E = r"\mathbb{E}"
ENDED = [
    (r"Let $x = a + 1$. We have $x \le b$. Now let $x = c^2$.", r"c^2 \le b"),
    (r"Let $x = a + 1$. \[ y = 2x \] Now redefine $x := c$.", r"2y = 4c"),
    (r"Let $x$ be a point with $f(x) \le 1$. Now let $x$ be any point.", r"2 f(x) \le 2"),
    (r"Let $u$ be a minimizer of $f$. Now let $u$ be any point.", r"f(u) - f(y) \le 0"),
    (r"Suppose $a > b$. Then $c > d$. This is a contradiction.", r"2a > 2b"),
    (r"Suppose not. Then \[ a > b \] This contradicts our choice.", r"2a > 2b"),
    (r"Case 1: $a \le b$. Then \[ c \le d \] Case 2: the other one.", r"2c \le 2d"),
    (r"\begin{itemize} \item Suppose $a \le b$. Then \[ c \le d \] \item", r"2c \le 2d"),
    (r"\begin{example} Let $a = b^2$. \end{example}", r"2a \ge 0"),
    (r"\begin{remark} Suppose $a \le b$. \end{remark}", r"2a \le 2b"),
    (r"\begin{lemma}\label{l} If $a < b$ then $p < q$. \end{lemma} By \ref{l},", "2p < 2q"),
    (r"We have \[ f(y) = f(x) + g(z) (y - x) \]", r"f(w) - f(x) - g(z) (w - x) = 0"),
    (r"Let $c$ be the cost of item $i$.", r"\sum_{i=1}^n c = n c"),
    (r"The sum is over the support.", r"\sum_i a_i = \sum_{i=1}^n a_i"),
    (r"Let $z$ be a complex number.", r"|z|^2 = z^2"),
    (r"Let $\sigma \in \{-1, 1\}$ and $a \le b$.", r"a/\sigma \le b/\sigma"),
    (r"Let $\hat h \notin H$.", r"L(\hat h) \le \sup_{h \in H} L(h)"),
    (r"Take any norm.", r"\|x\|^2 = \langle x, x \rangle"),
    (r"In the case $a = 1$, take $c = b^2$. In the other case,", r"2c \ge 0"),
    (r"We know the function $g(x) = h(x)$ at some $x$.", "2 g(y) = 2 h(y)"),
    (r"So \[ c \le d \quad \text{(as $n \to \infty$)} \]", r"2c \le 2d"),
    (r"Let $H$ be an event.", rf"{E}[{E}[X \mid H]] = {E}[X]"),
    ("", r"\|x\|^2 = \sum_{i=1}^k x_i^2"),
    ("", r"|e^{i \theta}| = e^{i \theta}"),
    ("", r"\text{min}_x (f(x) + g(x)) = \text{min}_x (g(x)) + \text{min}_x (f(x))"),
    ("", r"\text{min}_x x (a + b) = \text{min}_x x a + \text{min}_x x b"),
    ("", "XY = YX"),
    ("", r"(A + B)^2 = A^2 + 2AB + B^2"),
    ("", r"y \Delta x = x \Delta y"),
    ("", rf"{E}[{E}[X \mid Y > 0]] = {E}[X]"),
    ("", rf"{E}[XY \mid Z] = X {E}[Y \mid Z]"),
    ("", r"\langle g, x \rangle \le \|g\|_* \|x\|_*"),
    ("", r"\arg\min_{x \in D} f(x) = \arg\max_{x \in D} 2 f(x)"),
]  # fmt: skip
TRUE = [
    rf"\sum_{{t=1}}^T {E}[X_t] = \sum_{{t=1}}^T {E}[{E}[X_t \mid F_{{t-1}}]]",
    rf"{E}[XY \mid X] = X {E}[Y \mid X]",
    r"\langle g, x - y \rangle \le \|g\|_* \|x - y\|",
    r"\|A x\| \le \|A\| \|x\|",
    r"\|A - B\|_F^2 = \|A\|_F^2 - 2 \langle A, B \rangle + \|B\|_F^2",
    r"\sum_{e \in S} 2 a(e) = 2 \sum_{e \in S} a(e)",
    r"\arg\min_{x \in D} f(x) + 1 = \arg\max_{x \in D} -2 f(x)",
    r"\sum_{t=1}^T f(x_t) - f(u) = \sum_{t=1}^T (f(x_t) - f(u))",
    r"w^\top x = \sum_{j=1}^d w_j x_j",
    r"\sum_{t=1}^T (\|x_t\|^2 - \|x_{t+1}\|^2) = \|x_1\|^2 - \|x_{T+1}\|^2",
    r"\sup_{\|w\| \le B} \langle w, v \rangle = B \|v\|",
]
DEFINING = [
    (r"Let \[ a = c \] The rest follows by Markov, and taking \[ a = 2c \]", [True, True]),
    (r"Let \[ a = c \] So, taking expectations, \[ a = 2c \]", [True, False]),
    (r"Let \[ g(x) = x^2 \]", [True]),
    (r"Define $g(x) = x^2$. Then \[ g(y) = y^3 \]", [False]),
    (r"Define $g(x) = x^2$. Now redefine \[ g(y) = y^3 \]", [True]),
    (r"Let $x_{t+1} = x_t - g_t$. Then \[ x_{t+1} = x_0 + g_t \]", [False]),
    (r"\[ f(y) = f(x) + c \]", [False]),
    (r"\[ f(k + 1) = f(k) + c \]", [True]),
    (r"\[ \mathrm{tr}(A) = c \]", [False]),
    (r"\[ 2a = b \implies a = b/2 \]", [False, False]),
    (r"So \[ g'(x) = 2x \]", [False]),
    (r"By definition, \[ r = a + a = 2a \]", [False, False]),
    (r"\begin{lemma} Then \[ a \le b \] where \[ a = c^2 \] and \[ b = 2c \]", [False, True, True]),
    (r"The model is \[ y = f(x) = a x \]", [True, True]),
    (r"Define \[ c = \strange{x} \]", [True]),
]


def test_no_step_follows_from_a_fact_that_has_ended(proofread):
    text = "".join(f"\\chapter{{A}} {prose} So \\[ {step} \\]\n" for prose, step in ENDED)
    last = {
        step.line: step.status for step in proofread(text.replace("\\item So", "\\item"), timeout=1)
    }
    assert len(last) == len(ENDED)
    assert not [
        ENDED[line - 1] for line, status in last.items() if status in ("follows", "definition")
    ]


def test_standard_laws_need_no_mention(proofread):
    steps = proofread("".join(f"\\chapter{{A}} So \\[ {step} \\]\n" for step in TRUE), timeout=90)
    assert [TRUE[step.line - 1] for step in steps if step.status == "follows"] == TRUE


def test_a_cited_lemma_gives_its_own_conclusion_outside_its_proof(proofread):
    again = r"By Lemma \ref{l}, \[ p \le q \]"
    lemma = r"\begin{lemma}\label{l} Then $p \le q$. \end{lemma}"
    steps = proofread(rf"{lemma} \begin{{proof}} {again} \end{{proof}} {again}")
    assert [step.status for step in steps] == ["needs", "follows"]


def test_matrices_fail_to_commute_only_from_two_dimensions_on(tmp_path):
    (path := tmp_path / "notes.tex").write_text(
        "% symbound: assume A, B \\text{ are matrices}\n\\[ AB = BA \\]"
    )
    [result] = symbound.check(path).results
    assert result.status == "refuted" and "dim = 1:" not in str(result)


@pytest.mark.parametrize(("text", "expected"), DEFINING)
def test_which_equations_define(tmp_path, text, expected):
    (path := tmp_path / "notes.tex").write_text(text)
    assert [step.is_definition for step in read_documents([path]).steps.values()] == expected
