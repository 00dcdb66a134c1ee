"""Building what the assumptions determine: a sequence from its recurrence, a learner by choice.

Fitting would get there by trial and error, and again after every change. None of this is trusted:
the assumptions are evaluated afresh on the result.
"""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import accumulate

from flint import fmpq, fmpq_mat

from symbound.kernel import symbols as s
from symbound.kernel.sorts import INT, REAL, VEC, Sort, function, seq_of, set_of
from symbound.kernel.terms import Term, Var, lam, num, substitute, subterms, var
from symbound.models.evaluation import costs, sets
from symbound.models.evaluation.evaluate import Evaluator
from symbound.models.evaluation.inspection import ranging
from symbound.models.evaluation.jets import one_sided_slopes
from symbound.models.evaluation.loops.quadratic_forms import as_quadratic, unit_vector
from symbound.models.evaluation.values import (
    Closure,
    Described,
    Discrete,
    LazySeq,
    Lookup,
    Seq,
    Sparse,
    all_parts,
    is_flat,
    mapped,
)
from symbound.models.literals import rebuilt
from symbound.models.sampling.assumed_clauses import AssumedClause, Bindings, entry_of
from symbound.models.sampling.draw import Drawer
from symbound.models.sampling.hints.assumed_optima import Optimum
from symbound.models.sampling.random_functions import CANDIDATE
from symbound.numeric.descent import minimiser, whole_minimiser
from symbound.numeric.rigorous import EXACT, Number, approximate
from symbound.numeric.truth import LIKELY, TRUE, Unknown, Value, attempt
from symbound.terms.shapes import is_call, is_numeric

_MOST_CANDIDATES, _MOST_UNKNOWNS, _MOST_BITS, _NEWTON_STEPS = 16, 40, 200, 3
_STARTS = 8
_STEP, _MOST_COORDINATES, _MOST_LEAVES, _COARSE = fmpq(1, 1024), 6, 81, 20


@dataclass(frozen=True, eq=False)
class Recipe:
    """For each instance of `clause`, the entry of `table` at `keys` is `value`.

    With a `condition`, it is instead some member of `value` that makes that true.
    With `samples`, the entry is a function of them.
    With a `curve`, it is a subgradient of that at `value`.
    """

    table: Var
    keys: tuple[Term, ...]
    clause: AssumedClause
    value: Term
    condition: Term | None = None
    samples: tuple[Var, ...] = ()
    curve: Term | None = None

    @property
    def inputs(self) -> frozenset[Var]:
        return self.clause.term.free | (self.condition or self.value).free


def _is_key(sort: Sort) -> bool:
    return sort is INT or is_flat(sort)


def _recipe(clause: AssumedClause, entry: Term, value: Term, drawn: list[Var]) -> Recipe | None:
    table, keys = entry_of(entry)
    if not (isinstance(table, Var) and table in drawn) or table.sort is INT:
        return None
    first = next((k for k, key in enumerate(keys) if not _is_key(key.sort)), len(keys))
    samples = tuple(x for x in keys[first:] if isinstance(x, Var) and x in clause.variables)
    if samples != keys[first:] or len(set(samples)) < len(samples):
        return None
    if samples and (clause.guards or table in value.free or not samples[0].sort.is_a("seq")):
        return None
    pairs = [
        (x, r) for x, r in zip(clause.variables, clause.ranges, strict=True) if x not in samples
    ]
    rest = replace(clause, variables=tuple(x for x, _ in pairs), ranges=tuple(r for _, r in pairs))
    used = frozenset().union(*(key.free for key in keys[:first]))
    if not rest.is_finite or table in used or not used >= set(rest.variables):
        return None
    if used.intersection(samples) or (not keys and table in value.free):
        return None
    return Recipe(table, keys[:first], rest, value, None, samples)


def _entries_in(clause: AssumedClause) -> Iterator[tuple[Term, tuple[Term, ...]]]:
    """The tables that it reads, or updates, at some of its own variables."""
    for term in subterms(clause.body):
        table, keys = (term.args[0], term.args[1:2]) if is_call(term, s.UPDATE) else entry_of(term)
        if isinstance(table, Var) and len(set(keys) & set(clause.variables)) == len(keys):
            yield table, keys


