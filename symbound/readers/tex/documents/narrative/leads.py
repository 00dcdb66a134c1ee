"""The lead of a display: the sentence that runs into it, with what that brings along."""

import re
from dataclasses import dataclass, field

from symbound.readers.tex.documents.prose.assertions.sentence_content import Quantifier
from symbound.readers.tex.documents.prose.running_text import GOAL, Sentence
from symbound.readers.tex.documents.stated_facts import Premise

# Such a reason may be the very fact that a step lacks, as in "since the labels are binary".
_REASON_IN_WORDS = re.compile(
    r"\b(since|because|as(?= (the|all|each|every|our)\b)) [a-z' -]+(,|$)", re.IGNORECASE
)
_CONTRASTING = r"(an)?other(?! (hand|words))|opposite|negative|whereas|the second( one)? is"
_DEMANDING = r"if|suppose|assume|satisf\w+|such that|so that|solve|solving|setting|condition"
# A choice that leads to a result demands nothing of it.
_CHOOSES = re.compile(
    r"\b(setting|if we (set|take|choose|pick)) §\d+(?=,? (gives|yields|we (get|obtain|have))\b)",
    re.IGNORECASE,
)
_SETTLING = r"done|trivial\w*|nothing|obvious\w*|clear|immediate|easy|holds|follows|stop"
_IN_ALL_CASES = r"always|(every|each|all|any)(?! §)|next|other"
_LAST_RESULT = r"(by|from|using|apply(ing)?|combining|putting) (the|this|these)"
_LAST_RESULT += r"( previous| above| preceding| last)?( two)? (lemma|claim|proposition)s?"
_LAST_RESULT += r"|(this|the (previous|above|preceding)) (lemma|proposition|theorem) (shows|gives"
_LAST_RESULT += r"|implies|yields|tells)|(of|from|by) (this|the (previous|above)) (lemma|theorem)"


_CALLS = re.compile(r"\b(we (will |shall )?(say|call)|(is|are) (said|called))\b", re.IGNORECASE)
_MEANS = re.compile(
    r"^(?:(?!\b(?:if|when|is not)\b).)*(?<!: )(?<!and )(?<!but )(?<!that )"
    r"\b(if|iff|provided|when|whenever)\b(?! not)"
    r"(?!.*\b(then|hence|thus|so|since|because|therefore|implies|gives|yields|get|obtain"
    r"|for such|(which|this|that) case)\b)[^.]*$"
)


@dataclass
class Lead:
    sentence: Sentence = field(default_factory=Sentence)
    facts: list[Premise] = field(default_factory=list)  # all in its formulas, asserted or not
    quantifiers: list[Quantifier] = field(default_factory=list)
    passing: list[Premise] = field(default_factory=list)  # its "if", for this display only
    carried: list[Premise] = field(default_factory=list)  # the "if" that its "Then" goes on from
    witnessed: list[Premise] = field(default_factory=list)  # of a thing just found or solved for
    cited: list[str] = field(default_factory=list)  # the labels referred to since the last display
    tuned: list[Premise] = field(default_factory=list)  # the last bound, at the value that it picks
    since: int = 0  # how many facts had been learnt before the first display of its sentence

    @property
    def is_where(self) -> bool:
        """Whether the display only says what the names in the last one are."""
        return self.sentence.words.strip(" ,:") == "where"

    @property
    def is_and(self) -> bool:
        return self.sentence.words.strip(" ,") == "and"

    @property
    def may_pose_a_condition(self) -> bool:
        """Whether a lone relation after it may be a goal, a condition or an equation to solve."""
        plain = Sentence(_CHOOSES.sub("", self.sentence.words))
        is_doubtful = plain.has(f"{GOAL}|{_DEMANDING}|{_CONTRASTING}")
        return is_doubtful or _REASON_IN_WORDS.search(self.sentence.words) is not None

    @property
    def defines_a_term(self) -> bool:
        """Whether the display is what a word means, as after "we call f convex if"."""
        words = self.sentence.words
        return bool(
            _MEANS.search(words) and (_CALLS.search(words) or self.sentence.stresses_a_word)
        )

    @property
    def announces_a_claim(self) -> bool:
        """Whether the next sentence is yet to be shown, or refuted."""
        return self.sentence.has(r"(show|prove|establish|verify|contradiction) the following")

    @property
    def cites_the_last_result(self) -> bool:
        """Whether it says something like "by the lemma above"."""
        return self.sentence.has(_LAST_RESULT) and not self.sentence.has(f"proofs?|{GOAL}")

    def case_carried_into(self, following: Sentence) -> list[Premise]:
        """The conditions of the case in hand, if the next sentence stays within that case."""
        goes_on = re.match(r"\W*(then|in (this|that) case)\b", following.words, re.IGNORECASE)
        if not goes_on or self.sentence.has(_SETTLING) or following.has(_IN_ALL_CASES):
            return []
        return [*self.carried, *self.passing]
