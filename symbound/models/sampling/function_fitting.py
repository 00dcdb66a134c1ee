"""Meeting what is assumed of a function of a number: its formula, its limit, or its growth.

No finite number of changes to its values would do that.
"""

from contextlib import suppress
from fractions import Fraction

from flint import arb

from symbound.kernel import symbols as s
from symbound.kernel.sorts import INT, REAL, Sort
from symbound.kernel.terms import Term, Var, lam, num, substitute, var
from symbound.models.evaluation.inspection import ranging, recognition
from symbound.models.evaluation.quantifiers import FAR_STARTS
from symbound.models.evaluation.values import (
    NUMBERS,
    Closure,
    mapped,
)
from symbound.models.sampling.writable import SlotFinder
from symbound.numeric.asymptotics import Expansion, Onwards
from symbound.numeric.rigorous import Lifted, Number, approximate, fraction, rational
from symbound.numeric.truth import Unvectorised, Value, attempt
from symbound.terms.shapes import conjuncts, is_call, opened

_FAR = 10**300  # where a logarithm is so large that a quotient of two shows an exponent
_PARTIAL = (s.DIV, s.LN, s.SQRT, s.POW, s.INTEGRAL)  # such a formula needs its premise
_SIMPLE_LIMIT, _SIMPLE_EXPONENT = 1000, 12  # their largest denominators


def _same(_: Sort, value: Value) -> Value:
    return value


def _simple(x: Number, denominator: int) -> Number:
    near = Fraction(min(max(approximate(x), -1e9), 1e9))
    return rational(near.limit_denominator(denominator))


def _difference(size: Term) -> tuple[Term, ...]:
    """The a and b of `abs(a - b)`."""
    return size.args[0].args if is_call(size, s.ABS) and is_call(size.args[0], s.SUB) else ()


class CurveFitter(SlotFinder):
    def _fit_curve(self, formula: Term) -> bool:
        """Say whether the formula is of a kind that is met here, and something was changed."""
        with attempt(), suppress(Unvectorised):
            if small := recognition.vanishing(formula):
                sides = _difference(small[1])
                return bool(sides) and self._take_limit(small[0], *sides)
            if shape := recognition.order(formula):
                if sides := _difference(shape.size):
                    self._take_limit(shape.n, *sides)
                n = shape.n if shape.n.sort is REAL else s.TO_REAL(shape.n)
                return self._take_exponent(shape.n, shape.least, s.LN(shape.size), s.LN(n))
            if bounded := recognition.bounding(formula):
                return self._take_rate(*bounded)
            return is_call(formula, s.FORALL) and self._define(formula)
        return False

    def _take_limit(self, n: Var, sequence: Term, target: Term) -> bool:
        """One that is no simple number stays a ball, which can test a claim but not refute it."""
        if not (slot := self._slot(target)):
            return False
        with self._bound(n, Onwards(FAR_STARTS[-1], n.sort is INT).variable()):
            late = self.context.of(sequence)
        if isinstance(late, Lifted) and not isinstance(late, Expansion):
            return False
        with attempt():  # or else it has no limit
            limit = late.ball() if isinstance(late, Expansion) else arb(late)
            simple = _simple(limit, _SIMPLE_LIMIT)
            slot.write(simple if abs(limit - simple).lower() < 1e-15 else limit)
        return True

    def _take_exponent(self, n: Var, exponent: Term, log: Term, unit: Term) -> bool:
        if not (slot := self._slot(exponent)):
            return False
        with self._bound(n, _FAR):
            slot.write(_simple(self.context.of(s.DIV(log, unit)), _SIMPLE_EXPONENT))
        return True

    def _take_rate(self, constants: tuple[Var, ...], n: Var, body: Term) -> bool:
        """Where a constant is to bound `abs(a - d * b)`, d is what a / b tends to."""
        for part in conjuncts(body.args[1] if is_call(body, s.IMPLIES) else body):
            is_bound = part.symbol in (s.LE, s.LT) and part.args[1] in constants
            if is_bound and (sides := _difference(part.args[0])) and is_call(sides[1], s.MUL):
                d, unit = sorted(sides[1].args, key=lambda factor: n in factor.free)
                return self._take_exponent(n, d, sides[0], unit)
        return False

    def _define(self, formula: Term) -> bool:
        """Meet `forall x: premise => f(x) = t` by making that the formula of f.

        In `t = c + f(x)`, f is what is left of t beside its limit. `f(x + 1) = q * f(x)` makes f
        geometric.
        """
        x, body = opened(formula.args[0])
        premise, claim = body.args if is_call(body, s.IMPLIES) else (s.TRUE(), body)
        if not (is_call(claim, s.EQ) and x.sort in NUMBERS and claim.args[0].sort is REAL):
            return False
        equations = [claim.args, claim.args[::-1]]
        for whole, parts in equations[:2]:
            is_split = is_call(parts, s.ADD) and parts.args[1].args == (x,) and whole.args != (x,)
            if is_split and x not in parts.args[0].free and parts.args[1].head not in whole.free:
                self._take_limit(x, whole, parts.args[0])
                equations.append((parts.args[1], s.SUB(whole, parts.args[0])))
        for left, right in equations:
            f = left.head
            if not (self.entries and isinstance(f, Var) and f in self.movable - premise.free):
                continue
            if left.args == (x,) and f not in right.free:
                is_total = self.random.random() < 0.5 and not ranging.mentions(right, *_PARTIAL)
                self._give_formula(f, lam(x, right if is_total else s.IF(premise, right, num(0))))
                return True
            if left.args == (s.ADD(x, num(1, x.sort)),) and is_call(right, s.MUL):
                others = [factor for factor in right.args if factor is not f(x)]
                if len(others) == 1 and x not in others[0].free and x.sort is INT:
                    start, q = (
                        num(fraction(self.context.of(t))) for t in (f(num(0, INT)), *others)
                    )
                    self._give_formula(f, lam(x, s.MUL(start, s.POW(q, s.TO_REAL(x)))))
                    return True
        return False

    def _give_formula(self, f: Var, term: Term) -> None:
        """Its variables become parameters, with the values that they have now."""
        values, given = self.context.values, dict[Var, Value]()

        def parameter(sort: Sort, value: Value) -> Term:
            if isinstance(value, Closure):  # written out, so that its gradient can be taken
                own = {y: parameter(y.sort, each) for y, each in value.parameters.items()}
                return substitute(value.term, own)
            name = var("parameter", sort, -1 - len(given))
            given[name] = mapped(_same, sort, value)
            return name

        names = {y: parameter(y.sort, values[y]) for y in sorted(term.free, key=repr)}
        values[f] = Closure(substitute(term, names), given, self.context.run)
