"""Checking the marked chains of a LaTeX document, one step at a time."""

import re
from pathlib import Path

from symbound.api.check.report import CheckResult, Error
from symbound.api.prove import prove
from symbound.readers.tex.chains import ChainStep, steps
from symbound.readers.tex.displays import displays
from symbound.readers.tex.reading import LatexClaim
from symbound.support.errors import InputError
from symbound.support.status import Status
from symbound.syntax.printer import show
from symbound.syntax.text import read_source


def check_tex(path: Path) -> tuple[list[CheckResult], list[str]]:
    """A result for each step, named by its line, and a sentence for each thing that was skipped."""
    file = str(path)
    found: list[ChainStep] = []
    for display in displays(read_source(path), file):
        if not display.kind:
            found.append(ChainStep(display.place, InputError("no display follows this comment")))
        elif not display.markers:
            reason = f"this `{display.kind}` has no `% symbound: assume` comment"
            found.append(ChainStep(display.place, InputError(reason)))
        else:
            found += steps(display)
    results: list[CheckResult] = []
    skipped: list[str] = []
    for step in found:
        line = step.place.line
        try:
            if isinstance(step.reading, InputError):
                raise step.reading
            earlier = sum(result.name.partition(",")[0] == f"line {line}" for result in results)
            name = f"line {line}, step {earlier + 1}" if earlier else f"line {line}"
            results.append(_result(name, step, step.reading))
        except InputError as error:
            is_elsewhere = error.place and error.place.file == file and error.place.line != line
            where = f"on line {error.place.line}, " if error.place and is_elsewhere else ""
            skipped.append(f"{file}:{line}: {where}{_without_options(error.message)}")
    return results, skipped


def _without_options(message: str) -> str:
    return re.sub(r"`--int (\S+)`", r"`% symbound: assume \1 \\in \\mathbb{N}`", message)


def _result(name: str, step: ChainStep, reading: LatexClaim) -> CheckResult:
    verdict = prove(show(reading.claim), [show(each) for each in reading.given], ints=reading.ints)
    if step.has_conditions and not verdict:
        raise InputError("it may need a condition that is written among the steps")
    status = Status.FAILED if verdict.status is Status.UNKNOWN else verdict.status
    read = verdict.claim + (f", given {', '.join(verdict.given)}" if verdict.given else "")
    place = step.place
    errors = (
        [] if verdict else [Error(place.line, place.column, f"{verdict.message}\nread as: {read}")]
    )
    return CheckResult(
        name, status, errors=errors, witness=verdict.witness, file=place.file, reading=read
    )
