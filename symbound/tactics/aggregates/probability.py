"""The union bound, with its accounting of delta, and what holds almost surely."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, reduce

from symbound.kernel import rules
from symbound.kernel import symbols as s
from symbound.kernel.polynomials import UNIT, Polynomial, add, constant
from symbound.kernel.rules import Theorem
from symbound.kernel.terms import Term, lam, num
from symbound.tactics import logic
from symbound.tactics.aggregates.decompose import Decomposition, all_certain, slacks
from symbound.tactics.clauses import Clause
from symbound.tactics.context import Context
from symbound.terms import algebra
from symbound.terms.shapes import ONE, TRUE, ZERO, event

_FEW_EVENTS = 6
_MOST_EVENTS = 8  # among which subsets are tried
_MOST_ATTEMPTS = 6


@dataclass(frozen=True, eq=False)
class _Likely:
    """An event, or its complement, that fails with probability at most `risk`."""

    probability: Term
    is_positive: bool
    risk: Term
    fact: Theorem | None

    @property
    def event(self) -> Term:
        found = event(self.probability)
        assert found is not None
        return found

    def indicator(self, z: Term) -> Term:
        indicator = self.probability.args[1](z)
        return indicator if self.is_positive else s.SUB(ONE, indicator)

    def happens(self, z: Term) -> Term:
        return self.event(z) if self.is_positive else s.NOT(self.event(z))


def supports(context: Context, distribution: Term, cited: Iterable[Clause]) -> list[Theorem]:
    """Facts `Pr[z ~ distribution](p) = 1`."""
    knowledge = context.knowledge
    found = [
        fact
        for fact in knowledge.stated.values()
        if _is_certainty(fact.claim) and fact.claim.args[0].args[0] is distribution
    ]
    for clause in (*cited, *knowledge.general, *context.lemmas.tagged("fact")):
        if _is_certainty(clause.conclusion):
            for match in clause.solving.matches(clause.conclusion.args[0].args[0], distribution):
                fact = clause.is_complete(match) and context.settle(
                    clause.instance(match), len(clause.premises)
                )
                if fact and fact.claim.args[0].args[0] is distribution:
                    found.append(fact)
                break
    return list({context.normal(fact.claim): fact for fact in found}.values())


class TypicalPoint:
    """A point `x` of a distribution. In `inner`, all that is almost sure holds of it."""

    def __init__(self, context: Context, distribution: Term, f: Term) -> None:
        self.context, self.distribution = context, distribution
        self._entered, self.x = context.enter(f)

    @cached_property
    def _certain(self) -> Theorem:
        facts = supports(self.context, self.distribution, ())
        return all_certain(self.context, self.distribution, facts)

    @property
    def _predicate(self) -> Term:
        predicate = event(self._certain.claim.args[0])
        assert predicate is not None
        return predicate

    @property
    def inner(self) -> Context:
        guard = self._predicate(self.x)
        return self._entered if guard is TRUE else self._entered.assume(guard)

    def apply(self, name: str, values: list[Term], pointwise: list[Theorem]) -> Theorem:
        """A lemma whose first premises are a support, and then what holds on it."""
        law = self.context.lemmas.instance(name, self.distribution, self._predicate, *values)
        guard = self._predicate(self.x)
        general = (rules.generalise(self.x, rules.discharge(guard, each)) for each in pointwise)
        return logic.detach(law, self._certain, *general)


def _is_certainty(claim: Term) -> bool:
    return claim.symbol is s.EQ and claim.args[1] is ONE and event(claim.args[0]) is not None


def by_union_bound(problem: Decomposition) -> Theorem | None:
    """If likely events together imply the goal's, it fails no more often than they do in sum."""
    context, goal = problem.context, _read(problem.slack)
    if goal is None:
        return None
    inner, z = context.enter(goal.probability.args[1])
    for chosen, budget in _affordable(context, goal):
        claim = s.implies([likely.happens(z) for likely in chosen], goal.happens(z))
        implied = problem.prove(inner, claim)
        if implied is None:
            continue
        total = reduce(s.ADD, [num(1 - len(chosen)), *(likely.indicator(z) for likely in chosen)])
        indicators = [likely.probability.args[1](z) for likely in (*chosen, goal)]
        values = [context.lemmas.instance("ind_def", *t.args) for t in indicators]
        # With each indicator's range in hand, the oracle need not try every set of events.
        values += [
            logic.follows(s.AND(s.LE(ZERO, t), s.LE(t, ONE)), value)
            for t, value in zip(indicators, values, strict=True)
        ]
        pointwise = logic.follows(s.LE(total, goal.indicator(z)), implied, *values)
        sides = lam(z, total), lam(z, goal.indicator(z))
        law = context.lemmas.instance("E_mono", goal.probability.args[0], *sides)
        union = context.settle(logic.detach(law, rules.generalise(z, pointwise)), 2)
        if union is None:
            return None
        premises = [
            context.tidy(t) for t in (union, budget, *filter(None, (e.fact for e in chosen)))
        ]
        return context.decide(problem.goal, premises)
    return None


