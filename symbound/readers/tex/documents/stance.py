"""Whether a sentence states its formulas, supposes them, or only speaks of them."""

import re
from collections.abc import Sequence, Set
from dataclasses import replace
from itertools import count

from symbound.readers.tex.documents.defining import defined_name, is_function
from symbound.readers.tex.documents.display_facts import CONSTRAINED, is_one_case
from symbound.readers.tex.documents.extent import theorem_clauses as clauses
from symbound.readers.tex.documents.extent.scopes import FactScopes
from symbound.readers.tex.documents.extent.suppositions import Suppositions
from symbound.readers.tex.documents.prose.adjectives import is_harmless
from symbound.readers.tex.documents.prose.assertions.sentence_content import (
    SentenceContent,
)
from symbound.readers.tex.documents.prose.placeholders import FORMULAS, numbers_in
from symbound.readers.tex.documents.prose.round_words import may_restrict
from symbound.readers.tex.documents.prose.running_text import (
    CONDITIONAL,
    EVENT,
    GOAL,
    RETRACTING,
    Sentence,
)
from symbound.readers.tex.documents.stated_facts import Premise
from symbound.readers.tex.notation import marks
from symbound.readers.tex.notation.marks import free_names, parts, use_of, within, word_of
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr

# What may follow a comparison that the sentence speaks of, and does not state.
_COMMENT = re.compile(
    r" (?:(?:is|are) (?!(?:an?|the|any|some|true|satisfied|defined|given|fixed|arbitrary)\b)"
    r"|(?:was|does|do|did|can|cannot|could|may|might|would|need|should|only|holds only)\b)"
)
# In "then g(x) = x^2 is convex", the equation only says what is spoken of.
_DESCRIBES = re.compile(
    r" (is|be) ((strictly |strongly |§\d+ strongly )?convex|(log-?)?concave|smooth|lipschitz"
    r"|differentiable|continuous|finite|bounded|subgaussian|mean-zero|symmetric|§\d+-)"
)
_DENIAL = re.compile(r"[^,;§]*?(\b(not|never|false|fails?|wrong|impossible|violated)\b|n't)")
# After these, a comparison is the name of a condition, which need not be met.
_CONDITION_NAMED = re.compile(
    r"\b(no( \w+)?|rather than|instead of|until|subject to|may have"
    r"|(unlike|avoid|without)( \w+){1,3}|(the event|possible|probability|chance) that"
    r"|(set of|first|last)( \w+){0,2} §\d+ (with|such that|for which)) $"
)
# These cast no doubt on the range of a constant, as in "for some B > 0".
_WITNESSING = ("some", "exist", "exists")
_UNKNOWNS = {*marks.INDEX_LETTERS, *"uvwxyz", "xi", "theta"}  # that one exists is no assumption
_CONSTANT_EXISTS = re.compile(
    rf"{clauses.OPENING}((suppose|assume)( that)? )?there exists? (an? |some )?(constants? )?"
    rf"{FORMULAS},? (such that|for which|with|so that)\b"
)
# A doubt ends with its aside, or where a new clause recalls a fact.
_SETTLED = re.compile(r"\([^()§]*\)|.*; (?=(we (saw|know|showed)|recall|note)\b)")
# What is named so keeps its name, whatever doubt the rest of the sentence has in it.
_NAMES = re.compile(
    r"(^\W*(\[.*\] ?)?|[,.)] )((now|first|next|then|we),? )*(let|set|put) $|we define $"
)
_DEFINING = (
    r"let|define[ds]?|defining|definition|denote[ds]?|set|setting|write|where|choose|choosing|pick"
)
_DEFINING += r"|take|taking|given by|update|updates|iteration|consider|called|recall|model|put"
_DEFINING += r"|letting|denoting|writing|putting|introduc(e|ing)|abbreviate"
_DRAWING = r"since|because|not(e|ice)|recall|observe|we (have|get|obtain|know|see)|use[sd]?|using"
_DRAWING += r"|thus|hence|therefore|so|follows|by|gives|yields|sum(ming)?"
_NARROWS = re.compile(
    rf"\b({clauses.SUPPOSING}|set(ting)?|tak(e|ing)|choos(e|ing)|pick|begin|start|with|restrict\w*|only"
    r"|first|where(?= $)|for(?! (all|every|each|any)))\b"
)
_SAME_HYPOTHESES = re.compile(
    rf"((?P<names>{FORMULAS}) (be |is |are )?as (defined )?in"
    r"|(under|in|with|assume|suppose) the (same )?(assumption|condition|hypothes[ie]|setting)s?"
    r" (of|in|as|as in)) ?\w* ?$",
    re.IGNORECASE,
)
_WITNESS = re.compile(
    r"\b(?:there (?:is|exists?)|(?:pick|choose|find) some) (?:[a-z-]+ ){0,3}(?P<names>§\d+),? "
    r"(?:such that|with|satisfying|for which) §\d+(?: and §\d+)?(?= ?$|[,.]| for (all|each|every) )"
)
_EQUATES = re.compile(
    r"\b(?:set|setting|equating) the (?:right(?:[ -]hand)? side|rhs) (?:to be )?(?:equal )?to "
    r"§(\d+)(?= ?$|[,.]| (?:and|gives|yields|we)\b)",
    re.IGNORECASE,
)
_STATING = re.compile(r"^\W*\[.*\]|\b(then|suppose|assume|that|we have|it holds|fix)\b")
_GOES_ON = re.compile(r"\W*(then|thus|hence|therefore|so|since|it follows|this gives)\b")
_GIVES_A_FORMULA = re.compile(
    r"(\b(written as|(of|ha(s|ve)|takes?) the form)|^\W*(here|in \w+( \w+)? (problem|model)),?) $"
)
_NOUN = r"\b(function|loss|objective|potential|regulari[sz]er|step[ -]?sizes?|learning rate) $"


