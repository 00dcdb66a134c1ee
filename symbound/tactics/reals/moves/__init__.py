"""The moves of the search, and the order in which they are tried."""

from collections import deque
from collections.abc import Callable

from symbound.kernel import balls
from symbound.kernel import symbols as s
from symbound.kernel.polynomials import TooLargeError
from symbound.kernel.rules import Theorem
from symbound.kernel.sorts import INT
from symbound.kernel.terms import Term, Var, num
from symbound.tactics import logic
from symbound.tactics.lemmas import MissingLemmaError
from symbound.tactics.reals import oracle, signs
from symbound.tactics.reals.goals import Goal, Move, Moves, Need
from symbound.tactics.reals.moves import (
    bounds,
    calculus,
    cases,
    induction,
    intervals,
    substitution,
    transforms,
)
from symbound.tactics.reals.region import StuckError
from symbound.terms.algebra import as_real
from symbound.terms.quotients import quotient
from symbound.terms.shapes import ZERO

Strategy = Callable[[Goal], Moves]

_GREAT_EFFORT = 600_000
_MOST_TERMS_FOR_A_GLANCE = 12


def is_irreducible(term: Term) -> bool:
    return quotient(term).factors == ((term, 1),)


def immediate(goal: Goal) -> Moves:
    """Moves that leave nothing to prove."""
    region, claim = goal.region, goal.claim

    def at_once(_: Need) -> Theorem:
        found = oracle.linear(region, claim) if goal.gap.free else balls.compare(claim)
        if found is None:
            raise StuckError
        return found

    def by_signs(_: Need) -> Theorem:
        for atom in goal.outer:
            _find_sign(goal, atom)
        found = signs.evident(region, goal.gap, goal.signs)
        is_long = len(goal.polynomial) > _MOST_TERMS_FOR_A_GLANCE
        if found is None and is_long and not oracle.is_algebraic(claim):
            raise StuckError
        return found or oracle.decide(region, claim)

    is_linear = all(
        len(m) < 2 and all(isinstance(a, Var) and n == 1 for a, n in m) for m in goal.polynomial
    )
    if is_linear or not goal.gap.free:
        yield Move("arithmetic" if goal.gap.free else "ball arithmetic", (), at_once, 0)
    yield Move("algebra", (), by_signs, 0)


def _find_sign(goal: Goal, atom: Term) -> None:
    """Put the sign of an atom on record, if that is likely to be easy."""
    region, term = goal.region, atom.args[0] if atom.symbol is s.SQRT else as_real(atom)
    is_new = atom.symbol is s.FACTORIAL and term not in region.signs
    if is_new and (whole := region.side(s.LE(num(0, INT), *atom.args))):
        law = logic.detach(region.law("factorial_pos", *atom.args), whole)
        signs.record(region, term, signs.POSITIVE, logic.follows(s.LT(ZERO, term), law))
    is_plain = atom.symbol is s.LN and term is not goal.gap and oracle.is_algebraic(atom.args[0])
    if isinstance(atom, Var) or atom.symbol is s.SQRT or is_plain:
        seen = region.points.signs(term)
        for wanted in (seen, seen | signs.NULL) if len(seen - {0}) == 1 else ():
            if signs.apparent(region, term) <= wanted or region.side(signs.claim(term, wanted)):
                return


def reductions(goal: Goal) -> Moves:
    """The first move of each strategy, then the second of each, and so on."""
    if forced := next(_guarded(cases.forced, goal), None):
        yield forced._replace(cost=0.05)
        return
    if not goal.points.size:
        yield from _guarded(cases.contradiction, goal)
        return
    if goal.signs == signs.NULL:
        strategies: list[Strategy] = [
            induction.unfold_binomials,
            induction.induct,
            cases.of_facts,
            cases.of_zero,
            cases.both_ways,
            cases.at_an_edge,
        ]
    elif goal.signs == signs.NON_ZERO or len(quotient(goal.gap).factors) > 1:
        strategies = [cases.of_factors, cases.of_facts, cases.contraposition, _harder]
    else:
        strategies = _FOR_AN_INEQUALITY
    waiting = deque(_guarded(strategy, goal) for strategy in strategies)
    while waiting:
        source = waiting.popleft()
        if move := next(source, None):
            waiting.append(source)
            yield move


def _guarded(strategy: Strategy, goal: Goal) -> Moves:
    try:
        for move in strategy(goal):
            goal.region.context.session.spend(1)
            yield move
    except (StuckError, TooLargeError, MissingLemmaError):
        return


def _harder(goal: Goal) -> Moves:
    if oracle.is_algebraic(goal.claim):
        yield Move("algebra", (), lambda _: oracle.decide(goal.region, goal.claim, _GREAT_EFFORT))


_FOR_AN_INEQUALITY: list[Strategy] = [
    cases.by_inverting,
    transforms.part_by_part,
    transforms.plainly_helpful,
    bounds.by_facts,
    intervals.enclose,
    bounds.decisively,
    induction.induct,
    induction.unfold_binomials,
    calculus.by_derivatives,
    bounds.inside,
    calculus.by_pieces,
    substitution.change_variable,
    bounds.by_lemmas,
    transforms.speculative,
    cases.of_facts,
    bounds.for_a_tail,
    cases.between_limits,
    cases.of_bases,
    cases.at_an_edge,
    cases.contraposition,
    _harder,
]
