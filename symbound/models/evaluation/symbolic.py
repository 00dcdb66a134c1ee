"""Deciding `forall` over an infinite sort, by evaluating its body on a value left open.

An open number is a Z3 variable, and an open sequence picks each entry when it is first read.
Every comparison that could go either way splits the evaluation in two. If each branch ends in
TRUE, the formula is certainly true; a branch that does not suggests a counterexample. This
settles Lipschitz and convexity conditions on piecewise polynomials, and bounded differences.
"""

from collections.abc import Callable
from contextlib import suppress
from operator import add, eq, ge, gt, sub
from typing import Any

import z3
from flint import fmpq

from symbound.kernel.sorts import REAL, Sort
from symbound.kernel.symbols import SQRT
from symbound.models.evaluation.environment import Environment
from symbound.models.evaluation.values import NUMBERS, Body, LazySeq, Lookup, Seq, is_flat
from symbound.numeric.rigorous import EXACT, Lifted, Number
from symbound.numeric.truth import (
    TRUE,
    Asymmetric,
    Exhausted,
    Truth,
    Undefined,
    Unknown,
    Value,
    certain,
)
from symbound.terms.functions import Function

_MAX_BRANCHES = 20_000
_FEW_ENTRIES, _FEW_SEQUENCES = 5, 128  # up to either, trying every one is quicker than Z3
_RLIMIT = 200_000
_MOST_WORK = 1_500_000
_HIGHEST_DEGREE = 6  # Z3 does not keep to its limits on harder polynomials
_STEPS_PER_WORK = 20
_SOLVER_WORK = 150  # what one call of Z3 costs, in loop iterations

Reader = Callable[[Any], Value]  # from a Z3 model to the value that an open one took


def _subtracted_from(x: Any, y: Any) -> Any:
    return y - x


class Open(Lifted):
    """A polynomial in the open numbers."""

    __slots__ = ("_sums", "context", "degree", "expression")

    def __init__(self, context: Environment, expression: Any, degree: int = 1) -> None:
        context.spend(40)
        self.context, self.expression, self.degree = context, expression, degree
        self._sums: dict[object, tuple[Number, Open]] = {}  # partial sums are asked for often

    def _sum(self, expression: Any, other: Number = 0) -> "Open":
        return Open(self.context, expression, max(self.degree, getattr(other, "degree", 0)))

    @staticmethod
    def _of(x: Number) -> Any:
        if isinstance(x, Open):
            return x.expression
        if type(x) not in EXACT or fmpq(x).height_bits() > 4000:
            raise Unknown("a quantified formula has an irrational part")
        return z3.RealVal(str(x))

    def _kept(self, join: Callable[[Any, Any], Any], other: Number) -> "Open":
        if (key := (join, (other,) if type(other) in EXACT else id(other))) not in self._sums:
            self._sums[key] = other, self._sum(join(self.expression, self._of(other)), other)
        return self._sums[key][1]

    def __add__(self, other: Number) -> "Open":
        return self if type(other) in EXACT and other == 0 else self._kept(add, other)

    def __mul__(self, other: Number) -> Number:
        if type(other) in EXACT and other in (0, 1):
            return self if other else 0
        degree = self.degree + (other.degree if isinstance(other, Open) else 0)
        if degree > _HIGHEST_DEGREE:
            raise Unknown("a quantified formula is too hard to decide")
        return Open(self.context, self.expression * self._of(other), degree)

    def __sub__(self, other: Number) -> "Open":
        return self._kept(sub, other)

    def __rsub__(self, other: Number) -> "Open":
        return self._kept(_subtracted_from, other)

    def __neg__(self) -> "Open":
        return self._sum(-self.expression)

    def __float__(self) -> float:
        raise Unknown("a quantified formula has a part that is known only roughly")

    def positive(self, strict: bool) -> Truth:
        return certain(self.context.explorer.compare(self, gt if strict else ge))

    def is_zero(self) -> Truth:
        return certain(self.context.explorer.compare(self, eq))

    def larger(self, other: Number) -> Number:
        if self.context.explorer.root.splits:
            return self if (self - other).positive(False) is TRUE else other
        x, y = self.expression, self._of(other)
        self.context.explorer.root.has_cases = True
        return self._sum(z3.If(x >= y, x, y), other)

    def inverse(self) -> Number:
        if self.is_zero() is TRUE:
            raise Undefined("a division by zero")
        return self._sum(1 / self.expression)

    def apply(self, function: Function) -> Number:
        if function.symbol is not SQRT:
            raise Unknown(f"a quantified formula has {function.name} in it")
        if self.positive(False) is not TRUE:
            raise Undefined(function.outside)
        explorer = self.context.explorer
        root, _ = explorer.open(REAL)
        explorer.solver.add(root.expression >= 0, (root * root).expression == self.expression)
        return root


