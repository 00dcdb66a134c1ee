"""Equations, put into a step as it is written. A normal form would hide where they fit."""

from collections.abc import Iterator
from functools import partial
from operator import is_not

from symbound.checker.proofreading.proving.recursions import general_comparisons, summed
from symbound.checker.proofreading.proving.step_lemmas import StepLemmas, concluded
from symbound.checker.state import State
from symbound.kernel import rules
from symbound.kernel import symbols as s
from symbound.kernel.rules import Theorem
from symbound.kernel.terms import Term, fresh, lam, subterms
from symbound.tactics import logic
from symbound.terms.shapes import opened, replace, symbols_in


def with_values_put_in(
    state: State, claim: Term, lemmas: StepLemmas
) -> tuple[State, Theorem | None]:
    """The facts after that, and the equation between the claim and what it has become."""
    rewrite = None
    for equation in _equations(state, claim, lemmas):
        for each in (equation, rules.symmetry(equation)):
            step = _put(each, logic.right(rewrite) if rewrite else claim)
            if step or not each.claim.args[1].free:  # a 0 is worth putting into the facts alone
                rewrite = logic.then(rewrite, step)
                for fact in state.facts:
                    if (step or fact is not equation) and (change := _put(each, fact.claim)):
                        state = state.only(partial(is_not, fact)).know(logic.forward(change, fact))
                break
    return state, rewrite


def _put(equation: Theorem, term: Term) -> Theorem | None:
    """That a term equals itself with the left side replaced, if it has that side."""
    old, new = equation.claim.args
    if old.symbol is s.SEQUENCE or old not in subterms(term) or old in subterms(new):
        return None
    x = fresh("x", old.sort)
    return rules.congruence(lam(x, replace(term, old, x)), [equation])


def _equations(state: State, claim: Term, lemmas: StepLemmas) -> Iterator[Theorem]:
    """Those for a vector, the mean of a sum, a sum of equal terms, and a double sum."""
    present = list(dict.fromkeys(subterms(claim)))
    for fact in state.facts:
        equation = fact.claim.args[1] if fact.claim.symbol is s.IMPLIES else fact.claim
        if equation.symbol is s.EQ:
            old = equation.args[0]
            is_mean = old.symbol is s.EXPECT and s.SUM in symbols_in(old) and old in present
            if is_mean or (old.sort.is_a("seq") and equation is fact.claim):
                yield from filter(None, [concluded(state.context, fact)])
    for _, k, span, body in general_comparisons(state):
        total = s.SUM(span, lam(k, body.args[0]))
        is_asked = any(total in subterms(each) for each in (claim, *state.assumed))
        if body.symbol is s.EQ and k not in body.args[1].free and is_asked:
            yield from summed(state.context, lemmas, k, span, body)
    has_pairs = any({s.FORALL, s.NOT, s.IN} <= symbols_in(fact) for fact in state.assumed)
    for total in (t for t in present if has_pairs and t.symbol is s.SUM and not t.loose):
        i, inner = opened(total.args[1]) if total.args[1:] else (None, total)
        if i and inner.symbol is s.SUM and inner.args[0] is total.args[0]:
            law = lemmas.on_diagonal(total.args[0], lam(i, inner.args[1]))
            yield from filter(None, [concluded(state.context, law)])
