"""An integral over any set, or against a measure, as a mean.

Every σ-finite measure has a density with respect to some distribution. With both unknown, the
integral is linear and monotone, and nothing more is known of it.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from symbound.readers.tex.cursor import is_plain_name
from symbound.readers.tex.differentials import INTEGRAL_SIGN
from symbound.readers.tex.expressions import BARE_FUNCTIONS
from symbound.readers.tex.notation import marks
from symbound.readers.tex.notation.marks import family, free_names, parts, within, word_of
from symbound.readers.tex.notation.reading.atoms import (
    FONT,
    AtomReader,
    Tokens,
    closing,
    outer_positions,
)
from symbound.readers.tex.tokens import group_end, spelling
from symbound.support.errors import InputError
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr

MEASURE = "?measure"
_POSITIVE = ("P", "Q", r"\mu", r"\nu", r"\pi", r"\rho", r"\lambda")
_CURVES = (r"\gamma", r"\Gamma", "C")
# Written bare in an integrand, these are functions of its variable.
_FUNCTIONS = BARE_FUNCTIONS | {*"pqPQ", "rho", "nu", "mu", "pi", "ell"}


class _Differential(NamedTuple):
    start: int
    end: int
    measure: Tokens
    variable: Tokens


def integral_as_mean(reader: AtomReader) -> Expr:
    """Read what follows an integral sign."""
    start, scripts = reader.position - 1, reader.take_scripts()
    rest = reader.tokens[reader.position : reader.reach()]
    failure = InputError("this integral is not read", reader.tokens[start].place)
    found = next(_own_differential(rest), None)
    if found is None or not found.start:
        raise failure
    if spelling(rest[found.end : found.end + 1]) not in ("", "+", "-", "*", "/", INTEGRAL_SIGN):
        raise failure
    variable, body = reader.read_apart(found.variable), reader.read_apart(rest[: found.start])
    if not isinstance(variable, tree.Name) or not _shows_all(body, variable.name):
        raise failure
    written = [*reader.tokens[start : reader.position], *(found.measure or found.variable)]
    unknown = reader.unknown(written)
    assert isinstance(unknown, tree.Apply)
    names = [each for each in unknown.arguments if each != variable]
    label = marks.head_of(unknown)[1:]
    density: Expr = tree.call(f"?density {label}", *names, variable)
    is_forward = "^" not in scripts or spelling(scripts.get("_", ())) in ("0", r"-\infty")
    is_forward &= not spelling(scripts.get("^", ())).startswith("-")
    is_forward &= variable.name != "z" or spelling(scripts.get("_", ())) not in _CURVES
    # With no ends, the integral of a formula may be an antiderivative.
    is_forward &= bool(scripts or found.measure) or any(
        isinstance(e, tree.Apply) and marks.head_of(e) for e in within(body)
    )
    if is_forward and (measure := spelling(found.measure[:1])) in ("", *_POSITIVE):
        density = marks.mark(marks.DENSITY, density, label=measure.lstrip("\\"))
    reader.position += found.end
    draw = tree.Draw((variable.name,), tree.call(f"{MEASURE} {label}", *names))
    return tree.Expectation((draw,), tree.infix("*", density, body), place=body.place)


def _own_differential(tokens: Tokens) -> Iterator[_Differential]:
    """Yield the differential that is left when each inner integral has taken its own."""
    positions = outer_positions(tokens)
    signs = [k for k in positions if tokens[k].text == INTEGRAL_SIGN]
    found = [each for k in positions if (each := _differential_at(tokens, k))]
    for count, each in enumerate(found) if len(found) == len(signs) + 1 else ():
        if count == sum(sign < each.start for sign in signs):
            yield each


def _differential_at(tokens: Tokens, start: int) -> _Differential | None:
    """`dx`, `d\\mathbf{x}` or `dQ_t(x)`, if one starts here."""
    if re.fullmatch(FONT, tokens[start].text) and tokens[start + 1 :]:
        at = group_end(tokens, start + 1)
        if spelling(tokens[start + 1 : at]) != "d":
            return None
    elif tokens[start].text == "d" and not re.fullmatch(rf"[_^]|{FONT}", tokens[start - 1].text):
        at = start + 1
    else:
        return None
    if at == len(tokens) or not (is_plain_name(tokens[at].text) or re.match(FONT, tokens[at].text)):
        return None
    end = name_end = group_end(tokens, at + (not is_plain_name(tokens[at].text)))
    while spelling(tokens[end : end + 1]) in ("_", "^"):
        end = group_end(tokens, end + 1)
    if spelling(tokens[end : end + 1]) == "(":
        last = closing(tokens, end)
        return _Differential(start, last + 1, tokens[at:end], tokens[end + 1 : last])
    return _Differential(start, end, (), tokens[at:end]) if end == name_end else None


def _shows_all(body: Expr, name: str) -> bool:
    """Whether all that depends on the variable is written with it."""
    bare = {e.name for e in within(body) if isinstance(e, tree.Name)}
    bare |= {marks.head_of(e) for e in within(body) if isinstance(e, tree.Index)}
    spelt = free_names(*(e for e in within(body) if word_of(e) in ("?", marks.EITHER)))
    hidden = bare - spelt - {name} - marks.bound_names(body)
    # In `E[y | x]` under an integral over `y`, that letter is a random variable.
    is_averaged = any(
        word_of(e) == marks.MEAN and free_names(parts(e)[0]) == {name} for e in within(body)
    )
    is_shown = name in free_names(body) and name not in ("e", "pi")
    return is_shown and not is_averaged and _FUNCTIONS.isdisjoint(map(family, hidden))
