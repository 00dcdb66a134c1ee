"""The facts in the formulas of a sentence, and the things that each formula speaks of."""

import itertools
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from symbound.readers.tex.documents.evidence.fitted_facts import gives_only_a_kind
from symbound.readers.tex.documents.prose.assertions.sentence_content import (
    Quantifier,
    SentenceContent,
)
from symbound.readers.tex.documents.prose.optima import built_set, optimality
from symbound.readers.tex.documents.prose.pseudocode import ARROWS, assignment
from symbound.readers.tex.documents.prose.universals import (
    guarded_names,
    split_quantified,
    with_listed_range,
)
from symbound.readers.tex.documents.rows import DEFINES, MATRIX_ORDERS, cleaned
from symbound.readers.tex.documents.stated_facts import (
    Premise,
    for_all,
    guarded,
    ranged_name,
    read_wide,
    semidefinite,
)
from symbound.readers.tex.notation import marks
from symbound.readers.tex.notation.marks import free_names, head_of, parts, word_of
from symbound.readers.tex.notation.reading.atoms import DOTS, outer_positions
from symbound.readers.tex.notation.reading.wide import Tokens, split_at
from symbound.readers.tex.notation.superscripts import with_iterates
from symbound.readers.tex.relations import share_bounds
from symbound.readers.tex.tokens import spelling
from symbound.support.errors import InputError
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr

_NOT_CONVEX = re.compile(r"concave|clarke|non-?convex|super-?(grad|diff)")
_ANY = tree.Name("ii")  # an index that no author uses


class _ListItem(NamedTuple):
    """What stands between two commas of a formula: a statement, or only a name."""

    expr: Expr
    variables: frozenset[str] = frozenset()  # the names that its own `\forall` binds
    is_definition: bool = False


def read_formulas(content: SentenceContent) -> None:
    for written in content.formulas:
        subjects, facts = _read_formula(content, written)
        content.subjects.append(subjects)
        content.facts.append(facts)


def extend_to_lists(content: SentenceContent) -> None:
    """What is said of `a_1, ..., a_n` is said of those between them."""
    for written, subjects, facts in zip(
        content.formulas, content.subjects, content.facts, strict=True
    ):
        match subjects:
            case [tree.Index(sequence, tree.Numeral() as low), *_, tree.Index(other, high)] if (
                sequence == other and any(token.text in DOTS for token in written)
            ):
                heads = (head_of(sequence), f"grad_{head_of(sequence)}")
                facts += filter(None, [_of_each(fact, heads, low, high) for fact in facts])
                is_limited = any(fact.ranged == "i" for fact in content.all_facts)
                for others in () if is_limited else content.facts:
                    others += filter(None, [_of_any(f, sequence, low, high) for f in others])


def _of_any(fact: Premise, sequence: Expr, low: Expr, high: Expr) -> Premise | None:
    """What the sentence says of the mean of an `a_i`, for every one in its list."""
    index = tree.Name("i")
    is_of_a_mean = word_of((parts(fact.expr) or [fact.expr])[0]) == marks.MEAN
    is_general = tree.Index(sequence, index) in marks.within(fact.expr) and is_of_a_mean
    if not is_general or fact.variables or fact.chosen or marks.bound_names(fact.expr):
        return None
    return for_all(fact, {index.name}, [tree.infix("in", index, tree.infix("..", low, high))])


def _of_each(fact: Premise, heads: Sequence[str], low: Expr, high: Expr) -> Premise | None:
    """The fact about the last of a list, for every one in it."""

    def general(part: Expr) -> Expr | None:
        if isinstance(part, tree.Index) and part.index == high and head_of(part) in heads:
            return replace(part, index=_ANY)
        return None

    expr = marks.rewritten(fact.expr, general)
    if expr == fact.expr or gives_only_a_kind(expr):
        return None
    # A function that is called convex is so wherever it is defined.
    guards = [] if fact.variables else [tree.infix("in", _ANY, tree.infix("..", low, high))]
    return for_all(replace(fact, expr=expr), {_ANY.name}, guards)


