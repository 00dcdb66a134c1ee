"""What every command shares: JSON, exit statuses, errors and the progress bar."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NoReturn, Protocol

from symbound.support.errors import InputError


class Report(Protocol):
    """What a command's Python call returns. Its `str` is the text for a terminal."""

    def to_json(self) -> dict[str, Any]: ...


def finish(report: Report, *, as_json: bool, established: bool = True) -> NoReturn:
    print(json.dumps(report.to_json(), allow_nan=False) if as_json else report)
    sys.exit(0 if established else 1)


def report_bad_input(error: InputError, *, as_json: bool) -> None:
    print(f"error: {error}", file=sys.stderr)
    if as_json:
        print(json.dumps({"error": error_json(error)}))


def error_json(error: InputError) -> dict[str, Any]:
    place = error.place
    where = {"file": place.file, "line": place.line, "column": place.column} if place else {}
    return {**where, "message": error.message}


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float, float], None]]:
    """Yield `update(label, done, total)`, which draws on stderr if that is a terminal."""
    if not sys.stderr.isatty():
        yield lambda label, done, total: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=None)
        yield lambda label, done, total: bar.update(
            task, description=escape(label), completed=done, total=total
        )
