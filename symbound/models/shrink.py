"""Making a counterexample small enough to check by hand."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import combinations, islice

from flint import fmpq

from symbound.kernel.sorts import INT, REAL, Sort
from symbound.models.evaluation.values import (
    NUMBERS,
    Discrete,
    Listed,
    Lookup,
    Seq,
    Sparse,
    all_parts,
    is_flat,
    mapped,
    parts_of,
    with_parts,
)
from symbound.models.sampling.search_space import Model, SearchSpace
from symbound.numeric.rigorous import Number, fraction, rational
from symbound.numeric.truth import Value

_LENGTHS = (1, 2, 3, 4, 6, 8, 10, 16, 24, 32, 48, 64, 100)
_LEVELS = [fmpq(1, 2), fmpq(9, 10), *(fmpq(1, n) for n in (10, 20, 100, 10**3, 10**4, 10**6))]

Step = Callable[[Sort, Value], Value]
Move = Callable[[Model], Iterator[Model]]  # gives simpler models to try


def _complexity(x: Fraction) -> tuple[int, bool]:
    return abs(x.numerator) + 2 * x.denominator, x < 0


def _numbers(x: Number, integer: bool) -> Iterator[Number]:
    exact = fraction(x)
    near: list[Fraction | int] = [0, 1, -1, 2, -exact]
    near += [math.trunc(exact / 2), math.trunc(exact * 3 / 4), math.floor(exact), math.ceil(exact)]
    near.append(math.trunc(exact) - (1 if exact > 0 else -1))
    if not integer:
        near += [Fraction(1, 2), *(exact.limit_denominator(d) for d in (2, 4, 10, 20, 100, 1000))]
        if 1e-30 < abs(exact) < 1e30:
            unit = Fraction(10) ** math.floor(math.log10(abs(exact)))
            near += [unit * round(exact / unit), unit * math.trunc(exact / unit)]
    simpler = {Fraction(y) for y in near if _complexity(Fraction(y)) < _complexity(exact)}
    return map(rational, sorted(simpler, key=_complexity))


def _smaller(sort: Sort, value: Value) -> Iterator[Value]:
    """Values with fewer parts."""
    if sort is INT:
        yield from _numbers(value, True)
    elif isinstance(value, Listed):
        items, size = value.items, len(value.items) // 2
        while size:
            yield from (Listed(items[:k] + items[k + size :]) for k in range(0, len(items), size))
            size //= 2
        yield from [Listed([])] if len(items) == 1 else []
    elif isinstance(value, Discrete) and len(value.outcomes) > 1:
        pairs = value.outcomes
        yield from (Discrete.normalised(pairs[:k] + pairs[k + 1 :]) for k in range(len(pairs)))


def _plainer(sort: Sort, value: Value) -> Iterator[Value]:
    """Values with simpler numbers in them."""
    if sort in NUMBERS:
        yield from _numbers(value, sort is INT)
    elif isinstance(value, Discrete):
        pairs = value.outcomes
        for total in (len(pairs), 4, 5, 10):
            rough = Discrete.normalised([(x, max(1, round(fraction(w) * total))) for x, w in pairs])
            if max(w.denominator for _, w in rough.outcomes) < max(w.denominator for _, w in pairs):
                yield rough
    elif isinstance(value, Lookup) and not is_flat(sort.args[0]):
        for key in value.entries:
            yield Lookup({k: x for k, x in value.entries.items() if k != key}, value.default)
    parts = parts_of(sort, value)
    old = [x for _, x in parts]
    for k, part in enumerate(parts[:-1] if isinstance(value, Sparse) else parts):
        for other in _plainer(*part):
            yield with_parts(value, [*old[:k], other, *old[k + 1 :]])


def _changed(model: Model, step: Step) -> Model:
    return replace(model, values={x: mapped(step, x.sort, v) for x, v in model.values.items()})


def holds_atom(sort: Sort, x: Value, target: Sort, atom: int) -> bool:
    """Whether x is that atom of the `target` type, or a pair with it."""
    if sort.is_a("*"):
        return any(holds_atom(*part, target, atom) for part in parts_of(sort, x))
    return sort is target and x == atom


def without_atom(model: Model, target: Sort, atom: int, heir: int | None = None) -> Model:
    """Its weight goes to the `heir`, if there is one, and else to all the others."""
    mentions = partial(holds_atom, target=target, atom=atom)

    def step(sort: Sort, value: Value) -> Value:
        if sort is target:
            return 0 if value == atom else value - (value > atom)
        if isinstance(value, Listed):
            return Listed([x for x in value.items if not mentions(sort.args[0], x)])
        if isinstance(value, Discrete) and sort.args[0] is target and heir is not None:
            weights: dict[Value, Number] = defaultdict(int)
            for x, weight in value.outcomes:
                weights[heir if x == atom else x] += weight
            return Discrete(list(weights.items()))
        if isinstance(value, Discrete):
            kept = [pair for pair in value.outcomes if not mentions(sort.args[0], pair[0])]
            return Discrete.normalised(kept or value.outcomes)
        if isinstance(value, Lookup):
            domain = sort.args[0]
            kept = [(key, x) for key, x in value.entries.items() if not mentions(domain, key)]
            return Lookup({mapped(step, domain, key): x for key, x in kept}, value.default)
        return value

    return replace(_changed(model, step), sizes=model.sizes | {target: model.sizes[target] - 1})


def _without_coordinate(model: Model, j: int) -> Model:
    def step(sort: Sort, value: Value) -> Value:
        if sort is INT:
            return value - (value >= j and value > 1)
        if isinstance(value, Seq):
            return Seq({i - (i > j): x for i, x in value.entries.items() if i != j}, value.default)
        return value

    return _changed(model, step)


def _cut(model: Model, length: int, former: tuple[int, ...] = ()) -> Model:
    """Drop the entries of sequences past `length`, and put it for the integers in `former`."""

    def step(sort: Sort, value: Value) -> Value:
        if isinstance(value, Seq):
            return Seq({i: x for i, x in value.entries.items() if i <= length}, value.default)
        return length if sort is INT and value in former else value

    return _changed(model, step)


def _trimmed(model: Model) -> Iterator[Model]:
    """Drop the entries past a length. Those within it stay, even if `blank` would do."""
    parts = (part for x, value in model.values.items() for _, part in all_parts(x.sort, value))
    last = max((i for part in parts if isinstance(part, Seq) for i in part.entries), default=0)
    lengths = sorted({n for x, n in model.values.items() if x.sort is INT and n >= 0})
    return (_cut(model, length) for length in lengths or (1, 2, 3) if length < last)


def _rescaled(model: Model) -> Iterator[Model]:
    """A claim is often unchanged when most of its numbers are multiplied by one factor."""
    parts = (part for x, value in model.values.items() for part in all_parts(x.sort, value))
    found = [abs(value) for sort, value in parts if sort is REAL and value not in (0, 1, -1)]
    for unit in sorted(set(found), key=lambda x: -found.count(x))[:2]:

        def step(sort: Sort, value: Value, unit: Number = unit) -> Value:
            if sort is not REAL:
                return value
            other = fraction(value) / fraction(unit)
            return rational(other) if _complexity(other) < _complexity(fraction(value)) else value

        yield _changed(model, step)


def _moves(problem: SearchSpace) -> list[Move]:
    def of_values(change: Callable[[Sort, Value], Iterator[Value]], x: Value) -> Move:
        return lambda m: (replace(m, values=m.values | {x: v}) for v in change(x.sort, m.values[x]))

    def fewer_atoms(model: Model) -> Iterator[Model]:
        for sort, size in model.sizes.items():
            if size > 1 and sort not in problem.fixed.types:
                yield from (without_atom(model, sort, atom) for atom in reversed(range(size)))
                pairs = combinations(range(size), 2) if sort in problem.sample_spaces else ()
                yield from (without_atom(model, sort, b, a) for a, b in islice(pairs, 10))

    def fewer_coordinates(model: Model) -> Iterator[Model]:
        lengths = [n for x, n in model.values.items() if x.sort is INT and 1 < n <= 12]
        for j in range(1, lengths[0] + 1) if lengths and problem.has_sequences else ():
            yield _without_coordinate(model, j)

    def shorter_at_another_delta(model: Model) -> Iterator[Model]:
        """A long sample often fails only at a tiny δ, at which a short one does not."""
        delta, lengths = problem.tail.confidence, [x for x in problem.scalars if x.sort is INT]
        if delta is None or not lengths:
            return
        limits = problem.limits[delta]
        levels = [
            x
            for x in dict.fromkeys([*_LEVELS[:3], limits.high, *_LEVELS[3:]])
            if x and limits.admit(x)
        ]
        length = model.values[lengths[0]]
        for n in (n for n in _LENGTHS if n < length and problem.limits[lengths[0]].admit(n)):
            short = _cut(model, n, (length, length + 1))
            for level in levels if n <= 16 else levels[:2]:
                yield replace(short, values=short.values | {delta: level})

    smaller = [of_values(_smaller, x) for x in problem.drawn]
    plainer = [of_values(_plainer, x) for x in problem.drawn]
    return [
        fewer_atoms,
        shorter_at_another_delta,
        *smaller,
        fewer_coordinates,
        _trimmed,
        _rescaled,
        *plainer,
    ]


def shrink(
    problem: SearchSpace, model: Model, still_fails: Callable[[Model], bool | None]
) -> Model:
    """Simplify a model for as long as it `still_fails`. That may give None, to stop early."""
    moves, improved = _moves(problem), True
    while improved:
        improved = False
        for move in moves:
            tried = 0  # resume after those that failed, rather than try them all again
            while True:
                for number, candidate in enumerate(move(model)):
                    if number < tried:
                        continue
                    verdict = still_fails(candidate)
                    if verdict is None:
                        return model
                    if verdict:
                        model, improved, tried = candidate, True, max(0, number - 4)
                        break
                else:
                    break
    return model