def _read_formula(content: SentenceContent, written: Tokens) -> tuple[list[Expr], list[Premise]]:
    """Its subjects and its facts. It has neither if it cannot be read."""
    try:
        tokens = _without_punctuation(written)
        tokens = tokens if re.search(r"\bmod", content.words) else _with_equals(tokens)
        pieces, quantified, guards = split_quantified(with_listed_range(tokens))
        items = [item for piece in pieces for item in _items_in(content, piece)]
    except InputError as error:
        content.failures.append(error)
        return [], []
    for guard in guards:
        note_range(content, guard)
    subjects, facts = _subjects_and_facts(content, items, written)
    if not facts:  # a remark, such as `\forall x > 0`, speaks of its display
        if quantified:
            content.quantifiers.append(Quantifier(quantified, guards))
        return subjects, [Premise(guard, written[0].place) for guard in guards]
    for piece in pieces if content.is_exact else [tokens] * (len(pieces) == 1):
        if len(sides := split_at(piece, "=", DEFINES, "in")) != 2:
            continue
        is_unusual = r"\partial" in spelling(tokens) and _NOT_CONVEX.search(content.words)
        meant = [] if is_unusual else optimality(*sides)
        if content.is_exact:  # what an optimum says of a gradient takes a convex set
            facts += [f for f in meant if not any(name.startswith("grad") for name in f.names)]
        else:
            facts += meant + ([] if is_unusual else built_set(*sides))
    return subjects, [for_all(fact, quantified, guards) for fact in facts]


def _without_punctuation(written: Tokens) -> Tokens:
    """Drop the stop at the end of a formula, and parentheses around the whole of it."""
    tokens = cleaned(written)
    while tokens and tokens[-1].text in ".,;":
        tokens.pop()
    is_enclosed = tokens and outer_positions(tokens) == [0] and tokens[0].text == "("
    return tokens[1:-1] if is_enclosed else tokens


def _with_equals(tokens: Tokens) -> Tokens:
    """With `=` for an `\\equiv` that is no congruence."""
    match split_at(tokens, r"\equiv"):
        case [name, value] if "mod" not in spelling(value) and not spelling(value).isdigit():
            return [*name, tokens[len(name)]._replace(text="="), *value]
    return tokens


def _items_in(content: SentenceContent, piece: Tokens) -> list[_ListItem]:
    """One item; but none for dots, and one for each link of a chain of matrix inequalities."""
    if not piece or spelling(piece) in DOTS:
        return []
    if (sides := split_at(piece, r"\mapsto"))[1:] and ":" not in (token.text for token in piece):
        return [_ListItem(_with_a_dot(*(read_wide(side, piece[0].place) for side in sides[:2])))]
    head, *rest = split_at(piece, ":")
    if piece[0].text == r"\forall":
        guard = read_wide(head[1:], piece[0].place)
        return _items_under(content, rest[0], guard)
    if rest:  # f : A → B
        name = read_wide(head, piece[0].place)
        content.declare(name, "function")
        return [_ListItem(name)]
    return _items_under(content, piece, None)


def _with_a_dot(variable: Expr, value: Expr) -> Expr:
    """`f(\\cdot, z)` for `w \\mapsto f(w, z)`."""
    if not (isinstance(value, tree.Apply) and head_of(value) and variable in value.arguments):
        raise InputError("this function is not read", value.place)
    dotted = (tree.call("?*") if each == variable else each for each in value.arguments)
    return replace(value, arguments=tuple(dotted))


