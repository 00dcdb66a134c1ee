"""Shorter ways to write a formula. They are proposals, for the kernel to check."""

from contextlib import suppress

from symbound.kernel.terms import Term
from symbound.syntax.printer import show
from symbound.terms import folding


def simpler(term: Term) -> list[Term]:
    """The forms that are shorter than `term`, shortest first. Summands keep their order, unless
    some of them merge."""
    from symbound.bounds.sympy_bridge import Bridge, UnreadableError

    bridge, forms = Bridge(), [folding.fold(term)]
    with suppress(UnreadableError, ValueError):
        parts = [bridge.to_term(bridge.to_sympy(part)) for part in folding.summands(term)]
        forms.append(folding.total(parts))
        whole = bridge.to_term(bridge.to_sympy(term))
        if len(folding.summands(whole)) < len(folding.summands(forms[-1])):
            forms.append(whole)
    return sorted((t for t in dict.fromkeys(forms) if _length(t) < _length(term)), key=_length)


def _length(term: Term) -> int:
    return folding.size(term) + show(term).count("(")
