"""What a step claims, and what goes with it to be judged."""

from dataclasses import dataclass

from symbound.readers.tex.displays import Marker
from symbound.readers.tex.documents import rows
from symbound.readers.tex.documents.prose.assertions.sentence_content import (
    SentenceContent,
)
from symbound.readers.tex.documents.prose.assertions.sentence_reading import read_sentence
from symbound.readers.tex.documents.prose.optima import same_optima
from symbound.readers.tex.documents.prose.running_text import in_words
from symbound.readers.tex.documents.rows import WrittenStep
from symbound.readers.tex.documents.stated_facts import Premise, read_wide, semidefinite
from symbound.readers.tex.macros import Macros
from symbound.readers.tex.notation import marks
from symbound.readers.tex.notation.marks import head_of
from symbound.readers.tex.notation.said_of_names import Declarations
from symbound.readers.tex.relations import RELATIONS
from symbound.readers.tex.tokens import scan
from symbound.support.errors import InputError
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr


@dataclass(frozen=True)
class DocumentStep:
    """A step with all that the text offers for it. If it was not read, `claim` says why."""

    written: WrittenStep
    claim: Expr | InputError
    declared: Declarations
    facts: tuple[Premise, ...] = ()
    is_definition: bool = False
    is_asserted: bool = True  # it is no condition or equation to solve
    is_alone: bool = False  # it is the whole of its chain
    distant: tuple[Premise, ...] = ()  # facts from further off, which may prove it but not fault it


def claim_of(step: WrittenStep, *, is_exact: bool = False) -> Expr:
    relation, place = step.relation.text, step.relation.place
    if step.problem:
        raise InputError(step.problem, place)
    if relation == "=" and (alike := same_optima(step.left, step.right, is_exact=is_exact)):
        return alike
    left, right = read_wide(step.left, place), read_wide(step.right, place)
    if relation in rows.MATRIX_ORDERS:
        return semidefinite(left, relation, right)
    if relation in rows.UP_TO_A_CONSTANT:
        small, large = (left, right) if rows.UP_TO_A_CONSTANT[relation] == "<=" else (right, left)
        order = marks.mark(marks.ORDER, large, label=f"O {place.line}:{place.column}")
        return tree.comparison(small, "<=", order)
    if relation == r"\asymp":
        order = marks.mark(marks.ORDER, right, label=f"Theta {place.line}:{place.column}")
        return tree.comparison(left, "=", order)
    if relation in (rows.DEFINES, "=:"):
        if isinstance(left, tree.Binder) and left.kind in ("inf", "sup") and head_of(left.body):
            left = left.body  # `\min_x f(x) := ...` defines `f`
        is_plain = isinstance(left, tree.Name | tree.Index) and not head_of(right)
        is_reversed = (relation == "=:" and not is_plain) or (head_of(right) and not head_of(left))
        return (
            tree.comparison(right, "=", left) if is_reversed else tree.comparison(left, "=", right)
        )
    if relation not in RELATIONS:
        raise InputError(f"a step with `{relation}` is not checked", place)
    return tree.comparison(left, relation, right)


def read_marker(marker: Marker, macros: Macros, declared: Declarations) -> SentenceContent:
    place = marker.place
    tokens = macros.expand(list(scan(marker.assumptions, place.file, place.line, place.column)))
    return read_sentence(in_words(tokens), declared, is_exact=True)
