"""Verdicts, through the Python call."""

from random import Random

import pytest
from prove.second_opinion import cases, outcome, random_point

import symbound

LONG = 60  # a claim that can be settled returns long before this
STATUS = {"true": "proved", "false": "refuted", "undefined": "undefined"}


def prove(claim, *given, ints=(), timeout=LONG):
    return symbound.prove(claim, given, ints=ints, timeout=timeout)


@pytest.mark.parametrize(
    "case", cases("tests/data/pitfalls.jsonl", *STATUS), ids=lambda case: case["id"]
)
def test_pitfalls_of_other_tools(case):
    ints = [name for name, sort in case["vars"].items() if sort == "int"]
    assert prove(case["claim"], *case["given"], ints=ints).status == STATUS[case["truth"]]


@pytest.mark.parametrize(
    ("claim", "given", "status"),
    [
        ("a <= b", ["ln(1/2)*(a - b) <= 0"], "refuted"),
        ("b <= a", ["(1 - sqrt(3))*(a - b) <= 0"], "proved"),
        ("x/x = 1", [], "undefined"),
        ("0*ln(x) = 0", [], "undefined"),
        ("sqrt(x)^2 = x", [], "undefined"),
        ("x^(1/2) >= 0", [], "undefined"),
        ("0^(-3) = 0", [], "undefined"),
        ("ln(2) > 0.69314718055994531", [], "refuted"),
        ("0.1 + 0.2 = 0.3", [], "proved"),
        ("1/m = 0", ["m >= 2"], "refuted"),
        ("x = 3*y", ["y != 0", "x/y = 3"], "proved"),
        ("prod[i in 0..m] ln(i) <= m^m", ["m >= 1"], "undefined"),
        ("sum[i in 1..m] (i*x) = m*m*x", ["m >= 1"], "refuted"),
        ("abs(u/m - v/m) <= 2/m", ["m >= 1", "abs(u) <= 1", "abs(v) <= 1"], "proved"),
        ("forall y: real: y^2 >= y", [], "refuted"),
        ("f(x) <= f(y)", ["x <= y"], "refuted"),
        ("x = 1", ["x > 1", "x < 0"], "vacuous"),
        ("x^2 >= 0", ["x > 1", "x < 0"], "vacuous"),
    ],
)
def test_others_of_their_kinds(claim, given, status):
    assert prove(claim, *given, ints=["m"]).status == status


@pytest.mark.parametrize(
    ("claim", "given", "status", "witness"),
    [
        ("x^2*exp(-x^2) < 1/e", [], "refuted", {"x": "1"}),
        ("ln(a) < ln(b)", ["2 <= a <= b"], "refuted", {"a": "2", "b": "2"}),
        ("(a - b)/(ln(a) - ln(b)) <= a", ["a > 1", "b > 1"], "undefined", {"a": "2", "b": "2"}),
    ],
)
def test_the_kernel_settles_an_exact_tie(claim, given, status, witness):
    verdict = prove(claim, *given)
    assert (verdict.status, verdict.witness) == (status, witness)


def test_numbers_that_only_look_tied_refute_nothing():
    assert prove("1 < 1 + exp(-10^6)", timeout=0.5).status in ("proved", "unknown")
    assert prove("1/(1 - tanh(x)) > 0", "x >= 10^6", timeout=0.5).status in ("proved", "unknown")


@pytest.mark.parametrize(
    "claim", ["9^9^9^9 >= 0", "factorial(10^9) > 0", "factorial(1000000000) > 0", "x^(10^100) >= 0"]
)
def test_huge_numbers_are_never_written_out(claim):
    assert prove(claim, timeout=0.5).status in ("proved", "unknown")


def test_a_refutation_gives_both_sides():
    verdict = prove("2^m >= m^2", "m >= 1", ints="m")
    assert verdict.message.startswith("at m = 3: `m^2` = 9 exceeds `2^m` = 8")
    assert not verdict


def test_a_long_witness_is_exact_and_is_abbreviated_in_the_message():
    verdict = prove("ln(1/d) <= 230", "0 < d < 1")
    zeros = verdict.witness["d"].removeprefix("1/1")
    assert set(zeros) == {"0"}
    assert f"d = 1/10^{len(zeros)}:" in verdict.message


