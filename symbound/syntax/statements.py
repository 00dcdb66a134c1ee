"""Elaborated statements: kernel terms, with the names and places that their author gave them."""

from dataclasses import dataclass

from symbound.kernel.sorts import Sort
from symbound.kernel.symbols import forall, implies
from symbound.kernel.terms import Term, Var
from symbound.support.errors import Place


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
