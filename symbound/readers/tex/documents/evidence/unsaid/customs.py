"""What goes without saying in a step. Each such fact is listed if a proof uses it."""

from collections.abc import Iterable, Iterator, Sequence

from symbound.readers.tex.documents.evidence.unsaid.norm_laws import (
    conjugate_norms,
    norm_laws,
    spectral_laws,
)
from symbound.readers.tex.documents.stated_facts import Premise
from symbound.readers.tex.notation import marks
from symbound.readers.tex.notation.kinds import MATRIX, NUMBER, Kinds
from symbound.readers.tex.notation.marks import (
    factors_of,
    free_names,
    head_of,
    parts,
    within,
    word_of,
)
from symbound.readers.tex.notation.randomness import equations, is_given_variables, random_names
from symbound.readers.tex.notation.said_of_names import (
    INVERSES,
    MAYBE_INEXACT,
    UNCLEAR,
    UNCUSTOMARY,
    WEIGHTS,
    Declarations,
)
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr

CUSTOMARY, _TOWER = "is customary", "the tower rule says"
# These are positive if they are divided by.
_SIZES = {*"nmtkdTNKLBRDG", "alpha", "beta", "gamma", "delta", "epsilon", "varepsilon", "eta"}
_SIZES |= {"kappa", "lambda", "sigma", "tau", "mu", "rho"}
_SURE_SIZES = {*"nmtkdTN", "eta", "epsilon", "varepsilon", "delta"}  # however they are described
_SCALES = {*"LBRDGTN", "eta"}  # so are these with a bar, a prime or a label
_COUNTS = {*"nmtkTN"}
_COUNTED = {*"nmKNT"}  # each is at least 1 in a logarithm or an order
_CHANCES = ("epsilon", "varepsilon", "delta")
_LEVELS, _RATES = ("t", "u", *_CHANCES), ("s", "t", "lambda", "theta")
_NEARBY = 20  # facts
_ZERO, _ONE = tree.Numeral("0"), tree.Numeral("1")


def signs(
    formulas: Sequence[Expr], facts: Sequence[Premise], declared: Declarations
) -> Iterator[Premise]:
    """Yield that a size which is divided by is positive, and so is a step size."""
    present = list(dict.fromkeys(within(*formulas)))
    sizes = [*_divisors(present), *filter(_is_a_step_size, present)]
    # What the text nearby divides by is a size here too.
    nearby = _divisors(within(*(fact.expr for fact in facts[:_NEARBY] if not fact.source)))
    sizes += [size for size in nearby if size in present and head_of(size) not in ("t", "k", "d")]
    sizes += [e for e in _rates_and_counts(present) if isinstance(e, tree.Name)]
    sizes += (of_tails := list(_of_tails(present)))
    valued = [subject for subject, _ in equations([fact.expr for fact in facts])]
    sizes += [e for e in _common_scales(formulas[0]) if e not in valued or head_of(e) in _CHANCES]
    bound = marks.bound_names(*formulas)
    for size in dict.fromkeys(sizes):
        name, positive = head_of(size), tree.comparison(size, ">", _ZERO)
        if _is_a_size(size, facts, declared, size in of_tails) and name not in bound:
            yield Premise(
                positive, size.place, frozenset(free_names(size) & bound), source=CUSTOMARY
            )
            is_chance = name in _CHANCES and all(fact.ranged != name for fact in facts)
            bases = (parts(e)[0] for e in present if tree.is_infix(e, "^") and free_names(e.right))
            if is_chance and tree.infix("-", _ONE, size) in bases:
                yield Premise(tree.comparison(size, "<", _ONE), size.place, source=CUSTOMARY)
    logged = [parts(e)[0] for e in present if word_of(e) == "ln"]
    logged += within(*(e for e in present if word_of(e) == marks.ORDER))
    for size in (e for e in logged if isinstance(e, tree.Name) and e.name in _COUNTED - bound):
        if _is_a_size(size, facts, declared, True):
            yield Premise(tree.comparison(size, ">=", _ONE), size.place, source=CUSTOMARY)
    shifted = (marks.offset_of(e) for e in _factors_below(present))
    for count in dict.fromkeys(base for base, offset in shifted if offset > 0):
        is_new = isinstance(count, tree.Name) and count not in sizes
        if (
            count
            and is_new
            and head_of(count) in _COUNTS - bound
            and _is_a_size(count, facts, declared)
        ):
            yield Premise(tree.comparison(count, ">=", _ZERO), count.place, source=CUSTOMARY)


