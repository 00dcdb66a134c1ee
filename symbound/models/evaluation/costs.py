"""What evaluating a term will take: its work, and how much of it must be sampled."""

from functools import lru_cache

from symbound.kernel import symbols as s
from symbound.kernel.terms import Lam, Term, Var
from symbound.models.evaluation.inspection.ranging import (
    is_sampled,
)
from symbound.models.evaluation.inspection.recognition import (
    combined,
    conjugated,
    covered,
    eventual,
    has_own_rule,
    least_cover,
    order,
)
from symbound.terms.shapes import (
    is_call,
    opened,
)

LOOP = 100  # the weight of one

_remember = lru_cache(maxsize=20_000)


@_remember
def sampled_depth(term: Term) -> int:
    """How deeply quantifiers over all the reals or integers, or the like, are nested."""
    if isinstance(term, Lam):
        return sampled_depth(opened(term)[1])
    if conjugated(term) or covered(term) or least_cover(term) or order(term):
        return 0
    if combined(term):
        return 1
    if late := eventual(term):
        return sampled_depth(late[1])
    inner = max(map(sampled_depth, term.args), default=0)
    if term.symbol is not None and term.symbol.body is not None:
        return max(inner, sampled_depth(term.symbol.body))
    return inner + ((is_call(term, s.FORALL) or is_call(term, s.EXISTS)) and is_sampled(term))


def needs_fitting(formula: Term) -> bool:
    """Whether it asks for witnesses that sampling would hardly hit on, such as weights."""
    if not (is_call(formula, s.EXISTS) and is_sampled(formula)) or has_own_rule(formula):
        return False
    return bool(formula.args[0].sort.args[0].args) or sampled_depth(formula) > 1


def skolemised(formula: Term) -> tuple[list[Var], list[Term]]:
    """Give each `exists` in a conjunction a variable. Return these, and the conjuncts left."""
    witnesses: list[Var] = []
    parts, pending = [], [formula]
    while pending:
        part = pending.pop()
        if is_call(part, s.AND):
            pending += reversed(part.args)
        elif is_call(part, s.EXISTS):
            x, body = opened(part.args[0], -2 - len(witnesses))
            witnesses.append(x)
            pending.append(body)
        else:
            parts.append(part)
    return witnesses, parts


@_remember
def weight(term: Term) -> int:
    """Roughly the work of evaluating a term once."""
    if isinstance(term, Lam):
        return LOOP + weight(term.body)
    symbol = term.symbol
    if symbol is None or not term.args:
        reads_a_sample = any(arg.sort.is_a("seq") for arg in term.args)
        return (LOOP if reads_a_sample else 1) + sum(map(weight, term.args))
    loops = symbol.body is not None or any(arg.sort.is_function for arg in term.args)
    own = LOOP if loops else 12 if symbol.domain is not None or symbol is s.EXP else 1
    return min(10**6, own + sum(map(weight, term.args)))
