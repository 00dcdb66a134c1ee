"""A closed-form value of m that takes a bound below a symbolic target, with a proof to check.

The summands that fall with m share the target equally. Those in `1/sqrt(m)` count as one, as do
those in `1/m`; a logarithm of m is bounded by its tangent. The lemmas are in solving.sb.
"""

from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import sympy

from symbound.bounds import minimize
from symbound.bounds.formula import Formula
from symbound.bounds.rewriting.proposed_proof import (
    Cite,
    ProofWriter,
    ProposedHave,
    write_statement,
)
from symbound.bounds.rewriting.site import Site
from symbound.bounds.rewriting.stuck import NoBoundError
from symbound.kernel import symbols as s
from symbound.kernel.terms import Num, Term, Var, num
from symbound.readers.sympy_bridge import Bridge, UnreadableError
from symbound.syntax.printer import show
from symbound.syntax.statements import Assumption
from symbound.terms import folding
from symbound.terms.shapes import ONE, ZERO

LEMMAS = "solving"


@dataclass(frozen=True)
class Sufficient:
    """Every m from `threshold` on will do, given the `conditions` too. `text` says so."""

    threshold: Term
    conditions: list[Term]
    text: str


@dataclass(frozen=True)
class _Part:
    threshold: Term
    positive: Term  # its factors must be positive for the threshold to be defined
    proof: ProposedHave  # that from the threshold on, this part is within its share


def sufficient(formula: Formula, m: Var, target: Term, site: Site) -> Sufficient:
    """Find the threshold, or raise NoBoundError. `site` assumes what the formula does."""
    bridge = Bridge()
    size = bridge.to_sympy(m)
    groups: dict[object, list[Term]] = {}
    for part in _summands(formula.term, m):
        power = _power(bridge.to_sympy(part), size) if m in part.free else 0
        groups.setdefault(part if power is None else power, []).append(part)
    fixed = groups.pop(0, [])
    room = bridge.to_sympy(target) - bridge.to_sympy(folding.total(fixed))
    try:
        parts = [
            _part(bridge, folding.total(group), m, room / len(groups)) for group in groups.values()
        ]
    except UnreadableError:
        raise NoBoundError(f"found no closed form for `{m.name}`") from None
    conditions = []
    positive = (s.LT(ZERO, t) for part in parts for t in minimize.factors(part.positive))
    for condition in (s.LT(folding.fold(folding.total(fixed)), target), *positive):
        if not site.proves(condition):
            if not condition.free or site.proves(s.NOT(condition)):
                raise NoBoundError(f"no `{m.name}` is enough unless `{show(condition)}`")
            conditions.append(condition)
            site = site.assume(condition)
    floors = [
        end[0] for c in formula.limits if (end := minimize.limit(m, c)) and end[1] and not end[2]
    ]
    floors = [t for t in floors if not isinstance(t, Num) or t.value > 1]
    threshold = reduce(s.MAX, dict.fromkeys([*(part.threshold for part in parts), *floors]))
    real = folding.real(m)
    extra = [] if site.sees(s.LT(ZERO, real)) else [s.LT(ZERO, real)]
    # The threshold is assumed last, and only where it is needed: it would clutter every step.
    claim = s.IMPLIES(s.LE(threshold, real), s.LE(formula.term, target))
    parts.sort(key=lambda part: folding.size(part.threshold))
    proof = ProposedHave(claim, haves=tuple(part.proof for part in parts))
    text = _theorem(formula, [*conditions, *extra], proof)
    return Sufficient(threshold, [*conditions, *extra], text)


def _theorem(formula: Formula, conditions: list[Term], proof: ProposedHave) -> str:
    statement = formula.statement
    stated = [replace(a, term=formula.at(a.term), label=None) for a in statement.assumptions]
    assumptions = [a for a in stated if a.term.free]
    assumptions += [Assumption(condition, statement.place) for condition in conditions]
    free = proof.claim.free.union(*(a.term.free for a in assumptions))
    variables = [x for x in statement.variables if x in free]
    variables += sorted(free.difference(variables), key=lambda x: x.name)
    head = write_statement(statement.sorts, variables, assumptions, proof.claim)
    return head + ProofWriter([x.name for x in variables]).proof(proof)


def _summands(term: Term, m: Var) -> list[Term]:
    """The summands of a term, once the factors that are free of m are multiplied out."""
    if m not in term.free:
        return [term]
    if term.symbol in (s.ADD, s.SUB):
        return [t for part in folding.summands(term) for t in _summands(part, m)]
    for k in (0, 1) if term.symbol is s.MUL else (0,) if term.symbol is s.DIV else ():
        if m not in term.args[1 - k].free and (inner := _summands(term.args[k], m))[1:]:
            return [term.head(*term.args[:k], t, *term.args[k + 1 :]) for t in inner]
    return [term]


def _power(expr: Any, size: Any) -> Any:
    """The p for which it is a constant over `size^p`."""
    base, exponent = sympy.factor_terms(expr).as_independent(size, as_Add=False)[1].as_base_exp()
    return -exponent if base == size and exponent.is_Rational and exponent < 0 else None


