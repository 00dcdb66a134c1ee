"""What every norm obeys, at those of a step that are read as unknown functions."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, permutations, product

from symbound.readers.tex.expressions import BARE_FUNCTIONS
from symbound.readers.tex.notation import marks
from symbound.readers.tex.notation.kinds import MATRIX, NUMBER, VECTOR, Kinds
from symbound.readers.tex.notation.marks import label_of, parts, within, word_of
from symbound.readers.tex.notation.said_of_names import MAYBE_SYMMETRIC, UNCLEAR
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr

_MOST_NORMS = 8
_ANALYSED = ("1", "2", r"\infty")
# With a subscript that may be a number below 1, it need be no norm.
_MAYBE_NO_NORM = re.compile(
    r".*(0|\.|\\frac|/|\\psi).*|(L[_^])?([kpqrs]|\\alpha|\\beta|\\gamma)(,.*)?\*?"
)
_EIGENVALUES = {"lambda_max": "<=", "lambda_min": ">="}
_OPERATOR = re.compile(r"|2|F|(\\[a-z]+)*op")  # each bounds how much a matrix stretches a vector


def has_euclidean_norm(claim: Expr, kinds: Kinds) -> bool:
    """Whether a norm with no subscript is the Euclidean one there."""
    has_dual = any(map(marks.is_dual_norm, within(claim)))
    return not (has_dual or kinds.declared.says("norm", "general"))


def norm_laws(claim: Expr, kinds: Kinds) -> Iterator[Expr]:
    found = list(dict.fromkeys(within(claim)))
    norms = [e for e in found if isinstance(e, tree.Apply) and word_of(e) == marks.NORM]
    norms = [e for e in norms if not _MAYBE_NO_NORM.fullmatch(label_of(e))][:_MOST_NORMS]
    is_euclidean = has_euclidean_norm(claim, kinds)
    operators = [e for e in norms if kinds.of(e.arguments[0]) is MATRIX]
    # The star of a matrix is the nuclear norm, which is dual to one norm only.
    duals = [e for e in norms if e not in operators or not kinds.declared.says("norm", "general")]
    laws = [*_dualities(duals, [pair for e in found if (pair := _paired(e))])]
    for norm in norms:
        label = label_of(norm)
        is_plain = label == "2" or (not label and is_euclidean)
        stretching = [e for e in operators if _OPERATOR.fullmatch(label_of(e))]
        stretching = [e for e in stretching if label_of(e) or is_euclidean]
        if norm in operators:
            laws += _of_rank_one(norm, kinds) if norm in stretching else ()
            stretching = stretching if norm in stretching else []
        elif is_plain:
            laws += [_stretched(each, norm) for each in stretching]
        else:
            stretching = []
        is_analysed = (is_plain or label in _ANALYSED) and norm not in operators
        if stretching or not is_analysed:
            laws += _by_parts(norm, norms, stretching, kinds)
        if not is_analysed:
            laws += _triangles(norm, [e for e in norms if e != norm and _is_alike(e, norm)])
    yield from dict.fromkeys(laws)


def conjugate_norms(claim: Expr, facts: Sequence[Expr]) -> Iterator[Expr]:
    """Hölder's inequality for a norm `p` and a norm `q`, unless one of these has a value."""
    norms = [e for e in within(claim) if isinstance(e, tree.Apply) and word_of(e) == marks.NORM]
    valued = (f for f in facts if isinstance(f, tree.Chain) and "=" in f.relations)
    if any(
        len(marks.free_names(f) & {"p", "q"}) == 1 and marks.head_of(parts(f)[0]) in "pq"
        for f in valued
    ):
        return
    pairs = [set(pair) for e in within(claim) if (pair := _paired(e))]
    for first, second in product(norms, repeat=2):
        vectors = first.arguments[0], second.arguments[0]
        if (label_of(first), label_of(second)) == ("p", "q") and set(vectors) in pairs:
            size = tree.call("abs", marks.mark(marks.DOT, *vectors))
            yield tree.comparison(size, "<=", tree.infix("*", first, second))


def spectral_laws(claim: Expr, kinds: Kinds) -> Iterator[Expr]:
    """A quadratic form lies between the extreme eigenvalues of its matrix, times `|v|^2`."""
    found = list(dict.fromkeys(within(claim)))
    lengths = (parts(e)[0] for e in found if word_of(e) in (marks.NORM, marks.TRANSPOSE))
    vectors = [v for v in dict.fromkeys(lengths) if kinds.of(v) is VECTOR][:_MOST_NORMS]
    for extreme in found:
        relation = _EIGENVALUES.get(marks.head_of(extreme))
        if relation and isinstance(extreme, tree.Apply) and len(parts(extreme)) == 1:
            matrix = extreme.arguments[0]
            for v in vectors if _is_presumably_symmetric(matrix, kinds) else ():
                form = marks.mark(marks.DOT, v, tree.infix("*", matrix, v))
                square = tree.infix("^", marks.mark(marks.NORM, v, label="2"), tree.Numeral("2"))
                yield tree.comparison(form, relation, tree.infix("*", extreme, square))


def _is_presumably_symmetric(matrix: Expr, kinds: Kinds) -> bool:
    """Whether the text says so, or else has said nothing of it that is not understood."""
    said = [kinds.declared.words.get(name, frozenset()) for name in marks.free_names(matrix)]
    is_plain = all(UNCLEAR not in words or words & {"symmetric", MAYBE_SYMMETRIC} for words in said)
    return is_plain and kinds.of(matrix) is MATRIX


