"""Checking one statement: its proof, its definedness, and that its assumptions can hold."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace

from symbound.checker import obligations
from symbound.checker.obligations import IsTotal, Obligation
from symbound.checker.proof_runner import Block
from symbound.checker.state import Cited, State
from symbound.checker.steps import Gap, Stepper
from symbound.kernel import symbols as s
from symbound.kernel.rules import Theorem
from symbound.kernel.sorts import KernelError
from symbound.kernel.terms import Term
from symbound.support.budget import Budget
from symbound.support.errors import InputError, Place
from symbound.syntax.entries import Entry, Scope
from symbound.syntax.parsing.proofs import Proof
from symbound.syntax.printer import show
from symbound.syntax.statements import Statement
from symbound.tactics import logic, prover
from symbound.tactics.citations import Citation
from symbound.tactics.clauses import Fact
from symbound.tactics.lemmas import Lemmas
from symbound.tactics.prover import Failure
from symbound.terms.shapes import FALSE, fresh_argument


@dataclass(frozen=True)
class Background:
    """What a statement may draw on."""

    lemmas: Lemmas
    fact_of: Callable[[Entry], Fact]
    definedness_of: Callable[[Entry], Fact | None]  # that a result's own statement is defined
    is_total: IsTotal
    is_proved: Callable[[Hashable], bool]
    is_draft: bool  # a user's file may well be wrong, so more is spent on finding that out


@dataclass
class Examination:
    """`gaps` and `origins` grow as the parts are run. With no gap, all of them were accepted."""

    background: Background
    statement: Statement
    scope: Scope
    budget: Budget = field(default_factory=Budget)
    origins: set[Hashable] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.stepper = Stepper(self.background.fact_of, self.background.is_draft)
        root = prover.start(self.background.lemmas, self.budget)
        self._states = [State(root, root, self.scope)]
        for assumption in self.statement.assumptions:
            self._states.append(self._states[-1].assume(assumption.term, assumption.label))
        self.state = self._states[-1]
        self._conclusions: list[Theorem] = []
        self._is_defined = False
        self._block = Block(self.stepper, self.state, self.statement.claim, self.statement.place)

    @property
    def gaps(self) -> list[Gap]:
        return self.stepper.gaps

    def run_proof(self, proof: Proof) -> None:
        """Raises the proof's first piece of bad input. `stepper.bad_input` then has them all."""
        try:
            theorem = self._block.run(proof)
        except InputError as error:
            self.stepper.bad_input.append(error)
        if self.stepper.bad_input:
            raise self.stepper.bad_input[0]
        if not self.gaps:
            self.accept(theorem)

    def accept(self, theorem: Theorem) -> None:
        """Take a theorem as the proof of the claim, if that is what it is."""
        statement = self.statement
        closed = logic.discharge_all([a.term for a in statement.assumptions], theorem)
        closed = logic.generalise_all(statement.variables, closed)
        if closed.hypotheses or closed.claim is not statement.formula:
            raise KernelError("the proof is of another statement")
        self.origins |= closed.origins
        self._conclusions.append(theorem)

    def check_definedness(self, *, every_gap: bool = True) -> None:
        for available, place, obligation in obligations.of_statement(
            self.statement, self.background.is_total
        ):
            self._discharge(self._states[available], obligation, place)
            if self.gaps and not every_gap:
                return
        self._is_defined = not self.gaps

    def used(self) -> list[Entry]:
        """The results under the statement. Raises unless it was both proved and shown defined."""
        used = [origin for origin in self.origins if isinstance(origin, Entry)]
        if (
            self.gaps
            or len(used) < len(self.origins)
            or not (self._conclusions and self._is_defined)
        ):
            raise KernelError("the statement was not established")
        return sorted(used, key=lambda entry: entry.name)

    def is_vacuous(self, *, thorough: bool = False) -> bool:
        """Whether the assumptions can be shown to contradict each other."""
        if all(assumption.implicit for assumption in self.statement.assumptions):
            return False
        informed = self._with_proved_facts(self.state)
        known = [*informed.context.knowledge.ground, *self._conclusions]
        outcome: Theorem | Failure | None = informed.context.decide(FALSE, known)
        if outcome:  # only now is it worth judging all that the facts rest on
            known = [fact for fact in known if all(map(self.background.is_proved, fact.origins))]
            outcome = informed.context.decide(FALSE, known)
        citations = self._block.closing.citations
        if outcome is None and thorough:
            outcome = self.stepper.attempt(informed, FALSE, Cited(citations), fuel=200)
        elif outcome is None and self.background.is_draft:
            outcome = prover.contradiction(informed.context, citations)
        elif outcome is None:
            outcome = prover.contradiction(self.state.context)
        return (
            isinstance(outcome, Theorem)
            and outcome.claim is FALSE
            and outcome.hypotheses <= set(self.state.assumed)
            and all(map(self.background.is_proved, outcome.origins))
        )

    def _discharge(self, state: State, obligation: Obligation, place: Place) -> None:
        informed = self._with_proved_facts(state)
        outcome: Theorem | Failure | None = informed.context.side(obligation.everywhere)
        goals = dict.fromkeys([obligation.everywhere, obligation.almost_surely])
        for goal in goals:
            if not isinstance(outcome, Theorem):
                outcome = self.stepper.attempt(informed, goal, self._cited_with_definedness())
        if not isinstance(outcome, Theorem):
            self.stepper.skip(Gap(place, _undefined(obligation), state, obligation.almost_surely))
        elif outcome.claim in goals and outcome.hypotheses <= set(state.assumed):
            self.origins |= outcome.origins
        else:
            raise KernelError("what was shown is not that the statement is defined")

    def _with_proved_facts(self, state: State) -> State:
        """With each `have` of the proof that rests on these assumptions alone."""
        if state.assumed == self._block.state.assumed:
            return self._block.state
        allowed, known = set(state.assumed), set(state.facts)
        for fact in self._block.state.facts:
            if fact not in known and fact.hypotheses <= allowed:
                state = state.know(fact)
        return state

    def _cited_with_definedness(self) -> Cited:
        """The results that the proof cites, and that their own statements are defined."""
        cited = self._block.closing
        citations = [c for c in cited.citations if not c.opened.theorem.hypotheses]
        for entry in self.stepper.results:
            facts = [self.background.definedness_of(entry)]
            if entry not in cited.results:
                facts.append(self.background.fact_of(entry))
            citations += [Citation(f.opened(), self.scope.locals) for f in facts if f]
        return replace(cited, citations=tuple(citations))


def _undefined(obligation: Obligation) -> str:
    subterm, need = obligation.subterm, f"`{show(obligation.condition)}`"
    if subterm.symbol in (s.SUP, s.INF):
        predicate = obligation.condition.args[0]
        is_bound = predicate(fresh_argument(predicate)).symbol is not s.IN
        side = "above" if subterm.symbol is s.SUP else "below"
        members = f"`{show(subterm.args[0])}` to be non-empty"
        need = f"its body to be bounded {side}" if is_bound else members
    return f"could not show that `{show(subterm)}` is defined, which needs {need}"


def definedness(statement: Statement, is_total: IsTotal) -> Term:
    """The closed formula that `check_definedness` establishes for the claim."""
    parts = [o.almost_surely for o in obligations.of_term(statement.claim, is_total)]
    return replace(statement, claim=s.conjunction(parts)).formula
