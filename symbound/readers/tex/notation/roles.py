"""Whether a name before a bracket is a function or a factor, and what a superscript is."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from symbound.readers.tex.notation import laws, marks
from symbound.readers.tex.notation.marks import (
    Use,
    factors_of,
    family,
    free_names,
    head_of,
    parts,
    use_of,
    within,
    word_of,
)
from symbound.readers.tex.notation.said_of_names import CAPITALS, LAYERS, SUPERSCRIPTS, Declarations
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr
from symbound.syntax.printer import show

# Before a bracket that holds a sum, these are factors unless something shows them to be functions.
USUAL_FACTORS = {"alpha", "beta", "gamma", "delta", "eta", "lambda", "epsilon", "varepsilon"}
USUAL_FACTORS |= {"theta", "kappa", "n", "t", "k"}
_T = tree.Name("T")
_USUAL_FUNCTIONS = ("f", "g", "h", "phi", "varphi", "psi", "ell", "F")
_POINTS = {font + letter for font in ("", "bf") for letter in (*"wxyz", "theta")}
_BEFORE_GAPS = {*"acmCL", "mu", "rho", "tau"}  # factors, before the likes of `(f(x) - f^*)`
_USUAL_ITERATES = {*"uvwxyz", "theta", "beta"}
CAPITAL = re.compile(r"(bf)*([A-Z]|Sigma|Lambda|Phi|Gamma|Pi|Psi)")
OF_MATRICES = re.compile(
    r"[Tt]r(ace)?|(log)?det|rank|diag|spec|(lambda|sigma)_m(in|ax)|[Vv]ec|adj|per(m)?"
)
# With a power, under a norm or in an exponent, these are matrices in a document that has any.
_USUAL_MATRICES = re.compile(r"(bf)+[A-Z].*|[ABDHMV]|Sigma|Lambda")


def _roles(everything: Sequence[Expr]) -> tuple[set[Use], set[str]]:
    """The names that stand in arithmetic with no bracket after them; those that are applied."""
    numbers, functions = set(), set()
    for expr in everything:
        operands: Sequence[Expr] = ()
        match expr:
            case tree.Binary("^", base, tree.Numeral(text)) if text not in "01":
                operands = [base]
            case tree.Binary("^", _, exponent):
                operands = [] if exponent == tree.Name("T") else [exponent]
            case tree.Binary("+" | "-" | "*" | "/" | "..") | tree.Chain() | tree.Unary("-"):
                operands = parts(expr)
            case tree.Apply(_, arguments) if word_of(expr) in ("sqrt", "ln", "exp", "abs"):
                operands = arguments
            case tree.Apply(_, (first, *rest)) if not word_of(expr):
                if rest or head_of(first) or isinstance(first, tree.Numeral):
                    functions.add(head_of(expr))
        numbers |= {use_of(x) for x in operands if isinstance(x, tree.Name | tree.Index)}
    # The product that `c(x)^2` may be is no evidence of itself.
    heads = [
        e.arguments[0]
        for e in everything
        if isinstance(e, tree.Apply) and word_of(e) == marks.EITHER
    ]
    for head in heads:
        others = sum(e == head for e in everything) - 2 * heads.count(head)
        if others <= 0:
            numbers.discard(use_of(head))
    return numbers, functions


def with_roles(declared: Declarations, claim: Expr) -> Declarations:
    """Note which names this claim shows to be factors or functions, for the steps after it."""
    numbers, functions = _roles(list(within(claim)))
    return replace(
        declared, factors=declared.factors | numbers, applied=declared.applied | functions
    )


class Roles:
    """The roles of the names in a step and its facts."""

    def __init__(self, formulas: Sequence[Expr], declared: Declarations) -> None:
        self.declared = declared
        self.guesses: set[str] = set()  # names read as functions, which may be factors
        self._conditions = laws.conditions_of_means(formulas)
        everything = [part for formula in formulas for part in within(formula)]
        self._numbers, self._functions = _roles(everything)
        self._powers = {
            (head_of(e.left), e.right)
            for e in everything
            if tree.is_infix(e, "^") and head_of(e.left)
        }
        self._has_means = any(
            word_of(e) == marks.MEAN or isinstance(e, tree.Expectation) for e in everything
        )
        self._has_ones = any(head_of(e) == "ones" for e in everything)
        self._bound = marks.bound_names(*formulas)
        holders = (
            e
            for e in everything
            if word_of(e) in (marks.NORM, marks.DOT, marks.TRANSPOSE)
            or (isinstance(e, tree.Apply) and not word_of(e))
        )
        self._points = {head_of(e) for holder in holders for e in within(*parts(holder))}
        self._pointwise = {  # `H(x)` is a matrix that varies, as nobody writes `Hx` so
            head_of(e)
            for e in everything
            if isinstance(e, tree.Apply)
            and family(head_of(e.arguments[0]) if e.arguments else "") in _POINTS
        }
        self._multipliers = {use_of(each) for each in self._shaped_factors(everything)}

    def _shaped_factors(self, everything: Sequence[Expr]) -> Iterator[Expr]:
        """The names that are transposed, and the `A` that ends a product `x^T A (y - z)`."""
        inner = {id(e.left) for e in everything if tree.is_infix(e, "*")}
        for expr in everything:
            if (row := _transposed(expr)) and isinstance(row, tree.Name | tree.Index):
                yield from [row] * (word_of(expr) == marks.TRANSPOSE or self._may_be_matrix(row))
            elif tree.is_infix(expr, "*") and id(expr) not in inner:
                before, last = factors_of(expr)[-2:]
                is_usual = _USUAL_MATRICES.fullmatch(family(head_of(last)))
                if is_usual and _transposed(before) and isinstance(last, tree.Apply):
                    yield last.function

    def _is_factor(self, head: Expr, argument: Expr) -> bool:
        name, says = head_of(head), self.declared.says
        if any(tree.is_infix(e, "+", "-") and head in parts(e) for e in within(argument)):
            return True  # as in `p(1 - p)`, whatever else `p` has stood for
        if isinstance(head, tree.Index) and head == (_transposed(argument) or argument):
            return True  # as in `x_i (x_i)^T`
        is_varying = self.declared.causes(name) and use_of(head) not in self._numbers
        is_matrix = says(name, "matrix") and name not in self._pointwise
        if (name in self._functions or is_varying) and not is_matrix:
            return False
        if OF_MATRICES.fullmatch(name) and any(map(self._may_be_matrix, within(argument))):
            return False
        if name.startswith(("grad", "hess")) or (
            says(name, "function") and use_of(head) not in self._numbers
        ):
            return False
        if says(name, "matrix") or family(name) in USUAL_FACTORS:
            return True
        is_usual_function = family(name) in _USUAL_FUNCTIONS
        if use_of(head) in self._numbers | self._multipliers or says(name, "number"):
            return not (is_usual_function or says(name, "function"))
        if not (is_usual_function or name in self.declared.applied) and self._was_factor(
            head, argument
        ):
            return True
        if not is_usual_function:
            self.guesses.add(name)
        return False

    def _was_factor(self, head: Expr, argument: Expr) -> bool:
        """Whether earlier displays show it, or it is a random sign such as `\\sigma_i`."""
        name = head_of(head)
        if name in ("sigma", "rho") and any(map(self._may_be_matrix, within(argument))):
            return False  # an activation, a singular value or a spectral radius
        is_sign = (
            name == "sigma"
            and self._has_means
            and parts(head) in ([tree.Name("i")], [tree.Name("j")])
        )
        terms = marks.signed_terms(factors_of(argument)[-1])
        is_gap = terms[1:] and all(family(head_of(term)) in ("f", "F") for _, term in terms)
        return (
            is_sign
            or bool(is_gap and name in _BEFORE_GAPS)
            or use_of(head) in self.declared.factors
        )

    def settled(self, formula: Expr) -> Expr:
        """The formula with its products, transposes and iterates told from what they look like."""

        def change(expr: Expr) -> Expr | None:
            match expr:
                case tree.Apply(_, (head, called, product)) if word_of(expr) == marks.EITHER:
                    power = (parts(product)[0], *parts(parts(product)[0]))
                    is_raised = tree.is_infix(power[0], "^") and marks.rational(power[-1])
                    if (is_raised and self._is_usual_matrix(head)) or self._is_factor(
                        head, product
                    ):
                        return self.settled(product)
                    if head_of(head) in self.guesses:  # even its sign depends on the guess
                        names = map(tree.Name, sorted(marks.free_names(called)))
                        return tree.call(f"?{head_of(head)} {show(called)}", *names)
                    if isinstance(called, tree.Binary) and isinstance(called.left, tree.Apply):
                        inner = tuple(map(self.settled, called.left.arguments))
                        call = tree.Apply(called.left.function, inner)
                        return self._power(call, self.settled(called.right))
                    return self.settled(called)
                case tree.Apply(_, (quotient, tree.Apply() as mean)) if (
                    word_of(expr) == marks.CONDITIONAL
                ):
                    return self.settled(
                        mean if marks.label_of(mean) in self._conditions else quotient
                    )
                case tree.Apply(head, (argument,)) if not word_of(expr):
                    if self._is_factor(head, argument):
                        return tree.infix("*", self.settled(head), self.settled(argument))
                case tree.Apply(_, (tree.Name() | tree.Index() as members,)) if (
                    word_of(expr) == "ind" and self._has_ones and not self._has_means
                ):  # beside `1_S^T`, `1_S` is a vector
                    return tree.Index(tree.Name("ones"), members, place=expr.place)
                case tree.Binary("^", base, exponent):
                    return self._power(self.settled(base), self.settled(exponent))
            return None

        return marks.rewritten(formula, change)

    def _power(self, base: Expr, exponent: Expr) -> Expr:
        name, says = head_of(base), self.declared.says
        terms = [factors_of(e)[0] for e in parts(base)] if tree.is_infix(base, "+", "-") else []
        is_number = isinstance(base, tree.Numeral) or any(
            isinstance(t, tree.Numeral) for t in terms
        )
        is_number |= word_of(base) not in ("", "?", marks.TRANSPOSE) or tree.is_infix(base, "/")
        is_usual = family(name) in USUAL_FACTORS - {"theta", "beta"} and not free_names(
            *parts(base)
        )
        is_number |= says(name, "number") or is_usual
        own = {power for head, power in self._powers if head == name}
        is_counted = any(power != _T and "T" in free_names(power) for power in own)
        has_matrices = says(CAPITALS, "matrix") or ("A", _T) in self._powers
        is_row = is_usual and name == "lambda" and has_matrices
        is_row &= name in self._points or use_of(_T) not in self._numbers
        if exponent == _T and not is_counted and (is_row or not is_number):
            return marks.mark(marks.TRANSPOSE, base)
        letters = marks.free_names(exponent)
        is_count = len(letters) == 1 and letters <= marks.INDEX_LETTERS - {"n", "m"}
        is_count &= isinstance(exponent, tree.Name) or tree.is_infix(exponent, "+", "-")
        is_iterated = says(name, "iterate") or says(name, "vector") or tree.Numeral("0") in own
        is_start = exponent == tree.Numeral("0") or (exponent == tree.Numeral("1") and is_iterated)
        # Nobody raises to the power 1: `W^1` is the first of some matrices, and `W^2` the second.
        is_layer = self.declared.redefines(LAYERS + name.removeprefix("bf")) or (
            tree.Numeral("1") in own and self._may_be_matrix(base)
        )
        is_layer &= isinstance(base, tree.Name | tree.Index) and not any(
            isinstance(e, tree.Unary) or tree.is_infix(e, "/") for e in within(exponent)
        )
        is_plain = isinstance(base, tree.Name | tree.Index)
        is_plain &= not says(name, "matrix") or family(name) in _USUAL_ITERATES
        is_number |= use_of(base) in self._numbers and family(name) not in _USUAL_ITERATES
        # The terms of a sum such as that of `x^k` have powers, unless `x` is used as a point is.
        is_term = letters <= self._bound and says(SUPERSCRIPTS, "power")
        is_number |= is_term and name not in self._points
        is_plain &= name not in self._bound or name in self._points
        if is_layer or (is_plain and (is_count or is_start) and (is_iterated or not is_number)):
            iterate: Expr = tree.Index(tree.Name(f"{name}_up"), exponent, place=base.place)
            for index in parts(base):
                iterate = tree.Index(iterate, index, place=base.place)
            return iterate
        return tree.infix("^", base, exponent)

    def _may_be_matrix(self, expr: Expr) -> bool:
        name = head_of(expr)
        if name:
            said = self.declared.says(name, "vector") or self.declared.says(family(name), "vector")
            return (
                bool(CAPITAL.fullmatch(family(name)))
                and not said
                and not self.declared.says(name, "number")
            )
        if tree.is_infix(expr, "+", "-") and isinstance(expr.right, tree.Numeral):
            return head_of(expr.left) not in set("CKLNT") and self._may_be_matrix(expr.left)
        return isinstance(expr, tree.Binary) and self._may_be_matrix(factors_of(expr.left)[-1])

    def _is_usual_matrix(self, expr: Expr) -> bool:
        is_usual = _USUAL_MATRICES.fullmatch(family(head_of(expr))) and self._may_be_matrix(expr)
        return bool(is_usual) and self.declared.says(CAPITALS, "matrix")


def _transposed(expr: Expr) -> Expr | None:
    """What has a transpose or a `T` for its superscript here."""
    is_marked = tree.is_infix(expr, "^") and expr.right == _T
    return parts(expr)[0] if is_marked or word_of(expr) == marks.TRANSPOSE else None
