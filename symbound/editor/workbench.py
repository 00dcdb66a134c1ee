"""Checking the open files, on one thread that gives way to whatever is asked next.

Terms are not safe from threads, so all that touches them is queued here. Each new job cancels the
check that is running, and another follows it, which finds the finished results in the cache.
"""

import logging
import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from symbound.checker.driver import Checker
from symbound.checker.steps import Gap
from symbound.checker.verdicts import Diagnostic
from symbound.editor import findings
from symbound.editor.findings import Underline
from symbound.editor.ranges_in_text import SourceText
from symbound.support.budget import Budget, Cancelled
from symbound.support.errors import InputError
from symbound.support.process import exclusive
from symbound.syntax.entries import Entry, Module
from symbound.syntax.modules import Loader, has_suffix
from symbound.syntax.printer import show

Answer = TypeVar("Answer")
_NOTHING: tuple[str, int, list[Underline]] = ("", 0, [])


@dataclass(eq=False)
class OpenFile:
    """One version of a file. An edit makes another, which inherits `shown`."""

    uri: str
    path: Path
    version: int | None
    text: str
    shown: dict[str, tuple[str, int, list[Underline]]] = field(default_factory=dict)
    """For each result: its text and its first line when last checked, and what was found."""
    module: Module | None = None  # once it is read, any thread may look up names in it
    is_checked: bool = False

    @cached_property
    def source(self) -> SourceText:
        return SourceText(self.text)

    @property
    def is_tex(self) -> bool:
        return has_suffix(self.path, ".tex")


class Workbench:
    """`publish` and `report` are called from its thread. `report(None)` says that it is idle."""

    def __init__(
        self,
        publish: Callable[[OpenFile, list[Underline]], object],
        report: Callable[[str | None], object],
    ) -> None:
        self.files: dict[str, OpenFile] = {}  # the one that was last edited comes first
        self._publish, self._report = publish, report
        self._thread, self._job = ThreadPoolExecutor(1), Budget()
        self._checker = Checker(Loader(keeps_going=True))
        self._loaded: dict[str, OpenFile] = {}  # the files that the checker's loader sees

    def update(self, uri: str, file: OpenFile | None) -> None:
        """A file was opened, changed or saved; or, with None, closed."""
        others = {key: each for key, each in self.files.items() if key != uri}
        if not (file and file.is_tex):  # any of them may import it
            others = {key: f if f.is_tex else _afresh(f) for key, f in others.items()}
        self.files = {uri: file, **others} if file else others
        self._restart()

    def ask(self, file: OpenFile, question: Callable[[Checker, Module], Answer]) -> Future[Answer]:
        def answer() -> Answer:
            with exclusive():
                module = self._module(file)
                return question(self._checker, module)

        self._job.cancel()
        future = self._thread.submit(answer)
        self._restart()
        return future

    def close(self) -> None:
        self._job.cancel()
        self._thread.shutdown(cancel_futures=True)

    def _restart(self) -> None:
        self._job.cancel()
        self._job = Budget()
        self._thread.submit(self._check_all, self._job)

    def _check_all(self, job: Budget) -> None:
        with suppress(Cancelled), job.running():
            for file in [each for each in self.files.values() if not each.is_checked]:
                job.is_late()  # notices a cancellation
                try:
                    with exclusive():
                        self._proofread(file) if file.is_tex else self._check(file, job)
                except InputError as error:
                    self._publish(file, [findings.of_bad_input(file.source, str(file.path), error)])
                except Exception:  # the editor shows its log, and the other files go on
                    logging.getLogger("symbound").exception("could not check %s", file.path)
                file.is_checked = True
            self._report(None)

    def _module(self, file: OpenFile) -> Module:
        if self._loaded != (files := self.files | {file.uri: file}):
            loader = Loader(keeps_going=True)
            loader.unsaved = {Path(os.path.realpath(f.path)): f.text for f in files.values()}
            self._checker.start_again(loader)
            self._checker.bad_input.clear()
            self._loaded = files
        file.module = file.module or self._checker.loader.load_path(file.path)
        return file.module

    def _proofread(self, file: OpenFile) -> None:
        from symbound.api.proofread import proofread

        self._report(file.path.name)
        slips = [s for s in proofread(file.path).slips if os.path.samefile(s.file, file.path)]
        self._publish(file, [findings.of_slip(file.source, slip) for slip in slips])

    def _check(self, file: OpenFile, job: Budget) -> None:
        module, source, checker = self._module(file), file.source, self._checker
        errors = [error for each in module.closure() for error in each.errors]
        unread = [findings.of_bad_input(source, str(file.path), error) for error in errors]
        unread += [
            findings.of_step(source, entry, Diagnostic(entry.place, error.message))
            for entry, error in module.unchecked.items()
        ]
        entries = [entry for entry in module.entries if entry.kind != "define"]
        # Until its turn, a result that was not edited keeps what was last found, and so it does
        # not flicker.
        found: dict[Entry, list[Underline]] = {}
        for entry in entries:
            text, line, underlines = file.shown.get(entry.name, _NOTHING)
            if text == entry.source:
                found[entry] = [each.moved(entry.place.line - line) for each in underlines]
        published: list[Underline] = [each for kept in found.values() for each in kept]

        def publish(*, is_due: bool = False) -> None:
            nonlocal published
            now = [*unread, *(each for entry in entries for each in found.get(entry, ()))]
            if is_due or _looks(now) != _looks(published):
                self._publish(file, list(dict.fromkeys(now)))
            published = now

        def on_gap(entry: Entry, gap: Gap) -> None:
            """Say at once that a step fails. Finding out why takes longer."""
            if entry is current and entry not in unedited:
                message = f"{gap.summary} `{show(gap.goal)}`" if gap.failure else gap.summary
                early = findings.of_step(source, entry, Diagnostic(gap.place, message))
                found.setdefault(entry, []).append(early)
                publish()

        unedited = set(found)
        checker.on_gap = on_gap
        publish()
        for current in sorted(entries, key=lambda entry: entry in unedited):
            job.is_late()
            was_underlined = bool(file.shown.get(current.name, _NOTHING)[2])
            if checker.needs_proof(current):
                self._report(current.name)
            found[current] = list(findings.of_verdict(source, current, checker.verdict(current)))
            file.shown[current.name] = current.source, current.place.line, found[current]
            publish(is_due=was_underlined and current not in unedited)
        publish(is_due=True)


def _afresh(file: OpenFile) -> OpenFile:
    return OpenFile(file.uri, file.path, file.version, file.text, file.shown)


def _looks(underlines: list[Underline]) -> object:
    return [(each.stretch, each.message) for each in underlines]
