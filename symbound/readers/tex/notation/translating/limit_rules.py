"""The limit of an explicit formula as its variable goes to infinity, from its leading terms."""

import re
from fractions import Fraction
from math import inf
from typing import NamedTuple

from symbound.readers.tex.cursor import GREEK
from symbound.readers.tex.notation import marks
from symbound.readers.tex.notation.marks import free_names, head_of, parts, rational, within
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr

_ZERO, _ONE = tree.Numeral("0"), tree.Numeral("1")
_BOUNDED, _GEOMETRIC = (0, 0), (-inf, 0)
# Any other name, such as that of a regret or an estimate, may well vary unseen.
_CONSTANT = re.compile("|".join([*GREEK, "varepsilon", "[a-zBCDGKLM]"]))


class _Leading(NamedTuple):
    """`(factor + o(1)) n^p ln(n)^q`, for the order `(p, q)`. The factor may be 0.

    What has the order `_GEOMETRIC` falls faster than every power.
    """

    factor: Expr
    order: tuple[Fraction | float, Fraction | float] = _BOUNDED


class _NoRuleError(Exception):
    pass


def limit_of(body: Expr, name: str) -> tuple[Expr, list[Expr]] | None:
    """A finite limit, and the conditions under which it is one."""
    bound = {name, *marks.bound_names(body)}
    for use in (e for e in within(body) if head_of(e) and head_of(e) not in bound):
        if not (marks.own_name(use) and _CONSTANT.fullmatch(head_of(use))):
            return None
    match body:  # only alone: beside a factor that falls, a partial sum may well grow
        case tree.Binder("sum", (tree.Binding(names, tree.Binary("..", low, high)),), term) if (
            marks.offset_of(high)[0] == tree.Name(name) and name not in free_names(low, term)
        ):
            return tree.Binder(
                "sum", (tree.Binding(names, marks.mark(marks.ONWARDS, low)),), term
            ), []
    rules = _LeadingTerms(name)
    try:
        return rules.limit(body), list(rules.conditions)
    except _NoRuleError:
        return None


class _LeadingTerms:
    def __init__(self, name: str) -> None:
        self._name = name
        self.conditions: dict[Expr, None] = {}

    def limit(self, expr: Expr) -> Expr:
        return _finite(self._of(expr))

    def _need(self, left: Expr, relation: str, right: Expr = _ZERO) -> None:
        if not (left == _ONE and right == _ZERO and relation in (">", "!=")):
            self.conditions[tree.comparison(left, relation, right)] = None

    def _of(self, expr: Expr) -> _Leading:
        if self._name not in free_names(expr):
            return _Leading(expr)
        match expr:
            case tree.Name():
                return _Leading(_ONE, (1, 0))
            case tree.Unary("-", operand):
                factor, order = self._of(operand)
                return _Leading(tree.Unary("-", factor), order)
            case tree.Binary("+" | "-" as sign, left, right):
                a, b = self._of(left), self._of(right)
                if a.order == b.order:
                    return _Leading(tree.infix(sign, a.factor, b.factor), a.order)
                b = b._replace(factor=tree.Unary("-", b.factor)) if sign == "-" else b
                return max(a, b, key=lambda each: each.order)
            case tree.Binary("*", left, right):
                return _product(self._of(left), self._of(right))
            case tree.Binary("/", left, right):
                return _product(self._of(left), self._raised(self._of(right), Fraction(-1)))
            case tree.Binary("^", base, exponent):
                return self._power(base, exponent)
            case tree.Apply(tree.Name("sqrt"), (inner,)):
                return self._raised(self._of(inner), Fraction(1, 2))
            case tree.Apply(tree.Name("exp"), (inner,)):
                return self._exponential(self._of(inner))
            case tree.Apply(tree.Name("ln"), (inner,)):
                return self._logarithm(inner)
        raise _NoRuleError

    def _raised(self, base: _Leading, power: Fraction) -> _Leading:
        if not power or (base.order[0] == -inf and power < 0):
            raise _NoRuleError
        if power < 0 or power.denominator > 1:
            self._need(base.factor, ">" if power.denominator > 1 else "!=")
        written = tree.infix("/", *(marks.plus(None, k) for k in power.as_integer_ratio()))
        factor: Expr = tree.infix("^", base.factor, written)
        if power.denominator == 1:
            factor = tree.infix("^", base.factor, parts(written)[0])
        elif power == Fraction(1, 2):
            factor = tree.call("sqrt", base.factor)
        factor = tree.infix("/", _ONE, base.factor) if power == -1 else factor
        order = (base.order[0] * power, base.order[1] * power)
        return _Leading(_ONE if base.factor == _ONE else factor, order)

    def _power(self, base: Expr, exponent: Expr) -> _Leading:
        if (power := rational(exponent)) is not None:
            return self._raised(self._of(base), power)
        above = self._of(exponent)
        if self._name not in free_names(base) and above.order[0] > 0:
            self._need(above.factor, ">")
            self._need(base, ">", tree.Unary("-", _ONE))
            self._need(base, "<", _ONE)
            return _Leading(_ONE, _GEOMETRIC)
        return self._exponential(_product(above, self._logarithm(base)))

    def _exponential(self, exponent: _Leading) -> _Leading:
        if exponent.order[0] > 0:
            self._need(exponent.factor, "<")
            return _Leading(_ONE, _GEOMETRIC)
        value = _finite(exponent)
        return _Leading(_ONE if value == _ZERO else tree.call("exp", value))

    def _logarithm(self, inner: Expr) -> _Leading:
        match inner:
            case tree.Binary("+" | "-" as sign, one, small) if one == _ONE:
                near = self._of(small if sign == "+" else tree.Unary("-", small))
                if near.order < _BOUNDED:
                    return near
        factor, (p, q) = self._of(inner)
        self._need(factor, ">")
        if p == -inf or (q and not p):
            raise _NoRuleError
        if not p:
            return _Leading(tree.call("ln", factor))
        ratio = (marks.plus(None, k) for k in p.as_integer_ratio())
        return _Leading(_ONE if p == 1 else tree.infix("/", *ratio), (0, 1))


def _product(a: _Leading, b: _Leading) -> _Leading:
    factors = [each for each in (a.factor, b.factor) if each != _ONE] or [_ONE]
    return _Leading(tree.infix("*", *factors), (a.order[0] + b.order[0], a.order[1] + b.order[1]))


def _finite(term: _Leading) -> Expr:
    if term.order > _BOUNDED:
        raise _NoRuleError
    return term.factor if term.order == _BOUNDED else _ZERO
