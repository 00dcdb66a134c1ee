"""Compiling the constants that bind nothing: logic, arithmetic, pairs, sets and indexing."""

from collections.abc import Callable
from functools import partial

from flint import arb, fmpq

from symbound.kernel import symbols as s
from symbound.kernel.terms import Symbol, Term, num, var
from symbound.models.evaluation import sets
from symbound.models.evaluation.environment import Code, Environment, Frame, Rule, Scope
from symbound.models.evaluation.jets import has_derivative
from symbound.models.evaluation.partitions import Cell
from symbound.models.evaluation.quantifiers import guarded
from symbound.models.evaluation.values import (
    Discrete,
    IntegerRange,
    LazySeq,
    Listed,
    Product,
    Seq,
    same_index,
)
from symbound.numeric import rigorous
from symbound.numeric.rigorous import EXACT, Number, less, require, whole
from symbound.numeric.spans import hull, indicator
from symbound.numeric.truth import (
    FALSE,
    LIKELY,
    TRUE,
    UNKNOWN,
    Undefined,
    Unknown,
    Value,
    both,
    either,
    negate,
    single,
)
from symbound.terms.functions import FUNCTIONS
from symbound.terms.shapes import is_call, is_numeric, replace

_LONGEST_POWER = 400  # in bits
_SIGNS = Discrete([(1, fmpq(1, 2)), (-1, fmpq(1, 2))])


def _arguments(context: Environment, term: Term, scope: Scope) -> list[Code]:
    return [context.compile(arg, scope) for arg in term.args]


def _connective(context: Environment, term: Term, scope: Scope) -> Code:
    left, right = _arguments(context, term, scope)
    is_and, is_or = term.symbol is s.AND, term.symbol is s.OR

    def run(frame: Frame) -> Value:
        p = guarded(context, TRUE, left, frame)
        needed = negate(p) if is_or else p
        if needed is FALSE:
            return FALSE if is_and else TRUE
        q = guarded(context, needed, right, frame)
        if needed is TRUE:
            return q
        return both(p, q) if is_and else either(negate(needed), q)

    return run


def _table_subject(term: Term) -> Term | None:
    """The `S[i]` of `if S[i] = z1 then 0 else if S[i] = z2 then 1 else 2`."""
    test = term.args[0]
    if not (is_call(test, s.EQ) and is_call(test.args[0], s.INDEX)):
        return None
    subject = test.args[0]
    while is_call(term, s.IF):
        test, yes, term = term.args
        if not (is_call(test, s.EQ) and test.args[0] is subject and not yes.free):
            return None
    return subject if subject.sort.is_variable and not term.free else None


def _if(context: Environment, term: Term, scope: Scope) -> Code:
    test, yes, no = _arguments(context, term, scope)
    subject = _table_subject(term)
    if subject is not None:  # read as a table, so that an `OpenAtom` need not split on it
        x = var("key", subject.sort, -1 - len(scope))
        key = context.compile(subject, scope)
        row = context.compile(replace(term, subject, x), (*scope, x))

        def look_up(frame: Frame) -> Value:
            atom = key(frame)
            if type(atom) is int:
                return row((*frame, atom))
            return atom.select(lambda each: row((*frame, each)))

        return look_up

    def run(frame: Frame) -> Value:
        p = single(test(frame))
        if p is TRUE or p is FALSE:
            return yes(frame) if p is TRUE else no(frame)
        if p is UNKNOWN or not is_numeric(term):
            raise Unknown("cannot decide the condition of an `if`")
        try:
            return hull(yes(frame), no(frame)) if p is LIKELY else hull(no(frame), yes(frame))
        except Undefined as error:
            raise Unknown(f"cannot rule out {error.reason}") from None

    return run


def _inline(context: Environment, term: Term, scope: Scope) -> Code:
    """The operations that inner loops spend their time in, each with no call to spare."""
    symbol = term.symbol
    if symbol is s.INDEX and is_call(term.args[0], s.SEQUENCE):
        return context.compile(term.args[0].args[0](term.args[1]), scope)
    a, *rest = _arguments(context, term, scope)
    if not rest:
        return a if symbol is s.TO_REAL else lambda frame: -a(frame)
    b = rest[0]
    if symbol is s.ADD:
        return lambda frame: a(frame) + b(frame)
    if symbol is s.SUB:
        return lambda frame: a(frame) - b(frame)
    if symbol is s.MUL:
        return lambda frame: a(frame) * b(frame)
    if symbol is s.INDEX:
        return lambda frame: a(frame).at(b(frame))
    strict = symbol is s.LT
    return lambda frame: less(a(frame), b(frame), strict)


def call_rule(function: Callable[..., Value], *, sorted_by: int | None = None) -> Rule:
    """A rule that applies `function` to the values of the arguments.

    With `sorted_by`, it first gets the context and the sort of that argument.
    """

    def rule(context: Environment, term: Term, scope: Scope) -> Code:
        codes = _arguments(context, term, scope)
        f = function
        if sorted_by is not None:
            f = partial(function, context, (*term.args, term)[sorted_by].sort)

        count, (a, b) = len(codes), [*codes, f, f][:2]

        def run(frame: Frame) -> Value:
            try:
                if count == 2:
                    return f(a(frame), b(frame))
                return f(a(frame)) if count == 1 else f(*[code(frame) for code in codes])
            except Undefined as error:
                error.term = error.term or term
                raise

        return run

    return rule


