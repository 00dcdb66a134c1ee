"""The untrusted parts that steer the search: they must be right for it to find anything."""

from random import Random

import pytest
from flint import ctx

from symbound.kernel import symbols as s
from symbound.kernel.sorts import REAL
from symbound.kernel.terms import var
from symbound.numeric.closed_roots import roots
from symbound.numeric.sampling import sample
from symbound.syntax.claims import read_claim
from symbound.syntax.modules import Loader
from symbound.tactics.reals import PRECISION
from symbound.terms.quotients import quotient
from symbound.terms.shapes import replace


@pytest.fixture(autouse=True)
def precision():
    with ctx.workprec(PRECISION):
        yield


def formula(text, integers=()):
    return read_claim(text, [], integers, Loader())[0].claim


def term(text):
    return formula(f"{text} = 0").args[0]


def positive_points():
    return sample([formula(f"{x} {side}") for x in "xy" for side in ("> 1/4", "< 4")])


def random_text(random, depth):
    if not depth:
        return random.choice(["x", "y", "2", "sqrt(x)", "sqrt(x + y)", "exp(x)", "exp(1/2*x)"])
    left, right = random_text(random, depth - 1), random_text(random, depth - 1)
    return f"({left} {random.choice('+*/')} {right})"


def test_factorising_keeps_the_value():
    random, points = Random(0), positive_points()
    for _ in range(60):
        original = term(f"{random_text(random, 2)} - {random_text(random, 2)}")
        assert points.signs(s.SUB(original, quotient(original).term)) == {0}


def test_a_square_is_seen_through_roots():
    assert [n for _, n in quotient(term("x + y - 2*sqrt(x)*sqrt(y)")).factors] == [2]


@pytest.mark.parametrize(
    "text", ["x*y - 1", "x^2 - y", "exp(2*x) - y", "ln(x) - ln(1 + x) + y", "x + sqrt(x) - y"]
)
def test_a_root_is_a_root(text):
    x, points = var("x", REAL), positive_points()
    assert any(points.signs(replace(term(text), x, root)) == {0} for root in roots(term(text), x))


def test_samples_satisfy_their_facts_and_reach_the_edges():
    facts = [formula(text, ["m"]) for text in ("m >= 1", "0 < d", "d < 1", "m >= ln(1/d)/x^2")]
    points = sample(facts)
    assert points.size >= 20
    assert all(points.truths(s.conjunction(facts)))
    assert sample([formula("x >= 3")]).signs(term("x - 3")) == {0, 1}
