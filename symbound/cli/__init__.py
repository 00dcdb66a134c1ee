"""The command line. Each command lives in a module of its own, loaded only when it is run."""

import io
import os
import sys
from contextlib import suppress
from importlib import import_module
from typing import Any, NoReturn

import click

from symbound import __version__
from symbound.cli.output import report_bad_input
from symbound.support.errors import InputError
from symbound.support.process import with_room_to_recurse

# command -> "module:function"
_COMMANDS = {
    "check": "check:check",
    "proofread": "proofread:proofread",
    "prove": "prove:prove",
    "derive": "derive:derive",
    "compare": "compare:compare",
    "verify": "verify:verify",
    "latex": "latex:latex",
    "plot": "plot:plot",
    "rademacher": "rademacher:rademacher",
    "grade": "grade:grade",
    "lsp": "lsp:lsp",
    "list": "library:list_",
    "show": "library:show",
}
_INTERRUPTED = 130  # as shells report Ctrl-C; click's own 1 would read as "not established"
_PIPE_CLOSED = 141  # likewise, when the reader of the output has gone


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
        except BrokenPipeError:  # else click would exit with 1
            _abandon_output(_PIPE_CLOSED)


@click.group(
    cls=_Commands,
    context_settings={
        "show_default": True,
        "max_content_width": 100,
        "help_option_names": ["-h", "--help"],
    },
)
@click.version_option(__version__, message="symbound %(version)s", help="Print the version.")
def _symbound() -> None:
    """Proofread LaTeX notes, derive bounds and check proofs, in learning theory.

    Exit status: 0 established, 1 not established, 2 bad input.
    """


def main(arguments: list[str] | None = None) -> None:
    """Run one command, and exit with its status."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # its code page may have no Greek
            stream.reconfigure(errors="backslashreplace")
    try:
        try:
            _run(arguments)
        finally:
            print(end="", flush=True)  # so that a failure to write shows here, and not at exit
    except BrokenPipeError:
        _abandon_output(_PIPE_CLOSED)
    except OSError as error:
        with suppress(OSError):
            print(f"error: {error.filename or 'the output'}: {error.strerror}", file=sys.stderr)
        _abandon_output(2)


@with_room_to_recurse
def _run(arguments: list[str] | None) -> None:
    try:
        _symbound(args=arguments, prog_name="symbound")  # with None, click expands *.sb on Windows
    except InputError as error:
        problem = error
    except MemoryError:
        problem = InputError("there is not enough memory for this")
    report_bad_input(problem, as_json="--json" in (sys.argv if arguments is None else arguments))
    sys.exit(2)


def _abandon_output(status: int) -> NoReturn:
    """Exit, and keep Python from trying again to write what is buffered."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with suppress(OSError):
            stream.flush()
        with suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    sys.exit(status)
