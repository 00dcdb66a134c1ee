"""How large max <sigma, a> can be, over vectors of known norms."""

import math
from dataclasses import dataclass

from symbound.estimate.sampler import Clip

_EXCESS_SHARE = 0.01  # of the largest norm over the root of the draws, which is some 4 stderr


@dataclass(frozen=True)
class Norms:
    """Upper bounds on the norms of a set of vectors, largest first, and how many each covers."""

    groups: tuple[tuple[float, float], ...]

    @property
    def largest(self) -> float:
        return self.groups[0][0]

    @property
    def typical(self) -> float:
        """The root mean square."""
        return math.sqrt(sum(count * norm * norm for norm, count in self.groups) / self.vectors)

    @property
    def vectors(self) -> float:
        return sum(count for _, count in self.groups)

    def with_negatives(self) -> "Norms":
        return Norms(tuple((norm, 2 * count) for norm, count in self.groups))

    def longer_by(self, length: float) -> "Norms":
        return Norms(tuple((norm + length, count) for norm, count in self.groups))


def massart(radius: float, vectors: float) -> float:
    """Bounds E max <sigma, a> over that many vectors of norm at most `radius`."""
    return radius * math.sqrt(2 * math.log(vectors))


def clip_of_maximum(norms: Norms, largest: float, draws: float) -> Clip:
    """For a draw that is at most `largest`, and is an average of maxima over the vectors.

    Each Z = <sigma, a> has E exp(tZ) <= exp(t^2 r^2 / 2), and x <= exp(tx - 1) / t. At the level
    u r, with t = u / r, that gives E max(Z - u r, 0) <= r exp(-u^2 / 2 - 1) / u. A maximum's
    excess is at most the sum of these, and by convexity an average's is no greater.
    """
    radius = norms.largest
    if not radius:
        return Clip(0.0, 0.0)

    groups = [(max(r, radius / 8), n) for r, n in norms.groups]

    def clip_at(u: float) -> Clip:
        level = u * radius
        tails = sum(n * r * r * math.exp(-((level / r) ** 2) / 2 - 1) for r, n in groups)
        return Clip(level, tails / level)

    # Start where the longest vectors alone would put the level, and add what the rest need.
    wanted = _EXCESS_SHARE * radius / math.sqrt(draws)
    u = math.sqrt(2 * math.log(8 * norms.groups[0][1] * math.sqrt(draws)))
    clip = clip_at(u)
    while clip.excess > 1.5 * wanted:
        u = math.sqrt(u * u + 1.5 * math.log(clip.excess / wanted))
        clip = clip_at(u)
    return clip if clip.level < largest else Clip(largest, 0.0)
