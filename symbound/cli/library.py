"""`symbound list` and `symbound show`."""

from typing import Annotated

import typer

from symbound.api import library
from symbound.cli.output import JsonFlag, finish


def list_(
    words: Annotated[
        list[str] | None, typer.Argument(help="Words of a name or a title, such as massart or 1.7.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """List the library's definitions and results."""
    listing = library.list(*words or ())
    finish(listing, as_json=as_json, established=bool(listing))


def show(
    name: Annotated[list[str], typer.Argument(help="A name, or words of a title, such as 1.7.")],
    uses: Annotated[
        bool, typer.Option("--uses", help="Check it, and give the axioms and results it rests on.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Print a library result with its proof."""
    finish(library.show(" ".join(name), uses=uses), as_json=as_json)
