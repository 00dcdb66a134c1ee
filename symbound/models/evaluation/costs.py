"""What evaluating a term will take: its work, and how its quantifiers range."""

from dataclasses import dataclass
from functools import lru_cache

from symbound.kernel import symbols as s
from symbound.kernel.terms import Lam, Symbol, Term, Var
from symbound.terms.shapes import conjuncts, deep_subterms, is_call, opened, unfolded

_remember = lru_cache(maxsize=20_000)


@dataclass(frozen=True)
class Quantified:
    """`forall x in within: body`, or the like with `exists`, or with `x subset within`."""

    function: Term
    universal: bool
    variable: Var
    within: Term | None
    of_subsets: bool
    body: Term


@_remember
def quantified(term: Term, depth: int = -1) -> Quantified:
    universal = term.symbol is s.FORALL
    x, body = opened(term.args[0], depth)
    guard, rest = body, None
    if is_call(body, s.IMPLIES if universal else s.AND):
        guard, rest = body.args
    elif universal:
        return Quantified(term.args[0], universal, x, None, False, body)
    first, *others = conjuncts(guard)
    ranged = is_call(first, s.IN) or is_call(first, s.SUBSET)
    if not (ranged and first.args[0] is x and x not in first.args[1].free):
        for part in (each for known in conjuncts(guard) for each in conjuncts(unfolded(known))):
            if is_call(part, s.SUBSET) and part.args[0] is x and isinstance(part.args[1], Var):
                is_bounded = part.args[1] is not x  # by a later condition, or inside a definition
                within = part.args[1] if is_bounded else None
                return Quantified(term.args[0], universal, x, within, is_bounded, body)
        return Quantified(term.args[0], universal, x, None, False, body)
    if rest is None:
        rest = s.TRUE()
    elif others:
        rest = (s.IMPLIES if universal else s.AND)(s.conjunction(others), rest)
    return Quantified(term.args[0], universal, x, first.args[1], first.symbol is s.SUBSET, rest)


@_remember
def mentions(term: Term, *wanted: Symbol) -> bool:
    return any(part.symbol in wanted for part in deep_subterms(term))


@_remember
def sampled_depth(term: Term) -> int:
    """How deeply quantifiers over all the reals or integers, or the like, are nested."""
    if isinstance(term, Lam):
        return sampled_depth(term.body)
    inner = max(map(sampled_depth, term.args), default=0)
    if term.symbol is not None and term.symbol.body is not None:
        return max(inner, sampled_depth(term.symbol.body))
    return inner + ((is_call(term, s.FORALL) or is_call(term, s.EXISTS)) and is_sampled(term))


def needs_fitting(formula: Term) -> bool:
    """Whether it asks for witnesses that sampling would hardly hit on, such as weights."""
    if not (is_call(formula, s.EXISTS) and is_sampled(formula)):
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


def is_sampled(quantifier: Term) -> bool:
    """Whether it ranges over a whole sort, other than a type variable."""
    function = quantifier.args[0]
    guard = function.body.args[0] if isinstance(function, Lam) and function.body.args else None
    return not (function.sort.args[0].is_variable or (guard is not None and is_call(guard, s.IN)))


@_remember
def weight(term: Term) -> int:
    """Roughly the work of evaluating a term once, counting a loop as 100."""
    if isinstance(term, Lam):
        return 100 + weight(term.body)
    symbol = term.symbol
    if symbol is None or not term.args:
        return 1 + sum(map(weight, term.args))
    loops = symbol.body is not None or any(arg.sort.is_function for arg in term.args)
    own = 100 if loops else 12 if symbol.domain is not None or symbol is s.EXP else 1
    return min(10**6, own + sum(map(weight, term.args)))
