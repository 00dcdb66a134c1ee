"""Telling an author why a step failed, and whether it is false or only unproved."""

from collections.abc import Iterator

from symbound.checker.steps import Gap
from symbound.checker.verdicts import Diagnostic
from symbound.kernel.sorts import KernelError
from symbound.kernel.terms import Term
from symbound.support.budget import GaveUpError
from symbound.support.status import Status
from symbound.syntax.printer import show
from symbound.tactics.context import Context
from symbound.tactics.prover import Failure
from symbound.tactics.readable import readable
from symbound.terms import algebra
from symbound.terms.shapes import is_comparison, is_scalar

_SECONDS_FOR_A_STEP = 0.6


def explain(gap: Gap, *, search: bool) -> Diagnostic:
    """With `search`, it also looks briefly for a counterexample to the step."""
    if gap.failure is None:
        return Diagnostic(gap.place, gap.summary)
    lines = [f"{gap.summary} `{_text(gap, gap.goal)}`", *_causes(gap, gap.failure)]
    if search:
        from symbound.models.refute import refute

        found = refute(gap.as_statement(), seconds=_SECONDS_FOR_A_STEP)
        if found is None:
            lines.append("no counterexample was found, so this step may be true and only unproved")
        else:
            verdict = "false" if found.status == Status.REFUTED else "undefined"
            lines.append(f"this step is {verdict}: {found.message}")
    return Diagnostic(gap.place, "\n".join(lines))


def _causes(gap: Gap, failure: Failure) -> Iterator[str]:
    trace = failure.trace
    if failure.gave_up:
        yield f"{failure.gave_up}; try a smaller step"
    for citation in gap.cited.citations:
        name = citation.opened.name
        if name in trace.applied or (name in gap.state.labels and not citation.opened.unknowns):
            continue
        if name in trace.missing:
            yield f"`{name}` needs `{_text(gap, trace.missing[name])}`, which was not shown"
        elif unknowns := citation.opened.unknowns:
            example = f"{name}({unknowns[-1].name} := ...)"
            yield f"`{name}` matches nothing here; to give its values, write `{example}`"
    context, innermost = next(iter(trace.stuck), (gap.state.context, gap.goal))
    if innermost is not gap.goal:
        yield f"it comes down to `{_text(gap, readable(innermost))}`"
    if remainder := _uncancelled(context, innermost):
        yield f"after cancelling, what is left is `{_text(gap, readable(remainder))}`"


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


def _text(gap: Gap, term: Term) -> str:
    return show(term, avoid=gap.state.scope.locals)