@pytest.mark.parametrize(
    ("claim", "given", "suggestion"),
    [
        ("ln(e*m/d) >= 1", ["m >= 1", "d >= 1"], "d <= m"),
        ("1/m <= 1", ["m >= 0"], "m >= 1"),
        ("a*x <= a*y", ["x <= y"], "a >= 0"),
        ("sqrt(ln(1/delta)) >= 0", ["delta > 0"], "delta <= 1"),
        ("x >= 0", ["x >= 1/eps", "eps > 0"], "eps > 0"),
    ],
)
def test_a_missing_assumption_is_suggested(claim, given, suggestion):
    verdict = prove(claim, *given, ints="m, d")
    assert verdict.suggestion == suggestion
    assert prove(claim, suggestion, *given, ints="m, d")


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("x + 1 <= x", "x >= 0"),
        ("2*x <= x", "x >= 0"),
        ("x^2 <= x", "x >= 1"),
        ("x <= -x", "x >= 0"),
        ("x >= 1", "x <= -1 or x = 2"),
    ],
)
def test_no_suggestion_leaves_nothing_or_one_point(claim, given):
    assert prove(claim, given).suggestion is None


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"claim": "x^2 >= 0 + (x + 1"}, "<claim>:1:12: this `\\(` is never closed"),
        ({"claim": "x > 0", "given": ["x > 1", "x >"]}, "<given 2>"),
        ({"claim": "x + 1"}, "must be a statement"),
        ({"claim": "x > 0", "timeout": 0}, "positive number of seconds"),
        ({"claim": "x > 0", "timeout": float("nan")}, "positive number of seconds"),
        ({"claim": "x > 0", "ints": ["m >= 1"]}, "not the name of a variable"),
        ({"claim": "x > 0", "given": ["x > 0"] * 201}, "at most 200"),
        ({"claim": "x > 0", "batch": "claims.jsonl"}, "its own claims"),
        ({}, "no claim"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(symbound.InputError, match=message):
        symbound.prove(**arguments)


def random_term(random, depth):
    if not depth:
        return random.choice(["x", "x", "y", "m", "1", "2", "1/2"])
    a, b = (f"({random_term(random, random.randrange(depth))})" for _ in "ab")
    forms = [f"{a} {op} {b}" for op in "++-**/"] + [f"max({a}, {b})", f"{a}^2", f"{a}^m"]
    return random.choice(forms + [f"{name}{a}" for name in ("sqrt", "ln", "exp", "abs")])


# Laws that hold only under a side condition, so that many instances are nearly true.
LAWS = [
    "sqrt(A*B) = sqrt(A)*sqrt(B)",
    "ln(A*B) = ln(A) + ln(B)",
    "sqrt(A^2) = A",
    "A*B/B = A",
    "1 + A <= exp(A)",
    "ln(A) <= A - 1",
    "A*B <= (A^2 + B^2)/2",
    "sqrt(A + B) <= sqrt(A) + sqrt(B)",
    "A/(1 + B) <= A",
    "A^m <= (A + B)^m",
    "A <= A + B",
    "A < B",
]


def test_what_is_accepted_holds_at_random_points():
    """The prover is asked directly: `prove` would hide a false proof behind a refutation."""
    from symbound.checker.claims.attempts import ClaimProver
    from symbound.checker.driver import Checker
    from symbound.syntax.claims import read_claim

    random, checker = Random(4), Checker()
    prover, checked = ClaimProver(checker), 0
    for _ in range(150):
        a, b = (f"({random_term(random, random.randrange(3))})" for _ in "ab")
        claim = random.choice(LAWS).replace("A", a).replace("B", b)
        given = [
            random.choice(["x > 0", "x >= 0", "0 < x < 1", "x >= 1", "x <= 1"]),
            random.choice(["y > 0", "y >= x", "y != 0"]),
            random.choice(["m >= 1", "m >= 0"]),
        ]
        points = [random_point(random, {"x": "real", "y": "real", "m": "int"}) for _ in range(40)]
        status = prover.attempt(read_claim(claim, given, ["m"], checker.loader)[0], 0.1).status
        assert status != "vacuous", given
        for point in points if status == "proved" else ():
            result = outcome(claim, given, point | {"m": point["m"] % 9})
            assert result in ("true", "outside"), (claim, given, point)
            checked += result == "true"
    assert checked > 20
