"""Inequalities in normal form that the oracle cannot settle, because of their binders.

Each strategy reduces the goal to goals about the binders' bodies, which `prove` takes over.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice, product

from symbound.kernel import rules
from symbound.kernel import symbols as s
from symbound.kernel.polynomials import UNIT, Polynomial, add, expand, ring
from symbound.kernel.rules import Theorem
from symbound.kernel.sorts import REAL
from symbound.kernel.terms import Term
from symbound.tactics import ground, logic
from symbound.tactics.aggregates import linear
from symbound.tactics.congruence import between
from symbound.tactics.context import Context
from symbound.terms import algebra
from symbound.terms.binders import END_LAWS
from symbound.terms.functions import FUNCTIONS, Slope
from symbound.terms.shapes import (
    AGGREGATES,
    ZERO,
    event,
    has_aggregate,
    is_comparison,
    is_defined,
    is_inverse,
)

Prover = Callable[[Context, Term], Theorem | None]

SMALL, LARGE = -1, 1  # how an atom stands in `slack >= 0`
_SPLITS = {
    (s.SUP, SMALL): "sup_le_scaled",
    (s.ABS, SMALL): "abs_le_scaled",
    (s.MAX, SMALL): "max_le_scaled",
    (s.MIN, LARGE): "le_min_scaled",
}
# Which way its arguments stand, where a function stands large.
_WAYS = {Slope.INCREASING: (1,), Slope.DECREASING: (-1,), Slope.VALLEY: (1, -1), Slope.NEITHER: ()}
_ADD_SCALED = logic.schema(
    REAL,
    lambda p, k, q: s.implies(
        [s.LE(ZERO, k), s.LE(ZERO, q), s.LE(ZERO, s.SUB(p, s.MUL(k, q)))], s.LE(ZERO, p)
    ),
)
_LESS_ZERO = logic.schema(
    REAL,
    lambda p, k, q: s.implies([s.EQ(q, ZERO), s.LE(ZERO, s.SUB(p, s.MUL(k, q)))], s.LE(ZERO, p)),
)


def standings(slack: Polynomial, sign: int = 1) -> dict[tuple[Term, int], None]:
    """Its binders and defined terms, each as small or large, guessing factors to be positive."""
    found: dict[tuple[Term, int], None] = {}
    for monomial in algebra.monomials(slack):
        way = sign if slack[monomial] > 0 else -sign
        for atom, _ in algebra.factors(monomial):
            if atom.symbol in (*AGGREGATES, *END_LAWS, s.CARD) or is_defined(atom):
                found[atom, way] = None
            elif is_inverse(atom):
                found |= standings(expand(atom.args[1]), -way)
            elif atom.symbol in FUNCTIONS and atom.sort is REAL:
                for arg, turn in product(atom.args, _WAYS[FUNCTIONS[atom.symbol].slope]):
                    found |= standings(expand(arg), way * turn)
    return found


def slacks(fact: Term) -> list[Polynomial]:
    """The polynomials that a fact says are non-negative."""
    if not is_comparison(fact):
        return []
    slack = algebra.slack(fact)
    return [slack, add({}, slack, -1)] if fact.symbol is s.EQ else [slack]


@dataclass(frozen=True)
class Decomposition:
    context: Context
    goal: Term
    prove: Prover

    @property
    def slack(self) -> Polynomial:
        return algebra.slack(self.goal)

    def split(self) -> tuple[Theorem, Term] | None:
        """`c * sup[a in A] f(a) <= b` is `forall a in A: c * f(a) <= b`, and loses nothing.

        Gives the implication, and its premise. `abs`, `max` and `min` split likewise.
        """
        for atom in algebra.atoms_of(self.slack):
            parts = algebra.linear_in(self.slack, atom) if has_aggregate(atom) else None
            for way in (SMALL, LARGE):
                name = _SPLITS.get((atom.symbol, way)) if atom.symbol else None
                if name is None or parts is None or name not in self.context.lemmas:
                    continue
                c, b = (
                    algebra.to_term(add({}, parts[0], way)),
                    algebra.to_term(add({}, parts[1], -way)),
                )
                law = self.context.lemmas.instance(name, *atom.args, c, b)
                if ready := self.context.settle(law, 3 if atom.symbol is s.SUP else 1):
                    return ready, ready.claim.args[0]
        return None

    def conclude(self, theorem: Theorem) -> Theorem:
        """The goal, from an inequality with the same slack."""
        mine, other = (s.SUB(*map(algebra.as_real, t.args)) for t in (self.goal, theorem.claim))
        return logic.follows(self.goal, theorem, ring(mine, other))

    def pointwise(self, supports: Callable[[Term], list[Theorem]]) -> Theorem | None:
        """Gather everything under one `E` or `sum`, and compare the bodies.

        `supports` gives what holds with probability 1 under a distribution.
        """
        context = self.context
        for binder in linear.binders(self.slack)[:2]:
            gathered = linear.gather(context, self.slack, binder)
            if gathered is None:
                continue
            members, f = binder.args[0], logic.right(gathered).args[-1]
            inner, x = context.enter(f)
            if binder.symbol is s.SUM:
                guard = s.IN(x, members)
                law = context.settle(context.lemmas.instance("sum_nonneg", members, f), 1)
            elif binder.symbol in END_LAWS and (name := END_LAWS[binder.symbol].nonnegative):
                guard = between(x, binder.args)
                law = context.lemmas.instance(name, *binder.args, f)
                law = context.settle(law, len(binder.args))
            else:
                certain = all_certain(context, members, supports(members))
                predicate = event(certain.claim.args[0])
                assert predicate is not None
                guard = predicate(x)
                law = context.lemmas.instance("E_nonneg_ae", members, predicate, f)
                law = context.settle(logic.detach(law, certain), 1)
            body = law and self.prove(inner.assume(guard), s.LE(ZERO, f(x)))
            if law and body:
                whole = logic.detach(law, rules.generalise(x, rules.discharge(guard, body)))
                back = rules.congruence(s.LE(ZERO), [rules.symmetry(gathered)])
                return self.conclude(rules.convert(back, whole))
        return None

    def strictly(self) -> Theorem | None:
        """Like `pointwise`, for `<`: a sum over a non-empty set, or an `E`, of positive terms."""
        context = self.context
        for binder in linear.binders(self.slack)[:1]:
            if binder.symbol in END_LAWS:
                break
            if gathered := linear.gather(context, self.slack, binder):
                name, premises = ("sum_pos", 3) if binder.symbol is s.SUM else ("E_pos", 2)
                law = context.lemmas.instance(name, *logic.right(gathered).args)
                for _ in range(premises):
                    if (premise := self.prove(context, law.claim.args[0])) is None:
                        return None
                    law = logic.detach(law, premise)
                back = rules.congruence(s.LT(ZERO), [rules.symmetry(gathered)])
                return self.conclude(rules.convert(back, law))
        return None

    def recent_facts(self) -> list[Theorem]:
        facts = reversed(self.context.knowledge.ground)
        return list(islice((f for f in facts if any(map(standings, slacks(f.claim)))), 8))

    def by_pairs(self) -> Theorem | None:
        """Compare like binders, one in the goal and one in the goal or in a fact."""
        mine = standings(self.slack)
        pairs = [(a, b) for a, u in mine if u == SMALL for b, v in mine if v == LARGE]
        for fact in self.recent_facts():
            for other, way in (t for slack in slacks(fact.claim) for t in standings(slack)):
                pairs += [(a, other) if way == SMALL else (other, a) for a, u in mine if u == way]
        context = self.context
        for small, large in islice((p for p in dict.fromkeys(pairs) if _are_alike(*p)), 6):
            is_binder = small.symbol in (*AGGREGATES, *END_LAWS)
            relation = s.LE if is_binder and small.args[:-1] == large.args[:-1] else s.EQ
            claim = relation(small, large)
            is_goal = relation is s.LE and algebra.slack(claim) == self.slack
            if not is_goal and (proof := self.prove(context, claim)):
                context = context.add(proof)
                if found := ground.solve(context, self.goal):
                    return found
        return None

    def by_chaining(self) -> Theorem | None:
        """Replace an atom by the bound that a fact, or a member of its range, gives for it."""
        for fact in islice(self._bounding_facts(), 12):
            for known in slacks(fact.claim):
                scale = self._multiple(known)
                if found := scale and self._less(fact, known, scale):
                    return found
        return self._by_weights()

    def _by_weights(self) -> Theorem | None:
        """Given `sum[j in A] w[j] = 1`, a constant c is `sum[j in A] c * w[j]`."""
        outside = {m: c for m, c in self.slack.items() if not standings({m: c})}
        for fact in self.recent_facts() if outside else ():
            for known in slacks(fact.claim) if fact.claim.symbol is s.EQ else ():
                if known.get(UNIT) == 1 and set(linear.binders(known)) & set(
                    linear.binders(self.slack)
                ):
                    k, q = algebra.to_term(outside), algebra.to_term(known)
                    zero = logic.follows(s.EQ(q, ZERO), fact, ring(q, _gap(fact.claim, known)))
                    p = algebra.to_term(self.slack)
                    law = logic.detach(_LESS_ZERO(p, k, q), zero)
                    if rest := self.prove(self.context, law.claim.args[0]):
                        return self.conclude(logic.detach(law, rest))
        return None

    def by_multiple(self) -> Theorem | None:
        """The goal is a recent fact times something non-negative, such as an exponential."""
        for fact in reversed(self.context.knowledge.ground[-4:]):
            for known in slacks(fact.claim):
                if len(known) != len(self.slack) or not known:
                    continue
                first = algebra.monomials(known)[0]
                for monomial, c in islice(self.slack.items(), 4):
                    if (c > 0) == (known[first] > 0):
                        ratio = algebra.to_term(algebra.over({monomial: c}, first, known[first]))
                        rest = s.SUB(
                            algebra.to_term(self.slack), s.MUL(ratio, algebra.to_term(known))
                        )
                        if self.context.normal(rest) is ZERO:
                            return self._less(fact, known, ratio)
        return None

    def _less(self, fact: Theorem, known: Polynomial, scale: Term) -> Theorem | None:
        """Prove the goal less `scale` times a fact, whose slack is `known`."""
        p, q = algebra.to_term(self.slack), algebra.to_term(known)
        law = self.context.settle(_ADD_SCALED(p, scale, q), 1)
        if law is None:
            return None
        law = logic.detach(
            law, logic.follows(s.LE(ZERO, q), fact, ring(q, _gap(fact.claim, known)))
        )
        rest = self.prove(self.context, law.claim.args[0])
        return rest and self.conclude(logic.detach(law, rest))

    def _bounding_facts(self) -> Iterator[Theorem]:
        context = self.context
        for atom, way in standings(self.slack):
            if atom.symbol is s.SUP and way == LARGE and "le_sup" in context.lemmas:
                members = [m for m in context.knowledge.members if m.claim.args[1] is atom.args[0]]
                for member in reversed(members[-3:]):
                    law = context.lemmas.instance("le_sup", *atom.args, member.claim.args[0])
                    if bound := context.settle(law, 2):
                        yield context.tidy(bound)
        yield from self.recent_facts()

    def _multiple(self, known: Polynomial) -> Term | None:
        """The k for which `slack - k * known` has lost an atom that stands alike in both."""
        theirs = standings(known)
        for atom, way in standings(self.slack):
            mine, other = algebra.linear_in(self.slack, atom), algebra.linear_in(known, atom)
            if (atom, way) in theirs and mine and other and len(other[0]) == 1:
                return algebra.to_term(algebra.over(mine[0], *next(iter(other[0].items()))))
        return None


def _gap(fact: Term, known: Polynomial) -> Term:
    """The difference of a fact's sides that multiplies out to `known`."""
    left, right = map(algebra.as_real, fact.args)
    return s.SUB(right, left) if algebra.slack(fact) == known else s.SUB(left, right)


def _are_alike(first: Term, second: Term) -> bool:
    if first is second or first.head is not second.head or (event(first) and event(second)):
        return False
    return first.symbol is not s.EXPECT or first.args[0] is second.args[0]


def all_certain(context: Context, distribution: Term, facts: list[Theorem]) -> Theorem:
    """`Pr(p and q) = 1`, from `Pr(p) = 1` and `Pr(q) = 1`."""
    if not facts:
        return context.lemmas.instance("Pr_true", distribution)
    whole = facts[0]
    for fact in facts[1:]:
        events = [event(each.claim.args[0]) for each in (whole, fact)]
        law = context.lemmas.instance("Pr_both_certain", distribution, *filter(None, events))
        whole = logic.detach(law, whole, fact)
    return whole
