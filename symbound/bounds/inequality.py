"""The inequality inside a claim, under its `whp`, its quantifiers and its guards."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from itertools import count

from symbound.kernel import symbols as s
from symbound.kernel.sorts import Sort
from symbound.kernel.terms import Term, Var, lam, var
from symbound.terms.constructors import BUILT_IN_NAMES
from symbound.terms.folding import real
from symbound.terms.shapes import event, hint, is_comparison


@dataclass(frozen=True)
class Inequality:
    """`left <= right`, within the `scope`: its bound variables and guards, outermost first.

    `draws` gives the level and the distribution of each of the `binders` that a `whp` binds.
    """

    left: Term
    right: Term
    scope: tuple[Term, ...] = ()
    binders: tuple[Var, ...] = ()
    draws: Mapping[Term, tuple[Term, Term]] = field(default_factory=dict)
    is_strict: bool = False  # whether the claim says more, that `left < right`

    @property
    def guards(self) -> list[Term]:
        return [item for item in self.scope if item not in self.binders]

    def claim(self, right: Term) -> Term:
        """The whole claim again, with another right side."""
        claim = s.LE(self.left, right)
        for item in reversed(self.scope):
            if not (isinstance(item, Var) and item in self.binders):
                claim = s.IMPLIES(item, claim)
            elif item in self.draws:
                level, distribution = self.draws[item]
                claim = s.LE(level, s.EXPECT(distribution, lam(item, s.IND(claim))))
            else:
                claim = s.forall([item], claim)
        return claim


def new_variable(name: str, sort: Sort, taken: Collection[str]) -> Var:
    """A variable whose name can be written in a proof where the names `taken` are in use."""
    names = (name + "'" * primes for primes in count())
    return var(next(n for n in names if n not in taken and n not in BUILT_IN_NAMES), sort)


def read_inequality(claim: Term, taken: Collection[str]) -> Inequality | None:
    """The inequality that a claim ends in, if any. An equation counts as one."""
    symbol, args = claim.symbol, claim.args
    if symbol is s.AND:
        return read_inequality(args[1], taken) or read_inequality(args[0], taken)
    if symbol is s.IMPLIES:
        inner = read_inequality(args[1], taken)
        return inner and replace(inner, scope=(args[0], *inner.scope))
    happens = event(args[1]) if symbol is s.LE else None
    if predicate := args[0] if symbol is s.FORALL else happens:
        name = hint(args[1].args[1] if happens else predicate)
        x = new_variable(name, predicate.sort.args[0], taken)
        inner = read_inequality(predicate(x), {*taken, x.name})
        if inner and happens:
            inner = replace(inner, draws={x: (args[0], args[1].args[0]), **inner.draws})
        return inner and replace(inner, scope=(x, *inner.scope), binders=(x, *inner.binders))
    return (
        Inequality(real(args[0]), real(args[1]), is_strict=symbol is s.LT)
        if is_comparison(claim)
        else None
    )
