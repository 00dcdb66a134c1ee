"""Vectors and matrices in the `.sb` language. The library defines the functions."""

from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

from symbound.readers.tex.notation import marks
from symbound.readers.tex.notation.kinds import MATRIX, NUMBER, ROW, VECTOR, Kind
from symbound.support.errors import InputError
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr, SortExpr

IDENTITY = tree.Name("identity")
FUNCTIONS = {"dot", "norm", "norm_one", "norm_max", "matvec", "matmul", "transpose", "outer"}
FUNCTIONS |= {"matrix_trace", "matrix_dot", "symmetric"}


class Shaped(NamedTuple):
    """An expression with its kind. A row is held as the vector that it is the transpose of."""

    expr: Expr
    kind: Kind


def each_entry(value: Shaped, around: Callable[[Expr], Expr], taken: frozenset[str]) -> Shaped:
    """Put a sum or an expectation round each entry of a value."""
    used = taken | tree.names_in(value.expr) | marks.bound_names(value.expr)
    names = [name for name in (f"entry{k}" for k in range(20)) if name not in used]
    names = names[: {NUMBER: 0, MATRIX: 2}.get(value.kind, 1)]
    result = around(reduce(lambda e, name: tree.Index(e, tree.Name(name)), names, value.expr))
    for name in reversed(names):
        result = tree.call(
            "sequence", tree.Binder("fun", (tree.Binding((name,), sort=SortExpr("int")),), result)
        )
    return Shaped(result, value.kind)


