"""Recognising the terms that notation stands for: the inverses of constructors.py."""

from itertools import pairwise

from symbound.kernel import symbols as s
from symbound.kernel.sorts import BOOL, INT
from symbound.kernel.terms import Num, Term, Var, num
from symbound.terms.constructors import coerce, guard
from symbound.terms.shapes import is_call

_RELATIONS = {s.EQ: "=", s.LE: "<=", s.LT: "<"}
_TURNED = {"<=": ">=", "<": ">"}
_Link = tuple[Term, str, Term]


def _link(term: Term) -> _Link | None:
    negated = is_call(term, s.NOT) and is_call(term.args[0], s.EQ)
    inner = term.args[0] if negated else term
    if inner.symbol not in _RELATIONS or len(inner.args) != 2 or inner.args[0].sort is BOOL:
        return None
    return inner.args[0], "!=" if negated else _RELATIONS[inner.symbol], inner.args[1]


def chain_links(term: Term) -> list[_Link] | None:
    """The links of `a <= b and b < c`, if it is wholly one chain."""
    parts = []
    while is_call(term, s.AND):
        parts.append(term.args[0])
        term = term.args[1]
    links = [link for part in (*parts, term) if (link := _link(part))]
    if len(links) <= len(parts):
        return None
    if len(links) == 1:
        left, _, right = links[0]
        return [_turn(links[0])] if isinstance(left, Num) and right.free else links
    for candidate in (links, [_turn(link) for link in links]):
        ends = [(a[2], b[0]) for a, b in pairwise(candidate)]
        if all(coerce(x, y.sort) is coerce(y, x.sort) for x, y in ends):
            return candidate
    return None


def _turn(link: _Link) -> _Link:
    left, relation, right = link
    return (right, _TURNED[relation], left) if relation in _TURNED else link


def list_entries(term: Term) -> list[Term]:
    """The entries of `[a, b, c]`, or none if `term` is not such a list."""
    updates = []
    while is_call(term, s.UPDATE):
        updates.append(term.args[1:])
        term = term.args[0]
    updates.reverse()
    in_order = all(index is num(n, INT) for n, (index, _) in enumerate(updates, 1))
    return [entry for _, entry in updates] if term.symbol is s.BLANK and in_order else []


def set_elements(term: Term) -> list[Term]:
    """The elements of `{a, b, c}`, or none if `term` is not such a set."""
    elements = []
    while is_call(term, s.UNION) and is_call(term.args[0], s.SINGLETON):
        elements.append(term.args[0].args[0])
        term = term.args[1]
    return [*elements, term.args[0]] if is_call(term, s.SINGLETON) else []


def is_nat_guard(condition: Term, x: Var) -> bool:
    return x.sort is INT and condition is guard(x, None, is_nat=True)
