"""Whether an answer states the exercise that was set.

A student's file has its own copy of the sheet's definitions, so its constants are other objects.
Two defined constants count as one if they agree in name, sort, body and domain, all the way down.
"""

from collections.abc import Hashable

from symbound.kernel.sorts import Sort
from symbound.kernel.terms import App, Bound, Const, Lam, Symbol, Term
from symbound.syntax.entries import Entry
from symbound.terms.shapes import symbols_in


class Meanings:
    """Gives closed terms numbers, which are equal just when the terms mean the same as written."""

    def __init__(self) -> None:
        self._numbers: dict[Hashable, int] = {}
        self._symbols: dict[Symbol, int] = {}

    def difference(self, answer: Entry, exercise: Entry) -> str | None:
        """What to tell the student, if the two differ."""
        if answer.kind in ("define", "derive"):
            return f"this is a `{answer.kind}` block, and not the sheet's exercise"
        given, wanted = answer.statement.formula, exercise.statement.formula
        if self._term(given, {}, {}) == self._term(wanted, {}, {}):
            return None
        meant = {symbol.name: self._symbol(symbol) for symbol in symbols_in(wanted)}
        for symbol in sorted(symbols_in(given), key=repr):
            if meant.get(symbol.name) not in (None, self._symbol(symbol)):
                return f"`{symbol.name}` does not mean here what it does on the sheet"
        return "this is not the sheet's statement; copy that as it stands"

    def _symbol(self, symbol: Symbol) -> int:
        if symbol not in self._symbols:
            key: Hashable = symbol
            if symbol.body is not None:
                types: dict[Sort, int] = {}
                body = self._term(symbol.body, types, {})
                domain = symbol.domain and self._term(symbol.domain, types, {})
                key = ("defined", symbol.name, symbol.arity, body, domain)
            self._symbols[symbol] = self._number(key)
        return self._symbols[symbol]

    def _term(self, term: Term, types: dict[Sort, int], done: dict[Term, int]) -> int:
        if term not in done:
            key: Hashable = term  # a numeral
            if isinstance(term, App):
                parts = (self._term(part, types, done) for part in (term.function, term.argument))
                key = ("applied", *parts)
            elif isinstance(term, Lam):
                key = ("fun", self._sort(term.sort, types), self._term(term.body, types, done))
            elif isinstance(term, Const):
                key = ("constant", self._symbol(term.symbol), self._sort(term.sort, types))
            elif isinstance(term, Bound):
                key = ("bound", term.index)
            done[term] = self._number(key)
        return done[term]

    def _sort(self, sort: Sort, types: dict[Sort, int]) -> Hashable:
        """A type is known by where it first occurs, as a bound variable is, and not by its name."""
        if sort.is_variable:
            return types.setdefault(sort, len(types))
        return sort.name, *(self._sort(arg, types) for arg in sort.args)

    def _number(self, key: Hashable) -> int:
        return self._numbers.setdefault(key, len(self._numbers))
