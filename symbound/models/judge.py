"""What one model says about a statement: at a glance in a search, or rigorously."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto

from symbound.kernel import symbols as s
from symbound.kernel.sorts import REAL, function
from symbound.kernel.terms import Num, Term, Var
from symbound.models.evaluation import costs
from symbound.models.evaluation.continuous import BOXES
from symbound.models.evaluation.environment import TOO_MUCH_WORK
from symbound.models.evaluation.evaluate import Evaluator
from symbound.models.evaluation.inspection import ranging, recognition
from symbound.models.evaluation.loops.forall_exists import every_point
from symbound.models.sampling.fitting import instances
from symbound.models.sampling.hints.tail_claims import is_probability
from symbound.models.sampling.search_space import Model, SearchSpace
from symbound.models.special_cases import SpecialCase
from symbound.numeric.rigorous import Number, approximate, equals, less
from symbound.numeric.truth import (
    FALSE,
    LIKELY,
    TRUE,
    UNLIKELY,
    Exhausted,
    Truth,
    Undefined,
    Unknown,
    Value,
)
from symbound.terms.shapes import is_numeric, unfolded

ASSUMPTION_BREADTH, CLAIM_BREADTH, RIGOROUS_BREADTH = 64, 400, 2000


class Finding(Enum):
    """What one model says about a statement."""

    UNMET = auto()  # an assumption is false
    UNDECIDED = auto()
    TOO_LARGE = auto()  # the assumptions hold, but the claim cannot be afforded
    HELD = auto()
    DOUBTFUL = auto()  # the claim seems false, but that cannot be made certain
    BROKEN = auto()
    UNDEFINED = auto()


FAILURES = (Finding.BROKEN, Finding.UNDEFINED)


@dataclass(frozen=True)
class Judgement:
    result: Finding
    assumption: int | None = None  # the one that was false, undecided or undefined
    reason: str = ""
    term: Term | None = None  # where a domain was left


def _later_unmet(problem: SearchSpace, evaluator: Evaluator, undecided: int) -> Judgement | None:
    """A model with one assumption left open is still no model, if another is false."""
    evaluator.encloses = False
    with suppress(Undefined, Unknown):
        for at in range(undecided + 1, len(problem.assumptions)):
            if evaluator.of(problem.assumptions[at]) is FALSE:
                return Judgement(Finding.UNMET, at)
    return None


def _judge(
    problem: SearchSpace, evaluator: Evaluator, rigorous: bool, breadth: int = 0
) -> Judgement:
    def truth(term: Term, least: int) -> Truth:
        evaluator.breadth, evaluator.obstacle = max(breadth, least), ""
        evaluator.encloses = rigorous and at is not None  # a witness needs its assumptions proved
        evaluator.in_claim = at is None
        return evaluator.decide(term) if rigorous else Truth(evaluator.of(term))

    at: int | None = None
    try:
        for at, assumption in enumerate(problem.assumptions):
            met = truth(assumption, ASSUMPTION_BREADTH)
            if met <= UNLIKELY:
                return Judgement(Finding.UNMET, at, evaluator.obstacle)
            if met < (TRUE if rigorous else LIKELY):
                undecided = Judgement(Finding.UNDECIDED, at, evaluator.obstacle)
                return _later_unmet(problem, evaluator, at) or undecided if rigorous else undecided
        at = None
        held = truth(problem.claim, CLAIM_BREADTH)
    except Undefined as error:
        if isinstance(problem.statement, SpecialCase) and problem.statement.may_lack_guards:
            return Judgement(Finding.UNDECIDED, at, f"cannot rule out {error.reason}")
        return Judgement(Finding.UNDEFINED, at, error.reason, error.term)
    except Unknown as error:
        too_large = isinstance(error, Exhausted) and at is None
        return Judgement(Finding.TOO_LARGE if too_large else Finding.UNDECIDED, at, str(error))
    finally:
        evaluator.in_claim = False
    if held is UNLIKELY and not rigorous and evaluator.obstacle == TOO_MUCH_WORK:
        return Judgement(Finding.TOO_LARGE, None, TOO_MUCH_WORK)  # the sample was cut short
    if held is Truth.UNKNOWN:
        too_large = rigorous and (evaluator.exhausted or BOXES in evaluator.methods)
        reason = evaluator.obstacle or "its two sides cannot be told apart"
        return Judgement(Finding.TOO_LARGE if too_large else Finding.UNDECIDED, None, reason)
    return Judgement(
        Finding.HELD if held >= LIKELY else Finding.BROKEN if held is FALSE else Finding.DOUBTFUL
    )


def glance(problem: SearchSpace, evaluator: Evaluator, breadth: int = 0) -> Judgement:
    """Judge the evaluator's model with the short cuts of a search. Nothing here is certain."""
    evaluator.searching = True
    return _judge(problem, evaluator, False, breadth)


def glance_at(
    problem: SearchSpace, evaluator: Evaluator, model: Model, work: int, breadth: int = 0
) -> Judgement:
    """Load a model, and judge it as `glance` does."""
    evaluator.budget.work = work
    try:
        problem.load(evaluator, model)
    except (Undefined, Unknown) as error:
        return Judgement(Finding.UNDECIDED, reason=str(error))
    return glance(problem, evaluator, breadth)


