"""Showing that a bound exists, as every rule about a supremum asks.

To prove `exists B: forall a in A: u(a) + sum[i in 1..m] sigma[i] * a[i] <= B`, `bound` finds a
term without `a` that is at least the body. It goes through arithmetic and binders by `[mono]` and
`[bound]` lemmas, unfolds definitions, and bounds what is left by the facts at hand.
"""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import reduce

from symbound.kernel import rules
from symbound.kernel import symbols as s
from symbound.kernel.polynomials import UNIT, Polynomial, add, expand, ring
from symbound.kernel.rules import Theorem
from symbound.kernel.sorts import REAL, ChoiceError
from symbound.kernel.terms import Num, Term, Var, fresh, lam, num, subterms
from symbound.tactics import logic, monotone, triggers
from symbound.tactics.aggregates.probability import TypicalPoint
from symbound.tactics.context import Context
from symbound.tactics.monotone import DOWN, UP
from symbound.terms import algebra
from symbound.terms.shapes import ZERO, atoms, event, is_comparison, is_defined, is_ring, order

_DEEPEST = 30  # one fact can bound f(x) by f(g(x)), and so on for ever


def exists_bound(context: Context, goal: Term) -> Theorem | None:
    """`exists B: real: forall ...: t <= B`, and the like with `and`, `-B <= t` or `B <= t`."""
    (predicate,) = goal.args
    if predicate.sort.args[0] is not REAL:
        return None
    limit = fresh("B", REAL)
    needs: list[Term] = []
    body = _prove_given(context, predicate(limit), limit, frozenset(), needs)
    if body is None or len({need.args[0] is limit for need in needs}) > 1:
        return None
    is_lower = any(need.args[0] is limit for need in needs)
    values = [need.args[is_lower] for need in needs] or [ZERO]
    best = reduce(lambda x, y: s.IF(s.LE(x, y), *((x, y) if is_lower else (y, x))), values)
    general = rules.generalise(limit, logic.discharge_all(needs, body))
    theorem = rules.specialise(general, best)
    for _ in needs:
        need = theorem.claim.args[0]
        is_same = need.args[0] is need.args[1]
        theorem = logic.detach(
            theorem, logic.at_most_itself(best) if is_same else logic.follows(need)
        )
    return rules.exhibit(predicate, best, theorem)


def _prove_given(
    context: Context, claim: Term, limit: Var, hidden: frozenset[Var], needs: list[Term]
) -> Theorem | None:
    """Prove `claim` from hypotheses `u <= limit` or `limit <= u`, which go into `needs`."""
    symbol, args = claim.symbol, claim.args
    if limit not in claim.free:
        return context.side(claim)
    if symbol is s.FORALL:
        inner, x = context.enter(args[0])
        body = _prove_given(inner, args[0](x), limit, hidden | {x}, needs)
        return body and rules.generalise(x, body)
    if symbol is s.IMPLIES and limit not in args[0].free:
        body = _prove_given(context.assume(args[0]), args[1], limit, hidden, needs)
        return body and rules.discharge(args[0], body)
    if symbol is s.AND:
        first = _prove_given(context, args[0], limit, hidden, needs)
        second = first and _prove_given(context, args[1], limit, hidden, needs)
        return first and second and logic.both(first, second)
    isolated = _isolate(algebra.slack(claim), limit) if symbol is s.LE else None
    if isolated is None or limit in isolated[1].free:
        return None
    direction = 1 - isolated[0]
    proof = bound(context, isolated[1], direction, hidden)
    if proof is None:
        return None
    value = monotone.far_side(proof, direction)
    needs.append(s.LE(value, limit) if direction == UP else s.LE(limit, value))
    return context.decide(claim, [proof, rules.assume(needs[-1])])


