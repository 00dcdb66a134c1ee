"""Proofs as written. Their expressions are elaborated by the checker, as names come into scope.

A proof is a list of steps. The steps that follow a `have`, `obtain` or `case` on its own line, or
are indented deeper than it, are its proof. An empty proof means "in one step, with no facts".
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from symbound.support.errors import Place
from symbound.syntax.parsing.tree import Binding, Expr, Node


@dataclass(frozen=True, kw_only=True)
class Placed:
    """A block, clause or step. `place` is where its text starts."""

    place: Place


@dataclass(frozen=True, kw_only=True)
class Omissible(Placed):
    """A step that may start with `routine`. It is checked like any other, but is not typeset."""

    is_routine: bool = False


@dataclass(frozen=True)
class Use(Placed):
    """`name` or `name(x := t, ...)`: a theorem, a label or a definition."""

    name: str
    settings: tuple[tuple[str, Expr], ...]


@dataclass(frozen=True)
class By(Placed):
    """`by a, b` ends a proof: the goal follows in one step."""

    uses: tuple[Use, ...]


@dataclass(frozen=True)
class Link(Placed):
    """One line of a `calc`: `<= right by a, b`. The relation is one of = < <= > >=."""

    relation: str
    right: Expr
    uses: tuple[Use, ...]


@dataclass(frozen=True)
class Calc(Omissible):
    """A chain. Its two ends, related, are a fact for the steps after it."""

    first: Expr
    links: tuple[Link, ...]


@dataclass(frozen=True)
class Have(Omissible):
    """`have [label:] claim`, then its proof."""

    label: str | None
    claim: Expr
    proof: Proof = ()


@dataclass(frozen=True)
class Take(Placed):
    """`take x in A, y: T` opens a `forall` in the goal."""

    bindings: tuple[Binding, ...]


@dataclass(frozen=True)
class TakeWitness(Placed):
    """`take x := t` gives the witness of an `exists` in the goal."""

    name: str
    value: Expr


@dataclass(frozen=True)
class Suppose(Placed):
    """`assume [label:] p` opens `p => q` or `not p` in the goal."""

    label: str | None
    claim: Expr


@dataclass(frozen=True)
class Let(Placed):
    name: str
    value: Expr


@dataclass(frozen=True)
class Obtain(Placed):
    """`obtain x in A, y: T: [label:] claim`, then a proof that they exist."""

    bindings: tuple[Binding, ...]
    label: str | None
    claim: Expr
    proof: Proof = ()


@dataclass(frozen=True)
class Case(Omissible):
    """`case [label:] p`, then a proof of the goal under p. Later steps may assume `not p`.

    Directly after `induction` it holds a pattern: `0`, `m + 1`, `{}` or `union(A, {x})`.
    """

    label: str | None
    condition: Expr
    proof: Proof = ()


@dataclass(frozen=True)
class Cases(Placed):
    """`cases p, q, r` runs the rest of the proof under each; `cases p` under p and `not p`.

    Alone, `cases` only announces the `case` steps after it.
    """

    conditions: tuple[Expr, ...]


@dataclass(frozen=True)
class Induction(Placed):
    """`induction m [from t] [over u, v]`, on an integer or a finite set. The hypothesis is `ih`.

    The steps after it that are in no `case` prove the inductive step.
    """

    variable: str
    start: Expr | None
    general: tuple[str, ...]


Step = By | Calc | Have | Take | TakeWitness | Suppose | Let | Obtain | Case | Cases | Induction
Proof = tuple[Step, ...]


def parts_of(part: object) -> Iterator[object]:
    """Yield every clause, step, citation and whole expression in a block or a proof."""
    if isinstance(part, tuple):
        for each in part:
            yield from parts_of(each)
    elif isinstance(part, Node):
        yield part
    elif isinstance(part, Placed):
        yield part
        yield from parts_of(
            tuple(v for k, v in vars(part).items() if k not in ("tags", "examples"))
        )


def uses_in(proof: Proof) -> Iterator[Use]:
    """Everything that a proof cites, at any depth."""
    return (part for part in parts_of(proof) if isinstance(part, Use))
