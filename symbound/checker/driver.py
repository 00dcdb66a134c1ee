"""Running the proofs that the ledger asks for, and saying what is wrong with those that fail."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from symbound.checker import parallel
from symbound.checker.cache import Cache
from symbound.checker.examination import Examination
from symbound.checker.explain import Advice, explain
from symbound.checker.ledger import Ledger, Record
from symbound.checker.steps import Gap, Stepper
from symbound.checker.suggest import citable, suggest
from symbound.checker.verdicts import Diagnostic, Verdict
from symbound.kernel import rules
from symbound.kernel import symbols as s
from symbound.kernel.sorts import KernelError
from symbound.support.budget import GaveUpError
from symbound.support.errors import InputError
from symbound.support.status import ESTABLISHED, Status
from symbound.syntax.entries import BrokenDependencyError, Entry
from symbound.syntax.modules import Loader
from symbound.syntax.parsing.proofs import Proof, Use
from symbound.syntax.printer import show
from symbound.syntax.statements import Assumption, Statement
from symbound.syntax.wording import Wording
from symbound.tactics.lemmas import MissingLemmaError
from symbound.terms.functions import FUNCTIONS
from symbound.terms.shapes import FALSE, conjuncts, is_scalar, symbols_in

Progress = Callable[[str, float, float], None]

_SECONDS_TO_REFUTE = 1.5
_STEPS_SEARCHED = 5  # for a counterexample, of the failed steps of one proof
_STEPS_SUGGESTED = 3  # and for facts that prove them
_ANALYTIC = {s.POW, s.PI, *(f.symbol for f in FUNCTIONS.values() if not f.is_algebraic)}


class Checker(Ledger):
    def __init__(
        self, loader: Loader | None = None, cache: bool = True, progress: Progress | None = None
    ) -> None:
        super().__init__(loader or Loader(), Cache(enabled=cache))
        self._progress = progress
        self._derived: dict[Entry, tuple[Statement, Proof] | Diagnostic] = {}
        self.allowed: set[str] | None = None  # the library results that proofs may cite, if not all
        self.explains = True  # whether a failure is told step by step
        self.refutes = True  # whether a statement whose proof failed is searched for a witness
        self.bad_input: list[InputError] = []  # met in proofs, if the loader keeps going

    def prepare(self, entries: Sequence[Entry]) -> None:
        """Check those that are not cached on all cores, ahead of being asked for their verdicts."""
        pending = [entry for entry in entries if entry.kind != "derive" and self.needs_proof(entry)]

        def task(index: int) -> Record | None:
            self._progress = None
            outcome = self.examine(pending[index], explains=False)
            return None if isinstance(outcome, Verdict) else self.summary(pending[index], outcome)

        for index, summary in parallel.share(task, len(pending)):
            self.record(pending[index], summary)
            if self._progress:
                self._progress(pending[index].name, index, len(pending))

    def statement(self, entry: Entry) -> Statement:
        """A result's statement. That of a `derive` block which found no bound claims `true`."""
        if entry.kind != "derive":
            return entry.statement
        derived = self.derivation(entry)
        if isinstance(derived, Diagnostic):
            return Statement((), (), (), s.TRUE(), entry.place)
        return derived[0]

    def derivation(self, entry: Entry) -> tuple[Statement, Proof] | Diagnostic:
        if entry not in self._derived:
            from symbound.checker.derivations import derive

            try:
                self._derived[entry] = derive(self, entry)
            except InputError as error:
                self._derived[entry] = self._noted(entry, [error])[0]
        return self._derived[entry]

    def examine(self, entry: Entry, *, explains: bool = True) -> Examination | Verdict:
        if self._progress:
            self._progress(entry.name, entry.position, len(entry.module.entries))
        subject = self.derivation(entry) if entry.kind == "derive" else _subject(entry)
        if isinstance(subject, Diagnostic):
            return Verdict(Status.FAILED, (subject,))
        statement, proof = subject
        background = self.background(entry.module, entry.position)
        try:
            examination = Examination(background, statement, entry.scope)
            is_hasty = _heeds_no_integrability(entry) and examination.start_finite_if_in_doubt()
            self._run(entry, examination, proof)
            if is_hasty and examination.might_do_without_mark:
                examination = Examination(background, statement, entry.scope)
                self._run(entry, examination, proof)
            if entry.kind == "define":
                explains = False
            elif _is_vacuous(examination):
                status, message = examination.contradiction()
                return Verdict(status, (Diagnostic(entry.place, message),))
            if not examination.gaps:
                return examination
        except InputError as error:
            errors = examination.stepper.bad_input or [error]
            return Verdict(Status.FAILED, self._noted(entry, errors))
        except (KernelError, GaveUpError, MissingLemmaError, RecursionError) as error:
            return self._failed(statement, [Diagnostic(entry.place, f"gave up: {error}")])
        if not (explains and self.explains):
            return Verdict(Status.FAILED)
        gaps = list({(gap.place, gap.summary): gap for gap in reversed(examination.gaps)}.values())
        whole = self._failed(statement, [])
        advise = partial(self._advice, entry, examination.stepper)
        problems = [
            explain(
                gap,
                search=k < _STEPS_SEARCHED and not (whole.witness and gap.goal is statement.claim),
                written=entry.block,
                advise=advise if k < _STEPS_SUGGESTED else None,
            )
            for k, gap in enumerate(reversed(gaps))
        ]
        wording = Wording(entry.scope, entry.block, statement.claim, statement.place)
        problems += [replace(each, message=wording.quoted(each.message)) for each in whole.errors]
        return replace(whole, errors=tuple(problems))

    def _run(self, entry: Entry, examination: Examination, proof: Proof) -> None:
        if entry.kind == "define":
            examination.accept(rules.reflexivity(examination.statement.claim.args[0]))
        else:
            examination.run_proof(proof)
        if entry.kind == "derive" and (mark := _mark_of_expectation(self, entry)):
            examination.restrict(mark)
        examination.check_definedness()

    def _failed(self, statement: Statement, problems: list[Diagnostic]) -> Verdict:
        if self.refutes:
            return refuted_or_failed(statement, problems)
        return Verdict(Status.FAILED, tuple(problems))

    def _advice(self, entry: Entry, stepper: Stepper, gap: Gap) -> Advice | None:
        results = citable(self, entry.module, entry.position)
        gap.state.context.session.is_finite = True  # so that each fact is searched with just once
        found = suggest(stepper, gap.state, gap.goal, results, gap.cited, is_usable=self._may_offer)
        if found is None:
            return None
        kept = map(_as_written, stepper.written.get(gap.cited, ()) if found.keeps_cited else ())
        by = f"by {', '.join([*kept, *(fact.name for fact in found.facts)])}"
        imported = entry.module.closure()
        is_far = any(fact.entry and fact.entry.module not in imported for fact in found.facts)
        return by, f"it follows `{by}`" + (", after `import learning`" if is_far else "")

    def _may_offer(self, entry: Entry) -> bool:
        if entry.module.is_shipped:
            return self.allowed is None or entry.name in self.allowed
        try:
            return self.verdict(entry).status in ESTABLISHED
        except InputError:  # in a proof that nobody asked about
            return False

    def _noted(self, entry: Entry, errors: Sequence[InputError]) -> tuple[Diagnostic, ...]:
        """Bad input in one block is raised, unless the other blocks are still to be checked."""
        if not self.loader.keeps_going:
            raise errors[0]
        self.bad_input += [e for e in errors if not isinstance(e, BrokenDependencyError)]
        return tuple(dict.fromkeys(Diagnostic(e.place or entry.place, e.message) for e in errors))


