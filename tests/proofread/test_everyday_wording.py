"""Ordinary ways to suppose, name and describe, each beside a neighbour that gives no fact."""

from contextlib import suppress

import pytest

from symbound.checker.proofreading.judging import StepJudge
from symbound.support.errors import InputError

E, TWICE = r"\mathbb{E}", r"\[ 2a \le 2b \]"
NAMED = r"\[ 2 R = 2 a + 2 b \]"
TANGENT = r"\[ f(x) - f(y) \le \langle g, x - y \rangle \]"
CLOSE = r"\[ \ell(u, z_i) - \ell(v, z_i) \le L \|u - v\| \]"
SMOOTH = r"\[ f(y) \le f(x) + \langle \nabla f(x), y - x \rangle + \frac{L}{2} \|y - x\|^2 \]"
MOMENTS = rf"\[ {E}[e^{{s X}}] \le e^{{s^2 \sigma^2 / 2}} \]"
PAIRS = r"\sum_{i=1}^n \sum_{j=1}^n c_{ij} \le"


def proving(statement, step):
    return rf"\begin{{lemma}} {statement} \end{{lemma}} \begin{{proof}} So {step} \end{{proof}}"


# A text with a gap; what fills it so that the last step follows; and so that it does not.
WORDINGS = [
    (proving(r"Suppose that for every $i$@ we have $a \le b$.", TWICE), "", " it is so; then"),
    (proving(r"Let $f$ be a map@ satisfies $a \le b$.", TWICE), " that", ", then it"),
    (proving(r"Then $c \le d$ @ $a \le b$.", TWICE), "whenever", "only if"),
    (proving(r"Then $c \le d$ if $a \le b$@.", TWICE), "", r", and $c > d$ if $a > b$"),
    (proving(r"If $c > 0$ is so large that $a \le b$@ the gap is small.", TWICE), ",", ", or"),
    (proving(r"Then @ $a \le b$ converges.", TWICE), "any method with", "this method has"),
    (proving(r"@ $R = a + b$, the method is good.", NAMED), "With", "Then"),
    (proving(r"The @ $R = a + b$ is small.", NAMED), "regret", "identity"),
    (rf"Denote by $R$ the @ $a + b$. So {NAMED}", "quantity", "inverse of"),
    (rf"We write $R$ for $a + b$@. So {NAMED}", "", " times the gap"),
    (r"The runs @ $x_{t+1} = x_t - g$. So \[ x_2 - x_0 = -2 g \]", "obey", "stop when"),
    (r"Here $g(x) \le 1$ at @ point $x$. So \[ 2 g(y) \le 2 \]", "every", "the"),
    (r"There exists $@ > 0$ such that $a \le b$. We go on. So " + TWICE, "L", "x"),
    (r"Let $a_1, \dots, a_@ \ge 0$. So \[ \sum_{i=1}^n a_i \ge 0 \]", "n", "k"),
    (r"Let $f_1, \dots, f_T$ be @. So \[ f_t(x) - f_t(y) \le \nabla f_t(x)^\top (x - y) \]",
     "convex", "concave"),
    (rf"Here $c_{{ij}} \le d$ for $i @ j$. So \[ {PAIRS} n^2 d \]", r"\in [n]$ and all $", r"\ne"),
    (r"Here $a_i \le b_i$ for $i @$. So \[ \sum_{i=1}^n a_i \le \sum_{i=1}^n b_i \]",
     r"\in [n]", r"\le k"),
    (r"Here $a_@ = 0$. So \[ \sum_{k=0}^{n-1} (a_{k+1} - a_k) = a_n \]", "0", "1"),
    (rf"Take random variables $Z_1, \dots, Z_N$@. So \[ {E}[N Z_1] = N {E}[Z_1] \]",
     r", $N \ge 1$", " and $N$"),
    (r"All logarithms are @. Let $x > 0$. So \[ \log(1 + x) \le x \]", "natural", "base 2"),
    (r"All logarithms are @. Let $x \ge 4$. So \[ \log x \ge 2 \]", "to base $2$", "natural"),
    (r"Fix a policy $\pi$ with $V^\pi(s) \le 1$. So \[ 2 V^@(s) \le 2 \]", r"\pi", "*"),
    (proving(r"Suppose \[ g(s) \le s^2 \quad \text{for @ $s$.} \]", r"\[ 2 g(-s) \le 2 s^2 \]"),
     "all", "one"),
    (r"\[ g(s) \le 1 \quad \text{for @ $s$} \] So \[ 2 g(0) \le 2 \]", "all", "$s > 1$ and"),
    (r"\begin{align*} 2a &\le 2b && \text{since $a @ b$} \end{align*}", r"\le", r"\ne"),
    (r"It remains to @ $R = a + b$. So " + NAMED, "choose", "show"),
    (r"A fact (not proved here@: $a \le b$). So " + TWICE, ") (it is this", ""),
    (r"Some trials fail; we @ that $a \le b$. So " + TWICE, "saw", "hope"),
    (proving(r"Then $R @ a + b$ does not exceed $c$.", NAMED), ":=", r"\ne"),
    (rf"We get a subgradient $g$ of $f$ at $@$. So {TANGENT}", "x", "y"),
    (r"Let $K \subset V$ have diameter $D$, and $x, y \in @$. So \[ \|x - y\| \le D \]", "K", "V"),
    (r"Let $h$ be a @ convex function. So \[ h(u) - h(v) \le h(u) \]", "nonnegative", "bounded"),
    (r"Let $B > 0$. \[ \sup_{\|w\| \le B} w^\top \sum_{i=1}^m x_i \le @ \|\sum_{i=1}^m x_i\| \]",
     "B", ""),
    (r"Here $R = a + b$ is @. So " + NAMED, "bounded", "needed"),
    (proving(r"Then it is good, @ $c = 2 d$ and $R = a + b$.", NAMED), "where", "and"),
    (r"Put $R @ a + b$. So " + NAMED, r"\equiv", r"\approx"),
    (r"\[ a + c - b = \underline{a @ b} + c \]", "-", "+"),
    (r"Let $W = \{w : \|w\| \le B\}$ and $u \in @$. So \[ 2 \|u\| \le 2 B \]", "W", "V"),
    (r"Let $u \in \{w @ \|w\| \le B\}$. So \[ \|2 u\| \le 2 B \]", ":", r": w \in S \lor"),
    (r"Take a @ $\alpha_t$. So \[ \|\alpha_t g\| = \alpha_t \|g\| \]", "step size", "weight"),
    (r"Let $x \in K$. So \[ f(@, z) \ge \min_x f(x, z) \]", "x", "y"),
    (r"@ $f_t$ is $L$-Lipschitz. So \[ f_{t+1}(u) - f_{t+1}(v) \le L \|u - v\| \]", "Each", "Here"),
    (r"Define $f_t(x) = t x$. @ convex. So \[ f_2(1) + 1 = 3 \]", "Each $f_t$ is", "Let $f_t$ be"),
    (r"Let $u$ be the minimiser of $F$, and $v$ that of $@$. So \[ H(v) - H(u) \le 0 \]", "H", "G"),
    (proving(r"Given $c > 0$@ $a \le b$.", TWICE), ", and", ","),
    (r"Let $s @$ be the step size. So \[ s + 1 > 1 \]", "", r"\ge 0"),
    (rf"Let $X$ be sub-Gaussian with variance proxy $@$, and ${E}[X] = 0$. So {MOMENTS}",
     r"\sigma^2", r"\sigma"),
    (proving(r"Then $R = a + b$@.", NAMED), " is at most $c$", ""),
    (proving(r"The @ $r_t = a_t + 1$ decays.", r"\[ r_{t+1} - 1 = a_{t+1} \]"), "gap", "identity"),
    (proving(r"@ $x_{t+1} = x_t - g$.", r"\[ x_1 - x_0 = -g \]"), "Run descent,", "Then"),
    (r"It @ some $g$, and steps to $r_m = r_{m-1} - g$. So \[ r_1 - r_0 = -g \]", "picks", "hides"),
    (r"Here $a \in S \implies a \le b$, and $a \in @$. So " + TWICE, "S", "T"),
    (rf"Let $g \in \partial f(@)$. So {TANGENT}", "x", "y"),
    (rf"Let $g$ be a subgradient of $f$ at $@$. So {TANGENT}", "x", "y"),
    (rf"For all $z$, $\ell(@)$ is $L$-Lipschitz. So {CLOSE}", r"\cdot, z", r"z, \cdot"),
    (rf"For all $z$, the map $w \mapsto \ell(@)$ is $L$-Lipschitz. So {CLOSE}", "w, z", "z, w"),
    (rf"For all $z@$, $\ell(w, z)$ is $L$-Lipschitz in $w$. So {CLOSE}", "", " < 1"),
    (r"Here $f(x)$ is $L$-Lipschitz in $@$. So \[ f(u) - f(v) \le L \|u - v\| \]", "x", r"\theta"),
    (rf"Let $f$ have $L$-Lipschitz @. So {SMOOTH}", "gradient", "Hessian"),
    (rf"Suppose that $@ f$ is $L$-Lipschitz. So {SMOOTH}", r"\nabla", ""),
    (r"Let $z$ minimise $f$@. So \[ \|\nabla f(x) - \nabla f(z)\| = \|\nabla f(x)\| \]",
     "", " over $K$"),
    (rf"Let $X$ be $@$-sub-Gaussian with mean zero. So {MOMENTS}", r"\sigma^2", r"2\sigma^2"),
    (rf"Let $X$ be sub-Gaussian with parameter $\sigma$@. So {MOMENTS}",
     rf" and ${E}[X] = 0$", ""),
    (r"Let $p \in \Delta_@$. So \[ \sum_{i=1}^n c p_i = c \]", "n", "m"),
    (r"Let $K$ have diameter $D$, and $x, y \in @$. So \[ \|x - y\|^2 \le D^2 \]", "K", "S"),
    (r"Here $c_t$ is @ increasing. So \[ c_1 - c_2 \le 0 \]", "", "for large $t$,"),
    (r"@ Let $z$ minimise $f$. So \[ \nabla f(z)^\top v = 0 \]", "", "We work on a convex set."),
    (r"Let $z \in @$ minimise $f$. So \[ \nabla f(z)^\top v = 0 \]", r"\mathbb{R}^d", "K"),
    (r"Let $f: @ \to \mathbb{R}$. Let $z$ minimise $f$. So \[ \nabla f(z)^\top v = 0 \]",
     r"\mathbb{R}^d", "K"),
    (proving(r"Under Assumption 1@ $a \le b$.", TWICE), " and with", ", the iterates satisfy"),
    (proving(r"Given $c > 0$@ $a \le b$.", TWICE), " and", ", the method finds"),
    (proving(r"@ $a \le b$ holds.", TWICE), "Suppose that", "Under Assumption 1,"),
    (proving(r"Then $c \le d$, with @ when $a \le b$.", TWICE), "room", "equality"),
    (proving(r"The regret is @ choosing $R = a + b$.", NAMED), "small on", "minimised by"),
    (r"@ There exists $L > 0$ such that $a \le b$. So " + TWICE, "", "We show the following."),
    (r"Every @ $x$ satisfies $g(x) \le 1$. So \[ 2 g(y) \le 2 \]", "point", "minimiser"),
    (r"@ $p$ is a distribution on $[K]$. So \[ \sum_{i=1}^K c p_i = c \]", "Here", "We hope that"),
    (r"Put $R \equiv a + b$@. So " + NAMED, "", " (mod $p$)"),
    (rf"Let $f$ be @, and $g \in \partial f(x)$. So {TANGENT}", "convex", "concave"),
    (r"All logarithms are base 2. Let $c = @ x$. So \[ 2 c - \log x = c \]", r"\log", r"\ln"),
    (r"Let $c_t$ be @. So \[ c_t - c_{t-1} \le 0 \]", "non-increasing", "increasing"),
    (r"The class $\mathcal{H}$ has @ $K$ elements. So \[ \sum_{h \in \mathcal{H}} 2 = 2K \]",
     "exactly", "at most"),
    (r"\begin{align*} (a + b)^2 &\ge @ a b && \text{AM--GM} \end{align*}", "4", "5"),
]  # fmt: skip


@pytest.mark.parametrize(("text", "true", "false"), WORDINGS)
def test_it_gives_a_fact_and_its_neighbour_does_not(steps_of, step_prover, text, true, false):
    assert StepJudge(steps_of(text, true)[-1]).proof(step_prover, 30)
    with suppress(InputError):
        assert not StepJudge(steps_of(text, false)[-1]).proof(step_prover, 1)


@pytest.mark.parametrize(
    "text",
    [
        r"\[ \sum_{j=1}^{k-n_i} \frac{1}{k-j+1} = \sum_{l=n_i+1}^k \frac{1}{l} \]",
        r"Let $a_k \ge 0$ for all $k$. We have \[ a_{k+1} \le a_k - 1 \]",
        r"So \[ a + b + c (a - b) + c = a + b + c \]",
        r"So \[ c \ge 1 - s, \quad \text{which fails for all } s < 1 - c. \]",
        r"Here $\mathbb{E}[X] \le 1/n^2$ and $n > 9$. So \[ \Pr(X > 1) \le \mathbb{E}[X] \]",
    ],
)
def test_these_are_no_slips(proofread, text):
    assert "slip" not in [step.status for step in proofread(text, timeout=3)]