def _choices(clauses: list[AssumedClause], drawn: list[Var]) -> Iterator[Recipe]:
    """An entry is said to be in a set, or is compared with each atom that it might have been."""
    for clause in clauses:
        if is_call(clause.body, s.IN):
            entry, members = clause.body.args
            recipe = _recipe(clause, entry, members, drawn)
            if not recipe or recipe.table in members.free or entry.sort is REAL:
                continue
            if members.free.intersection(recipe.samples) or not set(recipe.keys) <= {
                *clause.variables
            }:
                continue
            conditions, mine = [], (*recipe.keys, *recipe.samples)
            for other in clauses:
                found = (
                    k for x, k in _entries_in(other) if x is recipe.table and len(k) == len(mine)
                )
                keys = next(found, None) if mine or not costs.sampled_depth(other.term) else None
                if keys is not None and other is not clause:
                    names = {x: y for x, y in zip(keys, mine, strict=True) if isinstance(x, Var)}
                    conditions.append(substitute(other.at(keys), names))
            # What compares it on other samples too, as of a stopping time, is no test of one entry.
            if not (recipe.samples and any(map(costs.sampled_depth, conditions))):
                yield replace(recipe, condition=s.conjunction(conditions))
            continue
        for table, keys in _entries_in(clause) if clause.body.symbol in (s.LE, s.LT) else ():
            if not keys or table not in drawn:
                continue
            entry = table
            for key in keys:
                entry = entry(key) if entry.sort.is_function else s.INDEX(entry, key)
            pairs = list(zip(clause.variables, clause.ranges, strict=True))
            rivals = [(x, r) for x, r in pairs if x.sort is entry.sort and x not in keys]
            if entry.sort.is_variable and len(rivals) == 1 == len(pairs) - len(keys):
                own, ranges = zip(*(pair for pair in pairs if pair[0] in keys), strict=True)
                everything = s.ALL.at(set_of(entry.sort))
                recipe = _recipe(AssumedClause(s.TRUE(), own, ranges), entry, everything, drawn)
                if recipe and rivals[0][1] is None:
                    yield replace(recipe, condition=clause.at(keys))


def _tangent(clause: AssumedClause, drawn: list[Var]) -> Recipe | None:
    """From `has_deriv(f, p, entry)`, or `forall v: f(p) + ... entry ... <= f(v)`."""
    body, v = clause.body, clause.variables[-1] if clause.variables else None
    if is_call(body, s.HAS_DERIV):
        curve, point, entry = body.args
    elif v and v.sort in (REAL, VEC) and is_call(body, s.LE) and not clause.guards:
        below, curve = set(subterms(body.args[0])), lam(v, body.args[1])
        alike = [t for t in below if t.sort is v.sort and not t.loose and v not in t.free]
        points = [t for t in alike if v in body.args[1].free and curve(t) in below]
        known = curve.free.union(*(t.free for t in points))
        entries = [t for t in alike if entry_of(t)[0] in {*drawn} - known]
        if not len(points) == 1 == len(entries):
            return None
        point, entry = points[0], entries[0]
        clause = replace(clause, variables=clause.variables[:-1], ranges=clause.ranges[:-1])
    else:
        return None
    recipe = _recipe(clause, entry, point, drawn)
    is_table = recipe and not recipe.samples and (recipe.keys or entry.sort is VEC)
    return replace(recipe, curve=curve) if recipe and is_table else None


def recipes_of(clauses: list[AssumedClause], drawn: list[Var]) -> list[Recipe]:
    recipes, others = [], []
    for clause in clauses:
        sides = clause.body.args if is_call(clause.body, s.EQ) else ()
        found = (_recipe(clause, a, b, drawn) for a, b in zip(sides, sides[::-1], strict=True))
        if recipe := next(
            (r for r in found if r and (r.keys or r.samples)), _tangent(clause, drawn)
        ):
            recipes.append(recipe)
        others += [] if recipe else [clause]
    chosen = {recipe.table: recipe for recipe in reversed(list(_choices(others, drawn)))}
    return [*recipes, *reversed(chosen.values())]


class _LazyEntries(dict[Value, Value]):
    """The entries of a table. Some are worked out when first read, so recipes need no order."""

    def __init__(self, entries: dict[Value, Value]) -> None:
        super().__init__(entries)
        self.due: dict[Value, Callable[[], None]] = {}

    def get(self, key: Value, default: Value = None) -> Value:
        if key in self.due:
            self.due.pop(key)()
        return super().get(key, default)


