"""Where a point or a rate lies, when a step would make no sense otherwise."""

import re
from collections.abc import Iterator, Sequence
from itertools import permutations, product

from symbound.readers.tex.documents.evidence.fitted_facts import generalised, gives_only_a_kind
from symbound.readers.tex.documents.evidence.unsaid.customs import CUSTOMARY
from symbound.readers.tex.documents.evidence.unsaid.projections import PROJECTIONS
from symbound.readers.tex.documents.stated_facts import Premise
from symbound.readers.tex.notation import marks
from symbound.readers.tex.notation.marks import (
    factors_of,
    free_names,
    head_of,
    parts,
    within,
    word_of,
)
from symbound.readers.tex.notation.roles import picks
from symbound.readers.tex.notation.said_of_names import (
    FITS_BEST,
    MAYBE_OUTSIDE,
    PROBLEM,
    UNCLEAR,
    UNCUSTOMARY,
    Declarations,
)
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr
from symbound.syntax.printer import show

_ZERO, _ONE = tree.Numeral("0"), tree.Numeral("1")
# A strong convexity over a smoothness, or times a step size.
_USUAL_RATE = re.compile(
    r"(mu|alpha|m|lambda|sigma)/(L|beta|M)|1/kappa|(2\*)?((eta|gamma|h)\*(mu|alpha)|(mu|alpha)\*(eta|gamma|h))"
)
_ROUNDS, _DISCOUNT = frozenset("ktKT"), tree.Name("gamma")
_EMPIRICAL = re.compile(r"(cal|bf)?([LR]|err?)(hat(\[[Smn]\])?|\[[Smn]\])")
_OVER_POINTS = ("sum", "sup", "inf")
_USUAL_SPAN, _USUAL_INDEX = re.compile(r"1\.\.[nKN]"), re.compile("[ij]|[ijk]star")


def usual_ranges(claim: Expr, facts: Sequence[Premise], declared: Declarations) -> list[Premise]:
    found = [*_estimates(claim, facts, declared), *_contractions(claim, facts)]
    found += (*_compared_points(claim, facts, declared), *_discounts(claim, facts))
    found += _weights(claim, declared)
    found += _narrower_ranges(claim)
    chosen = [tree.infix("in", point, span) for point, span in picks(claim)]
    return [
        generalised(Premise(each, claim.place, source=CUSTOMARY), claim, [])
        for each in dict.fromkeys([*found, *chosen])
    ]


def _members(claim: Expr) -> Iterator[tuple[tree.Name, Expr]]:
    """Yield `hhat` beside a supremum over `h`, or `x^*` beside a projection, and its set."""
    for holder in within(claim):
        match holder:
            case tree.Binder("sup", (tree.Binding((name,), tree.Name() as members),)):
                if not members.name.startswith("range_"):
                    yield tree.Name(f"{name}hat"), members
            case tree.Binary("-", tree.Apply() as image, tree.Name(name) as point):
                if head_of(image) in PROJECTIONS and name.endswith("star") and parts(image)[1:]:
                    yield point, parts(image)[0]


def _estimates(claim: Expr, facts: Sequence[Premise], declared: Declarations) -> Iterator[Expr]:
    """Yield that such a point is in its set, if the text says nothing of it."""
    found = [(point, members) for point, members in _members(claim) if point in within(claim)]
    for point, members in found if len({members for _, members in found}) == 1 else ():
        if point.name in free_names(claim) and _is_unplaced(point, facts, declared):
            yield tree.infix("in", point, members)


def _is_unplaced(point: tree.Name, facts: Sequence[Premise], declared: Declarations) -> bool:
    """Whether the text says nothing that may put it outside the set that its letter suggests."""
    own = [f for f in facts if point in parts(f.expr) or _is_optimum(point, f)]
    is_other = any(declared.says(point.name, word) for word in (MAYBE_OUTSIDE, UNCUSTOMARY))
    if declared.redefines(MAYBE_OUTSIDE) or is_other:
        return False
    is_fitted = bool(own) and all(fact.source == FITS_BEST for fact in own)
    return is_fitted or not (own or declared.says(point.name, UNCLEAR))


