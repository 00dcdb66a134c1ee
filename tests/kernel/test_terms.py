"""Terms, sorts and definitions: one object for each meaning, and nothing captured."""

from fractions import Fraction

import pytest

from symbound.kernel import symbols as s
from symbound.kernel.definitions import define
from symbound.kernel.sorts import (
    BOOL,
    INT,
    REAL,
    KernelError,
    function,
    match_sort,
    pair_of,
    set_of,
    sort_variable,
)
from symbound.kernel.terms import fresh, lam, num, sort_variables, substitute, substitute_sorts, var

T, U = sort_variable("T"), sort_variable("U")
x, y, z = (var(name, REAL) for name in "xyz")
n, f, g = var("n", INT), var("f", function(REAL, REAL)), var("g", function(REAL, REAL, REAL))
LOOSE = lam(x, s.ADD(x, y)).body


def test_renaming_beta_and_eta_give_the_same_object():
    assert lam(x, s.ADD(x, z)) is lam(y, s.ADD(y, z))
    assert lam(x, s.ADD(x, z))(y) is s.ADD(y, z)
    assert lam(x, f(x)) is f
    assert s.lambdas([x, y], g(x, y)) is g


def test_eta_keeps_a_variable_that_the_function_uses():
    assert lam(x, g(x, x))(y) is g(y, y)
    assert s.lambdas([x, y], g(y, x))(z, num(1)) is g(num(1), z)


def test_a_variable_is_its_name_its_sort_and_its_serial():
    assert var("x", REAL) is x
    assert len({x, var("x", INT), fresh("x", REAL), fresh("x", REAL)}) == 4
    assert num(1) is not num(1, INT)


def test_substitution_captures_nothing():
    assert substitute(lam(y, s.SUB(x, y)), {x: y})(z) is s.SUB(y, z)
    assert s.lambdas([x, y], s.SUB(x, y))(y)(z) is s.SUB(y, z)


def test_substitution_is_simultaneous():
    assert substitute(s.SUB(x, y), {x: y, y: x}) is s.SUB(y, x)
    swapped = substitute_sorts(s.PAIR(var("a", T), var("b", U)), {T: U, U: T})
    assert swapped.sort is pair_of(U, T)


def test_a_function_put_under_a_binder_is_reduced_there():
    below = lam(y, s.LE(x, y))
    p = var("p", function(REAL, BOOL))
    assert substitute(s.forall([x], s.NOT(p(x))), {p: below}) is s.forall([z], s.NOT(s.LE(x, z)))


def test_a_bound_argument_keeps_its_binder_under_another():
    exceeds = lam(x, s.exists([y], s.LT(y, x)))  # chosen so that eta removes no binder
    p = var("p", function(REAL, BOOL))
    expected = s.forall([z], s.NOT(s.exists([y], s.LT(y, z))))
    assert substitute(s.forall([y], s.NOT(p(y))), {p: exceeds}) is expected


def test_merging_two_sorts_does_not_bind_a_free_variable():
    bound, free = var("a", T), var("a", U)
    merged = substitute_sorts(lam(bound, s.PAIR(bound, free)), {U: T})
    assert merged(var("b", T)) is s.PAIR(var("b", T), bound)


def test_a_sort_variable_is_not_the_sort_of_its_name():
    assert sort_variable("real") is not REAL
    assert not match_sort(REAL, sort_variable("real"), {})
    assert not match_sort(pair_of(T, T), pair_of(INT, REAL), {})
    assert not sort_variable("->").is_function


def test_sort_variables_are_found_under_binders():
    a = var("a", T)
    assert sort_variables(s.forall([a], s.TRUE())) == {T}


ILL_FORMED = {
    "an int for a real": lambda: f(n),
    "a number applied": lambda: x(y),
    "too many arguments": lambda: s.SQRT(x, y),
    "mixed sum": lambda: s.ADD(x, n),
    "integer division": lambda: s.DIV(n, n),
    "sum of propositions": lambda: s.ADD(s.TRUE(), s.TRUE()),
    "order on any sort": lambda: s.LE(var("a", T), var("a", T)),
    "constant at a foreign sort": lambda: s.EMPTY.at(REAL),
    "fractional int": lambda: num(Fraction(1, 2), INT),
    "numeral of sort bool": lambda: num(1, BOOL),
    "binding a numeral": lambda: lam(num(1), x),
    "binding in a loose term": lambda: lam(y, LOOSE),
    "substituting another sort": lambda: substitute(x, {x: n}),
    "substituting a loose term": lambda: substitute(x, {x: LOOSE}),
}


@pytest.mark.parametrize("build", ILL_FORMED.values(), ids=ILL_FORMED)
def test_an_ill_formed_term_is_refused(build):
    with pytest.raises(KernelError):
        build()


def test_two_definitions_of_one_name_are_two_constants():
    assert define("c", [], num(0))() is not define("c", [], num(1))()


def test_a_definition_keeps_its_requirements():
    inverse = define("inverse", [x], s.DIV(num(1), x), [s.LT(num(0), x)])
    assert inverse.domain(y) is s.LT(num(0), y)
    assert define("twice", [x], s.ADD(x, x)).domain is None


ONE_ELEMENT = s.forall([var("a", T), var("b", T)], s.EQ(var("a", T), var("b", T)))


@pytest.mark.parametrize(
    ("body", "requires"),
    [(y, []), (x, [s.LT(x, y)]), (ONE_ELEMENT, []), (x, [ONE_ELEMENT])],
    ids=["free variable", "free in requires", "hidden sort", "hidden sort in requires"],
)
def test_a_definition_depends_on_its_signature_alone(body, requires):
    with pytest.raises(KernelError):
        define("c", [x], body, requires)


def test_a_domain_is_taken_at_the_sort_of_its_use():
    members = var("A", set_of(INT))
    size = s.CARD(members)
    assert s.CARD.specialise(s.CARD.domain, size.head)(members) is s.FINITE(members)
