"""`symbound prove`."""

import json
import re
import sys
from pathlib import Path
from typing import Annotated

import typer

from symbound.cli.output import JsonFlag, finish
from symbound.support.errors import InputError

_OPTION = re.compile(r"--[A-Za-z][\w-]*(=.*)?|-[A-Za-z]")


def prove(
    words: Annotated[
        list[str] | None,
        typer.Argument(metavar="CLAIM", help='Such as "ln(x) <= x - 1".', show_default=False),
    ] = None,
    given: Annotated[
        list[str] | None, typer.Option("--given", metavar="P", help="An assumption. Repeatable.")
    ] = None,
    ints: Annotated[
        list[str] | None,
        typer.Option("--int", metavar="NAME", help="An integer variable; the others are real."),
    ] = None,
    timeout: Annotated[float, typer.Option(metavar="S", help="Seconds for each claim.")] = 10.0,
    batch: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Claims as JSON lines; prints a JSON line for each."),
    ] = None,
    steps: Annotated[bool, typer.Option("--steps", help="Show the argument found.")] = False,
    latex: Annotated[bool, typer.Option("--latex", help="Read the input as LaTeX.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Prove a claim, or find values at which it is false or undefined."""
    from symbound.api import prove as api

    claims = words or []
    for word in claims:  # so that a claim may start with a minus sign, these get this far
        if _OPTION.fullmatch(word):
            raise InputError(f"`{word}` is not an option of prove; see `symbound prove --help`")
    if batch is not None:
        if claims or given or ints:
            raise InputError("--batch takes its claims, assumptions and integers from the file")
        raise typer.Exit(_run_batch(batch, timeout, latex))
    if len(claims) != 1:
        raise InputError("give one claim, in quotes, or --batch FILE")
    verdict = api.prove(claims[0], given, ints=ints, timeout=timeout, latex=latex)
    if as_json:
        finish(verdict, as_json=True, established=bool(verdict))
    if latex:
        print(*(f"given: {each}" for each in verdict.given), f"claim: {verdict.claim}", sep="\n")
    print(verdict)
    for step in verdict.steps if steps else ():
        print(f"  {step}")
    raise typer.Exit(0 if verdict else 1)


def _run_batch(path: Path, timeout: float, latex: bool) -> int:
    """Print a line for each claim, and return the exit status."""
    from symbound.api.prove import prove_each
    from symbound.api.prove_result import batch_line

    status = 0
    for verdict in prove_each(path, timeout, latex):
        print(json.dumps(batch_line(verdict)), flush=True)
        if verdict.status == "error":
            print(f"error: {verdict.message}", file=sys.stderr)
        status = max(status, {"proved": 0, "error": 2}.get(verdict.status, 1))
    return status
