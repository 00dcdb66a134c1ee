"""`--bound`: a proved theorem, applied to one sample.

The theorem at delta - alpha and Monte Carlo's upper bound at alpha fail with probability at most
delta between them. The formula and its value come from `derive`.
"""

import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

import numpy as np

from symbound.api.check import check
from symbound.api.rademacher.report import SampleBound
from symbound.bounds.applying.sample_theorem import (
    LossCondition,
    grows_with,
    limits,
    rational,
    read_shape,
)
from symbound.checker.verdicts import ESTABLISHED
from symbound.estimate.montecarlo import Estimate
from symbound.estimate.vector_sets import CUTS
from symbound.kernel.sorts import INT, REAL
from symbound.kernel.terms import Term
from symbound.numeric.arrays import row_blocks
from symbound.numeric.formats import float_above, float_below
from symbound.readers.tables.matrix import Matrix
from symbound.support.errors import InputError
from symbound.syntax.elaboration.scope import Scope
from symbound.syntax.modules import Entry, Loader
from symbound.syntax.parsing.lexer import fold_name
from symbound.syntax.parsing.parser import parse_expression
from symbound.syntax.printer import show

_COMPLEXITY = "Rhat"
_MONTE_CARLO_SHARE = Fraction(1, 20)
_HUGE = Fraction(10**300)
_COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "<=": operator.le,
    "<": operator.lt,
    ">=": operator.ge,
    ">": operator.gt,
}


