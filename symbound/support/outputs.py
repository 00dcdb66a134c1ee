"""Writing a file that a user asked for, without losing one of their own.

What symbound writes is marked with a checksum, so a file that was edited since counts as the
user's. A format that has comments ends with its mark. For the others the cache folder holds it.
"""

import logging
import os
import shutil
from contextlib import suppress
from hashlib import sha256
from itertools import count
from pathlib import Path

from symbound.support.errors import InputError, Place
from symbound.support.files import cache_folder, write_atomically

_COMMENTS = {".tex": "% {}\n", ".sb": "# {}\n", ".md": "\n<!-- {} -->\n"}
_LARGEST_OUTPUT = 1 << 28  # bytes; a longer file is not read to see whose it is


def marked(text: str, path: Path) -> str:
    """`text` as it is to be written to `path`."""
    text = text if text.endswith("\n") else text + "\n"
    return text + _mark(text.encode(), path).decode()


def write_output(path: Path, content: str | bytes) -> None:
    """Write `content`, which has been `marked` if it is text. Another's file is first copied to
    `NAME.bak`, and a warning is logged."""
    data = content.encode() if isinstance(content, str) else content
    try:
        backup = _keep(path) if path.is_file() and not _is_replaceable(path, data) else None
    except OSError as error:
        message = f"cannot keep a copy of this file, so it was left as it is: {error.strerror}"
        raise InputError(message, Place(str(path))) from None
    write_atomically(path, data)
    if backup:
        logging.getLogger("symbound").warning(
            "%s had contents that symbound did not write, so they are kept as %s", path, backup
        )
    if not _mark(data, path):
        with suppress(OSError):
            _receipt(data).parent.mkdir(parents=True, exist_ok=True)
            _receipt(data).touch()


def _mark(body: bytes, path: Path) -> bytes:
    words = f"Written by symbound, checksum {sha256(body).hexdigest()[:12]}"
    return _COMMENTS.get(path.suffix.lower(), "").format(words).encode()


def _receipt(data: bytes) -> Path:
    return cache_folder() / "written" / sha256(data).hexdigest()


def _is_replaceable(path: Path, new: bytes) -> bool:
    if path.stat().st_size > _LARGEST_OUTPUT:
        return False
    old = path.read_bytes()
    if old in (b"", new):
        return True
    if not (size := len(_mark(b"", path))):
        return os.path.exists(_receipt(old))
    old = old.replace(b"\r\n", b"\n")  # as git may have checked it out
    return old[-size:] == _mark(old[:-size], path)


def _keep(path: Path) -> Path:
    names = (f"{path.name}{f'.{k}' if k > 1 else ''}.bak" for k in count(1))
    backup = next(each for each in map(path.with_name, names) if not os.path.lexists(each))
    try:
        shutil.copy2(path, backup)
    except OSError:
        backup.unlink(missing_ok=True)  # half a copy would pass for a whole one
        raise
    return backup
