"""What one model showed: how near it came to failing, or whether its failure is certain."""

import random
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice, product

from flint import fmpq

from symbound.kernel.sorts import REAL
from symbound.kernel.symbols import EQ, EXISTS
from symbound.models.counterexample import Counterexample, conclude
from symbound.models.evaluation.evaluate import Evaluator
from symbound.models.evaluation.expectation import MONTE_CARLO
from symbound.models.judge import (
    CLAIM_BREADTH,
    DecidingFormula,
    Finding,
    Judgement,
    comparisons,
    glance_at,
)
from symbound.models.sampling.search_space import Model, SearchSpace
from symbound.models.steering.distance import Distance
from symbound.numeric.rigorous import approximate
from symbound.numeric.truth import Exhausted, Undefined, Unknown
from symbound.terms.shapes import conjuncts, is_call

_WORK, _LONG_WORK, _CHOSEN_WORK = 50_000, 400_000, 4_000_000
_SOME_COMPARISONS, _MOST_COMPARISONS, _COMPARING_WORK = 30, 100, 10_000
_ROOMS = [fmpq(k + 1, k) ** power for k in (1, 5, 12) for power in (1, -1)]
_OPEN = (Finding.UNDECIDED, Finding.DOUBTFUL)
TOO_CLOSE = "it is too close to call by Monte Carlo"


@dataclass(frozen=True)
class Trial:
    """What one model showed. It is plain data, so that a worker can send it back."""

    index: int
    result: Finding
    assumption: int | None = None
    reason: str = ""
    informative: bool = False
    degenerate: bool = False
    is_chance: bool = False
    is_equation: bool = False
    ratio: float | None = None
    sides: tuple[float, float] | None = None
    methods: frozenset[str] = frozenset()
    identity: str | None = None  # equal for equal models, where these are likely to recur
    model: dict[str, str] = field(default_factory=dict)
    counterexample: Counterexample | None = None

    @property
    def is_decisive(self) -> bool:
        return self.counterexample is not None and self.counterexample.is_certain


def measured(problem: SearchSpace, evaluator: Evaluator, trial: Trial, can_fail: bool) -> Trial:
    """Add how near the claim came to failing. `can_fail` says that its event is possible."""
    found: list[DecidingFormula] = []
    limit = evaluator.budget.spent + _COMPARING_WORK
    evaluator.budget.work = max(evaluator.budget.work, _WORK)
    with suppress(Undefined, Unknown):  # those found before an error are kept
        for each in islice(comparisons(evaluator, problem.claim), _MOST_COMPARISONS):
            found.append(each)
            is_enough = len(found) >= _SOME_COMPARISONS or evaluator.budget.spent > limit
            if is_enough and not each.is_degenerate:
                break
    if MONTE_CARLO in evaluator.methods and any(c.is_exceeded for c in found):
        return Trial(trial.index, Finding.UNDECIDED, reason=TOO_CLOSE)
    telling = [c for c in found if c.could_fail(can_fail) and not c.is_degenerate]
    numeric = [c for c in telling or found if c.ratio is not None]
    tightest = max(
        numeric, key=lambda c: (c.is_chance, c.term.symbol is not EQ, c.ratio), default=None
    )
    trial = replace(
        trial,
        informative=bool(telling),
        degenerate=not telling and any(c.could_fail() for c in found),
        methods=frozenset(evaluator.methods),
    )
    if len(problem.scalars) == len(problem.drawn):
        # Through FLINT, as Python refuses to print very long integers.
        numbers = [
            fmpq(v) if type(v) is int else v for v in map(evaluator.values.get, problem.drawn)
        ]
        trial = replace(trial, identity=str([numbers, *evaluator.sizes.values()]))
    if tightest is None or tightest.ratio is None:
        return trial
    sides = approximate(tightest.left), approximate(tightest.right)
    return replace(
        trial,
        is_chance=tightest.is_chance,
        is_equation=tightest.term.symbol is EQ,
        ratio=tightest.ratio,
        sides=sides,
    )


def _between_samples(
    problem: SearchSpace, evaluator: Evaluator, model: Model, outcome: Judgement, index: int
) -> Judgement:
    """A model that is left open often turns on a number that lies between the sampled ones."""
    at = outcome.assumption
    glance_at(problem, evaluator, model, _LONG_WORK)
    distance, pick = Distance(evaluator, False), random.Random(index)
    with suppress(Undefined, Unknown):
        if at is None and distance.settles(problem.claim, True, pick):
            return Judgement(Finding.HELD)
        parts = () if at is None else conjuncts(problem.assumptions[at])
        if any(distance.settles(part, False, pick) for part in parts):
            return Judgement(Finding.UNMET, at)
    return outcome


def _loosened(
    problem: SearchSpace, evaluator: Evaluator, model: Model, outcome: Judgement
) -> Model | None:
    """A constant that is tight at the sampled points is often too tight between them."""
    if outcome.assumption is None:
        return None
    read = problem.assumptions[outcome.assumption].free
    for x, factor in product([x for x in problem.tight if x in read and x.sort is REAL], _ROOMS):
        other = replace(model, values=model.values | {x: model.values[x] * factor})
        looks = glance_at(problem, evaluator, other, _WORK, CLAIM_BREADTH).result
        if model.values[x] != 0 and looks is Finding.BROKEN:
            return other
    return None


def concluded(
    problem: SearchSpace, evaluator: Evaluator, index: int, looks: Finding, is_least: bool
) -> Trial:
    """Confirm the model in the evaluator, which `looks` bad, or say why it cannot be."""
    number = index if index >= 0 else 10**6 - index
    try:
        evaluator.budget.work = _CHOSEN_WORK
        models = [problem.current(evaluator)]
        with suppress(Unknown):  # an assumption may read beyond the entries that were drawn
            models += [problem.current(evaluator, total=True)] if problem.has_sequences else []
        for model in models:
            outcome = conclude(problem, evaluator, model, looks, number, is_least)
            if isinstance(outcome, Counterexample) or outcome.result is not Finding.UNMET:
                break
        if isinstance(outcome, Judgement) and (
            looser := _loosened(problem, evaluator, model, outcome)
        ):
            second = conclude(problem, evaluator, looser, Finding.BROKEN, number, is_least)
            outcome = second if isinstance(second, Counterexample) else outcome
        if isinstance(outcome, Judgement) and outcome.result in _OPEN:
            outcome = _between_samples(problem, evaluator, model, outcome, index)
    except Exhausted as error:
        outcome = Judgement(Finding.TOO_LARGE, reason=str(error))
    except (Undefined, Unknown) as error:
        outcome = Judgement(Finding.UNDECIDED, reason=str(error))
    if isinstance(outcome, Counterexample):
        return Trial(index, Finding.BROKEN, informative=True, counterexample=outcome)
    if outcome.result is Finding.TOO_LARGE and looks is Finding.DOUBTFUL:
        return Trial(index, outcome.result, reason=outcome.reason)
    if outcome.result is Finding.UNMET or outcome.result is Finding.HELD:
        held = outcome.result is Finding.HELD
        return Trial(index, outcome.result, outcome.assumption, outcome.reason, held)
    reason = outcome.reason or "it rests on something that can only be sampled or estimated"
    if outcome.assumption is None and not outcome.reason and is_call(problem.claim, EXISTS):
        reason = "what it says to exist was not among the values that can be sampled"
    return Trial(index, Finding.DOUBTFUL, outcome.assumption, reason)
