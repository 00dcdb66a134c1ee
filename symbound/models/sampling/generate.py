"""One random model, fitted to a statement's assumptions."""

import math
import random
from copy import copy
from dataclasses import replace

from flint import fmpq

from symbound.kernel import symbols as s
from symbound.kernel.sorts import BOOL, INT, REAL, VEC, Sort, seq_of
from symbound.kernel.terms import Term, Var, sort_variables, subterms
from symbound.models.evaluation import costs
from symbound.models.evaluation.evaluate import Evaluator
from symbound.models.evaluation.values import (
    Closure,
    Listed,
    Sparse,
    all_parts,
    mapped,
)
from symbound.models.sampling.construction import Constructor, align, minimise, solve_equations
from symbound.models.sampling.first_values import VariableDrawer
from symbound.models.sampling.fitting import Fitter
from symbound.models.sampling.gradients import gradient
from symbound.models.sampling.places import rounded
from symbound.models.sampling.scales import (
    LONG,
    SPARE,
    TWO_POINT,
    Scale,
)
from symbound.models.sampling.search_space import SearchSpace
from symbound.numeric.rigorous import EXACT, fraction
from symbound.numeric.truth import FALSE, LIKELY, Exhausted, Value, attempt
from symbound.terms.shapes import is_call

_PASSES, _REDRAWS = 4, 8
_FAR, _ROOM = 10**4, fmpq(1, 25)
_NEAR_THE_KNOTS = [[fmpq(k, unit) for k in range(-12, 13)] for unit in (2, 4, 4, 10)]
_FROM_A_START = (s.SUMMABLE, s.INTEGRABLE_FROM, s.INTEGRABLE_ON)  # which has no edge worth finding


def _nothing(sort: Sort, like: Value) -> Value:
    """0, false or the empty set; or the table that is so everywhere. Anything else stays `like`."""
    if isinstance(like, Sparse):
        return type(like)({}, _nothing(sort.args[-1], like.default), like.owner)
    return (
        0 if sort is REAL else FALSE if sort is BOOL else Listed([]) if sort.is_a("set") else like
    )


