"""What a projection onto a convex set does to the Euclidean distances in a step."""

import re
from collections.abc import Iterator, Sequence

from symbound.readers.tex.documents.evidence.unsaid.customs import CUSTOMARY
from symbound.readers.tex.documents.evidence.unsaid.norm_laws import has_euclidean_norm
from symbound.readers.tex.documents.stated_facts import Premise
from symbound.readers.tex.notation import marks
from symbound.readers.tex.notation.kinds import Kinds
from symbound.readers.tex.notation.marks import free_names, head_of, parts, within, word_of
from symbound.readers.tex.notation.said_of_names import NO_PROJECTION, Declarations
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr

PROJECTIONS = ("Pi", "proj", "Proj")


def projection_laws(claim: Expr, facts: Sequence[Premise], kinds: Kinds) -> Iterator[Premise]:
    present = list(dict.fromkeys(within(claim)))
    labels = ("2", "") if has_euclidean_norm(claim, kinds) else ("2",)
    for norm in (e for e in present if isinstance(e, tree.Apply) and word_of(e) == marks.NORM):
        if marks.label_of(norm) not in labels or not tree.is_infix(norm.arguments[0], "-"):
            continue
        sides = parts(norm.arguments[0])
        for image, other in (sides, sides[::-1]):
            if not (isinstance(image, tree.Apply) and _projects(image, facts, kinds.declared)):
                continue
            (members, point), twin = parts(image), tree.Apply(image.function, (other,))
            is_pair = isinstance(other, tree.Apply) and other.function == image.function
            origin = parts(other)[-1] if is_pair else other
            sizes: list[Expr] = [norm, tree.Apply(norm.function, (tree.infix("-", point, origin),))]
            squares = [tree.infix("^", size, tree.Numeral("2")) for size in sizes]
            near, far = squares if squares[0] in present else sizes
            law: Expr = tree.comparison(near, "<=", far)
            if not is_pair:
                is_fixed = tree.comparison(twin, "=", other)
                is_said = any(fact.expr == is_fixed for fact in facts)
                is_inside = is_fixed if is_said else tree.infix("in", other, members)
                law = tree.infix("=>", is_inside, law)
            yield Premise(law, claim.place, source=_source(image))
            break


def memberships(
    formulas: Sequence[Expr], facts: Sequence[Premise], declared: Declarations
) -> Iterator[Premise]:
    """Yield the conditions `x in K` of these formulas that go without saying: x is a projection
    onto K, or an iterate of a method that starts in K and whose every step lands in K."""

    def is_onto(point: Expr, members: Expr) -> bool:
        is_call = isinstance(point, tree.Apply) and _projects(point, facts, declared)
        return is_call and parts(point)[0] == members

    def lands(fact: Premise, name: str, members: Expr) -> bool:
        point, value, *_ = [*parts(fact.expr), fact.expr, fact.expr]
        if not (isinstance(point, tree.Index) and point.sequence == tree.Name(name)):
            return False
        if fact.is_definition:
            return bool(free_names(point.index)) and is_onto(value, members)
        is_later = marks.offset_of(point.index)[1] == 1 and bool(free_names(point.index))
        return is_later and fact.is_optimality and fact.expr == tree.infix("in", point, members)

    def starts(fact: Premise, name: str, members: Expr) -> bool:
        point, value, *_ = [*parts(fact.expr), fact.expr, fact.expr]
        is_first = head_of(point) == name and parts(point) and not free_names(*parts(point))
        is_inside = fact.expr == tree.infix("in", point, members)
        return bool(is_first) and (is_inside or (fact.is_definition and is_onto(value, members)))

    asked = within(*(parts(e)[0] for e in formulas if tree.is_infix(e, "=>")))
    for member in dict.fromkeys(e for e in asked if tree.is_infix(e, "in")):
        point, members = parts(member)
        if is_onto(point, members):
            yield Premise(member, member.place, source=_source(point))
        elif (
            isinstance(point, tree.Index)
            and free_names(point.index)
            and any(lands(f, head_of(point), members) for f in facts)
            and (
                marks.offset_of(point.index)[1] > 0
                or any(starts(f, head_of(point), members) for f in facts)
            )
        ):
            yield Premise(member, member.place, source=CUSTOMARY)


def _source(image: Expr) -> str:
    return f"{head_of(parts(image)[0])} is convex, and {head_of(image)} projects onto it"


def _projects(image: tree.Apply, facts: Sequence[Premise], declared: Declarations) -> bool:
    """Whether it is like `\\Pi_K(y)`, and the text shows no other sort of set or of distance."""
    match image:
        case tree.Apply(tree.Index(tree.Name(name), tree.Name(members)), (_,)):
            letter = members.removeprefix("cal")
        case _:
            return False
    if name not in PROJECTIONS or not letter[0].isupper() or declared.says("norm", "general"):
        return False
    unfit = (NO_PROJECTION, "matrix", "number", "vector")
    if declared.says(name, NO_PROJECTION) or any(declared.says(members, word) for word in unfit):
        return False
    own = (parts(f.expr) for f in facts if f.is_definition and head_of(parts(f.expr)[0]) == name)
    # The nearest point is defined with one name more, over which the distance is minimised.
    return all(
        len(free_names(new) - free_names(old) - {letter}) < 2
        and not re.search(r"\|_[^2]", head_of(new))
        for old, new, *_ in own
    )
