"""The searches that one step gets, from the likeliest."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial, reduce

from symbound.checker.examination import Examination
from symbound.checker.proofreading.proving.step_lemmas import Citations, StepLemmas
from symbound.checker.state import Cited, State
from symbound.kernel import symbols as s
from symbound.kernel.rules import Theorem
from symbound.kernel.terms import Symbol
from symbound.support.budget import GaveUpError
from symbound.tactics import prover, reals
from symbound.terms.shapes import symbols_in

_BRIEF_FUEL, _FUEL = 150, 400
_SHARE = 0.4  # of the time that is left. A search that succeeds is mostly quick.
_UNFOLDED = ("dot", "norm", "matvec", "matrix_trace", "matrix_dot")


class Turns:
    """Iterating yields the outcome of each search, until the time is up."""

    def __init__(self, examination: Examination, lemmas: StepLemmas, *, is_thorough: bool) -> None:
        self._examination, self._lemmas, self._is_thorough = examination, lemmas, is_thorough
        self._claim = examination.statement.claim

    def __iter__(self) -> Iterator[Theorem | None]:
        claim, state, lemmas = self._claim, self._examination.state, self._lemmas
        present = {symbol for term in (claim, *state.assumed) for symbol in symbols_in(term)}
        entrywise = tuple(sorted((x for x in present if x.name in _UNFOLDED), key=str))
        if entrywise or any(symbol.name == "symmetric" for symbol in present):
            yield self._search(state, fuel=_BRIEF_FUEL / 3, share=0.2)  # of whole vectors
        if cited := lemmas.for_leaving_out(claim):
            yield self._search(state, cited, entrywise)
        if cited := lemmas.for_bound_vectors(state, claim):
            yield self._search(state, cited)
        informed = _knowing(state, lemmas.telescoped(state, claim))
        if claim.symbol is s.EQ:  # multiplying out settles most equations
            yield self._search(informed, (), entrywise)
        informed = _knowing(informed, lemmas.at_vectors(state, claim))
        if informed is not state:
            yield self._search(informed)
        if claim.symbol is not s.EQ:
            yield self._search(state, (), entrywise)
        hinted = partial(prover.with_hints, goal=claim, fuel=_BRIEF_FUEL)
        if entrywise:
            yield self._limited(partial(hinted, informed.context, may_unfold=False))
        yield self._limited(partial(self._argued, 100))
        yield self._limited(partial(hinted, informed.context.unfolding(entrywise)))
        for cited in lemmas.each_alone(claim):
            yield self._search(state, cited)
        yield self._search(informed, (), entrywise, fuel=_FUEL, share=0.7)
        yield self._limited(partial(self._argued, 2000 if self._is_thorough else 300), 1)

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
        fuel: float = _BRIEF_FUEL,
        share: float = _SHARE,
    ) -> Theorem | None:
        def search() -> Theorem | None:
            cited, is_last = Cited(citations, unfolded), fuel > _BRIEF_FUEL
            outcome = self._examination.stepper.attempt(
                state, self._claim, cited, fuel=fuel, inequalities=is_last
            )
            return outcome if isinstance(outcome, Theorem) else None

        return self._limited(search, share)

    def _argued(self, fuel: float) -> Theorem | None:
        found = reals.argue(self._examination.state.context, self._claim, fuel)
        return found and found[0]


def _knowing(state: State, theorems: Iterable[Theorem]) -> State:
    return reduce(State.know, theorems, state)
