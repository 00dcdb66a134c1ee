"""A piece of LaTeX that knows how tightly it binds, and brackets of the right size."""

import re
from dataclasses import dataclass
from enum import IntEnum

from symbound.terms.binders import BIG_OPERATORS, EXTREMA


class Level(IntEnum):
    QUANTIFIED = 0
    IMPLICATION = 1
    OR = 2
    AND = 3
    RELATION = 4
    UNION = 5
    SUM = 6
    COMPOSITION = 7
    PRODUCT = 8
    FACTOR = 9  # may stand in a product, but not under a power: a fraction, a root, a power
    ATOM = 10


class Size(IntEnum):
    DISPLAY = 0
    INLINE = 1
    SCRIPT = 2


@dataclass(frozen=True)
class Fragment:
    """Some LaTeX. It `is_open` if it ends in a sum or the like, which takes in a later factor."""

    tex: str
    level: Level = Level.ATOM
    is_open: bool = False
    scripts: str = ""  # which of "_" and "^" its last symbol has already


# Regular expressions for the big operators: those set as a large sign, and those set as a word.
_LARGE = "|".join(re.escape(big.latex) for big in BIG_OPERATORS.values() if big.is_large)
_LARGE += r"|\\int"
_WORDS = "|".join(re.escape(big.latex) for big in BIG_OPERATORS.values() if not big.is_large)
_WORDS += "".join(f"|{re.escape(record.latex)}(?=_)" for record in EXTREMA.values())
BINDER = rf"{_LARGE}|{_WORDS}|\\mathop|\\Pr"
TALL = rf"{BINDER}|\\(frac|binom|begin)"  # what is higher than a line of text
_HEIGHTS = (
    ("Bigg", re.compile(r"\\begin\{|\\Bigg")),
    ("bigg", re.compile(rf"{_LARGE}|\\(bigg|binom)|\\sqrt\{{\\frac")),
    ("Big", re.compile(rf"({_WORDS})_|\\(frac|Pr_|mathop|Big)")),
    ("big", re.compile(r"\\big|\\sqrt")),
)


def fence(tex: str, size: Size, left: str = "(", right: str = ")") -> Fragment:
    """Put brackets of a fixed size around `tex`. Unlike `\\left`, they let a line be broken."""
    height = next((name for name, pattern in _HEIGHTS if pattern.search(tex)), "")
    if size is Size.DISPLAY and not height and left in tex and len(tex) > 24:
        height = "big"
    if size is Size.INLINE and height:
        height = "big"
    if height and size is not Size.SCRIPT:
        left, right = f"\\{height}l{left}", f"\\{height}r{right}"
    return Fragment(f"{left}{' ' if left[-1].isalpha() else ''}{tex}{right}")


def after_break(tex: str) -> str:
    """Guard a leading `[` or `*`, which TeX would take as an option of the line break before it."""
    return f"{{}}{tex}" if tex.startswith(("[", "*")) else tex


def at_least(level: Level, formula: Fragment, size: Size) -> Fragment:
    return formula if formula.level >= level else fence(formula.tex, size)


def ready_for(script: str, base: Fragment, size: Size) -> Fragment:
    """Put `base` in brackets, unless it can take the `script` ("_" or "^") as it is."""
    is_ready = base.level is Level.ATOM and script not in base.scripts
    return base if is_ready else fence(base.tex, size)
