"""Vectors and matrices in the `.sb` language. The library defines the functions."""

from typing import NamedTuple

from symbound.readers.tex.notation.kinds import MATRIX, NUMBER, ROW, VECTOR, Kind
from symbound.support.errors import InputError
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr

IDENTITY = tree.Name("identity")
FUNCTIONS = {"dot", "norm", "norm_one", "norm_max", "matvec", "matmul", "transpose", "outer"}


class Shaped(NamedTuple):
    """An expression with its kind. A row is held as the vector that it is the transpose of."""

    expr: Expr
    kind: Kind


class LinearAlgebra:
    """Products in one dimension, which is large enough for all: shorter vectors end in zeros."""

    def __init__(self, dimension: Expr) -> None:
        self.dimension = dimension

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
            return Shaped(
                b if a == IDENTITY else a if b == IDENTITY else self.call("matmul", a, b), MATRIX
            )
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
                    return self.inner(a, self.call("matvec", m, other))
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
        return v if matrix == IDENTITY else self.call("matvec", matrix, v)

    def transposed(self, matrix: Expr) -> Expr:
        match matrix:
            case tree.Binary("+" | "-" as sign, a, b):
                return tree.infix(sign, self.transposed(a), self.transposed(b))
            case tree.Binary("*", factor, a):
                return tree.infix("*", factor, self.transposed(a))
            case tree.Apply(tree.Name("matmul"), (_, a, b)):
                return self.call("matmul", self.transposed(b), self.transposed(a))
            case tree.Apply(tree.Name("outer"), (a, b)):
                return tree.call("outer", b, a)
            case tree.Apply(tree.Name("transpose"), (a,)):
                return a
        return matrix if matrix == IDENTITY else tree.call("transpose", matrix)
