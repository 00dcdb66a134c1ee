"""Whether a name before a bracket is a function or a factor, and what a superscript is."""

import re
from collections import defaultdict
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
from symbound.readers.tex.notation.said_of_names import (
    CAPITALS,
    LAYERS,
    MASSES,
    SUPERSCRIPTED,
    SUPERSCRIPTS,
    UNCLEAR,
    Declarations,
)
from symbound.readers.tex.notation.subscripts import varies_with_any_draw
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr
from symbound.syntax.printer import show

# Before a bracket that holds a sum, these are factors unless something shows them to be functions.
USUAL_FACTORS = {"alpha", "beta", "gamma", "delta", "eta", "lambda", "epsilon", "varepsilon"}
USUAL_FACTORS |= {"theta", "kappa", "n", "t", "k"}
_S, _T = tree.Name("s"), tree.Name("T")
_USUAL_FUNCTIONS = ("f", "g", "h", "phi", "varphi", "psi", "ell", "F")
_POINTS = {font + letter for font in ("", "bf") for letter in (*"wxyz", "theta")}
_CHOICES = frozenset("aijkAIJ")
_SCALES = (*"abcdmC", "mu", "tau")
_AT_AN_INDEX = [(tree.Name(letter),) for letter in "aij"]
_AT_AN_EXAMPLE = [[tree.Name(letter)] for letter in "ij"]
_MAY_BE_ROWS = ("lambda", "alpha", "delta", "epsilon", "varepsilon")
USUAL_ITERATES = {*"uvwxyz", "theta", "beta"}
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
        self._laws = {} if declared.is_strict else laws.default_laws(formulas[:1])
        self._conditions = laws.conditions_of_means(formulas)
        everything = [part for formula in formulas for part in within(formula)]
        self._numbers, self._functions = _roles(everything)
        self._powers = {
            (head_of(e.left), e.right)
            for e in everything
            if tree.is_infix(e, "^") and head_of(e.left)
        }
        self._has_means = any(map(marks.is_mean, everything))
        self._calls = {use_of(e) for e in everything if isinstance(e, tree.Apply)}
        self._space = _only_space(everything)
        self._has_ones = any(head_of(e) == "ones" for e in everything)
        self._counts_choices = any(word_of(e) in ("binomial", "factorial") for e in everything)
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
        self._indexed = {head_of(e) for e in everything if isinstance(e, tree.Index)}
        self._by_entries = _read_by_entries(everything)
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
        if isinstance(head, tree.Index) and head == _transposed(factors_of(argument)[-1]):
            return True  # as in `x_i (x_i)^T`
        if family(name) in USUAL_FACTORS and _transposed(factors_of(argument)[-1]):
            return True  # as in `t_k (g_k)^T`
        if any(tree.is_infix(e, "/") and _has_factor(e.right, head) for e in within(argument)):
            return True  # as in `n_i (c / n_i)`
        if name == "sigma" and self._has_means and parts(head) in _AT_AN_EXAMPLE:
            return not any(map(self._may_be_matrix, within(argument)))  # or a singular value
        is_varying = self.declared.causes(name) and use_of(head) not in self._numbers
        is_matrix = says(name, "matrix") and name not in self._pointwise
        is_entry = (
            use_of(head) in self._numbers and (name, use_of(head)[1] - 1, True) in self._calls
        )
        if ((name in self._functions and not is_entry) or is_varying) and not is_matrix:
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
        """Whether earlier displays or custom show it."""
        name = head_of(head)
        if name in ("sigma", "rho") and any(map(self._may_be_matrix, within(argument))):
            return False  # an activation, a singular value or a spectral radius
        terms = [term for _, term in marks.signed_terms(factors_of(argument)[-1])]
        is_rate = head == _S and self._has_means and not self.declared.is_strict
        is_usual = _is_usual_factor(head, terms) or (is_rate and terms[1:])
        return use_of(head) in self.declared.factors or bool(
            is_usual and not self.declared.says(name, UNCLEAR)
        )

    def settled(self, formula: Expr) -> Expr:
        """The formula with its products, transposes and iterates told from what they look like."""

        def change(expr: Expr) -> Expr | None:
            if (draw := laws.single_draw(expr)) and (total := self._weighted(expr, *draw)):
                return total
            match expr:
                case tree.Apply() if self._space and word_of(expr) in (marks.NORM, marks.DOT):
                    return self._in_the_space(expr)
                case tree.Apply(_, (head, called, product)) if word_of(expr) == marks.EITHER:
                    power = (parts(product)[0], *parts(parts(product)[0]))
                    is_raised = tree.is_infix(power[0], "^") and marks.rational(power[-1])
                    if (is_raised and self._is_usual_matrix(head)) or self._is_factor(
                        head, product
                    ):
                        return self.settled(product)
                    if isinstance(head, tree.Name) and head.name in self._bound and head_of(called):
                        called = tree.Apply(tree.Name(head_of(called)), (head, *parts(called)))
                    if head_of(head) in self.guesses and head_of(called):
                        self.guesses.add(head_of(called))
                    elif head_of(head) in self.guesses:  # even its sign depends on the guess
                        names = map(tree.Name, sorted(marks.free_names(called)))
                        return tree.call(f"?{head_of(head)} {show(called)}", *names)
                    if isinstance(called, tree.Binary) and isinstance(called.left, tree.Apply):
                        inner = tuple(map(self.settled, called.left.arguments))
                        call: Expr = tree.Apply(called.left.function, inner)
                        if use_of(head) in self._by_entries and called.left.function == head:
                            call = tree.Index(head, inner[0])
                        return self._power(call, self.settled(called.right))
                    return self.settled(called)
                case tree.Apply(_, (quotient, tree.Apply() as mean)) if (
                    word_of(expr) == marks.CONDITIONAL
                ):
                    return self.settled(
                        mean if marks.label_of(mean) in self._conditions else quotient
                    )
                case tree.Apply(head, (argument,)) if not word_of(expr):
                    if use_of(head) in self._by_entries:
                        return tree.Index(head, self.settled(argument), place=expr.place)
                    if self._is_factor(head, argument):
                        return tree.infix("*", self.settled(head), self.settled(argument))
                case tree.Apply(_, (tree.Name() | tree.Index() as members,)) if (
                    word_of(expr) == "ind" and self._has_ones and not self._has_means
                ):  # beside `1_S^T`, `1_S` is a vector
                    return tree.Index(tree.Name("ones"), members, place=expr.place)
                case tree.Binary("^", base, exponent):
                    return self._power(self.settled(base), self.settled(exponent))
            return None

        return marks.rewritten(laws.with_default_laws(formula, self._laws), change)

    def _in_the_space(self, paired: tree.Apply) -> Expr:
        """The space's own norm and inner product are Euclidean. Any other, as in a fact, is not."""
        word, label = word_of(paired), marks.label_of(paired)
        if label != self._space:
            return marks.mark(word, *map(self.settled, paired.arguments), label=f"other {label}")
        vectors = map(self.settled, paired.arguments[: 1 + (word == marks.DOT)])
        return marks.mark(word, *vectors, label="2" * (word == marks.NORM))

    def _weighted(self, mean: Expr, point: str, law: str) -> Expr | None:
        """A mean over 1..K as a sum, if all that may vary with the point shows it."""
        if not (masses := self.masses(law, point)):
            return None
        body = mean.body if isinstance(mean, tree.Expectation) else parts(mean)[0]
        others = {head_of(e) for e in within(body) if point not in free_names(e)}
        hides = any(point in self.declared.causes(name) for name in others) or any(
            varies_with_any_draw(name, self.declared) for name in free_names(body) - {point}
        )
        if hides or point not in free_names(body):
            return None
        return tree.Binder("sum", (masses[0],), tree.infix("*", masses[1], self.settled(body)))

    def masses(self, law: str, point: str) -> tuple[tree.Binding, Expr] | None:
        """The points of a distribution on 1..K, and the mass of one as these formulas write it."""
        size = self.declared.dimensions.get(law)
        if not (size and self.declared.says(law, MASSES)) or law in self._bound:
            return None
        is_indexed = law in self._indexed or (law, 0, False) in self._by_entries
        if point in free_names(size) or (not is_indexed and family(law) in USUAL_FACTORS):
            return None
        name, at = tree.Name(law), tree.Name(point)
        points = tree.Binding((point,), tree.infix("..", tree.Numeral("1"), size))
        return points, tree.Index(name, at) if is_indexed else tree.Apply(name, (at,))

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
        is_row = is_usual and family(name) in _MAY_BE_ROWS and has_matrices
        is_row &= use_of(_T) not in self._numbers | self.declared.factors or (
            name == "lambda" and name in self._points
        )
        if exponent == _T and not is_counted and (is_row or not is_number):
            return marks.mark(marks.TRANSPOSE, base)
        letters = marks.free_names(exponent)
        is_count = len(letters) == 1 and letters <= marks.INDEX_LETTERS - {"n", "m"}
        is_count &= isinstance(exponent, tree.Name) or tree.is_infix(exponent, "+", "-")
        is_count |= says(name, SUPERSCRIPTED) and _is_a_sum_of_counts(exponent)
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
        is_plain &= not says(name, "matrix") or family(name) in USUAL_ITERATES
        is_operand = use_of(base) in self._numbers or (
            name in ("rho", "mu", "c", "q") and use_of(base) in self.declared.factors
        )
        is_number |= is_operand and family(name) not in USUAL_ITERATES
        # The terms of a sum such as that of `x^k` have powers, unless `x` is used as a point is.
        is_term = letters <= self._bound and (says(SUPERSCRIPTS, "power") or self._counts_choices)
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