def natural_limits(
    context: Context, claim: Term, limit: Var, hidden: frozenset[Var] = frozenset()
) -> Iterator[Term]:
    """Values for `limit` that the facts suggest, in a claim like `forall z: Z: f(z) <= limit`."""
    symbol, args = claim.symbol, claim.args
    if limit not in claim.free:
        return
    if symbol is s.FORALL:
        inner, x = context.enter(args[0])
        yield from natural_limits(inner, args[0](x), limit, hidden | {x})
    elif symbol is s.IMPLIES and limit not in args[0].free:
        yield from natural_limits(context.assume(args[0]), args[1], limit, hidden)
    elif symbol is s.EQ and (certain := event(args[0]) or event(args[1])):
        yield from natural_limits(context, s.FORALL(certain), limit, hidden)
    elif symbol is s.AND:
        for part in args:
            yield from natural_limits(context, part, limit, hidden)
    elif symbol is s.LE and hidden and (isolated := _isolate(algebra.slack(claim), limit)):
        direction, term = 1 - isolated[0], isolated[1]
        inside = term.args[0] if term.symbol is s.ABS else term
        is_simple = limit not in term.free and len(expand(inside)) == 1
        if is_simple and (proof := bound(context, term, direction, hidden)):
            yield context.normal(monotone.far_side(proof, direction))


def bound(context: Context, term: Term, direction: int, hidden: frozenset[Var]) -> Theorem | None:
    """`term <= u` or `u <= term`, for some u without the hidden variables."""
    if hidden.isdisjoint(term.free):
        return logic.at_most_itself(term)
    home = context.home(term)
    while context is not home and context.parent:  # these variables may be bound anew
        hidden, context = hidden - {context.about}, context.parent

    def search() -> Theorem | None:
        session = home.session
        session.bounding += 1
        try:
            attempts = (
                _attempts(home, term, direction, hidden) if session.bounding < _DEEPEST else ()
            )
            found = next(filter(None, attempts), None)
        except ChoiceError:  # the bound would be a different witness at each point
            found = None
        finally:
            session.bounding -= 1
        session.failed_conditions += found is None
        return found

    return home.cached(("bound", term, direction, hidden), search)


def between(
    support: TypicalPoint, term: Term, hidden: frozenset[Var] = frozenset()
) -> tuple[list[Term], list[Theorem]] | None:
    """Numbers that are almost surely below and above a term, and the theorems that say so."""
    hidden |= {support.x}
    above = _shared_bound(support.inner, term, UP, hidden)
    below = above and _shared_bound(support.inner, term, DOWN, hidden)
    if not (above and below):
        return None
    return [monotone.far_side(below, DOWN), monotone.far_side(above, UP)], [below, above]


def _shared_bound(
    context: Context, term: Term, direction: int, hidden: frozenset[Var]
) -> Theorem | None:
    """Exchanging means asks for one bound again and again, under other names for its variables."""
    names = [part for part in subterms(term) if isinstance(part, Var) and part.serial]
    key = ("shared bound", s.lambdas(names, term), direction)
    if known := context.rewrites.settled.get(key):
        for name in names:
            known = rules.specialise(known, name)
        while known.claim.symbol is s.IMPLIES:
            known = logic.detach(known, rules.assume(known.claim.args[0]))
        is_free = hidden.isdisjoint(monotone.far_side(known, direction).free)
        if is_free and known.hypotheses <= context.hypotheses:
            return known
    if found := bound(context, term, direction, hidden):
        guards = sorted(
            (each for each in found.hypotheses if not each.free.isdisjoint(names)), key=order
        )
        with suppress(ChoiceError):
            general = logic.generalise_all(names, logic.discharge_all(guards, found))
            context.rewrites.settled[key] = general
    return found


def _of_mean(
    context: Context, mean: Term, direction: int, hidden: frozenset[Var]
) -> Theorem | None:
    """By bounds on both sides of its body, which leave no question of integrability."""
    support, f = TypicalPoint(context, *mean.args), mean.args[1]
    if "E_between" in context.lemmas and (found := between(support, f(support.x), hidden)):
        return logic.split(support.apply("E_between", [f, *found[0]], found[1]))[1 - direction]
    return None


