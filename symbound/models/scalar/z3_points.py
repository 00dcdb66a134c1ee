"""Z3's models of an algebraic goal. They are proposals: Z3 lets x/0 be anything, for one."""

from fractions import Fraction
from functools import reduce
from operator import add, eq, le, lt, mul, neg, sub, truediv
from typing import Any

from symbound.kernel import symbols as s
from symbound.kernel.sorts import INT
from symbound.kernel.terms import Num, Symbol, Term, Var, subterms
from symbound.models.scalar.failure_modes import FailureMode
from symbound.models.scalar.witness import Values
from symbound.numeric.quick import is_plain
from symbound.terms.functions import FUNCTIONS

_OPERATORS: dict[Symbol | None, Any] = {
    s.ADD: add,
    s.SUB: sub,
    s.MUL: mul,
    s.NEG: neg,
    s.DIV: truediv,
    s.EQ: eq,
    s.LE: le,
    s.LT: lt,
    s.TO_REAL: lambda x: x,
}
_TRANSCENDENTAL = {s.PI, *(symbol for symbol, f in FUNCTIONS.items() if not f.is_algebraic)}
_MOST_DEGREE = 16
_LONGEST_NUMERAL = 4000  # bits
_EFFORT = 300_000


def is_algebraic(goal: FailureMode) -> bool:
    """Whether Z3 can be given the goal exactly, and it is of modest degree."""
    degree = 1
    for formula in (*goal.constraints, goal.target):
        for term in subterms(formula):
            if isinstance(term, Num):
                size = max(abs(term.value.numerator), term.value.denominator)
                if size.bit_length() > _LONGEST_NUMERAL:
                    return False
            elif not term.sort.is_function:
                if not is_plain(term) or term.symbol in _TRANSCENDENTAL:
                    return False
                if term.symbol is s.POW:
                    base, exponent = term.args
                    if not isinstance(exponent, Num) or exponent.value.denominator > 1:
                        return False
                    if any(t.symbol is s.POW for t in subterms(base)):
                        degree *= max(1, abs(exponent.value.numerator))
                    if degree * abs(exponent.value) > _MOST_DEGREE:
                        return False
    return True


def propose(goal: FailureMode, variables: tuple[Var, ...], seconds: float) -> Values | None:
    import z3

    problem = Encoding(z3)
    solver = z3.Solver(ctx=problem.context)
    solver.set(timeout=max(1, int(1000 * seconds)), rlimit=_EFFORT)
    try:
        solver.add([problem.encode(t) for t in (*goal.constraints, goal.target)] + problem.facts)
        return problem.values(solver.model(), variables) if solver.check() == z3.sat else None
    except (z3.Z3Exception, ValueError):
        return None


class Encoding:
    """Terms as Z3 expressions, which mean what they should wherever `facts` hold."""

    def __init__(self, z3: Any) -> None:
        self.z3, self.context = z3, z3.Context()
        self.facts: list[Any] = []
        self.known: dict[Term, Any] = {}

    def encode(self, term: Term) -> Any:
        if term not in self.known:
            self.known[term] = self.translate(term)
        return self.known[term]

    def values(self, model: Any, variables: tuple[Var, ...]) -> Values:
        """An irrational value is rounded."""
        found = {x: model.eval(self.encode(x), model_completion=True) for x in variables}
        is_irrational = self.z3.is_algebraic_value
        rounded = {x: v.approx(30) if is_irrational(v) else v for x, v in found.items()}
        return {x: Fraction(v.as_string()) for x, v in rounded.items()}

    def translate(self, term: Term) -> Any:
        z3, context, symbol = self.z3, self.context, term.symbol
        if isinstance(term, Num):
            return z3.RealVal(str(term.value), context)
        if isinstance(term, Var):
            whole = term.sort is INT
            return z3.ToReal(z3.FreshInt(ctx=context)) if whole else z3.FreshReal(ctx=context)
        if symbol is s.TRUE or symbol is s.FALSE:
            return z3.BoolVal(symbol is s.TRUE, context)
        args = [self.encode(arg) for arg in term.args]
        a, b, one = args[0], args[-1], z3.RealVal(1, context)
        if symbol in _OPERATORS:
            return _OPERATORS[symbol](*args)
        if symbol is s.SQRT:
            root = z3.FreshReal(ctx=context)
            self.facts.append(z3.Implies(a >= 0, z3.And(root >= 0, root * root == a)))
            return root
        if isinstance(exponent := term.args[-1], Num) and symbol is s.POW:
            power = reduce(mul, [a] * abs(int(exponent.value)), one)
            return power if exponent.value >= 0 else 1 / power
        rest: dict[Symbol | None, Any] = {
            s.AND: z3.And,
            s.OR: z3.Or,
            s.IMPLIES: z3.Implies,
            s.NOT: z3.Not,
            s.IF: z3.If,
            s.IND: lambda _: z3.If(a, one, 0 * one),
            s.ABS: lambda _: z3.If(a >= 0, a, -a),
            s.MIN: lambda *_: z3.If(a <= b, a, b),
            s.MAX: lambda *_: z3.If(a <= b, b, a),
            s.FLOOR: lambda _: z3.ToReal(z3.ToInt(a)),
            s.CEIL: lambda _: -z3.ToReal(z3.ToInt(-a)),
        }
        return rest[symbol](*args)
