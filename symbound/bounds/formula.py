"""A theorem read as a bound: a formula in named constants, and the conditions on them."""

import numbers
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from fractions import Fraction
from functools import cached_property

from symbound.bounds.enclosures import Numbers
from symbound.bounds.inequality import Inequality, read_inequality
from symbound.kernel import symbols as s
from symbound.kernel.sorts import INT, REAL
from symbound.kernel.terms import Num, Term, Var, num
from symbound.numeric.truth import Truth, Undefined, Unknown
from symbound.support.errors import InputError
from symbound.syntax.elaboration.scope import Scope
from symbound.syntax.parsing.diagnosis import suggestion
from symbound.syntax.parsing.lexer import fold_name
from symbound.syntax.parsing.parser import parse_expression
from symbound.syntax.printer import show
from symbound.syntax.statements import Statement
from symbound.terms import folding
from symbound.terms.shapes import conjuncts, is_numeric

NOT_FINITE = frozenset(["inf", "oo", "zoo", "nan", "infinity"])


class BrokenAssumptionError(InputError):
    """The constants are well formed, but this bound does not hold for them."""


@dataclass(frozen=True)
class Formula:
    """The bound that `statement` gives, once its constants have the `values`."""

    name: str
    statement: Statement
    inequality: Inequality
    values: Mapping[Term, Term] = field(default_factory=dict)

    @cached_property
    def applications(self) -> list[Term]:
        """The parts of the bound that are no formula in numbers, such as `Rhat(m, F, S)`."""
        parts = dict.fromkeys(folding.operands(self.inequality.right))
        return [part for part in parts if not folding.is_numerical(part)]

    @cached_property
    def constants(self) -> dict[str, Term]:
        """What can be set: its numeric variables, and each function that it applies once."""
        counts = Counter(map(function_name, self.applications))
        named = {function_name(t): t for t in self.applications if counts[function_name(t)] == 1}
        binders = [x for x in self.inequality.binders if x in self.inequality.right.free]
        variables = {x.name: x for x in (*self.statement.variables, *binders) if is_numeric(x)}
        return variables | {name: t for name, t in named.items() if name not in variables}

    @cached_property
    def term(self) -> Term:
        return self.at(self.inequality.right)

    @cached_property
    def unset(self) -> list[str]:
        """The constants that its value still depends on."""
        parts = list(folding.operands(self.term))
        free = {x for part in parts if folding.is_numerical(part) for x in part.free}
        return [
            name
            for name, constant in self.constants.items()
            if constant in free or not (isinstance(constant, Var) or constant in self.values)
        ]

    @cached_property
    def assumptions(self) -> list[Term]:
        """With the guards on a constant that the claim itself quantifies."""
        guards = [g for g in self.inequality.guards if folding.is_numerical(g)]
        return [*(assumption.term for assumption in self.statement.assumptions), *guards]

    @cached_property
    def limits(self) -> list[Term]:
        """The assumptions that are about numbers alone and still open, one comparison each."""
        parts = (self.at(part) for whole in self.assumptions for part in conjuncts(whole))
        return list(dict.fromkeys(p for p in parts if p.free and folding.is_numerical(p)))

    def at(self, term: Term) -> Term:
        return folding.fold(folding.put(term, self.values)) if self.values else term

    def describe(self, constants: Iterable[Term] | None = None) -> str:
        """As in `m = 3, d = 8`."""
        chosen = set(self.values if constants is None else constants).intersection(self.values)
        return ", ".join(
            f"{name} = {show(self.values[c])}" for name, c in self.constants.items() if c in chosen
        )

    def constant(self, name: str, flag: str) -> Term:
        name = fold_name(name.strip())
        if name in self.constants:
            return self.constants[name]
        if len(same := [show(t) for t in self.applications if function_name(t) == name]) > 1:
            raise InputError(f"{flag}: the bound applies `{name}` twice: {' and '.join(same[:2])}")
        listed = (
            f"its constants are {', '.join(self.constants)}" if self.constants else "it has none"
        )
        advice = suggestion(name, self.constants) or f"; {listed}"
        raise InputError(f"{flag}: `{self.name}` has no constant `{name[:60]}`{advice}")

    def setting(self, settings: Mapping[str, object]) -> "Formula":
        """With these values too. A value may be a formula in the constants that stay unset."""
        constants = [self.constant(name, "--set") for name in settings]
        if len(set(constants)) < len(constants):
            raise InputError("--set: a constant is given twice")
        fixed = {*constants, *self.values}
        left = {n: x for n, x in self.constants.items() if isinstance(x, Var) and x not in fixed}
        values = dict(self.values)
        for constant, (name, value) in zip(constants, settings.items(), strict=True):
            term = read_value(value, f"--set {name}", Scope(locals=left))
            whole = _integer(term) if constant.sort is INT else term
            if whole is None:
                raise InputError(f"--set {name}: it must be an integer, and {show(term)} is not")
            values[constant] = whole
        result = replace(self, values=values)
        result._check_assumptions()
        return result

    def with_value(self, x: Var, value: Term) -> "Formula":
        """Also where other constants were set to formulas in x. Nothing is checked."""
        values = {c: folding.fold(folding.put(t, {x: value})) for c, t in self.values.items()}
        return replace(self, values=values | ({x: value} if x in self.constants.values() else {}))

    def _check_assumptions(self) -> None:
        evaluate = Numbers()
        stated_first = sorted(self.statement.assumptions, key=lambda a: a.implicit)
        for whole in dict.fromkeys([*(a.term for a in stated_first), *self.assumptions]):
            for part in conjuncts(whole):
                closed = folding.put(part, self.values)
                truth = Truth.TRUE if closed.free else evaluate.truth(closed, {})
                if truth is not Truth.TRUE:
                    verb = "does not hold" if truth is Truth.FALSE else "could not be confirmed"
                    where = self.describe(part.free) or self.describe()
                    raise BrokenAssumptionError(
                        f"`{self.name}` assumes `{show(whole)}`, which {verb} at {where}"
                    )


