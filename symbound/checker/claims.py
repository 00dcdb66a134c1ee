"""Proving a statement that has no written proof, for `symbound prove`."""

import time
from dataclasses import dataclass, field

from symbound.checker.driver import Checker
from symbound.checker.explain import explain
from symbound.checker.statements import Examination
from symbound.kernel.sorts import KernelError
from symbound.syntax.entries import Entry
from symbound.syntax.printer import show
from symbound.syntax.scope import Scope
from symbound.syntax.statements import Statement
from symbound.tactics.context import GaveUpError


@dataclass(frozen=True)
class Attempt:
    status: str  # proved, vacuous or unknown
    message: str = ""
    steps: list[str] = field(default_factory=list)


class ClaimProver:
    def __init__(self, checker: Checker) -> None:
        self._checker = checker
        self._surroundings = checker.surroundings(checker.loader.library())
        checker.cache.save()

    def attempt(self, statement: Statement, seconds: float) -> Attempt:
        """The time is for the search. Judging the lemmas that it used comes on top, once."""
        scope = Scope(locals={x.name: x for x in statement.variables})
        deadline = time.monotonic() + seconds
        try:
            examination = Examination(self._surroundings, statement, scope, deadline)
            if examination.is_vacuous():
                return Attempt("vacuous", "the assumptions contradict each other")
            examination.check_definedness()
            if not examination.gaps:
                examination.run_proof(())
        except (GaveUpError, KernelError, RecursionError) as error:
            return Attempt("unknown", str(error))
        if examination.gaps:
            return Attempt("unknown", explain(examination.gaps[0], search=False).message)
        used = sorted(
            (o for o in examination.origins if isinstance(o, Entry)), key=lambda e: e.name
        )
        for entry in used:
            if self._checker.verdict(entry).status not in ("proved", "axiom"):
                return Attempt("unknown", f"the proof rests on `{entry.name}`, which is not proved")
        return Attempt("proved", steps=[f"{e.name}: {show(e.statement.claim)}" for e in used])
