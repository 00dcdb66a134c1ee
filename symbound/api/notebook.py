"""The `%%symbound` cell magic. The cells of a notebook are read like the parts of one file."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from symbound.api.check import result_of
from symbound.api.check.report import CheckReport
from symbound.checker.driver import Checker
from symbound.support.errors import InputError
from symbound.support.process import exclusive
from symbound.support.status import ESTABLISHED
from symbound.syntax.modules import Loader, Module
from symbound.syntax.parsing.outline import parse_sections
from symbound.syntax.text import normalise

_FILE = "<cell>"


@dataclass(frozen=True)
class _Cell:
    text: str
    names: set[str]


class Notebook:
    """A cell sees the cells that were run before it.

    One that declares a name again takes the place of the cell that had it, so an edited cell
    never rests on its own earlier text.
    """

    def __init__(self) -> None:
        self._cells: list[_Cell] = []

    @exclusive()
    def check(self, text: str) -> CheckReport:
        text = normalise(text, _FILE)
        cell = _Cell(text, {s.name for s in parse_sections(text, _FILE) if s.is_entry})
        stale = [old for old in self._cells if old.names & cell.names or old.text == text]
        position = self._cells.index(stale[-1]) if stale else len(self._cells)
        before = [old for old in self._cells[:position] if old not in stale]

        # Loading afresh picks up changes to the files that the cells import.
        loader = Loader()
        earlier: list[Module] = []
        for old in before:
            with suppress(InputError):  # what it needs has gone, and so its own names go too
                earlier = [loader.load_text(old.text, _FILE, Path(), earlier)]
        module = loader.load_text(text, _FILE, Path(), earlier)
        self._cells = [*before, cell, *self._cells[position + 1 :]]

        checker = Checker(loader)
        entries = {entry.name: entry for entry in module.entries if entry.kind != "define"}
        results = [result_of(checker, entry) for entry in entries.values()]
        return CheckReport(results, all(r.status in ESTABLISHED for r in results), _entries=entries)


def register(shell: Any) -> None:
    from IPython.core.error import UsageError

    notebook = Notebook()

    def magic(line: str, cell: str) -> CheckReport:
        """Check the `.sb` text of this cell. It may use the results of earlier cells."""
        if line.strip():
            raise UsageError("%%symbound takes no arguments: start the text on the next line")
        try:
            # The line break keeps line numbers the same as the editor's.
            return notebook.check(f"\n{cell}")
        except InputError as error:
            raise UsageError(str(error)) from None

    shell.register_magic_function(magic, "cell", "symbound")
