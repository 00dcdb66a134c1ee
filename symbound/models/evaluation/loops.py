"""Compiling the constants that bind a variable: quantifiers, sums, suprema, sequences."""

from collections.abc import Callable, Iterator
from functools import cache, partial, reduce

from flint import fmpq

from symbound.kernel import symbols as s
from symbound.kernel.sorts import INT, REAL, VEC, Sort
from symbound.kernel.terms import Symbol, Term, Var, subterms
from symbound.models.evaluation import costs, sets
from symbound.models.evaluation.environment import (
    LARGEST_SPACE,
    Code,
    Environment,
    Frame,
    Scope,
    subsets,
)
from symbound.models.evaluation.expectation import expect
from symbound.models.evaluation.inspection import ranging, recognition
from symbound.models.evaluation.partial_sums import compile_walk
from symbound.models.evaluation.partitions import cell_sequence
from symbound.models.evaluation.quantifiers import (
    each,
    implication,
    on_cover,
    over_set,
    over_sort,
    positions,
)
from symbound.models.evaluation.values import (
    NUMBERS,
    Body,
    Cover,
    Described,
    Discrete,
    LazySeq,
    Listed,
    Seq,
)
from symbound.numeric.asymptotics import Expansion
from symbound.numeric.bisection import bisect
from symbound.numeric.integration import quadrature
from symbound.numeric.rigorous import EXACT, Lifted, Number, approximate, less, maximum, tame, whole
from symbound.numeric.spans import Span
from symbound.numeric.truth import (
    FALSE,
    TRUE,
    UNKNOWN,
    UNLIKELY,
    Asymmetric,
    Undefined,
    Unknown,
    Value,
    attempt,
    decided,
    either,
    negate,
)
from symbound.terms.binders import ACCUMULATIONS, BIG_OPERATORS
from symbound.terms.patterns import extremum_parts, totalled
from symbound.terms.shapes import is_call, opened, unfolded

Rule = Callable[[Environment, Term, Scope], Code]

_MOST_MEMBERS, _HALVINGS, _BREADTH_IN_A_MEAN = 5, 10, 64
_FAR_ALONG, _FINE_HALVINGS = 2**40, 100
_MOST_ENDS = 4  # of a sum or an integral, if it is also looked at far out


def _quantifier(context: Environment, term: Term, scope: Scope) -> Code:
    if combination := recognition.combined(term, len(scope)):
        return _every_combination(context, scope, *combination)
    return _plain_quantifier(context, term, scope)


def _every_combination(context: Environment, scope: Scope, k: Var, p: Var, rest: Term) -> Code:
    code = context.compile(rest, (*scope, k, p))

    def run(frame: Frame) -> Value:
        if (points := context.keys(p.sort.args[0])) is None:
            raise Unknown("a quantifier ranges over too large a sort")
        return code((*frame, len(points), Seq(dict(enumerate(points, 1)), points[0])))

    return run


def _plain_quantifier(context: Environment, term: Term, scope: Scope) -> Code:
    shape = ranging.quantified(term, len(scope))
    suggested = (members := recognition.suggested(shape)) and context.compile(members, scope)
    code = context.compile(shape.body, (*scope, shape.variable))
    within = None if shape.within is None else context.compile(shape.within, scope)
    sort, depth, alike = shape.variable.sort, costs.sampled_depth(term), ranging.alike(shape)

    def for_all(frame: Frame, body: Body) -> Value:
        if within is None:
            if not shape.universal and sort in NUMBERS:
                # Most often it asks for a bound, which a huge number gives at once.
                huge = each(context, (10**30, -(10**30)), lambda x: _quietly(body, x))
                if negate(huge) is TRUE or (context.searching and huge is UNLIKELY):
                    return huge
            points = partial(points_for, context, shape, suggested and partial(suggested, frame))
            return over_sort(context, sort, body, depth, not shape.universal, points)
        members = within(frame)
        if not shape.of_subsets:
            return over_set(context, members, body, depth, alike)
        if not isinstance(members, Described):
            items = sets.distinct(context, sort.args[0], members, "subsets")
            if len(items) < LARGEST_SPACE.bit_length():
                return each(context, subsets(items), body, not context.searching)

        def inside(part: Value) -> Value:
            is_inside = sets.subset(context, sort.args[0], part, members)
            return implication(context, is_inside, body, part)

        return over_sort(context, sort, inside, depth)

    if shape.universal:
        return lambda frame: for_all(frame, lambda x: code((*frame, x)))
    return lambda frame: negate(for_all(frame, lambda x: negate(code((*frame, x)))))


