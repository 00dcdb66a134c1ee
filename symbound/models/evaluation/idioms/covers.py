"""Whether so many points can cover a set: `forall a in A: exists b in C: near(a, b)`.

A cover is sought among the members and the points midway between them. That none is smaller is
shown by members of which no two are near one point.
"""

from dataclasses import dataclass, field
from functools import cache
from itertools import combinations, islice, starmap
from operator import is_

from flint import fmpq

from symbound.kernel import symbols as s
from symbound.kernel.sorts import INT, REAL, VEC, Sort
from symbound.kernel.terms import Term, fresh, num
from symbound.models.evaluation import loops, sets
from symbound.models.evaluation.environment import Code, Environment, Frame, Scope
from symbound.models.evaluation.inspection import recognition
from symbound.models.evaluation.quantifiers import over_sort
from symbound.models.evaluation.values import Described, Listed, Seq
from symbound.numeric.rigorous import Lifted, Number, less
from symbound.numeric.spans import Span
from symbound.numeric.truth import FALSE, TRUE, UNLIKELY, Unknown, Value, attempt, both, negate
from symbound.terms.constructors import pointwise
from symbound.terms.shapes import is_call, opened, replace, unfolded

_MOST_MEMBERS, _MOST_MIDPOINTS, _MOST_CHOICES = 12, 30, 300
_HALF = fmpq(1, 2)


def _midpoints(sort: Sort, members: list[Value]) -> list[Value]:
    pairs = list(islice(combinations(members, 2), _MOST_MIDPOINTS))
    if sort is REAL:
        return [(a + b) * _HALF for a, b in pairs]
    if sort is not VEC or any(type(a) is not Seq for a in members):
        return []
    return [
        Seq(
            {i: (a.at(i) + b.at(i)) * _HALF for i in a.entries | b.entries},
            (a.default + b.default) * _HALF,
        )
        for a, b in pairs
    ]


def _is_euclidean(shape: recognition.Covered) -> bool:
    """Then two members that are near any one point are near their midpoint."""
    if shape.centre.sort is not VEC or shape.near.symbol not in (s.LE, s.LT):
        return False
    v, (size, radius) = fresh("v", VEC), shape.near.args
    size = unfolded(replace(size, pointwise(s.SUB, shape.member, shape.centre), v))
    if not (is_call(size, s.SQRT) and is_call(size.args[0], s.SUM)):
        return False
    indices, (i, square) = size.args[0].args[0], opened(size.args[0].args[1])
    is_fixed = not (indices.free | radius.free) & {v, shape.member, shape.centre}
    return is_fixed and i.sort is INT and square is s.POW(s.INDEX(v, i), num(2))


def _fewest(parts: set[frozenset[int]], count: int) -> int | None:
    """How many of these parts are seen to cover all the numbers below `count`, if any do."""
    large = sorted((p for p in parts if not any(p < q for q in parts)), key=sorted)
    choices = (choice for k in range(count + 1) for choice in combinations(large, k))
    for choice in islice(choices, _MOST_CHOICES):
        if len(frozenset().union(*choice)) == count:
            return len(choice)
    left, used = set(range(count)), 0
    while left and left & (best := max(large, key=lambda p: len(left & p))):
        left, used = left - best, used + 1
    return None if left else used


@dataclass
class _Points:
    """The members of a set, the centres that are tried, and the distances found so far."""

    members: list[Value]
    is_whole: bool  # or else the members are a sample
    centres: list[Value]
    distances: dict[object, Number] = field(default_factory=dict)


