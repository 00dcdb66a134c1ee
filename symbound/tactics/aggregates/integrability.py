"""Showing that a mean exists, as linearity, monotonicity and Fubini's theorem ask.

A function is integrable if it is bounded, always or almost surely; if its terms are integrable,
or it differs by such terms from a function that is known to be; if it is a bounded multiple of an
integrable function; or if those that are known dominate it. `[rule]` lemmas say the rest: what
holds of sums, of maxima, and under each named distribution.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import reduce
from itertools import chain, islice

from symbound.kernel import rules
from symbound.kernel import symbols as s
from symbound.kernel.polynomials import UNIT, Monomial, Polynomial, add, expand, multiply
from symbound.kernel.rules import Theorem
from symbound.kernel.terms import Term, Var, lam, num
from symbound.support.budget import GaveUpError
from symbound.tactics import logic
from symbound.tactics.aggregates import boundedness
from symbound.tactics.aggregates.probability import TypicalPoint
from symbound.tactics.context import Context
from symbound.tactics.normal.products import equal_up_to_ring
from symbound.terms import algebra
from symbound.terms.shapes import ONE, event, fresh_argument, is_defined

_DEEPEST = 24  # taking one known function from another need not end
_MOST_KNOWN = 6
_FUEL, _SHARE_CHARGED = 300, 0.2


def first_of(context: Context, goal: Term, attempts: Iterable[Theorem | None]) -> Theorem | None:
    """Run a search for integrability on fuel of its own, so that a step has as much as it would
    with finite support. A goal that is not shown is noted: it may cost the proof its generality."""
    session, budget, found = context.session, context.session.budget, None
    is_top, before = not session.integrating, budget.spent
    session.integrating += 1
    try:
        if not is_top:
            return next(filter(None, attempts), None)
        with suppress(GaveUpError), budget.granted(_FUEL):
            found = next(filter(None, attempts), None)
    finally:
        session.integrating -= 1
    if found:
        session.not_integrable.pop(goal, None)
    else:
        session.not_integrable[goal] = None
    charge = (_SHARE_CHARGED if found else 1) * (budget.spent - before)
    session.charged += charge
    budget.spend(charge)
    return found


def at_sight(context: Context, goal: Term) -> Theorem | None:
    """For `integrable(D, f)` as it is written, or for a claim that such a thing is almost sure."""
    if goal.symbol is s.EQ and goal.args[1] is ONE and (wanted := event(goal.args[0])):
        support = TypicalPoint(context, goal.args[0].args[0], wanted)
        shown = support.inner.side(wanted(support.x))
        return shown and support.apply("Pr_certain", [wanted], [shown])
    if goal.symbol is not s.INTEGRABLE or context.session.integrating > _DEEPEST:
        return None
    distribution, f = goal.args
    x = context.enter(f)[1]
    if x not in f(x).free:
        return context.lemmas.instance("integrable_const", distribution, f(x))
    if f(x).symbol is s.IND:
        return context.lemmas.instance("integrable_ind", distribution, lam(x, f(x).args[0]))
    return (
        next(filter(None, chain(_stated(context, goal), _by_distribution(context, goal))), None)
        or _as_gathered(context, distribution, x, f(x))
        or _if_bounded(TypicalPoint(context, distribution, f), f(x))
    )


def by_parts(context: Context, goal: Term) -> Iterator[Theorem | None]:
    """For `integrable(D, f)` in normal form."""
    if context.session.integrating > _DEEPEST:
        return
    distribution, f = goal.args
    support = TypicalPoint(context, distribution, f)
    x = support.x
    body = expand(f(x))
    groups = algebra.group(body, lambda atom: x in atom.free)
    first = next(iter(groups), UNIT)
    if len(groups) > 1 or algebra.value(groups.get(first, {})) != 1:
        term = context.side(s.INTEGRABLE(distribution, lam(x, algebra.monomial_term(first))))
        yield term and _less(context, goal, x, term, groups.get(first, {}))
    else:
        yield _by_factors(support, goal, first)
        if is_defined(f(x)):
            unfolded = rules.abstraction(x, rules.unfold(f(x).head, f(x).args))
            same = rules.congruence(goal.head, [distribution, unfolded])
            proof = context.side(logic.right(same))
            yield proof and logic.backward(same, proof)
    known = _known(context, distribution)
    for fact in known:
        yield _by_difference(context, goal, x, groups, fact)
    if known:
        yield _by_domination(support, goal, known)


def _if_bounded(support: TypicalPoint, term: Term) -> Theorem | None:
    is_ready = "integrable_bounded" in support.context.lemmas
    if is_ready and (found := boundedness.between(support, term)):
        return support.apply("integrable_bounded", [lam(support.x, term), *found[0]], found[1])
    return None


def _by_distribution(context: Context, goal: Term) -> Iterator[Theorem | None]:
    """By a rule that holds of every function, as under `signs`."""
    for clause in context.lemmas.tagged("rule", s.INTEGRABLE):
        if clause.conclusion.args[1] in clause.variables:
            for found in islice(clause.exact.matches(clause.conclusion, goal), 1):
                if clause.is_complete(found):
                    fact = context.settle(clause.instance(found), len(clause.premises))
                    yield fact and _restated(context, fact, goal)


def _as_gathered(context: Context, distribution: Term, x: Var, body: Term) -> Theorem | None:
    """`c * f(x) + g(x)`, as linearity leaves it. Both parts were asked about just before."""
    if body.symbol is not s.ADD or body.args[0].symbol is not s.MUL:
        return None
    (c, f), g = body.args[0].args, body.args[1]
    if x in c.free:
        return None
    law = context.lemmas.instance("integrable_linear", distribution, lam(x, f), lam(x, g), c)
    return context.settle(law, 2)


def _stated(context: Context, goal: Term) -> Iterator[Theorem | None]:
    """From a general fact, such as that `exp(t * f(z))` is integrable for every t."""
    for clause in reversed(context.knowledge.general):
        if clause.conclusion.symbol is s.INTEGRABLE:
            for found in clause.solving.matches(clause.conclusion, goal):
                if clause.is_complete(found):
                    fact = context.settle(clause.instance(found), len(clause.premises))
                    yield fact and _restated(context, fact, goal)
                break


def _known(context: Context, distribution: Term) -> list[Theorem]:
    """What is stated to be integrable under a distribution, and the roots of the squares."""
    found: dict[Term, Theorem] = {}
    for claim, fact in reversed(context.knowledge.stated.items()):
        if claim.symbol is s.INTEGRABLE and context.normal(claim.args[0]) is distribution:
            x = fresh_argument(claim.args[1])
            body, facts = claim.args[1](x), [fact]
            if body.symbol is s.POW and body.args[1] is num(2):
                root = lam(x, body.args[0])
                law = context.lemmas.instance("integrable_root", claim.args[0], root)
                facts.append(logic.detach(law, fact))
            found |= {each.claim: each for each in map(context.tidy, facts)}
    return [fact for fact in found.values() if fact.claim.args[0] is distribution][:_MOST_KNOWN]


def _by_difference(
    context: Context, goal: Term, x: Var, groups: dict[Monomial, Polynomial], fact: Theorem
) -> Theorem | None:
    """Take off the multiple of a known function that cancels the highest term of the two."""
    theirs = algebra.group(expand(fact.claim.args[1](x)), lambda atom: x in atom.free)
    highest = max(theirs, key=lambda monomial: sum(n for _, n in monomial), default=UNIT)
    if not highest or highest not in groups or len(theirs[highest]) > 1:
        return None
    scale = algebra.over(groups[highest], *next(iter(theirs[highest].items())))
    return _less(context, goal, x, fact, scale)


def _less(context: Context, goal: Term, x: Var, fact: Theorem, scale: Polynomial) -> Theorem | None:
    """The goal, if its function less `scale` times that of the fact is integrable."""
    (distribution, f), part = goal.args, fact.claim.args[1]
    rest = lam(x, algebra.to_term(add(expand(f(x)), multiply(scale, expand(part(x))), -1)))
    law = context.lemmas.instance(
        "integrable_linear", distribution, part, rest, algebra.to_term(scale)
    )
    whole = context.settle(logic.detach(law, fact), 1)
    return whole and _restated(context, whole, goal)


def _by_factors(support: TypicalPoint, goal: Term, monomial: Monomial) -> Theorem | None:
    """Set aside the bounded factors of a product. An exponential has one for each term."""
    context, x = support.context, support.x
    factors: list[Term] = []
    for atom, power in algebra.factors(monomial):
        exponent = expand(atom.args[0]) if atom.symbol is s.EXP and power == 1 else {}
        parts = algebra.group(exponent, lambda each: x in each.free).items()
        factors += [s.EXP(algebra.to_term(multiply(c, {m: 1}))) for m, c in parts] or [
            algebra.monomial_term(frozenset([(atom, power)]))
        ]
    tame = [
        factor for factor in factors if len(factors) > 1 and boundedness.between(support, factor)
    ]
    if not tame:
        return None
    weight = reduce(s.MUL, tame)
    rest = lam(x, reduce(s.MUL, [ONE, *(factor for factor in factors if factor not in tame)]))
    if not (bounds := boundedness.between(support, weight)):
        return None
    law = support.apply("integrable_times", [lam(x, weight), rest, *bounds[0]], bounds[1])
    whole = context.settle(law, 1)
    return whole and _restated(context, whole, goal)


def _by_domination(support: TypicalPoint, goal: Term, known: list[Theorem]) -> Theorem | None:
    """It is at most 1 more than the sum of the sizes of the functions that are known."""
    context, x, (distribution, f) = support.context, support.x, goal.args
    total = context.lemmas.instance("integrable_const", distribution, ONE)
    for fact in known:
        law = context.lemmas.instance(
            "integrable_plus_abs", distribution, total.claim.args[1], fact.claim.args[1]
        )
        total = logic.detach(law, total, fact)
    g = total.claim.args[1]
    below = support.inner.side(s.LE(s.ABS(f(x)), g(x)))
    return below and logic.detach(support.apply("integrable_below", [f, g], [below]), total)


def _restated(context: Context, theorem: Theorem, goal: Term) -> Theorem | None:
    if bridge := equal_up_to_ring(theorem.claim, goal):
        return rules.convert(bridge, theorem)
    normal = context.tidy(theorem)
    return (
        logic.backward(context.normalise(goal), normal)
        if normal.claim is context.normal(goal)
        else None
    )
