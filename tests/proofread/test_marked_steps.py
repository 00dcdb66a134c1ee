"""Standard steps under `check`, which takes its facts from markers and presumes none."""

import pytest

import symbound

MEAN = r"f(\mathbb{E} X) \le \mathbb{E} f(X)"
WEIGHTED = r"f(\sum_{i=1}^n p_i x_i) \le \sum_{i=1}^n p_i f(x_i)"
CONVEX, TOTAL = r"f \text{ is convex}", r"\sum_{i=1}^n p_i = 1"
REGRET = r"f(\frac1T \sum_{t=1}^T x_t) - f(u) \le \frac1T \sum_{t=1}^T (f(x_t) - f(u))"
PRODUCT = r"\E \exp(s \sum_{i=1}^n X_i) = \prod_{i=1}^n \E e^{s X_i}"
SHRINKS, DECAY = r"a_{t+1} \le (1 - \mu) a_t \text{ for all } t", r"a_T \le e^{-\mu T} a_0"
PAIRS = r"(\sum_{i=1}^n a_i)^2 = \sum_{i=1}^n a_i^2 + 2 \sum_{1 \le i < j \le n} a_i a_j"
OPTIMUM = r"x, x^* \in \R^d, \nabla f(x^*) = 0"
MACROS = r"\newcommand{\E}{\mathbb{E}} \newcommand{\R}{\mathbb{R}}"


@pytest.fixture
def verdicts(tmp_path):
    def check(marker, step, prose=""):
        path = tmp_path / "notes.tex"
        path.write_text(f"{MACROS}\n{prose}\n% symbound: assume {marker}\n\\[ {step} \\]\n")
        return [result.status for result in symbound.check(path).results]

    return check


@pytest.mark.parametrize(
    ("prose", "marker", "step", "status"),
    [
        ("", CONVEX, MEAN, "proved"),
        ("", r"f \text{ is concave}", MEAN.replace(r"\le", r"\ge"), "proved"),
        ("", rf"{CONVEX}, p_i \ge 0 \text{{ for all }} i, {TOTAL}", WEIGHTED, "proved"),
        ("", rf"{CONVEX}, T \ge 1, u \in \mathbb{{R}}^d", REGRET, "proved"),
        ("", "", MEAN, "refuted"),
        ("Let $f$ be convex.", "", MEAN, "failed"),
    ],
)
def test_jensen_comes_from_the_definition_of_convexity(verdicts, prose, marker, step, status):
    assert verdicts(marker, step, prose) == [status]


@pytest.mark.parametrize(
    ("marker", "step"),
    [
        (r"X_1, \dots, X_n \text{ are independent}, s > 0", PRODUCT),
        (rf"{SHRINKS}, 0 < \mu < 1, T \ge 0, a_0 \ge 0", DECAY),
        (rf"f \text{{ is }} \mu\text{{-strongly convex}}, {OPTIMUM}",
         r"f(x) - f(x^*) \ge \frac{\mu}{2} \|x - x^*\|^2"),
        (rf"f \text{{ is }} L\text{{-smooth}}, {OPTIMUM}", r"\|\nabla f(x)\| \le L \|x - x^*\|"),
        (rf"{CONVEX}, x, u \in \R^d, \|\nabla f(x)\| \le G", r"f(x) - f(u) \le G \|x - u\|"),
        (rf"{CONVEX}, f(0) = 0, 0 \le t \le 1", r"f(t x) \le t f(x)"),
        (r"A \text{ is symmetric}, x, y \in \R^d",
         r"(x + y)^\top A (x + y) = x^\top A x + 2 x^\top A y + y^\top A y"),
        (r"A \in \R^{d \times d}, x \in \R^d", r"\|A x\|_2 \le \|A\|_F \|x\|_2"),
        (r"A, B \in \R^{d \times d}", r"\mathrm{tr}(A^\top B) \le \|A\|_F \|B\|_F"),
        ("", r"(\E[XY])^2 \le \E[X^2] \E[Y^2]"),
        ("", r"\E |X - \E X| \le \sqrt{\mathrm{Var}(X)}"),
        ("X > 0", r"\E \log X \le \log \E X"),
        ("X > 0", r"\frac{1}{\E X} \le \E \frac{1}{X}"),
        (r"X \ge 0", r"(\E X)^3 \le \E X^3"),
        ("", PAIRS),
        (r"F \subseteq G", r"\sup_{f \in F} R(f) \le \sup_{f \in G} R(f)"),
        (r"A \succ 0, x \in \R^d", r"x^\top A x \ge 0"),
        (r"\E[X \mid Y] \le c, c \text{ is constant}", r"\E X \le c"),
        (r"\hat h \in \arg\min_{h \in H} L(h), g \in H", r"L(\hat h) \le L(g)"),
        (r"g \in \partial f(x), x, y \in \R^d", r"f(x) - f(y) \le \langle g, x - y \rangle"),
        (r"|m_a - \mu_a| \le c_a \text{ for all } a, m_i + c_i \ge m_j + c_j",
         r"\mu_j - \mu_i \le 2 c_i"),
    ],
)  # fmt: skip
def test_it_is_proved(verdicts, marker, step):
    assert verdicts(marker, step) == ["proved"]


