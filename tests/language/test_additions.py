"""Maxima, minimisers, vector values, matrices and `iterate`, through each of the four uses."""

import re
from pathlib import Path

import pytest

import symbound
from symbound.render.formulas.math import to_latex
from symbound.support.errors import InputError
from symbound.syntax.modules import Loader
from symbound.syntax.parsing.parser import parse_expression
from symbound.syntax.printer import show

HERE = Path(__file__).parent
CONTEXT = """
  fix Z: type, D: dist Z, H: set Z, h, k: Z, f: Z -> real, g: Z -> vec
  fix n, T: nat, a, u: vec, w: seq vec, A, B: mat, c, x: real
"""
HALVING = "iterate(x, fun t: int, y: real => y / 2)"


def block(word, given, last):
    """A block that fixes just those variables of `CONTEXT` that it uses."""
    used = {*re.findall(r"\w+", f"{given} {last}"), "Z"}
    declared = [
        f"{name}: {sort}"
        for names, sort in re.findall(r"((?:\w+, )*\w+): ([^,\n]+)", CONTEXT)
        for name in names.split(", ")
        if name in used
    ]
    return f"import learning\n{word} it:\n fix {', '.join(declared)}\n assume {given}\n {last}\n"


def statement(claim, given="true"):
    return block("lemma", given, f"show {claim}")


@pytest.mark.parametrize("name", ["routine_steps.sb", "textbook.sb"])
def test_what_a_textbook_does_with_them_is_proved(name):
    results = symbound.check(HERE / name).results
    assert {result.name: result.errors for result in results if result.status != "proved"} == {}
    assert len(results) >= 5


@pytest.mark.parametrize(
    "text",
    [
        "max[i in 1..n] min[j in 1..T] A[i][j] <= x",
        "h in argmin[z in H] f(z)",
        "argmax[y: real] -y^2 = {0}",
        "(sum[t in 1..T] w[t]) / T = E[z ~ D] g(z)",
        "u - a = 0 and norm(n, 0) = 0",
        "(0: vec)[1] = 0",
        "sum[t in 1..T] outer(w[t], w[t]) = A/c",
        "iterate((0: vec), fun t: int, v: vec => v + w[t])[T] = u",
    ],
)
def test_a_term_prints_as_it_is_written(text):
    entry = Loader().load_text(statement(text)).entries[0]
    printed = show(entry.statement.claim)
    assert re.sub(r"\b[a-z]\b", "_", printed) == re.sub(r"\b[a-z]\b", "_", text)
    assert entry.scope.term(parse_expression(printed)) is entry.statement.claim


def test_a_files_own_names_hide_the_new_words():
    assert symbound.check("""import learning
define iterate(x: real) := x + 1
define argmin := [3, 4]
lemma own_sequences:
  fix max, min: vec, i, kin: int
  show max[i] <= max[i] + abs(min[kin]) and max[i := 1][i] = 1 and argmin[2] = 4
lemma own_type:
  fix mat: type, x: mat, A: set mat
  show x in {x} and iterate(1) = max(2, 0)
lemma both_meanings:
  fix max: vec
  show max[1] <= max[i in 1..2] max[i]
""")
    assert symbound.prove("iterate^2 + mat^2 + argmin[1]^2 >= 0")
    assert symbound.prove("iterate(x, y) = x").status == "refuted"
    assert symbound.prove(f"{HALVING}[3] = x / 4")


def test_a_files_own_names_are_typeset_as_its_own():
    tex = str(symbound.latex("""define iterate(x: real, f: int -> real -> real) := x
lemma a:
  fix mat: type, x: mat
  let w := iterate(1, fun t: int, y: real => y)
  show w = 1
"""))  # fmt: skip
    assert r"x \in \mathsf{mat}" in tex
    assert r"Let $w = \mathrm{iterate}(" in tex


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        ("h in argmin[y in H, z in H] f(y)", "binds one variable"),
        ("max[i in 1..n] a[i] + a[i] = 0", "`i` is used after its `max` has ended"),
        ("max[t in 1..T] w[t] = u", "`w[t]` is of sort `vec`"),
        ("prod[t in 1..T] w[t] = u", "`w[t]` is of sort `vec`"),
        ("c / u = u", "`u` is of sort `vec`"),
        ("u = 1", "`1` is a number"),
        ("u >= 0", "`u` is of sort `vec`"),
        ("a[c / 2] = 0", "`floor` and `ceil` give integers"),
        ("a[1, 2] = 0", "`a[1]` is of sort `real`"),
    ],
)
def test_a_misuse_is_refused(claim, message):
    with pytest.raises(InputError, match=re.escape(message)):
        Loader().load_text(statement(claim))


