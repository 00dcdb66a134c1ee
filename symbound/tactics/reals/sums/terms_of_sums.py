"""The sums and products of a formula, their typical term, and taking their last terms off."""

from symbound.kernel import symbols as s
from symbound.kernel.rules import Theorem
from symbound.kernel.sorts import REAL
from symbound.kernel.terms import Lam, Term, Var, lam
from symbound.numeric.quick import is_plain
from symbound.tactics import logic
from symbound.tactics.context import Context
from symbound.tactics.reals.abstraction import facts_of
from symbound.tactics.reals.forms.integers import rewrite_series
from symbound.tactics.reals.region import Region, StuckError
from symbound.terms.binders import ACCUMULATIONS
from symbound.terms.shapes import ONE, atoms, fresh_argument

_MOST_SERIES = 5


def series_in(*terms: Term) -> list[Term]:
    """The sums and products of numbers in these terms that are under no binder."""
    found = (atom for term in terms for atom in atoms(term))
    return list(dict.fromkeys(a for a in found if a.symbol in ACCUMULATIONS and a.sort is REAL))


def alongside(context: Context, series: Term, *terms: Term) -> list[Term]:
    """The series over the same set: in these terms, in the latest facts, and last the sum of 1."""
    members, function = series.args
    facts = [fact.claim for fact in facts_of(context, as_written=True)]
    found = [each for each in series_in(series, *terms, *facts[::-1]) if each.args[0] is members]
    return [*found[:_MOST_SERIES], s.SUM(members, lam(fresh_argument(function), ONE))]


def at_an_index(context: Context, members: Term, function: Term) -> tuple[Context, Var]:
    """A variable for any member of the set, and the context that says that it is one."""
    inner, index = context.enter(function)
    inner = inner.assume(s.IN(index, members))
    if members.symbol is s.INTERVAL:
        ends = s.LE(members.args[0], index), s.LE(index, members.args[1])
        inner = inner.add(*filter(None, map(inner.side, ends)), about=index)
    return inner, index


def peel(context: Context, term: Term) -> Theorem | None:
    """Rewrite so that no series is empty, or ends at `k + 1` or at a small numeral."""
    if term.symbol in ACCUMULATIONS and term.args[0].symbol is s.INTERVAL:
        try:
            step = rewrite_series(Region(context, lambda _, goal: context.side(goal), ()), term)
        except StuckError:
            return None
        return step and logic.then(step, peel(context, logic.right(step)))
    if is_plain(term):
        return logic.in_arguments(term.head, term.args, [peel(context, a) for a in term.args])
    # So that `a[0 + 1]` and `a[1]` are one unknown.
    is_entry = term.symbol in (s.INDEX, None) and not isinstance(term, Lam)
    return context.normalise(term) if is_entry else None
