"""Sums and products that are written with dots, such as `a_1 + \\cdots + a_n`."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from hashlib import blake2b
from itertools import takewhile
from math import factorial
from operator import add, eq, mul, sub, truediv

from symbound.readers.tex.notation.marks import (
    INDEX_LETTERS,
    bound_names,
    free_names,
    offset_of,
    parts,
    plus,
    rewritten,
    within,
    word_of,
)
from symbound.support.errors import InputError
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr, is_infix
from symbound.syntax.printer import show

DOTS = tree.Name(r"\dots")
_MOST_LISTED, _MOST_BITS = 6, 2000
_ARITHMETIC: dict[str, Callable[..., Fraction]] = {"+": add, "-": sub, "*": mul, "/": truediv}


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
    listed = [term for _, term in takewhile(lambda each: each[0] == sign, terms[at - 1 :: -1])]
    rest = terms[at + 2 :]
    if found := _like_the_last(listed, last, word):
        return _counting_up([*terms[: at - found[1]], (sign, found[0]), *rest], word)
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


def _like_the_last(listed: Sequence[Expr], last: Expr, word: str) -> tuple[Expr, int] | None:
    """The whole, and how many of the listed terms are in it, if two or more are cases of the last.

    They are listed backwards from the dots, and may be simplified, as in `1 + q + ... + q^n`.
    """
    counts = free_names(last) - tree.names_in(*listed[:2])
    if len(counts) != 1 or not listed[1:] or not counts <= {*INDEX_LETTERS, *"dpHLM"}:
        return None
    count = tree.Name(counts.pop())
    shifted = [e for e in within(last) if offset_of(e)[0] == count and e != count]
    is_uniform = len(set(shifted)) == 1 and len(shifted) == list(within(last)).count(count)
    top = shifted[0] if is_uniform else count

    def term(value: Expr) -> Expr:
        return rewritten(last, lambda e: value if e == top else None)

    def run(high: int) -> int:
        cases = (_value(term(plus(None, k))) for k in range(high, -1, -1))
        pairs = zip(cases, map(_value, listed), strict=False)
        return len(list(takewhile(lambda pair: pair[0] is not None and eq(*pair), pairs)))

    length, high = max((run(high), high) for high in range(_MOST_LISTED))
    steep = [parts(e)[-1] for e in within(last) if is_infix(e, "^") or word_of(e) == "factorial"]
    is_power = count.name in free_names(*steep)
    if length < 2:
        return None
    # `1 + 2 + ... + 2^n` may have all the integers between, or the powers only.
    is_curved = is_power or (bool(steep) and _value(tree.infix("-", *listed[:2])) == 1)
    is_open = length == 2 and is_curved and not free_names(*listed[:2])
    has_stray = any(not free_names(each) for each in listed[length : length + 1])
    if has_stray or (is_open and listed[0] != term(plus(None, high))):
        raise InputError("the pattern of `\\dots` is not clear", last.place)
    # Where `q` stands for `q^1`, the letter must be none that makes an iterate of a power.
    is_bare = is_power and not all(is_infix(each, "^") for each in listed[:length])
    used = tree.names_in(last, *listed) | bound_names(last)
    name = next(n for n in (*("mn" if is_bare else "kij"), "index") if n not in used)
    span = tree.Binding((name,), tree.infix("..", plus(None, high - length + 1), top))
    return tree.Binder(word, (span,), term(tree.Name(name)), place=listed[0].place), length


def _value(expr: Expr) -> Fraction | None:
    """A number that two spellings of one term share. What is not arithmetic gets a checksum."""
    inner = [value for part in parts(expr) if (value := _value(part)) is not None]
    if len(inner) < len(parts(expr)):
        return None
    is_small = bool(inner) and inner[-1] in range(-_MOST_LISTED, 2 * _MOST_LISTED)
    try:
        match expr:
            case tree.Numeral():
                return expr.value
            case tree.Unary("-"):
                return -inner[0]
            case tree.Binary(sign) if sign in _ARITHMETIC:
                return _ARITHMETIC[sign](*inner)
            case tree.Binary("^") if is_small and inner[0].numerator.bit_length() < _MOST_BITS:
                return inner[0] ** int(inner[1])
            case tree.Apply() if word_of(expr) == "factorial" and is_small and inner[0] >= 0:
                return Fraction(factorial(int(inner[0])))
    except ZeroDivisionError:
        return None
    if inner[:1] == [1] and (word_of(expr) == "sqrt" or is_infix(expr, "^")):
        return inner[0]
    if inner == [0] and word_of(expr) == "exp":
        return Fraction(1)
    blank = rewritten(expr, lambda e: DOTS if any(e is part for part in parts(expr)) else None)
    spelt = show(blank) + " ".join(f"{v.numerator:x}/{v.denominator:x}" for v in inner)
    return Fraction(int.from_bytes(blake2b(spelt.encode(), digest_size=8).digest()))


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
