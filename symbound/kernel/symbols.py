"""The built-in constants, and where each is defined.

The rules and the arithmetic oracle give meaning to the first two groups. The rest mean what
proofs/axioms.sb says. Off its domain a constant has some value, about which nothing is known.

This notation has no constant of its own:
    a != b, a >= b, p <=> q     not(a = b), b <= a, p = q
    forall x in A: p            forall(fun x => x in A => p); exists likewise, with `and`
    {a, b, c}                   union({a}, union({b}, {c}))
    {t | a in A, b in B}        big_union(A, fun a => image(B, fun b => t))
    [a, b]                      blank[1 := a][2 := b]
    u + v, c*u, u/c, 0          sequence(fun i => u[i] + v[i]), and so on; sum and E likewise
    A[i, j]                     A[i][j]
    D^m                         indep(m, sequence(fun i => D))
    Pr[z ~ D](p)                E(D, fun z => ind(p))
    Pr[z ~ D](p given q)        Pr[z ~ D](p and q) / Pr[z ~ D](q)
    whp(q)[z ~ D] p             q <= Pr[z ~ D](p)
    sup[x: T] t                 sup(all, fun x => t)
    max[x in A] t               sup(A, fun x => t), with A required to be finite
    argmin[x in A] f(x)         {x in A : forall y in A: f(x) <= f(y)}
    e                           exp(1)
"""

from collections.abc import Sequence
from functools import reduce

from symbound.kernel.sorts import (
    BOOL,
    INT,
    REAL,
    VEC,
    Sort,
    dist_of,
    function,
    pair_of,
    seq_of,
    set_of,
    sort_variable,
)
from symbound.kernel.terms import Symbol, Term, Var, lam, num, var

_T, _U = sort_variable("T"), sort_variable("U")


def _declare(name: str, *sorts: Sort, numeric: bool = False) -> Symbol:
    return Symbol(name, function(*sorts), len(sorts) - 1, numeric=numeric)


# Logic
TRUE, FALSE = _declare("true", BOOL), _declare("false", BOOL)
NOT = _declare("not", BOOL, BOOL)
AND, OR, IMPLIES = (_declare(name, BOOL, BOOL, BOOL) for name in ("and", "or", "=>"))
EQ = _declare("=", _T, _T, BOOL)
IF = _declare("if", BOOL, _T, _T, _T)
FORALL, EXISTS = (_declare(name, function(_T, BOOL), BOOL) for name in ("forall", "exists"))
CHOOSE = _declare("choose", function(_T, BOOL), _T)  # for tactics; users cannot write it
CHOOSE.is_choice = True

# Arithmetic
ADD, SUB, MUL = (_declare(name, _T, _T, _T, numeric=True) for name in "+-*")
NEG = _declare("neg", _T, _T, numeric=True)
LE, LT = (_declare(name, _T, _T, BOOL, numeric=True) for name in ("<=", "<"))
DIV, POW = (_declare(name, REAL, REAL, REAL) for name in "/^")
TO_REAL = _declare("real", INT, REAL)

# Real functions
SQRT, LN, EXP, ABS = (_declare(name, REAL, REAL) for name in ("sqrt", "ln", "exp", "abs"))
COSH, SINH, TANH = (_declare(name, REAL, REAL) for name in ("cosh", "sinh", "tanh"))
MIN, MAX = (_declare(name, REAL, REAL, REAL) for name in ("min", "max"))
FLOOR, CEIL = (_declare(name, REAL, INT) for name in ("floor", "ceil"))
FACTORIAL, BINOMIAL = _declare("factorial", INT, INT), _declare("binomial", INT, INT, INT)
PI = _declare("pi", REAL)
IND = _declare("ind", BOOL, REAL)
HAS_DERIV = _declare("has_deriv", function(REAL, REAL), REAL, REAL, BOOL)

# Pairs
PAIR = _declare("pair", _T, _U, pair_of(_T, _U))
FST, SND = _declare("fst", pair_of(_T, _U), _T), _declare("snd", pair_of(_T, _U), _U)

# Sets
IN = _declare("in", _T, set_of(_T), BOOL)
SUBSET = _declare("subset", set_of(_T), set_of(_T), BOOL)
EMPTY, ALL = _declare("{}", set_of(_T)), _declare("all", set_of(_T))
SINGLETON = _declare("singleton", _T, set_of(_T))
UNION = _declare("union", set_of(_T), set_of(_T), set_of(_T))
INTERVAL = _declare("..", INT, INT, set_of(INT))
FILTER = _declare("filter", set_of(_T), function(_T, BOOL), set_of(_T))
IMAGE = _declare("image", set_of(_T), function(_T, _U), set_of(_U))
BIG_UNION = _declare("big_union", set_of(_T), function(_T, set_of(_U)), set_of(_U))
FINITE, CARD = _declare("finite", set_of(_T), BOOL), _declare("card", set_of(_T), INT)
SUM, PROD, SUP, INF = (
    _declare(name, set_of(_T), function(_T, REAL), REAL) for name in ("sum", "prod", "sup", "inf")
)

# Sequences
INDEX = _declare("index", seq_of(_T), INT, _T)
SEQUENCE = _declare("sequence", function(INT, _T), seq_of(_T))
UPDATE = _declare("update", seq_of(_T), INT, _T, seq_of(_T))
TABULATE = _declare("tabulate", set_of(INT), function(INT, _T), seq_of(_T))
BLANK = _declare("blank", seq_of(_T))
ITERATE = _declare("iterate", _T, function(INT, _T, _T), seq_of(_T))

