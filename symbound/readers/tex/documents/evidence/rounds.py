"""A fact that ties one round to the next, taken for each round between the ends of a step."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from symbound.readers.tex.documents.evidence.fitted_facts import hides
from symbound.readers.tex.documents.evidence.unsaid.customs import CUSTOMARY
from symbound.readers.tex.documents.stated_facts import Premise, guarded
from symbound.readers.tex.notation import marks
from symbound.readers.tex.notation.kinds import NUMBER, Kinds
from symbound.readers.tex.notation.marks import free_names, head_of, parts, within, word_of
from symbound.readers.tex.notation.randomness import equations
from symbound.readers.tex.notation.said_of_names import SINGLED_OUT, UNCLEAR
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr


def tidy_index(expr: Expr) -> Expr | None:
    """Write `t - 1 + 1` as `t`."""
    base, outer = marks.offset_of(expr)
    if base is None or not outer:
        return None
    base, inner = marks.offset_of(base)
    return marks.plus(base, inner + outer) if inner or base is None else None


def _moved(term: Expr, name: str, index: Expr) -> Expr:
    return marks.rewritten(marks.substituted(term, {name: index}) or term, tidy_index)


def _stepping(body: Expr, name: str) -> list[Expr]:
    """Each `a_k` that stands there together with `a_{k+1}`."""
    terms = [e for e in dict.fromkeys(within(body)) if head_of(e) and parts(e)]
    following = marks.plus(tree.Name(name), 1)
    return [term for term in terms if _moved(term, name, following) in set(terms) - {term}]


def steps_on(fact: Expr) -> bool:
    return any(_stepping(fact, name) for name in free_names(fact) & marks.INDEX_LETTERS)


def unrolls(claim: Expr, fact: Expr) -> bool:
    """Whether the fact may tie two rounds together, and the claim goes back to another round."""

    def rounds(expr: Expr) -> set[tuple[str, Expr]]:
        indexed = (e for e in within(expr) if isinstance(e, tree.Index) or tree.is_infix(e, "^"))
        return {(head_of(e) or head_of(parts(e)[0]), parts(e)[-1]) for e in indexed}

    own = rounds(fact)
    stepping = {
        name
        for name, index in own
        if (name, marks.rewritten(marks.plus(index, 1), tidy_index)) in own and free_names(index)
    }
    return any(name in stepping - {""} for name, _ in rounds(claim) - own)


def at_the_ends(*exprs: Expr) -> Iterator[Expr]:
    """Yield the `a_0` and the `a_n` that are left if `a_{k+1} - a_k` is summed."""
    for total in within(*exprs):
        match total:
            case tree.Binder(
                "sum" | "forall", (tree.Binding((name,), tree.Binary("..", low, high)),), body
            ):
                for term in _stepping(body, name):
                    yield _moved(term, name, low)
                    yield _moved(term, name, marks.plus(high, 1))


def in_every_round(
    claim: Expr, near: Sequence[Premise], facts: Sequence[Premise], kinds: Kinds
) -> Iterator[list[Premise]]:
    """Yield each such fact that is `near`, with what goes with it."""
    for fact in near:
        body = parts(fact.expr)[-1] if tree.is_infix(fact.expr, "=>") else fact.expr
        if not isinstance(body, tree.Chain) or kinds.of(body.operands[0]) not in (None, NUMBER):
            continue
        for name in sorted(filter(str.islower, fact.names & marks.INDEX_LETTERS)):
            terms = _stepping(body, name)
            if _sequences(body).isdisjoint(_sequences(claim)):
                continue
            span = _span(claim, terms, name, facts, needs_an_end=fact.is_definition)
            if not span or (limits := _limits(fact, name, facts, kinds)) is None:
                continue
            index = name + "'" * (name in free_names(span))
            span, shift = _as_summed(span, claim)
            value = marks.plus(tree.Name(index), shift)
            expr = marks.substituted(guarded(fact.expr, limits), {name: value})
            if not expr or index in fact.names - {name}:
                continue
            expr = marks.rewritten(expr, tidy_index) if shift else expr
            expr = tree.Binder("forall", (tree.Binding((index,), span),), expr)
            variables = fact.variables - {name} - free_names(claim)
            general = replace(fact, expr=expr, variables=variables, guard=(), links=())
            yield [
                general,
                *_some_round(span, facts),
                *(() if shift else _under_logarithms(claim, terms[0], name, expr)),
            ]


def in_other_rounds(
    claim: Expr, near: Sequence[Premise], facts: Sequence[Premise], kinds: Kinds
) -> Iterator[Premise]:
    """Yield an earlier display at each other round at which the claim has all of its terms.

    The next round is not among them: in an induction, that is what is yet to be shown.
    """
    present = dict.fromkeys(e for e in within(claim) if head_of(e) and parts(e))
    for fact in (f for f in near if f.step is not None and not (f.is_definition or f.variables)):
        for name in sorted(fact.names & {*"kt"}) if fact.is_certain else ():
            terms = [e for e in within(fact.expr) if head_of(e) and name in free_names(*parts(e))]
            if not terms or (limits := _limits(fact, name, facts, kinds)) is None:
                continue
            found = (marks.matched(terms[0], e, frozenset([name]), shifts=True) for e in present)
            for value in dict.fromkeys(each[name] for each in found if each):
                base, offset = marks.offset_of(value)
                is_earlier = base != tree.Name(name) or offset < 0
                is_count = all(_is_a_count(e) for e in within(value))
                if (
                    is_earlier
                    and is_count
                    and all(_moved(e, name, value) in present for e in terms)
                ):
                    expr = _moved(guarded(fact.expr, limits), name, value)
                    yield replace(fact, expr=expr, links=(), rounds=None, is_cited=True)


def _is_a_count(expr: Expr) -> bool:
    is_letter = isinstance(expr, tree.Name) and expr.name in {*marks.INDEX_LETTERS, *"KNT"}
    return is_letter or isinstance(expr, tree.Numeral) or tree.is_infix(expr, "+", "-")


def _as_summed(span: Expr, claim: Expr) -> tuple[Expr, int]:
    """The range of the claim's sum, if that is the span one round later; and the way back."""
    later = tree.infix("..", *(marks.rewritten(marks.plus(e, 1), tidy_index) for e in parts(span)))
    ranges = {e.bindings[0].range for e in within(claim) if isinstance(e, tree.Binder)}
    return (later, -1) if ranges == {later} else (span, 0)