def test_a_symmetric_matrix_may_refute_a_step(verdicts):
    step = r"(x + y)^\top A (x + y) = x^\top A x + x^\top A y + y^\top A y"
    assert verdicts(r"A \text{ is a symmetric matrix}, x, y \in \R^d", step) == ["refuted"]


def test_a_symmetric_variable_is_no_matrix(verdicts):
    assert verdicts(r"X \text{ is symmetric}", r"\E X = 0") == []


@pytest.mark.parametrize(
    ("marker", "step"),
    [
        (r"\E[L_S(w)] = \E[L_D(w)] \text{ for all } w", r"\E[L_S(w_S)] = \E[L_D(w_S)]"),
        (r"\tau \text{ is random}, \E[M_t] = 0 \text{ for all } t", r"\E[M_\tau] = 0"),
        (r"u \text{ is random}, \E[g(w, Z)] = 0 \text{ for all } w", r"\E[g(u, Z)] = 0"),
        (r"X_i, X_j \text{ are independent for all } i \ne j, s > 0", PRODUCT),
        (r"X_1 \text{ and } X_n \text{ are independent}, s > 0", PRODUCT),
        (r"X_1, \dots, X_k \text{ are independent}, s > 0", PRODUCT),
        (r"X_i \text{ are independent for } i \in S, s > 0", PRODUCT),
        (r"X_1, \dots, X_n \text{ are independent random matrices}, s > 0", PRODUCT),
        (r"a_i \in \R^{d \times d}", PAIRS),
        (rf"{CONVEX}, {TOTAL}", WEIGHTED),
        (r"f(e^x) \text{ is convex}", MEAN),
        (r"\hat h \in \arg\min_{h \in H} L(h)", r"L(\hat h) \le L(g)"),
        (r"f(x) \text{ is convex for } x \ge 0, X \le -1", MEAN),
        (rf"{SHRINKS}, 1 \le t \le T, 0 < \mu < 1, T \ge 1, a_0 \ge 0", DECAY),
    ],
)
def test_a_marker_says_no_more_than_it_does(verdicts, marker, step):
    assert "proved" not in verdicts(marker, step)


@pytest.mark.parametrize(
    ("prose", "marker", "step"),
    [
        ("By convexity,", "", MEAN),
        ("By Jensen's inequality,", "", MEAN),
        ("By monotonicity,", r"x \le y", r"f(x) \le f(y)"),
        ("", rf"{CONVEX}, {TOTAL}, p_i \ge 0", WEIGHTED),
        ("", r"p \in \Delta_n", TOTAL),
        ("", r"A \succ 0, x \in \R^d, \|x\| = 1", r"x^\top A x > 0"),
        ("", r"F \subset G, F, G \text{ are finite sets}", "|F| < |G|"),
    ],
)
def test_it_is_not_refuted(verdicts, prose, marker, step):
    assert "refuted" not in verdicts(marker, step, prose)


def test_a_recursion_holds_only_in_its_range(verdicts):
    assert verdicts(rf"{SHRINKS} \ge 2, 0 < \mu < 1, T \ge 0, a_0 \ge 0", DECAY) == ["refuted"]


def test_independence_in_the_prose_proves_nothing(verdicts):
    assert verdicts("s > 0", PRODUCT, r"Let $X_1, \dots, X_n$ be independent.") == []


def test_a_semidefinite_matrix_is_symmetric_in_a_counterexample(verdicts):
    step = r"2 x^\top A y \le x^\top A x + y^\top A y"
    assert "refuted" not in verdicts(r"A \succeq 0, x, y \in \R^d", step)
