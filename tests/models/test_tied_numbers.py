"""Models whose numbers are tied together: by a form, a norm, convexity or a system of equations."""

from random import Random

import pytest

from symbound.models.evaluation.loops import forall_exists
from symbound.models.evaluation.loops.quadratic_forms import unit_vector
from symbound.models.judge import Finding
from symbound.models.refute import refute
from symbound.models.sampling.generate import Generator
from symbound.models.sampling.probes import SamplingEvaluator
from symbound.models.sampling.scales import SMALL
from symbound.models.sampling.search_space import Fixed, SearchSpace
from symbound.models.steering.climb import Climb
from symbound.models.steering.distance import Distance
from symbound.models.survey import Survey
from symbound.numeric.truth import FALSE, TRUE, UNKNOWN
from symbound.support.budget import Budget
from symbound.syntax.modules import Loader

LOADER = Loader()
TOP = "forall x: vec: norm(2, x) = 1 => quadratic_form(2, [[2, 2], [2, -1]], x)"


def statement(text):
    return LOADER.load_text(f"import learning\nconjecture c: {text}").entries[0].statement


def decided(claim):
    return SamplingEvaluator().decide(statement(f"show {claim}").claim)


def drawn(problem, count):
    """Generators that have left a model which meets the assumptions."""
    for seed in range(count):
        evaluator = SamplingEvaluator()
        evaluator.searching, evaluator.breadth = True, 64
        generator = Generator(problem, evaluator, Random(seed), SMALL)
        generator.run()
        if generator.unmet(problem.parts) is None:
            yield generator


@pytest.mark.parametrize(
    ("claim", "truth"),
    [
        ("psd(3, [[1, 2, 3], [2, 4, 6], [3, 6, 9]])", TRUE),
        ("psd(2, [[100, 70], [70, 48.99]])", FALSE),
        ("forall x: vec: (x[1] - 1/3)^2 + (x[2] + x[1])^2 >= 0", TRUE),
        ("forall x: vec: (x[1] - 1/3)^2 + (x[2] + x[1])^2 >= 1/1000", FALSE),
        ("forall x: vec: x[1] <= x[1]^2 + 1/4 and x[2] <= 5", FALSE),
        ("forall x: vec: norm(2, [x[1] + x[2], x[1] - x[2]]) <= 1.42 * norm(2, x)", TRUE),
        ("forall x: vec: norm(2, [x[1] + x[2], x[1] - x[2]]) <= 1.41 * norm(2, x)", FALSE),
        (f"{TOP} <= 3", TRUE),
        (f"{TOP} <= 2.99", FALSE),
        (f"{TOP} >= -1.99", FALSE),
    ],
)
def test_a_search_decides_quadratic_forms(claim, truth):
    evaluator = SamplingEvaluator()
    evaluator.searching, evaluator.breadth = True, 1
    assert evaluator.of(statement(f"show {claim}").claim) is truth


@pytest.mark.parametrize(
    "claim",
    [
        "forall x: vec: norm(2, x) = 1 => x[3]^2 <= 1",
        "forall x: vec: x[1]^2 + 1/4 * x[2]^2 = 1 => x[2]^2 <= 1",
        "forall x: vec: norm(2, x) = 1 => abs(x[1] * x[2] - 1/4) <= 1/2",
        "forall x: vec: x[1]^2 > 0",
        "forall x: vec: x[1]^3 >= 0",
    ],
)
def test_what_only_looks_like_a_true_form_is_not_proved(claim):
    assert decided(claim) is not TRUE


def test_quadratic_forms_agree_with_z3(monkeypatch):
    pick = Random(0)
    rows = [[pick.randint(-1, 3) for _ in range(5)] for _ in range(12)]
    form = "forall x: vec: {} * x[1]^2 + {} * x[1] * x[2] + {} * x[2]^2 + {} * x[2] + {} >= 0"
    claims = [form.format(*row) for row in rows]
    quick = list(map(decided, claims))
    monkeypatch.setattr(forall_exists, "as_quadratic", lambda *_: (UNKNOWN, []))
    assert quick == list(map(decided, claims))
    assert set(quick) == {TRUE, FALSE}


