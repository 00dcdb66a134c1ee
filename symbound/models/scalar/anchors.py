"""The values of a variable at which something happens: a boundary, a kink, a zero.

Each is a term in the other variables. They are only places to look, so a formula that is wrong
for some signs does no harm.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from symbound.kernel import symbols as s
from symbound.kernel.sorts import REAL
from symbound.kernel.terms import Term, Var, subterms
from symbound.models.scalar.failure_modes import FailureMode
from symbound.numeric.closed_roots import solutions
from symbound.numeric.quick import is_plain
from symbound.terms.constructors import coerce
from symbound.terms.shapes import ONE, ZERO, is_numeric

_MOST_EVENTS = 40
_MOST_PARTNERS = 8
_MOST_SOLUTIONS = 6


@dataclass(frozen=True)
class Anchor:
    term: Term
    weight: float  # how often it is worth choosing
    forced: bool = False  # an equality holds only here


def anchors(goal: FailureMode, x: Var) -> list[Anchor]:
    found: dict[Term, Anchor] = {ZERO: Anchor(ZERO, 3)}
    events = [e for e in _all_events(goal) if x in e[0].free or x in e[1].free]
    others = goal.target.free.union(*(c.free for c in goal.constraints)) - {x}
    for y in sorted(others, key=lambda y: (y.name, y.serial))[:_MOST_PARTNERS]:
        events += [(x, y, 0.5, False), (s.MUL(coerce(x, REAL), coerce(y, REAL)), ONE, 0.4, False)]
    for left, right, weight, forced in events[:_MOST_EVENTS]:
        for term in islice(solutions(coerce(left, REAL), coerce(right, REAL), x), _MOST_SOLUTIONS):
            if forced or term not in found:
                found[term] = Anchor(term, weight, forced)
    found.setdefault(ONE, Anchor(ONE, 0.5))
    return list(found.values())


@lru_cache(maxsize=1)  # for one variable after another
def _all_events(goal: FailureMode) -> list[tuple[Term, Term, float, bool]]:
    return list(_events(goal))


def _events(goal: FailureMode) -> Iterator[tuple[Term, Term, float, bool]]:
    """Pairs of terms whose meeting matters, with a weight and whether they must meet."""
    formulas = (*goal.constraints, goal.target)
    parts = [(t, f) for f in formulas for t in subterms(f) if t.args and not t.loose]
    plain = [(t, f) for t, f in parts if is_plain(t) and is_numeric(t.args[0])]
    for term, formula in plain:
        if term.symbol in (s.EQ, s.LE, s.LT):
            yield term.args[0], term.args[1], 3, term is formula and term.symbol is s.EQ
    for term, _ in plain:
        first, last = term.args[0], term.args[-1]
        if term.symbol in (s.MIN, s.MAX, s.SUB, s.BINOMIAL):
            yield first, last, 1, False
        elif term.symbol in (s.ABS, s.SQRT):
            yield first, ZERO, 1, False
        elif term.symbol is s.ADD:
            yield term, ZERO, 0.3, False
        elif term.symbol is s.LN:
            yield first, ONE, 1, False
