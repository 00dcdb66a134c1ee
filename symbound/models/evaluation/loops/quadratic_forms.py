"""Deciding `forall x: vec` exactly, where all that is compared is quadratic in x.

The body is run once, on a vector of unknowns. That settles "positive semidefinite", a least
square, a bound on an operator's norm and a top eigenvector, which sampled points often get wrong.
"""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache

from flint import fmpq, fmpq_mat

from symbound.kernel import symbols as s
from symbound.kernel.sorts import VEC
from symbound.kernel.terms import Term, num
from symbound.models.evaluation import costs
from symbound.models.evaluation.environment import Environment, Frame, Scope
from symbound.models.evaluation.inspection.ranging import Quantified
from symbound.models.evaluation.values import LazySeq, Seq
from symbound.numeric.rigorous import EXACT, Lifted, Number, rational
from symbound.numeric.truth import (
    FALSE,
    TRUE,
    UNKNOWN,
    Truth,
    Unknown,
    Unvectorised,
    Value,
    attempt,
)
from symbound.terms.functions import Function
from symbound.terms.shapes import conjuncts, is_call, unfolded

_MOST_UNKNOWNS, _DENOMINATOR = 16, 2000

# By the numbers of two unknowns, the lesser first. Number 0 stands for the constant 1.
Coefficients = dict[tuple[int, int], Number]


def unit_vector(direction: Sequence[float], denominator: int = _DENOMINATOR) -> list[Number]:
    """A rational point on the unit sphere, near this direction, by stereographic projection."""
    if not all(abs(x) < 1e300 for x in direction):
        raise Unknown("a number is too large")
    pole = max(range(len(direction)), key=lambda k: abs(direction[k]))
    scale = math.hypot(*direction) + abs(direction[pole]) or 1
    flat = [_short(x / scale, denominator) * (k != pole) for k, x in enumerate(direction)]
    share = fmpq(2) / (1 + sum(x * x for x in flat))
    height = (share - 1) * (-1 if direction[pole] < 0 else 1)
    return [height if k == pole else share * x for k, x in enumerate(flat)]


def _short(x: float, denominator: int = _DENOMINATOR) -> Number:
    return rational(Fraction(x).limit_denominator(denominator))


@dataclass
class _Unknowns:
    """The entries of the vector that have been read, and the forms that were compared with 0."""

    context: Environment
    numbers: dict[int, int] = field(default_factory=dict)  # by index
    on_sphere: bool = False  # then no more are read
    compared: list[list[list[Number]]] = field(default_factory=list)

    def at(self, i: Value) -> "_Polynomial":
        is_full = self.on_sphere or len(self.numbers) == _MOST_UNKNOWNS
        if type(i) is not int or (is_full and i not in self.numbers):
            raise Unvectorised
        return _Polynomial(self, {(0, self.numbers.setdefault(i, len(self.numbers) + 1)): 1})

    def is_never_negative(self, terms: Coefficients) -> bool:
        places = range(len(self.numbers) + 1)
        self.context.spend(10 + len(places) ** 2)
        rows: list[list[Number]] = [[0] * len(places) for _ in places]
        for (j, k), coefficient in terms.items():
            rows[j][k] += coefficient
            rows[k][j] += coefficient
        if self.on_sphere and not any(rows[0][1:]):  # there 1 is the sum of the squares
            for k in reversed(places):
                rows[k][k] += rows[0][0] if k else -rows[0][0]
        self.compared.append(rows)
        # No eigenvalue is negative just if no coefficient of det(t + rows) is.
        return all(c >= 0 for c in (-fmpq_mat(rows)).charpoly().coeffs())

    def worst_point(self, rows: list[list[Number]]) -> Seq:
        """Near the direction in which a form is least."""
        import numpy as np

        self.context.spend(40 + 8 * len(rows))
        most, first = max(abs(x) for row in rows for x in row) or 1, not any(rows[0])
        matrix = np.array([[float(fmpq(x) / most) for x in row[first:]] for row in rows[first:]])
        least = np.linalg.eigh(matrix)[1][:, 0].tolist()
        unit = max(least, key=abs) if first else least[0] if abs(least[0]) > 1e-9 else 1e-9
        point = [x / unit for x in least[not first :]]
        entries = unit_vector(point) if self.on_sphere else map(_short, point)
        return Seq(dict(zip(self.numbers, entries, strict=False)), 0)