def _only_space(everything: Sequence[Expr]) -> str:
    """The subscript of an inner product, if all the norms and inner products have it.

    What holds in every dimension holds in that space too.
    """
    paired = [e for e in everything if word_of(e) in (marks.NORM, marks.DOT, marks.TRANSPOSE)]
    labels = {marks.label_of(e) for e in paired if isinstance(e, tree.Apply)}
    is_inner = any(word_of(e) == marks.DOT for e in paired)
    return labels.pop() if is_inner and len(labels) == 1 else ""


def _read_by_entries(everything: Sequence[Expr]) -> set[Use]:
    """The vectors whose entries are written `p(i)`."""
    paired = (e for e in everything if word_of(e) in (marks.NORM, marks.DOT, marks.TRANSPOSE))
    terms = (term for e in paired for part in parts(e)[:2] for _, term in marks.signed_terms(part))
    vectors = {use_of(term) for term in terms if isinstance(term, tree.Name | tree.Index)}
    indexed = (e for e in everything if isinstance(e, tree.Apply) and e.arguments in _AT_AN_INDEX)
    return vectors & {use_of(e.function) for e in indexed if not word_of(e)}


def _has_factor(product: Expr, name: Expr) -> bool:
    factors = factors_of(product)
    return name in (*factors, *(e.left for e in factors if tree.is_infix(e, "^")))


