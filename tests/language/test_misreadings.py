"""Two letters never become one name, and sequences that differ only off their range say so."""

import re

import pytest

import symbound
from symbound.support.errors import InputError

DIFFERENT = [
    ("ℒ", "L"), ("𝐱", "x"), ("𝔸", "A"), ("𝔤", "g"), ("𝒜", "𝐀"), ("𝛉", "θ"), ("𝛉", "theta"),
    ("ϕ", "φ"), ("ϑ", "θ"), ("ς", "σ"), ("x①", "x1"), ("xⱽ", "xV"), ("ℋ₁", "H1"), ("𝑥", "x"),
]  # fmt: skip
SAME = [
    ("µ", "μ"), ("δ", "delta"), ("é", "e\u0301"), ("ℓ", "l"), ("x₁", "x1"), ("ϕ", "phi"),
    ("ϵ", "ε"), ("θ′", "theta'"), ("\u2126", "Ω"), ("ℒ", "ℒ"),
]  # fmt: skip


@pytest.mark.parametrize(("first", "second"), DIFFERENT)
def test_two_letters_that_would_merge_are_refused(first, second):
    both = re.escape(f"`{first}` and `{second}`")
    with pytest.raises(InputError, match=both):
        symbound.prove(f"{first} <= {second}")
    with pytest.raises(InputError, match=both):
        symbound.prove(f"{second} > 0", given=[f"{first} > 0"])
    with pytest.raises(InputError, match=both):
        symbound.check(f"lemma a:\n  fix {first}: real\n  show {first} <= {second}")
    with pytest.raises(InputError, match=re.escape(f"`{second}` and `{first}`")):
        symbound.check(f"define {second} := 1\nlemma a:\n  show {first} = 1")


@pytest.mark.parametrize(("first", "second"), SAME)
def test_spellings_of_one_letter_are_one_name(first, second):
    assert symbound.prove(f"{first} <= {second}")


def test_a_raised_letter_is_not_a_styled_one():
    with pytest.raises(InputError, match="`𝐧` and `n`"):
        symbound.prove("2^𝐧 = 2ⁿ")


def test_a_styled_letter_is_not_a_constant():
    with pytest.raises(InputError, match="`ϖ` would be read as the constant `pi`"):
        symbound.prove("ϖ > 3")


def test_an_imported_letter_is_not_another(tmp_path):
    (tmp_path / "mine.sb").write_text("define L(x: real) := 0\n")
    (tmp_path / "a.sb").write_text("import mine\nlemma a: show ℒ(1) = 0\n", encoding="utf-8")
    with pytest.raises(InputError, match="`L` and `ℒ`"):
        symbound.check(tmp_path / "a.sb")


def test_a_styled_letter_alone_is_a_name():
    assert symbound.check("""import samples
define ℬ(x: real) := x^2
lemma script: fix ℒ: real  show ℒ <= ℒ + ℬ(ℒ)
lemma plain: fix L: real  show L <= L + 1
lemma mean:
  fix Z: type, 𝒟: dist Z, E: real
  show 𝔼[z ~ 𝒟] E = E
  by E_const(D := 𝒟)
derive small:
  fix 𝐱: real
  assume 0 <= 𝐱 <= 1
  bound ℬ(𝐱) + 𝐱
""")


@pytest.mark.parametrize(
    ("claim", "given", "indices"),
    [
        ("[1,2] + [3,4] = [4,6]", [], "1..2"),
        ("2 * [x, y, 1] = [2*x, 2*y, 2]", [], "1..3"),
        ("[[1], [2]] + [[1], [1]] = [[2], [3]]", [], "1..2 and 1..1"),
        ("-[i | i in 0..3] = [-i | i in 0..3]", [], "0..3"),
        ("u = v", ["forall i in 1..2: u[i] = v[i]"], "1..2"),
    ],
)
def test_sequences_that_differ_only_off_their_range_say_what_to_write(claim, given, indices):
    answer = symbound.prove(claim, given=given)
    assert answer.status == "refuted"
    assert f"differ only outside {indices}:" in answer.message
    assert symbound.prove(re.search("write `(.*?)`", answer.message)[1], given=given)


@pytest.mark.parametrize("claim", ["[1,2] + [3,4] = [4,7]", "[1,2] = [1,2,3]"])
def test_sequences_that_differ_within_their_range_are_just_false(claim):
    answer = symbound.prove(claim)
    assert answer.status == "refuted"
    assert "outside" not in answer.message
