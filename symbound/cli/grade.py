"""`symbound grade`."""

from typing import Any

import click

from symbound.api.grade import DEFAULT_EXERCISE_TIMEOUT
from symbound.api.grade import grade as run_grade
from symbound.cli.options import no_cache_flag, only_option, reporting
from symbound.cli.output import Report, progress_bar


@click.command()
@click.argument("sheet")
@click.argument("folder")
@only_option
@click.option("--csv", metavar="FILE", help="Write the marks, for a gradebook.")
@click.option("--feedback", metavar="FOLDER", help="Write each student's bad steps to a file.")
@click.option("--gradescope", metavar="FILE", help="Write results.json, for one submission.")
@click.option("--timeout", default=DEFAULT_EXERCISE_TIMEOUT, help="Seconds for each answer.")
@no_cache_flag("Prove everything afresh.")
@reporting
def grade(sheet: str, folder: str, **options: Any) -> Report:
    """Mark a class's answers to the exercises of a sheet.

    Each .sb file in FOLDER is one student's.
    """
    with progress_bar() as progress:
        return run_grade(sheet, folder, progress=progress, **options)
