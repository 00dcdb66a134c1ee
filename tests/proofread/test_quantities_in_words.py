"""Bounds and values that the prose, or a marker, gives in words."""

import pytest

import symbound

pytestmark = pytest.mark.usefixtures("without_slips")
MEAN = r"\mathbb{E}[X - m] \le 0"
GIVEN = [
    (r"Let $X$ have mean at most $m$.", MEAN),
    (r"Let $X$ be an unbiased estimator of $m$.", MEAN),
    (r"Let $X$ be a random variable with mean zero and variance $v$.", r"\mathbb{E}[X^2] = v"),
    (r"Let $a$ and $b$ both lie within $r$ of $c$.", r"\|a - b\| \le 2 r"),
    (r"Let $u$ be a unit vector.", r"\|3 u\| = 3"),
    (r"Let $x$ be orthogonal to $y$.", r"\|x + y\|^2 = \|x\|^2 + \|y\|^2"),
    (r"The error $s$ is at most $c$ in size.", r"s^2 \le c^2"),
    (r"The loss $a$ is between $0$ and $b$.", r"a^2 \le b^2"),
    (r"The loss $a$ is between $0$ and $B$.", r"2 a \le 2 B"),
    (r"Let $z$ be between $x$ and $y$.", r"|z - x| \le |y - x|"),
    (r"The cost $a$ never exceeds $b$.", r"a + 1 \le b + 1"),
]
NOT_GIVEN = [
    (r"The square of $X$ has mean at most $m$.", MEAN),
    (r"Let $X$ have mean at most $m$ under another measure.", MEAN),
    (r"We do not know that $X$ has mean at most $m$.", MEAN),
    (r"The distance between $c$ and $a$ is at most $b$.", r"a + 1 \le b + 1"),
    (r"The average of $c$, $d$ and $a$ is at most $b$.", r"a + 1 \le b + 1"),
    (r"The regret after round $a$ is at most $b$.", r"a + 1 \le b + 1"),
    (r"The probability that $a > t$ is at most $b$.", r"a + 1 \le b + 1"),
    (r"Up to constants, $a$ is at most $b$.", r"a + 1 \le b + 1"),
    (r"The gradient at the current iterate $u$ has norm at most $b$.", r"\|2 u\| \le 2 b"),
    (r"Let $X$ have empirical mean at most $m$.", MEAN),
    (r"Given the past, $X$ has variance $v$.", r"2 \mathrm{Var}(X) = 2 v"),
    (r"Let $u$ be a vector of length $n$.", r"2 \|u\| = 2 n"),
    (r"Let $u$ be a unit vector.", r"\langle u, v \rangle^2 = \|v\|^2"),
    (r"Let $u$ be a unit vector. Now let $u$ be any vector.", r"\|3 u\| = 3"),
    (r"Let $n \ge 1$ and $a$ be at most $b$.", r"n - b \le 0"),
    (r"Let $z$ be between $x$ and $y$.", r"|y - x| = y - x"),
    (r"The point $z$ lies between $0$ and $x$.", r"e^z \le e^x"),
    (r"For all $a$, $c$ is at most $b$.", r"a - b \le 0"),
    (r"The cost $a$ is at most $b$ times the optimum.", r"a + 1 \le b + 1"),
]


@pytest.mark.parametrize(("prose", "step"), GIVEN)
def test_a_quantity_in_words_is_a_fact(proofread, prose, step):
    assert proofread(rf"{prose} Then \[ {step} \]")[-1].status == "follows"


@pytest.mark.parametrize(("prose", "step"), NOT_GIVEN)
def test_words_that_say_something_else_are_none(proofread, prose, step):
    assert proofread(rf"{prose} Then \[ {step} \]", timeout=2)[-1].status != "follows"


@pytest.mark.parametrize(
    ("marker", "step", "statuses"),
    [
        (r"f \text{ is } L\text{-Lipschitz}, L > 0", r"f(x) \le f(y) + L |x - y|", ["proved"]),
        (r"f\,\text{convex}, x > 0", r"2 f(\frac{x+y}{2}) \le f(x) + f(y)", ["proved"]),
        ("g(x) = 2 x", "g(x + y) = g(x) + g(y)", []),
        ("g(x) = 2 x", "g(x) + 1 = 3 x + 1", ["refuted"]),
        (r"f\,\text{monotone}, x > 0", r"f(0) \le f(x)", []),
    ],
)
def test_a_word_in_the_middle_of_a_marker_is_no_name(tmp_path, marker, step, statuses):
    (path := tmp_path / "notes.tex").write_text(f"% symbound: assume {marker}\n\\[ {step} \\]")
    assert [result.status for result in symbound.check(path).results] == statuses


SUPREMA = r"\max_{i \in I} (a(i) + b(i)) %s \max_{i \in I} a(i) + \max_{i \in I} b(i)"
MARKED = [
    ("", r"I \text{ is finite and nonempty}", SUPREMA, r"\le", "="),
    ("", r"f \text{ is } L\text{-Lipschitz}", r"(f(a) - f(b))^2 \le %s (a - b)^2", "L^2", "L"),
    ("", r"n \ge 1, p_i \le q \text{ for all } i", r"\sum_{i=1}^n p_i %s n q", r"\le", r"\ge"),
    ("", r"g(z) = e^z \text{ for all } z", r"g(a) g(-a) = %s \tag*{$\square$}", "1", "2"),
    ("", r"N \ge 1", r"\mathbb{E}[N^2] %s \mathbb{E}[N]^2", r"\ge", r"\le"),
    ("Let $c$ be a constant.", "", r"\mathbb{E}[X + c] = \mathbb{E}[X] + %s c", "", "2"),
    ("", "", r"\|x + y\| %s \|x\| + \|y\| \quad \text{(expand $x$)}", r"\le", r"\ge"),
]


@pytest.mark.parametrize(("prose", "marker", "step", "right", "wrong"), MARKED)
def test_a_witness_meets_the_words_of_a_marker(tmp_path, prose, marker, step, right, wrong):
    def statuses(filling):
        text = f"{prose}\n% symbound: assume {marker}\n\\[ {step % filling} \\]"
        (path := tmp_path / "notes.tex").write_text(text)
        return [result.status for result in symbound.check(path).results]

    assert statuses(wrong) == ["refuted"] and "refuted" not in statuses(right)


@pytest.mark.parametrize(
    "prose",
    [
        r"Let $a(u) \le c$ for all $u \in U$, and $b(u) \le c$ for all $u \in V$.",
        r"For all $u \in U$ we have $a(u) \le c$, and for all $u \in V$ we have $b(u) \le c$.",
    ],
)
def test_two_ranges_for_one_name_each_keep_to_their_clause(proofread, prose):
    steps = [r"\sup_{u \in V} b(u) \le c", r"\sup_{u \in V} a(u) \le c", r"2 a(z) \le 2 c"]
    found = [proofread(rf"{prose} Then \[ {step} \]")[0].status for step in steps]
    assert found == ["follows", "needs", "needs"]


def test_a_matrix_may_be_called_positive_definite_anywhere(tmp_path):
    marker = r"% symbound: assume A \text{ is positive definite}, a > 0"
    text = rf"\begin{{lemma}} Then $A$ is positive definite. \end{{lemma}} {marker}"
    (path := tmp_path / "notes.tex").write_text(f"{text}\n\\[ a < 2 a \\]")
    assert [result.status for result in symbound.check(path).results] == ["proved"]
