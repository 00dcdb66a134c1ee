"""`ring` and the Z3 oracle: at the known traps, and against exact evaluation."""

import math
import operator
import random
from fractions import Fraction
from functools import reduce

import pytest

from symbound.kernel import symbols as s
from symbound.kernel.arithmetic import Method, decide
from symbound.kernel.definitions import define
from symbound.kernel.polynomials import TooLargeError, expand, ring
from symbound.kernel.rules import assume
from symbound.kernel.sorts import BOOL, INT, REAL, KernelError, function, set_of
from symbound.kernel.terms import Num, Var, fresh, num, var

x, y = var("x", REAL), var("y", REAL)
m, n, p = var("m", INT), var("n", INT), var("p", BOOL)
ZERO, ONE, TWO, HALF = num(0), num(1), num(2), num(Fraction(1, 2))
M, N = s.TO_REAL(m), s.TO_REAL(n)
A, B = var("A", set_of(REAL)), var("B", set_of(REAL))
f = var("f", function(REAL, REAL))

NOT_THEOREMS = {
    "1/m is no integer quotient": s.IMPLIES(s.LE(TWO, M), s.EQ(s.DIV(ONE, M), ZERO)),
    "m/2 is no integer": s.OR(s.LE(s.DIV(M, TWO), ZERO), s.LE(ONE, s.DIV(M, TWO))),
    "half of m is no integer": s.OR(s.LE(s.MUL(HALF, M), ZERO), s.LE(ONE, s.MUL(HALF, M))),
    "a real is no integer": s.IMPLIES(s.LT(M, x), s.LE(s.ADD(M, ONE), x)),
    "0^-3": s.EQ(s.POW(ZERO, num(-3)), ZERO),
    "x^(1/2)": s.LE(ZERO, s.POW(x, HALF)),
    "x^-2": s.LE(ZERO, s.POW(x, num(-2))),
    "0^0 is not 0": s.EQ(s.POW(ZERO, ZERO), ZERO),
    "x/x": s.EQ(s.DIV(x, x), ONE),
    "1/0 has no known value": s.EQ(s.DIV(ONE, ZERO), ZERO),
    "1/0 has some value": s.NOT(s.EQ(s.DIV(ONE, ZERO), num(3))),
    "dividing assumes nothing": s.IMPLIES(s.EQ(s.DIV(x, y), num(3)), s.NOT(s.EQ(y, ZERO))),
    "sqrt off its domain": s.LE(ZERO, s.SQRT(x)),
    "two variables of one name": s.EQ(x, fresh("x", REAL)),
    "one name at two sorts": s.EQ(x, s.TO_REAL(var("x", INT))),
    "two constants of one name": s.EQ(define("c", [], ZERO)(), define("c", [], ONE)()),
    "a constant named true": define("true", [], s.FALSE())(),
    "a constant named +": s.EQ(define("+", [x, y], x)(x, y), s.ADD(x, y)),
    "a variable named true": var("true", BOOL),
    "a name that is SMT-LIB": var("p)) (assert false) ((", BOOL),
    "two sets": s.EQ(A, B),
    "an applied if": s.EQ(s.IF(p, f, s.EXP())(x), f(x)),
    "long numerals that differ": s.EQ(num(10**5000), num(10**5000 + 1)),
    "zeros inside a long numeral": s.EQ(num(10**2000 + 1), num(10**1001 + 1)),
    "false": s.FALSE(),
}


@pytest.mark.parametrize("method", Method)
@pytest.mark.parametrize("claim", NOT_THEOREMS.values(), ids=NOT_THEOREMS)
def test_z3_does_not_fall_for(claim, method):
    assert decide(claim, method=method) is None


THEOREMS = {
    "integers are apart": (s.IMPLIES(s.LT(M, N), s.LE(s.ADD(M, ONE), N)), Method.LINEAR),
    "equal sets": (s.IMPLIES(s.EQ(A, B), s.EQ(B, A)), Method.LINEAR),
    "long numerals": (s.EQ(s.ADD(num(10**5000), ONE), num(10**5000 + 1)), Method.LINEAR),
    "a square": (s.LE(ZERO, s.POW(x, TWO)), Method.NONLINEAR),
    "x^0": (s.EQ(s.POW(x, ZERO), ONE), Method.NONLINEAR),
    "x/x off 0": (s.OR(s.EQ(x, ZERO), s.EQ(s.DIV(x, x), ONE)), Method.NONLINEAR),
    "parity": (s.NOT(s.EQ(s.MUL(TWO, M), s.ADD(s.MUL(TWO, N), ONE))), Method.MIXED),
}


@pytest.mark.parametrize(("claim", "method"), THEOREMS.values(), ids=THEOREMS)
def test_z3_proves(claim, method):
    assert decide(claim, method=method).claim is claim


def test_running_out_of_effort_proves_nothing_and_leaves_nothing_behind():
    claim = s.LE(s.MUL(TWO, s.MUL(x, y)), s.ADD(s.POW(x, TWO), s.POW(y, TWO)))
    assert decide(claim, method=Method.NONLINEAR, effort=1) is None
    assert decide(s.FALSE(), method=Method.NONLINEAR) is None
    assert decide(claim, method=Method.NONLINEAR) is not None


def test_a_contradiction_does_not_outlive_its_problem():
    assert decide(s.FALSE(), [assume(s.LT(x, x))]).hypotheses == {s.LT(x, x)}
    assert decide(s.FALSE()) is None


def test_long_shared_subterms_stay_distinct():
    def doubled(term):
        return reduce(lambda t, _: s.ADD(t, t), range(40), term)

    assert decide(s.EQ(doubled(x), s.MUL(num(2**40), x))) is not None
    assert decide(s.EQ(doubled(x), doubled(y))) is None


