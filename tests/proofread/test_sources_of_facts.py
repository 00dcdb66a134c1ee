"""Each place that a fact is taken from, beside a near neighbour that must give none."""

import pytest

from symbound.checker.proofreading.judging import StepJudge
from symbound.support.errors import InputError

E = r"\mathbb{E}"
TWICE = r"\[ 2a \le 2b \]"
TANGENT = r"\[ f(x) - f(y) \le \langle \nabla f(x), x - y \rangle \]"
SMOOTH = r"\[ f(y) \le f(x) + \langle \nabla f(x), y - x \rangle + \frac{L}{2} \|y - x\|^2 \]"
EXPANDED = r"\[ \|x + y\|^2 = \|x\|^2 + 2 \langle x, y \rangle + \|y\|^2 \]"
ANY_NORM = r"Let $\|\cdot\|$ be any norm."
GIVEN = r"\begin{lemma}\label{l} Let $f$ be convex and $a \le b$. \end{lemma} \begin{lemma}"
PROOF = r"\end{lemma} \begin{proof} So"
PROVED = r"\begin{lemma} We have $a \le b$. \end{lemma} \begin{proof} Clear. \end{proof}"
LOOP = r"\begin{algorithm} \For{$t \ge 0$}{ $x_{t+1} \gets x_t - g_t$\; @ } \end{algorithm}"
MOVED = r"So \[ 2 x_{t+1} = 2 x_t - 2 g_t \]"
ON_A = r"\begin{lemma}\label{l} Let $a$ be a small gain. Then $a \le b$. \end{lemma}"
ON_A += r"\begin{proof} Clear. \end{proof}"
AT_X = r"\begin{lemma}\label{l} @ Then \[ f(x) \le g(x) + c \] \end{lemma} \begin{proof} Clear."
AT_X += r"\end{proof} Let $z \in S$. By Lemma \ref{l}, \[ f(z) - g(z) \le c \]"
# A text with a gap; what fills it so that the last step follows; and so that it does not.
SOURCES = [
    (rf"Assume that the function $f$ is @. So {TANGENT}", "convex", "not convex"),
    (rf"Take a function $f$ that is @. So {TANGENT}", "convex", "concave"),
    (rf"Consider a convex and @ function $f$. So {SMOOTH}", "$L$-smooth", "differentiable"),
    (rf"Suppose $f$ is differentiable, @ convex. So {TANGENT}", "and", "$g$ is"),
    (r"Here $@$ is a weight, $b$ is positive. So \[ |a| + |b| = a + b \]", "a > 0", "a"),
    (rf"By the convexity of $@$, {TANGENT}", "f", "g"),
    (r"Suppose $f$ attains its @ at $z$. So \[ f(y) - f(z) \ge 0 \]", "minimum", "maximum"),
    (rf"Let $f$ be $L$-smooth. \section{{B}} By @, {SMOOTH}", "smoothness", "smoothness of cos"),
    (r"Define \[ z_t = z_{t-1} - g_t \tag{$t \ge 1$} \] \subsection{A} So \[ @ \]",
     "2 z_{t+1} = 2 z_t - 2 g_{t+1}", "2 z_{t-1} = 2 z_{t-2} - 2 g_{t-1}"),
    (r"For $t = 1, \dots, T$, let \[ r_t = 2 a_t \] So \[ \sum_{t=@}^T r_t = 2 \sum_{t=@}^T a_t \]",
     "1", "0"),
    (r"We have \[ 0 \le p \le q + r \le s \] So \[ 2p @ 2q + 2r \]", r"\le", "="),
    (r"Note that $p = q + r @ 0$. So \[ c + p = c \]", "=", r"\le"),
    (r"Let $\sup_{h \in H} |L(h)| \le c$ and $g \in @$. So \[ L(g) \le c \]", "H", "G"),
    (r"Let $g \in H$ and $\sup_{h \in H} L(h) @ c$. So \[ L(g) \le c \]", "=", r"\ge"),
    (r"So \[ \underbrace{a - b}_{@} + c \le c \]", r"\le 0", "0"),
    (r"So \[ \underbrace{a - b}_{@} + c = D + c \]", "=: D", r"\le D"),
    (rf"{GIVEN} @ Lemma \ref{{l}}. {PROOF} {TWICE}",
     "Assume the conditions of", "Let $f$ be as in"),
    (rf"{GIVEN} Let $f$ be as in Lemma \ref{{l}}@. {PROOF} {TANGENT}", "", ", but not convex"),
    (rf"{PROVED} @ By the previous lemma, {TWICE}", "", r"\section{B}"),
    (rf"@ that \[ a \le b \] So {TWICE}", "One can show", "We will show"),
    (r"Let $a \le B$ for some constant $B @$. So \[ B^3 > 0 \]", "> 0", "> 0$ or $B < 0"),
    (rf"In the first case, $a \le b$. @ {TWICE}", "Then", "In the second case,"),
    (r"Let $d = a + b$@. So \[ 2d = 2a + 2b \]", ", as we need not divide", " or $d = 0$"),
    (r"So \[ (1 - @)^m \le \exp(-@ m) \]", r"\epsilon", "x"),
    (r"So \[ \frac{@+1}{@+2} \le \frac{@+2}{@+3} \]", "t", "x"),
    (r"We know that $@ = 0$. So \[ \sum_{i=1}^d @ = 0 \]", f"{E}[u_i]", "h(u_i)"),
    (r"\begin{lemma} Let $n$ be an integer. \end{lemma} @ So \[ n^2 \ge n \]",
     r"\begin{proof}", ""),
    (rf"\begin{{lemma}} Let $Z$ be a constant. \end{{lemma}} @ So \[ {E}[Z X] = Z {E}[X] \]",
     r"\begin{proof}", r"\begin{proof} Clear. \end{proof}"),
    (rf"Suppose $a \le b$. @, {TWICE}", "In the first case", "Otherwise"),
    (rf"In the first case we are done. In the next case, let $a = b$. @, {TWICE}",
     "So", "In either case"),
    (r"@ $s = t$. So \[ 2 x_s = 2 x_t \]", "We have", "Sum up to"),
    (r"Lemma 3 (Sums) Let $c > 0$, then $@$ is convex. So \[ 2 g(y) = 2 y^2 \]",
     "g(x) = x^2", r"g(y) \le y^2"),
    (rf"Lemma 3 (Sums) @ $a \le b$. So {TWICE}", "Let", "Let $c > 0$, then"),
    (rf"It is @ norm. So {EXPANDED}", "below the squared", "true in any"),
    (rf"@ \section{{B}} So {EXPANDED}", rf"\begin{{lemma}} {ANY_NORM} \end{{lemma}}", ANY_NORM),
    (rf"\begin{{lemma}}\label{{l}} {ANY_NORM} \end{{lemma}} \section{{B}} @ So {EXPANDED}",
     "", r"\begin{proof}[Proof of \ref{l}]"),
    (r"So \[ p - c + c \le q \] So \[ 2p \le @ \]", "2q", "q"),
    (rf"It is easy to see that \[ a \le b \] @ in general. So {TWICE}", "holds", "fails"),
    (r"If $x \ge 0$ @. Then \[ |x| = x \]", "we argue so", "we are done"),
    (r"Let $f$ be $c$-Lipschitz. \section{B} Let $@$ be a loss. By Lipschitzness, "
     r"\[ f(x) - f(y) \le c \|x - y\| \]", "g", "f"),
    (r"There is @ $B > 0$. So \[ B^3 > 0 \]", "a", "no"),
    (r"For @ $t \ge 2$, let \[ a_t = a_{t-1} + 1 \] So \[ 2 a_3 = 2 a_2 + 2 \]", "", "even"),
    (r"For $x \ge 0$@, define \[ g(x) = x \] So \[ g(9) + 1 = 10 \]", "", " small enough"),
    (r"We know $x_i \ge 0$ @. So \[ \sum_{i=1}^n x_i \ge 0 \]", "", "for odd $i$"),
    (r"Here $f$ attains its minimum at $z$@. So \[ f(y) - f(z) \ge 0 \]", "", " on the ball"),
    (rf"{PROVED} @ the lemma, {TWICE}", "By", "Unlike in"),
    (rf"{LOOP} {MOVED}", "", r"\If{$g_t > 1$}{$x_{t+1} \gets 0$}"),
    (rf"{LOOP} {MOVED}", r"$t \gets t + 1$", r"$g_t \gets g_t / 2$"),
    (LOOP.replace("g_t", "g") + r"So \[ x_{t+2} - x_{t+1} = x_{t+1} - x_t \]",
     "", r"$g \gets h(x_t)$"),
    (LOOP.replace("g_t", "g") + r"So \[ x_{t+2} - x_{t+1} = x_{t+1} - x_t \]", "", "Sample $g$"),
    (LOOP.replace(r"\; @", "@") + MOVED, "", ", projected onto $K$"),
    (rf"\begin{{algorithmic}} @ \State $x_{{t+1}} = x_t - g_t$ \end{{algorithmic}} {MOVED}",
     r"\While{$c > 0$}", r"\If{$c > 0$}"),
    (rf"\begin{{algorithm}} @{{$a \le b$}}{{stop}} \end{{algorithm}} So {TWICE}", r"\KwIn", r"\If"),
    (r"Update $x_{t+1} \gets @$. So \[ 2 x_{t+1} = 2 @ \]", "y_t", "D"),
    (r"There is a $z$ such that $f(z) \le c$. @ \[ 2 f(z) \le 2c \]", "So", "So for all $z$,"),
    (r"@ $z$ with $f(z) \le c$. So \[ 2 f(z) \le 2c \]", "There is", "We ask whether there is"),
    (r"@. So \[ \sum_{i=1}^n a_i \le \sum_{i=1}^n z \]",
     r"There is $z$ with $a_i \le z$ for all $i$", r"For all $i$, there is $z$ with $a_i \le z$"),
    (rf"So \[ a \le b \text{{ @ }} c \le d \] So {TWICE}", "and", "if"),
    (rf"So \[ a \le c \le b @ \strange \] So {TWICE}", r"\approx", r"+"),
    (rf"So \[ a \le c @ d \le b \] So {TWICE}", "=", r"\to"),
    (rf"So \[ a \le b \] @ if $c = 0$. So {TWICE}", "with equality", "at least"),
    (rf"Let $c > 0$. If $@$, then \[ a \le b \] So {TWICE}", "c > 0", "c > 1"),
    (rf"Let $c > 0$. If $c > 0$@, then \[ a \le b \] So {TWICE}", "", " and all goes well"),
    (rf"Let $f$ be convex. So \[ a \le b \tag{{$@$ is convex}} \] So {TWICE}", "f", "g"),
    (r"Let $@ \le C$ and $a \le b$. So \[ C a \le C b \]", r"\|x\|", "x"),
    (r"For all $x > 1$, $g(x) \le x$@ \[ 2 g(2) \le 4 \]", ". So", ", we have"),
    (r"Since for all $x$, $y > 1$, $g(x) \le y$, we have \[ 2 g(0) \le 2 @ \]", "y", "x"),
    (rf"If $a \le b$@ \begin{{center}} {TWICE} \end{{center}}", ", then", ", we stop."),
    (rf"\begin{{itemize}} \item If $a \le b$@ \item {TWICE} \end{{itemize}}", ", then", ", stop."),
    (r"For all $x > 1$, $f(x) \ge 0$, and $g(x) \le 0$@. So \[ g(2) \le 0 \]",
     "", " for all $x < 1$"),
    (r"Let $d_i = @$. So \[ z_n - z_0 = \sum_{i=1}^n d_i \]", "z_i - z_{i-1}", "z_i + z_{i-1}"),
    (r"@ $d_s = a_s + 1$, we go on. So \[ d_{s+1} = a_{s+1} + 1 \]", "Writing", "Having"),
    (rf"Note that $c \le d$ @ $a \le b$. So {TWICE}", "and", "implies"),
    (rf"{ON_A} @ By Lemma \ref{{l}}, {TWICE}", "", "Let $a$ be a loss."),
    (r"Since $@$, we stop. So \[ 2t = 2s + 2 \]", "t = s + 1", r"t = s + 1, \dots, T"),
    (rf"The bound is tight. Let $a = b$. @ {TWICE}", "Then", "Its proof is"),
    (rf"If $a \le b$, we swap. Then @ {TWICE}", "", "we always have"),
    (r"Set $a = b$. @ So \[ 2a = 2b \]", "", r"If it is large, we set $a = 1$ or so."),
    (rf"Here $@$ and $g$ is convex. So {TANGENT}", "f$ is convex, $c > 0", "f(x) = -x^2"),
    (r"Let $\epsilon @$. So \[ (1 - \epsilon)^m \le e^{-\epsilon m} \]", r"\in (0, 1)", "> 0"),
    (r"@ for some $B > 1$. So \[ B^2 \ge B \]", r"Now $a \le B$", "It is strict"),
    (AT_X, r"Let $x \in S$.", r"Let $x \in R$."),
    (AT_X, r"Let $x \in \mathbb{R}^d$.", r"Let $x \in S$ and $c = h(x)$."),
    (AT_X, r"Let $x \in S$ and let $c$ be a number.", r"Let $x \in S$ and let $c$ be its cost."),
    (AT_X.replace("@ Then", "@"), r"For all $x \in S$, we have", r"For some $x \in S$, we have"),
    (r"So \[ p \le a + b \] Setting the @ to $c$ gives \[ a = c - b \]", "right side", "left side"),
    (r"Let $s$ be a @ variable. So \[ s^2 a = a \]", "Rademacher", "Gaussian"),
    (AT_X, r"Fix $x \in S$.", r"Let $x \in S$ meet the stopping rule."),
    ("@" + AT_X.replace("@", r"Let $x \in S$."),
     "Let $c = u$.", "Let $u = 2x$ and $c = h(u)$."),
    (rf"{LOOP} {MOVED}", "Record it", "Project it onto $K$"),
    (rf"{LOOP.replace('@', '')} @ {MOVED}", "", LOOP.replace("@", r"$x_{t+1} \gets 0$")),
    (rf"Let $c > 0$. So \[ @ \implies a \le b \] So {TWICE}", "c > 0", "c > 1"),
    (rf"We use convexity of $f$@. So {TANGENT}", "", ", which we drop"),
    (rf"$a \le b$ 是@的。 {TWICE}", "已知", "错误"),
    (r"Define $\hat a = b$. \section{B} We use @. So \[ 2 \hat a = 2b \]", "it", "one instead"),
    (rf"@ $a \le b$。 因此 {TWICE}", "已知", "如果"),
]  # fmt: skip
# A text with a gap; what fills it so that the last step is a definition; and so that it is none.
DEFINITIONS = [
    (r"@ \[ \|x\|_A = \sqrt{x^\top A x} \]", "Define", "We have"),
    (r"Define @ \[ \tau^2 = a + b \]", "", "$a$ such that"),
    (r"Define \[ @ = b \]", r"\tau^2", "A x"),
    (r"The lemma @ \[ G = a + b \]", "is about the matrix", "shows that"),
    (r"Define $P(a) = a$. @ This is done by the polynomial \[ P(a) = a^2 \]", r"\section{B}", ""),
    (r"Define $P(a) = a$. \section{B} @ the polynomial \[ P(a) = a^2 \]", "We need", "We get"),
    (r"Let $v$ denote its size@ \[ \|x\|_A = v \]", ", and define", "."),
    (r"Define $R(h) = h^2$. \section{B} @ the loss \[ R(h) = h^3 \]", "We study", "Using this on"),
    (r"@ \[ G = \strange{a} \]", "Let", "So"),
    (r"@ \[ w = a + b \]", "令", "由此可以得到"),
    (r"Define \[ g(x) = x \quad \text{for } x \ge 0 \] @ \[ g(-1) = -1 \]", "Define", "Then"),
    (r"Let $x_{t+1} = 2 x_t$. @ \[ y_t = a, \quad x_{t+1} = y_t \]", "Repeat", "We get"),
    (r"@ \[ \nabla h(y_{t+1}) = \nabla h(y_t) - g_t \]", "The update is", "So the update is"),
    (r"Let $f(x) = x$. @ \[ f(x) = x^2 \]", "Here is another example:", "Expanding this term,"),
    (r"Let $w_t = 2t$. It @ \[ w_t = \arg\min_w f_t(w) \]", "chooses", "is clear that"),
    (r"\begin{lemma} The gap is @ \[ G = a + b \]", "defined as", "equal to"),
    (r"Define \[ S = (a+b)^2 \] @ \[ S = a^2 + b^2 \]", "Redefine", "Multiplying out, the loss is"),
]


