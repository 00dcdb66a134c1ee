"""`symbound list` and `symbound show`."""

import click

from symbound.api import library
from symbound.cli.options import flag, json_flag
from symbound.cli.output import finish


@click.command("list")
@click.argument("words", nargs=-1)
@json_flag
def list_(words: tuple[str, ...], as_json: bool) -> None:
    """List the library's definitions and results.

    WORDS are those of a name or a title, such as massart or 1.7.
    """
    listing = library.list(*words)
    finish(listing, as_json=as_json, established=bool(listing))


@click.command()
@click.argument("name", nargs=-1, required=True)
@flag("--uses", "Check it, and give the axioms and results it rests on.")
@json_flag
def show(name: tuple[str, ...], uses: bool, as_json: bool) -> None:
    """Print a library result with its proof.

    NAME is a name, or words of a title, such as 1.7.
    """
    finish(library.show(" ".join(name), uses=uses), as_json=as_json)
