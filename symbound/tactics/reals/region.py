"""A region: some facts about numbers, points that satisfy them, and what has been shown there."""

from collections import ChainMap
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property
from typing import Any, TypeVar

from symbound.kernel import rules
from symbound.kernel import symbols as s
from symbound.kernel.rules import Theorem
from symbound.kernel.terms import Term
from symbound.numeric.points import Points
from symbound.numeric.sampling import sample
from symbound.tactics import logic
from symbound.tactics.context import Context

Signs = frozenset[int]
_T = TypeVar("_T")
_MOST_LESSONS = 8


class StuckError(Exception):
    """This line of argument leads nowhere."""


def plain_parts(fact: Theorem) -> list[Theorem]:
    """The conjuncts of a fact, with `not a <= b` written as `b < a`."""
    parts = logic.split(fact)
    for place, part in enumerate(parts):
        denied = part.claim.args[0] if part.claim.symbol is s.NOT else part.claim
        if denied is not part.claim and denied.symbol in (s.LE, s.LT):
            opposite = s.LT if denied.symbol is s.LE else s.LE
            parts[place] = logic.follows(opposite(*reversed(denied.args)), part)
    return parts


def satisfied(law: Theorem, count: int, prove: Callable[[Term], Theorem]) -> Theorem:
    """An implication without its first few premises, which `prove` shows in turn."""
    for _ in range(count):
        law = logic.detach(law, prove(law.claim.args[0]))
    return law


class Region:
    """Facts, with what is known under them. The signs proved in the parent are inherited, even
    where it has facts that this has not: their theorems keep those facts as hypotheses.
    """

    def __init__(
        self,
        context: Context,
        side_prover: Callable[["Region", Term], Theorem | None],
        facts: Sequence[Theorem],
        parent: "Region | None" = None,
    ) -> None:
        self.context, self.lemmas, self._side_prover = context, context.lemmas, side_prover
        self.facts, self.parent = tuple(facts), parent
        self.root: Region = parent.root if parent else self
        self.signs: ChainMap[Term, tuple[Signs, Theorem]] = (
            parent.signs.new_child() if parent else ChainMap()
        )
        self.promised: set[Term] = parent.promised if parent else set()
        self.equations: dict[Term, Theorem] = {}  # for the variables that the facts determine
        self.simplified: dict[Term, Theorem | None] = {}
        self.failures: dict[Term, float] = {}  # with the allowance that was not enough
        self.lessons = 0  # how many points `learn_from` has added
        self._memo: dict[Hashable, Any] = {}

    @cached_property
    def points(self) -> Points:
        self.context.session.spend(1)
        inherits = self.parent and set(self.parent.facts) <= set(self.facts)
        start = self.parent.points if self.parent and inherits else None
        return sample([fact.claim for fact in self.facts], start)

    def learn_from(self, candidates: Points, claim: Term) -> None:
        """Keep a point at which the claim is false, here and in each ancestor that it lies in."""
        places = [k for k, truth in enumerate(candidates.truths(claim)) if truth is False]
        found = candidates.at(places)
        for region in self.lineage():
            facts = s.conjunction([fact.claim for fact in region.facts])
            if not (found.size and facts.free <= found.variables.keys()):
                return
            found = found.where(facts)
            is_new = found.size and (region is not self or region.points.allow(claim))
            if is_new and region.lessons < _MOST_LESSONS:
                region.points = region.points.joined(found.at([0]))
                region.lessons += 1

    def lineage(self) -> Iterator["Region"]:
        region: Region | None = self
        while region:
            yield region
            region = region.parent

    @property
    def indices(self) -> set[Term]:
        """The variables of the inductions that were begun."""
        return self.root.memo("indices", set)

    def memo(self, key: Hashable, compute: Callable[[], _T]) -> _T:
        if key not in self._memo:
            self._memo[key] = compute()
        found: _T = self._memo[key]
        return found

    def assume(self, *claims: Term, without: Sequence[Theorem] = ()) -> "Region":
        def build() -> Region:
            kept = [fact for fact in self.facts if fact not in without]
            facts = [*kept, *(part for c in claims for part in plain_parts(rules.assume(c)))]
            return Region(self.context, self._side_prover, facts, self)

        return self.memo((claims, tuple(without)), build)

    def afresh(self, fact: Theorem, *claims: Term) -> "Region":
        """A region in which to refute the fact: without it, and all that was learnt from it."""

        def build() -> Region:
            kept = [other for other in self.facts if other is not fact]
            region = Region(self.context, self._side_prover, kept)
            region.root, region.promised = self.root, self.promised
            return region.assume(*claims) if claims else region

        return self.memo(("afresh", fact, claims), build)

    def knowing(self, theorems: Sequence[Theorem]) -> "Region":
        """The region with more facts, which follow from its own and so keep its points."""
        region = Region(self.context, self._side_prover, [*self.facts, *theorems], self)
        region.points = self.points
        return region

    def side(self, goal: Term) -> Theorem | None:
        """Try briefly to prove a side condition, if the points suggest that it is true."""
        return self._side_prover(self, goal)

    def require(self, goal: Term) -> Theorem:
        theorem = self.side(goal)
        if theorem is None:
            raise StuckError
        return theorem

    def law(self, name: str, *values: Term, conditions: int = 0) -> Theorem:
        """An instance of a lemma, with its first few assumptions proved as side conditions."""
        return satisfied(self.lemmas.instance(name, *values), conditions, self.require)

    def promise(self, identity: Term) -> Theorem:
        """Assume an identity for now. `field.settle` proves it if it gets used."""
        if identity.args[0] is identity.args[1]:
            return rules.reflexivity(identity.args[0])
        self.promised.add(identity)
        return rules.assume(identity)
