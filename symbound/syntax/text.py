"""Reading source text, however an editor saved it."""

import io
from pathlib import Path

from symbound.support.errors import InputError, Place
from symbound.support.files import as_text
from symbound.syntax.limits import MAX_FILE_BYTES

_TOO_LARGE = f"this is too large: the limit is {MAX_FILE_BYTES:,} bytes"


def normalise(text: str, name: str) -> str:
    """`text` without a byte order mark, and with Unix line ends."""
    if len(text) > MAX_FILE_BYTES:
        raise InputError(_TOO_LARGE, Place(name))
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def read_source(path: Path) -> str:
    """The normalised text of a file."""
    place = Place(str(path))
    try:
        if path.is_dir():
            raise InputError("this is a folder, not a file", place)
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read this file: {error.strerror}", place) from None
    if len(data) > MAX_FILE_BYTES:
        raise InputError(_TOO_LARGE, place)
    return normalise(as_text(io.BufferedReader(io.BytesIO(data))).read(), str(path))
