"""Many models of one statement, and what they add up to."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count, cycle, islice, product, takewhile

from symbound.models.counterexample import Counterexample
from symbound.models.defined_tables import by_formulas, by_functions
from symbound.models.evaluation.environment import TOO_MUCH_WORK
from symbound.models.judge import Finding
from symbound.models.narrowing import narrower
from symbound.models.numbering import Trials
from symbound.models.sampling.probes import SamplingEvaluator
from symbound.models.sampling.search_space import Fixed, SearchSpace
from symbound.models.special_cases import special_case
from symbound.models.steering.stretching import is_tied_to_length
from symbound.models.trial import Trial
from symbound.support.budget import Budget
from symbound.support.status import Status
from symbound.syntax.printer import show
from symbound.syntax.statements import Example, Statement
from symbound.terms.shapes import is_numeric

Source = Callable[[Iterator[int], Budget], Iterator[Trial]]  # runs the models with these numbers

GRACE = 3.0  # seconds for confirming a counterexample that was found just in time
_BEFORE_HUNT, _HUNT_SHARE = 200, 0.2  # models, and a share of the time
_FIRST_SHARE, _REWARD = 0.4, 0.07
_WALKS = 3  # from each of the tightest models
_COSTLY_SHARE = 0.25  # of the models
_OVERRUN = 0.1  # of the time, for a climb that is under way at the end of its stage
ENOUGH = 20  # informative models, for `held` to mean something
_MOST_POINTS = 3000
_MOST_REMEMBERED = 100_000


@dataclass(frozen=True)
class SurveyLength:
    """When a search stops: after so many seconds or so many models, whichever comes first."""

    seconds: float = math.inf
    models: int | None = None
    overtime: float = 0.0  # seconds more, to turn a suspicion into a witness


def hunt_numbers(statement: Statement, seconds: float, seed: int) -> Counterexample | None:
    """Run the specialised search, if the statement's variables are all numbers."""
    if not statement.variables or not all(map(is_numeric, statement.variables)) or seconds <= 0:
        return None
    from symbound.models.scalar import hunt

    return hunt(statement, seconds=seconds, seed=seed)


