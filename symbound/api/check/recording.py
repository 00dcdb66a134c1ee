"""The record of the library's verdicts. `make record` runs this file, to write it afresh."""

import json
from typing import Any

from symbound.checker.cache import record_file, recorded_name
from symbound.checker.driver import Checker
from symbound.support.errors import InputError
from symbound.support.files import write_atomically
from symbound.support.process import exclusive
from symbound.support.status import ESTABLISHED
from symbound.syntax.modules import files_under, library_folder


@exclusive()
def library_record(*, cache: bool) -> dict[str, dict[str, Any]]:
    """What a check on this machine puts in the cache, for each file of the library."""
    checker = Checker(cache=cache)
    modules = [checker.loader.library(path.stem) for path in files_under(library_folder())]
    entries = [entry for module in modules for entry in module.entries]
    checker.prepare(entries)
    for module in modules:
        checker.background(module)  # works out what each tagged lemma waits for
    record: dict[str, dict[str, Any]] = {}
    for entry in entries:
        if checker.verdict(entry).status not in ESTABLISHED and entry.kind != "define":
            raise InputError(f"`{entry.name}` is not proved", entry.place)
        for page, key in (checker.slot(entry, what) for what in ("uses", "heads", "derived")):
            if (value := checker.cache.get(page, key)) is not None:
                record.setdefault(recorded_name(page), {})[key] = value
    return record


def as_text(record: dict[str, dict[str, Any]]) -> str:
    """JSON, with a line for each key, so that a change shows as a small diff."""

    def lines(page: dict[str, Any]) -> str:
        return ",\n".join(json.dumps({k: v}, separators=(",", ":"))[1:-1] for k, v in page.items())

    pages = (f'"{digest}":{{\n{lines(page)}\n}}' for digest, page in record.items())
    return "{\n" + ",\n".join(pages) + "\n}\n"


if __name__ == "__main__":
    write_atomically(record_file(), as_text(library_record(cache=False)))
