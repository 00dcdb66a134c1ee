"""`symbound verify`."""

from typing import Annotated

import typer

from symbound.cli.output import JsonFlag, finish, progress_bar
from symbound.support.errors import InputError


def verify(
    targets: Annotated[
        list[str], typer.Argument(metavar="TARGET...", help="Files, folders or names of results.")
    ],
    seed: Annotated[int, typer.Option(help="With --models, a seed gives the same report.")] = 0,
    seconds: Annotated[float | None, typer.Option(help="Search each statement this long.")] = None,
    models: Annotated[int | None, typer.Option(help="Try this many models of each.")] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="Fix a variable: m=200, A=matrix.csv."),
    ] = None,
    sharpness: Annotated[
        bool, typer.Option("--sharpness", help="Drop each assumption, and move each constant.")
    ] = False,
    plot: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Draw the left side against the bound: png, svg or pdf."),
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Run statements on sampled models, looking for a counterexample."""
    from symbound.api.verify import verify as run

    pairs: dict[str, str] = {}
    for setting in settings or []:
        name, _, value = (part.strip() for part in setting.partition("="))
        if not name or not value:
            raise InputError(f"--set takes NAME=VALUE, such as m=200, not {setting!r}")
        if name in pairs:
            raise InputError(f"--set gives {name} twice")
        pairs[name] = value
    with progress_bar() as progress:
        report = run(
            *targets,
            seed=seed,
            seconds=seconds,
            models=models,
            set=pairs,
            sharpness=sharpness,
            plot=plot,
            scheduler=scheduler,
            progress=progress,
        )
    finish(report, as_json=as_json, established=bool(report))