@pytest.mark.parametrize("direction", [[1.0, 1.0], [-3.0, 0.1, 2.0], [0.0, 0.0], [-2.0]])
def test_a_unit_vector_is_exact_and_near(direction):
    unit = unit_vector(direction)
    assert sum(x * x for x in unit) == 1
    along = sum(float(x) * y for x, y in zip(unit, direction, strict=True))
    assert along**2 == pytest.approx(sum(y * y for y in direction), rel=1e-4)


@pytest.mark.parametrize(
    ("claim", "truth"),
    [
        ("convex(fun x: real => max(abs(x) - 1, 0)^2)", TRUE),
        ("convex(fun x: real => min(abs(x), 1000))", FALSE),
        ("convex_on({w in all : w[1] >= 0}, fun w: vec => abs(w[1] + 1) - 2 * abs(w[1]))", TRUE),
        ("convex_on({[0], [1]}, fun w: vec => 0)", FALSE),
        ("convex_on({[0]}, fun w: vec => -abs(w[1]))", TRUE),
    ],
)
def test_convexity_is_decided_at_midpoints(claim, truth):
    assert decided(claim) is truth


@pytest.mark.parametrize(
    ("false", "true"),
    [
        ("forall y: real: 0 <= y + c * y^2", "forall y: real: 0 <= y + c * abs(y)"),
        ("lipschitz(c, fun y: real => y^2)", "lipschitz(c, fun y: real => 1000 * abs(y))"),
    ],
)
def test_no_constant_will_do_along_a_path(false, true):
    assert decided(f"exists c: real: {false}") is FALSE
    assert decided(f"exists c: real: {true}") is TRUE


def test_rows_are_drawn_normalised():
    problem = SearchSpace(
        statement("""fix n: nat, P: mat, u: vec
                     assume n >= 2, norm(n, u) = 1, forall i in 1..n: P[i] in simplex(n)
                     show true""")
    )
    for seed in range(10):
        generator = Generator(problem, SamplingEvaluator(), Random(seed), SMALL)
        generator.draw()
        assert generator.unmet(problem.parts) is None


def test_a_function_that_is_assumed_regular_is_drawn_without_jumps():
    text = """fix f, g, h: real -> real
              assume convex(f), lipschitz(2, g), forall x, y: real: x <= y => h(x) <= h(y)
              show true"""
    limits = SearchSpace(statement(text)).limits
    assert [x.name for x in limits if limits[x].is_continuous] == ["f", "g"]


def test_a_top_eigenvector_is_made_rational():
    given = """fix A: mat, u: vec  assume symmetric(2, A), A[1, 2] != 0, norm(2, u) = 1
               assume forall x: vec: norm(2, x) = 1 =>
                 quadratic_form(2, A, x) <= quadratic_form(2, A, u)"""
    false = statement(f"{given}  show u[1] * u[2] >= 0")
    assert refute(false, seconds=600, models=30).status == "refuted"
    true = statement(f"{given}  show u[1] * u[2] * A[1, 2] > 0")
    trials = list(Survey(true, Fixed(), 0).trials(range(8), Budget()))
    assert sum(trial.result is Finding.HELD for trial in trials) >= 4
    assert not any(trial.counterexample for trial in trials)


@pytest.mark.parametrize(("bound", "is_false"), [("0.57", True), ("0.578", False)])
def test_a_slide_follows_the_edge_of_the_assumptions(bound, is_false):
    problem = SearchSpace(
        statement(f"""fix x, y: vec
                      assume norm(3, x) <= 1, forall i in 1..3: 3 * y[i] = x[i] + y[1] - y[2]
                      assume y[1] = y[2]  show y[1] + y[2] + y[3] <= {bound}""")
    )
    climbs = (Climb(each, Distance(each.evaluator, False)) for each in drawn(problem, 6))
    assert any(climb.slide() and climb.distance == 0 for climb in climbs) == is_false


def test_a_supremum_over_the_sphere_is_sought_along_a_vector():
    text = "fix v: vec  show sup[w in {u in all : norm(2, u) = 1}] dot(2, w, v) = norm(2, v)"
    trials = Survey(statement(text), Fixed(), 0).trials(range(8), Budget())
    assert Finding.DOUBTFUL not in {trial.result for trial in trials}
