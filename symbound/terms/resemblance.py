"""Ranking formulas by how much they look like a goal, without matching or proving anything.

A term's features are its constants, and each pair of a constant and one directly below it, with
sums and products looked through. A feature weighs more the fewer formulas have it.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from math import fsum, log, sqrt

from symbound.kernel import symbols as s
from symbound.kernel.terms import Lam, Symbol, Term
from symbound.terms.shapes import CONNECTIVES, QUANTIFIERS, fresh_argument

Feature = tuple[Symbol, ...]

_LOOKED_THROUGH = (
    {s.ADD, s.SUB, s.MUL, s.DIV, s.TO_REAL, s.LE, s.LT, s.EQ} | CONNECTIVES | QUANTIFIERS
)
_ARITHMETIC = (s.ADD, s.SUB, s.MUL, s.DIV)


@lru_cache(maxsize=1 << 12)
def features(term: Term, above: Symbol | None = None) -> frozenset[Feature]:
    if isinstance(term, Lam):
        return features(term.body, above)
    symbol, own = term.symbol, set[Feature]()
    if symbol is not None and symbol not in _LOOKED_THROUGH:
        own = {(symbol,), (above, symbol)} if above else {(symbol,)}
        above = symbol
    elif symbol in _ARITHMETIC and symbol and above:
        own = {(above, symbol)}
    return frozenset(own.union(*(features(part, above) for part in term.args)))


def resemblances(formulas: Iterable[Term], present: Mapping[Feature, float]) -> list[float]:
    """A score for each formula. `present` gives each feature in sight its share, from 0 to 1."""
    sets = [features(formula) for formula in formulas]
    counts = Counter(feature for each in sets for feature in each)

    def score(own: frozenset[Feature]) -> float:
        weights = {f: log((len(sets) + 20) / counts[f]) / len(f) for f in own}
        shared = fsum(weight * present.get(f, 0) for f, weight in weights.items())
        return sqrt(shared) * shared / (1 + fsum(weights.values()))

    return list(map(score, sets))


def open_subterms(term: Term) -> Iterator[Term]:
    """Every application in a term, with a new variable for each bound one, ready to be matched."""
    if isinstance(term, Lam):
        yield from open_subterms(term(fresh_argument(term)))
    elif term.args:
        yield term
        for argument in term.args:
            yield from open_subterms(argument)
