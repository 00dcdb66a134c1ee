"""One record for each big operator: a binder that makes one number of a term's values on a set.

As in functions.py, no field has a default.
"""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from symbound.kernel import symbols as s
from symbound.kernel.definitions import define
from symbound.kernel.sorts import set_of, sort_variable
from symbound.kernel.terms import Symbol, var


@dataclass(frozen=True, kw_only=True)
class Accumulation:
    """How a sum or a product is worked out: from `unit`, one term after another."""

    unit: int
    operation: Symbol
    combine: Callable[[Any, Any], Any]  # the same operation, on numbers of any kind
    place: int  # of its half in the lemmas that state one fact of both, such as `sum_last`


@dataclass(frozen=True, kw_only=True)
class BigOperator:
    symbol: Symbol  # its name is the word in a `.sb` file
    sign: str | None  # the Unicode that may stand for the word
    noun: str  # for messages
    latex: str
    is_large: bool  # TeX sets it as a large sign with limits, and not as a word
    sympy: str | None  # its class in SymPy, over a range of integers
    accumulation: Accumulation | None  # None for an extremum, whose set need not be finite
    is_monotone: bool  # it grows with its body, whatever the signs
    congruence: str | None  # the lemma that lets its body be rewritten on its set alone

    @property
    def name(self) -> str:
        return self.symbol.name


@dataclass(frozen=True, kw_only=True)
class Extremum:
    """A binder that is notation for other terms. Its word is an ordinary name everywhere else."""

    name: str
    noun: str
    latex: str
    bound: Symbol  # `sup` or `inf`
    is_set: bool  # it gives the points at which that bound is reached, and not the bound


@dataclass(frozen=True)
class EndLaws:
    """The lemmas about a constant whose arguments are the ends of a range, and a function."""

    congruence: str  # lets the function be rewritten between the ends alone
    linear: str
    zero: str | None  # of a value: what it is on the function 0, and that it is monotone
    nonnegative: str | None
    comparison: str | None  # of existence: it passes to smaller functions and bounded multiples
    multiple: str | None


# fmt: off
_RECORDS = (
    BigOperator(
        symbol=s.SUM, sign="∑", noun="sum", latex=r"\sum", is_large=True, sympy="Sum",
        accumulation=Accumulation(unit=0, operation=s.ADD, combine=operator.add, place=0),
        is_monotone=True, congruence="sum_cong",
    ),
    BigOperator(
        symbol=s.PROD, sign="∏", noun="product", latex=r"\prod", is_large=True, sympy="Product",
        accumulation=Accumulation(unit=1, operation=s.MUL, combine=operator.mul, place=1),
        is_monotone=False, congruence="prod_cong",
    ),
    BigOperator(
        symbol=s.SUP, sign=None, noun="supremum", latex=r"\sup", is_large=False, sympy=None,
        accumulation=None, is_monotone=True, congruence="image_cong",
    ),
    BigOperator(
        symbol=s.INF, sign=None, noun="infimum", latex=r"\inf", is_large=False, sympy=None,
        accumulation=None, is_monotone=True, congruence=None,
    ),
)
_EXTREMA = (
    Extremum(name="max", noun="maximum", latex=r"\max", bound=s.SUP, is_set=False),
    Extremum(name="min", noun="minimum", latex=r"\min", bound=s.INF, is_set=False),
    Extremum(
        name="argmax", noun="maximisers", latex=r"\mathop{\mathrm{arg\,max}}", bound=s.SUP,
        is_set=True,
    ),
    Extremum(
        name="argmin", noun="minimisers", latex=r"\mathop{\mathrm{arg\,min}}", bound=s.INF,
        is_set=True,
    ),
)
END_LAWS: dict[Symbol | None, EndLaws] = {
    s.INTEGRAL: EndLaws(
        "integral_cong", "integral_linear", "integral_zero", "integral_nonneg", None, None,
    ),
    s.INTEGRAL_FROM: EndLaws(
        "integral_from_cong", "integral_from_linear", "integral_from_zero", "integral_from_nonneg",
        None, None,
    ),
    s.SERIES: EndLaws("series_cong", "series_linear", "series_zero", "series_nonneg", None, None),
    s.INTEGRABLE_ON: EndLaws(
        "integrable_on_cong", "integrable_on_linear", None, None,
        "integrable_on_below", "integrable_on_times",
    ),
    s.INTEGRABLE_FROM: EndLaws(
        "integrable_from_cong", "integrable_from_linear", None, None,
        "integrable_from_below", "integrable_from_times",
    ),
    s.SUMMABLE: EndLaws(
        "summable_cong", "summable_linear", None, None, "summable_below", "summable_times",
    ),
}
# fmt: on

INTEGRAL_WORD = s.INTEGRAL.name
# The binders whose range is given by its ends, each with its word and the constant that says that
# it exists. One that has a single end goes on to infinity.
OVER_ENDS: dict[Symbol | None, tuple[str, Symbol]] = {
    s.INTEGRAL: (INTEGRAL_WORD, s.INTEGRABLE_ON),
    s.INTEGRAL_FROM: (INTEGRAL_WORD, s.INTEGRABLE_FROM),
    s.SERIES: (s.SUM.name, s.SUMMABLE),
}
EXTREMA = {record.name: record for record in _EXTREMA}
# The set itself, but defined only if it is finite. A maximum is the supremum over this, so all
# that is known of suprema applies to it.
_SET = var("A", set_of(sort_variable("T")))
AS_FINITE = define("as finite", [_SET], _SET, [s.FINITE(_SET)])

BIG_OPERATORS: dict[Symbol | None, BigOperator] = {record.symbol: record for record in _RECORDS}
ACCUMULATIONS: dict[Symbol | None, Accumulation] = {
    record.symbol: record.accumulation for record in _RECORDS if record.accumulation
}
