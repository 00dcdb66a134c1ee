"""Several assumptions in one text, as in `--given "a > 0, b > 0"`."""

from contextlib import suppress
from itertools import accumulate, pairwise

from symbound.support.errors import InputError
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.parser import parse_expression

_MOST_COMMAS = 200


def split_assumptions(text: str, name: str) -> list[str]:
    """The assumptions that commas set apart, each padded so that it keeps its columns.

    A comma may also belong to a `forall`, so a piece ends only at one where it can be read.
    """
    depths = accumulate((c in "([{") - (c in ")]}") for c in text)
    commas = [k for k, depth in enumerate(depths) if text[k] == "," and not depth]
    pieces: list[str] = []
    start = 0
    for comma in commas[:_MOST_COMMAS]:
        with suppress(InputError):
            parse_expression(piece := " " * start + text[start:comma], name)
            pieces, start = [*pieces, piece], comma + 1
    if pieces and not text[start:].strip():
        return pieces
    pieces.append(" " * start + text[start:])
    if len(pieces) > 1:
        _refuse_ambiguity([parse_expression(piece, name) for piece in pieces])
    return pieces


def _refuse_ambiguity(parts: list[tree.Expr]) -> None:
    for k, (first, second) in enumerate(pairwise(parts), 1):
        if _shares_a_bound(first, second):
            message = "a bound next to this comma may be meant for both sides of it"
            raise InputError(f"{message}: write it out for each, or use `and`", second.place)
        if isinstance(first, tree.Binder):
            bound = {name for binding in first.bindings for name in binding.names}
            later = (part for part in parts[k:] if not isinstance(part, tree.Binder))
            for name in sorted(bound & tree.names_in(*later)):
                message = f"`{name}` is bound only up to the comma: use `and` in its place"
                raise InputError(message, second.place)


def _shares_a_bound(first: tree.Expr, second: tree.Expr) -> bool:
    """As in `a, b > 0` and `0 < p, q < 1`."""
    match first, second:
        case (tree.Name(), _) | (_, tree.Name()):
            return True
        case (
            tree.Chain((low, tree.Name() as p), (before,)),
            tree.Chain((tree.Name() as q, _), (after,)),
        ):
            return p != q and before[0] == after[0] in "<>" and not tree.names_in(low)
    return False
