"""A claim typed on the command line, whose variables are not declared."""

from collections.abc import Collection, Sequence

from symbound.kernel import symbols as s
from symbound.kernel.sorts import BOOL, INT
from symbound.kernel.terms import Term, var
from symbound.support.errors import InputError
from symbound.syntax.elaboration.drafts import Draft, out_of_reach
from symbound.syntax.elaboration.elaborate import Elaborator
from symbound.syntax.elaboration.inference import Shape, sort_of, unknowns_in
from symbound.syntax.entries import GlobalNames, Scope
from symbound.syntax.modules import Loader
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.diagnosis import suggestion
from symbound.syntax.parsing.lexer import SeenNames, are_one_name, fold_name
from symbound.syntax.parsing.parser import parse_expression
from symbound.syntax.statements import Assumption, Statement
from symbound.terms.constructors import (
    BIG_WORDS,
    BUILT_IN,
    BUILT_IN_NAMES,
    FUNCTION_SPELLINGS,
    YIELDING,
)

# Read as arbitrary functions or numbers, these would get true claims refuted.
_UNSUPPORTED_FUNCTIONS = frozenset(
    {"sin", "cos", "tan", "cot", "sec", "csc", "asin", "acos", "atan", "arcsin", "arccos", "arctan"}
    | {"asinh", "acosh", "atanh", "arsinh", "arcosh", "artanh", "arcsinh", "arccosh", "arctanh"}
    | {"coth", "sech", "lg", "log2", "log10", "log_2", "log1p", "expm1", "exp2", "pow", "cbrt"}
    | {"root", "sign", "sgn", "round", "mod", "gcd", "erf", "erfc", "gamma", "Gamma", "zeta"}
    | {"choose", "comb", "binom", "fact", "sigmoid", "relu", "softplus", "logit", "Var", "Cov"}
    | {*BIG_WORDS, "E", "Pr", "whp"}
)
_UNSUPPORTED_CONSTANTS = frozenset(["inf", "oo", "infinity", "infty", "nan", "True", "False"])
_YIELDING_NAMES = frozenset(symbol.name for symbol in YIELDING)


def read_claim(
    claim: str | tree.Expr, given: Sequence[str | tree.Expr], ints: Collection[str], loader: Loader
) -> tuple[Statement, Scope]:
    """The statement that `given` imply `claim`, for all values of the free names.

    A name is real unless it is in `ints` or its use shows another sort. A library definition is
    visible where it is used as a function.
    """
    exprs = [_parsed(text, f"<given {number}>") for number, text in enumerate(given, 1)]
    exprs.append(_parsed(claim, "<claim>"))
    integers = {fold_name(name) for name in ints}
    _refuse_lookalikes(exprs)
    free, applied, bare = _free_names(exprs, integers)

    def library_names() -> GlobalNames:
        library = loader.library()
        return GlobalNames(library, len(library.entries))

    # Most claims are about numbers alone, and need not wait for the library.
    names = library_names() if applied - bare else GlobalNames()
    for name in applied - bare - integers:
        if names.definition(name):
            del free[name]
    _refuse_unsupported(free, applied, names)
    try:
        scope, terms = _elaborate(exprs, free, integers, names)
    except InputError as error:
        for name in sorted(applied & bare - integers):
            if error.message.startswith(f"`{name}` is a function"):
                message = f"`{name}` is used as a function and as a number; write `{name}*(...)`"
                raise InputError(f"{message} for a product", error.place) from None
        raise
    # `hinge`, in `lipschitz(1, hinge)`, is never applied, yet it is no variable.
    passed = [n for n in free if scope.locals[n].sort.is_function and n not in applied]
    if defined := [name for name in passed if library_names().definition(name)]:
        free = {name: first for name, first in free.items() if name not in defined}
        scope, terms = _elaborate(exprs, free, integers, library_names())
    variables = tuple(var(name, term.sort) for name, term in scope.locals.items())
    assumptions = tuple(Assumption(t, e.place) for t, e in zip(terms[:-1], exprs, strict=False))
    return Statement((), variables, assumptions, terms[-1], exprs[-1].place), scope


def _parsed(text: str | tree.Expr, name: str) -> tree.Expr:
    return parse_expression(text, name) if isinstance(text, str) else text


def _refuse_lookalikes(exprs: Sequence[tree.Expr]) -> None:
    """Refuse two letters that would be one variable, or a variable that would be a constant."""
    seen = SeenNames()
    for use in (use for expr in exprs for use in tree.free_uses(expr, frozenset(), {})):
        spelling = use.spelling or use.name
        seen.add(spelling, use.place)
        is_plain = are_one_name(spelling, use.name) or spelling in "ℯⅇ𝑒𝜋"
        if use.name in ("e", "pi") and not is_plain:
            message = f"`{spelling}` would be read as the constant `{use.name}`; use another name"
            raise InputError(message, use.place)


