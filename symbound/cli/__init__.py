"""The command line. Each command lives in a module of its own, loaded only when it is run."""

import gc
import sys
from importlib import import_module

import typer

from symbound import __version__
from symbound.cli.output import report_bad_input
from symbound.support.errors import InputError

# command -> "module:function"
_COMMANDS = {
    "check": "check:check",
    "prove": "prove:prove",
    "derive": "derive:derive",
    "compare": "compare:compare",
    "verify": "verify:verify",
    "latex": "latex:latex",
    "plot": "plot:plot",
    "rademacher": "rademacher:rademacher",
    "list": "library:list_",
    "show": "library:show",
}

# A claim such as "-x <= 0" is an argument, though it starts like an option.
_SETTINGS = {"prove": {"ignore_unknown_options": True}}


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"symbound {__version__}")
        raise typer.Exit


def _root(
    version: bool = typer.Option(
        False, "--version", callback=_print_version, is_eager=True, help="Print the version."
    ),
) -> None:
    """Check, derive, verify and typeset generalisation bounds.

    Exit status: 0 established, 1 not established, 2 bad input.
    """


def _application(arguments: list[str]) -> typer.Typer:
    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
    app.callback()(_root)
    for name in [word for word in arguments[:1] if word in _COMMANDS] or _COMMANDS:
        module, function = _COMMANDS[name].split(":")
        command = getattr(import_module(f"symbound.cli.{module}"), function)
        app.command(name, context_settings=_SETTINGS.get(name))(command)
    return app


def main(arguments: list[str] | None = None) -> None:
    """Run one command, and exit with its status."""
    arguments = sys.argv[1:] if arguments is None else arguments
    gc.set_threshold(50_000, 20, 100)  # proofs make many small objects, and few cycles
    try:
        _application(arguments)(args=arguments, prog_name="symbound")
    except InputError as error:
        report_bad_input(error, as_json="--json" in arguments)
        sys.exit(2)