def _some_round(span: Expr, facts: Sequence[Premise]) -> list[Premise]:
    """That there is one, unless the text gives the last a range."""
    first, last = parts(span)
    if any(fact.ranged in free_names(last) for fact in facts):
        return []
    return [Premise(tree.comparison(first, "<=", last), span.place, source=CUSTOMARY)]


def _sequences(expr: Expr) -> set[str]:
    return {head_of(e) for e in within(expr) if parts(e)} - {""}


def _limits(
    fact: Premise, name: str, facts: Sequence[Premise], kinds: Kinds
) -> Sequence[Expr] | None:
    """What a round must meet for the fact to hold in it; or None, if it may be about one only."""
    words = {word_of(e) for e in within(fact.expr)}
    is_on_an_event = not (fact.is_certain or marks.MEAN in words)
    if is_on_an_event or marks.ORDER in words or hides(fact, name, facts):
        return None
    if fact.is_definition and name not in fact.variables:
        return fact.guard or (None if name in fact.chosen else ())
    if kinds.declared.says(name, SINGLED_OUT) and not fact.is_definition:
        return None
    if name in fact.variables:
        return ()
    if any(subject == tree.Name(name) for subject, _ in equations([f.expr for f in facts])):
        return None
    if fact.rounds is None or name in fact.chosen or kinds.declared.says(name, UNCLEAR):
        return None
    # The range of the index counts, and so does a hypothesis such as `a_k <= C / k`.
    return [e for e in fact.rounds if name in free_names(marks.rewritten(e, _without_indices))]


def _without_indices(expr: Expr) -> Expr | None:
    is_indexed = (head_of(expr) and parts(expr)) or (
        word_of(expr) == marks.MEAN and parts(expr)[1:]
    )
    return tree.Numeral("1") if is_indexed else None


def _span(
    claim: Expr, terms: Sequence[Expr], name: str, facts: Sequence[Premise], *, needs_an_end: bool
) -> Expr | None:
    """The rounds that lead from one of the claim's `a_i` to the other, or that it sums over."""

    def rounds_in(*exprs: Expr) -> list[Expr]:
        bound, index = marks.bound_names(*exprs), frozenset([name])
        found = (marks.matched(t, e, index, shifts=True) for t in terms for e in within(*exprs))
        values = dict.fromkeys(each[name] for each in found if each)
        return [value for value in values if bound.isdisjoint(free_names(value))]

    ends = sorted(rounds_in(claim), key=lambda end: len(free_names(end)))
    if not terms or (needs_an_end and not ends):
        return None
    totals = (e for e in within(claim) if isinstance(e, tree.Binder))
    ranges = {
        b.range for e in totals for b in e.bindings if b.range and (ends or b.names == (name,))
    }
    if len(ends) < 2 and len(ranges) == 1 and tree.is_infix(span := ranges.pop(), ".."):
        return span
    if len(ends) == 1:  # a fact may have put a value for the first
        ends[:0] = [end for end in rounds_in(*(f.expr for f in facts)) if not free_names(end)][:1]
    if len(ends) != 2 or not free_names(ends[1]):
        return None
    if marks.offset_of(ends[0])[0] == marks.offset_of(ends[1])[0]:  # it goes back a round or two
        ends.sort(key=lambda end: marks.offset_of(end)[1])
    elif marks.rational(ends[0]) not in (-1, 0, 1):
        return None
    base, offset = marks.offset_of(ends[1])
    return tree.infix("..", ends[0], marks.plus(base, offset - 1))


def _under_logarithms(claim: Expr, term: Expr, name: str, rule: tree.Binder) -> Iterator[Premise]:
    """Yield that a sequence is positive, if the claim has the logarithm of its last term."""
    (binding,) = rule.bindings
    low, high = parts(binding.range or rule)
    last = marks.rewritten(marks.plus(high, 1), tidy_index)
    inside = within(*(parts(e)[0] for e in within(claim) if word_of(e) == "ln"))
    if _moved(term, name, last) in inside:
        sign = tree.comparison(
            _moved(term, name, tree.Name(binding.names[0])), ">", tree.Numeral("0")
        )
        rounds = replace(binding, range=tree.infix("..", low, last))
        yield Premise(tree.Binder("forall", (rounds,), sign), claim.place, source=CUSTOMARY)
