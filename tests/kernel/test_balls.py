"""The Arb oracle: at the edges of each domain, and against mpmath."""

import operator
import random
from fractions import Fraction

import mpmath
import pytest

from symbound.kernel import symbols as s
from symbound.kernel.balls import approximate, compare
from symbound.kernel.definitions import define
from symbound.kernel.sorts import INT, REAL
from symbound.kernel.terms import num, var

ZERO, ONE, TWO, E = num(0), num(1), num(2), s.EXP(num(1))
BLURRED_ZERO = s.SUB(s.PI(), s.PI())  # exactly 0, but its ball has points on both sides
BLURRED_ONE = s.LN(E)
TINY = num(Fraction(1, 10**100))


def whole(symbol, *values):
    return s.TO_REAL(symbol(*[num(value, INT) for value in values]))


NO_NUMBERS = {
    "1/0": s.DIV(ONE, ZERO),
    "0/0": s.DIV(ZERO, ZERO),
    "1 over a blurred 0": s.DIV(ONE, BLURRED_ZERO),
    "0 times 1/0": s.MUL(ZERO, s.DIV(ONE, ZERO)),
    "ln(0)": s.LN(ZERO),
    "exp(ln(0))": s.EXP(s.LN(ZERO)),
    "sqrt(-1)": s.SQRT(num(-1)),
    "sqrt just below 0": s.SQRT(s.SUB(BLURRED_ZERO, TINY)),
    "sqrt(-1)^0": s.POW(s.SQRT(num(-1)), ZERO),
    "min with ln(-1)": s.MIN(ONE, s.LN(num(-1))),
    "tanh(1/0)": s.TANH(s.DIV(ONE, ZERO)),
    "0^-3": s.POW(ZERO, num(-3)),
    "(-8)^(1/3)": s.POW(num(-8), num(Fraction(1, 3))),
    "(-1)^(2 + tiny)": s.POW(num(-1), s.ADD(TWO, TINY)),
    "factorial(-1)": whole(s.FACTORIAL, -1),
    "binomial(-1, 0)": whole(s.BINOMIAL, -1, 0),
    "binomial(3, -1)": whole(s.BINOMIAL, 3, -1),
    "a variable": var("x", REAL),
    "a constant named pi": define("pi", [], ZERO)(),
}


@pytest.mark.parametrize("term", NO_NUMBERS.values(), ids=NO_NUMBERS)
def test_nothing_is_said_of(term):
    far = num(10**9)
    assert compare(s.LE(term, far)) is None
    assert compare(s.LE(s.NEG(far), term)) is None
    assert approximate(term) is None


@pytest.mark.parametrize(
    ("term", "equal"),
    [
        (ONE, ONE),
        (BLURRED_ZERO, ZERO),
        (s.POW(BLURRED_ZERO, TWO), ZERO),
        (s.ABS(BLURRED_ZERO), ZERO),
        (s.POW(ZERO, ZERO), ONE),
        (s.EXP(num(-1)), s.DIV(ONE, E)),
        (s.TO_REAL(s.FLOOR(BLURRED_ONE)), ONE),
        (s.TO_REAL(s.CEIL(BLURRED_ONE)), ONE),
        (s.MAX(BLURRED_ONE, ONE), s.MIN(BLURRED_ONE, ONE)),
        (s.MUL(num(3), num(Fraction(1, 3))), ONE),
        (whole(s.BINOMIAL, 2, 3), ZERO),
    ],
    ids=repr,
)
def test_of_equal_numbers_neither_is_less(term, equal):
    assert compare(s.LT(term, equal)) is None
    assert compare(s.LT(equal, term)) is None


def test_an_undecided_comparison_is_not_negated():
    beyond_precision = s.ADD(s.PI(), num(Fraction(1, 10**1000)))
    assert compare(s.LE(beyond_precision, s.PI())) is None
    assert compare(s.NOT(s.LT(s.PI(), beyond_precision))) is None
    assert compare(s.EQ(s.PI(), beyond_precision)) is None


@pytest.mark.parametrize(
    "claim",
    [
        s.LE(ONE, ONE),
        s.LT(s.POW(BLURRED_ZERO, TWO), TINY),
        s.LT(s.PI(), s.ADD(s.PI(), TINY)),
        s.LT(s.POW(s.PI(), E), s.EXP(s.PI())),
        s.LT(s.POW(num(-2), num(3)), num(-7)),
        s.LT(s.FLOOR(num(Fraction(-1, 2))), num(0, INT)),
        s.LT(num(119), whole(s.FACTORIAL, 5)),
        s.LT(whole(s.BINOMIAL, 5, 2), num(11)),
    ],
    ids=repr,
)
def test_a_certain_comparison_is_a_theorem(claim):
    theorem = compare(claim)
    assert (theorem.claim, theorem.hypotheses, theorem.origins) == (claim, set(), set())


_MPMATH = {
    s.ADD: operator.add,
    s.SUB: operator.sub,
    s.MUL: operator.mul,
    s.DIV: operator.truediv,
    s.NEG: operator.neg,
    s.POW: operator.pow,
    s.ABS: abs,
    s.MIN: min,
    s.MAX: max,
    s.SQRT: mpmath.sqrt,
    s.LN: mpmath.log,
    s.EXP: mpmath.exp,
    s.COSH: mpmath.cosh,
    s.SINH: mpmath.sinh,
    s.TANH: mpmath.tanh,
    s.FLOOR: mpmath.floor,
    s.CEIL: mpmath.ceil,
}


def random_number(rng, depth):
    """A term and its value, or None for that where it is undefined, huge or too close to call."""
    if depth == 0:
        n, k = rng.randint(0, 9), rng.randint(0, 3)
        fraction = Fraction(rng.randint(-9, 9), rng.choice([1, 1, 2, 7]))
        rare = [
            (s.PI(), +mpmath.pi),
            (whole(s.FACTORIAL, k), mpmath.factorial(k)),
            (whole(s.BINOMIAL, n, k), mpmath.binomial(n, k)),
        ]
        common = (num(fraction), mpmath.mpf(fraction.numerator) / fraction.denominator)
        return rng.choice([*rare, *[common] * 6])
    symbol = rng.choice(list(_MPMATH))
    terms, values = zip(*[random_number(rng, depth - 1) for _ in range(symbol.arity)], strict=True)
    term = symbol(*terms)
    is_rounded = term.sort is INT
    term = s.TO_REAL(term) if is_rounded else term
    if None in values or (is_rounded and 0 < abs(values[0] - mpmath.nint(values[0])) < 1e-80):
        return term, None
    try:
        value = _MPMATH[symbol](*values)
    except ZeroDivisionError:
        return term, None
    return term, value if isinstance(value, mpmath.mpf) and abs(value) < 1000 else None


def test_arb_agrees_with_mpmath_to_forty_digits():
    rng, enclosed = random.Random(4), 0
    with mpmath.workdps(150):
        for _ in range(1500):
            term, value = random_number(rng, rng.randint(1, 3))
            if value is None:
                continue
            digits = int(mpmath.nint(value * 10**40))
            below, above = (num(Fraction(digits + step, 10**40)) for step in (-1, 1))
            assert compare(s.LE(term, below)) is None, term
            assert compare(s.LE(above, term)) is None, term
            enclosed += bool(compare(s.LT(below, term)) and compare(s.LT(term, above)))
    assert enclosed > 1000
