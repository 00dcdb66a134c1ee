"""The way in: `start` a context, add facts to it, and `prove` goals in it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import product

from symbound.kernel.polynomials import TooLargeError
from symbound.kernel.rules import Theorem
from symbound.kernel.terms import Symbol, Term
from symbound.support.budget import Budget, GaveUpError
from symbound.tactics import ground
from symbound.tactics.brief import side_condition
from symbound.tactics.citations import Citation
from symbound.tactics.context import Context, Rewrites, Session
from symbound.tactics.lemmas import Lemmas, MissingLemmaError
from symbound.tactics.normal import always_unfolds, normalise
from symbound.tactics.step import StepSearch, Trace
from symbound.terms.shapes import FALSE, symbols_in

STEP_FUEL = 1500
_LONG_SEARCH = 150


@dataclass(frozen=True)
class Failure:
    trace: Trace
    gave_up: str | None  # set if a limit ended the search


def start(lemmas: Lemmas, budget: Budget | None = None) -> Context:
    return Context(Session(lemmas, normalise, side_condition, budget or Budget()), Rewrites())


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
    `is_false` is asked once, if the search grows long, and ends it by saying yes.
    """
    context = context.unfolding(unfolded)
    formulas = [
        goal,
        *(citation.opened.theorem.claim for citation in citations),
        *context.hypotheses,
    ]
    everything = context.unfolding(_definitions(formulas))
    traces = {context: Trace()} | {everything: Trace()}
    # Each round allows one more choice that may be wrong. Most steps need none.
    rounds = sorted(product(range(3), traces), key=lambda r: r[0] + (r[1] is not context))
    steps = [(StepSearch(citations, traces[at], guesses), at) for guesses, at in rounds]
    if inequalities:
        # That search is long, so it gets the step's own goal early, and the subgoals last.
        early = rounds.index((1, context))
        steps[early] = (replace(steps[early][0], last_resort=_real_inequality), context)
        steps.append(
            (
                StepSearch(citations, Trace(), 0, last_resort=_real_inequality, delves=True),
                everything,
            )
        )
    session, reason = context.session, None
    session.was_stopped = False
    try:
        with session.searching(fuel):
            for step, attempt in steps:
                if theorem := step.prove(attempt, goal):
                    return theorem
                if is_false and fuel - session.budget.work > _LONG_SEARCH:
                    if is_false():
                        break
                    is_false = None
    except GaveUpError as limit:
        reason = str(limit)
    except RecursionError:
        reason = "the search went too deep"
    stop = "the clock stopped the oracle" if session.was_stopped else None
    return Failure(traces[context], reason or stop)


def contradiction(context: Context, citations: Sequence[Citation] = ()) -> Theorem | None:
    """`false`, if one pass over the facts gives it. Every statement is asked, so it is brief."""
    try:
        with context.session.searching(_LONG_SEARCH):
            return ground.solve(StepSearch(citations, guesses=0).inform(context, FALSE), FALSE)
    except (GaveUpError, RecursionError, TooLargeError, MissingLemmaError):
        return None


def _real_inequality(context: Context, goal: Term) -> Theorem | None:
    from symbound.tactics import reals

    return reals.prove(context, goal)


def _definitions(terms: Iterable[Term]) -> set[Symbol]:
    """The defined constants that these terms rest on, but for those that are always unfolded."""
    found: set[Symbol] = set()
    pending = [symbol for term in terms for symbol in symbols_in(term)]
    while pending:
        symbol = pending.pop()
        if symbol.body is not None and symbol not in found:
            found.add(symbol)
            pending += symbols_in(symbol.body)
    return {symbol for symbol in found if not always_unfolds(symbol)}
