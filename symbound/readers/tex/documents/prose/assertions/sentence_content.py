"""The record of what one sentence says."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from symbound.readers.tex.documents.prose.adjectives import UNDERSTOOD, is_harmless
from symbound.readers.tex.documents.prose.placeholders import numbers_in
from symbound.readers.tex.documents.stated_facts import Premise
from symbound.readers.tex.notation.marks import head_of
from symbound.readers.tex.notation.reading.wide import Tokens
from symbound.readers.tex.notation.said_of_names import Declarations, each_a_matrix
from symbound.support.errors import InputError
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr

DENIED = re.compile(r"\b(not|never|cannot|whether|unless|without|no longer|nor|false)\b|n't")


class Quantifier(NamedTuple):
    """A "for all": its names, and the conditions on them."""

    names: set[str]
    guards: list[Expr]


@dataclass
class SentenceContent:
    """`formulas`, `subjects` and `facts` each have one entry for each `§n` in the words."""

    words: str  # in lower case, with a space at the end
    formulas: Sequence[Tokens]
    declared: Declarations  # what was said of the names before, and what this sentence adds
    is_exact: bool  # it is a marker, in which nothing may be guessed
    subjects: list[list[Expr]] = field(default_factory=list)  # `x` and `y`, of `x, y > 0`
    facts: list[list[Premise]] = field(default_factory=list)
    failures: list[InputError] = field(default_factory=list)  # why a formula was left out
    quantifiers: list[Quantifier] = field(default_factory=list)
    introduced: set[str] = field(default_factory=set)  # the letters in "let x be a ..."
    understood: set[int] = field(default_factory=set)  # the formulas that a known word was said of
    is_weakened: bool = False  # a fact says less than was written, as for a strict inclusion
    is_partly_read: bool = False  # a word in it was said of more than could be taken in
    drawn: set[str] = field(default_factory=set)  # the names whose distribution it gives

    @property
    def all_facts(self) -> list[Premise]:
        return [fact for stated in self.facts for fact in stated]

    @property
    def all_subjects(self) -> list[Expr]:
        return [subject for subjects in self.subjects for subject in subjects]

    @property
    def is_understood(self) -> bool:
        """Whether it says something, and its facts and kinds are all that it says."""
        says_less = self.drawn or self.is_weakened or self.is_partly_read
        has_known_words = UNDERSTOOD.fullmatch(self.words) and not says_less
        return bool(has_known_words and (self.understood or any(self.facts)))

    @property
    def may_be_assumed(self) -> bool:
        """Whether no word in it might deny its facts, or put a condition on them."""
        return is_harmless(self.words) and not self.is_partly_read

    def subjects_in(self, listed: str) -> list[Expr]:
        """What the formulas among these words speak of."""
        return [subject for k in numbers_in(listed) for subject in self.subjects[k]]

    def names_in(self, listed: str) -> set[str]:
        return set(map(head_of, self.subjects_in(listed)))

    def letters_in(self, listed: str) -> set[str]:
        """Those of the subjects that are plain names, with no index or argument."""
        return {each.name for each in self.subjects_in(listed) if isinstance(each, tree.Name)}

    def declare(self, subject: Expr, word: str) -> None:
        self.declared = self.declared.with_word(head_of(subject), word)
        if word == "matrix" and isinstance(subject, tree.Index):
            self.declared = self.declared.with_word(head_of(subject), each_a_matrix(subject))

    def declare_all(self, subjects: Sequence[Expr], word: str) -> None:
        for subject in subjects:
            self.declare(subject, word)
