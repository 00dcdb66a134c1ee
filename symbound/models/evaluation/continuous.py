"""Integrals, series, and means under a continuous distribution.

Each is a function of independent standard variables. With one such variable the value is enclosed
by quadrature.py. With more, or if that fails, a search estimates it by Monte Carlo, but
only after interval arithmetic has shown that the draws can miss next to nothing. For a witness,
cubature.py roughly encloses a value with two or three variables.
"""

import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from fractions import Fraction
from functools import cache, partial
from itertools import pairwise

from flint import arb, ctx, fmpq

from symbound.kernel import symbols as s
from symbound.kernel.sorts import BOOL
from symbound.kernel.terms import Symbol, Term, Var, num, substitute
from symbound.models.evaluation import loops
from symbound.models.evaluation.environment import Code, Environment, Frame, Rule, Scope
from symbound.models.evaluation.expectation import estimate
from symbound.models.evaluation.idioms.normal_samples import compile_statistic
from symbound.models.evaluation.inspection import recognition
from symbound.models.evaluation.loops.binder_parts import metered
from symbound.models.evaluation.values import Body, Closure, Continuous, Standard, Variates
from symbound.numeric import rigorous
from symbound.numeric.asymptotics import Expansion
from symbound.numeric.integration import cubature, quadrature
from symbound.numeric.rigorous import (
    Lifted,
    Number,
    approximate,
    equals,
    less,
    rational,
    require,
    whole,
)
from symbound.numeric.spans import Span
from symbound.numeric.truth import (
    FALSE,
    LIKELY,
    TRUE,
    Asymmetric,
    Exhausted,
    Undefined,
    Unknown,
    Unvectorised,
    Value,
    attempt,
    single,
)
from symbound.terms.binders import OVER_ENDS
from symbound.terms.functions import FUNCTIONS
from symbound.terms.shapes import is_call, is_numeric, opened

Integrand = Callable[[Variates], Number]

BOXES = "boxes"
_EVALUATION_WORK, _MOST_DIMENSIONS = 4, 3
_BOX_WORK = (5000, 20_000, 120_000)  # more at each higher precision
_BATCH_FLOATS, _BATCH_DRAWS, _LOOP_DRAWS = 1_000_000, 20_000, 200
_REACHES = (7, 9, 13, 20, 40)  # in standard deviations. No draw passes the first
_FAR = 2**48
_LARGEST_SPILL = 1e-3  # what the draws may miss, as a share of their size
_HEAVY = (
    "an integrand cannot be bounded: it has a pole, heavy tails, or a supremum over an infinite set"
)
_SAMPLED = "an integral or a mean can only be estimated, and not enclosed"


def _one_variable(integrand: Integrand, z: Number) -> Number:
    unused = [z]

    def variates(_: Standard) -> Number:
        if not unused:
            raise Unvectorised
        return unused.pop()

    return integrand(variates)


def _enclosed(
    context: Environment, integrand: Integrand, kind: Standard, roughly: bool
) -> Number | None:
    def f(z: Number) -> Number:
        context.spend(_EVALUATION_WORK)
        return _one_variable(integrand, z)

    if kind is not Standard.NORMAL:
        return quadrature.integral(f, 0, 1 if kind is Standard.UNIFORM else None, roughly)

    def weighted(side: int, z: Number) -> Number:
        return f(z * side) * rigorous.apply(FUNCTIONS[s.EXP], z * z * fmpq(-1, 2))

    halves = (
        partial(quadrature.integral, partial(weighted, side), 0, None, roughly) for side in (1, -1)
    )
    total = quadrature.added(*halves)
    return None if total is None else total * (2 * arb.pi()).rsqrt()


@contextmanager
def _integrating(context: Environment, is_batch: bool = False) -> Iterator[None]:
    """No batch may be started inside another, as their draws would be taken for the same."""
    before = context.integrating, context.searching
    context.integrating, context.searching = True, context.searching and not is_batch
    try:
        yield
    finally:
        context.integrating, context.searching = before


