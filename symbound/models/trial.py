"""One numbered model: drawn, judged and measured. It depends only on the seed and its number.

A model with a negative number is the end of a long climb.
"""

import random
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import islice

from flint import fmpq

from symbound.kernel.symbols import EQ, EXISTS
from symbound.kernel.terms import Var
from symbound.models.counterexample import Counterexample, Describer, conclude
from symbound.models.evaluation.evaluate import Evaluator
from symbound.models.evaluation.expectation import MONTE_CARLO
from symbound.models.judge import (
    ASSUMPTION_BREADTH,
    FAILURES,
    DecidingFormula,
    Finding,
    Judgement,
    comparisons,
    glance,
    glance_at,
    rigorously,
)
from symbound.models.sampling.generate import (
    BINARY,
    SPARE,
    TINY,
    TWO_POINT,
    Generator,
    Scale,
    choose_scale,
)
from symbound.models.sampling.places import rounded
from symbound.models.sampling.probes import SamplingEvaluator
from symbound.models.sampling.search_space import Model, SearchSpace
from symbound.models.steering.climb import Climb
from symbound.models.steering.distance import TIE, Distance
from symbound.models.steering.repair import Repairer
from symbound.models.steering.stretching import fails_when_lopsided, is_tied_to_length, stretched
from symbound.numeric.bisection import bisect
from symbound.numeric.rigorous import Number, approximate, fraction, rational
from symbound.numeric.truth import Exhausted, Undefined, Unknown
from symbound.terms.shapes import conjuncts, is_call, summands

_WORK, _LONG_WORK, _CHOSEN_WORK = 50_000, 400_000, 4_000_000
_MOST_UNMET = 6  # tries at meeting the assumptions
_MOST_DRAWS = 40  # tries at a long sample on which the bound says something
_PERIOD = 33  # one model in so many is steered
_MOST_STARTS, _CLIMBING_WORK, _CLIMB_LENGTHS = 6, 25_000, (1, 1, 2, 2, 4, 12)
_SHORT_CLIMB, _PLAIN = 2500, 8  # work; and how many models come before any climb
_LONGEST_STEPS = (3000, 3000, 3000, 10_000, 10_000, 40_000)  # the work of one, in a long climb
_COSTLY_START = 10_000  # work for the claim, which counts as much as any distance
_NEAR = 0.8  # of its bound
_SOME_COMPARISONS, _MOST_COMPARISONS, _COMPARING_WORK = 30, 100, 10_000
_THRESHOLDS: tuple[Number, ...] = (16, 4, 1, fmpq(1, 4), fmpq(1, 16))
_OPEN = (Finding.UNDECIDED, Finding.DOUBTFUL)
_TOO_CLOSE = "it is too close to call by Monte Carlo"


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


