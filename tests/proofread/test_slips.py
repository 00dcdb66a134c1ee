"""Which false steps are slips, with what fix, and what is only noted as mistyped."""

import pytest

import symbound
from symbound.api.proofread import read_documents
from symbound.checker.proofreading.faults.misprints import misprints
from symbound.checker.proofreading.step_prover import StepProver

DESCRIBED = "Let $u$ be the output of the oracle."
FIXES = [
    ("", r"\mathbb{E}[(X - \mathbb{E} X)^2] + (\mathbb{E} X)^2 = \mathbb{E}[X%s", "]^2", "^2]"),
    (r"Let $x^{k+1} = x^k - g^k$.", r"\|x^{k+1} - x^k\|^2 = %s\|g^k\|^2", "2", ""),
    (DESCRIBED, r"(u - v)^2 = u^2 %s 2uv + v^2", "+", "-"),
    ("", r"a_1 + \sum_{i=%s}^{n-1} a_i + a_n = \sum_{i=1}^n a_i", "1", "2"),
    ("", r"(a_k + b)^2 = a_k^2 + 2 b a%s + b^2", "_{k+1}", "_{k}"),
    ("", r"(a + b)^2 = a^2 + b^2 + 2 b %s", "b", "a"),
    ("", r"\sum_{i=1}^k m a = %sk a", "", "m "),
    (r"Suppose that $g(u) \le c^2 / 2$.", r"3 + g(u) \le 3 + c^2 / %s", "4", "2"),
    ("Let $f$ be convex.", r"f(x) - f(x^*) \le \nabla f(x)^\top (x - %s)", "q^*", "x^*"),
    ("", r"\max_{i \in I} (a_i + b_i) %s \max_{i \in I} a_i + \max_{i \in I} b_i", "=", r"\le"),
    ("", r"(a - b)^2 + (a + b)^2 = %s", "a^2 + b^2", "2 a^2 + 2 b^2"),
    ("", r"\ln(k e^{c m}) / c = m + %s \ln k", "c", r"\frac{1}{c}"),
    ("", r"\sum_{i=1}^n (a_i + c) = \sum_{i=1}^n a_i + %sc", "", "n "),
    ("Let $a, b > 0$.", r"\sqrt{a + b} \stackrel{(i)}{%s} \sqrt{a}", r"\le", r"\ge"),
    ("Let $a > 0$.", r"\frac{a^2 + a}{a + 1} + b = %s + b", r"\sqrt{a}", "(a)"),
    (r"Let $n \ge 1$.", r"\frac{3}{\sqrt{n}} = O(%s)", "1/n", r"1/\sqrt{n}"),
    ("Let $n > 0$.", r"\frac{a \sqrt{n}}{n} + a = \frac a%s + a", " n", r" {\sqrt{n}}"),
    ("", r"\frac{d}{dx} (x - a)^2 = %s", "x - a", "2 x - 2 a"),
    ("Let $X$ be a matrix.", r"\nabla_w \|X w - y\|^2 = %sX^\top (X w - y)", "", "2 "),
    (r"Let $|s| \le c |u - v|$.", r"s^2 \le c%s (u - v)^2", "", "^2"),
    ("", r"p - \eta p q = p (1 - %sq)", "", r"\eta "),
    ("", r"\|u\|^2 + \|v\|^2 \ge \|u\|%s", "", "^2"),
    ("", r"a^2 - 2 a b + b^2 = |a - b|%s", "", "^2"),
    ("Let $a = c b$.", r"0 = a - %sc b", "2", ""),
    (
        "",
        r"\mathbb{E}[X - \mathbb{E}[Y]] + 2 \mathbb{E}[Y] = \mathbb{E}[X %s \mathbb{E}[Y]]",
        "-",
        "+",
    ),
    ("Let $g$ be convex. Take $u, v, w$.", r"g(u) \ge g(w) + \nabla g(w)^\top (%s - w)", "v", "u"),
    ("", r"a_t b_t + a_{t-1} b_t = (a_t + a%s) b_t", "_{t-2}", "_{t-1}"),
]
TRUE_BY_A_FACT = [
    ("", r"\min_{p \in A} \max_{q \in B} f(p, q) \le \max_{q \in B} \min_{p \in A} f(p, q)"),
    (
        "The first step is a full one.",
        r"(1 - \eta) (g(u_t) - g(u^*)) + c = (1 - 1) (g(u_t) - g(u^*)) + c",
    ),
    (r"Let $c > 0$, and let $y$ be nearly optimal.", r"g(x) \le g(y) + c"),
    (r"Let $c > 0$. The points are close.", r"-c \le g(x) - g(y)"),
    ("Roughly,", r"\frac{1}{3} + \frac{1}{7} = 0.48"),
    ("", r"T_0 + \frac{2}{T} (T - T_0) \le T_0 + 2"),
    ("", r"\mathbb{E}[\langle a, X \rangle] = \langle a, \theta \rangle"),
    (
        r"Let $X$ be a matrix, and $v$ a vector.",
        r"(X^T X + cI)^{-1} X^T X v - v = (X^T X + cI)^{-1} (X^T X + cI - cI) v - v",
    ),
    ("Let $s$ be a random sign.", r"s^3 (a + b) = s a + s b"),
    ("", r"\mathbb{E}[e^{Z}] + \mathbb{E}[e^{-Z}] = 2 \mathbb{E}[e^{Z}]"),
    ("Let $u$ be a unit vector.", r"\|c u\|^2 = c^2 \|u\|"),
    ("Let $w_0 = 0$.", r"\sum_{t=1}^T w_{t-1} = \sum_{t=1}^{T-1} w_t"),
    ("Suppose, for a contradiction, that", r"a^2 + b^2 < 2 a b"),
    ("", r"TV(p, q) \le \sqrt{TV(p, q)^2}"),
    ("The cross term is negative.", r"\|x + y\|^2 \le \|x\|^2 + \|y\|^2"),
    ("Both are attained at one index.", r"\max_i (a_i + b_i) = \max_i a_i + \max_i b_i"),
    ("At most one of them happens.", r"\Pr(A \cup B) = \Pr(A) + \Pr(B)"),
    ("The noise averages out.", r"\mathbb{E}[X^2] - \mathbb{E}[X]^2 = \mathbb{E}[X^2]"),
    ("The radius is small.", r"r + 2 r^2 = O(r)"),
    ("The radius is small.", r"2 r^2 \lesssim r"),
    (r"Let $n \ge 4$.", r"\frac{200}{n} = O(\frac{1}{n})"),
    ("They point apart.", r"\|x\|^2 + 2 \langle x, y \rangle + \|y\|^2 \le \|x\|^2 + \|y\|^2"),
    ("Let $f_0$ vanish.", r"|f_0(z)| + c \le c"),
    ("Let $x$ be orthogonal to $y$.", r"\|x + y\|^2 = \|x\|^2 + \|y\|^2"),
    ("Let $M$ be a matrix that fixes $y$.", r"\frac{y^\top M y}{y^\top y} = 1"),
]
NOTED = [
    (r"\sum_{t=1}^T r_t \le B \sqrt{t}", "`t` is the index of a sum"),
    (r"\sum_{j=1}^m a_j \le \sum_{i=1}^m b_j", r"`\sum` runs over `i`, but its term has `j`"),
    (r"c \le \sup_{g \in G} R(\hat g)", r"`\sup` runs over `g`, but its term has `\hat g`"),
    (r"\|y - y\| \le r", "`y` is subtracted from itself"),
    (r"\rho + \rho^2 \le 2 p", r"`p` is not used around here, while `\rho` is"),
    (r"\sum_i c_i u_i \le \sum_i c^2", "`c` is not used around here, while `c_i` is"),
    (r"g(W) + 1 \le 2 g(w) + 1", "`W` is not used around here, while `w` is"),
    (r"a_i b_i \le c_i + a_j", "the index `j` is used nowhere else"),
    (r"-a b^2 = c b^2 = -q", "the rows before and after this one have a minus sign"),
    (r"a + 2 \|u - v\| \le b + 2 \|u + v\| \le c + 2 \|u - v\|", "a term is the same"),
    ("r = \\sqrt{a + b} + c \\]\n\n\nSo \\[ r = a + b + c", "line 2 says the same, but for a root"),
    (r"r \le \sum_{j=1}^m d^{(i)}", r"`\sum` runs over `j`, but its term has `i`"),
    ("R_S + R_S^2 \\le 1 \\]\n\nSo \\[ c \\le R_s", "the index `s` is used nowhere else"),
    (r"a \le b \] " + r"$a$, " * 30 + r"\[ a \le \frac{b}{r}", "`r` stands in no other formula"),
]
CUSTOMARY = [
    r"\sum_{i=1}^n (h(x_i) - h(x_i')) \le h(x_i) - h(x_i')",
    r"D(p, q) = \sum_{i=1}^n p_i \ln \frac{p_i}{q_i}",
    r"\sum_{i \ge 1} \sum_{j=1}^i q^i = \sum_{j \ge 1} \sum_{i \ge j} q^i",
    r"\sum_{i \in V, z_i < 0} d_i \le \sum_{i \in V} d_i",
    r"L(w) + 1 = \mathbb{E}[l(w) + 1]",
    r"q_i = \frac{w_i}{\sum_{i=1}^n w_i}",
    r"\sum_{i=1}^n \mathbb{E}[X_i] = n \mathbb{E}[X_i]",
    r"\mathbb{E}_{z_i}[\sum_{i=1}^n z_i] \le c",
    r"\sum_{i=1}^n \sum_{j=1}^n a_j = n \sum_{j=1}^n a_j",
    r"a = a + b - b",
    r"(\sum u_i)^2 \le n \sum_{i=1}^n u_i^2",
    r"r = c (v - v) = 0",
    r"r \le d(u_i, u_j)",
    r"r \le (1 - 1/\kappa)^{k}",
    r"\sum_i w_i^2 \le 2 \|w\|^2",
    r"-\ln a = \ln \frac{1}{a} = -b",
    r"-c (a - b) = c (b - a) = -d",
    r"F(x_t) - \min_x F(x) \le r",
    r"F(u_t) + c \le F(u_{t+1}) + d \le F(u_t) + e",
    r"\epsilon + \epsilon^2 \le 2 \varepsilon",
    r"\kappa + \kappa^2 \le c_{\text{large k}}",
]


