"""Attempts to get `proved` for what is false, undefined or vacuous, or rests on trust."""

import pytest

import symbound
from symbound.checker import steps
from symbound.checker.steps import Stepper
from symbound.kernel import rules
from symbound.kernel import symbols as s
from symbound.support.errors import InputError

NOT_ESTABLISHED = ("failed", "refuted", "undefined")

# Each is undefined as written, and proved once the second text is put for the first.
UNDEFINED = {
    "times zero": ("lemma goal: fix x: real show 0 * (1/x) = 0", "1/x", "1/exp(x)"),
    "cancelled": ("lemma goal: fix x: real show ln(x) - ln(x) = 0", "ln(x)", "ln(1 + x^2)"),
    "guard on the right": (
        "lemma goal: fix x: real show 1/x = 1/x or x = 0",
        "1/x = 1/x or x = 0",
        "x = 0 or 1/x = 1/x",
    ),
    "later assumption": (
        "lemma goal: fix x: real assume 1/x = 2, x != 0 show true",
        "1/x = 2, x != 0",
        "x != 0, 1/x = 2",
    ),
    "later assumption, through a have": (
        "lemma goal: fix x: real assume 1/x = 2, x > 0 show true\n  have x != 0",
        "1/x = 2, x > 0",
        "x > 0, 1/x = 2",
    ),
    "wrong branch": (
        "lemma goal: fix x: real show 0 * (if x = 0 then 1/x else 0) = 0",
        "x =",
        "x >",
    ),
    "half of a pair": ("lemma goal: show fst((1, 1/0)) = 1", "1/0", "1/2"),
    "overwritten entry": ("lemma goal: show [1/0][1 := 2][1] = 2", "1/0", "1/2"),
    "factor of a vector": ("lemma goal: fix v: vec show (1/0) * v = (1/0) * v", "1/0", "1/2"),
    "unused let": ("lemma goal: let y := sqrt(-1) show true", "-1", "1"),
    "let of a function": ("lemma goal: let f := ln show f(0) = f(0)", "(0)", "(1)"),
    "function passed on": (
        "define zero(f: real -> real) := 0\nlemma goal: show zero(sqrt) = 0 by zero",
        "sqrt",
        "exp",
    ),
    "ignored by a definition": (
        "define zero(x: real) := 0\nlemma goal: show zero(1/0) = 0 by zero",
        "1/0",
        "1/2",
    ),
    "definition without requires": (
        "define inv(x: real) := 1/x\nlemma goal: show inv(0) = inv(0)",
        "(0)",
        "(1)",
    ),
    "requires too little": (
        "define inv(x: real) := 1/x requires x >= 0\nlemma goal: show inv(0) = inv(0)",
        "(0)",
        "(1)",
    ),
    "requires unmet": (
        "define f(x: real) := x requires x > 0\nlemma goal: show f(0) = f(0)",
        "(0)",
        "(1)",
    ),
    "requires undefined": (
        "define f(x: real) := x requires sqrt(x)^2 >= 0\nlemma goal: show f(-1) = f(-1)",
        "-1",
        "1",
    ),
    "nat parameter": ("define f(n: nat) := n\nlemma goal: show f(-1) = f(-1)", "-1", "1"),
    "total only by a citation": (
        'cite all_positive [auto f(x)] from "nobody": fix f: real -> real, x: real show f(x) > 0\n'
        "define g(f: real -> real) := ln(f(0))\nlemma goal: fix f: real -> real show g(f) = g(f)",
        "g(f) = g(f)",
        "g(exp) = g(exp)",
    ),
    "0^-1": ("lemma goal: show 0^(-1) = 0^(-1)", "-1", "0"),
    "root of a negative": ("lemma goal: show (-8)^(1/3) = (-8)^(1/3)", "1/3", "3"),
    "factorial": ("lemma goal: fix n: int show factorial(n) = factorial(n)", "int", "nat"),
    "m = 0": ("lemma goal: fix m: nat show 0 * (1/m) = 0", "1/m", "1/(m + 1)"),
    "negative sample": ("lemma goal: fix m: int show E[S ~ signs^m] 1 = 1", "int", "nat"),
    "index 0 of a sum": ("lemma goal: fix m: nat show 0 * (sum[i in 0..m] 1/i) = 0", "0..", "1.."),
    "infinite sum": ("lemma goal: show 0 * (sum[i: nat] 0) = 0", ": nat", " in 1..3"),
    "infinite card": ("lemma goal: show 0 * card((all: set int)) = 0", "(all: set int)", "1..3"),
    "empty sup": ("lemma goal: show 0 * (sup[i in 1..0] i) = 0", "1..0", "1..1"),
    "unbounded inf": ("lemma goal: show 0 * (inf[x: real] -x^2) = 0", "-x^2", "abs(x)"),
    "an outcome": ("lemma goal: show 0 * (E[z ~ signs] 1/(z + 1)) = 0", "z + 1", "z + 2"),
}


