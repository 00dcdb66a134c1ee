"""Terms and expressions as text that reads back, with no more brackets than that takes."""

from collections.abc import Iterable
from enum import IntEnum
from typing import assert_never

from symbound.kernel.sorts import Sort
from symbound.kernel.terms import Term
from symbound.syntax.delaborate import delaborate, delaborate_sort
from symbound.syntax.parsing import tree
from symbound.terms.binders import EXTREMA, INTEGRAL_WORD
from symbound.terms.constructors import BIG_WORDS


class _Level(IntEnum):
    """How tightly an expression binds: the levels of grammar.lark."""

    TERM = 0
    IMPLICATION = 1
    OR = 2
    AND = 3
    NOT = 4
    RELATION = 5
    RANGE = 6
    SUM = 7
    PRODUCT = 8
    UNARY = 9
    POWER = 10
    ATOM = 11


# The level of each operator, then those that its left and right operands need.
_OPERATORS = {
    "<=>": (_Level.TERM, _Level.OR, _Level.OR),
    "=>": (_Level.IMPLICATION, _Level.OR, _Level.IMPLICATION),
    "or": (_Level.OR, _Level.OR, _Level.AND),
    "and": (_Level.AND, _Level.AND, _Level.NOT),
    "in": (_Level.RELATION, _Level.RANGE, _Level.RANGE),
    "subset": (_Level.RELATION, _Level.RANGE, _Level.RANGE),
    "..": (_Level.RANGE, _Level.SUM, _Level.SUM),
    "+": (_Level.SUM, _Level.SUM, _Level.PRODUCT),
    "-": (_Level.SUM, _Level.SUM, _Level.PRODUCT),
    "*": (_Level.PRODUCT, _Level.PRODUCT, _Level.UNARY),
    "/": (_Level.PRODUCT, _Level.PRODUCT, _Level.UNARY),
    "^": (_Level.POWER, _Level.ATOM, _Level.UNARY),
}


def show(item: Term | tree.Expr, avoid: Iterable[str] = ()) -> str:
    """Write a term as text. No bound variable takes a name in `avoid`, such as a scope's locals."""
    return _text(delaborate(item, avoid) if isinstance(item, Term) else item)


def show_sort(sort: Sort | tree.SortExpr) -> str:
    written = delaborate_sort(sort) if isinstance(sort, Sort) else sort

    def part(position: int, *bracketed: str) -> str:
        arg = written.args[position]
        return f"({show_sort(arg)})" if arg.args and arg.name in bracketed else show_sort(arg)

    if not written.args:
        return written.name
    if written.name == "->":
        return f"{part(0, '->')} -> {part(1)}"
    if written.name == "*":
        return f"{part(0, '->', '*')} * {part(1, '->')}"
    return f"{written.name} {part(0, '->', '*', 'set', 'seq', 'dist')}"


def show_bindings(bindings: Iterable[tree.Binding]) -> str:
    def one(binding: tree.Binding) -> str:
        names = ", ".join(binding.names)
        if binding.range is not None:
            return f"{names} in {_text(binding.range, _Level.RANGE)}"
        return names if binding.sort is None else f"{names}: {show_sort(binding.sort)}"

    return ", ".join(map(one, bindings))


def _is_big(expr: tree.Expr) -> bool:
    if isinstance(expr, tree.Binder):
        return expr.kind in (*BIG_WORDS, *EXTREMA, INTEGRAL_WORD)
    return isinstance(expr, tree.Expectation)


def _needs_brackets(expr: tree.Expr, needed: _Level, followed_by: str) -> bool:
    if _is_big(expr):
        return needed > _Level.UNARY or followed_by in ("*", "/", "^")
    match expr:
        case tree.Binder() | tree.If() | tree.Whp():
            return needed > _Level.NOT or bool(followed_by)
        case tree.Binary(operator):
            return needed > _OPERATORS[operator][0]
        case tree.Unary(operator):
            return needed > (_Level.UNARY if operator == "-" else _Level.NOT)
    return isinstance(expr, tree.Chain) and needed > _Level.RELATION