def asserted(
    sentence: Sentence, content: SentenceContent, scopes: FactScopes, around: Suppositions
) -> list[Premise]:
    """The formulas that a sentence gives as true. A theorem's conclusion is not one yet."""
    words, result, facts = sentence.words.lower(), scopes.statement, list[Premise]()
    is_certain, lacks_a_hypothesis = not (sentence.has(EVENT) or around.is_on_event), False
    has_claimed = bool(result and result.conclusions)
    for number, stated in enumerate(content.facts):
        for fact in stated:
            mention = _Mention(fact, number, sentence, content)
            mention.is_hypothesis |= around.lists_hypotheses
            if mention.is_doubted() or mention.is_only_spoken_of(in_theorem=result is not None):
                lacks_a_hypothesis |= mention.is_hypothesis
            elif result and mention.is_of_a_side_claim(follows_a_claim=has_claimed):
                lacks_a_hypothesis = True
            elif result and mention.is_claimed():
                scopes.claim([replace(fact, is_certain=is_certain)])
            elif mention.is_claimed_by_a_heading() or mention.is_one_instance():
                lacks_a_hypothesis |= mention.is_hypothesis
            else:
                defines = mention.defines(in_theorem=result is not None)
                is_sure = is_certain or (defines and not sentence.has(EVENT))
                facts.append(replace(fact, is_definition=defines, is_certain=is_sure))
    if result:
        result.is_plain &= is_harmless(_STATING.sub("", words))
        may_suppose = around.lists_hypotheses or clauses.may_suppose(words)
        if lacks_a_hypothesis or (content.failures and may_suppose):
            result.is_understood = False
    return facts