@cache
def _chooser(recipe: Recipe, count: int, has_favourite: bool) -> tuple[Term, list[Var]]:
    """The function that takes the first of so many candidates that will do, and its parameters."""
    assert recipe.condition is not None
    sort = recipe.value.sort.args[0]
    names = [var(CANDIDATE, sort, -1 - k) for k in range(count)]
    tried: list[Term] = list(names)
    if has_favourite:
        names.append(var("favourite", function(*(x.sort for x in recipe.samples), INT), -1))
        favourite = tried[0]
        for k, name in enumerate(tried[1:], 2):
            favourite = s.IF(s.EQ(names[-1](*recipe.samples), num(k, INT)), name, favourite)
        tried.insert(0, favourite)
    result = tried.pop()
    for candidate in reversed(tried):
        fits = substitute(recipe.condition, {recipe.table: s.lambdas(recipe.samples, candidate)})
        result = s.IF(fits, candidate, result)
    return s.lambdas(recipe.samples, result), names


class Constructor:
    """Applies recipes to the model in a drawer's evaluator. It copies whatever it changes."""

    def __init__(self, drawer: Drawer, determined: set[tuple[Var, Value]]) -> None:
        """`determined` gets each table and first key that an equation settles."""
        self.drawer, self.context, self.determined = drawer, drawer.context, determined
        self._opened: list[Sparse] = []

    def apply(self, recipes: list[Recipe]) -> None:
        """A formula that was drawn is not made a table just to give it a first entry."""
        values = self.context.values
        formulas = {recipe.table for recipe in recipes if isinstance(values[recipe.table], Closure)}
        formulas -= {recipe.table for recipe in recipes if recipe.clause.variables}
        recipes = [recipe for recipe in recipes if not (recipe.keys and recipe.table in formulas)]
        for recipe in (recipe for recipe in recipes if not recipe.keys):
            with attempt():
                self._settle(recipe, {}, values, recipe.table)
        try:
            with attempt():
                places = [
                    place for recipe in recipes if recipe.keys for place in self._put_off(recipe)
                ]
                for entries, key in places:
                    entries.get(key)
        finally:
            for table in self._opened:
                table.entries = dict(table.entries)
            self.context.forget()

    def _put_off(self, recipe: Recipe) -> Iterator[tuple[dict[Value, Value], Value]]:
        context = self.context
        for given in recipe.clause.instances(context):
            keys = [given[k] if k in given else context.of(k, given) for k in recipe.keys]
            entries: dict[Value, Value] = context.values
            key: Value = recipe.table
            sort = recipe.table.sort
            for inner in keys:
                table = entries[key] = self._open(sort, dict.get(entries, key))
                entries, key, sort = table.entries, inner, sort.args[-1]
                if type(key) is not int and type(key) is not tuple:
                    raise Unknown("an index is not known exactly")
                entries.setdefault(key, table.default)
            assert isinstance(entries, _LazyEntries)
            entries.due.setdefault(key, partial(self._settle, recipe, given, entries, key))
            if recipe.condition is None:
                self.determined.add((recipe.table, keys[0]))
            yield entries, key

    def _open(self, sort: Sort, old: Value) -> Sparse:
        if isinstance(old, Sparse) and type(old.entries) is _LazyEntries:
            return old
        if not isinstance(old, Sparse):
            keys = self.context.keys(sort.args[0]) or (0, 1)
            at = old if sort.is_function else old.at
            old = (Lookup if sort.is_function else Seq)({key: at(key) for key in keys}, at(0))
        self._opened.append(type(old)(_LazyEntries(old.entries), old.default, self.drawer))
        return self._opened[-1]

    def _settle(
        self, recipe: Recipe, given: Bindings, entries: dict[Value, Value], key: Value
    ) -> None:
        context = self.context
        if recipe.samples and recipe.condition is None:
            entries[key] = Closure(s.lambdas(recipe.samples, recipe.value), given, context.run)
            return
        value = context.of(recipe.value, given)
        if recipe.curve is not None:
            entries[key] = self._subgradient(recipe, given, value, entries[key])
        elif recipe.condition is None:
            entries[key] = rebuilt(context, recipe.value.sort, value, total=True)
        elif not isinstance(value, Described) and (members := sets.sample(context, value)):
            if not recipe.samples:
                self._choose(recipe, given, entries, key, value)
            elif len(members) <= _MOST_CANDIDATES and not recipe.keys:
                entries[key] = self._by_formula(recipe, entries[key], list(members))

    def _subgradient(self, recipe: Recipe, given: Bindings, point: Value, old: Value) -> Value:
        """At a kink it is nearest to the old one, or midway if several entries have a choice."""
        assert recipe.curve is not None
        context, f = self.context, self.context.of(recipe.curve, given)
        if recipe.value.sort is REAL:
            return _between(old, *one_sided_slopes(context, f, point))

        def along(i: int, t: Number) -> Value:
            return f(LazySeq(lambda j: t if j == i else point.at(j)))

        sizes = [x for x in recipe.clause.body.free - recipe.curve.free - {*given} if x.sort is INT]
        size = min((context.values[x] for x in sizes), default=self.drawer.length)
        context.budget.afford(size)
        sides = {
            i: one_sided_slopes(context, partial(along, i), point.at(i)) for i in range(1, size + 1)
        }
        if sum(left != right for left, right in sides.values()) > 1:
            return Seq({i: sum(ends) * fmpq(1, 2) for i, ends in sides.items()}, 0)
        return Seq({i: _between(old.at(i), *ends) for i, ends in sides.items()}, 0)

    def _choose(
        self,
        recipe: Recipe,
        given: Bindings,
        entries: dict[Value, Value],
        key: Value,
        members: Value,
    ) -> None:
        """The old entry stays if it will do, so that a climb decides how ties are broken."""
        assert recipe.condition is not None
        context, old = self.context, entries[key]
        among = list(sets.sample(context, members))
        among = self.drawer.random.sample(among, min(len(among), _MOST_CANDIDATES))
        is_member = sets.contains(context, recipe.value.sort.args[0], members, old) >= LIKELY
        for candidate in [old] * is_member + among:
            context.spend(2)
            entries[key] = candidate
            context.forget()
            if context.of(recipe.condition, given) >= LIKELY:
                return

    def _by_formula(self, recipe: Recipe, old: Value, members: list[Value]) -> Closure:
        """Ties go by the order of the members, or first to a favourite that a function names."""
        given = old.parameters if isinstance(old, Closure) else {}
        term, names = _chooser(recipe, len(members), True)
        favourite = given.get(names[-1])
        if names[0] not in given and self.drawer.random.random() < 0.3:
            favourite = self.drawer.value(names[-1].sort)
        if favourite is None:
            term, names = _chooser(recipe, len(members), False)
        parameters = dict(zip(names, [*members, favourite], strict=False))
        return Closure(term, parameters, self.context.run)


