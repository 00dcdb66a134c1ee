"""Drawing points that satisfy some facts. It is seeded, so they are always the same ones.

`sample` spreads them over all scales and onto the edges, to catch a false guess. `ordinary` keeps
to a few round numbers, at which a person would compare two formulas.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from random import Random

from flint import arb

from symbound.kernel import symbols as s
from symbound.kernel.polynomials import TooLargeError
from symbound.kernel.sorts import INT
from symbound.kernel.terms import Term, Var
from symbound.numeric.closed_roots import roots
from symbound.numeric.points import Points, anywhere, distance
from symbound.terms import algebra
from symbound.terms.functions import Ball
from symbound.terms.shapes import is_comparison, order

SIZE = 48
_ROUNDS, _ORDERS, _REPAIRS = 7, 4, 60
_INTEGERS = (10, 2, 1, 5, 100, 10_000, 0, 10**6, 10**12, -1, -100)
_REALS = tuple(map(Fraction, "2 1/20 3/2 1/2 1 10 1/1000 1000 0 -1 -1/2 1e9".split()))  # noqa: SIM905

Exact = Mapping[Var, int | Fraction]


def sample(facts: Sequence[Term], start: Points | None = None) -> Points:
    """Points that satisfy the facts, or perhaps none. If they are few, those of `start` help."""
    random = Random(len(facts))
    variables = sorted({x for fact in facts for x in fact.free}, key=order)
    best = Points(0, {})
    for attempt in range(_ORDERS):
        sequence = _drawing_order(variables, facts)
        if attempt:
            random.shuffle(sequence)
        points = _extend(Points(SIZE * (1 + attempt), {}), sequence, facts, random)
        best = points if points.size > best.size else best
        if 2 * best.size >= SIZE or len(variables) < 2:
            break
    if not start or not start.size or best.size >= 0.8 * SIZE:
        return best
    kept = _extend(start, [x for x in variables if x not in start.variables], facts, random)
    if not (kept.size and best.size):
        return kept if kept.size else best
    return best.joined(kept.at(range(min(SIZE, kept.size))))


def ordinary(
    variables: Iterable[Var],
    facts: Sequence[Term],
    holds: Callable[[Term, Exact], bool],
    large: Var | None,
    attempts: int,
) -> Iterator[Exact]:
    """Exact points at which `holds` passes every fact, the most ordinary first.

    Each attempt starts from round values, with `large` in the ten thousands, and changes one
    variable of a broken fact at a time.
    """
    free, random = sorted(variables, key=lambda x: x.name), Random(0)
    choices: dict[Var, Sequence[int | Fraction]] = {
        x: _INTEGERS if x.sort is INT else _REALS for x in free
    }
    for attempt in range(attempts):
        point: dict[Var, int | Fraction] = {
            x: random.choice(choices[x][: 1 + attempt]) + Fraction(k, 64) * (x.sort is not INT)
            for k, x in enumerate(free)
        }
        point |= {large: 10_000 * (1 + attempt)} if large else {}
        for turn in range(_REPAIRS):
            broken = [fact for fact in facts if not holds(fact, point)]
            if not broken:
                yield point
                break
            movable = sorted(random.choice(broken).free, key=lambda x: x.name)
            if not movable:
                return
            x = random.choice(movable)
            alike = [point[y] for y in movable if y is not x and y.sort is x.sort]
            point[x] = random.choice([*choices[x][: 2 + turn // 2], *alike[: turn // 10]])


def _drawing_order(variables: Sequence[Var], facts: Sequence[Term]) -> list[Var]:
    """A variable for which its facts can be solved comes after the others in them."""
    left, backwards = list(variables), []
    while left:
        hard = {
            x: sum(len(f.free) > 1 and not _linear(f, x) for f in facts if x in f.free)
            for x in reversed(left)
        }
        backwards.append(min(hard, key=lambda x: (hard[x], x.sort is INT)))
        left.remove(backwards[-1])
        facts = [fact for fact in facts if backwards[-1] not in fact.free]
    return backwards[::-1]


def _extend(points: Points, variables: list[Var], facts: Sequence[Term], random: Random) -> Points:
    waiting = set(variables)
    if settled := [fact for fact in facts if fact.free.isdisjoint(waiting)]:
        points = points.where(s.conjunction(settled))
    for x in variables:
        waiting.remove(x)
        ready = [fact for fact in facts if x in fact.free and fact.free.isdisjoint(waiting)]
        points = _draw(points, x, ready, random)
    return points


def _draw(points: Points, x: Var, facts: list[Term], random: Random) -> Points:
    """The points with a value for x that satisfies the facts. Those that get none are dropped."""
    lows: list[Ball] = [None] * points.size
    highs: list[Ball] = [None] * points.size
    anchors = []
    for fact in facts:
        if not (line := _linear(fact, x)):
            anchors += [points.values(root) for root in _edges(fact, x)]
            continue
        for k, (a, b) in enumerate(zip(*map(points.values, line), strict=True)):
            edge = -b / a
            if (a > 0 or fact.symbol is s.EQ) and (lows[k] is None or edge > lows[k]):
                lows[k] = edge
            if (a < 0 or fact.symbol is s.EQ) and (highs[k] is None or edge < highs[k]):
                highs[k] = edge
    found: dict[int, Ball] = {}
    for turn in range(_ROUNDS):
        places = [k for k in range(points.size) if k not in found]
        if 12 * len(places) <= points.size:
            break
        column = [_propose(random, x, lows[k], highs[k], [a[k] for a in anchors]) for k in places]
        if not turn:
            _put_on_edges(column, lows, highs, x, random)
        truths = _satisfied(points.at(places).having(x, column), facts, x)
        found |= {k: value for k, value, ok in zip(places, column, truths, strict=True) if ok}
    return points.at(list(found)).having(x, list(found.values()))


def _satisfied(points: Points, facts: list[Term], x: Var) -> list[bool]:
    """A tie counts only at an edge that was aimed for: `1 + exp(-x)` is near 1, but never 1."""
    found = [bool(truth) for truth in points.truths(s.conjunction(facts))]
    for fact in facts:
        if is_comparison(fact) and not _linear(fact, x):
            rows = zip(points.values(s.SUB(*fact.args)), points.values(x), strict=True)
            for k, (gap, place) in enumerate(rows):
                if gap.contains(0) and not gap.is_zero() and place.is_exact():
                    found[k] = False
    return found


def _put_on_edges(
    column: list[Ball], lows: list[Ball], highs: list[Ball], x: Var, random: Random
) -> None:
    """Make sure of some points on each edge, and just inside it."""
    steps = [0, 0, 1e-2, 1e-4] if x.sort is not INT else [0, 0, 1]
    wanted = [(side, step) for side in (1, -1) for step in steps]
    for (side, step), k in zip(
        wanted, random.sample(range(len(column)), len(column)), strict=False
    ):
        edge, other = (lows[k], highs[k])[::side]
        if edge is not None and x.sort is INT:
            column[k] = (edge.mid().ceil() if side > 0 else edge.mid().floor()) + side * step
        elif edge is not None:
            column[k] = edge + step * (side if other is None else other - edge)


def _propose(random: Random, x: Var, low: Ball, high: Ball, anchors: list[Ball]) -> Ball:
    if anchors and random.random() < 0.7:
        anchor = random.choice(anchors)
        if random.random() < 0.5:
            low = anchor if low is None or anchor > low else low
        else:
            high = anchor if high is None or anchor < high else high
    if low is None and high is None:
        return anywhere(random, x)
    is_upward = high is None or (low is not None and random.random() < 0.5)
    edge, step = low if is_upward else high, arb(distance(random) * (random.random() > 0.06))
    if low is not None and high is not None:
        step = (high - low) * (step / (1 + step) if random.random() < 0.6 else random.random())
    elif random.random() < 0.4 and not edge.contains(0):
        step *= abs(edge)
    elif x.sort is INT:
        step *= 2
    value = edge + step if is_upward else edge - step
    if x.sort is INT:
        return value.mid().ceil() if is_upward else value.mid().floor()
    return value if step.contains(0) else value.mid()  # rounding must not take it past an edge


@lru_cache(maxsize=4096)
def _linear(fact: Term, x: Var) -> tuple[Term, Term] | None:
    """The a and b for which the fact compares `a*x + b` with zero."""
    try:
        parts = algebra.linear_in(algebra.slack(fact), x) if is_comparison(fact) else None
    except TooLargeError:
        return None
    if parts is None:
        return None
    a, b = map(algebra.to_term, parts)
    return None if x in a.free | b.free else (a, b)


@lru_cache(maxsize=4096)
def _edges(fact: Term, x: Var) -> list[Term]:
    """Values of x at which the fact may start or cease to hold."""
    if not is_comparison(fact):
        parts = fact.args if fact.symbol in (s.AND, s.OR, s.NOT, s.IMPLIES) else ()
        return [edge for part in parts for edge in _edges(part, x)]
    left, right = map(algebra.as_real, fact.args)
    return roots(s.SUB(right, left), x)
