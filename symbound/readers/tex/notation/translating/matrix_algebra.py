"""Vectors and matrices in the `.sb` language. The library defines the functions."""

from collections.abc import Callable
from fractions import Fraction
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
CANCELLING = "a matrix and its inverse cancel"
_ROOTED = "a matrix that has a root, or gives a norm, is symmetric and positive semidefinite"


class Shaped(NamedTuple):
    """An expression with its kind. A row is held as the vector that it is the transpose of."""

    expr: Expr
    kind: Kind


def each_entry(
    value: Shaped, around: Callable[..., Expr], taken: frozenset[str], *others: Expr
) -> Shaped:
    """Put a sum, say, round each entry of a value. It also gets that entry of the `others`."""
    exprs = (value.expr, *others)
    used = taken | tree.names_in(*exprs) | marks.bound_names(*exprs)
    names = [name for name in (f"entry{k}" for k in range(20)) if name not in used]
    names = names[: {NUMBER: 0, MATRIX: 2}.get(value.kind, 1)]
    result = around(*(reduce(tree.Index, map(tree.Name, names), each) for each in exprs))
    for name in reversed(names):
        result = tree.call(
            "sequence", tree.Binder("fun", (tree.Binding((name,), sort=SortExpr("int")),), result)
        )
    return Shaped(result, value.kind)


def _chain(product: str, expr: Expr) -> list[Expr]:
    """The factors of a product that is bracketed from the right."""
    if isinstance(expr, tree.Apply) and expr.function == tree.Name(product):
        return [expr.arguments[1], *_chain(product, expr.arguments[2])]
    return [expr]


