"""The facts that bear on one step, fitted to its own terms."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice, product

from symbound.readers.tex.documents.stated_facts import Premise
from symbound.readers.tex.notation import marks
from symbound.readers.tex.notation.marks import free_names, head_of, parts, within, word_of
from symbound.readers.tex.notation.randomness import equations
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr
from symbound.syntax.printer import show

_MOST_FACTS, _MOST_INSTANCES, _MOST_UNFOLDINGS, _LARGEST = 6, 6, 4, 400
_BY_CHANCE = re.compile(r".*hat.*|tau|(bf)?[AIJSUVWXYZ]'?")  # these may well be random


def unknowns_in(*exprs: Expr) -> set[Expr]:
    """The names with their indices and arguments, and the expectations, norms and the like."""
    found, pending = set(), list(exprs)
    while pending:
        expr = pending.pop()
        if head_of(expr):
            found.add(expr)
        else:
            pending += parts(expr)
    bound = marks.bound_names(*exprs)
    return {e for e in found if not (isinstance(e, tree.Name) and e.name in {*bound, "e", "pi"})}


def is_restatement(fact: Expr, claim: Expr) -> bool:
    return isinstance(fact, tree.Chain) and set(parts(fact)) == set(parts(claim))


def _has_an_order(expr: Expr) -> bool:
    """Its O(...) is another quantity at each value of its names, so it is used at one only."""
    return any(word_of(e) == marks.ORDER for e in within(expr))


def instances(fact: Premise, targets: Sequence[Expr]) -> Iterator[Premise]:
    """Yield the cases of a general fact whose functions and expectations are all in the targets."""
    variables = fact.variables & free_names(fact.expr)
    if not variables or _has_an_order(fact.expr):
        yield replace(fact, variables=frozenset()) if variables else fact
        return
    stated = parts(fact.expr)[-1] if tree.is_infix(fact.expr, "=>") else fact.expr
    is_term = [
        e
        for e in within(fact.expr)
        if head_of(e) or (word_of(e) == marks.MEAN and e in within(stated) and variables != {"i"})
    ]
    patterns = [e for e in is_term if parts(e) and variables & free_names(e)]
    if not variables <= free_names(*patterns):  # as in a bound on `|T u - T v|`
        patterns += [
            e for e in within(fact.expr) if word_of(e) == marks.NORM and variables & free_names(e)
        ][:1]
    if fact.is_optimality and not patterns:  # its gradient is compared with each point of `f`
        patterns = [_undifferentiated(e, min(variables)) for e in is_term if _is_gradient(e)][:1]
    present = list(dict.fromkeys(e for e in within(*targets) if parts(e)))
    if fact.is_optimality and not any(
        marks.matched(p, e, variables) for p in patterns for e in present
    ):
        patterns = [e for e in within(stated) if word_of(e) == marks.DOT][:1] or patterns
    options = [
        [m for e in present if (m := marks.matched(p, e, variables)) is not None]
        for p in dict.fromkeys(patterns)
    ]
    found = []
    for choice in islice(product(*options), 300):
        values = {name: value for each in choice for name, value in each.items()}
        is_consistent = all(
            values[name] == value for each in choice for name, value in each.items()
        )
        is_trivial = fact.source and len(set(values.values())) < len(values)
        is_consistent &= not averages_an_estimate(fact.expr, values)
        if is_consistent and not is_trivial and (expr := marks.substituted(fact.expr, values)):
            pairs = (e for e in within(expr) if tree.is_infix(e, "-") or isinstance(e, tree.Chain))
            if fact.is_optimality:  # `|x - x_t|` may well vanish at the other point
                pairs = (e for e in within(expr) if isinstance(e, tree.Chain))
            if any(len(set(parts(each))) == 1 for each in pairs):
                continue
            still = frozenset(free_names(*(values[n] for n in _under_means(fact.expr) & {*values})))
            found.append(replace(fact, expr=expr, variables=variables - set(values), still=still))
    found = [each for each in found if _keeps_integers(each.expr, variables)]
    yield from [each for each in found if not (each.variables and each.source)][:_MOST_INSTANCES]


def averages_an_estimate(fact: Expr, values: Mapping[str, Expr]) -> bool:
    """What holds of the mean at each fixed `h` need not hold at one that the data chose."""
    chosen = {
        name
        for name, value in values.items()
        if any(map(_BY_CHANCE.fullmatch, free_names(value) - {name}))
    }
    return bool(chosen) and not chosen.isdisjoint(_under_means(fact))


def _under_means(fact: Expr) -> set[str]:
    return free_names(*filter(marks.is_mean, within(fact)))


def _is_gradient(expr: Expr) -> bool:
    return isinstance(expr, tree.Apply) and head_of(expr).startswith("grad_")


def _undifferentiated(gradient: Expr, point: str) -> Expr:
    """The `f(y)` for `grad f(x)`."""
    name = head_of(gradient)
    new = {tree.Name(name): name.removeprefix("grad_"), parts(gradient)[-1]: point}
    return marks.rewritten(gradient, lambda e: tree.Name(new[e]) if e in new else None)


def _keeps_integers(case: Expr, variables: frozenset[str]) -> bool:
    """Whether what was put for the `n` of "for all n in ℕ" is plainly an integer."""
    members = [
        parts(e)[0]
        for e in within(case)
        if tree.is_infix(e, "in") and isinstance(space := parts(e)[1], tree.Apply)
        if word_of(space) == marks.SPACE and marks.label_of(space)[0] in "NZ"
    ]
    return all(
        tree.is_infix(e, "+", "-", "*")
        or (isinstance(e, tree.Name) and e.name in {*variables, *marks.INDEX_LETTERS})
        or (isinstance(e, tree.Numeral) and show(e).isdigit())
        for e in within(*members)
    )


def _limits(fact: Premise, facts: Sequence[Premise]) -> dict[str, list[Premise]]:
    """The other facts that compare a name of this one with something, or put it in a set."""
    names = set() if fact.is_definition else fact.names - fact.variables
    # A range that was in force at a display still limits it, once another has been given.
    earlier = (Premise(each, fact.place) for each in fact.rounds or ())
    facts = list({f.expr: f for f in (*(f for f in earlier if f.ranged), *facts)}.values())
    return {
        name: [
            other
            for other in facts
            if other.expr != fact.expr and name not in other.variables
            if tree.Name(name) in parts(other.expr)
        ]
        for name in names
    }


def _parts_two_indices(fact: Expr) -> bool:
    is_denial = isinstance(fact, tree.Chain) and fact.relations == ("!=",)
    return is_denial and all(head_of(e) in marks.INDEX_LETTERS for e in parts(fact))


def hides(fact: Premise, index: str, facts: Sequence[Premise]) -> bool:
    """Whether a plain name in the fact varies with the index, as `c` does after `c = 1/t`."""
    plain = {e for e in within(fact.expr) if isinstance(e, tree.Name)}
    varying = (each.expr for each in facts if index in each.names)
    # The `mu` of `mu = E[X_i]` is one mean for all.
    values = equations([f for f in varying if all(word_of(e) != marks.MEAN for e in within(f))])
    return any(
        subject in plain - {tree.Name(index)} and index in free_names(value)
        for subject, value in values
    )


def generalised(
    fact: Premise, claim: Expr, facts: Sequence[Premise], general: frozenset[str] = frozenset()
) -> Premise:
    """A fact about `x_i` is taken to hold for each `i` that the step sums or ranges over.

    A name that other facts limit stands for one thing, unless it is an index with a range,
    or is among the `general` ones that the fact was stated for all values of.
    """
    expr, names = fact.expr, free_names(fact.expr)
    if _has_an_order(expr):
        return replace(fact, variables=frozenset())
    is_value = (
        isinstance(expr, tree.Chain)
        and expr.relations == ("=",)
        and not free_names(expr.operands[1])
        and word_of(expr.operands[0]) != marks.MEAN
        and bool(head_of(expr.operands[0]) or names.isdisjoint(marks.INDEX_LETTERS))
    )
    if fact.chosen if fact.is_definition else is_value:  # `h(x) = 0` is mostly said of one point
        return fact
    binders = [
        (b.names[0], b.range)
        for e in within(claim)
        if isinstance(e, tree.Binder)
        for b in e.bindings
    ]
    binders += [
        (n, None)
        for e in within(claim)
        if isinstance(e, tree.Expectation)
        for n in e.draws[0].names
    ]
    inside = {n for e in within(expr) if head_of(e) for n in free_names(*parts(e))}
    limits = _limits(fact, facts) if binders else {}
    for name, members in reversed(list(dict(reversed(binders)).items())):
        if (
            name not in names & (inside | general)
            or name in free_names(claim)
            or hides(fact, name, facts)
        ):
            continue
        guards = [] if name in general else limits.get(name, [])
        guards = [g for g in guards if g.names <= names or not _parts_two_indices(g.expr)]
        is_counted = name in marks.INDEX_LETTERS or (members and tree.is_infix(members, ".."))
        is_index = is_counted and all(
            g.ranged or tree.is_infix(parts(g.expr)[-1], "..") or _parts_two_indices(g.expr)
            for g in guards
        )
        guards = [g for g in guards if g.expr not in within(expr)]
        if (is_index or not guards) and not (name in fact.chosen and name in limits):
            if guards:
                expr = tree.infix("=>", tree.infix("and", *(g.expr for g in guards)), expr)
            expr = tree.Binder("forall", (tree.Binding((name,), members),), expr)
    return replace(fact, expr=expr, variables=fact.variables - marks.bound_names(expr))


def gives_only_a_kind(fact: Expr) -> bool:
    match fact:
        case tree.Binary("in", _, tree.Apply() as space) if word_of(space) == marks.SPACE:
            return bool(space.arguments) or marks.label_of(space) in ("R", "Z")
    return False


def relevant(facts: Sequence[Premise], claim: Expr) -> list[Premise]:
    """The ranges of the step's names, and the nearest facts that speak mostly of its unknowns."""
    own = unknowns_in(claim)
    known = own | {e for e in within(claim) if head_of(e)}
    found: dict[Expr, Premise] = {}
    letters = tree.names_in(claim)
    for fact in facts:
        if fact.ranged or len(found) >= _MOST_FACTS or letters.isdisjoint(fact.names):
            continue
        is_member = tree.is_infix(fact.expr, "in") and free_names(fact.expr) <= {
            *free_names(claim),
            *marks.bound_names(claim),
        }
        if fact.is_definition and parts(fact.expr)[0] not in known:
            continue
        is_space = tree.is_infix(fact.expr, "in") and word_of(parts(fact.expr)[1]) == marks.SPACE
        if gives_only_a_kind(fact.expr) or (is_space and parts(fact.expr)[0] not in known):
            continue
        for case in instances(fact, [claim]):
            theirs = unknowns_in(case.expr)
            shared = theirs & known
            is_near = len(theirs - known) <= (
                2 if len(shared) > 1 or any(map(parts, shared)) else 1
            )
            if is_member or (shared and (is_near or case.source)):
                general = fact.variables | (case.names - fact.names)
                found.setdefault(case.expr, generalised(case, claim, facts, general))
    names = free_names(claim, *found)
    ranges = {fact.expr: fact for fact in facts if fact.ranged in names}
    return [*ranges.values(), *found.values()]