def _items_under(content: SentenceContent, piece: Tokens, guard: Expr | None) -> list[_ListItem]:
    """`guard` is the `x > 0` of `\\forall x > 0: piece`."""
    variables = frozenset() if guard is None else guarded_names(guard)
    signs = [piece[k].text for k in outer_positions(piece)]
    if (sets := split_at(piece, r"\subset", r"\subseteq"))[1:]:
        content.declare(name := read_wide(sets[0], piece[0].place), "set")
        failure = InputError("an inclusion is not read", name.place)
        content.failures += [] if content.is_exact else [failure]
        with suppress(InputError):
            larger = read_wide(sets[1], name.place)
            if guard is None and all(map(_is_a_named_set, (name, larger))):
                content.declare(larger, "set")
                content.is_weakened |= r"\subset" in signs
                return [_ListItem(tree.infix("subset", name, larger))]
        if content.is_exact:
            raise failure
        return [_ListItem(name, variables)]
    if r"\sim" in signs:
        name = read_wide(split_at(piece, r"\sim")[0], piece[0].place)
        content.declare(name, "random")
        content.drawn.add(head_of(name))
        return [_ListItem(name, variables)]
    if any(sign in ARROWS for sign in signs) and (rule := assignment(piece)):
        return [_ListItem(rule, variables)]
    match split_at(piece, r"\succ"):
        case [matrix, zero] if spelling(zero) == "0" and guard is None:
            name = read_wide(matrix, piece[0].place)
            content.is_weakened = True
            invertible = marks.mark(marks.PROPERTY, name, label="invertible")
            return [_ListItem(marks.mark(marks.SEMIDEFINITE, name)), _ListItem(invertible)]
    if order := next((sign for sign in signs if sign in MATRIX_ORDERS), None):
        sides = [read_wide(side, piece[0].place) for side in split_at(piece, order)]
        links = (semidefinite(left, order, right) for left, right in itertools.pairwise(sides))
        return [_ListItem(guarded(link, [guard]), variables) for link in links]
    plain = [t._replace(text="=") if t.text == DEFINES else t for t in piece]
    expr = read_wide(plain, piece[0].place, is_exact=content.is_exact)
    if not content.is_exact:
        expr, content.declared = with_iterates(expr, content.declared)
    return [_ListItem(guarded(expr, [guard]), variables, DEFINES in signs)]


def _is_a_named_set(expr: Expr) -> bool:
    return isinstance(expr, tree.Name | tree.Index) and not head_of(expr).startswith("bb")


def _subjects_and_facts(
    content: SentenceContent, items: Sequence[_ListItem], written: Tokens
) -> tuple[list[Expr], list[Premise]]:
    """In `x, y > 0`, the name `x` waits for the next statement, which is then said of it too."""
    subjects, waiting, facts = list[Expr](), list[Expr](), list[Premise]()
    by_id = {id(item.expr): item for item in items}
    for expr in share_bounds([item.expr for item in items]):
        if not _is_a_statement(expr):
            waiting.append(expr)
            continue
        item, ends = by_id.get(id(expr), _ListItem(expr)), parts(expr)
        own = ends[1] if len(ends) == 3 or not free_names(ends[0]) else ends[0]
        subjects, waiting = [*waiting, own], []
        for subject in subjects:
            stated = _said_of(subject, expr, own)
            note_range(content, stated)
            facts.append(Premise(stated, written[0].place, item.variables, item.is_definition))
    # After several statements, it is unclear which of them the words go on to speak of.
    is_clear = len(facts) == len(subjects) or content.is_exact
    return waiting or (subjects if is_clear else []), facts


def _is_a_statement(expr: Expr) -> bool:
    return (
        isinstance(expr, tree.Chain)
        or tree.is_infix(expr, "in", "subset", "=>", "and", "or")
        or word_of(expr) in (marks.SEMIDEFINITE, marks.PROPERTY)
    )


def _said_of(subject: Expr, statement: Expr, own_subject: Expr) -> Expr:
    return marks.rewritten(statement, lambda part: subject if part is own_subject else None)


def note_range(content: SentenceContent, fact: Expr) -> None:
    """Learn the kind of a name from `x \\in \\mathbb{R}^d` or `\\eta > 0`."""
    space = parts(fact)[1] if tree.is_infix(fact, "in") else None
    if isinstance(space, tree.Apply) and word_of(space) == marks.SPACE:
        _note_space(content, parts(fact)[0], space)
    elif (name := ranged_name(fact)) and not content.declared.says(name, "vector"):
        content.declared = content.declared.with_word(name, "number")


def _note_space(content: SentenceContent, member: Expr, space: tree.Apply) -> None:
    sizes = space.arguments
    if not isinstance(member, tree.Apply):
        content.declare(member, ("number", "vector", "matrix")[min(len(sizes), 2)])
    if marks.label_of(space)[0] in "NZ" and not sizes:
        content.declare(member, "integer")
    if len(set(sizes)) == 1:
        dimensions = {**content.declared.dimensions, head_of(member): sizes[0]}
        content.declared = replace(content.declared, dimensions=dimensions)