class _Polynomial(Lifted):
    """It has a sign only if that is the same at every point. Anything else is `Unvectorised`."""

    __slots__ = ("terms", "unknowns")

    def __init__(self, unknowns: _Unknowns, terms: Coefficients) -> None:
        unknowns.context.spend(1 + len(terms) // 4)
        self.unknowns, self.terms = unknowns, terms

    def _terms_of(self, other: Number) -> Coefficients:
        if type(other) in EXACT:
            return {(0, 0): other}
        if type(other) is not _Polynomial or other.unknowns is not self.unknowns:
            raise Unvectorised
        return other.terms

    def __add__(self, other: Number) -> "_Polynomial":
        total = dict(self.terms)
        for key, coefficient in self._terms_of(other).items():
            total[key] = total.get(key, 0) + coefficient
        return _Polynomial(self.unknowns, total)

    def __mul__(self, other: Number) -> "_Polynomial":
        if type(other) in EXACT:
            return _Polynomial(self.unknowns, {key: c * other for key, c in self.terms.items()})
        product: Coefficients = {}
        for (i, j), a in self.terms.items():
            for (k, m), b in self._terms_of(other).items():
                if i or k:
                    raise Unvectorised
                key = (j, m) if j <= m else (m, j)
                product[key] = product.get(key, 0) + a * b
        return _Polynomial(self.unknowns, product)

    def positive(self, strict: bool) -> Truth:
        if strict or not self.unknowns.is_never_negative(self.terms):
            raise Unvectorised
        return TRUE

    def __float__(self) -> float:
        raise Unvectorised

    def inverse(self) -> Number:
        raise Unvectorised

    def larger(self, other: Number) -> Number:
        raise Unvectorised

    def apply(self, function: Function) -> Number:
        raise Unvectorised


@lru_cache(maxsize=2000)
def _inequalities(shape: Quantified) -> tuple[Term | None, list[Term]]:
    """What a premise says to be 1, if there is one, and the inequalities that are asserted."""
    x, body, size, found = shape.variable, shape.body, None, []
    if not shape.universal or shape.within or x.sort is not VEC or costs.sampled_depth(body):
        return None, []
    if is_call(body, s.IMPLIES) and is_call(body.args[0], s.EQ) and body.args[0].args[1] is num(1):
        size, body = body.args[0].args[0], body.args[1]
        size = s.POW(size, num(2)) if is_call(unfolded(size), s.SQRT) else size
    for part in conjuncts(body):
        if not is_call(part, s.LE):
            return None, []
        low, high = part.args
        lows = (low.args[0], s.NEG(low.args[0])) if is_call(low, s.ABS) else (low,)
        found += [s.LE(each, high) for each in lows]
    return size, found


def as_quadratic(
    context: Environment, shape: Quantified, scope: Scope, frame: Frame, wants_all: bool = False
) -> tuple[Truth, Sequence[Value]]:
    """The truth of a quantifier, or UNKNOWN; and the points at which it is nearest to failing.

    Unless it `wants_all`, these are only those that may break it.
    """
    size, parts = _inequalities(shape)
    if not parts or context.explorer or context.partition or context.integrating:
        return UNKNOWN, []
    unknowns, scope, truth, points = _Unknowns(context), (*scope, shape.variable), TRUE, []
    inner = (*frame, LazySeq(unknowns.at))
    if size is not None:
        with attempt(), suppress(Unvectorised):
            terms = getattr(context.compile(size, scope)(inner), "terms", {})
            squares = {(k, k): 1 for k in unknowns.numbers.values()}
            unknowns.on_sphere = {key: c for key, c in terms.items() if c} == squares != {}
        if not unknowns.on_sphere:
            return UNKNOWN, []
    for part in parts:
        unknowns.compared, holds = [], False
        with attempt(), suppress(Unvectorised):
            holds = context.compile(part, scope)(inner) is TRUE
        truth = truth if holds else UNKNOWN
        if unknowns.compared and (wants_all or not holds):
            points.append(unknowns.worst_point(unknowns.compared[-1]))
    with attempt():
        if truth is UNKNOWN:
            body = context.compile(shape.body, scope)
            truth = FALSE if any(body((*frame, x)) is FALSE for x in points) else truth
    return truth, points
