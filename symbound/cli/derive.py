"""`symbound derive`."""

from typing import Any

import click

from symbound.cli.options import no_cache_flag, reporting, set_option, whole_option
from symbound.cli.output import Report


@click.command()
@click.argument("source", metavar="TARGET")
@set_option("A constant's value. May be repeated.")
@click.option("--solve", metavar="NAME", help="The constant to solve for.")
@click.option("--target", metavar="VALUE", help="The bound to reach: 0.1, or epsilon.")
@whole_option("--digits", "Significant digits to print, rounded up.", 10)
@click.option("--name", help="Which block of the file; its last by default.")
@click.option("--emit", metavar="FILE", help="Write the theorem and its proof as .sb.")
@no_cache_flag("Search and prove afresh.")
@reporting
def derive(source: str, **options: Any) -> Report:
    """Derive a closed-form bound, and evaluate or solve it.

    TARGET is a library name, FILE.sb or FILE.sb:NAME.
    """
    from symbound.api.derive import derive as run

    return run(source, **options)