class _Mention:
    """One fact of a sentence, with the words before and after its formula."""

    def __init__(
        self, fact: Premise, number: int, sentence: Sentence, content: SentenceContent
    ) -> None:
        self._fact, self._number, self._sentence, self._content = fact, number, sentence, content
        self._words = words = sentence.words.lower()
        self._at = at = found.start() if (found := re.search(rf"§{number}\b", words)) else -1
        self._before, self._after = words[:at], words[at + len(f"§{number}") :]
        self._conclusion = then = clauses.conclusion_start(words)
        self._is_supposed = clauses.supposes(words) if then is None else then > at
        self.is_hypothesis = self._is_supposed or clauses.is_provided(self._before, words)
        self._is_range = bool(fact.ranged or fact.source)
        self._is_topic = bool(defined_name(fact.expr) and _DESCRIBES.match(self._after))

    def is_doubted(self) -> bool:
        """Whether it comes after a word such as "show" or "not", or is one of two alternatives."""
        name, words = self._fact.ranged, self._words
        is_constant = name and _is_put_to_use(name, self._number, self._content, words)
        is_constant = is_constant or self._is_under_a_constant()
        is_retracted = re.search(rf"\b({RETRACTING})\b", re.sub(r"\bor equal", "", words))
        follows_a_doubt = any(
            not (is_constant and doubt in _WITNESSING)
            for doubt, *_ in re.findall(rf"\b({GOAL})\b", _SETTLED.sub("", self._before))
        )
        return bool(is_retracted or follows_a_doubt) and not self._gives_a_name()

    def _is_under_a_constant(self) -> bool:
        """Whether it follows "there exists L > 0 such that", where `L` depends on nothing."""
        found = _CONSTANT_EXISTS.match(self._words)
        named = [f for k in numbers_in(found[0]) for f in self._content.facts[k]] if found else []
        return bool(named) and all(f.ranged and f.ranged not in _UNKNOWNS for f in named)

    def _gives_a_name(self) -> bool:
        is_named = _NAMES.search(self._before) and not re.match(r",? or\b", self._after)
        is_one_of_several = self._sentence.has(
            rf"{CONDITIONAL}|contra\w+|example|instance|e\.g|either|^\W*otherwise"
        )
        return bool(is_named and defined_name(self._fact.expr)) and not is_one_of_several

    def is_only_spoken_of(self, *, in_theorem: bool) -> bool:
        """Whether it is denied or commented on; or holds only of a witness, or within some set."""
        fact, sentence, words = self._fact, self._sentence, self._words
        is_assumed = sentence.has("constants?|suppose|assume") or self._is_under_a_constant()
        witness = None if is_assumed else _WITNESS.search(words)
        is_of_a_witness = witness and witness.end("names") < self._at < witness.end()
        if (is_of_a_witness and not in_theorem) or words.rstrip().endswith("?"):
            return True
        if _CONDITION_NAMED.search(self._before):
            return True
        if fact.source:
            is_limited = sentence.has(CONSTRAINED) or re.search(r", (over|on|in|within)\b", words)
            return fact.is_optimality and bool(is_limited)
        is_comparison = isinstance(fact.expr, tree.Chain) and not (self._is_range or self._is_topic)
        if fact.is_definition or (in_theorem and self._is_named_in_passing()):
            return False  # what comes after it is said of the name
        return bool(_DENIAL.match(self._after) or (is_comparison and _COMMENT.match(self._after)))

    def is_claimed(self) -> bool:
        """Whether it is part of the conclusion, if the sentence states a theorem."""
        is_guard = re.search(r"(for (all|each)|\bevery|\bany) $", self._before)
        return not (self.is_hypothesis or is_guard or self._is_aside())

    def is_claimed_by_a_heading(self) -> bool:
        """Whether it is the conclusion of a theorem that is typed out as "Theorem 2 (...)"."""
        is_headed = re.match(r"\W*(theorem|lemma|proposition|corollary) [\d.]+ \(", self._words)
        is_concluded = self._conclusion is not None and self._conclusion < self._at
        return bool(is_headed and is_concluded) and not self._is_aside()

    def _is_aside(self) -> bool:
        """Whether it only says what a name is, as in "where c = 2L"."""
        expr = self._fact.expr
        says_what = self._is_range or defined_name(expr) or tree.is_infix(expr, "in")
        is_introduced = re.search(rf"(for( \w+)?|where|form) {clauses.EARLIER}$", self._before)
        is_named = self._fact.is_definition or self._is_named_in_passing()
        return self._is_topic or is_named or bool(is_introduced and says_what)

    def _is_named_in_passing(self) -> bool:
        expr = self._fact.expr
        if not defined_name(expr) or any(word_of(e) == marks.ORDER for e in within(expr)):
            return False
        return self._is_a_subject() or clauses.is_chosen(self._before)

    def _is_a_subject(self) -> bool:
        """Whether the sentence goes on to say something of the name that this equation gives."""
        others = (
            f for k, said in enumerate(self._content.facts) if k != self._number for f in said
        )
        # "Has mean at most" and its like have become a formula at the same place.
        is_measured = any(f.place == self._fact.place and not f.source for f in others)
        is_method = _is_recurrence(self._fact.expr) and self._conclusion is None
        return is_measured or is_method or clauses.is_named(self._before, self._after)

    def is_of_a_side_claim(self, *, follows_a_claim: bool) -> bool:
        """Whether it is a condition of one claim among several, and so not of the whole proof."""
        is_chosen = defined_name(self._fact.expr) and clauses.is_chosen(self._before)
        is_condition = is_chosen or clauses.is_provided(self._before, self._words)
        is_aside = follows_a_claim or clauses.is_side_claim(self._words)
        is_aside |= re.search(r"\b(then|we get|we have)\b", self._after) is not None
        return bool(is_condition) and is_aside and not self._is_supposed

    def is_one_instance(self) -> bool:
        """Whether it is like the `t = 1` of a base case, or of "from t = 1 to T"."""
        fact, is_a_case = self._fact, is_one_case(self._fact.expr)
        if is_a_case and not (
            self.defines(in_theorem=False) and self._sentence.has("let|set|choose")
        ):
            return True
        is_an_end = re.search(r"\b(from|to|until) $", self._before) and defined_name(fact.expr)
        return bool(is_a_case or is_an_end) and fact.names <= marks.INDEX_LETTERS

    def defines(self, *, in_theorem: bool) -> bool:
        fact, sentence = self._fact, self._sentence
        return (
            defined_name(fact.expr) is not None
            and not fact.source
            and bool(
                fact.is_definition
                or (sentence.has(_DEFINING) and not _is_one_value(fact.expr, self._before))
                or (
                    _is_recurrence(fact.expr) and not sentence.has(f"{_DRAWING}|{CONDITIONAL}|then")
                )
                or (in_theorem and self._is_named_in_passing() and self._is_a_subject())
                or (is_function(fact.expr) and _gives_a_formula(self._before, sentence))
                or (self._is_topic and not sentence.has("some|at|when"))
                or (re.search(_NOUN, self._before) and not sentence.has("some|at|if|when"))
            )
        )


