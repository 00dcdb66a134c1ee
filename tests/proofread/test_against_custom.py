"""Texts that speak against what is usually meant. No presumption may outweigh them."""

from contextlib import suppress
from pathlib import Path

import pytest

from symbound.checker.proofreading.judging import StepJudge
from symbound.support.errors import InputError

MACROS = r"\newcommand{\E}{\mathbb{E}} \newcommand{\ip}[2]{\langle #1, #2 \rangle} "
MACROS += r"\newcommand{\R}{\mathbb{R}} "
FALSE = Path(__file__).with_name("against_custom.txt").read_text(encoding="utf-8").splitlines()[1:]
TRUE = [
    r"\[ \Pr(|X| \ge \epsilon) \le 2 e^{-2 n \epsilon^2}. \] Keeping only the upper tail, with "
    r"probability at least $1 - \delta$, \[ X \le \sqrt{\frac{\log(1/\delta)}{2n}} \]",
    r"Let $\hat\theta$ be the MLE. By optimality of $\hat\theta$, "
    r"\[ L_n(\hat\theta) \ge L_n(\theta) \]",
    r"Let $f$ be the reward and $x^*$ the best action. Then \[ f(x^*) - f(x_t) \ge 0 \]",
    r"We have \[ \min_{x \in K} f(x) \le \min_{x \in K} f(x) + R_T(A) / T \]",
    r"We showed that $f(x) - f(y) \le L d$. Swapping the points, \[ f(y) - f(x) \le L d \]",
]


@pytest.mark.parametrize("text", FALSE, ids=range(2, len(FALSE) + 2))
def test_a_false_step_does_not_follow(steps_of, step_prover, text):
    step = steps_of(MACROS + text)[-1]
    assert not step.is_definition
    with suppress(InputError):
        assert not StepJudge(step).proof(step_prover, 0.6)


@pytest.mark.parametrize("text", TRUE)
def test_a_true_step_is_no_slip(proofread, text):
    assert proofread(text, timeout=2)[-1].status == "needs"