def test_only_a_proposition_is_decided():
    with pytest.raises(KernelError):
        decide(x)


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (s.DIV(x, x), ONE),
        (s.DIV(ONE, s.SUB(x, x)), ZERO),
        (s.DIV(ONE, s.DIV(ONE, x)), x),
        (s.MUL(x, s.POW(x, num(-1))), ONE),
        (s.POW(s.POW(x, HALF), TWO), x),
        (s.POW(ZERO, ZERO), ZERO),
        (s.POW(ZERO, x), ZERO),
        (M, m),
        (p, p),
    ],
    ids=repr,
)
def test_ring_refuses(left, right):
    with pytest.raises(KernelError):
        ring(left, right)


@pytest.mark.parametrize("base", [x, num(3), s.ADD(s.ADD(x, y), M)], ids=repr)
def test_ring_gives_up_on_a_tower_of_powers(base):
    with pytest.raises(TooLargeError):
        expand(reduce(lambda t, _: s.POW(t, num(16)), range(6), base))


_EXACT = {
    s.ADD: operator.add,
    s.SUB: operator.sub,
    s.MUL: operator.mul,
    s.NEG: operator.neg,
    s.EQ: operator.eq,
    s.LE: operator.le,
    s.LT: operator.lt,
    s.NOT: operator.not_,
    s.AND: operator.and_,
    s.OR: operator.or_,
    s.IMPLIES: lambda a, b: not a or b,
    s.IF: lambda c, a, b: a if c else b,
    s.TO_REAL: Fraction,
    s.FLOOR: lambda a: Fraction(math.floor(a)),
}


def value(term, point):
    """Exactly, where 1/0 and 0^-n are whatever `point` says, and a/0 is a * (1/0)."""
    if isinstance(term, Num | Var):
        return term.value if isinstance(term, Num) else point[term]
    args = [value(arg, point) for arg in term.args]
    if term.symbol is s.DIV:
        return args[0] / args[1] if args[1] else args[0] * point["1/0"]
    if term.symbol is s.POW:
        return args[0] ** int(args[1]) if args[0] or args[1] >= 0 else point["0^-n"]
    return _EXACT[term.symbol](*args)


def random_point(rng):
    def real():
        return Fraction(rng.choice([0, 0, 1, -1, 2, -3, 5]), rng.choice([1, 1, 2, 3]))

    integers = {k: Fraction(rng.randint(-2, 2)) for k in (m, n)}
    return {key: real() for key in (x, y, "1/0", "0^-n")} | integers


def random_number(rng, depth, sort=REAL):
    if depth == 0 or rng.random() < 0.15:
        leaves = [x, x, y, M, ZERO, ONE, TWO, HALF] if sort is REAL else [m, n, num(1, INT)]
        return rng.choice(leaves)
    others = [s.DIV, s.DIV, s.POW, s.TO_REAL] if sort is REAL else [s.FLOOR]
    symbol = rng.choice([s.ADD, s.SUB, s.MUL, s.NEG, s.IF, *others])
    inner = {s.TO_REAL: INT, s.FLOOR: REAL}.get(symbol, sort)
    first, second = (random_number(rng, depth - 1, inner) for _ in range(2))
    if symbol is s.POW:
        return s.POW(first, num(rng.randint(-2, 3)))
    if symbol is s.IF:
        return s.IF(random_formula(rng, 0, depth - 1), first, second)
    return symbol(*(first, second)[: symbol.arity])


def random_formula(rng, depth, size):
    if depth == 0:
        sort = rng.choice([REAL, REAL, INT])
        sides = [random_number(rng, rng.randint(0, size), sort) for _ in range(2)]
        return rng.choice([s.EQ, s.LE, s.LT])(*sides)
    symbol = rng.choice([s.NOT, s.AND, s.OR, s.OR, s.IMPLIES, s.IMPLIES, s.EQ])
    return symbol(*[random_formula(rng, depth - 1, size) for _ in range(symbol.arity)])


def test_multiplying_out_keeps_the_value():
    rng = random.Random(1)
    for _ in range(600):
        term = random_number(rng, 4)
        for point in (random_point(rng) for _ in range(4)):
            expanded = sum(
                coefficient * math.prod(value(atom, point) ** k for atom, k in monomial)
                for monomial, coefficient in expand(term).items()
            )
            assert expanded == value(term, point), (term, point)


def test_what_ring_accepts_holds_at_random_points():
    rng, first_with, accepted = random.Random(2), {}, 0
    for term in dict.fromkeys(random_number(rng, 2) for _ in range(2500)):
        twin = first_with.setdefault(frozenset(expand(term).items()), term)
        if twin is not term:
            claim, accepted = ring(twin, term).claim, accepted + 1
            assert all(value(claim, random_point(rng)) for _ in range(5)), claim
    assert accepted > 300


@pytest.mark.parametrize("method", Method)
def test_what_z3_accepts_holds_at_random_points(method):
    """It is asked about the formulas that are nearly always true, where a slip would hide."""
    rng, accepted, refused = random.Random(3), 0, 0
    points = [random_point(rng) for _ in range(60)]
    for _ in range(1200):
        claim = random_formula(rng, rng.randint(0, 2), 2)
        if not all(value(claim, point) for point in points[:6]):
            continue
        is_true = all(value(claim, point) for point in points)
        theorem = decide(claim, method=method, effort=20_000, seconds=2)
        assert is_true or theorem is None, claim
        accepted, refused = accepted + (theorem is not None), refused + (not is_true)
    assert accepted > 40
    assert refused > 40
