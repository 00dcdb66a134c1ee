"""Many claims, one JSON object a line. A bad line gets an error of its own."""

import json
import os
import sys
from collections.abc import Iterator
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from symbound.api.prove.question import Question, read_question
from symbound.api.prove.report import Answer, verdict_on
from symbound.checker.claims.scheduler import Prover
from symbound.support.errors import InputError, Place
from symbound.support.files import as_text
from symbound.support.process import exclusive
from symbound.support.status import Status
from symbound.syntax.limits import MAX_FILE_BYTES
from symbound.syntax.modules import Loader
from symbound.syntax.parsing.lexer import fold_name
from symbound.terms.constructors import BUILT_IN_NAMES

_SORTS = ("real", "int", "nat")
_FIELDS = ("id", "claim", "given", "vars", "ints")
_OTHER_WORDS = dict.fromkeys(
    ["assume", "assumptions", "hypotheses", "conditions", "where"], "given"
)
_OTHER_WORDS |= {"variables": "vars", "integers": "ints"}


def decide_lines(prover: Prover, path: Path, timeout: float, latex: bool) -> Iterator[Answer]:
    """A line with no `id` is known by its number. The path `-` is standard input."""
    is_empty = True
    for number, line in enumerate(_lines(path), 1):
        if not line.strip() and len(line) <= MAX_FILE_BYTES:
            continue
        is_empty = False
        yield _answer(line, Place(str(path), number), prover, timeout, latex)
    if is_empty:
        raise InputError("there is no claim in this file", Place(str(path)))


@exclusive()
def _answer(line: str, place: Place, prover: Prover, timeout: float, latex: bool) -> Answer:
    identity: Any = place.line
    notes = ""
    try:
        case = _case(line)
        identity, notes = case.get("id", identity), _misspellings(case)
        question = _question(case, latex, Loader())
    except InputError as error:
        return Answer(Status.ERROR, f"{place}: {error}{notes}", id=identity)
    answer = verdict_on(question, prover.decide(question.statement, timeout))
    return replace(answer, message=answer.message + notes, id=identity)


def _lines(path: Path) -> Iterator[str]:
    try:
        # Standard input gets a reader of its own, which can be closed.
        source = os.dup(sys.stdin.fileno()) if str(path) == "-" else path
        with open(source, "rb") as file, as_text(file) as text:
            while line := text.readline(MAX_FILE_BYTES + 1):
                rest = line
                while rest and rest[-1] not in "\r\n":  # the rest of a line that is too long
                    rest = text.readline(MAX_FILE_BYTES)
                yield line
    except OSError as error:
        raise InputError(f"cannot read this file: {error.strerror}", Place(str(path))) from None


def _misspellings(case: dict[str, Any]) -> str:
    """Other fields are the user's own, but one that is nearly ours was probably meant for us."""
    notes = []
    for field in (each for each in case if each not in _FIELDS):
        for near in get_close_matches(field.lower()[:40], [*_FIELDS, *_OTHER_WORDS], 1, 0.75):
            meant = _OTHER_WORDS.get(near, near)
            notes.append(f'; the field "{field[:40]}" was ignored: did you mean "{meant}"?')
    return "".join(notes)


def _case(line: str) -> dict[str, Any]:
    if len(line) > MAX_FILE_BYTES:
        raise InputError(f"a line may have at most {MAX_FILE_BYTES:,} bytes")
    try:
        case = json.loads(line)
        json.dumps(case.get("id") if isinstance(case, dict) else None, allow_nan=False)
    except json.JSONDecodeError as error:
        raise InputError(f"this line is not JSON: {error.msg}, at column {error.colno}") from None
    except (ValueError, RecursionError):
        raise InputError("this line has a number too large, or is nested too deeply") from None
    if not isinstance(case, dict):
        raise InputError('a line must be an object such as {"id": "a", "claim": "x^2 >= 0"}')
    return case


def _question(case: dict[str, Any], latex: bool, loader: Loader) -> Question:
    claim, given, sorts = case.get("claim"), case.get("given", []), case.get("vars", {})
    if not isinstance(claim, str):
        raise InputError('"claim" must be there, and be text')
    given = [given] if isinstance(given, str) else given
    if not (isinstance(given, list) and all(isinstance(each, str) for each in given)):
        raise InputError('"given" must be a list of texts')
    if not (isinstance(sorts, dict) and all(sort in _SORTS for sort in sorts.values())):
        raise InputError('"vars" must give each name one of "real", "int" and "nat"')
    for name in sorts:
        if fold_name(name) in BUILT_IN_NAMES:
            raise InputError(f"`{name}` is built in, so it cannot be the name of a variable")
    ints = case.get("ints", [])
    ints = [ints] if isinstance(ints, str) else ints
    if not (isinstance(ints, list) and all(isinstance(each, str) for each in ints)):
        raise InputError('"ints" must be a list of names')
    if both := [name for name in ints if sorts.get(name) == "real"]:
        raise InputError(f'`{both[0]}` is in "ints", but "vars" says that it is real')
    ints = [*ints, *(name for name, sort in sorts.items() if sort != "real")]
    naturals = [name for name, sort in sorts.items() if sort == "nat"]
    question = read_question(claim, given, ints, latex, loader, naturals)
    return replace(question, spellings={fold_name(name): name for name in sorts})
