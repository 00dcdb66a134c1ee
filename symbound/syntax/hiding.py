"""The names in a statement that look like the library's or built-in ones, and are not."""

from dataclasses import dataclass

from symbound.kernel.terms import Symbol, Term
from symbound.support.errors import Place
from symbound.syntax.entries import Entry
from symbound.syntax.modules import Loader
from symbound.syntax.statements import Statement
from symbound.terms.constructors import BUILT_IN, BUILT_IN_NAMES
from symbound.terms.shapes import symbols_in


@dataclass(frozen=True)
class Hiding:
    """`definition` is None for a variable or a `let` of the statement itself."""

    name: str
    hides: str  # "built-in" or "library"
    place: Place
    definition: Entry | None = None
    through: tuple[Entry, ...] = ()  # the definitions that lead from the statement to it


def hidings(entry: Entry, statement: Statement | None = None) -> list[Hiding]:
    """Those that the statement uses, directly or through the user's own definitions.

    A `derive` block's `statement` is the one that was found; without it, its goal is read.
    """
    if entry.module.is_shipped or entry.kind == "define":
        return []
    visible = entry.module.visible(before=entry.position)
    own = {e.symbol: e for e in visible if e.kind == "define" and not e.module.is_shipped}
    routes: dict[Symbol, tuple[Entry, ...]] = {}

    def visit(term: Term | None, through: tuple[Entry, ...]) -> None:
        for symbol in sorted(symbols_in(term) & own.keys(), key=str) if term else ():
            if symbol not in routes:
                routes[symbol] = through
                for part in (symbol.body, symbol.domain):
                    visit(part, (*through, own[symbol]))

    declared = entry.derivation if entry.kind == "derive" else entry.statement
    goal = entry.derivation.bound if entry.kind == "derive" else entry.statement.claim
    whole = statement.formula if statement else None
    for part in (whole, goal, *(a.term for a in declared.assumptions)):
        visit(part, ())
    found = [
        Hiding(each.name, hides, each.place, each, routes[symbol])
        for symbol, each in own.items()
        if symbol in routes and (hides := _owner(each.name))
    ]
    lets = {each.name: each.place for each in declared.abbreviations}
    for name, term in entry.scope.locals.items():
        # A radius called R cannot be taken for the function R.
        if (hides := _owner(name)) and term.sort.is_function == _is_function(name):
            found.append(Hiding(name, hides, lets.get(name, entry.place)))
    return found


def _owner(name: str) -> str | None:
    if name in BUILT_IN_NAMES:
        return "built-in"
    original = Loader().library().find(name)
    return "library" if original and original.kind == "define" else None


def _is_function(name: str) -> bool:
    if name in BUILT_IN_NAMES:
        return name in BUILT_IN and bool(BUILT_IN[name].arity)
    original = Loader().library().find(name)
    return bool(original and original.params)
