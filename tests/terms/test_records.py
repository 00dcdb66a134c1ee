"""Every record, through every use. SymPy's own value of the function is the second opinion."""

import math
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
import sympy
from flint import arb

import symbound
from symbound.kernel import symbols as s
from symbound.kernel.sorts import INT, REAL
from symbound.kernel.terms import Symbol, num, var
from symbound.models.evaluation.evaluate import Evaluator
from symbound.numeric import quick
from symbound.numeric.points import Points
from symbound.numeric.truth import TRUE, Undefined, Unknown
from symbound.readers.from_sympy import SympyReader
from symbound.readers.sympy_bridge import Bridge
from symbound.readers.tex import read_latex
from symbound.render.formulas.math import to_latex
from symbound.syntax.entries import Scope
from symbound.syntax.parsing.parser import parse_expression
from symbound.syntax.printer import show
from symbound.terms.binders import BIG_OPERATORS, OVER_ENDS
from symbound.terms.functions import FUNCTIONS, Slope

GRID = {REAL: [Fraction(k, 4) for k in (-9, -4, -1, 0, 1, 4, 9)], INT: [-2, 0, 1, 2, 3, 7]}
each_function = pytest.mark.parametrize("record", FUNCTIONS.values(), ids=lambda r: r.name)
each_operator = pytest.mark.parametrize("record", BIG_OPERATORS.values(), ids=lambda r: r.name)


def variables(record):
    return [var(name, record.symbol.sort.args[0]) for name in "xy"[: record.symbol.arity]]


def read(expr, names):
    expr = parse_expression(expr, "<test>") if isinstance(expr, str) else expr
    return Scope(locals={x.name: x for x in names}).term(expr)


def holds(interval, x):
    return interval.low < x < interval.high or (
        not interval.is_open and x in (interval.low, interval.high)
    )


def points(record):
    return list(product(*(GRID[x.sort] for x in variables(record))))


def values(record):
    function = getattr(sympy, record.sympy)
    inside = [p for p in points(record) if all(holds(record.domain, x) for x in p)]
    return {p: float(function(*map(sympy.Rational, p))) for p in inside}


def test_every_function_and_big_operator_of_the_kernel_has_a_record():
    def is_on_numbers(sort):
        return sort in (REAL, INT) or (sort.is_function and all(map(is_on_numbers, sort.args)))

    symbols = [x for x in vars(s).values() if isinstance(x, Symbol) and x.arity]
    known = {*FUNCTIONS, *OVER_ENDS, s.DIV, s.POW, s.TO_REAL}
    assert {x for x in symbols if is_on_numbers(x.sort)} == known
    assert {x for x in symbols if x.sort is s.SUM.sort} == set(BIG_OPERATORS)


@each_function
def test_a_function_is_read_and_printed(record):
    names = variables(record)
    term, arguments = record.symbol(*names), ", ".join(x.name for x in names)
    assert show(term) == f"{record.name}({arguments})"
    assert {read(f"{word}({arguments})", names) for word in record.spellings} == {term}
    assert record.latex[0] in to_latex(record.symbol(*(s.MUL(x, s.ADD(x, x)) for x in names))) or (
        record.symbol is s.EXP  # which is written as a power of e when that is small
    )
    assert read(read_latex(to_latex(term)), names) is term


@each_function
def test_a_function_goes_to_sympy_and_back(record):
    names = variables(record)
    term = record.symbol(*names)
    expr = Bridge(plain=True).to_sympy(term)
    assert expr == getattr(sympy, record.sympy)(*sympy.symbols([x.name for x in names]))
    (relation,) = SympyReader(set()).read_all([(sympy.Le(expr, -5, evaluate=False), "<test>")])
    assert read(relation, names).args[0] is term


@each_function
def test_every_evaluator_gives_a_function_the_same_values_and_domain(record):
    names, evaluator, expected = variables(record), Evaluator(), values(record)
    term = record.symbol(*names)
    for point in points(record):
        at = dict(zip(names, point, strict=True))
        (rough,) = Points(1, {x: [quick.ball(Fraction(v))] for x, v in at.items()}).values(term)
        domain = record.symbol.domain(*names) if record.symbol.domain else s.TRUE()
        assert (evaluator.decide(domain, at) is TRUE) == (point in expected)
        if point not in expected:
            assert not rough.is_finite()
            with pytest.raises(Undefined, match=record.outside):
                evaluator.value(term, at)
            continue
        found = [rough, evaluator.value(term, at), record.ball(*(arb(float(v)) for v in point))]
        found += [getattr(np, record.numpy)(*map(float, point))] if record.numpy else []
        found += [] if (exact := record.exact(*point)) is None else [exact]
        assert list(map(float, found)) == pytest.approx([expected[point]] * len(found), rel=1e-12)


@each_function
def test_what_a_record_says_of_signs_and_slopes_is_so(record):
    table = values(record)
    for point, value in table.items():
        assert holds(record.values, value)
        if record.keeps_sign and len(signs := {np.sign(float(x)) for x in point}) == 1:
            assert {np.sign(value)} == signs
    size = abs if record.slope is Slope.VALLEY else lambda x: x
    way = {Slope.DECREASING: -1, Slope.NEITHER: 0}.get(record.slope, 1)
    for first, second in product(table, repeat=2):
        if all(size(x) <= size(y) for x, y in zip(first, second, strict=True)):
            assert way * table[first] <= way * table[second]


@each_function
def test_an_inverse_finds_a_place_with_the_value(record):
    guesses = record.inverse(var("v", REAL))
    for point, value in values(record).items() if guesses else ():
        found = []
        for guess in guesses:
            try:
                found.append(float(Evaluator().value(guess, {var("v", REAL): Fraction(value)})))
            except (Undefined, Unknown):
                continue
        reach = 1 if record.symbol.sort.args[1] is INT else 1e-6
        assert any(math.isclose(x, place, abs_tol=reach) for x in point for place in found)


@each_operator
def test_a_big_operator_is_read_printed_and_evaluated(record):
    n, text = var("n", INT), f"{record.name}[i in 1..n] (i + 1)"
    term = read(text, [n])
    assert term.symbol is record.symbol
    assert read(show(term), [n]) is term
    assert read(text.replace(record.name, record.sign or record.name), [n]) is term
    assert to_latex(term).startswith(record.latex)
    value = Evaluator().value(term, {n: 3})
    assert value == {"sum": 9, "prod": 24, "sup": 4, "inf": 2}[record.name]
    if record.accumulation:
        assert Evaluator().value(term, {n: 0}) == record.accumulation.unit
        assert Points(1, {n: [arb(3)]}).values(term) == [arb(value)]
        step = record.accumulation.operation(num(2), num(3))
        assert Evaluator().value(step, {}) == record.accumulation.combine(2, 3)
    if record.sympy:
        expr = Bridge(plain=True).to_sympy(term)
        assert expr.subs("n", 3).doit() == int(value)
        i = sympy.Symbol("i", integer=True)
        assert symbound.prove(sympy.Eq(getattr(sympy, record.sympy)(i + 1, (i, 1, 3)), int(value)))
        assert read(read_latex(to_latex(term)), [n]) is term