def unfolded(claim: Expr, facts: Sequence[Premise]) -> tuple[Expr, list[Premise], list[Premise]]:
    """Write out each name that an equation gives a value to, in the step and in the other facts.

    The result is the step, the equations that were used, and the other facts.
    """
    used: list[Premise] = []
    others = list(facts)
    for _ in range(_MOST_UNFOLDINGS):
        letters = free_names(claim)
        for fact in (f for f in others if head_of(next(iter(parts(f.expr)), f.expr)) in letters):
            changed = _put(fact, claim)
            is_new = (
                not any(
                    parts(fact.expr)[0] == parts(u.expr)[0] or parts(u.expr)[0] in within(fact.expr)
                    for u in used
                )
                if changed != claim
                else False
            )
            if is_new and len(list(within(changed))) < _LARGEST:
                claim, used = changed, [*used, fact]
                rest = [other for other in others if other is not fact]
                name = head_of(parts(fact.expr)[0])
                others = [
                    replace(o, expr=_put(fact, o.expr)) if name in o.names and not o.ranged else o
                    for o in rest
                ]
                break
        else:
            break
    return claim, used, others


def parameters(subject: Expr, value: Expr) -> frozenset[str]:
    """The names that a definition is for all values of: `t` and `x`, in that of `f_{t+1}(x)`."""
    arguments = subject.arguments if isinstance(subject, tree.Apply) else ()
    names = {a.name for a in arguments if isinstance(a, tree.Name)}
    for index in parts(subject)[: len(parts(subject)) - len(arguments)]:
        base, offset = marks.offset_of(index)
        if isinstance(base, tree.Name) and (base.name in marks.INDEX_LETTERS or not offset):
            names.add(base.name)
    return frozenset(name for name in names & free_names(value) if marks.family(name) == name)


