"""Reading scalar mathematics written in LaTeX. What could mean two things is refused."""

from symbound.readers.tex.reading import LatexClaim, read_latex, read_latex_claim

__all__ = ["LatexClaim", "read_latex", "read_latex_claim"]
