"""Classes that are built from others reach a bound with no side condition written by hand."""

from math import log, sqrt

import pytest
from pytest import approx

import symbound

SETTING = """
import learning
define block(Z: type, k: nat, B: real, F: set (Z -> real)) :=
  layer(k, B, fun t: real => max(0, t), F)
derive goal:
  fix Z: type, m, k, n, N: nat, x: Z -> vec, H: set (Z -> real), K: Z -> Z -> real, S: seq Z
  fix phi: real -> real, B, C, X: real
  assume m >= 1, N >= 1, B >= 0, C >= 0, X >= 0, forall z: Z: norm(n, x(z)) <= X
  let F := linear(n, l2_ball(n, B), x)
  let G := linear(n, l2_ball(n, C), x)
"""
VALUES = {"m": 100, "N": 30, "B": 2, "C": 5, "X": 3}
OF_F, OF_G, OF_H = 0.6, 1.5, sqrt(2 * log(30) / 100)
FINITE = "assume finite(H), nonempty(H), card(H) <= N, within(H, -1, 1)"
ACTIVATION = "assume lipschitz(1, phi), phi(0) = 0"


def nested(shape, depth):
    return shape.format(nested(shape, depth - 1)) if depth else "F"


CLASSES = {
    "union": ("", "union(F, G)", OF_F + OF_G),
    "union without 0": (FINITE, "union(F, H)", OF_F + OF_H + 6 * sqrt(2 * log(2) / 100)),
    "minima": (FINITE, "minima(F, H)", OF_F + OF_H),
    "maxima written out": ("", "{fun z: Z => max(f(z), g(z)) | f in F, g in G}", OF_F + OF_G),
    "absolute values": ("", "{fun z: Z => abs(f(z)) | f in F}", OF_F),
    "kernel": ("assume is_kernel(K), forall z: Z: K(z, z) <= C", "kernel_ball(K, B)", sqrt(0.2)),
    "14 layers": (ACTIVATION, nested("layer(k, C, phi, {})", 14), 10**14 * OF_F),
    "layers written out": (
        "",
        nested("combinations(k, C, {{fun z: Z => max(0, f(z)) | f in {}}})", 3),
        1000 * OF_F,
    ),
    "layers of one's own": ("", nested("block(k, C, {})", 2), 100 * OF_F),
}


@pytest.mark.parametrize("name", CLASSES)
def test_the_bound_follows_the_way_in_which_the_class_is_built(name, value_at):
    assumption, built, expected = CLASSES[name]
    bound = symbound.derive(f"{SETTING}  {assumption}\n  bound Rhat(m, {built}, S)")
    assert (bound.status, bound.picked_up) == ("proved", [])
    assert value_at(bound, **VALUES) == approx(expected)


def test_nothing_is_multiplied_by_1_or_has_0_taken_from_it():
    ridge, svm = symbound.derive("ridge"), symbound.derive("svm")
    assert [line for line in (*ridge.steps, *svm.steps) if "- 0" in line or " 1 *" in line] == []
    assert "+ (B * X + Y)^2 * sqrt" in ridge.formula