class LinearAlgebra:
    """Products in one dimension, which is large enough for all: shorter vectors end in zeros."""

    def __init__(
        self, dimension: Expr, remarks: dict[str, None], raised: Callable[[Expr, Expr], Expr]
    ) -> None:
        """`raised` gives a matrix to a power, as an unknown function of the two."""
        self.dimension, self._remarks, self._raised = dimension, remarks, raised
        self.symmetric: dict[Expr, str] = {}  # the matrices that are, with their names
        self._powers: dict[Expr, tuple[Expr, Fraction]] = {}
        self._rooted: set[Expr] = set()  # those with a root, which are positive semidefinite

    def _as_power(self, matrix: Expr) -> tuple[Expr, Fraction]:
        return self._powers.get(matrix, (matrix, Fraction(1)))

    def power(self, matrix: Expr, exponent: Fraction) -> Expr:
        base, inner = self._as_power(matrix)
        if inner < 0 and exponent < 0:
            self._remarks[CANCELLING] = None
        exponent *= inner
        if exponent == 0 or base == IDENTITY:
            return IDENTITY
        if exponent == 1:
            return base
        if exponent.denominator == 1 and exponent != -1:
            factor = self.power(base, Fraction(1 if exponent > 0 else -1))
            return reduce(self.times, [factor] * abs(exponent.numerator))
        written: Expr = tree.Numeral(str(abs(exponent.numerator)))
        written = tree.Unary("-", written) if exponent < 0 else written
        if exponent.denominator > 1:
            written = tree.infix("/", written, tree.Numeral(str(exponent.denominator)))
            self._rooted.add(base)
        self._powers[result := self._raised(base, written)] = base, exponent
        return result

    def weighted_norm(self, v: Expr, matrix: Expr) -> Expr:
        self._remarks["a matrix under a norm gives the root of its quadratic form"] = None
        if isinstance(matrix, tree.Binary) or marks.head_of(matrix) in ("matmul", "outer"):
            return tree.call("sqrt", self.inner(v, self.applied(matrix, v)))
        return self.call("norm", self.applied(self.power(matrix, Fraction(1, 2)), v))

    def _merged(self, first: Expr, second: Expr) -> Expr | None:
        """The product of two powers of one matrix, if that is more than to write them in a row."""
        (base, p), (other, q) = self._as_power(first), self._as_power(second)
        is_rooted = max(p.denominator, q.denominator) > 1
        if base != other or not (is_rooted or p * q < 0):
            return None
        self._remarks |= dict.fromkeys([CANCELLING] * (p * q < 0) + [_ROOTED] * is_rooted)
        return self.power(base, p + q)

    def _is_symmetric(self, matrix: Expr) -> bool:
        base = self._as_power(matrix)[0]
        if base in self.symmetric:
            self._remarks[f"{self.symmetric[base]} is symmetric"] = None
        elif base in self._rooted:
            self._remarks[_ROOTED] = None
        is_gram = base != matrix and bool(marks.parts(base)) and self.transposed(base) == base
        return base in self.symmetric or base in self._rooted or is_gram

    def trace(self, matrix: Expr, size: Expr = IDENTITY) -> Expr:
        """`size` is that of the identity. If it is not given, `IDENTITY` is left in its place."""
        match matrix:
            case tree.Binary("+" | "-" as sign, a, b):
                return tree.infix(sign, self.trace(a, size), self.trace(b, size))
            case tree.Binary("*", factor, a):
                return tree.infix("*", factor, self.trace(a, size))
            case tree.Apply(tree.Name("outer"), (a, b)):
                return self.inner(b, a)
        return size if matrix == IDENTITY else self.call("matrix_trace", matrix)

    def times(self, first: Expr, second: Expr) -> Expr:
        """A product of matrices, multiplied out and bracketed from the right."""
        if merged := self._merged(first, second):
            return merged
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
            case _, tree.Apply(tree.Name("matmul"), (_, a, b)) if both := self._merged(first, a):
                return self.times(both, b)
        if IDENTITY in (first, second):
            return second if first == IDENTITY else first
        return self._cancelled("matmul", first, second)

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
            if not self._rooted and "transpose" not in tree.names_in(one):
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
        return self._balanced(u, v)

    def _balanced(self, u: Expr, v: Expr) -> Expr:
        """`u · A v` as `R u · R v`, if `A` has the root `R`: then it is seen to be a square."""
        base, total, rest = None, Fraction(), v
        while marks.head_of(rest) == "matvec" and isinstance(rest, tree.Apply):
            other, exponent = self._as_power(rest.arguments[1])
            if other not in self._rooted or base not in (None, other):
                break
            base, total, rest = other, total + exponent, rest.arguments[2]
        if base and total.denominator == 1:
            self._remarks[_ROOTED] = None
            half = self.power(base, total / 2)
            u, v = self.applied(half, u), self.applied(half, rest)
        return self.call("dot", u, v)

    def applied(self, matrix: Expr, v: Expr) -> Expr:
        match v:
            case tree.Apply(tree.Name("matvec"), (_, m, a)) if both := self._merged(matrix, m):
                return self.applied(both, a)
        match matrix:
            case tree.Binary("+" | "-" as sign, a, b):
                return tree.infix(sign, self.applied(a, v), self.applied(b, v))
            case tree.Binary("*", factor, a):
                return tree.infix("*", factor, self.applied(a, v))
            case tree.Apply(tree.Name("matmul"), (_, a, b)):
                return self.applied(a, self.applied(b, v))
            case tree.Apply(tree.Name("outer"), (a, b)):
                return tree.infix("*", self.inner(b, v), a)
        is_inverted = any(
            matrix in (power, *_chain("matmul", base)) for power, (base, _) in self._powers.items()
        )
        match v:
            case tree.Binary("+" | "-" as sign, a, b) if is_inverted:
                return tree.infix(sign, self.applied(matrix, a), self.applied(matrix, b))
            case tree.Binary("*", factor, a) if is_inverted:
                return tree.infix("*", factor, self.applied(matrix, a))
        return v if matrix == IDENTITY else self._cancelled("matvec", matrix, v)

    def _cancelled(self, product: str, first: Expr, rest: Expr) -> Expr:
        """The product, less a start such as `(X^T X)^-1 X^T X` or `X^T X (X^T X)^-1`."""
        factors = [first, *_chain(product, rest)]
        for inverse, (base, exponent) in self._powers.items():
            own = _chain("matmul", base)
            left = factors[len(own) + 1 :]
            is_cancelled = factors[: len(own) + 1] in ([inverse, *own], [*own, inverse])
            if exponent == -1 and is_cancelled:
                self._remarks[CANCELLING] = None
                return reduce(lambda b, a: self.call(product, a, b), left[::-1] or [IDENTITY])
        return self.call(product, first, rest)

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
