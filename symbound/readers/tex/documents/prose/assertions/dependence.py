"""Which names are said to be independent, and which to vary with others."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from symbound.readers.tex.documents.prose.adjectives import property_among
from symbound.readers.tex.documents.prose.assertions.sentence_content import SentenceContent
from symbound.readers.tex.documents.prose.placeholders import FORMULAS, numbers_in
from symbound.readers.tex.documents.prose.round_words import ROUND
from symbound.readers.tex.documents.stated_facts import ROUND_LETTERS, indices_in
from symbound.readers.tex.notation.marks import free_names, head_of, own_name, parts, word_of
from symbound.readers.tex.notation.said_of_names import (
    ALIKE,
    COPIES,
    DATA,
    INDEPENDENT_FAMILY,
    MAYBE_INDEPENDENT,
    MAYBE_RANDOM,
    Declarations,
    independent_among,
)
from symbound.readers.tex.tokens import spelling
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr

_DEPENDS = re.compile(
    rf"(?P<names>{FORMULAS}),? (?:which |that )?(?:may |can |also |is |are |be |an? )*"
    r"(?:depend(?:s|ing|ent)? (?:up)?on|functions? of|var(?:y|ies|ying) with|changes? with) "
    rf"(?P<causes>(?:[a-z]+ ){{0,3}}{FORMULAS}|(?:[a-z]+ ?){{1,3}})"
)
_INDEPENDENCE = re.compile(
    r"(?<!linearly )(?<!linear )independen|i\.?i\.?d|uncorrelated|identically|exchangeable"
)
_COPIES = re.compile(
    r"(?:\W|\b(?:be|are|is|an?|sequence of|independent(?:ly)?|i\.?i\.?d|and|identical(?:ly)?|random"
    r"|variables|each)\b)*(?:(?:copies|samples|draws) of|distributed as) (§\d+)"
    r"(?!\d|,? (?:each|but|plus)\b)"
)
_CLAUSE = r"(?=(?P<words>(?:(?! let |,? and (?:let |§\d+ (?:be|is|the|an?)\b))[^,;:])*))"
_DESCRIPTIONS = [
    re.compile(rf"{opening}(?P<names>{FORMULAS}),? {verb}{_CLAUSE}")
    for opening, verb in (
        (
            r"(?<!\bof )(?<!\bon )(?<!\bin )",
            r"(?:(?:be|is|are|denotes?|stands? for) (?!§)|m..imi[sz]es? )",
        ),
        (r"\b(?:write|use) ", r"(?:for|to denote) "),
        (r"\b(?:denote by|denoting by|call|for some|and) ", r"(?=the |an? |between |on the )"),
    )
]
_CHOSEN = re.compile(
    r"\b(?:picks|chooses|selects|plays|pulls|draws|receives|observes|suffers|incurs|outputs) "
    r"(?:an?|the|some) (?:[a-z-]+ ){1,3}§\d+|§\d+(?= (?:uniformly|at random|randomly))"
)
# What is described so is one thing for all the rounds.
_OF_ALL = re.compile(
    r"\b(all|every|each|any|average|mean|expect\w+|(co)?variance|distribution|law|sum|total|bound\w*"
    r"|constant|limit|common|maxim(um|al)|minim(um|al)|(larg|small)est|number|sequence|set|matrix"
    r"|dimension|function|independent|such that|with)\b"
)
_OF_THE_ROUND = re.compile(rf"\b(current|(this|that) ({ROUND}))\b")
_AT_A_ROUND = re.compile(rf"\b(?:{ROUND}|item|point|arm|index|sample|example)s? (§\d+)")
# What is described so is known before any data are.
_OF_THE_PROBLEM = re.compile(
    r"the ([\w-]+ ){0,2}(mean|expect\w+|(co)?variance|median(?= of §\d+ ?$)|deviation|bias|gap"
    r"|probability|constant|parameter|bound|size|rate|radius|diameter|dimension|horizon|number of)"
)
_OF_THE_DATA = re.compile(
    r"\b(sample (?!size)|empirical|observed|their|until|that|which"
    r"|times|mistakes|heads|successes|errors)"
)
_MEASURES = re.compile(
    rf"(?P<names>{FORMULAS}) (?:be|is|are|denotes?) the "
    r"(?:(?!mean|expect|(?:co)?varian|law|distrib|marginal|dim)[a-z-]+ ){1,5}?(?:of|in) "
    r"(?P<causes>§\d+)"
)


def note_dependence(content: SentenceContent) -> None:
    """Learn that `c` varies with `t`, from "c depends on t" or from a mention of `c(t)`."""
    if _INDEPENDENCE.search(" ".join([content.words, *map(spelling, content.formulas)])):
        content.declared = content.declared.with_word(DATA, MAYBE_INDEPENDENT)
    for subject in content.all_subjects:
        arguments = subject.arguments if isinstance(subject, tree.Apply) else ()
        if arguments and not word_of(subject) and not any(map(parts, arguments)):
            _note_causes(content, [subject], free_names(*arguments))
    for match in _DEPENDS.finditer(content.words):
        subjects = content.subjects_in(match["names"])
        _note_causes(content, subjects, free_names(*content.subjects_in(match["causes"])))
        if re.search("data|sample|random|noise|history|observ", match["causes"]):
            content.declare_all(subjects, "random")
    for match in _MEASURES.finditer(content.words):  # a capital is mostly a sample or a space
        points = {name for name in content.names_in(match["causes"]) if name.islower()}
        _note_causes(content, content.subjects_in(match["names"]), points)
    for match in (found for each in _DESCRIPTIONS for found in each.finditer(content.words)):
        _note_description(content, content.letters_in(match["names"]), match["words"])
    for match in _CHOSEN.finditer(content.words):
        for name in content.letters_in(match[0]):
            rounds = _rounds_in(content, content.words[: match.start()])
            content.declared = content.declared.varying(name, rounds).with_word(name, MAYBE_RANDOM)
    for fact in content.all_facts:  # as in `g \in \partial f(x_t)`
        match fact.expr:
            case tree.Binary("in", tree.Name(name) as member, members) if name not in ROUND_LETTERS:
                rounds = set() if fact.variables else indices_in(members)
                _note_causes(content, [member], rounds)


def _note_description(content: SentenceContent, names: set[str], words: str) -> None:
    """A name varies with the round that its description has. Unless that is plainly of the
    problem itself, "the" thing that it describes may be one that the data decide."""
    rounds = {*"tk"} if _OF_THE_ROUND.search(words) else _rounds_in(content, words)
    is_one_for_all = _OF_ALL.search(words) and not _AT_A_ROUND.search(words)
    is_known = _OF_THE_PROBLEM.match(words) and not _OF_THE_DATA.search(words)
    for name in names:
        if not is_one_for_all:
            content.declared = content.declared.varying(name, rounds - names)
        if re.match(r"(the|their|its|chosen|picked|selected|computed)\b", words) and not is_known:
            content.declared = content.declared.with_word(name, MAYBE_RANDOM)


def _rounds_in(content: SentenceContent, words: str) -> set[str]:
    named = content.letters_in(" ".join(_AT_A_ROUND.findall(words))) & ROUND_LETTERS
    return named | indices_in(*content.subjects_in(words))


def _note_causes(content: SentenceContent, subjects: Sequence[Expr], causes: set[str]) -> None:
    for subject in subjects:
        content.declared = content.declared.varying(head_of(subject), causes)


def note_independence(content: SentenceContent, description: re.Match[str]) -> None:
    """Learn from a description such as "X and Y are independent"."""
    if not property_among(r"independent|i\.?i\.?d\.?", description["words"], before_only=True):
        return
    if description["words"].endswith(" and ") and description.end() == description.end("names"):
        return  # as in "be independent and S = ..."
    subjects = content.subjects_in(description["names"])
    content.declare_all(subjects, "independent")
    is_qualified = re.search("pairwise|condition|given|not ", content.words)
    original = _COPIES.match(content.words, description.end("names"))
    if is_qualified or (content.words.startswith("of", description.end()) and not original):
        return  # they need not be independent of one another
    named = [each for each in subjects if word_of(each) != "?"]  # not the dots
    listed = " ".join(spelling(content.formulas[k]) for k in numbers_in(description["names"]))
    if _is_one_family(named, has_dots=bool(re.search(r"dots|\.\.|\\\{|\)_", listed))):
        content.declare(named[0], INDEPENDENT_FAMILY)
        if named[1:] or not re.match(r" ?(for|if|when)\b", content.words[description.end() :]):
            content.declare(named[0], independent_among(*(parts(e)[0] for e in named)))
        if re.search(r"(?<!non-)(?<!non )\b(i\.?i\.?d|identically)", description["words"]):
            content.declare(named[0], ALIKE)
        if original and content.letters_in(original[1]) == {head_of(named[0])}:
            content.declare(named[0], ALIKE)
            content.declare(named[0], COPIES)
    if subjects[1:] and all(group := frozenset(map(own_name, subjects))):
        content.declared = replace(content.declared, independent=(group,))


def _is_one_family(members: Sequence[Expr], *, has_dots: bool) -> bool:
    """Whether they are like `X_i` or `X_1, ..., X_n`; and not just two of those."""
    is_general = len(members) == 1 and all(isinstance(e, tree.Name) for e in parts(members[0]))
    return (
        (has_dots or is_general)
        and len(set(map(head_of, members))) == 1
        and all(isinstance(each, tree.Index) and len(parts(each)) == 1 for each in members)
        and bool(free_names(*(parts(each)[0] for each in members)))
    )


def without_independence(declared: Declarations, names: Collection[str]) -> Declarations:
    """Forget that these names were said to be independent."""
    words = {
        n: w - {"independent", INDEPENDENT_FAMILY, ALIKE, COPIES} if n in names else w
        for n, w in declared.words.items()
    }
    groups = tuple(
        group
        for group in declared.independent
        if not any(re.sub(r"_\d+$", "", name) in names for name in group)
    )
    return replace(declared, words=words, independent=groups)