def _is_optimum(point: tree.Name, fact: Premise) -> bool:
    return fact.is_optimality and point.name in fact.names - fact.variables


def rivals(
    chosen: Sequence[Premise], facts: Sequence[Premise], declared: Declarations
) -> Iterator[Premise]:
    """Yield that an `h` or an `h^*` is in the `H` of a minimiser that it is compared with."""
    for fact in (fact for fact in chosen if fact.is_optimality):
        match fact.expr:
            case tree.Binary("=>", tree.Binary("in", tree.Name(name) as point, tree.Name(members))):
                is_alike = name.removesuffix("star") == members.removeprefix("cal").lower()
                if is_alike and _is_unplaced(point, facts, declared):
                    yield Premise(parts(fact.expr)[0], fact.place, source=CUSTOMARY)


def best_fits(claim: Expr, facts: Sequence[Premise], declared: Declarations) -> Iterator[Premise]:
    """Yield that the claim's empirical risk is least at the point which is said to minimise it."""
    risks = [e for e in dict.fromkeys(within(claim)) if isinstance(e, tree.Apply)]
    risks = [e for e in risks if _EMPIRICAL.fullmatch(show(e.function)) and not e.arguments[1:]]
    if len({risk.function for risk in risks}) != 1 or declared.redefines(MAYBE_OUTSIDE):
        return
    fitted = {parts(fact.expr)[0] for fact in facts if fact.source == FITS_BEST}
    for least, other in permutations(risks, 2):
        best, rival = least.arguments[0], other.arguments[0]
        if not (isinstance(best, tree.Name) and isinstance(rival, tree.Name)):
            continue  # with an index, each may be of another class
        is_alike = marks.family(best.name) == marks.family(rival.name) and rival not in fitted
        others = [fact for fact in facts if not _puts_in_the_class(fact, rival)]
        if best in fitted and is_alike and _is_unplaced(rival, others, declared):
            source = f"{show(best)} is taken to minimise {show(least.function)}, among such points"
            yield Premise(tree.comparison(least, "<=", other), claim.place, source=source)


def _puts_in_the_class(fact: Premise, point: tree.Name) -> bool:
    """Whether it puts `h` or `h^*` in `H`, and in no other set."""
    sets = {e.right for e in within(fact.expr) if tree.is_infix(e, "in")}
    usual = marks.family(point.name).upper()
    return bool(sets) and sets <= {tree.Name(usual), tree.Name(f"cal{usual}")}


def _compared_points(
    claim: Expr, facts: Sequence[Premise], declared: Declarations
) -> Iterator[Expr]:
    """Yield that the `y` of `f(y)` is in the range of a `min_x f(x)` that shows none; and the `j`
    of `a_j` in that of a sum or a maximum of the `a_i`."""
    present, bound = list(dict.fromkeys(within(claim))), marks.bound_names(claim)
    for binder in (e for e in present if isinstance(e, tree.Binder) and e.kind in _OVER_POINTS):
        name, members = binder.bindings[0].names[0], binder.bindings[0].range
        is_open = members == tree.Name(f"range_{name}") and binder.kind != "sum"
        is_open &= not (declared.says(PROBLEM, "constrained") or _is_confined(name, facts))
        is_listed = members is not None and _USUAL_SPAN.fullmatch(show(members))
        values = (e for e in within(binder.body) if head_of(e) and tree.Name(name) in parts(e))
        for value, other in product(values if is_open or is_listed else (), present):
            point = (marks.matched(value, other, frozenset([name])) or {}).get(name)
            if not (point and members and head_of(point)) or point == tree.Name(name):
                continue
            is_index = isinstance(point, tree.Name) and _USUAL_INDEX.fullmatch(point.name)
            is_said = declared.says(head_of(point), MAYBE_OUTSIDE)
            is_said |= is_listed is not None and any(point in parts(f.expr) for f in facts)
            is_free = isinstance(point, tree.Index) or bound.isdisjoint(free_names(point))
            if is_free and not is_said and (is_index or is_open):
                yield tree.infix("in", point, members)


