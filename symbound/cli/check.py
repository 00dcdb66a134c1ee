"""`symbound check`."""

import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from threading import Event
from typing import Any

import click

from symbound.api.check import check_with
from symbound.api.check.goal_report import goal_at
from symbound.api.check.report import CheckReport
from symbound.cli.options import flag, json_flag, no_cache_flag, only_option
from symbound.cli.output import error_json, progress_bar, report_bad_input
from symbound.support.errors import InputError
from symbound.syntax.modules import SOURCE_FILES, Loader, files_beside, split_name

_pause = Event().wait  # nothing sets the event, so it waits for as long as it is told


@click.command()
@click.argument("targets", nargs=-1)
@flag("--strict", "Do not accept citations.")
@flag("--general", "Do not accept what is shown only for finitely supported distributions.")
@no_cache_flag("Prove everything afresh.")
@only_option
@flag("--watch", "Check again on each save.")
@click.option("--goal", metavar="FILE:LINE", help="Only print the goal and the facts at a line.")
@json_flag
def check(
    targets: tuple[str, ...], watch: bool, goal: str | None, as_json: bool, **options: Any
) -> None:
    """Check every step of every proof.

    TARGETS are files (.sb or .tex), folders, library names, or FILE:NAME for one result.
    """

    if goal is not None and targets:
        raise InputError("--goal takes FILE:LINE, and no other target")

    def once() -> int:
        if goal is not None:
            found = goal_at(goal, cache=options["cache"])
            print(json.dumps(found.to_json()) if as_json else found, flush=True)
            return 0
        with progress_bar() as progress:
            report = check_with(Loader(keeps_going=True), targets, progress=progress, **options)
        is_one_file = len(targets) == 1 and not os.path.isdir(targets[0])
        if is_one_file and len(report.bad_input) == 1 and not report.results:
            raise report.bad_input[0]  # there is nothing else to say
        return _print(report, as_json=as_json)

    watched = targets if goal is None else (goal.rpartition(":")[0],)
    sys.exit(_watch(watched, once, as_json=as_json) if watch else once())


def _print(report: CheckReport, *, as_json: bool) -> int:
    first = {"error": error_json(report.bad_input[0])} if report.bad_input else {}
    print(json.dumps(first | report.to_json()) if as_json else report, flush=True)
    for message in report.unreadable:
        print(f"error: {message}", file=sys.stderr)
    return 2 if report.unreadable else 0 if report.ok else 1


def _watch(targets: tuple[str, ...], once: Callable[[], int], *, as_json: bool) -> int:
    """Check on each change until Ctrl-C, and then return the status of the last check."""
    seen, status = None, 1
    try:
        while True:
            if (now := _stamps(targets)) != seen:
                seen = now
                try:
                    status = once()
                except InputError as error:
                    report_bad_input(error, as_json=as_json)
                    status = 2
                print("watching for changes; Ctrl-C stops", file=sys.stderr, flush=True)
            _pause(0.25)
    except KeyboardInterrupt:
        return status


def _stamps(targets: tuple[str, ...]) -> dict[Path, tuple[int, int]]:
    """The time and size of each target, and of the files beside it that it may import."""
    stamps = {}
    for target in (Path(split_name(each)[0]) for each in targets):
        nearby = target.rglob(SOURCE_FILES) if os.path.isdir(target) else files_beside(target)
        for path in (*nearby, *([] if os.path.isdir(target) else [target])):
            try:
                status = path.stat()
            except OSError:  # an editor is replacing it
                continue
            stamps[path] = (status.st_mtime_ns, status.st_size)
    return stamps
