"""Rigorous evaluation of terms on a model.

>>> from fractions import Fraction
>>> from symbound.kernel import symbols, terms
>>> x = terms.var("x", terms.REAL)
>>> Evaluator().decide(symbols.LT(symbols.LN(x), x), {x: Fraction(1, 3)})
<Truth.TRUE: 4>

Values are exact while they can be, and balls after that. `Truth.TRUE`, `Truth.FALSE` and
`Undefined` are certain; the other truth values and `Unknown` promise nothing. Each term is
compiled once into closures, so keep one evaluator for many models.

An infinite set is looked at only in some points. This evaluator knows a few plain ones, and
sampling/probes.py adds random and fitted ones. Which points are tried never makes a verdict wrong.
"""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from operator import is_, itemgetter

from flint import arb, fmpq

from symbound.kernel import symbols as s
from symbound.kernel.sorts import INT, REAL, Sort
from symbound.kernel.terms import Num, Term, Var, num
from symbound.models.evaluation import continuous, costs, distributions, loops, operations, sets
from symbound.models.evaluation.environment import SAMPLED, Code, Environment, Frame, Scope
from symbound.models.evaluation.idioms.convexity import compile_convex
from symbound.models.evaluation.idioms.covers import compile_cover, compile_least_cover
from symbound.models.evaluation.idioms.far_out import compile_limit
from symbound.models.evaluation.inspection import ranging, recognition
from symbound.models.evaluation.partitions import Split
from symbound.models.evaluation.values import Lookup
from symbound.numeric.rigorous import EXACT, precision, rational, tame
from symbound.numeric.truth import (
    FALSE,
    LIKELY,
    TRUE,
    Asymmetric,
    Exhausted,
    Truth,
    Undefined,
    Unknown,
    Unvectorised,
    Value,
    attempt,
)
from symbound.terms.shapes import conjuncts, is_call, is_defined, opened, unfolded

__all__ = ["PRECISIONS", "Evaluator", "precision"]

PRECISIONS = (64, 256, 1024, 4096)  # in bits
_RULES = {**operations.RULES, **loops.RULES, **continuous.RULES, **distributions.RULES}
_WORTH_KEEPING = 12  # in the units of costs.weight
_REQUIRES_CHECKS = 2  # calls of a definition at which its quantified `requires` are searched
_REQUIRES_WORK, _BRIEF_WORK = 3000, 300
_SAMPLING_WORK = 7500  # more than that, so that a brief look never leaves a set a short sample
_PLAIN = EXACT | {arb, Truth, Lookup}  # none of these holds the cells of a sample
_REALS = [0, 1, -1, 2, -2, fmpq(1, 2), 3, fmpq(1, 4), -3, fmpq(-1, 2), 10, -10, fmpq(3, 4)]
_REALS += [fmpq(1, 100), fmpq(-1, 100), fmpq(3, 2), 100, -100, fmpq(1, 10), fmpq(9, 10), 1000]
_INTEGERS = [0, 1, 2, -1, 3, 4, 5, -2, 6, 7, 8, 10, -3, 9, 16, 25, -10, 50, 100, 1000]


def _is_root(term: Term) -> bool:
    """Whether it is a defined constant, such as a norm, whose body is a square root."""
    is_exact_call = is_defined(term) and term.symbol and len(term.args) == term.symbol.arity
    return bool(is_exact_call) and is_call(unfolded(term), s.SQRT)


def _signed_square(term: Term) -> Term | None:
    """t |t|, which keeps the order of numbers, if t is a norm or a multiple of one."""
    if is_call(term, s.MUL) and _is_root(term.args[1]):
        factor, root = term.args
        return s.MUL(s.MUL(factor, s.ABS(factor)), s.POW(root, num(2)))
    return s.POW(term, num(2)) if _is_root(term) else None


