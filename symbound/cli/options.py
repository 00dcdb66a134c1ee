"""Options that several commands take."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

import click

from symbound.cli.output import Report, finish
from symbound.support.errors import InputError

_Command = TypeVar("_Command", bound=Callable[..., Any])

json_flag = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
scheduler_option = click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
only_option = click.option(
    "--only",
    multiple=True,
    callback=lambda _, __, given: list(given) or None,
    help="The library results that proofs may cite, with commas between.",
)


def flag(name: str, help: str) -> Callable[[_Command], _Command]:
    return click.option(name, is_flag=True, help=help)


def no_cache_flag(help: str) -> Callable[[_Command], _Command]:
    """Passes its opposite as `cache`."""
    return click.option(
        "--no-cache", "cache", is_flag=True, callback=lambda _, __, given: not given, help=help
    )


def reporting(command: Callable[..., Report]) -> Callable[..., None]:
    """Add `--json`, print the report that the command returns, and exit with 1 if it is false."""

    @json_flag
    @wraps(command)
    def run(as_json: bool, **options: Any) -> None:
        report = command(**options)
        finish(report, as_json=as_json, established=bool(report))

    return run


def whole_option(
    name: str, help: str, default: int | None = None
) -> Callable[[_Command], _Command]:
    return click.option(name, type=_whole, metavar="N", default=default, help=help)


def set_option(help: str) -> Callable[[_Command], _Command]:
    """Passes a dictionary as `set`."""
    return click.option("--set", multiple=True, metavar="NAME=VALUE", callback=_settings, help=help)


def _whole(text: str) -> int:
    """Read an integer, which may be written as 1e6 or 1000.0."""
    try:
        return int(text)
    except ValueError:
        from decimal import Decimal, InvalidOperation

    try:
        number = Decimal(text)
        if number.is_finite() and number.adjusted() < 100 and number == int(number):
            return int(number)
    except InvalidOperation:
        pass
    raise click.BadParameter(f"{text[:60]!r} is not a whole number.")


def _settings(ctx: click.Context, param: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    settings: dict[str, str] = {}
    for pair in pairs:
        name, _, value = (part.strip() for part in pair.partition("="))
        if not (name and value):
            raise InputError(f"--set takes NAME=VALUE, as in --set m=1000, not `{pair[:60]}`")
        if settings.setdefault(name, value) != value:
            raise InputError(f"--set: `{name}` is given twice")
    return settings
