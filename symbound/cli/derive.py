"""`symbound derive`."""

from typing import Annotated

import typer

from symbound.cli.output import JsonFlag, finish
from symbound.support.errors import InputError

SetOption = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="A constant's value. May be repeated."),
]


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
    source: Annotated[str, typer.Argument(metavar="TARGET")],
    settings: SetOption = None,
    digits: int = 10,
    as_json: JsonFlag = False,
) -> None:
    """Derive a closed-form bound, and evaluate or solve it."""
    from symbound.api.derive import derive as run

    bound = run(source, read_settings(settings), digits=digits)
    finish(bound, as_json=as_json, established=bool(bound))
