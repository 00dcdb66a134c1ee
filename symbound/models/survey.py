"""Many models of one statement, and what they add up to."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from symbound.models.counterexample import Counterexample
from symbound.models.evaluation.evaluate import Evaluator
from symbound.models.judge import Finding
from symbound.models.sampling.search_space import Fixed, SearchSpace
from symbound.models.trial import Trial, Trials
from symbound.syntax.printer import show
from symbound.syntax.statements import Example, Statement

GRACE = 3.0  # seconds for confirming a counterexample that was found just in time
_MOST_POINTS = 3000
_MOST_REMEMBERED = 100_000


class Plan:
    """Numbers the models of a statement: its `example` lines first, then random ones."""

    def __init__(
        self, statement: Statement, fixed: Fixed, seed: int, is_axiom: bool = False
    ) -> None:
        """An axiom may speak of unspecified values, so it is only run where it is defined."""
        self.statement, self.evaluator = statement, Evaluator()
        self.lines = [line for line in statement.examples if fixed.agrees_with(line)]
        problems = [SearchSpace(statement, fixed.with_example(line)) for line in self.lines]
        self.examples = [Trials(problem, seed, self.evaluator) for problem in problems]
        self.random = Trials(SearchSpace(statement, fixed), seed, self.evaluator)
        self.random.only_where_defined = is_axiom
        self._partial = [trials for trials in self.examples if not trials.problem.is_closed]

    @property
    def size(self) -> int | None:
        """How many models there are, if nothing is left to chance."""
        return len(self.examples) + 1 if self.random.problem.is_closed else None

    def forget_records(self) -> None:
        """Call this before going back to earlier numbers."""
        for trials in (*self.examples, self.random):
            trials.best = -1.0

    def run(self, indices: Iterable[int], deadline: float, grace: float = 0.0) -> Iterator[Trial]:
        """Stops at the deadline. A counterexample may take `grace` seconds more to confirm."""
        self.evaluator.deadline = deadline
        for index in indices:
            if index < len(self.examples):
                trials = self.examples[index]
            elif self._partial and index % 8 == 4:
                trials = self._partial[index // 8 % len(self._partial)]
            else:
                trials = self.random
            trials.grace = grace
            trial = trials.run(index)
            if time.monotonic() > deadline and trial.result not in (Finding.HELD, Finding.BROKEN):
                return
            yield trial
            if time.monotonic() > deadline:
                return


@dataclass
class SurveyTotals:
    """Give it the trials in order of their numbers, and it is the same wherever they ran."""

    statement: Statement
    examples: Sequence[Example] = ()  # those that the first trials ran
    results: Counter[Finding] = field(default_factory=Counter)
    telling: int = 0
    degenerate: int = 0
    tightest: Trial | None = None
    points: list[tuple[float, float]] = field(default_factory=list)
    is_chance: bool = False
    methods: set[str] = field(default_factory=set)
    counterexample: Counterexample | None = None
    notes: list[str] = field(default_factory=list)
    _obstacles: Counter[tuple[Finding, int | None, str]] = field(default_factory=Counter)
    _seen: set[str] = field(default_factory=set)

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
            if trial.index < len(self.examples):
                line = self.examples[trial.index].place.line
                self.notes.append(f"the example on line {line} was no test: {self._why(*obstacle)}")

    def offer(self, found: Counterexample) -> None:
        if self.counterexample is None or found.status != "suspect":
            self.counterexample = found

    def _add_held(self, trial: Trial) -> None:
        if trial.identity is not None:
            if trial.identity in self._seen or len(self._seen) >= _MOST_REMEMBERED:
                return
            self._seen.add(trial.identity)
        self.telling += trial.informative
        self.degenerate += trial.degenerate
        if trial.informative and trial.sides is not None and trial.ratio is not None:
            if len(self.points) < _MOST_POINTS:
                self.points.append(trial.sides)
            if self.tightest is None or trial.ratio > (self.tightest.ratio or 0):
                self.tightest = replace(trial, identity=None)

    @property
    def models(self) -> int:
        return self.results.total()

    @property
    def informative(self) -> int:
        """Models with 0 on both sides count only for a claim that has nothing else."""
        return self.telling or (0 if self.results[Finding.DOUBTFUL] else self.degenerate)

    @property
    def is_settled(self) -> bool:
        return self.counterexample is not None and self.counterexample.status != "suspect"

    @property
    def status(self) -> str:
        if self.counterexample is not None:
            return self.counterexample.status
        return "held" if self.informative > 5 * self.results[Finding.DOUBTFUL] else "untested"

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
        count = self.results[Finding.DOUBTFUL]
        if not count:
            return ""
        why = self._commonest(Finding.DOUBTFUL)
        return f"{count:,} of the models seemed to break it, but none could be confirmed: {why}"

    @property
    def why_untested(self) -> str:
        if not self.models:
            return "no model could be evaluated in the time"
        if self.doubt:
            return self.doubt
        if self.results[Finding.HELD] and self.is_chance:
            return "the bound said nothing in these models: it allowed everything, or never failed"
        if self.results[Finding.HELD]:
            return "in every model a premise was false or a range was empty"
        stuck = (Finding.UNDECIDED, Finding.TOO_LARGE)
        if any(self.results[result] for result in stuck):
            return f"it cannot be decided: {self._commonest(*stuck)}"
        return self._commonest(Finding.UNMET)
