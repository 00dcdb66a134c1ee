"""The targets that a command is given: names, paths or text, in lists of any depth."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from symbound.support.errors import InputError

Target = str | os.PathLike[str]


def flattened(target: object) -> Iterator[str | Path]:
    """Each target in turn. Text stays text, as it may be a name or a source."""
    if isinstance(target, str | os.PathLike):
        yield target if isinstance(target, str) else Path(target)
    elif isinstance(target, Iterable) and not isinstance(target, bytes):
        yield from (source for each in target for source in flattened(each))
    else:
        raise InputError(f"a target is text or a path, not {type(target).__name__}")
