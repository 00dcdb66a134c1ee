"""What leaves the mean of a supremum as it is, because random signs `sigma_i` are symmetric."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from symbound.readers.tex.documents.stated_facts import Premise
from symbound.readers.tex.notation import marks
from symbound.readers.tex.notation.marks import factors_of, head_of, parts, within, word_of
from symbound.readers.tex.notation.said_of_names import (
    MAYBE_TIED,
    SIGNED_LABELS,
    UNCUSTOMARY,
    Declarations,
)
from symbound.readers.tex.notation.subscripts import (
    GHOST,
    NOISE,
    SAMPLE,
    sources,
    varies_with_any_draw,
)
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr

_ZERO = tree.Numeral("0")
_SIGNS = f"the {NOISE}_i are independent signs"


def sign_symmetries(
    claim: Expr, facts: Sequence[Premise], declared: Declarations
) -> Iterator[Premise]:
    present = list(dict.fromkeys(within(claim)))
    inner = set(within(*(e for mean in present if marks.is_mean(mean) for e in parts(mean))))
    is_under_a_mean = any(map(_is_over_signs, inner))
    for fact in _laws(claim, present, facts, declared):
        yield replace(fact, is_certain=is_under_a_mean)


def _laws(
    claim: Expr, present: Sequence[Expr], facts: Sequence[Premise], declared: Declarations
) -> Iterator[Premise]:
    for mean in filter(_is_over_signs, present):
        body = parts(mean)[0] if word_of(mean) else parts(mean)[-1]
        signs = [e for e in within(body) if head_of(e) == NOISE]
        sums = [e for e in within(body) if isinstance(e, tree.Binder) and e.kind == "sum"]
        total = next((e for e in sums if signs and signs[0] in within(e.body)), None)
        index = tree.Name(total.bindings[0].names[0] if total else "")
        hides_them = any(map(varies_with_any_draw, marks.free_names(body)))
        if not total or signs[1:] or parts(signs[0]) != [index] or hides_them:
            continue
        sign = signs[0]
        centred = tree.comparison(marks.replaced(mean, body, sign), "=", _ZERO)
        terms = (term for e in within(total.body) for _, term in marks.signed_terms(e) if e != term)
        if any(
            marks.free_names(term).isdisjoint(marks.bound_names(body) - {head_of(index)})
            for term in terms
        ):
            yield Premise(replace(total, kind="forall", body=centred), claim.place, source=_SIGNS)
        yield _same(mean, marks.replaced(mean, sign, tree.Unary("-", sign)), _SIGNS)
        term = next((e for e in within(total.body) if sign in factors_of(e)), sign)
        label = marks.replaced(sign, tree.Name(NOISE), tree.Name("y"))
        is_labelled = label in factors_of(term) and list(within(term)).count(label) == 1
        if is_labelled and _has_signs_for_labels(facts, declared):
            plain = marks.replaced(mean, term, marks.without_factor(label, term))
            yield _same(mean, plain, f"{_SIGNS}, and the y_i are signs")
        is_tied = any(declared.says(name, MAYBE_TIED) for name in (SAMPLE, *marks.free_names(term)))
        if not (is_tied or declared.says(GHOST, UNCUSTOMARY)):
            yield from _swapped(present, body, term, sign)


def _same(mean: Expr, other: Expr, source: str) -> Premise:
    return Premise(tree.comparison(mean, "=", other), mean.place, source=source)


def _drawn_by(mean: Expr) -> list[str] | None:
    """It is empty for a plain mean, which draws all."""
    if isinstance(mean, tree.Expectation):
        is_unshown = head_of(mean.draws[0].source).startswith("P_")
        return list(mean.draws[0].names) if is_unshown else None
    if isinstance(mean, tree.Apply) and word_of(mean) == marks.MEAN:
        return sources(label) if (label := marks.label_of(mean)) else []
    return None


def _is_over_signs(mean: Expr) -> bool:
    """Whether it is over the signs, and has a supremum in it and no other mean."""
    drawn, is_last = _drawn_by(mean), not any(map(marks.is_mean, within(*parts(mean))))
    has_extremum = marks.has_extremum(*parts(mean))
    return drawn is not None and (NOISE in drawn or not drawn) and has_extremum and is_last


def _has_signs_for_labels(facts: Sequence[Premise], declared: Declarations) -> bool:
    """Whether the text has made the `y_i` signs, and has given them no other range since."""
    ranges = (parts(f.expr)[-1] for f in facts if head_of((parts(f.expr) or [f.expr])[0]) == "y")
    is_other = any(not isinstance(e, tree.SetLiteral) or _ZERO in parts(e) for e in ranges)
    return declared.redefines(SIGNED_LABELS) and not (is_other or declared.says("y", UNCUSTOMARY))


def _swapped(present: Sequence[Expr], body: Expr, term: Expr, sign: Expr) -> Iterator[Premise]:
    """A sign before `f(z_i') - f(z_i)` only swaps the two, under a mean over both samples."""
    gap = factors_of(term)[-1]
    data = {e for e in within(gap) if isinstance(e, tree.Index) and head_of(e)[:1] in "xyzXYZ"}
    if not (tree.is_infix(gap, "-") and data and all(parts(e) == parts(sign) for e in data)):
        return
    primed = {n: tree.Name(n[:-1] if n[-1] == "'" else n + "'") for n in map(head_of, data)}
    rest = marks.free_names(marks.replaced(body, gap, _ZERO))
    if marks.substituted(parts(gap)[0], primed) != parts(gap)[1] or rest & {*primed, SAMPLE, GHOST}:
        return
    unsigned = marks.replaced(body, term, marks.without_factor(sign, term))
    signed, plain = ([e for e in present if _is_over_both(e, each)] for each in (body, unsigned))
    if signed and plain:
        yield _same(signed[0], plain[0], f"{_SIGNS}, and the primed sample is a copy of the other")


def _is_over_both(mean: Expr, body: Expr) -> bool:
    """Whether it is the mean of just that, over all that stands in it."""
    drawn, is_plain = set[str](), False
    while mean != body and (own := _drawn_by(mean)) is not None:
        drawn, is_plain = drawn | {*own}, is_plain or not own
        mean = parts(mean)[0] if word_of(mean) else parts(mean)[-1]
    needed = {SAMPLE, GHOST} | ({NOISE} & marks.free_names(body))
    return mean == body and (is_plain or drawn >= needed)
