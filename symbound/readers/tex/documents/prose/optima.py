"""What it means that a point is an arg min or an arg max, or is in a set given by a formula."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace

from symbound.readers.tex.documents.stated_facts import Premise, for_all, read_wide
from symbound.readers.tex.documents.word_meanings import filled_in
from symbound.readers.tex.notation import marks
from symbound.readers.tex.notation.marks import head_of, parts
from symbound.readers.tex.notation.reading.atoms import closing, split_at
from symbound.readers.tex.notation.reading.wide import Tokens
from symbound.readers.tex.notation.roles import iterates_beside
from symbound.readers.tex.notation.said_of_names import PROBLEM, Declarations
from symbound.readers.tex.tokens import group_end, spelling
from symbound.support.errors import InputError
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr

SUBGRADIENT = r"f(v) - f(x) \ge \langle g, v - x \rangle"
_MEMBER = tree.Name("uu")
_ARG = re.compile(r"(?:\\(?:math[a-z]+|text[a-z]*|operatorname)\*?|\\)*arg\W*(?:\w*rm)?(min|max)")


def optimality(left: Tokens, right: Tokens) -> list[Premise]:
    """What it says of the left side, if the right is an arg min, an arg max or `\\partial f`."""
    with suppress(InputError):
        if spelling(right[:1]) == r"\partial":
            return _subgradient(*(read_wide(side, right[0].place) for side in (left, right[1:])))
        extreme = _optimised(right)
        last = marks.signed_terms(extreme.body)[-1][1] if extreme else None
        # A last term without the variable may be added to the point, as noise is.
        if extreme and last and extreme.bindings[0].names[0] in marks.free_names(last):
            return attained(read_wide(left, right[0].place), extreme)
    return []


def built_set(left: Tokens, right: Tokens) -> list[Premise]:
    """What `\\{w : ...\\}` on the right says of the left side, or of its members if it is a set."""
    is_braced = spelling(right[:1]) == r"\{" and closing(right, 0) == len(right) - 1
    pieces = split_at(right[1:-1], ":", r"\mid") if is_braced else []
    with suppress(InputError):
        if len(pieces) != 2 or not (pieces[0] and pieces[1] and left):
            return []
        named, bound = (
            read_wide(each, right[0].place) for each in (left, split_at(pieces[0], "in")[0])
        )
        conditions = [read_wide(each, right[0].place) for each in split_at(pieces[1], ",")]
        if not isinstance(bound, tree.Name) or not all(
            isinstance(e, tree.Chain) for e in conditions
        ):
            return []
        is_set = re.match("cal|[A-Z]", head_of(named))
        member, guards = (_MEMBER, [tree.infix("in", _MEMBER, named)]) if is_set else (named, [])
        met = (marks.substituted(each, {bound.name: member}) for each in conditions)
        return [for_all(Premise(each, named.place), {_MEMBER.name}, guards) for each in met if each]
    return []


def _subgradient(slope: Expr, call: Expr) -> list[Premise]:
    if (
        not (isinstance(call, tree.Apply) and head_of(call) and head_of(slope))
        or call.arguments[1:]
    ):
        return []
    values = {"g": slope, "f": call.function, "x": call.arguments[0]}
    return [filled_in(SUBGRADIENT, values, slope.place, f"{head_of(slope)} is a subgradient")]


def _optimised(tokens: Tokens) -> tree.Binder | None:
    """The infimum or the supremum, if the whole of this is the point that attains one."""
    script = next((k for k, token in enumerate(tokens) if token.text == "_"), 0)
    if found := _ARG.fullmatch(spelling(tokens[:script])):
        sign = tokens[0]._replace(text=f"\\{found[1]}")
        start, opening, closing = (
            group_end(tokens, script + 1),
            *(sign._replace(text=t) for t in "[]"),
        )
        extreme = read_wide(
            [sign, *tokens[script:start], opening, *tokens[start:], closing], sign.place
        )
        return extreme if isinstance(extreme, tree.Binder) else None
    return None


def unless_constrained(facts: Sequence[Premise], declared: Declarations) -> tuple[Premise, ...]:
    """Without the gradient that vanishes at an optimum, if that may be one within a set."""

    def vanishes(fact: Premise) -> bool:
        return (
            fact.is_optimality and isinstance(fact.expr, tree.Chain) and "=" in fact.expr.relations
        )

    memberships = (parts(fact.expr) for fact in facts if tree.is_infix(fact.expr, "in"))
    confined = {member for member, space in memberships if marks.word_of(space) != marks.SPACE}
    is_constrained = declared.says(PROBLEM, "constrained")
    return tuple(
        fact
        for fact in facts
        if not (vanishes(fact) and (is_constrained or parts(parts(fact.expr)[0])[-1] in confined))
    )


def same_optima(left: Tokens, right: Tokens, *, is_exact: bool = False) -> Expr | None:
    """For `argmin f = argmin g` over one range: that `f` and `g` rank any two points alike. For
    `argmin f = x - y` over all points: that `f` is least there, which ignores ties."""
    with suppress(InputError):
        first, second = _optimised(left), _optimised(right)
        if first and not (second or is_exact):
            return _is_best(read_wide(right, right[0].place), first)
        if first and second and first.bindings == second.bindings:
            own, other = first.bindings[0], first.bindings[0].names[0] + "_other"
            ranks = []
            for each in (first, second):
                if not (there := _moved(each.body, own.names[0], other)):
                    return None
                ranks.append(
                    tree.comparison(each.body, "<=" if each.kind == "inf" else ">=", there)
                )
            alike = tree.Binder(
                "forall", (replace(own, names=(other,)),), tree.infix("<=>", *ranks)
            )
            return tree.Binder("forall", (own,), alike)
    return None


def _is_best(point: Expr, extreme: tree.Binder) -> Expr | None:
    (name,), members = extreme.bindings[0].names, extreme.bindings[0].range
    is_plain = members == tree.Name(f"range_{name}") and name not in marks.INDEX_LETTERS
    if head_of(point) or not is_plain or not (body := _moved(extreme.body, name, name * 2)):
        return None
    value = marks.substituted(body, {name * 2: point})
    best = value and tree.comparison(value, "<=" if extreme.kind == "inf" else ">=", body)
    return best and tree.Binder("forall", (tree.Binding((name * 2,)),), best)


def _moved(body: Expr, name: str, other: str, rounds: Collection[str] = ()) -> Expr | None:
    """The body at another point. The `x_k` of `x - x_k` is no entry of `x`, and so it stays; nor is
    one whose index is among the `rounds`."""
    if not marks.bound_names(body).isdisjoint([name, other]):
        return None
    indexed = (e for e in marks.within(body) if isinstance(e, tree.Index))
    iterates = iterates_beside(body) | {e for e in indexed if marks.free_names(e.index) & {*rounds}}
    return marks.rewritten(
        body, lambda e: e if e in iterates else tree.Name(other) if e == tree.Name(name) else None
    )


def attained(point: Expr, extreme: Expr) -> list[Premise]:
    """That a point is in the range of an infimum or a supremum, which has its value there."""
    if not (isinstance(extreme, tree.Binder) and head_of(point)):
        return []
    (name,), members = extreme.bindings[0].names, extreme.bindings[0].range
    if point == tree.Name(name) or (members and not head_of(members)):
        return []
    indexed = (e for e in marks.within(point, extreme.body) if isinstance(e, tree.Index))
    rounds = marks.free_names(*parts(point)) - marks.bound_names(extreme.body)
    if name in map(head_of, indexed) and (body := _moved(extreme.body, name, name * 2, rounds)):
        name, extreme = name * 2, replace(extreme, body=body)  # `x_t` is not to vary with `x`
    if (value := marks.substituted(extreme.body, {name: point})) is None:
        return []
    relation, word = ("<=", "minimiser") if extreme.kind == "inf" else (">=", "maximiser")
    best = Premise(
        tree.comparison(value, relation, extreme.body),
        point.place,
        source=f"{head_of(point)} is a {word}",
    )
    if members is None or head_of(members).startswith("range_"):
        facts, values, slope = [for_all(best, {name}, [])], dict[str, Expr](), r"\nabla f(x) = 0"
    else:
        facts = [
            replace(best, expr=tree.infix("in", point, members)),
            for_all(best, {name}, [tree.infix("in", tree.Name(name), members)]),
        ]
        values = {"K": members}
        slope = rf"u \in K \implies 0 {relation} \langle \nabla f(x), u - x \rangle"
    match extreme.body:
        case tree.Apply(function, (tree.Name(argument),)) if argument == name and head_of(function):
            if name not in marks.free_names(function) and not marks.word_of(extreme.body):
                values |= {"f": function, "x": point}
                facts.append(filled_in(slope, values, point.place, best.source))
    return facts