def _gives_a_formula(before: str, sentence: Sentence) -> bool:
    """It is no equation to solve, and does not hold in some region only."""
    if not (found := _GIVES_A_FORMULA.search(before)):
        return False
    is_limited = found.start() > 0 and may_restrict(sentence)
    is_limited |= sentence.has("near|around|region|neighbou?rhood|fixed points?")
    return not (is_limited or sentence.has("conditions?|equations?|constraints?|systems?"))


def _is_put_to_use(name: str, number: int, content: SentenceContent, words: str) -> bool:
    """Whether the name in "for some B > 0" is a constant in a formula, and not just some case."""
    others = (fact for k, stated in enumerate(content.facts) if k != number for fact in stated)
    is_apart = words.rstrip().endswith(".") and not re.match(r"\W*(for|where|with)\b", words)
    is_called_so = re.search(r"\b(constant|parameter|fix|let|choose|pick)", words)
    return bool(is_called_so or not is_apart or any(name in fact.names for fact in others))


def _is_recurrence(equation: Expr) -> bool:
    """Whether it gives `x_{t+1}` by `x_t`."""
    subject, value = parts(equation)[:2]
    base, ahead = marks.offset_of(parts(subject)[0]) if parts(subject) else (None, 0)
    earlier = (parts(e)[0] for e in within(value) if use_of(e) == use_of(subject) and parts(e))
    return base is not None and (base, ahead - 1) in map(marks.offset_of, earlier)


def _is_one_value(equation: Expr, before: str) -> bool:
    """Whether it is like `f(x) = 0` in "let x be such that ...", which does not define `f`."""
    subject, value = parts(equation)[:2]
    is_constant = isinstance(subject, tree.Apply) and not free_names(value)
    return is_constant and not re.search(r"(let|define|set|put|take|choose) $", before)


def narrowing(sentence: Sentence, content: SentenceContent) -> list[Premise]:
    """Its facts that may pick out a special case, unlike those that it draws from what is known."""
    words = sentence.words.lower()
    openings = (re.split(r"[,;] (?=[a-z])", words.partition(f"§{k}")[0])[-1] for k in count())
    return [
        fact
        for clause, stated in zip(openings, content.facts, strict=False)
        for fact in stated
        if _NARROWS.search(clause)
        or (fact.ranged and tree.Numeral("0") not in parts(fact.expr))
        or is_one_case(fact.expr)
        or not (sentence.has(_DRAWING) or fact.variables or fact.is_definition)
    ]


