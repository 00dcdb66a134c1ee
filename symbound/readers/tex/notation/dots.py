"""Sums and products that are written with dots, such as `a_1 + \\cdots + a_n`."""

from symbound.readers.tex.notation.marks import offset_of, plus, rewritten
from symbound.support.errors import InputError
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr

DOTS = tree.Name(r"\dots")


def without_dots(terms: list[tuple[str, Expr]], word: str = "sum") -> list[tuple[str, Expr]]:
    """The signed terms, with those on either side of the dots made into one sum or product."""
    try:
        return _counting_up(terms, word)
    except InputError:
        return _counting_up(terms[::-1], word)[::-1]


def _counting_up(terms: list[tuple[str, Expr]], word: str) -> list[tuple[str, Expr]]:
    at = next((k for k, (_, term) in enumerate(terms) if term == DOTS), None)
    if at is None:
        return terms
    failure = InputError("the pattern of `\\dots` is not clear", terms[0][1].place)
    if not 0 < at < len(terms) - 1 or len({sign for sign, _ in terms[at - 1 : at + 2]}) > 1:
        raise failure
    (sign, first), last = terms[at - 1], terms[at + 1][1]
    gaps = [(offset_of(a), offset_of(b)) for a, b in _differences(first, last)]
    lengths = {(a[0], b[0], b[1] - a[1]) for a, b in gaps}
    if len(lengths) != 1 or gaps[0][0][0] is not None or gaps[0][1][0] is None:
        raise failure
    (_, low), (top, extra) = max(gaps, key=lambda gap: gap[0][1])
    name = next(n for n in ("k", "i", "j", "index") if n not in tree.names_in(first, last))
    starts = {id(a): offset_of(a)[1] - low for a, _ in _differences(first, last)}

    def term(base: Expr | None, shift: int) -> Expr:
        return rewritten(
            first, lambda e: plus(base, starts[id(e)] + shift) if id(e) in starts else None
        )

    # With `a_2 + a_4 + \dots`, the step is not 1.
    if at > 1 and terms[at - 2][0] == sign and terms[at - 2][1] != term(None, low - 1):
        gaps_before = _differences(terms[at - 2][1], first)
        if all(isinstance(b, tree.Numeral) for _, b in gaps_before):
            raise failure
    after = [each for said, each in terms[at + 2 : at + 3] if said == sign]
    for each in after:  # as in `\dots + a_{n-2} + a_n`, or `\dots + a_{n/2} + a_n`
        changes = [b for a, b in _differences(first, each) if id(a) in starts]
        is_alike = changes and len(changes) == len(starts) == len(_differences(first, each))
        is_near = top and not tree.names_in(*changes).isdisjoint(tree.names_in(top))
        if is_alike and is_near and each != term(top, extra + 1) and all(map(_is_count, changes)):
            raise failure
    if low > 2 or (low == 2 and at == 1 and min(starts.values()) == 0):
        raise failure
    span = tree.Binding((name,), tree.infix("..", plus(None, low), plus(top, extra)))
    whole = tree.Binder(word, (span,), term(tree.Name(name), 0), place=first.place)
    return _counting_up([*terms[: at - 1], (sign, whole), *terms[at + 2 :]], word)


def _is_count(expr: Expr) -> bool:
    """Whether it may be an index, and is no whole term."""
    return not any(isinstance(e, tree.Index | tree.Apply) for e in tree.walk(expr))


def _differences(first: Expr, second: Expr) -> list[tuple[Expr, Expr]]:
    """The smallest parts in which two expressions differ."""
    if first == second:
        return []
    mine, theirs = list(tree.children(first)), list(tree.children(second))
    plain = [[v for v in vars(e).values() if isinstance(v, str)] for e in (first, second)]
    if type(first) is not type(second) or len(mine) != len(theirs) or plain[0] != plain[1]:
        return [(first, second)]
    pairs = [(a, b) for a, b in zip(mine, theirs, strict=True) if a != b]
    if not all(isinstance(each, Expr) for pair in pairs for each in pair):
        return [(first, second)]
    return [
        pair
        for a, b in pairs
        if isinstance(a, Expr) and isinstance(b, Expr)
        for pair in _differences(a, b)
    ]
