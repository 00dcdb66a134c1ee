"""Remembering accepted proofs between runs.

There is one JSON file for each module, named by its text, its imports and the code that checked
it. A file that is damaged, or cannot be written, costs time and nothing else.
"""

import json
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from symbound.support.errors import InputError
from symbound.support.files import cache_folder, write_atomically

_CHECKING_CODE = ("kernel", "terms", "numeric", "syntax", "tactics", "models", "bounds", "checker")


@cache
def _code_digest() -> bytes:
    package = Path(__file__).resolve().parent.parent
    sources = sorted(
        path
        for layer in _CHECKING_CODE
        for path in (package / layer).rglob("*")
        if path.suffix in (".py", ".lark")
    )
    return sha256(b"\0".join(path.read_bytes() for path in sources)).digest()


class Cache:
    """Plain data under a digest and a key. When disabled it neither reads nor writes files."""

    def __init__(self, *, enabled: bool) -> None:
        self._enabled = enabled
        self._pages: dict[str, dict[str, Any]] = {}
        self._changed: set[str] = set()

    def get(self, digest: str, key: str) -> Any:
        return self._page(digest).get(key)

    def put(self, digest: str, key: str, value: object) -> None:
        self._page(digest)[key] = value
        self._changed.add(digest)

    def save(self) -> None:
        while self._enabled and self._changed:
            digest = self._changed.pop()
            # Another process may have added to the page meanwhile.
            body = json.dumps(self._read(digest) | self._pages[digest])
            with suppress(OSError, RuntimeError, InputError):
                path = self._path(digest)
                path.parent.mkdir(parents=True, exist_ok=True)
                write_atomically(path, f"{_seal(digest, body)}\n{body}")

    def _page(self, digest: str) -> dict[str, Any]:
        if digest not in self._pages:
            self._pages[digest] = self._read(digest) if self._enabled else {}
        return self._pages[digest]

    def _read(self, digest: str) -> dict[str, Any]:
        with suppress(OSError, RuntimeError, ValueError):
            seal, _, body = self._path(digest).read_text().partition("\n")
            if seal == _seal(digest, body):
                return dict(json.loads(body))
        return {}

    @staticmethod
    def _path(digest: str) -> Path:
        return cache_folder() / "checked" / f"{_seal(digest, '')[:32]}.json"


def _seal(digest: str, body: str) -> str:
    return sha256(_code_digest() + f"{digest}\n{body}".encode()).hexdigest()