def _is_a_sum_of_counts(exponent: Expr) -> bool:
    terms = [term for _, term in marks.signed_terms(exponent)]
    is_plain = all(isinstance(term, tree.Name | tree.Numeral) for term in terms)
    return (
        is_plain
        and set() < free_names(exponent) & {*"kt"}
        and free_names(exponent) <= marks.INDEX_LETTERS
    )


def _is_usual_factor(head: Expr, terms: Sequence[Expr]) -> bool:
    """Whether it is a factor by custom: `c (1 + x)`, `m (f(x) - f^*)`, `y_i (x_i + b)`."""
    if not terms[1:] or any(head_of(term) in ("k", "n", "s", "t") for term in terms):
        return False  # `w_i(t + 1)` is a value at a time
    letter, has_one = family(head_of(head)), tree.Numeral("1") in terms
    if isinstance(head, tree.Name):
        is_gap = all(family(head_of(term)) in ("f", "F") for term in terms)
        return (has_one and letter in _SCALES) or (is_gap and letter in (*_SCALES, "L", "rho"))
    is_varied = any(isinstance(e, tree.Index) or word_of(e) == "exp" for e in within(*terms))
    return letter == "Delta" or (is_varied and letter in set("awypq" if has_one else "awy"))


def iterates_beside(*formulas: Expr) -> set[Expr]:
    """Each `x_t` set against a plain `x`, as in `x_t - x`, `f(x_t) - f(x)` or `1{x_t = x}`.

    It is a point of its own, and no entry of `x`, even where `x` is bound.
    """
    groups: defaultdict[object, set[Expr]] = defaultdict(set)
    for expr in within(*formulas):
        if tree.is_infix(expr, "+", "-"):
            groups[expr].update(term for _, term in marks.signed_terms(expr))
        elif word_of(expr) == "ind" and isinstance(event := parts(expr)[0], tree.Chain):
            groups[expr].update(event.operands)
        elif isinstance(expr, tree.Apply) and not word_of(expr):
            for position, argument in enumerate(expr.arguments):
                groups[use_of(expr), position].add(argument)
    return {
        each
        for group in groups.values()
        for each in group
        if isinstance(each, tree.Index) and isinstance(each.sequence, tree.Name)
        if each.sequence in group and free_names(each.index) <= {"k", "s", "t"}
    }


def picks(claim: Expr) -> Iterator[tuple[Expr, Expr]]:
    """Yield the `A_t` of an indicator of `A_t = a` in a sum over `a` in `1..K`, with that range."""
    for total in within(claim):
        match total:
            case tree.Binder("sum", (tree.Binding((name,), tree.Binary("..") as span),), body):
                events = (parts(e)[0] for e in within(body) if word_of(e) == "ind")
                for event in (e for e in events if isinstance(e, tree.Chain)):
                    others = [e for e in event.operands if e != tree.Name(name)]
                    is_choice = event.relations == ("=",) and len(others) == 1
                    if (
                        is_choice
                        and family(head_of(others[0])) in _CHOICES
                        and name not in free_names(*parts(others[0]))
                    ):
                        yield others[0], span


def _transposed(expr: Expr) -> Expr | None:
    """What has a transpose or a `T` for its superscript here."""
    is_marked = tree.is_infix(expr, "^") and expr.right == _T
    return parts(expr)[0] if is_marked or word_of(expr) == marks.TRANSPOSE else None
