"""One step as a statement: what is taken to be defined in it, and the verdict on its proof."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, suppress

from symbound.checker import obligations
from symbound.checker.driver import Checker
from symbound.checker.examination import Examination
from symbound.checker.proofreading.proving.step_lemmas import StepLemmas
from symbound.checker.proofreading.proving.turns import Diligence, Turns
from symbound.checker.verdicts import Verdict
from symbound.kernel import symbols as s
from symbound.kernel.polynomials import TooLargeError
from symbound.kernel.sorts import KernelError
from symbound.kernel.terms import Lam, Term, lam, num, var
from symbound.support.budget import Budget, GaveUpError
from symbound.support.status import Status
from symbound.syntax.entries import Scope
from symbound.syntax.parsing.tree import NOWHERE
from symbound.syntax.statements import Assumption, Statement
from symbound.terms.binders import BIG_OPERATORS, OVER_ENDS
from symbound.terms.shapes import FALSE, is_call, is_numeric, opened, order, symbols_in

_EXISTENCE = (*BIG_OPERATORS, s.EXPECT, s.CARD)
_FAILURES = (GaveUpError, KernelError, RecursionError, TooLargeError)


def _is_existence(obligation: obligations.Obligation) -> bool:
    """Whether a marked step may take it for granted. It may not that an integral's ends are in
    order, nor that an explicit formula converges: that may be false, and prove anything."""
    term, symbol = obligation.subterm, obligation.subterm.symbol
    is_limit = symbol in OVER_ENDS or obligation.condition.symbol is s.INTEGRABLE
    if is_limit and all(map(is_numeric, term.free)):
        return False
    return symbol in _EXISTENCE or (symbol in OVER_ENDS and obligation.condition.symbol is not s.LE)


def statement_of(facts: Sequence[Term], claim: Term) -> Statement:
    variables = sorted({x for term in (*facts, claim) for x in term.free}, key=order)
    assumptions = tuple(Assumption(fact, NOWHERE) for fact in dict.fromkeys(facts))
    return Statement((), tuple(variables), assumptions, claim, NOWHERE)


class StepProver:
    def __init__(self) -> None:
        self.checker = Checker()
        library = self.checker.loader.library()
        self._background = self.checker.background(library)
        self.lemmas = self._background.lemmas
        self.digest = self.checker.digest(library)
        self._step_lemmas = StepLemmas(self.checker)
        self.checker.cache.save()

    def conditions(self, term: Term, *, existence_only: bool = False) -> list[Term]:
        """What makes a term defined; or only what makes its sums, suprema and means exist."""
        # Finite support makes every mean exist, but cannot be assumed beside an integral.
        in_general = not s.CONTINUOUS.isdisjoint(symbols_in(term))
        found = obligations.of_term(term, self._background.is_total, in_general=in_general)
        wanted = (o for o in found if _is_existence(o) or not existence_only)
        return [o.everywhere for o in wanted if o.everywhere.free or o.subterm.symbol in _EXISTENCE]

    def domain(self, term: Term) -> list[Term]:
        """What keeps a sampled model where a term is defined. Its sets are finite, so bounded."""
        found = obligations.of_term(term, self._background.is_total)
        is_plain = (o for o in found if s.FORALL not in symbols_in(o.condition))
        return [o.everywhere for o in is_plain if o.everywhere.free]

    def prove(
        self,
        facts: Sequence[Term],
        claim: Term,
        budget: Budget,
        *,
        has_model: bool,
        is_strict: bool = False,
        diligence: Diligence = Diligence.USUAL,
    ) -> tuple[frozenset[Term], Verdict] | None:
        """The facts that a proof used, and its verdict. All that is written is taken to be defined.

        If `is_strict`, that is taken only of sums, suprema and means, and the rest is proved.
        """
        with suppress(*_FAILURES), ExitStack() as afterwards:
            assumed = [
                t
                for fact in facts
                for t in (*self.conditions(fact, existence_only=is_strict), fact)
            ]
            assumed += self.conditions(claim, existence_only=is_strict)
            if not is_strict and (unscaled := _with_unscaled_extrema(claim)) is not claim:
                assumed += self.conditions(unscaled, existence_only=True)
            if not is_strict:
                assumed = [t if t in facts else _without_idle_binders(t) for t in assumed]
            statement = statement_of(assumed, claim)
            scope = Scope(locals={x.name: x for x in statement.variables})
            examination = Examination(
                self._background, statement, scope, budget, means_exist=not is_strict
            )
            afterwards.callback(examination.forget)  # or the collector stalls a later step
            turns = Turns(examination, self._step_lemmas, diligence, examination.state, claim)
            if (theorem := turns.proof()) is None:
                return None
            examination.accept(theorem)
            budget.allow(max(budget.seconds_left(), 2))
            examination.check_definedness(every_gap=False)
            if examination.gaps or (not has_model and examination.is_vacuous(thorough=True)):
                return None
            if self._clash(theorem.hypotheses, budget):
                return None
            if (verdict := self.checker.verdict_on(examination)).status is Status.PROVED:
                return theorem.hypotheses, verdict
        return None

    def _clash(self, facts: Collection[Term], budget: Budget) -> bool:
        """Whether general facts contradict each other at a common point, which samples may miss."""
        if not any(fact.symbol is s.FORALL for fact in facts):
            return False
        for taken in (_at_a_point, _at_the_start):
            cases = [case for fact in sorted(facts, key=order) for case in taken(fact)]
            statement = statement_of(cases, FALSE)
            scope = Scope(locals={x.name: x for x in statement.variables})
            if Examination(self._background, statement, scope, budget).is_vacuous(thorough=True):
                return True
        return False


def _without_idle_binders(condition: Term) -> Term:
    """A divisor that does not vary in a sum is not 0, whether or not the sum has any term."""
    if condition.symbol is s.IMPLIES:
        return s.IMPLIES(condition.args[0], _without_idle_binders(condition.args[1]))
    if condition.symbol is not s.FORALL:
        return condition
    x, body = opened(condition.args[0])
    rest = body = _without_idle_binders(body)
    if is_call(body, s.IMPLIES) and is_call(body.args[0], s.IN) and body.args[0].args[0] is x:
        rest = body.args[1]
    return s.forall([x], body) if x in rest.free else rest


def _with_unscaled_extrema(term: Term) -> Term:
    """With `sup f` for each `sup c * f`, where `c > 0`: if the one exists, so does the other."""
    if symbols_in(term).isdisjoint((s.SUP, s.INF)):
        return term
    if isinstance(term, Lam):
        x, body = opened(term)
        return lam(x, _with_unscaled_extrema(body))
    term = term.head(*map(_with_unscaled_extrema, term.args))
    if term.symbol in (s.SUP, s.INF) and len(term.args) == 2:
        x, body = opened(term.args[1])
        if body.symbol is s.MUL and x not in body.args[0].free:
            unscaled = term.head(term.args[0], lam(x, body.args[1]))
            return s.IF(s.LT(num(0), body.args[0]), unscaled, num(0))
    return term


def _at_the_start(fact: Term) -> Iterator[Term]:
    """Yield what a fact about a range says of its first two indices, where 1/k may fail."""
    if fact.symbol is not s.FORALL:
        yield fact
        return
    body = opened(fact.args[0])[1]
    is_ranged = is_call(body, s.IMPLIES) and is_call(body.args[0], s.IN)
    if is_ranged and is_call(span := body.args[0].args[1], s.INTERVAL):
        first = span.args[0]
        for index in (first, s.ADD(first, num(1, first.sort))):
            yield fact.args[0](index).args[1]


def _at_a_point(fact: Term, depth: int = 0) -> Iterator[Term]:
    """Yield what a general fact says of one point, and that the point is in its range."""
    if fact.symbol is s.FORALL:
        point = var(f"point {depth}", fact.args[0].sort.args[0])
        yield from _at_a_point(fact.args[0](point), depth + 1)
    elif fact.symbol is s.IMPLIES and depth:
        yield fact.args[0]
        yield from _at_a_point(fact.args[1], depth)
    else:
        yield fact