def _text(expr: tree.Expr, needed: _Level = _Level.TERM, followed_by: str = "") -> str:
    """Write an expression. `followed_by` is the next operator, which a binder could take in."""
    if _needs_brackets(expr, needed, followed_by):
        return f"({_text(expr)})"
    match expr:
        case tree.Name(text) | tree.Numeral(text):
            return text
        case tree.Unary("-", operand):
            inner = _text(operand, _Level.UNARY, followed_by)
            return f"- {inner}" if inner.startswith("-") else f"-{inner}"
        case tree.Unary(_, tree.Binary("in", member, members)):
            return f"{_text(member, _Level.RANGE)} not in {_text(members, _Level.RANGE)}"
        case tree.Unary(_, operand):
            return f"not {_text(operand, _Level.NOT, followed_by)}"
        case tree.Binary():
            return _binary(expr, followed_by)
        case tree.Chain(operands, relations):
            first, *rest = (_text(operand, _Level.RANGE) for operand in operands)
            return first + "".join(f" {r} {text}" for r, text in zip(relations, rest, strict=True))
        case tree.Apply(function, arguments):
            return f"{_text(function, _Level.ATOM)}({_list(arguments)})"
        case tree.Index():
            sequence, written = expr.as_written
            return f"{_text(sequence, _Level.ATOM)}[{_list(written)}]"
        case tree.Update(sequence, index, value):
            return f"{_text(sequence, _Level.ATOM)}[{_text(index)} := {_text(value)}]"
        case tree.Pair(first_part, second_part):
            return f"({_list([first_part, second_part])})"
        case tree.If(condition, then, otherwise):
            return f"if {_text(condition)} then {_text(then)} else {_text(otherwise)}"
        case tree.Binder(kind, bindings, body):
            if _is_big(expr):
                return f"{kind}[{show_bindings(bindings)}] {_text(body, _Level.PRODUCT)}"
            return (
                f"{kind} {show_bindings(bindings)}{' =>' if kind == 'fun' else ':'} {_text(body)}"
            )
        case tree.Expectation(draws, body):
            return f"E[{_draws(draws)}] {_text(body, _Level.PRODUCT)}"
        case tree.Probability(draws, event, condition):
            given = f" given {_text(condition)}" if condition else ""
            return f"Pr[{_draws(draws)}]({_text(event)}{given})"
        case tree.Whp(confidence, draws, event):
            return f"whp({_text(confidence)})[{_draws(draws)}] {_text(event)}"
        case tree.SetLiteral(elements):
            return f"{{{_list(elements)}}}"
        case tree.Image(body, bindings):
            return f"{{{_text(body)} | {show_bindings(bindings)}}}"
        case tree.Filter(name, members, condition):
            return f"{{{name} in {_text(members, _Level.RANGE)} : {_text(condition)}}}"
        case tree.ListLiteral(elements):
            return f"[{_list(elements)}]"
        case tree.Tabulate(body, name, indices):
            return f"[{_text(body)} | {name} in {_text(indices, _Level.RANGE)}]"
        case tree.TableLiteral(rows, default):
            return f"table({', '.join([*_rows(rows), f'else: {_text(default)}'])})"
        case tree.Weights(rows):
            return f"dist({', '.join(_rows(rows))})"
        case tree.Annotated(body, sort):
            return f"({_text(body)}: {show_sort(sort)})"
    assert_never(expr)


def _binary(expr: tree.Binary, followed_by: str) -> str:
    operator = expr.operator
    _, left_level, right_level = _OPERATORS[operator]
    left = _text(expr.left, left_level, operator)
    # No exponent may end in an open `sum`, just as if a factor came after it.
    right = _text(expr.right, right_level, "^" if operator == "^" else followed_by)
    is_tight = operator in ("^", "..") or (operator == "/" and " " not in left + right)
    return f"{left}{operator}{right}" if is_tight else f"{left} {operator} {right}"


def _list(exprs: Iterable[tree.Expr]) -> str:
    return ", ".join([_text(expr) for expr in exprs])


def _rows(rows: Iterable[tuple[tree.Expr, tree.Expr]]) -> list[str]:
    return [f"{_text(key)}: {_text(value)}" for key, value in rows]


def _draws(draws: Iterable[tree.Draw]) -> str:
    def one(draw: tree.Draw) -> str:
        pattern = draw.names[0] if len(draw.names) == 1 else f"({', '.join(draw.names)})"
        return f"{pattern} ~ {_text(draw.source, _Level.SUM)}"

    return ", ".join(map(one, draws))
