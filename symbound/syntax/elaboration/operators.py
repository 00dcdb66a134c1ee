"""Elaborating the operators that work on several sorts: integers, reals, vectors, `D^m`."""

from collections.abc import Sequence
from functools import reduce

from symbound.kernel import symbols as s
from symbound.kernel.sorts import INT, REAL
from symbound.kernel.terms import Symbol, Term
from symbound.support.errors import InputError
from symbound.syntax.elaboration.drafts import Bound, Builder, Draft, Drafter, mismatch, quote
from symbound.syntax.elaboration.inference import (
    Compound,
    Shape,
    UnknownSort,
    describe,
    is_number,
    parts_of,
    resolve,
    scalar_of,
    sort_of,
)
from symbound.syntax.parsing import tree
from symbound.terms.constructors import coerce, on_integers, pointwise, sample


class Operators(Drafter):
    """The part of the elaborator that reads arithmetic."""

    def _require_arithmetic(self, expr: tree.Expr, shape: Shape, factor: Shape | None) -> None:
        """Require `shape` to be a number or a sequence of numbers, which `factor` may scale."""

        def attempt() -> Sequence[UnknownSort]:
            scalar = scalar_of(shape)
            if isinstance(scalar, UnknownSort) and not scalar.numeric:
                return [scalar]
            self.solver.make_numeric(scalar)
            return () if factor is None else self.solver.flow(factor, scalar)

        def complaint() -> InputError:
            if factor is not None and (is_number(shape) or parts_of(shape, "seq")):
                message = f"{quote(expr)} must be {describe(shape)}, so its factor cannot be real"
            else:
                message = f"{quote(expr)} is {describe(shape)}, but arithmetic needs a number"
            return InputError(message, expr.place)

        self.solver.require(attempt, complaint)

    def additive(self, symbol: Symbol, operands: Sequence[tree.Expr], bound: Bound) -> Draft:
        shape = self.solver.unknown()
        builders = [self.check(operands[0], shape, bound)]
        self._require_arithmetic(operands[0], shape, None)
        builders += [self.check(operand, shape, bound) for operand in operands[1:]]
        return Draft(shape, lambda: pointwise(symbol, *[build() for build in builders]))

    def product(self, expr: tree.Binary, bound: Bound) -> Draft:
        factor, shape = self.infer(expr.left, bound), self.solver.unknown()

        def complaint() -> InputError:
            message = f"{quote(expr.left)} is {describe(factor.shape)}, but it must be a number"
            if parts_of(factor.shape, "seq"):
                message += "; a vector is scaled from the left, as in `c * u`"
            return InputError(message, expr.left.place)

        self.solver.require(lambda: self.solver.make_numeric(factor.shape), complaint)
        right = self.check(expr.right, shape, bound)
        self._require_arithmetic(expr.right, shape, factor.shape)
        return Draft(shape, lambda: pointwise(s.MUL, factor.build(), right()))

    def quotient(self, expr: tree.Binary, bound: Bound) -> Draft:
        top, bottom = self.real_valued(expr, expr.left, bound), self.check(expr.right, REAL, bound)
        return Draft(top.shape, lambda: pointwise(s.DIV, top.build(), bottom()))

    def power(self, expr: tree.Binary, bound: Bound) -> Draft:
        base, solver = self.infer(expr.left, bound), self.solver
        if _is_whole(expr.right) and (_is_whole(expr.left) or resolve(base.shape) is INT):
            return self._whole_power(base, self.check(expr.right, REAL, bound))
        shape, exponent_shape, outcome = solver.unknown(), solver.unknown(), solver.unknown()

        def attempt() -> Sequence[UnknownSort]:
            ends = [resolve(base.shape), resolve(shape)]
            if any(parts_of(end, "dist") for end in ends):
                solver.unify(base.shape, Compound("dist", outcome))
                solver.unify(exponent_shape, INT)
                return solver.unify(shape, Compound("dist", Compound("seq", outcome)))
            undecided = [end for end in ends if isinstance(end, UnknownSort) and not end.numeric]
            if len(undecided) == 2:
                return undecided
            solver.make_numeric(base.shape)
            solver.unify(exponent_shape, REAL)
            return solver.unify(shape, REAL)

        def complaint() -> InputError:
            if is_number(base.shape) or parts_of(base.shape, "dist"):
                return InputError(f"{quote(expr)} cannot be {describe(shape)}", expr.place)
            return mismatch(expr.left, base.shape, REAL)()

        solver.require(attempt, complaint)
        exponent = self.check(expr.right, exponent_shape, bound)

        def build() -> Term:
            if parts_of(shape, "dist"):
                return sample(base.build(), exponent())
            return s.POW(coerce(base.build(), REAL), exponent())

        return Draft(shape, build)

    def _whole_power(self, base: Draft, exponent: Builder) -> Draft:
        """`10^9` or `n^2` is real, but may stand where an integer is demanded."""
        shape = self.solver.unknown(numeric=True, prefers_real=True)

        def build() -> Term:
            power = s.POW(coerce(base.build(), REAL), exponent())
            return power if sort_of(shape) is REAL else s.FLOOR(power)

        return Draft(shape, build)

    def extremum(self, symbol: Symbol, operands: Sequence[tree.Expr], bound: Bound) -> Draft:
        shape = self.solver.unknown(numeric=True, prefers_real=True)
        builders = [self.check(operand, shape, bound) for operand in operands]

        def combine(*terms: Term) -> Term:
            return symbol(*terms) if sort_of(shape) is REAL else on_integers(symbol, *terms)

        def build() -> Term:
            terms = [each() for each in builders]
            return combine(*terms) if symbol is s.ABS else reduce(combine, terms)

        return Draft(shape, build)


def _is_whole(expr: tree.Expr) -> bool:
    return isinstance(expr, tree.Numeral) and expr.text.isdigit()
