"""Where a point or a rate lies, when a step would make no sense otherwise."""

from collections.abc import Iterator, Sequence

from symbound.readers.tex.documents.evidence.customs import CUSTOMARY
from symbound.readers.tex.documents.evidence.fitted_facts import generalised
from symbound.readers.tex.documents.stated_facts import Premise
from symbound.readers.tex.notation import marks
from symbound.readers.tex.notation.marks import free_names, head_of, parts, within
from symbound.readers.tex.notation.roles import picks
from symbound.readers.tex.notation.said_of_names import MAYBE_OUTSIDE, UNCLEAR, Declarations
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr

_ZERO, _ONE = tree.Numeral("0"), tree.Numeral("1")
_ROUNDS = frozenset("ktKT")


def usual_ranges(claim: Expr, facts: Sequence[Premise], declared: Declarations) -> list[Premise]:
    found = (*_estimates(claim, facts, declared), *_contractions(claim, facts))
    chosen = [tree.infix("in", point, span) for point, span in picks(claim)]
    return [
        generalised(Premise(each, claim.place, source=CUSTOMARY), claim, [])
        for each in dict.fromkeys([*found, *chosen])
    ]


def _estimates(claim: Expr, facts: Sequence[Premise], declared: Declarations) -> Iterator[Expr]:
    """Yield that `hhat` is one of the `h` of a supremum, if the text says nothing of it."""
    for extreme in within(claim):
        match extreme:
            case tree.Binder("sup" | "inf", (tree.Binding((name,), tree.Name() as members),)):
                point = tree.Name(f"{name}hat")
                is_said = declared.redefines(MAYBE_OUTSIDE) or any(
                    declared.says(point.name, word) for word in (UNCLEAR, MAYBE_OUTSIDE)
                )
                is_said |= any(point in parts(fact.expr) for fact in facts)
                is_there = point.name in free_names(claim) and point in within(claim)
                if is_there and not (is_said or members.name.startswith("range_")):
                    yield tree.infix("in", point, members)


def _contractions(claim: Expr, facts: Sequence[Premise]) -> Iterator[Expr]:
    """Yield that in `(1 - mu / L)^k` the base is positive and `k` is not negative, unless the text
    gives a range that may say otherwise."""
    bound = marks.bound_names(claim)
    for power in within(claim):
        match power:
            case tree.Binary("^", tree.Binary("-", one, rate) as base, count) if one == _ONE:
                rounds, names = marks.offset_of(count)[0], free_names(rate)
                is_compound = tree.is_infix(rate, "*", "/") and names.isdisjoint(bound)
                if rounds and head_of(rounds) in _ROUNDS - bound and is_compound:
                    yield tree.comparison(rounds, ">=", _ZERO)
                    if not any(_limits_above(fact, names) for fact in facts):
                        yield tree.comparison(base, ">", _ZERO)


def _limits_above(fact: Premise, names: set[str]) -> bool:
    """Whether it says more of these names, and only of them, than that one is positive."""
    is_sign = bool(fact.ranged) and _ZERO in parts(fact.expr) and len(parts(fact.expr)) == 2
    return set() < fact.names <= names and not is_sign
