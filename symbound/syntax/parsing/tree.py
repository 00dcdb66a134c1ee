"""Expressions and sorts as written. Brackets leave no node, and places never affect equality."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import reduce
from typing import Any, TypeGuard

from symbound.support.errors import Place
from symbound.terms.constructors import VARIADIC
from symbound.terms.functions import Function

NOWHERE = Place("")


@dataclass(frozen=True)
class Node:
    """`place` is where the node's text starts."""

    place: Place = field(default=NOWHERE, compare=False, repr=False, kw_only=True)


@dataclass(frozen=True)
class SortExpr(Node):
    """`real`, `nat`, `vec`, `type` or a type's name; or "set", "seq", "dist", "*", "->" applied."""

    name: str
    args: tuple[SortExpr, ...] = ()


@dataclass(frozen=True)
class Binding(Node):
    """`x, y in range`, or `x, y: sort`, or (after `take` only) bare names."""

    names: tuple[str, ...]
    range: Expr | None = None
    sort: SortExpr | None = None


@dataclass(frozen=True)
class Draw(Node):
    """`z ~ source`; with two names, `(x, y) ~ source`."""

    names: tuple[str, ...]
    source: Expr


@dataclass(frozen=True)
class Name(Node):
    """A variable, a definition or a built-in (`e`, `true`, `sqrt`), with Greek spelt out."""

    name: str
    spelling: str = field(default="", compare=False, repr=False, kw_only=True)  # if it was typed


@dataclass(frozen=True)
class Numeral(Node):
    """Unsigned: `2`, `0.05`, `1e-3`."""

    text: str

    @property
    def value(self) -> Fraction:
        return Fraction(self.text)


@dataclass(frozen=True)
class Unary(Node):
    """The operator is "-" or "not"."""

    operator: str
    operand: Expr


@dataclass(frozen=True)
class Binary(Node):
    """The operator is one of + - * / ^ .. in subset and or => <=>."""

    operator: str
    left: Expr
    right: Expr


@dataclass(frozen=True)
class Chain(Node):
    """`a < b <= c`. Each relation is one of = != < <= > >=, and there is at least one."""

    operands: tuple[Expr, ...]
    relations: tuple[str, ...]


@dataclass(frozen=True)
class Apply(Node):
    function: Expr
    arguments: tuple[Expr, ...]


@dataclass(frozen=True)
class Index(Node):
    """`A[i, j]` is `A[i][j]`, whose outer node is `after_comma`."""

    sequence: Expr
    index: Expr
    after_comma: bool = field(default=False, compare=False, repr=False, kw_only=True)

    @property
    def as_written(self) -> tuple[Expr, tuple[Expr, ...]]:
        """What stands before the last bracket, and the indices in it."""
        if not (self.after_comma and isinstance(self.sequence, Index)):
            return self.sequence, (self.index,)
        sequence, earlier = self.sequence.as_written
        return sequence, (*earlier, self.index)


@dataclass(frozen=True)
class Update(Node):
    """`sequence[index := value]`."""

    sequence: Expr
    index: Expr
    value: Expr


@dataclass(frozen=True)
class Pair(Node):
    first: Expr
    second: Expr


@dataclass(frozen=True)
class If(Node):
    condition: Expr
    then: Expr
    otherwise: Expr


@dataclass(frozen=True)
class Binder(Node):
    """The kind is "forall", "exists", "fun", "integral", or a big operator's word, such as "sum".

    The range of an integral or a series is `Binary("..", low, high)`; see `INFINITIES`.
    """

    kind: str
    bindings: tuple[Binding, ...]
    body: Expr


@dataclass(frozen=True)
class Expectation(Node):
    """`E[draws] body`."""

    draws: tuple[Draw, ...]
    body: Expr


@dataclass(frozen=True)
class Probability(Node):
    """`Pr[draws](event)`, or `Pr[draws](event given condition)`."""

    draws: tuple[Draw, ...]
    event: Expr
    condition: Expr | None = None


@dataclass(frozen=True)
class Whp(Node):
    """`whp(confidence)[draws] event`."""

    confidence: Expr
    draws: tuple[Draw, ...]
    event: Expr


@dataclass(frozen=True)
class SetLiteral(Node):
    """`{}` or `{a, b}`."""

    elements: tuple[Expr, ...]


@dataclass(frozen=True)
class Image(Node):
    """`{body | bindings}`."""

    body: Expr
    bindings: tuple[Binding, ...]


@dataclass(frozen=True)
class Filter(Node):
    """`{name in range : condition}`."""

    name: str
    range: Expr
    condition: Expr


@dataclass(frozen=True)
class ListLiteral(Node):
    elements: tuple[Expr, ...]


@dataclass(frozen=True)
class Tabulate(Node):
    """`[body | name in range]`."""

    body: Expr
    name: str
    range: Expr


@dataclass(frozen=True)
class TableLiteral(Node):
    """`table(key: value, ..., else: default)`, in `example` lines only."""

    rows: tuple[tuple[Expr, Expr], ...]
    default: Expr


@dataclass(frozen=True)
class Weights(Node):
    """`dist(outcome: weight, ...)`, in `example` lines only."""

    rows: tuple[tuple[Expr, Expr], ...]


