"""Classes on a data set, against their matrices or their formulas."""

import itertools
import math

import numpy as np
import pytest

from symbound import InputError, rademacher
from symbound.estimate.cuts import Cuts
from symbound.estimate.sampler import random_bits, unpack

POINTS = np.random.default_rng(0).normal(size=(11, 3)) + 1
SIGNS = np.array(list(itertools.product((1.0, -1.0), repeat=11)))
GAUSSIAN = np.exp(-0.3 * ((POINTS[:, None] - POINTS) ** 2).sum(axis=2))


def matrix_of(points, kind):
    rows = []
    for feature in points.T:
        cuts = [-math.inf, *np.unique(feature)]
        if kind == "intervals":
            rows += [(a < feature) & (feature <= b) for a in cuts for b in cuts if a <= b]
        else:
            rows += [feature > cut for cut in cuts]
            rows += [feature <= cut for cut in cuts] if kind == "stumps" else []
    return 2.0 * np.array(rows) - 1


def kernel_ball(gram, signs=SIGNS):
    return np.sqrt(((signs @ gram) * signs).sum(axis=1)).mean() / len(gram)


@pytest.mark.parametrize("kind", ["thresholds", "intervals", "stumps"])
@pytest.mark.parametrize(("m", "values"), [(1, 1), (9, 4), (61, 99), (62, 99), (200, 2), (190, 40)])
def test_cuts_agree_with_their_matrix_draw_by_draw(kind, m, values):
    points = np.random.default_rng(m).integers(0, values, size=(m, 3))
    points[:, 2] = np.sort(points[:, 2])
    matrix = matrix_of(points, kind)
    bits = random_bits((0, 0), m, range(40))
    bits[0], bits[1, : m // 16] = 0, 255  # the longest runs, for the 8-bit sums
    cuts = Cuts(points, kind)
    assert (cuts.draw(bits) == np.ptp(unpack(bits, 0, m, float) @ matrix.T, axis=1) / 2).all()
    assert cuts.vectors >= len(np.unique(matrix, axis=0))
    labels = unpack(bits, 0, m, int)[5]
    assert cuts.fewest_errors(labels) == (matrix != labels).sum(axis=1).min()


@pytest.mark.parametrize("kind", ["thresholds", "intervals", "stumps"])
def test_cuts_are_exact_on_few_points(kind):
    assert rademacher(POINTS, family=kind).fraction == rademacher(matrix_of(POINTS, kind)).fraction


@pytest.mark.parametrize(
    ("data", "options", "truth"),
    [
        (POINTS, {"family": "l1"}, np.abs(SIGNS @ POINTS).max(axis=1).mean() / 11),
        (POINTS, {"family": "l2"}, kernel_ball(POINTS @ POINTS.T)),
        (POINTS * 2.0**-200, {"family": "l2"}, kernel_ball(POINTS @ POINTS.T) * 2.0**-200),
        (POINTS, {"family": "rbf", "gamma": 0.3}, kernel_ball(GAUSSIAN)),
        (POINTS + 1e6, {"family": "rbf", "gamma": 0.3}, kernel_ball(GAUSSIAN)),
        (POINTS, {"family": "rbf", "gamma": 1e9}, 1 / math.sqrt(11)),
        (GAUSSIAN * 9, {"family": "gram"}, 3 * kernel_ball(GAUSSIAN)),
        (np.zeros((11, 2)), {"family": "l2"}, 0),
        (np.zeros((11, 2)), {"family": "l1"}, 0),
        (np.zeros((11, 11)), {"family": "gram"}, 0),
    ],
)
def test_balls(data, options, truth):
    exact = rademacher(data, radius=2.5, **options)
    assert exact.exact and exact.estimate == pytest.approx(2.5 * truth, rel=1e-8, abs=0)
    assert exact.low <= 2.5 * truth <= exact.high
    drawn = rademacher(data, draws=5000, confidence=0.999, **options)
    assert drawn.low <= truth <= drawn.high <= drawn.low + truth / 10


def test_balls_across_tiles():
    points = np.random.default_rng(0).normal(size=(600, 520)) + 0.2
    linear = rademacher(points, family="l2", draws=300)
    gram = rademacher(points @ points.T, family="gram", draws=300)
    assert gram.estimate == pytest.approx(linear.estimate, rel=1e-9)
    signs = np.random.default_rng(1).choice([-1.0, 1.0], size=(2000, 600))
    assert linear.estimate == pytest.approx(kernel_ball(points @ points.T, signs), rel=0.01)


def test_labels_are_set_aside(tmp_path):
    file = tmp_path / "data.csv"
    file.write_text("kind,x\nb,0.5\nb,1.5\nm,2.5\nb,3.5\nm,4.5\n")
    for labels in ("kind", 1):
        found = rademacher(file, family="stumps", labels=labels)
        assert found.training_error == 0.2
        assert found.fraction == rademacher(np.arange(5), family="stumps").fraction
    assert rademacher([[1, 0], [2, 1]], family="thresholds", labels=2).training_error == 0


def test_fitted_models():
    from sklearn.linear_model import LinearRegression
    from sklearn.tree import DecisionTreeClassifier

    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(60, 2)), rng.integers(0, 2, size=60)
    trees = [DecisionTreeClassifier(max_depth=d, random_state=0).fit(x, y) for d in (1, 3, 9)]
    held_out = (rng.normal(size=(12, 2)), rng.integers(0, 2, size=12))
    mistakes = [tree.predict(held_out[0]) != held_out[1] for tree in trees]
    assert rademacher(trees, sample=held_out).fraction == rademacher(mistakes).fraction > 0

    lines = [LinearRegression().fit(x[:n], y[:n]) for n in (5, 60)]
    squares = [(line.predict(held_out[0]) - held_out[1]) ** 2 for line in lines]
    for loss in ("squared", lambda truth, guess: (truth - guess) ** 2):
        assert rademacher(lines, sample=held_out, loss=loss) == rademacher(squares)
    with pytest.raises(InputError, match="choose a loss"):
        rademacher(lines, sample=held_out)
    with pytest.raises(InputError, match=r"model 1: .*not fitted"):
        rademacher([LinearRegression()], sample=held_out, loss="squared")


