"""Changing a drawn model until it meets its assumptions.

Independent draws would almost never meet them. So each assumption is walked with its definitions
unfolded, and each false part is mended according to its shape: `x in A` picks x from A, and
`a <= b` moves a number in it until it holds. None of this is trusted: the assumptions are
evaluated afresh on the result.
"""

from functools import partial

from flint import fmpq

from symbound.kernel import symbols as s
from symbound.kernel.sorts import BOOL, INT, REAL
from symbound.kernel.terms import Term, Var, fresh, num
from symbound.models.evaluation import costs, sets
from symbound.models.evaluation.environment import subsets
from symbound.models.evaluation.evaluate import Evaluator
from symbound.models.evaluation.expectation import outcomes
from symbound.models.evaluation.inspection import ranging, recognition
from symbound.models.evaluation.jets import one_sided_slopes
from symbound.models.evaluation.loops.forall_exists import points_for
from symbound.models.evaluation.loops.quadratic_forms import as_quadratic
from symbound.models.evaluation.quantifiers import longest_range, sample_size, spread
from symbound.models.evaluation.values import (
    Described,
    Discrete,
    IntegerRange,
    Listed,
    Lookup,
    Seq,
)
from symbound.models.sampling.draw import Drawer
from symbound.models.sampling.function_fitting import CurveFitter
from symbound.models.sampling.places import rounded, scale, solve
from symbound.numeric.rigorous import EXACT, Lifted, Number, approximate, divide, fraction
from symbound.numeric.truth import FALSE, LIKELY, TRUE, UNKNOWN, UNLIKELY, Unknown, Value
from symbound.terms.constructors import pointwise
from symbound.terms.patterns import extremum_parts, totalled
from symbound.terms.shapes import is_call, is_numeric, opened, unfolded

_MOST_INSTANCES, _MOST_ADDED, _BESIDE_THE_WORST = 2000, 3, 4
_FAR_OUT = 10**12


