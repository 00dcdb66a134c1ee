"""Under `check`, Jensen's inequality comes from the definition of a convex function."""

import pytest

import symbound

MEAN = r"f(\mathbb{E} X) \le \mathbb{E} f(X)"
WEIGHTED = r"f(\sum_{i=1}^n p_i x_i) \le \sum_{i=1}^n p_i f(x_i)"
CONVEX, TOTAL = r"f \text{ is convex}", r"\sum_{i=1}^n p_i = 1"
REGRET = r"f(\frac1T \sum_{t=1}^T x_t) - f(u) \le \frac1T \sum_{t=1}^T (f(x_t) - f(u))"


@pytest.mark.parametrize(
    ("prose", "marker", "step", "status"),
    [
        ("", CONVEX, MEAN, "proved"),
        ("", r"f \text{ is concave}", MEAN.replace(r"\le", r"\ge"), "proved"),
        ("", rf"{CONVEX}, p_i \ge 0 \text{{ for all }} i, {TOTAL}", WEIGHTED, "proved"),
        ("", rf"{CONVEX}, T \ge 1, u \in \mathbb{{R}}^d", REGRET, "proved"),
        ("", rf"{CONVEX}, {TOTAL}", WEIGHTED, "refuted"),
        ("", "", MEAN, "refuted"),
        ("Let $f$ be convex.", "", MEAN, "failed"),
        ("By convexity,", "", MEAN, "failed"),
    ],
)
def test_verdict(tmp_path, prose, marker, step, status):
    path = tmp_path / "notes.tex"
    path.write_text(f"{prose}\n% symbound: assume {marker}\n\\[ {step} \\]\n")
    [result] = symbound.check(path).results
    assert result.status == status
