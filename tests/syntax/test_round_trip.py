"""Printed expressions and terms read back as themselves."""

import random
import re
from fractions import Fraction
from itertools import count

import pytest

from symbound.kernel import symbols as s
from symbound.kernel.sorts import BOOL, INT, REAL, VEC, set_of
from symbound.kernel.terms import fresh, lam, num, var
from symbound.support.errors import InputError
from symbound.syntax.modules import Loader
from symbound.syntax.parsing.parser import parse_expression
from symbound.syntax.printer import show, show_sort

# <kind> is a part of that kind; @kind and &kind are new variables of that kind.
FORMS = {
    "real": "x; y; 2; 0.25; 1e-9; -3; e; pi; m; f(z); snd(w)",
    "int": "m; n",
    "bool": "p; q; true",
    "Z": "z; fst(w)",
    "vec": "u; v",
    "reals": "A",
    "ints": "I",
    "dist": "D",
    "fn": "g; exp; abs",
}
COMPOUND = {
    "real": "<real> + <real>; <real> - <real>; <real> * <real>; <real> / <real>; <real> ^ <real>;"
    " -<real>; sqrt(<real>); abs(<real>); min(<real>, <real>); g(<real>); f(<Z>); <vec>[<int>];"
    " ind(<bool>); x * <int>; if <bool> then <real> else x; twice(<fn>, <real>);"
    " sum[@int in <ints>] <real>; prod[@real in <reals>, &int in <ints>] <real>;"
    " sup[@Z: Z] <real>; inf[@int: nat] <real>; E[@Z ~ <dist>] <real>; E[(@Z, &real) ~ Q] <real>;"
    " E[@vec ~ signs^<int>, &Z ~ D] <real>; Pr[@Z ~ <dist>](<bool>); M[<int>][<int>];"
    " max[@int in <ints>] <real>; min[@Z: Z, &real in <reals>] <real>; M[<int>, <int>];"
    " integral[@real in -x..<int> / 2] <real>; integral[@real in <int>..infinity] <real>;"
    " sum[@int in <int>..infinity] <real>; Pr[@Z ~ <dist>, &real ~ signs](<bool> given <bool>);"
    " iterate(y, fun @int: int, &real: real => x * <real>)[<int>]",
    "int": "<int> + 1; <int> - <int>; 2 * <int>; -<int>; floor(<real>); card(<ints>);"
    " binomial(<int>, 2); factorial(min(<int>, 3)); if <bool> then <int> else 0",
    "bool": "<real> < x; x >= <real>; <real> != y; <int> <= <int>; 0 < <int> <= x;"
    " <real> > x >= <real>; <vec> = <vec>; <Z> != <Z>; not <bool>; <bool> and <bool>;"
    " <bool> or <bool>; <bool> => <bool>; <bool> <=> <bool>; <real> in <reals>;"
    " <int> not in <ints>; <reals> subset A; finite(<ints>); (<Z>, <real>) = w;"
    " forall @real in <reals>: <bool>; exists @int: nat, &Z: Z: <bool>;"
    " forall @real, &real: real: <bool>; exists @int in <ints>: <bool>;"
    " whp(1 - <real>)[@Z ~ <dist>] <bool>; has_deriv(<fn>, x, <real>);"
    " E[@other ~ indep(<int>, P)] 1 = 1; if <bool> then <bool> else <bool>",
    "Z": "S[<int>]; S[<int> := <Z>][1]; if <bool> then <Z> else z",
    "vec": "<vec> + <vec>; <vec> - <vec>; -<vec>; <real> * <vec>; [<real>, x]; (M - x * M)[<int>];"
    " [x * <real> | @int in <ints>]; <vec>[<int> := <real>]; sequence(fun @int: int => x * <real>);"
    " <vec> / <real>; u + 0; sum[@int in <ints>] <real> * u; E[@Z ~ <dist>] <real> * v;"
    " (sum[@int in <ints>] M / <real>)[1]",
    "reals": "{x, <real>}; union(<reals>, {}); {x * <real> | @int in <ints>};"
    " {@real in <reals> : <bool>}; {x - <real> | @real in <reals>, &Z: Z};"
    " {&real | @int in <ints>, &real in <reals>}; argmin[@real in <reals>] <real>",
    "ints": "1..<int>; <int>..<int>; {<int>}; {@int in (all: set int) : <bool>};"
    " argmax[@int: nat] <real>",
    "dist": "P[<int>]; tilt(<dist>, f); law(normal(<int>, 1), fun @real: real => <Z>)",
    "fn": "fun @real: real => x * <real>; max(<real>); twice(<fn>)",
}


