"""Statements that differ from a given one in one place."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

from symbound.kernel import symbols as s
from symbound.kernel.sorts import INT, REAL
from symbound.kernel.terms import Lam, Num, Term, lam, num
from symbound.models.sampling.hints.tail_claims import is_probability
from symbound.syntax.printer import show
from symbound.syntax.statements import Statement
from symbound.terms.constructors import to_real
from symbound.terms.shapes import conjuncts, is_call, is_numeric, opened, uncast

_DECREASING = {(s.LE, 0), (s.LT, 0), (s.NOT, 0), (s.IMPLIES, 0), (s.NEG, 0), (s.SUB, 1), (s.DIV, 1)}


@dataclass(frozen=True)
class Occurrence:
    """One occurrence of a subterm. `put` gives the whole term with another in its place."""

    term: Term
    ancestors: tuple[Term, ...]  # innermost first
    put: Callable[[Term], Term]
    sign: int  # 1 if making it larger, or truer, seems to weaken the claim; else -1

    @property
    def context(self) -> str:
        """Enough of the text around it to find it by."""
        texts = [show(term) for term in self.ancestors[:3] if is_numeric(term)]
        fitting = [text for text in texts if len(text) <= 40]
        if fitting or not texts:
            return fitting[-1] if fitting else show(self.ancestors[0])
        return texts[0][:57] + "..." * (len(texts[0]) > 57)


def sites(
    term: Term,
    ancestors: tuple[Term, ...] = (),
    put: Callable[[Term], Term] = lambda t: t,
    sign: int = 1,
) -> Iterator[Occurrence]:
    """List every occurrence of a subterm, in reading order."""
    if is_call(term, s.TO_REAL):  # real(2*m) as 2*real(m), so that the 2 can become a fraction
        term = to_real(term.args[0])
    yield Occurrence(term, ancestors, put, sign)
    if isinstance(term, Lam):
        x, body = opened(term)
        yield from sites(body, ancestors, lambda t: put(lam(x, t)), sign)
    for k, arg in enumerate(term.args):

        def put_here(t: Term, k: int = k) -> Term:
            return put(term.head(*term.args[:k], t, *term.args[k + 1 :]))

        turned = -sign if (term.symbol, k) in _DECREASING else sign
        yield from sites(arg, (term, *ancestors), put_here, turned)


def constants(claim: Term) -> Iterator[tuple[Fraction, Occurrence]]:
    """List the numerals worth varying: not an exponent, nor the 1 of 1/m or of 1 - δ."""
    for site in sites(claim):
        term, (parent, *outer) = site.term, site.ancestors or (claim,)
        if not isinstance(term, Num) or term.sort is not REAL or term.value <= 0:
            continue
        is_first = uncast(parent.args[0]) in (term, num(1, INT))
        is_level = outer and outer[0].symbol is s.LE and is_probability(outer[0].args[1])
        if parent.symbol is s.POW and not is_first:
            continue
        if term.value == 1 and is_first and (parent.symbol is s.DIV or is_level):
            continue
        yield term.value, site


def without_each_assumption(statement: Statement) -> Iterator[tuple[Term, Statement]]:
    """Give each assumption, and the statement without it. `0 < delta < 1` counts as two."""
    for k, assumption in enumerate(statement.assumptions):
        parts = [] if assumption.implicit else list(conjuncts(assumption.term))
        for j, part in enumerate(parts):
            kept = [replace(assumption, term=other) for other in (*parts[:j], *parts[j + 1 :])]
            others = (*statement.assumptions[:k], *kept, *statement.assumptions[k + 1 :])
            yield part, replace(statement, assumptions=others)
