"""The analysis of ranges and growth is never wrong, and the root finder finds the boundary."""

import math
from fractions import Fraction
from itertools import product
from random import Random

import pytest

from symbound.bounds.enclosures import Numbers
from symbound.kernel import symbols as s
from symbound.kernel.sorts import INT, REAL
from symbound.kernel.terms import num, var
from symbound.numeric.bisection import boundary
from symbound.numeric.ranges import Range, Ranges, grows_with
from symbound.numeric.truth import Undefined, Unknown
from symbound.syntax.entries import Scope
from symbound.syntax.parsing.parser import parse_expression
from symbound.terms.folding import real
from symbound.terms.functions import FUNCTIONS

X, Y, N = var("x", REAL), var("y", REAL), var("n", INT)
VALUES = [Fraction(text) for text in ("-3", "-1/3", "0", "1/10", "1", "5/2")]


def read(text):
    return Scope(locals={"x": X, "y": Y, "n": N}).term(parse_expression(text))


def random_term(random, depth):
    if not depth:
        return random.choice([X, X, Y, s.PI(), num(2), *map(num, random.sample(VALUES, 2))])
    symbol = random.choice([*FUNCTIONS, s.NEG, *[s.ADD, s.SUB, s.MUL, s.DIV, s.POW] * 2])
    args = [random_term(random, random.randrange(depth)) for _ in range(symbol.arity)]
    return real(symbol(*(map(s.CEIL, args) if symbol in (s.FACTORIAL, s.BINOMIAL) else args)))


def test_no_range_and_no_growth_is_wrong():
    random, numbers, ranges = Random(0), Numbers(), Ranges([read("0 < y")])
    bounded = growing = 0
    for term in (random_term(random, 3) for _ in range(600)):
        found, values = ranges.of(term), {}
        for x, y in product(VALUES, VALUES[3:]):
            try:
                values[x, y] = low, high = numbers.enclose(term, {X: x, Y: y})
            except (Undefined, Unknown):
                continue
            assert found.low <= high and low <= found.high, term
            assert not (found.is_nonzero and low == high == 0), term
        bounded += found != Range()
        if X in term.free and grows_with(term, X, ranges.shows):
            growing += 1
            for (a, y), (b, z) in product(values, values):
                assert not (y == z and a < b and values[a, y][0] > values[b, z][1]), term
    assert bounded > 200 and growing > 40


@pytest.mark.parametrize(
    "text",
    [
        *("sqrt(y) / n", "y^x", "exp(x)", "cosh(x)", "tanh(y)", "ceil(y)", "max(x, y)", "abs(y)"),
        *("min(y, n)", "x^2 + y", "factorial(n)", "1 - y", "y * 1e-400", "1 / exp(exp(exp(9)))"),
    ],
)
def test_strict_signs(text):
    assert Ranges(list(map(read, ["0 < y", "y < 1", "n >= 1"]))).of(read(text)).is_positive


@pytest.mark.parametrize("text", ["floor(y)", "x^2", "abs(x) * y", "min(y, 0)", "sqrt(x)"])
def test_weak_signs(text):
    found = Ranges([read("0 < y")]).of(read(text))
    assert found.is_nonnegative and not found.is_positive


def test_a_function_of_two_arguments_passes_over_an_infinite_end():
    assert Ranges().of(read("max(0, min(x, 1))"))[:2] == (0, 1)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_long_root_takes_few_tests(sign):
    tested = []

    def holds(n):
        tested.append(n)
        return n * n <= 2 * 10**1000

    found = boundary(holds, 0, sign * 10**501, lambda n: Fraction(n * n - 2 * 10**1000))
    assert found == sign * math.isqrt(2 * 10**1000) and len(tested) < 100


def test_a_misleading_gap_costs_only_time():
    assert boundary(lambda n: n <= 10**99, 0, 10**120, lambda n: Fraction(1)) == 10**99
