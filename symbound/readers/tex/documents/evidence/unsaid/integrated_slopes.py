"""The fundamental theorem of calculus, at the integrals of a step."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from symbound.readers.tex.documents.stated_facts import Premise
from symbound.readers.tex.notation import marks
from symbound.readers.tex.notation.marks import free_names, head_of, parts, within, word_of
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr
from symbound.terms.binders import INTEGRAL_WORD


def integrated_slopes(claim: Expr, facts: Sequence[Premise]) -> Iterator[Premise]:
    """The integral of `g'(t)`, or of `grad f(x + t d) . d`, is the change of `g`, or of `f`."""
    members = {head_of(parts(f.expr)[0]) for f in facts if tree.is_infix(f.expr, "in")}
    for integral in dict.fromkeys(within(claim)):
        match integral:
            case tree.Binder(word, (tree.Binding((name,), span),), body) if (
                word == INTEGRAL_WORD and span and word_of(span) == marks.BETWEEN
            ):
                found = filter(
                    None, (_antiderivative(e, name) for e in dict.fromkeys(within(body)))
                )
                for slope, value in found if parts(span)[1:] else ():
                    low, high = (_at(value, tree.Name(name), end) for end in parts(span))
                    if head_of(value) in free_names(claim) and head_of(slope) not in members:
                        change = tree.infix("-", high, low)
                        law = tree.comparison(replace(integral, body=slope), "=", change)
                        yield Premise(law, claim.place, source=f"{head_of(value)} is smooth")


def _at(value: Expr, variable: Expr, end: Expr) -> Expr:
    """With `x` and `y` for `x + t (y - x)` at 0 and 1, as a step has them."""
    point = parts(value)[0]
    match point, marks.rational(end):
        case tree.Binary("+", start, _), 0:
            return marks.replaced(value, point, start)
        case tree.Binary("+", start, tree.Binary("*", _, tree.Binary("-", last, first))), 1 if (
            first == start
        ):
            return marks.replaced(value, point, last)
    return marks.replaced(value, variable, end)


def _antiderivative(call: Expr, name: str) -> tuple[Expr, Expr] | None:
    """An integrand that has this call in it, and the function whose slope that is."""
    variable, function = tree.Name(name), head_of(call)
    match call:
        case tree.Apply(tree.Name(), (point,)) if point == variable and function.endswith("'"):
            return call, tree.call(function[:-1], point)
        case tree.Apply(tree.Name(), (tree.Binary("+", start, tree.Binary("*", t, way)) as point,)):
            is_line = t == variable and name not in free_names(start, way)
            if is_line and function.startswith("grad_"):
                value = tree.call(function.removeprefix("grad_"), point)
                return marks.mark(marks.DOT, call, way), value
    return None