def _plainly_built_in(nodes: Sequence[tree.Node]) -> set[str]:
    """The names of `YIELDING` whose use shows that they are not arbitrary functions here."""
    calls = {
        node: node.function.name
        for node in nodes
        if isinstance(node, tree.Apply) and isinstance(node.function, tree.Name)
    }
    functions = {tree.Name(name) for name in (*calls.values(), *FUNCTION_SPELLINGS)}
    symbols = {call: BUILT_IN[name] for call, name in calls.items() if name in _YIELDING_NAMES}
    plain: set[tree.Node] = {node.source for node in nodes if isinstance(node, tree.Draw)}
    for call, symbol in symbols.items():
        first, last = call.arguments[0], call.arguments[-1]
        takes_function = isinstance(last, tree.Binder) and last.kind == "fun"
        takes_distribution = symbol.sort.args[0].is_a("dist") and (
            first in plain or first in symbols
        )
        is_full = len(call.arguments) == symbol.arity
        if is_full and (takes_function or takes_distribution or last in functions):
            plain |= {call, first} if symbol.sort.args[0].is_a("dist") else {call}
    for node in nodes:
        match node:
            case tree.Index(tree.Apply(tree.Name(s.ITERATE.name), (_, _)) as call):
                plain.add(call)
            case tree.Binary("^", base) if node in plain:
                plain.add(base)
            case tree.Chain(operands, ("=",)) if not plain.isdisjoint(operands):
                plain.update(operands)
    return {symbol.name for call, symbol in symbols.items() if call in plain}


def _free_names(
    exprs: Sequence[tree.Expr], integers: Collection[str]
) -> tuple[dict[str, tree.Name], set[str], set[str]]:
    """Find the first use of each free name, the names that are applied, and those left bare."""
    free: dict[str, tree.Name] = {}
    applied: set[str] = set()
    bare: set[str] = set()
    nodes = list(tree.walk(*exprs))
    built_in = BUILT_IN_NAMES | _plainly_built_in(nodes) | {"∞"}
    ends = {id(n.right) for n in nodes if isinstance(n, tree.Binary) and n.operator == ".."}
    for expr in exprs:
        ended: dict[str, str] = {}
        functions = {id(n.function) for n in tree.walk(expr) if isinstance(n, tree.Apply)}
        for use in tree.free_uses(expr, frozenset(), ended):
            if use.name in built_in and use.name not in integers:
                continue
            if use in tree.INFINITIES and id(use) in ends:
                continue
            if use.name in ended:
                raise out_of_reach(use.name, ended[use.name], use.place)
            free.setdefault(use.name, use)
            (applied if id(use) in functions else bare).add(use.name)
    return free, applied, bare


def _refuse_unsupported(
    free: dict[str, tree.Name], applied: Collection[str], names: GlobalNames
) -> None:
    """Refuse a name that was surely meant as a known function or value, and not as a variable."""
    functions = [
        name for name, symbol in BUILT_IN.items() if symbol.arity and name in BUILT_IN_NAMES
    ]
    functions += [name for name in names.definitions() if len(name) > 3]
    for name, use in free.items():
        advice = ""
        if name not in applied:
            is_unsupported = name in _UNSUPPORTED_CONSTANTS
            if name in ("inf", "oo", "infinity", "infty"):
                advice = "; a `sum` or an `integral` may range over `a..infinity`"
        elif name in _UNSUPPORTED_FUNCTIONS:
            is_unsupported = True
            advice = "; for another base, write `ln(x)/ln(2)`" if name[0] == "l" else ""
        elif name in _YIELDING_NAMES:
            continue
        else:
            advice = suggestion(name, functions, cutoff=0.8)
            is_unsupported = bool(advice)
        if is_unsupported:
            kind = "function" if name in applied else "value"
            raise InputError(f"`{name}` is not a {kind} that symbound knows{advice}", use.place)


def _elaborate(
    exprs: Sequence[tree.Expr],
    free: dict[str, tree.Name],
    integers: Collection[str],
    names: GlobalNames,
) -> tuple[Scope, list[Term]]:
    elaborator = Elaborator(Scope(names))

    def draft(name: str) -> Draft:
        shape: Shape = INT if name in integers else elaborator.solver.unknown()
        return Draft(shape, lambda: var(name, sort_of(shape)))

    drafts = {name: draft(name) for name in free}
    builders = [elaborator.read(expr, BOOL, drafts) for expr in exprs]
    for each in drafts.values():
        for unknown in unknowns_in(each.shape):
            unknown.prefers_real = True
    elaborator.finish()
    for name, each in drafts.items():
        if sort_of(each.shape) is INT and name not in integers:
            message = f"`{name}` must be an integer here; say so with `--int {name}`"
            raise InputError(message, free[name].place)
    scope = Scope(names, {name: each.build() for name, each in drafts.items()})
    return scope, [build() for build in builders]
