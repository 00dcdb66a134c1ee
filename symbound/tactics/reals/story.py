"""The argument that the search found, in a few lines."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import reduce

from symbound.kernel import symbols as s
from symbound.kernel.sorts import REAL
from symbound.kernel.terms import Num, Term, num
from symbound.syntax.printer import show
from symbound.tactics.reals.inequality_search import InequalitySearch, Key
from symbound.tactics.reals.region import Region
from symbound.terms.quotients import size
from symbound.terms.shapes import ZERO

_MOST_LINES, _WIDEST_TERM, _SMALL = 30, 160, 9


def tell(search: InequalitySearch, formula: Term, restore: Callable[[Term], Term]) -> list[str]:
    """One line for each goal that needed a move, indented under the move that led to it."""
    told: set[Key] = set()
    minor: set[Term] = set()

    def shown(term: Term) -> str:
        return quoted(restore(term))

    def lines(start: Region, claim: Term, depth: int) -> Iterator[str]:
        keys = ((region, claim) for region in start.lineage())
        key = next((k for k in keys if k in search.reasons or k in search.parts), None)
        if key is None or key in told:
            return
        told.add(key)
        move, subgoals = search.reasons.get(key, (None, search.parts.get(key, [])))
        if move and (move.cost or claim not in minor):
            yield f"{'  ' * depth}{shown(claim)}: {move.note.format(*map(shown, move.terms))}"
        minor.update(claim for _, claim in subgoals if len(subgoals) > 1 and size(claim) < _SMALL)
        for subgoal in subgoals:
            yield from lines(*subgoal, depth + bool(move))

    found = list(lines(search.region, formula, 0)) or [f"{shown(formula)}: by simplifying"]
    return found if len(found) <= _MOST_LINES else [*found[:_MOST_LINES], "and so on"]


def quoted(term: Term) -> str:
    text = show(_tidy(term))
    return f"`{text if len(text) <= _WIDEST_TERM else text[:_WIDEST_TERM] + ' ...'}`"


def _tidy(term: Term) -> Term:
    """As a person would write it: `b - 2*a/3` for `-2/3 * a + b`."""
    if term.sort is REAL and term.symbol in (s.ADD, s.SUB, s.MUL, s.NEG):
        parts = sorted(_summands(term, 1), key=lambda part: part[0] < 0) or [(1, ZERO)]
        first = parts[0][1] if parts[0][0] > 0 else s.NEG(parts[0][1])
        return reduce(lambda a, b: (s.ADD if b[0] > 0 else s.SUB)(a, b[1]), parts[1:], first)
    if term.symbol is s.TO_REAL or not term.args:
        return term
    return term.head(*map(_tidy, term.args))


def _summands(term: Term, sign: int) -> Iterator[tuple[int, Term]]:
    symbol, args = term.symbol, term.args
    if symbol is s.ADD or symbol is s.SUB:
        yield from _summands(args[0], sign)
        yield from _summands(args[1], sign if symbol is s.ADD else -sign)
    elif symbol is s.NEG:
        yield from _summands(args[0], -sign)
    else:
        scale, rest = _scale_and_factors(term)
        top = [num(abs(scale.numerator))] * (abs(scale.numerator) != 1 or not rest) + rest
        whole = reduce(s.MUL, top)
        whole = s.DIV(whole, num(scale.denominator)) if scale.denominator > 1 else whole
        if scale:
            yield sign if scale > 0 else -sign, whole if rest else num(abs(scale))


def _scale_and_factors(term: Term) -> tuple[Fraction, list[Term]]:
    if term.symbol is not s.MUL:
        return (term.value, []) if isinstance(term, Num) else (Fraction(1), [_tidy(term)])
    (a, first), (b, second) = map(_scale_and_factors, term.args)
    return a * b, first + second
