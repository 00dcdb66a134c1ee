"""What is usually meant: it makes no slip of a step, and `check` never rests on it."""

import pytest

import symbound

E = r"\mathbb{E}"


def test_a_step_with_a_reason_in_words_is_no_slip(proofread):
    step = r"\[ (y - p)^2 = y - 2 y p + p^2 \]"
    assert proofread(f"Expanding, {step}")[0].status == "slip"
    assert proofread(f"Since labels are binary, {step}")[0].status == "needs"


INVERTED = r"x^\top C^{-1} C y = x^\top y"


@pytest.mark.parametrize(
    ("prose", "marker", "step", "is_proved"),
    [
        ("Let $A$ be a symmetric matrix.", "", r"A^\top x = A x", False),
        ("", r"A \text{ is symmetric}", r"A^\top x = A x", True),
        ("", "", INVERTED, False),
        ("", r"C \text{ is invertible}", INVERTED, True),
        ("Let $Z$ be a constant.", "", rf"{E}[Z X] = Z {E}[X]", False),
        (r"% symbound: declare Z \text{ is constant}", "", rf"{E}[Z X] = Z {E}[X]", True),
        ("Let $N$ be the count of arrivals.", "", rf"{E}[N X] = N {E}[X]", False),
        ("Let $c = 1/t$.", "", r"\sum_{t=1}^T c a_t = c \sum_{t=1}^T a_t", False),
        ("", "", r"\|x\|_2^2 = \sum_{i=1}^d x_i^2", False),
        ("", "", r"\sum_{t=1}^T f(x_t) - f(u) = \sum_{t=1}^T (f(x_t) - f(u))", False),
    ],
)
def test_check_proves_only_from_markers(tmp_path, prose, marker, step, is_proved):
    path = tmp_path / "notes.tex"
    path.write_text(f"{prose}\n\n% symbound: assume {marker}\n\\[ {step} \\]\n")
    assert any(each.status == "proved" for each in symbound.check(path).results) == is_proved


@pytest.mark.parametrize(
    ("prose", "statuses"),
    [
        ("Let $A$ be a matrix.", ["refuted"]),
        ("Let $A$ be a covariance matrix.", []),
        (r"Let $A = A^\top$.", []),
    ],
)
def test_check_allows_for_a_symmetry_that_only_the_prose_has(tmp_path, prose, statuses):
    path = tmp_path / "notes.tex"
    path.write_text(f"{prose}\n\n% symbound: assume c > 0\n\\[ x^\\top A y = y^\\top A x \\]\n")
    assert [each.status for each in symbound.check(path).results] == statuses


@pytest.mark.parametrize(
    ("step", "after"),
    [("AB = BA", "for matrices $A$ and $B$."), (rf"{E}[aX] = a {E}[X]", "where $a$ is random.")],
)
def test_check_heeds_the_end_of_the_sentence(tmp_path, step, after):
    (path := tmp_path / "notes.tex").write_text(f"% symbound: assume\n\\[ {step} \\]\n{after}\n")
    assert [each.status for each in symbound.check(path).results] == ["refuted"]


def test_prove_does_not_guess_a_dimension():
    with pytest.raises(symbound.InputError):
        symbound.prove(r"\|x\|^2 = \sum_{i=1}^d x_i^2", latex=True)


@pytest.mark.parametrize(
    ("before", "step", "after", "advice"),
    [
        ("The draws are i.i.d.", rf"{E}[XY] = {E}[X] {E}[Y]", "", r"X, Y \text{ are independent}"),
        ("So", rf"{E}[XY] = {E}[X] {E}[Y]", "by independence.", r"X, Y \text{ are independent}"),
        ("Let $0 < x < 1$.", r"x^2 \le x", "", "0 < x < 1"),
        ("So", r"x^2 \le x^3", r"since $x \ge 1$.", "x >= 1"),
        ("Let $Q$ be an orthogonal matrix.", r"\|Q x\| = \|x\|", "", "..."),
        ("Let $0 < x < 1$.", r"x \le x^2", "", None),
        ("The draws are i.i.d.", rf"{E}[X^2] \le ({E}[X])^2", "", None),
    ],
)
def test_check_refutes_no_step_against_the_prose(tmp_path, before, step, after, advice):
    path = tmp_path / "notes.tex"
    path.write_text(f"{before}\n% symbound: assume\n\\[ {step} \\]\n{after}\n")
    [result] = symbound.check(path).results
    assert result.status == ("failed" if advice else "refuted")
    assert not advice or f"`% symbound: assume {advice}`" in str(result)
