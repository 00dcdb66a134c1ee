"""Which names are numbers, vectors and matrices: what the text says or shows."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import Enum

from symbound.readers.tex.notation import marks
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
from symbound.readers.tex.notation.roles import (
    CAPITAL,
    OF_MATRICES,
    USUAL_FACTORS,
    USUAL_ITERATES,
    Roles,
)
from symbound.readers.tex.notation.said_of_names import (
    CAPITALS,
    Declarations,
    each_a_matrix,
)
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr

_BY_ENTRIES = ("exp", "ln", "sqrt")  # or functions of a matrix
_USUAL_NUMBERS = {*"CGKLMNRT", "Delta"}
_BESIDE_IDENTITY = re.compile("[AHMPQW]|Sigma")
_MOST_NAMES = 12
_OF_THEIR_KIND = (marks.MEAN, marks.HIDDEN, marks.ENTRYWISE)  # that of the first argument


class Kind(Enum):
    NUMBER = "number"
    VECTOR = "vector"
    ROW = "row vector"
    MATRIX = "matrix"


NUMBER, VECTOR, ROW, MATRIX = Kind
_PRODUCTS = {(ROW, VECTOR): NUMBER, (VECTOR, ROW): MATRIX, (ROW, MATRIX): ROW}
_PRODUCTS |= {(MATRIX, VECTOR): VECTOR, (MATRIX, MATRIX): MATRIX}


def is_trace(expr: Expr) -> bool:
    is_call = isinstance(expr, tree.Apply) and len(parts(expr)) == 1
    return is_call and re.fullmatch("[Tt]r(ace)?", head_of(expr)) is not None


def may_be_weight(subscript: Expr) -> bool:
    """Whether the subscript of a norm may be a matrix, and is plainly no name of a space."""
    if word_of(subscript) == marks.EITHER:
        subscript = parts(subscript)[1]
    if tree.is_infix(subscript, "^"):
        return marks.rational(parts(subscript)[1]) == -1 and may_be_weight(parts(subscript)[0])
    if isinstance(subscript, tree.Binary):
        return tree.is_infix(subscript, "+") or shows_a_matrix(subscript)
    name = family(head_of(subscript))
    return name.startswith("hess") or (name != "L" and bool(CAPITAL.fullmatch(name)))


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
        if CAPITAL.fullmatch(family(head_of(candidate))):
            return True
    return False


class Kinds(Roles):
    """The kinds of the names in a step and its facts. Earlier formulas have the first say."""

    def __init__(self, formulas: Sequence[Expr], declared: Declarations) -> None:
        super().__init__(formulas, declared)
        self.shown: dict[Use, Kind] = {use: Kind(word) for use, word in declared.forced}
        self.doubted = {use[0] for use in self.shown}  # names whose kind is a guess
        self._products = _PRODUCTS | ({(VECTOR, VECTOR): NUMBER} if declared.has_inner_dots else {})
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
        self._share_among_arguments(settled)
        for formula in settled:
            for expr in within(formula):
                for each in self._possible_matrices(expr):
                    if self.of(each) is None:
                        self.shown[use_of(each)] = MATRIX
                        self.doubted |= {head_of(each)} if head_of(each)[:2] != "bf" else set()
                        self._infer(formula)

    def _share_among_arguments(self, formulas: Sequence[Expr]) -> None:
        """A function that takes a vector in some place takes one there throughout."""
        places = defaultdict[object, list[Expr]](list)
        for call in (e for e in within(*formulas) if isinstance(e, tree.Apply) and not word_of(e)):
            for position, argument in enumerate(call.arguments):
                places[use_of(call), len(call.arguments), position].append(argument)
        for arguments in places.values():
            names = [e for e in arguments if head_of(e) and self.of(e) is None]
            for each in names if VECTOR in map(self.of, arguments) else ():
                self._demand(each, VECTOR)
        for formula in formulas:
            self._infer(formula)

    def _inherited(self, use: Use) -> Kind | None:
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
                    result = (
                        kind if result in (None, NUMBER) else self._products.get((result, kind))
                    )
                last = family(head_of(factors_of(expr)[-1])).removeprefix("bf")
                is_applied = result is MATRIX and kinds[-1] is None and last in USUAL_ITERATES
                return VECTOR if is_applied else result
            case tree.Binder("sum" | "prod" | "integral", _, body) | tree.Expectation(_, body):
                return self.of(body)
            case tree.Apply(_, (body, *_)) if word_of(expr) in _OF_THEIR_KIND:
                return self.of(body)
            case tree.Apply(_, (inner,)) if word_of(expr) in _BY_ENTRIES and self.of(inner):
                return self.of(inner)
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
                is_point = word == marks.DOT and any(map(self._is_small_letter, inner))
                for each in inner:
                    usual = VECTOR if is_point and self._is_random_letter(each) else None
                    self._demand(each, MATRIX if word == marks.SEMIDEFINITE else usual)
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
            elif word_of(expr) in ("sqrt", "ln", "exp", "abs", "cosh", "sinh", marks.BETWEEN):
                for each in parts(expr):
                    self._demand(each, NUMBER)
            elif isinstance(expr, tree.Binder) and expr.kind in ("sup", "inf"):
                self._demand(expr.body, NUMBER)

    def _possible_matrices(self, expr: Expr) -> list[Expr]:
        """The names that may be matrices by their font, or as they stand in this expression."""
        found: list[Expr] = []
        if isinstance(expr, tree.Apply) and OF_MATRICES.fullmatch(head_of(expr)):
            pending = list(expr.arguments)
            while pending:
                each = pending.pop()
                found.append(each)
                inner = [] if head_of(each) else parts(each)
                pending += inner[:1] if tree.is_infix(each, "^", "/") else inner
            found = [e for e in found if family(head_of(e)) not in USUAL_FACTORS]
        elif tree.is_infix(expr, "*"):
            factors = factors_of(expr)
            if any(self.of(each) not in (None, NUMBER) for each in factors):
                bases = (parts(f)[0] if tree.is_infix(f, "^") else f for f in factors)
                found = [each for each in bases if self._may_be_matrix(each)]
            else:
                found = self._unordered([self._open_capitals(factor) for factor in factors])
        elif tree.is_infix(expr, "^") and tree.is_infix(expr.left, "+", "-"):
            found = self._unordered([[each] for each in self._open_capitals(expr.left)])
        elif tree.is_infix(expr, "+", "-") and expr.left == tree.Name("I"):  # as in `I - eta A`
            capitals = [e for e in factors_of(expr.right) if _BESIDE_IDENTITY.fullmatch(head_of(e))]
            found = [expr.left, *capitals] if capitals and not self._has_means else []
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
        found = [] if self._has_means else found
        for holder in within(*formulas):  # nor is a trace taken of a number
            for each in within(holder) if OF_MATRICES.fullmatch(head_of(holder)) else [holder]:
                terms = _summands(parts(each)[0]) if word_of(each) in _BY_ENTRIES else []
                inner = (e for term in terms for e in self._open_capitals(term))
                found += [
                    e for e in inner if self._is_plainly_matrix(e, is_held=each is not holder)
                ]
        return found

    def _is_plainly_matrix(self, capital: Expr, *, is_held: bool) -> bool:
        name = head_of(capital)
        return name.startswith("bf") or (is_held and family(name) not in "CKLNRT")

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

    def _is_small_letter(self, expr: Expr) -> bool:
        return (
            head_of(expr).islower()
            and self.of(expr) in (None, VECTOR)
            and not self._may_be_matrix(expr)
        )

    def _is_random_letter(self, expr: Expr) -> bool:
        """Whether it is an `X` that nothing calls a matrix, or the mean of one."""
        name = head_of(parts(expr)[0] if word_of(expr) == marks.MEAN else expr)
        return family(name) in ("X", "Y", "Z") and not self.declared.says(name, "matrix")

    def _is_image(self, expr: Expr) -> bool:
        """Whether it is a capital times a letter that is usually a vector."""
        *before, last = factors_of(expr)
        is_point = family(head_of(last)).removeprefix("bf") in USUAL_ITERATES
        return is_point and any(map(self._may_be_matrix, before))

    def _demand(self, expr: Expr, kind: Kind | None) -> None:
        """Note that an expression is of this kind. None is a vector, or a matrix if in capitals."""
        if name := head_of(expr):
            is_whole = not use_of(expr)[1] or self.declared.says(name, each_a_matrix(expr))
            is_matrix = self.declared.says(name, "matrix") and is_whole
            if (kind is NUMBER and is_matrix) or kind is ROW or self.of(expr):
                return
            is_matrix |= self._may_be_matrix(expr) and not isinstance(expr, tree.Apply)
            self.shown[use_of(expr)] = kind or (MATRIX if is_matrix else VECTOR)
            return
        match expr:
            case tree.Binary("+" | "-", left, right):
                if not (kind or self.of(expr)) and any(map(self._is_image, (left, right))):
                    kind = VECTOR  # as in `Y - X b`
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
                others = [f for f in open_ if family(head_of(f)) not in USUAL_FACTORS]
                said = factors[-1:] if kind is VECTOR and self._is_image(expr) else said
                for each in open_ if kind is NUMBER else (said or others or open_)[-1:]:
                    self._demand(each, kind)
            case tree.Binder("sum" | "integral", _, body) | tree.Expectation(_, body):
                self._demand(body, kind)
            case tree.Apply(_, (body, *_)) if word_of(expr) in _OF_THEIR_KIND:
                self._demand(body, kind)


def _summands(expr: Expr) -> list[Expr]:
    """The expression, and what the sums and means among its factors are of."""
    factors = (each for _, term in marks.signed_terms(expr) for each in factors_of(term))
    bodies = (
        e.body if isinstance(e, tree.Binder) else parts(e)[0]
        for e in factors
        if word_of(e) == marks.MEAN or (isinstance(e, tree.Binder) and e.kind == "sum")
    )
    return [expr, *(each for body in bodies for each in _summands(body))]


def _is_said_vector(expr: Expr, declared: Declarations) -> bool:
    return isinstance(expr, tree.Name) and declared.says(expr.name, "vector")


def second_thoughts(claim: Expr, declared: Declarations) -> Iterator[Declarations]:
    """What else the names may be, if the claim makes no sense as they were taken."""
    words = {name: said - {"vector", "number"} for name, said in declared.words.items()}
    for name in (n for n in words if n[0].islower() and n.isalpha() and "matrix" in words[n]):
        words[name] = words[name] - {"matrix"} | {"vector"}
    products = (parts(e) for e in within(claim) if tree.is_infix(e, "*"))
    if not any(all(_is_said_vector(each, declared) for each in pair) for pair in products):
        yield replace(declared, words=words)  # but `u × v` is no product of numbers
    if declared.is_strict:
        return
    kinds = Kinds([claim], declared)
    matrices = sorted(use for use in kinds.uses if kinds.shown.get(use) is MATRIX)
    names = {use[0] for use in matrices}
    if len(names) == 1 and names <= _USUAL_NUMBERS:  # with no other matrix, order cannot matter
        yield replace(declared, forced=tuple((use, NUMBER.value) for use in matrices))
    others = marks.INDEX_LETTERS | USUAL_FACTORS - {"theta", "beta", "delta", "lambda"} | {"pi"}
    uses = [use for use in sorted(kinds.uses) if use[0][0] != "?" and use[0] not in others]
    for use in uses[:_MOST_NAMES]:
        (name, depth, is_applied), was = use, kinds.shown.get(use)
        is_capital = CAPITAL.fullmatch(family(name)) or name == "Delta"
        is_word = is_applied and re.fullmatch("diag|[A-Z][a-z]{2}.*", name)
        if was is not MATRIX and (is_capital or is_word):
            yield replace(declared, forced=((use, MATRIX.value),))
        if was is not VECTOR and not is_applied and (depth or not is_capital):
            yield replace(declared, forced=((use, VECTOR.value),))
