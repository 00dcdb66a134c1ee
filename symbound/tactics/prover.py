"""The way in: `start` a context, add facts to it, and `prove` goals in it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import islice, product

from symbound.kernel import symbols as s
from symbound.kernel.polynomials import TooLargeError
from symbound.kernel.rules import Theorem
from symbound.kernel.sorts import BOOL, ChoiceError
from symbound.kernel.terms import Symbol, Term
from symbound.support.budget import Budget, GaveUpError
from symbound.tactics import ground
from symbound.tactics.aggregates.decompose import Prover
from symbound.tactics.brief import side_condition
from symbound.tactics.citations import Citation
from symbound.tactics.context import Context, Rewrites, Session
from symbound.tactics.ground.computing import compute
from symbound.tactics.lemmas import Lemmas, MissingLemmaError
from symbound.tactics.normal import always_unfolds, normalise
from symbound.tactics.retry import relevance
from symbound.tactics.retry.hinted import HintedSearch, implicit_citations
from symbound.tactics.step import StepSearch, Trace
from symbound.terms.shapes import FALSE, symbols_under

STEP_FUEL = 1500
_RETRY_FUEL = 600
_GLANCE_FUEL = 250
_LONG_SEARCH = 150
_STARVING_SHARE = 0.05

_Rounds = Iterator[tuple[StepSearch, Context]]


@dataclass(frozen=True)
class Failure:
    trace: Trace
    gave_up: str | None  # set if a limit ended the search


def start(lemmas: Lemmas, budget: Budget | None = None, *, is_finite: bool = False) -> Context:
    """With `is_finite`, every distribution is taken to have finite support from the start."""
    session = Session(lemmas, normalise, side_condition, _analyse, budget or Budget())
    return Context(session, Rewrites(is_finite=is_finite))


def prove(
    context: Context,
    goal: Term,
    citations: Sequence[Citation] = (),
    unfolded: Iterable[Symbol] = (),
    *,
    fuel: float = STEP_FUEL,
    inequalities: bool = True,
    is_false: Callable[[], bool] | None = None,
) -> Theorem | Failure:
    """One step. If it fails with the cited definitions unfolded, it is tried with them all.

    With `inequalities`, a goal about real functions gets the long search of `reals` as well.
    A search with a whole step's fuel that fails is tried again, as `retry` describes.
    `is_false` is asked once, if the search grows long, and ends it by saying yes.
    Last of all, if integrability may be what was lacking, it is tried for finite support.
    """
    if computed := compute(context, goal):
        return computed
    context, session = context.unfolding(unfolded), context.session
    is_refuted = cache(is_false or bool)
    search = partial(_search, goal, citations, fuel, inequalities, is_refuted)
    if session.is_finite and session.may_be_finite:
        return search(context.finitely())
    if context.rewrites.is_finite or not session.may_be_finite:
        return search(context)
    has_mean, charged = _has_mean([goal, *context.hypotheses]), session.charged
    with session.budget.limited(seconds=session.budget.seconds_left() / (1 + has_mean)):
        outcome = search(context)
    if isinstance(outcome, Theorem):
        return outcome
    # Showing integrability takes fuel too, so a search that ran out may do without.
    is_starved = bool(outcome.gave_up) and session.charged - charged > _STARVING_SHARE * fuel
    is_lacking = session.not_integrable or is_starved or context.lemmas is not session.lemmas
    if not is_lacking or is_refuted() or session.budget.is_late():
        return outcome
    outcome = search(context.finitely())
    session.is_finite = isinstance(outcome, Theorem) and session.lemmas.is_under(
        "finite_support", outcome
    )
    return outcome


def with_hints(
    context: Context, goal: Term, fuel: float, *, may_unfold: bool = True
) -> Theorem | None:
    """Only the first rounds of the hinted search, which `prove` comes to after a long one."""
    context = context.finitely() if context.session.is_finite else context
    rounds = next(_retries(context, goal, (), None), iter(()))
    if not may_unfold:
        rounds = (r for r in rounds if r[1].rewrites.unfolded == context.rewrites.unfolded)
    return _first_proof(context.session, islice(rounds, 2), goal, fuel)


def _search(
    goal: Term,
    citations: Sequence[Citation],
    fuel: float,
    inequalities: bool,
    is_false: Callable[[], bool],
    context: Context,
) -> Theorem | Failure:
    session, trace, reason = context.session, Trace(), None
    session.was_stopped = False
    last_resort = _real_inequality if inequalities else None
    rounds = _rounds(context, goal, StepSearch(citations, trace), last_resort)

    def retries() -> Iterable[_Rounds]:
        return _retries(context, goal, citations, last_resort) if fuel >= STEP_FUEL else ()

    @cache
    def glance() -> Theorem | bool:
        """A proof from a short hinted search, or else whether the step is false."""
        for hinted in islice(retries(), 1):
            if theorem := _first_proof(session, islice(hinted, 2), goal, _GLANCE_FUEL):
                return theorem
        return is_false()

    outcome: Theorem | bool | None = None
    try:
        with session.searching(fuel):
            for search, at in rounds:
                outcome = search.prove(at, goal)
                if outcome := outcome or (fuel - session.budget.work > _LONG_SEARCH and glance()):
                    break
    except GaveUpError as limit:
        reason = str(limit)
    except RecursionError:
        reason = "the search went too deep"
    for place, hinted in enumerate(() if outcome else retries()):
        allowance = _RETRY_FUEL / 2 if place else _RETRY_FUEL
        if outcome := glance() or _first_proof(session, hinted, goal, allowance):
            break
    if isinstance(outcome, Theorem):
        return outcome
    stop = "the clock stopped the oracle" if session.was_stopped else None
    return Failure(trace, reason or stop)


def _first_proof(session: Session, rounds: _Rounds, goal: Term, fuel: float) -> Theorem | None:
    with suppress(GaveUpError, RecursionError), session.searching(fuel):
        return next(filter(None, (search.prove(at, goal) for search, at in rounds)), None)
    return None


def _rounds(
    context: Context, goal: Term, search: StepSearch, last_resort: Prover | None
) -> _Rounds:
    """Each round allows one more choice that may be wrong. Most steps need none."""
    cited = [citation.opened.theorem.claim for citation in search.citations]
    everything = context.unfolding(_definitions([goal, *cited, *context.hypotheses]))
    traces = {everything: Trace()} | {context: search.trace}
    rounds = product(range(3), dict.fromkeys([context, everything]))
    for guesses, at in sorted(rounds, key=lambda r: r[0] + (r[1] is not context)):
        # The last resort is long, so it gets the step's own goal early, and the subgoals last.
        resort = last_resort if (guesses, at) == (1, context) else None
        yield replace(search, trace=traces[at], guesses=guesses, last_resort=resort), at
    if last_resort and not context.rewrites.is_hinted:
        delving = replace(search, trace=Trace(), guesses=0, last_resort=last_resort, delves=True)
        yield delving, everything


def _retries(
    context: Context, goal: Term, citations: Sequence[Citation], last_resort: Prover | None
) -> Iterator[_Rounds]:
    """A hinted search on each choice of facts, from the likeliest."""
    facts = context.facts()
    local = [c.opened.theorem.claim for c in citations if c.opened.theorem.hypotheses]
    bare, plain, inside, wider = relevance.selections(facts, [goal, *local])
    choices = dict.fromkeys([wider, inside, plain, facts, bare])
    if not citations and relevance.is_about_numbers([goal, *(fact.claim for fact in facts)]):
        del choices[facts]  # no hint could add to the search that has just failed

    def rounds(chosen: relevance.Selection, resort: Prover | None) -> _Rounds:
        search = HintedSearch(implicit_citations(citations, chosen, goal))
        yield from _rounds(relevance.hinted_context(context, chosen), goal, search, resort)

    for place, chosen in enumerate(choices):
        yield rounds(chosen, last_resort if place < 2 else None)


def contradiction(context: Context, citations: Sequence[Citation] = ()) -> Theorem | None:
    """`false`, if one pass over the facts gives it. Every statement is asked, so it is brief."""
    try:
        with context.session.searching(_LONG_SEARCH):
            return ground.solve(StepSearch(citations, guesses=0).inform(context, FALSE), FALSE)
    except (GaveUpError, RecursionError, TooLargeError, MissingLemmaError, ChoiceError):
        return None


def _real_inequality(context: Context, goal: Term) -> Theorem | None:
    from symbound.tactics import reals

    return reals.prove(context, goal)


def _analyse(context: Context, term: Term) -> Theorem | None:
    from symbound.tactics.analysis import closed_forms, existence

    return (existence.prove if term.sort is BOOL else closed_forms.calculate)(context, term)


def _has_mean(terms: Iterable[Term]) -> bool:
    return any(s.EXPECT in symbols_under(term) for term in terms)


def _definitions(terms: Iterable[Term]) -> set[Symbol]:
    """The defined constants that these terms rest on, but for those that are always unfolded."""
    found = {symbol for term in terms for symbol in symbols_under(term) if symbol.body is not None}
    return {symbol for symbol in found if not always_unfolds(symbol)}