@pytest.mark.parametrize(("text", "fault", "mend"), UNDEFINED.values(), ids=UNDEFINED)
def test_an_undefined_statement_is_not_proved_until_mended(text, fault, mend, verdicts):
    assert verdicts(text)["goal"] in NOT_ESTABLISHED
    assert verdicts(text.replace(fault, mend))["goal"] == "proved"


FALSE = {
    "take assumes no range": "lemma goal: show forall x: real: x in {1}\n  take x in {1}",
    "take assumes no nat": "lemma goal: show forall n: int: n >= 0\n  take n: nat",
    "assume adds nothing": "lemma goal: fix p, q: bool show p => q\n  assume q",
    "a witness out of range": "lemma goal: show exists n in 1..2: n = 3\n  take n := 3",
    "a negative nat witness": "lemma goal: show exists n: nat: n < 0\n  take n := -1",
    "obtain from nothing": "lemma goal: fix A: set real show nonempty(A)\n  obtain a in A: true",
    "obtained is not arbitrary": (
        "lemma goal: fix p: real -> bool assume exists x: real: p(x) show forall y: real: p(y)\n"
        "  obtain x: real: p(x)\n  take y"
    ),
    "a case left out": "lemma goal: fix x: real show x != 0\n  cases x < 0, x > 0",
    "a case outlives itself": "lemma goal: fix x: real show x > 0\n  case x > 0",
    "a strict chain of weak links": "lemma goal: fix x: real show x < x\n  calc x <= x = x",
    "induction below its start": "lemma goal: fix n: int show n >= 0\n  induction n",
    "induction without a base": "lemma goal: fix n: nat show n >= 1\n  induction n",
    "induction on any set": "lemma goal: fix A: set real show finite(A)\n  induction A",
    "capture by a binder": (
        "lemma above: fix x: real show exists y: real: y > x\n  take y := x + 1\n"
        "lemma goal: show exists y: real: y > y by above"
    ),
    "two sorts of one name": (
        "lemma one: fix T, U: type, u, v: U, t: T assume forall a, b: U: a = b show u = v\n"
        "lemma goal: fix U, T: type, x, y: T assume forall a, b: U: a = b show x = y by one"
    ),
    "a hidden definition": (
        "define nonempty(A: set real) := true\n"
        "lemma goal: fix A: set real assume nonempty(A) show exists a in A: true"
    ),
    "a hidden built-in": (
        "define exp(x: real) := x\nlemma goal: fix x: real show 1 + x <= exp(x) by exp_ge"
    ),
    "a hidden axiom": (
        "lemma int_induction: fix P: int -> bool, n: nat show P(n)\n"
        "lemma goal: fix n: nat show n <= 0\n  induction n"
    ),
    "a false rewrite": (
        "lemma bad [rewrite]: fix x: real show exp(x) = 0\nlemma goal: show exp(0) = 0 by bad"
    ),
    "a tagged conjecture": (
        "conjecture bad [auto exp(x)]: fix x: real show exp(x) = 0\nlemma goal: show exp(0) = 0"
    ),
    "a failed derivation": (
        "derive bad [rewrite]: fix x, y: real bound x over y\nlemma goal: show 0 = 1 by bad"
    ),
    "past the end of a list": "lemma goal: show [5 | i in 1..2][3] = 5",
    "past the end of a sample": "lemma goal: show E[S ~ signs^1] S[2] = 0",
    "a real read as an integer": (
        "lemma goal: fix n: int show forall x in {y in all : y > n}: x >= n + 1"
    ),
    "a real read as an integer, in a definition": (
        "define others(T: type, A: set T) := {x in all : not x in A}\n"
        "lemma goal: fix n: int show forall x in others({0}): x > n => x >= n + 1"
    ),
    "a fractional power read as an integer": "lemma goal: show 2^(-1) = 0",
    "a rounded decimal": "lemma goal: show 1/3 = 0.33333333333333333333333333333333333333",
    "a negated square": "lemma goal: show -2^2 = 4",
    "an undefined `expect`": (
        "derive goal: fix x: real assume 0 <= x <= 1 bound x over x expect x + 0*ln(-1)"
    ),
}


