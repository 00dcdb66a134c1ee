"""The ways in which a statement can fail: each hole in a domain, and the claim being false."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import cache

from symbound.kernel import symbols as s
from symbound.kernel.sorts import REAL
from symbound.kernel.terms import Num, Term, num
from symbound.models.evaluation.costs import conjuncts, is_call
from symbound.models.scalar.slack import is_plain
from symbound.syntax.statements import Statement
from symbound.terms.constructors import coerce


@dataclass(frozen=True)
class FailureMode:
    """A point is sought that meets all the `constraints`, and then the `target`."""

    constraints: tuple[Term, ...]
    target: Term
    operation: Term | None = None  # that then leaves its domain; None if the claim is then false
    assumption: int | None = None  # that holds the operation, if the claim does not

    @property
    def is_hole(self) -> bool:
        return self.operation is not None

    @property
    def failure(self) -> Term | None:
        """Exactly what is to hold at a witness. The target is only a guide to that."""
        term = self.operation
        if term is None:
            return s.conjunction([*self.constraints, self.target])
        if term.symbol is None or term.symbol.domain is None or not is_plain(term):
            return None
        return s.conjunction([*self.constraints, s.NOT(term.symbol.domain(*term.args))])


def refutation(statement: Statement) -> FailureMode:
    constraints = [part for a in statement.assumptions for part in conjuncts(a.term)]
    return FailureMode(tuple(constraints), s.NOT(statement.claim))


def holes(statement: Statement) -> Iterator[FailureMode]:
    """A goal for each partial operation, unless signs alone show that it is defined."""
    found: dict[Term, FailureMode] = {}
    signs = cache(_Signs)
    before: tuple[Term, ...] = ()
    numbered = [(k, a.term) for k, a in enumerate(statement.assumptions)]
    for position, formula in [*numbered, (None, statement.claim)]:
        for guards, term in _operations(formula, before, set()):
            for breach in _breaches(term, signs(guards)):
                # What is defined under fewer assumptions is defined under more.
                if breach not in found or not set(found[breach].constraints) <= set(guards):
                    found[breach] = FailureMode(guards, breach, term, position)
                    yield found[breach]
        before += tuple(conjuncts(formula))


def _operations(
    term: Term, guards: tuple[Term, ...], seen: set[tuple[Term, tuple[Term, ...]]]
) -> Iterator[tuple[tuple[Term, ...], Term]]:
    """Each subterm, innermost first, with the conditions under which it is reached."""
    if (term, guards) in seen:
        return
    seen.add((term, guards))
    for position, arg in enumerate(term.args if is_plain(term) else ()):
        extra: list[Term] = []
        if position and term.symbol in (s.AND, s.OR, s.IMPLIES, s.IF):
            negated = term.symbol is s.OR or position == 2
            extra = [s.NOT(term.args[0])] if negated else conjuncts(term.args[0])
        yield from _operations(arg, (*guards, *extra), seen)
    yield guards, term


def _breaches(term: Term, signs: "_Signs") -> Iterator[Term]:
    symbol, args = term.symbol, term.args
    if not is_plain(term):
        yield s.NOT(s.EQ(term, term))  # never true, but evaluating it finds a hole inside
    elif symbol is s.DIV:
        yield from (s.EQ(x, num(0)) for x in _factors(args[1]) if not signs.nonzero(x))
    elif symbol is s.LN and signs.of(args[0]) < _Sign.POSITIVE:
        yield s.LE(signs.core(args[0]), num(0))
    elif symbol in (s.SQRT, s.FACTORIAL, s.BINOMIAL):
        doubtful = [signs.core(x) for x in args if signs.of(x) is _Sign.ANY]
        yield from (s.LT(x, num(0, x.sort)) for x in doubtful)
    elif symbol is s.POW:
        base, exponent = args
        if not signs.nonzero(base) and signs.of(exponent) is _Sign.ANY:
            yield s.AND(s.EQ(base, num(0)), s.LT(exponent, num(0)))
        if signs.of(base) is _Sign.ANY and not _is_whole(exponent):
            yield s.AND(s.LT(base, num(0)), s.LT(s.TO_REAL(s.FLOOR(exponent)), exponent))


def _factors(term: Term) -> list[Term]:
    """Terms of which one is 0 wherever this one is."""
    if is_call(term, s.MUL):
        return _factors(term.args[0]) + _factors(term.args[1])
    inherits = term.symbol in (s.DIV, s.NEG, s.SQRT, s.ABS, s.POW, s.SINH, s.TANH)
    return _factors(term.args[0]) if inherits else [term]


def _is_whole(term: Term) -> bool:
    if isinstance(term, Num):
        return term.value.denominator == 1
    closed = term.symbol in (s.ADD, s.SUB, s.MUL, s.NEG)
    return is_call(term, s.TO_REAL) or (closed and all(map(_is_whole, term.args)))


class _Sign(IntEnum):
    ANY = 0
    NONNEGATIVE = 1
    POSITIVE = 2


class _Signs:
    """What the lower bounds among some facts say about signs. It only saves search."""

    def __init__(self, facts: tuple[Term, ...]) -> None:
        self.known: dict[Term, _Sign] = {}
        self._found: dict[Term, _Sign] = {}
        for fact in [f for f in facts if f.symbol in (s.LE, s.LT)] * 2:
            low, high = (coerce(side, REAL) for side in fact.args)
            self.known[s.SUB(high, low)] = _Sign(1 + (fact.symbol is s.LT))
            sign = self.of(low)
            if sign and fact.symbol is s.LT:
                sign = _Sign.POSITIVE
            self.known[high] = max(sign, self.known.get(high, _Sign.ANY))
            self._found.clear()

    def nonzero(self, term: Term) -> bool:
        return bool(term.value) if isinstance(term, Num) else self.of(term) is _Sign.POSITIVE

    def core(self, term: Term) -> Term:
        """The term without its positive factors, which would only flatten the search."""
        if term.symbol in (s.MUL, s.DIV):
            for part, other in (term.args, term.args[::-1]):
                if self.of(other) is _Sign.POSITIVE:
                    return self.core(part)
        return term

    def of(self, term: Term) -> _Sign:
        if term not in self._found:
            known = self.known.get(coerce(term, REAL), _Sign.ANY)
            self._found[term] = max(known, self._by_shape(term))
        return self._found[term]

    def _by_shape(self, term: Term) -> _Sign:
        symbol = term.symbol
        if isinstance(term, Num):
            return _Sign((term.value >= 0) + (term.value > 0))
        if symbol in (s.EXP, s.COSH, s.PI, s.FACTORIAL):
            return _Sign.POSITIVE
        if symbol is s.TO_REAL:
            return self._by_shape(term.args[0])
        if not is_plain(term) or symbol is s.IF:
            return _Sign.ANY
        parts = [self.of(arg) for arg in term.args]
        if symbol in (s.MUL, s.DIV, s.MIN, s.CEIL, s.SINH, s.TANH):
            return min(parts)
        if symbol is s.MAX or (symbol is s.ADD and min(parts)):
            return max(parts)
        if symbol is s.POW and isinstance(term.args[1], Num) and term.args[1].value % 2 == 0:
            return max(parts[0], _Sign.NONNEGATIVE)
        if symbol is s.SQRT or symbol is s.ABS:
            return max(parts[0], _Sign.NONNEGATIVE)
        return parts[0] if symbol is s.POW else _Sign.ANY
