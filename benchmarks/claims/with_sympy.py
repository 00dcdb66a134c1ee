"""SymPy on a claim, by the routes that a careful user would try.

Its symbols know only their signs, so each bounded variable is first written in terms of one that
is merely positive: m >= 2 becomes 2 + u, and 0 < p < 1 becomes u/(1 + u). SymPy is not asked
whether the claim is defined.
"""

import operator
from contextlib import suppress

import sympy

from symbound.kernel import symbols as s
from symbound.kernel.sorts import INT
from symbound.kernel.terms import Num, Term, Var
from symbound.syntax.statements import Statement
from symbound.terms.shapes import conjuncts, uncast

_OPERATIONS = {
    s.ADD: operator.add,
    s.SUB: operator.sub,
    s.MUL: operator.mul,
    s.DIV: operator.truediv,
    s.POW: operator.pow,
    s.NEG: operator.neg,
    s.TO_REAL: operator.pos,
    s.LE: sympy.Le,
    s.LT: sympy.Lt,
    s.EQ: sympy.Eq,
    s.NOT: sympy.Not,
    s.AND: sympy.And,
    s.LN: sympy.log,
    s.ABS: sympy.Abs,
    s.MIN: sympy.Min,
    s.MAX: sympy.Max,
    s.CEIL: sympy.ceiling,
    s.PI: lambda: sympy.pi,
}
_REWRITINGS = (
    lambda gap: gap,
    sympy.expand,
    lambda gap: sympy.factor(sympy.expand_log(gap)),
    sympy.simplify,
    lambda gap: sympy.simplify(gap.rewrite(sympy.exp)),
)


def convert(term: Term, values: dict):
    if isinstance(term, Num):
        return sympy.Rational(term.value.numerator, term.value.denominator)
    if isinstance(term, Var):
        return values[term]
    operation = _OPERATIONS.get(term.symbol) or getattr(sympy, term.symbol.name)
    return operation(*(convert(arg, values) for arg in term.args))


def decide(statement: Statement, seconds: float) -> str:
    """The caller enforces `seconds`: SymPy has no time limit of its own."""
    given = [part for a in statement.assumptions for part in conjuncts(a.term)]
    for route in (_by_sign, _by_solving, _by_asking):
        with suppress(Exception):  # it raises errors of many kinds when it cannot go on
            if answer := route(statement, given):
                return answer
    return "unknown"


def _plain(statement: Statement) -> dict:
    kinds = {x: "integer" if x.sort is INT else "real" for x in statement.variables}
    return {x: sympy.Symbol(x.name, **{kind: True}) for x, kind in kinds.items()}


def _by_sign(statement: Statement, given: list[Term]) -> str | None:
    values, placed = _plain(statement), set()
    bounds = [part for part in given if part.symbol in (s.LE, s.LT)]
    for x in statement.variables:
        lows, highs = (
            [p for p in bounds if uncast(p.args[side]) is x and p.args[1 - side].free <= placed]
            for side in (1, 0)
        )
        placed.add(x)
        if not (lows or highs):
            continue
        near = (lows or highs)[-1]
        edge = convert(near.args[0 if lows else 1], values)
        facts = {"positive" if near.symbol is s.LT else "nonnegative": True}
        u = sympy.Dummy(**facts, **({"integer": True} if x.sort is INT and edge.is_integer else {}))
        if lows and highs and x.sort is not INT:  # the far end follows by continuity
            values[x] = (edge + u * convert(highs[-1].args[1], values)) / (1 + u)
        else:
            values[x] = edge + u if lows else edge - u
    claim = statement.claim
    low, high = (convert(side, values) for side in claim.args)
    holds = {s.LE: "is_nonnegative", s.LT: "is_positive", s.EQ: "is_zero"}[claim.symbol]
    for rewrite in _REWRITINGS:
        answer = getattr(rewrite(high - low), holds)
        if answer is not None:
            return "proved" if answer else "refuted"
    return None


def _by_solving(statement: Statement, given: list[Term]) -> str | None:
    values = _plain(statement)
    if len(values) != 1:
        return None
    ((variable, _),) = values.items()
    x = sympy.Symbol("x", real=True)
    domain = sympy.Integers if variable.sort is INT else sympy.Reals
    for part in (*given, s.NOT(statement.claim)):
        domain &= sympy.solveset(convert(part, {variable: x}), x, sympy.Reals)
    return {True: "proved", False: "refuted", None: None}[domain.is_empty]


def _by_asking(statement: Statement, given: list[Term]) -> str | None:
    values = _plain(statement)
    known = sympy.And(*(convert(part, values) for part in given))
    return {True: "proved", False: "refuted", None: None}[
        sympy.ask(convert(statement.claim, values), known)
    ]
