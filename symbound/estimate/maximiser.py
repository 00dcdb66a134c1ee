"""Draws from a user's own function that maximises <sigma, a>.

It may fall short of the true maximum, and nothing bounds what it misses. So this supports a
lower confidence bound only, which needs no more than that the draws are not negative.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from symbound.estimate.sampler import Clip, Sampler, unpack
from symbound.numeric.arrays import Array, Floats
from symbound.support.errors import InputError

_LARGEST = 1e70  # fourth powers must neither overflow nor vanish


class Maximiser(Sampler):
    def __init__(self, maximise: Callable[[Floats], Any], m: int) -> None:
        self._maximise = maximise
        self.signs = m
        self.unit = 1 / m
        self.ceiling = math.inf
        self.rounding = 0.0
        self.work = 2**31
        self.least_batch = 32

    def draw(self, bits: Array) -> Floats:
        signs = unpack(bits, 0, self.signs, np.float64)
        widths = np.array([self._width(sigma) / 2 for sigma in signs])
        # The true half width is never negative, so this only mends a shortfall.
        return np.where(widths > 1 / _LARGEST, widths, 0.0)

    def _width(self, sigma: Floats) -> float:
        """In one exact sum, since an offset that the vectors share must cancel."""
        return math.fsum([*self._terms_of_best(sigma), *self._terms_of_best(-sigma)])

    def _terms_of_best(self, sigma: Floats) -> list[float]:
        answer = self._maximise(sigma.copy())
        try:
            found = np.asarray(answer, dtype=np.float64)
        except (TypeError, ValueError):
            found = np.array(math.nan)
        if found.shape not in ((), sigma.shape) or not (np.abs(found) <= _LARGEST).all():
            raise InputError(
                f"the maximiser must return max <sigma, a>, or the {self.signs} entries of a, as"
                f" finite numbers up to {_LARGEST:g}, but it returned {repr(answer)[:60]}"
            )
        terms: list[float] = (found * sigma).tolist() if found.ndim else [float(found)]
        return terms

    def clip(self, draws: int) -> Clip:
        return Clip(math.inf, 0.0)
