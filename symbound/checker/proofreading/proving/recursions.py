"""A fact that ties each round to the next, summed or unrolled from the first round to the last."""

from collections.abc import Iterable, Iterator

from symbound.checker.proofreading.proving.step_lemmas import StepLemmas, concluded
from symbound.checker.state import State
from symbound.kernel import symbols as s
from symbound.kernel.rules import Theorem
from symbound.kernel.sorts import INT, REAL
from symbound.kernel.terms import Term, Var, lam, num, substitute, subterms
from symbound.tactics.context import Context
from symbound.terms.shapes import opened, replace


def over_all_rounds(
    state: State, claim: Term, lemmas: StepLemmas
) -> Iterator[tuple[Theorem, list[Theorem]]]:
    """Yield each such fact, with what it comes to."""
    context = state.context
    for fact, k, span, body in general_comparisons(state):
        ends, (left, right) = dict(zip("ab", span.args, strict=True)), body.args
        for values in _recurrences(context, k, left, right):
            if found := _first(context, lemmas.across_rounds(ends | values, claim), body):
                yield fact, [found]
        total = s.SUM(span, lam(k, s.SUB(left, right)))
        if telescoped := list(lemmas.telescoped(state, total)):
            for found in summed(context, lemmas, k, span, body):
                bounds = [
                    *bounded_sums(state, lemmas, found.claim),
                    *_minima(context, lemmas, claim, span),
                ]
                yield fact, [found, *telescoped, *bounds]


def bounded_sums(state: State, lemmas: StepLemmas, *formulas: Term) -> Iterator[Theorem]:
    """Yield a bound on each of their sums whose terms a fact bounds, such as `sum |g_t|^2`."""
    context = state.context
    for _, k, span, fact in general_comparisons(state):
        size, bound = map(context.normal, fact.args)
        if k in bound.free or k not in size.free:
            continue
        inside = (t for formula in formulas for t in subterms(context.normal(formula)))
        for total in dict.fromkeys(t for t in inside if t.symbol is s.SUM and not t.loose):
            is_alike = total.args[1:] and total.args[0] is context.normal(span)
            if is_alike and k not in (most := replace(total.args[1](k), size, bound)).free:
                yield from summed(context, lemmas, k, span, s.LE(total.args[1](k), most))


def _minima(context: Context, lemmas: StepLemmas, claim: Term, span: Term) -> Iterator[Theorem]:
    """Yield that the claim's minimum over these rounds is at most their average."""
    for least in subterms(claim):
        if least.symbol is s.INF and least.args[1:] and least.args[0] is span and not least.loose:
            k, term = opened(least.args[1])
            yield from summed(context, lemmas, k, span, s.LE(least, term))


def summed(
    context: Context, lemmas: StepLemmas, k: Var, span: Term, comparison: Term
) -> Iterator[Theorem]:
    """Yield that the sums of its sides compare as they do, if that is shown of every round."""
    left, right = (lam(k, side) for side in comparison.args)
    values = dict(zip(("a", "b", "left", "right"), (*span.args, left, right), strict=True))
    if found := _first(context, lemmas.across_rounds(values, s.SUM(span, left)), comparison):
        yield found


def general_comparisons(state: State) -> Iterator[tuple[Theorem, Var, Term, Term]]:
    """Yield each fact that compares numbers in every round: its index, its range, and that."""
    for fact in (each for each in state.facts if each.claim.symbol is s.FORALL):
        k, body = opened(fact.claim.args[0])
        if body.symbol is s.IMPLIES and body.args[0].symbol is s.IN:
            span, body = body.args[0].args[1], _last(body)
            is_comparison = body.symbol in (s.LE, s.LT, s.EQ) and body.args[0].sort is REAL
            if span.symbol is s.INTERVAL and is_comparison:
                yield fact, k, span, body


def _recurrences(context: Context, k: Var, left: Term, right: Term) -> Iterator[dict[str, Term]]:
    """Yield how to read it as `f(k + 1) <= rate(k) * f(k) + cost(k)`, where the rate is not 1."""
    normal, following = context.normal, {k: s.ADD(k, num(1, INT))}
    for later, bound, sign in ((left, right, 1), (right, left, -1)):
        if later.symbol is s.DIV and all(k in each.free for each in later.args):
            later, bound = later.args[0], s.MUL(bound, later.args[1])
        alike = (t for t in subterms(bound) if t.head is later.head and k in t.free and not t.loose)
        term = next((t for t in alike if normal(substitute(t, following)) is normal(later)), None)
        if term is None:
            continue
        cost = normal(replace(bound, term, num(0)))
        rate = normal(s.SUB(replace(bound, term, num(1)), cost))
        if rate is num(1):
            continue
        term, cost = (each if sign > 0 else s.NEG(each) for each in (term, cost))
        values = {"f": lam(k, term), "cost": lam(k, cost), "rate": lam(k, rate), "q": rate}
        values["level"] = num(0) if normal(cost) is num(0) else s.DIV(cost, s.SUB(num(1), rate))
        yield {name: value for name, value in values.items() if k not in value.free}


def _first(context: Context, laws: Iterable[Theorem], fact: Term) -> Theorem | None:
    """The conclusion of the first law whose premises are shown. An equation takes an equation."""
    fitting = (law for law in laws if fact.symbol is s.EQ or _last(law.claim).symbol is not s.EQ)
    return next(filter(None, (concluded(context, law) for law in fitting)), None)


def _last(implication: Term) -> Term:
    return _last(implication.args[1]) if implication.symbol is s.IMPLIES else implication
