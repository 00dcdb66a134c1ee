"""Rewriting the parts of a term, each with what may be assumed where it stands."""

from collections.abc import Callable

from symbound.kernel import rules
from symbound.kernel import symbols as s
from symbound.kernel.rules import Theorem
from symbound.kernel.sorts import BOOL, INT
from symbound.kernel.terms import Lam, Symbol, Term, Var, lam
from symbound.tactics import logic
from symbound.tactics.context import Context
from symbound.terms.binders import ACCUMULATIONS, BIG_OPERATORS, END_LAWS

Rewriter = Callable[[Context, Term], Theorem | None]

# For a binder over a set, the lemma that lets its body be rewritten on that set alone.
RANGED = {
    **{big.symbol: big.congruence for big in BIG_OPERATORS.values() if big.congruence},
    s.IMAGE: "image_cong",
    s.FILTER: "filter_cong",
    s.TABULATE: "tabulate_cong",
}


def _under_guard(connective: Symbol) -> Callable[..., Theorem]:
    return logic.schema(
        BOOL,
        lambda p, q, r: s.IMPLIES(
            s.IMPLIES(p, s.EQ(q, r)), s.EQ(connective(p, q), connective(p, r))
        ),
    )


_GUARDED = {connective: _under_guard(connective) for connective in (s.AND, s.IMPLIES)}


def rewrite_parts(context: Context, term: Term, rewrite: Rewriter) -> Theorem | None:
    """Apply `rewrite` to each immediate part: an argument, or the body of a binder."""
    symbol, args = term.symbol, term.args
    if isinstance(term, Lam):
        inner, x = context.enter(term)
        body = rewrite(inner, term(x))
        return body and rules.abstraction(x, body)
    if symbol is s.CHOOSE:
        return _arguments(context, term.head(args[0]), args[1:], rewrite)
    if symbol in END_LAWS and symbol and len(args) == symbol.arity:
        ends = logic.in_arguments(
            term.head, args, [*(rewrite(context, t) for t in args[:-1]), None]
        )
        return logic.then(ends, _inside(context, logic.right(ends) if ends else term, rewrite))
    if len(args) == 2 and (symbol in _GUARDED or symbol in RANGED):
        first = rewrite(context, args[0])
        head = rules.congruence(term.head, [first, args[1]]) if first else None
        step = _guarded if symbol in _GUARDED else _ranged
        return logic.then(head, step(context, logic.right(head) if head else term, rewrite))
    return _arguments(context, term.head, args, rewrite)


def _arguments(
    context: Context, head: Term, args: tuple[Term, ...], rewrite: Rewriter
) -> Theorem | None:
    rewrites = [rewrite(context, arg) for arg in args]
    return logic.in_arguments(head, args, rewrites)


def _guarded(context: Context, term: Term, rewrite: Rewriter) -> Theorem | None:
    guard, body = term.args
    equation = rewrite(context.assume(guard), body)
    if equation is None:
        return None
    if guard not in equation.hypotheses:
        return rules.congruence(term.head, [guard, equation])
    assert term.symbol is not None
    law = _GUARDED[term.symbol](guard, body, logic.right(equation))
    return logic.detach(law, rules.discharge(guard, equation))


def _ranged(context: Context, term: Term, rewrite: Rewriter) -> Theorem | None:
    members, function = term.args
    inner, x = context.enter(function)
    if term.symbol and RANGED[term.symbol] in context.lemmas:
        equation = rewrite(inner.assume(s.IN(x, members)), function(x))
        if equation is None or (whole := under_binder(context, term, x, equation)):
            return equation and whole
    equation = rewrite(inner, function(x))
    return equation and under_binder(context, term, x, equation)


def under_binder(context: Context, term: Term, x: Var, equation: Theorem) -> Theorem | None:
    """`term` with its body rewritten by `equation`, which may assume that x is in its range."""
    members, function = term.args
    if term.symbol not in RANGED or s.IN(x, members) not in equation.hypotheses:
        return rules.congruence(term.head, [members, rules.abstraction(x, equation)])
    if term.symbol is None or RANGED[term.symbol] not in context.lemmas:
        return None
    bounds = members.args if term.symbol is s.TABULATE else (members,)
    new = lam(x, logic.right(equation))
    law = context.lemmas.instance(RANGED[term.symbol], *bounds, function, new)
    settled = context.settle(law, int(term.symbol in ACCUMULATIONS))
    pointwise = rules.generalise(x, rules.discharge(s.IN(x, members), equation))
    equal = settled and logic.detach(settled, pointwise)
    if equal and term.symbol is s.SUP:
        return same_supremum(context, term, s.SUP(members, new), equal)
    return equal


def between(x: Var, ends: tuple[Term, ...]) -> Term:
    """That x is an index of a series, or lies in the open interval of an integral."""
    first = s.LE if x.sort is INT else s.LT
    return s.conjunction([first(ends[0], x), *(s.LT(x, end) for end in ends[1:])])


def _inside(context: Context, term: Term, rewrite: Rewriter) -> Theorem | None:
    function = term.args[-1]
    inner, x = context.enter(function)
    equation = rewrite(inner.assume(between(x, term.args[:-1])), function(x))
    if equation is None or (whole := between_ends(context, term, x, equation)):
        return equation and whole
    equation = rewrite(inner, function(x))
    return equation and between_ends(context, term, x, equation)


def between_ends(context: Context, term: Term, x: Var, equation: Theorem) -> Theorem | None:
    """Like `under_binder`, for an integral or a series, or the claim that one exists."""
    ends, name = term.args[:-1], END_LAWS[term.symbol].congruence
    guard = between(x, ends)
    if guard not in equation.hypotheses:
        return rules.congruence(term.head, [*ends, rules.abstraction(x, equation)])
    if name not in context.lemmas:
        return None
    law = context.lemmas.instance(name, *term.args, lam(x, logic.right(equation)))
    pointwise = rules.generalise(x, rules.discharge(guard, equation))
    return context.settle_all(logic.detach(law, pointwise))


def same_supremum(context: Context, first: Term, second: Term, same_values: Theorem) -> Theorem:
    """Suprema of the same values are equal, whether or not they exist."""
    there, back = (context.lemmas.instance("sup_values", *t.args) for t in (first, second))
    values = logic.right(there)
    across = rules.congruence(values.head, [same_values, values.args[1]])
    return rules.transitivity(rules.transitivity(there, across), rules.symmetry(back))
