"""Bounds drawn against one constant."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from symbound.render.plots.figure import format_of, new_figure, picture
from symbound.support.outputs import write_output


@dataclass(frozen=True)
class Line:
    name: str
    values: Sequence[float | None]
    is_vacuous: Sequence[bool]


def draw(
    path: Path,
    constant: str,
    points: Sequence[float],
    lines: Sequence[Line],
    crossings: Sequence[tuple[float, float | None]],
    *,
    log_x: bool,
) -> None:
    """A bound is dotted where it is vacuous, and a ring marks each crossing."""
    format, figure = format_of(path), new_figure(6.4, 4.2)
    axes, handles = figure.subplots(), []
    for line in lines:
        values = [math.nan if value is None else value for value in line.values]
        useful = [math.nan if weak else y for y, weak in zip(values, line.is_vacuous, strict=True)]
        handles += axes.plot(points, useful)
        axes.plot(points, values, linestyle=":", color=handles[-1].get_color())
    for x, y in crossings:
        axes.plot([x], [y or 0.0], "o", color="black", fillstyle="none")
    is_positive = all(value is None or value > 0 for line in lines for value in line.values)
    has_values = any(value is not None for line in lines for value in line.values)
    if log_x:
        axes.set(xscale="log", yscale="log" if is_positive and has_values else "linear")
    any_vacuous = any(any(line.is_vacuous) for line in lines)
    axes.set(xlabel=constant, ylabel="bound (dotted where vacuous)" if any_vacuous else "bound")
    axes.grid(alpha=0.3)
    axes.legend(handles, [line.name for line in lines])
    write_output(path, picture(figure, format))
