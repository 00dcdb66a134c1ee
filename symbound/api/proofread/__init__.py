"""`symbound.proofread`: every step of a LaTeX document, as it stands."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path

from symbound.api.proofread.report import ProofreadReport, ProofreadStep
from symbound.api.prove.question import checked_timeout
from symbound.checker import parallel
from symbound.checker.cache import News
from symbound.checker.driver import Progress
from symbound.checker.proofreading.faults.misprints import misprints
from symbound.checker.proofreading.faults.usage import Usage, formulas_among
from symbound.checker.proofreading.judging import StepFinding
from symbound.checker.proofreading.proofreader import Proofreader
from symbound.readers.tex.documents.narrative.narration import document_steps
from symbound.readers.tex.documents.project import TexProject, is_master, tex_files
from symbound.readers.tex.documents.step_claims import DocumentStep
from symbound.support.errors import InputError, Place
from symbound.support.process import exclusive
from symbound.support.status import StepStatus

Source = str | os.PathLike[str]
DEFAULT_STEP_TIMEOUT = 5.0
_NOT_LATEX = (".pdf", ".dvi", ".ps", ".doc", ".docx", ".odt", ".zip", ".gz", ".tar", ".sb")
_FEWEST_WORTH_SHARING = 12


@dataclass
class Documents:
    """`steps` are numbered through all the documents, and `offsets` say where each one's starts."""

    steps: dict[int, DocumentStep] = field(default_factory=dict)
    offsets: dict[int, int] = field(default_factory=dict)
    texts: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)


@exclusive()
def proofread(
    *targets: Source | Iterable[Source],
    timeout: float = DEFAULT_STEP_TIMEOUT,
    cache: bool = True,
    progress: Progress | None = None,
) -> ProofreadReport:
    """Go through the displays of LaTeX files, or of all those in a folder, and look for slips.

    `timeout` is in seconds, for each step. A file that cannot be opened raises InputError.
    """
    seconds = checked_timeout(timeout)
    documents = read_documents(targets)
    steps = documents.steps
    mistyped = misprints(list(steps.values()), documents.usage)
    remake = partial(Proofreader, list(steps.values()), documents.texts, seconds, cache, mistyped)
    findings = _findings(steps, remake, progress)
    for number, slip in _resting_on_slips(documents, findings).items():
        message = f"it rests on the slip at line {slip.line}"
        findings[number] = StepFinding(StepStatus.NEEDS, findings[number].reading, message=message)
    listed = [_listed(_place(steps[number]), finding) for number, finding in findings.items()]
    doubts = [
        f"{listed[k].file}:{listed[k].line}: {misprint.reason}"
        for k, misprint in mistyped.items()
        if listed[k].status is not StepStatus.SLIP and not misprint.is_faint
    ]
    return ProofreadReport(listed, list(dict.fromkeys([*doubts, *documents.notes])))


def read_documents(targets: Sequence[Source | Iterable[Source]]) -> Documents:
    read, offset = Documents(), 0
    for project in _projects(targets):
        fresh = {
            file for file in project.texts if all(not os.path.samefile(file, f) for f in read.texts)
        }
        read.usage.add(formulas_among(project.tokens))
        found = document_steps(project.tokens, lambda error: read.notes.append(str(error)))
        for number, step in enumerate(found, offset):
            if _place(step).file in fresh:
                read.steps[number], read.offsets[number] = step, offset
        read.texts |= project.texts
        read.notes += project.notes
        offset += len(found)
    return read


def _resting_on_slips(documents: Documents, findings: dict[int, StepFinding]) -> dict[int, Place]:
    """The slip that each such step goes back to. It may come later, as in a theorem's proof."""
    steps, users = documents.steps, defaultdict[int, list[int]](list)
    for number, finding in findings.items():
        for used in (documents.offsets[number] + k for k in finding.rests_on):
            users[used].append(number)
            while used in steps and not steps[used].written.opens_chain:
                used -= 1  # a chain from end to end has the number of its last step
                users[used].append(number)
    pending = [(k, _place(steps[k])) for k in findings if findings[k].status is StepStatus.SLIP]
    tainted: dict[int, Place] = {}
    while pending:
        used, slip = pending.pop(0)
        fresh = {k: slip for k in users[used] if k not in tainted and k != used}
        tainted |= fresh
        pending += fresh.items()
    return tainted


def _place(step: DocumentStep) -> Place:
    return step.written.relation.place


def _listed(place: Place, finding: StepFinding) -> ProofreadStep:
    fields = {
        name: value for name, value in asdict(finding).items() if name not in ("rests_on", "mark")
    }
    return ProofreadStep(place.file, place.line, **fields)


def _projects(targets: Sequence[Source | Iterable[Source]]) -> Iterator[TexProject]:
    """In a folder, the master files come first, and a file that one includes is not read again."""
    paths = [Path(p) for t in targets for p in ([t] if isinstance(t, str | os.PathLike) else t)]
    if not paths:
        raise InputError("name a LaTeX file or a folder to proofread")
    done: set[Path] = set()
    for path in paths:
        folder = path if os.path.isdir(path) else None
        files = sorted(tex_files(path), key=lambda file: not is_master(file)) if folder else [path]
        if not files:
            raise InputError("this folder has no .tex file", Place(str(path)))
        if not folder and path.suffix.lower() in _NOT_LATEX:  # else it would have "0 slips"
            raise InputError("this is not LaTeX; give a .tex file, or a folder", Place(str(path)))
        for file in files:
            if Path(os.path.realpath(file)) not in done:
                yield (project := TexProject(file, folder, may_borrow=True))
                done |= {Path(name).resolve() for name in project.texts}


def _findings(
    steps: dict[int, DocumentStep],
    remake: Callable[[], Proofreader],
    progress: Progress | None,
) -> dict[int, StepFinding]:
    numbers = list(steps)
    decide = remake()
    found: dict[int, StepFinding] = {}

    def keep(index: int, finding: StepFinding, news: News) -> None:
        found[numbers[index]] = finding
        decide.cache.take(news)
        if progress:
            progress(f"line {_place(steps[numbers[index]]).line}", len(found), len(numbers))

    try:
        for index, outcome in parallel.share(decide, len(numbers), _FEWEST_WORTH_SHARING, remake):
            keep(index, *outcome)
        for index in (k for k, number in enumerate(numbers) if number not in found):
            keep(index, *decide(index))
    finally:
        decide.cache.save()
    return {number: found[number] for number in numbers}
