"""Formulas about what happens far out, decided by running them on an expansion."""

from collections.abc import Sequence
from functools import partial
from itertools import product

from flint import arb, fmpq

from symbound.kernel import symbols as s
from symbound.kernel.sorts import REAL
from symbound.kernel.terms import Term, Var, num, substitute
from symbound.models.evaluation import costs, loops
from symbound.models.evaluation.environment import Code, Environment, Frame, Scope
from symbound.models.evaluation.inspection import ranging, recognition
from symbound.models.evaluation.quantifiers import FAR_STARTS, by_expansion, each
from symbound.models.evaluation.values import NUMBERS
from symbound.numeric import rigorous
from symbound.numeric.rigorous import Number, fraction, less
from symbound.numeric.truth import FALSE, LIKELY, TRUE, UNKNOWN, Value, both, either, single
from symbound.terms.functions import FUNCTIONS
from symbound.terms.shapes import is_call, opened

_FAR_POINTS, _MOST_ENDS = (60, 61), 5
_SMALL, _SLIVER, _TINY = fmpq(1, 1000), fmpq(1, 10**9), fmpq(1, 10**15)
_FARTHEST = (arb(2) ** 2**50,)  # where even a tiny exponent outweighs a logarithm


def _far_out(
    context: Environment, n: Var, body: Term, scope: Scope, starts: Sequence[Number] = FAR_STARTS
) -> Code:
    code = context.compile(body, (*scope, n))
    return lambda frame: by_expansion(context, n.sort, lambda x: code((*frame, x)), starts)


def _slowly(n: Var) -> Term:
    return s.DIV(num(1), s.LN(n if n.sort is REAL else s.TO_REAL(n)))


def _eventually(context: Environment, n: Var, body: Term, scope: Scope, plain: Code) -> Code:
    far_out, code = _far_out(context, n, body, scope), context.compile(body, (*scope, n))

    def run(frame: Frame) -> Value:
        if (found := far_out(frame)) is not UNKNOWN:
            return found
        if not context.searching and plain(frame) is TRUE:
            return TRUE
        context.obstacle = "cannot tell what holds in the limit"
        points = each(context, _FAR_POINTS, lambda x: code((*frame, x)))
        return LIKELY if single(points) >= LIKELY else UNKNOWN

    return run


def _vanishing(context: Environment, n: Var, size: Term, scope: Scope, plain: Code) -> Code:
    """What ends up below 1 / ln(n) ends up below every positive number."""
    code, slowly = (context.compile(t, (*scope, n)) for t in (size, _slowly(n)))

    def run(frame: Frame) -> Value:
        known = TRUE

        def at(x: Number) -> Value:
            nonlocal known
            found = code((*frame, x))
            if less(found, slowly((*frame, x)), False) is TRUE:
                return TRUE
            if less(found, _TINY, False) is FALSE:
                return FALSE
            if (is_small := less(found, _SMALL, False)) is TRUE:
                known = LIKELY
            return is_small

        found = by_expansion(context, n.sort, at)
        return plain(frame) if found is UNKNOWN else both(found, known)

    return run


def _of_order(context: Environment, shape: recognition.Order, scope: Scope, plain: Code) -> Code:
    """What ends up below n^(p + 1/sqrt(ln n)) ends up below every power of n higher than p."""
    bodies = (
        substitute(shape.body, {shape.q: s.ADD(shape.least, room)})
        for room in (s.SQRT(_slowly(shape.n)), num(fraction(_SLIVER)))
    )
    holds, holds_with_room = (_far_out(context, shape.n, b, scope, _FARTHEST) for b in bodies)

    def run(frame: Frame) -> Value:
        if holds(frame) is TRUE:
            return TRUE
        found = holds_with_room(frame)
        return plain(frame) if found is UNKNOWN else both(found, LIKELY)

    return run


