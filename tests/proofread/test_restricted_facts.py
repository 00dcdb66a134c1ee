"""What holds in some rounds, in one part of a theorem or at one point is not taken more widely."""

import pytest

from symbound.checker.proofreading.judging import StepJudge
from symbound.support.errors import InputError
from symbound.syntax.printer import show

E = r"\mathbb{E}"
SUMS = [
    (r"\[ a_{t+1} \le a_t - c \]", r"Summing, \[ a_{T+1} \le a_1 - c T \]"),
    (r"\[ r_t \le c \]", r"Summing, \[ \sum_{t=1}^T r_t \le c T \]"),
]


@pytest.fixture
def offered(steps_of):
    def facts(text):
        return [show(fact.expr) for fact in StepJudge(steps_of(text)[-1]).offered()]

    return facts


@pytest.fixture
def times_summed(offered):
    """In how many of `SUMS` the first display is offered for every round."""

    def count(text):
        found = (offered(f"{text.replace('@', each)} {total}") for each, total in SUMS)
        return sum(any(fact.startswith("forall t") for fact in facts) for facts in found)

    return count


@pytest.mark.parametrize(
    "text",
    [
        "On an update, @",
        "Each time the radius is halved, @",
        "Near the optimum, @",
        "For a serious step, @",
        "For all $t$ past the burn-in, @",
        "Fix a round $t$ in which the expert is wrong. The loss is $1$. We have @",
        r"Assume that the step is accepted. By smoothness, \[ b \le d \] Hence @",
        r"Pick $t$ with $b_t \ge 1$. Then @",
        "@ in every accepted step.",
        r"\paragraph{Null steps.} Here @",
        "Let $c$ be the curvature at $x_t$. We have @",
        "Write $c$ for the loss of the current round. We have @",
        "We have @ where $c$ is the loss at time $t$.",
        "In round $t$ the learner picks a step $c$. We have @",
        r"Let $c \in \partial f(x_t)$. We have @",
    ],
)
def test_a_fact_of_some_rounds_is_not_summed(times_summed, text):
    assert not times_summed(text)


@pytest.mark.parametrize(
    "text",
    [
        "In each round, @",
        "Fix a round $t$. Then @",
        "In particular, after rearranging and by the choice of the step size, @",
        "@ for every round $t$.",
        "Consider a round with an update. It is harmless. In every round, @",
        "Let $c$ be a bound on all the $g_t$. We have @",
    ],
)
def test_a_fact_of_any_round_is(times_summed, text):
    assert times_summed(text) == len(SUMS)


def test_a_name_does_not_leave_the_sum_whose_index_it_hides(offered):
    with pytest.raises(InputError, match="depend on `i`"):
        offered(r"Let $y$ be the label of $x_i$. \[ \sum_{i=1}^n y x_i = y \sum_{i=1}^n x_i \]")


@pytest.mark.parametrize(
    ("prose", "is_constant"),
    [
        ("Let $m$ be the median of $X$.", True),
        ("Let $m$ be the number of examples.", True),
        ("Let $m$ be their median.", False),
        ("Let $m$ be the sample mean.", False),
        ("Denote by $m$ the first time that the walk returns.", False),
        ("The learner picks an action $m$.", False),
    ],
)
def test_a_name_that_the_data_may_decide_is_not_constant(judge, prose, is_constant):
    remarks = judge(rf"{E}[m X] = m {E}[X]", prose).reading.remarks
    assert ("m is not random" in remarks) == is_constant