def _square(context: Environment, base: Term, scope: Scope) -> Code:
    """That of a root, as in `norm(n, x)^2`, is exact, and is a polynomial to Z3."""
    code = context.compile(base, scope)
    if not is_call(base, s.SQRT):
        return lambda frame: rigorous.square(code(frame))
    radicand = context.compile(base.args[0], scope)

    def run(frame: Frame) -> Value:
        x = radicand(frame)
        return x if less(0, x, False) is TRUE else rigorous.square(code(frame))

    return run


def _equal(context: Environment, term: Term, scope: Scope) -> Code:
    if is_numeric(term.args[0]):
        return call_rule(rigorous.equals)(context, term, scope)
    if not term.args[0].sort.is_variable:
        return call_rule(sets.equal, sorted_by=0)(context, term, scope)
    a, b = _arguments(context, term, scope)
    return lambda frame: TRUE if a(frame) == b(frame) else FALSE


def _power(context: Environment, term: Term, scope: Scope) -> Code:
    """Long fractions are slow to add, so a search takes high powers in a loop as balls."""

    def roughly(x: Number, n: Number) -> Number:
        is_long = type(x) is fmpq and type(n) is int and x.height_bits() * abs(n) > _LONGEST_POWER
        return arb(x) ** n if is_long and context.searching and x else rigorous.power(x, n)

    if term.args[1] is num(2, term.args[1].sort):
        return _square(context, term.args[0], scope)
    is_in_loop = term.args[1].free.intersection(scope)
    return call_rule(roughly if is_in_loop else rigorous.power)(context, term, scope)


def _update(sequence: Value, i: Number, value: Value) -> Value:
    if type(sequence) is Seq and type(i) is int:
        return Seq({**sequence.entries, i: value}, sequence.default)
    if type(i) is Cell:
        return LazySeq(lambda k: value if i.is_at(k) else sequence.at(k))
    return LazySeq(lambda k: value if same_index(k, i) else sequence.at(k))


def _indep(context: Environment, sort: Value, length: Number, factors: Value) -> Product:
    require(less(0, length, False), "a sample of negative length")
    return Product(whole(length), factors, context.blank(sort.args[0].args[0]))


def _discrete(count: Number, values: Value, weights: Value) -> Discrete:
    pairs = [(values.at(i), weights.at(i)) for i in range(1, min(whole(count), 10_000) + 1)]
    if not all(type(w) in EXACT and w >= 0 for _, w in pairs) or sum(w for _, w in pairs) != 1:
        raise Unknown("the weights of a `dist` must be rational, not negative, and sum to 1")
    return Discrete([(value, weight) for value, weight in pairs if weight > 0])


def _card(context: Environment, sort: Value, members: Value) -> int:
    if isinstance(members, IntegerRange):
        return members.size
    return len(sets.distinct(context, sort.args[0], members, "size"))


def _choose(_: Value) -> Value:
    raise Unknown("it speaks of a value that is chosen but not named")


_INLINE = (s.ADD, s.SUB, s.MUL, s.NEG, s.TO_REAL, s.INDEX, s.LE, s.LT)

RULES: dict[Symbol, Rule] = {
    **dict.fromkeys(_INLINE, _inline),
    **dict.fromkeys((s.AND, s.OR, s.IMPLIES), _connective),
    **{record.symbol: call_rule(partial(rigorous.apply, record)) for record in FUNCTIONS.values()},
    # These replace their records' rules, as every kind of number has them in its arithmetic.
    s.ABS: call_rule(abs),
    s.MIN: call_rule(rigorous.minimum),
    s.MAX: call_rule(rigorous.maximum),
    s.BINOMIAL: call_rule(rigorous.binomial),
    s.IF: _if,
    s.TRUE: call_rule(lambda: TRUE),
    s.FALSE: call_rule(lambda: FALSE),
    s.NOT: call_rule(negate),
    s.EQ: _equal,
    s.CHOOSE: call_rule(_choose),
    s.DIV: call_rule(rigorous.divide),
    s.POW: _power,
    s.PI: call_rule(arb.pi),
    s.IND: call_rule(indicator),
    s.HAS_DERIV: call_rule(lambda c, _, *args: has_derivative(c, *args), sorted_by=0),
    s.PAIR: call_rule(lambda a, b: (a, b)),
    s.FST: call_rule(lambda pair: pair[0]),
    s.SND: call_rule(lambda pair: pair[1]),
    s.IN: call_rule(lambda c, sort, x, members: sets.contains(c, sort, members, x), sorted_by=0),
    s.SUBSET: call_rule(lambda c, sort, a, b: sets.subset(c, sort.args[0], a, b), sorted_by=0),
    s.EMPTY: call_rule(lambda: Listed([], True)),
    s.ALL: call_rule(lambda c, sort: c.everything(sort.args[0]), sorted_by=-1),
    s.SINGLETON: call_rule(lambda x: Listed([x], True)),
    s.UNION: call_rule(lambda c, sort, a, b: sets.union(c, sort.args[0], [a, b]), sorted_by=0),
    s.INTERVAL: call_rule(lambda low, high: IntegerRange(whole(low), whole(high))),
    s.FINITE: call_rule(sets.is_finite),
    s.CARD: call_rule(_card, sorted_by=0),
    s.UPDATE: call_rule(_update),
    s.BLANK: call_rule(lambda c, sort: Seq({}, c.blank(sort.args[0])), sorted_by=-1),
    s.SIGNS: call_rule(lambda: _SIGNS),
    s.INDEP: call_rule(_indep, sorted_by=-1),
    s.DISCRETE: call_rule(_discrete),
}
