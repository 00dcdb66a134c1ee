"""Options that several commands take."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from symbound.support.errors import InputError

_Command = TypeVar("_Command", bound=Callable[..., Any])

json_flag = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
scheduler_option = click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")


def flag(name: str, help: str) -> Callable[[_Command], _Command]:
    return click.option(name, is_flag=True, help=help)


def whole_option(
    name: str, help: str, default: int | None = None
) -> Callable[[_Command], _Command]:
    return click.option(name, type=_whole, metavar="N", default=default, help=help)


def set_option(help: str) -> Callable[[_Command], _Command]:
    """Passes a dictionary as `settings`."""
    return click.option(
        "--set", "settings", multiple=True, metavar="NAME=VALUE", callback=_settings, help=help
    )


def _whole(text: str) -> int:
    """Also as 1e6 or 1000.0."""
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
