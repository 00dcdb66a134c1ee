"""The left side of a claim against its bound, one point for each informative model."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from symbound.render.plots.figure import format_of, new_figure, picture
from symbound.support.errors import InputError, Place
from symbound.support.outputs import write_output

MOST_PANELS = 36
_SMALLEST_RATE = 1e-12


@dataclass(frozen=True)
class Panel:
    name: str
    status: str
    points: Sequence[tuple[float, float]]  # the left side, and the bound
    is_chance: bool


def check_destination(path: Path) -> None:
    """Refuse a path that cannot be written, or a missing matplotlib, before the search starts."""
    format_of(path)
    if not path.parent.is_dir() or path.is_dir():
        cause = "it is a folder" if path.is_dir() else "its folder does not exist"
        raise InputError(f"cannot write this file: {cause}", Place(str(path)))
    new_figure(1, 1)


def _fill(axes: Any, panel: Panel) -> None:
    axes.set_title(f"{panel.name}: {panel.status}", fontsize=10, parse_math=False)
    axes.set_xlabel("failure rate allowed" if panel.is_chance else "bound")
    axes.set_ylabel("failure rate" if panel.is_chance else "left side")
    points = [point for point in panel.points if all(abs(x) < 1e100 for x in point)]
    if not points:
        axes.text(0.5, 0.5, "no numbers to compare", ha="center", transform=axes.transAxes)
        return
    if panel.is_chance:
        points = [(max(left, _SMALLEST_RATE), max(right, _SMALLEST_RATE)) for left, right in points]
        axes.set_ylabel(f"failure rate (at least {_SMALLEST_RATE:g} is drawn)")
    values = [x for point in points for x in point]
    sizes = sorted(abs(x) for x in values if x)
    if panel.is_chance:
        axes.set(xscale="log", yscale="log")
    elif sizes and sizes[-1] > 1000 * sizes[len(sizes) // 10]:
        linear = 10 ** math.floor(math.log10(max(sizes[len(sizes) // 10], 1e-12)))
        for scale in (axes.set_xscale, axes.set_yscale):
            scale("symlog", linthresh=linear)
    lefts, rights = zip(*points, strict=True)
    ends = [min(rights), max(rights)]
    axes.plot(ends, ends, color="tab:red", linewidth=1, label="equality")
    axes.scatter(rights, lefts, s=8, alpha=0.5, linewidths=0, label="models")
    axes.legend(fontsize=8, loc="upper left")


def draw(panels: Sequence[Panel], path: Path) -> None:
    shown = panels[:MOST_PANELS]
    columns = math.ceil(math.sqrt(len(shown)))
    rows = math.ceil(len(shown) / columns)
    figure = new_figure(4.8 * columns, 4 * rows)
    if len(shown) < len(panels):
        figure.suptitle(f"the first {len(shown)} of {len(panels)} results")
    for position, panel in enumerate(shown, 1):
        _fill(figure.add_subplot(rows, columns, position), panel)
    write_output(path, picture(figure, format_of(path), dpi=120))
