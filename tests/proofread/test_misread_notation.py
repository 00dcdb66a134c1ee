"""False steps that are true if their notation is misread, and true neighbours of them."""

import pytest

import symbound

E = r"\mathbb{E}"
SWAPPED = r"x^\top A y = y^\top A x"
EXPANDED = r"\|x+y\|^2 = \|x\|^2 + 2\langle x, y\rangle + \|y\|^2"
JENSEN = rf"f({E}[X]) \le {E}[f(X)]"
SCALED = r"\frac{1}{\beta} \ge 0"


def tower(given):
    return rf"{E}[{E}{given}] = {E}[X]"


FALSE = [
    ("", rf"\sum_{{y' \in S}} {E}[X \mid Y = y'] = |S| {E}[X \mid Y = y']"),
    ("", r"\sum_{\mathbf{x} \in S} \int k(\mathbf{x}, y) dy = |S| \int k(\mathbf{x}, y) dy"),
    ("", r"\sum_{\hat x \in S} \int k(\hat x, y) dy = |S| \int k(\hat x, y) dy"),
    ("", r"\sum_{i=1}^n \nabla_i f(x) = n \nabla_i f(x)"),
    ("", r"\sum_{l=1}^n T_{ijl} = n T_{ijl}"),
    ("Let $y = x^2$.", rf"{E}_{{x \sim D}}[x y] = y {E}_{{x \sim D}}[x]"),
    ("Let $c = X^2$.", rf"{E}[c X] = c {E}[X]"),
    ("Let $z = x_i^2$. Let $y = 2z$.", r"\sum_{i=1}^n y x_i = y \sum_{i=1}^n x_i"),
    ("", r"a^\frac{1}{2} = 2 a^\frac{1}{1}"),
    ("", r"a^\sqrt{4} = 4 a^\sqrt{1}"),
    ("", r"\mathrm{tr}(ABC) = \mathrm{tr}(ACB)"),
    ("", r"\lambda_{\max}(ABC) = \lambda_{\max}(ACB)"),
    ("", r"\mathbf{A}\mathbf{B} = \mathbf{B}\mathbf{A}"),
    ("", r"\langle Cx, y \rangle = \langle x, Cy \rangle"),
    (r"Let $\eta(x) = \Pr(Y = 1 \mid X = x)$.", r"2\eta(x + y) = 2\eta(x - y) + 2\eta(2y)"),
    (r"Let $\eta(x) = \Pr(Y = 1 \mid X = x)$.", r"\eta(a) + \eta(b) = 2 \eta(a)"),
    (r"Let $z \in \mathbb{C}$.", "|z|^2 = z^2"),
    (r"Let $e = y - \hat y$.", "|e| = e + 0"),
    (r"Let $\pi \in [0, 1]$.", r"2\pi \ge 1 + \pi"),
    ("", rf"\sup_{{f \in F}} |{E}_P f - {E}_Q f| = 0"),
    (r"Let $\hat x = \arg\min_x f(x) + \xi$.", r"f(\hat x) \le f(u)"),
    ("We are minimising $f$ over $K$. Let $x^*$ be the minimiser of $f$.", r"f(x^*) \le f(y)"),
    # What is usually meant must not get these through.
    ("", rf"{E}[X \mid X, Y \ge 0] = X"),
    ("", r"\sum_i a_i = \sum_{i=1}^m a_i"),
    ("", r"\sum p(x) a_t = p(x) \sum a_t"),
    ("Keep the first $p$ entries.", r"\|x\|^2 = \sum_{i=1}^p x_i^2"),
    ("Let $x$ be a vector.", r"\mathrm{tr}(\|x\|^2 \Sigma) = \|x\|^2 \Sigma"),
    ("", r"u^1(a) + u^2(a) \ge u^1(a)"),
    ("", r"\Delta x_t^2 \ge 0"),
    ("", r"u^\top \nabla^2_{xy} f(x,y) v = v^\top \nabla^2_{xy} f(x,y) u"),
    ("", tower(r"[X \mid A^c]")),
    ("", tower(r"[X \mid A \cap B]")),
    ("", tower("_k[X]")),
    ("We do not assume that $A$ is symmetric.", SWAPPED),
    (r"\begin{lemma} Let $A$ be a symmetric matrix. \end{lemma}", SWAPPED),
    ("Let $A_0$ be a symmetric matrix.", SWAPPED.replace("A", "A_1")),
    ("We do not assume that $n$ is an integer.", r"n^2 \ge n"),
    (r"Let $\|\cdot\|$ denote the $\ell_1$ norm.", EXPANDED),
    (r"Let $\|\cdot\|$ be any norm. \section{Next}", EXPANDED),
    (r"Let $A$ be a matrix. Let $\|\cdot\|$ be any norm.", r"\|A x\| \le \|A\|_F \|x\|"),
    ("Let $f$ be a random convex function.", JENSEN),
    ("Let $f$ be convex in a neighbourhood of zero.", JENSEN),
    ("Let $f$ be convex. Now suppose $f$ is concave.", JENSEN),
    ("", r"\sum_{e \in S} w(e) e^2 = \exp(2) \sum_{e \in S} w(e)"),
    ("", r"L(h^*) \le \sup_{h \in H} L(h)"),
    (r"Let $\beta$ be the slope.", SCALED),
]


@pytest.mark.parametrize(("prose", "step"), FALSE)
def test_a_false_step_does_not_follow(proofread, prose, step):
    [found] = proofread(rf"{prose} Then \[ {step} \]", timeout=4)
    assert found.status in ("needs", "unread", "slip")


@pytest.mark.parametrize(
    ("prose", "step"),
    [
        ("Let $A$ be a symmetric matrix.", SWAPPED),
        (r"Let $\|\cdot\|$ be the Euclidean norm.", EXPANDED),
        ("", tower(r"[X \mid \mathcal{F}_{t-1}]")),
        ("", rf"{E}[X Z \mid X, Y] = X {E}[Z \mid X, Y]"),
        ("Let $f$ be convex.", JENSEN),
    ],
)
def test_its_true_neighbour_follows(proofread, prose, step):
    [found] = proofread(rf"{prose} Then \[ {step} \]")
    assert found.status == "follows"


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        (r"\sum_{i=1}^n \nabla_i f(x) = n \nabla_i f(x)", []),
        (r"\langle Cx, y \rangle = \langle x, Cy \rangle", []),
        (rf"{E}_{{x \sim D}}[x y] = y {E}_{{x \sim D}}[x]", ["y = x^2"]),
    ],
)
def test_prove_refuses_it(claim, given):
    with pytest.raises(symbound.InputError):
        symbound.prove(claim, given, latex=True)


@pytest.mark.parametrize(
    ("prose", "step", "presumed"),
    [
        ("", rf"{E}[a X] = a {E}[X]", "a is not random"),
        ("", rf"{E}[\sum_{{t=1}}^T X_t] = \sum_{{t=1}}^T {E}[X_t]", "T is not random"),
        (rf"Let $c = {E}[X]$.", rf"{E}[c X] = c {E}[X]", "c is not random"),
        ("", r"2\pi \ge 1 + \pi", "pi is the mathematical constant"),
    ],
)
def test_what_is_presumed_is_listed(proofread, prose, step, presumed):
    [found] = proofread(rf"{prose} Then \[ {step} \]")
    assert found.status == "follows" and presumed in found.assuming
