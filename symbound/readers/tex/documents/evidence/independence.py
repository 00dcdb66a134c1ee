"""What the independence of `X_1, ..., X_n` says of the means in a step."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from symbound.readers.tex.documents.stated_facts import Premise
from symbound.readers.tex.notation import marks
from symbound.readers.tex.notation.kinds import MATRIX, NUMBER, Kinds
from symbound.readers.tex.notation.marks import factors_of, head_of, parts, within, word_of
from symbound.readers.tex.notation.norm_laws import has_euclidean_norm
from symbound.readers.tex.notation.randomness import random_names
from symbound.readers.tex.notation.said_of_names import INDEPENDENT_FAMILY
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr


def independent_means(claim: Expr, facts: Sequence[Expr], kinds: Kinds) -> Iterator[Premise]:
    """The mean of a product, of the exponential of a sum or of its square; and a variance."""
    means = [e for e in dict.fromkeys(within(claim)) if word_of(e) == marks.MEAN]
    families = {n for n in marks.free_names(*means) if kinds.declared.says(n, INDEPENDENT_FAMILY)}
    random = random_names([claim, *facts], kinds.declared)[0] if families else set()
    for mean in (each for each in means if families and each == _mean(parts(each)[0])):
        members = list(dict.fromkeys(e for e in within(mean) if head_of(e) in random))
        name = head_of(members[0]) if members else ""
        if name in families and all(e == _member(name, *parts(e)[:1]) for e in members):
            for law in _laws(mean, members, kinds):
                yield Premise(law, claim.place, source=f"the {name}_i are independent")


def _member(name: str, index: Expr | None = None) -> Expr | None:
    return tree.Index(tree.Name(name), index) if isinstance(index, tree.Name) else None


def _laws(mean: Expr, members: Sequence[Expr], kinds: Kinds) -> Iterator[Expr]:
    """`members` are all that is random in it."""
    body, indices = parts(mean)[0], [parts(each)[0] for each in members]
    if tree.is_infix(body, "*") and parts(body) == members and _is_plain(body, kinds):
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
        centred = tree.comparison(_mean(members[0]), "=", tree.Numeral("0"))
        is_centred = tree.Binder("forall", binders[0].bindings, centred)
        if _is_plain(members[0], kinds):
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
                scale = _without(bare, term)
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
    weight = _without(member, total.body)
    weight = marks.mark(marks.NORM, weight, label="2") if is_length else weight
    return replace(total, body=tree.infix("*", _mean(_square(member)), _square(weight)))


def _without(factor: Expr, product: Expr) -> Expr:
    if tree.is_infix(product, "*") and factor in parts(product):
        return parts(product)[parts(product)[0] == factor]
    return marks.rewritten(product, lambda e: tree.Numeral("1") if e == factor else None)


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
