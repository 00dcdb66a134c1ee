"""The inequality inside a claim, under its `whp`, its quantifiers and its guards."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from itertools import count

from symbound.kernel import symbols as s
from symbound.kernel.sorts import Sort
from symbound.kernel.terms import Term, Var, lam, var
from symbound.terms.constructors import BUILT_IN_NAMES
from symbound.terms.folding import real
from symbound.terms.shapes import event, hint, is_comparison


@dataclass(frozen=True)
class Inequality:
    """`left <= right` for all `binders` that meet the `guards`; `wrap` puts those back."""

    left: Term
    right: Term
    binders: tuple[Var, ...] = ()
    guards: tuple[Term, ...] = ()
    draws: tuple[tuple[Var, Term], ...] = ()  # the binders of `whp`, with their distributions
    wrap: Callable[[Term], Term] = lambda claim: claim

    def claim(self, right: Term) -> Term:
        return self.wrap(s.LE(self.left, right))


def new_variable(name: str, sort: Sort, taken: Collection[str]) -> Var:
    """One that can be written in a proof, where the names `taken` are in use."""
    names = (name + "'" * primes for primes in count())
    return var(next(n for n in names if n not in taken and n not in BUILT_IN_NAMES), sort)


def read_inequality(claim: Term, taken: Collection[str]) -> Inequality | None:
    """Of a conjunction, the last inequality; and an equation counts as one."""
    symbol, args = claim.symbol, claim.args
    if symbol is s.AND:
        return read_inequality(args[1], taken) or read_inequality(args[0], taken)
    if symbol is s.IMPLIES:
        inner = read_inequality(args[1], taken)
        guarded = inner and replace(inner, guards=(args[0], *inner.guards))
        return guarded and _inside(guarded, lambda body: s.IMPLIES(args[0], body))
    if symbol is s.FORALL:
        return _under(args[0], taken, s.FORALL)
    if symbol is s.LE and (happens := event(args[1])):
        level, distribution = args[0], args[1].args[0]
        x = new_variable(hint(args[1].args[1]), happens.sort.args[0], taken)

        def likely(predicate: Term) -> Term:
            return s.LE(level, s.EXPECT(distribution, lam(x, s.IND(predicate(x)))))

        inner = _under(happens, taken, likely, x)
        return inner and replace(inner, draws=((x, distribution), *inner.draws))
    return Inequality(real(args[0]), real(args[1])) if is_comparison(claim) else None


def _under(
    predicate: Term, taken: Collection[str], bind: Callable[[Term], Term], x: Var | None = None
) -> Inequality | None:
    bound = x or new_variable(hint(predicate), predicate.sort.args[0], taken)
    inner = read_inequality(predicate(bound), {*taken, bound.name})
    opened = inner and replace(inner, binders=(bound, *inner.binders))
    return opened and _inside(opened, lambda body: bind(lam(bound, body)))


def _inside(inner: Inequality, outer: Callable[[Term], Term]) -> Inequality:
    return replace(inner, wrap=lambda claim: outer(inner.wrap(claim)))
