"""The built-in functions and big operators, by the LaTeX that starts them."""

from symbound.terms.binders import BIG_OPERATORS
from symbound.terms.functions import FUNCTIONS, Function, Style


def _in_style(style: Style) -> dict[str, Function]:
    return {tex: f for f in FUNCTIONS.values() if f.style is style for tex in f.latex}


NAMED_FUNCTIONS = _in_style(Style.OPERATOR)
BRACED_FUNCTIONS = _in_style(Style.COMMAND)
POSTFIX_FUNCTIONS = _in_style(Style.POSTFIX)
FENCES = {f.latex[0]: f for f in _in_style(Style.FENCE).values()}
# How many arguments in braces a command brings with it, as in `x^\frac{1}{2}`.
ARGUMENT_COUNTS = {tex: f.symbol.arity for tex, f in BRACED_FUNCTIONS.items()} | {r"\frac": 2}
LARGE_OPERATORS = {big.latex: big for big in BIG_OPERATORS.values() if big.is_large}
