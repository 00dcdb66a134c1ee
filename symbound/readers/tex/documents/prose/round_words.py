"""Whether a sentence may speak of some rounds only, or of some of the examples or the arms.

Restrictions are worded in endless ways, but each has a preposition, a word for a round, or a
"suppose". So the phrases that restrict nothing are struck out, and any that is left counts.
"""

import re

from symbound.readers.tex.documents.prose.running_text import Sentence
from symbound.readers.tex.documents.stated_facts import ROUND_LETTERS

ROUND = r"round|(?:time[ -]?)?step|iteration|time|epoch"
_UNIT = rf"{ROUND}|phase|stage|episode|period|index|indices|arm|coordinate"
_ENDS = r"(?= ?$| ?[,.:;)]| (we|it|one|the|there|and|then|is|are|has|have|§\d+)\b)"
_TEXT = r"lemma|theorem|proposition|corollary|claim|definition|equation|eq|inequality|bound|section"
_TEXT += r"|chapter|lecture|proof|expression|formula|identity|notation|line|display|term|side|sum"
_TEXT += r"|setting|setup|problem|example"
_OPENS = r"in|on|at|for|during|after|before|until|while|once|near|within|outside|inside|under|upon"
_OPENS += r"|beyond|past|from (now|then|here|that)|as soon as"
_NAMED = rf"(?!time (the|we|it)\b)({_UNIT})s?( §\d+|(?! §)){_ENDS}"
_EVERY = rf"\b(all|every|each|any) (single |fixed )?{_NAMED}"
_IDLE_PHRASES = (
    # Another sense of the word, or a count.
    r"(\bfor (\w+ ){0,2})?(step\W*(size|length|rate)s?|learning rate)|(running|last|same) time"
    r"|^\W*step \d|\b(gradient|descent|newton|proximal|projection|inductive|one)[ -]step\b(?! §)"
    r"|coordinate (descent|vector)|(update|following) (step|iteration)s?(?= is|\W*$)",
    rf"\bnumber of ({_UNIT})s{_ENDS}|(\bafter |\bfor )?§\d+ ({_UNIT})s\b",
    # Any round.
    rf"(\b({_OPENS}) )?{_EVERY}",
    rf"\b({_OPENS}|of|fix|consider|be) (an? (fixed |arbitrary |given )?)?{_NAMED}",
    rf"\bfor (all|every|each|any) [a-z -]*§\d+({_ENDS}| \(| (with|such that|satisfying|in) §)",
    rf"\b(for|in|on|at)( some| constants?)* §\d+({_ENDS}| to §)",
    # The argument itself.
    r"\b(after|upon|on|before) [a-z]{3,}ing\b|\bon (the )?(one|other) hand|\bonce (again|more)",
    rf"\b(in|for|on|under) ((the|this|that|our|both) ([\w-]+ ){{0,2}})?({_TEXT})s?\b|\bin ?[(,]",
    r"\bin (particular|fact|general|addition|summary|short|total|turn|expectation|other words"
    r"|order|contrast|th(is|at) case)|\bfor (simplicity|brevity|conciseness|convenience|short|now)",
    r"\bunder (the|these|our|this)( \w+)? (assum|condit|hypoth)",
)
_IDLE = re.compile("|".join(_IDLE_PHRASES))
_PICKED = re.compile(
    r"\b(?:some|such an?|particular|there is an?|sufficiently \w+|large enough|even|odd|many|"
    r"(?:best|worst|optimal) \w+|(?:let|pick|choose|fix|take)"
    r"(?= §\d+ (?:be the (?!number|size|dim)|be such|with|such|to m..imi))) §(\d+)"
)
_RESTRICTS = re.compile(
    rf"\b({_UNIT})s?\b|induct\w+ (hypothes|assum)|of the induction|\b(inductively|even|odd"
    r"|mistakes?|errs|misclassified|support vectors?|active|whenever|those|infinitely|eventually"
    r"|initially|asymptotically|locally)\b"
    r"|\b((?<!at )most|one|half|several|few|many|only §\d+)( of)?( the)? §"
)
_CIRCUMSTANCE = re.compile(
    rf"(^\W*|[,:;] |\b(that|then|and|so|but|now|hence|thus|holds|true|is) )({_OPENS})\b"
    r"|\b(suppose|assume)( now)?( that)? (the|we|it|an?|no)\b[^§]*$"
)
_TAKES_UP = re.compile(
    r"\b(suppose|assume|consider|fix|look at|focus on|turn to|case|let §\d+ be an?y?)\b"
    rf"[^,:;§]{{0,40}}\b({ROUND}|phase|mistake|err)s?\b"
)
_ALL_ROUNDS = re.compile(rf"{_EVERY}|\b(summing|telescoping|(either|both|all|any) cases?)\b")


def _unexplained(sentence: Sentence) -> str:
    def chosen(found: re.Match[str]) -> str:
        is_index = sentence.formulas[int(found[1])][0].text in ROUND_LETTERS
        return "some index" if is_index else found[0]

    return _IDLE.sub("-", _PICKED.sub(chosen, " ".join(sentence.words.lower().split())))


def names_some_rounds(sentence: Sentence) -> bool:
    return _RESTRICTS.search(_unexplained(sentence)) is not None


def may_restrict(sentence: Sentence) -> bool:
    """Whether it names some rounds, or has a circumstance that is not understood."""
    return names_some_rounds(sentence) or _CIRCUMSTANCE.search(_unexplained(sentence)) is not None


def takes_up_some_rounds(sentence: Sentence) -> bool:
    """Whether it is like "consider a round with an update", which later sentences go on from."""
    return _TAKES_UP.search(_unexplained(sentence)) is not None


def is_likely_for_each(sentence: Sentence) -> bool:
    """Whether it is like "for each h, with high probability", which takes a union bound for all."""
    each = r"\b(all|every|each|any|fixed)\b"
    return sentence.has(rf"{each}.*\bwith (high )?probability(?!.*{each})")


def speaks_of_all_rounds(sentence: Sentence) -> bool:
    return _ALL_ROUNDS.search(sentence.words.lower()) is not None
