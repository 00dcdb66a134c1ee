"""Products and slashed quotients: which sign or space goes between two factors."""

import re

from symbound.render.formulas.fragment import BINDER, Fragment, Level, Size, at_least, fence

_BRACKET = re.compile(r"(\\[Bb]igg?l)?\(")
_WORD_AT_END = re.compile(r"\\mathit\{[^{}]*\}'*$")


def _is_set_apart(factor: str) -> bool:
    return factor.startswith(r"\frac") or (factor.endswith("}") and r"\sqrt" in factor[-40:])


def _closed(formula: Fragment, level: Level, size: Size) -> Fragment:
    return fence(formula.tex, size) if formula.is_open or formula.level < level else formula


def slashed(top: Fragment, bottom: Fragment, size: Size) -> Fragment:
    top, bottom = _closed(top, Level.PRODUCT, size), _closed(bottom, Level.FACTOR, size)
    return Fragment(f"{top.tex}/{bottom.tex}", Level.SUM)


def product(left: Fragment, right: Fragment, size: Size) -> Fragment:
    left, right = _closed(left, Level.PRODUCT, size), at_least(Level.FACTOR, right, size)
    if (
        re.match(r"[0-9.]|\\mathit\{[^{}]*\}(?!\(|\\[Bb]ig)", right.tex)
        or _WORD_AT_END.search(left.tex[-100:])
        or (left.tex[-1].isdigit() and right.tex.startswith((r"\frac", r"\mathbf{1}")))
    ):
        sign = r" \cdot "
    elif left.tex.endswith(("vert", "Vert")) and right.tex.startswith((r"\lvert", r"\lVert")):
        sign = r"\,"
    elif left.tex[-1].isdigit() or re.match(rf"{BINDER}|\\ln|\\exp", right.tex):
        sign = " "
    elif _BRACKET.search(right.tex[:40]) or left.tex[-1] in "!)" or _is_set_apart(left.tex):
        sign = r"\,"  # sets a product apart from a call
    else:
        sign = " "
    return Fragment(f"{left.tex}{sign}{right.tex}", Level.PRODUCT, right.is_open)
