"""What a fact says in passing: of two sides of its chain, of a bound, or of a supremum's terms."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, pairwise

from symbound.readers.tex.documents.evidence.fitted_facts import unknowns_in
from symbound.readers.tex.documents.evidence.unsaid.norm_laws import has_euclidean_norm
from symbound.readers.tex.documents.stated_facts import Premise, for_all
from symbound.readers.tex.notation.kinds import VECTOR, Kinds
from symbound.readers.tex.notation.marks import (
    DOT,
    NORM,
    SEMIDEFINITE,
    SPACE,
    TRANSPOSE,
    bound_names,
    free_names,
    head_of,
    label_of,
    mark,
    parts,
    within,
    word_of,
)
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr


def spans(chain: Premise, claim: Expr, kinds: Kinds) -> Iterator[Premise]:
    """Yield how two sides of a longer chain compare, where they have only the claim's unknowns."""
    links = [replace(link, expr=kinds.settled(link.expr)) for link in chain.links]
    if not links and isinstance(whole := chain.expr, tree.Chain) and whole.relations[1:]:
        steps = zip(pairwise(whole.operands), whole.relations, strict=True)
        links = [replace(chain, expr=tree.comparison(a, sign, b)) for (a, b), sign in steps]
    steps_read = [link.expr for link in links if isinstance(link.expr, tree.Chain)]
    if not steps_read:
        return
    sides = [steps_read[0].operands[0], *(step.operands[1] for step in steps_read)]
    unknowns, own = [unknowns_in(side) for side in sides], unknowns_in(claim)
    for first, last in combinations(range(len(sides)), 2):
        signs = {step.relations[0] for step in steps_read[first:last]} - {"="}
        is_one_way = len({sign[0] for sign in signs}) < 2 and "!=" not in signs
        is_new = not (chain.links and last - first == len(links))
        if is_one_way and is_new and set() < unknowns[first] | unknowns[last] <= own:
            span = tree.comparison(sides[first], min(signs, key=len, default="="), sides[last])
            inner = tuple(links[first:last]) if last - first > 1 else ()
            yield replace(links[last - 1], expr=span, is_definition=False, links=inner)


def is_part(link: Expr, chain: Expr) -> bool:
    """Whether it compares two sides of that longer chain, which therefore says it too."""
    if not (isinstance(link, tree.Chain) and isinstance(chain, tree.Chain) and chain.relations[1:]):
        return False
    steps = zip(pairwise(chain.operands), chain.relations, strict=True)
    return link in (tree.comparison(a, sign, b) for (a, b), sign in steps)


def radius(fact: Premise) -> Iterator[Premise]:
    """Yield that a name which bounds a norm or an absolute value is not negative."""
    match fact.expr:
        case tree.Chain((size, tree.Name(name) as bound), ("<=" | "<",)):
            size = parts(size)[0] if tree.is_infix(size, "^") else size
            if word_of(size) in (NORM, "abs") and name not in fact.variables:
                sign = tree.comparison(bound, ">=", tree.Numeral("0"))
                yield replace(fact, expr=sign, variables=frozenset(), links=(), source="")


def quadratic_forms(fact: Premise, claim: Expr, kinds: Kinds) -> Iterator[Premise]:
    """Yield what `A \\preceq B` says at each vector that the claim transposes or pairs."""
    if word_of(fact.expr) == SEMIDEFINITE:
        paired = (parts(e)[0] for e in within(claim) if word_of(e) in (TRANSPOSE, DOT))
        for v in dict.fromkeys(v for v in paired if kinds.of(v) is VECTOR):
            form = mark(DOT, v, tree.infix("*", parts(fact.expr)[0], v))
            if bound_names(claim).isdisjoint(free_names(v)):
                yield replace(fact, expr=tree.comparison(form, ">=", tree.Numeral("0")))


def kept_lengths(fact: Premise, claim: Expr, kinds: Kinds) -> Iterator[Premise]:
    """Yield that `U v` is as long as `v`, if `U^T U = I`."""
    for norm in (e for e in within(claim) if isinstance(e, tree.Apply) and word_of(e) == NORM):
        matrix, *rest = tree.operands_of("*", norm.arguments[0])
        gram = tree.infix("*", mark(TRANSPOSE, matrix), matrix)
        is_plain = label_of(norm) == "2" or (
            not label_of(norm) and has_euclidean_norm(claim, kinds)
        )
        if fact.expr == tree.comparison(gram, "=", tree.Name("I")) and rest and is_plain:
            vector = tree.infix("*", *rest)
            if kinds.of(vector) is VECTOR:
                same = tree.comparison(norm, "=", replace(norm, arguments=(vector,)))
                yield replace(fact, expr=same, source=f"{head_of(matrix)} keeps lengths")


def of_all_entries(fact: Premise, claim: Expr, kinds: Kinds) -> Iterator[Premise]:
    """Yield what a word says of any entry of a vector that the claim has whole, as one fact."""
    for entry in parts(fact.expr) if fact.source and len(fact.variables) == 1 else ():
        match entry:
            case tree.Index(vector, tree.Name(name)) if name in fact.variables:
                if vector in within(claim) and kinds.of(vector) is VECTOR:
                    binding = tree.Binding((name,), mark(SPACE, label="Z"))
                    whole = tree.Binder("forall", (binding,), fact.expr)
                    yield replace(fact, expr=whole, variables=frozenset())


def termwise(fact: Premise) -> Iterator[Premise]:
    """Yield that what is above a supremum is above each of its terms; and so for an infimum."""
    if not (isinstance(fact.expr, tree.Chain) and len(fact.expr.relations) == 1):
        return
    (relation,), sides = fact.expr.relations, fact.expr.operands
    for own, (extreme, bound) in enumerate((sides, sides[::-1])):
        if not (isinstance(extreme, tree.Binder) and extreme.kind in ("sup", "inf")):
            continue
        (binding, *others), sign = extreme.bindings, "<" if extreme.kind == "sup" else ">"
        is_bounded = relation == "=" or (relation != "!=" and (relation[0] == sign) != bool(own))
        name, members = binding.names[0], binding.range
        is_plain = not (others or binding.names[1:] or name in fact.names)
        # With no range shown, it is not known which points are in it.
        if is_bounded and is_plain and members and not head_of(members).startswith("range_"):
            term = replace(
                fact, expr=tree.comparison(extreme.body, sign + "=", bound), links=(), guard=()
            )
            member = tree.infix("in", tree.Name(name), members)
            yield for_all(replace(term, is_definition=False), {name}, [member])
