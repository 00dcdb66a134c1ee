"""What the prose after a display adds to its steps, as in "where we used that x > 0"."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from symbound.readers.tex.documents.evidence.rounds import unrolls
from symbound.readers.tex.documents.narrative.invoked import with_reasons
from symbound.readers.tex.documents.prose.running_text import Sentence
from symbound.readers.tex.documents.prose.tuning import INVERTED
from symbound.readers.tex.documents.stated_facts import Premise
from symbound.readers.tex.documents.step_claims import DocumentStep
from symbound.readers.tex.notation.said_of_names import (
    MAYBE_INDEPENDENT,
    MAYBE_RANDOM,
    UNCLEAR,
    VARIES,
    Declarations,
)
from symbound.support.errors import InputError

_BECAUSE = r"follows? (from|by|since|because)|uses?|(is|are) (due|by|because|since)"
_TAGS = r"((\(?(\w{1,3}|§\d+)?\)|§\d+|,|and) ?){0,6}"  # a reference by label leaves no words
_ROW = r"(steps?|lines?|(in)?equalit(y|ies))"
_OF_A_ROW = re.compile(
    rf"^\W*(in )?the \w+ {_ROW}\b|\b{_ROW} ({_BECAUSE}|holds?)\b"
    rf"|^\W*((in |for )?({_ROW}|eq\w*\.?) )?{_TAGS}({_BECAUSE}|holds? (since|because|as|by))\b"
    rf"|^\W*(in|for) ({_ROW} )?{_TAGS}we use\b",
    re.IGNORECASE,
)
# A sentence that starts so, or has this in it, explains the display before it.
_REASON = re.compile(
    r"^\W*(where|since|because|as|using|with|for|here|provided|in which"
    r"|(?-i:by|if|when(ever)?|as long as))\b"
    rf"|\bwe (have )?used\b|\bthis ({_BECAUSE}|holds?)\b",
    re.IGNORECASE,
)
# This is about a case in which the bound is met, or about what is yet to come.
_ELSEWHERE = re.compile(
    r"(^\W*|\b(where|and|with|an|but) )equality\b(?! [(§])|\b(is|becomes?) (tight|sharp)\b"
    rf"|\bthe equality holds (for|at|when|if) §|\b(next|following) {_ROW}|\bbelow\b",
    re.IGNORECASE,
)
_LESS_PLAIN = {"random", "event", "matrix", "complex", MAYBE_INDEPENDENT, MAYBE_RANDOM, UNCLEAR}
_CONSEQUENCE = r"we (get|obtain|conclude|find|see)|gives|yields|implies|thus|hence|therefore"


@dataclass
class Afterword:
    reasons: list[Premise] = field(default_factory=list)
    sentences: list[Sentence] = field(default_factory=list)  # those that give the reasons
    cited: list[Premise] = field(default_factory=list)  # what the reasons refer to by a label
    words: list[tuple[str, str]] = field(default_factory=list)  # a name, and what it is called
    definitions: list[Premise] = field(default_factory=list)  # those that the display leaves
    openings: Sequence[Premise] = ()  # the first rows of the display's chains
    is_for_all: bool = False  # it may say that the display holds for all cases at once
    withdraws: bool = False  # the prose goes on to refute or to solve the last step

    def add_reasons(self, sentence: Sentence, facts: Sequence[Premise]) -> None:
        """A consequence that the sentence goes on to draw is no reason."""
        goes_on = sentence.has(_CONSEQUENCE) and not re.match(r"\W*where", sentence.words)
        self.sentences += [] if goes_on else [sentence]
        self.reasons += [fact for fact in facts if fact.ranged or fact.is_definition or not goes_on]

    def add_words(self, before: Declarations, after: Declarations) -> None:
        """Keep the new words that make a name less plain than the display took it to be."""
        self.words += [
            (name, word)
            for name, words in after.words.items()
            for word in words
            if word in _LESS_PLAIN or word.startswith(VARIES)
            if not before.says(name, word)
        ]

    def amended(self, step: DocumentStep, first: int, number: int = 0) -> DocumentStep:
        """The numbers are of the display's first step and of this one: none may rest on itself."""
        declared = step.declared
        for name, word in self.words:
            declared = declared.with_word(name, word)
        earlier = (fact for fact in self.cited if fact.step is None or fact.step < first)
        above = (fact for fact in self.openings if fact.step is not None and fact.step < number)
        claim = step.claim
        unrolled = (
            [] if isinstance(claim, InputError) else [f for f in above if unrolls(claim, f.expr)]
        )
        kept = (fact for fact in step.facts if not (self.is_for_all and fact.source == INVERTED))
        facts, distant = (*self.reasons, *kept), (*unrolled, *earlier, *step.distant)
        step = replace(step, facts=facts, declared=declared, distant=distant)
        return with_reasons(step, self.sentences)


def gives_a_reason(sentence: Sentence) -> bool:
    is_opened_so = _REASON.search(sentence.words) and not _ELSEWHERE.search(sentence.words)
    return bool(is_opened_so) or explains_a_row(sentence)


def explains_a_row(sentence: Sentence) -> bool:
    return bool(_OF_A_ROW.search(sentence.words)) and not _ELSEWHERE.search(sentence.words)
