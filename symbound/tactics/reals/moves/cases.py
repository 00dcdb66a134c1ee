"""Case splits, and other moves of logic."""

from collections.abc import Iterator
from itertools import combinations, product
from math import floor

from symbound.kernel import rules
from symbound.kernel import symbols as s
from symbound.kernel.rules import Theorem
from symbound.kernel.sorts import INT
from symbound.kernel.terms import Num, Term, Var, num
from symbound.numeric.closed_roots import roots
from symbound.tactics import logic
from symbound.tactics.reals import signs
from symbound.tactics.reals.forms.simplify import PIECEWISE, branches, natural_power
from symbound.tactics.reals.goals import Goal, Move, Moves, Need, by_cases, split
from symbound.tactics.reals.hypotheses import Known, by_fact, known, limits
from symbound.terms.algebra import as_real
from symbound.terms.quotients import leaves, quotient, size
from symbound.terms.shapes import FALSE, ZERO, atoms, order


def forced(goal: Goal) -> Moves:
    """A split without which an atom cannot be simplified. The innermost goes first."""
    for atom in sorted(goal.atoms, key=size):
        if atom.symbol in PIECEWISE:
            yield from split(goal, [condition for condition, _ in branches(atom)])
        elif atom.symbol is s.POW and atom.args[0] is ZERO:
            yield from _zero_or_not(goal, atom.args[1])
        elif atom.symbol is s.POW and not natural_power(atom):
            yield from _zero_or_not(goal, atom.args[0])


def _zero_or_not(goal: Goal, term: Term) -> Moves:
    if goal.region.side(s.LE(ZERO, term)):
        yield from split(goal, [s.LT(ZERO, term), s.EQ(term, ZERO)])


def on_sign(goal: Goal, term: Term) -> Moves:
    """Split on the term's sign: at a root if it has one, since that gives a variable a limit."""
    for x in sorted(term.free, key=order, reverse=True):
        found = [c for c in roots(term, x) if goal.points.is_defined(c)]
        for c in found:
            if goal.points.signs(s.SUB(as_real(x), c)) >= signs.NON_ZERO:
                yield at_value(goal, x, c)
                return
    yield from split(goal, [s.LE(ZERO, term), s.LE(term, ZERO)])


def at_value(goal: Goal, x: Var, value: Term) -> Move:
    value = quotient(value).term
    if x.sort is INT and isinstance(value, Num):
        below = floor(value.value)
        return by_cases(goal, [s.LE(x, num(below, INT)), s.LE(num(below + 1, INT), x)])
    return by_cases(goal, [s.LE(as_real(x), value), s.LE(value, as_real(x))])


def of_factors(goal: Goal) -> Moves:
    for factor, _ in sorted(quotient(goal.gap).factors, key=lambda pair: size(pair[0])):
        if goal.points.signs(factor) >= signs.NON_ZERO:
            yield from on_sign(goal, factor)


def of_zero(goal: Goal) -> Moves:
    """To show that a product is 0, split on whether one of its factors is."""
    factors = quotient(goal.gap).numerator
    for factor, _ in factors if len(factors) > 1 else ():
        if 0 in goal.points.signs(factor):
            yield from split(goal, [s.EQ(factor, ZERO), s.NOT(s.EQ(factor, ZERO))])


def both_ways(goal: Goal) -> Moves:
    def run(need: Need) -> Theorem:
        halves = [need(goal.region, s.LE(*pair)) for pair in ((ZERO, goal.gap), (goal.gap, ZERO))]
        return logic.follows(goal.claim, *halves)

    yield Move("both inequalities", (), run)


def of_facts(goal: Goal) -> Moves:
    """Split a fact that is a disjunction or a product that vanishes, or has a piecewise atom."""
    for each in known(goal.region):
        claim = each.theorem.claim
        if claim.free.isdisjoint(goal.gap.free):
            continue
        if claim.symbol is s.OR:
            yield from split(goal, list(claim.args))
        elif claim.symbol is s.IMPLIES:
            yield from split(goal, [s.NOT(claim.args[0]), claim.args[1]])
        elif each.gap and claim.symbol is s.EQ and len(parts := quotient(each.gap).numerator) > 1:
            yield from split(goal, [s.EQ(factor, ZERO) for factor, _ in parts])
        elif each.gap and claim.symbol is s.NOT:
            yield from split(goal, [s.LT(ZERO, each.gap), s.LT(each.gap, ZERO)])
        for atom in atoms(claim):
            if atom.symbol in PIECEWISE:
                yield from split(goal, [condition for condition, _ in branches(atom)])


