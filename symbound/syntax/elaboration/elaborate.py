"""Expressions to kernel terms. What "proved" says about a text rests on this reading of it.

It goes in two passes. The first walks the expression and states constraints on sorts; once they
are solved, the second builds the term. Sorts only choose between readings of equal value (an
integer or the same real), or between operations that no one sort shares (`x^2` and `D^m`).
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import assert_never

from symbound.kernel import symbols as s
from symbound.kernel.sorts import BOOL, INT, REAL
from symbound.kernel.terms import Symbol, Term, fresh, lam, num
from symbound.support.errors import InputError
from symbound.syntax.elaboration.application import apply_checked
from symbound.syntax.elaboration.binding import Binders
from symbound.syntax.elaboration.drafts import Bound, Builder, Draft, NamesInScope, quote
from symbound.syntax.elaboration.inference import (
    Compound,
    Mismatch,
    Shape,
    UnknownSort,
    describe,
    is_number,
    parts_of,
    resolve,
    sort_of,
    unknowns_in,
)
from symbound.syntax.elaboration.operators import Operators
from symbound.syntax.elaboration.sort_syntax import read_sort
from symbound.syntax.limits import check_size, too_large
from symbound.syntax.parsing import tree
from symbound.terms import constructors


class Elaborator(Binders, Operators):
    """Reads expressions that share their unknown sorts: `read` each, `finish`, then build."""

    def __init__(self, scope: NamesInScope, *, in_example: bool = False) -> None:
        super().__init__(scope)
        self._in_example = in_example
        self._wholes: list[tuple[tree.Expr, Shape]] = []  # each `all`

    def read(self, expr: tree.Expr, wanted: Shape | None, bound: Bound | None = None) -> Builder:
        self.ended.clear()
        bound = bound or {}
        build = self.infer(expr, bound).build if wanted is None else self.check(expr, wanted, bound)

        def checked() -> Term:
            try:
                term = build()
                check_size(term, expr.place)
            except RecursionError:
                raise too_large(expr.place) from None
            return term

        return checked

    def finish(self, *, keep_open: bool = False) -> None:
        """Choose the sorts that nothing has fixed. `Solver.finish` explains `keep_open`."""
        self.solver.settle_presumptions()
        for expr, shape in self._wholes:
            for unknown in unknowns_in(shape):
                if not (unknown.numeric or unknown.prefers_real or keep_open):
                    message = "nothing says which sort this is all of; write `(all: set T)`"
                    raise InputError(message, expr.place)
                unknown.prefers_real = True
        self.solver.finish(keep_open=keep_open)

    def infer(self, expr: tree.Expr, bound: Bound) -> Draft:
        match expr:
            case tree.Name():
                draft = self.meaning(expr, bound)
                if expr.name == "all" and self.symbol(expr, bound) is s.ALL:
                    self._wholes.append((expr, draft.shape))
                return draft
            case tree.Numeral():
                return self._numeral(expr, 1)
            case tree.Unary("-", tree.Numeral() as numeral):
                return self._numeral(numeral, -1)
            case tree.Unary("-", operand):
                return self.additive(s.NEG, [operand], bound)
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
                return self.constant(s.EMPTY)
            case tree.SetLiteral(elements):
                return self._collection("set", constructors.finite_set, elements, bound)
            case tree.ListLiteral(elements):
                return self._collection("seq", constructors.finite_sequence, elements, bound)
            case tree.Annotated(body, written):
                sort = read_sort(written, self.scope.types)
                return Draft(sort, self.check(body, sort, bound))
            case tree.Binder():
                return self.binder(expr, bound)
            case tree.Image():
                return self.image(expr, bound)
            case tree.Filter():
                return self.filter(expr, bound)
            case tree.Tabulate():
                return self.tabulate(expr, bound)
            case tree.Expectation():
                return self.expectation(expr, bound)
            case tree.Probability():
                return self.probability(expr, bound)
            case tree.Whp():
                return self.whp(expr, bound)
            case tree.TableLiteral() | tree.Weights() if not self._in_example:
                raise InputError("`table` and `dist` are for `example` lines only", expr.place)
            case tree.TableLiteral():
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
            return self.additive(constructors.INFIX[operator], operands, bound)
        if operator == "*":
            return self.product(expr, bound)
        if operator == "/":
            return self.quotient(expr, bound)
        if operator == "^":
            return self.power(expr, bound)
        if operator == "in":
            if isinstance(expr.right, tree.Pair | tree.ListLiteral):
                message = "write an interval as inequalities, such as `0 <= x <= 1`"
                raise InputError(message, expr.right.place)
            element, member = self.solver.unknown(), self.infer(expr.left, bound)
            members = self.check(expr.right, Compound("set", element), bound)
            x = self.fit(expr.left, member, element)
            return Draft(BOOL, lambda: s.IN(x(), members()))
        if operator == "<=>":
            left, right = (self.check(operand, BOOL, bound) for operand in operands)
            return Draft(BOOL, lambda: s.EQ(left(), right()))
        return self._call(constructors.INFIX[operator], operands, bound)

    def _chain(self, expr: tree.Chain, bound: Bound) -> Draft:
        drafts = [self.infer(operand, bound) for operand in expr.operands]
        drafts[1:-1] = [Draft(inner.shape, cache(inner.build)) for inner in drafts[1:-1]]
        links = []
        for i, relation in enumerate(expr.relations):
            shape = self.solver.unknown(numeric=relation not in ("=", "!="))
            left = self.fit(expr.operands[i], drafts[i], shape)
            right = self.fit(expr.operands[i + 1], drafts[i + 1], shape)
            links.append((relation, left, right))
        return Draft(
            BOOL, lambda: s.conjunction([constructors.compare(r, a(), b()) for r, a, b in links])
        )

    def _apply(self, expr: tree.Apply, bound: Bound) -> Draft:
        symbol, count = self.symbol(expr.function, bound), len(expr.arguments)
        if (symbol is s.ABS and count == 1) or (symbol in constructors.VARIADIC and count >= 2):
            return self.extremum(symbol, expr.arguments, bound)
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
        """Require that what `expr` applies still is a function after `taken` arguments."""

        def complaint() -> InputError:
            name = quote(expr.function)
            if taken:
                plural = "s" * (taken > 1)
                message = f"{name} takes {taken} argument{plural}, not {len(expr.arguments)}"
            else:
                message = f"{name} is {describe(shape)}, not a function"
                is_atom = isinstance(expr.function, tree.Name | tree.Numeral | tree.Apply)
                left = name[1:-1] if is_atom else f"({name[1:-1]})"
                if is_number(shape):
                    message += f"; for a product write `{left}*(...)`"
                elif parts_of(shape, "seq"):
                    message += f"; for an entry write `{left}[...]`"
            return InputError(message, expr.place)

        if tree.is_infix(expr.function, "/"):  # it is no function, so say what else it is
            self.solver.settle_presumptions()
        arrow = Compound("->", self.solver.unknown(), self.solver.unknown())
        self.solver.require(lambda: self.solver.unify(shape, arrow), complaint)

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

    def _table(self, expr: tree.TableLiteral, bound: Bound) -> Draft:
        shape, key, value = (self.solver.unknown() for _ in range(3))

        def attempt() -> Sequence[UnknownSort]:
            found = resolve(shape)
            if isinstance(found, UnknownSort):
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
            outcomes = constructors.finite_sequence([x() for x, _ in rows])
            weights = constructors.finite_sequence([w() for _, w in rows])
            return s.DISCRETE(num(len(rows), INT), outcomes, weights)

        return Draft(Compound("dist", outcome), build)
