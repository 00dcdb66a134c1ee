"""Input that could be taken for something else."""

import json
from pathlib import Path

import pytest
import sympy

import symbound

FAULTS = Path(__file__).parents[1] / "data" / "faults"


@pytest.mark.parametrize(
    "facts",
    [{"complex": True}, {"algebraic": True}, {"commutative": False}, {"real": False},
     {"imaginary": True}, {"infinite": True}, {"prime": True}],
)  # fmt: skip
def test_a_sympy_symbol_that_may_not_be_real_is_refused(facts):
    z = sympy.Symbol("z", **facts)
    with pytest.raises(symbound.InputError, match="cannot use the assumption"):
        symbound.prove(sympy.Eq(sympy.Abs(z) ** 2, z**2, evaluate=False))


@pytest.mark.parametrize(
    ("facts", "given"),
    [
        ({"extended_positive": True}, "z > 0"),
        ({"extended_nonnegative": True}, "z >= 0"),
        ({"extended_negative": False}, "z >= 0"),
        ({"extended_nonpositive": True}, "z <= 0"),
        ({"extended_nonzero": True}, "z != 0"),
        ({"complex": True, "positive": True}, "z > 0"),
    ],
)
def test_a_sympy_symbol_keeps_its_sign(facts, given):
    z = sympy.Symbol("z", **facts)
    assert symbound.prove(sympy.Le(z, z + 1, evaluate=False)).given == (given,)


def test_a_batch_takes_ints_and_names_a_misspelt_field():
    typo, right, ints = symbound.prove(batch=FAULTS / "typo.jsonl").results
    assert '"givens" was ignored: did you mean "given"?' in typo.message
    assert (right.status, ints.status) == ("proved", "proved")


@pytest.mark.parametrize(
    ("field", "meant"),
    [("Given", "given"), ("assumptions", "given"), ("int", "ints"), ("var", "vars"),
     ("source", None), ("truth", None), ("tier", None), ("name", None), ("note", None)],
)  # fmt: skip
def test_only_a_field_that_is_nearly_ours_is_named(tmp_path, field, meant):
    path = tmp_path / "claims.jsonl"
    path.write_text(json.dumps({"claim": "δ^2 >= 0", field: 1}, ensure_ascii=False), "utf-16")
    (answer,) = symbound.prove(batch=path).results
    assert answer.status == "proved"
    assert (f'"{meant}"?' if meant else "assumptions hold") in answer.message[-20:]


@pytest.mark.parametrize(
    ("text", "given"),
    [
        ("a > 0, b > 0", ("a > 0", "b > 0")),
        ("0 < a, a < 1, 0 < b,", ("0 < a", "a < 1", "0 < b")),
        ("min(a, b) > 0, a < b", ("min(a, b) > 0", "a < b")),
        (
            "forall x, y: real: f(x) <= f(y), a*b > 0",
            ("forall x, y: real: f(x) <= f(y)", "a * b > 0"),
        ),
    ],
)
def test_commas_set_assumptions_apart(text, given):
    answer = symbound.prove("a * b > 0", text)
    assert (answer.given, answer.status) == (given, "proved")


@pytest.mark.parametrize(
    "text", ["a, b > 0", "0 < a, b < 1", "forall i in 1..3: u[i] > 0, v[i] > 0"]
)
def test_a_comma_that_may_mean_two_things_is_refused(text):
    with pytest.raises(symbound.InputError, match="use `and`"):
        symbound.prove("a * b > 0", text)


def test_a_distribution_under_any_quantifier_gives_the_finite_support_mark():
    text = """import learning
define centred_always(c: real) := forall D: dist real: E[x ~ D] (x - E[y ~ D] y) = c
lemma hidden: show centred_always(0)
lemma signs_only: show E[x ~ signs] x^2 >= 0
"""
    results = [*symbound.check(FAULTS / "finite_only.sb").results, *symbound.check(text).results]
    assert [r.finite_support for r in results] == [True] * 4 + [False]
    assert all(r.status == "proved" for r in results)
    marked = symbound.prove("E[x ~ D] (x - E[y ~ D] y) = 0")
    assert marked.to_json()["finite_support"]
    assert str(marked).startswith("proved *")
    assert not symbound.prove("x^2 >= 0").finite_support


def test_a_file_in_latin_1_is_checked():
    assert symbound.check(FAULTS / "latin1.tex").ok
