"""Reading source text, however an editor saved it."""

import codecs
from pathlib import Path

from symbound.support.errors import InputError, Place
from symbound.syntax.limits import MAX_FILE_BYTES

_TOO_LARGE = f"this is too large: the limit is {MAX_FILE_BYTES:,} bytes"


def normalise(text: str, name: str) -> str:
    """`text` without a byte order mark, and with Unix line ends."""
    if len(text) > MAX_FILE_BYTES:
        raise InputError(_TOO_LARGE, Place(name))
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def read_source(path: Path) -> str:
    """The normalised text of a file in UTF-8 or UTF-16."""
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
    encoding = _encoding(data)
    try:
        return normalise(data.decode(encoding), str(path))
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "replace").count("\n") + 1
        message = "this is not UTF-8 or UTF-16 text; save the file as UTF-8"
        raise InputError(message, Place(str(path), line)) from None


def _encoding(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if data[:1] == b"\0":
        return "utf-16-be"
    return "utf-16-le" if data[1:2] == b"\0" else "utf-8"