class Fitter(CurveFitter):
    """Makes formulas true by changing what may be changed."""

    def __init__(
        self, context: Evaluator, drawer: Drawer, movable: set[Var], entries: bool = True
    ) -> None:
        super().__init__(context, drawer, movable, entries)
        self.turn: int | None = None
        self.bounds: dict[Term, None] = {}  # the cheap inequalities that were asked for
        self.added = 0  # members, under a sampled quantifier
        self.variables_first = self.random.random() < 0.6

    def meet(self, witnesses: list[Var], conditions: list[Term], turn: int | None) -> None:
        """Draw the witnesses, and fit them to the conditions along with what is movable.

        Calls with turns 0, 1, 2, ... take the least witnesses, and the members of a set in turn.
        """
        self.turn = turn
        for x in witnesses:
            if x.sort is INT:
                self.context.values[x] = self.random.randint(2, 3) if turn is None else 1
            else:
                self.context.values[x] = self.drawer.value(x.sort)
        self.movable |= set(witnesses)
        for condition in conditions:
            self.make(condition, True)

    def _is(self, formula: Term, wanted: bool) -> bool:
        self.context.spend(3)
        truth = self.context.of(formula)
        return bool(truth >= LIKELY if wanted else truth <= UNLIKELY)

    def make(self, formula: Term, wanted: bool) -> None:
        symbol, args = formula.symbol, formula.args
        if symbol is s.NOT:
            return self.make(args[0], not wanted)
        if symbol is s.AND and wanted:
            self.make(args[0], True)
            return self.make(args[1], True) if self._is(args[0], True) else None
        if wanted and symbol in (s.LE, s.LT) and costs.weight(formula) < costs.LOOP:
            self.bounds[formula] = None
        if self._is(formula, wanted):
            return None
        if symbol in (s.AND, s.OR, s.IMPLIES):
            return self._connective(formula, wanted)
        if combination := recognition.combined(formula):
            return self._combine(*combination, wanted)
        if symbol in (s.FORALL, s.EXISTS) and wanted and self._fit_curve(formula):
            return None
        if late := recognition.eventual(formula):
            with self._bound(late[0], _FAR_OUT):
                return self.make(late[1], wanted)
        if symbol in (s.FORALL, s.EXISTS):
            return self._quantifier(ranging.quantified(formula), wanted)
        if (body := unfolded(formula)) is not formula:
            return self.make(body, wanted)
        if symbol in (s.LE, s.LT):
            left, right = args if wanted else args[::-1]
            return self._compare(left, right, "<" if (symbol is s.LT) == wanted else "<=")
        if slot := self._slot(formula):
            return slot.write(TRUE if wanted else FALSE)
        if not wanted:
            return self._redraw(args)
        if symbol is s.EQ:
            return self._equate(*args)
        if symbol is s.IN:
            return self._include(*args)
        if symbol is s.SUBSET:
            return self._nest(*args)
        if symbol is s.HAS_DERIV and (slot := self._slot(args[2])):
            slot.write(one_sided_slopes(self.context, *map(self.context.of, args[:2]))[0])
        return None

    def _connective(self, formula: Term, wanted: bool) -> None:
        first, second = formula.args
        goals = [(first, wanted != (formula.symbol is s.IMPLIES)), (second, wanted)]
        is_choice = wanted != (formula.symbol is s.AND)
        if is_choice and (formula.symbol is s.IMPLIES or self.random.random() < 0.5):
            goals.reverse()
        for goal in goals:
            self.make(*goal)
            if is_choice and self._is(*goal):
                return

    def _quantifier(self, shape: ranging.Quantified, wanted: bool) -> None:
        context = self.context
        before = context.breadth, context.sampling
        found = instances(context, shape)
        if shape.universal != wanted:
            if not found and shape.within is not None and not shape.of_subsets:
                found = [self.drawer.value(shape.variable.sort)]
                self._add(shape.within, found[0])
            found = [self.random.choice(found)] if found else []
        try:
            if shape.within is None and context.space(shape.variable.sort) is None:
                context.breadth = max(1, context.breadth // max(1, len(found)))
                context.sampling = True
            for value in found:
                context.spend(2)
                with self._bound(shape.variable, value):
                    if self._is(shape.body, wanted):
                        continue
                    self.make(shape.body, wanted)
                    if not self._is(shape.body, wanted):
                        return  # the model is lost, so spare the other instances
        finally:
            context.breadth, context.sampling = before

    def _combine(self, k: Var, p: Var, rest: Term, wanted: bool) -> None:
        points = self.context.keys(p.sort.args[0]) or [0]
        listed = Seq(dict(enumerate(points, 1)), points[0])
        with self._bound(k, len(points)), self._bound(p, listed):
            self.make(rest, wanted)

    def _compare(self, left: Term, right: Term, relation: str) -> None:
        context = self.context
        goal = s.LT(left, right) if relation == "<" else s.LE(left, right)
        if is_call(right, s.EXPECT) and self._move_chance(goal, right, True):
            return
        may_lower = is_call(left, s.EXPECT) and relation != "=" and self.entries
        if may_lower and self.random.random() < 0.7:
            self._move_chance(goal, left, False)
            if self._is(goal, True):
                return
        slots = [*self._numeric_slots(left), *self._numeric_slots(right)]
        kept: list[Term] = []
        if costs.weight(goal) >= costs.LOOP and all(
            map(is_numeric, goal.free)
        ):  # then each try is to count
            numbers = ((self._slot(x), x.sort) for x in sorted(goal.free, key=repr))
            slots = [(slot, sort) for slot, sort in numbers if slot]
            kept = [each for each in self.bounds if each.free <= context.values.keys()]
            kept = [each for each in kept if self._is(each, True)]
        self.random.shuffle(slots)
        slots.sort(key=lambda pair: (pair[0].is_variable != self.variables_first, pair[1] is INT))
        slack = fmpq(1, self.random.choice((1, 2, 10, 100)))

        def gap() -> Number:
            context.spend(10)
            if not all(self._is(each, True) for each in kept):
                raise Unknown("it would undo an earlier assumption")
            return context.of(right) - context.of(left)

        def by_hidden_entry() -> bool:
            hidden = self._hidden_slots(left, right)[:3]
            hidden += self._parameter_slots(left, right)[:8] if relation == "=" else []
            return any(solve(slot, gap, relation, False, slack) for slot in hidden)

        only_variables = all(slot.is_variable for slot, _ in slots)
        is_equation = relation == "=" and only_variables and not (slots and self.variables_first)
        if is_equation and by_hidden_entry():  # scaling would make a centred function 0
            return
        if only_variables and not self.variables_first and self._rescale(left, right, relation):
            return
        solved = any(solve(slot, gap, relation, sort is INT, slack) for slot, sort in slots[:4])
        if not (solved or self._rescale(left, right, relation) or by_hidden_entry()):
            self._drop_member(left)

    def _move_chance(self, goal: Term, chance: Term, happens: bool) -> bool:
        """Make its event happen, or not, at one outcome after another. Rare ones are kept."""
        x, body = opened(chance.args[1])
        if not is_call(body, s.IND):
            return False
        source = self.context.of(chance.args[0])
        if not (happens or isinstance(source, Discrete)):
            return False
        draws = outcomes(self.context, source)
        draws = self.random.sample(draws, len(draws))
        for value, _ in draws if happens else sorted(draws, key=lambda z: -approximate(z[1])):
            with self._bound(x, value):
                self.make(body.args[0], happens)
            if self._is(goal, True):
                break
        return True

    def _rescale(self, left: Term, right: Term, relation: str) -> bool:
        """Scale a function or a vector on the left, supposing that the left side scales too."""
        containers = self._containers(left) if self.entries else []
        have, want = self.context.of(left), self.context.of(right)
        if not containers or isinstance(have + want, Lifted) or not (have > 0 and want >= 0):
            return False
        if want == 0 and (self._formulas(left) or self.random.random() < 0.7):
            return False  # what is 0 everywhere meets most assumptions, and tests little
        factor = divide(want, have)
        if relation != "=" or type(factor) not in EXACT:
            factor = rounded(factor, False, 2) * (fmpq(1, 2) if relation == "<" else 1)
        done = [scale(container, factor, self.drawer) for container in containers]
        self.context.forget()
        return any(done)

    def _drop_member(self, term: Term) -> None:
        for x in sorted(term.free & self.movable, key=repr):
            members = self.context.values[x]
            if isinstance(members, Listed) and len(members.items) > 1:
                self.context.values[x] = Listed(members.items[:-1], owner=members.owner)
                self.context.forget()

    def _equate(self, left: Term, right: Term) -> None:
        if left.sort is BOOL:
            self.make(left, self._is(right, True))
            return self.make(right, self._is(left, True))
        for target, source in ((left, right), (right, left)):
            if (slot := self._slot(target)) and target not in source.free:
                value = self.context.of(source)
                if not is_numeric(left) or type(value) in EXACT:
                    return slot.write(value)
                if slot.is_variable and left.sort is REAL and not isinstance(value, Lifted):
                    return slot.write(value)  # irrational: it can test a claim, but not refute it
        if left.sort.is_a("set"):  # as `{-a | a in A} = A`, which closes A under the map
            return self._nest(*((right, left) if isinstance(left, Var) else (left, right)))
        if self._shift_summand(left, right) or self._shift_summand(right, left):
            return None
        if is_call(left, s.SUM):
            self._rescale(left, right, "=")
        if is_numeric(left) and not self._is(s.EQ(left, right), True):
            self._compare(*((right, left) if is_call(left, s.EXPECT) else (left, right)), "=")
        return None

    def _shift_summand(self, total: Term, target: Term) -> bool:
        """Make a sum or a mean of vectors equal `target`, by moving one of them."""
        i = fresh("i", INT)
        entry = total.args[0](i) if is_call(total, s.SEQUENCE) else i
        if (function := totalled(entry, [i])) is None:
            return False
        over = self.context.of(entry.args[0])
        if entry.symbol is s.EXPECT:
            weighted = outcomes(self.context, over)
        else:
            weighted = [(member, 1) for member in sets.sample(self.context, over)]
        x, vector = opened(function)
        for point, weight in weighted[-1:]:
            with self._bound(x, point):
                if (slot := self._slot(vector)) and type(weight) in EXACT:
                    gap = pointwise(s.DIV, pointwise(s.SUB, target, total), num(fraction(weight)))
                    slot.write(self.context.of(pointwise(s.ADD, vector, gap)))
                    return True
        return False

    def _redraw(self, terms: tuple[Term, ...]) -> None:
        for term in terms:
            if slot := self._slot(term):
                return slot.write(self.drawer.value(term.sort))
        return None

    def _include(self, element: Term, members: Term) -> None:
        members = unfolded(members)
        # It is easier to pick a minimiser than to make a given point one.
        may_pick = extremum_parts(members) and self._slot(element)
        is_picked = may_pick and isinstance(self.context.of(members), Listed)
        is_filter = is_call(members, s.FILTER) and not is_picked
        if is_filter and not costs.needs_fitting(members.args[1](element)):
            self.make(s.IN(element, members.args[0]), True)
            return self.make(members.args[1](element), True)
        slot, found = self._slot(element), self.context.of(members)
        if slot and isinstance(found, IntegerRange) and found.size:
            return slot.write(self.random.randint(found.low, found.high))
        if slot and (among := sets.sample(self.context, found)):
            if self.drawer.ventures(0.5):  # the ends of a family are special
                among = [among[0], among[-1]]
            turn = self.random.randrange(len(among)) if self.turn is None else self.turn
            return slot.write(among[turn % len(among)])
        value = self.context.of(element)
        if element.sort.is_function and (keys := self.context.keys(element.sort.args[0])):
            value = Lookup({key: value(key) for key in keys}, value(keys[0]), self.drawer)
        return self._add(members, value)

    def _add(self, members: Term, value: Value) -> None:
        found = self.context.of(members)
        if self.entries and isinstance(found, Listed) and found.owner is self.drawer:
            found.items.append(value)
            self.added += self.context.sampling
            if self.added > _MOST_ADDED:  # as for a convex set: only a single point will do
                del found.items[1:]
            self.context.forget()

    def _nest(self, part: Term, whole: Term) -> None:
        slot, grow = self._slot(part), self._slot(whole) and self.random.random() < 0.5
        if slot and not grow:
            among = sets.sample(self.context, self.context.of(whole))[:200]
            kept = [x for x in among if self.random.random() < 0.5]
            return slot.write(Listed(kept, owner=self.drawer))
        for value in list(sets.sample(self.context, self.context.of(part))):
            self._add(whole, value)
        return None


def instances(context: Evaluator, shape: ranging.Quantified) -> list[Value]:
    """The values at which a search looks at a quantifier's body."""
    sort = shape.variable.sort
    if shape.within is None:
        space = context.space(sort)
        depth = costs.sampled_depth(s.FORALL(shape.function))
        if space is not None:
            return list(space)
        count, among = sample_size(context, depth), recognition.suggested(shape)
        truth, worst = as_quadratic(context, shape, (), (), wants_all=True)
        if truth is not UNKNOWN and worst:
            return [*worst, *context.probes(sort, _BESIDE_THE_WORST)]
        return points_for(context, shape, among and partial(context.of, among), count)
    members = context.of(shape.within)
    if isinstance(members, IntegerRange) and members.size > min(
        _MOST_INSTANCES, longest_range(context)
    ):
        return [] if shape.of_subsets else spread(members, 4 if context.sampling else 400)
    found = list(sets.sample(context, members))
    inner = costs.sampled_depth(shape.body) + ranging.alike(shape)
    if isinstance(members, Described) and inner:
        return found[: sample_size(context, inner + 1)]
    return subsets(found[:8]) if shape.of_subsets else found