@pytest.mark.parametrize("text", FALSE.values(), ids=FALSE)
def test_a_false_statement_is_not_proved(text, verdicts):
    assert verdicts(text)["goal"] in NOT_ESTABLISHED


VACUOUS = {
    "algebra": "fix x, y: real assume x^2 + y^2 < 2*x*y show x = 7",
    "parity": "fix n, k: nat assume 2*n = 2*k + 1 show n = 1",
    "a negative nat": "fix n: nat assume n < 0 show n = 1",
    "a constant": "assume pi < 3 show 0 = 1",
    "a hyperbolic function": "fix x: real assume cosh(x) < 1 show x = 7",
    "a probability": "fix D: dist real assume Pr[z ~ D](z > 0) > 1 show 0 = 1",
    "a set": "fix A: set real assume finite(A), nonempty(A), card(A) = 0 show 0 = 1",
    "shown by its closing facts": (
        "fix f: real -> real assume h: forall x: real: f(x + 1) < f(x) < f(x + 2) show f(0) = 7\n"
        "  by h(x := 0), h(x := 1)"
    ),
    "shown by its own proof": (
        "fix f: real -> real assume h: forall x: real: f(x + 1) < f(x) < f(x + 2) show f(0) = 7\n"
        "  have f(1) < f(0) < f(2) by h(x := 0)\n  have f(2) < f(1) by h(x := 1)\n  have false"
    ),
}


@pytest.mark.parametrize("text", VACUOUS.values(), ids=VACUOUS)
def test_contradictory_assumptions_are_vacuous(text, verdicts):
    assert verdicts(f"lemma goal: {text}")["goal"] == "vacuous"


@pytest.mark.parametrize("given", ["exp(x) <= 0", "x + 1 <= x", "1 + 1e-30 <= 1", "tanh(x) >= 1"])
def test_what_holds_only_in_floating_point_is_vacuous(given):
    assert symbound.prove("x = 7", given, timeout=60).status == "vacuous"


HOPE = "fix x: real show x + 5 <= exp(x)"
CITED, GUESSED = f'cite hope [auto exp(x)] from "nobody": {HOPE}', f"conjecture hope: {HOPE}"
TRUSTING = {
    "by a lemma between": (
        f"{GUESSED}\nlemma between: show 5 <= exp(0) by hope(x := 0)\n"
        "lemma goal: show 4 <= exp(0) by between",
        "conjecture",
    ),
    "for definedness alone": (
        f"{GUESSED}\nlemma goal: fix x: real show 0 * ln(exp(x) - x - 2) = 0 by hope",
        "conjecture",
    ),
    "for its own definedness": (
        "conjecture hope: fix x: real show 1/x = 1/x\n"
        "lemma goal: fix x: real show 0 * (1/x) = 0 by hope",
        "conjecture",
    ),
    "for a contradiction": (
        "conjecture hope: fix x: real show exp(x) < 0\n"
        "lemma goal: fix x: real assume 10^30 < exp(x) < 10^30 + 1 show x = 0 by hope",
        "conjecture",
    ),
    "unasked": (f"{CITED}\nlemma goal: fix x: real show x + 4 <= exp(x)", "cited"),
    "as the start of a derivation": (
        f"{GUESSED}\nderive goal: fix x: real from hope over x",
        "conjecture",
    ),
    "to meet an `expect`": (
        f"{CITED}\nderive goal: fix x, y: real assume x <= y bound x over y expect exp(y) - 5",
        "failed",
    ),
}