def generate(rng, kind, depth, variables, serials):
    """Text of that kind, with brackets around every part."""
    if depth == 0 or rng.random() < 0.1:
        return f"({rng.choice(FORMS[kind].split('; ') + 2 * variables.get(kind, []))})"
    form = rng.choice(COMPOUND[kind].split("; "))
    names = {mark: f"b{next(serials)}" for mark in "@&"}
    inner = dict(variables)
    for mark, bound_kind in re.findall(r"([@&])(\w+)", form):
        inner[bound_kind] = [*inner.get(bound_kind, []), names[mark]]

    def part(match):
        in_scope = (
            inner
            if match[1] in ("real", "bool") and form[: match.start()] != "whp(1 - "
            else variables
        )
        return generate(rng, match[1], depth - 1, in_scope, serials)

    return "(" + re.sub(r"<(\w+)>", part, re.sub(r"([@&])\w+", lambda m: names[m[1]], form)) + ")"


def samples(seed, number):
    rng = random.Random(seed)
    return [generate(rng, "bool", rng.randint(1, 5), {}, count()) for _ in range(number)]


def test_expressions_read_back():
    for text in samples(1, 400):
        expr = parse_expression(text)
        assert parse_expression(show(expr)) == expr, text


def test_terms_read_back(read, scope):
    for text in samples(2, 600):
        term = read(text, BOOL)
        assert read(show(term, scope.locals), BOOL) is term, show(term)


def test_no_bracket_is_spare():
    for text in samples(3, 60):
        expr = parse_expression(text)
        printed, opened = show(expr), []
        for position, character in enumerate(printed):
            if character == "(":
                opened.append(position)
            elif character == ")":
                start = opened.pop()
                shorter = (
                    f"{printed[:start]} {printed[start + 1 : position]} {printed[position + 1 :]}"
                )
                try:
                    assert parse_expression(shorter) != expr, printed
                except InputError:
                    continue


def test_the_lectures_read_back(statements):
    for entry in Loader().load_text(statements).entries:
        if entry.kind not in ("define", "derive"):
            statement = entry.statement
            for term in (statement.claim, *(a.term for a in statement.assumptions)):
                assert (
                    entry.scope.term(parse_expression(show(term, entry.scope.locals)), BOOL) is term
                )


@pytest.mark.parametrize(
    "text",
    [
        "0 < x <= y < 1",
        "m >= 1",
        "x != y",
        "p <=> q",
        "x not in A",
        "(sum[i in I] u[i])^2 <= sum[i in I] u[i]^2",
        "(sum[i in I] u[i]) * x + sum[i in I] u[i] * x",
        "x - (y - 1) / (2 * m)",
        "(-1)^m * e^-x",
        "whp(1 - x)[T ~ D^m] f(T[1]) <= y",
        "Pr[t ~ D](f(t) <= x)",
        "x * u + v - [1, 0.05]",
        "{1, 2, x}",
        "forall k: nat, a in A: a < k",
    ],
)
def test_notation_is_restored(read, text):
    assert re.sub(r"\b[a-zA-Z]\b", "_", show(read(text))) == re.sub(r"\b[a-zA-Z]\b", "_", text)


def test_names_never_clash():
    x, other, bound = var("x", REAL), fresh("x", REAL), fresh("x", REAL)
    assert show(s.FORALL(lam(bound, s.LT(s.ADD(x, other), bound)))) == "forall y: real: x + x' < y"
    assert show(s.MUL(var("e", REAL), s.EXP(num(1)))) == "e * exp(1)"


def test_terms_that_no_text_gives():
    assert show(s.POW(var("x", REAL), num(Fraction(-1, 3)))) == "x^(-1/3)"
    assert show(s.SUM(var("A", set_of(REAL)), s.SQRT())) == "sum[x in A] sqrt(x)"
    assert show(s.CHOOSE(s.LE(var("m", INT)))) == "choose(fun i: int => m <= i)"
    assert len(show(num(10**5000))) == 5001


def test_sorts(scope):
    assert show_sort(VEC) == "vec"
    shown = {name: show_sort(scope.locals[name].sort) for name in "FQPM"}
    assert shown == {
        "F": "set (Z -> real)",
        "Q": "dist (Z * real)",
        "P": "seq (dist Z)",
        "M": "seq vec",
    }
