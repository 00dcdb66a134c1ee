"""Expressions to kernel terms. What "proved" says about a text rests on this reading of it.

It goes in two passes. The first walks the expression and states constraints on sorts; once they
are solved, the second builds the term. Sorts only choose between readings of equal value (an
integer or the same real), or between operations that no one sort shares (`x^2` and `D^m`).
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from typing import TYPE_CHECKING, assert_never

from symbound.kernel import symbols as s
from symbound.kernel.sorts import BOOL, INT, REAL, Sort, set_of
from symbound.kernel.terms import Symbol, Term, fresh, lam, num
from symbound.support.errors import InputError
from symbound.syntax import builtin, tree
from symbound.syntax.application import apply_checked
from symbound.syntax.binders import Binders
from symbound.syntax.drafts import Bound, Draft, Names, mismatch, quote
from symbound.syntax.inference import (
    Compound,
    Mismatch,
    Shape,
    Solver,
    Unknown,
    describe,
    is_number,
    parts_of,
    resolve,
    sort_of,
    unknowns_in,
)
from symbound.syntax.limits import check_size
from symbound.syntax.sort_syntax import read_sort

if TYPE_CHECKING:
    from symbound.syntax.scope import Scope

Builder = Callable[[], Term]
_PLAIN_OPERATORS: dict[str, tuple[Symbol, Sort, Sort]] = {
    "and": (s.AND, BOOL, BOOL),
    "or": (s.OR, BOOL, BOOL),
    "=>": (s.IMPLIES, BOOL, BOOL),
    "<=>": (s.EQ, BOOL, BOOL),
    "/": (s.DIV, REAL, REAL),
    "..": (s.INTERVAL, INT, set_of(INT)),
}


class Elaborator:
    """Reads expressions that share their unknown sorts: `read` each, `finish`, then build."""

    def __init__(self, scope: Scope, *, in_example: bool = False) -> None:
        self.solver = Solver()
        self.names = Names(scope, self.solver)
        self._in_example = in_example
        self._binders = Binders(self)
        self._wholes: list[tuple[tree.Expr, Shape]] = []  # each `all`

    def read(self, expr: tree.Expr, wanted: Shape | None, bound: Bound | None = None) -> Builder:
        self.names.ended.clear()
        bound = bound or {}
        build = self.infer(expr, bound).build if wanted is None else self.check(expr, wanted, bound)

        def checked() -> Term:
            term = build()
            check_size(term, expr.place)
            return term

        return checked

    def finish(self, *, keep_open: bool = False) -> None:
        for expr, shape in self._wholes:
            for unknown in unknowns_in(shape):
                if not (unknown.numeric or unknown.prefers_real or keep_open):
                    message = "nothing says which sort this is all of; write `(all: set T)`"
                    raise InputError(message, expr.place)
                unknown.prefers_real = True
        self.solver.finish(keep_open=keep_open)

    def check(self, expr: tree.Expr, wanted: Shape, bound: Bound) -> Builder:
        return self.names.fit(expr, self.infer(expr, bound), wanted)

    def infer(self, expr: tree.Expr, bound: Bound) -> Draft:
        match expr:
            case tree.Name():
                draft = self.names.meaning(expr, bound)
                if expr.name == "all" and self.names.symbol(expr, bound) is s.ALL:
                    self._wholes.append((expr, draft.shape))
                return draft
            case tree.Numeral():
                return self._numeral(expr, 1)
            case tree.Unary("-", tree.Numeral() as numeral):
                return self._numeral(numeral, -1)
            case tree.Unary("-", operand):
                return self._additive(s.NEG, [operand], bound)
            case tree.Unary(_, operand):
                return self._call(s.NOT, [operand], bound)
            case tree.Binary():
                return self._binary(expr, bound)
            case tree.Chain():
                return self._chain(expr, bound)
            case tree.Apply():
                return self._apply(expr, bound)
            case tree.Index(sequence, index):
                return self._call(s.INDEX, [sequence, index], bound)
            case tree.Update(sequence, index, value):
                return self._call(s.UPDATE, [sequence, index, value], bound)
            case tree.Pair(first, second):
                return self._call(s.PAIR, [first, second], bound)
            case tree.If(condition, then, otherwise):
                return self._call(s.IF, [condition, then, otherwise], bound)
            case tree.SetLiteral(()):
                return self.names.constant(s.EMPTY)
            case tree.SetLiteral(elements):
                return self._collection("set", builtin.finite_set, elements, bound)
            case tree.ListLiteral(elements):
                return self._collection("seq", builtin.finite_sequence, elements, bound)
            case tree.Annotated(body, written):
                sort = read_sort(written, self.names.scope.types)
                return Draft(sort, self.check(body, sort, bound))
            case tree.Binder():
                return self._binders.binder(expr, bound)
            case tree.Image():
                return self._binders.image(expr, bound)
            case tree.Filter():
                return self._binders.filter(expr, bound)
            case tree.Tabulate():
                return self._binders.tabulate(expr, bound)
            case tree.Expectation():
                return self._binders.expectation(expr, bound)
            case tree.Probability():
                return self._binders.probability(expr, bound)
            case tree.Whp():
                return self._binders.whp(expr, bound)
            case tree.Table() | tree.Weights() if not self._in_example:
                raise InputError("`table` and `dist` are for `example` lines only", expr.place)
            case tree.Table():
                return self._table(expr, bound)
            case tree.Weights():
                return self._weights(expr, bound)
        assert_never(expr)

    def _numeral(self, expr: tree.Numeral, sign: int) -> Draft:
        value = sign * expr.value
        shape: Shape = REAL
        if value.denominator == 1:
            shape = self.solver.unknown(numeric=True)
            shape.has_input = True
        return Draft(shape, lambda: num(value, sort_of(shape)))

    def _call(self, symbol: Symbol, operands: Sequence[tree.Expr], bound: Bound) -> Draft:
        shape = self.solver.instantiate(symbol.sort, {})
        builders = []
        for operand in operands:
            wanted, shape = parts_of(shape, "->")
            builders.append(self.check(operand, wanted, bound))
        return Draft(shape, lambda: symbol(*[build() for build in builders]))

    def _binary(self, expr: tree.Binary, bound: Bound) -> Draft:
        operator, operands = expr.operator, [expr.left, expr.right]
        if operator in ("+", "-"):
            return self._additive(s.ADD if operator == "+" else s.SUB, operands, bound)
        if operator == "*":
            return self._product(expr, bound)
        if operator == "^":
            return self._power(expr, bound)
        if operator == "subset":
            return self._call(s.SUBSET, operands, bound)
        if operator == "in":
            element, member = self.solver.unknown(), self.infer(expr.left, bound)
            members = self.check(expr.right, Compound("set", element), bound)
            x = self.names.fit(expr.left, member, element)
            return Draft(BOOL, lambda: s.IN(x(), members()))
        symbol, wanted, result = _PLAIN_OPERATORS[operator]
        left, right = self.check(expr.left, wanted, bound), self.check(expr.right, wanted, bound)
        return Draft(result, lambda: symbol(left(), right()))

    def _require_arithmetic(self, expr: tree.Expr, shape: Shape, factor: Shape | None) -> None:
        """`shape` is a number, or a sequence of such; and `factor` fits those numbers."""

        def attempt() -> Sequence[Unknown]:
            scalar = resolve(shape)
            while entry := parts_of(scalar, "seq"):
                scalar = resolve(entry[0])
            if isinstance(scalar, Unknown) and not scalar.numeric:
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

    def _additive(self, symbol: Symbol, operands: Sequence[tree.Expr], bound: Bound) -> Draft:
        shape = self.solver.unknown()
        builders = [self.check(operands[0], shape, bound)]
        self._require_arithmetic(operands[0], shape, None)
        builders += [self.check(operand, shape, bound) for operand in operands[1:]]
        return Draft(shape, lambda: builtin.pointwise(symbol, *[build() for build in builders]))

    def _product(self, expr: tree.Binary, bound: Bound) -> Draft:
        factor, shape = self.infer(expr.left, bound), self.solver.unknown()

        def complaint() -> InputError:
            message = f"{quote(expr.left)} is {describe(factor.shape)}, but it must be a number"
            if parts_of(factor.shape, "seq"):
                message += "; a vector is scaled from the left, as in `c * u`"
            return InputError(message, expr.left.place)

        self.solver.require(lambda: self.solver.make_numeric(factor.shape), complaint)
        right = self.check(expr.right, shape, bound)
        self._require_arithmetic(expr.right, shape, factor.shape)
        return Draft(shape, lambda: builtin.pointwise(s.MUL, factor.build(), right()))

    def _power(self, expr: tree.Binary, bound: Bound) -> Draft:
        base, solver = self.infer(expr.left, bound), self.solver
        shape, exponent_shape, outcome = solver.unknown(), solver.unknown(), solver.unknown()

        def attempt() -> Sequence[Unknown]:
            ends = [resolve(base.shape), resolve(shape)]
            if any(parts_of(end, "dist") for end in ends):
                solver.unify(base.shape, Compound("dist", outcome))
                solver.unify(exponent_shape, INT)
                return solver.unify(shape, Compound("dist", Compound("seq", outcome)))
            undecided = [end for end in ends if isinstance(end, Unknown) and not end.numeric]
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
                return builtin.sample(base.build(), exponent())
            return s.POW(builtin.coerce(base.build(), REAL), exponent())

        return Draft(shape, build)

    def _chain(self, expr: tree.Chain, bound: Bound) -> Draft:
        drafts = [self.infer(operand, bound) for operand in expr.operands]
        links = []
        for i, relation in enumerate(expr.relations):
            shape = self.solver.unknown(numeric=relation not in ("=", "!="))
            left = self.names.fit(expr.operands[i], drafts[i], shape)
            right = self.names.fit(expr.operands[i + 1], drafts[i + 1], shape)
            links.append((relation, left, right))
        return Draft(
            BOOL, lambda: s.conjunction([builtin.compare(r, a(), b()) for r, a, b in links])
        )

    def _apply(self, expr: tree.Apply, bound: Bound) -> Draft:
        symbol, count = self.names.symbol(expr.function, bound), len(expr.arguments)
        if (symbol is s.ABS and count == 1) or (symbol in (s.MIN, s.MAX) and count >= 2):
            return self._extremum(symbol, expr.arguments, bound)
        function = self.infer(expr.function, bound)
        shape = function.shape
        arguments = []
        for taken, argument in enumerate(expr.arguments):
            if not parts_of(shape, "->"):
                self._make_function(expr, taken, shape)
            wanted, shape = parts_of(shape, "->")
            arguments.append(self.check(argument, wanted, bound))
        return Draft(
            shape,
            lambda: apply_checked(function.build(), [build() for build in arguments], expr.place),
        )

    def _make_function(self, expr: tree.Apply, taken: int, shape: Shape) -> None:
        def complaint() -> InputError:
            name = quote(expr.function)
            if taken:
                plural = "s" * (taken > 1)
                message = f"{name} takes {taken} argument{plural}, not {len(expr.arguments)}"
            else:
                message = f"{name} is {describe(shape)}, not a function"
                if is_number(shape):
                    message += f"; for a product write `{name[1:-1]}*(...)`"
                elif parts_of(shape, "seq"):
                    message += f"; for an entry write `{name[1:-1]}[...]`"
            return InputError(message, expr.place)

        arrow = Compound("->", self.solver.unknown(), self.solver.unknown())
        self.solver.equate(shape, arrow, complaint)

    def _extremum(self, symbol: Symbol, operands: Sequence[tree.Expr], bound: Bound) -> Draft:
        shape = self.solver.unknown(numeric=True, prefers_real=True)
        builders = [self.check(operand, shape, bound) for operand in operands]

        def combine(*terms: Term) -> Term:
            return symbol(*terms) if sort_of(shape) is REAL else builtin.on_integers(symbol, *terms)

        def build() -> Term:
            terms = [each() for each in builders]
            return combine(*terms) if symbol is s.ABS else reduce(combine, terms)

        return Draft(shape, build)

    def _collection(
        self,
        constructor: str,
        collect: Callable[[Sequence[Term]], Term],
        elements: Sequence[tree.Expr],
        bound: Bound,
    ) -> Draft:
        element = self.solver.unknown()
        builders = [self.check(each, element, bound) for each in elements]
        return Draft(Compound(constructor, element), lambda: collect([b() for b in builders]))

    def _table(self, expr: tree.Table, bound: Bound) -> Draft:
        shape, key, value = (self.solver.unknown() for _ in range(3))

        def attempt() -> Sequence[Unknown]:
            found = resolve(shape)
            if isinstance(found, Unknown):
                return [found]
            parts = parts_of(found, "->") or (INT, *parts_of(found, "seq"))
            if len(parts) != 2:
                raise Mismatch
            self.solver.unify(key, parts[0])
            return self.solver.unify(value, parts[1])

        rows = [(self.check(k, key, bound), self.check(v, value, bound)) for k, v in expr.rows]
        default = self.check(expr.default, value, bound)
        self.solver.require(
            attempt, lambda: InputError(f"this table cannot be {describe(shape)}", expr.place)
        )

        def build() -> Term:
            x, body = fresh("x", sort_of(key)), default()
            for build_key, build_value in reversed(rows):
                body = s.IF(s.EQ(x, build_key()), build_value(), body)
            return lam(x, body) if parts_of(shape, "->") else s.SEQUENCE(lam(x, body))

        return Draft(shape, build)

    def _weights(self, expr: tree.Weights, bound: Bound) -> Draft:
        outcome = self.solver.unknown()
        rows = [(self.check(x, outcome, bound), self.check(w, REAL, bound)) for x, w in expr.rows]

        def build() -> Term:
            outcomes = builtin.finite_sequence([x() for x, _ in rows])
            weights = builtin.finite_sequence([w() for _, w in rows])
            return s.DISCRETE(num(len(rows), INT), outcomes, weights)

        return Draft(Compound("dist", outcome), build)
