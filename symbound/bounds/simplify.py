"""Shorter ways to write a formula. They are proposals, for the kernel to check."""

from contextlib import suppress

from symbound.bounds import scalars
from symbound.kernel.terms import Term
from symbound.syntax.printer import show


def simpler(term: Term) -> list[Term]:
    """The forms that are shorter than `term`, shortest first. Summands keep their order, unless
    some of them merge."""
    from symbound.bounds.bridge import Bridge, UnreadableError

    bridge, forms = Bridge(), [scalars.fold(term)]
    with suppress(UnreadableError, ValueError):
        parts = [bridge.to_term(bridge.to_sympy(part)) for part in scalars.summands(term)]
        forms.append(scalars.total(parts))
        whole = bridge.to_term(bridge.to_sympy(term))
        if len(scalars.summands(whole)) < len(scalars.summands(forms[-1])):
            forms.append(whole)
    return sorted((t for t in dict.fromkeys(forms) if _length(t) < _length(term)), key=_length)


def _length(term: Term) -> int:
    return scalars.size(term) + show(term).count("(")
