"""Beliefs that are true of a parabola, a fair coin or two labels, and false in general."""

import pytest

from symbound.models.judge import Finding
from symbound.models.sampling.probes import SamplingEvaluator
from symbound.models.sampling.search_space import Fixed, SearchSpace
from symbound.models.survey import Survey
from symbound.models.trial import concluded
from symbound.numeric.truth import FALSE, TRUE
from symbound.support.budget import Budget
from symbound.syntax.modules import Loader

LOADER = Loader()
HUBER = "t^2 - {} * max(abs(t) - 1, 0)^2"


def statement(text):
    return LOADER.load_text(f"import learning\nconjecture c: {text}").entries[0].statement


KINDS = {
    "two derivatives": (
        """fix f, g, h: real -> real, w: real
           assume forall x: real: has_deriv(f, x, g(x)) and has_deriv(g, x, h(x))
           assume forall x: real: 0 < h(x) <= 1""",
        "f(w - g(w) / h(w)) <= f(w)",
        "f(w - g(w)) <= f(w)",
    ),
    "two valleys": (
        """fix f, g: real -> real, u, w: real
           assume lipschitz(1, g), forall x: real: has_deriv(f, x, g(x)) and f(u) <= f(x)""",
        "abs(w - g(w) - u) <= abs(w - u)",
        "g(w)^2 <= 2 * (f(w) - f(u))",
    ),
    "subgradients on a path": (
        """fix n, T: nat, f: vec -> real, w, g: mat
           assume n >= 1, T >= 2, convex_on(all, f)
           assume forall t in 1..T: subgradient(n, f, w[t], g[t]) and w[t + 1] = w[t] - g[t] / 9""",
        "f(w[T + 1]) <= f(w[2])",
        "f(w[T + 1]) >= f(w[T]) - norm(n, g[T])^2 / 9",
    ),
    "a loss for each example": (
        """fix Z: type, l, g: real -> Z -> real, y, z: Z, u, v: real
           assume forall e: Z, x: real: has_deriv(fun t: real => l(t, e), x, g(x, e))
           assume forall e: Z: convex(fun t: real => l(t, e))""",
        "(g(u, y) - g(v, y))^2 <= 9 * (g(u, z) - g(v, z))^2",
        "(g(u, y) - g(v, y)) * (g(u, z) - g(v, z)) >= 0",
    ),
    "rare at both ends": (
        """fix Z: type, D: dist Z, g: Z -> real
           assume forall z: Z: abs(g(z)) <= 1
           assume L(D, g) = 0, (E[z ~ D] g(z)^3) = 0""",
        "(E[z ~ D] g(z)^4) <= 20 * variance(D, g)^2",
        "(E[z ~ D] g(z)^4) <= variance(D, g)",
    ),
    "several labels": (
        """fix X: type, H: set (X -> int), k: nat
           assume finite(H), forall h in H, x, y: X: h(x) in 1..k and (h(x) = h(y) => x = y)""",
        "card(H) <= 2 * k + 1",
        "card(H) <= max(k, 1)^card((all: set X))",
    ),
}


@pytest.mark.parametrize(("given", "false", "true"), KINDS.values(), ids=KINDS)
def test_draws_have_the_shape_that_a_witness_needs(given, false, true):
    def trials(claim, count):
        survey = Survey(statement(f"{given}  show {claim}"), Fixed(), 2)
        plain = [k for k in range(33, 33 + count) if k % 11 != 8]  # these are bold, and no climbs
        return list(survey.trials(plain, Budget()))

    assert trials(false, 200)[-1].is_decisive
    results = {trial.result for trial in trials(true, 10)}
    assert Finding.HELD in results
    assert not results & {Finding.BROKEN, Finding.UNDEFINED, Finding.DOUBTFUL}


@pytest.mark.parametrize(("bend", "truth"), [("1", TRUE), ("1.01", FALSE)])
def test_the_convexity_of_curved_pieces_is_decided(bend, truth):
    claim = statement(f"show convex(fun t: real => {HUBER.format(bend)})").claim
    assert SamplingEvaluator().decide(claim) is truth


@pytest.mark.parametrize(("least", "is_refuted"), [("2", True), ("1.1", False)])
def test_a_constant_that_is_too_tight_between_the_samples_is_loosened(least, is_refuted):
    bump = "max(1, 1.1 - 1000 * abs(x - 0.777))"
    text = f"fix B: real, f: real -> real  assume forall x: real: f(x) <= B  show B >= {least}"
    found = statement(f"{text}  example f := fun x: real => {bump}")
    problem = SearchSpace(found, Fixed().with_example(found.examples[0]))
    evaluator = SamplingEvaluator()
    problem.begin(evaluator, {})
    evaluator.values[problem.drawn[0]] = 1
    problem.apply_fixed(evaluator)
    assert concluded(problem, evaluator, 0, Finding.BROKEN, False).is_decisive is is_refuted