def _read(slack: Polynomial, fact: Theorem | None = None) -> _Likely | None:
    """`slack >= 0` as a bound on how often one event, or its complement, fails."""
    events = [atom for atom in algebra.atoms_of(slack) if event(atom)]
    parts = algebra.linear_in(slack, events[0]) if len(events) == 1 else None
    scale = parts and algebra.value(parts[0])
    if not (parts and scale):
        return None
    risk = add(algebra.over(parts[1], UNIT, algebra.size(scale)), constant(int(scale > 0)))
    return _Likely(events[0], scale > 0, algebra.to_term(risk), fact)


def _affordable(context: Context, goal: _Likely) -> Iterator[tuple[tuple[_Likely, ...], Theorem]]:
    """The largest sets of known events whose risks add up to no more than the goal allows."""
    known: dict[tuple[Term, bool, Term], _Likely] = {}
    for fact in reversed(context.knowledge.ground):
        for likely in filter(None, (_read(slack, fact) for slack in slacks(fact.claim))):
            if likely.probability.args[0] is goal.probability.args[0] and likely.risk is not ONE:
                known.setdefault((likely.probability, likely.is_positive, likely.risk), likely)
    for likely in known.values():  # no risk is negative
        certainty = context.lemmas.instance(
            "Pr_at_most_one", likely.probability.args[0], likely.event
        )
        if sign := context.decide(s.LE(ZERO, likely.risk), filter(None, (likely.fact, certainty))):
            context = context.add(sign)
    if len(known) > _FEW_EVENTS:  # too many to try every set: take the latest, while they fit
        related = [each for each in known.values() if each.event.free <= goal.event.free]
        for events in dict.fromkeys([tuple(known.values()), tuple(related)]):
            yield from _greedily(context, events, goal)
    found: list[tuple[tuple[_Likely, ...], Theorem]] = []
    chosen: list[tuple[_Likely, ...]] = [()]
    for likely in list(known.values())[:_MOST_EVENTS]:
        for others in list(chosen):
            risk = reduce(s.ADD, [other.risk for other in others], likely.risk)
            if len(chosen) < 100 and (budget := context.side(s.LE(risk, goal.risk))):
                chosen.append((*others, likely))
                found.append((chosen[-1], budget))
    largest = [pair for pair in found if not any(set(pair[0]) < set(other) for other in chosen)]
    yield from sorted(largest, key=lambda pair: -len(pair[0]))[:_MOST_ATTEMPTS]


def _greedily(
    context: Context, events: Iterable[_Likely], goal: _Likely
) -> list[tuple[tuple[_Likely, ...], Theorem]]:
    chosen: tuple[_Likely, ...] = ()
    found = []
    for likely in events:
        risk = reduce(s.ADD, [other.risk for other in chosen], likely.risk)
        if all(likely.probability is not other.probability for other in chosen) and (
            budget := context.side(s.LE(risk, goal.risk))
        ):
            chosen += (likely,)
            found = [(chosen, budget)]
    return found