@pytest.mark.parametrize(("text", "true", "false"), SOURCES)
def test_a_fact_is_taken_only_where_it_is_given(steps_of, step_prover, text, true, false):
    assert StepJudge(steps_of(text, true)[-1]).proof(step_prover, 30)
    assert not StepJudge(steps_of(text, false)[-1]).proof(step_prover, 1)


@pytest.mark.parametrize(("text", "defining", "claiming"), DEFINITIONS)
def test_a_definition_is_told_from_a_claim(steps_of, text, defining, claiming):
    assert steps_of(text, defining)[-1].is_definition
    assert not steps_of(text, claiming)[-1].is_definition


@pytest.mark.parametrize(("word", "follows"), [("where", True), ("Now let", False)])
def test_a_display_after_where_explains_the_one_before(steps_of, step_prover, word, follows):
    first = steps_of(r"So \[ 2a \ge 0 \] @ \[ a = b^2 \]", word)[0]
    assert bool(StepJudge(first).proof(step_prover, 30 if follows else 1)) == follows


def test_a_brace_is_not_its_own_evidence(steps_of, step_prover):
    assert not StepJudge(steps_of(r"So \[ \underbrace{a - b}_{\le 0} \le 0 \]")[0]).proof(
        step_prover, 1
    )


@pytest.mark.parametrize(
    ("aside", "follows"),
    [
        ("Since", True),
        ("We begin with", False),
        ("Since $a \\ge 1$ and", False),
        ("It is enough to treat", False),
        ("By the theorem and", False),
    ],
)
def test_a_reason_in_a_proof_does_not_narrow_its_theorem(steps_of, step_prover, aside, follows):
    text = r"\begin{theorem} Then \[ a \le b \] \end{theorem} \begin{proof} @ $a \ge 0$, " + TWICE
    assert (
        bool(StepJudge(steps_of(text, aside)[0]).proof(step_prover, 30 if follows else 1))
        == follows
    )


def test_what_measures_a_point_varies_with_it(steps_of):
    text = r"Let $k$ be the @ of $x$. So \[ \sum_{x \in S} k = k |S| \]"
    assert StepJudge(steps_of(text, "true mean")[-1]).reading.text
    with pytest.raises(InputError, match="depend on `x`"):
        StepJudge(steps_of(text, "weight")[-1])


def test_a_withheld_definition_shows_what_an_indexed_name_varies_with(steps_of):
    with pytest.raises(InputError, match="depend on `i`"):
        StepJudge(steps_of(r"If so, let $y_t = x_i^2$. So \[ \sum_{i=1}^n y_t = n y_t \]")[-1])
