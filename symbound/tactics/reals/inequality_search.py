"""The search: simplify, factorise, and find the sign of each factor by some move.

A move is tried only if the points allow it, so the first is usually right. Each later one costs
more of an allowance, and the whole search is repeated with larger and larger allowances.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from math import inf

from symbound.kernel import balls, rules
from symbound.kernel import symbols as s
from symbound.kernel.rules import Theorem
from symbound.kernel.sorts import BOOL, KernelError
from symbound.kernel.terms import Term
from symbound.tactics import logic
from symbound.tactics.context import Context
from symbound.tactics.lemmas import MissingLemmaError
from symbound.tactics.reals import instances, moves, oracle, signs
from symbound.tactics.reals.forms.field import settle
from symbound.tactics.reals.forms.simplify import simple, simplify
from symbound.tactics.reals.goals import Goal, Move
from symbound.tactics.reals.hypotheses import as_signs, known
from symbound.tactics.reals.region import Region, Signs, StuckError
from symbound.terms.quotients import Quotient, negated, quotient, size
from symbound.terms.shapes import FALSE

_ALLOWANCES = (1.3, 2.3, 3.3, 4.3, 5.3, 6.5, 8.0)
_SIDE_ALLOWANCES = (1.3, 0.7, 0.7, 0.3, 0.3, 0.3, 0.0, 0.0, 0.0)  # by how deeply they are nested
_DEAD_ENDS = (StuckError, KernelError, MissingLemmaError)

Key = tuple[Region, Term]


@dataclass
class _Agenda:
    """The moves for one goal, made as they are needed, less those that can never work."""

    source: Iterator[Move]
    made: list[Move] = field(default_factory=list)

    def __iter__(self) -> Iterator[Move]:
        yield from list(self.made)
        for move in self.source:
            self.made.append(move)
            yield move


class InequalitySearch:
    def __init__(self, context: Context, facts: Sequence[Theorem]) -> None:
        self.session = context.session
        self.region = Region(context, self._side, facts)
        self.reasons: dict[Key, tuple[Move, list[Key]]] = {}
        self.parts: dict[Key, list[Key]] = {}
        self._open: set[Key] = set()
        self._side_depth = 0
        self._cuts = 0  # how often the allowance has ended a branch

    def run(self, formula: Term) -> Theorem | None:
        if taught := instances.as_written(self.region, formula):
            self.region = self.region.knowing(taught)
        for allowance in _ALLOWANCES:
            cuts = self._cuts
            if (found := self.prove(self.region, formula, allowance)) or cuts == self._cuts:
                return found
        return None

    def prove(self, region: Region, formula: Term, allowance: float) -> Theorem | None:
        try:
            return self._formula(region, formula, allowance)
        except _DEAD_ENDS:
            return None

    def _side(self, region: Region, formula: Term) -> Theorem | None:
        found = signs.read(formula)
        if found and (theorem := signs.evident(region, *found)):
            return theorem
        points, depth, cuts = region.points, self._side_depth, self._cuts
        if depth >= len(_SIDE_ALLOWANCES) or (points.size and not points.suggest(formula)):
            return None
        self._side_depth += 1
        try:
            return self.prove(region, formula, _SIDE_ALLOWANCES[depth] if points.size else 0)
        finally:
            self._side_depth, self._cuts = depth, cuts

    def _formula(self, region: Region, formula: Term, allowance: float) -> Theorem:
        self.session.spend(0.1)
        if not region.points.allow(formula):
            region.memo(("false", formula), lambda: region.learn_from(region.points, formula))
            raise StuckError
        if found := as_signs(formula):
            self.parts[region, formula] = [(region, signs.claim(*found))]
            theorem = self._difference(region, *found, allowance)
            return theorem if theorem.claim is formula else logic.follows(formula, theorem)
        if plain := oracle.linear(region, formula):
            return plain
        for subgoals in _logical_steps(region, formula):
            try:
                proofs = [self._under(region, *subgoal, allowance) for subgoal in subgoals]
            except _DEAD_ENDS:
                continue
            self.parts[region, formula] = [(inner, claim) for inner, _, claim in subgoals]
            used = region.facts if formula is FALSE else ()
            return logic.follows(formula, *proofs, *used)
        return oracle.decide(region, formula)

    def _under(
        self, region: Region, inner: Region, premises: list[Term], claim: Term, allowance: float
    ) -> Theorem:
        return logic.discharge_all(premises, self._formula(inner, claim, allowance))

    def _difference(self, region: Region, gap: Term, wanted: Signs, allowance: float) -> Theorem:
        claim = signs.claim(gap, wanted)
        if theorem := signs.evident(region, gap, wanted) or balls.compare(claim):
            return theorem
        known(region)
        equation, whole = simplify(region, gap), simple(region, gap)
        parts = []
        for factor, needed in _factor_signs(region, whole, wanted):
            if not signs.apparent(region, whole) <= wanted:
                parts.append(self._factor(region, factor, needed, allowance))
        self.parts[region, claim] = parts
        theorem = signs.evident(region, whole, wanted)
        if theorem is None:
            raise StuckError
        if equation:
            theorem = settle(region, signs.transported(theorem, rules.symmetry(equation), wanted))
        signs.record(region, gap, wanted, theorem)
        return theorem

    def _factor(self, region: Region, factor: Term, needed: Signs, allowance: float) -> Key:
        if 1 in needed or needed == signs.NULL or not moves.is_irreducible(factor):
            goal = Goal(region, factor, needed)
            signs.record(region, factor, needed, self._solve(goal, allowance))
        else:
            goal = Goal(region, negated(factor), signs.times(needed, signs.NEGATIVE))
            theorem = signs.evident(region, factor, needed)
            if theorem is None:
                opposite = self._solve(goal, allowance)
                signs.record(region, goal.gap, goal.signs, opposite)
                theorem = signs.flipped(opposite, goal.gap, goal.signs, factor)
            signs.record(region, factor, needed, theorem)
        return region, goal.claim

    def _solve(self, goal: Goal, allowance: float) -> Theorem:
        region, key = goal.region, (goal.region, goal.claim)
        if theorem := signs.evident(region, goal.gap, goal.signs):
            return theorem
        if goal.is_strict and region.points.touches_zero(goal.gap):
            raise StuckError
        failed = region.failures.get(goal.claim, -1)
        if key in self._open or failed >= allowance:
            self._cuts += failed < inf
            raise StuckError
        cuts = self._cuts
        self._open.add(key)
        try:
            if theorem := self._try_moves(goal, allowance):
                return theorem
        finally:
            self._open.remove(key)
        region.failures[goal.claim] = inf if cuts == self._cuts else allowance
        raise StuckError

    def _try_moves(self, goal: Goal, allowance: float) -> Theorem | None:
        region, rank = goal.region, 0
        version = (goal.claim, sum(each.gap is not None for each in known(region)))
        first = region.memo(("first", version), lambda: _Agenda(moves.immediate(goal)))
        for move in first:
            if theorem := self._try(goal, move, 0):
                return theorem
            first.made.remove(move)
        later = region.memo(("later", version), lambda: _Agenda(moves.reductions(goal)))
        pending = iter(later)
        while (left := allowance - 0.7 * rank**0.7) >= 0.29:
            step = next(pending, None)
            if step is None or not region.points.allow(goal.claim):
                return None
            cuts = self._cuts
            if theorem := self._try(goal, step, left - step.cost):
                return theorem
            if cuts == self._cuts:
                later.made.remove(step)
            else:
                rank += 1
        self._cuts += 1
        return None

    def _try(self, goal: Goal, move: Move, allowance: float) -> Theorem | None:
        subgoals: list[Key] = []

        def need(region: Region, formula: Term) -> Theorem:
            subgoals.append((region, formula))
            return self._formula(region, formula, allowance)

        self.session.spend(0.5)
        try:
            theorem = settle(goal.region, move.run(need))
        except _DEAD_ENDS:
            return None
        self.reasons[goal.region, goal.claim] = move, subgoals
        return theorem


def _factor_signs(region: Region, term: Term, wanted: Signs) -> list[tuple[Term, Signs]]:
    """Signs for the factors that give the term a wanted sign. The small factors come first."""
    whole: Quotient = quotient(term)
    factors = sorted(whole.factors, key=lambda pair: (pair[1] > 0, size(pair[0])))
    if not factors or signs.apparent(region, term) <= wanted:
        return []
    found: list[tuple[Term, Signs]] = []
    so_far = frozenset([1 if whole.coefficient > 0 else -1])
    for place, (factor, n) in enumerate(factors):
        seen = region.points.signs(factor)
        zero = signs.NULL if n > 0 and 0 in wanted else frozenset()
        side = seen - {0}
        if seen == signs.NULL and wanted == signs.NULL and n > 0:
            return [*(pair for pair in found if 0 not in pair[1]), (factor, signs.NULL)]
        if n % 2 == 0 or wanted in (signs.NON_ZERO, signs.NULL):
            found += [] if zero else [(factor, side if len(side) == 1 else signs.NON_ZERO)]
        elif len(side) > 1:
            return [(term, wanted)]
        else:
            is_last = all(k % 2 == 0 for _, k in factors[place + 1 :])
            side = signs.times(wanted - {0}, so_far) if is_last else side or signs.POSITIVE
            so_far = signs.times(so_far, side)
            found.append((factor, side | zero))
    return [(term, wanted)] if wanted == signs.NULL else found


def _logical_steps(
    region: Region, formula: Term
) -> Iterator[list[tuple[Region, list[Term], Term]]]:
    """Ways to prove a formula: each subgoal with its region, and what is assumed there."""
    is_denial = formula.symbol is s.NOT
    core = formula.args[0] if is_denial else formula
    symbol, args = core.symbol, core.args
    if formula is FALSE:
        for fact in reversed(region.facts[-4:]):
            yield [(region.afresh(fact), [], s.NOT(fact.claim))]
    elif symbol is s.NOT:
        yield [(region, [], args[0])]
    elif symbol is s.EQ and args[0].sort is BOOL and not is_denial:
        yield [(region, [], s.IMPLIES(*pair)) for pair in (args, args[::-1])]
    elif symbol in (s.AND, s.OR, s.IMPLIES):
        first = s.NOT(args[0]) if is_denial != (symbol is s.IMPLIES) else args[0]
        second = s.NOT(args[1]) if is_denial else args[1]
        if (symbol is s.AND) != is_denial:
            yield [(region, [], first), (region, [], second)]
            return
        for part in filter(region.points.allow, (first, second)):
            yield [(region, [], part)]
        for one, other in ((first, second), (second, first)):
            denied = one.args[0] if one.symbol is s.NOT else s.NOT(one)
            yield [(region.assume(denied), [denied], other)]
