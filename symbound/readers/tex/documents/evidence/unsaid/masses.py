"""The masses of a distribution: they sum to 1, and they make a mean a weighted sum."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

from symbound.readers.tex.documents.stated_facts import Premise
from symbound.readers.tex.notation import marks
from symbound.readers.tex.notation.marks import factors_of, head_of, parts, within
from symbound.readers.tex.notation.said_of_names import (
    DATA,
    DISTRIBUTION,
    UNEVEN,
    UNIFORM_DRAWS,
    Declarations,
)
from symbound.readers.tex.notation.subscripts import varies_with_any_draw
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr
from symbound.syntax.printer import show

_ZERO, _ONE = tree.Numeral("0"), tree.Numeral("1")
_SUPPORT = re.compile(r"1\.\.[nNKd]|cal[AXYZ]")
# A sum over a sample, or one that leaves out some terms, is not over all that may be drawn.
_WHOLE = re.compile(r"[01]\.\.[\w()]+|0\.\.\w+ - 1|\\onwards\([01]\)|(?!S$)\w+")
_DRAW = re.compile(r"(?P<point>[A-Za-z](_[kt])?)(\\sim\\?(?P<law>[A-Za-z]+(_[kt])?))?")


def total_masses(claim: Expr, facts: Sequence[Premise]) -> Iterator[Premise]:
    """Yield that the masses of a distribution are such, if the step sums them over one range."""
    sums = [e for e in within(claim) if isinstance(e, tree.Binder) and e.kind == "sum"]
    for fact in (fact for fact in facts if fact.source == DISTRIBUTION):
        law, *support = parts(fact.expr)
        found = {
            total.bindings[0].range: (total, mass)
            for total in sums
            for mass in within(total.body)
            if parts(mass)[-1:] == [tree.Name(total.bindings[0].names[0])]
            if _family_of(mass) == law
        }
        for span, (total, mass) in found.items() if len(found) == 1 else ():
            is_usual = span and not support and _SUPPORT.fullmatch(show(span))
            if is_usual or span in support or (span and head_of(span).startswith("range_")):
                whole = tree.comparison(replace(total, body=mass), "=", _ONE)
                sign = replace(total, kind="forall", body=tree.comparison(mass, ">=", _ZERO))
                source = f"{head_of(law)} is a distribution, and is summed over all its points"
                yield from (Premise(each, fact.place, source=source) for each in (whole, sign))


def weighted_sums(claim: Expr, declared: Declarations) -> Iterator[Premise]:
    present = list(dict.fromkeys(within(claim)))
    means = filter(marks.is_mean, present)
    sums = [e for e in present if isinstance(e, tree.Binder) and e.kind == "sum"]
    sums = [e for e in sums if (span := e.bindings[0].range) and _WHOLE.fullmatch(show(span))]
    is_uniform = declared.redefines(UNIFORM_DRAWS) and not declared.says(DATA, UNEVEN)
    for mean, total in product(means, sums):
        (name,), span = total.bindings[0].names, total.bindings[0].range
        body, point, law = _drawn(mean)
        points = [e for e in within(body) if point and _spelt(e) == point]
        if not points or _may_hide(body, points[0], declared):
            continue
        term = marks.replaced(body, points[0], tree.Name(name))
        masses = (e for e in factors_of(total.body) if parts(e)[-1:] == [tree.Name(name)])
        if name in marks.free_names(body) - {point} or name in marks.bound_names(body):
            continue
        if mass := next((e for e in masses if law and _spelt(_family_of(e)) == law), None):
            value: Expr = tree.Binder("sum", total.bindings, tree.infix("*", mass, term))
            source = f"{head_of(mass)} gives the masses of that distribution"
        elif not law and point[0] in "ijIJ" and is_uniform:
            if not (span and tree.is_infix(span, "..") and parts(span)[0] == _ONE):
                continue
            value = tree.infix("/", tree.Binder("sum", total.bindings, term), parts(span)[1])
            source = f"{point} is taken to be what is drawn uniformly"
        else:
            continue
        yield Premise(tree.comparison(mean, "=", value), claim.place, source=source)


def _drawn(mean: Expr) -> tuple[Expr, str, str]:
    """Its term, and the spellings of the point that it draws and of its law, if it shows them."""
    match mean:
        case tree.Expectation((tree.Draw((point,), law),), body):
            return body, point, "" if head_of(law) == f"P_{point}" else _spelt(law) or "?"
        case tree.Apply(_, (body, *_)) if found := _DRAW.fullmatch(marks.label_of(mean)):
            return body, found["point"], found["law"] or ""
    return mean, "", ""


def _spelt(expr: Expr) -> str:
    """`I_t` for a name with at most an index letter, and "" for anything else."""
    is_plain = isinstance(expr, tree.Name | tree.Index) and not any(map(parts, parts(expr)))
    names = (head_of(expr).removesuffix("_up").rstrip("_"), *map(head_of, parts(expr)))
    return "_".join(names) if is_plain else ""


def _family_of(entry: Expr) -> Expr:
    """The `p_t` of `p_t(i)` or `p_{t,i}`."""
    if isinstance(entry, tree.Apply):
        return entry if entry.arguments[1:] else entry.function
    return entry.sequence if isinstance(entry, tree.Index) else entry


def _may_hide(body: Expr, point: Expr, declared: Declarations) -> bool:
    """Whether something in it may vary with the draw and not show that, as `x_{t+1}` may."""
    rest = marks.replaced(body, point, _ONE)
    is_later = any(
        marks.offset_of(k)[1] > 0 and parts(k) for e in within(rest) for k in parts(e) if head_of(e)
    )
    names = marks.free_names(rest)
    return (
        is_later
        or head_of(point) in names
        or any(
            varies_with_any_draw(name, declared) or head_of(point) in declared.causes(name)
            for name in names
        )
    )