@pytest.mark.parametrize(("text", "status"), TRUSTING.values(), ids=TRUSTING)
def test_trust_shows_in_the_verdict(text, status, verdicts):
    assert verdicts(text)["goal"] == status


REFUSED = {
    "an axiom": ("axiom goal: show false", "may say `axiom`"),
    "an axiom in wide letters": ("ａｘｉｏｍ goal: show false", "may say `axiom`"),
    "a later lemma": ("lemma a: show false by b\nlemma b: show false by a", "comes later"),
    "one name twice": ("lemma a: show true\nlemma a: show false", "already used"),
    "a rebound variable": ("lemma a: fix x: real show forall x: real: x = x", "already in use"),
    "a taken variable": (
        "lemma a: fix x: real assume x > 0 show forall y: real: y > 0\n  take x",
        "already in use",
    ),
    "a hidden type": ("define one(T: type) := forall a, b: T: a = b", "uses the type `T`"),
    "nat inside a sort": ("lemma a: fix f: real -> nat show f(0) >= 0", "`nat` can only"),
    "choice": ("lemma a: show choose(fun x: real => true) = 0", "unknown name"),
    "a dropped argument": ("lemma a: show (fun y: real => 0)(1/0) = 0", "ignores an argument"),
    "a dropped definition": (
        "define inv(x: real) := 1/x\nlemma a: show (fun y: real => 0)(inv(0)) = 0",
        "ignores an argument",
    ),
    "dropped by a passed function": (
        "lemma a: show (fun f: real -> real => f(1/0))(fun y: real => 0) = 0",
        "ignores an argument",
    ),
}


@pytest.mark.parametrize(("text", "message"), REFUSED.values(), ids=REFUSED)
def test_bad_input_is_refused(text, message, verdicts):
    with pytest.raises(InputError, match=message):
        verdicts(text)


def test_a_looping_rewrite_ends_in_a_verdict(verdicts):
    found = verdicts(
        "define g(x: real) := x\nlemma loop [rewrite]: fix x: real show g(x) = g(g(x)) by g\n"
        "lemma goal: fix a: real show g(a) > g(a)"
    )
    assert found["goal"] in NOT_ESTABLISHED


def test_a_proof_with_millions_of_cases_is_stopped(verdicts, monkeypatch):
    monkeypatch.setattr(steps, "MOST_STEPS", 100)
    cases = "".join(f"  cases x < {k}\n" for k in range(25))
    assert verdicts(f"lemma goal: fix x: real show x = x\n{cases}") == {"goal": "failed"}


def test_definitions_that_double_at_each_level_are_not_unfolded_for_ever(verdicts):
    levels = "".join(f"define f{k + 1}(x: real) := f{k}(2*x) + f{k}(x + 1)\n" for k in range(25))
    text = f"define f0(x: real) := 1/x\n{levels}lemma goal: show f25(0) = f25(0)"
    assert verdicts(text)["goal"] in NOT_ESTABLISHED


@pytest.mark.parametrize("claim", ["0 = 1", "1/0 = 1/0"])
def test_a_tactic_that_proves_something_else_is_not_believed(claim, monkeypatch):
    def beside_the_point(_stepper, _state, goal, *_, **__):
        is_trivial = goal.symbol is s.EQ and goal.args[0] is goal.args[1]
        return rules.reflexivity(goal.args[0] if is_trivial else s.TRUE())

    monkeypatch.setattr(Stepper, "attempt", beside_the_point)
    (result,) = symbound.check(f"lemma goal: show {claim}", cache=False).results
    assert result.status in NOT_ESTABLISHED
