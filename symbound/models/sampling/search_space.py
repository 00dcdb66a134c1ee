"""A statement, prepared for a search: what is drawn, within what limits, and what is fixed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property

from symbound.kernel import symbols as s
from symbound.kernel.sorts import INT, REAL, VEC, Sort
from symbound.kernel.terms import Num, Term, Var, sort_variables, subterms
from symbound.models.evaluation import costs
from symbound.models.evaluation.evaluate import Evaluator
from symbound.models.evaluation.inspection import ranging, recognition
from symbound.models.evaluation.values import Listed, Seq
from symbound.models.literals import rebuilt
from symbound.models.sampling.assumed_clauses import (
    AssumedClause,
    Limits,
    TableAxis,
    axes_of,
    clauses_of,
)
from symbound.models.sampling.construction import Recipe, is_equation, recipes_of
from symbound.models.sampling.draw import Extents
from symbound.models.sampling.gradients import gradient_sort
from symbound.models.sampling.hints.assumed_optima import Optimum, optimum_in
from symbound.models.sampling.hints.constant_bounds import (
    continuous_in,
    derivative_in,
    limits_in,
    looks_convex,
    looks_smooth,
    palettes_of,
)
from symbound.models.sampling.hints.normalised_rows import Normalised, normalised_in
from symbound.models.sampling.hints.switches import Switch, switches_in
from symbound.models.sampling.hints.tail_claims import Tail, as_failure_rates, tail_of
from symbound.numeric.rigorous import Number, rational, whole
from symbound.numeric.truth import Value, attempt
from symbound.syntax.statements import Example, Statement
from symbound.terms.shapes import (
    conjuncts,
    deep_subterms,
    is_call,
    is_numeric,
    unfolded,
)

Rows = Sequence[Sequence[Fraction]]  # a matrix, which stands for the set of its rows


@dataclass(frozen=True)
class Fixed:
    """The part of a model that a user has chosen."""

    values: Mapping[Var, Term | Rows] = field(default_factory=dict)
    types: Mapping[Sort, tuple[Var, ...]] = field(default_factory=dict)

    def agrees_with(self, example: Example) -> bool:
        same_values = all(self.values.get(x, term) is term for x, term in example.values.items())
        return same_values and all(self.types.get(t, z) == z for t, z in example.types.items())

    def with_example(self, example: Example) -> "Fixed":
        return Fixed({**example.values, **self.values}, {**example.types, **self.types})


@dataclass(frozen=True)
class Model:
    sizes: dict[Sort, int]
    values: dict[Var, Value]  # of the variables that are not fixed
    total: bool = False  # whether its sequences are spelt out at every index, with no blank


_LONGEST_TABLE = 400


def _numerals(term: Term) -> list[Num]:
    return [part for part in subterms(term) if isinstance(part, Num)]


def _is_slope(part: Term, f: Var, g: Var) -> bool:
    """Whether g is said to be the derivative of f, or is a vector field or a factor beside it."""
    if g.sort is not gradient_sort(f.sort):
        return False
    if g.sort is not f.sort:
        return True
    derivatives = (t.args for t in subterms(part) if is_call(t, s.HAS_DERIV))
    factors = (arg for t in subterms(part) if is_call(t, s.MUL) for arg in t.args)
    return any(f in curve.free and slope.head is g for curve, _, slope in derivatives) or (
        costs.sampled_depth(part) > 1 and any(factor.head is g for factor in factors)
    )


class SearchSpace:
    """The models of a statement that agree with what is fixed, and hints for drawing them."""

    def __init__(self, statement: Statement, fixed: Fixed | None = None) -> None:
        self.statement, self.fixed = statement, fixed or Fixed()
        self.assumptions = [assumption.term for assumption in statement.assumptions]
        self.claim = as_failure_rates(statement.claim)
        self.terms = [*self.assumptions, statement.claim]
        # Balls could not show that x = sqrt(2) holds when x is given as just that.
        given = {s.EQ(x, t) for x, t in self.fixed.values.items() if isinstance(t, Term)}
        for k, term in enumerate(self.assumptions):
            if given.intersection(conjuncts(term)):
                self.assumptions[k] = s.conjunction([t for t in conjuncts(term) if t not in given])
        used = frozenset().union(*(term.free for term in self.terms))
        others = sorted(used - set(statement.variables), key=lambda x: (x.serial, x.name))
        self.variables = [*statement.variables, *others]
        self.drawn = [x for x in self.variables if x not in self.fixed.values]
        self.scalars = [x for x in self.drawn if is_numeric(x)]
        sorts = frozenset().union(*map(sort_variables, [*self.terms, *self.variables]))
        self.sorts = [*statement.sorts, *sorted(sorts - set(statement.sorts), key=repr)]
        self.parts = [part for term in self.assumptions for part in conjuncts(term)]
        self.has_sequences = any(
            ranging.mentions(term, s.INDEX, s.INDEP, s.TABULATE) for term in self.terms
        )
        self.is_closed = not self.drawn and set(self.sorts) <= self.fixed.types.keys()
        self._extents: dict[object, Extents] = {}
        self._matrices: dict[Var, list[dict[int, Number]]] = {}

    @cached_property
    def is_large(self) -> bool:
        """Whether the user asked for a matrix or a long sample, and so expects to wait."""
        return any(
            not isinstance(given, Term)
            or (x.sort is INT and any(n.value > 16 for n in _numerals(given)))
            for x, given in self.fixed.values.items()
        )

    @cached_property
    def assumes_summable(self) -> bool:
        return any(ranging.mentions(term, s.SUMMABLE) for term in self.assumptions)

    @cached_property
    def looks_far_out(self) -> bool:
        """Whether it is about a limit or a bound, or about a sum or an integral without end."""
        endless = s.SUMMABLE, s.INTEGRABLE_FROM, s.SERIES, s.INTEGRAL_FROM
        return any(ranging.mentions(t, *endless) or recognition.has_limit(t) for t in self.terms)

    @cached_property
    def gradients(self) -> dict[Term, list[tuple[Var, Var]]]:
        """For each assumption, the f and g in it such that g may be meant as a gradient of f."""
        found = {}
        for part in self.parts:
            known = [x for x in self.drawn if x in part.free]
            pairs = [(f, g) for f in known for g in known if costs.sampled_depth(part)]
            found[part] = [(f, g) for f, g in pairs if g is not f and _is_slope(part, f, g)]
        return found

    @cached_property
    def ranges_over_samples(self) -> bool:
        """Whether an assumption is about every sequence."""
        parts = (t for term in self.assumptions for t in deep_subterms(term))
        return any(
            is_call(t, s.FORALL) and t.args[0].sort.args[0].is_a("seq") and ranging.is_sampled(t)
            for t in parts
        )

    @cached_property
    def is_hard_to_meet(self) -> bool:
        """Whether the assumptions must be sampled, or have equations between means."""
        equations = (t for term in self.parts for t in subterms(term) if is_call(t, s.EQ))
        has_means = any(ranging.mentions(equation, s.EXPECT) for equation in equations)
        universal = [part for part in self.parts if not is_call(unfolded(part), s.EXISTS)]
        return has_means or any(map(costs.sampled_depth, universal))

    @cached_property
    def unconstrained(self) -> list[Var]:
        """The variables, other than integers, on which the assumptions put only constant bounds."""
        tied = {x for part in self.parts if not self.is_constant_bound(part) for x in part.free}
        return [x for x in self.drawn if x not in tied and x.sort is not INT]

    @cached_property
    def numerals(self) -> list[Number]:
        found = sorted({n.value for term in self.terms for n in _numerals(term)})
        return [sign * rational(x) for x in found if 0 < abs(x) < 10**30 for sign in (1, -1)]

    @cached_property
    def written_lengths(self) -> list[int]:
        """Those of its samples that are numerals, as in `D^5`."""
        lengths = (t.args[0] for term in self.terms for t in subterms(term) if is_call(t, s.INDEP))
        return sorted({int(n.value) for n in lengths if isinstance(n, Num)})

    @cached_property
    def palettes(self) -> list[list[Number]]:
        return palettes_of(self.assumptions, self.terms)

    @cached_property
    def index_sorts(self) -> set[Sort]:
        """The types, such as that of hypotheses, whose atoms each name a function."""
        curried = [x.sort for x in self.variables if x.sort.is_function and x.sort.args[1].args]
        return {sort.args[0] for sort in curried if sort.args[0].is_variable}

    @cached_property
    def sample_spaces(self) -> list[Sort]:
        """The types that have a distribution on them, and whose size is free."""
        drawn = {x.sort.args[0] for x in self.drawn if x.sort.is_a("dist")}
        return [sort for sort in self.sorts if sort in drawn and sort not in self.fixed.types]

    @cached_property
    def tail(self) -> Tail:
        return tail_of(self.claim, self.drawn, {x: self.limits[x] for x in self.unconstrained})

    @cached_property
    def is_about_chance(self) -> bool:
        return bool(self.tail.comparison) or any(ranging.mentions(t, s.INDEP) for t in self.terms)

    @cached_property
    def has_exponents(self) -> bool:
        """Whether the claim's sides may be exponentially large or small."""
        bound = self.tail.comparison
        is_tail = bound and not ranging.mentions(bound.args[1], s.EXPECT)
        return bool(is_tail) or ranging.mentions(self.claim, s.EXP)

    @cached_property
    def left_free(self) -> list[Var]:
        return [x for x in self.unconstrained if x is not self.tail.confidence]

    @cached_property
    def clauses(self) -> list[AssumedClause]:
        return [clause for part in self.parts for clause in clauses_of(part)]

    @cached_property
    def recipes(self) -> list[Recipe]:
        return recipes_of(self.clauses, self.drawn)

    @cached_property
    def optima(self) -> list[Optimum]:
        return list(filter(None, (optimum_in(clause, self.drawn) for clause in self.clauses)))

    @cached_property
    def normalised(self) -> list[Normalised]:
        found = filter(None, (normalised_in(clause, self.drawn) for clause in self.clauses))
        return [each for each in found if each.table not in {r.table for r in self.recipes}]

    @cached_property
    def switches(self) -> dict[Var, list[Switch]]:
        """The conditions in the claim that each variable has a part in.

        A tail's threshold is solved for, and a sample at random would not reach it.
        """
        found = [] if self.tail.sample else switches_in(self.claim)
        reading = {x: [each for each in found if x in each.comparison.free] for x in self.drawn}
        return {x: own for x, own in reading.items() if own and not x.sort.is_a("dist")}

    @cached_property
    def weights(self) -> list[Var]:
        """The distributions on a type whose means the assumptions speak of."""
        means = [t for t in self.parts if ranging.mentions(t, s.EXPECT)]
        found = [x for x in self.drawn if x.sort.is_a("dist") and x.sort.args[0].is_variable]
        return [x for x in found if any(x in t.free for t in means)]

    @cached_property
    def built(self) -> set[Var]:
        """The variables that are worked out from the others."""
        return {r.table for r in self.recipes} | {x for o in self.optima for x in o.built}

    @cached_property
    def equations(self) -> dict[Var, list[AssumedClause]]:
        """Those that each table may be solved for, as they define no other."""
        defines = {recipe.clause: recipe.table for recipe in self.recipes}
        found = list(filter(is_equation, self.clauses))
        tables = [x for x in self.drawn if x.sort.args and not self.limits[x].choices]
        return {
            x: [c for c in found if x in c.term.free and defines.get(c, x) is x] for x in tables
        }

    @cached_property
    def tight(self) -> dict[Var, frozenset[Var]]:
        """The numbers that bound something, such as a Lipschitz constant, and what that reads."""
        ends = (end for axis in self._axes.values() for end in axis.lows | axis.highs)
        inputs = [*(r.inputs for r in self.recipes), *(o.inputs for o in self.optima)]
        inputs += [end.free for end in ends]
        bounds = [c.term.free for c in self.clauses if not is_call(c.body, s.EQ)]
        free = [x for x in self.scalars if not any(x in each for each in inputs)]
        found = {x: frozenset().union(*(each for each in bounds if x in each)) - {x} for x in free}
        return {x: others for x, others in found.items() if others}

    @cached_property
    def needs_room(self) -> set[Var]:
        """The constants of assumptions that only balls can prove, and so not at their very edge."""
        sampled = (c.body for c in self.clauses if not c.is_finite)
        curved = (t for t in sampled if ranging.mentions(t, s.EXP, s.LN))
        return {x for t in curved for x in t.free if x.sort is REAL and x in self.tight}

    @cached_property
    def _axes(self) -> dict[tuple[Var, int], TableAxis]:
        return axes_of(self.terms, self.variables)

    def extents(self, evaluator: Evaluator, x: Var) -> Extents:
        """The integers at which each level of x is read in this model, where that is known."""
        key = (x, *(evaluator.values.get(y) for y in self.variables if y.sort is INT))
        if key in self._extents:
            return self._extents[key]
        found: list[range | None] = []
        for level in range(max((k + 1 for y, k in self._axes if y is x), default=0)):
            found.append(None)
            if axis := self._axes.get((x, level)):
                with attempt():
                    first = min(1, *(whole(evaluator.of(end)) for end in axis.lows))
                    last = max(whole(evaluator.of(end)) for end in axis.highs)
                    found[-1] = range(max(first, -_LONGEST_TABLE), min(last, _LONGEST_TABLE) + 1)
        return self._extents.setdefault(key, tuple(found))

    @cached_property
    def limits(self) -> dict[Var, Limits]:
        """Of each number, and of the entries of each table."""
        limits = {x: Limits() for x in self.drawn}
        for x, found in filter(None, (limits_in(c, self.drawn) for c in self.clauses)):
            limits[x].narrow(found)
        for clause in self.clauses:
            sizes = [x for x in self.variables if x.sort is INT and x in clause.body.free]
            for f in limits.keys() & continuous_in(clause):
                limits[f].is_continuous = True
                limits[f].is_convex |= looks_convex(clause, f)
                limits[f].derivatives |= looks_smooth(clause, f)
                if sizes and any(x.sort is VEC for x in clause.variables):
                    limits[f].dimension = sizes[0]
        pairs = (pair for each in self.gradients.values() for pair in each)
        slopes: dict[Term, Term] = {f: g for f, g in pairs if limits[g].is_continuous}
        said = dict(filter(None, map(derivative_in, self.clauses)))
        for f in limits.keys() & (slopes | said).keys():
            limits[f].derivatives = 1 + (said.get(f) in said)
        return limits

    @cached_property
    def has_curves(self) -> bool:
        return any(limits.is_continuous for limits in self.limits.values())

    @cached_property
    def points(self) -> list[Var]:
        """Beside continuous functions, the variables that no costly assumption ties to others."""
        met = {*(r.clause.body for r in self.recipes), *(o.claim for o in self.optima)}
        costly = [c.term for c in self.clauses if c.body not in met and costs.sampled_depth(c.term)]
        tied = frozenset().union(*(term.free for term in costly if len(term.free) > 1))
        return [x for x in self.drawn if self.has_curves and x not in tied and x.sort is not INT]

    def is_constant_bound(self, part: Term) -> bool:
        return part.symbol in (s.LE, s.LT) and len(part.free) == 1 and costs.weight(part) < 30

    def begin(self, evaluator: Evaluator, sizes: dict[Sort, int], variant: int = 0) -> None:
        types = self.fixed.types
        evaluator.start(sizes | {sort: len(atoms) for sort, atoms in types.items()}, variant)
        evaluator.is_about_limits = self.looks_far_out
        for atoms in types.values():
            evaluator.values.update((atom, k) for k, atom in enumerate(atoms))

    def apply_fixed(self, evaluator: Evaluator) -> None:
        """Give each fixed variable its value, as soon as the variables in that have theirs."""
        values, progress = evaluator.values, True
        while progress:
            progress = False
            for x, given in self.fixed.values.items():
                if x in values or (isinstance(given, Term) and not given.free <= values.keys()):
                    continue
                progress = True
                values[x] = self._value(evaluator, x, given)

    def _value(self, evaluator: Evaluator, x: Var, given: Term | Rows) -> Value:
        if isinstance(given, Term):
            return evaluator.of(given)
        if x not in self._matrices:
            self._matrices[x] = [dict(enumerate(map(rational, row), 1)) for row in given]
        vectors = [Seq(entries, evaluator.blank(REAL)) for entries in self._matrices[x]]
        return Listed(vectors) if x.sort.is_a("set") else vectors[0]

    def load(self, evaluator: Evaluator, model: Model, variant: int = 0) -> None:
        self.begin(evaluator, model.sizes, variant)
        for x, value in model.values.items():
            evaluator.values[x] = rebuilt(evaluator, x.sort, value, model.total)
        self.apply_fixed(evaluator)

    def current(self, evaluator: Evaluator, total: bool = False) -> Model:
        """The evaluator's model, in a form that can be written down. May raise Unknown."""
        values = {x: rebuilt(evaluator, x.sort, evaluator.values[x], total) for x in self.drawn}
        return Model(dict(evaluator.sizes), values, total)
