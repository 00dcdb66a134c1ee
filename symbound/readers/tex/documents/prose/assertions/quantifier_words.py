"""The words that bind a name or bring one in: "for all x", "for some x" and "let x be"."""

import re
from collections.abc import Sequence
from dataclasses import replace

from symbound.readers.tex.documents.prose.adjectives import NEXT_CLAUSE, UNUSUAL
from symbound.readers.tex.documents.prose.assertions.dependence import without_independence
from symbound.readers.tex.documents.prose.assertions.sentence_content import (
    Quantifier,
    SentenceContent,
)
from symbound.readers.tex.documents.prose.placeholders import FORMULAS, numbers_in
from symbound.readers.tex.documents.stated_facts import for_all
from symbound.readers.tex.notation.said_of_names import MASSES
from symbound.readers.tex.tokens import spelling
from symbound.support.errors import InputError

_FOR_ALL = re.compile(
    rf"for (?:all|every|each|any) (?P<kind>(?:[a-z-]+ ){{0,4}})"
    r"(?P<names>§\d+(?:(?:,| and|, and) §\d+(?!\d| is | for (?:all|every|each|any)))*)"
    rf"(?P<guards>,? (?:such that|with|satisfying) {FORMULAS})?"
)
# What is said for such values is not said for all.
_THERE_IS = re.compile(
    r"\bthere (?:is|exists?) (?:an? |some )?(?:[a-z-]+ )?(§\d+)(?= (?:of degree \S+ )?such that)"
)
_FOR_SOME = re.compile(
    r"for (?:some|one|an?|at least one|odd|even|most|small|large|sufficiently) "
    rf"(?:\w+ )?({FORMULAS})"
    rf"|for ({FORMULAS}),? (?:that|which|such|odd|even|small|large|sufficiently)\b"
)
_UNRESTRICTED = (
    r"((reals?|numbers?|vectors?|points?|functions?|rounds?|steps?|times?|two|single|events?"
)
_UNRESTRICTED += r"|hypothes[ie]s|arms?|actions?|states?|examples?|indices|index|coordinates?) )*"
_LET = re.compile(rf"({FORMULAS}) (?:be|form(?= an? )) (the )?")
_LET_ANY = re.compile(
    rf"({FORMULAS}) be (?:an?|any|another|some|arbitrary) |\b(?:a general|another) \w+ (§\d+)"
)


def apply_quantifiers(content: SentenceContent) -> None:
    """Apply each "for all x" to the other formulas of the sentence, or of its own clause."""
    for number in re.findall(r"\bfor (?:[a-z]+ ){0,2}§(\d+)", content.words):
        if found := re.match(r"\\?([A-Za-z]+)\\not", spelling(content.formulas[int(number)])):
            _drop_facts_about(content, {found[1]}, range(len(content.facts)))  # `i \notin S`
    bound = {m: content.letters_in(m["names"]) for m in _FOR_ALL.finditer(content.words)}
    ranges = {number for match in bound for number in numbers_in(match[0])}
    for match, names in bound.items():
        rivals = [each for each in bound if names & bound[each]]
        reach = _clause(content, match, rivals) if rivals[1:] else range(len(content.facts))
        governed = [number for number in reach if number not in ranges]
        own = numbers_in(match[0])
        content.understood.update(own)
        content.declared = content.declared.unvarying(names)
        is_mixed = bool(rivals[1:]) and any(
            ranges.issuperset(_clause(content, each, rivals)) for each in rivals
        )  # one stands before its formula and one after, so the clauses are not known
        if is_mixed or not _is_range_read(content, match):
            _drop_facts_about(content, names, governed)
            continue
        guards = [fact.expr for number in own for fact in content.facts[number]]
        content.quantifiers.append(Quantifier(names, guards))
        for number in governed:
            content.facts[number] = [for_all(f, names, guards) for f in content.facts[number]]


def _clause(
    content: SentenceContent, match: re.Match[str], rivals: list[re.Match[str]]
) -> list[int]:
    """The formulas under one of several quantifiers of the same names."""
    names, opening = content.letters_in(match["names"]), content.words[: rivals[0].start()]
    is_trailing = any(names & f.names for k in numbers_in(opening) for f in content.facts[k])
    cuts = [m.end() for m in rivals[:-1]] if is_trailing else [m.start() for m in rivals[1:]]
    start, end = [0, *cuts, len(content.words)][rivals.index(match) :][:2]
    return numbers_in(content.words[start:end])


def _is_range_read(content: SentenceContent, match: re.Match[str]) -> bool:
    """Whether all that limits its names is formulas that were read."""
    return bool(
        re.fullmatch(_UNRESTRICTED, match["kind"])
        and re.match(
            rf" ?($|[,;:.)§]|({NEXT_CLAUSE}|for|the(?! [a-z]+ (?:of|in|that|which)\b))\b)",
            content.words[match.end() :],
        )
        and all(content.facts[number] for number in numbers_in(match["guards"] or ""))
    )


def _drop_facts_about(content: SentenceContent, names: set[str], numbers: Sequence[int]) -> None:
    for number in numbers:
        if lost := [fact for fact in content.facts[number] if names & fact.names]:
            content.facts[number] = [fact for fact in content.facts[number] if fact not in lost]
            content.failures.append(InputError("this range is not read", lost[0].place))


def note_introductions(content: SentenceContent) -> None:
    """Start afresh with the names in "let x be", "for some x" or "there is an x such that"."""
    for match in _LET.finditer(content.words):
        _start_afresh(content, content.names_in(match[1]), is_chosen=bool(match[2]))
    for match in _LET_ANY.finditer(content.words):
        content.introduced |= content.letters_in(match[1] or match[2])
    for match in _THERE_IS.finditer(content.words):
        content.introduced |= content.names_in(match[1]) - content.names_in(
            content.words[: match.start()]
        )
    for match in _FOR_SOME.finditer(content.words):
        _start_afresh(content, content.names_in(match[1] or match[2]), is_chosen=True)


def _start_afresh(content: SentenceContent, names: set[str], *, is_chosen: bool) -> None:
    """With `is_chosen`, each name stands for one thing, so the facts hold for no other value."""
    declared = without_independence(content.declared, names).unvarying(names)
    words = {
        n: said - {*UNUSUAL, MASSES} if n in names else said for n, said in declared.words.items()
    }
    content.declared = replace(declared, words=words)
    if is_chosen:
        content.facts = [
            [replace(fact, chosen=fact.chosen | names) for fact in stated]
            for stated in content.facts
        ]