# Distributions
EXPECT = _declare("E", dist_of(_T), function(_T, REAL), REAL)
SIGNS = _declare("signs", dist_of(REAL))
INDEP = _declare("indep", INT, seq_of(dist_of(_T)), dist_of(seq_of(_T)))
INTEGRABLE = _declare("integrable", dist_of(_T), function(_T, REAL), BOOL)
BERNOULLI = _declare("bernoulli", REAL, dist_of(REAL))
UNIFORM = _declare("uniform", set_of(_T), dist_of(_T))
LAW = _declare("law", dist_of(_T), function(_T, _U), dist_of(_U))
TILT = _declare("tilt", dist_of(_T), function(_T, REAL), dist_of(_T))
UNIFORM_REAL, NORMAL = (
    _declare(name, REAL, REAL, dist_of(REAL)) for name in ("uniform_real", "normal")
)
# Outcomes 1..n with their weights. Only `example` lines hold it, and no axiom speaks of it.
DISCRETE = _declare("discrete", INT, seq_of(_T), VEC, dist_of(_T))

# Integrals and series, and when each exists. Those "from" a point go on to infinity.
_CURVE, _TERMS = function(REAL, REAL), function(INT, REAL)
INTEGRAL = _declare("integral", REAL, REAL, _CURVE, REAL)
INTEGRABLE_ON = _declare("integrable_on", REAL, REAL, _CURVE, BOOL)
INTEGRAL_FROM = _declare("integral from", REAL, _CURVE, REAL)
INTEGRABLE_FROM = _declare("integrable_from", REAL, _CURVE, BOOL)
SERIES = _declare("series", INT, _TERMS, REAL)
SUMMABLE = _declare("summable", INT, _TERMS, BOOL)

# These have no meaning if every distribution has finite support.
CONTINUOUS = frozenset(
    [UNIFORM_REAL, NORMAL, INTEGRAL, INTEGRABLE_ON, INTEGRAL_FROM, INTEGRABLE_FROM]
)


def forall(variables: Sequence[Var], body: Term) -> Term:
    return reduce(lambda inner, x: FORALL(lam(x, inner)), reversed(variables), body)


def exists(variables: Sequence[Var], body: Term) -> Term:
    return reduce(lambda inner, x: EXISTS(lam(x, inner)), reversed(variables), body)


def lambdas(variables: Sequence[Var], body: Term) -> Term:
    return reduce(lambda inner, x: lam(x, inner), reversed(variables), body)


def implies(premises: Sequence[Term], conclusion: Term) -> Term:
    return reduce(lambda inner, p: IMPLIES(p, inner), reversed(premises), conclusion)


def conjunction(parts: Sequence[Term]) -> Term:
    return reduce(lambda rest, p: AND(p, rest), reversed(parts)) if parts else TRUE()


def disjunction(parts: Sequence[Term]) -> Term:
    return reduce(lambda rest, p: OR(p, rest), reversed(parts)) if parts else FALSE()


def _set_domains() -> None:
    x, y, b, m, n = var("x", REAL), var("y", REAL), var("b", REAL), var("m", INT), var("n", INT)
    a, members, f = var("a", _T), var("A", set_of(_T)), var("f", function(_T, REAL))
    zero, int_zero = num(0), num(0, INT)
    whole = EQ(TO_REAL(FLOOR(y)), y)
    inhabited = exists([a], IN(a, members))

    def bounded_by(comparison: Term) -> Term:
        return AND(inhabited, exists([b], forall([a], IMPLIES(IN(a, members), comparison))))

    power_cases = [LT(zero, x), AND(whole, OR(LE(zero, y), NOT(EQ(x, zero))))]
    POW.domain = lambdas([x, y], disjunction([*power_cases, AND(EQ(x, zero), LT(zero, y))]))
    DIV.domain = lambdas([x, y], NOT(EQ(y, zero)))
    SQRT.domain, LN.domain = lam(x, LE(zero, x)), lam(x, LT(zero, x))
    FACTORIAL.domain = lam(n, LE(int_zero, n))
    BINOMIAL.domain = lambdas([m, n], AND(LE(int_zero, m), LE(int_zero, n)))
    INDEP.domain = lambdas([m, var("P", seq_of(dist_of(_T)))], LE(int_zero, m))
    CARD.domain = lam(members, FINITE(members))
    SUM.domain = PROD.domain = lambdas([members, f], FINITE(members))
    SUP.domain = lambdas([members, f], bounded_by(LE(f(a), b)))
    INF.domain = lambdas([members, f], bounded_by(LE(b, f(a))))


def _set_measure_domains() -> None:
    x, y, n, a = var("x", REAL), var("y", REAL), var("n", INT), var("a", _T)
    members, source = var("A", set_of(_T)), var("D", dist_of(_T))
    f, curve, terms = var("f", function(_T, REAL)), var("g", _CURVE), var("t", _TERMS)
    zero, one = num(0), num(1)
    is_nonnegative = EQ(EXPECT(source, lam(a, IND(LE(zero, f(a))))), one)
    is_density = [is_nonnegative, INTEGRABLE(source, f), EQ(EXPECT(source, f), one)]
    BERNOULLI.domain = lam(x, AND(LE(zero, x), LE(x, one)))
    UNIFORM.domain = lam(members, AND(FINITE(members), exists([a], IN(a, members))))
    TILT.domain = lambdas([source, f], conjunction(is_density))
    UNIFORM_REAL.domain = lambdas([x, y], LT(x, y))
    NORMAL.domain = lambdas([x, y], LT(zero, y))
    INTEGRAL.domain = lambdas([x, y, curve], AND(LE(x, y), INTEGRABLE_ON(x, y, curve)))
    INTEGRAL_FROM.domain = lambdas([x, curve], INTEGRABLE_FROM(x, curve))
    SERIES.domain = lambdas([n, terms], SUMMABLE(n, terms))


_set_domains()
_set_measure_domains()
