"""Arrays of doubles, and passing over a large one in pieces."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.float64]

EPSILON = 2.0**-53


def row_blocks(rows: int, columns: int, entries: int = 2**16) -> list[slice]:
    """Slices of about that many entries, so that a pass over a matrix never copies it."""
    step = max(1, entries // columns)
    return [slice(start, min(start + step, rows)) for start in range(0, rows, step)]