def reassigned(sentence: Sentence, content: SentenceContent) -> list[Premise]:
    """The letters that it sets. If that is in one case only, their old values are still gone."""
    chosen = re.findall(r"\b(?:let|set|take|choose|pick) §(\d+)", sentence.words, re.IGNORECASE)
    return [
        replace(fact, is_definition=True)
        for number in chosen
        for fact in content.facts[int(number)]
        if isinstance(defined_name(fact.expr), tree.Name)
    ]


def inherited(sentence: Sentence, content: SentenceContent, scopes: FactScopes) -> list[Premise]:
    """The hypotheses of the results that it names, if it supposes the same."""
    facts = []
    for before, label in sentence.references:
        if found := _SAME_HYPOTHESES.search(before):
            names = content.names_in(found["names"] or "")
            stated = scopes.hypotheses_of([label])
            facts += [f for f in stated if not names or (f.source and names & f.names)]
    relaxing = r"but|except|without|instead|replac\w+|other than|apart from|now|arbitrary|with any"
    return [] if sentence.has(rf"{relaxing}|allow\w*|relax\w*|drop\w*") else facts


def witnessed(
    sentence: Sentence, content: SentenceContent, earlier: Sequence[Premise], used: Set[object]
) -> list[Premise]:
    """What "there is a z such that ..." says of a new name, while the text goes on from it."""
    words = sentence.words.lower()
    found = _WITNESS.search(words)
    rest = Sentence(re.sub(r"\b(some|exists?)\b", "", words) if found else words)
    if rest.has(f"{GOAL}|{RETRACTING}|{CONDITIONAL}|{EVENT}|no|said|called|say|suppose|assume"):
        return []
    if not found:
        is_general = content.quantifiers or sentence.has("any|every|each|all|always|let")
        return list(earlier) if _GOES_ON.match(words) and not is_general else []
    named = content.subjects_in(found["names"])
    stated = (f for k in numbers_in(found[0]) for f in content.facts[k])
    # It may be another z for each value of any name, but for those in a "for all" after it.
    inner = content.names_in(words[found.end() :])
    own = [
        replace(f, variables=f.variables & inner, chosen=frozenset(f.names - inner)) for f in stated
    ]
    return own if named and used.isdisjoint(map(use_of, named)) else []


def equated(
    sentence: Sentence, content: SentenceContent, shown: Sequence[Premise]
) -> list[Premise]:
    """The equation in "setting the right side equal to c", of the bound that was just shown."""
    found = _EQUATES.search(sentence.words)
    if not found or len(shown) != 1 or sentence.has(f"{GOAL}|{RETRACTING}|{CONDITIONAL}"):
        return []
    values = [] if content.facts[int(found[1])] else content.subjects_in(f"§{found[1]}")
    side = parts(shown[0].expr)[-1]
    return [Premise(tree.comparison(side, "=", value), value.place) for value in values[:1]]


def is_under_formulas(lead: Sentence, passing: Sequence[Premise]) -> bool:
    """Whether its "if" puts no condition but formulas that were read, or only sets a name."""
    found = re.fullmatch(
        r"\W*(\w+,? )?if (?P<choice>we (set|take|choose|pick|let) )?§0( and §1)?,? "
        r"(then|we)( we| it| have| get| obtain| follows| that)*\W*",
        lead.words,
        re.IGNORECASE,
    )
    return bool(found and (found["choice"] or len(passing) >= len(lead.formulas)))


def is_supposing(lead: Sentence) -> bool:
    """Whether the sentence that runs into a display assumes or defines."""
    is_open = (
        not lead.words.rstrip().endswith(".")
        and clauses.conclusion_start(lead.words.lower()) is None
    )
    return bool(re.search(r"\bdefined (as|by)( follows)?\W*$", lead.words)) or (
        is_open
        and lead.has(
            f"{clauses.SUPPOSING}|where|updates?|with (the )?(step[ -]?sizes?|learning rates?)"
        )
    )
