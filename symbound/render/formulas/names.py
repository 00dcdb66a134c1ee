"""Names, numerals and sorts in LaTeX."""

import re

from symbound.render.formulas.fragment import Fragment, Level
from symbound.render.formulas.vocabulary import GREEK
from symbound.syntax.parsing.tree import SortExpr

_NAME = re.compile(r"([A-Za-z]+?)(?:_?(hat|bar|tilde|star))?(?:_?([0-9]+)|_([A-Za-z0-9]+))?('*)")
MATRIX = SortExpr("(mat)")  # the built-in `mat`, under a name that no type of a user's can have
_SETS = {"real": r"\mathbb{R}", "int": r"\mathbb{Z}", "nat": r"\mathbb{N}"}
_SETS["bool"] = r"\{\mathrm{true}, \mathrm{false}\}"


def _letter(stem: str) -> str | None:
    if f"\\{stem}" in GREEK or stem == "ell":
        return f"\\{stem}"
    return stem if len(stem) == 1 else None


def spelt_out(name: str, font: str = "mathit") -> Fragment:
    """The name as it was typed."""
    word = name.rstrip("'")
    letters = (c if c.isascii() else f"[{ord(c):X}]" for c in word)
    tex = "".join(letters).replace("_", r"\_")
    return Fragment(f"\\{font}{{{tex}}}{name[len(word) :]}", scripts="^" * (word != name))


def symbol(name: str, font: str = "mathit") -> Fragment:
    """`delta1` is δ₁, `x_max` has a subscript, `hstar` a star and `Rhat` a hat."""
    match = _NAME.fullmatch(name)
    if not match or not (tex := _letter(match[1])) or name in ("that", "what", "chat"):
        return spelt_out(name, font)
    _, decoration, digits, word, primes = match.groups()
    if decoration in ("hat", "bar", "tilde"):
        tex = f"\\{decoration}{{{tex}}}"
    if below := digits or (word and (_letter(word) or rf"\mathrm{{{word}}}")):
        tex += f"_{{{below}}}"
    above = primes + ("^{*}" if decoration == "star" else "")
    return Fragment(tex + above, scripts="_" * bool(below) + "^" * bool(above))


def numeral(text: str) -> Fragment:
    digits, _, exponent = text.lower().partition("e")
    if not exponent:
        return Fragment(digits)
    power = f"10^{{{int(exponent)}}}"
    if digits == "1":
        return Fragment(power, Level.FACTOR)
    return Fragment(rf"{digits} \times {power}", Level.PRODUCT)


def type_name(name: str) -> str:
    if name in _SETS:
        return _SETS[name]
    return rf"\mathcal{{{name}}}" if re.fullmatch("[A-Z]", name) else spelt_out(name, "mathsf").tex