def _common_scales(claim: Expr) -> list[Expr]:
    """The constants, such as `B` or `L`, by which both sides of an inequality are multiplied; and
    an `epsilon` that is solved for as a root."""
    if not isinstance(claim, tree.Chain):
        return []
    if claim.relations[0] in ("=", "!="):
        name, value = claim.operands[:2]
        is_solved = head_of(name) in _CHANCES and word_of(factors_of(value)[-1]) == "sqrt"
        return [name] * is_solved
    left, *others = (factors_of(side) for side in claim.operands)
    scales = (e for e in left if isinstance(e, tree.Name) and e.name in _SCALES)
    return [scale for scale in scales if all(scale in side for side in others)]


def _is_a_step_size(expr: Expr) -> bool:
    """Whether it is `eta` or `eta_t`."""
    is_of_a_round = isinstance(expr, tree.Index) and free_names(expr.index) <= {*"kt"}
    return expr == tree.Name("eta") or (is_of_a_round and head_of(expr) == "eta")


def _of_tails(present: Sequence[Expr]) -> Iterator[Expr]:
    """Yield the `t` of an event `|X| > t`; and the `s` of `exp(s X)`, if an event lacks it."""
    events = [parts(e)[0] for e in present if word_of(e) == "ind"]
    events = [e for e in events if isinstance(e, tree.Chain) and e.relations[0][0] in "<>"]
    for size, level, *_ in map(parts, events):
        if word_of(size) in ("abs", marks.NORM) and head_of(level) in _LEVELS and not parts(level):
            yield level
    for power in (e for e in present if word_of(e) == "exp"):
        rates = (e for e in factors_of(parts(power)[0]) if head_of(e) in _RATES and not parts(e))
        for rate in rates:
            if any(rate not in within(event) for event in events):
                yield rate


def _is_a_size(
    size: Expr, facts: Sequence[Premise], declared: Declarations, is_usual: bool = False
) -> bool:
    name = head_of(size)
    is_variant = is_usual or (marks.family(name) in _SCALES and "hat" not in name)
    means = (e for e, v in equations([f.expr for f in facts]) if word_of(v) == marks.MEAN)
    return not (
        (name not in _SIZES and not is_variant)
        or (name not in _SURE_SIZES and declared.says(name, UNCLEAR))
        or {"random", "signed"} & declared.words.get(name, set())
        or any(_may_be_negative(size, fact.expr) for fact in facts)
        or (name == "mu" and size in means)
    )


def _factors_below(exprs: Iterable[Expr]) -> Iterator[Expr]:
    """Yield the factors of each divisor, and those under its roots and powers."""
    pending = [parts(expr)[1] for expr in exprs if tree.is_infix(expr, "/")]
    while pending:
        for factor in factors_of(pending.pop()):
            pending += parts(factor) if word_of(factor) == "sqrt" else []
            pending += parts(factor)[:1] if tree.is_infix(factor, "^") else []
            yield factor


def _divisors(exprs: Iterable[Expr]) -> list[Expr]:
    return [each for each in _factors_below(exprs) if isinstance(each, tree.Name | tree.Index)]


def _rates_and_counts(exprs: Iterable[Expr]) -> Iterator[Expr]:
    """Yield the `epsilon` and the `m` of `(1 - epsilon)^m`, and the `n` of `sqrt(2 n)`."""
    for expr in exprs:
        found: Sequence[Expr] = factors_of(parts(expr)[0]) if word_of(expr) == "sqrt" else ()
        match expr:
            case tree.Binary("^", tree.Binary("-", one, rate), count) if one == _ONE:
                found = [count]
                yield from [rate] if head_of(rate) in _CHANCES and free_names(count) else []
        yield from (each for each in found if head_of(each) in ("n", "m", "N", "T"))


def _may_be_negative(size: Expr, fact: Expr) -> bool:
    """Whether a fact is like `x \\ne 0`, `x \\in \\mathbb{R}`, `x < 0` or `|x| < 1`."""
    if size not in parts(fact):
        return any(word_of(e) == "abs" and parts(e)[0] == size for e in parts(fact))
    if isinstance(fact, tree.Chain):
        is_signed = any(isinstance(each, tree.Unary) for each in within(*fact.operands))
        is_below = (fact.operands[-1], fact.relations[-1][0]) == (_ZERO, "<")
        is_below |= (fact.operands[0], fact.relations[0][0]) == (_ZERO, ">")
        return is_signed or is_below or "!=" in fact.relations
    space = parts(fact)[-1]
    if isinstance(space, tree.SetLiteral):
        return True
    return isinstance(space, tree.Apply) and marks.label_of(space) in ("R", "Z")


