"""`symbound plot`."""

from typing import Annotated

import typer

from symbound.api.plot import plot as draw
from symbound.cli.output import JsonFlag, finish


def plot(
    targets: Annotated[
        list[str] | None,
        typer.Argument(
            help="Library definitions, or files. Without any, the losses of Figure 12.1."
        ),
    ] = None,
    output: Annotated[
        str, typer.Option("--output", "-o", help="A .png, .pdf or .svg file.")
    ] = "plot.png",
    low: Annotated[float, typer.Option(help="The left end of the axis.")] = -2,
    high: Annotated[float, typer.Option(help="The right end of the axis.")] = 2,
    as_json: JsonFlag = False,
) -> None:
    """Draw functions of one variable from their definitions."""
    finish(draw(*targets or (), output=output, low=low, high=high), as_json=as_json)