def _convergent(context: Environment, n: Var, t: Term, scope: Scope, plain: Code) -> Code:
    """The terms of a sequence that has a limit come near each other."""
    later = s.ADD(s.MUL(num(2, n.sort), n), num(1, n.sort))
    gap = s.ABS(s.SUB(t, substitute(t, {n: later})))
    is_steady = _far_out(context, n, s.LE(gap, num(fraction(_SMALL))), scope)

    def run(frame: Frame) -> Value:
        if (found := is_steady(frame)) is not TRUE:
            return found
        return LIKELY if context.searching else either(LIKELY, plain(frame))

    return run


def _outgrown(context: Environment, term: Term, scope: Scope, plain: Code) -> Code:
    """No constants will do, if far along a path it fails for all that are below sqrt(ln(t)).

    A path leads to infinity, or to a point, as `a + 1/t` does.
    """
    constants, n, body = recognition.bounding(term, len(scope)) or ((), None, None)
    assert n is not None and body is not None
    others: Scope = ()  # these stay where the path ends
    while is_call(body, s.FORALL) and body.args[0].sort.args[0] is REAL:
        y, body = opened(body.args[0], len((*scope, *constants, n, *others)))
        others += (y,)
    code = context.compile(body, (*scope, *constants, n, *others))

    def at(frame: Frame, end: Number | None, side: int, t: Number) -> Value:
        reach = rigorous.apply(FUNCTIONS[s.SQRT], rigorous.apply(FUNCTIONS[s.LN], t))
        x = t * side if end is None else t.inverse() * side + end
        return code((*frame, *(reach * arb(0, 1) for _ in constants), x, *[end or 0] * len(others)))

    def run(frame: Frame) -> Value:
        ends = dict.fromkeys([None, 0, *context.own_values(REAL)] if n.sort is REAL else [None])
        is_brief = context.searching and not context.in_claim
        paths = [(None, 1)] if is_brief else product([*ends][:_MOST_ENDS], (1, -1))
        found = (by_expansion(context, n.sort, partial(at, frame, *p), _FARTHEST) for p in paths)
        return FALSE if any(one is FALSE for one in found) else plain(frame)

    return run


def _also_far_out(context: Environment, term: Term, scope: Scope, plain: Code) -> Code:
    """Beside a limit, a bound that holds only at the sampled numbers would mislead a search."""
    shape = ranging.quantified(term, len(scope))
    claim, x = shape.body, shape.variable
    while is_call(claim, s.IMPLIES):
        claim = claim.args[1]
    is_plain = shape.within is None and x.sort in NUMBERS and costs.sampled_depth(term) == 1
    if not (shape.universal and is_plain) or (
        is_call(claim, s.EQ) and recognition.ends_a_range(shape)
    ):
        return plain
    code = context.compile(shape.body, (*scope, x))

    def run(frame: Frame) -> Value:
        found = plain(frame)
        if found is LIKELY and context.searching and context.is_about_limits:
            is_alone = context.partition is None and not context.sampling
            starts = FAR_STARTS[:1] if is_alone else ()
            if by_expansion(context, x.sort, lambda y: code((*frame, y)), starts) is FALSE:
                return FALSE
        return found

    return run


def compile_limit(context: Environment, term: Term, scope: Scope) -> Code:
    """Code for a quantifier, with whichever of these rules fits it."""
    term = recognition.start_last(term) or term
    plain, depth = loops.RULES[s.FORALL](context, term, scope), len(scope)
    if late := recognition.eventual(term, depth):
        return _eventually(context, *late, scope, plain)
    if small := recognition.vanishing(term, depth):
        return _vanishing(context, *small, scope, plain)
    if shape := recognition.order(term, depth):
        return _of_order(context, shape, scope, plain)
    if sequence := recognition.convergent(term, depth):
        return _convergent(context, *sequence, scope, plain)
    rule = _outgrown if recognition.bounding(term, depth) else _also_far_out
    return rule(context, term, scope, plain)
