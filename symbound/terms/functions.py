"""One record for each built-in real function. Parsers, printers and evaluators all read it.

No field has a default, so nothing is assumed of a new function. Where it is defined is the
kernel's business (`symbol.domain`), and what can be proved of it is in `proofs/`.
docs/architecture.md says how to add one.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from fractions import Fraction
from typing import Any

from symbound.kernel import symbols as s
from symbound.kernel.terms import Symbol, Term, num

Ball = Any  # Arb's `arb`, which is slow to import
_ZERO, _ONE, _TWO = num(0), num(1), num(2)
_LARGEST_EXACT = 5000  # argument of a factorial


class Slope(Enum):
    """How a function moves with each of its arguments, on its domain. Steps may be flat."""

    INCREASING = auto()
    DECREASING = auto()
    VALLEY = auto()  # it is even, and increases with the size of its argument
    NEITHER = auto()


class Style(Enum):
    """How `latex` is put around the arguments."""

    OPERATOR = auto()  # a command before brackets, as in \ln(x)
    FENCE = auto()  # two delimiters, as in \lfloor x \rfloor
    COMMAND = auto()  # a command that takes them in braces, as in \binom{n}{k}
    POSTFIX = auto()  # a sign after it, as in n!


@dataclass(frozen=True)
class Interval:
    """The numbers from `low` to `high`. `is_open` says that a finite end is never reached."""

    low: float
    high: float
    is_open: bool


REALS = Interval(-math.inf, math.inf, True)
POSITIVE, NON_NEGATIVE = Interval(0, math.inf, True), Interval(0, math.inf, False)


@dataclass(frozen=True, kw_only=True)
class Function:
    symbol: Symbol
    spellings: tuple[str, ...]  # in a `.sb` file; the first is the symbol's name
    style: Style
    latex: tuple[str, ...]  # the two ends of a fence; else the first is written, and all are read
    sympy: str  # its name in SymPy
    numpy: str | None  # its name in NumPy, if that has it
    domain: Interval  # of each argument. A test holds it against the kernel's
    outside: str  # a use outside the domain, in words
    ball: Callable[..., Ball]  # encloses its value, for balls inside the domain
    is_holomorphic: bool  # so does `ball` for a complex ball, whose real part is inside the domain
    exact: Callable[..., Fraction | int | None]  # at rationals in the domain, if that is rational
    values: Interval  # holds every value
    keeps_sign: bool  # its value is positive, zero or negative if all its arguments are
    slope: Slope
    # Guesses at the arguments where it takes, or jumps past, a value. Some may be undefined.
    inverse: Callable[[Term], list[Term]]
    is_algebraic: bool  # polynomials, comparisons and integers can express it, so Z3 can
    definition: str | None  # a lemma that writes it in other functions, for tactics to use instead

    @property
    def name(self) -> str:
        return self.symbol.name


def rational_root(x: Fraction | int, n: int) -> Fraction | None:
    """The n-th root of a non-negative rational, if that is rational."""
    top, bottom = (_whole_root(int(part), n) for part in (x.numerator, x.denominator))
    return Fraction(top, bottom) if (top**n, bottom**n) == (x.numerator, x.denominator) else None


def _whole_root(x: int, n: int) -> int:
    if n == 2:
        return math.isqrt(x)
    from flint import fmpz

    return int(fmpz(x).root(n))


def _factorial(n: Ball) -> Ball:
    return (n + 1).gamma()


def _binomial(n: Ball, k: Ball) -> Ball:
    return type(n)(0) if k > n else _factorial(n) / (_factorial(k) * _factorial(n - k))


def _only_at(place: int, value: int) -> Callable[[Fraction], int | None]:
    return lambda x: value if x == place else None


def _area(y: Term, shift: Term) -> Term:
    return s.LN(s.ADD(y, s.SQRT(s.ADD(s.MUL(y, y), shift))))


# fmt: off
_RECORDS = (
    Function(
        symbol=s.SQRT, spellings=("sqrt",), style=Style.COMMAND, latex=(r"\sqrt",),
        sympy="sqrt", numpy="sqrt",
        domain=NON_NEGATIVE, outside="the square root of a negative number",
        ball=lambda x: x.sqrt(), exact=lambda x: rational_root(x, 2),
        values=NON_NEGATIVE, keeps_sign=True, slope=Slope.INCREASING,
        inverse=lambda y: [s.POW(y, _TWO)], is_algebraic=True, definition=None,
        is_holomorphic=True,
    ),
    Function(
        symbol=s.LN, spellings=("ln", "log"), style=Style.OPERATOR, latex=(r"\ln", r"\log"),
        sympy="log", numpy="log",
        domain=POSITIVE, outside="the logarithm of a number that is not positive",
        ball=lambda x: x.log(), exact=_only_at(1, 0),
        values=REALS, keeps_sign=False, slope=Slope.INCREASING,
        inverse=lambda y: [_ONE if y is _ZERO else s.EXP(y)], is_algebraic=False, definition=None,
        is_holomorphic=True,
    ),
    Function(
        symbol=s.EXP, spellings=("exp",), style=Style.OPERATOR, latex=(r"\exp",),
        sympy="exp", numpy="exp", domain=REALS, outside="",
        ball=lambda x: x.exp(), exact=_only_at(0, 1),
        values=POSITIVE, keeps_sign=False, slope=Slope.INCREASING,
        inverse=lambda y: [] if y is _ZERO else [_ZERO if y is _ONE else s.LN(y)],
        is_algebraic=False, definition=None,
        is_holomorphic=True,
    ),
    Function(
        symbol=s.ABS, spellings=("abs",), style=Style.FENCE, latex=(r"\lvert", r"\rvert"),
        sympy="Abs", numpy="abs", domain=REALS, outside="",
        ball=abs, exact=abs,
        values=NON_NEGATIVE, keeps_sign=False, slope=Slope.VALLEY,
        inverse=lambda y: [y, s.NEG(y)], is_algebraic=True, definition=None,
        is_holomorphic=False,
    ),
    Function(
        symbol=s.COSH, spellings=("cosh",), style=Style.OPERATOR, latex=(r"\cosh",),
        sympy="cosh", numpy="cosh", domain=REALS, outside="",
        ball=lambda x: x.cosh(), exact=_only_at(0, 1),
        values=Interval(1, math.inf, False), keeps_sign=False, slope=Slope.VALLEY,
        inverse=lambda y: [_area(y, num(-1)), s.NEG(_area(y, num(-1)))],
        is_algebraic=False, definition="cosh_def",
        is_holomorphic=True,
    ),
    Function(
        symbol=s.SINH, spellings=("sinh",), style=Style.OPERATOR, latex=(r"\sinh",),
        sympy="sinh", numpy="sinh", domain=REALS, outside="",
        ball=lambda x: x.sinh(), exact=_only_at(0, 0),
        values=REALS, keeps_sign=True, slope=Slope.INCREASING,
        inverse=lambda y: [_area(y, _ONE)], is_algebraic=False, definition="sinh_def",
        is_holomorphic=True,
    ),
    Function(
        symbol=s.TANH, spellings=("tanh",), style=Style.OPERATOR, latex=(r"\tanh",),
        sympy="tanh", numpy="tanh", domain=REALS, outside="",
        ball=lambda x: x.tanh(), exact=_only_at(0, 0),
        values=Interval(-1, 1, True), keeps_sign=True, slope=Slope.INCREASING,
        inverse=lambda y: [s.DIV(s.LN(s.DIV(s.ADD(_ONE, y), s.SUB(_ONE, y))), _TWO)],
        is_algebraic=False, definition="tanh_def",
        is_holomorphic=True,
    ),
    Function(
        symbol=s.MIN, spellings=("min",), style=Style.OPERATOR, latex=(r"\min",),
        sympy="Min", numpy="minimum", domain=REALS, outside="",
        ball=lambda x, y: x.min(y), exact=min,
        values=REALS, keeps_sign=True, slope=Slope.INCREASING,
        inverse=lambda y: [y], is_algebraic=True, definition=None,
        is_holomorphic=False,
    ),
    Function(
        symbol=s.MAX, spellings=("max",), style=Style.OPERATOR, latex=(r"\max",),
        sympy="Max", numpy="maximum", domain=REALS, outside="",
        ball=lambda x, y: x.max(y), exact=max,
        values=REALS, keeps_sign=True, slope=Slope.INCREASING,
        inverse=lambda y: [y], is_algebraic=True, definition=None,
        is_holomorphic=False,
    ),
    Function(
        symbol=s.FLOOR, spellings=("floor",), style=Style.FENCE, latex=(r"\lfloor", r"\rfloor"),
        sympy="floor", numpy="floor", domain=REALS, outside="",
        ball=lambda x: x.floor(), exact=math.floor,
        values=REALS, keeps_sign=False, slope=Slope.INCREASING,
        inverse=lambda y: [y, s.ADD(y, _ONE)], is_algebraic=True, definition=None,
        is_holomorphic=False,
    ),
    Function(
        symbol=s.CEIL, spellings=("ceil",), style=Style.FENCE, latex=(r"\lceil", r"\rceil"),
        sympy="ceiling", numpy="ceil", domain=REALS, outside="",
        ball=lambda x: x.ceil(), exact=math.ceil,
        values=REALS, keeps_sign=False, slope=Slope.INCREASING,
        inverse=lambda y: [y, s.SUB(y, _ONE)], is_algebraic=True, definition=None,
        is_holomorphic=False,
    ),
    Function(
        symbol=s.FACTORIAL, spellings=("factorial",), style=Style.POSTFIX, latex=("!",),
        sympy="factorial", numpy=None,
        domain=NON_NEGATIVE, outside="the factorial of a negative number",
        ball=_factorial, exact=lambda n: math.factorial(int(n)) if n <= _LARGEST_EXACT else None,
        values=Interval(1, math.inf, False), keeps_sign=False, slope=Slope.INCREASING,
        inverse=lambda y: [], is_algebraic=False, definition=None,
        is_holomorphic=False,
    ),
    Function(
        symbol=s.BINOMIAL, spellings=("binomial",), style=Style.COMMAND, latex=(r"\binom",),
        sympy="binomial", numpy=None,
        domain=NON_NEGATIVE, outside="a binomial of a negative number",
        ball=_binomial,
        exact=lambda n, k: math.comb(int(n), int(k)) if n <= _LARGEST_EXACT else None,
        values=NON_NEGATIVE, keeps_sign=False, slope=Slope.NEITHER,
        inverse=lambda y: [], is_algebraic=False, definition=None,
        is_holomorphic=False,
    ),
)
# fmt: on

# A variable has no symbol, so `term.symbol` can be looked up as it is.
FUNCTIONS: dict[Symbol | None, Function] = {record.symbol: record for record in _RECORDS}
