"""The status of single steps: what follows, what must not, and what is a slip."""

import pytest

import symbound

E = r"\mathbb{E}"
FOLLOWS = [
    ("", r"\|x+y\|^2 \le 2\|x\|^2 + 2\|y\|^2"),
    ("", r"\langle u, v \rangle \le \|u\|_1 \|v\|_\infty"),
    ("", r"\|x - z\| \le \|x - y\| + \|y - z\|"),
    ("", r"\sum_i a_i - \sum_{(i,j) \in G} b_{ij} \le -\sum_{(i,j) \in G} b_{ij} + \sum_i |a_i|"),
    (r"Let $x_{t+1} = x_t - \eta g_t$.", r"\|x_{s+1} - x_s\|^2 = \eta^2 \|g_s\|^2"),
    ("", r"x^T A^T y = (Ax)^T y"),
    ("", rf"{E}\left[\sum_{{i=1}}^n X_i\right] = \sum_{{i=1}}^n {E}[X_i]"),
    ("", rf"\exp({E} X) \le {E}\, e^X"),
    ("", rf"{E}[X + Y \mid Z] = {E}[X \mid Z] + {E}[Y \mid Z]"),
    ("", r"\Pr(A \cup B) \le \Pr(A) + \Pr(B)"),
    ("", r"\sum_{h \in \mathcal{H}} e^{-n} = |\mathcal{H}| e^{-n}"),
    ("", r"2 \det(A) + \lim_n a_n = \det(A) + \det(A) + \lim_n a_n"),
    (r"Let $x_i \in [0, 1]$.", r"\sum_{i=1}^n x_i \le n"),
    (r"Let $f$ be $L$-Lipschitz.", r"f(w^{(t+1)}) - f(w^{(t)}) \le L \|w^{(t+1)} - w^{(t)}\|"),
    (r"Define $g(x) = x^2 + 1$.", r"g(a + 1) - g(a) = 2a + 1"),
    (r"Let $X$ and $Y$ be independent.", rf"{E}[XY] = {E}[X] {E}[Y]"),
]  # fmt: skip
# Each is true under a careless reading.
NEVER_FOLLOWS = [
    ("", r"E[XY] = Y E X"),
    ("", rf"{E}[XY] = {E}[X] {E}[Y]"),
    ("", rf"{E}[X \mid Y] = {E}[X]"),
    ("", rf"{E}_S[L(\hat h)] = L(\hat h)"),
    ("", rf"{E}[\sigma x] = \sigma {E}[x]"),
    ("", rf"{E}(X - a)^2 = ({E}[X - a])^2"),
    ("", r"f(x + y) = f(y + x) + f(x - x) - f(0) + f x - x f"),
    ("", r"A^T B = B^T A"),
    ("Let $A$ and $B$ be matrices.", r"(A + B)^2 = A^2 + 2AB + B^2"),
    ("% symbound: declare A, B \\text{ are matrices}\n", "AB = BA"),
    ("", r"O(n) - O(n) = 0"),
    ("", r"\sum_{t=1}^T \mathrm{err_t} = T \mathrm{err_t}"),
    ("", r"\|x + y\|^2 + \|x - y\|^2 + \|g\|_* = 2\|x\|^2 + 2\|y\|^2 + \|g\|_*"),
    ("", r"w^{t+1} w^{t-1} = (w^t)^2"),
    (r"We will show that $a \le b + c$.", r"a - c \le b"),
    (r"We get $a \le b$, that is,", r"a \le b"),
    (r"\begin{lemma} We have \[ a \le b. \] \end{lemma} \begin{proof}", r"2a \le 2b"),
    (r"\begin{lemma} For all $a$, $a \le b$. \end{lemma} \begin{proof}", r"2a \le 2b"),
    (r"\begin{lemma} Let $a > 0$. \[ c = a. \] \end{lemma} \begin{proof}", r"2c = 2a"),
    (r"The case $T = 1$ is clear.", r"\sum_{t=1}^T a_t = a_1"),
    (r"Let $h(x) < a$. Let $h(x) > a$.", r"\Pr_{x \sim D}[h(x) = f(x)] = \Pr_{x \sim D}[f(x) = 1]"),
    (r"We have $h(x) = 0$.", r"\sum_{x \in C} h(x) = 0"),
    ("", r"\sum_{i=1}^n L_{\mathcal{D}_i} = n L_{\mathcal{D}_i}"),
    (r"Let $x > y + 1$. Let $y > x$.", r"x + y = 7"),
    (r"On this event $X \le Y$.", rf"{E}[X] \le {E}[Y]"),
]  # fmt: skip
SLIPS = [
    (r"(a+b)^2 = a^2 + ab + b^2", r"\[ (a+b)^2 = a^2 + 2 ab + b^2 \]"),
    (r"\|x-y\|^2 = \|x\|^2 + 2x^T y + \|y\|^2", r"\[ \|x-y\|^2 = \|x\|^2 - 2x^T y + \|y\|^2 \]"),
    (rf"{E}[X^2] \le ({E}[X])^2", rf"\[ {E}[X^2] \ge ({E}[X])^2 \]"),
]  # fmt: skip
NO_SLIPS = [
    r"\eta \left(1 - \frac{L \eta}{2}\right) \|g\|^2 \ge \frac{\eta}{2} \|g\|^2",
    r"f(x) - f(y) \le 2 \|x - y\|",
    r"\sum_{i=1}^n \sigma_i^2 x_i = \sum_{i=1}^n x_i",
    r"\delta^2 \le \delta",
    r"\Pr(X \ge t) \le \exp(-t^2)",
    r"\mathbf{1}\{h(x) \ne y\} = \frac{1 - y h(x)}{2}",
    r"\sum_{i=0}^d \binom{m}{i} \le \left(\frac{em}{d}\right)^d",
]