def between_limits(goal: Goal) -> Moves:
    """Where a variable has two limits on one side, split on which is the tighter."""
    for x in goal.variables:
        for first, second in combinations(limits(goal.region, x), 2):
            difference = s.SUB(first.value, second.value)
            are_rivals = first.side == second.side and difference.free <= goal.gap.free
            if are_rivals and goal.points.signs(difference) >= signs.NON_ZERO:
                yield from on_sign(goal, difference)


def of_bases(goal: Goal) -> Moves:
    """Split on the sign of a base: a power is an exponential only where that is positive."""
    for atom in goal.atoms:
        if atom.symbol is s.POW and goal.points.signs(atom.args[0]) >= signs.NON_ZERO:
            yield from split(goal, [s.LE(ZERO, atom.args[0]), s.LT(atom.args[0], ZERO)])


def at_an_edge(goal: Goal, trouble: Term | None = None) -> Moves:
    """Split into the case that a variable equals its limit, and the case that it is beyond.

    Given a troublesome term, use only a limit on which lie all the points where that is undefined.
    """
    values = goal.points.values(trouble) if trouble else []
    undefined = [k for k, value in enumerate(values) if not value.is_finite()]
    points = goal.points.at(undefined) if trouble else goal.points
    for x in goal.variables:
        for limit in limits(goal.region, x):
            seen = points.signs(s.SUB(as_real(x), limit.value))
            is_plain = x.sort is INT or not limit.value.args
            if is_plain and not limit.is_strict and (seen == {0} if trouble else 0 in seen):
                beyond = (limit.value, as_real(x)) if limit.side > 0 else (as_real(x), limit.value)
                yield from split(goal, [s.EQ(as_real(x), limit.value), s.LT(*beyond)])


def by_inverting(goal: Goal) -> Moves:
    """The goal is a fact solved for a variable: `x <= ln(2)`, where `exp(x) <= 2`."""
    for fact, part in _tangled_facts(goal):
        assert part.gap is not None
        if any(
            goal.points.signs(s.SUB(mine, theirs)) == signs.NULL
            for x in goal.variables
            if x in goal.outer and not any(x in a.free for a in goal.outer if a.args)
            if any(x in a.free for a in leaves(part.gap) if a.args)
            for mine, theirs in product(roots(goal.gap, x), roots(part.gap, x))
        ):
            yield _refuting(goal, fact, part, 0.1)


def contraposition(goal: Goal) -> Moves:
    """Deny the goal, and refute a fact that is too tangled to give a limit."""
    return (_refuting(goal, fact, part, 0.6) for fact, part in _tangled_facts(goal))


def _tangled_facts(goal: Goal) -> Iterator[tuple[Theorem, Known]]:
    denials = _denials(goal)
    for fact, (part, *_) in reversed(by_fact(goal.region).items()):
        inside = [atom.free for atom in atoms(part.gap) if atom.args] if part.gap else []
        if fact.claim not in denials and any(free & goal.gap.free for free in inside):
            yield fact, part


def _denials(goal: Goal) -> set[Term]:
    """The denials of earlier goals. To refute one of them would undo a contraposition."""
    return goal.region.root.memo("denials", set)


def _refuting(goal: Goal, fact: Theorem, part: Known, cost: float) -> Move:
    denial = signs.claim(goal.gap, signs.ANY - goal.signs)

    def run(need: Need) -> Theorem:
        _denials(goal).add(denial)
        inner = goal.region.afresh(fact, denial)
        refutation = rules.discharge(denial, need(inner, s.NOT(part.theorem.claim)))
        return logic.follows(goal.claim, refutation, part.theorem)

    return Move("by contraposition with {}", [fact.claim], run, cost)


def contradiction(goal: Goal) -> Moves:
    """No point satisfies the facts, so perhaps none can."""

    def run(need: Need) -> Theorem:
        return logic.follows(goal.claim, need(goal.region, FALSE))

    yield Move("the assumptions contradict each other", (), run)