class OpenAtom:
    """An entry of a long open sequence. Looking a number up by it need not split the evaluation."""

    __slots__ = ("_opener", "_selected", "context", "size", "variable")

    def __init__(self, opener: "Explorer", variable: Any, size: int) -> None:
        self.context, self.variable, self.size = opener.context, variable, size
        self._opener, self._selected = opener, dict[object, Open]()

    def _is(self, atom: int) -> Any:
        """The first and the last atom take up all the other integers."""
        if atom == self.size - 1:
            return self.variable >= atom
        return self.variable <= 0 if atom == 0 else self.variable == atom

    def settle(self) -> int:
        atoms = range(self.size - 1)
        return next((k for k in atoms if self.context.explorer.decide(self._is(k))), self.size - 1)

    def __hash__(self) -> int:
        return hash(self.settle())

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, OpenAtom) or other is self:
            return self is other or other == self.settle()
        cases = [z3.And(self._is(k), other._is(k)) for k in range(self.size)]
        if not self.context.explorer.decide(z3.Or(cases)):  # neither need be settled for that
            return False
        # One that lives only on this branch becomes the other, which spares Z3 the cases.
        for new, old in ((other, self), (self, other)):
            if new._opener is self.context.explorer:
                new.variable, new._selected = old.variable, {**old._selected}
                break
        return True

    def select(self, by_atom: Callable[[int], Value]) -> Value:
        try:
            values = [by_atom(atom) for atom in range(self.size)]
        except Undefined:
            return by_atom(self.settle())
        if not all(type(value) in EXACT for value in values):
            return values[self.settle()]
        if (key := tuple(values)) not in self._selected:
            result = Open._of(values[-1])
            for atom, value in enumerate(values[:-1]):
                result = z3.If(self._is(atom), Open._of(value), result)
            self._selected[key] = Open(self.context, result)
        return self._selected[key]

    def read_from(self, model: Any) -> int:
        return int(min(max(_read_number(model, z3.ToReal(self.variable)), 0), self.size - 1))


def _limited(solver: Any, rlimit: int) -> Any:
    solver.set(rlimit=rlimit, timeout=500, ctrl_c=False)
    return solver


def _steps_of(solver: Any) -> int:
    """Those that Z3 has counted so far, for all its solvers."""
    return int(getattr(solver.statistics(), "rlimit_count", 0))


