"""Proof blocks, and what a failed one says."""

import pytest
from checking import assert_proved, result, results

from symbound import InputError

PROOFS = {
    "calc": "fix x: real  show 2*x < x^2 + 2\n  calc 2*x <= x^2 + 1 < x^2 + 2",
    "calc downwards": "fix x: real  show x^2 + 1 >= 2*x\n  calc x^2 + 1 = (x - 1)^2 + 2*x >= 2*x",
    "take and assume": """show forall x: real: x > 1 => x^2 > x
  take x
  assume big: x > 1
  by big""",
    "witness": "fix x: real  show exists n: int: n > x\n  take n := floor(x) + 1",
    "contradiction": "fix x: real  assume x > 0  show not x^3 = 0\n  assume x^3 = 0",
    "obtain": """fix A: set real  assume exists a in A: a > 2  show exists b in A: b^2 > 4
  obtain a in A: a > 2
  take b := a""",
    "case": """fix x: real  show abs(x)^3 >= x^3
  case x >= 0
    have abs(x) = x
  have x < 0""",
    "cases": "fix n: int  assume 0 <= n <= 1  show n^5 = n\n  cases n = 0, n = 1",
    "induction": "fix n: nat  show sum[i in 1..n] i = n * (n + 1) / 2\n  induction n",
    "induction from": """fix n: nat  assume n >= 4  show factorial(n) >= 2^n
  induction n from 4""",
    "induction over": """fix n: nat, f: int -> real, c: real
  assume f(0) <= c, forall k: nat: f(k + 1) <= f(k)
  show f(n) <= c
  induction n over c
  case 0
  case n + 1
    have f(n) <= c  by ih(c := c)""",
    "induction on a set": """fix A: set real  assume finite(A), forall a in A: a >= 1
  show prod[a in A] a >= 1
  induction A""",
}


@pytest.mark.parametrize("text", PROOFS.values(), ids=PROOFS)
def test_block(text):
    assert_proved(f"lemma example: {text}")


def messages(text):
    return [(error.line, error.column, error.message) for error in result(text).errors]


def test_a_failed_step_gives_its_place_the_smallest_pair_and_a_counterexample():
    (step, _) = messages("""lemma wrong:
  fix m: nat, a: vec
  show 2 * sum[i in 1..m] a[i] <= 3 * sum[i in 1..m] a[i]^2
  calc 2 * sum[i in 1..m] a[i]
    <= 2 * sum[i in 1..m] a[i]^2""")
    assert step[:2] == (6, 5)
    assert "it comes down to `a[i] <= a[i]^2`" in step[2]
    assert "this step is false: at m = 1" in step[2]


def test_a_missing_side_condition_is_named():
    found = messages("""lemma root: fix x: real  assume x >= 0  show abs(x) = x
lemma use: fix y: real  show abs(y) = y  by root""")
    assert "`root` needs `y >= 0`, which was not shown" in found[0][2]


def test_a_true_step_that_is_not_proved_is_not_called_false():
    hard = result("""lemma hard: fix f: int -> real, n: nat
  assume f(0) = 0, forall k: nat: f(k + 1) = f(k)  show f(n) = 0
  have f(n) <= 0""")
    assert hard.status == "failed"
    assert "may be true and only unproved" in hard.errors[0].message


def test_every_bad_step_is_reported():
    found = messages("lemma two: fix x: real  show x = x\n  have x > 0\n  have x^2 > 5")
    assert [line for line, _, _ in found] == [3, 4]


def test_one_bad_theorem_hides_no_other_and_spoils_only_its_users():
    found = results("""lemma bad: fix x: real  show x > 0
lemma good: fix x: real  show x^2 >= 0
lemma user: fix y: real  show y > -1  by bad""")
    assert [r.status for r in found.values()] == ["refuted", "proved", "failed"]
    assert "rests on `bad`" in found["user"].errors[0].message


def test_a_citation_is_passed_on():
    found = result("""cite far from "a book": fix f: real -> real  show f(0) <= f(1)
lemma near: fix g: real -> real  show g(0) < g(1) + 1  by far""")
    assert (found.status, found.cites) == ("cited", ["far"])


@pytest.mark.parametrize(
    ("claim", "need"),
    [
        ("sup[x in A] x >= sup[x in A] x", "`A` to be non-empty"),
        ("sup[x in A] x >= sup[x in A] x", "its body to be bounded above"),
        ("sum[x in A] x = sum[x in A] x", "`finite(A)`"),
    ],
)
def test_what_definedness_lacks_is_named(claim, need):
    assert any(need in text for _, _, text in messages(f"lemma s: fix A: set real  show {claim}"))


@pytest.mark.parametrize(
    ("proof", "complaint"),
    [
        ("by nothing_like_it", "unknown name `nothing_like_it`"),
        ("by x", "`x` is a variable"),
        ("induction x", "induction is on an integer or a finite set"),
        ("by exp_ge(y := 1)", "has no parameter `y`"),
    ],
)
def test_a_malformed_proof_is_bad_input(proof, complaint):
    with pytest.raises(InputError, match=complaint):
        result(f"lemma example: fix x: real  show x = x\n  {proof}")