def points_for(
    context: Environment,
    shape: ranging.Quantified,
    suggested: Callable[[], Value] | None,
    count: int,
) -> list[Value]:
    """So many values of a quantifier's variable. The `suggested` set is that of its shape."""
    sort, among, points = shape.variable.sort, recognition.suggested(shape), []
    if context.searching and context.is_about_limits and recognition.ends_a_range(shape):
        count = min(count, _MOST_ENDS)
    if among and suggested:
        with attempt():
            points = list(sets.sample(context, suggested()))
            if is_call(among, s.SINGLETON) or (sort is REAL and recognition.has_limit(shape.body)):
                return points
            if among.sort is sort:
                items = sets.distinct(context, sort.args[0], Listed(points), "members")
                parts = sorted(subsets(items[:_MOST_MEMBERS]), key=lambda x: -len(x.items))
                points = [Listed(list(items), True), *parts[len(items) <= _MOST_MEMBERS :]]
                count = min(count, len(points) + _MOST_MEMBERS) if context.searching else count
    return [*points, *context.probes(sort, count)][:count]


def _quietly(body: Body, x: Value) -> Value:
    try:
        return body(x)
    except Undefined:
        return UNKNOWN


def _parts(context: Environment, term: Term, scope: Scope) -> tuple[Code, Code, Sort]:
    """The range and the body of a binder, and the sort of its variable."""
    x, body = opened(term.args[1], len(scope))
    return context.compile(term.args[0], scope), context.compile(body, (*scope, x)), x.sort


def metered(context: Environment, terms: Body) -> Body:
    """The terms of a series, or an integrand. An expansion costs far more than a number does."""

    def at(k: Number) -> Number:
        context.spend(50 if type(k) is Expansion else 1 if type(k) is int else 4)
        return terms(k)

    return at