def _between(x: Number, low: Number, high: Number) -> Number:
    if not all(type(each) in EXACT for each in (x, low, high)):
        raise Unknown("a value is known only roughly")
    return max(low, min(x, high))


def numbers_in(
    context: Evaluator, x: Var, kind: Sort = REAL
) -> tuple[list[Number], Callable[[list[Number]], Value]]:
    """The numbers in the value of x, and how to make a value from others."""
    value = context.values[x]
    if isinstance(value, Discrete):
        unused = [z for z in context.keys(x.sort.args[0]) or () if z not in dict(value.outcomes)]
        points = [z for z, _ in value.outcomes] + unused
        weights = [w for _, w in value.outcomes] + [0] * len(unused)
        return weights, lambda others: Discrete.normalised(zip(points, others, strict=True))

    def build(numbers: list[Number]) -> Value:
        rest = iter(numbers)
        return mapped(lambda sort, old: next(rest) if sort is kind else old, x.sort, value)

    return [number for sort, number in all_parts(x.sort, value) if sort is kind], build


def minimise(drawer: Drawer, optimum: Optimum) -> None:
    """A learner becomes a table of its outputs. It is taken to ignore the order of the draws."""
    context, x, w = drawer.context, optimum.sample, optimum.unknowns[0]
    if not (x and optimum.learner):
        return _descend(context, optimum)
    atoms, length, values = context.keys(x.sort.args[0]) or [], drawer.length, context.values
    if not 0 < len(atoms) ** min(length, 9) <= _MOST_LEAVES:
        return None

    @cache
    def branch(draws: tuple[Value, ...]) -> Value:
        if len(draws) < length:
            rows = {z: branch(tuple(sorted((*draws, z)))) for z in atoms}
            return Lookup(rows, rows[atoms[0]])
        values[x] = Seq(dict(enumerate(draws, 1)), context.blank(x.sort.args[0]))
        _descend(context, optimum)
        return values[w]

    try:
        values[w] = (
            0 if w.sort is REAL else Seq(dict.fromkeys(range(1, context.length() + 1), 0), 0)
        )
        table = var("parameter", function(*[x.sort.args[0]] * length, w.sort), -1)
        term = lam(x, table(*(s.INDEX(x, num(i + 1, INT)) for i in range(length))))
        values[optimum.learner] = Closure(term, {table: branch(())}, context.run)
    finally:
        values.pop(x, None), values.pop(w, None)
    return None