def _heeds_no_integrability(entry: Entry) -> bool:
    return not (entry.module.is_shipped or entry.kind == "define" or "integrable" in entry.source)


def _mark_of_expectation(checker: Checker, entry: Entry) -> str | None:
    from symbound.checker.derivations import proposals

    found = proposals(checker, entry)
    return None if isinstance(found, Diagnostic) else found[0].mark


def _as_written(use: Use) -> str:
    settings = ", ".join(f"{name} := {show(value)}" for name, value in use.settings)
    return f"{use.name}({settings})" if settings else use.name


def _subject(entry: Entry) -> tuple[Statement, Proof]:
    if entry.kind != "define":
        return entry.statement, entry.proof
    symbol, params = entry.symbol, entry.params
    assert symbol.body is not None
    requires = conjuncts(symbol.domain(*params)) if symbol.domain else ()
    assumptions = tuple(Assumption(claim, entry.place) for claim in requires)
    body = symbol.body(*params)
    return Statement((), params, assumptions, s.EQ(body, body), entry.place), ()


def _is_vacuous(examination: Examination) -> bool:
    if examination.is_vacuous():
        return True
    statement = examination.statement
    terms = [assumption.term for assumption in statement.assumptions]
    if not any(is_scalar(t) and symbols_in(t) & _ANALYTIC for t in terms):
        return False
    from symbound.models.refute import refute

    has_model = refute(replace(statement, claim=FALSE), seconds=0.5, models=40)
    return not has_model and examination.is_vacuous(thorough=True)


def refuted_or_failed(statement: Statement, problems: list[Diagnostic]) -> Verdict:
    from symbound.models.refute import refute

    found = refute(statement, seconds=_SECONDS_TO_REFUTE)
    if found is None:
        return Verdict(Status.FAILED, tuple(problems))
    fault = "false" if found.status == Status.REFUTED else "undefined"
    problem = Diagnostic(statement.place, f"the statement is {fault}: {found.message}")
    return Verdict(found.status, (*problems, problem), found.witness)
