"""Applying a written `fun`, which the kernel reduces at once."""

from collections.abc import Sequence

from symbound.kernel.terms import App, Const, Lam, Term, Var, fresh, lam
from symbound.support.errors import InputError, Place
from symbound.syntax.limits import check_size


def apply_checked(function: Term, arguments: Sequence[Term], place: Place) -> Term:
    """`function(*arguments)`, unless that would lose a partial operation such as `1/x`.

    Once lost, nothing would ask whether it is defined.
    """
    if not isinstance(function, Lam):
        return function(*arguments)
    result: Term = function
    for argument in arguments:
        result = result(argument)
        check_size(result, place)
    markers: list[Var] = []
    marked = [_mark(part, markers, {}) for part in (function, *arguments)]
    surviving = marked[0](*marked[1:]).free
    for marker in markers:
        if marker not in surviving:
            raise InputError(
                f"this function ignores an argument that holds `{marker.name}`, so it could not "
                "be checked that the argument is defined; pass a variable or a numeral instead",
                place,
            )
    return result


def _mark(term: Term, markers: list[Var], done: dict[Term, Term]) -> Term:
    """Put a new variable in place of each use of a partial operation, and list it in `markers`.

    A definition is marked too, since it may hide a partial operation.
    """
    if isinstance(term, Const) and (term.symbol.domain or term.symbol.body):
        markers.append(fresh(term.symbol.name, term.sort))
        return markers[-1]
    if term not in done:
        if isinstance(term, App):
            head, *args = (_mark(part, markers, done) for part in (term.head, *term.args))
            done[term] = head(*args)
        elif isinstance(term, Lam):
            x = fresh(term.hint, term.sort.args[0])
            done[term] = lam(x, _mark(term(x), markers, done))
        else:
            done[term] = term
    return done[term]