def _is_captured(value: Expr, values: Mapping[str, Expr]) -> bool:
    """Whether a plain mean would average what was put into it, as well as what it is over."""
    means = (e for e in within(value) if e == marks.mark(marks.MEAN, *parts(e)[:1]))
    return any(averages_an_estimate(mean, values) for mean in means)


def _put(equation: Premise, expr: Expr) -> Expr:
    match equation.expr:
        case tree.Chain((subject, value, *_), ("=", *_)) if (
            head_of(subject) and equation.is_certain
        ):
            pass
        case _:
            return expr
    if (
        subject in within(value)
        or word_of(subject) == "?"
        or not (free_names(value) or equation.is_definition)
    ):
        return expr
    variables = equation.variables
    if equation.is_definition:
        variables |= parameters(subject, value) - equation.chosen
    if _has_an_order(value):
        if not marks.bound_names(expr).isdisjoint(equation.names):
            return expr
        variables = frozenset()
    # Under a binder, only a name that the subject shows may be captured, as `t` is in `x_t`.
    captured = marks.bound_names(expr) & (
        {head_of(subject)} | equation.chosen | free_names(value) - free_names(subject)
    )
    if captured & free_names(equation.expr) or head_of(subject) not in free_names(expr):
        return expr

    def change(part: Expr) -> Expr | None:
        if (values := marks.matched(subject, part, variables)) is not None:
            if _is_captured(value, values):
                return part
            return marks.substituted(value, values) if values else value
        if isinstance(part, tree.Index | tree.Apply) and head_of(part) == head_of(subject):
            return part  # `x` is not the `x` of `x_t`
        return None

    return marks.rewritten(expr, change)
