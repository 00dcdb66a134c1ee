"""A formula of the wider notation, as an expression of the `.sb` language."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import reduce

from symbound.readers.integrals import interval
from symbound.readers.tex.notation import marks
from symbound.readers.tex.notation.kinds import MATRIX, NUMBER, ROW, VECTOR, Kind, Kinds, is_trace
from symbound.readers.tex.notation.marks import (
    factors_of,
    head_of,
    parts,
    rational,
    within,
    word_of,
)
from symbound.readers.tex.notation.randomness import outside_means
from symbound.readers.tex.notation.said_of_names import (
    INVERSES,
    LOGARITHMS,
    NO_IDENTITY,
    NO_MEASURE,
    NO_WEIGHT,
    ROOTS,
)
from symbound.readers.tex.notation.translating import matrix_algebra
from symbound.readers.tex.notation.translating.expectations import named_apart
from symbound.readers.tex.notation.translating.limit_rules import limit_of
from symbound.readers.tex.notation.translating.matrix_algebra import Shaped, each_entry
from symbound.readers.tex.notation.translating.propositions import StatementTranslator
from symbound.readers.tex.notation.translating.sorted_names import (
    INT,
    ONE,
    OUTCOME,
    REAL,
    SORTS,
    USUALLY_STILL,
    ZERO,
    Enclosure,
    Variation,
)
from symbound.support.errors import InputError
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr
from symbound.syntax.printer import show
from symbound.terms.binders import INTEGRAL_WORD
from symbound.terms.constructors import BIG_WORDS

_UNMIXED_HESSIAN = re.compile(r"hess([a-z]?|theta|([a-z])\2)_")
_HIGHEST_POWER = 4
_SIZES = frozenset("dmnpN")
_FILLED = {"zeros": ZERO, "ones": ONE}
_NORMS = {"": "norm", "2": "norm", "1": "norm_one", r"\infty": "norm_max"}


class Translator(StatementTranslator):
    """Translates the formulas of one step."""

    def __init__(self, formulas: Sequence[Expr], kinds: Kinds, *, special: bool = False) -> None:
        self._renamed = named_apart(formulas, kinds)
        formulas = [marks.rewritten(e, self._renamed.get) if self._renamed else e for e in formulas]
        super().__init__(formulas, kinds, special=special)
        for law in sorted(marks.free_names(*formulas) - self.random):
            if masses := kinds.masses(law, "point"):
                self._note_masses(*masses)
        if MATRIX in kinds.shown.values() and any(map(_may_take_a_root, within(*formulas))):
            # A first pass finds the matrices that have roots, so that all their uses are alike.
            remarks = dict(self.remarks)
            for formula in formulas:
                with suppress(InputError):
                    self.formula(formula)
            self.remarks.clear()
            self.remarks.update(remarks)

    def _note_masses(self, points: tree.Binding, mass: Expr) -> None:
        self._integers |= {*points.names, *marks.free_names(points.range or ONE)}
        total = tree.comparison(tree.Binder("sum", (points,), mass), "=", ONE)
        for fact in (total, tree.Binder("forall", (points,), tree.comparison(mass, ">=", ZERO))):
            self.conventions[self.formula(fact)] = None

    def formula(self, expr: Expr, *, everywhere: bool = False) -> Expr:
        """With `everywhere`, the formula is said of every outcome."""
        expr = marks.rewritten(expr, self._renamed.get) if self._renamed else expr
        taken = frozenset({*marks.free_names(expr), *map(head_of, self._iterates)})
        at = Enclosure(taken=taken | {self._size, "P", "direction"})
        claim = self._proposition(expr, at)
        # An independent name has a distribution of its own, which this must bind too.
        is_tied = self._special and any(self._in_a_group(head_of(e)) for e in outside_means(expr))
        if is_tied and not everywhere:
            self.unknowns["independence"] = "what is independent"
        if everywhere and any(u.name == OUTCOME for u in tree.free_uses(claim, frozenset(), {})):
            claim = tree.Binder("forall", (tree.Binding((OUTCOME,), sort=REAL),), claim)
            if is_tied:
                chance = self._number(marks.mark(marks.MEAN, tree.call("ind", expr)), at)
                claim = tree.infix("and", claim, tree.comparison(chance, "=", ONE))
        return claim

    def entrywise(self, written: Expr, translated: Expr) -> Expr:
        """An equation that has matrices in it, for the entries up to their dimension."""
        is_equation = isinstance(written, tree.Chain) and written.relations == ("=",)
        kind = next(filter(None, map(self.kinds.of, parts(written))), NUMBER)
        if not is_equation or kind is NUMBER or MATRIX not in self.kinds.shown.values():
            return translated
        names = ("entry_row", "entry_column")[: 1 + (kind is MATRIX)]
        left, right = (reduce(tree.Index, map(tree.Name, names), e) for e in parts(translated))
        binding = tree.Binding(names, tree.infix("..", ONE, self._algebra.dimension))
        return tree.Binder("forall", (binding,), tree.comparison(left, "=", right))

    def _between_ends(self, word: str, name: str, span: Expr, body: Expr, at: Enclosure) -> Shaped:
        """An integral or a series."""
        is_series, written = word != INTEGRAL_WORD, tuple(parts(span))
        if is_series and not self._is_integer(written[0], at):
            raise InputError("the start of this series is not read", span.place)
        if written[1:] and written[0] != written[1] and written[::-1] in self._ends:
            raise InputError("an integral that runs backwards is not read", span.place)
        low, high, *_ = *(self._number(end, at) for end in written), None
        inner, spelt = self._enter(name, INT if is_series else REAL, at)
        for use in (head_of(e) for e in within(body)):
            said = self.declared.words.get(use.removesuffix("_up"), frozenset())
            if use.endswith("_up") and said.isdisjoint(["iterate", "vector"]):
                self.unknowns[use] = f"the superscript of {use[:-3]}, which may be a power"
        if not is_series:
            self._note_still(body, name, at)
        binding = tree.Binding((spelt,), interval(low, high))
        value = self._value(body, inner)
        return each_entry(value, lambda e: tree.Binder(word, (binding,), e), inner.taken)

    # Values

    def _value(self, expr: Expr, at: Enclosure) -> Shaped:
        if expr in at.known:
            return self._value(expr, replace(at, outcome=at.known[expr], known={}))
        if is_trace(expr) and (trace := self._trace(parts(expr)[0], at)):
            return trace
        if name := head_of(expr):
            kind = self.kinds.of(expr) or NUMBER
            if expr in (tree.Name("e"), tree.Name("pi")) and kind is NUMBER:
                self.remarks[f"{name} is the mathematical constant"] = None
                return Shaped(expr, NUMBER)
            if isinstance(expr, tree.Name) and name in _FILLED and self._is_filled(name, kind):
                return each_entry(Shaped(expr, kind), lambda _: _FILLED[name], at.taken)
            is_identity = name in ("I", "bfI") and not self.declared.says(name, NO_IDENTITY)
            if is_identity and kind is MATRIX and not isinstance(expr, tree.Apply):
                return Shaped(matrix_algebra.IDENTITY, MATRIX)
            is_integer = kind is NUMBER and self._is_integer(expr, at)
            symbol = self._symbol(expr, INT if is_integer else SORTS[kind], at)
            if kind is MATRIX and (
                self.declared.says(name, "symmetric")
                or (_UNMIXED_HESSIAN.match(name) and self._presumes(f"{name} is symmetric"))
            ):
                self._algebra.symmetric[symbol] = name
                if at.bound.keys().isdisjoint(marks.free_names(expr)) and at.outcome == OUTCOME:
                    self._use_dimension()
                    self.conventions[self._algebra.call("symmetric", symbol)] = None
            return Shaped(symbol, kind)
        match expr:
            case tree.Numeral():
                return Shaped(expr, NUMBER)
            case tree.Unary("-", operand):
                value = self._value(operand, at)
                minus = tree.Unary("-", value.expr if value.kind is NUMBER else ONE)
                return Shaped(
                    minus if value.kind is NUMBER else tree.infix("*", minus, value.expr),
                    value.kind,
                )
            case tree.Binary("+" | "-" as sign, left, right):
                a, b = self._alike([self._value(left, at), self._value(right, at)], [left, right])
                return Shaped(tree.infix(sign, a.expr, b.expr), a.kind)
            case tree.Binary("*", left, right):
                a, b = self._value(left, at), self._value(right, at)
                if NUMBER not in (a.kind, b.kind):
                    self._use_dimension()
                if a.kind is b.kind is VECTOR and self.declared.has_inner_dots:
                    self.remarks["a product of two vectors is their inner product"] = None
                    a = Shaped(a.expr, ROW)
                return self._algebra.product(a, b)
            case tree.Binary("/", left, right):
                top, divisor = self._value(left, at), self._number(right, at)
                if top.kind is NUMBER:
                    return Shaped(tree.infix("/", top.expr, divisor), NUMBER)
                return Shaped(tree.infix("*", tree.infix("/", ONE, divisor), top.expr), top.kind)
            case tree.Binary("and" | "or" as word, left, right) if not any(
                tree.is_infix(each, "+", "-") for each in (left, right)
            ):  # a wedge between numbers
                ends = (self._number(each, at) for each in (left, right))
                return Shaped(tree.call("min" if word == "and" else "max", *ends), NUMBER)
            case tree.Binary("^", left, right):
                return self._power(left, right, at)
            case tree.Binder(word, (tree.Binding((name,), span),), body) if span and (
                word == INTEGRAL_WORD or (word == "sum" and word_of(span) == marks.ONWARDS)
            ):
                return self._between_ends(word, name, span, body, at)
            case tree.Binder(marks.LIMIT, (tree.Binding((name,)),), body):
                return self._limit(expr, name, body, at)
            case tree.Binder(word, (binding,), body) if word in BIG_WORDS:
                inner, bound = self._bind(binding, at)
                value = self._value(body, inner)
                if word != "sum" and value.kind is not NUMBER:
                    raise InputError(f"`{word}` of a {value.kind.value} is not read", expr.place)
                return each_entry(value, lambda e: tree.Binder(word, (bound,), e), inner.taken)
            case tree.Expectation((draw,), body):
                return self._drawn(draw, body, at)
            case tree.Apply(_, arguments):
                return self._call(expr, arguments, at)
        raise InputError("a statement stands where a value should", expr.place)

    def _is_filled(self, name: str, kind: Kind) -> bool:
        """Whether a bold 0 or 1 has that in every entry. Beside a matrix, a 1 may be the identity,
        and it may have either of two lengths."""
        return name == "zeros" or (kind is VECTOR and MATRIX not in self.kinds.shown.values())

    def _limit(self, whole: Expr, name: str, body: Expr, at: Enclosure) -> Shaped:
        """Its value where the rules give one, and elsewhere an unknown."""
        names = sorted(marks.free_names(whole))
        unknown = tree.call(f"?{show(whole)}", *map(tree.Name, names))
        is_still = self.random.isdisjoint(names) and not any(map(self.declared.causes, names))
        are_numbers = all(self.kinds.of(e) in (None, NUMBER) for e in within(body))
        if not (is_still and are_numbers and (found := limit_of(body, name))):
            return self._value(unknown, at)
        self.remarks[f"the usual rules give the limit, and only {name} varies in it"] = None
        value, conditions = self._number(found[0], at), found[1]
        if not conditions:
            return Shaped(value, NUMBER)
        condition = self._proposition(tree.infix("and", *conditions), at)
        if self._special and self.declared.is_strict and not at.bound and at.outcome == OUTCOME:
            self.conventions[condition] = None
            return Shaped(value, NUMBER)
        return Shaped(tree.If(condition, value, self._number(unknown, at)), NUMBER)

    def _power(self, left: Expr, right: Expr, at: Enclosure) -> Shaped:
        base, exponent = self._value(left, at), self._number(right, at)
        if base.kind is NUMBER and rational(right) == Fraction(1, 2):
            return Shaped(tree.call("sqrt", base.expr), NUMBER)
        if base.kind is NUMBER:
            return Shaped(tree.infix("^", base.expr, exponent), NUMBER)
        power = rational(right) if base.kind is MATRIX else None
        if power is not None and self._is_usual_power(power):
            is_invertible = self.declared.says(head_of(left), "invertible")
            if self._may_presume or (power.denominator == 1 and (power > 0 or is_invertible)):
                self._use_dimension()
                return Shaped(self._algebra.power(base.expr, power), MATRIX)
        return self._unknown("power", [base, Shaped(exponent, NUMBER)], base.kind)

    def _is_usual_power(self, power: Fraction) -> bool:
        redefines = self.declared.redefines
        is_own = (power < 0 and redefines(INVERSES)) or (power.denominator > 1 and redefines(ROOTS))
        return power not in (0, 1) and abs(power) <= _HIGHEST_POWER and not is_own

    def _varying(self, expr: tree.Apply, at: Enclosure) -> Shaped:
        """A term whose names may all depend on a bound variable that it does not show."""
        (body, variable), (word, *varied) = expr.arguments, marks.label_of(expr).split()
        self.unknowns[f"varies with {word}"] = "what varies in this range"
        value = self._value(variable, at)
        sort = INT if self._is_integer(variable, at) else SORTS[value.kind]
        if marks.free_names(body) <= {*self._integers, *USUALLY_STILL}:
            varied += marks.free_names(body) - set(at.bound)  # something has to vary
        variation = Variation(word.rstrip("_"), (value.expr, sort), frozenset(varied))
        bound = {name: each for name, each in at.bound.items() if name not in varied}
        drawn = tuple(name for name in at.drawn if name in bound)
        inner = replace(at, bound=bound, drawn=drawn, averaged=at.averaged & set(bound), known={})
        return self._value(body, replace(inner, unseen=(*at.unseen, variation)))

    def _entries(self, word: str, values: Sequence[Shaped], at: Enclosure) -> Shaped | None:
        """An entry of a compound, or a product entry by entry."""
        (first, kind), others = values[0], [value.expr for value in values[1:]]
        if word == marks.ENTRY:
            if len(others) != {VECTOR: 1, MATRIX: 2}.get(kind):
                return None
            return Shaped(reduce(tree.Index, others, first), NUMBER)
        if kind is not values[1].kind:
            raise InputError("the factors of this product are not of one kind", first.place)
        return each_entry(values[0], lambda a, b: tree.infix("*", a, b), at.taken, *others)

    def _trace(self, matrix: Expr, at: Enclosure) -> Shaped | None:
        """That of the identity only if its size is shown, as in `I_d`."""
        value = self._value(matrix, at)
        if value.kind is NUMBER and {None, NUMBER}.isdisjoint(
            map(self.kinds.of, factors_of(matrix))
        ):
            return value  # a row times a column, with no factor that may be a matrix in disguise
        if value.kind is not MATRIX:
            return None
        size: Expr = matrix_algebra.IDENTITY
        match list({e for e in within(matrix) if head_of(e) in ("I", "bfI")}):
            case [tree.Index(tree.Name(), tree.Name(name) as shown)] if (
                name in _SIZES and name not in at.bound and name not in self.random
            ):
                size = self._number(shown, at)
                self.conventions[tree.comparison(size, ">=", ONE)] = None
                if self._special and size != self._algebra.dimension:
                    self.conventions[tree.comparison(size, "=", self._algebra.dimension)] = None
        trace = self._algebra.trace(value.expr, size)
        self._use_dimension()
        return None if matrix_algebra.IDENTITY in within(trace) else Shaped(trace, NUMBER)

    def _call(self, expr: tree.Apply, arguments: Sequence[Expr], at: Enclosure) -> Shaped:
        word, label = word_of(expr), marks.label_of(expr)
        if word == marks.MEAN:
            return self._mean(expr, at)
        if word == "ind":
            return Shaped(tree.call(word, self._proposition(arguments[0], at)), NUMBER)
        name = head_of(arguments[0]) if arguments else ""
        if word == "abs" and (
            name in self._members or name[:3] == "cal" or self.declared.says(name, "set")
        ):
            return Shaped(tree.call("card", self._named_set(arguments[0], at)), NUMBER)
        if word == marks.HIDDEN:
            return self._varying(expr, at)
        if word == marks.DENSITY:
            is_signed = self.declared.says(label, NO_MEASURE)
            return self._value(arguments[0] if is_signed else tree.call("abs", arguments[0]), at)
        values = [self._value(each, at) for each in arguments]
        kinds = {value.kind for value in values}
        is_whole = word != marks.ENTRY or all(self._is_integer(e, at) for e in arguments[1:])
        is_by_entries = word in (marks.ENTRY, marks.ENTRYWISE) and is_whole
        if is_by_entries and (found := self._entries(word, values, at)):
            return found
        is_weighted = label == marks.WEIGHTED and [v.kind for v in values] == [VECTOR, MATRIX]
        weights = marks.free_names(*arguments[1:]) if label == marks.WEIGHTED else ()
        if any(self.declared.says(each, NO_WEIGHT) for each in weights):
            raise InputError("the text gives this norm a meaning of its own", expr.place)
        if is_weighted and self._may_presume and not self.declared.redefines(ROOTS):
            self._use_dimension()
            return Shaped(self._algebra.weighted_norm(values[0].expr, values[1].expr), NUMBER)
        if word == marks.TRANSPOSE:
            inner, kind = values[0]
            flipped = {VECTOR: ROW, ROW: VECTOR}.get(kind, kind)
            if kind is NUMBER:
                raise InputError("the transpose of a number is not read", expr.place)
            return Shaped(self._algebra.transposed(inner) if kind is MATRIX else inner, flipped)
        if word in (marks.DOT, marks.NORM) and kinds <= {VECTOR, ROW}:
            self._use_dimension()
            if word == marks.DOT and not label:
                return Shaped(self._algebra.inner(values[0].expr, values[1].expr), NUMBER)
            if word == marks.NORM and label in _NORMS and (label or self._is_euclidean):
                if not label:
                    self.remarks["a norm with no subscript is Euclidean"] = None
                return Shaped(self._algebra.call(_NORMS[label], values[0].expr), NUMBER)
        is_entrywise = kinds == {MATRIX} and (word, label) in ((marks.DOT, ""), (marks.NORM, "F"))
        if is_entrywise and not any(matrix_algebra.IDENTITY in within(v.expr) for v in values):
            self._use_dimension()
            product = self._algebra.call("matrix_dot", values[0].expr, values[-1].expr)
            return Shaped(product if word == marks.DOT else tree.call("sqrt", product), NUMBER)
        if word == marks.NORM:
            norm = (
                values[0]
                if kinds == {NUMBER} and not label
                else self._unknown(f"norm {label}", values)
            )
            return Shaped(tree.call("abs", norm.expr), NUMBER)
        if word == marks.ORDER and label.startswith(("O ", "calO ")):
            label = "big" + label
        if not word:
            raise InputError("only a name is read before its arguments", expr.place)
        if word[0] == "\\" or kinds != {NUMBER}:
            is_entrywise = word in ("exp", "sqrt", "ln", "max")
            return self._unknown(label or word, values, values[0].kind if is_entrywise else NUMBER)
        called = tree.call(word, *(value.expr for value in values))
        if word == "ln" and self.declared.redefines(LOGARITHMS):
            called = tree.infix("/", called, tree.call("ln", tree.Numeral("2")))
        return Shaped(called, NUMBER)


def _may_take_a_root(expr: Expr) -> bool:
    if isinstance(expr, tree.Apply):
        return marks.label_of(expr) == marks.WEIGHTED
    return tree.is_infix(expr, "^") and (rational(parts(expr)[1]) or Fraction()).denominator > 1
