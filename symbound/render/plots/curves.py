"""Definitions of one variable, drawn as curves."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from symbound.kernel.sorts import INT, REAL
from symbound.models.sampling.probes import SamplingEvaluator
from symbound.numeric.truth import Undefined, Unknown
from symbound.render.plots.figure import new_figure, picture
from symbound.syntax.modules import Entry

_STYLES = ("-", "--", "-.", ":")  # so that the curves differ in black and white too


@dataclass(frozen=True)
class Curve:
    """`y` is None where the function is undefined, or its value could not be found."""

    name: str
    label: str
    y: list[float | None]


def is_drawable(entry: Entry) -> bool:
    if entry.kind != "define" or [x.sort for x in entry.params] != [REAL]:
        return False
    return entry.symbol(*entry.params).sort in (REAL, INT)


def values(entry: Entry, points: Sequence[Fraction]) -> list[float | None]:
    evaluator, term = SamplingEvaluator(work=20_000), entry.symbol(*entry.params)

    def at(x: Fraction) -> float | None:
        try:
            value: Any = evaluator.value(term, {entry.params[0]: x})
            is_sharp = not hasattr(value, "rad") or value.rad() <= 1e-6 * (1 + abs(value.mid()))
            return float(value) if is_sharp and math.isfinite(float(value)) else None
        except (Undefined, Unknown, OverflowError):
            return None

    return [at(x) for x in points]


def drawing(
    x: Sequence[float], curves: Sequence[Curve], variable: str, top: float | None, format: str
) -> bytes:
    figure = new_figure(5.5, 3.8)
    axes = figure.subplots()
    lines = []
    for number, curve in enumerate(curves):
        y = [math.nan if each is None else each for each in curve.y]
        lines += axes.plot(x, y, linestyle=_STYLES[number % len(_STYLES)], linewidth=1.8)
    axes.set_xlim(x[0], x[-1])
    if top is not None:
        axes.set_ylim(-0.03 * top, top)
    axes.set_xlabel(variable, style="italic", parse_math=False)
    axes.grid(alpha=0.25)
    for text in axes.legend(lines, [curve.label for curve in curves]).get_texts():
        text.set_parse_math(False)
    return picture(figure, format)
