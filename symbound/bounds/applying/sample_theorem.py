"""A theorem that can be applied to a sample, and the range that it needs the losses to lie in.

It must have the shape `whp(1 - delta)[S ~ D^m] ... t <= u`, where u grows with one term
`Rhat(m, F, S)`.
"""

import operator
from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise
from typing import Any

import numpy as np

from symbound.bounds.applying.assumed_limits import AssumedLimit, AssumedLimits
from symbound.bounds.enclosures import Numbers
from symbound.bounds.formula import Formula
from symbound.kernel import symbols as s
from symbound.kernel.terms import Symbol, Term, Var, fresh, num, subterms
from symbound.numeric.arrays import row_blocks
from symbound.numeric.formats import short_exact
from symbound.numeric.ranges import Ranges, grows_with
from symbound.numeric.truth import Undefined, Unknown
from symbound.readers.tables.matrix import Matrix
from symbound.support.errors import InputError
from symbound.syntax.printer import show
from symbound.terms import folding
from symbound.terms.shapes import ONE, ZERO, is_call, is_defined, unfolded

COMPLEXITY = "Rhat"

_HUGE = Fraction(10**300)
_COMPARISONS = {"<=": operator.le, "<": operator.lt, ">=": operator.ge, ">": operator.gt}


@dataclass(frozen=True)
class LossLimit:
    """A limit on every loss, in numbers. An irrational one is rounded towards the losses."""

    relation: str
    numbers: list[Fraction]
    description: str

    def allows(self, loss: Fraction | int) -> bool:
        if self.relation == "in":
            return loss in self.numbers
        return bool(_COMPARISONS[self.relation](loss, *self.numbers))

    def first_outside(self, table: Matrix) -> tuple[int, int] | None:
        """The row and column of the first entry that it does not allow."""
        # Rounding keeps order, so only a double that equals a limit's needs its exact entry.
        doubles = [float(max(-_HUGE, min(number, _HUGE))) for number in self.numbers]
        decided = table.exact is None and doubles == self.numbers
        compare: Any = _COMPARISONS.get(self.relation)
        for rows in row_blocks(*table.values.shape):
            block = table.values[rows].astype(np.float64)
            close = np.isin(block, doubles)
            inside = compare(block, *doubles) if compare else close
            verdicts: dict[Fraction, bool] = {}
            for i, j in np.argwhere(~inside if decided else ~inside | close).tolist():
                entry = table.entry(rows.start + i, j)
                if entry not in verdicts:
                    verdicts[entry] = self.allows(entry)
                if not verdicts[entry]:
                    return rows.start + i, j
        return None


