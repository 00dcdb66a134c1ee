"""Which names are numbers, vectors, matrices and functions: what the text says or shows."""

import re
from collections.abc import Sequence
from enum import Enum

from symbound.readers.tex.notation import laws, marks
from symbound.readers.tex.notation.marks import family, free_names, head_of, parts, within, word_of
from symbound.readers.tex.notation.said_of_names import (
    CAPITALS,
    SUPERSCRIPTS,
    Declarations,
)
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr
from symbound.syntax.printer import show

# Before a bracket that holds a sum, these are factors unless something shows them to be functions.
_USUAL_FACTORS = {"alpha", "beta", "gamma", "delta", "eta", "lambda", "epsilon", "varepsilon"}
_USUAL_FACTORS |= {"theta", "kappa", "n", "t", "k"}
_USUAL_ITERATES = {*"uvwxyz", "theta", "beta"}
_CAPITAL = re.compile(r"(bf)*([A-Z]|Sigma|Lambda|Phi|Gamma|Pi|Psi)")
_OF_MATRICES = re.compile(
    r"[Tt]r(ace)?|(log)?det|rank|diag|spec|(lambda|sigma)_m(in|ax)|[Vv]ec|adj|per(m)?"
)
_OF_THEIR_KIND = (marks.MEAN, marks.HIDDEN, marks.ENTRYWISE)  # that of the first argument
# With a power, under a norm or in an exponent, these are matrices in a document that has any.
_USUAL_MATRICES = re.compile(r"(bf)+[A-Z].*|[ABDHMV]|Sigma|Lambda")


class Kind(Enum):
    NUMBER = "number"
    VECTOR = "vector"
    ROW = "row vector"
    MATRIX = "matrix"


NUMBER, VECTOR, ROW, MATRIX = Kind
_PRODUCTS = {(ROW, VECTOR): NUMBER, (VECTOR, ROW): MATRIX, (ROW, MATRIX): ROW}
_PRODUCTS |= {(MATRIX, VECTOR): VECTOR, (MATRIX, MATRIX): MATRIX}


def use_of(expr: Expr) -> tuple[str, int, bool]:
    """What tells `x`, `x_t` and `x(t)` apart: the name, how many indices, and if it is applied."""
    is_applied, depth = isinstance(expr, tree.Apply), 0
    inner = expr.function if isinstance(expr, tree.Apply) else expr
    while isinstance(inner, tree.Index):
        inner, depth = inner.sequence, depth + 1
    return head_of(expr), depth, is_applied


def is_trace(expr: Expr) -> bool:
    is_call = isinstance(expr, tree.Apply) and len(parts(expr)) == 1
    return is_call and re.fullmatch("[Tt]r(ace)?", head_of(expr)) is not None


def factors_of(expr: Expr) -> list[Expr]:
    """The factors of a product, without its sign and its divisors."""
    match expr:
        case tree.Binary("*", left, right):
            return factors_of(left) + factors_of(right)
        case tree.Binary("/", inner, _) | tree.Unary("-", inner):
            return factors_of(inner)
    return [expr]


def may_be_weight(subscript: Expr) -> bool:
    """Whether the subscript of a norm may be a matrix, and is plainly no name of a space."""
    if word_of(subscript) == marks.EITHER:
        subscript = parts(subscript)[1]
    if tree.is_infix(subscript, "^"):
        return marks.rational(parts(subscript)[1]) == -1 and may_be_weight(parts(subscript)[0])
    if isinstance(subscript, tree.Binary):
        return tree.is_infix(subscript, "+") or shows_a_matrix(subscript)
    name = family(head_of(subscript))
    return name.startswith("hess") or (name != "L" and bool(_CAPITAL.fullmatch(name)))


def shows_a_matrix(formula: Expr) -> bool:
    """Whether a capital is transposed or inverted in it, or follows a transpose."""
    for expr in within(formula):
        first, last = (parts(expr) or [expr])[0], (parts(expr) or [expr])[-1]
        is_inverse = tree.is_infix(expr, "^") and last == tree.Unary("-", tree.Numeral("1"))
        if word_of(expr) == marks.TRANSPOSE or is_inverse:
            candidate = first
        elif tree.is_infix(expr, "*") and word_of(factors_of(first)[-1]) == marks.TRANSPOSE:
            candidate = last
        else:
            continue
        if _CAPITAL.fullmatch(family(head_of(candidate))):
            return True
    return False


