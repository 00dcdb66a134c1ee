"""How fast a formula falls with the sample size, its other constants being fixed."""

from fractions import Fraction

from symbound.kernel import symbols as s
from symbound.kernel.terms import Num, Term, Var
from symbound.terms import folding
from symbound.terms.shapes import function_name

_Order = tuple[Fraction, Fraction]  # the powers of m and of ln(m)
_CONSTANT = (Fraction(0), Fraction(0))


def rate(term: Term, m: Var) -> str | None:
    """As in `O(1/√m)`. A summand that is no formula, or does not fall, is named beside it."""
    orders: list[_Order | None] = []
    others: list[str] = []
    for part in folding.summands(term):
        opaque = [t for t in folding.operands(part) if m in t.free and not folding.is_numerical(t)]
        if opaque and any(t is m for t in folding.operands(part)):
            return None
        others += map(function_name, opaque)
        orders += [] if opaque else [_order(part, m, exact=False)]
    known = [order for order in orders if order]
    if not known or len(known) < len(orders) or m not in term.free:
        return None
    falling = [order for order in known if order < _CONSTANT]
    floor = ["O(1)"] if falling and max(known) == _CONSTANT else []
    written = f"O({_written(max(falling if floor else known), m.name)})"
    return " + ".join([*(f"O({name})" for name in dict.fromkeys(others)), *floor, written])


def _order(term: Term, m: Var, *, exact: bool) -> _Order | None:
    """An order that it does not exceed; with `exact`, one that it has, as a divisor must."""
    symbol, args = term.symbol, term.args
    if m not in term.free:
        return _CONSTANT
    if term is m:
        return Fraction(1), Fraction(0)
    if symbol is s.POW and isinstance(power := folding.fold(args[1]), Num):
        base = _order(args[0], m, exact=exact or power.value < 0)
        return base and (base[0] * power.value, base[1] * power.value)
    is_exact = [exact or symbol is s.LN or (symbol is s.DIV and k == 1) for k in range(len(args))]
    if symbol not in folding.OPERATORS:
        return None
    parts = [o for a, e in zip(args, is_exact, strict=True) if (o := _order(a, m, exact=e))]
    if len(parts) < len(args):
        return None
    a, b = parts[0], parts[-1]
    if symbol in (s.TO_REAL, s.NEG, s.ABS):
        return a
    if symbol in (s.ADD, s.SUB, s.MAX, s.MIN):
        may_cancel = a == b and (symbol is s.SUB or any(arg.symbol is s.NEG for arg in args))
        if symbol is s.MIN:
            return min(a, b)
        return None if exact and may_cancel else max(a, b)
    if symbol in (s.MUL, s.DIV):
        sign = 1 if symbol is s.MUL else -1
        return a[0] + sign * b[0], a[1] + sign * b[1]
    if symbol is s.SQRT:
        return a[0] / 2, a[1] / 2
    if symbol is s.LN and (a[0] or (a == _CONSTANT and not exact)):
        return Fraction(0), Fraction(bool(a[0]))
    return None


def _written(order: _Order, name: str) -> str:
    def fraction(powers: _Order) -> str:
        sides: tuple[list[str], list[str]] = ([], [])
        for base, power in zip((name, f"ln({name})"), powers, strict=True):
            size = abs(power)
            raised = f"{base}^{size}" if size.denominator == 1 else f"{base}^({size})"
            short = {Fraction(1): base, Fraction(1, 2): f"√{base}"}
            sides[power < 0].extend([short.get(size, raised)] if power else [])
        top, bottom = (" ".join(side) for side in sides)
        return (top or "1") + (f"/({bottom})" if sides[1][1:] else f"/{bottom}" if bottom else "")

    if all(abs(power) == Fraction(1, 2) for power in order):
        return f"√({fraction((2 * order[0], 2 * order[1]))})"
    return fraction(order)
