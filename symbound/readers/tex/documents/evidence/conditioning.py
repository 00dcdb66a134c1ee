"""What a conditional mean says of a plain mean in a step."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from symbound.readers.tex.documents.stated_facts import Premise
from symbound.readers.tex.notation import marks
from symbound.readers.tex.notation.kinds import Kinds
from symbound.readers.tex.notation.marks import head_of, parts, within, word_of
from symbound.readers.tex.notation.randomness import is_given_variables, random_names
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr

_LINEAR = (marks.DOT, marks.TRANSPOSE)


def unbiased_terms(claim: Expr, facts: Sequence[Premise], kinds: Kinds) -> Iterator[Premise]:
    """Yield `E[g . v] = E[m . v]`, if `E[g | x] = m` and the condition determines `v`."""
    bodies = (_summand(parts(e)[0]) for e in within(claim) if _is_plain_mean(e))
    means = [marks.mark(marks.MEAN, body) for body in dict.fromkeys(bodies)]
    for fact in facts if means else ():
        match fact.expr:
            case tree.Chain((given, value), ("=",)) if fact.is_certain and is_given_variables(
                given, kinds.declared
            ):
                noisy, *conditions = parts(given)
                random = random_names([claim, fact.expr], kinds.declared)[0]
                known = {e for e in conditions if word_of(e) == marks.KNOWN} | {value}
                unknown = {e for e in within(claim) if head_of(e) in random} - set(within(*known))
                for mean in means if noisy in unknown else ():
                    if noisy in within(mean) and _is_affine(parts(mean)[0], noisy, unknown):
                        law = tree.comparison(mean, "=", marks.replaced(mean, noisy, value))
                        yield replace(fact, expr=law, source=_source(noisy), links=())


def under_conditions(fact: Premise, claim: Expr, kinds: Kinds) -> Iterator[Premise]:
    """Yield a bound that holds for every outcome, as one between the claim's conditional means."""
    match fact.expr:
        case tree.Chain((small, large), ("<=" | ">=" as relation,)) if fact.is_certain:
            means = (e for e in within(claim) if is_given_variables(e, kinds.declared))
            for mean in (e for e in means if isinstance(e, tree.Apply)):
                is_plain = all(word_of(e) != marks.MEAN for e in within(fact.expr))
                if is_plain and mean.arguments[0] in within(fact.expr) and not fact.variables:
                    given = mean.arguments[1:]
                    left, right = (replace(mean, arguments=(e, *given)) for e in (small, large))
                    yield replace(fact, expr=tree.comparison(left, relation, right))
                    return


def known_factors(claim: Expr, kinds: Kinds) -> Iterator[Premise]:
    """Yield `E[v . E[g | x]] = E[v . g]`, if the condition determines `v`."""
    for mean in dict.fromkeys(filter(_is_plain_mean, within(claim))):
        body, random = parts(mean)[0], random_names([claim], kinds.declared)[0]
        for given in (e for e in within(body) if is_given_variables(e, kinds.declared)):
            known = within(*(e for e in parts(given)[1:] if word_of(e) == marks.KNOWN))
            unknown = {e for e in within(claim) if head_of(e) in random} - set(known) | {given}
            if given != body and _is_affine(body, given, unknown):
                law = tree.comparison(mean, "=", marks.replaced(mean, given, parts(given)[0]))
                yield Premise(law, claim.place, source="the tower rule says")


def conditioned_means(claim: Expr, kinds: Kinds) -> Iterator[Premise]:
    """Yield `E[Z] = E[E[Z | X]]` for each plain mean, if one has a mean given `X` squared in it."""
    means = list(dict.fromkeys(filter(_is_plain_mean, within(claim))))
    squared = within(*(e for e in within(*means) if tree.is_infix(e, "^")))
    inner = next((e for e in squared if is_given_variables(e, kinds.declared)), None)
    for mean in means if isinstance(inner, tree.Apply) else ():
        assert isinstance(inner, tree.Apply)
        given = replace(inner, arguments=(parts(mean)[0], *inner.arguments[1:]))
        law = tree.comparison(mean, "=", marks.mark(marks.MEAN, given))
        yield Premise(law, claim.place, source="the tower rule says")


def _summand(expr: Expr) -> Expr:
    return expr.body if isinstance(expr, tree.Binder) and expr.kind == "sum" else expr


def _source(noisy: Expr) -> str:
    return f"the tower rule says, by the conditional mean of {head_of(noisy)}"


def _is_plain_mean(expr: Expr) -> bool:
    return word_of(expr) == marks.MEAN and expr == marks.mark(marks.MEAN, parts(expr)[0])


def _is_affine(expr: Expr, noisy: Expr, unknown: set[Expr]) -> bool:
    """Whether it is affine in `noisy`, which nothing `unknown` multiplies."""
    holders = [e for e in parts(expr) if noisy in within(e)]
    if expr == noisy or not holders:
        return True
    if tree.is_infix(expr, "+", "-") or isinstance(expr, tree.Unary):
        return all(_is_affine(each, noisy, unknown) for each in holders)
    is_product = tree.is_infix(expr, "*") or word_of(expr) in _LINEAR
    is_product |= tree.is_infix(expr, "/") and holders[0] is parts(expr)[0]
    others = within(*(e for e in parts(expr) if e is not holders[0]))
    return is_product and unknown.isdisjoint(others) and _is_affine(holders[0], noisy, unknown)