def _part(bridge: Bridge, given: Term, m: Var, share: Any) -> _Part:
    """The threshold from which `given <= share`, by the lemma that fits its shape."""
    size, real = bridge.to_sympy(m), folding.real(m)
    expr = _without_offsets(bridge.to_sympy(given), size)
    term = given if expr == bridge.to_sympy(given) else bridge.to_term(expr)
    t = bridge.to_term(share)

    def by(lemma: str, threshold: Term, first: list[Term], **values: Term) -> ProposedHave:
        cite = Cite(lemma, (("x", term), ("t", t), ("m", real), *values.items()))
        claim = s.IMPLIES(s.LE(threshold, real), s.LE(given, t))
        first = first if term is given else [s.LE(given, term), *first]
        return ProposedHave(claim, haves=tuple(map(ProposedHave, first)), reasons=(cite,))

    if power := _power(expr, size):
        each = (sympy.factor_terms(e * size**power) for e in sympy.Add.make_args(expr))
        scaled = sympy.factor_terms(sum(each))
        a, p = bridge.to_term(scaled), bridge.to_term(power)
        if power in (1, sympy.S.Half):
            threshold = bridge.to_term((scaled / share) ** (1 / power))
            lemma, weight = (
                ("ratio_suffices", real) if power == 1 else ("root_suffices", s.SQRT(real))
            )
            first = [s.LE(s.MUL(term, weight), a)]
            return _Part(threshold, ONE, by(lemma, threshold, first, a=a))
        threshold = s.POW(s.DIV(a, t), bridge.to_term(1 / power))
        first = [s.LE(s.MUL(term, s.POW(real, p)), a)]
        return _Part(threshold, a, by("power_suffices", threshold, first, a=a, p=p))
    scale, decay = sympy.powsimp(expr).as_independent(size, as_Add=False)
    if decay.func is sympy.exp and not (speed := sympy.cancel(-decay.args[0] / size)).has(size):
        a, b = bridge.to_term(scale), bridge.to_term(speed)
        threshold = bridge.to_term(sympy.log(scale / share, evaluate=False) / speed)
        first = [s.LT(ZERO, b), s.EQ(threshold, s.DIV(s.LN(s.DIV(a, t)), b))]
        return _Part(threshold, s.MUL(a, b), by("exp_suffices", threshold, first, a=a, b=b))
    if (found := _logarithmic(sympy.factor_terms(expr**2), size)) and found[0].is_nonpositive:
        slope, factor = -found[0], sympy.exp(sympy.expand(found[2] / -found[0])) / found[1]
        p, k = bridge.to_term(slope), bridge.to_term(factor)
        threshold = bridge.to_term(factor * sympy.exp(-(share**2) / slope))
        exact = s.MUL(k, s.EXP(s.NEG(s.DIV(s.POW(t, num(2)), p))))
        bounded = s.LE(s.POW(term, num(2)), s.MUL(p, s.LN(s.DIV(k, real))))
        first = [s.LT(ZERO, p), s.EQ(threshold, exact), bounded]
        proof = by("confidence_suffices", threshold, first, p=p, k=k)
        return _Part(threshold, s.MUL(p, k), proof)
    for degree, lemma in ((2, "log_root_suffices"), (1, "log_ratio_suffices")):
        if found := _logarithmic(sympy.factor_terms(expr**degree * size / share**degree), size):
            a, b, c = map(bridge.to_term, found)
            k = bridge.to_term(2 * found[0] * found[1] / sympy.E)
            rest = [bridge.to_term(2 * found[2])] if found[2] != 0 else []
            threshold = folding.total([s.MUL(bridge.to_term(2 * found[0]), s.LN(k)), *rest])
            x, scale = (s.POW(u, num(2)) if degree == 2 else u for u in (term, t))
            bounded = s.LE(s.MUL(x, real), s.MUL(scale, s.ADD(s.MUL(a, s.LN(s.MUL(b, real))), c)))
            tangent = s.EQ(k, s.DIV(s.MUL(s.MUL(num(2), a), b), s.EXP(ONE)))
            first = [s.LT(ZERO, a), s.LT(ZERO, b), tangent, bounded]
            proof = by(lemma, threshold, first, a=a, b=b, c=c, k=k)
            return _Part(threshold, s.MUL(a, b), proof)
    raise NoBoundError(
        f"found no closed form for `{m.name}`, because of `{show(term)}`; set the other constants "
        "and give a number as the target"
    )


def _without_offsets(expr: Any, size: Any) -> Any:
    """Something no smaller, one hopes: `ln(m + 1)` gives `ln(2*m)`, and `1/(m + 1)` gives `1/m`."""

    def is_offset(inner: Any) -> bool:
        offset, rest = inner.as_coeff_Add()
        return bool(offset > 0 and rest != 0 and (rest / size).is_Rational)

    expr = expr.replace(
        lambda e: e.func is sympy.log and is_offset(e.args[0]),
        lambda e: sympy.log(e.args[0].subs(size, 1) * size),
    )
    return expr.replace(
        lambda e: e.is_Pow and e.exp.is_negative and is_offset(e.base),
        lambda e: e.base.as_coeff_Add()[1] ** e.exp,
    )


def _logarithmic(expr: Any, size: Any) -> tuple[Any, Any, Any] | None:
    """The a, b and c with `expr = a * ln(b * size) + c`."""
    logarithms = sorted((t for t in expr.atoms(sympy.log) if t.has(size)), key=str)
    scale, lone = None, sympy.Dummy()
    for logarithm in logarithms:
        factor, rest = logarithm.args[0].as_independent(size, as_Add=False)
        base, exponent = rest.as_base_exp()
        if base != size or not exponent.is_Rational:
            return None
        scale = scale or (factor if exponent == 1 else sympy.S.One)
        expr = expr.subs(logarithm, exponent * lone + sympy.log(factor / scale**exponent))
    slope = sympy.factor_terms(sympy.diff(expr, lone))
    if scale is None or expr.has(size) or slope.has(lone):
        return None
    return slope, scale, sympy.factor_terms(expr.subs(lone, 0))
