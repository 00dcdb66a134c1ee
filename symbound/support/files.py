"""Writing files without ever leaving half of one, and the user's cache folder."""

import os
from contextlib import suppress
from pathlib import Path

from symbound.support.errors import InputError, Place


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
