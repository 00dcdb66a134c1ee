"""How wide a formula will be, in points of 10-point Computer Modern, without running TeX."""

from collections.abc import Sequence
from string import ascii_lowercase, ascii_uppercase

from symbound.render.formulas import vocabulary as v
from symbound.render.formulas.structure import Atom, parse

_LOWER = "53 43 43 52 47 60 51 58 34 47 55 32 88 60 48 50 48 48 47 36 57 52 74 57 53 51"
_UPPER = "75 81 79 86 80 78 79 91 52 65 92 68 108 91 79 78 79 77 67 72 79 81 108 91 80 75"
_WIDTHS = {
    letter: int(tenths) / 10
    for letter, tenths in zip(
        ascii_lowercase + ascii_uppercase, f"{_LOWER} {_UPPER}".split(), strict=True
    )
}
_WIDTHS |= dict.fromkeys("()", 3.9) | dict.fromkeys([*"[]|.,;:!", r"\lvert", r"\rvert"], 2.8)
_WIDTHS |= dict.fromkeys([*"0123456789/", r"\{", r"\}", r"\circ", r"\lVert", r"\rVert", r"\|"], 5.0)
_WIDTHS |= dict.fromkeys([r"\to", r"\mapsto", r"\gets"], 10.0)
_WIDTHS |= {name: 8.0 if name[1].isupper() else 5.8 for name in v.GREEK}
_WIDTHS |= {r"\cdot": 2.8, r"\mid": 2.8, r"\dots": 13.4, r"\implies": 22.0, r"\iff": 24.0}
_WIDTHS |= {r"\ell": 4.2, r"\in": 6.7, r"\_": 3.6, "": 0.0} | dict.fromkeys(v.STYLES, 0.0)
_WIDTHS |= v.SPACES
_SIZED = {"big": 4.6, "Big": 6.0, "bigg": 7.4, "Bigg": 8.0}
_LIMITS = (v.LARGE - {r"\int"}) | v.WITH_LIMITS | {r"\mathop", r"\operatorname*"}
_SCRIPT = 0.8  # a 7-point font is wider than 0.7 of a 10-point one


def width(tex: str) -> float:
    return sum(widths(parse(tex)))


def text_width(text: str) -> float:
    narrow = sum(c in " .,;:'()ijlftr" for c in text)
    return 3.3 * narrow + 5.2 * (len(text) - narrow) + 2 * sum(c.isupper() for c in text)


def widths(row: Sequence[Atom], in_script: bool = False) -> list[float]:
    """The width of each atom, with the space around it."""
    return [_atom(atom, in_script) + (0 if in_script else _spacing(atom)) for atom in row]


def _spacing(atom: Atom) -> float:
    if atom.head in v.RELATIONS:
        return 5.6
    if atom.head in v.OPERATORS:
        return 4.5
    if atom.head in _LIMITS:
        return 3.3
    return 1.7 if atom.head in v.FUNCTIONS or atom.head in (",", ";") else 0.0


def _atom(atom: Atom, in_script: bool) -> float:
    nucleus = _nucleus(atom, in_script)
    if not atom.scripts:
        return nucleus
    scripts = _SCRIPT * max(sum(widths(row, True)) for row in atom.scripts.values())
    if atom.head in _LIMITS and not in_script:
        return max(nucleus, scripts)
    return nucleus + scripts + 0.5


def _nucleus(atom: Atom, in_script: bool) -> float:
    head = atom.head
    if head in v.TEXTS:
        return text_width(atom.text)
    if head in v.SIZED:
        extra = 1.5 if atom.text in (r"\{", r"\}") else 0.0
        return 3.4 if "vert" in atom.text else _SIZED[head[1:].rstrip("lrm")] + extra
    if head in v.FUNCTIONS:
        return text_width(head[1:])
    if head in v.LARGE:
        return 14.5
    if not atom.arguments:
        return _WIDTHS.get(head, 7.8)
    inner = max(_table(row, in_script) for row in atom.arguments)
    if head.startswith(r"\begin") or head == r"\left" or "binom" in head:
        return inner + 15
    if head in v.FRACTIONS:
        return inner + 2.4
    return inner + 10 if head == r"\sqrt" else inner


def _table(row: Sequence[Atom], in_script: bool) -> float:
    """The width of a row that `&` and `\\\\` may divide into cells."""
    columns: dict[int, float] = {}
    column, cell = 0, 0.0
    for atom, each in zip(row, widths(row, in_script), strict=True):
        if atom.head in ("&", r"\\"):
            column, cell = (column + 1, 10.0) if atom.head == "&" else (0, 0.0)
        else:
            cell += each
            columns[column] = max(columns.get(column, 0.0), cell)
    return sum(columns.values())