def _attempts(
    context: Context, term: Term, direction: int, hidden: frozenset[Var]
) -> Iterator[Theorem | None]:
    context.session.spend(0.2)

    def part(inner: Context, piece: Term, way: int, more: frozenset[Var]) -> Theorem | None:
        return bound(inner, piece, way, hidden | more)

    def continued(step: Theorem | None) -> Theorem | None:
        rest = step and bound(context, monotone.far_side(step, direction), direction, hidden)
        return step and rest and monotone.onward(step, rest, direction)

    if not is_ring(term) or term.symbol in (s.TO_REAL, s.DIV):
        yield from map(continued, _from_facts(context, term, direction))
    if term.symbol is s.EXPECT and not context.rewrites.is_finite:
        yield _of_mean(context, term, direction, hidden)
    for tag in ("bound", "mono"):
        yield monotone.move(
            context, term, direction, part, lambda t: t.free.isdisjoint(hidden), tag
        )
    if term.symbol is s.POW and is_ring(term):
        base, exponent = term.args
        assert isinstance(exponent, Num)
        lower = s.POW(base, num(exponent.value - 1)) if exponent.value > 2 else base
        if exponent.value > 1:
            yield continued(_weakened(ring(term, s.MUL(base, lower)), direction))
    if is_defined(term):
        unfolded = rules.unfold(term.head, term.args)
        unfolded = logic.then(unfolded, context.normalise(logic.right(unfolded))) or unfolded
        yield continued(_weakened(unfolded, direction))
    for member in reversed(context.knowledge.members):
        x, members = member.claim.args
        if isinstance(x, Var) and x in hidden and x not in members.free and not is_ring(term):
            name = "le_sum_abs" if direction == UP else "neg_sum_abs_le"
            if name in context.lemmas:
                law = context.lemmas.instance(name, members, lam(x, term), x)
                yield continued(context.settle(law, 2))
    if not (is_ring(term) or context.rewrites.is_finite) and (normal := context.normalise(term)):
        yield continued(_weakened(normal, direction))


def _weakened(equation: Theorem, direction: int) -> Theorem:
    sides = equation.claim.args
    return logic.follows(s.LE(sides[direction], sides[1 - direction]), equation)


def _isolate(slack: Polynomial, atom: Term) -> tuple[int, Term] | None:
    """Read `slack >= 0` as a bound on the atom: its direction, and the bound."""
    parts = algebra.linear_in(slack, atom)
    scale = parts and algebra.value(parts[0])
    if not (parts and scale):
        return None
    return UP if scale < 0 else DOWN, algebra.to_term(algebra.over(parts[1], UNIT, -scale))


def _from_facts(context: Context, term: Term, direction: int) -> Iterator[Theorem | None]:
    """Bounds on an atom that a fact states outright, or inside an absolute value."""
    atom = term.args[0] if term.symbol is s.TO_REAL else term
    for fact in _facts_about(context, atom):
        claim, premises = fact.claim, [fact]
        values: list[Term] = []
        if is_comparison(claim):
            slacks = [algebra.slack(claim)]
            if claim.symbol is s.EQ:
                slacks.append(add({}, slacks[0], -1))
            if claim.args[0].symbol is s.ABS:
                (inside,) = claim.args[0].args
                slacks += [add(expand(claim.args[1]), expand(inside), sign) for sign in (1, -1)]
                premises.append(context.lemmas.instance("abs_def", inside))
            found = filter(None, (_isolate(slack, atom) for slack in slacks))
            values = [t for way, t in found if way == direction and atom not in atoms(t)]
        elif claim.symbol is s.OR:  # such as `h(x) in {-1, 1}`
            size = sum((abs(t.value) for t in subterms(claim) if isinstance(t, Num)), Fraction())
            values = [num(size if direction == UP else -size)]
        for value in values:
            yield context.decide(s.LE(*((term, value), (value, term))[direction]), premises)


def _facts_about(context: Context, atom: Term) -> Iterator[Theorem]:
    knowledge = context.knowledge
    members = triggers.Targets(member.claim for member in reversed(knowledge.members))
    for clause in knowledge.general:
        for pattern in triggers.patterns(clause):
            if pattern.symbol not in (atom.symbol, None):
                continue
            for found in clause.exact.matches(pattern, atom):
                # A Lipschitz function is bounded by comparing it with its value at 0.
                found.terms = {x: ZERO for x in clause.variables if x.sort is REAL} | found.terms
                if not clause.is_complete(found):
                    found = triggers.in_ranges(clause, members, found) or found
                if clause.is_complete(found):
                    if fact := context.settle(clause.instance(found), len(clause.premises)):
                        yield context.tidy(fact)
                        if context.normal(atom) is not atom:
                            yield fact
                    break
    yield from (fact for fact in reversed(knowledge.ground) if atom in atoms(fact.claim))
