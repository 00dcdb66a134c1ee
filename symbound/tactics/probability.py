"""The union bound, with its accounting of delta, and what holds almost surely."""

from collections.abc import Iterable, Iterator
from itertools import combinations

from symbound.kernel import rules
from symbound.kernel import symbols as s
from symbound.kernel.rules import Theorem
from symbound.kernel.terms import Term, lam, num
from symbound.tactics import algebra, ground, logic
from symbound.tactics.clauses import Clause
from symbound.tactics.context import Context
from symbound.tactics.decompose import LARGE, Inequality, slacks, standings
from symbound.tactics.shapes import ONE, event

_MOST_EVENTS = 8
_MOST_ATTEMPTS = 6

_Likely = tuple[Term, int]  # a probability, and whether its event or the complement is likely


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


def _is_certainty(claim: Term) -> bool:
    return claim.symbol is s.EQ and claim.args[1] is ONE and event(claim.args[0]) is not None


def by_union_bound(problem: Inequality) -> Theorem | None:
    """If likely events together imply the goal's, it fails no more often than they do in sum."""
    context = problem.context
    for goal_event in (t for t in standings(problem.slack) if event(t[0])):
        known = _likely_events(context, goal_event)
        failed: list[set[_Likely]] = []
        for chosen in _subsets(known):
            if len(failed) == _MOST_ATTEMPTS or any(set(chosen) <= other for other in failed):
                continue
            inner, z = context.enter(goal_event[0].args[1])
            total = s.SUB(ONE, num(len(chosen)))
            for likely in chosen:
                total = s.ADD(total, _indicator(likely, z))
            sides = lam(z, total), lam(z, _indicator(goal_event, z))
            law = context.lemmas.instance("E_mono", goal_event[0].args[0], *sides)
            # The accounting is cheap, so it goes first.
            union = context.normal(law.claim.args[1])
            accounts = ground.solve(context.assume(union), problem.goal, thorough=False)
            if accounts is None:
                continue
            claim = s.implies([_happens(likely, z) for likely in chosen], _happens(goal_event, z))
            implied = problem.prove(inner, claim)
            if implied is None:
                failed.append(set(chosen))
                continue
            indicators = [t.args[1](z) for t, _ in (*chosen, goal_event)]
            values = [context.lemmas.instance("ind_def", *t.args) for t in indicators]
            pointwise = logic.follows(s.LE(sides[0](z), sides[1](z)), implied, *values)
            return logic.cut(
                context.tidy(logic.detach(law, rules.generalise(z, pointwise))), accounts
            )
    return None


def _likely_events(context: Context, goal_event: _Likely) -> list[_Likely]:
    found: dict[_Likely, None] = {}
    for fact in reversed(context.knowledge.ground):
        for slack in slacks(fact.claim):
            events = [t for t in standings(slack) if event(t[0])]
            if len(events) == 1 and events[0][0].args[0] is goal_event[0].args[0]:
                rest = algebra.linear_in(slack, events[0][0])
                is_trivial = rest and algebra.value(rest[1]) == int(events[0][1] != LARGE)
                if not is_trivial and events[0] != goal_event:
                    found[events[0]] = None
    return list(found)[:_MOST_EVENTS]


def _subsets(events: list[_Likely]) -> Iterator[tuple[_Likely, ...]]:
    for size in range(min(len(events), 4), 0, -1):
        yield from combinations(events, size)


def _indicator(likely: _Likely, z: Term) -> Term:
    indicator = likely[0].args[1](z)
    return indicator if likely[1] == LARGE else s.SUB(ONE, indicator)


def _happens(likely: _Likely, z: Term) -> Term:
    (claim,) = likely[0].args[1](z).args
    return claim if likely[1] == LARGE else s.NOT(claim)
