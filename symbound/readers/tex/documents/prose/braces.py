"""What is written at a brace under or over a term: a bound on it, its value, or a name for it."""

import re
from collections.abc import Iterator
from contextlib import suppress

from symbound.readers.tex.documents.rows import DEFINES, cleaned
from symbound.readers.tex.documents.stated_facts import Premise, read_wide
from symbound.readers.tex.notation.marks import free_names
from symbound.readers.tex.notation.reading.wide import Tokens
from symbound.readers.tex.relations import RELATIONS
from symbound.readers.tex.tokens import group_end, spelling
from symbound.support.errors import InputError
from symbound.syntax.parsing import tree

_SCRIPTS = {r"\underbrace": "_", r"\overbrace": "^"}
_LABEL = re.compile(r"\(\w{1,3}\)|\\(text|math)(rm|it|sf|bf)?\W*\w{2,}.*|[IV]+")  # (1), bias, II
_ON_AN_EVENT = re.compile(r"\\Pr|\\mid|\\math(bb|bf|ds|bbm)[P1I]|1_")


def brace_facts(tokens: Tokens) -> Iterator[Premise]:
    if _ON_AN_EVENT.search(spelling(tokens)):
        return  # what a brace says there may hold on that event only
    for start, token in enumerate(tokens):
        if token.text in _SCRIPTS:
            with suppress(InputError):
                end = group_end(tokens, start + 1)
                if [t.text for t in tokens[end : end + 2]] == [_SCRIPTS[token.text], "{"]:
                    note = tokens[end + 2 : group_end(tokens, end + 1) - 1]
                    yield from _said_of(cleaned(tokens[start + 2 : end - 1]), cleaned(note))


def _said_of(term: Tokens, note: Tokens) -> Iterator[Premise]:
    if not (term and note[1:]) or note[0].text not in (*RELATIONS, DEFINES, "=:"):
        return  # a bare letter may be a label or a size, and no value
    place, relation = note[0].place, note[0].text
    left, right = read_wide(term, place), read_wide(note[1:], place)
    if isinstance(left, tree.Chain) or isinstance(right, tree.Chain):
        return
    if relation == "=" and _LABEL.fullmatch(spelling(note[1:])):
        return
    if relation in RELATIONS:
        yield Premise(tree.comparison(left, relation, right), place)
    elif isinstance(right, tree.Name) and right.name not in free_names(left):
        yield Premise(tree.comparison(right, "=", left), place, is_definition=True)
