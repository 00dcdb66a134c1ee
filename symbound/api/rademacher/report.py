"""What `symbound.rademacher` returns."""

import html
import math
import re
from dataclasses import asdict, dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

from symbound.numeric.formats import DOWN, UP, significant


@dataclass(frozen=True)
class SampleBound:
    """A theorem's bound for one sample. It fails with probability at most `delta`, in all."""

    name: str
    claim: str
    formula: str
    value: float
    complexity: float  # the upper bound on Rhat that went into the formula
    delta: float
    delta_monte_carlo: float  # the part of `delta` that the formula did not get
    conditions: tuple[str, ...]
    cites: tuple[str, ...]
    scope: tuple[str, ...] = ()  # for which hypotheses, and on what premises, `claim` is bounded


@dataclass(frozen=True)
class Complexity:
    """R lies from `low` to `high`: surely if `exact`, else with probability `confidence`."""

    estimate: float
    stderr: float
    low: float
    high: float
    confidence: float
    exact: bool
    draws: int
    m: int
    subject: str
    fraction: Fraction | None = None
    massart: float | None = None
    training_error: float | None = None
    bound: SampleBound | None = None
    skipped: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    def to_json(self) -> dict[str, Any]:
        fields = asdict(self)
        fields["fraction"] = None if self.fraction is None else str(self.fraction)
        fields["high"] = self.high if math.isfinite(self.high) else None
        if self.bound:
            fields["bound"] = _with_lists(fields["bound"])
        return _with_lists(fields)

    def __str__(self) -> str:
        return "\n".join(f"{label:<10}{text}" for label, text in self._lines())

    def _repr_markdown_(self) -> str:
        rows = (f"| {label} | {_as_markdown(text)} |" for label, text in self._lines())
        return "\n".join(["| | Rademacher complexity |", "|---|---|", *rows])

    def _lines(self) -> list[tuple[str, str]]:
        lines = [("read", self.subject)]
        if self.skipped:
            lines.append(("skipped", "; ".join(self.skipped)))
        lines += self._estimate_lines()
        if self.massart is not None:
            lines.append(("Massart", f"R <= {significant(self.massart, 4, UP)}"))
        if self.training_error is not None:
            lines.append(("best fit", f"training error {significant(self.training_error, 4)}"))
        if self.bound:
            lines += _bound_lines(self.bound)
        return lines + [("note", note) for note in self.notes]

    def _estimate_lines(self) -> list[tuple[str, str]]:
        if self.exact:
            ratio = str(self.fraction)
            shown = f"{ratio} = " if "/" in ratio and len(ratio) <= 60 else ""
            known = self.fraction is not None or self.high - self.low <= 1e-9 * self.estimate
            if known or self.high - self.low <= 1e-6 * self.estimate:
                return [("R", f"{shown}{significant(self.estimate, 9 if known else 6)} (exact)")]
            ends = f"{significant(self.low, 6, DOWN)} to {significant(self.high, 6, UP)}"
            return [
                ("R", f"{significant(self.estimate, 6)} (exact but for rounding)"),
                ("interval", ends),
            ]
        gap = self.estimate - self.low
        digits = min(12, 2 + math.ceil(math.log10(self.estimate / gap))) if gap > 0 else 3
        digits = max(digits, 3)
        value, low = significant(self.estimate, digits), significant(self.low, digits, DOWN)
        effort = f"standard error {significant(self.stderr, 2)}, {self.draws:,} draws"
        level = f"with {(100 * Decimal(repr(self.confidence))).normalize():f}% confidence"
        if math.isinf(self.high):
            return [("R", f"{value} or more ({effort})"), ("interval", f"R >= {low} {level}")]
        high = significant(self.high, digits, UP)
        return [("R", f"{value} ({effort})"), ("interval", f"{low} to {high} {level}")]


def _bound_lines(bound: SampleBound) -> list[tuple[str, str]]:
    chance = f"except with probability {significant(bound.delta, 10)}"
    if bound.delta_monte_carlo:
        chance += f", of which {significant(bound.delta_monte_carlo, 10)} is for Monte Carlo"
    return [
        ("bound", f"{significant(bound.value, 4, UP)} by {bound.name}, {chance}"),
        ("on", ", ".join([bound.claim, *bound.scope])),
        ("formula", bound.formula),
        ("with", f"Rhat <= {significant(bound.complexity, 4, UP)}"),
        *([("assuming", ", ".join(bound.conditions))] if bound.conditions else []),
        *([("citing", ", ".join(bound.cites))] if bound.cites else []),
    ]


def _with_lists(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: list(v) if isinstance(v, tuple) else v for key, v in fields.items()}


def _as_markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]|$]", lambda mark: f"&#{ord(mark[0])};", html.escape(text))
