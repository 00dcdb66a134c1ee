"""Notation whose meaning depends on the kinds of its names, held in syntax trees as calls.

The name of such a call starts with a backslash, and that of an unknown function with `?`.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any

from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr
from symbound.terms.constructors import BUILT_IN_NAMES

NORM = r"\norm"  # of one argument; its label is the norm's subscript
DOT = r"\dot"
TRANSPOSE = r"\transpose"
MEAN = r"\mean"  # of the first argument, given the names after it; its label is the subscript
KNOWN = r"\known"  # among the names of a mean: a value that it is conditioned on
EITHER = r"\either"  # `c(x)^2`: the name, then the reading as a function, then that as a product
HIDDEN = r"\hidden"  # a term that varies unseen with a name; its label has that and what else does
ENTRY = r"\entry"  # of a compound, at one index or two
ENTRYWISE = r"\entrywise"  # the product of two vectors or matrices, entry by entry
WEIGHTED = "weighted"  # the label of a norm whose subscript, its second argument, may be a matrix
TUPLE = r"\tuple"
DENSITY = r"\density"  # which is not negative, if the name in its label is that of a measure
ORDER = r"\order"  # O(x)
SPACE = r"\space"  # the reals, or the vectors or matrices with these dimensions
SEMIDEFINITE = r"\semidefinite"
PROPERTY = r"\property"  # of a name; its label is a word such as "symmetric"
BETWEEN = r"\between"  # the reals between two ends, or above one
ONWARDS = r"\onwards"  # the integers from one on
DISTRIBUTION = r"\distribution"  # of its parameters; its label is the built-in's name
CONDITIONAL = r"\conditional"  # `Pr(A | B)` as a quotient, then as a mean under some other law
LIMIT = "lim"  # the kind of a binder, whose variable goes to infinity
_DERIVED = re.compile(r"(?P<sign>(grad|hess)[a-z]*_)?(?P<of>\w+)'*")
INDEX_LETTERS = frozenset("ijklmnstKNT")
ACCENTS = (r"\hat", r"\bar", r"\tilde", r"\mathbf", r"\boldsymbol", r"\bm", r"\vec")
Use = tuple[str, int, bool]
_DECORATIONS = re.compile(r"(?<=.)(hat|bar|tilde|star|'|_.*)")


def mark(word: str, *arguments: Expr, label: str = "") -> Expr:
    place = arguments[0].place if arguments else tree.NOWHERE
    return tree.call(f"{word} {label}".strip(), *arguments, place=place)


def word_of(expr: tree.Node) -> str:
    """The mark or built-in function that is applied here, "?" for an unknown one, or else ""."""
    if not (isinstance(expr, tree.Apply) and isinstance(expr.function, tree.Name)):
        return ""
    name = expr.function.name
    if name[0] in "\\?":
        return "?" if name[0] == "?" else name.partition(" ")[0]
    return name if name in BUILT_IN_NAMES else ""


def label_of(expr: tree.Apply) -> str:
    return expr.function.name.partition(" ")[2] if isinstance(expr.function, tree.Name) else ""


def head_of(expr: tree.Node) -> str:
    """The name in `x`, `x_t` or `f_t(x)`, that of an unknown function, or else ""."""
    if word_of(expr) not in ("", "?"):
        return ""
    while isinstance(expr, tree.Apply | tree.Index):
        expr = expr.function if isinstance(expr, tree.Apply) else expr.sequence
    return expr.name if isinstance(expr, tree.Name) else ""


def own_name(expr: Expr) -> str:
    """The name of `x`, one that `x_1` could go by, or else ""."""
    match expr:
        case tree.Index(tree.Name(name), tree.Numeral(text)) if text.isdigit():
            return f"{name}_{text}"
    return expr.name if isinstance(expr, tree.Name) else ""


def family(name: str) -> str:
    """The letter under its accents and labels: `x` for `xhat'`."""
    return name if name.startswith(("grad", "hess", "?")) else _DECORATIONS.sub("", name)


def parts(expr: Expr) -> list[Expr]:
    """The expressions directly inside one. Those of `f_t(x)` are `t` and `x`."""
    match expr:
        case tree.Name() | tree.Numeral():
            return []
        case tree.Binary(_, left, right):
            return [left, right]
        case tree.Apply(function, arguments):
            return [*parts(function), *arguments]
        case tree.Index(sequence, index):
            return [*parts(sequence), index] if head_of(expr) else [sequence, index]
        case tree.Binder(_, bindings, body):
            return [*(b.range for b in bindings if b.range), body]
        case tree.Expectation(draws, body):
            return [*(draw.source for draw in draws), body]
    return [child for child in tree.children(expr) if isinstance(child, Expr)]


def within(*exprs: Expr) -> Iterator[Expr]:
    """Yield these expressions and all of their parts, outermost first."""
    pending = list(exprs[::-1])
    while pending:
        yield (expr := pending.pop())
        pending += parts(expr)[::-1]


def is_mean(expr: Expr) -> bool:
    """Whether it is an expectation, with its distribution shown or not."""
    return word_of(expr) == MEAN or isinstance(expr, tree.Expectation)


def has_extremum(*exprs: Expr) -> bool:
    return any(isinstance(e, tree.Binder) and e.kind in ("sup", "inf") for e in within(*exprs))


def free_names(*exprs: Expr) -> set[str]:
    uses = (use.name for expr in exprs for use in tree.free_uses(expr, frozenset(), {}))
    return {name for name in uses if name[0] not in "\\?" and name not in BUILT_IN_NAMES}


def bound_names(*exprs: Expr) -> set[str]:
    return {name for node in tree.walk(*exprs) for name in tree.bound_by(node)}


def under_binders(expr: Expr) -> Iterator[tuple[Expr, set[str]]]:
    """Yield each name in a sum, a supremum or the like, with the names that this one binds."""
    for outer in within(expr):
        if isinstance(outer, tree.Binder | tree.Expectation):
            heads = outer.bindings if isinstance(outer, tree.Binder) else outer.draws
            bound = {name for head in heads for name in head.names}
            yield from ((inner, bound) for inner in within(outer.body) if head_of(inner))


def rewritten(expr: Expr, change: Callable[[Expr], Expr | None]) -> Expr:
    """A copy in which `change` has replaced each outermost part that it has an answer for."""

    def copy(part: Any) -> Any:
        if isinstance(part, tuple):
            return tuple([copy(each) for each in part])
        if not isinstance(part, tree.Node):
            return part
        if isinstance(part, Expr) and (changed := change(part)) is not None:
            return changed
        if isinstance(part, tree.Name | tree.Numeral):
            return part
        return replace(part, **{k: copy(v) for k, v in vars(part).items() if k != "place"})

    result: Expr = copy(expr)
    return result


def replaced(expr: Expr, old: Expr, new: Expr) -> Expr:
    return rewritten(expr, lambda e: new if e == old else None)


def without_factor(factor: Expr, product: Expr) -> Expr:
    def rest(e: Expr) -> Expr | None:
        if tree.is_infix(e, "*") and factor in parts(e):
            return parts(e)[parts(e)[0] == factor]
        return tree.Numeral("1") if e == factor else None

    return rewritten(product, rest)


def substituted(expr: Expr, values: Mapping[str, Expr]) -> Expr | None:
    """The expression with these values for its free names, unless a binder would get in the way.

    The gradient of a function goes with it, if its value is a name. A prime may mean anything.
    """
    if not bound_names(expr).isdisjoint({*values, *free_names(*values.values())}):
        return None
    for name in {head_of(e) for e in within(expr) if isinstance(e, tree.Apply)} - values.keys():
        if (found := _DERIVED.fullmatch(name)) and (value := values.get(found["of"])):
            if value == tree.Name(found["of"]):
                continue
            if not isinstance(value, tree.Name) or name.endswith("'"):
                return None
            values = {**values, name: tree.Name(found["sign"] + value.name)}
    return rewritten(expr, lambda e: values.get(e.name) if isinstance(e, tree.Name) else None)


def matched(
    pattern: Expr, expr: Expr, variables: frozenset[str], *, shifts: bool = False
) -> dict[str, Expr] | None:
    """The values of the variables that make the pattern into the expression.

    With `shifts`, `t + 1` is made into `s` by the value `s - 1`.
    """
    values: dict[str, Expr] = {}

    def agrees(first: Any, second: Any) -> bool:
        if isinstance(first, tree.Name) and first.name in variables:
            return bool(values.setdefault(first.name, second) == second)
        if shifts and isinstance(first, tree.Binary) and isinstance(second, Expr):
            (name, ahead), (base, offset) = offset_of(first), offset_of(second)
            if isinstance(name, tree.Name) and name.name in variables & INDEX_LETTERS:
                return (base is not None or offset >= ahead) and agrees(
                    name, plus(base, offset - ahead)
                )
        if isinstance(first, tuple) and isinstance(second, tuple):
            return len(first) == len(second) and all(map(agrees, first, second))
        if isinstance(first, tree.Node) and type(first) is type(second):
            return all(agrees(v, vars(second)[k]) for k, v in vars(first).items() if k != "place")
        return bool(first == second)

    return values if agrees(pattern, expr) else None


def is_dual_norm(expr: Expr) -> bool:
    """Whether it is `\\|g\\|_*`, which shows that the plain norm may be any norm."""
    return (
        isinstance(expr, tree.Apply) and word_of(expr) == NORM and label_of(expr) in ("*", r"\star")
    )


def signed_terms(expr: Expr, sign: str = "+") -> list[tuple[str, Expr]]:
    """The terms of a sum, each with the sign that it has when all brackets are gone."""
    opposite = "-" if sign == "+" else "+"
    match expr:
        case tree.Binary("+" | "-" as own, left, right):
            return signed_terms(left, sign) + signed_terms(right, sign if own == "+" else opposite)
        case tree.Unary("-", operand):
            return signed_terms(operand, opposite)
    return [(sign, expr)]


def rational(expr: Expr) -> Fraction | None:
    """The value of a signed numeral, or of a quotient of two."""
    match expr:
        case tree.Numeral(text) if re.fullmatch(r"\d{1,3}(\.\d)?", text):
            return Fraction(text)
        case tree.Unary("-", operand) if (value := rational(operand)) is not None:
            return -value
        case tree.Binary("/", top, bottom) if (value := rational(top)) and rational(bottom):
            return value / (rational(bottom) or 1)
    return None


def offset_of(expr: Expr) -> tuple[Expr | None, int]:
    """Split `n - 1` into `n` and -1."""
    match expr:
        case tree.Numeral(text) if text.isdigit():
            return None, int(text)
        case tree.Binary("+" | "-" as sign, base, tree.Numeral(text)) if text.isdigit():
            return base, int(sign + text)
    return expr, 0


def plus(base: Expr | None, offset: int) -> Expr:
    size = tree.Numeral(str(abs(offset)))
    if base is None:
        return size if offset >= 0 else tree.Unary("-", size)
    return tree.infix("+" if offset > 0 else "-", base, size) if offset else base


def use_of(expr: Expr) -> Use:
    """What tells `x`, `x_t` and `x(t)` apart: the name, how many indices, and if it is applied."""
    is_applied, depth = isinstance(expr, tree.Apply), 0
    inner = expr.function if isinstance(expr, tree.Apply) else expr
    while isinstance(inner, tree.Index):
        inner, depth = inner.sequence, depth + 1
    return head_of(expr), depth, is_applied


def factors_of(expr: Expr) -> list[Expr]:
    """The factors of a product, without its sign and its divisors."""
    match expr:
        case tree.Binary("*", left, right):
            return factors_of(left) + factors_of(right)
        case tree.Binary("/", inner, _) | tree.Unary("-", inner):
            return factors_of(inner)
    return [expr]
