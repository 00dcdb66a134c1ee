"""Which functions are given by a formula. Nothing is worked out for the others."""

from collections.abc import Set

from symbound.kernel import symbols as s
from symbound.kernel.terms import Term, Var
from symbound.terms.shapes import CONNECTIVES, RING

SMOOTH = RING | {s.POW, s.SQRT, s.EXP, s.LN}
BY_CASES = {s.ABS: "abs_def", s.MIN: "min_def", s.MAX: "max_def", s.IND: "ind_def"}
ELEMENTARY = SMOOTH | CONNECTIVES | {*BY_CASES, s.IF, s.LE, s.LT, s.EQ}


def is_formula(term: Term, x: Var, symbols: Set[object] = ELEMENTARY) -> bool:
    """Whether x occurs under these constants alone, in a term in normal form."""
    if term is x or x not in term.free:
        return True
    if term.symbol is s.POW and x in term.args[1].free:
        return False  # its base is not known to be positive, or it would be an exponential
    return term.symbol in symbols and all(is_formula(arg, x, symbols) for arg in term.args)
