"""What Monte Carlo needs to know of a set of vectors, and the random signs that it is fed."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from symbound.numeric.arrays import Array, Floats

_BITS_PER_TASK = 2**27
_WORK_PER_TASK = 2**31


@dataclass(frozen=True)
class Clip:
    """A level, and a bound on E max(X - level, 0) for a draw X."""

    level: float
    excess: float


class Sampler(ABC):
    """Turns random signs into independent draws X >= 0, with R = offset + unit * E X.

    A draw must not depend on the machine or on its number of threads. So every matrix product
    is of integers small enough to be summed exactly, in whatever order BLAS likes.
    """

    signs: int  # how many one draw takes
    unit: float
    offset = 0.0
    ceiling: float  # E X is at most this
    rounding: float  # how far rounding can move E X
    work: int  # about how many multiply-adds one draw takes
    whole = False  # whether draws are free of rounding, with a unit of 1 / signs
    least_batch = 256  # draws needed to pay for a task's preparation

    @abstractmethod
    def draw(self, bits: Array) -> Floats:
        """One draw for each row of packed sign bits."""

    @abstractmethod
    def clip(self, draws: int) -> Clip:
        """A level whose excess is small beside the standard error of that many draws."""

    @property
    def batch(self) -> int:
        """The most draws in one task."""
        wanted = max(self.least_batch, min(_WORK_PER_TASK // self.work, 2**15) // 256 * 256)
        return max(1, min(wanted, _BITS_PER_TASK // self.signs))


def random_bits(seed: tuple[int, int], signs: int, span: range) -> Array:
    """The packed signs of draws `span`, read from their place in the seed's one stream."""
    words = -(-signs // 64)
    stream = np.random.PCG64(np.random.SeedSequence(seed[0], spawn_key=seed[1:]))
    stream.advance(span.start * words)
    raw = np.asarray(stream.random_raw((len(span), words)))
    return raw.astype("<u8", copy=False).view(np.uint8)


def counting_bits(span: range) -> Array:
    """The packed signs that spell each number of `span`."""
    return np.arange(span.start, span.stop, dtype="<u8")[:, None].view(np.uint8)


def unpack(bits: Array, first: int, count: int, dtype: Any) -> Array:
    """Signs `first` to `first + count` of each row, as 1 and -1. `first` is a multiple of 8."""
    chosen = bits[:, first // 8 : -(-(first + count) // 8)]
    signs: Array = _signs_of_byte(dtype).take(chosen, axis=0)
    return signs.reshape(len(bits), -1)[:, :count]


@cache
def _signs_of_byte(dtype: Any) -> Array:
    signs: Array = (1 - 2 * ((np.arange(256)[:, None] >> np.arange(8)) & 1)).astype(dtype)
    return signs