@pytest.mark.parametrize(("prose", "step", "wrong", "right"), FIXES)
def test_a_slip_is_fixed_in_the_authors_latex(proofread, prose, step, wrong, right):
    [found] = proofread(f"{prose} Then \\[\n{step % wrong}\n\\]")
    assert (found.status, found.fix) == ("slip", step % right) and found.witness


@pytest.mark.parametrize(("prose", "step"), TRUE_BY_A_FACT)
def test_a_step_that_the_prose_explains_is_no_slip(proofread, prose, step):
    assert proofread(rf"{prose} Then \[ {step} \]", timeout=2)[0].status != "slip"


@pytest.mark.parametrize(
    ("before", "after", "is_slip"),
    [
        ("Hence", "", True),
        ("On the other hand,", "", True),
        ("In the other direction,", "", False),
        ("For the negative class,", "", False),
        ("Hence", "which is a contradiction.", False),
        ("Hence", "Solving for $u$ ends the proof.", False),
    ],
)
def test_another_case_or_a_line_to_refute_is_no_slip(proofread, before, after, is_slip):
    text = f"We have \\[ u - v = a + b c. \\]\n\n\n{before} \\[ u - v = a - b c \\] {after}"
    assert (proofread(text)[-1].status == "slip") == is_slip


def test_what_is_yet_to_be_shown_is_a_slip_if_it_is_nearly_an_identity(proofread):
    [step] = proofread("We will show that \\[\n(a - b)^2 = a^2 - 2ab - b^2\n\\]")
    assert step.fix == "(a - b)^2 = a^2 - 2ab + b^2"