def align(drawer: Drawer, optimum: Optimum, equations: dict[Var, list[AssumedClause]]) -> None:
    """The best unit vector is mostly irrational. So take one near it, and move a table to suit."""
    context, u = drawer.context, optimum.unknowns[0]
    assert optimum.sphere and optimum.stationary
    truth, points = as_quadratic(context, ranging.quantified(optimum.sphere), (), ())
    if truth is TRUE or not points:
        return
    entries = points[0].entries
    near = unit_vector(list(map(approximate, entries.values())), _COARSE)
    context.values[u] = Seq(dict(zip(entries, near, strict=True)), 0, drawer)
    for x in (x for x in equations if x in optimum.cost.free and x is not u):
        if solve_equations(context, [optimum.stationary, *equations[x]], x, drawer.random):
            return


def _descend(context: Evaluator, optimum: Optimum) -> None:
    """Move its unknowns downhill from where they are, if that is allowed."""
    values, unknowns = context.values, optimum.unknowns
    is_whole = any(x.sort is seq_of(INT) for x in unknowns)
    read = {x: numbers_in(context, x, INT if x.sort is seq_of(INT) else REAL) for x in unknowns}
    start = [number for numbers, _ in read.values() for number in numbers]
    # A vector's last number is its entry everywhere else, which is not read.
    ends = list(accumulate(len(numbers) for numbers, _ in read.values()))
    kept = {end - 1 for x, end in zip(unknowns, ends, strict=True) if x.sort is not REAL}

    def cost(point: list[Number]) -> Number | None:
        moving = iter(point)
        numbers = [a if k in kept else next(moving) for k, a in enumerate(start)]
        for (x, (own, build)), end in zip(read.items(), ends, strict=True):
            values[x] = build(numbers[end - len(own) : end])
        context.spend(4 * len(numbers))
        if context.of(optimum.allowed) < LIKELY:
            return None
        if type(found := context.of(optimum.cost)) not in EXACT:
            raise Unknown("a value is known only roughly")
        return found

    best = [a for k, a in enumerate(start) if k not in kept]
    with attempt():
        if [x.sort for x in unknowns] == [REAL]:  # it may have several valleys
            starts = [*best, *context.probes(REAL, _STARTS)]
            allowed = [(c, k) for k, a in enumerate(starts) if (c := cost([a])) is not None]
            best = [starts[min(allowed, default=(0, 0))[1]]]
        if len(best) <= _MOST_COORDINATES and all(type(a) in EXACT for a in best):
            best = (whole_minimiser if is_whole else minimiser)(cost, best)
    with attempt():
        cost(best)


def is_equation(clause: AssumedClause) -> bool:
    return is_call(clause.body, s.EQ) and is_numeric(clause.body.args[0]) and clause.is_finite


def solve_equations(
    context: Evaluator, equations: list[AssumedClause], x: Var, pick: random.Random
) -> bool:
    """Move as few numbers of x as will meet them all, by Newton's method in exact arithmetic.

    It succeeds on equations that are linear in those numbers, and often on piecewise linear ones.
    """
    before, (numbers, build) = context.values[x], numbers_in(context, x)
    if not 0 < len(numbers) <= _MOST_UNKNOWNS or x.sort.is_a("dist"):
        return False
    gaps = [(s.SUB(*c.body.args), given) for c in equations for given in c.instances(context)]

    def gaps_at(point: list[Number]) -> list[Number]:
        context.values[x] = build(point)
        found = [context.of(*gap) for gap in gaps]
        context.spend(len(point))
        if not all(type(gap) in EXACT for gap in found):
            raise Unknown("a value is known only roughly")
        return found

    order = pick.sample(range(len(numbers)), len(numbers))
    with attempt():
        for left in reversed(range(_NEWTON_STEPS + 1)):
            if not any(here := gaps_at(numbers)):
                return True
            if not left:
                break
            moved = (
                gaps_at([a + _STEP * int(j == k) for j, a in enumerate(numbers)]) for k in order
            )
            columns = [[b - a for a, b in zip(here, there, strict=True)] for there in moved]
            reduced, rank = fmpq_mat([*columns, here]).transpose().rref()
            for row in reduced.tolist()[:rank]:
                if (pivot := next(k for k, a in enumerate(row) if a)) == len(order):
                    raise Unknown("the equations have no solution")
                numbers[order[pivot]] -= _STEP * row[-1]
            if max(fmpq(number).height_bits() for number in numbers) > _MOST_BITS:
                break
    context.values[x] = before
    return False