class LinearAlgebra:
    """Products in one dimension, which is large enough for all: shorter vectors end in zeros."""

    def __init__(self, dimension: Expr, remarks: dict[str, None]) -> None:
        self.dimension, self._remarks = dimension, remarks
        self.symmetric: dict[Expr, str] = {}  # the matrices that are, with their names
        self._inverses: set[tuple[Expr, Expr]] = set()

    def note_inverse(self, matrix: Expr, inverse: Expr) -> None:
        self._inverses |= {(matrix, inverse), (inverse, matrix)}
        if matrix in self.symmetric:
            self.symmetric[inverse] = self.symmetric[matrix]

    def _cancel(self, first: Expr, second: Expr) -> bool:
        if (first, second) in self._inverses:
            self._remarks["a matrix and its inverse cancel"] = None
        return (first, second) in self._inverses

    def _is_symmetric(self, matrix: Expr) -> bool:
        if matrix in self.symmetric:
            self._remarks[f"{self.symmetric[matrix]} is symmetric"] = None
        return matrix in self.symmetric

    def trace(self, matrix: Expr) -> Expr:
        match matrix:
            case tree.Binary("+" | "-" as sign, a, b):
                return tree.infix(sign, self.trace(a), self.trace(b))
            case tree.Binary("*", factor, a):
                return tree.infix("*", factor, self.trace(a))
            case tree.Apply(tree.Name("outer"), (a, b)):
                return self.inner(a, b)
        return self.call("matrix_trace", matrix)

    def times(self, first: Expr, second: Expr) -> Expr:
        """A product of matrices, multiplied out and bracketed from the right."""
        match first, second:
            case tree.Binary("+" | "-" as sign, a, b), _:
                return tree.infix(sign, self.times(a, second), self.times(b, second))
            case _, tree.Binary("+" | "-" as sign, a, b):
                return tree.infix(sign, self.times(first, a), self.times(first, b))
            case tree.Binary("*", factor, a), _:
                return tree.infix("*", factor, self.times(a, second))
            case _, tree.Binary("*", factor, b):
                return tree.infix("*", factor, self.times(first, b))
            case tree.Apply(tree.Name("matmul"), (_, a, b)), _:
                return self.times(a, self.times(b, second))
            case _, tree.Apply(tree.Name("outer"), (a, b)):
                return tree.call("outer", self.applied(first, a), b)
            case tree.Apply(tree.Name("outer"), (a, b)), _:
                return tree.call("outer", a, self.applied(self.transposed(second), b))
            case _, tree.Apply(tree.Name("matmul"), (_, a, b)) if self._cancel(first, a):
                return b
        if IDENTITY in (first, second):
            return second if first == IDENTITY else first
        return IDENTITY if self._cancel(first, second) else self.call("matmul", first, second)

    def call(self, name: str, *arguments: Expr) -> Expr:
        return tree.call(name, self.dimension, *arguments)

    def product(self, left: Shaped, right: Shaped) -> Shaped:
        (a, first), (b, second) = left, right
        if NUMBER in (first, second):
            scaled = tree.infix("*", a, b) if first is NUMBER else tree.infix("*", b, a)
            return Shaped(scaled, second if first is NUMBER else first)
        if (first, second) == (ROW, VECTOR):
            return Shaped(self.inner(a, b), NUMBER)
        if (first, second) == (VECTOR, ROW):
            return Shaped(tree.call("outer", a, b), MATRIX)
        if (first, second) == (MATRIX, VECTOR):
            return Shaped(self.applied(a, b), VECTOR)
        if (first, second) == (ROW, MATRIX):
            return Shaped(self.applied(self.transposed(b), a), ROW)
        if (first, second) == (MATRIX, MATRIX):
            return Shaped(self.times(a, b), MATRIX)
        raise InputError(f"a {first.value} times a {second.value} is not read", a.place)

    def inner(self, u: Expr, v: Expr) -> Expr:
        """`u · v`, with each transposed matrix moved to the other side, where it is plain."""
        for one, other in ((u, v), (v, u)):
            if "transpose" not in tree.names_in(one):
                continue
            match one:
                case tree.Binary("+" | "-" as sign, a, b):
                    return tree.infix(sign, self.inner(a, other), self.inner(b, other))
                case tree.Binary("*", factor, a):
                    return tree.infix("*", factor, self.inner(a, other))
                case tree.Apply(
                    tree.Name("matvec"), (_, tree.Apply(tree.Name("transpose"), (m,)), a)
                ):
                    return self.inner(a, self.applied(m, other))
        match u:
            case tree.Apply(tree.Name("matvec"), (_, m, a)) if self._is_symmetric(m):
                return self.inner(a, self.applied(m, v))
        return self.call("dot", u, v)

    def applied(self, matrix: Expr, v: Expr) -> Expr:
        match matrix:
            case tree.Binary("+" | "-" as sign, a, b):
                return tree.infix(sign, self.applied(a, v), self.applied(b, v))
            case tree.Binary("*", factor, a):
                return tree.infix("*", factor, self.applied(a, v))
            case tree.Apply(tree.Name("matmul"), (_, a, b)):
                return self.applied(a, self.applied(b, v))
            case tree.Apply(tree.Name("outer"), (a, b)):
                return tree.infix("*", self.inner(b, v), a)
        is_inverted = any(matrix == first for first, _ in self._inverses)
        match v:
            case tree.Binary("+" | "-" as sign, a, b) if is_inverted:
                return tree.infix(sign, self.applied(matrix, a), self.applied(matrix, b))
            case tree.Binary("*", factor, a) if is_inverted:
                return tree.infix("*", factor, self.applied(matrix, a))
            case tree.Apply(tree.Name("matvec"), (_, m, a)) if self._cancel(matrix, m):
                return a
        return v if matrix == IDENTITY else self.call("matvec", matrix, v)

    def transposed(self, matrix: Expr) -> Expr:
        match matrix:
            case tree.Binary("+" | "-" as sign, a, b):
                return tree.infix(sign, self.transposed(a), self.transposed(b))
            case tree.Binary("*", factor, a):
                return tree.infix("*", factor, self.transposed(a))
            case tree.Apply(tree.Name("matmul"), (_, a, b)):
                return self.times(self.transposed(b), self.transposed(a))
            case tree.Apply(tree.Name("outer"), (a, b)):
                return tree.call("outer", b, a)
            case tree.Apply(tree.Name("transpose"), (a,)):
                return a
        is_same = matrix == IDENTITY or self._is_symmetric(matrix)
        return matrix if is_same else tree.call("transpose", matrix)