class Kinds:
    """The kinds of the names in a step and its facts. Earlier formulas have the first say."""

    def __init__(self, formulas: Sequence[Expr], declared: Declarations) -> None:
        self.declared = declared
        self.shown: dict[tuple[str, int, bool], Kind] = {}
        self.guesses: set[str] = set()  # names read as functions, which may be factors
        self.doubted: set[str] = set()  # names read as matrices, which may be numbers
        self._conditions = laws.conditions_of_means(formulas)
        everything = [part for formula in formulas for part in within(formula)]
        self._numbers, self._functions = self._roles(everything)
        powers = (parts(e) for e in everything if tree.is_infix(e, "^"))
        self._started = {head_of(base) for base, power in powers if power == tree.Numeral("0")}
        self._has_means = any(
            word_of(e) == marks.MEAN or isinstance(e, tree.Expectation) for e in everything
        )
        self._bound = marks.bound_names(*formulas)
        holders = (
            e
            for e in everything
            if word_of(e) in (marks.NORM, marks.DOT, marks.TRANSPOSE)
            or (isinstance(e, tree.Apply) and not word_of(e))
        )
        self._points = {head_of(e) for holder in holders for e in within(*parts(holder))}
        settled = [self.settled(formula) for formula in formulas]
        self.uses = {use_of(part) for part in within(*settled) if head_of(part)}
        for expr in within(*settled):
            counters = free_names(*parts(expr)) if isinstance(expr, tree.Index) else set()
            ends = within(*parts(expr)) if tree.is_infix(expr, "..") else ()
            counters = {
                *counters,
                *(e.name for e in ends if isinstance(e, tree.Name)),
            } & marks.INDEX_LETTERS
            self.shown |= {(name, 0, False): NUMBER for name in counters}
        for each in self._exponentiated_matrices(settled):
            self.shown[use_of(each)] = MATRIX
            self.doubted.add(head_of(each))
        for formula in settled:
            for _ in range(2):
                self._infer(formula)
        for _ in range(2):
            for use in sorted(self.uses - set(self.shown)):
                if kind := self._inherited(use):
                    self.shown[use] = kind
            for formula in settled:
                self._infer(formula)
        for formula in settled:
            for expr in within(formula):
                for each in self._possible_matrices(expr):
                    if self.of(each) is None:
                        self.shown[use_of(each)] = MATRIX
                        self.doubted |= {head_of(each)} if head_of(each)[:2] != "bf" else set()
                        self._infer(formula)

    # Function or factor, power or iterate

    def _roles(self, everything: Sequence[Expr]) -> tuple[set[tuple[str, int, bool]], set[str]]:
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

    def _is_factor(self, head: Expr, argument: Expr) -> bool:
        name, says = head_of(head), self.declared.says
        if any(tree.is_infix(e, "+", "-") and head in parts(e) for e in within(argument)):
            return True  # as in `p(1 - p)`, whatever else `p` has stood for
        is_varying = self.declared.causes(name) and use_of(head) not in self._numbers
        if (name in self._functions or is_varying) and not says(name, "matrix"):
            return False
        if _OF_MATRICES.fullmatch(name) and any(map(self._may_be_matrix, within(argument))):
            return False
        if name.startswith(("grad", "hess")) or (
            says(name, "function") and use_of(head) not in self._numbers
        ):
            return False
        if says(name, "matrix") or family(name) in _USUAL_FACTORS:
            return True
        is_usual_function = family(name) in ("f", "g", "h", "phi", "psi", "ell", "F")
        if use_of(head) in self._numbers or says(name, "number"):
            return not (is_usual_function or says(name, "function"))
        if not is_usual_function:
            self.guesses.add(name)
        return False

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
        is_usual = family(name) in _USUAL_FACTORS - {"theta", "beta"} and not free_names(
            *parts(base)
        )
        is_number |= says(name, "number") or is_usual
        if exponent == tree.Name("T") and not is_number:
            return marks.mark(marks.TRANSPOSE, base)
        letters = marks.free_names(exponent)
        is_count = len(letters) == 1 and letters <= marks.INDEX_LETTERS - {"n", "m"}
        is_count &= isinstance(exponent, tree.Name) or tree.is_infix(exponent, "+", "-")
        is_iterated = says(name, "iterate") or says(name, "vector") or name in self._started
        is_start = exponent == tree.Numeral("0") or (exponent == tree.Numeral("1") and is_iterated)
        is_plain = isinstance(base, tree.Name | tree.Index)
        is_plain &= not says(name, "matrix") or family(name) in _USUAL_ITERATES
        is_number |= use_of(base) in self._numbers and family(name) not in _USUAL_ITERATES
        # The terms of a sum such as that of `x^k` have powers, unless `x` is used as a point is.
        is_term = letters <= self._bound and says(SUPERSCRIPTS, "power")
        is_number |= is_term and name not in self._points
        is_plain &= name not in self._bound or name in self._points
        if is_plain and (is_count or is_start) and (is_iterated or not is_number):
            iterate: Expr = tree.Index(tree.Name(f"{name}_up"), exponent, place=base.place)
            for index in parts(base):
                iterate = tree.Index(iterate, index, place=base.place)
            return iterate
        return tree.infix("^", base, exponent)

    # Number, vector or matrix

    def _inherited(self, use: tuple[str, int, bool]) -> Kind | None:
        """The kind of a name that nothing shows: what was said of it, or that of its like."""
        name, depth, is_applied = use
        for kind in (MATRIX, VECTOR, NUMBER):
            said = self.declared.says(name, kind.value) or self.declared.says(
                family(name), kind.value
            )
            if said and not is_applied and not (kind is MATRIX and depth > 1):
                return kind
        alike = (
            k for (n, _, a), k in self.shown.items() if (family(n), a) == (family(name), is_applied)
        )
        return next((kind for kind in alike if kind is not NUMBER), None) if depth < 2 else None

    def of(self, expr: Expr) -> Kind | None:
        """The kind of an expression, as far as it is known."""
        if is_trace(expr):
            return NUMBER
        if name := head_of(expr):
            if name.startswith(("grad", "hess", "ones", "bfones")):
                return self.shown.get(use_of(expr), MATRIX if name[0] == "h" else VECTOR)
            return self.shown.get(use_of(expr))
        match expr:
            case tree.Binary("+" | "-", left, right):
                return self.of(left) or self.of(right)
            case tree.Binary("/" | "^", inner, _) | tree.Unary("-", inner):
                return self.of(inner)
            case tree.Binary("*"):
                kinds = [self.of(factor) for factor in factors_of(expr)]
                shapes = [kind for kind in kinds if kind not in (None, NUMBER)]
                result: Kind | None = None if None in kinds else NUMBER
                for kind in shapes:
                    result = kind if result in (None, NUMBER) else _PRODUCTS.get((result, kind))
                return result
            case tree.Binder("sum" | "prod" | "integral", _, body) | tree.Expectation(_, body):
                return self.of(body)
            case tree.Apply(_, (body, *_)) if word_of(expr) in _OF_THEIR_KIND:
                return self.of(body)
            case tree.Apply(_, (first, _)) if word_of(expr) == "max" and self.of(first) is VECTOR:
                return VECTOR
            case tree.Apply(_, (inner,)) if word_of(expr) == marks.TRANSPOSE:
                plain = self.of(inner)
                return ROW if plain is VECTOR else VECTOR if plain is ROW else plain
        return None if expr == tree.Numeral("0") else NUMBER

    def _infer(self, formula: Expr) -> None:
        everything = list(within(formula))
        for expr in everything:
            if word_of(expr) == marks.TRANSPOSE and head_of(parts(expr)[0]):
                self._demand(parts(expr)[0], None)  # first, as the products round it rest on this
        for expr in everything:
            word, inner = word_of(expr), parts(expr)
            if word in (marks.NORM, marks.TRANSPOSE):
                is_matrix = isinstance(expr, tree.Apply) and re.search("F|op", marks.label_of(expr))
                self._demand(inner[0], MATRIX if is_matrix else None)
            elif word in (marks.DOT, marks.ENTRYWISE, marks.SEMIDEFINITE):
                for each in inner:
                    self._demand(each, MATRIX if word == marks.SEMIDEFINITE else None)
            elif word == marks.ENTRY:
                self._demand(inner[0], MATRIX if inner[2:] else None)
                whole = {head_of(e) for e in within(inner[0]) if self.of(e) in (VECTOR, MATRIX)}
                for each in (e for e in everything if head_of(e) in whole):
                    if parts(each)[-len(inner[1:]) :] == inner[1:]:
                        self._demand(each, NUMBER)
            elif tree.is_infix(expr, "*"):
                self._infer_product(factors_of(expr))
            elif tree.is_infix(expr, "in") and word_of(inner[1]) == marks.SPACE and parts(inner[1]):
                self._demand(inner[0], MATRIX if parts(inner[1])[1:] else VECTOR)
        for expr in everything:
            if tree.is_infix(expr, "+", "-") or isinstance(expr, tree.Chain):
                kinds = [kind for each in parts(expr) if (kind := self.of(each))]
                is_order = isinstance(expr, tree.Chain) and expr.relations[0] not in ("=", "!=")
                for each in parts(expr) if kinds or is_order else ():
                    self._demand(each, kinds[0] if kinds else NUMBER)
            elif tree.is_infix(expr, "/", "^"):
                self._demand(expr.right, NUMBER)
                if expr.operator == "^" and self.of(expr.left) is None:
                    is_inverse = isinstance(expr.right, tree.Unary) and self._may_be_matrix(
                        expr.left
                    )
                    is_square = not self._may_be_matrix(expr.left)
                    if is_inverse or is_square:
                        self._demand(expr.left, MATRIX if is_inverse else NUMBER)
            elif word_of(expr) in ("sqrt", "ln", "exp", "abs", marks.BETWEEN):
                for each in parts(expr):
                    self._demand(each, NUMBER)
            elif isinstance(expr, tree.Binder) and expr.kind in ("sup", "inf"):
                self._demand(expr.body, NUMBER)

    def _may_be_matrix(self, expr: Expr) -> bool:
        name = head_of(expr)
        if name:
            said = self.declared.says(name, "vector") or self.declared.says(family(name), "vector")
            return (
                bool(_CAPITAL.fullmatch(family(name)))
                and not said
                and not self.declared.says(name, "number")
            )
        return isinstance(expr, tree.Binary) and self._may_be_matrix(factors_of(expr.left)[-1])

    def _is_usual_matrix(self, expr: Expr) -> bool:
        is_usual = _USUAL_MATRICES.fullmatch(family(head_of(expr))) and self._may_be_matrix(expr)
        return bool(is_usual) and self.declared.says(CAPITALS, "matrix")

    def _possible_matrices(self, expr: Expr) -> list[Expr]:
        """The names that may be matrices by their font, or as they stand in this expression."""
        found: list[Expr] = []
        if isinstance(expr, tree.Apply) and _OF_MATRICES.fullmatch(head_of(expr)):
            pending = list(expr.arguments)
            while pending:
                each = pending.pop()
                found.append(each)
                inner = [] if head_of(each) else parts(each)
                pending += inner[:1] if tree.is_infix(each, "^", "/") else inner
            found = [e for e in found if family(head_of(e)) not in _USUAL_FACTORS]
        elif tree.is_infix(expr, "*"):
            factors = factors_of(expr)
            if any(self.of(each) not in (None, NUMBER) for each in factors):
                bases = (parts(f)[0] if tree.is_infix(f, "^") else f for f in factors)
                found = [each for each in bases if self._may_be_matrix(each)]
            else:
                found = self._unordered([self._open_capitals(factor) for factor in factors])
        elif tree.is_infix(expr, "^") and tree.is_infix(expr.left, "+", "-"):
            found = self._unordered([[each] for each in self._open_capitals(expr.left)])
        elif isinstance(expr, tree.Apply) and marks.label_of(expr) == marks.WEIGHTED:
            found = [e for e in within(expr.arguments[1]) if self._is_usual_matrix(e)]
        elif head_of(expr).startswith("bf") and self._may_be_matrix(expr):
            found = [] if isinstance(expr, tree.Apply) else [expr]
        says = self.declared.says
        return [e for e in found if head_of(e) and not says(head_of(e), "integer")]

    def _exponentiated_matrices(self, formulas: Sequence[Expr]) -> list[Expr]:
        """The capitals of `e^A e^B`, if they may be matrices: it need not be `e^{A + B}`."""
        found = []
        for product in (e for e in within(*formulas) if tree.is_infix(e, "*")):
            exponents = (parts(f)[0] for f in factors_of(product) if word_of(f) == "exp")
            capitals = (self._open_capitals(exponent) for exponent in exponents)
            found += self._unordered(
                [[e for e in each if family(head_of(e)) not in "CKLNRT"] for each in capitals]
            )
        return [] if self._has_means else found

    def _unordered(self, capitals: Sequence[list[Expr]]) -> list[Expr]:
        """Those of a product's capitals whose order may matter. Each factor has a list."""
        found = [each for listed in capitals for each in listed]
        letters = {family(head_of(each)) for each in found}
        is_usual = self.declared.says(CAPITALS, "matrix") or (
            not (self._has_means or letters.isdisjoint("AMPQUVWXYZ"))
        )
        return found if is_usual and sum(map(bool, capitals)) > 1 else []

    def _open_capitals(self, expr: Expr) -> list[Expr]:
        """The capitals of no known kind that this is made from by arithmetic."""
        if head_of(expr):
            is_open = self.of(expr) is None and not isinstance(expr, tree.Apply)
            return [expr] if is_open and self._may_be_matrix(expr) else []
        inner = parts(expr) if isinstance(expr, tree.Binary | tree.Unary) else []
        return [each for part in inner for each in self._open_capitals(part)]

    def _infer_product(self, factors: Sequence[Expr]) -> None:
        """A row needs a column after it, and a capital beside a vector may be a matrix."""
        for position, factor in enumerate(factors):
            rest = factors[position + 1 :]
            if self.of(factor) in (ROW, MATRIX) and rest:
                known = [self.of(each) for each in rest]
                unknown = [each for each in rest if self.of(each) is None]
                if unknown and VECTOR not in known and (self.of(factor) is ROW or not known[1:]):
                    lower = [each for each in unknown if not self._may_be_matrix(each)]
                    self._demand((lower or unknown[-1:])[0], None if not lower else VECTOR)
            elif (
                rest and self.of(rest[0]) in (VECTOR, MATRIX) and self._may_be_matrix(factor)
            ) and (family(head_of(factor)) not in ("L", "T", "N", "C", "K")):
                self._demand(factor, MATRIX)

    def _demand(self, expr: Expr, kind: Kind | None) -> None:
        """Note that an expression is of this kind. None is a vector, or a matrix if in capitals."""
        if name := head_of(expr):
            is_matrix = self.declared.says(name, "matrix") and not use_of(expr)[1]
            if (kind is NUMBER and is_matrix) or kind is ROW or self.of(expr):
                return
            is_matrix |= self._may_be_matrix(expr) and not isinstance(expr, tree.Apply)
            self.shown[use_of(expr)] = kind or (MATRIX if is_matrix else VECTOR)
            return
        match expr:
            case tree.Binary("+" | "-", left, right):
                for each in (left, right):
                    self._demand(each, kind or self.of(expr))
            case tree.Binary("^", inner, _) if kind is not VECTOR:
                self._demand(inner, kind or MATRIX)
            case tree.Binary("*" | "/") | tree.Unary("-"):
                factors = factors_of(expr)
                if any(
                    self.of(f) not in (None, NUMBER) or word_of(f) == marks.TRANSPOSE
                    for f in factors
                ):
                    return
                open_ = [f for f in factors if self.of(f) is None]
                said = [
                    f
                    for f in open_
                    if head_of(f) and self._inherited(use_of(f)) in (VECTOR, MATRIX)
                ]
                others = [f for f in open_ if family(head_of(f)) not in _USUAL_FACTORS]
                for each in open_ if kind is NUMBER else (said or others or open_)[-1:]:
                    self._demand(each, kind)
            case tree.Binder("sum" | "integral", _, body) | tree.Expectation(_, body):
                self._demand(body, kind)
            case tree.Apply(_, (body, *_)) if word_of(expr) in _OF_THEIR_KIND:
                self._demand(body, kind)
