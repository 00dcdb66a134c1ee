"""A test of the claim "the mean is at most mu", for draws that cannot fall below a floor.

Start with a wealth of 1 and multiply it, for each draw x, by

    (1 + b (x - a)) exp(-b (mu - a)),

where the stake b and the centre a depend on earlier draws only, and b (a - floor) < 1. If the
claim is true each factor has mean at most 1, so log wealth reaches a target T with probability
at most exp(-T) (Ville's inequality). The stake is the one that would just reach the target with
the draws that are left, as in Voracek and Orabona's STaR-Bets, and is revised once a round.

Four power sums of a round bound its logarithmic gain from below, by a function that is concave
in b and falls with mu. With stakes proportional to the root of what is still to gain, that makes
the test monotone: what refutes mu at T refutes every lower mu, at every lower T.
"""

import math

from symbound.estimate.confidence.tally import Rounds

_BOLDNESS = 1.5  # 2 is right for the last round alone; less gives narrower, steadier intervals
_LARGEST_LOSS = 0.99  # of the wealth, on one draw


class Bets:
    """On `sign` times the draws after the first round, which are at least `floor`."""

    def __init__(self, rounds: Rounds, sign: int, floor: float) -> None:
        self._floor = floor
        self._turns: list[tuple[float, ...]] = []
        starts, centres, powers, lowest, highest = rounds
        worst = lowest if sign > 0 else highest
        squares = pilot_squares(rounds)
        for k in range(1, len(centres)):
            s1, s2, s3, s4 = powers[k]
            centre, start = sign * centres[k], starts[k]
            if centre - floor > 1e-9 * centres[k]:
                largest = _LARGEST_LOSS / (centre - floor)
                risked = squares / start * (starts[-1] - start)
                boldness = math.sqrt(_BOLDNESS / risked) if risked > 0 else math.inf
                g4 = -quartic(largest * (centre - sign * worst[k])) * s4
                count = starts[k + 1] - start
                self._turns.append(
                    (boldness, largest, count, centre, sign * s1, -s2 / 2, sign * s3 / 3, g4)
                )
            squares += s2

    def refute(self, mean: float, target: float) -> bool:
        needed = target
        for boldness, largest, count, centre, g1, g2, g3, g4 in self._turns:
            b = boldness * math.sqrt(needed)
            if b > largest:
                b = largest
            needed -= b * (g1 - count * (mean - centre) + b * (g2 + b * (g3 + b * g4)))
            if needed <= 0:
                return True
        return False

    def bound(self, most: float, target: float, step: float, guess: int = 24) -> float:
        """The greatest refuted mean up to `most`, to within `step`; the floor if there is none.

        The search starts `guess` steps below `most`.
        """
        if not step > 0:
            return self._floor
        standing, refuted, gap = most, most, guess * step
        while refuted > self._floor and not self.refute(refuted, target):
            standing, refuted, gap = refuted, refuted - gap, 4 * gap
        refuted = max(refuted, self._floor)
        while standing - refuted > 1.5 * step:
            middle = (standing + refuted) / 2
            if self.refute(middle, target):
                refuted = middle
            else:
                standing = middle
        return refuted


def pilot_squares(rounds: Rounds) -> float:
    """The first round's sum of squares about its own mean."""
    total, squares, *_ = rounds.powers[0]
    return max(0.0, squares - total * total / rounds.starts[1])


def quartic(loss: float) -> float:
    """A k with ln(1 + z) >= z - z^2/2 + z^3/3 - k z^4 for all z >= -loss."""
    c = loss if loss > 0.1 else 0.1
    return -(math.log1p(-c) + c * (1 + c * (1 / 2 + c / 3))) / (c * c * c * c)
