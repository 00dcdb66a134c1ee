"""`--bound`: a proved theorem, applied to one sample.

The theorem at delta - alpha and Monte Carlo's upper bound at alpha fail with probability at most
delta between them.
"""

from collections.abc import Mapping
from fractions import Fraction

import numpy as np

from symbound.api.derive.subject import Subject
from symbound.api.rademacher.report import SampleBound
from symbound.bounds.applying.sample_theorem import COMPLEXITY, SampleTheorem, read_sample_theorem
from symbound.checker.driver import Checker
from symbound.estimate.montecarlo import Estimate
from symbound.estimate.vector_sets import CUTS
from symbound.numeric.arrays import row_blocks
from symbound.numeric.formats import UP, float_above, float_below, rounded, short_exact
from symbound.readers.settings import read_settings
from symbound.readers.tables.matrix import Matrix
from symbound.support.errors import InputError
from symbound.support.status import ESTABLISHED
from symbound.syntax.printer import show

_MONTE_CARLO_SHARE = Fraction(1, 20)


class Guarantee:
    """A theorem that fits the data. That is checked here, before anything is drawn."""

    def __init__(
        self, target: str, settings: Mapping[str, object], table: Matrix, family: str | None, m: int
    ) -> None:
        if family is not None and family not in CUTS:
            raise InputError(
                f"--bound needs losses, and the {family} ball has only predictions: bound the"
                " losses' complexity by contraction, and give that to `derive --set Rhat=...`"
            )
        checker = Checker()
        entries = [
            e for _, own in checker.loader.resolve(target) for e in own if e.kind != "define"
        ]
        if len(entries) != 1:
            raise InputError("--bound takes the name of a theorem, or a file that holds just one")
        self._subject, self._table, self._family = Subject(checker, entries[0]), table, family
        definition = checker.loader.library().find(COMPLEXITY)
        assert definition is not None
        theorem = read_sample_theorem(self._subject.formula, definition.symbol)
        self._given = theorem.given(read_settings(settings, last_wins=True), m)
        self._fit(self._given)
        if (status := self._subject.verdict.status) not in ESTABLISHED:
            name = entries[0].name
            raise InputError(f"`{name}` gives no guarantee: `symbound check` says {status}")

    @property
    def notes(self) -> list[str]:
        notes = ["the bound holds only if the class was fixed before the sample was seen"]
        notes += filter(None, [self._note])
        if self._subject.verdict.mark:
            notes.append("the theorem is shown only for finitely supported distributions")
        return notes

    def _fit(self, theorem: SampleTheorem) -> None:
        """Check the range of the losses, and find what share of R their complexity is."""
        table, limits = self._table, theorem.loss_limits()
        self._scale, self._note = Fraction(1), ""
        if self._family is None:
            for limit in limits:
                if outside := limit.first_outside(table):
                    value = short_exact(table.entry(*outside))
                    raise table.refuse(*outside, f"is {value}, but {limit.description}")
            if table.values.min() == -1 and all(
                (np.abs(table.values[rows]) == 1).all() for rows in row_blocks(*table.values.shape)
            ):
                self._note = (
                    "the entries are taken as losses; if they are predictions, their 0-1 losses"
                    " have half this complexity"
                )
        elif not (broken := [x for x in limits if not (x.allows(0) and x.allows(1))]):
            # The 0-1 losses are (1 - y h(x)) / 2. Whatever y is, their R is half that of the h.
            self._scale = Fraction(1, 2)
            self._note = f"the bound is for the 0-1 losses of {self._family}, whose Rhat is R / 2"
        elif all(x.allows(-1) and x.allows(1) for x in limits):
            self._note = f"the bound is for the predictions of {self._family}, whose Rhat is R"
        else:
            raise InputError(f"0-1 losses are 0 or 1, but {broken[0].description}")

    def apply(self, found: Estimate) -> SampleBound:
        theorem, risk, high = self._given, Fraction(0), found.high
        least_delta, delta = theorem.enclose(theorem.delta)
        if found.high_at:
            # Monte Carlo's share is rounded down, and the theorem's stays an exact term.
            risk = least_delta * _MONTE_CARLO_SHARE
            high = found.high_at(float_below(risk))
            theorem = theorem.with_share_of_delta(1 - _MONTE_CARLO_SHARE)
            if theorem.loss_limits() != self._given.loss_limits():
                self._fit(theorem)
        # Ten digits, so that the formula does not spell out a double's fifty.
        upper = Fraction(rounded(high, 10, UP)) if found.fraction is None else found.fraction
        formula = theorem.at(self._scale * upper)
        self._subject.refuse_contradiction(formula)
        if (value := formula.value()) is None:
            raise InputError(f"`{formula.name}` gives no number, only {show(formula.term)}")
        return SampleBound(
            name=formula.name,
            claim=theorem.text(formula.inequality.left),
            formula=show(formula.term),
            value=float_above(value),
            complexity=float_above(self._scale * upper),
            delta=float(delta),
            delta_monte_carlo=float(risk),
            conditions=theorem.conditions,
            cites=self._subject.verdict.cites,
            scope=theorem.scope,
        )