@dataclass(frozen=True)
class SampleTheorem:
    formula: Formula
    m: Var
    delta: Var
    complexity: Term  # Rhat(m, F, S)

    @property
    def scope(self) -> tuple[str, ...]:
        """The quantifiers and premises between the `whp` and the inequality, in words."""
        inequality, words = self.formula.inequality, []
        for before, item in pairwise([None, *inequality.scope[1:]]):
            if item and item in inequality.binders:
                words.append(f"for every {show(item)}")
            elif item and item.symbol is s.IN and item.args[0] is before:
                words[-1] = f"for every {self.text(item)}"
            elif item:
                words.append(f"if {self.text(item)}")
        return tuple(words)

    @property
    def conditions(self) -> tuple[str, ...]:
        """The assumptions as written, but with the delta that was used in those left to meet."""
        stated = (a.term for a in self.formula.statement.assumptions if not a.implicit)
        return tuple(show(t) if folding.is_numerical(t) else self.text(t) for t in stated)

    def text(self, term: Term) -> str:
        """A part of the theorem. Its delta is written out, as it may be less than the user's."""
        if self.delta not in term.free:
            return show(term)
        return show(folding.put(term, {self.delta: self.formula.at(self.delta)}))

    def given(self, settings: Mapping[str, object], examples: int) -> "SampleTheorem":
        """The theorem with values for all of its constants but the complexity."""
        if COMPLEXITY in settings:
            raise InputError(f"{COMPLEXITY} is computed from the data, so it cannot be set")
        result = replace(self, formula=self.formula.given({self.m.name: examples, **settings}))
        if result.formula.values[self.m] is not num(examples, self.m.sort):
            raise InputError(f"{self.m.name} is the number of examples, which is {examples:,} here")
        for name in (name for name in result.formula.unset if name != COMPLEXITY):
            raise InputError(f"`{self.formula.name}` needs --set {name}=...")
        low, high = result.enclose(self.delta)
        if not (low >= 1 / _HUGE and high < 1):
            raise InputError(f"{self.delta.name} must lie between 1e-300 and 1")
        return result

    def with_share_of_delta(self, share: Fraction) -> "SampleTheorem":
        delta = self.formula.at(s.MUL(num(share), self.delta))
        return replace(self, formula=self.formula.with_value(self.delta, delta))

    def enclose(self, term: Term) -> tuple[Fraction, Fraction]:
        """A lower and an upper bound on a term in the constants."""
        closed = self.formula.at(term)
        for name in sorted(x.name for x in closed.free):
            raise InputError(f"`{self.formula.name}` needs --set {name}=...")
        try:
            return Numbers().enclose(closed, {})
        except (Undefined, Unknown) as error:
            raise InputError(f"`{show(closed)}` has no value: {error}") from None

    def loss_limits(self) -> list[LossLimit]:
        """What the assumptions say of f(z), for every f in the class and every z."""
        statement, family = self.formula.statement, self.complexity.args[1]
        z, f = fresh("z", family.sort.args[0].args[0]), fresh("f", family.sort.args[0])
        readings = [(f(z), s.IN(f, family))]
        if (image := _without_definitions(family)).symbol is s.IMAGE:
            source, function = image.args
            h = fresh("h", source.sort.args[0])
            readings.append((function(h, z), s.IN(h, source)))
        assumed, constants = AssumedLimits(self.formula.assumptions), {*statement.variables}
        found = [each for loss, guard in readings for each in assumed.of(loss, [guard], constants)]
        if _without_definitions(readings[-1][0]).symbol is s.IND:
            found.append(AssumedLimit("in", (ZERO, ONE)))
        if not found:
            raise InputError(
                f"`{self.formula.name}` assumes no range for {show(family)}"
                " that the data could be checked against"
            )
        return [self._in_numbers(*limit) for limit in found]

    def _in_numbers(self, relation: str, terms: tuple[Term, ...]) -> LossLimit:
        ends = list(map(self.enclose, terms))
        numbers = [low if "<" in relation else high for low, high in ends]
        text = ", ".join(
            short_exact(low) if low == high else show(self.formula.at(term))
            for term, (low, high) in zip(terms, ends, strict=True)
        )
        if relation == "in":
            numbers, text = [low for low, high in ends if low == high], f"{{{text}}}"
        name = self.formula.name
        return LossLimit(relation, numbers, f"`{name}` needs every loss {relation} {text}")

    def at(self, complexity: Fraction) -> Formula:
        """The formula with an upper bound in place of the complexity."""
        x, ranges = fresh(COMPLEXITY, self.complexity.sort), Ranges()
        formula = self.formula.varying(self.complexity, x)
        if not grows_with(formula.term, x, lambda c: ranges.shows(c) or Numbers().holds(c, {})):
            raise InputError(
                f"cannot tell that {show(formula.inequality.right)} grows with {COMPLEXITY}, so an"
                " upper bound cannot stand in for it"
            )
        return formula.with_value(x, num(complexity)).checked()


def read_sample_theorem(formula: Formula, rhat: Symbol) -> SampleTheorem:
    unfit, inequality = f"`{formula.name}` cannot be applied to a sample", formula.inequality
    sample = inequality.scope[0] if [*inequality.draws] == [*inequality.scope[:1]] != [] else None
    level = inequality.draws[sample][0] if sample else ZERO
    delta = level.args[1] if level.symbol is s.SUB else None
    if not (isinstance(delta, Var) and folding.fold(level.args[0]) is ONE):
        raise InputError(f"{unfit}: it is not of the form whp(1 - delta)[S ~ D^m] ...")
    found = [t for t in subterms(inequality.right) if is_call(t, rhat)]
    if len(found) != 1 or found[0].loose or found[0].args[2] is not sample:
        bound = show(inequality.right)
        raise InputError(f"{unfit}: its bound, {bound}, needs one term Rhat(m, F, S)")
    m, family, _ = found[0].args
    if not isinstance(m, Var) or not {m, *family.free} <= {*formula.statement.variables} - {delta}:
        raise InputError(f"{unfit}: in {show(found[0])}, m and the class must be fixed beforehand")
    return SampleTheorem(formula, m, delta, found[0])


def _without_definitions(term: Term) -> Term:
    return _without_definitions(unfolded(term)) if is_defined(term) else term