class Generator(VariableDrawer):
    """Draws the numbers of a model first, then the rest, and fits them to the assumptions."""

    def __init__(
        self, problem: SearchSpace, evaluator: Evaluator, pick: random.Random, scale: Scale
    ) -> None:
        super().__init__(problem, evaluator, pick, scale)
        self.determined: set[tuple[Var, Value]] = set()  # the entries that equations settle
        self.slopes: dict[Var, Var] = {}  # each variable that was made a gradient, and of what

    def run(self) -> None:
        """Leave a model in the evaluator. It may still fail its assumptions."""
        self.draw()
        self._finish()

    def draw(self) -> None:
        """As `run`, but only the numbers are fitted."""
        problem, evaluator, pick = self.problem, self.evaluator, self.random
        # With no variables, only the sizes of the types make one model unlike another.
        atoms = self.scale.atoms if problem.drawn or pick.random() < 0.7 else range(1, 33)
        sizes = {sort: max(pick.choice(atoms), self.floors.get(sort, 1)) for sort in problem.sorts}
        problem.begin(evaluator, sizes)
        problem.apply_fixed(evaluator)
        for x in problem.scalars:
            evaluator.values[x] = (
                self._integer(x, x is self.integers[0]) if x.sort is INT else self._real(x)
            )
        problem.apply_fixed(evaluator)
        known = set(evaluator.values)
        self._fit_sizes([part for part in problem.parts if part.free <= known])
        self._set_length()
        self._toss_coins()
        self._limit_curves()
        for x in problem.drawn:
            if x not in known:
                value = evaluator.values[x] = self.value(x)
                if problem.assumes_summable and isinstance(value, Sparse):
                    value.default = _nothing(x.sort.args[-1], value.default)
        problem.apply_fixed(evaluator)
        self._normalise(set(problem.drawn))

    def _normalise(self, changed: set[Var]) -> None:
        for each in self.problem.normalised:
            if changed & {each.table, *each.places.free}:
                with attempt():
                    each.restore(self.evaluator)

    def _fit_sizes(self, parts: list[Term]) -> None:
        """Fit the numbers. If an assumption counts the atoms of a type, try other types too."""
        problem, evaluator, numbers = self.problem, self.evaluator, dict(self.evaluator.values)
        counted = frozenset().union(*map(sort_variables, parts)) - problem.fixed.types.keys()
        for most in range(3, 12) if counted else ():
            if self._fit(parts, set(problem.scalars), 1):
                return
            for sort in filter(counted.__contains__, problem.sorts):
                evaluator.sizes[sort] = self.random.randint(most - 1, most)
            evaluator.values, evaluator.spaces, evaluator.memo = dict(numbers), {}, {}
        self._fit(parts, set(problem.scalars))

    def adopt(self) -> None:
        """Take over a model that was changed elsewhere. Its containers are not to be touched."""
        self.drawer = copy(self.drawer)
        self._reapply_fixed()

    def refit(self, x: Var) -> None:
        """Fit one variable, and the numbers, to the assumptions. It is copied first."""
        self._own(x)
        self._fit([part for part in self.problem.parts if x in part.free], {x}, passes=1)
        self._reapply_fixed()

    def move_points(self) -> bool:
        """Draw the problem's `points` again, numbers near the knots. Whether they may do."""
        problem, pick, values = self.problem, self.random, self.evaluator.values
        moved = {x for x in problem.points if pick.random() < (0.4 if x.sort.is_function else 0.8)}
        self.drawer.palette = pick.choice(_NEAR_THE_KNOTS)
        for x in filter(moved.__contains__, problem.points):
            is_near = x.sort is REAL and pick.random() < 0.7
            if is_near and problem.limits[x].admit(near := pick.choice(self.drawer.palette)):
                values[x] = near
            else:
                self._redraw(x)
        self.construct(moved)
        read = [c.term for c in problem.clauses if c.term.free & (moved | problem.built)]
        is_met = self._fit([term for term in read if not costs.sampled_depth(term)], moved, 1)
        self._reapply_fixed()
        return is_met

    def flip(self, x: Var) -> None:
        """Move x just so far that one of the claim's conditions changes, at one outcome."""
        evaluator, switch = self.evaluator, self.random.choice(self.problem.switches[x])
        self._own(x)
        fitter = Fitter(evaluator, self.drawer, {x})
        fitter.limits = {x: self.problem.limits[x].admit}
        try:
            switch.pick_instance(evaluator, self.random)
            fitter.make(switch.comparison, evaluator.of(switch.comparison) < LIKELY)
        finally:
            for y, _ in switch.binders:
                evaluator.values.pop(y, None)
        self._reapply_fixed()

    def _own(self, x: Var) -> None:
        values = self.evaluator.values
        values[x] = mapped(lambda _, part: part, x.sort, values[x])
        for _, part in all_parts(x.sort, values[x]):
            if isinstance(part, Sparse | Listed | Closure):
                part.owner = self.drawer

    def retighten(self, x: Var) -> None:
        if not self._is_length(x):
            self._tighten(x)
            self._reapply_fixed()

    def _is_length(self, x: Var) -> bool:
        return self.problem.has_sequences and x.sort is INT and x is self.integers[0]

    def _reapply_fixed(self) -> None:
        for x, given in self.problem.fixed.values.items():  # what these mention may have moved
            if isinstance(given, Term) and given.free:
                self.evaluator.values.pop(x, None)
        self.problem.apply_fixed(self.evaluator)
        self.evaluator.samples = {}

    def construct(self, changed: set[Var]) -> None:
        """Work out again whatever the assumptions determine from the `changed` variables."""
        recipes, tables, values = self.problem.recipes, set[Var](), self.evaluator.values
        given = self.problem.fixed.values.items()
        changed = changed | {x for x, t in given if isinstance(t, Term) and t.free & changed}
        self._normalise(changed)
        for g, f in self.slopes.items():
            if changed & {f, g}:
                with attempt():
                    values[g], changed = self._gradient(f), changed | {g}
        for x in self.problem.drawn:  # kept values are found by identity, so it must be a new one
            if isinstance(values[x], Closure) and values[x].term.free & changed:
                values[x] = replace(values[x])
        while (
            more := {recipe.table for recipe in recipes if recipe.inputs & (changed | tables)}
            - tables
        ):
            tables |= more
        if tables:
            constructor = Constructor(self.drawer, self.determined)
            constructor.apply([recipe for recipe in recipes if recipe.table in tables])
        for optimum in self.problem.optima:
            if optimum.inputs & (changed | tables):
                if optimum.sphere:
                    align(self.drawer, optimum, self.problem.equations)
                else:
                    minimise(self.drawer, optimum)
                tables.update(optimum.built)

    def solve(self, x: Var) -> bool:
        """Solve for x the equations that speak of it."""
        equations = self.problem.equations.get(x)
        return bool(equations and solve_equations(self.evaluator, equations, x, self.random))

    def restore(self, changed: set[Var]) -> None:
        """Meet the equations exactly again, after numbers were rounded."""
        self.construct(changed)
        for part in self.problem.parts:
            self._solve(part, changed)

    def _finish(self) -> None:
        problem, evaluator, pick = self.problem, self.evaluator, self.random
        tightened = 0.2 if self.scale is SPARE else 0.85
        if self._fit(problem.parts, set(problem.drawn)) and pick.random() < tightened:
            for x in problem.scalars:
                if not self._is_length(x) and pick.random() < (
                    0.95 if self.scale in (LONG, TWO_POINT) else 0.75
                ):
                    self._tighten_if_cheap(x)
        self._reapply_fixed()
        evaluator.forget()

    def _tighten_if_cheap(self, x: Var) -> None:
        """A model that meets its assumptions is not to be lost for the sake of a tighter one."""
        budget, before = self.evaluator.budget, self.evaluator.values[x]
        try:
            with budget.limited(budget.work * 3 // 4):
                self._tighten(x)
        except Exhausted:
            self.evaluator.values[x] = before
        if x.sort is REAL and self.evaluator.values[x] == 0 and self.random.random() < 0.6:
            self.evaluator.values[x] = before  # a claim then mostly compares 0 with 0

    def unmet(self, parts: list[Term]) -> Term | None:
        return next((part for part in parts if self.evaluator.of(part) < LIKELY), None)

    def _fit(self, parts: list[Term], movable: set[Var], passes: int = _PASSES) -> bool:
        evaluator, built = self.evaluator, self.problem.built
        is_whole = movable == set(self.problem.drawn)
        first = next((part for part in parts if is_whole and part.free & built), None)
        for retry in range(passes):
            fitter = Fitter(evaluator, self.drawer, movable)
            fitter.limits = {x: self.problem.limits[x].admit for x in self.problem.scalars}
            unmet = None
            with attempt():
                for part in parts:
                    is_optimal = any(o.built[0] in part.free for o in self.problem.optima)
                    if part is first or (first and is_optimal and self.unmet([part])):
                        self.construct(movable)
                    ways = self._differentiate, self._reject, self._solve
                    if not any(way(part, movable) for way in ways):
                        fitter.make(part, True)
                if (unmet := self.unmet(parts)) is not None and unmet.free & built and first:
                    self.construct(movable)
                    unmet = self.unmet(parts)
                if unmet is None:
                    return True
            if unmet is None:  # evaluation failed
                return False
            culprits = [x for x in self.problem.drawn if x in unmet.free and x in movable]
            if retry and culprits and (x := self.random.choice(culprits)).sort is not INT:
                self._redraw(x)
        return False

    def _solve(self, part: Term, movable: set[Var]) -> bool:
        """Fitting meets equations one at a time, and so undoes those of a system."""
        problem, pick = self.problem, self.random
        if not is_call(part, s.FORALL) or pick.random() < 0.2:
            return False
        tables = [x for x in problem.drawn if x in part.free & movable and problem.equations.get(x)]
        if not tables or self.evaluator.of(part) >= LIKELY:
            return bool(tables)
        # The variable that the fewest assumptions speak of is the likeliest unknown.
        tables.sort(key=lambda x: sum(x in each.free for each in problem.parts) + 2 * pick.random())
        return any(map(self.solve, tables[:3])) and self.evaluator.of(part) >= LIKELY

    def _differentiate(self, part: Term, movable: set[Var]) -> bool:
        """Meet `part` by making a variable the gradient of a function, if that does it."""
        values = self.evaluator.values
        pairs = [(f, g) for f, g in self.problem.gradients.get(part, ()) if g in movable]
        if not pairs or self.evaluator.of(part) >= LIKELY:
            return bool(pairs)
        self.drawer.prefers_trees = False
        for retry in range(_REDRAWS):
            if retry and pairs[0][0] in movable:
                self._redraw(pairs[0][0])
            with attempt():
                for f, g in pairs:
                    values[g], self.slopes[g] = self._gradient(f), f
                if self.evaluator.of(part) >= LIKELY:
                    return True
        return False

    def _gradient(self, f: Var) -> Value:
        return gradient(self.evaluator.values[f], self.drawer.dimension(self.problem.limits[f]))

    def _reject(self, part: Term, movable: set[Var]) -> bool:
        """Redraw the functions in `part`, which are hard to mend. Say whether it is then met."""
        values = self.evaluator.values
        formulas = [
            x
            for x in self.problem.drawn
            if x in part.free & movable and isinstance(values[x], Closure)
        ]
        has_numbers = part.free & set(self.problem.scalars) and part.symbol not in _FROM_A_START
        if not formulas or (has_numbers and self.random.random() < 0.8):
            matrices = [x for x in self.problem.drawn if x in part.free and x.sort is seq_of(VEC)]
            formulas = [x for x in matrices if x in movable - self.problem.built]
            if not (formulas and costs.sampled_depth(part) and self.drawer.ventures(0.7)):
                return False
        for _ in range(_REDRAWS):
            if self.evaluator.of(part) >= LIKELY:
                return True
            x = self.random.choice(formulas)
            values[x] = self.value(x)
        return False

    def _tighten(self, x: Var) -> None:
        """Move a number to the edge of what the assumptions allow, if they give it one."""
        evaluator, problem = self.evaluator, self.problem
        parts = [part for part in problem.parts if x in part.free]
        varying = [part for part in parts if not problem.is_constant_bound(part)]
        if not varying or any(x in recipe.inputs for recipe in problem.recipes if x.sort is REAL):
            return
        if any(x in optimum.inputs for optimum in problem.optima):
            return
        if any(part.symbol in _FROM_A_START and x in part.args for part in parts):
            return
        before, limits = evaluator.values[x], problem.limits[x]
        # A range that ends far away would take all the work that a model may have.
        ranges = (t for part in varying for t in subterms(part) if is_call(t, s.INTERVAL))
        ends_a_range = any(x in t.free for t in ranges)
        far = 2 * self.drawer.length + 8 if ends_a_range else _FAR
        ends = [-far if limits.low is None else limits.low, far]
        sides = [c.body.args for c in problem.clauses if c.body.symbol in (s.LE, s.LT)]
        is_capped = any(x in low.free - high.free and high.free for low, high in sides)
        if self.random.random() < (0.5 if x.sort is INT else 0.8 if is_capped else 0.1):
            ends.reverse()
        for end in ends:
            evaluator.values[x] = start = math.floor(fraction(end)) if x.sort is INT else end
            fitter = Fitter(evaluator, self.drawer, {x}, entries=False)
            with attempt():
                for part in [*varying, *parts]:
                    fitter.make(part, True)
                found = evaluator.values[x]
                # Nothing held it back; or it is a size, and the least meets anything.
                is_size = x.sort is INT and (ends_a_range or not start)
                is_free = found == start and (abs(start) == far or is_size)
                if type(found) in EXACT and x in problem.needs_room and not is_free:
                    room = abs(found) * _ROOM * (1 if found > start else -1)
                    evaluator.values[x] = limits.nearest(rounded(found + room, room > 0))
                if type(found) in EXACT and not is_free and self.unmet(parts) is None:
                    return
        evaluator.values[x] = before
