"""`symbound.proofread`: every step of a LaTeX document, as it stands."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from hashlib import sha256
from pathlib import Path

from symbound.api.proofread.report import ProofreadReport, ProofreadStep
from symbound.api.prove.question import checked_timeout
from symbound.checker import parallel
from symbound.checker.cache import Cache
from symbound.checker.driver import Progress
from symbound.checker.proofreading.judging import StepFinding, StepJudge
from symbound.checker.proofreading.step_prover import StepProver
from symbound.kernel.sorts import KernelError
from symbound.readers.tex.documents.narrative import DocumentStep, document_steps
from symbound.readers.tex.documents.project import TexProject, is_master, tex_files
from symbound.readers.tex.documents.rows import spelling_of
from symbound.support.budget import Budget
from symbound.support.errors import InputError, Place
from symbound.support.process import exclusive
from symbound.support.status import StepStatus

Source = str | os.PathLike[str]
DEFAULT_STEP_TIMEOUT = 5.0
_FEWEST_WORTH_SHARING = 12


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
    steps: list[DocumentStep] = []
    offsets: list[int] = []  # of each step's document in the list
    texts: dict[str, str] = {}
    notes: list[str] = []
    own: list[int] = []
    for project in _projects(targets):
        fresh = {
            file for file in project.texts if all(not os.path.samefile(file, f) for f in texts)
        }
        found = document_steps(project.tokens, lambda error: notes.append(str(error)))
        own += [len(steps) + k for k, step in enumerate(found) if _place(step).file in fresh]
        offsets += [len(steps)] * len(found)
        steps, texts, notes[:] = steps + found, texts | project.texts, notes + project.notes
    findings = _findings({k: steps[k] for k in own}, texts, seconds, Cache(enabled=cache), progress)
    tainted: dict[int, Place] = {}
    for number, finding in findings.items():
        slips = [tainted[k] for r in finding.rests_on if (k := offsets[number] + r) in tainted]
        if slips:
            message = f"it rests on the slip at line {slips[0].line}"
            findings[number] = StepFinding(StepStatus.NEEDS, finding.reading, message=message)
        if slips or finding.status is StepStatus.SLIP:
            tainted[number] = slips[0] if slips else _place(steps[number])
    listed = [_listed(_place(steps[number]), finding) for number, finding in findings.items()]
    return ProofreadReport(listed, list(dict.fromkeys(notes)))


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
        for file in files:
            if Path(os.path.realpath(file)) not in done:
                yield (project := TexProject(file, folder))
                done |= {Path(name).resolve() for name in project.texts}


def _findings(
    steps: dict[int, DocumentStep],
    texts: dict[str, str],
    seconds: float,
    cache: Cache,
    progress: Progress | None,
) -> dict[int, StepFinding]:
    prover, numbers = StepProver(), list(steps)
    lines = {file: text.split("\n") for file, text in texts.items()}

    def decide(index: int) -> tuple[StepFinding, tuple[str, str, object] | None]:
        """The finding, and what the cache is to keep of it."""
        step = steps[numbers[index]]
        file = _place(step).file
        page = f"proofread {os.path.abspath(file)} {prover.digest}"
        try:
            judge = StepJudge(step)
            earlier = [fact.step for fact in judge.offered() if fact.step is not None]
            rows = {
                token.place.line
                for token in (*step.written.left, *step.written.right)
                if token.place.file == file
            }
            source = [lines[file][row - 1] for row in sorted(rows)]
            key = sha256(
                f"{seconds} {source} {judge.fingerprint()}".encode(errors="replace")
            ).hexdigest()
            if saved := cache.get(page, key):
                # The numbers of earlier steps change as the text does.
                rests_on = [earlier[k] for k in saved["rests_on"]]
                return StepFinding(
                    **saved | {"status": StepStatus(saved["status"]), "rests_on": rests_on}
                ), None
            clock = Budget(seconds=seconds)
            finding = judge.finding(prover, lines[file], seconds)
        except InputError as error:
            if step.is_definition:  # of a set, say: it needs no translation, as nothing is claimed
                return StepFinding(StepStatus.DEFINITION, spelling_of(step.written)), None
            return StepFinding(StepStatus.UNREAD, message=error.message), None
        except (RecursionError, LookupError, KernelError):  # one odd step must not cost the file
            return StepFinding(StepStatus.UNREAD, message="this could not be analysed"), None
        if finding.status is StepStatus.NEEDS and clock.was_starved():
            return finding, None  # a quieter machine may do better
        portable = replace(finding, rests_on=[earlier.index(k) for k in finding.rests_on])
        return finding, (page, key, asdict(portable))

    found: dict[int, StepFinding] = {}

    def keep(index: int, finding: StepFinding, entry: tuple[str, str, object] | None) -> None:
        found[numbers[index]] = finding
        if entry:
            cache.put(*entry)
        if progress:
            progress(f"line {_place(steps[numbers[index]]).line}", len(found), len(numbers))

    try:
        for index, outcome in parallel.share(decide, len(numbers), _FEWEST_WORTH_SHARING):
            keep(index, *outcome)
        for index in (k for k, number in enumerate(numbers) if number not in found):
            keep(index, *decide(index))
    finally:
        cache.save()
    return {number: found[number] for number in numbers}
