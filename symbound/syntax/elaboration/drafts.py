"""The groundwork of elaboration: terms whose sorts are still being inferred, and their names."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from typing import NamedTuple, Protocol

from symbound.kernel.sorts import BOOL, INT, REAL, Sort
from symbound.kernel.terms import Symbol, Term, fresh
from symbound.support.errors import InputError, Place
from symbound.syntax.elaboration.inference import (
    Complaint,
    Shape,
    Solver,
    UnknownSort,
    describe,
    is_number,
    is_undecided,
    parts_of,
    resolve,
    scalar_of,
    sort_of,
    unknowns_in,
)
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.lexer import SeenNames, tokenize
from symbound.syntax.printer import show
from symbound.terms.binders import EXTREMA, INTEGRAL_WORD
from symbound.terms.constructors import BIG_WORDS, BUILT_IN, EULER, coerce, zero

Builder = Callable[[], Term]


class Draft(NamedTuple):
    """A term whose sort may still be unknown.

    `build` makes the term, and may be called only once the solver has finished.
    """

    shape: Shape
    build: Builder


class Local:
    """A bound variable. `variable()` makes it on first use, as its sort is not known before."""

    def __init__(self, name: str, shape: Shape) -> None:
        self.shape = shape
        self.variable = cache(lambda: fresh(name, sort_of(shape)))


Bound = Mapping[str, Draft]  # the variables of the binders around an expression


def known(term: Term) -> Draft:
    return Draft(term.sort, lambda: term)


def quote(expr: tree.Expr) -> str:
    text = show(expr)
    return f"`{text}`" if len(text) <= 60 else f"`{text[:57]}...`"


def name_taken(name: str, place: Place) -> InputError:
    return InputError(f"the name `{name}` is already in use here; choose another", place)


def mismatch(expr: tree.Expr, given: Shape, wanted: Shape) -> Complaint:
    def complaint() -> InputError:
        message = f"{quote(expr)} is {describe(given)}, but here it must be {describe(wanted)}"
        if resolve(given) is REAL and resolve(wanted) is INT:
            message += "; `floor` and `ceil` give integers"
        elif parts_of(given, "->") and not parts_of(wanted, "->"):
            message += "; is an argument missing?"
        elif resolve(given) is BOOL and is_number(wanted):
            message += "; `ind(p)` is 1 or 0"
        return InputError(message, expr.place)

    return complaint


class _File(Protocol):
    is_shipped: bool


class _NamedBlock(Protocol):
    @property
    def source(self) -> str: ...
    @property
    def module(self) -> _File: ...


class Globals(Protocol):
    """The named blocks that a term may refer to. entries.py provides them."""

    def definition(self, name: str, place: Place | None = None) -> Symbol | None: ...
    def lookup(self, name: str, place: Place) -> _NamedBlock: ...
    def not_a_term(self, name: str, local_names: Iterable[str], place: Place) -> InputError: ...


@dataclass(frozen=True, eq=False)
class NamesInScope:
    """Local variables and `let`s, which hide global names, which hide the built-in ones."""

    names: Globals
    locals: Mapping[str, Term] = field(default_factory=dict)
    types: Mapping[str, Sort] = field(default_factory=dict)


class Drafter(ABC):
    """The part of the elaborator that gives names their meaning, and fits terms to sorts."""

    def __init__(self, scope: NamesInScope) -> None:
        self.scope, self.solver = scope, Solver()
        self.ended: dict[str, str] = {}  # names bound earlier in this term, and by which word

    @abstractmethod
    def infer(self, expr: tree.Expr, bound: Bound) -> Draft:
        """Read an expression, at whichever sort it has."""

    def check(self, expr: tree.Expr, wanted: Shape, bound: Bound) -> Builder:
        """Read an expression that must have the sort `wanted`."""
        return self.fit(expr, self.infer(expr, bound), wanted)

    def declare(self, bound: Bound, name: str, draft: Draft, word: str, place: Place) -> Bound:
        if name in bound or name in self.scope.locals:
            raise name_taken(name, place)
        self.ended[name] = word
        return {**bound, name: draft}

    def symbol(self, expr: tree.Expr, bound: Bound) -> Symbol | None:
        """The constant that `expr` names, if it names one."""
        if not isinstance(expr, tree.Name) or expr.name in bound or expr.name in self.scope.locals:
            return None
        if defined := self.scope.names.definition(expr.name, expr.place):
            self._check_spelling(expr)
        return defined or BUILT_IN.get(expr.name)

    def is_infinity(self, expr: tree.Expr, bound: Bound) -> bool:
        if not (isinstance(expr, tree.Name) and expr in tree.INFINITIES):
            return False
        return not (
            expr.name in bound or expr.name in self.scope.locals or self.symbol(expr, bound)
        )

    def _check_spelling(self, use: tree.Name) -> None:
        """Refuse `ℒ` for a user's `L`. The reverse must stand, as that is how `ℒ` is printed."""
        if use.spelling.isascii():
            return
        block = self.scope.names.lookup(use.name, use.place)
        if not block.module.is_shipped:
            _, name = islice(tokenize(block.source, use.place.file), 2)
            seen = SeenNames()
            seen.add(name.spelling, use.place)
            seen.add(use.spelling, use.place)

    def meaning(self, expr: tree.Name, bound: Bound) -> Draft:
        name = expr.name
        if name in bound:
            return bound[name]
        if name in self.scope.locals:
            return known(self.scope.locals[name])
        if symbol := self.symbol(expr, bound):
            return self.constant(symbol)
        if name == "e":
            return known(EULER)
        if self.is_infinity(expr, bound):
            message = (
                f"`{name}` is not a number; it is only the upper end of a `sum` or an `integral`"
            )
            raise InputError(f"{message}, as in `sum[k in 0..infinity] q^k`", expr.place)
        if name in self.ended:
            raise out_of_reach(name, self.ended[name], expr.place)
        if name in self.scope.types:
            message = f"`{name}` is a type, not a term; write `x: {name}`, or `all` for its set"
            raise InputError(message, expr.place)
        raise self.scope.names.not_a_term(name, [*bound, *self.scope.locals], expr.place)

    def constant(self, symbol: Symbol) -> Draft:
        shape = self.solver.instantiate(symbol.sort, {})
        # A definition may speak of all of a sort, which must not shrink to int by accident.
        for unknown in unknowns_in(shape) if symbol.body is not None else ():
            unknown.prefers_real = True
        return Draft(shape, lambda: symbol.at(sort_of(shape)))

    def fit(self, expr: tree.Expr, draft: Draft, wanted: Shape) -> Builder:
        """Require that `draft` can stand where the sort `wanted` is, and coerce it if need be."""
        complaint = mismatch(expr, draft.shape, wanted)
        if expr == tree.Numeral("0"):
            self._require_zero(draft.shape, wanted, complaint)
            return lambda: zero(sort_of(wanted))
        self.solver.require(lambda: self.solver.flow(draft.shape, wanted), complaint)
        return lambda: coerce(draft.build(), sort_of(wanted))

    def _require_zero(self, numeral: Shape, wanted: Shape, complaint: Complaint) -> None:
        """`0` is also the vector or the matrix of zeros."""

        def attempt() -> Sequence[UnknownSort]:
            scalar = scalar_of(wanted)
            if is_undecided(scalar):
                self.solver.presume_number(scalar)
                return list(unknowns_in(scalar))
            return self.solver.flow(numeral, scalar)

        self.solver.require(attempt, complaint)

    def real_valued(self, whole: tree.Expr, part: tree.Expr, bound: Bound) -> Draft:
        """Read the `part` of a quotient, a sum or an `E` that gives the `whole` its sort.

        That is real, or a vector or a matrix of reals.
        """
        solver, given = self.solver, self.infer(part, bound)
        if is_number(given.shape):
            return Draft(REAL, self.fit(part, given, REAL))
        shape = solver.unknown()

        def attempt() -> Sequence[UnknownSort]:
            if parts_of(given.shape, "seq") or parts_of(shape, "seq"):
                solver.unify(given.shape, shape)
            scalars = [scalar_of(given.shape), scalar_of(shape)]
            if all(map(is_undecided, scalars)):
                solver.presume_number(scalars[1])
                return [unknown for scalar in scalars for unknown in unknowns_in(scalar)]
            solver.unify(scalars[1], REAL)
            return solver.flow(scalars[0], REAL)

        def complaint() -> InputError:
            scalar = scalar_of(given.shape)
            if is_number(given.shape) or is_undecided(given.shape) or scalar is REAL:
                return mismatch(
                    whole, given.shape if parts_of(given.shape, "seq") else REAL, shape
                )()
            return mismatch(part, given.shape, REAL)()

        solver.require(attempt, complaint)
        return Draft(shape, lambda: coerce(given.build(), sort_of(shape)))


def out_of_reach(name: str, word: str, place: Place) -> InputError:
    """The error for a variable that is used beyond the end of its binder, `word`."""
    message = f"`{name}` is used after its `{word}` has ended"
    if word in (*BIG_WORDS, *EXTREMA, INTEGRAL_WORD, "E"):
        head = f"{word}[{name} {'~' if word == 'E' else 'in'} ...]"
        message += f": the body stops at `+` or `-`, so put it in brackets, as in `{head} (a + b)`"
    return InputError(message, place)
