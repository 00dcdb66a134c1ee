"""From a small model in which a tail event cannot happen to a longer one in which it can.

A bound mostly shrinks as the sample grows, and a sample that repeats one outcome stays as far
from its mean. So the rest of the model is kept, with all that was worked out from it. The sample
is made longer, on two outcomes, which can be counted exactly.
"""

from collections.abc import Iterator
from contextlib import suppress
from random import Random

from flint import fmpq

from symbound.kernel import symbols as s
from symbound.kernel.sorts import INT, REAL, Sort, function, seq_of
from symbound.kernel.terms import Var, var
from symbound.models.evaluation.evaluate import Evaluator
from symbound.models.evaluation.expectation import outcomes
from symbound.models.evaluation.partitions import likeness
from symbound.models.evaluation.values import Closure, Discrete, Lookup, Product, Seq
from symbound.models.judge import ASSUMPTION_BREADTH
from symbound.models.sampling.generate import Generator
from symbound.models.sampling.search_space import SearchSpace
from symbound.models.steering.resizing import Resizing
from symbound.numeric.rigorous import approximate
from symbound.numeric.truth import Undefined, Value, attempt

_LENGTHS = (3, 6, 24, 80, 500)
_CHANCES = (0.1, 0.25, 0.4, 0.02, 0.15, 0.05, 0.33)  # about, of the rarer outcome


def fails_when_lopsided(problem: SearchSpace, evaluator: Evaluator) -> bool:
    """Whether the claim's event fails on a sample that repeats one outcome."""
    assert problem.tail.comparison is not None
    source, event = problem.tail.comparison.args[0].args
    x = var("source", source.sort, -1)
    with suppress(Undefined):
        draw = evaluator.of(source)
        if not isinstance(draw, Product) or not draw.length:
            return False
        first, others = draw.factors.at(1), (draw.length // 2 + 1, draw.length)
        if any(likeness(draw.factors.at(i)) != likeness(first) for i in others):
            return False
        for value, _ in outcomes(evaluator, first):
            lopsided = Product(draw.length, Seq({}, Discrete([(value, 1)])), draw.blank)
            if approximate(evaluator.of(s.EXPECT(x, event), {x: lopsided})) > 0:
                return True
    return False


def is_tied_to_length(problem: SearchSpace) -> bool:
    """Whether something is assumed of every sample of length m, and so may hold at no other."""
    if problem.tail.sample is None or not problem.ranges_over_samples:
        return False
    m = problem.tail.sample[0]
    return any(m in part.free and not problem.is_constant_bound(part) for part in problem.parts)


def stretched(generator: Generator) -> Iterator[None]:
    """Before each yield, the generator's model meets the assumptions and its event can happen."""
    problem, evaluator, pick = generator.problem, generator.evaluator, generator.random
    if problem.tail.sample is None or generator.unmet(problem.parts):
        return
    (m, source), delta, start = problem.tail.sample, problem.tail.confidence, dict(evaluator.values)
    free = next((x for x in problem.unconstrained if x is source and x.sort.is_a("dist")), None)
    pair = _two_outcomes(evaluator, free, pick) if free else []
    lengths = [n for n in _LENGTHS if n > start[m] and problem.limits[m].admit(n)]
    steps = [[*_first_step(evaluator, x.sort, start[x]).values()] for x in problem.drawn]
    if not pair and any(steps) and all(y == each[0] for each in steps for y in each):
        lengths = []  # repeating a step that ignores its draw leaves nothing to chance
    if is_tied_to_length(problem):
        lengths = [start[m], *lengths[: 0 if pair else None]]

    def lengthened(sort: Sort, value: Value, length: int) -> Value:
        if not isinstance(value, Seq):
            return _first_step_again(evaluator, sort, value, length)
        first_only, every = (range(1, 2),), (range(1, length + 1),)
        return Resizing(pick, length, length).of(sort, value, first_only, every)

    def can_fail(length: int, rare: int, chance: float) -> bool:
        values, p = evaluator.values, fmpq(round(1000 * chance * pick.uniform(0.8, 1.2)), 1000)
        if not pair and values[m] != length:
            values |= {x: lengthened(x.sort, start[x], length) for x in problem.drawn}
        values[m] = length
        if free and pair:
            values[free] = Discrete([(pair[rare], p), (pair[1 - rare], 1 - p)])
        if delta and (high := problem.limits[delta].high) is not None:
            values[delta] = high * fmpq(pick.randint(9980, 9999), 10_000)
        generator.adopt()
        evaluator.breadth = ASSUMPTION_BREADTH
        with attempt():
            return fails_when_lopsided(problem, evaluator) and not generator.unmet(problem.parts)
        return False

    for length in lengths:
        for rare in range(len(pair) or 1):
            if can_fail(length, rare, _CHANCES[0]):
                yield
                for each in _CHANCES[1:]:
                    if can_fail(length, rare, each) or can_fail(length * 3 // 2, rare, each):
                        yield
                return


def _two_outcomes(evaluator: Evaluator, source: Var, pick: Random) -> list[Value]:
    points = evaluator.keys(source.sort.args[0]) or [z for z, _ in evaluator.of(source).outcomes]
    return pick.sample(points, 2) if len(points) > 1 else []


def _first_step(evaluator: Evaluator, sort: Sort, value: Value) -> dict[Value, Value]:
    """Of a process, by its first draw. Anything else has none."""
    step = sort.args[1] if sort.is_function and sort.args[0] is INT else REAL
    if not (step.is_function and step.args[0].is_a("seq")):
        return {}
    draws = step.args[0].args[0]
    return {z: value(1)(Seq({1: z}, evaluator.blank(draws))) for z in evaluator.keys(draws) or ()}


def _first_step_again(evaluator: Evaluator, sort: Sort, value: Value, length: int) -> Value:
    """A process that takes its first step on each new draw. Any other value stays as it is."""
    if not (first := _first_step(evaluator, sort, value)):
        return value
    draws, result, keys = sort.args[1].args[0].args[0], sort.args[1].args[1], list(first)
    table = var("parameter", function(draws, result), -1)
    i, x = var("i", INT, -1), var("x", seq_of(draws), -2)
    term, given = table(s.INDEX(x, i)), dict[Var, Value]({table: Lookup(first, first[keys[0]])})
    if result is REAL:  # it stops with the draws, as the sequences beside it do
        mask = var("parameter", seq_of(REAL), -2)
        term, given[mask] = (
            s.MUL(s.INDEX(mask, i), term),
            Seq(dict.fromkeys(range(1, length + 1), 1), 0),
        )
    return Closure(s.lambdas([i, x], term), given, evaluator.run)
