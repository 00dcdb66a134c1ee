"""SymPy relations as syntax trees. The tree is walked: no text is ever handed to SymPy."""

import re
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import reduce
from typing import Any

import sympy

from symbound.support.errors import InputError, Place
from symbound.syntax.limits import MAX_DEPTH, MAX_NUMERAL_DIGITS, MAX_TERM_SIZE, too_deep
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.lexer import fold_name
from symbound.terms.constructors import BUILT_IN_NAMES

_FUNCTIONS = {
    sympy.exp: "exp",
    sympy.log: "ln",
    sympy.Abs: "abs",
    sympy.cosh: "cosh",
    sympy.sinh: "sinh",
    sympy.tanh: "tanh",
    sympy.floor: "floor",
    sympy.ceiling: "ceil",
    sympy.factorial: "factorial",
    sympy.binomial: "binomial",
}
_CONNECTIVES = {sympy.And: "and", sympy.Or: "or", sympy.Implies: "=>"}
_CONSTANTS = {sympy.E: "e", sympy.pi: "pi", sympy.true: "true", sympy.false: "false"}
_SIGNS = {
    "zero": "=",
    "positive": ">",
    "negative": "<",
    "nonnegative": ">=",
    "nonpositive": "<=",
    "nonzero": "!=",
}
# A witness is rational, so `rational` and `algebraic` hold of it without being said.
_UNDERSTOOD = (*_SIGNS, "integer", "noninteger", "even", "odd", "rational", "algebraic")
# As variables, these would be read as something else.
_RESERVED = BUILT_IN_NAMES | {"inf", "oo", "infinity", "infty", "nan", "True", "False"}


