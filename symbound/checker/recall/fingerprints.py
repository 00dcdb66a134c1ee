"""Digests of what a user wrote, which comments and layout do not change."""

from dataclasses import is_dataclass, replace
from hashlib import sha256
from typing import NamedTuple

from symbound.support.errors import Place
from symbound.syntax.entries import Entry
from symbound.syntax.parsing.blocks import ResultBlock


class Fingerprint(NamedTuple):
    whole: str
    outside: str  # of what later blocks can see of it: all but its proof
    places: list[Place]  # of its parts, in an order that is the same in any layout


def hashed(*parts: object) -> str:
    """Of plain data."""
    return sha256(ascii(parts).encode()).hexdigest()


def fingerprint(entry: Entry) -> Fingerprint:
    block, places = entry.block, [entry.place]
    head = replace(block, proof=()) if isinstance(block, ResultBlock) else block
    outside = hashed(_plain(head, places))
    return Fingerprint(hashed(outside, _plain(entry.proof, places)), outside, places)


def _plain(part: object, places: list[Place]) -> object:
    """A syntax tree as nested lists. Its places are taken out, and put in `places`."""
    if isinstance(part, Place):
        places.append(part)
        return None
    if isinstance(part, tuple | list):
        return [_plain(each, places) for each in part]
    if is_dataclass(part):
        return [type(part).__name__, *(_plain(each, places) for each in vars(part).values())]
    return part