def _alike(norm: tree.Apply, inner: Expr) -> tree.Apply:
    return tree.Apply(norm.function, (inner, *norm.arguments[1:]))


def _is_alike(first: tree.Apply, second: tree.Apply) -> bool:
    return _alike(first, second.arguments[0]) == second


def _paired(expr: Expr) -> Sequence[Expr]:
    """The two vectors of an inner product."""
    first = (parts(expr) or [expr])[0]
    if tree.is_infix(expr, "*") and word_of(first) == marks.TRANSPOSE:
        return [parts(first)[0], parts(expr)[1]]
    return parts(expr) if word_of(expr) == marks.DOT else []


def _dualities(norms: Sequence[tree.Apply], pairs: Sequence[Sequence[Expr]]) -> Iterator[Expr]:
    """`|u · v| <= |u|_* |v|`, for a norm and its dual, or for a matrix and its inverse."""
    candidates = [
        (dual, marks.mark(marks.NORM, other))
        for dual in filter(marks.is_dual_norm, norms)
        for pair in pairs
        for one, other in (pair, pair[::-1])
        if one == parts(dual)[0]
    ]
    candidates += [(a, b) for a, b in permutations(norms, 2) if _is_dual(a, b)] if pairs else []
    for dual, norm in candidates:
        size = tree.call("abs", marks.mark(marks.DOT, parts(dual)[0], parts(norm)[0]))
        yield tree.comparison(size, "<=", tree.infix("*", dual, norm))


def _is_dual(dual: tree.Apply, norm: tree.Apply) -> bool:
    if label_of(dual) == label_of(norm) == marks.WEIGHTED:
        inverse = tree.infix("^", norm.arguments[1], tree.Unary("-", tree.Numeral("1")))
        return dual.arguments[1] == inverse
    is_starred = re.fullmatch(rf"{re.escape(label_of(norm))},?(\*|\\star)", label_of(dual))
    return bool(is_starred) and dual.arguments[1:] == norm.arguments[1:]


def _of_rank_one(norm: tree.Apply, kinds: Kinds) -> Iterator[Expr]:
    """`|u v^T| = |u| |v|`."""
    match norm.arguments[0]:
        case tree.Binary("*", u, row) if word_of(row) == marks.TRANSPOSE:
            if kinds.of(u) is kinds.of(v := parts(row)[0]) is VECTOR:
                lengths = (marks.mark(marks.NORM, each, label="2") for each in (u, v))
                yield tree.comparison(norm, "=", tree.infix("*", *lengths))


def _stretched(operator: tree.Apply, norm: tree.Apply) -> Expr:
    image = _alike(norm, tree.infix("*", operator.arguments[0], norm.arguments[0]))
    return tree.comparison(image, "<=", tree.infix("*", operator, norm))


def _by_parts(
    norm: tree.Apply, norms: Sequence[tree.Apply], stretching: Sequence[tree.Apply], kinds: Kinds
) -> Iterator[Expr]:
    """A norm of sums and products, bounded by those of their parts, as far as the step has them."""
    is_exact = True

    def bound(inner: Expr) -> Expr:
        nonlocal is_exact
        if not marks.bound_names(inner).isdisjoint(marks.free_names(*norm.arguments[1:])):
            return _alike(norm, inner)
        if word_of(inner) == marks.MEAN and norm.arguments[1:]:  # the norm itself may be random
            return _alike(norm, inner)
        if inner is not norm.arguments[0] and _alike(norm, inner) in norms:
            return _alike(norm, inner)
        match inner:
            case tree.Binary("+" | "-", first, second):
                is_exact = False
                return tree.infix("+", bound(first), bound(second))
            case tree.Binder("sum", _, body) | tree.Expectation(_, body):
                is_exact = False
                return replace(inner, body=bound(body))
            case tree.Apply(mean, (body, *given)) if word_of(inner) == marks.MEAN:
                is_exact = False
                return tree.Apply(mean, (bound(body), *given))
            case tree.Unary("-", operand):
                return bound(operand)
            case tree.Binary("*", first, second) if kinds.of(first) in (None, NUMBER):
                is_function = isinstance(first, tree.Name) and first.name in BARE_FUNCTIONS
                if kinds.of(second) not in (None, NUMBER) and not is_function:
                    return tree.infix("*", tree.call("abs", first), bound(second))
            case tree.Binary("*", first, second):
                own = [e for e in stretching if e.arguments[0] == first]
                if own and kinds.of(second) not in (None, NUMBER):
                    is_exact = False
                    return tree.infix("*", own[0], bound(second))
        return _alike(norm, inner)

    if (total := bound(norm.arguments[0])) != norm:
        yield tree.comparison(norm, "=" if is_exact else "<=", total)


def _triangles(norm: tree.Apply, others: Sequence[tree.Apply]) -> Iterator[Expr]:
    """Where its vector is plus or minus another, or a sum or a difference of two others."""
    for chosen in (*combinations(others, 1), *combinations(others, 2)):
        for signs in product("+-", repeat=len(chosen)):
            counts = Counter[Expr]()
            for each, sign in zip((norm, *chosen), ("+", *signs), strict=True):
                for own, term in marks.signed_terms(each.arguments[0], sign):
                    counts[term] += 1 if own == "+" else -1
            if not any(counts.values()):
                yield tree.comparison(norm, "<=" if chosen[1:] else "=", tree.infix("+", *chosen))
