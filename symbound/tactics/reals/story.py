"""The argument that the search found, in a few lines."""

from collections.abc import Callable, Iterator

from symbound.kernel.terms import Term
from symbound.syntax.printer import show
from symbound.tactics.reals.region import Region
from symbound.tactics.reals.search import Key, Search

_MOST_LINES = 40


def tell(search: Search, formula: Term, restore: Callable[[Term], Term]) -> list[str]:
    """One line for each goal that needed a move, indented under the move that led to it."""
    told: set[Key] = set()

    def quoted(term: Term) -> str:
        return f"`{show(restore(term))}`"

    def lines(region: Region | None, claim: Term, depth: int) -> Iterator[str]:
        while region and (region, claim) not in search.reasons and (region, claim) not in search.parts:
            region = region.parent
        if region is None or (region, claim) in told:
            return
        key = (region, claim)
        told.add(key)
        move, subgoals = search.reasons.get(key, (None, search.parts.get(key, [])))
        if move and (move.cost or move.note != "arithmetic"):
            yield f"{'  ' * depth}{quoted(claim)}: {move.note.format(*map(quoted, move.terms))}"
        for subgoal in subgoals:
            yield from lines(*subgoal, depth + bool(move))

    found = list(lines(search.region, formula, 0))
    return found if len(found) <= _MOST_LINES else [*found[:_MOST_LINES], "and so on"]
