"""Proving a subgoal with each sum as an unknown number, and applying a lemma about sums."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice

from symbound.kernel import rules
from symbound.kernel import symbols as s
from symbound.kernel.rules import Theorem
from symbound.kernel.sorts import KernelError
from symbound.kernel.terms import Symbol, Term
from symbound.tactics import logic
from symbound.tactics.brief import same_claim
from symbound.tactics.clauses import Clause
from symbound.tactics.context import Context
from symbound.tactics.matching import Match
from symbound.tactics.reals.abstraction import AbstractedGoal, facts_of
from symbound.tactics.reals.arguments import Argument, ScalarProblem, pose
from symbound.tactics.reals.region import StuckError
from symbound.tactics.reals.sums.terms_of_sums import alongside, at_an_index, peel, series_in
from symbound.terms.shapes import (
    FALSE,
    ONE,
    ZERO,
    atoms,
    fresh_argument,
    is_comparison,
    opened,
    replace,
)

FUEL, _BOUND_FUEL = 150, 80
_MOST_MATCHES = 2  # of one pattern with one sum: `w(x) * f(x)` fits a product both ways

# A way to match a lemma, and for each of its sums the goal's own way of writing it.
Reading = tuple[Match, dict[Term, Term]]


def posed(context: Context, goal: Term, facts: Sequence[Theorem]) -> ScalarProblem:
    """The goal under these facts, and under the bounds on each of its sums."""
    problem = pose(
        AbstractedGoal(context, names_series=True), goal, [*_known(context, goal), *facts]
    )
    if problem is None:
        raise StuckError
    return problem


def _known(context: Context, formula: Term) -> list[Theorem]:
    counts = [context.normalise(atom) for atom in atoms(formula) if atom.symbol is s.CARD]
    return [
        *filter(None, counts),
        *(b for each in series_in(formula) for b in bounds(context, each)),
    ]


def directly(context: Context, goal: Term, *more: Theorem, fuel: float = FUEL) -> Argument | None:
    """Prove the goal from the context's facts and these, with each sum as an unknown."""
    known = [each for fact in more for each in _known(context, fact.claim)]
    return posed(context, goal, [*facts_of(context, as_written=True), *known, *more]).solve(fuel)


def peeled(context: Context, goal: Term, fuel: float = FUEL) -> Argument | None:
    """The same, with the last terms taken off the sums of the goal and the facts."""
    facts = [
        logic.forward(peel(context, fact.claim), fact)
        for fact in facts_of(context, as_written=True)
    ]
    rewrite = peel(context, goal)
    if absurd := context.decide(FALSE, facts):  # as when an empty sum is assumed to be 1
        return Argument(logic.follows(goal, absurd), [])
    found = posed(context, logic.right(rewrite) if rewrite else goal, facts).solve(fuel)
    return found and Argument(logic.backward(rewrite, found.theorem), found.lines)


def premise(context: Context, claim: Term, fuel: float) -> Argument | None:
    """Prove a lemma's assumption, which may be about every term of a sum."""
    guarded = opened(claim.args[0])[1] if claim.symbol is s.FORALL else claim
    if guarded is not claim and guarded.symbol is s.IMPLIES and guarded.args[0].symbol is s.IN:
        inner, index = at_an_index(context, guarded.args[0].args[1], claim.args[0])
        member, body = claim.args[0](index).args
        if (found := premise(inner, body, fuel)) is None:
            return None
        return Argument(
            rules.generalise(index, rules.discharge(member, found.theorem)), found.lines
        )
    if AbstractedGoal(context).read(claim):
        return directly(context, claim, fuel=fuel)
    theorem = context.side(claim)
    return Argument(theorem, []) if theorem else None


def applied(context: Context, clause: Clause, reading: Reading, fuel: float) -> Argument | None:
    """The conclusion of the lemma, if its assumptions can be shown. The lines are for the last."""
    found, spellings = reading
    theorem, lines = clause.instance(found), []
    for _ in clause.premises:
        proof = premise(context, respelt(theorem.claim.args[0], spellings), fuel)
        assumed = proof and same_claim(proof.theorem, theorem.claim.args[0])
        if not (proof and assumed):
            return None
        theorem, lines = logic.detach(theorem, assumed), proof.lines
    conclusion = same_claim(theorem, respelt(theorem.claim, spellings))
    return Argument(conclusion, lines) if conclusion else None


def respelt(term: Term, spellings: dict[Term, Term]) -> Term:
    for own, written in spellings.items():
        term = replace(term, own, written)
    return term


