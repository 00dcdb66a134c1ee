"""Running a written proof: `by`, `calc`, `have`, `take`, `assume`, `obtain`, `case` and `cases`."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

from symbound.checker import induction_step
from symbound.checker.state import Cited, State, quantifier_names
from symbound.checker.steps import Gap, Stepper
from symbound.kernel import rules
from symbound.kernel import symbols as s
from symbound.kernel.rules import Theorem
from symbound.kernel.sorts import BOOL, INT, REAL
from symbound.kernel.terms import Term, Var, lam, num, var
from symbound.support.errors import InputError, Place
from symbound.syntax.parsing import proofs
from symbound.syntax.parsing.proofs import Proof
from symbound.syntax.parsing.tree import Binding
from symbound.syntax.printer import show
from symbound.tactics import logic
from symbound.terms.constructors import compare
from symbound.terms.shapes import FALSE, fresh_argument, is_defined, is_numeric

UNFINISHED = "these steps do not reach the goal: could not show"


class _MisfitError(Exception):
    """A step does not fit the goal. The proof is wrong, but the file is not bad input."""


@dataclass
class Block:
    """One goal, and the steps so far. `closers` lead from the present goal back to the first."""

    stepper: Stepper
    state: State
    goal: Term
    place: Place
    closers: list[Callable[[Theorem], Theorem]] = field(default_factory=list)
    closing: Cited = field(default_factory=Cited)

    def run(self, proof: Proof) -> Theorem:
        self.stepper.reach(self.place, self.state, self.goal)
        theorem = self._steps(proof)
        for close in reversed(self.closers):
            theorem = close(theorem)
        return theorem

    def nested(self, state: State, goal: Term, proof: Proof, place: Place) -> Theorem:
        return Block(self.stepper, state, goal, place).run(proof)

    def _steps(self, proof: Proof) -> Theorem:
        for position, step in enumerate(proof):
            rest = proof[position + 1 :] if not isinstance(step, proofs.Have) else ()
            try:
                if isinstance(step, proofs.By):
                    if rest:
                        raise InputError(
                            "`by` ends the proof, but more steps follow", rest[0].place
                        )
                    self.stepper.reach(step.place, self.state, self.goal)
                    self.closing = self.stepper.cite(self.state, step.uses)
                    return self.stepper.step(self.state, self.goal, self.closing, step.place)
                if isinstance(step, proofs.Induction):
                    return induction_step.prove(
                        self.stepper, self.state, self.goal, step, rest, self.nested
                    )
                if isinstance(step, proofs.Cases):
                    if step.conditions:
                        return self._cases(step, rest)
                else:
                    self._advance(step)
                    self.stepper.leave(step, self.state, self.goal)
            except _MisfitError as misfit:
                return self.stepper.skip(Gap(step.place, str(misfit), self.state, self.goal))
        if not proof:
            return self.stepper.step(self.state, self.goal, Cited(), self.place)
        return self.stepper.step(self.state, self.goal, Cited(), proof[-1].place, UNFINISHED)

    def _advance(self, step: proofs.Step) -> None:
        state, scope = self.state, self.state.scope
        match step:
            case proofs.Have():
                theorem = self.nested(state, scope.term(step.claim, BOOL), step.proof, step.place)
                self.state = state.know(theorem, step.label, quantifier_names(step.claim))
            case proofs.Calc():
                self.state = state.know(self._calc(step))
            case proofs.Let():
                self.state = state.name(step.name, scope.term(step.value), step.place)
            case proofs.Take():
                for binding in step.bindings:
                    for name in binding.names:
                        self._take(replace(binding, names=(name,)), name == binding.names[-1])
            case proofs.TakeWitness():
                predicate = self._exposed(s.EXISTS, "`take x := t` needs a goal with `exists`")
                value = scope.term(step.value, predicate.sort.args[0])
                self.state = state.name(step.name, value, step.place)
                self._reduce(predicate(value), partial(rules.exhibit, predicate, value))
                x = fresh_argument(predicate)
                if predicate(x).symbol is s.AND and _is_range_of(x, predicate(x).args[0]):
                    self._postpone_range(step.place)
            case proofs.Suppose():
                self._suppose(step)
            case proofs.Obtain():
                self._obtain(step)
            case proofs.Case():
                condition = scope.term(step.condition, BOOL)
                inside = state.assume(condition, step.label)
                theorem = self.nested(inside, self.goal, step.proof, step.place)
                self.state = state.assume(s.NOT(condition))
                self.closers.append(partial(logic.by_cases, condition, theorem))

    def _postpone_range(self, place: Place) -> None:
        """A witness must be in its range. That is shown last, with the proof's closing facts."""
        in_range, rest = self.goal.args

        def close(theorem: Theorem) -> Theorem:
            shown = self.stepper.step(self.state, in_range, self.closing, place)
            return logic.both(shown, theorem)

        if rest.symbol is s.EXISTS:
            self._reduce(rest, close)

    def _reduce(self, goal: Term, close: Callable[[Theorem], Theorem]) -> None:
        self.goal = goal
        self.closers.append(close)

    def _calc(self, calc: proofs.Calc) -> Theorem:
        scope, relations = self.state.scope, {link.relation for link in calc.links}
        try:
            first = scope.term(calc.first)
        except InputError:  # its sort may be clear only from the goal, as with `{}`
            first = scope.term(calc.first, self.goal.args[0].sort if self.goal.args else None)
        sort = REAL if is_numeric(first) else first.sort
        if sort is not REAL and relations != {"="}:
            raise InputError("only numbers can be compared with `<` or `<=`", calc.place)
        first = left = scope.term(calc.first, sort)
        chain, so_far = rules.reflexivity(first), "="
        for link in calc.links:
            right = scope.term(link.right, sort)
            if {so_far[0], link.relation[0]} == {"<", ">"}:
                raise _MisfitError("a chain cannot go up and then down, nor down and then up")
            claim = compare(link.relation, left, right)
            self.stepper.reach(link.place, self.state, claim)
            cited = self.stepper.cite(self.state, link.uses)
            theorem = self.stepper.step(self.state, claim, cited, link.place)
            so_far = min(so_far, link.relation, key=lambda r: (r == "=", len(r)))
            chain, left = logic.follows(compare(so_far, first, right), chain, theorem), right
        return chain

    def _exposed(self, wanted: object, complaint: str) -> Term:
        """Unfold the goal until it starts with `wanted`, and give that symbol's first argument."""
        lemmas = self.state.context.lemmas
        while self.goal.symbol is not wanted:
            goal = self.goal
            if is_defined(goal):
                equation = rules.unfold(goal.head, goal.args)
            elif goal.symbol is s.SUBSET:
                equation = lemmas.instance("subset_def", *goal.args)
            elif goal.symbol is s.EQ and goal.args[0].sort.is_a("set") and "set_eq" in lemmas:
                equation = lemmas.instance("set_eq", *goal.args)
            elif goal.symbol is s.IN and is_defined(members := goal.args[1]):
                unfolded = rules.unfold(members.head, members.args)
                equation = rules.congruence(goal.head, [goal.args[0], unfolded])
            elif goal.symbol is s.IN and (normal := self.state.context.normalise(goal)):
                equation = normal
            elif goal.symbol is s.IN and goal.args[1].symbol is s.IMAGE:
                equation = lemmas.instance("in_image", goal.args[0], *goal.args[1].args)
            else:
                raise _MisfitError(f"{complaint}, and the goal here is `{show(goal)}`")
            self._reduce(logic.right(equation), partial(logic.backward, equation))
        return self.goal.args[0]

    def _take(self, binding: Binding, is_last: bool) -> None:
        predicate = self._exposed(s.FORALL, "`take` needs a goal with `forall`")
        x, stated = var(binding.names[0], predicate.sort.args[0]), None
        if binding.sort or binding.range:
            ((named, stated),) = self.state.scope.bind(binding)[1]
            if named is not x and not is_last:  # `take S, j in 1..m` gives no range to S
                stated = None
            elif named is not x:
                raise _MisfitError(f"the goal's `forall` is over another sort than `{x.name}` has")
        self.state = self.state.name(x.name, x, binding.place)
        self._reduce(predicate(x), partial(rules.generalise, x))
        guard = self.goal.args[0] if self.goal.symbol is s.IMPLIES else None
        if guard and (guard is stated or _is_range_of(x, guard)):
            self.state = self.state.assume(guard)
            self._reduce(self.goal.args[1], partial(rules.discharge, guard))
        if stated is None or stated is guard:
            return
        if is_last:
            shown = self.stepper.step(self.state, stated, Cited(), binding.place)
            self.state = self.state.know(shown)
        elif in_range := self.state.context.side(stated):  # else the range is the last name's alone
            self.state = self.state.know(in_range)

    def _suppose(self, step: proofs.Suppose) -> None:
        claim = self.state.scope.term(step.claim, BOOL)
        if self.goal.symbol is s.NOT:
            premise = self.goal.args[0]
            self._reduce(FALSE, partial(logic.negation, premise))
        else:
            premise = self._exposed(s.IMPLIES, "`assume` needs a goal with `=>` or `not`")
            self._reduce(self.goal.args[1], partial(rules.discharge, premise))
        self.state = self.state.assume(premise)
        theorem = self.stepper.step(self.state, claim, Cited(), step.place)
        self.state = self.state.know(theorem, step.label, quantifier_names(step.claim))

    def _obtain(self, step: proofs.Obtain) -> None:
        scope, variables = self.state.scope, []
        for binding in step.bindings:
            scope, bound = scope.bind(binding)
            variables += bound
        claim = body = scope.term(step.claim, BOOL)
        for x, guard in reversed(variables):
            body = s.EXISTS(lam(x, s.AND(guard, body) if guard else body))
        existence = self.nested(self.state, body, step.proof, step.place)
        self.state = replace(self.state, scope=scope)
        for x, guard in variables:
            self.closers.append(partial(logic.eliminate, existence, x))
            opened = existence.claim.args[0](x)
            existence = rules.assume(opened)
            self.state = replace(self.state, assumed=(*self.state.assumed, opened))
            if guard:
                self.state = self.state.know(logic.follows(guard, existence))
                existence = logic.follows(opened.args[1], existence)
        assert existence.claim is claim
        self.state = self.state.know(existence, step.label, quantifier_names(step.claim))

    def _cases(self, step: proofs.Cases, rest: Proof) -> Theorem:
        conditions = [self.state.scope.term(each, BOOL) for each in step.conditions]
        if len(conditions) == 1:
            conditions.append(s.NOT(conditions[0]))
        summary = "these cases leave something out: could not show"
        cover = self.stepper.step(
            self.state, s.disjunction(conditions), Cited(), step.place, summary
        )
        branches = [
            rules.discharge(each, self.nested(self.state.assume(each), self.goal, rest, step.place))
            for each in conditions
        ]
        return logic.follows(self.goal, cover, *branches)


def _is_range_of(x: Var, guard: Term) -> bool:
    if guard.symbol is s.IN:
        return guard.args[0] is x
    return x.sort is INT and guard is s.LE(num(0, INT), x)
