"""The command line. Each command lives in a module of its own, loaded only when it is run."""

import gc
import sys
from importlib import import_module
from typing import Any

import click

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
_INTERRUPTED = 130  # as shells report Ctrl-C; click's own 1 would read as "not established"


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            from symbound.syntax.parsing.diagnosis import suggestion

            ctx.fail(f"No such command {cmd_name!r}{suggestion(cmd_name, _COMMANDS)}")
        module, function = _COMMANDS[cmd_name].split(":")
        command: click.Command = getattr(import_module(f"symbound.cli.{module}"), function)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            sys.exit(_INTERRUPTED)


@click.group(cls=_Commands, context_settings={"show_default": True, "max_content_width": 100})
@click.version_option(__version__, message="symbound %(version)s", help="Print the version.")
def _symbound() -> None:
    """Check, derive, verify and typeset generalisation bounds.

    Exit status: 0 established, 1 not established, 2 bad input.
    """


def main(arguments: list[str] | None = None) -> None:
    """Run one command, and exit with its status."""
    arguments = sys.argv[1:] if arguments is None else arguments
    gc.set_threshold(50_000, 20, 100)  # proofs make many small objects, and few cycles
    try:
        _symbound(args=arguments, prog_name="symbound")
    except InputError as error:
        report_bad_input(error, as_json="--json" in arguments)
        sys.exit(2)