def _accumulate(context: Environment, term: Term, scope: Scope) -> Code:
    within, code, sort = _parts(context, term, scope)
    accumulation, noun = ACCUMULATIONS[term.symbol], BIG_OPERATORS[term.symbol].noun
    adding, combine = accumulation.operation is s.ADD, accumulation.combine
    is_range = adding and is_call(term.args[0], s.INTERVAL)
    ends = [context.compile(end, scope) for end in term.args[0].args] if is_range else []

    def run(frame: Frame) -> Number:
        try:
            members = within(frame)
        except Unknown:
            if not (ends and type(last := ends[1](frame)) is Expansion):
                raise
            terms = metered(context, lambda k: code((*frame, k)))
            return quadrature.running_total(terms, whole(ends[0](frame)), last, is_series=True)
        if context.is_counted(members):
            partition = context.partition
            context.spend(len(partition.cells))
            parts = [code((*frame, cell)) for cell in partition.cells]
            return partition.total(context, parts) if adding else partition.product(parts)
        try:
            items = sets.distinct(context, sort, members, noun)
        except Undefined as error:
            raise Undefined(error.reason, error.term or term) from None
        total: Number = accumulation.unit
        if adding and len(items) <= 32:
            context.spend(len(items))
            for x in items:
                total = total + code((*frame, x))
            return tame(total)
        for x in items:
            context.spend(1 if type(total) is not fmpq else 1 + total.height_bits() // 1000)
            total = tame(combine(total, code((*frame, x))))
        return total

    return run


def _extremum(context: Environment, term: Term, scope: Scope) -> Code:
    within, code, sort = _parts(context, term, scope)
    upper, noun = term.symbol is s.SUP, BIG_OPERATORS[term.symbol].noun
    if finite := extremum_parts(term):
        noun, within = finite[0].noun, context.compile(finite[1], scope)
    edge = _compile_edge(context, term, scope)
    # A linear function is largest far along its own vector. In a loop that would cost too much.
    vectors = [
        v for v in sorted(term.args[1].free, key=repr) if v.sort is sort is VEC and not scope
    ]

    def supremum(frame: Frame, body: Body) -> Number:
        members = within(frame)
        if isinstance(members, Described):
            if finite and members.finite is FALSE:
                raise Undefined(f"the {noun} of an infinite set", term)
            if finite:
                raise Unknown(f"cannot list a set for its {noun}")
            near = edge(frame)(members) if edge else []
            sample = near if near and context.searching else [*near, *members.sample()]
            far = [w for v in vectors for w in _last_along(members, context.values[v])]
            return _sampled_supremum(context, [*sample, *far], members.cover, body)
        items = members.items if isinstance(members, Listed) else positions(context, members)
        if not items:
            raise Undefined(f"the {noun} of an empty set", term)
        return _largest(context, items, body)

    if upper:
        return lambda frame: supremum(frame, lambda x: code((*frame, x)))
    return lambda frame: -supremum(frame, lambda x: -code((*frame, x)))


def _largest(context: Environment, items: Value, body: Body) -> Number:
    if len(items) <= 32:
        context.spend(len(items))
        return reduce(maximum, map(body, items))
    best = None
    for x in items:
        context.spend(1)
        best = body(x) if best is None else maximum(best, body(x))
    return best


def _compile_edge(context: Environment, term: Term, scope: Scope) -> Code | None:
    """Code that looks for the last or first member of a set of reals, by scanning and halving."""
    (x, body), members = opened(term.args[1]), unfolded(term.args[0])
    if not (body is x and is_call(members, s.FILTER)):
        return None
    tests = (t for t in subterms(members.args[1](x)) if t.symbol in (s.LE, s.LT, s.EQ))
    ends = (end for t in tests if x in t.args for end in t.args if x not in end.free)
    codes = [context.compile(end, scope) for end in ends if not end.loose]

    def find(frame: Frame, members: Described) -> list[Number]:
        def holds(y: Number) -> bool:
            with attempt():
                return members.contains(y) is TRUE
            return False

        points = [*range(-1, 5), *context.probes(x.sort, 16), 1000, -1000]
        with attempt():
            points += [y for code in codes if type(y := code(frame)) in EXACT]
        points = sorted(set(points), reverse=term.symbol is s.SUP)
        k = next((k for k, y in enumerate(points) if holds(y)), None)
        if not k:
            return []
        inside, outside = points[k], points[k - 1]
        if not holds(inside + (outside - inside) * fmpq(1, 2**_HALVINGS)):
            return [inside]
        return [bisect(holds, inside, outside, _middle, _HALVINGS)[0]]

    return lambda frame: partial(find, frame)


def _last_along(members: Described, direction: Value) -> Iterator[Seq]:
    """The last multiples of a vector, either way, that are in a bounded set around 0."""

    def at(t: Number) -> Seq:
        return Seq({i: t * x for i, x in direction.entries.items()}, t * direction.default)

    def holds(t: Number) -> bool:
        with attempt():
            return members.contains(at(t)) is TRUE
        return False

    for end in (_FAR_ALONG, -_FAR_ALONG) if type(direction) is Seq and holds(0) else ():
        if not holds(end):
            yield at(bisect(holds, 0, end, _middle, _FINE_HALVINGS)[0])


def _middle(a: Number, b: Number) -> Number:
    return (a + b) // 2 if type(a) is type(b) is int and abs(a - b) > 1 else fmpq(1, 2) * (a + b)


def _sampled_supremum(
    context: Environment, sample: list[Value], cover: Cover | None, body: Body
) -> Number:
    if not sample:
        raise Unknown("found no member of an infinite set")
    best = _largest(context, sample, body)
    if cover is not None and cover.sort in NUMBERS and not isinstance(best, Lifted):
        for sign in (1, -1):
            far = [sign * 10**6, sign * 10**12]
            if all(cover.guard(x) is TRUE for x in far):
                near, further = (approximate(body(cover.image(x))) for x in far)
                if further > max(near, approximate(best)) + 0.5:
                    raise Unknown("a supremum or infimum seems not to exist")
    if not context.searching and cover is not None and type(best) in EXACT:
        from symbound.models.evaluation.symbolic import explore

        below = on_cover(context, cover, lambda x: less(body(x), best, False))
        if explore(context, cover.sort, below)[0]:
            return best
    found = Span.of(best)
    return Span(found.low, None, found.guess)


def _expectation(context: Environment, term: Term, scope: Scope) -> Code:
    distribution, code, _ = _parts(context, term, scope)
    x, body = opened(term.args[1], len(scope))
    event, walk = is_call(body, s.IND), compile_walk(context, x, body, scope)

    def run(frame: Frame) -> Number:
        over, at = distribution(frame), walk and walk(frame)
        return expect(context, over, lambda x: code((*frame, x)), term, event, at)

    def narrowly(frame: Frame) -> Number:
        """A quantifier is sampled again for each outcome, so a search gives it fewer values."""
        before = context.breadth
        context.breadth = min(before, _BREADTH_IN_A_MEAN) if context.searching else before
        try:
            return run(frame)
        finally:
            context.breadth = before

    return narrowly if costs.sampled_depth(body) else run


def _has_integers(sort: Sort) -> bool:
    return sort is INT or any(map(_has_integers, sort.args))


def _tabulate(context: Environment, term: Term, scope: Scope) -> Code:
    within, code, sort = _parts(context, term, scope)
    may_hold_index = _has_integers(term.sort)

    def run(frame: Frame) -> Value:
        members, blank = within(frame), context.blank(term.sort.args[0])
        if context.is_counted(members):
            cells = context.partition.cells
            context.spend(len(cells))
            values = {cell: code((*frame, cell)) for cell in cells}
            if may_hold_index and any(type(value) is not int for value in values.values()):
                raise Asymmetric
            return cell_sequence(values, members.high, blank)
        if isinstance(members, Described):
            raise Unknown("cannot list the indices of a sequence")
        entries = {}
        for i in sets.distinct(context, sort, members, "indices"):
            if type(i) is not int:
                raise Unknown("an index is not known exactly")
            entries[i] = context.hold(code((*frame, i)))
        return Seq(entries, blank)

    return run


def _sequence(context: Environment, term: Term, scope: Scope) -> Code:
    """A sequence given by a formula is lazy, unless it is pointwise in others, as `c*u + v` is."""
    i, body = opened(term.args[0], len(scope))
    code = context.compile(body, (*scope, i))
    users = [t for t in subterms(body) if i in t.args or t is body is i]
    pointwise = bool(users or i not in body.free) and all(
        is_call(t, s.INDEX) and not t.args[0].loose and i not in t.args[0].free for t in users
    )
    sources = [context.compile(t.args[0], scope) for t in users] if pointwise else []
    summands = _summands(context, body, i, scope)

    def run(frame: Frame) -> Value:
        try:
            found = summands(frame) if summands else [source(frame) for source in sources]
        except Undefined:
            code((*frame, 1))  # raises again, unless an `if` guards that source
            found = [None]
        if not (pointwise or summands) or any(type(sequence) is not Seq for sequence in found):
            return LazySeq(lambda k: code((*frame, k)))
        support = {k for sequence in found for k in sequence.entries}
        context.spend(len(support))
        outside = min(support, default=0) - 1
        return Seq({k: code((*frame, k)) for k in support}, code((*frame, outside)))

    return run


def _summands(context: Environment, entry: Term, i: Var, scope: Scope) -> Code | None:
    """The code that lists the vectors in a sum or an `E` of them. A None stands for too many."""
    function = totalled(entry, [i])
    if function is None:
        return None
    source, vector = (context.compile(t, scope) for t in (entry.args[0], function))

    def run(frame: Frame) -> Value:
        over = source(frame)
        if isinstance(over, Discrete):
            return [vector(frame)(z) for z, _ in over.outcomes]
        if entry.symbol is s.EXPECT or isinstance(over, Described) or context.is_counted(over):
            return [None]
        return [context.hold(vector(frame)(t)) for t in sets.sample(context, over)]

    return run


def _iterate(context: Environment, term: Term, scope: Scope) -> Code:
    """Nothing is said of the entries before the first, so they are those of `blank`."""
    start, step = (context.compile(arg, scope) for arg in term.args)

    def run(frame: Frame) -> Value:
        def at(index: Value) -> Value:
            if hasattr(index, "read"):
                raise Asymmetric
            if (t := whole(index)) < 1:
                return context.blank(term.sort.args[0])
            # What is found on one branch, or for one way to count a sample, holds only there.
            may_keep = context.explorer is None and context.partition is None
            states = context.memo.setdefault(at, []) if may_keep else []
            context.budget.afford(t - len(states))
            while len(states) < t:
                state = step(frame)(len(states))(states[-1]) if states else start(frame)
                states.append(context.hold(_remembering(context, tame(state))))
            return states[t - 1]

        return LazySeq(at)

    return run


def _remembering(context: Environment, state: Value) -> Value:
    """Keep the entries of a lazy state, or each step would work out all earlier ones again."""
    if type(state) is not LazySeq:
        return state
    known = cache(lambda i: _remembering(context, tame(state.at(i))))

    def at(i: Value) -> Value:
        context.spend(1)
        may_keep = type(i) is int and context.explorer is None and context.partition is None
        return known(i) if may_keep else state.at(i)

    return LazySeq(at)


def _optimisers(context: Environment, members: Value, sort: Sort, cost: Body) -> Listed:
    """The members of least cost. None is compared with itself, which a ball could not settle."""
    items = sets.distinct(context, sort, members, "optimisers")
    scores = [context.hold(cost(item)) for item in items]

    def is_least(k: int) -> bool:
        verdict = each(
            context,
            range(len(items)),
            lambda j: TRUE if j == k else less(scores[k], scores[j], False),
        )
        return decided(verdict, "cannot tell exactly where an extremum is reached")

    return Listed([item for k, item in enumerate(items) if is_least(k)], True)


def _filter(context: Environment, term: Term, scope: Scope) -> Code:
    within, code, _ = _parts(context, term, scope)
    x, body = opened(term.args[1], len(scope))
    condition = s.AND(s.IN(x, term.args[0]), body)
    has_witnesses = costs.needs_fitting(body)
    optimum = extremum_parts(term)
    objective = context.compile(optimum[2], scope) if optimum else None
    sign = -1 if optimum and optimum[0].bound is s.SUP else 1

    def run(frame: Frame) -> Value:
        candidates = within(frame)
        if objective and not isinstance(candidates, Described):
            return _optimisers(context, candidates, x.sort, lambda y: sign * objective(frame)(y))

        bindings = dict(zip(scope, frame, strict=True))

        def solutions() -> list[Value]:
            return list(context.solutions(x, condition, bindings))

        members = sets.select(context, candidates, lambda y: code((*frame, y)), solutions)
        if has_witnesses and isinstance(members, Described):
            # Only fitting finds members, so one that it did not find is merely unlikely.
            def contains(y: Value) -> Value:
                found = Listed(list(members.sample()))
                is_sampled = sets.contains(context, x.sort, found, y)
                if is_sampled is TRUE or context.solutions(x, condition, bindings, y):
                    return TRUE
                return either(UNLIKELY, is_sampled)

            return Described(contains, members.sample, UNKNOWN)
        return members

    return run


def _collect(context: Environment, term: Term, scope: Scope) -> Code:
    within, code, _ = _parts(context, term, scope)
    build, sort = sets.image if term.symbol is s.IMAGE else sets.big_union, term.sort.args[0]
    return lambda frame: build(context, sort, within(frame), lambda x: code((*frame, x)))


RULES: dict[Symbol, Rule] = {
    s.FORALL: _quantifier,
    s.EXISTS: _quantifier,
    **dict.fromkeys(filter(None, ACCUMULATIONS), _accumulate),
    s.SUP: _extremum,
    s.INF: _extremum,
    s.EXPECT: _expectation,
    s.TABULATE: _tabulate,
    s.SEQUENCE: _sequence,
    s.ITERATE: _iterate,
    s.FILTER: _filter,
    s.IMAGE: _collect,
    s.BIG_UNION: _collect,
}
