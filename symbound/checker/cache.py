"""Remembering what was checked, between runs. `recall/slots.py` says under what.

Each page is one JSON file, named by a digest and by the checking code. A file that is damaged, or
cannot be written, costs time and nothing else.
"""

import json
from contextlib import suppress
from functools import cache, cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any

from symbound.support.errors import InputError
from symbound.support.files import cache_folder, write_atomically
from symbound.syntax.modules import library_folder

# How the digest starts, of a page of the shipped record, and of the page of a user's result.
RECORDED, RESULT = "recorded ", "result "
_MOST_KEPT = 64  # on a result's page, which gains keys with each change to a statement above it
_CHECKING_CODE = ("kernel", "terms", "numeric", "syntax", "tactics", "models", "bounds", "checker")

News = list[tuple[str, str, object]]


def record_file() -> Path:
    return library_folder() / "record.json"


def recorded_name(digest: str) -> str:
    return sha256(digest.encode()).hexdigest()


def _code_digest() -> bytes:
    return code_digest()


@cache
def code_digest(*more_layers: str) -> bytes:
    package = Path(__file__).resolve().parent.parent
    sources = sorted(
        path
        for layer in (*_CHECKING_CODE, *more_layers)
        for path in (package / layer).rglob("*")
        if path.suffix in (".py", ".lark")
    )
    return sha256(b"\0".join(path.read_bytes() for path in sources)).digest()


class Cache:
    """Plain data under a digest and a key. When disabled it neither reads nor writes files."""

    def __init__(self, *, enabled: bool) -> None:
        self._enabled = enabled
        self._pages: dict[str, dict[str, Any]] = {}
        self._unsaved: dict[str, dict[str, Any]] = {}
        self._news: News | None = None

    def get(self, digest: str, key: str) -> Any:
        return self._page(digest).get(key)

    def put(self, digest: str, key: str, value: object) -> None:
        self._page(digest)[key] = value
        if self._news is None:
            self._unsaved.setdefault(digest, {})[key] = value
        else:
            self._news.append((digest, key, value))

    def start_news(self) -> News:
        """For a worker: from now on it saves nothing, and lists it for its parent to `take`."""
        self._unsaved, self._news = {}, []
        return self._news

    def take(self, news: News) -> None:
        for item in news:
            self.put(*item)

    def save(self) -> None:
        while self._enabled and self._unsaved:
            digest, new = self._unsaved.popitem()
            page = self._read(digest) | new  # another process may have added to it meanwhile
            if digest.startswith(RESULT):
                page = dict(list(page.items())[-_MOST_KEPT:])
            body = json.dumps(page)
            with suppress(OSError, RuntimeError, InputError):
                path = self._path(digest)
                path.parent.mkdir(parents=True, exist_ok=True)
                write_atomically(path, f"{_seal(digest, body)}\n{body}")

    def _page(self, digest: str) -> dict[str, Any]:
        if digest not in self._pages:
            self._pages[digest] = self._read(digest) if self._enabled else {}
        return self._pages[digest]

    @cached_property
    def _record(self) -> dict[str, Any]:
        with suppress(OSError, ValueError, TypeError):
            return dict(json.loads(record_file().read_bytes()))
        return {}

    def _read(self, digest: str) -> dict[str, Any]:
        if digest.startswith(RECORDED):
            return dict(self._record.get(recorded_name(digest.removeprefix(RECORDED)), {}))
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
