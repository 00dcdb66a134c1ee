"""`symbound rademacher`."""

from typing import Annotated

import typer

from symbound.cli.output import JsonFlag, finish, progress_bar
from symbound.support.errors import InputError

_CLASS, _BOUND, _FILE, _WHERE = "A class on a data set", "A guarantee", "Reading FILE", "Running"


def rademacher(
    file: Annotated[
        str, typer.Argument(help="CSV, TSV or .npy: a row per hypothesis, a column per example.")
    ],
    draws: Annotated[
        int | None, typer.Option(help="Use Monte Carlo, with this many draws.")
    ] = None,
    tolerance: Annotated[
        float | None, typer.Option(help="Draw until the interval is within this of the estimate.")
    ] = None,
    confidence: Annotated[float, typer.Option(help="Of the interval.")] = 0.95,
    seed: Annotated[int, typer.Option(help="The same seed gives the same estimate.")] = 0,
    family: Annotated[
        str | None,
        typer.Option(
            "--class",
            help="thresholds, intervals, stumps, l1, l2, rbf or gram. FILE has a row per example.",
            rich_help_panel=_CLASS,
        ),
    ] = None,
    labels: Annotated[
        str | None,
        typer.Option(help="The column of labels, by name or number.", rich_help_panel=_CLASS),
    ] = None,
    radius: Annotated[
        float | None, typer.Option(help="Of a ball; 1 unless given.", rich_help_panel=_CLASS)
    ] = None,
    gamma: Annotated[
        float | None, typer.Option(help="In exp(-gamma |x - y|^2).", rich_help_panel=_CLASS)
    ] = None,
    bound: Annotated[
        str | None,
        typer.Option(help="A theorem to apply, such as erm_excess.", rich_help_panel=_BOUND),
    ] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="NAME=VALUE", help="A variable of the theorem.", rich_help_panel=_BOUND
        ),
    ] = None,
    transpose: Annotated[
        bool, typer.Option("--transpose", help="Swap rows and columns.", rich_help_panel=_FILE)
    ] = False,
    header: Annotated[
        bool | None, typer.Option(help="Whether the first row is a header.", rich_help_panel=_FILE)
    ] = None,
    row_names: Annotated[
        bool | None,
        typer.Option(help="Whether the first column names the rows.", rich_help_panel=_FILE),
    ] = None,
    delimiter: Annotated[
        str | None, typer.Option(help="A character, tab or space.", rich_help_panel=_FILE)
    ] = None,
    decimal: Annotated[
        str | None, typer.Option(help="The decimal mark: . or ,", rich_help_panel=_FILE)
    ] = None,
    skip: Annotated[
        int, typer.Option(help="Lines to pass over at the top.", rich_help_panel=_FILE)
    ] = 0,
    workers: Annotated[
        int | None, typer.Option(help="Threads; all cores unless given.", rich_help_panel=_WHERE)
    ] = None,
    scheduler: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.", rich_help_panel=_WHERE),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """The Rademacher complexity of your data: exact, or with a valid interval."""
    from symbound.api.rademacher import rademacher as measure

    with progress_bar() as progress:
        report = measure(
            file,
            draws=draws,
            seed=seed,
            tolerance=tolerance,
            confidence=confidence,
            transpose=transpose,
            family=family,
            labels=labels,
            radius=radius,
            gamma=gamma,
            bound=bound,
            set=_pairs(settings or []),
            header=header,
            row_names=row_names,
            delimiter=delimiter,
            decimal=decimal,
            skip=skip,
            workers=workers,
            scheduler=scheduler,
            progress=progress,
        )
    finish(report, as_json=as_json)


def _pairs(settings: list[str]) -> dict[str, str]:
    pairs = {}
    for setting in settings:
        name, _, value = (part.strip() for part in setting.partition("="))
        if not name or not value:
            raise InputError(f"--set takes NAME=VALUE, such as delta=0.05, not {setting!r}")
        if name in pairs:
            raise InputError(f"--set gives {name} twice")
        pairs[name] = value
    return pairs
