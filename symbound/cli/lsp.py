"""`symbound lsp`."""

import os
import sys
from importlib.util import find_spec

import click

from symbound.support.errors import InputError


@click.command()
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # some editors pass it
def lsp() -> None:
    """Serve an editor, over standard input and output."""
    if not find_spec("pygls"):
        raise InputError("this needs pygls: pip install 'symbound[editor]'")
    from symbound.editor.server import serve

    serve()
    sys.stderr.flush()
    os._exit(0)  # the server has closed the output, which `main` would try to flush