def test_a_maximiser_gives_a_lower_estimate():
    matrix = POINTS.T
    truth = rademacher(matrix).estimate
    by_value = rademacher(lambda sigma: (matrix @ sigma).max(), m=11, draws=2000)
    by_vector = rademacher(lambda sigma: matrix[(matrix @ sigma).argmax()], m=11, draws=2000)
    assert by_value.estimate == pytest.approx(by_vector.estimate)
    assert 0.9 * truth < by_value.low <= truth and by_value.high == math.inf
    assert "lower estimate" in str(by_value) and by_value.to_json()["high"] is None
    with pytest.raises(InputError, match="returned None"):
        rademacher(lambda sigma: None, m=3)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (POINTS, {"family": "trees"}, "choose from thresholds"),
        (POINTS, {"family": "rbf"}, "needs --gamma"),
        (POINTS, {"family": "stumps", "radius": 2}, "not to stumps"),
        (POINTS, {"family": "stumps", "labels": 1}, "two values"),
        (POINTS, {"family": "stumps", "labels": "y"}, "no column 'y'"),
        (POINTS, {"family": "l2", "radius": 1e308}, "out of a double's range"),
        (POINTS, {"family": "gram"}, "square"),
        ([[1, 2], [0, 1]], {"family": "gram"}, "symmetric"),
        ([[1, 2], [2, 1]], {"family": "gram"}, "negative eigenvalue"),
        (max, {}, "number of examples"),
    ],
)
def test_bad_input(data, options, message):
    with pytest.raises(InputError, match=message):
        rademacher(data, **options)


def test_an_offset_does_not_lift_a_maximisers_estimate():
    low, high = np.array([0, 1e15]), np.array([0.1, 1e15])
    found = rademacher(lambda sigma: high if sigma[0] > 0 else low, m=2, draws=1000)
    assert found.low <= 0.025 and found.estimate == pytest.approx(0.025)


def test_large_whole_numbers_among_floats_stay_apart(tmp_path):
    import pandas as pd

    rows = [[1_700_000_000_000_000_000 + n, 0.5] for n in range(3)]
    file = tmp_path / "times.csv"
    file.write_text("".join(f"{time},{other}\n" for time, other in rows))
    frame = pd.DataFrame({"time": [row[0] for row in rows], "other": 0.5})
    small = [[n, 0.5] for n in range(3)]
    for data in (rows, file, frame):
        for family in (None, "thresholds"):
            wanted = rademacher(small, family=family).fraction
            assert rademacher(data, family=family).fraction == wanted


@pytest.mark.parametrize("family", ["l1", "l2", "gram"])
def test_entries_too_small_for_doubles_are_not_taken_for_zero(tmp_path, family):
    file = tmp_path / "tiny.csv"
    file.write_text("1e-400,0\n0,1e-400\n")
    with pytest.raises(InputError, match="scale them up"):
        rademacher(file, family=family)


def test_rounding_that_shows_is_shown():
    found = rademacher(np.ones((6, 6)) - 1.8e-6 * np.eye(6), family="gram")
    assert "(exact but for rounding)\ninterval  0.311" in str(found)
    assert "99.99999999999% conf" in str(
        rademacher([[0], [1]], draws=9, confidence=0.9999999999999)
    )
