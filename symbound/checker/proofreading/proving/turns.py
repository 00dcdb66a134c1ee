"""The searches that one step gets, from the likeliest."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum
from functools import partial, reduce
from operator import is_not

from symbound.checker.examination import Examination
from symbound.checker.proofreading.proving.averaging import averaged
from symbound.checker.proofreading.proving.changed_part import changed_part
from symbound.checker.proofreading.proving.chords import at_averages
from symbound.checker.proofreading.proving.flat_points import extrema_at_points
from symbound.checker.proofreading.proving.putting_in import with_values_put_in
from symbound.checker.proofreading.proving.recursions import bounded_sums, over_all_rounds
from symbound.checker.proofreading.proving.step_lemmas import Citations, StepLemmas, concluded
from symbound.checker.state import Cited, State
from symbound.kernel import symbols as s
from symbound.kernel.rules import Theorem
from symbound.kernel.terms import Symbol, Term
from symbound.support.budget import GaveUpError
from symbound.tactics import logic, prover, reals
from symbound.terms.shapes import symbols_in

_GLANCE_FUEL, _BRIEF_FUEL, _FUEL = 50, 150, 400
_SHARE = 0.5  # of the time that is left. A search that succeeds is mostly quick.
_UNFOLDED = ("dot", "norm", "matvec", "matrix_trace", "matrix_dot")


class Diligence(Enum):
    """Its value is the fuel of the last search for an inequality between real functions."""

    ONE_LAW = 0  # no search at all
    GLANCE = 30
    USUAL = 300
    THOROUGH = 2000


@dataclass(frozen=True)
class Turns:
    """The searches for a claim: the step itself, or a part of it."""

    _examination: Examination
    _lemmas: StepLemmas
    _diligence: Diligence
    _state: State
    _claim: Term

    @property
    def _fuel(self) -> int:
        return _GLANCE_FUEL if self._diligence is Diligence.GLANCE else _BRIEF_FUEL

    def proof(self) -> Theorem | None:
        return next(filter(None, self._outcomes()), None)

    def _outcomes(self) -> Iterator[Theorem | None]:
        claim, state, lemmas = self._claim, self._state, self._lemmas
        present = {symbol for term in (claim, *state.assumed) for symbol in symbols_in(term)}
        entrywise = tuple(sorted((x for x in present if x.name in _UNFOLDED), key=str))
        yield self._limited(self._as_written)
        if self._diligence is Diligence.ONE_LAW:
            return
        yield self._limited(self._by_its_premise)
        yield self._limited(self._across_rounds)
        yield self._limited(partial(self._with_values, entrywise), 1)
        yield self._limited(self._with_means)
        if entrywise or any(symbol.name == "symmetric" for symbol in present):
            yield self._search(state, fuel=_GLANCE_FUEL)  # of whole vectors
        if cited := lemmas.for_leaving_out(claim):
            yield self._search(state, cited, entrywise)
        if bound := lemmas.for_bound_vectors(state, claim):
            yield self._search(state, bound)
        informed = _knowing(state, lemmas.telescoped(state, claim, *state.assumed))
        if s.SUM not in symbols_in(claim):
            informed = _knowing(informed, bounded_sums(state, lemmas, *state.assumed))
        informed = _knowing(informed, extrema_at_points(state.context, claim, lemmas))
        if claim.symbol is s.EQ:  # multiplying out settles most equations
            yield self._search(informed, (), entrywise)
        informed = _knowing(informed, lemmas.at_vectors(state, claim))
        if informed is not state:
            yield self._search(informed)
        if claim.symbol is not s.EQ:
            yield self._search(state, (), entrywise)
        hinted = partial(prover.with_hints, goal=claim, fuel=self._fuel)
        if bound:
            yield self._limited(partial(hinted, informed.context, may_unfold=False))
        yield self._limited(partial(hinted, informed.context.unfolding(entrywise)))
        yield self._limited(partial(self._argued, min(100, self._diligence.value)))
        for cited in lemmas.each_alone(claim):
            yield self._search(state, cited)
        if self._diligence is not Diligence.GLANCE:
            yield self._search(informed, (), entrywise, fuel=_FUEL)
            yield self._limited(partial(self._argued, self._diligence.value), 1)

    def _as_written(self) -> Theorem | None:
        """By one law, at the claim or at the part of it that changes. This takes no normal form of
        that part, which may be long."""
        if found := self._lemmas.as_written(self._state, self._claim):
            return found
        if not (part := changed_part(self._claim)):
            return None
        found = replace(self, _state=part.within(self._state), _claim=part.claim)._as_written()
        if not found:
            return None
        state = self._state.know(part.closed(found))
        law = part.law(state.context.lemmas, self._claim)
        return concluded(state.context, law) if law else self._search(state, fuel=_BRIEF_FUEL)

    def _by_its_premise(self) -> Theorem | None:
        """If a fact leads to the claim. A search would take an equation of vectors apart first."""
        for law in self._state.facts:
            if law.claim.symbol is s.IMPLIES and law.claim.args[1] is self._claim:
                plain = self._state.only(lambda fact: fact.claim.symbol is not s.IMPLIES)
                if found := self._search(plain, goal=law.claim.args[0], fuel=prover.STEP_FUEL):
                    return logic.detach(law, found)
        return None

    def _with_means(self) -> Theorem | None:
        state, claim = self._state, self._claim
        if claim.symbol is s.EQ:
            return None
        means = [*averaged(state, claim), *at_averages(state, claim)]
        plain = state.only(lambda fact: fact.claim.symbol is not s.FORALL)
        return self._search(_knowing(plain, means)) if means else None

    def _across_rounds(self) -> Theorem | None:
        for fact, totals in over_all_rounds(self._state, self._claim, self._lemmas):
            others = self._state.only(partial(is_not, fact))
            if found := self._search(_knowing(others, totals), fuel=_BRIEF_FUEL):
                return found
        return None

    def _with_values(self, unfolded: tuple[Symbol, ...]) -> Theorem | None:
        state, rewrite = with_values_put_in(self._state, self._claim, self._lemmas)
        if not rewrite and state is self._state:
            return None
        found = self._search(state, (), unfolded, goal=logic.right(rewrite) if rewrite else None)
        return found and logic.backward(rewrite, found)

    def _limited(
        self, search: Callable[[], Theorem | None], share: float = _SHARE
    ) -> Theorem | None:
        budget = self._examination.budget
        if not budget.is_late():
            with suppress(GaveUpError), budget.limited(seconds=share * budget.seconds_left()):
                return search()
        return None

    def _search(
        self,
        state: State,
        citations: Citations = (),
        unfolded: tuple[Symbol, ...] = (),
        *,
        goal: Term | None = None,
        fuel: float = 0,
    ) -> Theorem | None:
        is_last = fuel == _FUEL

        def search() -> Theorem | None:
            cited = Cited(citations, unfolded)
            outcome = self._examination.stepper.attempt(
                state, goal or self._claim, cited, fuel=fuel or self._fuel, inequalities=is_last
            )
            return outcome if isinstance(outcome, Theorem) else None

        return self._limited(search, 1 if is_last else _SHARE)

    def _argued(self, fuel: float) -> Theorem | None:
        found = reals.argue(self._state.context, self._claim, fuel)
        return found and found[0]


def _knowing(state: State, theorems: Iterable[Theorem]) -> State:
    return reduce(State.know, theorems, state)