class SympyReader:
    """Reads the relations of one claim, and gathers what their symbols' assumptions say."""

    def __init__(self, in_text: Iterable[str] = ()) -> None:
        """A symbol is one of the names `in_text` only if it is spelled the same."""
        self._in_text = set(in_text)
        self.names: dict[Any, str] = {}  # of the free symbols
        self.integers: set[str] = set()
        self.assumptions: list[tree.Expr] = []
        self._bound: dict[Any, str] = {}
        self._taken: set[str] = set()
        self._spelled: set[str] = set()  # the free symbols' own names
        self._place = tree.NOWHERE
        self._size = 0

    def read_all(self, relations: Iterable[tuple[Any, str]]) -> list[tree.Expr]:
        """Each relation comes with a name for its place in errors."""
        items = list(relations)
        for relation, name in items:
            self._place = Place(name)
            if not isinstance(relation, sympy.Basic):
                raise self._error(f"expected text or a SymPy relation, not {_kind(relation)}")
            self._check_size(relation)
        self._spelled = {getattr(x, "name", "") for r, _ in items for x in r.free_symbols}
        for relation, name in items:
            self._place = Place(name)
            for symbol in sorted(relation.free_symbols, key=str):
                self._declare(symbol)
        exprs = []
        for relation, name in items:
            self._place = Place(name)
            exprs.append(self._read(relation))
        return exprs

    def _error(self, message: str) -> InputError:
        return InputError(message, self._place)

    def _check_size(self, relation: Any) -> None:
        pending = [(relation, 0)]
        while pending:
            node, depth = pending.pop()
            self._size += 1
            if depth > MAX_DEPTH or self._size > MAX_TERM_SIZE:
                raise too_deep(self._place)
            pending += [(arg, depth + max(1, len(node.args) - 1)) for arg in node.args]

    def _new_name(self, symbol: Any) -> str:
        plain = re.sub(r"[\\{}]", "", fold_name(symbol.name))
        name = plain
        if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*'*", plain):
            name = re.sub(r"[^A-Za-z0-9_]+", "_", plain).strip("_")
            name = name if name[:1].isalpha() else f"x{name}"
        while (
            name in _RESERVED
            or name in self._taken
            or (name != plain and name in self._in_text)
            or (name != symbol.name and name in self._spelled)
        ):
            name += "'" if name.endswith("'") else "_"
        self._taken.add(name)
        return name

    def _declare(self, symbol: Any) -> None:
        if symbol in self.names:
            return
        if not isinstance(symbol, sympy.Symbol):
            raise self._error(f"symbound cannot read SymPy's {type(symbol).__name__}")
        if any(other.name == symbol.name for other in self.names):
            raise self._error(f"two different SymPy symbols are both called `{symbol.name}`")
        if (word := fold_name(symbol.name).lstrip("\\")) in _RESERVED & self._in_text:
            raise self._error(
                f"`{word}` is built in where it stands in text, but a variable as a SymPy symbol:"
                " rename the symbol"
            )
        self._check_assumptions(symbol)
        name = self.names[symbol] = self._new_name(symbol)
        x = tree.Name(name, place=self._place)
        if symbol.is_integer:
            self.integers.add(name)
        signs = [relation for fact, relation in _SIGNS.items() if _holds(symbol, fact)]
        self.assumptions += [self._compare(x, r, self._number(Fraction(0))) for r in signs[:1]]
        if symbol.is_integer and symbol.is_even is not None:
            two = self._number(Fraction(2))
            even = self._binary("*", two, self._apply("floor", self._binary("/", x, two)))
            self.assumptions.append(self._compare(x, "=" if symbol.is_even else "!=", even))
        if symbol.is_integer is False:
            self.assumptions.append(self._compare(x, "!=", self._apply("floor", x)))

    def _check_assumptions(self, symbol: Any) -> None:
        """Refuse an assumption that cannot be stated: without it, a true claim may be refuted."""
        facts = {fact: True for fact in _UNDERSTOOD if _holds(symbol, fact)}
        probe = sympy.Dummy(real=True, **facts).assumptions0
        extra = [fact for fact, value in symbol.assumptions0.items() if probe.get(fact) != value]
        if extra:
            fact = min(extra, key=lambda each: (not symbol.assumptions0[each], each))
            raise self._error(
                f"symbound cannot use the assumption {fact}={symbol.assumptions0[fact]} of "
                f"`{symbol.name}`; its variables are real numbers or integers"
            )

    def _read(self, node: Any) -> tree.Expr:
        kind, args = type(node), node.args
        if isinstance(node, sympy.Symbol):
            return tree.Name(self._bound.get(node) or self.names[node], place=self._place)
        if isinstance(node, sympy.Rational):
            return self._number(Fraction(int(node.p), int(node.q)))
        if isinstance(node, sympy.Float):
            return self._float(node)
        if not args and node in _CONSTANTS:
            return tree.Name(_CONSTANTS[node], place=self._place)
        if kind is sympy.log and len(args) == 2:
            return self._binary("/", *(self._apply("ln", self._read(arg)) for arg in args))
        if kind in _FUNCTIONS:
            return self._apply(_FUNCTIONS[kind], *map(self._read, args))
        if kind in _CONNECTIVES:
            return self._fold(_CONNECTIVES[kind], map(self._read, args))
        if isinstance(node, sympy.core.relational.Relational):
            relation = "=" if node.rel_op == "==" else node.rel_op
            return self._compare(self._read(node.lhs), relation, self._read(node.rhs))
        readers: dict[Any, Callable[[Any], tree.Expr]] = {
            sympy.Add: self._sum,
            sympy.Mul: self._product,
            sympy.Pow: self._product,
            sympy.Min: self._extremum,
            sympy.Max: self._extremum,
            sympy.Not: lambda n: tree.Unary("not", self._read(n.args[0]), place=self._place),
            sympy.Equivalent: self._equivalence,
            sympy.ITE: lambda n: tree.If(*map(self._read, n.args), place=self._place),
            sympy.Piecewise: self._piecewise,
            sympy.Sum: self._big_operator,
            sympy.Product: self._big_operator,
            sympy.UnevaluatedExpr: lambda n: self._read(n.args[0]),
        }
        if kind not in readers:
            raise self._error(f"symbound cannot read SymPy's {kind.__name__}")
        return readers[kind](node)

    def _binary(self, operator: str, left: tree.Expr, right: tree.Expr) -> tree.Expr:
        return tree.Binary(operator, left, right, place=self._place)

    def _fold(self, operator: str, parts: Iterable[tree.Expr]) -> tree.Expr:
        return reduce(lambda left, right: self._binary(operator, left, right), parts)

    def _apply(self, name: str, *arguments: tree.Expr) -> tree.Expr:
        return tree.Apply(tree.Name(name, place=self._place), arguments, place=self._place)

    def _compare(self, left: tree.Expr, relation: str, right: tree.Expr) -> tree.Expr:
        return tree.Chain((left, right), (relation,), place=self._place)

    def _negated(self, operand: tree.Expr) -> tree.Expr:
        return tree.Unary("-", operand, place=self._place)

    def _number(self, value: Fraction) -> tree.Expr:
        if value < 0:
            return self._negated(self._number(-value))
        if max(value.numerator, value.denominator) >= 10**MAX_NUMERAL_DIGITS:
            raise self._error(f"a number may have at most {MAX_NUMERAL_DIGITS} digits")
        top, bottom = (tree.Numeral(str(n), place=self._place) for n in value.as_integer_ratio())
        return top if value.denominator == 1 else self._binary("/", top, bottom)

    def _float(self, node: Any) -> tree.Expr:
        """The decimal that was typed: 0.05 is 1/20, and not the double next to it."""
        if node and max(abs(node), abs(1 / node)) > 10**MAX_NUMERAL_DIGITS:
            raise self._error(f"a number may have at most {MAX_NUMERAL_DIGITS} digits")
        is_double = node == sympy.Float(float(node))
        return self._number(Fraction(repr(float(node)) if is_double else str(node)))

    def _sum(self, node: Any) -> tree.Expr:
        terms = sorted(map(self._read, node.args), key=_is_negated)
        total = terms[0]
        for term in terms[1:]:
            if isinstance(term, tree.Unary):
                total = self._binary("-", total, term.operand)
            else:
                total = self._binary("+", total, term)
        return total

    def _product(self, node: Any) -> tree.Expr:
        above: list[tree.Expr] = []
        below: list[tree.Expr] = []
        negative = False
        for factor in node.args if isinstance(node, sympy.Mul) else [node]:
            if isinstance(factor, sympy.Rational):
                negative ^= factor.p < 0
                for side, n in ((above, abs(factor.p)), (below, factor.q)):
                    side += [self._number(Fraction(int(n)))] if n != 1 else []
            elif not isinstance(factor, sympy.Pow):
                above.append(self._read(factor))
            elif isinstance(factor.exp, sympy.Rational) and factor.exp < 0:
                below.append(self._power(factor.base, -factor.exp))
            else:
                above.append(self._power(factor.base, factor.exp))
        result = self._fold("*", above or [self._number(Fraction(1))])
        result = self._binary("/", result, self._fold("*", below)) if below else result
        return self._negated(result) if negative else result

    def _power(self, base: Any, exponent: Any) -> tree.Expr:
        if exponent is sympy.S.One:
            return self._read(base)
        if exponent is sympy.S.Half:
            return self._apply("sqrt", self._read(base))
        return self._binary("^", self._read(base), self._read(exponent))

    def _extremum(self, node: Any) -> tree.Expr:
        name = type(node).__name__.lower()
        return reduce(lambda a, b: self._apply(name, a, b), map(self._read, node.args))

    def _equivalence(self, node: Any) -> tree.Expr:
        first, *others = map(self._read, node.args)
        return self._fold("and", (self._binary("<=>", first, other) for other in others))

    def _piecewise(self, node: Any) -> tree.Expr:
        *cases, (last, condition) = node.args
        if condition is not sympy.true:
            raise self._error("a Piecewise needs a last case whose condition is True")
        result = self._read(last)
        for value, test in reversed(cases):
            result = tree.If(self._read(test), self._read(value), result, place=self._place)
        return result

    def _big_operator(self, node: Any) -> tree.Expr:
        kind = "sum" if isinstance(node, sympy.Sum) else "prod"
        return self._over(kind, node.function, node.limits)

    def _over(self, kind: str, body: Any, limits: Any) -> tree.Expr:
        if not limits:
            return self._read(body)
        *inner, (index, low, high) = limits
        first, last, outer = self._read(low), self._read(high), self._bound
        name, one = self._new_name(index), self._number(Fraction(1))
        self._bound = {**outer, index: name}
        term = self._over(kind, body, inner)
        self._bound = outer

        def between(start: tree.Expr, end: tree.Expr) -> tree.Expr:
            binding = tree.Binding((name,), self._binary("..", start, end), place=self._place)
            return tree.Binder(kind, (binding,), term, place=self._place)

        if (high - low + 1).is_nonnegative:
            return between(first, last)
        # To SymPy a range that runs backwards is not empty: Sum(i, (i, 4, 1)) is -(2 + 3).
        rest = between(self._binary("+", last, one), self._binary("-", first, one))
        backwards = self._negated(rest) if kind == "sum" else self._binary("/", one, rest)
        forwards = self._compare(first, "<=", self._binary("+", last, one))
        return tree.If(forwards, between(first, last), backwards, place=self._place)


def _holds(symbol: Any, fact: str) -> bool:
    """Whether a fact holds once the symbol is taken to be real."""
    known = symbol.assumptions0
    opposite = {"nonzero": "zero", "nonnegative": "negative", "nonpositive": "positive"}
    opposite |= {"noninteger": "integer"}
    return known.get(fact) is True or known.get(opposite.get(fact)) is False


def _is_negated(expr: tree.Expr) -> bool:
    return isinstance(expr, tree.Unary)


def _kind(value: object) -> str:
    if isinstance(value, bool):
        return f"{value}: between SymPy expressions write Eq(a, b) or Ne(a, b), not == or !="
    return f"a value of type {type(value).__name__}"
