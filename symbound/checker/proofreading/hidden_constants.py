"""A step with terms O(...), as a plain inequality with a constant that may do."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from symbound.readers.tex.expressions import multiplied
from symbound.readers.tex.notation import marks
from symbound.readers.tex.notation.marks import factors_of, within, word_of
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr

_HIDDEN_CONSTANTS = ("1", "100")
_ZERO = tree.Numeral("0")


def with_constants(
    claim: Expr, constants: Sequence[str] = _HIDDEN_CONSTANTS
) -> Iterator[tuple[Expr, list[str]]]:
    """Yield the claim; and, if its right side has terms O(...), that with each constant to try."""
    yield claim, []
    if not (isinstance(claim, tree.Chain) and claim.relations in (("=",), ("<=",), (">=",))):
        return
    yield from _from_below(claim, constants)
    (relation,), (left, right) = claim.relations, map(_orders_apart, claim.operands)
    if not (left and right and right.sizes):
        return
    if ("-" if relation == "<=" else "+" if relation == ">=" else "") in right.signs:
        return  # `1 - O(x)` is no upper bound
    if "Otilde" in left.words and right.words != {"Otilde"}:
        return  # a plain O(...) pays for no logarithm
    gap = left.rest if right.rest == _ZERO else tree.infix("-", left.rest, right.rest)
    gap = tree.Unary("-", gap) if relation == ">=" else gap
    if relation == "=" or left.sizes:  # no slack pays for a constant that may be as large as any
        gap = tree.call("abs", gap) if relation == "=" else tree.call("max", gap, _ZERO)
    for constant in constants:
        bound = tree.infix("*", tree.Numeral(constant), tree.infix("+", *right.sizes))
        bounded = tree.comparison(tree.infix("+", gap, *left.sizes), "<=", bound)
        yield bounded, [f"the hidden constant may be {constant}"]


def _from_below(claim: tree.Chain, constants: Sequence[str]) -> Iterator[tuple[Expr, list[str]]]:
    """If the whole of its right side is an Ω(...) or a Θ(...)."""
    value, order = claim.operands
    is_order = isinstance(order, tree.Apply) and word_of(order) == marks.ORDER
    word = marks.label_of(order).split()[0] if isinstance(order, tree.Apply) and is_order else ""
    if (word, *claim.relations) not in (("Omega", "="), ("Omega", ">="), ("Theta", "=")):
        return
    for constant in constants:
        size, most = marks.parts(order)[0], tree.Numeral(constant)
        pairs = [(size, value), (value, size)][: 1 + (word == "Theta")]
        bounds = (tree.comparison(a, "<=", tree.infix("*", most, b)) for a, b in pairs)
        yield tree.infix("and", *bounds), [f"the hidden constant may be {constant}"]


class _Orders(NamedTuple):
    """One side of a step: the sizes, signs and letters of its terms O(...), and the rest of it."""

    sizes: list[Expr]
    signs: set[str]
    words: set[str]
    rest: Expr


def _orders_apart(side: Expr) -> _Orders | None:
    """None if an order stands anywhere but as a factor of a term, or is no upper bound."""
    found, rest = _Orders([], set(), set(), _ZERO), list[tuple[str, Expr]]()
    for sign, term in marks.signed_terms(side):
        orders = [
            e for e in within(term) if isinstance(e, tree.Apply) and word_of(e) == marks.ORDER
        ]
        if not orders:
            rest.append((sign, term))
            continue
        order, word = orders[0], marks.label_of(orders[0]).split()[0].removeprefix("cal")
        if orders[1:] or not _is_a_factor(order, term) or word not in ("O", "Otilde"):
            return None
        size = _with_argument(term, order)
        found.sizes.append(tree.call("abs", size))
        found.signs.add(sign)
        found.words.add(word)
    is_plain = rest and rest[0][0] == "+"
    return found._replace(rest=multiplied(rest if is_plain else [("", _ZERO), *rest]))


def _is_a_factor(order: Expr, term: Expr) -> bool:
    """Whether it multiplies the term, and is no divisor."""
    return any(each is order for each in factors_of(term))


def _with_argument(term: Expr, order: tree.Apply) -> Expr:
    return marks.rewritten(term, lambda e: order.arguments[0] if e is order else None)
