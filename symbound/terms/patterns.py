"""Recognising the terms that notation stands for: the inverses of constructors.py."""

from collections.abc import Sequence
from itertools import pairwise

from symbound.kernel import symbols as s
from symbound.kernel.sorts import BOOL, INT, REAL
from symbound.kernel.terms import Num, Term, Var, lam, num
from symbound.terms.binders import AS_FINITE, EXTREMA, Extremum
from symbound.terms.constructors import coerce, extremum, guard
from symbound.terms.shapes import fresh_argument, is_call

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


def extremum_parts(term: Term) -> tuple[Extremum, Term, Term] | None:
    """The record, the set and the function, if this is a `max`, an `argmin` or the like."""
    if len(term.args) != 2:
        return None
    members, function = term.args
    candidates = []
    if term.symbol in (s.SUP, s.INF) and is_call(members, AS_FINITE):
        members, candidates = members.args[0], [function]
    elif term.symbol is s.FILTER:
        x = fresh_argument(function)
        body = function(x)
        is_ranging = is_call(body, s.FORALL) and body.args[0].sort is function.sort
        guarded = body.args[0](x) if is_ranging else x  # at y = x, both sides are f(x)
        is_best = guarded.args[1] if is_call(guarded, s.IMPLIES) else x
        if is_call(is_best, s.LE) and is_best.args[0].sort is REAL:
            candidates = [lam(x, is_best.args[0])]
    found = ((record, members, f) for f in candidates for record in EXTREMA.values())
    return next((parts for parts in found if extremum(*parts) is term), None)


def is_conditional(term: Term) -> bool:
    """Whether this is `Pr[z ~ D](p given q)`, perhaps with more draws."""
    if not (is_call(term, s.DIV) and is_call(term.args[0], s.EXPECT)):
        return False
    joint, condition = term.args
    while is_call(joint, s.EXPECT) and is_call(condition, s.EXPECT):
        if joint.args[0] is not condition.args[0]:
            return False
        z = fresh_argument(joint.args[1])
        joint, condition = joint.args[1](z), condition.args[1](z)
    is_joint = is_call(joint, s.IND) and is_call(joint.args[0], s.AND)
    return is_joint and condition is s.IND(joint.args[0].args[1])


def totalled(entry: Term, indices: Sequence[Var]) -> Term | None:
    """The function u, if `entry` is `sum[t in A] u(t)[i]` or such an `E`, at these indices."""
    if not (is_call(entry, s.SUM) or is_call(entry, s.EXPECT)):
        return None
    t = fresh_argument(entry.args[1])
    whole = indexed(entry.args[1](t), indices)
    return lam(t, whole) if whole and entry.args[0].free.isdisjoint(indices) else None


def indexed(entry: Term, indices: Sequence[Var]) -> Term | None:
    """The sequence u, if `entry` is `u[i]` or `u[i][j]` at these indices, which u does not hold."""
    for i in reversed(indices):
        if not (is_call(entry, s.INDEX) and entry.args[1] is i):
            return None
        entry = entry.args[0]
    return entry if entry.free.isdisjoint(indices) else None


def is_nat_guard(condition: Term, x: Var) -> bool:
    return x.sort is INT and condition is guard(x, None, is_nat=True)
