"""Deciding any one step of a document, from the cache if it is there."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from functools import cached_property
from hashlib import sha256

from symbound.checker.cache import Cache, News
from symbound.checker.proofreading.faults.fixes import Misprint
from symbound.checker.proofreading.faults.plausibility import Vicinity, has_excuse
from symbound.checker.proofreading.faults.slips import SlipSearch
from symbound.checker.proofreading.judging import StepFinding, StepJudge
from symbound.checker.proofreading.step_prover import StepProver
from symbound.kernel.sorts import KernelError
from symbound.readers.tex.documents.rows import spelling_of
from symbound.readers.tex.documents.step_claims import DocumentStep
from symbound.readers.tex.notation.marks import free_names
from symbound.support.budget import Budget
from symbound.support.errors import InputError
from symbound.support.status import StepStatus
from symbound.syntax.parsing import tree


class Proofreader:
    """Call it with the position of a step, for the finding and what the cache is to keep of it.

    Its arguments are plain data, so that a worker which is no fork can make its own.
    """

    def __init__(
        self,
        steps: Sequence[DocumentStep],
        texts: Mapping[str, str],
        seconds: float,
        uses_cache: bool,
        misprints: Mapping[int, Misprint] | None = None,
    ) -> None:
        self._misprints = misprints or {}
        self._steps, self._seconds, self._prover = steps, seconds, StepProver()
        self._lines = {file: text.split("\n") for file, text in texts.items()}
        self.cache = Cache(enabled=uses_cache)

    def __call__(self, index: int) -> tuple[StepFinding, News]:
        step = self._steps[index]
        try:
            return self._decided(index)
        except InputError as error:
            if step.is_definition:  # of a set, say: it needs no translation, as nothing is claimed
                return StepFinding(StepStatus.DEFINITION, spelling_of(step.written)), []
            return StepFinding(StepStatus.UNREAD, message=error.message), []
        except (RecursionError, LookupError, KernelError):  # one odd step must not cost the file
            return StepFinding(StepStatus.UNREAD, message="this could not be analysed"), []

    def _vicinity(self, index: int) -> Vicinity:
        step, later = self._steps[index], self._steps[index + 1 : index + 2]
        before = self._steps[index - 1] if index else None
        before = before if before and before.written.right is step.written.left else None
        after = next((each for each in later if each.written.left is step.written.right), None)
        known = {name for fact in step.facts for name in fact.names} | set(step.declared.words)
        strays = [name for name in _names_in(step) - known if self._uses[name] == 1]
        place = step.written.relation.place
        return Vicinity(
            before, after, frozenset(strays), has_excuse(self._lines[place.file], place.line)
        )

    @cached_property
    def _uses(self) -> Counter[str]:
        """On how many sides of the document's steps each name stands."""
        sides = {
            id(written): side
            for step in self._steps
            if isinstance(step.claim, tree.Chain)
            for written, side in zip(
                (step.written.left, step.written.right), step.claim.operands, strict=True
            )
        }
        return Counter(name for side in sides.values() for name in free_names(side))

    def _decided(self, index: int) -> tuple[StepFinding, News]:
        step, seconds = self._steps[index], self._seconds
        file, judge = step.written.relation.place.file, StepJudge(step)
        earlier = [fact.step for fact in judge.offered() if fact.step is not None]
        places = [token.place for token in (*step.written.left, *step.written.right)]
        rows = sorted({place.line for place in places if place.file == file})
        source = [self._lines[file][row - 1] for row in rows]
        page = f"proofread {os.path.abspath(file)} {self._prover.digest}"
        vicinity = self._vicinity(index)
        rows_around = [step and spelling_of(step.written) for step in vicinity[:2]]
        text = f"{seconds} {source} {judge.fingerprint()} {rows_around} {sorted(vicinity.strays)}"
        misprint = self._misprints.get(index)
        key = sha256(
            f"{text} {misprint} {vicinity.is_excused}".encode(errors="replace")
        ).hexdigest()
        if saved := self.cache.get(page, key):
            # The numbers of earlier steps change as the text does.
            rests_on = [earlier[k] for k in saved["rests_on"]]
            status = StepStatus(saved["status"])
            return StepFinding(**saved | {"status": status, "rests_on": rests_on}), []
        clock = Budget(seconds=seconds)
        finding = judge.finding(self._prover, seconds)
        if finding.status is StepStatus.NEEDS:

            def search(judge: StepJudge) -> SlipSearch:
                return SlipSearch(judge, vicinity, self._prover, self._lines[file])

            finding = (
                (misprint and search(judge).misprinted(misprint, seconds / 2))
                or judge.by_calculus(self._prover, lambda each: search(each).finding(seconds / 2))
                or search(judge).finding(seconds / 2)
                or finding
            )
        if finding.status is StepStatus.NEEDS and clock.was_starved():
            return finding, []  # a quieter machine may do better
        portable = replace(finding, rests_on=[earlier.index(k) for k in finding.rests_on])
        return finding, [(page, key, asdict(portable))]


def _names_in(step: DocumentStep) -> set[str]:
    return set() if isinstance(step.claim, InputError) else free_names(step.claim)
