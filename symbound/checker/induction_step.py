"""`induction m`, on an integer or on a finite set.

The assumptions that speak of the variable, or of those named after `over`, become part of what is
proved by induction. So `ih` asks for them at m, and the step has them at m + 1.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from symbound.checker.state import Cited, State
from symbound.checker.steps import Stepper
from symbound.kernel import rules
from symbound.kernel import symbols as s
from symbound.kernel.rules import Theorem
from symbound.kernel.sorts import INT
from symbound.kernel.terms import Term, Var, fresh, lam, num, substitute, var
from symbound.support.errors import InputError, Place
from symbound.syntax.parsing import proofs, tree
from symbound.syntax.parsing.proofs import Proof
from symbound.tactics import logic

Runner = Callable[[State, Term, Proof, Place], Theorem]


@dataclass(frozen=True)
class _Motive:
    """What is proved by induction: `forall general: premises => goal`, as `variable` varies."""

    variable: Var
    general: tuple[Var, ...]
    premises: tuple[Term, ...]
    goal: Term
    labels: dict[Term, str]

    @property
    def predicate(self) -> Term:
        return lam(self.variable, s.forall(self.general, s.implies(self.premises, self.goal)))

    def prove_at(
        self, value: Term, state: State, finish: Callable[[State, Term], Theorem]
    ) -> Theorem:
        premises = [substitute(p, {self.variable: value}) for p in self.premises]
        for old, new in zip(self.premises, premises, strict=True):
            state = state.assume(new, self.labels.get(old))
        theorem = finish(state, substitute(self.goal, {self.variable: value}))
        return logic.generalise_all(self.general, logic.discharge_all(premises, theorem))


def prove(
    stepper: Stepper, state: State, goal: Term, step: proofs.Induction, rest: Proof, run: Runner
) -> Theorem:
    n, *general = (_variable(state, name, step.place) for name in (step.variable, *step.general))
    if not (n.sort is INT or n.sort.is_a("set")) or len({n, *general}) <= len(general):
        raise InputError("induction is on an integer or a finite set, named once", step.place)
    varying = {n, *general}
    base, base_proof, step_proof, element = _parts(state, n, step, rest)
    if n.sort is INT:
        if not base.free.isdisjoint(varying):
            raise InputError("the start of an induction must not vary with it", step.place)
        in_range, successor, facts = s.LE(base, n), s.ADD(n, num(1, INT)), [s.LE(base, n)]
    else:
        in_range, successor = s.FINITE(n), s.UNION(n, s.SINGLETON(element))
        facts = [in_range, s.NOT(s.IN(element, n))]
    premises = [p for p in state.assumed if p.free & varying and p is not in_range]
    labels = {fact.theorem.claim: name for name, fact in state.labels.items()}
    motive = _Motive(n, tuple(general), tuple(premises), goal, labels)
    outer = state.only(lambda f: all(t.free.isdisjoint(varying) for t in (f.claim, *f.hypotheses)))

    def first_case(inner: State, claim: Term) -> Theorem:
        if base_proof is not None:
            return run(inner, claim, base_proof, step.place)
        quick = stepper.attempt(inner, claim, Cited(), fuel=300, inequalities=False)
        if isinstance(quick, Theorem):
            return quick
        cited = stepper.cite(inner, list(_global_uses(inner, step_proof)))
        return stepper.step(inner, claim, cited, step.place, "the first case fails: could not show")

    first = motive.prove_at(base, outer, first_case)
    inner = outer if element.serial else outer.name(element.name, element, step.place)
    for fact in facts:
        inner = inner.assume(fact)
    inner = inner.assume(motive.predicate(n), "ih", [x.name for x in general])

    def next_case(at: State, claim: Term) -> Theorem:
        if premises and not general:
            guarded = at.labels["ih"].theorem
            if ready := at.context.settle(guarded, len(premises)):
                # With its premises, the hypothesis would only give later steps more to search.
                rest = at.only(lambda fact: fact.claim is not guarded.claim)
                at = replace(rest, assumed=at.assumed).know(ready, "ih")
        return run(at, claim, step_proof, step.place)

    later = motive.prove_at(successor, inner, next_case)
    later = logic.discharge_all([*facts, motive.predicate(n)], later)
    later = logic.generalise_all([n] if n.sort is INT else [n, element], later)
    lemmas = state.context.lemmas
    if n.sort is not INT:
        law = lemmas.instance("finite_induction", motive.predicate, n)
    elif base is num(0, INT):
        law = lemmas.instance("int_induction", motive.predicate, n)
    else:
        law = lemmas.instance("int_induction_from", motive.predicate, base, n)
    theorem = logic.detach(law, stepper.step(state, in_range, Cited(), step.place), first, later)
    for x in general:
        theorem = rules.specialise(theorem, x)
    return logic.detach(theorem, *map(rules.assume, premises))


def _variable(state: State, name: str, place: Place) -> Var:
    found = state.scope.locals.get(name)
    if not isinstance(found, Var):
        raise InputError(f"`{name}` is not a variable here", place)
    return found


def _parts(
    state: State, n: Var, step: proofs.Induction, rest: Proof
) -> tuple[Term, Proof | None, Proof, Var]:
    """The first value, the proofs of the two cases, and the element that a set gains."""
    is_set = n.sort is not INT
    base: Term = s.EMPTY.at(n.sort) if is_set else num(0, INT)
    if step.start and not is_set:
        base = state.scope.term(step.start, INT)
    element = fresh("x", n.sort.args[0] if is_set else INT)
    base_proof = None
    while rest and isinstance(case := rest[0], proofs.Case):
        if name := _new_element(case.condition, state) if is_set else None:
            element = var(name, element.sort)
            state = replace(state, scope=state.scope.with_name(name, element, case.place))
        try:
            pattern = state.scope.term(case.condition, n.sort)
        except InputError:
            break  # an ordinary case split, inside the inductive step
        if pattern is base and base_proof is None:
            base_proof, rest = case.proof, rest[1:]
        elif pattern is (s.UNION(n, s.SINGLETON(element)) if is_set else s.ADD(n, num(1, INT))):
            return base, base_proof, (*case.proof, *rest[1:]), element
        else:
            cases = (
                f"`{{}}` and `union({n.name}, {{x}})`"
                if is_set
                else f"its start and `{n.name} + 1`"
            )
            raise InputError(f"the cases of this induction are {cases}, in that order", case.place)
    return base, base_proof, rest, element


def _new_element(pattern: tree.Expr, state: State) -> str | None:
    match pattern:
        case tree.Apply(arguments=(_, tree.SetLiteral(elements=(tree.Name(name=name),)))):
            return None if name in state.scope.locals else name
    return None


def _global_uses(state: State, proof: Proof) -> Iterator[proofs.Use]:
    """The library facts that a proof cites as they stand, each once."""
    uses = {use.name: use for use in proofs.uses_in(proof) if not use.settings}
    return (use for name, use in uses.items() if state.scope.names.find(name))
