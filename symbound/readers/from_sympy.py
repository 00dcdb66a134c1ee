"""SymPy relations as syntax trees. The tree is walked: no text is ever handed to SymPy."""

import re
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from typing import Any

import sympy

from symbound.kernel.symbols import ADD, MUL
from symbound.readers.integrals import integral, interval
from symbound.support.errors import InputError, Place
from symbound.syntax.limits import MAX_DEPTH, MAX_NUMERAL_DIGITS, MAX_TERM_SIZE, too_deep
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.lexer import fold_name
from symbound.terms.binders import BIG_OPERATORS, BigOperator
from symbound.terms.constructors import BUILT_IN_NAMES
from symbound.terms.functions import FUNCTIONS

_FUNCTIONS = {getattr(sympy, record.sympy): record for record in FUNCTIONS.values()}
_BIG_OPERATORS = {getattr(sympy, big.sympy): big for big in BIG_OPERATORS.values() if big.sympy}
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
        """`in_text` are the names in the parts given as text. A symbol so spelled is that name."""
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
        """Read the relations. Each comes with a name that stands for its place in errors."""
        items = list(relations)
        for relation in self._each(items):
            if not isinstance(relation, sympy.Basic):
                raise self._error(f"expected text or a SymPy relation, not {_kind(relation)}")
            self._check_size(relation)
        self._spelled = {getattr(x, "name", "") for r, _ in items for x in r.free_symbols}
        for relation in self._each(items):
            for symbol in sorted(relation.free_symbols, key=str):
                self._declare(symbol)
        return [self._read(relation) for relation in self._each(items)]

    def _each(self, relations: Iterable[tuple[Any, str]]) -> Iterator[Any]:
        """Go through the relations, with errors placed at the current one."""
        for relation, name in relations:
            self._place = Place(name)
            yield relation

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
        real = self._as_real(symbol)
        name = self.names[symbol] = self._new_name(symbol)
        x = tree.Name(name, place=self._place)
        if real.is_integer:
            self.integers.add(name)
        signs = [relation for fact, relation in _SIGNS.items() if getattr(real, f"is_{fact}")]
        self.assumptions += [tree.comparison(x, r, self._number(0)) for r in signs[:1]]
        if real.is_integer and real.is_even is not None:
            two = self._number(2)
            even = tree.infix("*", two, tree.call("floor", tree.infix("/", x, two), place=x.place))
            self.assumptions.append(tree.comparison(x, "=" if real.is_even else "!=", even))
        if real.is_integer is False:
            self.assumptions.append(tree.comparison(x, "!=", tree.call("floor", x, place=x.place)))

    def _as_real(self, symbol: Any) -> Any:
        """A real symbol with its assumptions. One that is said to be complex is refused, as is an
        assumption that cannot be stated: without it, a true claim may be refuted."""
        said = symbol.assumptions0
        plain = sympy.Dummy(real=True).assumptions0
        extra = [fact for fact, value in said.items() if plain.get(fact, value) != value]
        extra += ["complex"] if symbol.is_complex and not symbol.is_real else []
        if not extra:
            real = sympy.Dummy(**(said | plain))
            facts = {fact: True for fact in _UNDERSTOOD if getattr(real, f"is_{fact}")}
            stated = sympy.Dummy(real=True, **facts).assumptions0
            extra = [fact for fact, value in said.items() if stated.get(fact) != value]
        if extra:
            fact = min(extra, key=lambda each: (not symbol.assumptions0[each], each))
            raise self._error(
                f"symbound cannot use the assumption {fact}={symbol.assumptions0[fact]} of "
                f"`{symbol.name}`; its variables are real numbers or integers"
            )
        return real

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
            return tree.infix(
                "/", *(tree.call("ln", self._read(arg), place=self._place) for arg in args)
            )
        if kind in _FUNCTIONS:
            return tree.call_of(_FUNCTIONS[kind], list(map(self._read, args)), self._place)
        if kind in _BIG_OPERATORS:
            return self._over(_BIG_OPERATORS[kind], node.function, node.limits)
        if kind in _CONNECTIVES:
            return tree.infix(_CONNECTIVES[kind], *map(self._read, args))
        if isinstance(node, sympy.core.relational.Relational):
            relation = "=" if node.rel_op == "==" else node.rel_op
            return tree.comparison(self._read(node.lhs), relation, self._read(node.rhs))
        readers: dict[Any, Callable[[Any], tree.Expr]] = {
            sympy.Integral: lambda n: self._integral(n.function, n.limits),
            sympy.Add: self._sum,
            sympy.Mul: self._product,
            sympy.Pow: self._product,
            sympy.Not: lambda n: tree.Unary("not", self._read(n.args[0]), place=self._place),
            sympy.Equivalent: self._equivalence,
            sympy.ITE: lambda n: tree.If(*map(self._read, n.args), place=self._place),
            sympy.Piecewise: self._piecewise,
            sympy.UnevaluatedExpr: lambda n: self._read(n.args[0]),
        }
        if kind not in readers:
            raise self._error(f"symbound cannot read SymPy's {kind.__name__}")
        return readers[kind](node)

    def _negated(self, operand: tree.Expr) -> tree.Expr:
        return tree.Unary("-", operand, place=self._place)

    def _number(self, value: Fraction | int) -> tree.Expr:
        if value < 0:
            return self._negated(self._number(-value))
        if max(value.numerator, value.denominator) >= 10**MAX_NUMERAL_DIGITS:
            raise self._error(f"a number may have at most {MAX_NUMERAL_DIGITS} digits")
        top, bottom = (tree.Numeral(str(n), place=self._place) for n in value.as_integer_ratio())
        return top if value.denominator == 1 else tree.infix("/", top, bottom)

    def _float(self, node: Any) -> tree.Expr:
        """Read a float as the decimal that was typed: 0.05 is 1/20, and not the nearest double."""
        if node and max(abs(node), abs(1 / node)) > 10**MAX_NUMERAL_DIGITS:
            raise self._error(f"a number may have at most {MAX_NUMERAL_DIGITS} digits")
        is_double = node == sympy.Float(float(node))
        return self._number(Fraction(repr(float(node)) if is_double else str(node)))

    def _sum(self, node: Any) -> tree.Expr:
        terms = sorted(map(self._read, node.args), key=lambda term: isinstance(term, tree.Unary))
        total = terms[0]
        for term in terms[1:]:
            if isinstance(term, tree.Unary):
                total = tree.infix("-", total, term.operand)
            else:
                total = tree.infix("+", total, term)
        return total

    def _product(self, node: Any) -> tree.Expr:
        above: list[tree.Expr] = []
        below: list[tree.Expr] = []
        negative = False
        for factor in node.args if isinstance(node, sympy.Mul) else [node]:
            if isinstance(factor, sympy.Rational):
                negative ^= factor.p < 0
                for side, n in ((above, abs(factor.p)), (below, factor.q)):
                    side += [self._number(int(n))] if n != 1 else []
            elif not isinstance(factor, sympy.Pow):
                above.append(self._read(factor))
            elif isinstance(factor.exp, sympy.Rational) and factor.exp < 0:
                below.append(self._power(factor.base, -factor.exp))
            else:
                above.append(self._power(factor.base, factor.exp))
        result = tree.infix("*", *(above or [self._number(1)]))
        result = tree.infix("/", result, tree.infix("*", *below)) if below else result
        return self._negated(result) if negative else result

    def _power(self, base: Any, exponent: Any) -> tree.Expr:
        if exponent is sympy.S.One:
            return self._read(base)
        if exponent is sympy.S.Half:
            return tree.call("sqrt", self._read(base), place=self._place)
        return tree.infix("^", self._read(base), self._read(exponent))

    def _equivalence(self, node: Any) -> tree.Expr:
        first, *others = map(self._read, node.args)
        return tree.infix("and", *(tree.infix("<=>", first, other) for other in others))

    def _piecewise(self, node: Any) -> tree.Expr:
        *cases, (last, condition) = node.args
        if condition is not sympy.true:
            raise self._error("a Piecewise needs a last case whose condition is True")
        result = self._read(last)
        for value, test in reversed(cases):
            result = tree.If(self._read(test), self._read(value), result, place=self._place)
        return result

    def _under(self, index: Any, read: Callable[[], tree.Expr]) -> tuple[str, tree.Expr]:
        """Name a bound symbol, and read what it is bound in."""
        name, outer = self._new_name(index), self._bound
        self._bound = {**outer, index: name}
        term = read()
        self._bound = outer
        return name, term

    def _integral(self, body: Any, limits: Any) -> tree.Expr:
        if not limits:
            return self._read(body)
        *inner, (x, *ends) = limits
        if len(ends) != 2:
            raise self._error("an Integral needs both of its ends")
        name, term = self._under(x, lambda: self._integral(body, inner))

        def upwards(low: Any, high: Any) -> tree.Expr:
            first = None if low is -sympy.oo else self._read(low)
            return integral(name, first, None if high is sympy.oo else self._read(high), term)

        low, high = ends
        if low is -sympy.oo or high is sympy.oo or (high - low).is_nonnegative:
            return upwards(low, high)
        backwards = self._negated(upwards(high, low))
        if (high - low).is_extended_negative:
            return backwards
        forwards = tree.comparison(self._read(low), "<=", self._read(high))
        return tree.If(forwards, upwards(low, high), backwards, place=self._place)

    def _over(self, big: BigOperator, body: Any, limits: Any) -> tree.Expr:
        if not limits:
            return self._read(body)
        *inner, (index, low, high) = limits
        first, one = self._read(low), self._number(1)
        name, term = self._under(index, lambda: self._over(big, body, inner))

        def between(start: tree.Expr, end: tree.Expr | None) -> tree.Expr:
            binding = tree.Binding((name,), interval(start, end), place=self._place)
            return tree.Binder(big.name, (binding,), term, place=self._place)

        if high is sympy.oo:
            return between(first, None)
        last = self._read(high)
        if (high - low + 1).is_nonnegative:
            return between(first, last)
        # To SymPy a range that runs backwards is not empty: Sum(i, (i, 4, 1)) is -(2 + 3).
        rest = between(tree.infix("+", last, one), tree.infix("-", first, one))
        inverses = {ADD: self._negated(rest), MUL: tree.infix("/", one, rest)}
        assert big.accumulation
        backwards = inverses[big.accumulation.operation]
        forwards = tree.comparison(first, "<=", tree.infix("+", last, one))
        return tree.If(forwards, between(first, last), backwards, place=self._place)


def _kind(value: object) -> str:
    if isinstance(value, bool):
        return f"{value}: between SymPy expressions write Eq(a, b) or Ne(a, b), not == or !="
    return f"a value of type {type(value).__name__}"
