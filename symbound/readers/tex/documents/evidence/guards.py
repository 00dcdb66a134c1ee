"""Whether the condition of a definition, such as "for t >= 1", is plainly met in a step."""

from collections.abc import Sequence

from symbound.readers.tex.documents.stated_facts import Premise
from symbound.readers.tex.notation import marks
from symbound.readers.tex.notation.marks import free_names, parts, within
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr


def known_limits(claim: Expr, facts: Sequence[Premise]) -> frozenset[Expr]:
    """What is known of the names in the claim. Of a bound one, that is only its range."""
    bound = marks.bound_names(claim)
    members: dict[str, set[Expr | None]] = {name: set() for name in bound}
    for binding in (b for e in within(claim) if isinstance(e, tree.Binder) for b in e.bindings):
        members[binding.names[0]].add(binding.range)
    known = {f.expr for f in facts if not f.variables and bound.isdisjoint(f.names)}
    for name in bound - free_names(claim):
        if len(members[name]) == 1 and (span := members[name].pop()):
            known.add(tree.infix("in", tree.Name(name), span))
    return frozenset(known)


def _least(limit: Expr) -> tuple[Expr | None, int] | None:
    """The name and the number in `t >= 1`, or in `t + 1 >= 2`."""
    if isinstance(limit, tree.Chain) and limit.relations == (">=",):
        (name, ahead), (base, least) = map(marks.offset_of, limit.operands)
        return (name, least - ahead) if base is None else None
    return None


def is_met(guard: Expr, known: frozenset[Expr]) -> bool:
    if not (wanted := _least(guard)):
        return guard in known
    starts = (
        tree.comparison(parts(e)[0], ">=", parts(parts(e)[1])[0])
        for e in known
        if tree.is_infix(e, "in") and tree.is_infix(parts(e)[1], "..")
    )
    bounds = [(None, 0), *filter(None, map(_least, (*known, *starts)))]
    return any(name == wanted[0] and least >= wanted[1] for name, least in bounds)