def test_a_row_after_an_arrow_is_asserted_while_solving(proofread):
    text = r"Let $n, r > 0$. Solving for $r$, \[ 2 n r \ge c \implies r \ge \frac{c}{n} \]"
    assert [step.status for step in proofread(text)] == ["needs", "slip"]


def test_sides_that_are_never_equal_are_a_slip_in_a_chain(proofread):
    chain = r"Then \[ 2 (x + c) = 2 x + 2 c = 2 x \]"
    assert proofread(f"Let $c > 0$. {chain}")[-1].status == "slip"
    assert proofread(f"Let $c \\ge 0$. {chain}")[-1].status == "needs"


def test_a_bound_for_every_member_is_used_under_a_sum_over_them(proofread):
    text = r"""Let $H$ be finite, with $a(h) \le c$ for all $h \in H$. Then
    \[ \sum_{h \in H} a(h) \le c |H| \]"""
    assert proofread(text)[-1].status == "follows"


def test_an_edit_that_is_not_proved_is_no_fix(proofread, monkeypatch):
    monkeypatch.setattr(StepProver, "prove", lambda *arguments, **options: None)
    [equation] = proofread(r"Then \[ (a + b)^2 = a^2 + 4ab + b^2 \]")
    assert (equation.status, equation.fix) == ("slip", None)
    assert "with no proof" in equation.message and "a^2 + 2ab + b^2" in equation.message
    [inequality] = proofread(r"Then \[ 4ab \le a^2 + b^2 \]")
    assert inequality.status == "needs"
    [reversed_bound] = proofread(r"Then \[ 2ab \ge a^2 + b^2 \]")
    assert (reversed_bound.status, reversed_bound.fix) == ("slip", None)


