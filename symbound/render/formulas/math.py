"""Terms and statements as mathematics, for the other commands and for Jupyter."""

from symbound.kernel.terms import Term
from symbound.render.formulas.notation import NotationInForce, Symbols, default_notation
from symbound.render.formulas.tex_printer import Printer
from symbound.render.pages.contents import Chapter
from symbound.render.pages.document import Composer
from symbound.render.pages.markdown_writer import markdown
from symbound.syntax.delaborate import delaborate
from symbound.syntax.modules import Entry
from symbound.syntax.parsing.tree import Expr


def to_latex(item: Term | Expr, notation: NotationInForce | None = None) -> str:
    """Bare mathematics, for LaTeX (with amsmath and amssymb) and for MathJax."""
    expr = delaborate(item) if isinstance(item, Term) else item
    variables = [x.name for x in item.free] if isinstance(item, Term) else []
    return Printer(Symbols(notation or default_notation(), [expr], variables)).tex(expr)


def statement_markdown(entry: Entry) -> str:
    """A definition or a result, without its proof, as Markdown with mathematics."""
    composer = Composer(
        [Chapter("", [entry])], {}, NotationInForce([entry.module]), hide_proofs=True
    )
    return markdown([composer.item(entry)], has_anchors=False)
