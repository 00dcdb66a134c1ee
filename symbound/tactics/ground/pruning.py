"""Terms as the oracle sees them, and the facts that a nonlinear problem can do without."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from symbound.kernel import symbols as s
from symbound.kernel.polynomials import TooLargeError
from symbound.kernel.rules import Theorem
from symbound.kernel.sorts import BOOL, REAL
from symbound.kernel.terms import Num, Term
from symbound.terms import algebra
from symbound.terms.shapes import CONNECTIVES, is_comparison, is_ring


def essential(goal: Term, facts: Iterable[Theorem]) -> list[Theorem]:
    """Less each fact that some atom of its own could make true whatever the others are."""
    kept, before = list(facts), -1
    while len(kept) != before:
        claims, before = [goal, *(fact.claim for fact in kept)], len(kept)
        uses = Counter(atom for claim in claims for atom in oracle_atoms(claim))
        kept = [f for f in kept if not any(uses[a] == 1 for a in _free_to_choose(f.claim))]
    return kept


@lru_cache(maxsize=1 << 14)
def has_product(term: Term) -> bool:
    if term.symbol in (s.DIV, s.POW) and is_ring(term):
        return True
    if term.symbol is s.MUL and not any(isinstance(arg, Num) for arg in term.args):
        return True
    return _is_interpreted(term) and any(map(has_product, term.args))


def _is_interpreted(term: Term) -> bool:
    symbol = term.symbol
    return symbol in CONNECTIVES or symbol in (s.EQ, s.LE, s.LT, s.IF) or is_ring(term)


@lru_cache(maxsize=1 << 14)
def oracle_atoms(term: Term) -> frozenset[Term]:
    if _is_interpreted(term):
        return frozenset().union(*map(oracle_atoms, term.args))
    return frozenset() if isinstance(term, Num) else frozenset([term])


@lru_cache(maxsize=1 << 14)
def _free_to_choose(fact: Term) -> frozenset[Term]:
    """The atoms whose value alone can make the fact true."""
    if fact.symbol in (s.IMPLIES, s.OR, s.NOT):
        return frozenset().union(*map(_free_to_choose, fact.args))
    if is_comparison(fact):
        try:
            gap = algebra.slack(fact)
        except TooLargeError:
            return frozenset()
        lone = [atom for atom in algebra.atoms_of(gap) if atom.sort is REAL]
        parts = {atom: algebra.linear_in(gap, atom) for atom in lone if not _is_interpreted(atom)}
        inner = [oracle_atoms(a) for a in algebra.atoms_of(gap) if _is_interpreted(a)]
        chosen = frozenset(a for a, p in parts.items() if p and algebra.value(p[0]))
        return chosen.difference(*inner)
    if fact.symbol is s.EQ and fact.args[0].sort is BOOL:
        return frozenset(arg for arg in fact.args if not _is_interpreted(arg))
    return frozenset() if _is_interpreted(fact) else frozenset([fact])
