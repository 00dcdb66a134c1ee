"""A matrix seen with its mean row subtracted, and scaled by a power of two to within [-1, 1].

R is unchanged by the shift and linear in the scale, so neither an offset of 1e15 nor a scale
of 2^-200 reaches the arithmetic that follows.
"""

import math
from dataclasses import dataclass

import numpy as np

from symbound.estimate.tails import Norms
from symbound.numeric.arrays import Array, Floats, row_blocks
from symbound.support.errors import InputError

SMALLEST_SPREAD = 1e-290
_PLAIN_SPREAD = 1e-200
_PLAIN_OFFSET = 64
_NORM_STEPS = 64


@dataclass(frozen=True)
class Centred:
    """`matrix` = `centre` + `scale` * `block(...)`, to a relative error of 2^-53 in the block."""

    matrix: Array
    centre: Floats
    scale: float

    def block(self, rows: slice, columns: slice = slice(None)) -> Floats:
        block: Floats = np.subtract(
            self.matrix[rows, columns], self.centre[columns], dtype=np.float64
        )
        block *= 1 / self.scale
        return block


def centred(matrix: Array, *, shift: bool = True, largest: float = math.inf) -> Centred:
    """Knowing the `largest` size of an entry saves a pass, unless there is a large offset."""
    rows, columns = matrix.shape
    origin = matrix[0].astype(np.float64) if shift else np.zeros(columns)
    if shift and _PLAIN_SPREAD < largest <= _PLAIN_OFFSET * np.abs(matrix[-1] - origin).max():
        centre = np.add.reduce(matrix, axis=0, dtype=np.float64) / rows
        return Centred(matrix, centre, math.ldexp(4.0, math.frexp(largest)[1]))
    total = np.zeros(columns)
    spread = 0.0
    for part in row_blocks(rows, columns):
        block = np.subtract(matrix[part], origin, dtype=np.float64)
        total += block.sum(axis=0)
        spread = max(spread, float(block.max()), -float(block.min()))
    if 0 < spread < SMALLEST_SPREAD:
        raise InputError(f"the entries differ by less than {SMALLEST_SPREAD:g}: scale them up")
    centre = origin + total / rows if shift else origin
    # The mean lies within `spread` of the first row, and its rounding within as much again.
    return Centred(matrix, centre, math.ldexp(4.0, math.frexp(spread)[1]))


def row_norms(view: Centred) -> Norms:
    """Of the centred, scaled rows. Each is rounded up to a whole share of the largest nearby."""
    rows, columns = view.matrix.shape
    groups: list[tuple[float, float]] = []
    for many in row_blocks(rows, 1):
        spans = row_blocks(many.stop - many.start, columns)
        blocks = (view.block(slice(many.start + s.start, many.start + s.stop)) for s in spans)
        squares = np.concatenate([np.vecdot(block, block) for block in blocks])
        if largest := norm_of_square(float(squares.max())):
            # The margin covers the sums' rounding, as in `norm_of_square`.
            shares = np.sqrt(squares) * (_NORM_STEPS * (1 + 2.0**-24) / largest)
            counts = enumerate(np.bincount(shares.astype(np.intp)).tolist(), 1)
            groups += [(largest * step / _NORM_STEPS, count) for step, count in counts if count]
        else:
            groups.append((0.0, len(squares)))
    return Norms(tuple(sorted(groups, reverse=True)))


def norm_of_square(square: float) -> float:
    """The root of a sum of squares, rounded up to 20 bits.

    That covers the sum's rounding, and hides its last bits, which may depend on the processor.
    """
    mantissa, exponent = math.frexp(math.sqrt(square) * (1 + 2.0**-24 * math.pi))
    return math.ldexp(math.ceil(mantissa * 2**20), exponent - 20)