@pytest.mark.parametrize(
    ("statement", "holds"),
    [
        (r"Let $a \le b$. Then $p < q$. Moreover, $q < r$.", True),
        (r"Suppose \begin{itemize} \item $a \le b$, \item $c < d$. \end{itemize} Then", True),
        (r"We have $p < q$. If moreover $a \le b$, then $q < r$.", False),
        (r"We have \[ p < q \] In particular, for $a \le b$, we get $q < r$.", False),
        (r"If $c < d$ then $p < q$. Conversely, if $a \le b$ then $q < r$.", False),
        (r"If $c < d$ then $p < q$. Suppose $a \le b$. Then $q < r$.", False),
        (r"(i) Suppose $a \le b$. Then $p < q$. (ii) We have $q < r$.", False),
        (r"\begin{itemize} \item If $a \le b$ then $p < q$. \item $q < r$. \end{itemize}", False),
    ],
)  # fmt: skip
def test_the_condition_of_one_part_is_no_hypothesis_of_the_proof(offered, statement, holds):
    text = rf"\begin{{lemma}} {statement} \end{{lemma}} \begin{{proof}} So \[ 2a \le 2b \]"
    assert ("a <= b" in offered(text)) == holds


@pytest.mark.parametrize(
    ("prose", "holds"),
    [
        ("The minimum is attained at $v = a/2$. Plugging this in,", True),
        ("The minimum is attained at $v = a/2$. For any $v$,", False),
        ("The bound holds with equality for $v = a/2$. Next,", False),
        (r"\begin{lemma} The value $v = a/2$ is attained. \end{lemma} \begin{proof} So", False),
    ],
)
def test_a_value_that_marks_a_point_lasts_while_the_text_goes_on_from_it(offered, prose, holds):
    assert ("v = a/2" in offered(rf"{prose} \[ 2v \le a \]")) == holds


AB, TWICE = r"\[ a \le b \]", r"\[ 2a \le 2b \]"


@pytest.mark.parametrize(
    "prose",
    [
        f"We will establish {AB} First,",
        f"Up to constants, {AB} So",
        r"We run it until $a \le b$. So",
        r"Rather than $a \le b$, we have a weaker bound. So",
        r"We bound the probability that $a \le b$. So",
        r"Is $a \le b$? We have",
        f"For the square loss, {AB} For the hinge loss,",
        rf"For $x \ge 0$, {AB} For $x < 0$,",
    ],
)
def test_what_is_only_named_or_of_another_case_is_no_fact(offered, prose):
    assert "a <= b" not in offered(f"{prose} {TWICE}")


@pytest.mark.parametrize(
    ("lead", "is_uniform"),
    [
        ("For each $t$, with high probability,", False),
        ("With high probability, for all $t$,", True),
    ],
)
def test_no_union_bound_is_skipped(offered, lead, is_uniform):
    facts = offered(f"{lead} {' '.join(SUMS[1])}")
    assert any(fact.startswith("forall t") for fact in facts) == is_uniform


@pytest.mark.parametrize(
    "text",
    [
        rf"With high probability, \[ X \le c \] Thus \[ 2X \le 2c \] So \[ {E}[2X] \le 2c \]",
        rf"For all $h$ we have ${E}[R(h)] = L(h)$. So \[ {E}[R(\hat h)] - L(\hat h) = 0 \]",
        rf"Draw $i$ uniformly. So \[ {E}[a_i X] = a_i {E}[X] \]",
        rf"We use an adaptive step $\eta_t$. So \[ {E}[\eta_t X_t] = \eta_t {E}[X_t] \]",
        rf"Let $X \sim N(0, 1)$. Next take $X \sim Q$. So \[ {E}[2X] = 0 \]",
        r"Let $a \le b$ and $D = x - y$. So \[ D a \le D b \]",
        r"The update is \[ w = w - g \] So \[ 2g = 0 \]",
        r"The difference between $a$ and $b$ is positive. So \[ 2b > 0 \]",
        r"Most $a_i$ are positive. So \[ \sum_{i=1}^n a_i \ge 0 \]",
        r"Let $f$ be convex. We now turn to nonconvex functions. "
        r"So \[ f(y) \ge f(x) + \langle \nabla f(x), y - x \rangle \]",
    ],
)
def test_it_does_not_follow(steps_of, step_prover, text):
    assert not StepJudge(steps_of(text)[-1]).proof(step_prover, 1)
