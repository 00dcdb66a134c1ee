"""Elaborating the notation that binds variables."""

from collections.abc import Sequence
from functools import cache, partial
from typing import NamedTuple

from symbound.kernel import symbols as s
from symbound.kernel.sorts import BOOL, INT, REAL, set_of
from symbound.kernel.terms import Symbol, Term, lam, num
from symbound.support.errors import InputError
from symbound.syntax.elaboration.drafts import Bound, Builder, Draft, Drafter, Local
from symbound.syntax.elaboration.inference import Compound, Shape
from symbound.syntax.elaboration.sort_syntax import read_sort, read_variable_sort
from symbound.syntax.parsing import tree
from symbound.terms.binders import ACCUMULATIONS, EXTREMA, INTEGRAL_WORD, Extremum
from symbound.terms.constructors import BIG_WORDS, entrywise, extremum, guard


class _Range(NamedTuple):
    """A bound variable, with the set or distribution that it ranges over, if it has one.

    That of an integral or a series has `ends` instead: one only, if it goes on to infinity.
    """

    local: Local
    source: Builder | None
    is_nat: bool = False
    ends: tuple[Builder, ...] = ()

    def guard(self) -> Term | None:
        return guard(
            self.local.variable(), self.source() if self.source else None, is_nat=self.is_nat
        )

    def over(self, body: Term) -> tuple[Term, Term]:
        """The set or distribution, and `body` as a function on it."""
        x = self.local.variable()
        if self.source:
            return self.source(), lam(x, body)
        members: Term = s.ALL.at(set_of(x.sort))
        if self.is_nat:
            members = s.FILTER(members, lam(x, s.LE(num(0, INT), x)))
        return members, lam(x, body)

    def under(self, symbol: Symbol, body: Term) -> Term:
        if not self.ends:
            return symbol(*self.over(body))
        if len(self.ends) == 1:
            symbol = s.SERIES if symbol is s.SUM else s.INTEGRAL_FROM
        return symbol(*(end() for end in self.ends), lam(self.local.variable(), body))


