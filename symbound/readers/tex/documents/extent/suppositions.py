"""Where what was only supposed stops holding: a case, an example, a proof by contradiction."""

import re
from dataclasses import dataclass

from symbound.readers.tex.documents.defining import defined_name
from symbound.readers.tex.documents.extent.scopes import FactScopes
from symbound.readers.tex.documents.extent.theorem_parts import TheoremParts
from symbound.readers.tex.documents.prose import round_words
from symbound.readers.tex.documents.prose.assertions.sentence_content import SentenceContent
from symbound.readers.tex.documents.prose.running_text import Sentence
from symbound.readers.tex.documents.stated_facts import Premise, for_one_value, of_one_round
from symbound.readers.tex.notation.marks import family, head_of, parts
from symbound.support.errors import Place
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
_ASSUMING = r"suppose|assume|such that|satisfying|let \W*§\d+ satisfy|if"
_AT_A_VALUE = re.compile(
    r"(?:\bat|(?:ed|holds|occurs|equality|tight|zero) (?:for|by|when|with|if)"
    r"|\b(?:value|point)(?= §\d+ is)) §(\d+)"
)
_ON_AN_EVENT = re.compile(
    r"\b(on|under|assume|suppose) (that )?(the|this|that) ([\w-]+ ){0,2}event"
)
_LIKELY = re.compile(r"\bwith (\w+ )?probability(?! one)|\bw\.(h\.)?p\b|^\W*on §0\b")
_OPENING = re.compile(r"\W*(?:For (§0)|Under §0|(?:For|In|On|At|Under|After|During) [a-z -]+)")
_DROPS = re.compile(
    r"(\b(now|turn|consider|case of)\b[^§]*(§\d+ [^§]*)?\b(non-?|drop |not (be )?)|^\W*non-?)"
    r"(?P<word>convex|smooth|lipschitz)"
)
_TIGHTNESS = re.compile(r"\b(tight\w*|sharp\w*|unimprovable|cannot be improved)\b")
_GOES_ON = re.compile(
    r"\W*(then|thus|hence|so|indeed|in th(is|at) case|we (have|get|obtain)|therefore"
    r"|(with |for )?(this|that|these)|plugging|substituting|inserting|which)\b"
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
    instance: int | None = None  # the values that are to show that a bound is tight
    is_on_event: bool = False
    is_of_some_rounds: bool = False
    is_supposed: bool = False  # it is a list after "suppose that"

    @property
    def lists_claims(self) -> bool:
        return self.name in _LISTS and not self.is_supposed


class Suppositions:
    def __init__(self, scopes: FactScopes) -> None:
        self._scopes, self._passages = scopes, [_Passage("", 0)]
        self.last_display = -1  # how many facts had been learnt before it
        self._is_restricted = False  # by the latest sentence, or by one that it goes on from
        self._is_likely = False  # such a sentence has "with probability"
        self._opening: tuple[int, Premise | None] | None = None  # or opens like "for x > 0,"
        self._is_supposing = False  # the latest sentence supposes something that is yet to come
        self.parts = TheoremParts(scopes)
        self._values: tuple[int, set[Place]] = (0, set())  # equations that only mark a point

    @property
    def is_on_event(self) -> bool:
        """Whether what is said now may hold for some outcomes only."""
        return self._is_likely or any(passage.is_on_event for passage in self._passages)

    @property
    def is_of_some_rounds(self) -> bool:
        """Whether what is said now may hold for some values of its indices only."""
        return self._is_restricted or any(each.is_of_some_rounds for each in self._passages)

    def read_facts(self, sentence: Sentence, content: SentenceContent) -> None:
        """End the facts that this sentence's replace, and tie its own to the rounds they are of."""
        self._read_opening(sentence, content)
        for name in content.drawn:
            self._scopes.drop(rf"{re.escape(name)} is (normal|bernoulli)")
        is_named = round_words.names_some_rounds(sentence)
        is_for_each = round_words.is_likely_for_each(sentence)

        def tied(fact: Premise) -> Premise:
            says_what = fact.source or defined_name(fact.expr)
            if is_for_each and not says_what:
                return for_one_value(fact, fact.names)
            is_restricted = is_named if says_what else self.is_of_some_rounds
            return of_one_round(fact, content.declared, is_restricted=is_restricted)

        content.facts = [list(map(tied, stated)) for stated in content.facts]
        self._is_restricted |= sentence.has("suppose|assume|case") and any(
            not (f.is_definition or f.variables or f.ranged) and f.names & {*"kt"}
            for f in content.all_facts
        )

    def _read_opening(self, sentence: Sentence, content: SentenceContent) -> None:
        """What came after "for the hinge loss" or "for x > 0" ends at the next such opening."""
        found = _OPENING.match(sentence.words)
        limit = next(iter(content.facts[0]), None) if found and found[1] else None
        if not (limit or (found and round_words.may_restrict(Sentence(found[0])))):
            return
        since, last = self._opening or (self._scopes.count, limit)
        is_rival = last.names == limit.names and last.expr != limit.expr if last and limit else True
        if is_rival and (last or not limit):
            self._scopes.withdraw(since, _is_no_name)
        self._opening = self._scopes.count, limit

    def _read_circumstances(self, sentence: Sentence) -> None:
        words = sentence.words.strip(" ,")
        goes_on = words[-1:] != "." or words[0].islower() or _GOES_ON.match(words.lower())
        self._is_likely = bool(_LIKELY.search(words.lower()) or (self._is_likely and goes_on))
        self._opening = self._opening if goes_on or _OPENING.match(words) else None
        if round_words.speaks_of_all_rounds(sentence):
            self._is_restricted = self._passages[-1].is_of_some_rounds = False
        self._is_restricted = round_words.may_restrict(sentence) or bool(
            self._is_restricted and goes_on
        )
        if round_words.takes_up_some_rounds(sentence):
            self._passages[-1].is_of_some_rounds = True

    def read(self, sentence: Sentence) -> None:
        """Call this before the sentence's own facts are learnt."""
        self._read_circumstances(sentence)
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
        if self._scopes.statement:
            self.parts.read(sentence, is_listed=passage.lists_claims)
        self._read_values(sentence)
        is_open = not words.rstrip().endswith(".") or sentence.has("following")
        self._is_supposing = is_open and sentence.has(_ASSUMING) and not sentence.has("then")
        if _TIGHTNESS.search(words):
            passage.instance = now if passage.instance is None else passage.instance
        elif passage.instance is not None and not (sentence.formulas or _GOES_ON.match(words)):
            self._scopes.withdraw(passage.instance, _sets_a_letter)
            passage.instance = None
        if (dropped := _DROPS.search(words)) and not self._scopes.in_proof:
            self._scopes.drop(".*" + dropped["word"])
        if _OTHER_METHOD.search(words):
            self._scopes.change_method()
        passage.is_on_event |= _ON_AN_EVENT.search(words) is not None
        if passage.first is None and _SUPPOSES.search(words):
            passage.first = now
        if _OPENS_A_CASE.search(words) and (passage.case is None or not passage.name):
            passage.case = now  # outside every environment, the first may be far behind

    @property
    def lists_hypotheses(self) -> bool:
        return any(each.is_supposed and each.name in _LISTS for each in self._passages)

    def _read_values(self, sentence: Sentence) -> None:
        """The `v = a/2` of "it is attained at v = a/2" lasts while the text goes on from it."""
        words = sentence.words.strip(" ,")
        goes_on = words[:1].islower() or _GOES_ON.match(words.lower())
        if not goes_on or sentence.has("for (all|every|each|any)"):
            self._end_values()
        if marked := _AT_A_VALUE.findall(words.lower()):
            since, places = self._values if self._values[1] else (self._scopes.count, set())
            self._values = since, places | {sentence.formulas[int(k)][0].place for k in marked}

    def _end_values(self) -> None:
        def is_meant(fact: Premise) -> bool:
            name = head_of(parts(fact.expr)[0]) if _sets_a_letter(fact) else ""
            return fact.place in places and family(name) == name != "" and not fact.is_definition

        since, places = self._values
        if places:
            self._scopes.withdraw(since, is_meant)
        self._values = (0, set())

    def enter(self, word: str, name: str) -> None:
        """Note a section, an item, or the start or the end of an environment."""
        passage, scopes = self._passages[-1], self._scopes
        if word not in ("ref", "label", "begin", "item"):
            self._is_restricted, self._is_likely, self._opening = False, False, None
        self.parts.enter(word, is_listed=passage.lists_claims)
        if scopes.statement and word in ("item", "end"):
            self._end_values()
        if word == "section":
            self._passages = [_Passage("", scopes.count)]
        elif word == "begin":
            self._passages.append(_Passage(name, scopes.count, is_supposed=self._is_supposing))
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
                self._passages[-1] = _Passage(
                    passage.name, scopes.count, is_supposed=passage.is_supposed
                )


def _sets_a_letter(fact: Premise) -> bool:
    return isinstance(defined_name(fact.expr), tree.Name)


def _is_no_name(fact: Premise) -> bool:
    """Whether it is a claim, which may fall with a supposition, and does not just give a name."""
    return not (fact.is_definition or fact.is_optimality)
