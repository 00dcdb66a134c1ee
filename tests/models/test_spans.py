"""A span's bounds hold for a function of any shape, because they are read from its record."""

from dataclasses import replace

import numpy as np
import pytest
from flint import arb, fmpq

from symbound.kernel import symbols as s
from symbound.kernel.sorts import REAL
from symbound.numeric.rigorous import apply, less, within
from symbound.numeric.spans import Span
from symbound.numeric.truth import FALSE, TRUE, Undefined, Unknown
from symbound.numeric.vectorised import Batch
from symbound.terms.functions import FUNCTIONS, REALS, Interval, Slope

_NEW = replace(FUNCTIONS[s.EXP], exact=lambda x: None, values=REALS)
SINE = replace(_NEW, ball=arb.sin, numpy="sin", slope=Slope.NEITHER)
DECAY = replace(_NEW, ball=lambda x: (-x).exp(), numpy=None, slope=Slope.DECREASING)
ARCCOSINE = replace(
    _NEW, ball=arb.acos, numpy="arccos", slope=Slope.DECREASING, domain=Interval(-1, 1, False)
)
UNARY = [f for f in FUNCTIONS.values() if f.symbol.arity == 1 and f.symbol.sort.args[0] is REAL]


@pytest.mark.parametrize("function", [*UNARY, DECAY, ARCCOSINE], ids=lambda f: f.name)
@pytest.mark.parametrize(("low", "high"), [(-8, 3), (-7, -2), (1, 8), (2, 30)])
def test_the_ends_bound_every_value_between(function, low, high):
    points = [fmpq(k, 8) for k in range(low, high + 1)]
    span = Span(points[0], points[-1], points[1])
    if any(within(function.domain, x) is not TRUE for x in points):
        with pytest.raises(Unknown):
            apply(function, span)
        return
    image = apply(function, span)
    for value in (apply(function, x) for x in points):
        assert less(image.low, value, False) is not FALSE
        assert less(value, image.high, False) is not FALSE


def test_a_decreasing_function_turns_a_lower_bound_into_an_upper_one():
    image = apply(DECAY, Span(1, None, 2))
    assert image.low is None
    assert less(image, fmpq(1, 2), True) is TRUE
    assert less(fmpq(1, 10), image, True) is not TRUE


def test_a_function_that_is_not_monotone_has_no_bounds_from_the_ends():
    with pytest.raises(Unknown):
        apply(SINE, Span(0, 3, 1))


def test_a_guess_at_the_end_of_a_domain_is_not_called_undefined():
    assert apply(ARCCOSINE, Span(0, 1, 1)).low == 0
    with pytest.raises(Undefined):
        apply(ARCCOSINE, 2)


def test_a_new_record_works_on_many_draws_at_once():
    draws = np.array([0.0, 0.5, 3.0])
    assert apply(SINE, Batch(draws, 3.0)).draws == pytest.approx(np.sin(draws))
