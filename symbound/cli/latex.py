"""`symbound latex`."""

from typing import Annotated

import typer

from symbound.api.latex import latex as typeset
from symbound.cli.output import JsonFlag, finish, progress_bar


def latex(
    targets: Annotated[list[str], typer.Argument(help="Files, folders or library names.")],
    output: Annotated[
        str | None,
        typer.Option("--output", "-o", help="A .tex, .pdf or .md file. Without it, print."),
    ] = None,
    fragment: Annotated[
        bool, typer.Option("--fragment", help="Leave out the preamble, for \\input.")
    ] = False,
    hide_proofs: Annotated[
        bool, typer.Option("--hide-proofs", help="Statements only: an exercise sheet.")
    ] = False,
    notation: Annotated[
        list[str] | None,
        typer.Option(help="A style (lecture6, lecture12, your own) or a .sb file of notation."),
    ] = None,
    title: Annotated[str | None, typer.Option(help="The document's title.")] = None,
    markdown: Annotated[bool, typer.Option("--markdown", help="Markdown, not LaTeX.")] = False,
    verify: Annotated[
        bool, typer.Option("--verify", help="Add a table of the results on sampled models.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Typeset results with their checked proofs."""
    with progress_bar() as progress:
        report = typeset(
            targets,
            output=output,
            fragment=fragment,
            hide_proofs=hide_proofs,
            notation=notation or (),
            title=title,
            markdown=markdown,
            verify=verify,
            progress=progress,
        )
    finish(report, as_json=as_json, established=report.ok)