@dataclass(frozen=True)
class Annotated(Node):
    """`(body: sort)`, for the rare term whose sort nothing else fixes, such as `({}: set Z)`."""

    body: Expr
    sort: SortExpr


Expr = (
    Name
    | Numeral
    | Unary
    | Binary
    | Chain
    | Apply
    | Index
    | Update
    | Pair
    | If
    | Binder
    | Expectation
    | Probability
    | Whp
    | SetLiteral
    | Image
    | Filter
    | ListLiteral
    | Tabulate
    | TableLiteral
    | Weights
    | Annotated
)


# The upper end of a series or an integral. A file's own `infinity` hides the first.
INFINITIES = (Name("infinity"), Name("∞"))


def call(name: str, *arguments: Expr, place: Place = NOWHERE) -> Expr:
    return Apply(Name(name, place=place), arguments, place=place)


def call_of(function: Function, arguments: Sequence[Expr], place: Place) -> Expr:
    """A built-in function applied. `max` of a longer list takes two arguments at a time."""
    if function.symbol in VARIADIC:
        return reduce(lambda a, b: call(function.name, a, b, place=place), arguments)
    return call(function.name, *arguments, place=place)


def infix(operator: str, *operands: Expr) -> Expr:
    """The operands with the operator between them, grouped from the left."""
    return reduce(lambda left, right: Binary(operator, left, right, place=left.place), operands)


def comparison(left: Expr, relation: str, right: Expr) -> Expr:
    return Chain((left, right), (relation,), place=left.place)


def is_infix(expr: Expr, *operators: str) -> TypeGuard[Binary]:
    return isinstance(expr, Binary) and expr.operator in operators


def operands_of(operator: str, expr: Expr) -> list[Expr]:
    """The inverse of `infix`, however the operands are grouped."""
    found, pending = [], [expr]
    while pending:
        if is_infix(part := pending.pop(), operator):
            pending += [part.right, part.left]
        else:
            found.append(part)
    return found


def children(node: Node) -> Iterator[Node]:
    """The nodes directly inside `node`, in the order of its fields."""
    pending = list(vars(node).values())[::-1]
    while pending:
        part = pending.pop()
        if isinstance(part, Node):
            yield part
        elif isinstance(part, tuple):
            pending.extend(reversed(part))


def replaced(expr: Expr, name: str, value: Expr, *, is_number: bool = False) -> Expr:
    """`expr` with `value` for a name. No binder in it may bind that name, or one in `value`.

    If `x` is a number, the `x` of `x[0]` is another name, and stays.
    """

    def visit(part: Any) -> Any:
        if isinstance(part, tuple):
            return tuple(map(visit, part))
        if not isinstance(part, Node):
            return part
        if is_number and isinstance(part, Index) and part.sequence == Name(name):
            return replace(part, index=visit(part.index))
        changes = {key: visit(inner) for key, inner in vars(part).items() if key != "place"}
        return value if part == Name(name) else replace(part, **changes)

    result: Expr = visit(expr)
    return result


def names_in(*nodes: Node) -> set[str]:
    """Every name that is used, bound or free."""
    return {part.name for part in walk(*nodes) if isinstance(part, Name)}


def walk(*nodes: Node) -> Iterator[Node]:
    """Yield these nodes and every node inside them, outermost first."""
    pending = list(reversed(nodes))
    while pending:
        current = pending.pop()
        yield current
        pending.extend(reversed(list(children(current))))


def free_uses(node: Node, bound: frozenset[str], ended: dict[str, str]) -> Iterator[Name]:
    """Yield each use of a name that is neither in `bound` nor bound inside `node`.

    `ended` gathers the names that are bound inside it, each with the word of its binder.
    """
    pending = [node]
    while pending:
        current = pending.pop()
        if type(current) is Name:
            if current.name not in bound:
                yield current
        elif type(current) is Binary:
            pending += (current.right, current.left)
        elif type(current) is Apply:
            pending += (*reversed(current.arguments), current.function)
        elif type(current) is not Numeral:
            yield from _free_uses_inside(current, bound, ended)


def _free_uses_inside(node: Node, bound: frozenset[str], ended: dict[str, str]) -> Iterator[Name]:
    parts = list(children(node))
    heads = [part for part in parts if isinstance(part, Binding | Draw)]
    if isinstance(node, Filter | Tabulate):
        heads = [Binding((node.name,), node.range)]
        parts = [node.condition if isinstance(node, Filter) else node.body]
    elif isinstance(node, Whp):
        yield from free_uses(node.confidence, bound, ended)
        parts = [node.event]
    words = {Expectation: "E", Probability: "Pr", Whp: "whp", Tabulate: "[...]"}
    word = node.kind if isinstance(node, Binder) else words.get(type(node), "{...}")
    for head in heads:
        yield from free_uses(head, bound, ended)
        bound = bound.union(head.names)
        ended.update(dict.fromkeys(head.names, word))
    for part in parts:
        if not isinstance(part, Binding | Draw):
            yield from free_uses(part, bound, ended)


def bound_by(node: Node) -> tuple[str, ...]:
    """The names that this node itself binds."""
    if isinstance(node, Binding | Draw):
        return node.names
    return (node.name,) if isinstance(node, Filter | Tabulate) else ()
