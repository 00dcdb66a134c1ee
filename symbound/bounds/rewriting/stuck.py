"""Saying why no chain ends: the subterm, and the assumption that is missing."""

from collections.abc import Iterable, Sequence

from symbound.bounds.rewriting.premises import Premises
from symbound.bounds.rewriting.rule_search import DeadEnd, RuleSearch
from symbound.bounds.rewriting.site import Site
from symbound.bounds.rewriting.theory import Instance
from symbound.kernel.terms import Term, Var
from symbound.syntax.printer import show
from symbound.tactics.monotone import DOWN
from symbound.terms import folding
from symbound.terms.shapes import is_numeric

_MOST_RULES = 3


class NoBoundError(Exception):
    """No bound was found. The message says what stood in the way."""


def explain(search: RuleSearch) -> str:
    ends = sorted(search.dead_ends, key=lambda end: (end.is_aside, -end.depth))
    main = [end for end in ends if not end.is_aside] or ends
    for end in main:
        if end.needs:
            return (
                f"stuck at `{show(end.term)}`: to replace it by a bound needs `{show(end.needs)}`, "
                "which does not follow from the assumptions"
            )
    bare = [end for end in main if isinstance(end.term, Var)]
    if bare:
        return (
            f"stuck at `{show(bare[0].term)}`: the bound depends on it, but it is not listed in "
            "`over`, and no assumption bounds it"
        )
    # A rule that was made for the shape of the term says most about what its author meant.
    main.sort(key=lambda end: not any(rule.is_particular for rule in end.rules))
    for end in main:
        if wants := _wants(search.premises, end):
            return "\n".join([f"stuck at `{show(end.term)}`: no rule applies", *wants])
    end = min(main, key=lambda end: (not _is_plain(end, search), folding.size(end.term)))
    what = "result in scope" if search.using is None else "rule listed in `using`"
    if end.direction is None:
        return (
            f"stuck at `{show(end.term)}`: the formula does not move one way with it, so only an "
            "equation could replace it, and none does"
        )
    side = "below" if end.direction == DOWN else "above"
    return f"stuck at `{show(end.term)}`: no assumption and no {what} bounds it from {side}"


def _is_plain(end: DeadEnd, search: RuleSearch) -> bool:
    """Whether it has no bound variable, and so means something to the block's author."""
    return all(x.name in search.theory.scope.locals for x in end.term.free)


def _wants(premises: Premises, end: DeadEnd) -> list[str]:
    lacking = [(rule, premises.missing(end.site, rule)) for rule in end.rules]
    lacking.sort(key=lambda pair: (not pair[0].is_particular, _is_blind(pair[0]), len(pair[1])))
    lines = (_needs(rule, missing) for rule, missing in lacking if missing)
    return list(dict.fromkeys(lines))[:_MOST_RULES]


def _is_blind(rule: Instance) -> bool:
    """Whether it leads to a set or a function that nothing in the term determines."""
    return not all(map(is_numeric, rule.conclusion.free & rule.unknowns))


def unmet(premises: Premises, site: Site, rule: Instance) -> str:
    missing = premises.missing(site, rule)
    return _needs(rule, missing) if missing else f"`{rule.name}` does not fit the assumptions"


def _needs(rule: Instance, missing: Sequence[Term]) -> str:
    if isinstance(x := missing[0], Var) and x in rule.unknowns and rule.name:
        is_free = is_numeric(x) and all(x not in t.free for t in rule.conclusion.args[:1])
        advice = f"write `{rule.name}({x.name} := ...)`" + f", or `minimize {x.name}`" * is_free
        return f"`{rule.name}` needs a value for `{x.name}`: {advice}"
    unknowns = sorted({x.name for premise in missing for x in premise.free if x.serial})
    some = f", for some {_listed(unknowns)}" if unknowns else ""
    name = f"`{rule.name}`" if rule.name else "an assumption"
    return f"{name} needs {_listed(f'`{show(premise)}`' for premise in missing)}{some}"


def _listed(words: Iterable[str]) -> str:
    *first, last = words
    return f"{', '.join(first)} and {last}" if first else last