def _plainly_unmet(problem: SearchSpace, evaluator: Evaluator) -> int | None:
    """Sampling finds a false assumption far sooner than a failed proof of it does."""
    evaluator.searching, evaluator.breadth = True, RIGOROUS_BREADTH
    try:
        for at, assumption in enumerate(problem.assumptions):
            depth = costs.sampled_depth(assumption)
            is_hard = depth > 1 or (depth and ranging.mentions(assumption, s.INDEP))
            with suppress(Unknown), evaluator.budget.limited(20_000):
                if is_hard and evaluator.of(assumption) is FALSE:
                    return at
    except Undefined:
        pass
    finally:
        evaluator.searching = False
        evaluator.forget()
    return None


def rigorously(problem: SearchSpace, evaluator: Evaluator, model: Model, work: int) -> Judgement:
    """Judge a model with no short cuts. `refuted` and `undefined` rest on this.

    BROKEN and UNDEFINED are certain, and were found with two different values for `blank`.
    """
    evaluator.searching, evaluator.work = False, work
    judgements: list[Judgement] = []
    curves = {x for x in problem.drawn if x.sort is function(REAL, REAL)}
    uses_blank = problem.has_sequences or any(x.sort.args for x in {*problem.variables} - curves)
    uses_blank = uses_blank or any(
        ranging.mentions(term, s.BLANK, s.ITERATE) for term in problem.terms
    )
    for variant in (1, 0) if uses_blank else (0,):
        evaluator.budget.work = work
        try:
            problem.load(evaluator, model, variant)
        except (Undefined, Unknown) as error:
            return Judgement(Finding.UNDECIDED, reason=str(error))
        if not judgements and (unmet := _plainly_unmet(problem, evaluator)) is not None:
            return Judgement(Finding.UNMET, unmet)
        judgements.append(_judge(problem, evaluator, True, RIGOROUS_BREADTH))
        if judgements[-1].result not in FAILURES:
            return judgements[-1]
    if judgements[0].result is not judgements[-1].result:
        return Judgement(Finding.UNDECIDED, reason="it depends on the entries of `blank`")
    return judgements[-1]


@dataclass(frozen=True)
class DecidingFormula:
    """An atomic formula on which the claim's truth rests in one model."""

    term: Term
    truth: Truth
    bindings: dict[Var, Value]
    left: Number | None = None
    right: Number | None = None

    @property
    def is_chance(self) -> bool:
        return self.term.symbol in (s.LE, s.LT) and is_probability(self.term.args[0])

    @property
    def is_exceeded(self) -> bool:
        """Whether the best guess at the left side is above its bound, as an estimate may be."""
        if self.left is None or self.term.symbol is s.EQ:
            return False
        left, right = approximate(self.left), approximate(self.right)
        return left - right > 1e-9 * (1 + abs(right))

    def could_fail(self, is_possible: bool = False) -> bool:
        """Whether the model was a real test of this formula.

        A bound on a probability is not tested if the event is impossible or the bound reaches 1,
        unless the bound is 0 or a numeral. `is_possible` says that the event is known to happen.
        """
        if not self.is_chance:
            return True
        left, right = approximate(self.left), approximate(self.right)
        return (is_possible or left > 0 or right <= 0) and (
            right < 1 or isinstance(self.term.args[1], Num)
        )

    @property
    def is_degenerate(self) -> bool:
        """Whether both sides are 0, as on a class of one function."""
        if self.left is None or not all(side.free for side in self.term.args):
            return False
        return approximate(self.left) == 0 == approximate(self.right)

    @property
    def ratio(self) -> float | None:
        """How near the left side is to the right: 1 if they touch, 0 if their signs differ."""
        if self.left is None:
            return None
        left, right = approximate(self.left), approximate(self.right)
        if self.term.symbol is s.EQ or left == right:
            return 1.0
        ratio = (
            left / right if left >= 0 and right > 0 else right / left if right <= 0 > left else 0
        )
        return min(ratio, 1.0) if ratio == ratio else None


def comparisons(
    evaluator: Evaluator,
    formula: Term,
    bindings: dict[Var, Value] | None = None,
    failing: bool = False,
) -> Iterator[DecidingFormula]:
    """List the atomic formulas that a claim asserts, which a false premise does not.

    With `failing`, only those that are false.
    """
    bindings, symbol, args = bindings or {}, formula.symbol, formula.args
    if failing and evaluator.of(formula) is not FALSE:
        return
    if symbol is s.AND:
        for part in args:
            yield from comparisons(evaluator, part, bindings, failing)
    elif symbol is s.IMPLIES:
        if evaluator.of(args[0]) >= LIKELY:
            yield from comparisons(evaluator, args[1], bindings, failing)
    elif symbol is s.FORALL and not recognition.has_own_rule(formula):
        shape = ranging.quantified(formula)
        for value in instances(evaluator, shape):
            evaluator.spend(3)
            evaluator.values[shape.variable] = value
            yield from comparisons(
                evaluator, shape.body, bindings | {shape.variable: value}, failing
            )
    elif (parts := recognition.combined(formula)) and (every := every_point(evaluator, *parts[:2])):
        evaluator.values |= every
        yield from comparisons(evaluator, parts[2], bindings | every, failing)
    elif (body := unfolded(formula)) is not formula:
        yield from comparisons(evaluator, body, bindings, failing)
    elif symbol in (s.LE, s.LT, s.EQ) and is_numeric(args[0]):
        left, right = map(evaluator.of, args)
        truth = equals(left, right) if symbol is s.EQ else less(left, right, symbol is s.LT)
        yield DecidingFormula(formula, truth, bindings, left, right)
    else:
        yield DecidingFormula(formula, evaluator.of(formula), bindings)
