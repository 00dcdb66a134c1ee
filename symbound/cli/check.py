"""`symbound check`."""

import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from symbound.api.check import CheckReport
from symbound.api.check import check as run_check
from symbound.cli.output import JsonFlag, progress_bar, report_bad_input
from symbound.support.errors import InputError


def check(
    targets: Annotated[
        list[str], typer.Argument(help="Files (.sb or .tex), folders or library names.")
    ],
    strict: Annotated[bool, typer.Option("--strict", help="Do not accept citations.")] = False,
    no_cache: Annotated[bool, typer.Option("--no-cache", help="Prove everything afresh.")] = False,
    only: Annotated[
        list[str] | None,
        typer.Option(help="The library results that proofs may cite, with commas between."),
    ] = None,
    watch: Annotated[bool, typer.Option("--watch", help="Check again on each save.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Check every step of every proof."""

    def once() -> int:
        with progress_bar() as progress:
            report = run_check(
                targets, strict=strict, cache=not no_cache, only=only, progress=progress
            )
        return _print(report, as_json=as_json)

    raise typer.Exit(_watch(targets, once, as_json=as_json) if watch else once())


def _print(report: CheckReport, *, as_json: bool) -> int:
    print(json.dumps(report.to_json()) if as_json else report, flush=True)
    for message in report.unreadable:
        print(f"error: {message}", file=sys.stderr)
    return 2 if report.unreadable else 0 if report.ok else 1


def _watch(targets: list[str], once: Callable[[], int], *, as_json: bool) -> int:
    """Until Ctrl-C, and then with the status of the last check."""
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
            time.sleep(0.25)
    except KeyboardInterrupt:
        return status


def _stamps(targets: list[str]) -> dict[Path, tuple[int, int]]:
    """Of the targets, and of the files beside them that they may import."""
    stamps = {}
    for target in map(Path, targets):
        nearby = target.rglob("*.sb") if os.path.isdir(target) else target.parent.glob("*.sb")
        for path in (*nearby, *([] if os.path.isdir(target) else [target])):
            try:
                status = path.stat()
            except OSError:  # an editor is replacing it
                continue
            stamps[path] = (status.st_mtime_ns, status.st_size)
    return stamps
