"""Finding where the gap is least in one variable: at a limit, or where its slope vanishes."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import pairwise
from math import floor

from flint import arb

from symbound.kernel import symbols as s
from symbound.kernel.polynomials import TooLargeError, expand
from symbound.kernel.rules import Theorem
from symbound.kernel.sorts import INT
from symbound.kernel.terms import Term, Var, lam, num, substitute
from symbound.numeric.bisection import bisect
from symbound.numeric.closed_roots import roots
from symbound.numeric.points import Points
from symbound.numeric.quick import sign
from symbound.tactics import logic
from symbound.tactics.lemmas import MissingLemmaError
from symbound.tactics.reals import signs
from symbound.tactics.reals.derivatives import slope
from symbound.tactics.reals.forms.simplify import simple
from symbound.tactics.reals.goals import Goal, Move, Moves, Need, by_cases
from symbound.tactics.reals.hypotheses import Limit, limits
from symbound.tactics.reals.moves import cases, intervals
from symbound.tactics.reals.moves.sliding import GapFunction, Path, can_slide, is_smooth, slide
from symbound.tactics.reals.region import Region
from symbound.terms import algebra
from symbound.terms.algebra import as_real
from symbound.terms.binders import ACCUMULATIONS
from symbound.terms.quotients import product, quotient, size
from symbound.terms.shapes import ONE, ZERO, atoms, replace

_MOST_DIVISORS = 5
_TANGLING = 0.31  # the cost of a move that makes the goal more tangled, just above the usual one
_BISECTIONS = 40


def by_derivatives(goal: Goal) -> Moves:
    """Move a variable to where the gap is least, if that leaves a plainer goal."""
    for curve in _all_curves(goal):
        if (move := _best_move(curve)) and move.cost < _TANGLING:
            yield move


def by_pieces(goal: Goal) -> Moves:
    """The moves that `by_derivatives` passes over, and splits where the slope changes sign."""
    for curve in _all_curves(goal):
        move = _best_move(curve)
        if move is None:
            yield from _at_a_turn(curve)
        elif move.cost >= _TANGLING:
            yield move


def _all_curves(goal: Goal) -> list[GapFunction]:
    def compute() -> list[GapFunction]:
        return sorted((c for x in goal.variables for c in _curves(goal, x)), key=_difficulty)

    return goal.region.memo(("curves", goal.claim), compute)


def _best_move(curve: GapFunction) -> Move | None:
    def compute() -> Move | None:
        with suppress(TooLargeError):
            return next(_to_a_minimum(curve), None) or next(_to_both_ends(curve), None)
        return None

    return curve.goal.region.memo(("minimum", curve.goal.claim, curve.atom, curve.divisor), compute)


def _cost(curve: GapFunction, value: Term) -> float:
    """The cost of moving to a value: more if that nests functions or brings in variables."""
    goal = curve.goal
    if not value.free:
        return 0.3
    is_deeper = _nesting(simple(goal.region, curve.at(value))) > _nesting(goal.gap)
    return _TANGLING if is_deeper or not value.free <= goal.gap.free else 0.3


def _nesting(term: Term) -> int:
    own = term.symbol in (s.LN, s.EXP) and bool(term.free)
    return own + max(map(_nesting, term.args), default=0)


def _curves(goal: Goal, x: Var) -> Iterator[GapFunction]:
    """The gap as a function of x, and the gap over each weight of a function in it.

    Divided by the weight of a logarithm, the gap loses that logarithm when differentiated.
    """
    if not is_smooth(goal, x) or any(x in a.free for a in goal.atoms if a.symbol in ACCUMULATIONS):
        return
    groups = algebra.group(goal.polynomial, lambda a: x in a.free and a is not x)
    divisors: dict[Term, None] = {ONE: None}
    for monomial, weight in groups.items() if len(groups) > 1 else ():
        others = frozenset(pair for pair in monomial if pair[0].symbol is not s.LN)
        whole = quotient(s.MUL(algebra.to_term(weight), algebra.monomial_term(others)))
        divisor = product(pair for pair in whole.factors if x in pair[0].free)
        seen = goal.points.signs(divisor)
        if seen in (signs.POSITIVE, signs.NEGATIVE):
            divisors[divisor if seen == signs.POSITIVE else s.NEG(divisor)] = None
    for divisor in sorted(divisors, key=size)[:_MOST_DIVISORS]:
        with suppress(TooLargeError, MissingLemmaError):
            curve = GapFunction(goal, x, divisor)
            if curve.slope.coefficient:
                yield curve


def _difficulty(curve: GapFunction) -> tuple[int, int]:
    factors = [f for f, n in curve.slope.numerator if n % 2 and len(expand(f)) > 1]
    functions = {a for f in factors for a in atoms(f) if a.free and a.args}
    weight = sum(1 if a.symbol is s.SQRT else 3 for a in functions)
    return weight, sum(len(expand(f)) for f in factors)


def _mixed(curve: GapFunction) -> list[Term]:
    points = curve.goal.points
    return [f for f, n in curve.slope.numerator if n % 2 and points.signs(f) >= signs.NON_ZERO]


def _turning_points(curve: GapFunction) -> Iterator[Term]:
    """Values at which the slope vanishes."""
    goal, x = curve.goal, curve.atom
    factors = [f for f, _ in curve.slope.numerator if x in f.free]
    guesses = [root for factor in factors for root in roots(factor, x)]
    for atom in goal.atoms:
        if atom.symbol in (s.LN, s.EXP) and x in atom.free:
            guesses += roots(atom if atom.symbol is s.LN else atom.args[0], x)
    guesses += [ZERO, ONE, *(as_real(y) for y in goal.variables if y is not x)]
    if len(goal.variables) == 1:
        guesses += [num(c.limit_denominator(60)) for c in _crossings(curve)]
    else:
        guesses += [num(Fraction(1, 2))]
    seen = set()
    for guess in guesses:
        if not goal.points.is_defined(guess):
            continue
        there = replace(product(curve.slope.numerator), as_real(x), guess)
        if (
            goal.points.signs(there) == signs.NULL
            and (value := simple(goal.region, guess)) not in seen
        ):
            seen.add(value)
            yield value


def _crossings(curve: GapFunction) -> list[Fraction]:
    """Roughly where the slope, a term in one variable, changes sign between the points."""
    region, x, term = curve.goal.region, curve.atom, curve.slope.term
    assert isinstance(x, Var)

    def between(low: float, high: float, side: int) -> Fraction:
        def is_past(place: float) -> bool:
            return sign(*Points(1, {x: [arb(place)]}).values(term)) != side

        return Fraction(bisect(is_past, high, low, lambda a, b: (a + b) / 2, _BISECTIONS)[0])

    def compute() -> list[Fraction]:
        rows = zip(region.points.values(x), map(sign, region.points.values(term)), strict=True)
        seen = sorted((float(place), side) for place, side in rows if side and abs(place) < 1e300)
        return [between(a, b, side) for (a, side), (b, other) in pairwise(seen) if side != other]

    return region.memo(("crossings", term), compute)


def _to_a_minimum(curve: GapFunction) -> Moves:
    goal, x = curve.goal, curve.atom
    seen = goal.points.sides(curve.slope.term)
    if len(seen) == 1:
        for limit in sorted(
            limits(goal.region, x), key=lambda b: len(b.value.free - goal.gap.free)
        ):
            if limit.side in seen:
                yield from to_limit(curve, limit)
    for place in _crossings(curve) if len(goal.variables) == 1 else ():
        goal.probe(x, num(place))
    for value in _turning_points(curve):
        goal.probe(x, value)
        offset = s.SUB(as_real(x), value)
        sides = goal.points.sides(offset)
        if -1 in goal.points.signs(s.MUL(offset, curve.slope.term)) or not sides:
            continue
        yield from cases.at_an_edge(goal, curve.at(value))
        if len(sides) == 1:
            yield from to_limit(curve, Limit(value, min(sides)))
        elif goal.may_hold(curve.at(value)):
            yield from _from_both_sides(curve, value)
    if len(seen) == 1:
        for value in (ZERO, ONE):
            if goal.points.sides(as_real(x), value) == seen:
                yield from to_limit(curve, Limit(value, min(seen)))


def to_limit(curve: GapFunction, limit: Limit) -> Moves:
    goal, region, end = curve.goal, curve.goal.region, curve.at(limit.value)
    strictly = goal.is_strict and 0 in goal.points.signs(end)
    claim = s.LE(ZERO, end) if strictly else goal.like(end)

    def run(need: Need) -> Theorem:
        there = need(region, claim)
        return curve.conclude(there, slide(curve, region, limit, need, strictly=strictly))

    if strictly and 0 in goal.points.signs(s.SUB(as_real(curve.atom), limit.value)):
        return
    if goal.points.allow(claim) and goal.points.is_defined(end) and can_slide(curve, region, limit):
        way = "rises" if limit.side > 0 else "falls"
        note = f"{{}} {way} with {{}}, so it is least at {{}}"
        yield Move(note, (curve.term, curve.atom, limit.value), run, _cost(curve, limit.value))


def _from_both_sides(curve: GapFunction, value: Term) -> Moves:
    goal, x = curve.goal, as_real(curve.atom)
    halves = {limit.claim(x): limit for limit in (Limit(value, 1), Limit(value, -1))}
    regions = {goal.region.assume(claim): limit for claim, limit in halves.items()}

    def run(need: Need) -> Theorem:
        there = need(goal.region, goal.like(curve.at(value)))

        def half(region: Region) -> Theorem:
            return curve.conclude(
                there, slide(curve, region, regions[region], need, strictly=False)
            )

        return by_cases(goal, list(halves), half).run(need)

    if all(can_slide(curve, region, limit) for region, limit in regions.items()):
        note = "by the sign of its derivative in {}, {} is least at {}"
        yield Move(note, (curve.atom, curve.term, value), run, _cost(curve, value))


def _to_both_ends(curve: GapFunction) -> Moves:
    goal, region, t = curve.goal, curve.goal.region, curve.variable

    def run(path: Path, need: Need) -> Theorem:
        ends = [end.value for end in path.ends]
        there = [need(region, goal.like(curve.at(end))) for end in ends]
        derivatives = curve.derivative, curve.second_derivative
        functions = [lam(t, body) for body in (curve.body, *map(slope, derivatives))]
        law = region.law("concave_ends", *functions, *ends, as_real(curve.atom), conditions=2)
        bends = path.everywhere(law.claim.args[0], derivatives, need)
        return curve.conclude(logic.detach(law, bends), *there)

    usable = [end for end in limits(region, curve.atom) if goal.may_hold(curve.at(end.value))]
    for low, high in ((a, b) for a in usable for b in usable if a.side > b.side):
        bend = slope(curve.second_derivative)
        if goal.points.allow(s.LE(substitute(bend, {t: as_real(curve.atom)}), ZERO)):
            path = Path(curve, region, [low, high])
            if path.allows(curve.second_derivative, s.LE(bend, ZERO)):
                note = "{} is concave in {}, so it is least at {} or at {}"
                terms = (curve.term, curve.atom, low.value, high.value)
                yield Move(note, terms, partial(run, path))


def _at_a_turn(curve: GapFunction) -> Moves:
    """Split where the slope changes sign, or around that place if it has no closed form."""
    goal, x = curve.goal, curve.atom
    assert isinstance(x, Var)
    if not _mixed(curve):
        return
    for value in _turning_points(curve):
        is_inside = goal.points.signs(s.SUB(as_real(x), value)) >= signs.NON_ZERO
        if is_inside and (x.sort is not INT or value.free):
            yield cases.at_value(goal, x, value)
            return
    for place in _crossings(curve)[:1] if len(goal.variables) == 1 else ():
        if x.sort is INT:
            yield cases.at_value(goal, x, num(floor(place)))
        elif around := intervals.gap_around(goal, x, place):
            low, high = around
            middle = s.AND(s.LE(low, x), s.LE(x, high))
            yield by_cases(goal, [s.LE(x, low), s.LE(high, x), middle])