def weights(
    formulas: Sequence[Expr], facts: Sequence[Premise], declared: Declarations
) -> Iterator[Premise]:
    """Yield that the `p_i` are not negative, if they are called weights and sum to 1."""
    for fact in formulas[1:]:
        match fact:
            case tree.Chain((tree.Binder("sum", bindings, term), one), ("=",)) if one == _ONE:
                name = head_of(term)
                is_signed = declared.says(name, "signed") or any(
                    head_of(e) == name and _may_be_negative(e, each.expr)
                    for each in facts
                    for e in parts(each.expr)
                )
                if declared.says(name, WEIGHTS) and not is_signed:
                    sign = tree.Binder("forall", bindings, tree.comparison(term, ">=", _ZERO))
                    yield Premise(sign, fact.place, source=CUSTOMARY)


def round_gradients(
    claim: Expr, facts: Sequence[Premise], declared: Declarations
) -> Iterator[Premise]:
    """Yield that `\\nabla_t` is the gradient of `f_t` at `x_t`, unless the text says otherwise."""
    has_value = any(head_of(e) == "grad" for e, _ in equations([f.expr for f in facts]))
    if has_value or declared.says("grad", MAYBE_INEXACT):
        return
    present = dict.fromkeys(within(claim))
    for value in present:
        match value:
            case tree.Apply(tree.Index(tree.Name(name), time), (tree.Index(_, then) as point,)):
                slope = tree.Index(tree.Name("grad"), time)
                if time == then and slope in present and name in ("f", "ell"):
                    gradient = tree.Apply(tree.Index(tree.Name(f"grad_{name}"), time), (point,))
                    meaning = tree.comparison(slope, "=", gradient)
                    yield Premise(meaning, claim.place, is_definition=True, source=CUSTOMARY)


def laws(claim: Expr, facts: Sequence[Expr], kinds: Kinds) -> Iterator[Premise]:
    """Yield what every conditional mean and every norm obeys, at those of the claim."""
    yield from towers_with_facts(claim, facts, kinds.declared)
    for law in (*norm_laws(claim, kinds), *_turned_norms(claim, facts, kinds)):
        yield Premise(law, claim.place, source="any norm does")
    for law in () if kinds.declared.says("q", UNCUSTOMARY) else conjugate_norms(claim, facts):
        yield Premise(law, claim.place, source="1/p + 1/q = 1 is customary")
    for law in _solutions(claim, kinds):
        yield Premise(law, claim.place, source="an inverse does")
    for law in spectral_laws(claim, kinds):
        yield Premise(law, claim.place, source="any symmetric matrix does")


def _solutions(claim: Expr, kinds: Kinds) -> Iterator[Expr]:
    """Yield that `x = A^{-1} b` if `A x = b`, where that is the claim."""
    match claim:
        case tree.Chain((point, value), ("=",)) if not kinds.declared.redefines(INVERSES):
            for inverse in within(value):
                is_inverse = tree.is_infix(inverse, "^") and marks.rational(parts(inverse)[1]) == -1
                shaped = (e for e in factors_of(value) if kinds.of(e) not in (None, NUMBER))
                if is_inverse and inverse is next(shaped, None) and kinds.of(inverse) is MATRIX:
                    image = tree.infix("*", parts(inverse)[0], point)
                    given = tree.comparison(image, "=", marks.without_factor(inverse, value))
                    yield from [tree.infix("=>", given, claim)] * (
                        list(within(value)).count(inverse) == 1
                    )


def _turned_norms(claim: Expr, facts: Sequence[Expr], kinds: Kinds) -> Iterator[Expr]:
    """Yield that `u - v` and `v - u` have one norm, where the claim and a fact differ so."""
    own = [e for e in within(claim) if word_of(e) == marks.NORM]
    others = [e for e in within(*facts) if word_of(e) == marks.NORM and e not in own]
    for law in norm_laws(tree.infix("and", claim, *others), kinds) if own and others else ():
        if parts(law)[0] in own and parts(law)[1] in others:
            yield law


