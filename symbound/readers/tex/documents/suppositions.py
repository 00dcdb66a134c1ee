"""Where what was only supposed stops holding: a case, an example, a proof by contradiction."""

import re
from dataclasses import dataclass

from symbound.readers.tex.documents.defining import defined_name
from symbound.readers.tex.documents.prose.running_text import Sentence
from symbound.readers.tex.documents.scopes import FactScopes
from symbound.readers.tex.documents.stated_facts import Premise
from symbound.syntax.parsing import tree

_SUPPOSES = re.compile(r"\b(suppos(e|ing)|assum(e|ing)|if|when|case|for (example|instance))\b")
_OPENS_A_CASE = re.compile(r"^\W*(\w+,? )?(suppose|if|when)\b|\bcase\b|\bfor (example|instance)\b")
_FOR_CONTRADICTION = re.compile(
    r"\b(for|by|to|towards?|of|with) (an? |the |(derive|get|reach) a )?contra(diction|ry)"
    r"|\b(suppose|assume) (not|otherwise)\b"
)
_REFUTES = re.compile(
    r"\b(contradict\w+|absurd)\b|\b(this|which|that) is (wrong|false|impossible)\b"
    r"|\b(this|which|that|it) (does not hold|is not true|fails|cannot (be|happen|hold)\W*$)"
    r"|\b(drop|remove|relax|without) (this|that|the|these) (assumption|hypothes[ie]s|condition)"
)
_TURNS = re.compile(
    r"^\W*(otherwise|conversely|in general|case|else|if (instead|not))\b|\binstead\b"
    r"|\b(other|second|third|last|remaining|general) (case|direction)\b"
)
_NAMES_A_CASE = re.compile(r"\W*in the [\w ,()-]+ case\b")
_JOINS_CASES = re.compile(r"\W*(in (either|any) case|in (both|all) cases|altogether)\b")
_NEXT_PART = re.compile(r"^\W*(moreover|furthermore|also|in addition|finally|if|when|for)\b")
_ON_AN_EVENT = re.compile(
    r"\b(on|under|assume|suppose) (that )?(the|this|that) ([\w-]+ ){0,2}event"
)
_TIGHTNESS = re.compile(r"\b(tight\w*|sharp\w*|unimprovable|cannot be improved)\b")
_GOES_ON = re.compile(
    r"\W*(then|thus|hence|so|indeed|in th(is|at) case|this gives|we (have|get))\b"
)
_OTHER_METHOD = re.compile(r"\bwe (\w+ )?use [^§,]*\binstead\b(?! of)")
_LISTS = ("itemize", "enumerate", "description")
_EXAMPLES = re.compile(r"(counter)?exa|solution")
_ASIDES = re.compile(r"def|rem|rmk")


@dataclass
class _Passage:
    """An environment. The numbers say how many facts had been learnt at some point in it."""

    name: str
    start: int
    first: int | None = None  # its first supposition
    contrary: int | None = None
    case: int | None = None
    branch: int | None = None  # the latest of several cases that the text tells apart
    condition: int | None = None  # the "if" of one part of a theorem
    instance: int | None = None  # the values that are to show that a bound is tight
    is_on_event: bool = False


class Suppositions:
    def __init__(self, scopes: FactScopes) -> None:
        self._scopes, self._passages = scopes, [_Passage("", 0)]
        self.last_display = -1  # how many facts had been learnt before it

    @property
    def is_on_event(self) -> bool:
        """Whether what is said now may hold for some outcomes only."""
        return any(passage.is_on_event for passage in self._passages)

    def read(self, sentence: Sentence) -> None:
        """Call this before the sentence's own facts are learnt."""
        words, passage, now = sentence.words.lower(), self._passages[-1], self._scopes.count
        if _FOR_CONTRADICTION.search(words) and not re.search(r"\b(leads?|led|gives?)\b", words):
            passage.contrary = now
        elif _REFUTES.search(words):
            starts = (passage.contrary, passage.first, max(self.last_display, passage.start))
            self._scopes.withdraw(next(k for k in starts if k is not None))
            passage.first = passage.contrary = passage.case = None
        elif _TURNS.search(words) and passage.case is not None:
            self._scopes.withdraw(passage.case)
            passage.case, passage.branch = None, now
        elif _NAMES_A_CASE.match(words) or _JOINS_CASES.match(words):
            if passage.branch is not None:
                self._scopes.withdraw(passage.branch)
            passage.branch = now if _NAMES_A_CASE.match(words) else None
        if self._scopes.statement and _NEXT_PART.match(words):
            if passage.condition is not None:
                self._scopes.withdraw(passage.condition)
            passage.condition = now if sentence.has("if|when") else None
        if _TIGHTNESS.search(words):
            passage.instance = now if passage.instance is None else passage.instance
        elif passage.instance is not None and not (sentence.formulas or _GOES_ON.match(words)):
            self._scopes.withdraw(passage.instance, _sets_a_letter)
            passage.instance = None
        if _OTHER_METHOD.search(words):
            self._scopes.change_method()
        passage.is_on_event |= _ON_AN_EVENT.search(words) is not None
        if passage.first is None and _SUPPOSES.search(words):
            passage.first = now
        if _OPENS_A_CASE.search(words) and (passage.case is None or not passage.name):
            passage.case = now  # outside every environment, the first may be far behind

    def enter(self, word: str, name: str) -> None:
        """Note a section, an item, or the start or the end of an environment."""
        passage, scopes = self._passages[-1], self._scopes
        if word == "section":
            self._passages = [_Passage("", scopes.count)]
        elif word == "begin":
            self._passages.append(_Passage(name, scopes.count))
        elif word == "item" or (word == "end" and name == passage.name):
            if passage.name in _LISTS and passage.first is not None:
                if self.last_display >= passage.first:
                    scopes.withdraw(passage.first)
            elif _EXAMPLES.match(passage.name.lower()):
                scopes.withdraw(passage.start, lambda _: word == "end")
            elif _ASIDES.match(passage.name.lower()) and word == "end":
                scopes.withdraw(passage.start, _is_no_name)
                if passage.first is not None and not passage.name.lower().startswith("def"):
                    scopes.withdraw(passage.first)
            if word == "end":
                self._passages.pop()
            elif passage.name in _LISTS:
                self._passages[-1] = _Passage(passage.name, scopes.count)


def _sets_a_letter(fact: Premise) -> bool:
    return isinstance(defined_name(fact.expr), tree.Name)


def _is_no_name(fact: Premise) -> bool:
    """Whether it is a claim, which may fall with a supposition, and does not just give a name."""
    return not (fact.is_definition or fact.is_optimality)
