"""Which way a part of a formula must move for the whole to move up, and on what conditions."""

from collections.abc import Callable, Iterator

from symbound.kernel import symbols as s
from symbound.kernel.terms import Num, Term
from symbound.terms.folding import operands, uncoerced
from symbound.terms.shapes import ONE, ZERO

_INCREASING = (s.ADD, s.EXP, s.MIN, s.MAX, s.TO_REAL, s.SINH, s.TANH, s.FLOOR, s.CEIL)

_Position = tuple[int | None, tuple[Term, ...]]


def position(term: Term, part: Term, direction: int, sees: Callable[[Term], bool]) -> _Position:
    """The direction, or None if `part` can only be replaced by its equal. The conditions are
    signs, such as `0 <= c` for `c * part`."""
    found = list(_occurrences(term, part, direction, (), sees))
    if len({way for way, _ in found}) != 1:
        return None, ()
    conditions = (c for _, some in found for c in some if not isinstance(c.args[1], Num))
    return found[0][0], tuple(dict.fromkeys(conditions))


def _occurrences(
    term: Term, part: Term, way: int, needs: tuple[Term, ...], sees: Callable[[Term], bool]
) -> Iterator[_Position]:
    if uncoerced(term) is part:
        yield way, needs
        return
    for place, arg in enumerate(term.args):
        if part in operands(arg):
            is_kept, more = _passage(term, place, sees)
            if is_kept is None:
                yield None, ()
            else:
                yield from _occurrences(arg, part, way if is_kept else 1 - way, needs + more, sees)


def _passage(
    term: Term, place: int, sees: Callable[[Term], bool]
) -> tuple[bool | None, tuple[Term, ...]]:
    """Whether the term grows with this argument, and when."""
    symbol, arg, other = term.symbol, term.args[place], term.args[place - 1]
    if symbol in _INCREASING:
        return True, ()
    if symbol in (s.SUB, s.NEG):
        return symbol is s.SUB and place == 0, ()
    if symbol in (s.SQRT, s.LN, s.ABS):
        return True, ((s.LT if symbol is s.LN else s.LE)(ZERO, arg),)
    if symbol is s.POW:
        return True, (s.LE(ONE, other),) if place else (s.LE(ZERO, arg), s.LT(ZERO, other))
    if symbol not in (s.MUL, s.DIV):
        return None, ()
    compare = s.LT if symbol is s.DIV and place == 0 else s.LE
    is_negative = not sees(compare(ZERO, other)) and sees(compare(other, ZERO))
    sign = () if is_negative else (compare(ZERO, other),)
    if symbol is s.DIV and place == 1:
        return is_negative, (*sign, s.LT(ZERO, arg))
    return not is_negative, sign
