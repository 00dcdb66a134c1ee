"""Whether a sentence states its formulas, supposes them, or only speaks of them."""

import re
from dataclasses import replace

from symbound.readers.tex.documents.defining import defined_name
from symbound.readers.tex.documents.display_facts import (
    CONSTRAINED,
    is_one_case,
)
from symbound.readers.tex.documents.prose.assertions import SentenceReader
from symbound.readers.tex.documents.prose.running_text import (
    EVENT,
    GOAL,
    RETRACTING,
    Sentence,
)
from symbound.readers.tex.documents.scopes import FactScopes
from symbound.readers.tex.documents.stated_facts import Premise
from symbound.readers.tex.notation import marks
from symbound.syntax.parsing import tree

# What may follow a comparison that the sentence speaks of, and does not state.
_COMMENT = re.compile(
    r" (?:(?:is|are) (?!(?:an?|the|any|some|true|satisfied|defined|given|fixed|arbitrary)\b)"
    r"|(?:was|does|do|did|can|cannot|could|may|might|would|need|should|only|holds only)\b)"
)
_DENIAL = re.compile(r"[^,;§]*?(\b(not|never|false|fails?|wrong|impossible|violated)\b|n't)")
_SUPPOSING = r"let|suppose|assume|given|consider|fix|define"
_CONCLUDING = r"then|we have|we get|holds?|satisfies"
_DEFINING = (
    r"let|define[ds]?|defining|definition|denote[ds]?|set|setting|write|where|choose|choosing|pick"
)
_DEFINING += r"|take|taking|given by|update|updates|iteration|consider|called|recall|model|put"
_NOUN = r"\b(function|loss|objective|potential|regulari[sz]er|step[ -]?sizes?|learning rate) $"


def asserted(
    sentence: Sentence, reader: SentenceReader, scopes: FactScopes, *, is_on_event: bool
) -> list[Premise]:
    """The formulas that a sentence gives as true. A theorem's conclusion is not one yet."""
    words = sentence.words.lower()
    doubt = re.search(rf"\b({GOAL})\b", words)
    conclusion = re.search(rf"\b({_CONCLUDING})\b", words)
    is_supposed = re.match(rf"\W*(\[.*\] ?)?({_SUPPOSING})\b", words) is not None
    is_retracted = re.search(rf"\b({RETRACTING})\b", re.sub(r"\bor equal", "", words))
    facts, result = [], scopes.statement
    is_certain = not (sentence.has(EVENT) or is_on_event)
    is_constrained = sentence.has(CONSTRAINED) or re.search(r", (over|on|in|within)\b", words)
    left_out = 0
    for number, stated in enumerate(reader.facts):
        at = words.find(f"§{number}")
        rest = words[at + len(f"§{number}") :]
        is_hypothesis = conclusion.start() > at if conclusion else is_supposed
        left_out += len(stated) * is_hypothesis
        for fact in stated:
            is_range = bool(fact.ranged or fact.source)
            if (doubt and doubt.start() < at) or is_retracted:
                continue
            if is_constrained and fact.source.endswith("imiser"):
                continue
            is_comparison = isinstance(fact.expr, tree.Chain) and not is_range
            if not fact.source and (
                _DENIAL.match(rest) or (is_comparison and _COMMENT.match(rest))
            ):
                continue
            is_aside = re.search(r"(for( \w+)?|where|form) $", words[:at]) and (
                is_range or defined_name(fact.expr) or tree.is_infix(fact.expr, "in")
            )
            is_guard = re.search(r"for (all|every|each|any) $", words[:at])
            if result and not (is_hypothesis or is_aside or is_guard):
                scopes.claim([replace(fact, is_certain=is_certain)])
                continue
            defines = defined_name(fact.expr) and (
                fact.is_definition
                or sentence.has(_DEFINING)
                or (re.search(_NOUN, words[:at]) and not sentence.has("some|at|if|when"))
            )
            if is_one_case(fact.expr) and not (defines and sentence.has("let|set|choose")):
                continue
            if is_one_case(fact.expr) and fact.names <= marks.INDEX_LETTERS:
                continue
            facts.append(replace(fact, is_definition=bool(defines), is_certain=is_certain))
            left_out -= is_hypothesis
    if result and (left_out or (reader.failures and (is_supposed or conclusion))):
        result.is_understood = False
    return facts


def is_supposing(lead: Sentence) -> bool:
    """Whether the sentence that runs into a display assumes or defines."""
    is_open = not lead.words.rstrip().endswith(".") and not lead.has(_CONCLUDING)
    return is_open and lead.has(
        f"{_SUPPOSING}|where|updates?|with (the )?(step[ -]?sizes?|learning rates?)"
    )
