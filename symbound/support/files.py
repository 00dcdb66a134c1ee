"""Bytes as text, writing files without ever leaving half of one, and the user's cache folder."""

import codecs
import io
import json
import os
from contextlib import suppress
from pathlib import Path

from symbound.support.errors import InputError, Place


def as_text(stream: io.BufferedReader) -> io.TextIOWrapper:
    """The text of a file in UTF-8, UTF-16, UTF-32 or Windows-1252, with its line ends as they are.

    A detector that goes by letter frequencies takes mathematics in UTF-8 for other encodings.
    This one goes by the first four bytes, and so valid UTF-8 is always read as that.
    """
    return io.TextIOWrapper(stream, json.detect_encoding(stream.peek(4)[:4]), "symbound", "")


def _as_windows_text(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    stray = error.object[error.start : error.end]
    return stray.decode("cp1252", "replace") if error.encoding == "utf-8" else "\ufffd", error.end


codecs.register_error("symbound", _as_windows_text)


def write_atomically(path: Path, content: str | bytes) -> None:
    """Replace `path` by `content`, or leave it as it was and raise InputError."""
    target = Path(os.path.realpath(path))
    scratch = target.parent / f".{os.urandom(8).hex()}.tmp"
    try:
        if target.exists() and not target.is_file():
            raise InputError("cannot write here: it is not a regular file", Place(str(path)))
        scratch.write_bytes(content.encode() if isinstance(content, str) else content)
        if target.exists():
            scratch.chmod(target.stat().st_mode)
        os.replace(scratch, target)
    except OSError as error:
        raise InputError(f"cannot write this file: {error.strerror}", Place(str(path))) from None
    finally:
        with suppress(OSError):
            scratch.unlink()


def cache_folder() -> Path:
    """Where cached data lives. It may not exist, and may not be writable."""
    if chosen := os.environ.get("SYMBOUND_CACHE"):
        return Path(chosen)
    from platformdirs import user_cache_path

    return user_cache_path("symbound", appauthor=False)
