"""Each ready derivation against the constant that the textbooks give for its pair."""

from math import e, exp, log, sqrt

import pytest

import symbound

M, DELTA = 5000, 0.05
MCDIARMID = sqrt(log(1 / DELTA) / (2 * M))  # for a loss whose range has length 1

TEXTBOOK = {
    "finite_class": ({"N": 30, "c": 2}, 2 * sqrt(2 * log(30) / M)),
    "finite_generalization": (
        {"N": 30, "c": 2, "delta": DELTA},
        4 * sqrt(2 * log(30) / M) + 2 * sqrt(2 * log(2 / DELTA) / M),
    ),
    "vc_generalization": (
        {"d": 7, "delta": DELTA},
        2 * sqrt(14 * log(e * M / 7) / M) + 3 * sqrt(2 * log(4 / DELTA) / M),
    ),
    "svm": ({"B": 2, "X": 3, "delta": DELTA}, 12 / sqrt(M) + 7 * MCDIARMID),
    "logistic_regression": (
        {"B": 2, "X": 3, "delta": DELTA},
        12 / sqrt(M) + log(1 + exp(6)) * MCDIARMID,
    ),
    "lasso": (
        {"n": 100, "B": 2, "X": 3, "Y": 5, "delta": DELTA},
        2 * 22 * 6 * sqrt(2 * log(200) / M) + 121 * MCDIARMID,
    ),
    "boosting": ({"N": 30, "gamma": 0.25, "delta": DELTA}, 8 * sqrt(2 * log(30) / M) + MCDIARMID),
    "neural_network": (
        {"B1": 2, "B2": 5, "X": 3, "gamma": 0.25, "delta": DELTA},
        8 * 60 / sqrt(M) + MCDIARMID,
    ),
    "ridge": ({"B": 2, "X": 3, "Y": 5, "delta": DELTA}, 2 * 22 * 6 / sqrt(M) + 121 * MCDIARMID),
    "kernel_svm": ({"B": 2, "X": 3, "delta": DELTA}, 12 / sqrt(M) + 7 * MCDIARMID),
    "deep_network": (
        {"d": 4, "B1": 2, "B": 5, "X": 3, "gamma": 0.25, "delta": DELTA},
        8 * 10**4 * 6 / sqrt(M) + MCDIARMID,
    ),
    "realizable": ({"N": 30, "delta": DELTA}, log(30 / DELTA) / M),
}


@pytest.mark.parametrize("name", TEXTBOOK)
def test_constant(name):
    values, expected = TEXTBOOK[name]
    general = symbound.derive(name)
    assert (general.status, general.picked_up) == ("proved", [])
    assert set(general.constants) == {"m", *values}
    assert symbound.derive(name, set=values | {"m": M}).value == pytest.approx(expected)


def test_svm_needs_no_more_points_than_the_book_says():
    bound = symbound.derive("svm", set={"B": 1, "X": 2, "delta": DELTA}, solve="m", target=0.1)
    assert (bound.solution, bound.least) == (5886, True)
    assert bound.solution <= ((4 + 3 * sqrt(2 * log(2 / DELTA))) / 0.1) ** 2
