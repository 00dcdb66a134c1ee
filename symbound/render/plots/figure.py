"""What all plots share: the formats, and making and saving a matplotlib figure."""

import io
from pathlib import Path
from typing import Any

from symbound.support.errors import InputError, Place

FORMATS = ("png", "svg", "pdf")


def format_of(path: Path) -> str:
    if (format := path.suffix.lower()[1:]) not in FORMATS:
        raise InputError("a plot is written as .png, .svg or .pdf", Place(str(path)))
    return format


def new_figure(width: float, height: float) -> Any:
    try:
        from matplotlib.figure import Figure
    except ImportError:
        raise InputError("plots need matplotlib: `pip install 'symbound[plot]'`") from None
    return Figure(figsize=(width, height), layout="constrained")


def picture(figure: Any, format: str, dpi: int = 150) -> bytes:
    content = io.BytesIO()
    figure.savefig(content, format=format, dpi=dpi)
    return content.getvalue()
