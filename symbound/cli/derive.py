"""`symbound derive`."""

from pathlib import Path
from typing import Annotated

import typer

from symbound.cli.output import JsonFlag, finish
from symbound.support.errors import InputError

SetOption = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="A constant's value. May be repeated."),
]
NoCacheFlag = Annotated[bool, typer.Option("--no-cache", help="Search and prove afresh.")]


def read_settings(pairs: list[str] | None) -> dict[str, str]:
    settings: dict[str, str] = {}
    for pair in pairs or ():
        name, _, value = (part.strip() for part in pair.partition("="))
        if not (name and value):
            raise InputError(f"--set takes NAME=VALUE, as in --set m=1000, not `{pair[:60]}`")
        if settings.setdefault(name, value) != value:
            raise InputError(f"--set: `{name}` is given twice")
    return settings


def derive(
    source: Annotated[
        str, typer.Argument(metavar="TARGET", help="A library name, FILE.sb or FILE.sb:NAME.")
    ],
    settings: SetOption = None,
    solve: Annotated[
        str | None, typer.Option(metavar="NAME", help="The constant to solve for.")
    ] = None,
    target: Annotated[
        str | None, typer.Option(metavar="VALUE", help="The bound to reach: 0.1, or epsilon.")
    ] = None,
    digits: Annotated[int, typer.Option(help="Significant digits to print, rounded up.")] = 10,
    name: Annotated[
        str | None, typer.Option(help="Which block of the file; its last by default.")
    ] = None,
    emit: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the theorem and its proof as .sb.")
    ] = None,
    no_cache: NoCacheFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Derive a closed-form bound, and evaluate or solve it."""
    from symbound.api.derive import derive as run

    bound = run(
        source,
        read_settings(settings),
        solve=solve,
        target=target,
        digits=digits,
        name=name,
        emit=emit,
        cache=not no_cache,
    )
    finish(bound, as_json=as_json, established=bool(bound))
