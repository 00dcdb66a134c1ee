"""`symbound latex`."""

from typing import Any

import click

from symbound.api.latex import latex as typeset
from symbound.cli.options import flag, json_flag
from symbound.cli.output import finish, progress_bar


@click.command()
@click.argument("targets", nargs=-1, required=True)
@click.option("--output", "-o", metavar="FILE", help="A .tex, .pdf or .md file. Without it, print.")
@flag("--fragment", "Leave out the preamble, for \\input.")
@flag("--hide-proofs", "Statements only: an exercise sheet.")
@click.option(
    "--notation",
    multiple=True,
    help="A style (lecture6, lecture12, your own) or a .sb file of notation.",
)
@click.option("--title", help="The document's title.")
@flag("--markdown", "Markdown, not LaTeX.")
@flag("--verify", "Add a table of the results on sampled models.")
@json_flag
def latex(targets: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Typeset results with their checked proofs.

    TARGETS are files, folders or library names.
    """
    with progress_bar() as progress:
        report = typeset(list(targets), progress=progress, **options)
    finish(report, as_json=as_json, established=report.ok)
