"""What a name that stands only once in a step and its facts shows, before any search.

Such a name may be given any value. If that can make the step false, it has no proof; if it can make
a fact true, that fact says nothing of the other names. Both are guesses, which only save time.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

from symbound.kernel import symbols as s
from symbound.kernel.sorts import BOOL, INT
from symbound.kernel.terms import Lam, Num, Term, Var, subterms
from symbound.terms.shapes import symbols_in

_Ways = frozenset[int]  # 1 if a term can be made as large as any, and -1 if as small
_NONE, _UP, _BOTH = frozenset[int](), frozenset([1]), frozenset([1, -1])
_OF_THEIR_BODY = (s.SUM, s.EXPECT, s.SUP, s.INF, s.INTEGRAL, s.SEQUENCE, s.TO_REAL)
_MULTILINEAR = ("dot", "matvec", "matmul", "outer", "transpose", "matrix_trace", "matrix_dot")


def without_idle(facts: Sequence[Term], claim: Term) -> list[Term]:
    kept = list(dict.fromkeys(facts))
    while True:
        ends = _LooseEnds(kept, claim)
        if not (idle := [fact for fact in kept if ends.can_meet(fact)]):
            return kept
        kept = [fact for fact in kept if fact not in idle]


def is_hopeless(facts: Sequence[Term], claim: Term) -> bool:
    ways = _LooseEnds(facts, claim).slack(claim)
    return bool(ways) if claim.symbol is s.EQ else -1 in ways


class _LooseEnds:
    def __init__(self, facts: Sequence[Term], claim: Term) -> None:
        counts = Counter(x for term in (claim, *facts) for x in _uses(term))
        self._lone = {x for x, count in counts.items() if count == 1}
        self._maybe_zero = {x for f in facts if f.symbol not in (s.LE, s.LT) for x in f.free}

    def can_meet(self, fact: Term) -> bool:
        stated = _conclusion(fact)
        if stated.symbol is not s.EQ:
            return 1 in self.slack(stated)
        # `forall i: a[i] = c` says something of `a`, whatever `c` is.
        return any(self._ways(t) == _BOTH and t.loose >= stated.loose for t in stated.args)

    def slack(self, comparison: Term) -> _Ways:
        if comparison.symbol not in (s.EQ, s.LE, s.LT):
            return _NONE
        left, right = comparison.args
        return _flipped(self._ways(left)) | self._ways(right)

    def _ways(self, term: Term) -> _Ways:
        if self._lone.isdisjoint(term.free):
            return _NONE
        if isinstance(term, Lam):
            return self._ways(term.body)
        symbol, args = term.symbol, term.args
        if symbol is None or not args:
            return _BOTH if term.head in self._lone else _NONE
        if symbol in _OF_THEIR_BODY:
            return self._ways(args[-1])
        if symbol is s.INDEX:
            return self._ways(args[0])
        if symbol in (s.ADD, s.SUB, s.NEG):
            last = self._ways(args[-1])
            return (last if symbol is s.ADD else _flipped(last)).union(*map(self._ways, args[:-1]))
        if symbol is s.DIV:
            return self._scaled(args[0], args[1:], is_divided=True)
        if symbol is s.MUL or symbol.name in _MULTILINEAR:
            factors = [each for each in args if symbol is s.MUL or each.sort is not INT]
            found = (self._scaled(f, [g for g in factors if g is not f]) for f in factors)
            return _NONE.union(*found)
        if symbol is s.ABS or symbol.name.startswith("norm"):
            return _UP if self._ways(args[-1]) else _NONE
        if symbol in (s.EXP, s.LN, s.SQRT) or (symbol is s.POW and isinstance(args[1], Num)):
            return self._ways(args[0]) & _UP
        return _NONE

    def _scaled(self, term: Term, factors: Sequence[Term], *, is_divided: bool = False) -> _Ways:
        ways = self._ways(term)
        if not (ways and (is_divided or all(map(self._is_nonzero, factors)))):
            return _NONE
        is_signed = any(not symbols_in(each).isdisjoint((s.SUB, s.NEG, s.LN)) for each in factors)
        is_signed |= any(isinstance(t, Num) and t.value < 0 for f in factors for t in subterms(f))
        return _NONE if is_signed and ways != _BOTH else ways

    def _is_nonzero(self, term: Term) -> bool:
        """Whether it plainly need not be 0, even once it is summed or averaged."""
        if isinstance(term, Num):
            return bool(term.value)
        if term.symbol is s.INDEX:
            return self._is_nonzero(term.args[0])
        if term.sort is BOOL:
            return False
        if term.symbol is None:
            return isinstance(term.head, Var) and term.head not in self._maybe_zero
        cancels = term.symbol is s.SUB and term.args[0] is term.args[1]
        return not cancels and all(map(self._is_nonzero, term.args))


def _uses(term: Term) -> Iterator[Var]:
    if isinstance(term, Lam):
        yield from _uses(term.body)
    elif isinstance(term, Var):
        yield term
    elif term.free:
        for part in (term.head, *term.args):
            yield from _uses(part)


def _conclusion(fact: Term) -> Term:
    while isinstance(fact, Lam) or fact.symbol in (s.FORALL, s.IMPLIES):
        fact = fact.body if isinstance(fact, Lam) else fact.args[-1]
    return fact


def _flipped(ways: _Ways) -> _Ways:
    return frozenset(-way for way in ways)
