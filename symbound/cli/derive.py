"""`symbound derive`."""

from typing import Any

import click

from symbound.cli.options import flag, json_flag, set_option, whole_option
from symbound.cli.output import finish


@click.command()
@click.argument("source", metavar="TARGET")
@set_option("A constant's value. May be repeated.")
@click.option("--solve", metavar="NAME", help="The constant to solve for.")
@click.option("--target", metavar="VALUE", help="The bound to reach: 0.1, or epsilon.")
@whole_option("--digits", "Significant digits to print, rounded up.", 10)
@click.option("--name", help="Which block of the file; its last by default.")
@click.option("--emit", metavar="FILE", help="Write the theorem and its proof as .sb.")
@flag("--no-cache", "Search and prove afresh.")
@json_flag
def derive(
    source: str, settings: dict[str, str], no_cache: bool, as_json: bool, **options: Any
) -> None:
    """Derive a closed-form bound, and evaluate or solve it.

    TARGET is a library name, FILE.sb or FILE.sb:NAME.
    """
    from symbound.api.derive import derive as run

    bound = run(source, settings, cache=not no_cache, **options)
    finish(bound, as_json=as_json, established=bool(bound))