def read_formula(name: str, statement: Statement) -> Formula:
    taken = [x.name for x in statement.variables] + [a.name for a in statement.abbreviations]
    inequality = read_inequality(statement.claim, taken)
    if inequality is None:
        message = f"`{name}` gives no bound: it does not end in an inequality between numbers"
        raise InputError(message, statement.place)
    return Formula(name, statement, inequality)


def function_name(application: Term) -> str:
    head = application.args[0].head if application.symbol is s.INDEX else application.head
    return head.name if isinstance(head, Var) else head.symbol.name if head.symbol else "fun"


def _integer(term: Term) -> Term | None:
    if term.free or isinstance(term, Num):
        return folding.as_integer(term)
    low, high = Numbers().enclose(term, {})
    return num(low, INT) if low == high and low.denominator == 1 else None


def read_value(value: object, flag: str, scope: Scope) -> Term:
    """A real term, from text or a number. A float stands for the decimal that it prints as."""
    if isinstance(value, numbers.Rational) and not isinstance(value, bool):
        return num(Fraction(int(value.numerator), int(value.denominator)))
    is_sympy = type(value).__module__.startswith("sympy")
    if isinstance(value, bool) or not (is_sympy or isinstance(value, str | numbers.Real | Decimal)):
        raise InputError(f"{flag}: expected a number or a formula, not {type(value).__name__}")
    if str(value).lstrip("+-").lower() in NOT_FINITE:
        raise InputError(f"{flag}: `{value}` is not a finite number")
    try:
        term = folding.fold(scope.term(parse_expression(str(value), flag), REAL))
        if not term.free and not isinstance(term, Num):
            Numbers().enclose(term, {})
    except InputError as error:
        raise InputError(f"{flag}: cannot read `{str(value)[:60]}`: {error.message}") from None
    except (Undefined, Unknown) as error:
        raise InputError(f"{flag}: `{str(value)[:60]}` has no value: {error}") from None
    return term
