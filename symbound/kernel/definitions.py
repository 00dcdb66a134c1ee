"""New constants. A definition only abbreviates, so it cannot make the logic inconsistent."""

from collections.abc import Sequence

from symbound.kernel.sorts import ChoiceError, KernelError
from symbound.kernel.symbols import CHOOSE, conjunction, lambdas
from symbound.kernel.terms import Symbol, Term, Var, sort_variables, subterms


def define(name: str, params: Sequence[Var], body: Term, requires: Sequence[Term] = ()) -> Symbol:
    """A new constant that stands for `fun params => body`.

    It cannot be recursive, as it does not exist until its body does. Fails if the body has a free
    variable, `choose`, or a sort variable that the constant's own sort would not determine.
    """
    closed, domain = lambdas(params, body), lambdas(params, conjunction(requires))
    for part in (closed, domain):
        if part.free or part.loose:
            raise KernelError(f"the definition of {name} has a variable that is not a parameter")
        if not sort_variables(part) <= closed.sort.variables:
            raise KernelError(f"the definition of {name} has a type that its signature lacks")
        if any(term.symbol is CHOOSE for term in subterms(part)):
            raise ChoiceError(f"the definition of {name} chooses a witness")
    symbol = Symbol(name, closed.sort, len(params))
    symbol.body, symbol.domain = closed, domain if requires else None
    return symbol
