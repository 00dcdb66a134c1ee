"""Steps that are true on their own, each beside a false one that a careless reading would prove."""

import pytest

E, BALL = r"\mathbb{E}", r"\sup_{\|w\|_2 \le B}"
NEIGHBOURS = [
    # Matrices
    (r"\|x+y\|_A^2 = \|x\|_A^2 + 2 x^\top A y + \|y\|_A^2",
     r"\|x+y\|_K^2 + \|x-y\|_K^2 = 2\|x\|_K^2 + 2\|y\|_K^2"),
    (r"\langle x, y \rangle \le \|x\|_{V_t^{-1}} \|y\|_{V_t}",
     r"\langle x, y \rangle \le \|x\|_{V_t^{-1}} \|y\|_{V_s}"),
    (r"\|A^{-1} g\|_A = \|g\|_{A^{-1}}", r"\|A^{-1} g\|_A = \|g\|_A"),
    (r"D^{1/2}(I - N) D^{-1/2} = I - D^{1/2} N D^{-1/2}", r"(A B)^{1/2} = A^{1/2} B^{1/2}"),
    (r"\operatorname{Tr} A x x^\top = x^\top A x",
     r"\operatorname{Tr} A B = \operatorname{Tr} A \operatorname{Tr} B"),
    (r"e^a e^b = e^{a+b}", r"e^A e^B = e^{A+B}"),
    (r"(u + v) \odot w = u \odot w + w \odot v", r"(A \odot B) x = A B x"),
    (r"c_i (u - v)_i = c_i u_i - c_i v_i", r"(A B)_{ij} = A_{ij} B_{ij}"),
    # Norms
    (r"\|x - z\|_K \le \|x - y\|_K + \|y - z\|_K", r"\|x + y\|_p \le \|x\|_p + \|y\|_p"),
    (r"\|W x - W y\|_2 \le \|W\|_{op} \|x - y\|_2", r"\|W x\|_1 \le \|W\|_{op} \|x\|_1"),
    (r"\sum_{t=1}^T \langle g_t, x_t \rangle \le \sum_{t=1}^T \|g_t\| \|x_t\|",
     r"\sum_{t=1}^T \|g_t\|_1 \le \sum_{t=1}^T \|g_t\|_2"),
    (rf"{BALL} w^\top (\frac1n \sum_{{i=1}}^n x_i) = \frac{{B}}{{n}} \|\sum_{{i=1}}^n x_i\|_2",
     r"\sup_{w \in S} (c \, a(w)) = c \sup_{w \in S} a(w)"),
    # Integrals
    (r"\int_K (f(x) + 2 g(x)) dQ(x) = \int_K f(x) dQ(x) + 2 \int_K g(y) dQ(y)",
     r"\int_K f(x) dx = \int_S f(x) dx"),
    (r"\int f(x)^2 dx \ge 0", r"\int_0^1 f(x)^2 dG(x) \ge 0"),
    (r"\int 2 f(x) dx = 2 \int f(x) dx", r"\int p f(x) dx = p \int f(x) dx"),
    (r"\int_{t=0}^1 c t \, dt = \frac{c}{2}", r"\int (f(x) + 1) dx = \int f(x) dx + 1"),
    # Ranges
    (r"\sum_{j=1}^n a_j - \sum_{j=1, j \ne i}^n a_j = \sum_{j=1}^n a_j \mathbb{1}[j = i]",
     r"\sum_{i \ne j} a_i b_j = b_j \sum_{i \ne j} a_i"),
    (r"\sum_{i < j} (a_i - a_j)^2 = \sum_{i < j} (a_i^2 - 2 a_i a_j + a_j^2)",
     r"\sum_{i < j} a_{ij} = \sum_{i < j} a_{ji}"),
    (r"\sup_\theta \sum_{i=1}^n (s_i + w)^2 = \sup_\theta \sum_{i=1}^n (s_i^2 + w (2 s_i + w))",
     r"\sup_\theta (w^2 u) = w^2 \sup_\theta u"),
    (r"\sup_{(w, b) \in C} (w + b) \le \sup_{(w, b) \in C} (|w| + |b|)",
     r"\sum_{k=1}^n \max_{(k, j) \in S} (k a) = \sum_{k=1}^n k \max_{(k, j) \in S} a"),
    (r"(z_n - z_{n-1}) + \cdots + (z_1 - z_0) = z_n - z_0",
     r"a_n + a_{n-2} + \cdots + a_0 = a_n + \sum_{k=0}^{n-2} a_k"),
    (r"\sum_{t=1}^T \ln \frac{w_{t+1}}{w_t} = \ln \frac{w_{T+1}}{w_1}",
     r"\sum_{t=1}^T \ln \frac{w_{t+1}}{w_t} = \ln \frac{w_T}{w_1}"),
    # Orders and events
    (r"2(1 - r) + O(\eta) = 2 - 2r + O(\eta)", r"a - x^2 + O(x^2) \le a + O(y)"),
    (r"\Pr(A) = \Pr(A \cap B) + \Pr(A \cap B^c)", r"\Pr((A \cup B)^c) = \Pr(A^c \cup B^c)"),
    (r"\Pr(\exists h \in H \text{ s.t. } L(h) > 1) \le \sum_{h \in H} \Pr(L(h) > 1)",
     r"\Pr(\exists h \in H \text{ s.t. } L(h) > 1) = \sum_{h \in H} \Pr(L(h) > 1)"),
]  # fmt: skip


@pytest.mark.parametrize(("true", "false"), NEIGHBOURS)
def test_only_the_true_one_follows(proof, true, false):
    assert proof(true) and not proof(false)


@pytest.mark.parametrize(
    ("step", "presumed"),
    [
        (r"x^\top A x = \|A^{1/2} x\|^2", "symmetric and positive semidefinite"),
        (r"\sum_{i < j} n a_{ij} = n \sum_{i < j} a_{ij}", "n does not vary"),
        (r"\int y f(x) dx = y \int f(x) dx", "y does not vary with x"),
    ],
)
def test_what_is_presumed_is_said(proof, step, presumed):
    assert any(presumed in each for each in proof(step).assuming)


def test_only_an_independent_family_has_its_means_multiplied(proof):
    step = rf"{E}[\prod_{{i=1}}^n X_i] = \prod_{{i=1}}^n {E}[X_i]"
    family = r"Let $X_1, \dots, X_n$ be independent."
    assert proof(step, family)
    assert not proof(step.replace("X_i", "Y X_i"), family)
    assert not proof(step, "Let $X_1$ and $X_2$ be independent.")


def test_an_unknown_term_is_quoted_with_its_spaces(proofread):
    [found] = proofread(r"Then \[ r \le \sqrt{8 \ln N / 2 T} \]")
    assert r"8\ln N/2T" in found.message


def test_a_name_inside_its_own_bracket_is_a_factor(proofread):
    text = (
        r"Let $p$ be a function with $p(0) = 1$. Later, \[ p^k (1 - p)^2 \le p^k (1 - p)^2 + 1 \]"
    )
    assert proofread(text)[0].reading.startswith("p^k * (1 - p)^2 <=")


def test_total_variation_is_one_name(proofread):
    assert proofread(r"So \[ TV(P, Q) \le TV(P, Q) + 1 \]")[0].reading.startswith("TV(P, Q) <=")
