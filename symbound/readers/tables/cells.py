"""What one cell of a text table holds. Numbers are spelled as people spell them."""

import re
from collections.abc import Iterable
from fractions import Fraction

LONGEST_CELL = 1200  # the full decimal expansion of any double fits

_MISSING = re.compile(
    r"[+-]?(nan|inf|infinity|∞|1\.#\w+)|n/?a|<na>|none|null|nil|missing|[-–—?.]+"
    r"|#(n/a|nv|div/0!|value!|num!|ref!|name\?|null!|#+)",
    re.IGNORECASE,
)
_TRUTH = {"true": "1", "false": "0"}
_RATIO = re.compile(r"[+-]?[0-9]+/0*[1-9][0-9]*")
_TYPOGRAPHY = str.maketrans(
    {"−": "-", "–": "-", "\xa0": " ", "\u202f": " ", "\u2009": " ", "’": "'"}
)
# Each byte's part in a plain number. Translating is many times faster than a regular expression.
_ROLES = dict(zip(b"0123456789eE.\n", "0000000000ee.\n", strict=True))
_ROLE_OF_BYTE = "".join(_ROLES.get(byte, "?") for byte in range(256)).encode()
_VERY_LONG = b"0" * (LONGEST_CELL // 3)


def _grammar(mark: str, other: str) -> re.Pattern[str]:
    whole = rf"[0-9]+|[1-9][0-9]{{0,2}}(?P<group>[{other} '])[0-9]{{3}}(?:(?P=group)[0-9]{{3}})*"
    return re.compile(
        rf"[+-]?(?:(?:{whole})(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][+-]?[0-9]{{1,3}})?"
    )


_GRAMMARS = {".": _grammar(".", ","), ",": _grammar(",", ".")}


def canonical(cell: str, decimal: str) -> str | None:
    """The number in `cell` as `Fraction` reads it, or None if there is none."""
    if len(cell) > LONGEST_CELL:
        return None
    if not cell.isascii():
        cell = cell.translate(_TYPOGRAPHY)
    if match := _GRAMMARS[decimal].fullmatch(cell):
        return (cell.replace(match["group"], "") if match["group"] else cell).replace(",", ".")
    return cell if _RATIO.fullmatch(cell) else _TRUTH.get(cell.lower())


def is_number(cell: str) -> bool:
    return canonical(cell, ".") is not None or canonical(cell, ",") is not None


def is_missing(cell: str) -> bool:
    return not cell or _MISSING.fullmatch(cell) is not None


def is_text(cell: str) -> bool:
    return not is_number(cell) and not is_missing(cell)


def plain_spelling(cells: list[str], decimal: str) -> tuple[list[str], bool] | None:
    """The cells as `float` reads them, and whether they are written as whole numbers.

    None unless `float` accepts nothing here that `canonical` would refuse.
    """
    joined = "\n".join(cells)
    if decimal == ",":
        if "." in joined or joined.count("\n") >= len(cells):
            return None
        joined = joined.replace(",", ".")
        cells = joined.split("\n")
    roles = joined.encode(errors="replace").translate(_ROLE_OF_BYTE, b"+-")
    exponents = b"e" in roles
    if b"?" in roles or _VERY_LONG in roles or (exponents and b"e0000" in roles):
        return None
    return cells, not exponents and b"." not in roles


def to_float(number: str) -> float:
    """A canonical number as the nearest double, which may be infinite."""
    try:
        return float(Fraction(number)) if "/" in number else float(number)
    except OverflowError:
        return float("inf")


def rough_values(cells: Iterable[str]) -> list[float]:
    """The numbers among `cells`, under whichever decimal mark fits: enough to judge a layout."""
    numbers = (canonical(cell, ".") or canonical(cell, ",") for cell in cells)
    return [to_float(number) for number in numbers if number]


def quoted(cell: str) -> str:
    return repr(cell if len(cell) <= 30 else cell[:27] + "...")