class Guarantee:
    """Checks that the theorem fits the data before anything is drawn."""

    def __init__(
        self, target: str, settings: Mapping[str, Any], table: Matrix, family: str | None, m: int
    ) -> None:
        if family is not None and family not in CUTS:
            raise InputError(
                f"--bound needs losses, and the {family} ball has only predictions: bound the"
                " losses' complexity by contraction, and give that to `derive --set Rhat=...`"
            )
        loader = Loader()
        self._target, self._entry = target, _only_entry(loader, target)
        definition = loader.library().find(_COMPLEXITY)
        assert definition is not None
        statement = self._entry.statement
        shape = self._shape = read_shape(self._entry.name, statement, definition.symbol)

        self._settings = {fold_name(str(key)): value for key, value in settings.items()}
        if _COMPLEXITY in self._settings:
            raise InputError(f"{_COMPLEXITY} is computed from the data, so it cannot be set")
        self._settings.setdefault(shape.m.name, m)
        known = {key: _rational_setting(key, value) for key, value in self._settings.items()}
        self._values = {key: value for key, value in known.items() if value is not None}
        if self._values.get(shape.m.name) != m:
            raise InputError(f"{shape.m.name} is the number of examples, which is {m:,} here")
        for variable in statement.variables:
            needed = variable in shape.right.free - shape.complexity.free or variable is shape.delta
            if needed and variable.sort in (INT, REAL) and variable.name not in self._settings:
                raise InputError(f"`{self._entry.name}` needs --set {variable.name}=...")
        self._delta = self._number(shape.delta)
        if not 1 / _HUGE <= self._delta < 1:
            raise InputError(f"{shape.delta.name} must lie between 1e-300 and 1")

        assumed = limits(statement, shape.complexity.args[1])
        if not assumed:
            raise InputError(
                f"`{self._entry.name}` assumes no range for {show(shape.complexity.args[1])}"
                " that the data could be checked against"
            )
        self._table, self._family, self._assumed = table, family, assumed
        self._check_ranges()
        self._check_proof()

    @property
    def notes(self) -> list[str]:
        notes = ["the bound holds only if the class was fixed before the sample was seen"]
        notes += self._range_notes
        if self._finite_support:
            notes.append("the theorem speaks of finitely supported distributions")
        return notes

    def _check_ranges(self) -> None:
        self._range_notes: list[str] = []
        self._scale = Fraction(1)
        if self._family is None:
            self._check_matrix(self._table, self._assumed)
        else:
            self._choose_class(self._family, self._assumed)

    def _check_proof(self) -> None:
        [verdict] = (r for r in check(self._target).results if r.name == self._entry.name)
        if verdict.status not in ESTABLISHED:
            raise InputError(
                f"`{verdict.name}` gives no guarantee: `symbound check` says {verdict.status}"
            )
        self._finite_support = verdict.finite_support

    def _number(self, term: Term) -> Fraction:
        value = rational(term, self._values)
        if value is None:
            unset = sorted(v.name for v in term.free if v.name not in self._settings)
            if unset:
                raise InputError(f"`{self._entry.name}` needs --set {unset[0]}=...")
            raise InputError(f"{show(term)} must be a plain number, such as 0.05 or 1/20")
        return value

    def _allows(self, limit: LossCondition, value: Fraction) -> bool:
        numbers = [self._number(term) for term in limit.terms]
        if limit.relation == "in":
            return value in numbers
        return bool(_COMPARISONS[limit.relation](value, numbers[0]))

    def _describe(self, limit: LossCondition) -> str:
        numbers = ", ".join(_short(self._number(term)) for term in limit.terms)
        allowed = f"{{{numbers}}}" if limit.relation == "in" else numbers
        return f"`{self._entry.name}` needs every loss {limit.relation} {allowed}"

    def _check_matrix(self, table: Matrix, assumed: list[LossCondition]) -> None:
        for limit in assumed:
            if outside := self._first_outside(table, limit):
                value = _short(table.entry(*outside))
                raise table.refuse(*outside, f"is {value}, but {self._describe(limit)}")
        if table.values.min() == -1 and all(
            (np.abs(table.values[rows]) == 1).all() for rows in row_blocks(*table.values.shape)
        ):
            self._range_notes.append(
                "the entries are taken as losses; if they are predictions, their 0-1 losses have"
                " half this complexity"
            )

    def _first_outside(self, table: Matrix, limit: LossCondition) -> tuple[int, int] | None:
        """Rounding keeps order, so only a double that equals a limit's needs its exact entry."""
        numbers = [self._number(term) for term in limit.terms]
        doubles = [float(max(-_HUGE, min(number, _HUGE))) for number in numbers]
        decided = table.exact is None and doubles == numbers
        for rows in row_blocks(*table.values.shape):
            block = table.values[rows].astype(np.float64)
            close = np.isin(block, doubles)
            inside = (
                close if limit.relation == "in" else _COMPARISONS[limit.relation](block, *doubles)
            )
            verdicts: dict[Fraction, bool] = {}
            for i, j in np.argwhere(~inside if decided else ~inside | close).tolist():
                entry = table.entry(rows.start + i, j)
                if entry not in verdicts:
                    verdicts[entry] = self._allows(limit, entry)
                if not verdicts[entry]:
                    return rows.start + i, j
        return None

    def _choose_class(self, family: str, assumed: list[LossCondition]) -> None:
        """The 0-1 losses are (1 - y h(x)) / 2. Whatever y is, their R is half that of the h."""

        def broken(*values: int) -> list[LossCondition]:
            return [x for x in assumed if not all(self._allows(x, Fraction(v)) for v in values)]

        if not broken(0, 1):
            self._scale = Fraction(1, 2)
            self._range_notes.append(
                f"the bound is for the 0-1 losses of {family}, whose Rhat is R / 2"
            )
        elif not broken(-1, 1):
            self._range_notes.append(
                f"the bound is for the predictions of {family}, whose Rhat is R"
            )
        else:
            raise InputError(f"0-1 losses are 0 or 1, but {self._describe(broken(0, 1)[0])}")

    def apply(self, found: Estimate) -> SampleBound:
        from symbound.api.derive import derive
        from symbound.numeric.formats import decimal_above

        shape = self._shape
        risk = self._delta * _MONTE_CARLO_SHARE if found.high_at else Fraction(0)
        high = found.high_at(float_below(risk)) if found.high_at else found.high
        values = self._values = {**self._values, shape.delta.name: self._delta - risk}
        if risk and any(shape.delta in t.free for limit in self._assumed for t in limit.terms):
            self._check_ranges()
        # Ten digits, so that the formula does not spell out a double's fifty.
        rounded = Fraction(decimal_above(Fraction(high), 10))
        complexity = self._scale * (rounded if found.fraction is None else found.fraction)
        if not grows_with(shape.right, shape.complexity, values):
            raise InputError(
                f"cannot tell that {show(shape.right)} grows with {_COMPLEXITY}, so an upper bound"
                " cannot stand in for it"
            )
        exact = {key: str(value) for key, value in {**values, _COMPLEXITY: complexity}.items()}
        derived = derive(self._target, set={**self._settings, **exact})
        if derived.value is None or derived.formula is None:
            raise InputError(f"`{self._entry.name}` gives no number: {derived}")
        return SampleBound(
            name=self._entry.name,
            claim=show(shape.left),
            formula=derived.formula,
            value=derived.value,
            complexity=float_above(complexity),
            delta=float(self._delta),
            delta_monte_carlo=float(risk),
            conditions=tuple(derived.conditions),
            cites=tuple(derived.cites),
            scope=shape.scope,
        )


def _only_entry(loader: Loader, target: str) -> Entry:
    entries = [e for _, some in loader.resolve(target) for e in some if e.kind != "define"]
    if len(entries) != 1:
        raise InputError("--bound takes the name of a theorem, or a file that holds just one")
    return entries[0]


def _rational_setting(key: str, value: Any) -> Fraction | None:
    if isinstance(value, Fraction):
        return value
    return rational(Scope().term(parse_expression(str(value), f"--set {key}")), {})


def _short(value: Fraction) -> str:
    """As a short decimal if that is exact, so that a near miss never looks like a hit."""
    if abs(value) < _HUGE and Fraction(text := f"{float(value):.15g}") == value:
        return text
    return str(value)[:80]
