"""What the independence of `X_1, ..., X_n` says of the means in a step."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from symbound.readers.tex.documents.evidence.unsaid.norm_laws import has_euclidean_norm
from symbound.readers.tex.documents.evidence.unsaid.symmetries import sign_symmetries
from symbound.readers.tex.documents.stated_facts import Premise
from symbound.readers.tex.notation import marks
from symbound.readers.tex.notation.kinds import MATRIX, NUMBER, Kinds
from symbound.readers.tex.notation.marks import factors_of, head_of, parts, within, word_of
from symbound.readers.tex.notation.randomness import equations, random_names
from symbound.readers.tex.notation.said_of_names import (
    ALIKE,
    COPIES,
    DATA,
    INDEPENDENT_FAMILY,
    MAYBE_TIED,
    OTHER_NOISE,
    SIGNS,
    independent_among,
)
from symbound.readers.tex.notation.subscripts import NOISE, varies_with_any_draw
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr

_ZERO, _ONE = tree.Numeral("0"), tree.Numeral("1")


def independent_means(
    claim: Expr, chosen: Sequence[Expr], facts: Sequence[Premise], kinds: Kinds
) -> Iterator[Premise]:
    """The mean of a product, of the exponential of a sum or of its square; and a variance."""
    said = {fact.expr for fact in facts if fact.is_certain}
    yield from _alike(claim, chosen, kinds)
    yield from _symmetries(claim, facts, kinds)
    for mean in dict.fromkeys(within(claim)):
        members = _random_parts(mean, [claim, *chosen], kinds)
        name = head_of(members[0]) if members else ""
        if not members or any(e != _member(name, *parts(e)[:1]) for e in members):
            continue
        is_usual = _is_usual_noise(mean, name, facts, kinds)
        are_signs = is_usual or any(_are_signs(_member(name, tree.Name(i)), said) for i in "ij")
        plain = _mean(mean.body) if isinstance(mean, tree.Expectation) else mean
        found = list(_at_both_signs(plain, members)) if are_signs else []
        source = f"the {name}_i are random signs"
        if is_usual or _are_independent(name, facts, kinds):
            found += _laws(plain, members, kinds, are_signs=are_signs)
            source = f"the {name}_i are independent" + " signs" * are_signs
        for law in found:
            law = _drawn_as(mean, law) if isinstance(mean, tree.Expectation) else law
            yield Premise(law, claim.place, source=source + ", by custom" * is_usual)


def product_laws(claim: Expr, kinds: Kinds) -> Iterator[Premise]:
    """Only what the word means, for a family that is called independent: products factor."""
    for mean in dict.fromkeys(within(claim)):
        members = _random_parts(mean, [claim], kinds) if word_of(mean) else []
        name = head_of(members[0]) if members else ""
        is_family = all(e == _member(name, *parts(e)[:1]) for e in members)
        spans = [b.range for e in within(mean) if isinstance(e, tree.Binder) for b in e.bindings]
        among = [independent_among(*parts(e)) for e in spans[:1] if e and tree.is_infix(e, "..")]
        among.append(independent_among(tree.Name("i")))
        if is_family and any(kinds.declared.says(name, word) for word in among):
            is_product = not tree.is_infix(parts(mean)[0], "^")
            for law in _laws(mean, members, kinds, are_signs=False) if is_product else ():
                yield Premise(law, claim.place, source=f"the {name}_i are independent")


def _symmetries(claim: Expr, facts: Sequence[Premise], kinds: Kinds) -> Iterator[Premise]:
    said, sign = {fact.expr for fact in facts if fact.is_certain}, _member(NOISE, tree.Name("i"))
    is_said = _are_signs(sign, said) and _are_independent(NOISE, facts, kinds)
    is_said |= kinds.declared.says(NOISE, "rademacher")
    if is_said or _is_unsaid_noise(facts, kinds):
        yield from sign_symmetries(claim, facts, kinds.declared)


def _are_independent(name: str, facts: Sequence[Premise], kinds: Kinds) -> bool:
    """A bare "by independence" is not of those that are only pairwise so, or share their terms."""
    says = kinds.declared.says
    is_mixed = any(
        head_of(member) == name and isinstance(e, tree.Index) and parts(e) != parts(member)
        for member, value in equations([fact.expr for fact in facts])
        for e in within(value)
    )
    is_meant = says(DATA, INDEPENDENT_FAMILY) and not (says(name, MAYBE_TIED) or is_mixed)
    return is_meant or says(name, INDEPENDENT_FAMILY)


def _alike(claim: Expr, chosen: Sequence[Expr], kinds: Kinds) -> Iterator[Premise]:
    """Yield that a mean is the same at `X_i` as at `X_1` or `X`, if they have one distribution."""
    present = dict.fromkeys(within(claim))
    for mean in present:
        match _random_parts(mean, [claim, *chosen], kinds):
            case [tree.Index(tree.Name(name), tree.Name()) as member]:
                family: Expr = tree.Name(name)
                originals = [family] * kinds.declared.says(name, COPIES)
                for model in list[Expr]([tree.Index(family, _ONE), *originals]):
                    first = marks.replaced(mean, member, model)
                    is_plain = marks.free_names(member.index).isdisjoint(marks.free_names(first))
                    if kinds.declared.says(name, ALIKE) and first in present and is_plain:
                        source = f"the {name}_i have one distribution"
                        yield Premise(tree.comparison(mean, "=", first), claim.place, source=source)


def _random_parts(mean: Expr, formulas: Sequence[Expr], kinds: Kinds) -> list[Expr]:
    """What varies in a mean that has no condition, and is under no law of its own."""
    if word_of(mean) == marks.MEAN and mean == _mean(parts(mean)[0]):
        random = random_names(formulas, kinds.declared)[0]
    elif isinstance(mean, tree.Expectation) and head_of(mean.draws[0].source).startswith("P_"):
        random = {*mean.draws[0].names}
        random |= {n for n in marks.free_names(mean) if varies_with_any_draw(n, kinds.declared)}
        if any(word_of(e) == marks.MEAN for e in within(mean.body)):
            return []
    else:
        return []
    return list(dict.fromkeys(e for e in within(mean) if head_of(e) in random))


def _is_usual_noise(mean: Expr, name: str, facts: Sequence[Premise], kinds: Kinds) -> bool:
    """Whether it is a mean over a `sigma` that is called Rademacher, or is not described at all
    in a text that has that word."""
    is_usual = isinstance(mean, tree.Expectation) and name == NOISE
    return is_usual and (_is_unsaid_noise(facts, kinds) or kinds.declared.says(name, "rademacher"))


def _is_unsaid_noise(facts: Sequence[Premise], kinds: Kinds) -> bool:
    declared = kinds.declared
    is_unsaid = not declared.words.get(NOISE) and all(NOISE not in fact.names for fact in facts)
    return is_unsaid and declared.redefines(SIGNS) and not declared.redefines(OTHER_NOISE)


def _are_signs(member: Expr | None, said: Collection[Expr]) -> bool:
    return member is not None and all(
        tree.comparison(left, "=", right) in said
        for left, right in ((tree.call("abs", member), _ONE), (_mean(member), _ZERO))
    )


def _at_both_signs(mean: Expr, members: Sequence[Expr]) -> Iterator[Expr]:
    """That a mean over one sign is the average of two values."""
    body = parts(mean)[0]
    if len(members) == 1 and marks.bound_names(body).isdisjoint(marks.free_names(*members)):
        values = (marks.replaced(body, members[0], sign) for sign in (_ONE, tree.Unary("-", _ONE)))
        average = tree.infix("/", tree.infix("+", *values), tree.Numeral("2"))
        yield tree.comparison(mean, "=", average)


def _drawn_as(model: tree.Expectation, law: Expr) -> Expr:
    def change(e: Expr) -> Expr | None:
        is_mean = word_of(e) == marks.MEAN
        return replace(model, body=_drawn_as(model, parts(e)[0])) if is_mean else None

    return marks.rewritten(law, change)


def _member(name: str, index: Expr | None = None) -> Expr | None:
    return tree.Index(tree.Name(name), index) if isinstance(index, tree.Name) else None


def _laws(mean: Expr, members: Sequence[Expr], kinds: Kinds, *, are_signs: bool) -> Iterator[Expr]:
    """`members` are all that is random in it."""
    body, indices = parts(mean)[0], [parts(each)[0] for each in members]
    if are_signs and len(members) == 2:
        same = tree.call("ind", tree.comparison(indices[0], "=", indices[1]))
        yield tree.comparison(_mean(tree.infix("*", *members)), "=", same)
    elif tree.is_infix(body, "*") and parts(body) == members and _is_plain(body, kinds):
        apart = tree.comparison(mean, "=", tree.infix("*", *map(_mean, members)))
        yield tree.infix("=>", tree.comparison(indices[0], "!=", indices[1]), apart)
    binders = [e for e in within(body) if isinstance(e, tree.Binder)]
    if len(members) > 1 or len(set(binders)) != 1:
        return
    if [tree.Name(name) for each in binders[0].bindings for name in each.names] != indices:
        return
    if not marks.free_names(body).isdisjoint(marks.free_names(*indices)):
        return
    if _is_plain(body, kinds) and (found := _term_by_term(body)):
        yield tree.comparison(mean, "=", found)
    elif _is_euclidean(body, kinds) and (found := _second_moment(body, members[0])):
        centred = tree.comparison(_mean(members[0]), "=", _ZERO)
        is_centred = tree.Binder("forall", binders[0].bindings, centred)
        if are_signs:
            yield tree.comparison(
                mean, "=", marks.replaced(found, _mean(_square(members[0])), _ONE)
            )
        elif _is_plain(members[0], kinds):
            yield tree.infix("=>", is_centred, tree.comparison(mean, "=", found))


def _is_euclidean(expr: Expr, kinds: Kinds) -> bool:
    """Whether each norm in it is that of a vector, and comes from the inner product."""
    labels = ("2", "") if has_euclidean_norm(expr, kinds) else ("2",)
    norms = (e for e in within(expr) if isinstance(e, tree.Apply) and word_of(e) == marks.NORM)
    return all(kinds.of(e) is not MATRIX for e in within(expr)) and all(
        marks.label_of(e) in labels for e in norms
    )


def _is_plain(expr: Expr, kinds: Kinds) -> bool:
    return all(kinds.of(e) in (None, NUMBER) for e in within(expr))


def _mean(body: Expr) -> Expr:
    return marks.mark(marks.MEAN, body)


def _square(term: Expr) -> Expr:
    return tree.infix("^", term, tree.Numeral("2"))


def _centred(term: Expr) -> Expr:
    return _square(tree.infix("-", term, _mean(term)))


def _term_by_term(body: Expr) -> Expr | None:
    """What its mean comes to, if its terms are independent."""
    match body:
        case tree.Binder("prod", _, factor):
            return replace(body, body=_mean(factor))
        case tree.Apply(_, (exponent,)) if word_of(body) == "exp" and (total := _sum_of(exponent)):
            return replace(total, kind="prod", body=_mean(tree.call("exp", total.body)))
        case tree.Binary("^", tree.Binary("-", term, centre) as gap, _) if body == _square(gap):
            if _sum_of(term) and isinstance(bare := factors_of(term)[-1], tree.Binder):
                scale = marks.without_factor(bare, term)
                variances = replace(bare, body=_mean(_centred(bare.body)))
                variance = tree.infix("*", _square(scale), variances)
                if centre == _mean(term):
                    return variance
                mean = tree.infix("*", scale, replace(bare, body=_mean(bare.body)))
                if not marks.bound_names(centre):  # so nothing in it is random
                    return tree.infix("+", variance, _square(tree.infix("-", mean, centre)))
    return None


def _second_moment(body: Expr, member: Expr) -> Expr | None:
    """What the mean of the square of a sum comes to, if its terms are centred."""
    size = (parts(body) or [body])[0]
    is_length = word_of(size) == marks.NORM
    total = _sum_of(parts(size)[0] if is_length or word_of(size) == "abs" else size)
    if not total or body != _square(size) or list(within(total.body)).count(member) != 1:
        return None
    if member not in factors_of(total.body):
        return None
    weight = marks.without_factor(member, total.body)
    weight = marks.mark(marks.NORM, weight, label="2") if is_length else weight
    return replace(total, body=tree.infix("*", _mean(_square(member)), _square(weight)))


def _sum_of(term: Expr) -> tree.Binder | None:
    """A multiple of a sum, with the factor taken inside."""
    last = factors_of(term)[-1]
    if not (isinstance(last, tree.Binder) and last.kind == "sum"):
        return None
    if marks.bound_names(*factors_of(term)[:-1]) or marks.free_names(term) & {
        *last.bindings[0].names
    }:
        return None
    return replace(last, body=marks.rewritten(term, lambda e: last.body if e is last else None))
