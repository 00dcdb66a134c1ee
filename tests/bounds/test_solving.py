from fractions import Fraction
from math import ceil, exp
from random import Random

import pytest

import symbound
from symbound.bounds.enclosures import Numbers
from symbound.kernel.sorts import REAL
from symbound.kernel.terms import num
from symbound.syntax.entries import Scope
from symbound.syntax.parsing.parser import parse_expression


def evaluate(text, **values):
    scope = Scope(locals={name: num(Fraction(value)) for name, value in values.items()})
    return float(Numbers().above(scope.term(parse_expression(text), REAL), {}))


def test_the_least_sample_size(vc_text, vc_value):
    bound = symbound.derive(vc_text, set={"d": 10, "delta": 0.05}, solve="m", target=0.1)
    assert (bound.solution, bound.least, bound.to_json()["solution"]) == (87737, True, "87737")
    assert vc_value(87737, 10, 0.05) <= bound.value <= 0.1 < vc_value(87736, 10, 0.05)


def test_the_conditions_bind_the_solution(vc_text):
    bound = symbound.derive(vc_text, set={"d": 10, "delta": 0.05}, solve="m", target=50)
    assert (bound.solution, bound.least) == (10, True)


def test_a_bound_that_is_not_monotone(bounded_by):
    dip = bounded_by("min(1000/m, abs(m - 777) + 0.001)")
    bound = symbound.derive(dip, set={"d": 1}, solve="m", target=0.01)
    assert (bound.solution, bound.least) == (777, True)


def test_least_is_not_said_when_it_is_not_shown(bounded_by):
    tie = bounded_by("sqrt(2) * sqrt(8) / m")  # at m = 40, no ball can tell it from the target
    bound = symbound.derive(tie, set={"d": 1}, solve="m", target=0.1)
    assert (bound.solution, bound.least) == (41, False)
    assert "least" not in str(bound)


def test_an_exact_tie_counts(bounded_by):
    bound = symbound.derive(bounded_by("2 / sqrt(m)"), set={"d": 1}, solve="m", target=0.1)
    assert (bound.solution, bound.least) == (400, True)


def test_solving_for_delta_and_for_a_constant_that_raises_the_bound(vc_text, vc_value):
    delta = symbound.derive(vc_text, set={"d": 10, "m": 90000}, solve="delta", target=0.1).solution
    exact = exp(-180000 * (0.1 - vc_value(90000, 10, 1)) ** 2)
    assert exact * (1 - 1e-11) <= delta <= exact * (1 + 1e-9)
    d = symbound.derive(vc_text, set={"delta": 0.05, "m": 10**6}, solve="d", target=0.1)
    assert vc_value(10**6, d.solution, 0.05) <= 0.1 < vc_value(10**6, d.solution + 1, 0.05)
    assert "greatest" in str(d)


@pytest.mark.parametrize(
    ("values", "solve", "target"),
    [({"c": 1, "Rhat": 0.2}, "m", 0.1), ({"m": 100, "Rhat": 0.2}, "c", 0.1)],
)
def test_a_target_out_of_reach(values, solve, target):
    bound = symbound.derive("erm_excess", set=values | {"delta": 0.05}, solve=solve, target=target)
    assert (bound.solution, bool(bound)) == (None, False)


@pytest.mark.parametrize(
    "formula",
    [
        "2 * sqrt(2 * d * ln(e * m / d) / m) + sqrt(ln(1/delta) / (2*m))",
        "2 * c / sqrt(m) + 3 * c * sqrt(2 * ln(4/delta) / m)",
        "c * (d * ln(2*m) + ln(4/delta)) / m",
        "0.001 + sqrt(c / m) + 2 / (3*m)",
        "c / m^(1/3)",
        "2 * exp(-2 * m * c^2)",
    ],
)
def test_a_symbolic_target_gives_a_sufficient_formula(bounded_by, formula):
    bound = symbound.derive(bounded_by(formula), solve="m", target="epsilon")
    assert (bound.errors, bound.least) == ([], False)
    random = Random(0)
    for _ in range(20):
        values = {"d": random.randint(1, 50), "c": random.uniform(0.1, 5), "delta": random.random()}
        epsilon = random.choice([0.01, 0.3, 5])
        m = ceil(evaluate(bound.solution, epsilon=epsilon, **values))
        assert evaluate(formula, m=m, **values) <= epsilon
        if epsilon == 0.01:  # and it is not absurdly large
            assert m < 100 or evaluate(formula, m=max(m // 50, values["d"]), **values) > epsilon


def test_delta_in_closed_form(tmp_path):
    bound = symbound.derive("hoeffding", solve="delta", target="t", emit=tmp_path / "out.sb")
    assert evaluate(bound.solution, a=0, b=2, m=50, t=0.3) == pytest.approx(exp(-2.25))
    assert [r.status for r in symbound.check(tmp_path / "out.sb").results] == ["proved"] * 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"solve": "m"}, "go together"),
        ({"solve": "m", "target": 0.1}, "depends on `m`"),
        ({"solve": "c", "target": 0.1, "set": {"c": 1}}, "also given a value"),
        ({"solve": "c", "target": "2*c"}, "must not mention"),
        ({"digits": 0}, "--digits"),
    ],
)
def test_bad_requests(arguments, message):
    with pytest.raises(symbound.InputError, match=message):
        symbound.derive("erm_excess", **arguments)
