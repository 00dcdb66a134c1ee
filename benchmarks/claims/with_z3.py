"""Z3 on a claim, with the facts about exp, ln and powers that a careful user would add.

A model counts only if the claim really fails there. Z3 is also asked for a point outside each
domain, but is not made to prove that there is none.
"""

import time
from fractions import Fraction
from itertools import combinations

import z3

from symbound.kernel import symbols as s
from symbound.kernel.sorts import INT
from symbound.kernel.terms import Num, Term, num
from symbound.models.evaluation.evaluate import Evaluator
from symbound.models.scalar import failure_modes
from symbound.models.scalar.witness import Judge
from symbound.models.scalar.z3_points import Encoding
from symbound.numeric.rigorous import fraction
from symbound.numeric.truth import Undefined, Unknown
from symbound.syntax.statements import Statement


class WithFacts(Encoding):
    def __init__(self) -> None:
        super().__init__(z3)
        self.graph = [(z3.RealVal(0, self.context), z3.RealVal(1, self.context))]  # (x, exp x)

    def translate(self, term: Term):
        symbol, args = term.symbol, term.args
        if symbol is s.POW and not (isinstance(args[1], Num) and args[1].value.denominator == 1):
            return self.power(term)
        if symbol in (s.COSH, s.SINH):
            join = s.ADD if symbol is s.COSH else s.SUB
            return self.encode(s.DIV(join(s.EXP(args[0]), s.EXP(s.NEG(args[0]))), num(2)))
        if symbol is s.TANH:
            return self.encode(s.DIV(s.SINH(*args), s.COSH(*args)))
        if symbol not in (s.EXP, s.LN, s.PI, s.FACTORIAL, s.BINOMIAL):
            return super().translate(term)
        atom = z3.FreshReal(ctx=self.context)
        if not term.free:
            self.enclose(atom, term)
        if symbol is s.EXP:
            self.on_graph(self.encode(args[0]), atom, True)
        elif symbol is s.LN:
            self.on_graph(atom, inner := self.encode(args[0]), inner > 0)
            self.split_logarithm(atom, args[0])
        elif symbol is not s.PI:
            self.facts.append(atom >= int(symbol is s.FACTORIAL))
        return atom

    def power(self, term: Term):
        base, exponent = term.args
        atom, x, y = z3.FreshReal(ctx=self.context), self.encode(base), self.encode(exponent)
        self.facts.append(
            z3.Implies(x > 0, atom == self.encode(s.EXP(s.MUL(exponent, s.LN(base)))))
        )
        self.facts.append(z3.Implies(z3.And(x == 0, y > 0), atom == 0))
        self.facts.append(z3.Implies(y == 0, atom == 1))
        return atom

    def enclose(self, atom, term: Term) -> None:
        try:
            middle = Fraction(round(fraction(Evaluator().value(term)) * 10**12), 10**12)
        except (Undefined, Unknown):
            return
        margin = Fraction(1, 10**12) * max(1, abs(middle))
        low, high = (z3.RealVal(str(middle + d), self.context) for d in (-margin, margin))
        self.facts += [low < atom, atom < high]

    def on_graph(self, x, y, condition) -> None:
        """y = exp(x): its sign, two tangents, and its order with each other such pair."""
        facts = [y > 0, y >= 1 + x, y * (1 - x) <= 1]
        for other_x, other_y in self.graph:
            order = z3.And((x < other_x) == (y < other_y), (x == other_x) == (y == other_y))
            inverse = z3.Implies(x == -other_x, y * other_y == 1)
            facts.append(z3.Implies(other_y > 0, z3.And(order, inverse)))
        for (x1, y1), (x2, y2) in combinations(self.graph[1:5], 2):
            facts.append(z3.Implies(z3.And(y1 > 0, y2 > 0, x == x1 + x2), y == y1 * y2))
        self.facts.append(z3.Implies(condition, z3.And(facts)))
        self.graph.append((x, y))

    def split_logarithm(self, atom, inner: Term) -> None:
        if inner.symbol in (s.MUL, s.DIV):
            positive = z3.And([self.encode(part) > 0 for part in inner.args])
            first, second = (self.encode(s.LN(part)) for part in inner.args)
            whole = first + second if inner.symbol is s.MUL else first - second
        elif inner.symbol in (s.POW, s.SQRT):
            positive = self.encode(inner.args[0]) > 0
            exponent = inner.args[1] if inner.symbol is s.POW else num(Fraction(1, 2))
            whole = self.encode(s.MUL(exponent, s.LN(inner.args[0])))
        else:
            return
        self.facts.append(z3.Implies(positive, atom == whole))


def decide(statement: Statement, seconds: float) -> str:
    deadline, judge = time.monotonic() + seconds, Judge(statement)
    holes = list(failure_modes.holes(statement))
    for goal in [*holes, failure_modes.refutation(statement)]:
        # With integers relaxed Z3 may use its complete procedure, so that is tried first.
        for relaxed in (True, False):
            left = deadline - time.monotonic()
            share = 0.1 / len(holes) if goal.is_hole else 0.5 if relaxed else 1
            answer, values = _solve(goal, statement, relaxed, share * left)
            if answer == z3.unsat and not goal.is_hole:
                return "proved"
            if values is not None and (found := judge.confirm(values)):
                return "undefined" if found.hole else "refuted"
            if answer == z3.unsat:
                break
    return "unknown"


def _solve(goal: failure_modes.FailureMode, statement: Statement, relaxed: bool, seconds: float):
    encoding = WithFacts()
    integers = [x for x in statement.variables if x.sort is INT]
    if relaxed:
        encoding.known.update((x, z3.FreshReal(ctx=encoding.context)) for x in integers)
    solver = z3.Solver(ctx=encoding.context)
    solver.set(timeout=max(1, int(1000 * seconds)))
    solver.add([encoding.encode(t) for t in (*goal.constraints, goal.target)] + encoding.facts)
    answer = solver.check()
    values = encoding.values(solver.model(), statement.variables) if answer == z3.sat else None
    return answer, None if values and any(values[x].denominator > 1 for x in integers) else values
