"""A term as LaTeX mathematics, for the other commands and for Jupyter."""

from symbound.kernel.terms import Term
from symbound.render.formulas.notation import NotationInForce, Symbols, default_notation
from symbound.render.formulas.tex_printer import Printer
from symbound.syntax.delaborate import delaborate
from symbound.syntax.parsing.tree import Expr


def to_latex(item: Term | Expr, notation: NotationInForce | None = None) -> str:
    """Bare mathematics, for LaTeX (with amsmath and amssymb) and for MathJax."""
    expr = delaborate(item) if isinstance(item, Term) else item
    variables = [x.name for x in item.free] if isinstance(item, Term) else []
    return Printer(Symbols(notation or default_notation(), [expr], variables)).tex(expr)
