"""`symbound.plot`: definitions of one variable, drawn from their text."""

import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

from symbound.numeric.formats import significant
from symbound.render.plots.curves import Curve, drawing, is_drawable, values
from symbound.render.plots.figure import FORMATS
from symbound.support.errors import InputError, Place
from symbound.support.outputs import write_output
from symbound.support.process import exclusive
from symbound.syntax.modules import Entry, Loader

Target = str | os.PathLike[str]

_DEFAULT_FIGURE = "Figure 12.1"
_DEFAULT_TOP = 4.0  # as in the lecture
_INTERVALS = 400
_MOST_CURVES = 20
_FARTHEST = 1e100


@dataclass(frozen=True, repr=False)
class Plot:
    """The curves that were drawn. Each has a value, or None, for every `x`."""

    x: list[float]
    curves: list[Curve]
    output: str | None
    _variable: str
    _top: float | None

    def to_json(self) -> dict[str, Any]:
        return {"output": self.output, "x": self.x, "curves": [asdict(c) for c in self.curves]}

    def __repr__(self) -> str:
        names = ", ".join(curve.name for curve in self.curves)
        drawn = f"{names}, from {significant(self.x[0])} to {significant(self.x[-1])}"
        lines = [f"wrote {self.output}: {drawn}" if self.output else drawn]
        lines += [
            f"{curve.name} has no value at {curve.y.count(None)} of the {len(self.x)} points"
            for curve in self.curves
            if None in curve.y
        ]
        return "\n".join(lines)

    def _image(self, format: str) -> bytes:
        return drawing(self.x, self.curves, self._variable, self._top, format)

    @exclusive()
    def _repr_png_(self) -> bytes:
        return self._image("png")


@exclusive()
def plot(*targets: Target, output: Target | None = None, low: float = -2, high: float = 2) -> Plot:
    """Draw library definitions by name, or those of a file or of `.sb` text, on [low, high].

    With no target, draw the losses of Figure 12.1. `output` ends in .png, .pdf or .svg.

    >>> plot("define cube(t: real) := t^3").curves[0].y[0]
    -8.0
    """
    format = Path(output).suffix.lower()[1:] if output is not None else ""
    if output is not None and format not in FORMATS:
        raise InputError("the name of a plot must end in .png, .pdf or .svg", Place(str(output)))
    if not -_FARTHEST <= low < high <= _FARTHEST:
        raise InputError(f"`low` must be less than `high`, and both within ±{_FARTHEST:g}")
    loader = Loader()
    entries = list(dict.fromkeys(e for target in targets for e in _definitions(loader, target)))
    entries = entries or _of_figure(loader.library().visible())
    if len(entries) > _MOST_CURVES:
        raise InputError(f"one plot holds at most {_MOST_CURVES} curves, not {len(entries)}")
    start, end = Fraction(str(low)), Fraction(str(high))
    points = [start + (end - start) * n / _INTERVALS for n in range(_INTERVALS + 1)]
    curves = [Curve(entry.name, _label(entry), values(entry, points)) for entry in entries]
    is_default = not targets and (low, high) == (-2, 2)
    result = Plot(
        [float(x) for x in points],
        curves,
        None if output is None else str(output),
        entries[0].params[0].name,
        _DEFAULT_TOP if is_default else None,
    )
    if output is not None:
        write_output(Path(output), result._image(format))
    return result


def _definitions(loader: Loader, target: Target) -> list[Entry]:
    source = target if isinstance(target, str) else Path(target)
    found = [e for _, entries in loader.resolve(source) for e in entries if is_drawable(e)]
    if not found:
        shown = str(target).strip().partition("\n")[0][:60]
        raise InputError(f"`{shown}` has no definition of a real function of one real variable")
    return found


def _of_figure(entries: Iterable[Entry]) -> list[Entry]:
    found = [e for e in entries if (e.title or "").startswith(_DEFAULT_FIGURE) and is_drawable(e)]
    if not found:
        raise InputError(
            f"the library has no definition titled {_DEFAULT_FIGURE}; name one to draw"
        )
    return found


def _label(entry: Entry) -> str:
    return (entry.title or "").removeprefix(_DEFAULT_FIGURE).strip(" ,:")[:60] or entry.name[:60]