class _Covers:
    """Bounds on the size of the least cover. Distances are kept while only the radius changes."""

    def __init__(self, context: Environment, shape: recognition.Covered, scope: Scope) -> None:
        self.context, self.sort, self.is_ball = context, shape.centre.sort, _is_euclidean(shape)
        near, pair = shape.near, (shape.member, shape.centre)
        if near.symbol in (s.LE, s.LT) and not near.args[1].free.intersection(pair):
            distance, radius, self.is_strict = *near.args, near.symbol is s.LT
        else:
            distance, radius, self.is_strict = s.IND(s.NOT(near)), num(0), False
        self.distance = context.compile(distance, (*scope, *pair))
        self.radius, self.within = (context.compile(t, scope) for t in (radius, shape.members))
        free = sorted((shape.members.free | distance.free) - set(pair), key=repr)
        self.inputs = [context.compile(x, scope) for x in free]

    def _points(self, frame: Frame) -> _Points:
        context, given = self.context, [code(frame) for code in self.inputs]
        known, points = context.memo.get((self, context.searching), (None, None))
        if known is None or not all(map(is_, known, given)):
            members = self.within(frame)
            sample = Listed(list(sets.sample(context, members)))
            items = list(sets.distinct(context, self.sort, sample, ""))
            centres = context.space(self.sort) or [*items, *_midpoints(self.sort, items)]
            points = _Points(items, not isinstance(members, Described), centres)
            context.memo[self, context.searching] = given, points
        assert isinstance(points, _Points)
        return points

    def bounds(self, frame: Frame, needs_least: bool) -> tuple[int, int | None]:
        context, points, radius = self.context, self._points(frame), self.radius(frame)
        members, distances = points.members, points.distances

        def is_near(k: int, centre: Value, name: object = None) -> Value:
            if name is None or (k, name) not in distances:
                distances[k, name] = self.distance((*frame, members[k], centre))
            return less(distances[k, name], radius, self.is_strict)

        def served(j: int, centre: Value) -> frozenset[int]:
            context.spend(1 + len(members) // 4)
            return frozenset(k for k in range(len(members)) if is_near(k, centre, j) is TRUE)

        @cache
        def are_apart(j: int, k: int) -> bool:
            def misses_one(b: Value, name: object = None) -> Value:
                return negate(both(is_near(j, b, name), is_near(k, b, name)))

            context.spend(1)
            if self.is_ball and (middle := _midpoints(self.sort, [members[j], members[k]])):
                return misses_one(middle[0], (j, k)) is TRUE
            return over_sort(context, self.sort, misses_one) is TRUE

        def from_each(first: int) -> int:
            chosen = [first]
            for k in range(min(len(members), _MOST_MEMBERS)):
                if k != first and all(are_apart(*sorted((j, k))) for j in chosen):
                    chosen.append(k)
            return len(chosen)

        most, least = None, min(1, len(members))
        if points.is_whole:
            most = _fewest(set(starmap(served, enumerate(points.centres))), len(members))
        for first in range(min(len(members), _MOST_MEMBERS) if needs_least else 0):
            least = least if least == most else max(least, from_each(first))
        return least, most


def compile_cover(context: Environment, term: Term, scope: Scope) -> Code:
    """A search does not try to show that there is no cover."""
    shape = recognition.covered(term, len(scope))
    assert shape is not None
    allowed, covers = context.compile(shape.most, scope), _Covers(context, shape, scope)
    plain = loops.RULES[s.EXISTS](context, term, scope)

    def run(frame: Frame) -> Value:
        least, most = 0, None
        with attempt():
            if context.explorer is None and context.partition is None:
                least, most = covers.bounds(frame, not context.searching)
        if most is not None and less(most, allowed(frame), False) is TRUE:
            return TRUE
        if less(allowed(frame), least, True) is TRUE:
            return FALSE
        return plain(frame) if most is None else UNLIKELY

    return run


def compile_least_cover(context: Environment, term: Term, scope: Scope) -> Code:
    """Its size. Of an infinite set, that is known only from below."""
    shape = recognition.least_cover(term, len(scope))
    assert shape is not None
    covers, plain = _Covers(context, shape, scope), loops.RULES[s.INF](context, term, scope)

    def run(frame: Frame) -> Number:
        if context.explorer is not None or context.partition is not None:
            return plain(frame)
        least, most = covers.bounds(frame, True)
        radius = covers.radius(frame)
        may_have_none = most is None and less(0, radius, True) is not TRUE
        if may_have_none or (least != most and isinstance(radius, Lifted)):
            raise Unknown("the size of the least cover is known only roughly")
        if most is None and not covers.is_ball:
            return plain(frame)
        return least if least == most else Span(least, most, least if most is None else most)

    return run
