"""The names that a formula says it is for all values of."""

from itertools import pairwise, takewhile

from symbound.readers.tex.documents.stated_facts import read_wide
from symbound.readers.tex.notation.marks import free_names, parts
from symbound.readers.tex.notation.reading.atoms import DOTS, outer_positions
from symbound.readers.tex.notation.reading.wide import Tokens, split_at
from symbound.readers.tex.relations import RELATIONS
from symbound.readers.tex.tokens import spelling
from symbound.support.errors import InputError
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr


def guarded_names(guard: Expr) -> frozenset[str]:
    """The variable of `x`, `x \\in S` or `0 < x < 1`."""
    ends = parts(guard) or [guard]
    return frozenset(free_names(ends[1] if len(ends) == 3 else ends[0]))


def with_listed_range(tokens: Tokens) -> Tokens:
    """Write `t = 1, ..., T` as a membership, and `t = 0, 1, ...` as `t >= 0`."""
    if len(tokens) < 5 or tokens[1].text != "=":
        return tokens
    name, sign, listed = tokens[0], tokens[1], tokens[2:]
    items = [spelling(item) for item in split_at(listed, ",")]
    starts = list(takewhile(str.isdigit, items))
    rest = items[len(starts) :]
    is_counting = all(int(b) == int(a) + 1 for a, b in pairwise(starts))
    if not any(item in DOTS for item in items) or any("=" in item for item in items):
        return tokens
    is_from_a_term = len(items) == 3 and items[1] in DOTS  # as in `t = s + 1, ..., T`
    if not (is_from_a_term or (starts and is_counting and rest[0] in DOTS and not rest[2:])):
        raise InputError("this list of values is not read", name.place)
    if not rest[1:]:
        return [name, sign._replace(text=">="), *split_at(listed, ",")[0]]
    opening, closing = (sign._replace(text=text) for text in (r"\{", r"\}"))
    return [name, sign._replace(text="in"), opening, *listed, closing]


def split_quantified(tokens: Tokens) -> tuple[list[Tokens], set[str], list[Expr]]:
    """The items of a list, and the names and guards of each `\\forall` that governs them all."""
    for cut in reversed([k for k in outer_positions(tokens) if tokens[k].text == r"\forall"]):
        if cut and tokens[cut - 1].text != ",":
            tokens = [*tokens[:cut], tokens[0]._replace(text=","), *tokens[cut:]]
    pieces, names, guards, bare = list[Tokens](), set[str](), list[Expr](), list[Expr]()
    for piece in filter(None, split_at(tokens, ",", ";")):
        opens, has_body = piece[0].text == r"\forall", len(split_at(piece, ":")) > 1
        if bare and len(piece) > 1 and (has_body or piece[1].text in RELATIONS) and not opens:
            raise InputError("it is not clear which names this is for all of", piece[0].place)
        goes_on = bare and spelling(piece[1:2]) in ("", r"\in")
        if has_body or not (opens or goes_on):
            pieces, bare = [*pieces, piece], []
            continue
        guard = read_wide(piece[opens:], piece[0].place)
        names |= guarded_names(guard)
        if isinstance(guard, tree.Name):
            bare.append(guard)
            continue
        guards += [guard, *(tree.infix("in", n, parts(guard)[-1]) for n in bare if not opens)]
        bare = []
    return pieces, names, guards
