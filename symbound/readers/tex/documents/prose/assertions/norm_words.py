"""Which norm the double bars stand for."""

import re

from symbound.readers.tex.documents.prose.adjectives import CONVENTIONAL
from symbound.readers.tex.documents.prose.assertions.sentence_content import DENIED, SentenceContent
from symbound.readers.tex.tokens import spelling

_BARE_NORM = re.compile(r"(\\\||\\lVert|\|\|)(\\cdot|\\bullet|[*.])(\\\||\\rVert|\|\|)(?!_)")
_SOME_NORM = re.compile(
    r"\b(an?|all|every) norms?\b|\bnormed\b|\bbanach\b"
    r"|\b(denotes?|write|use|means?|stands? for|be|is|are|equipped|endowed)\b"
    r"[^,;]*(?<! of )\bthe (?!squared|nuclear|frobenius|trace)\S+[ -]norm\b"
)
# With one of these, the sentence fixes what the bars mean, and does not just mention a norm.
_CONVENTION = re.compile(
    r"\b(let|denotes?|write|use|fix|take|stands?|means?|throughout|equipped|endowed|normed|banach)\b"
    r"|(\\\||\\lVert)\\cdot(\\\||\\rVert)(?!_[^*\\])"
)
_OTHER_NORM = re.compile(
    r"(\\ell|\bL|(cdot|\*)(\\\||\\rVert))[_^](1|p|q|\\infty)"
    r"|(\\\||\\rVert)_[A-Z]|(max|sup)\w*[ -]norm"
)


def note_norm(content: SentenceContent) -> None:
    """A norm that the text introduces is any norm, unless it is plainly the Euclidean one."""
    words = content.words
    is_bare = any(_BARE_NORM.match(spelling(formula)) for formula in content.formulas)
    is_introduced = is_bare or _SOME_NORM.search(words)
    is_general = re.search(r"\b(any|arbitrary|general|some|dual) norm", words)
    if is_general or (is_introduced and not _is_plainly_euclidean(content)):
        content.declared = content.declared.with_word("norm", "general")
        if _CONVENTION.search(f"{words} {_spelled(content)}"):
            content.declared = content.declared.with_word("norm", CONVENTIONAL)


def suits_the_norm(content: SentenceContent, meaning: str) -> bool:
    """A gradient is measured in the dual norm, and a property may name a norm of its own."""
    if _has_other_norm(content):
        return r"\|" not in meaning
    return not (r"\|\nabla" in meaning and content.declared.says("norm", "general"))


def _is_plainly_euclidean(content: SentenceContent) -> bool:
    says_so = "euclidean" in content.words or re.search(r"\\ell[_^]2", _spelled(content))
    is_denied = DENIED.search(content.words) or "non-" in content.words
    return bool(says_so) and not (is_denied or _has_other_norm(content))


def _has_other_norm(content: SentenceContent) -> bool:
    return _OTHER_NORM.search(f"{_spelled(content)} {content.words}") is not None


def _spelled(content: SentenceContent) -> str:
    return " ".join(map(spelling, content.formulas))
