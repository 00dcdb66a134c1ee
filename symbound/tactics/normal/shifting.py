"""A sum or product over a range, with its index shifted so that like terms meet.

`sum[t in 1..T] a[t + 1]` becomes `sum[t in 2..T + 1] a[t]`, so that it can cancel.
"""

from collections.abc import Iterator

from symbound.kernel import symbols as s
from symbound.kernel.polynomials import UNIT, expand
from symbound.kernel.rules import Theorem
from symbound.kernel.sorts import INT
from symbound.kernel.terms import Lam, Term, Var, num
from symbound.tactics.context import Context
from symbound.terms import algebra
from symbound.terms.shapes import fresh_argument, is_numeric, is_ring

_SHIFTS = {s.SUM: "sum_reindex", s.PROD: "prod_reindex"}


def shift_index(context: Context, term: Term) -> Theorem | None:
    """Make the least `k` among the body's arguments `i + k` zero. Only a hinted search does."""
    if not context.rewrites.is_hinted or term.symbol not in _SHIFTS:
        return None
    members, body = term.args
    if members.symbol is not s.INTERVAL:
        return None
    i = fresh_argument(body)
    offset = min(_offsets(body(i), i), default=0)
    if not offset:
        return None
    return context.lemmas.instance(_SHIFTS[term.symbol], *members.args, num(offset, INT), body)


def _offsets(term: Term, i: Var) -> Iterator[int]:
    if isinstance(term, Lam):
        yield from _offsets(term(fresh_argument(term)), i)
        return
    parts = algebra.atoms_of(expand(term)) if is_ring(term) else [term]
    for argument in (arg for part in parts for arg in part.args if i in arg.free):
        polynomial = dict(expand(argument)) if is_numeric(argument) else {}
        offset = polynomial.pop(UNIT, 0)
        if polynomial == expand(i) and offset.denominator == 1:
            yield int(offset)
        else:
            yield from _offsets(argument, i)
