"""From a model that looks bad in a search to a verdict, a small witness and an explanation."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

from symbound.kernel import symbols as s
from symbound.kernel.sorts import INT, REAL, Sort
from symbound.kernel.terms import Term, Var, fresh, num, subterms, var
from symbound.models.evaluation.evaluate import PRECISIONS, Evaluator
from symbound.models.evaluation.expectation import MONTE_CARLO
from symbound.models.evaluation.values import Listed
from symbound.models.judge import (
    FAILURES,
    DecidingFormula,
    Finding,
    Judgement,
    comparisons,
    glance_at,
    rigorously,
)
from symbound.models.literals import LiteralWriter, rebuilt, unique_names
from symbound.models.sampling.search_space import Model, SearchSpace
from symbound.models.shrink import shrink
from symbound.models.special_cases import SpecialCase
from symbound.numeric.rigorous import Lifted, Number, decimal, describe, precision
from symbound.numeric.truth import LIKELY, Undefined, Unknown, Value
from symbound.support.status import Status
from symbound.syntax.printer import show
from symbound.terms.folding import put
from symbound.terms.patterns import list_entries
from symbound.terms.shapes import is_call, is_numeric, uncast

RISK = 1e-3  # that a true statement is called suspect, over all the models of one run
_FIRST_WORK, _FINAL_WORK = 400_000, 4_000_000
_SHRINKING_WORK, _SHRINKING_STEPS, _SHRINKING_BREADTH = 600_000, 1200, 144
_EARLY = 100  # models
_LARGEST_MATRIX = 400  # entries of a user's matrix that a witness repeats
_LONGEST_TERM = 160
_FAILED: dict[object, str] = {s.LE: "exceeds", s.LT: "is not below", s.EQ: "differs from"}
_look = partial(glance_at, breadth=_SHRINKING_BREADTH)


@dataclass(frozen=True)
class Counterexample:
    """A model in which a statement is `refuted`, `undefined`, or only `suspect`.

    `witness` holds exact values in `.sb` syntax, and `reason` says what goes wrong there.
    """

    status: Status
    witness: dict[str, str]
    reason: str

    @property
    def is_certain(self) -> bool:
        return self.status != Status.SUSPECT

    @property
    def example(self) -> str:
        """A line to paste under the statement."""
        return example_line(self.witness)

    @property
    def message(self) -> str:
        return f"at {assignments(self.witness)}: {self.reason}" if self.witness else self.reason


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 3] + "..."


def assignments(witness: dict[str, str], sign: str = "=") -> str:
    return ", ".join(f"{name} {sign} {value}" for name, value in witness.items())


def example_line(witness: dict[str, str]) -> str:
    return f"example {assignments(witness, ':=')}" if witness else ""


class Describer:
    """Words for the model that an evaluator holds."""

    def __init__(self, problem: SearchSpace, evaluator: Evaluator, total: bool = False) -> None:
        self.problem, self.evaluator = problem, evaluator
        self.names = unique_names(problem.variables)
        taken = [*self.names.values(), *(a.name for a in problem.statement.abbreviations)]
        self.writer = LiteralWriter(evaluator, taken, problem.fixed.types, total)

    def value(self, x: Var, value: object) -> str:
        return self.writer.text(x.sort, rebuilt(self.evaluator, x.sort, value, self.writer.total))

    def witness(self, brief: bool = False) -> dict[str, str]:
        """Write out each type and variable. If `brief`, leave out a matrix that the user gave."""
        witness = {}
        for sort in self.problem.sorts:
            witness[sort.name] = f"{{{', '.join(atom.name for atom in self.writer.atoms(sort))}}}"
        for x in self.problem.variables:
            given = self.problem.fixed.values.get(x)
            if isinstance(given, Term):
                witness[self.names[x]] = show(given)
            elif given is None or len(given) * len(given[0]) <= (0 if brief else _LARGEST_MATRIX):
                witness[self.names[x]] = self.value(x, self.evaluator.values[x])
        statement = self.problem.statement
        return statement.restated(witness) if isinstance(statement, SpecialCase) else witness

    def term(self, term: Term) -> str:
        """Write a term with the statement's own names for its variables and its `let`s."""
        names = {a.term: a.name for a in self.problem.statement.abbreviations if a.term.args}
        names |= {x: name for x, name in self.names.items() if name != x.name}
        named = put(term, {part: var(name, part.sort) for part, name in names.items()})
        return shortened(show(named), _LONGEST_TERM)

    def undefined(self, judgement: Judgement) -> str:
        where = "the claim" if judgement.assumption is None else "an assumption"
        part = f" in `{self.term(judgement.term)}`" if judgement.term else ""
        return f"{where} has {judgement.reason}{part}"

    def broken(self) -> str:
        """Which comparison fails, by how much, and the values of its main parts."""
        evaluator, claim = self.evaluator, self.problem.claim
        for bits in PRECISIONS:
            try:
                with precision(bits):
                    found = next(comparisons(evaluator, claim, failing=True), None)
                    if found is not None:
                        return self._comparison(found) + self._parts(found.term)
            except (Undefined, Unknown):
                pass
            evaluator.forget()
        return "the claim is false"

    def _comparison(self, found: DecidingFormula) -> str:
        where = ", ".join(f"{x.name} = {self.value(x, v)}" for x, v in found.bindings.items())
        which = f"`{self.term(found.term)}` is false" + (f" for {where}" if where else "")
        if found.left is None:
            if advice := self._outside_the_range(found.term):
                return f"{which}, but {advice}"
            return "the claim is false" if found.term is self.problem.claim else which
        left, right = _told_apart(found.left, found.right)
        if found.is_chance and found.term not in subterms(self.problem.statement.claim):
            return f"the event fails with probability {left}, but the claim allows only {right}"
        if found.term is self.problem.claim:  # `a >= b` is stored as `b <= a`, so name the sides
            sides = [self.term(side) for side in found.term.args]
            parts = [_valued(side, value) for side, value in zip(sides, (left, right), strict=True)]
            return f"{parts[0]} {_FAILED[found.term.symbol]} {parts[1]}"
        return f"{which}: its sides are {left} and {right}"

    def _outside_the_range(self, equation: Term) -> str:
        """Say what to write, if two sequences agree on all the indices that the author gave."""
        if not (is_call(equation, s.EQ) and equation.args[0].sort.is_a("seq")):
            return ""
        left, right = equation.args
        indices: list[tuple[Var, Term]] = []
        while left.sort.is_a("seq") and (members := self._widest_range(equation, left.sort)):
            i = fresh("j" if indices else "i", INT)
            indices.append((i, members))
            left, right = s.INDEX(left, i), s.INDEX(right, i)
        entrywise = s.EQ(left, right)
        for i, members in reversed(indices):
            entrywise = s.forall([i], s.IMPLIES(s.IN(i, members), entrywise))
        if not indices or self.evaluator.of(entrywise) < LIKELY:
            return ""
        where = " and ".join(dict.fromkeys(self.term(members) for _, members in indices))
        return (
            f"here its sides differ only outside {where}: a sequence has an entry at every "
            f"integer. To compare just those entries, write `{self.term(entrywise)}`"
        )

    def _widest_range(self, equation: Term, sort: Sort) -> Term | None:
        """The indices of the longest list of this sort, or else the statement's widest `a..b`."""
        lists = [t for t in subterms(equation) if t.sort is sort]
        ranges = [t.args[0] for t in lists if is_call(t, s.TABULATE)]
        lengths = filter(None, (len(list_entries(t)) for t in lists))
        ranges += [s.INTERVAL(num(1, INT), num(n, INT)) for n in lengths]
        ranges = ranges or [t for term in self.problem.terms for t in subterms(term)]
        known = [t for t in ranges if is_call(t, s.INTERVAL) and not t.loose]
        return max(known, key=lambda t: self.evaluator.of(t).size, default=None)

    def _parts(self, comparison: Term) -> str:
        def main(term: Term) -> Iterator[Term]:
            if is_numeric(term) and term.symbol is not None and term.args:
                if term.symbol.body is not None or any(a.sort.args for a in term.args):
                    yield term
                elif term.symbol is not s.IF:
                    yield from (part for arg in term.args for part in main(arg))

        sides = [uncast(side) for side in comparison.args]
        parts = [
            p for p in dict.fromkeys(p for side in sides for p in main(side)) if p not in sides
        ]
        listed = [_valued(self.term(p), describe(self.evaluator.of(p))) for p in parts[:5]]
        return f"; here {', '.join(listed)}" if listed else ""


