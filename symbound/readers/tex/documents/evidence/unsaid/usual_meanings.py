"""Notation that a text may use by its name alone, such as a Bregman divergence or a sign."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product

from symbound.readers.tex.documents.evidence.unsaid.customs import CUSTOMARY
from symbound.readers.tex.documents.stated_facts import Premise
from symbound.readers.tex.documents.word_meanings import filled_in
from symbound.readers.tex.notation import marks
from symbound.readers.tex.notation.kinds import NUMBER, Kinds
from symbound.readers.tex.notation.marks import head_of, parts, within
from symbound.readers.tex.notation.randomness import equations
from symbound.readers.tex.notation.said_of_names import (
    BREGMAN,
    CONJUGATES,
    MAXIMISED,
    PROBLEM,
    UNCLEAR,
    UNCUSTOMARY,
    Declarations,
)
from symbound.support.errors import InputError
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr

STARRED = "a star marks the minimum"
_GENERATOR = re.compile(r"[fFhR]|[Pp]hi|varphi|[Pp]si|omega")
_OPTIMUM = re.compile(r"(bf)?([wx]|theta)_?star")
_DIVERGENCE = r"D = f(a) - f(b) - \langle \nabla f(b), a - b \rangle"
_OF_A_NUMBER = {
    "sign|sgn": (r"a > 0 \implies D = 1", r"a < 0 \implies D = -1", r"-1 \le D \le 1"),
    "ReLU|relu|Relu": (r"D = \max(a, 0)",),
    "sigmoid": (r"D = \frac{1}{1 + \exp(-a)}",),
}


def usual_meanings(claim: Expr, facts: Sequence[Premise], kinds: Kinds) -> Iterator[Premise]:
    """Yield that of each such term of the claim, unless the text gives its name a value."""
    valued = {
        head_of(subject) for subject, _ in equations([f.expr for f in facts if f.is_definition])
    }
    calls = (e for e in within(claim) if isinstance(e, tree.Apply))
    for call in dict.fromkeys(e for e in calls if head_of(e) and head_of(e) not in valued):
        with suppress(InputError):
            yield from _meanings(call, claim, kinds)


def optimal_values(
    claim: Expr, facts: Sequence[Premise], declared: Declarations
) -> Iterator[Premise]:
    """Yield that `f^*` is `f(x^*)`, and is the least value, if the text gives neither a meaning."""
    present = list(dict.fromkeys(within(claim)))
    calls = [e for e in present if isinstance(e, tree.Apply) and head_of(e) in ("f", "F")]
    if len({e.function for e in calls}) != 1 or declared.says(PROBLEM, MAXIMISED):
        return
    function = calls[0].function
    points = [e for e in present if isinstance(e, tree.Name) and _OPTIMUM.fullmatch(e.name)]
    least = tree.Name(f"{head_of(function)}star")
    if parts(function) or any(e.arguments[1:] for e in calls) or points[1:]:
        return
    is_valued = any(subject == least for subject, _ in equations([f.expr for f in facts]))
    is_valued |= declared.says(least.name, UNCUSTOMARY)
    optima: list[Expr] = [least] * (least in present and not is_valued)
    if any(f.is_optimality and not f.source.endswith("minimiser") for f in facts):
        return
    for point in points:
        own = [
            f for f in facts if f.source.startswith(f"{point.name} is") or point in parts(f.expr)
        ]
        is_best = any(f.is_optimality and head_of(function) in f.names for f in own)
        if is_best or not (
            own or any(declared.says(point.name, w) for w in (UNCLEAR, UNCUSTOMARY))
        ):
            value = tree.Apply(function, (point,))
            yield from (_custom(each, "=", value) for each in optima)
            optima = [value] * bool(optima or (value in present and not is_best))
            if not (is_best or declared.says(PROBLEM, "constrained")) and _is_smooth(
                function, facts
            ):
                slope = tree.call(f"grad_{head_of(function)}", point)
                yield _custom(slope, "=", tree.Numeral("0"))
    for best, call in product(optima, calls):
        is_iterate = isinstance(call.arguments[0], tree.Index)
        if call != best and (is_iterate or not declared.says(PROBLEM, "constrained")):
            yield _custom(best, "<=", call)


def _is_smooth(function: Expr, facts: Sequence[Premise]) -> bool:
    return any(re.fullmatch(f"{head_of(function)} is .*smooth", fact.source) for fact in facts)


def _custom(left: Expr, relation: str, right: Expr) -> Premise:
    return Premise(tree.comparison(left, relation, right), left.place, source=STARRED)


def _meanings(call: tree.Apply, claim: Expr, kinds: Kinds) -> Iterator[Premise]:
    name, declared = head_of(call), kinds.declared
    match parts(call):
        case [point] if kinds.of(point) in (None, NUMBER):
            for spelling, templates in _OF_A_NUMBER.items():
                for each in templates if re.fullmatch(spelling, name) else ():
                    yield filled_in(each, {"D": call, "a": point}, call.place, CUSTOMARY)
        case [tree.Name(generator), a, b] if call.arguments[1:] and declared.redefines(BREGMAN):
            if name in ("B", "D", "calD") and _GENERATOR.fullmatch(generator):
                values: dict[str, Expr] = {"D": call, "f": tree.Name(generator), "a": a, "b": b}
                yield filled_in(_DIVERGENCE, values, call.place, f"{name} is a Bregman divergence")
    if name.endswith("star") and declared.redefines(CONJUGATES) and not call.arguments[1:]:
        yield from _conjugate(call, claim)


def _conjugate(call: tree.Apply, claim: Expr) -> Iterator[Premise]:
    """Yield its value as a supremum, over the variable that the claim has for that function."""
    name = head_of(call).removesuffix("star")
    function = marks.substituted(call.function, {head_of(call): tree.Name(name)})
    extrema = (e for e in within(claim) if isinstance(e, tree.Binder) and e.kind in ("sup", "inf"))
    for extreme in extrema if function else ():
        (letter,), members = extreme.bindings[0].names, extreme.bindings[0].range
        value = tree.Apply(function or call, (point := tree.Name(letter),))
        is_whole = (
            members == tree.Name(f"range_{letter}")
            or marks.word_of(members or point) == marks.SPACE
        )
        if value in within(extreme.body) and is_whole and letter not in marks.free_names(call):
            gain = tree.infix("-", marks.mark(marks.DOT, call.arguments[0], point), value)
            meaning = tree.comparison(call, "=", replace(extreme, kind="sup", body=gain))
            yield Premise(meaning, call.place, source=f"{head_of(call)} is the conjugate of {name}")
            return
