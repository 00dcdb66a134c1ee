"""The goal and the facts at a place in a proof. The proof is only read: no step is searched."""

from dataclasses import dataclass, field
from typing import Any

from symbound.checker.examination import Examination
from symbound.checker.ledger import Ledger
from symbound.checker.proof_runner import Block
from symbound.checker.state import Cited, State
from symbound.checker.steps import MOST_STEPS, Stepper
from symbound.kernel.sorts import KernelError
from symbound.kernel.terms import Term
from symbound.support.budget import GaveUpError
from symbound.support.errors import InputError, Place
from symbound.syntax.entries import Entry
from symbound.syntax.parsing import proofs, tree
from symbound.syntax.wording import Wording
from symbound.tactics.lemmas import MissingLemmaError
from symbound.tactics.prover import Failure
from symbound.tactics.step import Trace

Position = tuple[int, float]  # a line and a column
_OPENERS = (proofs.Take, proofs.TakeWitness, proofs.Suppose, proofs.Let)


@dataclass(frozen=True)
class KnownFact:
    label: str | None
    claim: str


@dataclass(frozen=True)
class GoalView:
    facts: list[KnownFact]
    goal: str

    def __str__(self) -> str:
        facts = (f"have {f'{f.label}: ' if f.label else ''}{f.claim}" for f in self.facts)
        return "\n".join([*facts, f"show {self.goal}"])


@dataclass
class _GoalNotes(Stepper):
    """Takes every step on trust. A position has several notes if `cases` passes it repeatedly."""

    notes: dict[Position, list[tuple[State, Term]]] = field(default_factory=dict)
    ended_by: dict[Position, proofs.Step] = field(default_factory=dict)

    def attempt(self, state: State, goal: Term, cited: Cited, **limits: Any) -> Failure:
        return Failure(Trace(), None)

    def reach(self, place: Place, state: State, goal: Term) -> None:
        self.attempts += 1
        state.context.session.budget.is_late()  # notices a cancellation
        if self.attempts > MOST_STEPS:
            raise GaveUpError(f"a proof may have at most {MOST_STEPS} steps, counting each case")
        self.notes.setdefault(_position(place), []).append((state, goal))

    def leave(self, step: proofs.Step, state: State, goal: Term) -> None:
        if isinstance(step, _OPENERS):
            self.reach(step.place, state, goal)
        if isinstance(step, proofs.Calc):
            self.notes[_position(step.place)] = self.notes[_position(step.links[0].place)]
        below = (_last_line(step) + 1, 0)
        if self.ended_by.get(below) is not step:  # an outer step ends here too
            self.ended_by[below], self.notes[below] = step, []
        self.notes[below].append((state, goal))


def goals_at(ledger: Ledger, entry: Entry, at: Position) -> list[GoalView]:
    """What the step at a position has to show; after `take`, `assume` or `let`, and below a step,
    what then remains. Raises the bad input or the misfit that keeps the proof from getting there.
    """
    statement, stepper = entry.statement, _GoalNotes(ledger.fact)
    background = ledger.background(entry.module, entry.position)
    start = Examination(background, statement, entry.scope).state
    stop = None
    try:
        Block(stepper, start, statement.claim, statement.place).run(entry.proof)
    except InputError as error:
        stop = error
    except (GaveUpError, KernelError, MissingLemmaError, RecursionError) as error:
        stop = InputError(f"gave up: {error}", entry.place)

    steps = [p for p in proofs.parts_of(entry.proof) if isinstance(p, proofs.Step | proofs.Link)]
    begun = [step for step in steps if _position(step.place) <= at]
    passed = [_position(statement.place), *(p for p in stepper.notes if p <= at)]
    nearest = max([*passed, *(_position(step.place) for step in begun)])
    notes = stepper.notes.get(nearest)
    if notes is None:
        misfits = [
            gap for gap in stepper.gaps if not gap.failure and _position(gap.place) <= nearest
        ]
        inductions = [step for step in begun if isinstance(step, proofs.Induction)]
        if not stop and isinstance(begun[-1], proofs.Case) and inductions:
            notes = stepper.notes.get(_position(inductions[-1].place))
        elif stop or misfits:
            raise stop or InputError(misfits[-1].summary, misfits[-1].place)
    place = Place(entry.place.file, at[0])
    return [_view(entry, *note, place) for note in notes or stepper.notes[max(passed)]]


def _view(entry: Entry, state: State, goal: Term, place: Place) -> GoalView:
    text = Wording(state.scope, entry.block, goal, place).text
    labels = {fact.theorem.claim: name for name, fact in state.labels.items()}
    claims = dict.fromkeys(fact.claim for fact in state.facts)
    return GoalView([KnownFact(labels.get(claim), text(claim)) for claim in claims], text(goal))


def _position(place: Place) -> Position:
    return place.line, place.column


def _last_line(step: proofs.Step) -> int:
    parts = list(proofs.parts_of(step))
    nodes = tree.walk(*(part for part in parts if isinstance(part, tree.Node)))
    placed = (part for part in parts if isinstance(part, proofs.Placed))
    return max([*(node.place.line for node in nodes), *(part.place.line for part in placed)])