class Trials:
    """Runs the numbered models of one search space."""

    def __init__(self, problem: SearchSpace, seed: int, evaluator: Evaluator | None = None) -> None:
        self.problem, self.seed, self.evaluator = problem, seed, evaluator or SamplingEvaluator()
        self.budget = self.evaluator.budget
        self.best = -1.0  # the largest ratio so far
        self.only_where_defined = False
        self._generator: Generator | None = None
        self._was_steered = False
        self._can_fail = False  # known of the latest model, even if floats make its chance 0

    def look(self, index: int) -> Trial:
        """Leave the model in the evaluator, at its worst δ, and say how it looks."""
        pick = random.Random(f"{self.seed}/{index}")
        spent, judgement = self.budget.spent, self._draw(index, pick)
        cost = self.budget.spent - spent
        self._was_steered = self._is_steered(index)
        if self._was_steered:
            work = _CLIMBING_WORK * (1 if index < _PERIOD else pick.choice(_CLIMB_LENGTHS))
            judgement = self._steer(index, pick, judgement, work)
        elif judgement.result is Finding.HELD and self.problem.threshold and index % 3:
            judgement = self._raise_threshold(self.problem.threshold, max(cost, _SHORT_CLIMB))
        elif (
            judgement.result is Finding.HELD and index > _PLAIN and index % 2 and cost < _WORK // 4
        ):
            judgement = self._vary_the_rest(judgement, max(cost // 2, _SHORT_CLIMB))
        trial = self._assessed(index, judgement)
        is_held = trial.result is Finding.HELD
        return self._lower_delta(trial) if is_held and trial.is_chance else trial

    def run(self, index: int, grace: float = 0.0) -> Trial:
        """Look at a model, and confirm a failure, up to `grace` seconds past the time limit."""
        return self._settled(self.look(index), grace)

    def around(self, index: int, turn: int = 0) -> Iterator[Trial]:
        """The models of a long walk from this one, for when few like it have turned up."""
        problem, evaluator = self.problem, self.evaluator
        start = self.look(index)
        if start.result is not Finding.HELD or not (self._generator and problem.drawn):
            return
        self._generator.random.seed(f"{self.seed}/{index}/around/{turn}")
        self.budget.work, self._was_steered, self._can_fail = _LONG_WORK, True, False
        with suppress(Undefined, Unknown):
            climb = Climb(self._generator, Distance(evaluator, True))
            climb.longest_step = _WORK
            for distance in climb.steps(_CHOSEN_WORK):
                self.budget.work = _LONG_WORK
                trial = self._assessed(index, glance(problem, evaluator))
                climb.distance = max(distance, TIE)  # it need come no nearer to failing
                if trial.result not in (Finding.HELD, Finding.UNMET):
                    yield self._settled(trial, 0)
                    return
                yield replace(trial, identity=str(trial.sides))

    def spare(self, index: int) -> Iterator[Trial]:
        """A new small model with more work than usual, for when most have run out of it."""
        pick, self._was_steered = random.Random(f"{self.seed}/{index}/spare"), False
        yield self._settled(self._assessed(index, self._draw(index, pick, SPARE)), 0)

    def stretch(self, index: int) -> Iterator[Trial]:
        """A new small model, on samples that are long enough for its tail event to happen."""
        problem, evaluator = self.problem, self.evaluator
        pick = random.Random(f"{self.seed}/{index}/stretched")
        may_adapt = is_tied_to_length(problem) and pick.random() < 0.5  # which takes a few draws
        generator = Generator(problem, evaluator, pick, BINARY if may_adapt else TWO_POINT)
        evaluator.searching, evaluator.breadth = True, ASSUMPTION_BREADTH
        self.budget.work, self._was_steered, self._can_fail = _WORK, True, True
        with suppress(Undefined, Unknown):
            generator.run()
            self.budget.work = _WORK
            for _ in stretched(generator):
                self.budget.work = 4 * _WORK
                trial = self._settled(self._assessed(index, glance(problem, evaluator)), 0)
                yield replace(trial, identity=str(trial.sides))
                if trial.result is not Finding.HELD:
                    return
                self.budget.work = _WORK

    def _settled(self, trial: Trial, grace: float) -> Trial:
        problem, evaluator, index = self.problem, self.evaluator, trial.index
        if trial.result is Finding.UNDEFINED and self.only_where_defined:
            return replace(trial, result=Finding.UNDECIDED)
        # A close call is settled exactly. So is the only model, whose quantifiers were sampled.
        is_near = trial.is_chance and MONTE_CARLO in trial.methods and (trial.ratio or 0) > _NEAR
        is_close = is_near or trial.reason == _TOO_CLOSE
        if is_close or (problem.is_closed and trial.result is Finding.HELD):
            with suppress(Unknown):
                work = _CHOSEN_WORK if is_close and problem.is_closed else _LONG_WORK
                if (
                    rigorously(problem, evaluator, problem.current(evaluator), work).result
                    in FAILURES
                ):
                    trial = Trial(index, Finding.BROKEN)
        if trial.result not in (*FAILURES, Finding.DOUBTFUL):
            return trial
        with evaluator.overtime(grace):
            trial = self._concluded(index, trial.result)
        if self._was_steered and not trial.is_decisive:
            # A climb seeks out whatever sampling misses, so what it cannot confirm means nothing.
            return Trial(index, Finding.UNDECIDED, reason=trial.reason or _TOO_CLOSE)
        return trial

    def _assessed(self, index: int, judgement: Judgement) -> Trial:
        trial = Trial(index, judgement.result, judgement.assumption, judgement.reason)
        return self._measured(trial) if trial.result is Finding.HELD else trial

    @property
    def can_climb(self) -> bool:
        """Statements about a few numbers have a search of their own, in scalar/."""
        problem = self.problem
        has_structure = problem.has_sequences or len(problem.scalars) < len(problem.drawn)
        return has_structure and bool(problem.drawn)

    def _is_steered(self, index: int) -> bool:
        period = _PERIOD // 3 if self.problem.is_hard_to_meet and index > _PLAIN else _PERIOD
        return (index % period == period - 3 or index < 0) and self.can_climb

    def _keeps_sizes(self, index: int) -> bool:
        """A claim is often tightest at size 1 and false only at 5, so some climbs start there."""
        return not 0 <= index <= _PERIOD and self._is_steered(index) and index % 2 == 0

    def _steer(
        self, index: int, pick: random.Random, judgement: Judgement, work: float
    ) -> Judgement:
        """Climb from the tightest of a few models, of which one has been drawn and judged."""
        problem, evaluator, climbs = self.problem, self.evaluator, []
        by_exponent = problem.has_exponents and pick.random() < (
            0.6 if problem.chance_bound else 0.25
        )
        share = 0.8 if problem.claim.args and len(summands(problem.claim.args[-1])) > 1 else 0.4
        unit = pick.randrange(60) if pick.random() < share and not by_exponent else None
        distance, limit = Distance(evaluator, by_exponent, unit=unit), self.budget.spent + work // 4
        distance.likes_ties = pick.random() < 0.4
        is_soft = index < 0 and problem.inequalities and pick.random() < 0.35
        penalty = pick.choice((0.1, 0.3, 1)) if is_soft else 0
        for left in reversed(range(pick.randint(1, _MOST_STARTS))):
            if judgement.result in FAILURES:
                return judgement
            if judgement.result in (Finding.HELD, penalty and Finding.UNMET) and self._generator:
                self.budget.work = _WORK
                with suppress(Undefined, Unknown):
                    climbs.append(Climb(self._generator, distance, penalty))
                    if self._keeps_sizes(index):
                        climbs[-1].neighbours.hold_sizes()
            if not left or self.budget.spent > limit:
                break
            judgement = self._draw(index, pick)
        if not climbs:
            return judgement
        try:
            climb = min(climbs, key=lambda climb: climb.distance + climb.cost / _COSTLY_START)
            climb.persist(pick.choice(_LONGEST_STEPS)) if index < 0 else climb.run(work)
        except (Undefined, Unknown) as error:
            return Judgement(Finding.UNDECIDED, reason=str(error))
        self.budget.work, self._can_fail = max(work, _WORK, 2 * climb.longest_step), False
        return glance(problem, evaluator)

    def _vary_the_rest(self, judgement: Judgement, work: float) -> Judgement:
        """Make the most of assumptions that were hard to meet: change what they leave free."""
        problem = self.problem
        free = [x for x in problem.unconstrained if x is not problem.confidence]
        if not (free and problem.is_hard_to_meet and self._generator and self.can_climb):
            return judgement
        self.budget.work, self._was_steered, self._can_fail = _WORK, True, False
        try:
            climb = Climb(self._generator, Distance(self.evaluator, False))
            climb.neighbours.keep_to(free)
            climb.run(work)
        except (Undefined, Unknown) as error:
            return Judgement(Finding.UNDECIDED, reason=str(error))
        self.budget.work = _WORK
        return glance(problem, self.evaluator)

    def _work(self, scale: Scale, index: int) -> int:
        """Most models get little, so that a few costly ones cannot take all the time."""
        if self.problem.is_closed or self.problem.is_large:
            return _CHOSEN_WORK
        return scale.work * (40 if index % 512 == 2 else 6 if index % 64 in (6, 31) else 1)

    def _draw(self, index: int, pick: random.Random, given: Scale | None = None) -> Judgement:
        problem, evaluator = self.problem, self.evaluator
        evaluator.seed, evaluator.risk = pick.getrandbits(32), 1e-3
        scale = given or choose_scale(problem, pick, index, self._keeps_sizes(index))
        work = self.budget.work = self._work(scale, index)
        # Fitting that takes long mostly fails, so only some models may try for long.
        is_patient = index % 4 == 1 or problem.is_closed or problem.fixed.values or given
        fitting = 2 * scale.work if is_patient else scale.work // 2
        if given:
            fitting *= 2
            self.budget.work += fitting
        unmet, limit = 0, self.budget.spent + _WORK
        for left in reversed(range(1 if problem.is_closed else _MOST_DRAWS)):
            evaluator.searching, evaluator.breadth = True, ASSUMPTION_BREADTH
            generator = self._generator = Generator(problem, evaluator, pick, scale)
            try:
                with self.budget.limited(work if problem.is_large else fitting):
                    generator.run()
                is_long = generator.drawer.length > 16 and problem.chance_bound is not None
                self._can_fail = is_long and fails_when_lopsided(problem, evaluator)
                if is_long and not self._can_fail and left and self.budget.spent < limit:
                    scale = replace(scale, lengths=scale.lengths[-max(3, left // 4) :])
                    continue  # a long sample is costly, so look for one that can fail
            except (Undefined, Unknown) as error:
                return Judgement(Finding.UNDECIDED, reason=str(error))
            self.budget.work = min(self.budget.work, work)
            judgement = glance(problem, evaluator)
            unmet += 1
            scale = TINY if unmet >= 3 else scale
            if judgement.result is Finding.UNMET and unmet % 3 == 0:
                with suppress(Undefined, Unknown):
                    repairer = Repairer(generator)
                    if repairer.mend(set(), {}, repairer.unmet({})):
                        judgement = glance(problem, evaluator)
            if judgement.result is not Finding.UNMET or unmet == _MOST_UNMET:
                break
        return judgement

    def _measured(self, trial: Trial) -> Trial:
        problem, evaluator = self.problem, self.evaluator
        found: list[DecidingFormula] = []
        limit = self.budget.spent + _COMPARING_WORK
        self.budget.work = max(self.budget.work, _WORK)
        with suppress(Undefined, Unknown):  # those found before an error are kept
            for each in islice(comparisons(evaluator, problem.claim), _MOST_COMPARISONS):
                found.append(each)
                is_enough = len(found) >= _SOME_COMPARISONS or self.budget.spent > limit
                if is_enough and not each.is_degenerate:
                    break
        if MONTE_CARLO in evaluator.methods and any(c.is_exceeded for c in found):
            return Trial(trial.index, Finding.UNDECIDED, reason=_TOO_CLOSE)
        telling = [c for c in found if c.could_fail(self._can_fail) and not c.is_degenerate]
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
        trial = replace(
            trial,
            is_chance=tightest.is_chance,
            is_equation=tightest.term.symbol is EQ,
            ratio=tightest.ratio,
            sides=sides,
        )
        if telling and tightest.ratio > self.best:  # writing a model out is slow, so only a record
            self.best = tightest.ratio
            with suppress(Unknown):
                self.budget.work = _CHOSEN_WORK
                trial = replace(trial, model=Describer(problem, evaluator).witness(brief=True))
        return trial

    def _raise_threshold(self, t: Var, work: float) -> Judgement:
        """Solve for the last threshold that the event can reach, where a tail bound is tiny."""
        problem, evaluator, limit = self.problem, self.evaluator, self.budget.spent + 2 * work
        distance, start = Distance(evaluator, False), evaluator.values[t]
        found = [(2.0, start)]

        def is_reached(x: Number) -> bool:
            assert problem.chance_bound is not None
            if self.budget.spent > limit or not problem.limits[t].admit(x):
                return False
            evaluator.values[t] = x
            if is_possible := approximate(evaluator.of(problem.chance_bound.args[0])) > 0:
                found.append((distance.of(problem.claim), x))
            return is_possible

        def middle(a: Number, b: Number) -> Number:
            return (a + b) // 2 if type(a) is type(b) is int and b - a > 1 else (a + b) * fmpq(1, 2)

        self.budget.work = _WORK
        with suppress(Undefined, Unknown):
            inside = next((x for x in _THRESHOLDS if is_reached(x)), None)
            if inside is not None:
                bisect(is_reached, inside, 4 * inside, middle, 6)
        evaluator.values[t] = min(found)[1]
        self.budget.work, self._can_fail = _WORK, False
        return glance(problem, evaluator)

    def _lower_delta(self, trial: Trial) -> Trial:
        """Solve for the worst δ.

        A bound weakens as δ falls. So if it fails with probability p < δ, it also holds at every
        δ from there down to p, and the next δ worth trying is just below p.
        """
        evaluator, delta, latest = self.evaluator, self.problem.confidence, trial
        limit = self.budget.spent + (_CHOSEN_WORK if self.problem.is_large else _WORK)
        worst = dict(evaluator.values)
        for _ in range(12 if delta else 0):
            is_worth_it = latest.is_chance and self.budget.spent < limit
            if not (delta and is_worth_it and latest.ratio and latest.ratio > 1e-12):
                break
            lower = fraction(evaluator.values[delta]) * Fraction(latest.ratio * 0.995)
            evaluator.values[delta] = rounded(rational(lower), False, 2)
            self.budget.work, self._can_fail = max(self.budget.work, _WORK), False
            before = latest
            latest = self._assessed(trial.index, glance(self.problem, evaluator))
            if latest.result is Finding.BROKEN:
                return latest
            if (latest.informative, latest.ratio or 0) > (trial.informative, trial.ratio or 0):
                trial, worst = latest, dict(evaluator.values)
            if latest.sides and before.sides and latest.sides[1] >= before.sides[1]:
                break  # it is no δ, but a threshold such as the t of exp(-t^2)
        evaluator.values = worst
        return trial

    def _between_samples(self, model: Model, outcome: Judgement, index: int) -> Judgement:
        """A model that is left open often turns on a number that lies between the sampled ones."""
        problem, at = self.problem, outcome.assumption
        glance_at(problem, self.evaluator, model, _LONG_WORK)
        distance, pick = Distance(self.evaluator, False), random.Random(index)
        with suppress(Undefined, Unknown):
            if at is None and distance.settles(problem.claim, True, pick):
                return Judgement(Finding.HELD)
            parts = () if at is None else conjuncts(problem.assumptions[at])
            if any(distance.settles(part, False, pick) for part in parts):
                return Judgement(Finding.UNMET, at)
        return outcome

    def _concluded(self, index: int, looks: Finding) -> Trial:
        problem, evaluator = self.problem, self.evaluator
        try:
            self.budget.work = _CHOSEN_WORK
            models = [problem.current(evaluator)]
            with suppress(Unknown):  # an assumption may read beyond the entries that were drawn
                models += [problem.current(evaluator, total=True)] if problem.has_sequences else []
            for model in models:
                outcome = conclude(
                    problem, evaluator, model, looks, index if index >= 0 else 10**6 - index
                )
                if isinstance(outcome, Counterexample) or outcome.result is not Finding.UNMET:
                    break
            if isinstance(outcome, Judgement) and outcome.result in _OPEN:
                outcome = self._between_samples(model, outcome, index)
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
