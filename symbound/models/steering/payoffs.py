"""Which kinds of move have paid for their work."""

import random
from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import TypeVar

_T = TypeVar("_T", bound=Hashable)
_MEMORY, _PRIOR_STEPS, _LEAST = 0.99, 6, 0.15


class Payoffs:
    """A move is made of parts, each of which shares its gain and its work."""

    def __init__(self, pick: random.Random) -> None:
        self.random, self._used = pick, set[Hashable]()
        self._gains: dict[Hashable, float] = defaultdict(float)
        self._work: dict[Hashable, float] = defaultdict(float)
        self._usual = 100.0  # the work of a move

    def _merit(self, part: Hashable) -> float:
        """Its gain for its work, as a multiple of that of all moves."""
        prior = _PRIOR_STEPS * self._usual
        usual = (self._gains[None] + 1) / (self._work[None] + prior)
        return (self._gains[part] / usual + prior) / (self._work[part] + prior)

    def tries(self, part: Hashable, chance: float) -> bool:
        """Whether to use an optional part, which has this chance until more is known."""
        if is_used := self.random.random() < min(0.95, chance * max(_LEAST, self._merit(part))):
            self._used.add(part)
        return is_used

    def choose(self, parts: Sequence[_T], weights: Sequence[float]) -> _T:
        odds = [w * max(_LEAST, self._merit(x)) for x, w in zip(parts, weights, strict=True)]
        self._used.add(part := self.random.choices(parts, odds)[0])
        return part

    def close(self, work: float, has_gained: bool) -> None:
        self._usual += (work - self._usual) / 20
        for part in (None, *self._used):
            self._gains[part] = self._gains[part] * _MEMORY + has_gained
            self._work[part] = self._work[part] * _MEMORY + work
        self._used.clear()