def _told_apart(a: Number, b: Number) -> tuple[str, str]:
    """Two numbers, with enough digits to show that they differ."""
    for digits in (6, 12, 25, 50, 200):
        if isinstance(a + b, Lifted) or a == b or decimal(a, digits) != decimal(b, digits):
            break
    return describe(a, digits), describe(b, digits)


def _valued(text: str, value: str) -> str:
    if text == value or text.lstrip("-").replace(".", "").isdecimal():
        return text
    return f"`{text}` {value}" if value.startswith(("≈", "at ")) else f"`{text}` = {value}"


def _shrunk(
    problem: SearchSpace,
    evaluator: Evaluator,
    model: Model,
    wanted: Finding,
    rigorous: bool,
    work: int,
) -> Model:
    budget, steps = evaluator.budget, iter(range(_SHRINKING_STEPS))
    limit, judge = budget.spent + work, rigorously if rigorous else _look

    def still_fails(candidate: Model) -> bool | None:
        if next(steps, None) is None or budget.spent > limit or budget.is_late():
            return None
        return judge(problem, evaluator, candidate, _FIRST_WORK).result is wanted

    with budget.limited(seconds=budget.seconds_left() / 2):  # the rest is for confirming it
        return shrink(problem, model, still_fails)


def _undefined_nearby(problem: SearchSpace, evaluator: Evaluator, model: Model) -> Model | None:
    """As `undefined` outranks `refuted`, try the values at which domains mostly end."""
    limit = evaluator.budget.spent + _FIRST_WORK
    for x in problem.drawn:
        edges: list[Value] = [Listed([])] if x.sort.is_a("set") else []
        if is_numeric(x):
            others = [v for y, v in model.values.items() if is_numeric(y)]
            near = dict.fromkeys([0, 1, -1, *problem.numerals[:12], *others])
            edges = [
                v for v in near if problem.limits[x].admit(v) and (x.sort is REAL or type(v) is int)
            ]
        for edge in edges:
            candidate = replace(model, values=model.values | {x: edge})
            if evaluator.budget.spent > limit or evaluator.budget.is_late():
                return None
            if all(
                judge(problem, evaluator, candidate, _FIRST_WORK // 4).result is Finding.UNDEFINED
                for judge in (_look, rigorously)
            ):
                return candidate
    return None


def _written(
    problem: SearchSpace, evaluator: Evaluator, model: Model, judgement: Judgement
) -> Counterexample:
    describer, evaluator.budget.work = Describer(problem, evaluator, model.total), 10**9
    with evaluator.overtime(math.inf):
        problem.load(evaluator, model)
        witness = describer.witness()
    evaluator.budget.work, evaluator.searching = _FINAL_WORK, False
    if judgement.result is Finding.UNDEFINED:
        return Counterexample(Status.UNDEFINED, witness, describer.undefined(judgement))
    return Counterexample(Status.REFUTED, witness, describer.broken())


def conclude(
    problem: SearchSpace,
    evaluator: Evaluator,
    model: Model,
    looks: Finding,
    index: int,
    is_least: bool = False,
) -> Counterexample | Judgement:
    """Confirm and shrink a model that `looks` bad, or say why it is no counterexample.

    `index` is its number in the run, and sets how much work it gets. One that `is_least` of
    its kind gets all of that at once, as shrinking would gain little.
    """
    lengths = [n for x, n in model.values.items() if x.sort is INT and problem.has_sequences]
    is_long = any(n > 6 for n in (*lengths, *model.sizes.values()))
    short = _FIRST_WORK * (3 if problem.has_curves else 1)  # a proof goes through each piece
    work = _FINAL_WORK if is_least else short // (10 if is_long else 1)
    spent, first = evaluator.budget.spent, rigorously(problem, evaluator, model, work)
    is_costly = is_least and evaluator.budget.spent - spent > _FIRST_WORK // 4
    may_shrink_to_fit = first.result is Finding.TOO_LARGE or (
        is_long and first.result is Finding.UNDECIDED
    )
    if first.result not in FAILURES and not (may_shrink_to_fit and looks in FAILURES):
        return first
    found = _written(problem, evaluator, model, first) if first.result in FAILURES else None
    if is_costly:
        return found or first
    if first.result is Finding.BROKEN and (nearby := _undefined_nearby(problem, evaluator, model)):
        model, first = nearby, Judgement(Finding.UNDEFINED)
    wanted = first.result if found else looks
    # Early on, a shorter counterexample is likelier to turn up than a long one to be confirmed.
    must_be_long = problem.is_large or any(
        (problem.limits[x].low or 0) > 8 for x in problem.scalars
    )
    work = _FINAL_WORK if index >= _EARLY or must_be_long or not problem.scalars else short
    # If an assumption stays open, shrinking seldom helps, and a ladder finds the short ones.
    effort = _SHRINKING_WORK // (4 if first.result is Finding.UNDECIDED else 1)
    for rigorous in (True,) if looks is Finding.DOUBTFUL else (False, True) if found else (False,):
        small = _shrunk(problem, evaluator, model, wanted, rigorous, effort)
        if found and small is model and wanted is Finding.BROKEN and not rigorous:
            return found
        left = evaluator.budget.seconds_left()  # unless confirmed, half is for a statistical test
        with evaluator.budget.limited(seconds=left if found else left / 2):
            last = rigorously(problem, evaluator, small, work)
            if last.result is Finding.UNMET and not (found or is_least or small is model):
                # Shrinking has found its way round a sampled assumption.
                small, last = model, rigorously(problem, evaluator, model, work)
        if last.result in (wanted, Finding.UNDEFINED):
            return _written(problem, evaluator, small, last)
    if found is None and last.result is Finding.TOO_LARGE and wanted is Finding.BROKEN:
        return _suspicion(problem, evaluator, small, index) or last
    return found or last


def _suspicion(
    problem: SearchSpace, evaluator: Evaluator, model: Model, index: int
) -> Counterexample | None:
    """Test the model once more, on draws that had no part in choosing it."""
    evaluator.seed += 1_000_003
    evaluator.risk = RISK / ((index + 1) * (index + 2))
    looks = glance_at(problem, evaluator, model, _FINAL_WORK).result
    if looks is not Finding.BROKEN or not evaluator.methods:
        return None
    sampled = MONTE_CARLO in evaluator.methods
    try:
        describer = Describer(problem, evaluator, model.total)
        reason, witness = describer.broken(), describer.witness()
    except (Undefined, Unknown):
        return None
    how = f"by Monte Carlo, with confidence {1 - RISK:.1%}" if sampled else "in floating point"
    return Counterexample(
        Status.SUSPECT, witness, f"{reason} ({how}; too large to confirm exactly)"
    )
