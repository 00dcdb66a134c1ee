"""Hunting for a counterexample and searching for a proof, in turns, against one clock."""

import sys
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from symbound.checker.claims.suggestions import suggest
from symbound.kernel.terms import Term
from symbound.models import scalar
from symbound.models.counterexample import Counterexample
from symbound.models.scalar import Hunter
from symbound.support.budget import Budget
from symbound.support.status import Status
from symbound.syntax.statements import Statement

if TYPE_CHECKING:
    from symbound.checker.claims.attempts import Attempt, ClaimProver

# Each turn gets a share of the time-out, but no more than so many seconds.
_FIRST_HUNT = (0.1, 0.05)
_FIRST_PROOF = (0.12, 0.5)
_SECOND_HUNT = (0.1, 1.0)
_TIES = (0.1, 0.5)
_POLISH = (0.25, 1.0)
_SUGGESTION = (0.3, 1.5)
_LAST_PROOF = 0.85  # of the time that is left; the hunt has the rest
_RESERVE = (0.04, 0.1)  # for steps that end late, and for writing the answer


@dataclass(frozen=True)
class Outcome:
    status: Status
    message: str = ""
    counterexample: Counterexample | None = None
    steps: tuple[str, ...] = ()
    suggestion: str | None = None
    mark: str | None = None  # why it is proved only for finite support, if that is so


class Prover:
    """The kernel's prover, which loads the library when it is first needed."""

    @cached_property
    def _prover(self) -> "ClaimProver":
        from symbound.checker.claims.attempts import ClaimProver
        from symbound.checker.driver import Checker

        return ClaimProver(Checker())

    def decide(self, statement: Statement, timeout: float) -> Outcome:
        return _Decision(self, statement, timeout).run()


class _Decision:
    def __init__(self, prover: Prover, statement: Statement, timeout: float) -> None:
        self.prover, self.statement, self.timeout = prover, statement, timeout
        self.budget = Budget(seconds=timeout - min(_RESERVE[0] * timeout, _RESERVE[1]))
        self.left = self.budget.seconds_left
        self.hunter = Hunter(statement) if scalar.is_scalar(statement) else None
        self.hunts = 0
        self.ties_tried: set[Term] = set()

    def turn(self, share: float, most: float) -> float:
        return min(share * self.timeout, most, self.left())

    def attempt(self, statement: Statement, seconds: float) -> "Attempt":
        with self.budget.paused():  # loading the library is not on the clock
            prover = self.prover._prover
        return prover.attempt(statement, seconds)

    def run(self) -> Outcome:
        if found := self.hunt(self.turn(*_FIRST_HUNT)):
            return found
        attempt = self.attempt(self.statement, self.turn(*_FIRST_PROOF))
        if attempt.status is Status.UNKNOWN:
            if found := self.hunt(self.turn(*_SECOND_HUNT)):
                return found
            if attempt.timed_out and _LAST_PROOF * self.left() > self.turn(*_FIRST_PROOF):
                attempt = self.attempt(self.statement, _LAST_PROOF * self.left())
        if attempt.status is not Status.UNKNOWN:
            return Outcome(
                attempt.status, attempt.message, steps=tuple(attempt.steps), mark=attempt.mark
            )
        return self.hunt(self.left()) or Outcome(Status.UNKNOWN, attempt.message)

    def hunt(self, seconds: float) -> Outcome | None:
        self.hunts += 1
        hunter, statement = self.hunter, self.statement
        if hunter is None:
            return self.hunt_models(seconds)
        # The general search knows more about sums and expectations, but it starts slowly.
        shared = self.hunts > 1 and scalar.has_binders(statement)
        if hunter.search(seconds / 2 if shared else seconds):
            hunter.finish(self.turn(*_POLISH))
        if hunter.best or self.hunts > 1:
            self.settle_ties(hunter)
        if (witness := hunter.best) is None:
            return self.hunt_models(min(seconds / 2, self.left())) if shared else None
        found = scalar.explain(statement, witness)
        advice = suggest(statement, witness, self.attempt, self.turn(*_SUGGESTION))
        return Outcome(found.status, counterexample=found, suggestion=advice)

    def hunt_models(self, seconds: float) -> Outcome | None:
        from symbound.models.refute import refute

        # Given a number of models, it does not repeat the hunter's work.
        found = refute(self.statement, seconds=seconds, seed=self.hunts - 1, models=sys.maxsize)
        return Outcome(found.status, counterexample=found) if found else None

    def settle_ties(self, hunter: Hunter) -> None:
        """No precision shows that exp(-1) < 1/e is false, but the kernel can prove it so."""
        for tie in hunter.ties:
            outranks = hunter.best is None or (tie.witness.hole and not hunter.best.hole)
            if outranks and tie.condition not in self.ties_tried and self.left():
                self.ties_tried.add(tie.condition)
                closed = replace(self.statement, variables=(), assumptions=(), claim=tie.condition)
                if self.attempt(closed, self.turn(*_TIES)).status is Status.PROVED:
                    hunter.accept(tie.witness)