@lru_cache(maxsize=256)
def patterns(clause: Clause) -> list[Term]:
    """The lemma's sums and products, those of its conclusion first."""
    return series_in(clause.conclusion, *clause.premises)


def readings(clause: Clause, pool: Sequence[Term], first: Sequence[Term]) -> Iterator[Reading]:
    """Match the lemma's sums with different ones from the pool, its first with one of `first`."""

    def extend(place: int, found: Match, used: dict[Term, Term]) -> Iterator[Reading]:
        if place == len(patterns(clause)):
            if clause.is_complete(found):
                yield found, {found.apply(own): written for own, written in used.items()}
            return
        pattern = patterns(clause)[place]
        if clause.exact.is_known(pattern, found) and place:
            same = [t for t in pool if next(clause.exact.matches(pattern, t, found), None)]
            yield from extend(place + 1, found, used | {pattern: same[0]} if same else used)
            return
        for target in pool if place else first:
            if target.symbol is pattern.symbol and target not in used.values():
                for more in islice(clause.solving.matches(pattern, target, found), _MOST_MATCHES):
                    yield from extend(place + 1, more, used | {pattern: target})

    return extend(0, Match(), {})


class Screen:
    """Sample points for some sums over one set and for their typical terms, to rule out guesses."""

    def __init__(self, context: Context, sums: Sequence[Term], goal: Term | None = None) -> None:
        inner, self.index = at_an_index(context, *sums[0].args)
        parts = [s.LE(ZERO, each.args[1](self.index)) for each in sums]
        if goal:
            count = s.TO_REAL(s.CARD(sums[0].args[0]))
            parts += [goal, *(s.LE(ZERO, each) for each in (*sums, count))]
        self.problem = posed(inner, s.conjunction(parts), list(facts_of(inner, as_written=True)))
        self.points, self.read = self.problem.region.points, self.problem.read

    def allows(self, claim: Term) -> bool:
        if claim.symbol is s.FORALL and fresh_argument(claim.args[0]).sort is self.index.sort:
            claim = claim.args[0](self.index).args[-1]
        try:
            return self.points.allow(self.read(claim))
        except KernelError:
            return True

    def may_give(self, fact: Term, goal: Term) -> bool:
        """Whether the goal holds at the points where the fact does."""
        return self.points.where(self.read(fact)).allow(self.read(goal))


def about(
    context: Context, series: Term, *relations: Symbol, known: Sequence[Theorem] = ()
) -> Iterator[Theorem]:
    """What more the lemmas on one sum or product, with such a conclusion, say of this one."""
    screen: Screen | None = None
    said = list(known)
    pool = alongside(context, series)[:-1]
    for clause in context.lemmas.tagged("inequality", series.symbol):
        if clause.conclusion.symbol not in relations or not is_about_one(clause):
            continue
        for reading in readings(clause, pool, [series]):
            screen = screen or Screen(context, pool)
            premises = [reading[0].apply(p) for p in clause.premises]
            if not all(screen.allows(p) for p in premises if p.symbol is s.FORALL):
                continue
            if said and context.decide(reading[0].apply(clause.conclusion), said):
                break
            if found := applied(context, clause, reading, _BOUND_FUEL):
                said.append(found.theorem)
                yield found.theorem


def is_about_one(clause: Clause) -> bool:
    conclusion = clause.conclusion
    is_rewriting = conclusion.symbol is s.EQ and conclusion.args[0] in patterns(clause)
    return is_rewriting or len(series_in(conclusion)) == 1


def bounds(context: Context, series: Term) -> list[Theorem]:
    """The sign of a sum or product and the like. For the sum of 1, its value."""
    home, key = context.home(series), ("bounds", series)
    if series.symbol is s.SUM and opened(series.args[1])[1] is ONE:
        value = home.normalise(series)
        return list(filter(None, [value, home.side(s.LT(ZERO, series))]))
    if key not in home.memo:
        earlier: Context | None = home
        while earlier and key not in earlier.memo:
            earlier = earlier.parent
        # A lemma's assumption may ask for them again, and gets those found so far.
        home.memo[key] = known = (earlier.memo[key] if earlier else None) or logic.truth()
        try:
            for bound in about(home, series, s.LE, s.LT, known=logic.split(known)):
                home.memo[key] = known = logic.both(known, bound)
        except BaseException:
            del home.memo[key]
            raise
    return [b for b in logic.split(home.memo[key] or logic.truth()) if is_comparison(b.claim)]
