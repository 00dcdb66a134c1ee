"""Choosing the facts that bear on a goal, so that the others cannot crowd them out."""

from collections.abc import Iterable, Sequence

from symbound.kernel import rules
from symbound.kernel import symbols as s
from symbound.kernel.rules import Theorem
from symbound.kernel.terms import Term, Var
from symbound.tactics.context import Context
from symbound.terms.shapes import (
    AGGREGATES,
    atoms,
    fresh_argument,
    is_leaf,
    is_numeric,
    is_scalar,
    symbols_in,
)

Selection = tuple[Theorem, ...]


def selections(facts: Selection, subjects: Sequence[Term]) -> list[Selection]:
    """Ever larger parts of the facts, for a step about `subjects`: its goal and what it cites."""
    own = frozenset[Var]().union(*(subject.free for subject in subjects))
    for fact in reversed(facts):  # a variable stands for what an equation makes it
        if fact.claim.symbol is s.EQ and not own.isdisjoint(fact.claim.args):
            own |= fact.claim.free
    terms = {atom for subject in subjects for atom in atoms(subject) if not is_leaf(atom)}

    def is_close(claim: Term) -> bool:
        return not terms.isdisjoint(atoms(claim))

    def is_neighbour(claim: Term) -> bool:
        shared = claim.free & own
        is_mostly_shared = bool(shared) and len(claim.free - own) == 1
        return is_close(claim) or is_mostly_shared or not all(map(is_numeric, shared))

    wider = own.union(*(fact.claim.free for fact in facts if is_neighbour(fact.claim)))
    inside = tuple(fact for fact in facts if fact.claim.free <= own)
    return [
        tuple(fact for fact in inside if is_scalar(fact.claim)),
        tuple(fact for fact in inside if _is_plain(fact.claim) or is_close(fact.claim)),
        inside,
        tuple(fact for fact in facts if fact.claim.free <= wider),
    ]


def _is_plain(claim: Term) -> bool:
    """Whether it has no sum or the like, and no defined constant. It may have quantifiers."""
    return not any(symbol in AGGREGATES or symbol.body for symbol in symbols_in(claim))


def is_about_numbers(claims: Iterable[Term]) -> bool:
    return all(is_scalar(claim) and all(map(is_numeric, claim.free)) for claim in claims)


def hinted_context(context: Context, facts: Selection) -> Context:
    """A context with these facts alone, in which hints apply."""
    root = context.session.hinted_root
    chosen = root.finitely() if context.rewrites.is_finite else root
    for fact in facts:
        chosen = chosen.learn(fact)
        if definition := _as_definition(fact):
            chosen = chosen.learn(definition)
    return chosen.unfolding(context.rewrites.unfolded)


def _as_definition(fact: Theorem) -> Theorem | None:
    """`f = fun z => t`, from `forall z: f(z) = t`."""
    variables = []
    while fact.claim.symbol is s.FORALL:
        variables.append(fresh_argument(fact.claim.args[0]))
        fact = rules.specialise(fact, variables[-1])
    if not variables or fact.claim.symbol is not s.EQ:
        return None
    for x in reversed(variables):
        fact = rules.abstraction(x, fact)
    return fact if any(isinstance(side, Var) for side in fact.claim.args) else None
