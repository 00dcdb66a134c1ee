"""That a function is convex is decided at midpoints, which is far easier for Z3 and for sampling.

It is the same claim for any function that a formula gives, as that is measurable (Sierpiński).
"""

from fractions import Fraction

from symbound.kernel import symbols as s
from symbound.kernel.sorts import REAL, VEC
from symbound.kernel.terms import Term, Var, num, substitute
from symbound.models.evaluation.environment import Code, Environment, Scope
from symbound.models.evaluation.inspection.ranging import quantified
from symbound.terms.constructors import pointwise
from symbound.terms.shapes import conjuncts, is_call


def compile_convex(context: Environment, term: Term, scope: Scope) -> Code | None:
    """Code for a formula that says so of all the mixtures of two points, if this is one."""
    shapes = []
    for level in range(len(scope), len(scope) + 3):
        if not is_call(term, s.FORALL):
            return None
        shapes.append(quantified(term, level))
        term = shapes[-1].body
    (x, y, t), region = (shape.variable for shape in shapes), shapes[0].within
    is_share = t.sort is REAL and shapes[2].within is None and is_call(term, s.IMPLIES)
    if not (is_share and x.sort is y.sort and x.sort in (REAL, VEC) and shapes[1].within is region):
        return None
    (premise, body), rest = term.args, s.SUB(num(1), t)
    *others, bound = conjuncts(body)
    f = bound.args[0].head if is_call(bound, s.LE) else None
    if not (isinstance(f, Var) and f.sort.args == (x.sort, REAL)):
        return None
    mixture = pointwise(s.ADD, pointwise(s.MUL, t, x), pointwise(s.MUL, rest, y))
    if (
        premise is not s.AND(s.LE(num(0), t), s.LE(t, num(1)))
        or bound is not s.LE(f(mixture), s.ADD(s.MUL(t, f(x)), s.MUL(rest, f(y))))
        or others != ([] if region is None else [s.IN(mixture, region)])
    ):
        return None

    def of_pairs(formula: Term) -> Term:
        for z in (y, x):
            formula = s.forall([z], s.IMPLIES(s.IN(z, region), formula) if region else formula)
        return formula

    # That a set holds all its midpoints does not make it convex, except as far as a search can see.
    half = {t: num(Fraction(1, 2))}
    segments = [of_pairs(s.forall([t], s.IMPLIES(premise, inside))) for inside in others]
    surely = context.compile(s.conjunction([*segments, of_pairs(substitute(bound, half))]), scope)
    likely = context.compile(of_pairs(substitute(body, half)), scope)
    return lambda frame: likely(frame) if context.searching else surely(frame)