@pytest.mark.parametrize(("prose", "step"), FOLLOWS)
def test_follows(proofread, prose, step):
    [found] = proofread(rf"{prose} Then \[ {step} \]")
    assert found.status == "follows" and found.reading


@pytest.mark.parametrize(("prose", "step"), NEVER_FOLLOWS)
def test_nothing_follows_from_a_misreading_or_from_itself(proofread, prose, step):
    assert proofread(rf"{prose} Then \[ {step} \]")[-1].status != "follows"


@pytest.mark.parametrize(("step", "fix"), SLIPS)
def test_a_slip_comes_with_its_fix(proofread, step, fix):
    [found] = proofread(f"We have\n\\[ {step} \\]")
    assert (found.status, found.line, found.fix) == ("slip", 2, fix)


@pytest.mark.parametrize("step", NO_SLIPS)
def test_a_missing_fact_is_no_slip(proofread, step):
    [found] = proofread(rf"We have \[ {step} \]")
    assert found.status == "needs" and found.message


def test_a_definition_is_used_and_listed(proofread):
    first, second = proofread(r"\[ r := a + b \] so \[ r^2 - b^2 = a^2 + 2ab \]")
    assert (first.status, second.status) == ("definition", "follows")
    assert second.assuming == ["r = a + b"]


def test_a_step_that_rests_on_a_slip_does_not_follow(proofread):
    text = "We have\n\\[ (a+b)^2 = a^2 + ab + b^2 \\]\nHence \\[ (a+b)^2 - ab = a^2 + b^2 \\]"
    assert "follows" not in [step.status for step in proofread(text)]


def test_a_strange_symbol_costs_only_its_own_steps(proofread):
    steps = proofread(r"\begin{align} \strange x &= 2a \\ &= a + a \\ &\approx b \end{align}")
    assert [step.status for step in steps] == ["unread", "follows", "unread"]
    assert r"\strange" in steps[0].message


@pytest.mark.parametrize(
    ("claim", "given", "status"),
    [
        ("x^T y = y^T x", [], "proved"),
        (r"\|x - y\|^2 = \|x\|^2 - \|y\|^2", [], "refuted"),
        (rf"{E}[2X + Y] \le 3", [rf"{E}[X] \le 1", rf"{E}[Y] \le 1"], "proved"),
    ],
)
def test_prove_reads_the_wider_notation(claim, given, status):
    assert symbound.prove(claim, given, latex=True).status == status


@pytest.mark.parametrize("claim", ["E[XY] = Y E X", r"\sin(x) \le 1", r"x \le 1/2m", "a(b+c) = 1"])
def test_prove_refuses_what_it_would_have_to_guess(claim):
    with pytest.raises(symbound.InputError):
        symbound.prove(claim, latex=True)


@pytest.mark.parametrize(
    ("assumed", "step", "statuses"),
    [
        (r"f(h) \le 1 \text{ for all } h, g(a) \le f(a)", r"g(a) \le 1", ["proved"]),
        ("", rf"\mathrm{{Var}}(X + b) = {E}[(X - {E} X)^2]", []),
        (r"f \text{ is increasing}, a \le b", r"f(a) \le f(b)", []),
        (r"X \sim N(0, 1)", rf"{E}[X] = 0", []),
        ("", r"\operatorname{sgn}(x) \le 1", []),
        ("", r"r &:= \|x\| \\ r^2 &= \langle x, x \rangle", ["proved"]),
    ],
)
def test_check_refutes_nothing_that_it_has_not_understood(tmp_path, assumed, step, statuses):
    path = tmp_path / "notes.tex"
    path.write_text(f"% symbound: assume {assumed}\n\\begin{{align}} {step} \\end{{align}}")
    assert [result.status for result in symbound.check(path).results] == statuses