class Evaluator(Environment):
    """`work` bounds the loop iterations of each `value` or `decide`; `budget` may limit time."""

    def __init__(self, work: int = 1_000_000) -> None:
        super().__init__()
        self.work = work
        self.exhausted = False  # whether the last `decide` ran out of work or time
        self._codes: dict[tuple[Term, Scope], Code] = {}

    def value(self, term: Term, values: Mapping[Var, Value] | None = None, bits: int = 64) -> Value:
        """An int, an `fmpq` or an `arb` for a number, a `Truth` for a formula; see values.py.

        Raises `Undefined`, with the subterm, or `Unknown`. `values` may hold Fractions.
        """
        if values is not None:
            self.values = {x: rational(v) if type(v) is Fraction else v for x, v in values.items()}
        self.memo, self.samples = {}, {}
        self.budget.work = self.work
        with precision(bits):
            return self.of(term)

    def decide(self, formula: Term, values: Mapping[Var, Value] | None = None) -> Truth:
        """The truth value, at the least precision that settles it. Raises only `Undefined`."""
        result, self.exhausted = Truth.UNKNOWN, False
        for bits in PRECISIONS:
            try:
                result = self.value(formula, values, bits)
            except Unknown as error:
                result, self.obstacle = Truth.UNKNOWN, str(error)
                self.exhausted = isinstance(error, Exhausted)
            is_sampled = result is LIKELY and SAMPLED in self.memo  # more digits seldom help then
            most = _BRIEF_WORK if is_sampled else 50_000 // (1 + bits // 256)
            costly = self.budget.work < self.work - most
            if result is TRUE or result is FALSE or costly or self.exhausted:
                break
        return result

    def of(self, term: Term, bindings: dict[Var, Value] | None = None) -> Value:
        """The value of a term, with the model, budget and precision as they are."""
        try:
            return self.run(term, bindings) if bindings else self.compile(term, ())(())
        except RecursionError:
            raise Exhausted("it is nested too deeply to evaluate") from None
        except (Asymmetric, Split, Unvectorised):
            raise Unknown("a sample is used in a way that cannot be counted") from None

    def run(self, term: Term, bindings: dict[Var, Value]) -> Value:
        self.spend(2)
        return self.compile(term, tuple(bindings))(tuple(bindings.values()))

    def probes(self, sort: Sort, count: int) -> Sequence[Value]:
        own = list(self.own_values(sort))
        plain = _REALS if sort is REAL else _INTEGERS if sort is INT else []
        return (list(dict.fromkeys([*plain[:8], *own, *plain[8:]])) if plain else own)[:count]

    def proposals(
        self, x: Var, witnesses: list[Var], conditions: list[Term], only: Value
    ) -> Iterator[None]:
        """Before each yield, give `x` and the `witnesses` values that may meet the conditions."""
        for value in self.probes(x.sort, len(_REALS)) if only is None else ():
            self.values[x] = value
            yield

    def solutions(
        self, x: Var, condition: Term, bindings: dict[Var, Value], only: Value = None
    ) -> Sequence[Value]:
        if self.partition is not None or self.explorer is not None:
            raise Unknown("cannot sample an infinite set within a long sample or a quantifier")
        witnesses, conditions = costs.skolemised(condition)
        found: dict[object, Value] = {}
        limit = self.budget.spent + max(self.budget.work // 4, _SAMPLING_WORK)
        before = self.values, self.memo  # fitting forgets, but changes only what it has drawn
        self.values, self.memo = self.values | bindings, dict(self.memo)
        try:
            for k, _ in enumerate(self.proposals(x, witnesses, conditions, only)):
                with attempt():
                    key = sets.exact_key(self, x.sort, self.values[x])
                    if key not in found and self._is_certain(s.conjunction(conditions)):
                        found[k if key is None else key] = self.values[x]
                is_costly = self.searching and len(found) > 1 and self.budget.spent > limit
                if is_costly or (found and only is not None):
                    break
        finally:
            self.values, self.memo = before
        return list(found.values())

    def _is_certain(self, formula: Term) -> bool:
        """Even in a search, what only seems true is put to a proof."""
        if (truth := self.of(formula)) is not LIKELY or not self.searching:
            return truth is TRUE
        memo, self.memo, self.searching = self.memo, {}, False
        try:
            return self.of(formula) is TRUE
        finally:
            self.memo, self.searching = memo, True

    def compile(self, term: Term, scope: Scope) -> Code:
        code = self._codes.get((term, scope))
        if code is None:
            code = self._compile(term, scope)
            invariant = not scope or scope[-1] not in term.free
            weight = costs.weight(term) if term.args else 0
            if weight >= (_WORTH_KEEPING if invariant else 2000):
                code = self._kept(term, scope, code)
            elif weight >= 24 and is_call(term, s.MUL):
                code = self._tamed(code)
            self._codes[term, scope] = code
        return code

    def _compile(self, term: Term, scope: Scope) -> Code:
        if isinstance(term, Num):
            number = tame(rational(term.value))
            return lambda _: number
        if isinstance(term, Var):
            return self._variable(term, scope)
        symbol, head = term.symbol, term.head
        arity = symbol.arity if symbol else 0 if isinstance(head, Var) else 1
        if len(term.args) < arity:
            x, body = opened(term, len(scope))
            code = self.compile(body, (*scope, x))
            return lambda frame: lambda value: code((*frame, value))
        if len(term.args) > arity:
            f, argument = (self.compile(t, scope) for t in (head(*term.args[:-1]), term.args[-1]))
            return lambda frame: f(frame)(argument(frame))
        assert symbol is not None
        if symbol.body is not None:
            return self._definition(term, scope)
        if symbol in (s.LE, s.LT) and all(squares := list(map(_signed_square, term.args))):
            return self.compile(symbol(*filter(None, squares)), scope)
        if symbol is s.POW and term.args[1] is num(2) and _is_root(base := term.args[0]):
            return self._definition(base, scope, is_squared=True)
        if sources := recognition.conjugated(term):
            return distributions.compile_conjugate(self, term, sources, scope)
        if recognition.covered(term):
            return compile_cover(self, term, scope)
        if recognition.least_cover(term):
            return compile_least_cover(self, term, scope)
        if symbol is s.FORALL or symbol is s.EXISTS:
            return compile_convex(self, term, scope) or compile_limit(self, term, scope)
        if symbol not in _RULES:
            raise Unknown(f"{symbol.name} has no definition to run")
        return _RULES[symbol](self, term, scope)

    def _variable(self, x: Var, scope: Scope) -> Code:
        if x in scope:
            return itemgetter(len(scope) - 1 - scope[::-1].index(x))

        def look_up(_: Frame) -> Value:
            try:
                return self.values[x]
            except KeyError:
                raise Unknown(f"{x.name} has no value") from None

        return look_up

    def _tamed(self, code: Code) -> Code:
        def run(frame: Frame) -> Value:
            self.spend(1)
            return tame(code(frame))

        return run

    def _kept(self, term: Term, scope: Scope, code: Code) -> Code:
        """Keep the last value for as long as the variables in the term keep theirs."""
        bound = [k for k, x in enumerate(scope) if x in term.free]
        free = [x for x in term.free if x not in scope]
        key = object() if bound else term

        def run(frame: Frame) -> Value:
            inputs = [*map(frame.__getitem__, bound)] if bound else []
            if free:
                inputs += map(self.values.get, free)
            last = self.memo.get(key)
            if last is not None and all(map(is_, last[0], inputs)):
                return last[1]
            self.spend(1)
            partition = self.partition
            if not bound:
                self.partition = None  # it has nothing to do with the sample being counted
            try:
                value = tame(code(frame))
            finally:
                self.partition = partition
            # What was found on one branch, or in terms of one draw's cells, holds only there.
            if self.explorer is None and (not (bound and partition) or type(value) in _PLAIN):
                self.memo[key] = inputs, value
            return value

        return run

    def _definition(self, term: Term, scope: Scope, is_squared: bool = False) -> Code:
        symbol = term.symbol
        assert symbol is not None and symbol.body is not None
        body = symbol.specialise(symbol.body, term.head)
        parameters: Scope = ()
        for depth in range(symbol.arity):
            x, body = opened(body, depth)
            parameters += (x,)
        arguments = [self.compile(arg, scope) for arg in term.args]
        code = self.compile(s.POW(body, num(2)) if is_squared else body, parameters)
        domain = symbol.specialise(symbol.domain, term.head)(*parameters) if symbol.domain else None
        checks = [
            (self.compile(part, parameters), ranging.mentions(part, s.FORALL, s.EXISTS))
            for part in (conjuncts(domain) if domain else ())
        ]

        def run(frame: Frame) -> Value:
            self.spend(1)
            values = tuple([argument(frame) for argument in arguments])
            for check, costly in checks:
                met = self._search_requirement(check, values) if costly else check(values)
                if met is FALSE:
                    raise Undefined(f"a use of {symbol.name} outside what it requires", term)
                if met is not TRUE:
                    break
            try:
                return tame(code(values))
            except Undefined as error:
                raise Undefined(error.reason, term) from None

        return run

    def _search_requirement(self, check: Code, values: Frame) -> Value:
        """Look briefly for a breach. The body has its value whether or not there is one."""
        calls = self.memo[check] = self.memo.get(check, 0) + 1
        if calls > (_REQUIRES_CHECKS if self.searching else 50) or self.explorer or self.partition:
            return Truth.UNKNOWN
        searching, breadth, methods = self.searching, self.breadth, self.methods
        self.searching, self.breadth, self.methods = True, 4, set()
        try:
            with self.budget.limited(_REQUIRES_WORK):
                met = check(values)
            return Truth.UNKNOWN if self.methods else met
        except Unknown:
            return Truth.UNKNOWN
        finally:
            if self.methods and not searching:
                self.forget()  # what was estimated must not be found again
            self.searching, self.breadth, self.methods = searching, breadth, methods | self.methods
