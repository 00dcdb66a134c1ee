"""`symbound compare`."""

from pathlib import Path
from typing import Annotated

import typer

from symbound.cli.derive import NoCacheFlag, SetOption, read_settings
from symbound.cli.output import JsonFlag, finish


def compare(
    sources: Annotated[
        list[str],
        typer.Argument(metavar="TARGET...", help="Library names, FILE.sb or FILE.sb:NAME."),
    ],
    over: Annotated[
        str, typer.Option(metavar="NAME=LOW..HIGH", help="The constant that varies: m=100..1e6.")
    ],
    settings: SetOption = None,
    points: Annotated[int, typer.Option(help="The number of rows.")] = 9,
    csv: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the table as CSV.")
    ] = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw it, as .png, .svg or .pdf.")
    ] = None,
    no_cache: NoCacheFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Put bounds side by side: where they cross, and where each is vacuous."""
    from symbound.api.compare import compare as run

    comparison = run(
        *sources,
        over=over,
        set=read_settings(settings),
        points=points,
        csv=csv,
        plot=plot,
        cache=not no_cache,
    )
    finish(comparison, as_json=as_json, established=bool(comparison))
