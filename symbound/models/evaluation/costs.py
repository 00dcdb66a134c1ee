"""Reading the structure of terms: binders, guards, and definitions unfolded."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache

from symbound.kernel import symbols as s
from symbound.kernel.sorts import INT, REAL, Sort
from symbound.kernel.terms import Lam, Num, Symbol, Term, Var, fresh, lam, subterms

_remember = lru_cache(maxsize=20_000)


def is_numeric(sort: Sort) -> bool:
    return sort is REAL or sort is INT


def is_call(term: Term, symbol: Symbol) -> bool:
    return term.symbol is symbol and len(term.args) == symbol.arity


@_remember
def opened(function: Term, depth: int = -1) -> tuple[Var, Term]:
    """A variable for the function's argument, and its body.

    The same pair comes back each time, so that work on the body is done once. `depth` tells
    apart the variables of a function that is opened again inside its own body.
    """
    x = fresh(function.hint if isinstance(function, Lam) else "x", function.sort.args[0])
    return x, function(x)


def conjuncts(term: Term) -> list[Term]:
    return [p for part in term.args for p in conjuncts(part)] if is_call(term, s.AND) else [term]


@_remember
def unfolded(term: Term) -> Term | None:
    """The body of a defined constant, applied to its arguments."""
    symbol = term.symbol
    if symbol is None or symbol.body is None:
        return None
    return symbol.specialise(symbol.body, term.head)(*term.args)


def replaced(term: Term, mapping: Mapping[Term, Term]) -> Term:
    if term in mapping or not mapping:
        return mapping.get(term, term)
    if isinstance(term, Lam):
        x, body = opened(term)
        return lam(x, replaced(body, mapping))
    return term.head(*(replaced(arg, mapping) for arg in term.args))


def uncast(term: Term) -> Term:
    return term.args[0] if is_call(term, s.TO_REAL) else term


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
        return Quantified(term.args[0], universal, x, None, False, body)
    if rest is None:
        rest = s.TRUE()
    elif others:
        rest = (s.IMPLIES if universal else s.AND)(s.conjunction(others), rest)
    return Quantified(term.args[0], universal, x, first.args[1], first.symbol is s.SUBSET, rest)


def deep_subterms(term: Term) -> Iterator[Term]:
    """The subterms of a term, and of every definition that it rests on."""
    pending, seen = [term], set()
    while pending:
        for part in subterms(pending.pop()):
            yield part
            symbol = part.symbol
            if symbol is not None and symbol.body is not None and symbol not in seen:
                seen.add(symbol)
                pending.append(symbol.body)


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


def numerals(term: Term) -> list[Num]:
    return [part for part in subterms(term) if isinstance(part, Num)]
