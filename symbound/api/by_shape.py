"""`list --like`: the entries that have a part of a given shape."""

from collections.abc import Iterator, Sequence

from symbound.kernel.polynomials import TooLargeError
from symbound.kernel.sorts import BOOL
from symbound.kernel.terms import Term, Var, sort_variables, var
from symbound.support.errors import InputError
from symbound.syntax.elaboration.drafts import Draft
from symbound.syntax.elaboration.elaborate import Elaborator
from symbound.syntax.elaboration.inference import sort_of
from symbound.syntax.entries import GlobalNames, Scope
from symbound.syntax.modules import Entry, Loader
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.parser import parse_expression
from symbound.tactics.matching import Matcher
from symbound.terms.constructors import BUILT_IN_NAMES
from symbound.terms.resemblance import features, open_subterms


def having_shape(text: str, entries: Sequence[Entry]) -> list[Entry]:
    """The entries in which the pattern occurs, and those of which it is a special case."""
    pattern = _read(text)
    constants = {feature for feature in features(pattern) if len(feature) == 1}
    finder = Matcher(pattern.free, frozenset(sort_variables(pattern)))

    def has_shape(term: Term) -> bool:
        if not constants <= features(term):
            return False
        if any(_matches(finder, pattern, part) for part in open_subterms(term)):
            return True
        general = Matcher(term.free, frozenset(sort_variables(term)))
        sides = term.args if pattern.sort is not BOOL else [term]
        return any(
            not isinstance(side, Var)
            and constants <= features(side)
            and _matches(general, side, pattern)
            for side in sides
        )

    return [entry for entry in entries if any(map(has_shape, _terms(entry)))]


def _read(text: str) -> Term:
    """Unlike a claim, a pattern may be any term, and a sort that nothing fixes stays open."""
    expr, library = parse_expression(text, "--like"), Loader().library()
    names = GlobalNames(library, len(library.entries))
    elaborator = Elaborator(Scope(names))
    applied = {node.function for node in tree.walk(expr) if isinstance(node, tree.Apply)}

    def variable(name: str) -> Draft:
        shape = elaborator.solver.unknown()
        return Draft(shape, lambda: var(name, sort_of(shape)))

    variables = {
        use.name: variable(use.name)
        for use in dict.fromkeys(tree.free_uses(expr, frozenset(), {}))
        if use.name not in BUILT_IN_NAMES and not (use in applied and names.definition(use.name))
    }
    build = elaborator.read(expr, None, variables)
    elaborator.finish(keep_open=True)
    if (pattern := build()).symbol is None:
        raise InputError("this would match anything; give a shape, as in `exp(a + b)`", expr.place)
    return pattern


def _terms(entry: Entry) -> Iterator[Term]:
    if entry.kind == "define" and entry.symbol.body:
        yield entry.symbol.body(*entry.params)
    elif entry.kind == "derive":
        yield from filter(None, [entry.derivation.bound])
    else:
        yield entry.statement.claim


def _matches(matcher: Matcher, pattern: Term, term: Term) -> bool:
    try:
        return (
            pattern.symbol is term.symbol and next(matcher.matches(pattern, term), None) is not None
        )
    except TooLargeError:
        return False
