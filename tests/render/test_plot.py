"""`plot`: curves come from the definitions' text."""

import math

import pytest

import symbound
from symbound.support.errors import InputError


def test_the_default_is_the_four_losses_of_the_lecture(tmp_path):
    figure = symbound.plot(output=tmp_path / "losses.png")
    at = figure.x.index(-1.0)
    assert {curve.name: curve.y[at] for curve in figure.curves} == {
        "zero_one_margin": 1,
        "hinge": 2,
        "square_loss": 4,
        "logistic": pytest.approx(math.log(1 + math.e)),
    }
    assert (tmp_path / "losses.png").read_bytes().startswith(b"\x89PNG")


def test_a_curve_has_a_gap_where_it_is_undefined(tmp_path):
    source = r'define root(t: real) "$\bad$" := sqrt(t)'
    figure = symbound.plot(source, low=-4, high=4, output=tmp_path / "root.svg")
    assert (figure.curves[0].y[0], figure.curves[0].y[-1]) == (None, 2)
    assert "root has no value at 200 of the 401 points" in str(figure)


@pytest.mark.parametrize(
    ("targets", "options", "message"),
    [
        (["R"], {}, "no definition of a real function of one real variable"),
        ([], {"output": "a.gif"}, "must end in .png, .pdf or .svg"),
        ([], {"low": 3}, "must be less than"),
        ([], {"high": math.nan}, "must be less than"),
    ],
)
def test_bad_input(targets, options, message):
    with pytest.raises(InputError, match=message):
        symbound.plot(*targets, **options)