class Survey:
    """Numbers the models of a statement, its `example` lines first, and runs them in order."""

    def __init__(
        self, statement: Statement, fixed: Fixed, seed: int, is_axiom: bool = False
    ) -> None:
        """An axiom may speak of unspecified values, so it is only run where it is defined."""
        self.statement, self.fixed, self.seed = statement, fixed, seed
        lines = [line for line in statement.examples if fixed.agrees_with(line)]
        self.totals, evaluator = SurveyTotals(statement, lines), SamplingEvaluator()
        problems = [SearchSpace(statement, fixed.with_example(line)) for line in lines]
        self.examples = [Trials(problem, seed, evaluator) for problem in problems]
        self.random = Trials(SearchSpace(special_case(statement, fixed), fixed), seed, evaluator)
        self.random.only_where_defined = is_axiom
        self._is_special = self.random.problem.statement is not statement
        spaces = narrower(self.random.problem)
        if case := by_formulas(statement, fixed):
            defined = SearchSpace(case, fixed)
            spaces = narrower(defined) or [defined]
        elif case := by_functions(statement, fixed):
            spaces = [*spaces[:1], SearchSpace(case, fixed)]
        self._narrower = [Trials(problem, seed, evaluator) for problem in spaces]
        self._partial = [trials for trials in self.examples if not trials.problem.is_closed]
        # How many models there are, if nothing is left to chance.
        self.size = len(lines) + 1 if self.random.problem.is_closed else None
        self.totals.is_exhaustive = self.size is not None

    def forget_records(self) -> None:
        """Call this before going back to earlier numbers."""
        for trials in (*self.examples, *self._narrower, self.random):
            trials.best = -1.0

    def trials(
        self, indices: Iterable[int], clock: Budget, grace: float = GRACE
    ) -> Iterator[Trial]:
        """Run models until the time is up, or one is certainly a counterexample."""
        self.random.budget.allow(clock.seconds_left())
        for index in indices:
            trial = self._trials_for(index).run(index, grace)
            if trial.result in (Finding.HELD, Finding.BROKEN) or not clock.is_late():
                yield trial
            if trial.is_decisive or clock.is_late():
                return

    def _more_informative(self, clock: Budget) -> Iterator[Trial]:
        """Where informative models are rare, seek them in the ways that ordinary draws do not."""
        totals, sources = self.totals, cycle([*self._partial, self.random])
        ways: list[Iterator[Iterator[Trial]]]
        walks = product(range(_WALKS), totals.leads[::-1])
        ways = [(self._trials_for(index).around(index, turn) for turn, index in walks)]
        # The sample of a special case is unknown to the `example` lines, which then come first.
        if self.random.problem.tail.sample and not (self._is_special and self._partial):
            place = bool(totals.leads) and is_tied_to_length(self.random.problem)  # it seldom works
            ways.insert(place, (next(sources).stretch(index) for index in count(totals.models)))
        elif self._partial:
            ways.insert(
                0, (each.spare(k) for k, each in enumerate(cycle(self._partial), totals.models))
            )
        elif totals.is_costly:
            ways.append(map(self.random.spare, count(totals.models)))
        for way in ways:
            # Unless it is the last, a way has a share of the time, and more for each find.
            share = clock.seconds_left() * (
                1 if way is ways[-1] or not totals.leads else _FIRST_SHARE
            )
            turn = Budget(seconds=share)
            self.random.budget.allow(share)
            while not turn.is_late() and (search := next(way, None)):
                for trial in search:
                    before = totals.informative
                    if trial.informative or trial.result is Finding.DOUBTFUL:
                        yield trial
                    if totals.informative >= ENOUGH:
                        return
                    reward = _REWARD * share * (totals.informative - before)
                    turn.allow(min(turn.seconds_left() + reward, clock.seconds_left()))
                    self.random.budget.allow(turn.seconds_left())

    def _trials_for(self, index: int) -> Trials:
        if 0 <= index < len(self.examples):
            return self.examples[index]
        if self._partial and index % 8 == 4:
            return self._partial[index // 8 % len(self._partial)]
        if self._narrower and index % 5 > 1:
            return self._narrower[index % 5 // 4 % len(self._narrower)]
        return self.random

    def run(
        self,
        effort: SurveyLength,
        progress: Callable[[float], None] = lambda share: None,
        source: Source | None = None,
    ) -> "SurveyTotals":
        """Add models to `totals` until the effort is spent. A `source` may run them elsewhere."""
        clock, totals = Budget(seconds=effort.seconds), self.totals
        indices = islice(count(), min(filter(None, (self.size, effort.models)), default=None))
        climbs = count(-1, -1) if self.random.can_climb else iter(())

        def add(trials: Iterable[Trial]) -> None:
            for trial in trials:
                totals.add(trial)
                if totals.is_settled or totals.models == effort.models:
                    return
                by_count = totals.models / (effort.models or math.inf)
                progress(max(clock.elapsed() / effort.seconds, by_count))

        def goes_on() -> bool:
            return not (totals.is_settled or clock.is_late() or totals.models == effort.models)

        def stage(numbers: Iterator[int], until: float) -> None:
            """Run these models until this share of the time is gone."""

            def is_early(_: object = None) -> bool:
                return clock.elapsed() < until * effort.seconds

            if goes_on() and is_early():
                left = (until + _OVERRUN) * effort.seconds - clock.elapsed()
                limit = Budget(seconds=min(left, clock.seconds_left()))
                add(run(takewhile(is_early, numbers), limit if numbers is climbs else clock))

        run = source or self.trials
        # These stages are bounded by time, so a run that must repeat exactly goes without them.
        if effort.seconds < math.inf and not self.fixed.values:
            # Long climbs are what refutes, and plain draws are what `held` rests on.
            stage(islice(indices, _BEFORE_HUNT), 0.15 if self.random.can_climb else 0.25)
            share = min(_HUNT_SHARE * effort.seconds, clock.seconds_left())
            if not totals.is_settled and (found := hunt_numbers(self.statement, share, self.seed)):
                totals.offer(found)
            stage(indices, 0.15)
            stage(climbs, 0.18)  # the first is a ladder, which may meet what no draw has
            stage(takewhile(lambda _: ENOUGH // 4 <= totals.informative < ENOUGH, indices), 0.5)
            is_short = totals.informative < ENOUGH
            is_costly = totals.is_costly or self._is_special
            stage(climbs, 0.38 if not is_short else 0 if is_costly else 0.3)
            stage(indices, 0.55 if ENOUGH // 2 <= totals.informative < ENOUGH else 0.35)
            if goes_on() and totals.informative < ENOUGH:
                add(self._more_informative(clock))
            # Among curves, a new draw is a far longer step than any of a climb.
            stage(indices, 0.75 if self.random.problem.has_curves else 0.55 if is_short else 0.5)
            stage(climbs, 0.92)
        if goes_on():
            add(run(indices, clock))
        if totals.status is Status.SUSPECT and effort.overtime:
            add(run(indices, Budget(seconds=effort.overtime)))
        return totals


@dataclass
class SurveyTotals:
    """What the trials add up to. They are added in order, so it is the same wherever they ran."""

    statement: Statement
    examples: Sequence[Example] = ()  # those that the first trials ran
    is_exhaustive: bool = False  # nothing is left to chance
    results: Counter[Finding] = field(default_factory=Counter)
    telling: int = 0
    degenerate: int = 0
    tightest: Trial | None = None
    leads: list[int] = field(default_factory=list)  # the numbers of each tightest so far
    points: list[tuple[float, float]] = field(default_factory=list)
    is_chance: bool = False
    could_happen: bool = False  # the event whose chance is bounded, in some model
    methods: set[str] = field(default_factory=set)
    counterexample: Counterexample | None = None
    notes: list[str] = field(default_factory=list)
    _obstacles: Counter[tuple[Finding, int | None, str]] = field(default_factory=Counter)
    _seen: set[str] = field(default_factory=set)
    _has_structure: bool = False  # whether a model was more than a few numbers

    def add(self, trial: Trial) -> None:
        self.results[trial.result] += 1
        self.methods |= trial.methods
        self.is_chance |= trial.is_chance
        if trial.counterexample is not None:
            self.telling += 1
            self.offer(trial.counterexample)
        elif trial.result is Finding.HELD:
            self._add_held(trial)
        else:
            obstacle = trial.result, trial.assumption, trial.reason
            self._obstacles[obstacle] += 1
            if 0 <= trial.index < len(self.examples):
                line = self.examples[trial.index].place.line
                self.notes.append(f"the example on line {line} was no test: {self._why(*obstacle)}")

    def offer(self, found: Counterexample) -> None:
        if self.counterexample is None or found.is_certain:
            self.counterexample = found

    def _add_held(self, trial: Trial) -> None:
        self._has_structure |= trial.identity is None
        if trial.identity is not None:
            if trial.identity in self._seen or len(self._seen) >= _MOST_REMEMBERED:
                return
            self._seen.add(trial.identity)
        self.telling += trial.informative
        self.degenerate += trial.degenerate
        self.could_happen |= trial.is_chance and trial.sides is not None and trial.sides[0] > 0
        if trial.informative and trial.sides is not None and trial.ratio is not None:
            if len(self.points) < _MOST_POINTS:
                self.points.append(trial.sides)
            if self.tightest is None or trial.ratio > (self.tightest.ratio or 0):
                self.tightest = replace(trial, identity=None)
                self.leads += [trial.index] if trial.index >= 0 else []

    @property
    def models(self) -> int:
        return self.results.total()

    @property
    def is_costly(self) -> bool:
        """Whether many of the models ran out of work."""
        lost = sum(n for (_, _, reason), n in self._obstacles.items() if reason == TOO_MUCH_WORK)
        return lost > _COSTLY_SHARE * self.models

    @property
    def informative(self) -> int:
        """Models with 0 on both sides count only for a claim that has nothing else."""
        return self.telling or (0 if self.results[Finding.DOUBTFUL] else self.degenerate)

    @property
    def is_weak(self) -> bool:
        """Whether it is `held` on few models, and not because it has only a few."""
        repeats = 0 < ENOUGH * len(self._seen) <= self.results[Finding.HELD]
        is_lost = self.results[Finding.UNDECIDED] + self.results[Finding.TOO_LARGE] > ENOUGH
        has_few = self.is_exhaustive or (repeats and not (self._has_structure or is_lost))
        return self.status is Status.HELD and self.informative < ENOUGH and not has_few

    @property
    def is_settled(self) -> bool:
        return self.counterexample is not None and self.counterexample.is_certain

    @property
    def status(self) -> Status:
        if self.counterexample is not None:
            return Status(self.counterexample.status)
        is_tested = self.informative > 5 * self.results[Finding.DOUBTFUL]
        return Status.HELD if is_tested else Status.UNTESTED

    def _why(self, result: Finding, assumption: int | None, reason: str) -> str:
        if assumption is None:
            return reason
        text = show(self.statement.assumptions[assumption].term)
        if result is Finding.UNMET:
            return f"the assumption `{text}` was not met"
        return f"the assumption `{text}` could not be decided" + (f": {reason}" if reason else "")

    def _commonest(self, *results: Finding) -> str:
        return next(
            self._why(*key) for key, _ in self._obstacles.most_common() if key[0] in results
        )

    @property
    def doubt(self) -> str:
        doubts = self.results[Finding.DOUBTFUL]
        if not doubts:
            return ""
        why = self._commonest(Finding.DOUBTFUL)
        return (
            f"{doubts:,} of the models were left open, as none could be confirmed either way: {why}"
        )

    @property
    def why_untested(self) -> str:
        if not self.models:
            return "no model could be evaluated in the time"
        if self.doubt:
            return self.doubt
        if self.results[Finding.HELD] and self.is_chance and not self.could_happen:
            return "no sample at all broke the event in these models, so the bound was not tested"
        if self.results[Finding.HELD] and self.is_chance:
            return "the bound said nothing in these models: it allowed everything, or never failed"
        if self.results[Finding.HELD]:
            return "in every model a premise was false or a range was empty"
        stuck = (Finding.UNDECIDED, Finding.TOO_LARGE)
        if any(self.results[result] for result in stuck):
            return f"it cannot be decided: {self._commonest(*stuck)}"
        return self._commonest(Finding.UNMET)
