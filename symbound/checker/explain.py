"""Telling an author why a step failed, whether it is false or only unproved, and what proves it."""

from collections.abc import Callable, Iterator

from symbound.checker.steps import Gap
from symbound.checker.verdicts import Diagnostic
from symbound.kernel import symbols as s
from symbound.kernel.sorts import KernelError
from symbound.kernel.terms import Term
from symbound.support.budget import GaveUpError
from symbound.support.status import Status
from symbound.syntax.printer import show
from symbound.syntax.wording import Wording
from symbound.tactics.citations import Citation
from symbound.tactics.context import Context
from symbound.tactics.prover import Failure
from symbound.tactics.readable import readable
from symbound.terms import algebra
from symbound.terms.resemblance import features
from symbound.terms.shapes import deep_subterms, is_comparison, is_scalar

Advice = tuple[str, str]  # a `by` that proves the step, and the sentence that offers it

_SECONDS_FOR_A_STEP = 0.6
_FUEL_FOR_NONSENSE = 30


def explain(
    gap: Gap,
    *,
    search: bool,
    written: object = (),
    advise: Callable[[Gap], Advice | None] | None = None,
) -> Diagnostic:
    """The message for a step, in the words of `written`, the block that holds it.

    With `search`, it looks briefly for a counterexample, and then asks `advise` for a proof.
    """
    wording = Wording(gap.state.scope, written, gap.goal, gap.place)
    text = wording.text
    if gap.failure is None:
        return Diagnostic(gap.place, wording.quoted(gap.summary))
    found = advice = None
    if search:
        from symbound.models.refute import refute

        found = refute(gap.as_statement(), seconds=_SECONDS_FOR_A_STEP)
        advice = advise(gap) if advise and not found else None
    lines = [f"{gap.summary} `{text(gap.goal)}`"]
    if advice:
        lines += [*_missing(gap, gap.failure, text), advice[1]]
        return Diagnostic(gap.place, "\n".join(lines), advice[0])
    may_be_true = search and not found
    if gap.failure.gave_up and not found:
        lines.append(gap.failure.gave_up + ("; try a smaller step" if may_be_true else ""))
    lines += _missing(gap, gap.failure, text)
    lines += _unmatched(gap, gap.failure) if may_be_true else ()
    lines += _remainders(gap, gap.failure, text, is_false=bool(found))
    if found:
        verdict = "false" if found.status == Status.REFUTED else "undefined"
        lines.append(f"this step is {verdict}: {wording.quoted(found.message)}")
    elif search:
        lines.append("no counterexample was found, so this step may be true and only unproved")
    return Diagnostic(gap.place, "\n".join(lines))


def _unused(gap: Gap, failure: Failure) -> Iterator[Citation]:
    for citation in gap.cited.citations:
        name = citation.opened.name
        is_plain_label = name in gap.state.labels and not citation.opened.unknowns
        if name not in failure.trace.applied and not is_plain_label:
            yield citation


def _need(gap: Gap, failure: Failure, citation: Citation) -> Term | None:
    """Its assumption that was not shown. One that can never hold came from a wrong guess."""
    premise = failure.trace.missing.get(citation.opened.name)
    is_guessed = bool(citation.opened.unknowns)
    return None if premise is None or (is_guessed and _is_nonsense(gap, premise)) else premise


def _missing(gap: Gap, failure: Failure, text: Callable[[Term], str]) -> Iterator[str]:
    for citation in _unused(gap, failure):
        if premise := _need(gap, failure, citation):
            yield f"`{citation.opened.name}` needs `{text(premise)}`, which was not shown"


def _unmatched(gap: Gap, failure: Failure) -> Iterator[str]:
    """Giving a fact's values helps only if the step speaks of the same things."""
    in_sight = {(t.symbol,) for t in deep_subterms(gap.goal)}
    for citation in _unused(gap, failure):
        name, unknowns = citation.opened.name, citation.opened.unknowns
        if unknowns and not _need(gap, failure, citation):
            subjects = [
                {f for f in features(c.conclusion) if len(f) == 1} for c in citation.clauses
            ]
            helps = any(each <= in_sight for each in subjects)
            advice = f"; to give its values, write `{name}({unknowns[-1].name} := ...)`"
            yield f"`{name}` matches nothing here{advice if helps else ''}"


def _remainders(
    gap: Gap, failure: Failure, text: Callable[[Term], str], *, is_false: bool
) -> Iterator[str]:
    context, innermost = next(iter(failure.trace.stuck), (gap.state.context, gap.goal))
    if innermost is not gap.goal and not is_false and _is_nonsense(gap, innermost):
        context, innermost = gap.state.context, gap.goal  # the search took a wrong turn
    if innermost is not gap.goal:
        yield f"it comes down to `{text(readable(innermost))}`"
    if remainder := _uncancelled(context, innermost):
        yield f"after cancelling, what is left is `{text(readable(remainder))}`"


def _is_nonsense(gap: Gap, claim: Term) -> bool:
    """Whether it is false whatever is assumed, as `1 <= 0` and `m + 1 <= m` are."""
    root = gap.state.root
    try:
        with root.session.searching(_FUEL_FOR_NONSENSE):
            return root.side(s.NOT(claim)) is not None
    except (GaveUpError, KernelError, RecursionError):
        return False


def _uncancelled(context: Context, goal: Term) -> Term | None:
    """The comparison of just those terms that the two sides do not share, if that is shorter."""
    if not is_comparison(goal) or is_scalar(goal):
        return None
    try:
        normal = context.normal(goal)
        slack = algebra.slack(normal) if is_comparison(normal) else {}
    except (GaveUpError, KernelError, RecursionError):
        return None
    if not slack or normal.symbol is None:
        return None
    left = algebra.to_term({m: -c for m, c in slack.items() if c < 0})
    right = algebra.to_term({m: c for m, c in slack.items() if c > 0})
    remainder = normal.symbol(left, right)
    return remainder if len(show(remainder)) < 0.8 * len(show(goal)) else None
