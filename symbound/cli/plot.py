"""`symbound plot`."""

import click

from symbound.api.plot import plot as draw
from symbound.cli.options import reporting
from symbound.cli.output import Report


@click.command()
@click.argument("targets", nargs=-1)
@click.option(
    "--output", "-o", metavar="FILE", default="plot.png", help="A .png, .pdf or .svg file."
)
@click.option("--low", default=-2.0, help="The left end of the axis.")
@click.option("--high", default=2.0, help="The right end of the axis.")
@reporting
def plot(targets: tuple[str, ...], output: str, low: float, high: float) -> Report:
    """Draw functions of one variable from their definitions.

    TARGETS are library definitions, or files. Without any, the losses of Figure 12.1.
    """
    return draw(*targets, output=output, low=low, high=high)
