"""Which names are said to be independent, and which to vary with others."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from symbound.readers.tex.documents.prose.adjectives import property_among
from symbound.readers.tex.documents.prose.assertions.sentence_content import SentenceContent
from symbound.readers.tex.documents.prose.placeholders import FORMULAS
from symbound.readers.tex.notation.marks import free_names, head_of, own_name, parts, word_of
from symbound.readers.tex.notation.said_of_names import INDEPENDENT_FAMILY, Declarations
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr

_DEPENDS = re.compile(
    rf"(?P<names>{FORMULAS}),? (?:which |that )?(?:may |can |also |is |are |be |an? )*"
    r"(?:depend(?:s|ing|ent)? (?:up)?on|functions? of|var(?:y|ies|ying) with|changes? with) "
    rf"(?P<causes>(?:[a-z]+ ){{0,3}}{FORMULAS}|(?:[a-z]+ ?){{1,3}})"
)
_BELONGS = re.compile(
    rf"(?P<names>{FORMULAS}) (?:be|is|are|denotes?) the (?:[a-z-]+ ){{1,4}}?(?:of|at|in|for) "
    r"(?:the )?(?P<causes>(?:time|round|step|iteration|item|point|arm|index|sample|example)s? §\d+)"
)
_MEASURES = re.compile(
    rf"(?P<names>{FORMULAS}) (?:be|is|are|denotes?) the "
    r"(?:(?!mean|expect|(?:co)?varian|law|distrib|marginal|dim)[a-z-]+ ){1,5}?(?:of|in) "
    r"(?P<causes>§\d+)"
)


def note_dependence(content: SentenceContent) -> None:
    """Learn that `c` varies with `t`, from "c depends on t" or from a mention of `c(t)`."""
    for subject in content.all_subjects:
        arguments = subject.arguments if isinstance(subject, tree.Apply) else ()
        if arguments and not word_of(subject) and not any(map(parts, arguments)):
            _note_causes(content, [subject], free_names(*arguments))
    for match in (*_DEPENDS.finditer(content.words), *_BELONGS.finditer(content.words)):
        subjects = content.subjects_in(match["names"])
        _note_causes(content, subjects, free_names(*content.subjects_in(match["causes"])))
        if re.search("data|sample|random|noise|history|observ", match["causes"]):
            content.declare_all(subjects, "random")
    for match in _MEASURES.finditer(content.words):  # a capital is mostly a sample or a space
        points = {name for name in content.names_in(match["causes"]) if name.islower()}
        _note_causes(content, content.subjects_in(match["names"]), points)


def _note_causes(content: SentenceContent, subjects: Sequence[Expr], causes: set[str]) -> None:
    for subject in subjects:
        content.declared = content.declared.varying(head_of(subject), causes)


def note_independence(content: SentenceContent, description: re.Match[str]) -> None:
    """Learn from a description such as "X and Y are independent"."""
    if not property_among(r"independent|i\.?i\.?d\.?", description["words"], before_only=True):
        return
    subjects = content.subjects_in(description["names"])
    content.declare_all(subjects, "independent")
    is_qualified = re.search("pairwise|condition|given|not ", content.words)
    if is_qualified or content.words.startswith("of", description.end()):
        return  # they need not be independent of one another
    named = [each for each in subjects if word_of(each) != "?"]  # not the dots
    if _is_one_family(named):
        content.declare(named[0], INDEPENDENT_FAMILY)
    if subjects[1:] and all(group := frozenset(map(own_name, subjects))):
        content.declared = replace(content.declared, independent=(group,))


def _is_one_family(members: Sequence[Expr]) -> bool:
    """Whether they are like `X_i` or `X_1, X_n`; and not just `X_1, X_2`."""
    return (
        len(set(map(head_of, members))) == 1
        and all(isinstance(each, tree.Index) and len(parts(each)) == 1 for each in members)
        and bool(free_names(*(parts(each)[0] for each in members)))
    )


def without_independence(declared: Declarations, names: Collection[str]) -> Declarations:
    """Forget that these names were said to be independent."""
    words = {
        n: w - {"independent", INDEPENDENT_FAMILY} if n in names else w
        for n, w in declared.words.items()
    }
    groups = tuple(
        group
        for group in declared.independent
        if not any(re.sub(r"_\d+$", "", name) in names for name in group)
    )
    return replace(declared, words=words, independent=groups)
