"""In a theorem with several claims, the conditions of one do not hold for the others."""

import re

from symbound.readers.tex.documents.extent.scopes import FactScopes
from symbound.readers.tex.documents.extent.theorem_clauses import conclusion_start
from symbound.readers.tex.documents.prose.running_text import CONDITIONAL, Sentence

_NEXT_PART = re.compile(
    r"\W*(moreover|furthermore|also|in addition|finally|if|when|for|conversely|similarly)\b"
    r"|\W*([a-h]|[ivx]+|\d)\)"
)
_CONDITIONS = rf"{CONDITIONAL}|suppose|assum\w+|under|with|using|(choos|sett?|tak|pick)(e|ing)?"
_CONDITIONS += r"|for(?! (all|every|each|any))"


class TheoremParts:
    def __init__(self, scopes: FactScopes) -> None:
        self._scopes = scopes
        self._start: int | None = None  # how many facts had been learnt before this part's own
        self._has_claimed = False
        self.is_later = False  # the conditions in force came after another claim

    def read(self, sentence: Sentence, *, is_listed: bool) -> None:
        """Call this for each sentence of a statement, before its facts are learnt."""
        words = sentence.words.lower()
        if not (sentence.words.lstrip(" ,")[:1].islower() or re.match(r"\W*here", words)):
            is_marked = _NEXT_PART.match(words)
            if is_marked and self._is_after_a_claim():
                self._end()
            self.is_later |= self._is_after_a_claim() and sentence.has(_CONDITIONS)
            is_first = (is_listed or is_marked) and sentence.has("if|when|suppose|assume")
            if self._start is None and (self.is_later or is_first):
                self._start = self._scopes.count
        self._has_claimed |= sentence.has("then|we have") and conclusion_start(words) is not None

    def enter(self, word: str, *, is_listed: bool) -> None:
        if not self._scopes.statement:
            self._start, self._has_claimed, self.is_later = None, False, False
        elif word in ("item", "end") and (self.is_later or is_listed) and self._is_after_a_claim():
            self._end()

    def _is_after_a_claim(self) -> bool:
        result = self._scopes.statement
        return self._has_claimed or bool(result and result.steps)

    def _end(self) -> None:
        if self._start is not None:
            self._scopes.withdraw(self._start)
        self._start, self.is_later = None, False
