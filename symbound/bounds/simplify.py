"""Shorter ways to write a formula. They are proposals, for the kernel to check."""

from symbound.bounds import scalars
from symbound.kernel.terms import Term, subterms


def simpler(term: Term) -> list[Term]:
    """The forms that are shorter than `term`, shortest first."""
    forms = [scalars.fold(term)]
    if _may_collapse(forms[0]):
        from sympy import factor_terms

        from symbound.bounds.bridge import Bridge, UnreadableError

        bridge = Bridge()
        try:
            parts = [bridge.to_term(bridge.to_sympy(part)) for part in scalars.summands(term)]
            forms.append(scalars.total(parts))
            whole = bridge.to_sympy(term)
            forms += [bridge.to_term(whole), bridge.to_term(factor_terms(whole))]
        except (UnreadableError, ValueError):
            pass
    shorter = [form for form in dict.fromkeys(forms) if scalars.size(form) < scalars.size(term)]
    return sorted(shorter, key=scalars.size)


def _may_collapse(term: Term) -> bool:
    """Whether it is worth loading SymPy."""
    return sum(t.symbol in scalars.OPERATORS and t.sort is term.sort for t in subterms(term)) > 1