def _variables(integrand: Integrand) -> list[Standard]:
    """Those that it reads at one point. It raises `Undefined` only if it is so all around that."""
    kinds: list[Standard] = []

    def variates(kind: Standard) -> Number:
        kinds.append(kind)
        return quadrature.nearby(fmpq(1 + 37 * len(kinds) % 100, 101))

    with attempt(Unknown), suppress(Unvectorised):
        integrand(variates)
    return kinds


def _limits(integrand: Integrand, reach: int) -> tuple[Span, list[Standard]]:
    """Bounds on it while no normal variable passes `reach`, and the variables that it reads."""
    kinds: list[Standard] = []

    def variates(kind: Standard) -> Span:
        kinds.append(kind)
        return Span(-reach, reach, 0) if kind is Standard.NORMAL else Span(0, 1, fmpq(1, 2))

    with attempt():
        found = Span.of(integrand(variates))
        if found.low is not None and found.high is not None:
            return found, kinds
    raise Unknown(_HEAVY)


def _spill(integrand: Integrand, normals: int) -> float:
    """A bound on what comes from draws too rare to be seen, taken shell by shell."""

    def size(reach: int) -> arb:
        return arb(abs(_limits(integrand, reach)[0]).high)

    if not normals:
        return 0.0
    if not size(_FAR) < arb(_FAR**2 // 8).exp():
        raise Unknown(_HEAVY)
    shells = (size(outer) * arb(-(inner**2) / 2).exp() for inner, outer in pairwise(_REACHES))
    return float(2 * normals * sum(shells))


def _drawn(context: Environment, integrand: Integrand, count: int) -> tuple[list[Number], float]:
    """Independent values of the integrand, and how far rounding may have moved them."""
    from symbound.numeric.vectorised import Batch, standard_draws

    seed, reach = context.seed + context.estimates, _REACHES[0]
    size = max(_LOOP_DRAWS, min(_BATCH_DRAWS, _BATCH_FLOATS // count))
    batches = standard_draws(size, seed, reach)
    context.spend(size * (count + 4) // 30)
    with suppress(Unvectorised, Undefined), _integrating(context, is_batch=True):
        found = integrand(lambda kind: batches(kind is Standard.NORMAL))
        if isinstance(found, Batch):
            return found.draws.tolist(), 1e-12 * found.size
    generator = random.Random(seed)

    def variates(kind: Standard) -> Number:
        context.spend(1)
        z = generator.gauss() if kind is Standard.NORMAL else generator.random()
        return rational(Fraction(max(-reach, min(z, reach))))

    return [integrand(variates) for _ in range(_LOOP_DRAWS)], 0.0


def _by_boxes(context: Environment, integrand: Integrand, kinds: list[Standard]) -> Number:
    def f(point: Sequence[Number]) -> Number:
        context.spend(_EVALUATION_WORK)
        unused = list(zip(kinds, point, strict=True))

        def variates(kind: Standard) -> Number:
            if not unused or unused[0][0] is not kind:
                raise Unknown(_SAMPLED)
            return unused.pop(0)[1]

        return integrand(variates)

    budget = context.budget
    limit = budget.spent + min(budget.work // 4, _BOX_WORK[(ctx.prec > 64) + (ctx.prec > 256)])
    if 1 < len(kinds) <= _MOST_DIMENSIONS and Standard.HALF_LINE not in kinds:
        with attempt(), suppress(Unvectorised), _integrating(context):
            normals = [kind is Standard.NORMAL for kind in kinds]
            found = cubature.enclosure(f, normals, lambda: budget.spent < limit)
            context.methods.add(BOXES)
            return found
    raise Exhausted(_SAMPLED)


def mean(context: Environment, integrand: Integrand, roughly: bool = False) -> Number | None:
    """The integral over all the variables that it reads. None if that certainly diverges.

    `roughly` says that only its existence matters.
    """
    if context.explorer is not None:
        raise Unknown("a quantified formula has an integral in it")
    if context.partition is not None:
        raise Asymmetric
    is_inner, obstacle, kinds = context.integrating, _SAMPLED, []
    try:
        with _integrating(context):
            kinds = _variables(integrand)
            if len(kinds) <= 1:
                kind = kinds[0] if kinds else Standard.UNIFORM
                return _enclosed(context, integrand, kind, roughly and context.searching)
    except Exhausted:
        raise
    except Unknown as error:
        if is_inner or not context.searching:
            raise
        obstacle = str(error)
    except Unvectorised:
        pass
    if is_inner:
        raise Unvectorised
    if not context.searching:
        return _by_boxes(context, integrand, kinds)
    if Standard.HALF_LINE in kinds:
        raise Unknown(obstacle)
    limits, kinds = _limits(integrand, _REACHES[0])
    spill = _spill(integrand, kinds.count(Standard.NORMAL))
    draws, rounding = _drawn(context, integrand, len(kinds) or 1)
    if spill > _LARGEST_SPILL * (sum(abs(approximate(x)) for x in draws) / len(draws) + 1e-6):
        raise Unknown(_HEAVY)
    found = estimate(context, draws, limits, rounding)
    return found + Span(arb(-spill), arb(spill), 0) if spill else found


def where_possible(weight: Number, f: Body, x: Value) -> Value:
    """f(x), or 0 if the outcome has no weight, as `f` need not be defined there."""
    if type(weight) is int and weight:
        return f(x)
    is_impossible = equals(weight, 0)
    try:
        return 0 if is_impossible is TRUE else f(x)
    except Undefined as error:
        if is_impossible is FALSE:
            raise
        raise Unknown(f"cannot rule out {error.reason}") from None


def under(distribution: Continuous, body: Body) -> Integrand:
    def integrand(variates: Variates) -> Number:
        x, weight = distribution.draw(variates)
        return weight * where_possible(weight, body, x)

    return integrand


def require_everywhere(condition: Value, reason: str) -> None:
    """A condition on a batch of draws must hold on every one."""
    is_met = hasattr(condition, "draws") and condition.yes is TRUE and condition.draws.all()
    require(TRUE if is_met else single(condition), reason)


def existence(value: Number | None) -> Value:
    """Whether an integral exists, given what `mean` found."""
    return FALSE if value is None else LIKELY if isinstance(value, Span) else TRUE


def _lebesgue(low: Number, high: Number | None = None) -> Continuous | None:
    """Length on a range, as if it were a distribution. None if the range is empty."""
    if high is None:
        return Continuous(lambda variates: (low + variates(Standard.HALF_LINE), 1))
    width = high - low
    if type(width) in rigorous.EXACT and width == 0:
        return None
    require_everywhere(less(0, width, False), "an integral whose ends are in the wrong order")
    return Continuous(lambda variates: (low + width * variates(Standard.UNIFORM), width))


def _measure(context: Environment, term: Term, scope: Scope) -> Code:
    """The code for what an integral or a mean is taken over."""
    codes = [context.compile(arg, scope) for arg in term.args[:-1]]
    if term.symbol is s.EXPECT:
        return codes[0]
    return lambda frame: _lebesgue(*[code(frame) for code in codes])


def _joint(context: Environment, term: Term, scope: Scope) -> Callable[[Value, Frame], Integrand]:
    """The integrand for a measure and a frame. An integral directly inside is drawn with it."""
    x, body = opened(term.args[-1], len(scope))
    inner = (*scope, x)
    code = context.compile(body, inner)
    if term.sort is BOOL or not any(is_call(body, symbol) for symbol in (s.EXPECT, s.INTEGRAL)):
        return lambda measure, frame: under(measure, lambda y: code((*frame, y)))
    inner_measure, inner_joint = _measure(context, body, inner), _joint(context, body, inner)

    def at(frame: Frame, variates: Variates, y: Value) -> Number:
        over = inner_measure((*frame, y))
        if isinstance(over, Continuous) and x in body.free:
            return inner_joint(over, (*frame, y))(variates)
        return code((*frame, y))

    return lambda measure, frame: lambda each: under(measure, partial(at, frame, each))(each)


def _integral(context: Environment, term: Term, scope: Scope) -> Code:
    measure, joint = _measure(context, term, scope), _joint(context, term, scope)
    noun = "a mean" if term.symbol is s.EXPECT else "an integral"
    has_ends = term.symbol is s.INTEGRAL or term.symbol is s.INTEGRABLE_ON
    parts = [context.compile(arg, scope) for arg in term.args] if has_ends else []

    def to_the_end(frame: Frame) -> Number | None:
        """As a term of its own, so that it is worked out once for all the far ends."""
        with attempt(Undefined):
            return context.compile(s.INTEGRAL_FROM(term.args[0], term.args[2]), scope)(frame)
        return None

    def run(frame: Frame) -> Value:
        if parts and type(high := parts[1](frame)) is Expansion:
            curve = metered(context, parts[2](frame))
            to_infinity = partial(to_the_end, frame)
            with _integrating(context):
                total = quadrature.running_total(curve, parts[0](frame), high, False, to_infinity)
            return TRUE if term.sort is BOOL else total
        try:
            over = measure(frame)
        except Undefined as error:
            if term.sort is BOOL and error.term is None:  # it is defined, but nothing says how
                raise Unknown(f"nothing is known of {error.reason}") from None
            raise Undefined(error.reason, error.term or term) from None
        found = 0 if over is None else mean(context, joint(over, frame), term.sort is BOOL)
        if term.sort is BOOL:
            return existence(found)
        if found is None:
            raise Undefined(f"{noun} that does not exist", term)
        return found

    return run


def _expectation(context: Environment, term: Term, scope: Scope) -> Code:
    finite, source = loops.RULES[s.EXPECT](context, term, scope), _measure(context, term, scope)
    continuous = cache(lambda: _integral(context, term, scope))
    point = (outcome := recognition.single_outcome(term)) and context.compile(outcome, scope)
    statistic = compile_statistic(context, term, scope)

    def run(frame: Frame) -> Value:
        if not (context.may_be_continuous and isinstance(over := source(frame), Continuous)):
            return finite(frame)
        if point and not over.may_have_atoms:
            point(frame)  # it may be undefined
            return 0
        if statistic and not (context.integrating or context.explorer or context.partition):
            with attempt(), suppress(Unvectorised), _integrating(context):
                integrand, kind = statistic(frame)
                if (found := _enclosed(context, integrand, kind, False)) is not None:
                    return found
        return continuous()(frame)

    return run


def _series(context: Environment, term: Term, scope: Scope) -> Code:
    start, terms = (context.compile(arg, scope) for arg in term.args)

    def run(frame: Frame) -> Value:
        if context.explorer is not None:
            raise Unknown("a quantified formula has a series in it")
        try:
            curve = metered(context, terms(frame))
            found = quadrature.series(curve, whole(start(frame)), roughly=term.sort is BOOL)
        except Unvectorised:
            if context.integrating or context.partition is not None:
                raise
            raise Unknown("cannot tell whether a series converges") from None
        if term.sort is BOOL:
            return FALSE if found is None else TRUE
        if found is None:
            raise Undefined("a series that diverges", term)
        return found

    return run


def _closed(term: Term, values: dict[Var, Value]) -> Term | None:
    """The term with these values written in, if they are all exact numbers or formulas."""
    written: dict[Var, Term] = {}
    for x, value in values.items():
        if type(value) in rigorous.EXACT and is_numeric(x):
            written[x] = num(rigorous.fraction(value), x.sort)
        elif isinstance(value, Closure) and (formula := _closed(value.term, value.parameters)):
            written[x] = formula
        else:
            return None
    return substitute(term, written) if term.free <= written.keys() else None


def _remembered(rule: Rule) -> Rule:
    """A search meets the same integral again and again, also under other names."""

    def compile_once(context: Environment, term: Term, scope: Scope) -> Code:
        code = rule(context, term, scope)
        inputs = {x: context.compile(x, scope) for x in term.free}

        def run(frame: Frame) -> Value:
            if not context.searching or context.integrating or context.partition:
                return code(frame)
            closed = _closed(term, {x: read(frame) for x, read in inputs.items()})
            if closed is None:
                return code(frame)
            if (key := (closed, ctx.prec)) not in context.spaces:
                if isinstance(found := code(frame), Lifted):
                    return found
                context.spaces[key] = found
            context.spend(_EVALUATION_WORK)
            return context.spaces[key]

        return run

    return compile_once


RULES: dict[Symbol, Rule] = {s.EXPECT: _expectation} | {
    each: _remembered(_series if symbol is s.SERIES else _integral)
    for symbol, (_, exists) in OVER_ENDS.items()
    for each in (symbol, exists)
    if each
}