def noted(tmp_path, step):
    path = tmp_path / "notes.tex"
    path.write_text(f"Then\n\\[ {step} \\]")
    documents = read_documents([path])
    found = misprints([*documents.steps.values()], documents.usage)
    return [each.reason for each in found.values() if not each.is_faint]


@pytest.mark.parametrize(("step", "words"), NOTED)
def test_a_misprint_is_noted(tmp_path, step, words):
    [message] = noted(tmp_path, step)
    assert message.startswith(words)


@pytest.mark.parametrize("step", CUSTOMARY)
def test_a_customary_abuse_is_not(tmp_path, step):
    assert noted(tmp_path, step) == []


def test_a_misprint_in_a_false_step_is_a_slip_though_its_mended_form_takes_a_fact(proofread):
    [step] = proofread(r"Then \[ \rho + \rho^2 \le 2 p \]", timeout=2)
    assert (step.status, step.fix) == ("slip", None) and step.witness
    assert r"not proved, but perhaps: `Then \[ \rho + \rho^2 \le 2 \rho \]`" in step.message


def test_a_misprint_in_a_definition_is_only_a_note(tmp_path):
    noted(tmp_path, r"q := \sum_{i=1}^m b_j")
    report = symbound.proofread(tmp_path / "notes.tex", cache=False)
    assert report and f"note: {tmp_path / 'notes.tex'}:2: `\\sum` runs over" in str(report)


@pytest.mark.parametrize("prose", ["Take $u$ and the convex $f$7.", "Take the convex §7."])
def test_a_digit_in_the_prose_is_no_formula(tmp_path, prose):
    assert noted(tmp_path, rf"a = b \] {prose} \[ b = c") == []


@pytest.mark.parametrize(
    ("text", "written", "meant"),
    [
        (r"Let $t > 0$. \[ \Pr(|X| \ge t) \le \frac{\mathbb{E}[X^2]}{@} \]", "t", "t^2"),
        (r"Let $a, b > 0$. \[ \min_{\eta > 0} (a / \eta + b \eta) = @\sqrt{a b} \]", "", "2 "),
        (r"Let $c > 0$. \[ \int_0^\infty t e^{-c t} dt = \frac1@ \]", "c", "{c^2}"),
    ],
)
def test_a_tail_bound_or_an_optimum_that_has_lost_a_factor(proofread, text, written, meant):
    [step] = proofread(text.replace("@", written))
    assert (step.status, step.fix) == ("slip", text.replace("@", meant))
