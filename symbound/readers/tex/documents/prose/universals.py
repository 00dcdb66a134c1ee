"""The names that a formula says it is for all values of."""

from symbound.readers.tex.documents.stated_facts import read_wide
from symbound.readers.tex.notation.atoms import outer_positions
from symbound.readers.tex.notation.marks import free_names, parts
from symbound.readers.tex.notation.wide import Tokens, split_at
from symbound.readers.tex.relations import RELATIONS
from symbound.readers.tex.tokens import spelling
from symbound.support.errors import InputError
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr


def guarded_names(guard: Expr) -> frozenset[str]:
    """The variable of `x`, `x \\in S` or `0 < x < 1`."""
    ends = parts(guard) or [guard]
    return frozenset(free_names(ends[1] if len(ends) == 3 else ends[0]))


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
