"""Putting equations into a step, so that its sides come to have the same unknowns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from symbound.readers.tex.documents.evidence import fitted_facts, guards
from symbound.readers.tex.documents.evidence.fitted_facts import unknowns_in
from symbound.readers.tex.documents.evidence.rounds import tidy_index
from symbound.readers.tex.documents.evidence.unsaid.projections import PROJECTIONS
from symbound.readers.tex.documents.stated_facts import Premise
from symbound.readers.tex.notation import marks
from symbound.readers.tex.notation.marks import free_names, head_of, parts, within, word_of
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr

_DEPTH, _BEAM, _MOST_UNFOLDED, _LARGEST = 3, 3, 2, 250


@dataclass(frozen=True, eq=False)
class Substitution:
    """An equation, from one side to another, for all values of the `variables`."""

    old: Expr
    new: Expr
    variables: frozenset[str]
    fact: Premise
    known: frozenset[Expr] | None = None  # if given, these must show that the fact's guard is met

    def at(self, part: Expr) -> Expr | None:
        """What the rule makes of this very expression."""
        if type(part) is not type(self.old) or head_of(part) != head_of(self.old):
            return None
        if not self.variables and (shorter := _among_factors(self.old, self.new, part)):
            return shorter
        values = marks.matched(self.old, part, self.variables, shifts=True)
        if values is None or fitted_facts.averages_an_estimate(self.fact.expr, values):
            return None
        changed = {name: value for name, value in values.items() if value != tree.Name(name)}
        for guard in self.fact.guard if self.known is not None else ():
            case = marks.substituted(guard, changed)
            if not (
                case and self.known and guards.is_met(marks.rewritten(case, tidy_index), self.known)
            ):
                return None
        new = marks.substituted(self.new, changed) if changed else self.new
        return new and marks.rewritten(new, tidy_index)

    def put(self, expr: Expr, only: Expr | None = None) -> Expr:
        """Replace each part that it fits, or `only` that one."""
        # Under a binder, only a name that is shown may be captured, as `t` is in `x_t`.
        shown = free_names(*parts(self.old)) if head_of(self.old) else set()
        if self.known is None:
            shown &= self.variables if not self.fact.is_definition else shown - self.fact.chosen
        if not marks.bound_names(expr).isdisjoint(free_names(self.old, self.new) - shown):
            return expr

        def change(part: Expr) -> Expr | None:
            if (only is None or part == only) and (new := self.at(part)):
                return new
            if isinstance(part, tree.Index | tree.Apply) and head_of(part) == head_of(self.old):
                return part if head_of(part) else None  # `x` is not the `x` of `x_t`
            return None

        return marks.rewritten(expr, change)


def _among_factors(old: Expr, new: Expr, product: Expr) -> Expr | None:
    """A longer product that ends in the factors of `old`, with `new` for them."""
    own, factors = tree.operands_of("*", old), tree.operands_of("*", product)
    if not (1 < len(own) < len(factors) and factors[-len(own) :] == own):
        return None
    return tree.infix("*", *factors[: -len(own)], *[new] * (new != tree.Name("I")))


def rules_in(fact: Premise, known: frozenset[Expr]) -> Iterator[Substitution]:
    expr = fact.expr
    if not (isinstance(expr, tree.Chain) and set(expr.relations) == {"="} and fact.is_certain):
        return
    first, *others = expr.operands
    if any(word_of(e) == marks.ORDER for e in within(expr)):
        return
    if fact.guard and first not in within(others[0]):
        variables = fitted_facts.parameters(first, others[0])
        stated = tree.infix("=>", tree.infix("and", *fact.guard), expr)
        yield Substitution(first, others[0], variables, replace(fact, expr=stated), known)
        if not known.issuperset(fact.guard):
            return
    for other in others:
        for old, new in ((first, other), (other, first)):
            variables = fact.variables
            if fact.is_definition and old is first:
                variables |= fitted_facts.parameters(first, other) - fact.chosen
            is_fixed = isinstance(old, tree.Name) and old.name not in variables
            is_whole = variables & free_names(new) <= free_names(old)
            if old is other and (free_names(new) - free_names(old)) & {"i", "j"}:
                continue  # the `mu` of `E[X_i] = mu` is not to bring in an index
            if free_names(old) and (parts(old) or is_fixed) and is_whole and old not in within(new):
                is_one_case = not (free_names(new) or parts(old) or fact.is_definition)
                yield from [] if is_one_case else [Substitution(old, new, variables, fact)]


def as_written(law: Premise) -> Substitution:
    old, new = parts(law.expr)
    return Substitution(old, new, frozenset(), law)


def with_all(used: Sequence[Substitution], expr: Expr) -> Expr:
    for rule in used:
        expr = rule.put(expr, rule.old if not rule.variables else None)
    return expr


def unshared_in(claim: Expr) -> set[Expr]:
    sides = parts(marks.rewritten(claim, _unprojected))
    return unknowns_in(sides[0]) ^ unknowns_in(sides[-1]) if sides[1:] else unknowns_in(claim)


def _unprojected(expr: Expr) -> Expr | None:
    """A law compares a projection with what is projected, so the two count as one unknown."""
    return (
        parts(expr)[-1] if isinstance(expr, tree.Apply) and head_of(expr) in PROJECTIONS else None
    )


def unfoldings(
    claim: Expr, rules: Sequence[Substitution], facts: Sequence[Premise]
) -> list[tuple[Expr, tuple[Substitution, ...]]]:
    """The few ways to put equations in that leave the fewest unknowns on one side only."""
    compared = unknowns_in(*(f.expr for f in facts if all(f is not r.fact for r in rules)))
    costs: dict[Expr, tuple[int, int, int]] = {}
    ways: dict[Expr, tuple[Substitution, ...]] = {claim: ()}

    def cost(expr: Expr) -> tuple[int, int, int]:
        if expr not in costs:
            unshared = unshared_in(expr)
            costs[expr] = len(unshared - compared), len(unshared), len(ways[expr])
        return costs[expr]

    level = [claim]
    for _ in range(_DEPTH):
        found = []
        for expr in level:
            present = list(dict.fromkeys(within(expr)))
            for rule in rules if len(present) < _LARGEST else ():
                for part in present:
                    if (new := rule.at(part)) is None:
                        continue
                    case = Substitution(part, new, rule.variables & free_names(part), rule.fact)
                    if (changed := rule.put(expr, part)) not in ways:
                        is_same = part == rule.old and rule.put(expr) == changed
                        is_same |= not free_names(part).isdisjoint(marks.bound_names(expr))
                        case = (
                            rule
                            if is_same and rule.variables
                            else replace(case, variables=frozenset())
                        )
                        ways[changed] = (*ways[expr], case)
                        found.append(changed)
        level = sorted(found, key=cost)[:_BEAM]
    better = [each for each in ways if each is not claim and cost(each)[:2] <= cost(claim)[:2]]
    best = sorted(better, key=cost)[:_MOST_UNFOLDED]
    # Sums may agree though their terms do not, if only the sides have the same names.
    if marks.bound_names(claim) and not any(map(_has_same_names, (claim, *best))):
        best += sorted(filter(_has_same_names, ways), key=cost)[:1]
    return [(each, ways[each]) for each in best]


def _has_same_names(claim: Expr) -> bool:
    sides = [free_names(side) - marks.INDEX_LETTERS for side in parts(claim)]
    return bool(sides) and sides[0] == sides[-1]
