"""The search for witnesses. It is limited by rounds here, so the clock decides nothing."""

from fractions import Fraction

import pytest
from prove.second_opinion import cases, outcome

from symbound.models.scalar import Hunter, explain, failure_modes, hunt, z3_points
from symbound.models.scalar.witness import Judge
from symbound.numeric.rationals import cost, roundings, shells
from symbound.syntax.claims import read_claim
from symbound.syntax.modules import Loader

LONG = 600.0
FAILING = [
    case
    for path in ("tests/data/claims.jsonl", "benchmarks/claims/fresh.jsonl")
    for case in cases(path, "false", "undefined")
    if case["id"] != "gauss-moment-false"  # it fails by an exact tie; see test_prove.py
]


def statement(claim, *given, ints=""):
    return read_claim(claim, given, ints.split(), Loader())[0]


def found(claim, *given, ints="", rounds=100):
    problem = statement(claim, *given, ints=ints)
    hunter = Hunter(problem)
    return explain(problem, hunter.finish(LONG)) if hunter.search(LONG, rounds) else None


@pytest.mark.parametrize("case", FAILING, ids=lambda case: case["id"])
def test_mpmath_agrees_with_each_witness(case):
    ints = " ".join(name for name, sort in case["vars"].items() if sort == "int")
    result = found(case["claim"], *case["given"], ints=ints)
    assert result.status == {"false": "refuted", "undefined": "undefined"}[case["truth"]]
    assert outcome(case["claim"], case["given"], result.witness) == case["truth"]
    assert all("/" not in result.witness[name] for name in ints.split())


@pytest.mark.parametrize(
    ("claim", "given", "ints"),
    [
        ("1/(1 + 10^12*(x - 7.3219)^2) <= 1/2", [], ""),
        ("100*(y - x^2)^2 + (2.37 - x)^2 >= 10^(-8)", [], ""),
        ("cosh(a) <= exp(0.49999999999*a^2)", [], ""),
        ("ln(T) <= 3000*T^(1/10000)", ["T >= 2"], "T"),
        ("(m - 1234567)^2 + m/10^7 >= 1/2", ["m >= 1"], "m"),
        ("p*(1 - p)^m <= 0.99999999/(e*m)", ["m >= 1", "0 <= p <= 1"], "m"),
        ("binomial(2*n, n) <= 3.9999999^n", ["n >= 10^7"], "n"),
        ("a + b >= 5.2915027", ["a*b = 7", "a > 0"], ""),
        ("sqrt(2*x) = 1.41421356237309504880168872420969807856967*sqrt(x)", ["x > 0"], ""),
    ],
)
def test_narrow_windows_and_far_scales(claim, given, ints):
    result = found(claim, *given, ints=ints)
    assert outcome(claim, given, result.witness) == "false"


@pytest.mark.parametrize(
    ("claim", "given", "ints", "witness"),
    [
        ("2^m >= m^2", ["m >= 1"], "m", {"m": "3"}),
        ("1 + x < exp(x)", [], "", {"x": "0"}),
        ("x^2 >= x", [], "", {"x": "1/2"}),
        ("m^2 > 2050*m", ["m >= 2050"], "m", {"m": "2050"}),
        ("1/(91*x^3 - 73*x^2 + 91*x - 73)^2 > 0", [], "", {"x": "73/91"}),
    ],
)
def test_the_witness_is_the_simplest(claim, given, ints, witness):
    assert found(claim, *given, ints=ints).witness == witness


def test_a_hole_outranks_an_easier_refutation():
    result = found("1/(13*x - 290) > 5")
    assert (result.status, result.witness) == ("undefined", {"x": "290/13"})


@pytest.mark.parametrize(
    "claim",
    [
        "x > 0 => ln(x) < x",
        "x = 0 or x/x = 1",
        "(if x > 0 then sqrt(x) else sqrt(-x)) >= 0",
        "x^0 = 1",
        "exp(x) >= 1 + x + x^2/2 + x^3/6",  # rounding alone would break it near 0
        "ln(1 + exp(x)) > x",
        "sqrt(2)*sqrt(2) <= 2",
    ],
)
def test_guards_and_rounding_give_no_witness(claim):
    assert found(claim, rounds=20) is None


def test_a_hole_in_an_assumption_needs_only_those_before_it():
    assert found("m >= 0", "m >= 1/eps", "eps > 0").reason.startswith("an assumption")
    assert found("m >= 0", "eps > 0", "m >= 1/eps", rounds=5) is None


def test_the_judge_wants_every_assumption_certain():
    problem = statement("x < 0", "sqrt(x)*sqrt(x) >= x")
    (x,) = problem.variables
    assert Judge(problem).confirm({x: Fraction(2)}) is None
    assert Judge(problem).confirm({x: Fraction(4)}).values == {x: 4}


def test_the_value_of_blank_refutes_nothing():
    assert found("[x, x][3] <= 0", rounds=2) is None


def test_slices_of_time_do_not_change_the_witness():
    problem = statement(
        "p*ln(p/q) + (1 - p)*ln((1 - p)/(1 - q)) >= 2.0001*(p - q)^2", "0<p<1", "0<q<1"
    )
    sliced = Hunter(problem)
    for rounds in range(100):
        if sliced.search(LONG, rounds):
            break
    assert explain(problem, sliced.finish(LONG)) == hunt(problem, seconds=LONG)


def test_z3_proposes_points_for_algebraic_goals_only():
    problem = statement("abs(a - 7*b) + max(a, 3) != 1234 + sqrt(b)", "b = 9/4")
    goal = failure_modes.refutation(problem)
    assert z3_points.is_algebraic(goal)
    assert Judge(problem).confirm(z3_points.propose(goal, problem.variables, LONG))
    for claim in ("exp(x) > 0", "x^1000 >= 0", "((x^4)^4)^4 >= 0", "2^x > 0"):
        assert not z3_points.is_algebraic(failure_modes.refutation(statement(claim)))


def test_shells_cover_a_box_once_and_outwards():
    found = list(shells([3, 1, 4]))
    assert sorted(found) == [(a, 0, c) for a in range(3) for c in range(4)]
    assert [max(each) for each in found] == sorted(max(each) for each in found)


def test_roundings_come_simplest_first():
    near = roundings(Fraction(3_333_334, 10**7), whole=False)
    assert near == sorted(near, key=cost)
    assert near.index(Fraction(1, 3)) < near.index(Fraction(333, 1000))


def test_a_boundary_that_has_no_value_yet_is_passed_over():
    assert not found("x <= 2", "k >= 1", "x <= binomial_tail(k - 1, 1, 1/2)", ints="k", rounds=3)