def _narrower_ranges(claim: Expr) -> Iterator[Expr]:
    """Yield that a minimum over `x in C` is over some of the points of one over `x`."""
    extrema = (e for e in within(claim) if isinstance(e, tree.Binder) and e.kind in ("sup", "inf"))
    ranges = dict.fromkeys((e.bindings[0].names[0], e.bindings[0].range) for e in extrema)
    for name, members in ranges:
        everything = tree.Name(f"range_{name}")
        is_named = isinstance(members, tree.Name) and members != everything
        if members and is_named and (name, everything) in ranges:
            yield tree.infix("subset", members, everything)


def _is_confined(name: str, facts: Sequence[Premise]) -> bool:
    """Whether the text has given this letter a set or a range, which a minimum may leave unsaid."""
    said = (f.expr for f in facts if not (f.is_definition or gives_only_a_kind(f.expr)))
    return any(tree.Name(name) in parts(e) for e in within(*said) if _is_a_limit(e))


def _is_a_limit(expr: Expr) -> bool:
    return isinstance(expr, tree.Chain) or tree.is_infix(expr, "in")


def _weights(claim: Expr, declared: Declarations) -> Iterator[Expr]:
    """Yield that the `w_i` of a sum of `w_i exp(...)` is not negative."""
    for total in (e for e in within(claim) if isinstance(e, tree.Binder) and e.kind == "sum"):
        weight, *others = factors_of(total.body)
        name, index = head_of(weight).removesuffix("_up"), tree.Name(total.bindings[0].names[0])
        is_usual = name in ("p", "q", "w", "D") and not declared.says(name, "signed")
        if is_usual and index in parts(weight) and list(map(word_of, others)) == ["exp"]:
            yield tree.comparison(weight, ">=", _ZERO)


def _discounts(claim: Expr, facts: Sequence[Premise]) -> Iterator[Expr]:
    """Yield that `0 < gamma < 1`, in a step that has its powers and divides by `1 - gamma`."""
    present, rest = list(within(claim)), tree.infix("-", _ONE, _DISCOUNT)
    divisors = within(*(e.right for e in present if tree.is_infix(e, "/")))
    has_powers = any(tree.is_infix(e, "^") and e.left == _DISCOUNT for e in present)
    if has_powers and rest in divisors and not any(_DISCOUNT.name == f.ranged for f in facts):
        yield tree.Chain((_ZERO, _DISCOUNT, _ONE), ("<", "<"))


def _contractions(claim: Expr, facts: Sequence[Premise]) -> Iterator[Expr]:
    """Yield that in `(1 - mu / L)^k` the base is positive and `k` is not negative, unless the text
    gives a range that may say otherwise."""
    bound = marks.bound_names(claim)
    for power in within(claim):
        match power:
            case tree.Binary("^", tree.Binary("-", one, rate) as base, count) if one == _ONE:
                rounds, names = marks.offset_of(count)[0], free_names(rate)
                is_usual = _USUAL_RATE.fullmatch(show(rate).replace(" ", ""))
                if rounds and head_of(rounds) in _ROUNDS - bound and is_usual and not names & bound:
                    yield tree.comparison(rounds, ">=", _ZERO)
                    if not any(_limits_above(fact, names) for fact in facts):
                        yield tree.comparison(base, ">", _ZERO)


def _limits_above(fact: Premise, names: set[str]) -> bool:
    """Whether it says more of these names, and only of them, than that one is positive."""
    is_sign = bool(fact.ranged) and _ZERO in parts(fact.expr) and len(parts(fact.expr)) == 2
    return set() < fact.names <= names and not is_sign