def towers(claim: Expr, declared: Declarations) -> Iterator[Premise]:
    """Yield that the mean of a conditional mean is the plain mean."""
    bodies = (parts(e)[0] for e in within(claim) if e == marks.mark(marks.MEAN, *parts(e)[:1]))
    for inner in dict.fromkeys(term for body in bodies for term in _linear_parts(body)):
        if is_given_variables(inner, declared):
            outer, plain = (marks.mark(marks.MEAN, e) for e in (inner, parts(inner)[0]))
            yield Premise(tree.comparison(outer, "=", plain), claim.place, source=_TOWER)


def towers_with_facts(
    claim: Expr, facts: Sequence[Expr], declared: Declarations
) -> Iterator[Premise]:
    """Those of the claim, and those that lead to it from a fact's conditional mean."""
    yield from towers(claim, declared)
    present = set(within(claim))
    for given in dict.fromkeys(e for e in within(*facts) if word_of(e) == marks.MEAN):
        if given not in present and marks.mark(marks.MEAN, parts(given)[0]) in present:
            yield from towers(marks.mark(marks.MEAN, given), declared)


def _linear_parts(expr: Expr) -> Iterator[Expr]:
    """Yield the factors of its terms, and of those of its sums."""
    for factor in (each for _, term in marks.signed_terms(expr) for each in factors_of(term)):
        is_sum = isinstance(factor, tree.Binder) and factor.kind == "sum"
        yield from _linear_parts(parts(factor)[-1]) if is_sum else [factor]


def averages(claim: Expr, facts: Sequence[Premise], declared: Declarations) -> Iterator[Premise]:
    """Yield what the words convex and concave say of a function at a mean or a weighted sum."""
    for source in dict.fromkeys(fact.source for fact in facts):
        name, _, word = source.partition(" is ")
        relation = "<=" if word.endswith("convex") else ">=" if word == "concave" else ""
        for call in within(claim) if relation else ():
            if isinstance(call, tree.Apply) and head_of(call) == name and not call.arguments[1:]:
                is_free = marks.bound_names(claim).isdisjoint(free_names(call))
                if is_free and (bound := _at_an_average(call, relation)):
                    has_mean = word_of(call.arguments[0]) == marks.MEAN
                    if not (has_mean and name in random_names([claim, bound], declared)[0]):
                        yield Premise(bound, claim.place, source=source)


def chords(claim: Expr, facts: Sequence[Premise]) -> list[Premise]:
    """The definitions of those words, from which the kernel can prove what `averages` presumes."""
    totals = (e for e in within(claim) if isinstance(e, tree.Binder) or word_of(e) == marks.MEAN)
    names = free_names(*totals)
    said = (f for f in facts if f.source.endswith((" convex", " concave")))
    found = (f for f in said if f.source.split()[0] in names and len(f.variables) == 3)
    return list({fact.source: fact for fact in reversed(list(found))}.values())


def _at_an_average(call: tree.Apply, relation: str) -> Expr | None:
    point = call.arguments[0]
    average = factors_of(point)[-1]

    def within_point(new: Expr) -> Expr:
        return marks.rewritten(point, lambda e: new if e is average else None)

    if average is point and isinstance(point, tree.Apply) and word_of(point) == marks.MEAN:
        body, *given = point.arguments
        if isinstance(call.function, tree.Name):  # one with an index may be random
            mean = tree.Apply(point.function, (tree.Apply(call.function, (body,)), *given))
            return tree.comparison(call, relation, mean)
    if not (isinstance(average, tree.Binder) and average.kind == "sum"):
        return None
    member = factors_of(average.body)[-1]
    if not free_names(call.function).isdisjoint(average.bindings[0].names):
        return None

    def term(value: Expr) -> Expr:
        return marks.rewritten(average.body, lambda e: value if e is member else None)

    def total(value: Expr) -> Expr:
        return within_point(tree.Binder("sum", average.bindings, term(value)))

    are_weights = tree.infix(
        "and",
        tree.comparison(total(_ONE), "=", _ONE),
        tree.Binder(
            "forall", average.bindings, tree.comparison(within_point(term(_ONE)), ">=", _ZERO)
        ),
    )
    bound = tree.comparison(call, relation, total(tree.Apply(call.function, (member,))))
    return tree.infix("=>", are_weights, bound)
