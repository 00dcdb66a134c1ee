"""What the independence of `X_1, ..., X_n` says of the means in a step."""

from collections.abc import Iterator
from dataclasses import replace

from symbound.readers.tex.documents.stated_facts import Premise
from symbound.readers.tex.notation import marks
from symbound.readers.tex.notation.kinds import NUMBER, Kinds
from symbound.readers.tex.notation.marks import factors_of, head_of, parts, within, word_of
from symbound.readers.tex.notation.randomness import random_names
from symbound.readers.tex.notation.said_of_names import INDEPENDENT_FAMILY
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr


def independent_means(claim: Expr, kinds: Kinds) -> Iterator[Premise]:
    """The mean of a product, the mean of the exponential of a sum, and the variance of a sum."""
    means = [e for e in dict.fromkeys(within(claim)) if word_of(e) == marks.MEAN]
    families = {n for n in marks.free_names(*means) if kinds.declared.says(n, INDEPENDENT_FAMILY)}
    random = random_names([claim], kinds.declared)[0] if families else set()
    for mean in (each for each in means if families and each == _mean(parts(each)[0])):
        if found := _term_by_term(parts(mean)[0]):
            (binding,), inside = found.bindings, list(within(found))
            members = {e for e in inside if head_of(e) in random}
            is_plain = all(kinds.of(e) in (None, NUMBER) for e in inside)
            is_plain &= marks.bound_names(found.body).isdisjoint(binding.names)
            for name in sorted(families) if is_plain else ():
                if members == {tree.Index(tree.Name(name), tree.Name(binding.names[0]))}:
                    equation = tree.comparison(mean, "=", found)
                    yield Premise(equation, claim.place, source=f"the {name}_i are independent")


def _mean(body: Expr) -> Expr:
    return marks.mark(marks.MEAN, body)


def _centred(term: Expr) -> Expr:
    return tree.infix("^", tree.infix("-", term, _mean(term)), tree.Numeral("2"))


def _term_by_term(body: Expr) -> tree.Binder | None:
    """What its mean comes to, if its terms are independent."""
    match body:
        case tree.Binder("prod", _, factor):
            return replace(body, body=_mean(factor))
        case tree.Apply(_, (exponent,)) if word_of(body) == "exp" and (total := _sum_of(exponent)):
            return replace(total, kind="prod", body=_mean(tree.call("exp", total.body)))
        case tree.Binary("^", tree.Binary("-", term, _), _) if body == _centred(term):
            total = _sum_of(term)
            return total and replace(total, body=_mean(_centred(total.body)))
    return None


def _sum_of(term: Expr) -> tree.Binder | None:
    """A multiple of a sum, with the factor taken inside."""
    last = factors_of(term)[-1]
    if not (isinstance(last, tree.Binder) and last.kind == "sum"):
        return None
    if not marks.free_names(term).isdisjoint(last.bindings[0].names):
        return None
    return replace(last, body=marks.rewritten(term, lambda e: last.body if e is last else None))
