"""Differentiating a term, by the lemmas tagged `[deriv]`.

Such a lemma concludes `has_deriv(fun t => F(f(t), g(t)), x, ...)` from the derivatives of f and g.
Its other assumptions, such as `f(x) > 0`, stay in the theorem as hypotheses.
"""

from functools import cache

from symbound.kernel import rules
from symbound.kernel import symbols as s
from symbound.kernel.arithmetic import Method
from symbound.kernel.polynomials import natural_exponent, ring
from symbound.kernel.rules import Theorem
from symbound.kernel.sorts import REAL
from symbound.kernel.terms import Term, Var, fresh, lam, num
from symbound.tactics import logic
from symbound.tactics.clauses import Clause
from symbound.tactics.context import Context
from symbound.tactics.lemmas import Lemmas, MissingLemmaError
from symbound.tactics.matching import Match
from symbound.tactics.reals.region import satisfied


def differentiate(lemmas: Lemmas, term: Term, x: Var) -> Theorem:
    """`has_deriv(fun x => term, x, slope)`. Raises MissingLemmaError at a function with no rule."""

    @cache
    def visit(part: Term) -> Theorem:
        if x not in part.free:
            return lemmas.instance("deriv_const", part, x)
        if part is x:
            return lemmas.instance("deriv_id", x)
        if part.symbol is s.POW and (n := natural_exponent(part)) is not None:
            product = _unrolled(part.args[0], n)
            same = rules.abstraction(x, ring(product, part))
            inner = visit(product)
            return rules.convert(
                rules.congruence(s.HAS_DERIV(), [same, *inner.claim.args[1:]]), inner
            )
        for clause in lemmas.tagged("deriv", s.HAS_DERIV):
            if functions := _inner_functions(clause, part):
                known = dict(zip(functions, map(visit, part.args), strict=True))
                return _apply(clause, known, x)
        raise MissingLemmaError(f"the derivative of {part.symbol}")

    return visit(term)


def slope(derivative: Theorem) -> Term:
    return derivative.claim.args[2]


def _unrolled(base: Term, n: int) -> Term:
    if n < 2:
        return base if n else num(1)
    return s.MUL(s.POW(base, num(n // 2)), s.POW(base, num(n - n // 2)))


_POINT = fresh("t", REAL)


def _inner_functions(clause: Clause, term: Term) -> list[Term]:
    """The f and g of the clause, if it is about the head of `term`."""
    if clause.conclusion.symbol is not s.HAS_DERIV:
        return []
    body = clause.conclusion.args[0](_POINT)
    functions = [lam(_POINT, arg) for arg in body.args]
    fits = body.head is term.head and all(f in clause.variables for f in functions)
    return functions if fits else []


def _apply(clause: Clause, known: dict[Term, Theorem], x: Var) -> Theorem:
    values: dict[Term, Term] = {clause.conclusion.args[1]: x}
    for premise in clause.premises:
        if premise.symbol is s.HAS_DERIV and premise.args[0] in known:
            values.update(zip(premise.args, known[premise.args[0]].claim.args, strict=True))
    theorem = clause.instance(Match({v: values[v] for v in clause.variables if v in values}))
    proofs = {proof.claim: proof for proof in known.values()}
    return satisfied(theorem, len(clause.premises), lambda p: proofs.get(p) or rules.assume(p))


def has_derivative(context: Context, goal: Term) -> Theorem | None:
    """Prove a goal `has_deriv(f, x, p)`."""
    function, point, claimed = goal.args
    x = fresh("x", REAL)
    general = differentiate(context.lemmas, function(x), x)
    conditions = list(general.hypotheses)
    theorem = rules.instantiate(logic.discharge_all(conditions, general), {x: point})
    proofs = []
    for _ in conditions:
        if (proof := context.side(theorem.claim.args[0])) is None:
            return None
        proofs.append(proof)
        theorem = logic.detach(theorem, proof)
    wanted = s.EQ(slope(theorem), claimed)
    same = context.decide(wanted, proofs, Method.NONLINEAR) or context.side(wanted)
    return same and rules.convert(rules.congruence(s.HAS_DERIV(function, point), [same]), theorem)
