"""A mean over many normal draws that sees them through one statistic, as a single integral.

A sum of linear terms is normal, the root of a sum of centred squares has the chi distribution,
and the largest of n draws has the density n F^(n-1) f.
"""

from collections.abc import Callable

from flint import arb, fmpq

from symbound.kernel import symbols as s
from symbound.kernel.sorts import INT, REAL
from symbound.kernel.terms import Term, Var, fresh, num, substitute, subterms
from symbound.models.evaluation.environment import Code, Environment, Frame, Scope
from symbound.models.evaluation.values import Standard, Variates
from symbound.numeric.integration.quadrature import Holomorphic
from symbound.numeric.rigorous import Lifted, Number, apply, equals, power, whole
from symbound.numeric.truth import TRUE, Unknown
from symbound.terms.folding import rebuilt
from symbound.terms.functions import FUNCTIONS
from symbound.terms.patterns import extremum_parts
from symbound.terms.shapes import is_call, is_defined, opened, replace, unfolded

_OTHER = 3  # stands for any higher degree, and for what is no polynomial


def _degree(term: Term, x: Var) -> int:
    if x not in term.free or term is x:
        return int(term is x)
    parts = [_degree(arg, x) for arg in term.args]
    if term.symbol in (s.ADD, s.SUB, s.NEG) or (term.symbol is s.DIV and not parts[1]):
        return max(parts)
    is_square = term.symbol is s.POW and term.args[1] in (num(2), num(2, INT))
    return sum(parts) if term.symbol is s.MUL else 2 * parts[0] if is_square else _OTHER


def _spelt_out(term: Term, sample: Var) -> Term:
    return rebuilt(
        term, lambda t: _spelt_out(unfolded(t), sample) if is_defined(t) and sample in t.free else t
    )


def _below(z: Number) -> Number:
    """The chance that a standard normal draw is at most z."""
    if type(z) is Holomorphic:
        return Holomorphic((z.ball / -arb(2).sqrt()).erfc() / 2, z.variable)
    if isinstance(z, Lifted):
        return arb(0.5, 0.5)
    return (arb(z) / -arb(2).sqrt()).erfc() / 2


def compile_statistic(context: Environment, term: Term, scope: Scope) -> Code | None:
    """Code for an integrand in one variable and the kind of that, if the mean has such a form."""
    source, i, x = term.args[0], fresh("i", INT), fresh("x", REAL)
    if not (is_call(source, s.INDEP) and is_call(source.args[1], s.SEQUENCE)):
        return None
    n, factor = source.args[0], source.args[1].args[0](i)
    if not is_call(factor, s.NORMAL):
        return None
    sample, body = opened(term.args[1], len(scope))
    body, indices, y = _spelt_out(body, sample), s.INTERVAL(num(1, INT), n), fresh("y", REAL)
    for found in subterms(body):
        is_binder = not found.loose and found.sort is REAL and found.symbol in (s.SUM, s.SUP)
        if not is_binder or (extremum_parts(found) or (None, found.args[0]))[1] is not indices:
            continue
        each, is_sum = replace(found.args[1](i), s.INDEX(sample, i), x), found.symbol is s.SUM
        is_folded = not is_sum and is_call(each, s.ABS)
        each = each.args[0] if is_folded else each
        degree, is_alike = _degree(each, x), i not in each.free | factor.free
        fits = {1: is_sum or is_alike, 2: is_sum and is_alike}.get(degree)
        if fits and sample not in (rest := replace(body, found, y)).free | each.free:
            break
    else:
        return None
    (mu, v), code = factor.args, context.compile(rest, (*scope, y))
    at = [substitute(each, {x: s.ADD(mu, num(step))}) for step in (0, 1, -1)]
    length, codes = context.compile(n, scope), [context.compile(t, (*scope, i)) for t in (v, *at)]

    def run(frame: Frame) -> tuple[Callable[[Variates], Number], Standard]:
        count = whole(length(frame))
        context.spend(count)
        rows = [[read((*frame, k)) for read in codes] for k in range(1, count + 1)]
        if not rows or any(isinstance(number, Lifted) for row in rows for number in row):
            raise Unknown("a sample is empty, or varies with another draw")
        variance, centre, right, left = rows[0]
        if (degree == 2 or is_folded) and equals(right, -left if is_folded else left) is not TRUE:
            raise Unknown("its terms are not centred")
        summed = rows if is_sum else rows[:1]
        middle = sum(row[1] for row in summed)
        spread = apply(FUNCTIONS[s.SQRT], sum(w * (b - a) * (b - a) for w, a, b, _ in summed))
        kind = Standard.HALF_LINE if degree == 2 else Standard.NORMAL
        scale = 1 / (arb(2) ** (arb(count) / 2 - 1) * (arb(count) / 2).gamma())

        def integrand(variates: Variates) -> Number:
            z = variates(kind)
            if degree == 2:
                density = power(z, count - 1) * apply(FUNCTIONS[s.EXP], z * z * fmpq(-1, 2)) * scale
                return density * code((*frame, middle + variance * (right - centre) * z * z))
            z = abs(z) if is_folded else z
            value = code((*frame, middle + spread * z))
            if is_sum:
                return value
            return count * power(2 * _below(z) - 1 if is_folded else _below(z), count - 1) * value

        return integrand, kind

    return run
