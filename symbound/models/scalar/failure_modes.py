"""The ways in which a statement can fail: each hole in a domain, and the claim being false."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from symbound.kernel import symbols as s
from symbound.kernel.terms import Term
from symbound.numeric.quick import is_plain
from symbound.numeric.ranges import Ranges
from symbound.syntax.statements import Statement
from symbound.terms.folding import as_integer
from symbound.terms.functions import FUNCTIONS
from symbound.terms.shapes import ZERO, conjuncts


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
        """The formula that must hold at a witness, to which the target is only a guide."""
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
    """A goal for each partial operation, unless ranges alone show that it is defined."""
    found: dict[Term, FailureMode] = {}
    ranges = cache(Ranges)
    before: tuple[Term, ...] = ()
    numbered = [(k, a.term) for k, a in enumerate(statement.assumptions)]
    for position, formula in [*numbered, (None, statement.claim)]:
        for guards, term in _operations(formula, before, set()):
            for breach in _breaches(term, ranges(guards)):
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
            extra = [s.NOT(term.args[0])] if negated else list(conjuncts(term.args[0]))
        yield from _operations(arg, (*guards, *extra), seen)
    yield guards, term


def _breaches(term: Term, ranges: Ranges) -> Iterator[Term]:
    """Formulas under which the term's outermost operation is undefined."""
    symbol, args = term.symbol, term.args
    if not is_plain(term):
        yield s.NOT(s.EQ(term, term))  # never true, but evaluating it finds a hole inside
    elif symbol is s.DIV:
        yield from (s.EQ(x, ZERO) for x in _vanishing(args[1]) if not ranges.of(x).is_nonzero)
    elif symbol is s.POW:
        base, exponent = args
        if not (ranges.of(base).is_nonzero or ranges.of(exponent).is_nonnegative):
            yield s.AND(s.EQ(base, ZERO), s.LT(exponent, ZERO))
        if not (ranges.of(base).is_nonnegative or as_integer(exponent)):
            yield s.AND(s.LT(base, ZERO), s.LT(s.TO_REAL(s.FLOOR(exponent)), exponent))
    elif symbol and symbol.domain:
        for need in conjuncts(symbol.domain(*args)):
            if need.symbol not in (s.LE, s.LT):
                yield s.NOT(need)
            elif not ranges.shows(need):
                low, high = need.args
                opposite = s.LE if need.symbol is s.LT else s.LT
                yield opposite(_core(high, ranges) if low is ZERO else high, low)


def _vanishing(term: Term) -> list[Term]:
    """Terms of which one is 0 wherever this one is."""
    if term.symbol is s.MUL:
        return _vanishing(term.args[0]) + _vanishing(term.args[1])
    keeps_sign = len(term.args) == 1 and (f := FUNCTIONS.get(term.symbol)) and f.keeps_sign
    inherits = keeps_sign or term.symbol in (s.DIV, s.NEG, s.ABS, s.POW)
    return _vanishing(term.args[0]) if inherits else [term]


def _core(term: Term, ranges: Ranges) -> Term:
    """The term without its positive factors, which would only flatten the search."""
    for part, other in (term.args, term.args[::-1]) if term.symbol in (s.MUL, s.DIV) else ():
        if ranges.of(other).is_positive:
            return _core(part, ranges)
    return term
