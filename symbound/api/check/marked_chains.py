"""Checking the marked chains of a LaTeX document, one step at a time.

The scalar reader has the first turn. What it skips goes to the reader of the wider notation.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from symbound.api.check.report import CheckResult, Error
from symbound.api.prove import DEFAULT_TIMEOUT, prove
from symbound.checker.proofreading.judging import StepJudge
from symbound.checker.proofreading.marked_witness import (
    counterexample,
    unheeded_facts,
    unheeded_words,
)
from symbound.checker.proofreading.step_prover import StepProver
from symbound.readers.tex.chains import ChainStep, steps
from symbound.readers.tex.displays import MarkedDisplay, displays_among
from symbound.readers.tex.documents.marked import MarkedStep, marked_steps
from symbound.readers.tex.documents.narrative.narration import Narrative
from symbound.readers.tex.documents.project import TexProject
from symbound.support.errors import InputError, Place
from symbound.support.status import Status
from symbound.syntax.printer import show

_prover = cache(StepProver)
_Readings = tuple[Place, ChainStep | None, MarkedStep | None]  # one step, by either reader or both


def check_tex(path: Path) -> tuple[list[CheckResult], list[str]]:
    """A result for each step, named by its line, and a sentence for each thing that was skipped."""
    file = str(path)
    results: list[CheckResult] = []
    skipped: list[str] = []
    for place, outcome in _outcomes(path):
        line = place.line
        if isinstance(outcome, CheckResult):
            earlier = sum(result.name.partition(",")[0] == f"line {line}" for result in results)
            name = f"line {line}, step {earlier + 1}" if earlier else f"line {line}"
            results.append(replace(outcome, name=name))
        else:
            cause = outcome.place
            is_elsewhere = cause and cause.file == file and cause.line != line
            where = f"on line {cause.line}, " if cause and is_elsewhere else ""
            skipped.append(f"{file}:{line}: {where}{_without_options(outcome.message)}")
    return results, skipped


def _outcomes(path: Path) -> Iterator[tuple[Place, CheckResult | InputError]]:
    def fail(error: InputError) -> None:
        if error.place is None or error.place.file == str(path):
            raise error

    narrative, last = Narrative(), list[_Readings]()
    for display in displays_among(TexProject(path).tokens, fail):
        afterword = narrative.read_prose(display.prose, display.macros)
        for place, scalar, wide in last:  # only now has the sentence of their display ended
            yield place, _outcome(partial(_best, scalar, wide and wide.heeding(afterword)))
        last = []
        if display.place.file != str(path):
            continue
        if not display.kind:
            yield display.place, InputError("no display follows this comment")
        elif not display.markers:
            reason = f"this `{display.kind}` has no `% symbound: assume` comment"
            yield display.place, InputError(reason)
        else:
            last = _readings(display, narrative)


def _readings(display: MarkedDisplay, narrative: Narrative) -> list[_Readings]:
    scalar: Sequence[ChainStep] = ()
    wide: Sequence[MarkedStep] = ()
    try:
        scalar = steps(display)
    except InputError as error:
        try:
            wide = marked_steps(display, narrative)
        except InputError:
            raise error from None
    else:
        with suppress(InputError):
            wide = marked_steps(display, narrative)
    unmatched = list(scalar)
    found: list[_Readings] = []
    for step in wide:
        place = step.step.written.relation.place
        twin = next((each for each in unmatched if _spot(each.place) == _spot(place)), None)
        unmatched = [each for each in unmatched if each is not twin]
        found.append((place, twin, step))
    for each in unmatched:
        if not (wide and isinstance(each.reading, InputError) and len(scalar) == 1):
            found.append((each.place, each, None))
    return sorted(found, key=lambda each: _spot(each[0]))


def _spot(place: Place) -> tuple[int, int]:
    return place.line, place.column


def _outcome(decide: partial[CheckResult]) -> CheckResult | InputError:
    try:
        return decide()
    except InputError as error:
        return error


def _best(scalar: ChainStep | None, wide: MarkedStep | None) -> CheckResult:
    """The scalar reader's result, unless the text shows that the step is not about numbers."""
    if wide is None:
        assert scalar is not None
        return _scalar_result(scalar)
    wide.refuse_hidden_indices()
    first = _outcome(partial(_scalar_result, scalar)) if scalar else None
    if isinstance(first, CheckResult):
        names = wide.readable_as()
        may_be_misread = "iterate" in names or "vector" in names or wide.has_earlier_rows
        # Only the wider reader takes it that the authors' integrals and series exist.
        is_open = first.status not in (Status.PROVED, Status.REFUTED)
        may_be_misread |= is_open and bool(re.search(r"integral\[|infinity]", first.reading or ""))
        is_real = names.isdisjoint(("matrix", "complex"))
        if is_real and (first.status is Status.PROVED or not may_be_misread):
            return _heeding_prose(first, wide)
    return _heeding_prose(_wide_result(wide), wide)


def _heeding_prose(result: CheckResult, step: MarkedStep) -> CheckResult:
    """A step is not refuted by values that the prose around it rules out."""
    if result.status is not Status.REFUTED:
        return result
    if not (advice := unheeded_words(step) or unheeded_facts(step, _prover(), DEFAULT_TIMEOUT / 4)):
        return result
    message = f"it is not decided: {advice}\nWithout that, it fails {result.errors[0].message}"
    errors = [replace(result.errors[0], message=message)]
    return replace(result, status=Status.FAILED, errors=errors, witness=None)


def _without_options(message: str) -> str:
    return re.sub(r"`--int (\S+)`", r"`% symbound: assume \1 \\in \\mathbb{N}`", message)


def _scalar_result(step: ChainStep) -> CheckResult:
    reading = step.reading
    if isinstance(reading, InputError):
        raise reading
    verdict = prove(show(reading.claim), [show(each) for each in reading.given], ints=reading.ints)
    if step.has_conditions and not verdict:
        raise InputError("it may need a condition that is written among the steps")
    status = Status.FAILED if verdict.status is Status.UNKNOWN else verdict.status
    return _result(
        status, step.place, verdict.claim, verdict.given, verdict.message, verdict.witness
    )


def _wide_result(marked: MarkedStep) -> CheckResult:
    step, place = marked.step, marked.step.written.relation.place
    if step.is_definition:
        raise InputError("it is a definition")
    judge = StepJudge(step, is_marked=True)
    if proof := judge.proof(_prover(), DEFAULT_TIMEOUT / 2):
        result = _result(Status.PROVED, place, proof.reading, proof.assuming)
        return replace(result, finite_support=bool(proof.mark), finite_support_reason=proof.mark)
    if marked.doubt:
        raise InputError(marked.doubt)
    conditioned = StepJudge(marked.special, is_marked=True)
    if found := counterexample(conditioned, _prover(), DEFAULT_TIMEOUT / 4):
        given = [fact.text for fact in judge.reading.facts]
        return _result(
            Status.REFUTED, place, judge.reading.text, given, found.message, found.witness
        )
    advice = f"; {words}" if (words := unheeded_words(marked)) else ""
    raise InputError(
        f"neither a proof nor a counterexample was found{advice}; read as: {judge.reading.text}"
    )


def _result(
    status: Status,
    place: Place,
    claim: str,
    given: Sequence[str],
    message: str = "",
    witness: dict[str, str] | None = None,
) -> CheckResult:
    read = claim + (f", given {', '.join(given)}" if given else "")
    error = Error(place.line, place.column, f"{message}\nread as: {read}")
    errors = [] if status is Status.PROVED else [error]
    return CheckResult("", status, errors=errors, witness=witness, file=place.file, reading=read)