@pytest.mark.parametrize(
    ("term", "need"),
    [
        ("max[i in 1..n] a[i]", "`n >= 1`"),
        ("min[z in H] f(z)", "`finite(H)`"),
        ("max[y: real] 0", "`finite(all)`"),
        ("max[i in 0..n] 1/i", "`i != 0`"),
        ("argmin[i in 0..n] 1/i", "`i != 0`"),
        ("u / c", "`c != 0`"),
        ("sum[z in H] g(z)", "`finite(H)`"),
        ("iterate(1/x, fun t: int, y: real => y)", "`x != 0`"),
        ("iterate(x, fun t: int, y: real => y / (t - 1))", "!= 0`"),
        ("iterate(1, fun t: int, y: real => 1/y - 1)", "[t] != 0`"),
    ],
)
def test_an_undefined_term_is_not_even_equal_to_itself(term, need):
    (result,) = symbound.check(statement(f"({term}) = ({term})")).results
    assert result.status in ("failed", "undefined")
    assert need in str(result.errors)


FALSE_NEIGHBOURS = [
    ("n >= 1", "max[i in 1..n] (a[i] + u[i]) {} (max[i in 1..n] a[i]) + max[i in 1..n] u[i]"),
    ("h in argmin[z in H] exp(f(z)), k in H", "f(h) {} f(k)"),
    ("h in argmax[z in H] f(z), k in H", "f(k) {} f(h)"),
    ("T >= 1", "norm(n, (sum[t in 1..T] w[t]) / T) {} max[t in 1..T] norm(n, w[t])"),
    ("E[z ~ D] g(z) = 0", "norm(n, u)^2 {} E[z ~ D] norm(n, g(z) - u)^2"),
    ("psd(2, A)", "2 * A[1, 2] {} A[1, 1] + A[2, 2]"),
    ("x >= 0", HALVING + "[T + 1] {} x"),
    (
        "0 <= c <= 1",
        "norm(2, iterate(u, fun t: int, v: vec => matvec(2, c * identity, v))[9]) {} norm(2, u)",
    ),
]


@pytest.mark.parametrize(("given", "claim"), FALSE_NEIGHBOURS)
def test_verify_holds_a_true_claim_and_refutes_its_neighbour(given, claim):
    (true,) = symbound.verify(statement(claim.format("<="), given), models=40).results
    assert (true.status, true.informative >= 5) == ("held", True)
    false = statement(claim.format(">="), given)
    assert symbound.verify(false, models=300).results[0].status == "refuted"
    assert not symbound.check(false)


def test_nothing_is_known_before_the_first_iterate():
    for claim in ("[0] = x", "[0] = 2 * x"):
        assert symbound.prove(HALVING + claim).status == "refuted"


@pytest.mark.parametrize(
    ("given", "term", "bound"),
    [
        ("n >= 1, forall i in 1..n: abs(a[i]) <= c", "2 * max[i in 1..n] abs(a[i])", "2 * c"),
        ("finite(H), nonempty(H), forall z in H: f(z) >= c", "-min[z in H] f(z)", "-c"),
        ("h in argmin[z in H] f(z), k in H, f(k) <= c", "f(h)", "c"),
        ("T >= 1, forall t in 1..T: norm(n, w[t]) <= c", "norm(n, sum[t in 1..T] w[t]) / T", "c"),
        ("psd(n, A)", "c - quadratic_form(n, A, u)", "c"),
    ],
)
def test_derive_bounds_them(given, term, bound):
    found = symbound.derive(block("derive", given, f"bound {term}"))
    assert (found.status, found.statement.rpartition(" <= ")[2]) == ("proved", bound)


def test_derive_applies_a_result_about_an_iterate():
    found = symbound.derive(f"""lemma halves:
  fix x: real, n: nat
  show {HALVING}[n + 1] = x / 2^n
  induction n
derive error:
  fix k: nat, x, c: real
  assume x <= c
  bound {HALVING}[k + 1] over c, k
""")
    assert (found.status, found.statement.rpartition(" <= ")[2]) == ("proved", "c/2^k")


@pytest.mark.parametrize(
    ("text", "tex"),
    [
        ("max[i in A] a[i]", r"\max_{i \in A} a_{i}"),
        ("(min[i in A] a[i]) * c", r"\Bigl(\min_{i \in A} a_{i}\Bigr)"),
        ("argmin[h in A] (h + 1)", r"\mathop{\mathrm{arg\,min}}_{h \in A}\, (h + 1)"),
        ("A[i, j]", "A_{i, j}"),
        ("transpose(A + B)", r"(A + B)^{\top}"),
        ("matvec(n, A + B, u - v)", r"(A + B) \cdot (u - v)"),
    ],
)
def test_they_are_typeset(text, tex):
    assert tex in to_latex(parse_expression(text))


def test_an_algorithm_is_typeset_as_its_recurrence():
    tex = " ".join(str(symbound.latex(HERE / "textbook.sb")).split())
    assert r"Let $w_{1} = 0$ and, for $t \ge 1$, $w_{t + 1} = w_{t} - \eta g_{t}$." in tex
    assert r"$A \in \mathbb{R}^{n \times n}$" in tex
