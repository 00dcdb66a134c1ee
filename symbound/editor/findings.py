"""What the editor is to underline, as plain data."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from symbound.api.proofread.report import ProofreadStep
from symbound.checker.proof_runner import UNFINISHED
from symbound.checker.verdicts import Diagnostic, Verdict
from symbound.editor.ranges_in_text import BlockText, Replacement, SourceText, Stretch
from symbound.support.errors import InputError, Place
from symbound.support.status import Status
from symbound.syntax.entries import Entry

_IMPORT = "import learning"


@dataclass(frozen=True)
class Underline:
    """`fix` is the title of the quick fix that makes the `edits`."""

    stretch: Stretch
    message: str
    is_error: bool = True
    fix: str | None = None
    edits: tuple[Replacement, ...] = ()

    def moved(self, lines: int) -> "Underline":
        """For a result that has yet to be checked again, and so with no fix."""
        return replace(self, stretch=self.stretch.moved(lines), fix=None, edits=())


def of_bad_input(source: SourceText, file: str, error: InputError) -> Underline:
    if error.place and error.place.file == file:
        return Underline(source.word_at(error.place), error.message)
    lines = (n for n, line in enumerate(source.lines, 1) if line.lstrip().startswith("import"))
    return Underline(source.code_on(next(lines, 1)), str(error))


def of_verdict(source: SourceText, entry: Entry, verdict: Verdict) -> Iterator[Underline]:
    yield from (of_step(source, entry, problem) for problem in verdict.errors)
    if verdict.status in (Status.CITED, Status.CONJECTURE) and entry.kind != "cite":
        cited = ", ".join(f"`{name}`" for name in verdict.cites)
        cause = f"the citation of {cited}" if verdict.status is Status.CITED else "a conjecture"
        message = "not proved" if entry.kind == "conjecture" else f"this rests on {cause}"
        yield Underline(BlockText(source, entry).name(), message, is_error=False)


def of_step(source: SourceText, entry: Entry, problem: Diagnostic) -> Underline:
    block, by = BlockText(source, entry), problem.suggestion
    underline = Underline(block.stretch_at(problem.place), problem.message)
    is_closing = problem.message.startswith(UNFINISHED)
    if not (by and (is_closing or problem.message.startswith("could not show"))):
        return underline
    if not (edit := block.citing(problem.place, by, is_closing=is_closing)):
        return underline
    if problem.message.endswith(f"`{_IMPORT}`"):
        top = Replacement(Stretch((1, 1), (1, 1)), f"{_IMPORT}\n")
        return replace(underline, fix=f"Write `{by}`, and `{_IMPORT}`", edits=(top, edit))
    return replace(underline, fix=f"Write `{by}`", edits=(edit,))


def of_slip(source: SourceText, slip: ProofreadStep) -> Underline:
    message = str(slip).removeprefix(f"{Place(slip.file, slip.line)}: ").rstrip()
    return Underline(source.code_on(slip.line), message)
