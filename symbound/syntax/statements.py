"""Elaborated statements: kernel terms, with the names and places that their author gave them."""

from dataclasses import dataclass
from functools import lru_cache

from symbound.kernel.sorts import Sort
from symbound.kernel.symbols import ALL, BLANK, CONTINUOUS, EQ, EXISTS, FORALL, forall, implies
from symbound.kernel.terms import Const, Term, Var, subterms
from symbound.support.errors import Place

# The constants that bring in values which the statement does not build itself, as it does `signs`.
_RANGING = (FORALL, EXISTS, ALL, BLANK, EQ)


@dataclass(frozen=True)
class Assumption:
    term: Term
    place: Place
    label: str | None = None
    implicit: bool = False  # the `m >= 0` that `m: nat` stands for


@dataclass(frozen=True)
class Abbreviation:
    """A `let`. It is already expanded in every other term of the statement."""

    name: str
    term: Term
    place: Place
    assumptions_before: int


@dataclass(frozen=True)
class Example:
    """An `example` line: the elements of each finite type, and values for some variables."""

    types: dict[Sort, tuple[Var, ...]]
    values: dict[Var, Term]
    place: Place


@dataclass(frozen=True)
class Statement:
    """For all `sorts` and `variables`, the `assumptions` imply the `claim`."""

    sorts: tuple[Sort, ...]
    variables: tuple[Var, ...]
    assumptions: tuple[Assumption, ...]
    claim: Term
    place: Place  # of the claim
    abbreviations: tuple[Abbreviation, ...] = ()
    examples: tuple[Example, ...] = ()

    @property
    def formula(self) -> Term:
        return forall(self.variables, implies([a.term for a in self.assumptions], self.claim))

    @property
    def has_distribution(self) -> bool:
        """Whether it speaks of some or all distributions."""
        return _ranges_over_distributions(self.formula)

    @property
    def is_continuous(self) -> bool:
        """Whether it has an integral or a continuous distribution, even under a definition."""
        return any(map(_has_continuous, (self.formula, *(let.term for let in self.abbreviations))))


@lru_cache(maxsize=1024)
def _has_continuous(term: Term) -> bool:
    symbols = {part.symbol for part in subterms(term) if isinstance(part, Const)}
    inner = (part for each in symbols if each.body for part in (each.body, each.domain) if part)
    return not symbols.isdisjoint(CONTINUOUS) or any(map(_has_continuous, inner))


@lru_cache(maxsize=1024)
def _ranges_over_distributions(closed: Term) -> bool:
    for part in subterms(closed):
        if isinstance(part, Const):
            symbol = part.symbol
            if symbol in _RANGING and _holds_distributions(part.sort):
                return True
            for inner in filter(None, (symbol.body, symbol.body and symbol.domain)):
                if _ranges_over_distributions(symbol.specialise(inner, part)):
                    return True
    return False


def _holds_distributions(sort: Sort) -> bool:
    return sort.is_a("dist") or any(map(_holds_distributions, sort.args))
