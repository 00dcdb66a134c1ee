"""The derivative or the gradient of a number, by the chain rule from the outside in.

The slopes of the built-in functions come from the lemmas tagged `[deriv]`.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from symbound.kernel.sorts import REAL
from symbound.kernel.terms import var
from symbound.readers.tex.notation import marks
from symbound.readers.tex.notation.kinds import MATRIX, NUMBER, ROW, VECTOR, Kind, Kinds
from symbound.readers.tex.notation.marks import free_names, head_of, mark, parts, word_of
from symbound.support.errors import InputError
from symbound.syntax.entries import Scope
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.parser import parse_expression
from symbound.syntax.parsing.tree import Expr
from symbound.syntax.printer import show
from symbound.tactics import prover
from symbound.tactics.lemmas import Lemmas, MissingLemmaError
from symbound.tactics.reals.derivatives import differentiate, slope

_ONE, _TWO = tree.Numeral("1"), tree.Numeral("2")
_SLOTS = (tree.Name("a"), tree.Name("b"))
_Shares = Iterator[tuple[Expr, Expr]]


class ChainRule:
    """By a name that is a number or a vector. Raises InputError at what it has no rule for."""

    def __init__(self, name: str, kinds: Kinds, lemmas: Lemmas) -> None:
        self._name, self._kinds, self._lemmas = name, kinds, lemmas

    def of(self, expr: Expr) -> Expr:
        is_by_matrix = self._kind(tree.Name(self._name)) is MATRIX
        if is_by_matrix or self._kind(expr) is not NUMBER or not self._varies(expr):
            raise _no_rule(expr)
        return self._weighted(expr, _ONE)

    def _kind(self, expr: Expr) -> Kind:
        return self._kinds.of(expr) or NUMBER

    def _varies(self, expr: Expr) -> bool:
        return self._name in free_names(expr)

    def _weighted(self, expr: Expr, weight: Expr) -> Expr:
        """The derivative of `weight · expr`, with the weight held still. A row has a column."""
        match expr:
            case tree.Name():
                return weight
            case tree.Binder("sum", (tree.Binding((index,), span),), body) if span:
                if not self._varies(span) and index not in free_names(weight):
                    return replace(expr, body=self._weighted(body, weight))
        shares = [(part, w) for part, w in self._shares(expr, weight) if self._varies(part)]
        if not shares:
            raise _no_rule(expr)
        return tree.infix("+", *(self._weighted(*share) for share in shares))

    def _shares(self, expr: Expr, weight: Expr) -> _Shares:
        """Yield each part with its own weight. It yields all that vary, or none."""
        inner, word = parts(expr), word_of(expr)
        match expr:
            case tree.Binary("+" | "-" as sign, left, right):
                yield left, weight
                yield right, weight if sign == "+" else tree.Unary("-", weight)
            case tree.Unary("-", operand):
                yield operand, tree.Unary("-", weight)
            case tree.Binary("*", left, right):
                yield from self._of_product(left, right, weight)
            case tree.Binary("/", top, bottom) if self._kind(top) is not NUMBER:
                yield from self._of_product(tree.infix("/", _ONE, bottom), top, weight)
            case tree.Binary("^", base, power) if power == _TWO and self._is_length(base):
                yield parts(base)[0], _times(_times(_TWO, weight), parts(base)[0])
            case tree.Apply(_, (vector,)) if self._is_length(expr):
                yield vector, _times(tree.infix("/", weight, expr), vector)
            case tree.Apply(_, (vector,)) if word == marks.TRANSPOSE:
                yield from [(vector, weight)] * (self._kind(vector) is not MATRIX)
            case tree.Apply(_, (u, v)) if word in (marks.DOT, marks.ENTRYWISE):
                if self._kind(u) is self._kind(v) is VECTOR:
                    for part, other in ((u, v), (v, u)):
                        is_dot = word == marks.DOT
                        yield part, _times(weight, other) if is_dot else mark(word, weight, other)
            case tree.Apply(function, (point,)) if head_of(expr) and not word:
                yield from () if self._varies(function) else self._of_unknown(expr, point, weight)
            case _ if tree.is_infix(expr, "/", "^") or (word.isalpha() and not inner[1:]):
                if all(self._kind(each) is NUMBER for each in inner):
                    for place, part in enumerate(inner):
                        yield part, _times(weight, self._partial(expr, place))

    def _is_length(self, expr: Expr) -> bool:
        if not (isinstance(expr, tree.Apply) and word_of(expr) == marks.NORM):
            return False
        is_usual = not (marks.label_of(expr) or self._kinds.declared.says("norm", "general"))
        return (is_usual or marks.label_of(expr) == "2") and self._kind(parts(expr)[0]) is VECTOR

    def _of_product(self, left: Expr, right: Expr, weight: Expr) -> _Shares:
        first, second = self._kind(left), self._kind(right)
        if first is second is NUMBER or (first, second) == (ROW, VECTOR):
            yield left, _times(weight, right)
            yield right, _times(weight, self._column(left))
        elif NUMBER in (first, second) and MATRIX not in (first, second):
            factor, vector = (left, right) if first is NUMBER else (right, left)
            yield factor, mark(marks.DOT, weight, self._column(vector))
            yield vector, _times(factor, weight)
        elif (first, second) == (MATRIX, VECTOR) and not self._varies(left):
            yield right, _times(mark(marks.TRANSPOSE, left), weight)
        elif (first, second) == (ROW, MATRIX) and not self._varies(right):
            yield left, _times(right, weight)

    def _column(self, expr: Expr) -> Expr:
        if self._kind(expr) is not ROW:
            return expr
        return parts(expr)[0] if word_of(expr) == marks.TRANSPOSE else mark(marks.TRANSPOSE, expr)

    def _of_unknown(self, call: tree.Apply, point: Expr, weight: Expr) -> _Shares:
        name, kinds = head_of(call), (self._kind(call), self._kind(point))
        if name.startswith("grad_") and kinds == (VECTOR, VECTOR):
            yield point, _times(renamed(call, "hess" + name.removeprefix("grad")), weight)
        elif kinds in ((NUMBER, NUMBER), (NUMBER, VECTOR)):
            derived = f"{name}'" if kinds[1] is NUMBER else f"grad_{name}"
            yield point, _times(weight, renamed(call, derived))

    def _partial(self, expr: Expr, place: int) -> Expr:
        inner = parts(expr)
        if tree.is_infix(expr, "^") and not place:
            base, offset = marks.offset_of(inner[1])
            less = marks.plus(base, offset - 1)
            return _times(inner[1], inner[0] if less == _ONE else tree.infix("^", inner[0], less))
        if tree.is_infix(expr, "^"):
            return _times(expr, tree.call("ln", inner[0]))
        slots = _SLOTS[: len(inner)]
        shape = tree.call(word_of(expr), *slots) if word_of(expr) else tree.infix("/", *slots)
        values = {slot.name: part for slot, part in zip(slots, inner, strict=True)}
        return marks.rewritten(
            _slope(self._lemmas, shape, place),
            lambda e: values.get(e.name) if isinstance(e, tree.Name) else None,
        )


def renamed(call: Expr, name: str) -> Expr:
    """`f_t(x)` under another name than `f`."""
    if isinstance(call, tree.Apply):
        return replace(call, function=renamed(call.function, name))
    if isinstance(call, tree.Index):
        return replace(call, sequence=renamed(call.sequence, name))
    return tree.Name(name, place=call.place)


@lru_cache(maxsize=32)
def _slope(lemmas: Lemmas, shape: Expr, place: int) -> Expr:
    slots = {slot.name: var(slot.name, REAL) for slot in _SLOTS}
    try:
        theorem = differentiate(
            lemmas, Scope(locals=slots).term(shape, REAL), slots[_SLOTS[place].name]
        )
    except MissingLemmaError:
        raise _no_rule(shape) from None
    return parse_expression(show(prover.start(lemmas).normal(slope(theorem))))


def _times(first: Expr, second: Expr) -> Expr:
    return second if first == _ONE else first if second == _ONE else tree.infix("*", first, second)


def _no_rule(expr: Expr) -> InputError:
    return InputError("this is not differentiated", expr.place)
