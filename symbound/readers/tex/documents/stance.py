"""Whether a sentence states its formulas, supposes them, or only speaks of them."""

import re
from collections.abc import Sequence, Set
from dataclasses import replace
from itertools import count

from symbound.readers.tex.documents.defining import defined_name, is_function
from symbound.readers.tex.documents.display_facts import CONSTRAINED, is_one_case
from symbound.readers.tex.documents.prose.adjectives import HARMLESS
from symbound.readers.tex.documents.prose.assertions.sentence_content import (
    SentenceContent,
)
from symbound.readers.tex.documents.prose.placeholders import FORMULAS, numbers_in
from symbound.readers.tex.documents.prose.running_text import (
    CONDITIONAL,
    EVENT,
    GOAL,
    RETRACTING,
    Sentence,
)
from symbound.readers.tex.documents.scopes import FactScopes
from symbound.readers.tex.documents.stated_facts import Premise
from symbound.readers.tex.notation import marks
from symbound.readers.tex.notation.marks import free_names, parts, use_of
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr

# What may follow a comparison that the sentence speaks of, and does not state.
_COMMENT = re.compile(
    r" (?:(?:is|are) (?!(?:an?|the|any|some|true|satisfied|defined|given|fixed|arbitrary)\b)"
    r"|(?:was|does|do|did|can|cannot|could|may|might|would|need|should|only|holds only)\b)"
)
# In "then g(x) = x^2 is convex", the equation only says what is spoken of.
_DESCRIBES = re.compile(r" (is|be) (convex|concave|smooth|lipschitz|differentiable|§\d+-)")
_DENIAL = re.compile(r"[^,;§]*?(\b(not|never|false|fails?|wrong|impossible|violated)\b|n't)")
_SUPPOSING = r"let|suppose|assume|given|consider|fix|define"
_SUPPOSES = re.compile(
    r"\W*(\[.*\] ?)?((moreover|further(more)?|also|in addition|finally|we),? )*"
    rf"({_SUPPOSING}|under (the )?(same )?(assumption|condition|hypothes)\w+)\b"
)
# These cast no doubt on the range of a constant, as in "for some B > 0".
_WITNESSING = ("some", "exist", "exists")
# What is named so keeps its name, whatever doubt the rest of the sentence has in it.
_NAMES = re.compile(
    r"(^\W*(\[.*\] ?)?|[,.)] )((now|first|next|then|we),? )*(let|set|put) $|we define $"
)
_CONCLUDING = r"then|we have|we get|holds?|satisfies"
_DEFINING = (
    r"let|define[ds]?|defining|definition|denote[ds]?|set|setting|write|where|choose|choosing|pick"
)
_DEFINING += r"|take|taking|given by|update|updates|iteration|consider|called|recall|model|put"
_DEFINING += r"|letting|denoting|writing|putting|introduc(e|ing)"
_DRAWING = r"since|because|not(e|ice)|recall|observe|we (have|get|obtain|know|see)|use[sd]?|using"
_DRAWING += r"|thus|hence|therefore|so|follows|by|gives|yields|sum(ming)?"
_NARROWS = re.compile(
    rf"\b({_SUPPOSING}|set(ting)?|tak(e|ing)|choos(e|ing)|pick|begin|start|with|restrict\w*|only"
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
_NOUN = r"\b(function|loss|objective|potential|regulari[sz]er|step[ -]?sizes?|learning rate) $"


def asserted(
    sentence: Sentence, content: SentenceContent, scopes: FactScopes, *, is_on_event: bool
) -> list[Premise]:
    """The formulas that a sentence gives as true. A theorem's conclusion is not one yet."""
    words = sentence.words.lower()
    doubts = list(re.finditer(rf"\b({GOAL})\b", words))
    conclusion = re.search(rf"\b({_CONCLUDING})\b", words)
    is_supposed = _SUPPOSES.match(words) is not None
    is_retracted = re.search(rf"\b({RETRACTING})\b", re.sub(r"\bor equal", "", words))
    is_headed = re.match(r"\W*(theorem|lemma|proposition|corollary) [\d.]+ \(", words)
    may_name = not sentence.has(
        rf"{CONDITIONAL}|contra\w+|example|instance|e\.g|either|^\W*otherwise"
    )
    facts, result = [], scopes.statement
    is_certain = not (sentence.has(EVENT) or is_on_event)
    is_constrained = sentence.has(CONSTRAINED) or re.search(r", (over|on|in|within)\b", words)
    left_out = 0
    witness = None if sentence.has("constants?|suppose|assume") else _WITNESS.search(words)
    for number, stated in enumerate(content.facts):
        at = found.start() if (found := re.search(rf"§{number}\b", words)) else -1
        rest = words[at + len(f"§{number}") :]
        is_hypothesis = conclusion.start() > at if conclusion else is_supposed
        left_out += len(stated) * is_hypothesis
        for fact in stated:
            is_range = bool(fact.ranged or fact.source)
            is_constant = fact.ranged and _is_put_to_use(fact.ranged, number, content, words)
            is_doubted = is_retracted or any(
                doubt.start() < at and not (is_constant and doubt[0] in _WITNESSING)
                for doubt in doubts
            )
            is_named = may_name and _NAMES.search(words[:at]) and not re.match(r",? or\b", rest)
            if is_doubted and not (is_named and defined_name(fact.expr)):
                continue
            is_of_a_witness = witness and witness.end("names") < at < witness.end()
            if (is_of_a_witness and not result) or re.search(r"\bno (\w+ )?$", words[:at]):
                continue
            if is_constrained and fact.source.endswith("imiser"):
                continue
            is_topic = is_function(fact.expr) and _DESCRIBES.match(rest)
            is_comparison = isinstance(fact.expr, tree.Chain) and not (is_range or is_topic)
            if not fact.source and (
                _DENIAL.match(rest) or (is_comparison and _COMMENT.match(rest))
            ):
                continue
            is_aside = re.search(r"(for( \w+)?|where|form) $", words[:at]) and (
                is_range or defined_name(fact.expr) or tree.is_infix(fact.expr, "in")
            )
            is_guard = re.search(r"(for (all|each)|\bevery|\bany) $", words[:at])
            if result and not (is_hypothesis or is_aside or is_guard or is_topic):
                scopes.claim([replace(fact, is_certain=is_certain)])
                continue
            if is_headed and conclusion and conclusion.start() < at and not (is_aside or is_topic):
                continue
            defines = defined_name(fact.expr) and (
                fact.is_definition
                or (sentence.has(_DEFINING) and not _is_one_value(fact.expr, words[:at]))
                or (is_topic and not sentence.has("some|at|when"))
                or (re.search(_NOUN, words[:at]) and not sentence.has("some|at|if|when"))
            )
            if is_one_case(fact.expr) and not (defines and sentence.has("let|set|choose")):
                continue
            is_an_end = re.search(r"\b(from|to|until) $", words[:at]) and defined_name(fact.expr)
            if (is_one_case(fact.expr) or is_an_end) and fact.names <= marks.INDEX_LETTERS:
                continue
            facts.append(replace(fact, is_definition=bool(defines), is_certain=is_certain))
            left_out -= is_hypothesis
    if result:
        result.is_plain &= HARMLESS.fullmatch(_STATING.sub("", words)) is not None
    if result and (left_out or (content.failures and (is_supposed or conclusion))):
        result.is_understood = False
    return facts


def _is_put_to_use(name: str, number: int, content: SentenceContent, words: str) -> bool:
    """Whether the name in "for some B > 0" is a constant in a formula, and not just some case."""
    others = (fact for k, stated in enumerate(content.facts) if k != number for fact in stated)
    is_apart = words.rstrip().endswith(".") and not re.match(r"\W*(for|where|with)\b", words)
    is_called_so = re.search(r"\b(constant|parameter|fix|let|choose|pick)", words)
    return bool(is_called_so or not is_apart or any(name in fact.names for fact in others))


def _is_one_value(equation: Expr, before: str) -> bool:
    """Whether it is like `f(x) = 0` in "let x be such that ...", which does not define `f`."""
    subject, value = parts(equation)[:2]
    is_constant = isinstance(subject, tree.Apply) and not free_names(value)
    return is_constant and not re.search(r"(let|define|set|put|take|choose) $", before)


def narrowing(sentence: Sentence, content: SentenceContent) -> list[Premise]:
    """Its facts that may pick out a special case, unlike those that it draws from what is known."""
    words = sentence.words.lower()
    clauses = (re.split(r"[,;] (?=[a-z])", words.partition(f"§{k}")[0])[-1] for k in count())
    return [
        fact
        for clause, stated in zip(clauses, content.facts, strict=False)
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
    is_open = not lead.words.rstrip().endswith(".") and not lead.has(_CONCLUDING)
    return bool(re.search(r"\bdefined (as|by)( follows)?\W*$", lead.words)) or (
        is_open
        and lead.has(f"{_SUPPOSING}|where|updates?|with (the )?(step[ -]?sizes?|learning rates?)")
    )
