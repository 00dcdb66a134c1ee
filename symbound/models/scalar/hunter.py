"""The search for a witness, in slices of time that carry on from one another."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import count, islice
from random import Random

from symbound.kernel import symbols as s
from symbound.kernel.sorts import INT
from symbound.kernel.terms import Term, num, substitute, subterms
from symbound.models.evaluation.evaluate import precision
from symbound.models.scalar import failure_modes, rounding, z3_points
from symbound.models.scalar.charts import OUTSIDE, Space, Spot
from symbound.models.scalar.slack import TINY, Compiler
from symbound.models.scalar.witness import Judge, Tie, Values, Witness
from symbound.numeric.quick import is_plain
from symbound.numeric.rationals import shells
from symbound.numeric.truth import Undefined
from symbound.support.budget import Budget
from symbound.syntax.statements import Statement
from symbound.terms.functions import FUNCTIONS
from symbound.terms.shapes import is_numeric

# Distances from exp(-reach) to exp(reach), and the bits to compute with. The rounds cycle through.
_SCALES = (
    (4, 96), (12, 192), (4, 96), (100, 256), (8, 128), (3000, 192),
    (4, 96), (35, 512), (8, 128), (700, 256), (12, 192), (9000, 192),
)  # fmt: skip
_RARE_SCALES = ((40_000, 192), (700, 4000))  # once in each later cycle
_GRID_POINTS = 60  # in each round
_SAMPLES = 10
_MANY = 10
_CYCLES = 40
_MOST_TIES = 4
_GRACE = 0.05  # seconds
_Z3_ROUND = 12
_Z3_SECONDS = 0.15
_ROUNDS_FOR_HOLES = 13  # before a refutation is reported, since a hole outranks it
_ROUNDS_WITH_BINDERS = 2  # in its place, where each evaluation is slow
_ROUNDS_FOR_SIMPLER = 5
_SIMPLE_ENOUGH = 2.0  # the cost, for each variable, of a witness that is not worth more rounds


def is_scalar(statement: Statement) -> bool:
    return all(map(is_numeric, statement.variables))


def has_binders(statement: Statement) -> bool:
    formulas = [*(a.term for a in statement.assumptions), statement.claim]
    parts = (t for formula in formulas for t in subterms(formula) if not t.sort.is_function)
    return not all(map(is_plain, parts))


class Hunter:
    """Call `search` as often as there is time for, and `finish` once it has found something.

    The order of the search depends on the seed alone: the clock only says where it pauses.
    """

    def __init__(self, statement: Statement, seed: int = 0) -> None:
        self.statement = statement
        self.judge = Judge(statement)
        self.best: Witness | None = None
        self.ties: list[Tie] = []  # the few best, the best first
        self.rounds = 0
        self._random = Random(seed)
        self._compiler = Compiler(statement.variables)
        self._clock = Budget()
        self._bits = 128
        self._found_in: Space | None = None
        self._steps = self._run()
        self._is_over = False
        self._simplified: Witness | None = None

    def search(self, seconds: float, rounds: float = math.inf) -> bool:
        """Search on, up to round number `rounds`, and say whether there is a witness."""
        self._work(seconds, lambda: self.best is not None or self.rounds >= rounds)
        return self.best is not None

    def finish(self, seconds: float) -> Witness | None:
        """The best witness, after a look for holes and for simpler values."""
        self._work(seconds, lambda: False)
        return self.best

    def accept(self, witness: Witness) -> None:
        """Take a witness that the caller has confirmed."""
        self.best = self._simplified = witness

    def _work(self, seconds: float, is_done: Callable[[], bool]) -> None:
        self._clock.allow(seconds)
        # A step that has begun may end a little late, rather than lose what it has found.
        for evaluator in (self.judge.evaluator, self._compiler.evaluator):
            evaluator.budget.allow(seconds + _GRACE)
        while not (self._is_over or is_done() or self._clock.is_late()):
            with precision(self._bits):
                self._is_over = next(self._steps, True) is True

    def _run(self) -> Iterator[None]:
        statement, variables = self.statement, self.statement.variables
        holes = []
        for goal in failure_modes.holes(statement):
            holes.append(Space(goal, variables, self._compiler))
            yield
        claim = Space(failure_modes.refutation(statement), variables, self._compiler)
        if not variables:
            for space in (*holes, claim):
                if space is claim or space.is_met({}):
                    self._offer({}, space)
                yield
            return
        if len(variables) > _MANY:  # the search proper is slow to start on so many
            for value in (0, 1):
                self._offer(dict.fromkeys(variables, Fraction(value)), claim)
        searches = {space: self._rounds(space) for space in (*holes, claim)}
        yield
        while self.best is None:
            # However many holes there may be, they get no more than half of the later rounds.
            turn = self.rounds < _ROUNDS_FOR_HOLES
            waiting = holes if turn or not holes else [holes[self.rounds % len(holes)]]
            for space in (*waiting, claim):
                if self.best is None:
                    yield from next(searches[space])
            self.rounds += 1
        patience = _ROUNDS_WITH_BINDERS if has_binders(statement) else _ROUNDS_FOR_HOLES
        for _ in range(self.rounds - 1, patience):
            for space in holes:
                if self.best.hole is None:
                    yield from next(searches[space])
        for _ in range(_ROUNDS_FOR_SIMPLER):
            yield from self._simplify()
            if self._found_in and self.best.cost > _SIMPLE_ENOUGH * len(variables):
                yield from next(searches[self._found_in])
        yield from self._simplify()

    def _rounds(self, space: Space) -> Iterator[Iterator[None]]:
        grid = self._grid(space)
        for number in count():
            cycle, position = divmod(number, len(_SCALES))
            scale = _SCALES[position]
            if cycle > 1 and position == 2:
                scale = _RARE_SCALES[cycle % 2]
            yield self._round(space, number, grid, *scale)

    def _round(
        self, space: Space, number: int, grid: Iterator[Values], reach: float, bits: int
    ) -> Iterator[None]:
        self._bits, random, before = bits, self._random, self.best
        for x in self.statement.variables if number == 0 else ():
            space.anchors(x)  # slow for a long claim, so not all in one step
            yield
        yield
        for values in islice(grid, _GRID_POINTS):
            if space.is_met(values) and self._offer(values, space):
                return
            yield
        if number == _Z3_ROUND and z3_points.is_algebraic(space.goal):
            seconds = min(_Z3_SECONDS, self._clock.seconds_left() + _GRACE)
            self._offer(z3_points.propose(space.goal, self.statement.variables, seconds), space)
            yield
        space.relative = random.random() < 0.8
        spots = []
        for _ in range(_SAMPLES):
            spots.append(space.sample(random, reach))
            yield
        # The best sample is often just near a harmless case of equality, so another has a turn.
        spots.sort(key=lambda spot: (spot.score >= 0, spot.score))
        inside = [spot for spot in spots[1:] if spot.score < OUTSIDE]
        for spot in (spots[0], random.choice(inside or spots[1:])):
            if self.best is before:
                yield from space.descend(spot, reach, _CYCLES)
                yield from self._harvest(space, spot, reach)

    def _grid(self, space: Space) -> Iterator[Values]:
        variables, goal = self.statement.variables, space.goal
        used = goal.target.free.union(*(c.free for c in goal.constraints))
        enough = 400 if len(used) == 1 else 30
        columns = [
            list(islice(rounding.simple_values(space, x), enough if x in used else 1))
            for x in variables
        ]
        for indices in shells([len(column) for column in columns]) if all(columns) else ():
            yield {x: column[k] for x, column, k in zip(variables, columns, indices, strict=True)}

    def _harvest(self, space: Space, spot: Spot, reach: float) -> Iterator[None]:
        if spot.score < -TINY:
            self._offer(rounding.rationalise(space, spot), space)
            yield
            yield from rounding.pin_simple(space, spot, reach)
            self._offer(rounding.rationalise(space, spot), space)
        elif spot.score < 0:
            self._offer(rounding.rationalise(space, spot, most_digits=8), space)
        elif spot.score < 1e-6:
            values = rounding.simplest_nearby(space, spot)
            if values and space.is_met(values):
                self._offer(values, space)
        yield

    def _offer(self, values: Values | None, space: Space) -> bool:
        """Keep `values` if they are a witness, and a better one than the best so far."""
        if values is None or any(x.sort is INT and v.denominator > 1 for x, v in values.items()):
            return False
        found = self.judge.confirm(values)
        if found is None:
            self._note_tie(values, space)
        if found is None or (self.best and _rank(found) >= _rank(self.best)):
            return False
        self.best, self._found_in = found, space
        return True

    def _note_tie(self, values: Values, space: Space) -> None:
        goal = space.goal
        is_likely = self.judge.was_unknown if goal.is_hole else self.judge.was_close
        if not is_likely or (failure := goal.failure) is None:
            return
        hole = Undefined(_reason(goal.operation), goal.operation) if goal.operation else None
        condition = substitute(failure, {x: num(value, x.sort) for x, value in values.items()})
        if all(tie.condition is not condition for tie in self.ties):
            self.ties.append(Tie(Witness(values, hole, goal.assumption, is_tie=True), condition))
            self.ties = sorted(self.ties, key=lambda tie: _rank(tie.witness))[:_MOST_TIES]

    def _simplify(self) -> Iterator[None]:
        """Replace one value at a time by a simpler one, until none can be."""
        while self.best is not self._simplified:
            self._simplified = self.best
            for x in self.statement.variables:
                yield
                space, best = self._found_in, self.best
                assert space is not None and best is not None
                for value in rounding.simpler(space, x, best.values[x]):
                    values = {**best.values, x: value}
                    if space.is_met(values) and self._offer(values, space):
                        break
                    yield


def _reason(operation: Term) -> str:
    if operation.symbol in FUNCTIONS:
        return FUNCTIONS[operation.symbol].outside
    return "a division by zero" if operation.symbol is s.DIV else "an operation outside its domain"


def _rank(witness: Witness) -> tuple[bool, float]:
    return witness.hole is None, witness.cost