class Explorer:
    """Runs one body once for each branch, replaying the choices that lead to it."""

    def __init__(self, context: Environment, splits: bool) -> None:
        """If it `splits`, each maximum makes two branches. Z3 then gets more, easier questions."""
        self.context, self.splits = context, splits
        self.outer: Explorer | None = context.explorer
        self.root: Explorer = self.outer.root if self.outer else self
        self.is_curved = self.has_cases = self.was_stuck = False
        self.depth: int = self.outer.depth + 1 if self.outer else 0
        self.solver: Any = self.outer.solver if self.outer else _limited(z3.SimpleSolver(), _RLIMIT)
        self.pending: list[list[tuple[Any, int]]] = [[]]
        self.path: list[tuple[Any, int]] = []  # each question, and the answer taken
        self.position = self.names = 0
        self.hints: list[Any] = []  # models in which an inner quantifier failed on this branch
        self._signs: dict[object, tuple[Open, bool]] = {}  # those that this branch has settled

    def _satisfied(self, *more: Any) -> Any:
        """A solver that has a model, or None if there is none."""
        self.context.spend(_SOLVER_WORK)
        root, solver = self.root, self.solver
        if (answer := z3.unknown if root.is_curved else solver.check(*more)) == z3.unknown:
            # Cylindrical decomposition is slower to start, and far better on curved pieces.
            self.context.spend(_SOLVER_WORK if root.is_curved else _RLIMIT // 8)
            root.is_curved = True
            solver = _limited(z3.Tactic("qfnra-nlsat").solver(), 5 * _RLIMIT)
            solver.add(*self.solver.assertions(), *more)
            before, answer = _steps_of(solver), solver.check()
            self.context.spend(max(0, _steps_of(solver) - before) // _STEPS_PER_WORK)
        if answer == z3.unknown:
            self.context.spend(_RLIMIT // 8)
            root.was_stuck = True
            raise Unknown("a quantified formula is too hard to decide")
        return solver if answer == z3.sat else None

    def compare(self, x: Open, relation: Callable[[Any, int], Any]) -> bool:
        """Decide how x lies to 0, unless this branch has done so."""
        if (key := (id(x), relation)) not in self._signs:
            is_identity = relation is eq and z3.simplify(x.expression, som=True).eq(z3.RealVal(0))
            self._signs[key] = x, is_identity or self.decide(relation(x.expression, 0))
        return self._signs[key][1]

    def _choose(self, question: Any, answers: Callable[[], list[int]]) -> int:
        if self.position == len(self.path):
            first, *others = answers()
            self.pending += [[*self.path, (question, other)] for other in others]
            self.path.append((question, first))
        asked, answer = self.path[self.position]
        if type(asked) is not type(question) or not (
            asked == question if isinstance(asked, int) else asked.eq(question)
        ):
            raise Unknown("a quantified formula did not evaluate the same way twice")
        self.position += 1
        return answer

    def decide(self, condition: Any) -> bool:
        def answers() -> list[int]:
            if self._satisfied(condition) is None:
                return [0]
            return [1] if self._satisfied(z3.Not(condition)) is None else [1, 0]

        holds = bool(self._choose(condition, answers))
        self.solver.add(condition if holds else z3.Not(condition))
        return holds

    def open(self, sort: Sort) -> tuple[Value, Reader]:
        if sort in NUMBERS:
            self.names += 1
            name = f"x{self.depth}_{self.names}"
            x = z3.Real(name) if sort is REAL else z3.ToReal(z3.Int(name))
            return Open(self.context, x), lambda model: _read_number(model, x)
        space = self.context.space(sort)
        if space is not None:
            value = space[self._choose(len(space), lambda: list(range(len(space))))]
            return value, lambda _: value
        if sort.is_a("*"):
            (a, read_a), (b, read_b) = map(self.open, sort.args)
            return (a, b), lambda model: (read_a(model), read_b(model))
        if sort.is_a("seq") or (sort.is_function and is_flat(sort.args[0])):
            return self._open_entries(sort)
        raise Unknown("a quantifier ranges over too large a sort")

    def _open_atom(self, sort: Sort) -> tuple[Value, Reader]:
        size = len(self.context.space(sort) or ())
        if size < 2:
            return self.open(sort)
        self.names += 1
        atom = OpenAtom(self, z3.Int(f"x{self.depth}_{self.names}"), size)
        return atom, atom.read_from

    def _open_entries(self, sort: Sort) -> tuple[Value, Reader]:
        seen: dict[Value, tuple[Value, Reader]] = {}
        blank, length = self.context.blank(sort.args[-1]), self.context.length()
        size = self.context.sizes.get(sort.args[-1], 2) if sort.args[-1].is_variable else 0
        many = length > _FEW_ENTRIES and size**length > _FEW_SEQUENCES

        def at(key: Value) -> Value:
            if type(key) is not int and type(key) is not tuple:
                raise Asymmetric if hasattr(key, "read") else Unknown("an index is left open")
            if key not in seen:
                seen[key] = (self._open_atom if many else self.open)(sort.args[-1])
            return seen[key][0]

        def read(model: Any) -> Value:
            entries = {key: reader(model) for key, (_, reader) in seen.items()}
            return Lookup(entries, blank) if sort.is_function else Seq(entries, blank)

        return at if sort.is_function else LazySeq(at), read

    def explore(self, sort: Sort, body: Body) -> tuple[bool, list[Value]]:
        for _ in range(_MAX_BRANCHES):
            if not self.pending:
                return True, []
            self.context.spend(20)
            self.path = self.pending.pop()
            self.position, self.names, self.hints = 0, 0, []
            self._signs = dict(self.outer._signs) if self.outer else {}
            self.solver.push()
            try:
                value, read = self.open(sort)
                with suppress(Undefined):
                    if body(value) is TRUE:
                        continue
                models = [] if (solver := self._satisfied()) is None else [solver.model()]
                models = self.hints[-1:] + models
                if self.outer is not None:
                    self.outer.hints += models[:1]
                return False, [read(model) for model in models]
            finally:
                self.solver.pop()
        return False, []


def _read_number(model: Any, x: Any) -> Number:
    value = model.eval(x, model_completion=True)
    if z3.is_algebraic_value(value):
        value = value.approx(20)
    if not z3.is_rational_value(value):
        raise Unknown("a quantified formula is too hard to decide")
    top, bottom = value.numerator_as_long(), value.denominator_as_long()
    return top if bottom == 1 else fmpq(top, bottom)


def explore(
    context: Environment, sort: Sort, body: Body, splits: bool = False
) -> tuple[bool, list[Value]]:
    """Whether `body` is certainly true on the whole sort; if not, perhaps a value to try."""
    explorer = context.explorer = Explorer(context, splits)
    try:  # a quarter of the work is kept for sampling
        with context.budget.limited(min(_MOST_WORK, context.budget.work * 3 // 4)):
            found = explorer.explore(sort, body)
    except Unknown as error:
        if isinstance(error, Exhausted) and context.budget.is_late():
            raise
        found = False, []
    finally:
        context.explorer = explorer.outer
    may_retry = explorer.has_cases and explorer.was_stuck and not found[0]
    return explore(context, sort, body, True) if may_retry else found