class Binders(Drafter):
    """The part of the elaborator that reads quantifiers, big operators, sets and `E`."""

    def binder(self, expr: tree.Binder, bound: Bound) -> Draft:
        ranges, inner = self._bind(expr.bindings, bound, expr.kind)
        if expr.kind == "fun":
            return self._function(ranges, expr.body, inner)
        if expr.kind in EXTREMA:
            return self._extremum(EXTREMA[expr.kind], ranges, expr, inner)
        if expr.kind in BIG_WORDS or expr.kind == INTEGRAL_WORD:
            symbol = BIG_WORDS[expr.kind].symbol if expr.kind in BIG_WORDS else s.INTEGRAL
            if symbol is s.SUM:
                each_term = self.real_valued(expr, expr.body, inner)
            else:
                each_term = Draft(REAL, self.check(expr.body, REAL, inner))
            return Draft(each_term.shape, lambda: _nested(symbol, ranges, each_term.build()))
        body = self.check(expr.body, BOOL, inner)

        def build() -> Term:
            term = body()
            for each in reversed(ranges):
                quantifier, link = (
                    (s.FORALL, s.IMPLIES) if expr.kind == "forall" else (s.EXISTS, s.AND)
                )
                condition = each.guard()
                term = quantifier(
                    lam(each.local.variable(), link(condition, term) if condition else term)
                )
            return term

        return Draft(BOOL, build)

    def _extremum(
        self, record: Extremum, ranges: list[_Range], expr: tree.Binder, inner: Bound
    ) -> Draft:
        if record.is_set and len(ranges) > 1:
            message = f"`{record.name}` binds one variable; for two, range over a set of pairs"
            raise InputError(message, expr.place)
        body = self.check(expr.body, REAL, inner)

        def build() -> Term:
            term = body()
            for each in reversed(ranges):
                term = extremum(record, *each.over(term))
            return term

        return Draft(Compound("set", ranges[0].local.shape) if record.is_set else REAL, build)

    def image(self, expr: tree.Image, bound: Bound) -> Draft:
        ranges, inner = self._bind(expr.bindings, bound, "{...}")
        element = self.solver.unknown()
        body = self.check(expr.body, element, inner)

        def build() -> Term:
            members, function = ranges[-1].over(body())
            x = ranges[-1].local.variable()
            is_plain_union = len(ranges) > 1 and function is lam(x, x)
            term = members if is_plain_union else s.IMAGE(members, function)
            for each in reversed(ranges[:-1]):
                term = s.BIG_UNION(*each.over(term))
            return term

        return Draft(Compound("set", element), build)

    def filter(self, expr: tree.Filter, bound: Bound) -> Draft:
        binding = tree.Binding((expr.name,), expr.range, place=expr.place)
        (members,), inner = self._bind([binding], bound, "{...}")
        condition = self.check(expr.condition, BOOL, inner)
        shape = Compound("set", members.local.shape)
        return Draft(shape, lambda: s.FILTER(*members.over(condition())))

    def tabulate(self, expr: tree.Tabulate, bound: Bound) -> Draft:
        indices = _Range(Local(expr.name, INT), self.check(expr.range, set_of(INT), bound))
        index = Draft(INT, indices.local.variable)
        inner = self.declare(bound, expr.name, index, "[...]", expr.place)
        entry = self.solver.unknown()
        body = self.check(expr.body, entry, inner)
        return Draft(Compound("seq", entry), lambda: s.TABULATE(*indices.over(body())))

    def expectation(self, expr: tree.Expectation, bound: Bound) -> Draft:
        ranges, inner = self._draw(expr.draws, bound, "E")
        body = self.real_valued(expr, expr.body, inner)
        return Draft(body.shape, lambda: _nested(s.EXPECT, ranges, body.build()))

    def probability(self, expr: tree.Probability | tree.Whp, bound: Bound) -> Draft:
        ranges, inner = self._draw(expr.draws, bound, "whp" if isinstance(expr, tree.Whp) else "Pr")
        event = self.check(expr.event, BOOL, inner)

        def chance(happening: Term) -> Term:
            return _nested(s.EXPECT, ranges, s.IND(happening))

        if isinstance(expr, tree.Whp) or expr.condition is None:
            return Draft(REAL, lambda: chance(event()))
        condition = cache(self.check(expr.condition, BOOL, inner))
        return Draft(REAL, lambda: s.DIV(chance(s.AND(event(), condition())), chance(condition())))

    def whp(self, expr: tree.Whp, bound: Bound) -> Draft:
        confidence = self.check(expr.confidence, REAL, bound)
        probability = self.probability(expr, bound)
        return Draft(BOOL, lambda: s.LE(confidence(), probability.build()))

    def _function(self, ranges: list[_Range], written: tree.Expr, inner: Bound) -> Draft:
        shape: Shape = self.solver.unknown()
        body = self.check(written, shape, inner)
        for each in reversed(ranges):
            shape = Compound("->", each.local.shape, shape)
        return Draft(shape, lambda: s.lambdas([each.local.variable() for each in ranges], body()))

    def _bind(
        self, bindings: Sequence[tree.Binding], bound: Bound, word: str
    ) -> tuple[list[_Range], Bound]:
        ranges = []
        for binding in bindings:
            shape: Shape
            source, is_nat = None, False
            if ends := self._ends(binding, bound, word):
                shape = REAL if word == INTEGRAL_WORD else INT
            elif binding.sort is not None and word == "fun":
                shape = read_sort(binding.sort, self.scope.types)
            elif binding.sort is not None:
                shape, is_nat = read_variable_sort(binding.sort, self.scope.types)
            elif binding.range is not None and word != "fun":
                shape = self.solver.unknown()
                source = cache(self.check(binding.range, Compound("set", shape), bound))
            else:
                raise InputError(f"`{binding.names[0]}` needs a sort", binding.place)
            for name in binding.names:
                local = Local(name, shape)
                ranges.append(_Range(local, source, is_nat, ends))
                draft = Draft(shape, local.variable)
                bound = self.declare(bound, name, draft, word, binding.place)
        return ranges, bound

    def _ends(self, binding: tree.Binding, bound: Bound, word: str) -> tuple[Builder, ...]:
        """The finite ends of an integral or a series. No other binder has any."""
        is_integral, span = word == INTEGRAL_WORD, binding.range
        if span is None or not tree.is_infix(span, ".."):
            if is_integral:
                message = f"an integral needs its two ends: `integral[{binding.names[0]} in a..b]`"
                raise InputError(message, binding.place)
            return ()
        is_endless = self.is_infinity(span.right, bound)
        if not (is_integral or (is_endless and word == s.SUM.name)):
            if is_endless:
                message = f"`{word}` cannot go on to infinity; only `sum` and `integral` can"
                if word not in BIG_WORDS or BIG_WORDS[word].symbol not in ACCUMULATIONS:
                    message += f"; for the integers from 0 on, write `{binding.names[0]}: nat`"
                raise InputError(message, span.right.place)
            return ()
        if isinstance(span.left, tree.Unary) and self.is_infinity(span.left.operand, bound):
            message = (
                "a range cannot start at `-infinity`; split it at 0, and reflect the left part"
            )
            raise InputError(message, span.left.place)
        ends = [span.left] if is_endless else [span.left, span.right]
        return tuple(cache(self.check(end, REAL if is_integral else INT, bound)) for end in ends)

    def _draw(
        self, draws: Sequence[tree.Draw], bound: Bound, word: str
    ) -> tuple[list[_Range], Bound]:
        ranges = []
        for draw in draws:
            if len(draw.names) == 1:
                outcome = Local(draw.names[0], self.solver.unknown())
                drafts = [Draft(outcome.shape, outcome.variable)]
            else:
                outcome, drafts = self._pair_pattern()
            source = self.check(draw.source, Compound("dist", outcome.shape), bound)
            ranges.append(_Range(outcome, cache(source)))
            for name, draft in zip(draw.names, drafts, strict=True):
                bound = self.declare(bound, name, draft, word, draw.place)
        return ranges, bound

    def _pair_pattern(self) -> tuple[Local, list[Draft]]:
        first, second = self.solver.unknown(), self.solver.unknown()
        pair = Local("z", Compound("*", first, second))
        return pair, [
            Draft(first, lambda: s.FST(pair.variable())),
            Draft(second, lambda: s.SND(pair.variable())),
        ]


def _nested(symbol: Symbol, ranges: Sequence[_Range], body: Term) -> Term:
    for each in reversed(ranges):
        body = entrywise(partial(each.under, symbol), body)
    return body
