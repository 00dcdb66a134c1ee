"""The prose between two displays: it explains one, states facts, and leads into the other."""

import re
from collections.abc import Sequence
from dataclasses import replace

from symbound.readers.tex.documents import defining
from symbound.readers.tex.documents.defining import defined_name
from symbound.readers.tex.documents.display_facts import DisplayFacts, is_one_of_cases
from symbound.readers.tex.documents.evidence.rounds import steps_on
from symbound.readers.tex.documents.extent.word_scopes import independent_names
from symbound.readers.tex.documents.narrative.afterwords import (
    Afterword,
    explains_a_row,
    gives_a_reason,
)
from symbound.readers.tex.documents.narrative.document_context import DocumentContext
from symbound.readers.tex.documents.narrative.leads import Lead
from symbound.readers.tex.documents.prose.assertions.sentence_content import SentenceContent
from symbound.readers.tex.documents.prose.assertions.sentence_reading import read_sentence
from symbound.readers.tex.documents.prose.round_words import may_restrict
from symbound.readers.tex.documents.prose.running_text import (
    CONDITIONAL,
    GOAL,
    RETRACTING,
    Sentence,
    sentences_in,
)
from symbound.readers.tex.documents.prose.tuning import tuned
from symbound.readers.tex.documents.stance import (
    asserted,
    equated,
    inherited,
    narrowing,
    reassigned,
    witnessed,
)
from symbound.readers.tex.documents.stated_facts import Premise
from symbound.readers.tex.macros import Macros
from symbound.readers.tex.notation.marks import use_of
from symbound.readers.tex.notation.said_of_names import CAPITALS
from symbound.readers.tex.tokens import TexToken

# After these, the last lines of a proof may hold in some cases only, or be what it is yet to show.
_NARROWING = (
    rf"{CONDITIONAL}|cases|suppos\w+|assum(e|ing)|contra\w+|induct\w+|generality|w\.?l\.?o\.?g"
)
_NARROWING += r"|(theorem|lemma|claim|statement) (says|states|reads)|equivalent\w*|omit\w*"
_NARROWING += r"|(enough|suffic\w+) to (treat|consider|look|handle)|by (the|this) theorem(?! of)"
_WITHDRAWING = r"contradict\w*|absurd|impossible|solv(e|ing)|(solutions?|roots?) (is|are)"
_DRAWS = re.compile(r"\W*(we (have|get|obtain)|thus|hence|therefore|so|rearranging)\b", re.I)
_LIMITING = "small|large|enough|sufficiently|moderate|range|between|most|least"
_OPENING = 2  # so many sentences after a display may still speak of it


class ProseReader:
    """Reads one stretch of prose into the context, and into its own `afterword` and `lead`."""

    def __init__(self, context: DocumentContext, last_display: DisplayFacts | None) -> None:
        self.afterword, self.lead = Afterword(), Lead()
        self._context, self._last_display = context, last_display
        self._distance = 0  # from the last display, in sentences
        self._last_reason = 0  # the distance of the last sentence that explained it
        self._last_lead = Lead()

    def read(self, tokens: Sequence[TexToken], macros: Macros, last_lead: Lead) -> None:
        items = list(sentences_in(tokens, macros))
        self._last_lead = last_lead
        if self._last_display:
            self._finish(self._last_display, _opening_sentence(items))
        self._context.end_brief_independence()
        for item in items:
            if isinstance(item, str):
                self._read_event(item, macros)
            else:
                self._read_sentence(item.in_symbols())
        self.lead.since = self._context.scopes.count
        if self._distance == 1 and self.lead.is_and:  # one sentence has both displays
            self.lead.sentence, self.lead.since = last_lead.sentence, last_lead.since
            self.lead.facts, self.lead.passing = last_lead.facts, last_lead.passing

    def _finish(self, display: DisplayFacts, following: Sentence) -> None:
        """Keep what the last display shows, now that the end of its sentence is known."""
        context = self._context
        self.afterword.is_for_all = following.has("all|every|simultaneously|uniformly")
        self.afterword.withdraws = following.has(_WITHDRAWING)
        self.afterword.definitions = display.leave(context.scopes, context.declared, following)
        self.afterword.openings = display.openings
        context.keep_dependence(display.summary)

    def _read_event(self, event: str, macros: Macros) -> None:
        word, _, name = event.partition(" ")
        self._context.enter(word, name, macros)
        if word == "ref":
            self.lead.cited.append(name)
        elif word == "item" and self.lead.sentence.words.rstrip().endswith("."):
            self.lead.passing = []
        elif word not in ("label", "item"):  # no sentence runs across this
            is_unfinished = not self.lead.sentence.words.rstrip().endswith(".")
            self.lead = Lead(passing=self.lead.passing * is_unfinished, cited=self.lead.cited)
            self._distance += _OPENING

    def _read_sentence(self, sentence: Sentence) -> None:
        context = self._context
        self._distance += 1
        self._open(sentence)
        before = context.declared
        content = read_sentence(sentence, before)
        self._take_words(sentence, content)
        facts, mentioned = self._weigh_facts(sentence, content)
        is_next_row = self._distance == self._last_reason + 1 and explains_a_row(sentence)
        if is_next_row or (self._distance <= _OPENING and gives_a_reason(sentence)):
            self._last_reason = self._distance
            self.afterword.add_reasons(sentence, facts)
            self.afterword.add_words(before, context.declared)
            self.afterword.cited = context.scopes.cited(
                self.lead.cited, context.declared, whole_results=True
            )
        self.lead = Lead(
            sentence,
            mentioned,
            content.quantifiers,
            passing=self._passing_among(facts, sentence),
            carried=self.lead.case_carried_into(sentence),
            witnessed=self._witnessed(sentence, content),
            cited=self.lead.cited,
            tuned=self._tuned(sentence),
        )
        facts = self._of_any_round(facts, sentence)
        lasting = [fact for fact in facts if fact not in self.lead.passing]
        context.used.update(use_of(name) for f in lasting if (name := defined_name(f.expr)))
        context.scopes.redefine([*lasting, *reassigned(sentence, content)])
        context.scopes.learn(lasting)
        context.keep_dependence([fact for fact in self.lead.passing if fact.is_definition])

    def _open(self, sentence: Sentence) -> None:
        """Note what the sentence starts or ends, before any of its formulas is read."""
        context = self._context
        context.end_brief_independence()
        is_title = sentence.words.lstrip()[:1] == "[" and context.scopes.in_proof
        is_heading = re.match(r"\W*proof\b", sentence.words, re.IGNORECASE)
        if is_heading or (is_title and sentence.proof_of() is not None):
            context.enter_proof(sentence.proof_of())
        if sentence.has("matri(x|ces)"):
            context.declare(CAPITALS, "matrix")
        context.suppositions.read(sentence)

    def _take_words(self, sentence: Sentence, content: SentenceContent) -> None:
        """Put in force what it calls its names, and end what they stood for until now."""
        context, before = self._context, self._context.declared
        context.scopes.introduce(content.introduced)
        context.scopes.describe(
            defining.described_names(sentence, is_afresh=True),
            defining.described_names(sentence, is_afresh=False),
        )
        context.adopt(content.declared)
        if _is_in_doubt(sentence):
            context.make_independence_brief(before)
            context.end_brief_independence()
        elif self._is_conditional(sentence):
            context.make_independence_brief(before)
        elif (result := context.scopes.statement) and context.suppositions.parts.is_later:
            context.make_independence_brief(before)
            result.is_understood &= independent_names(before) == independent_names(context.declared)

    def _weigh_facts(
        self, sentence: Sentence, content: SentenceContent
    ) -> tuple[list[Premise], list[Premise]]:
        """The facts that it asserts, and all that it mentions. Tell its theorem of them, too."""
        context, scopes = self._context, self._context.scopes
        context.suppositions.read_facts(sentence, content)
        facts = asserted(sentence, content, scopes, context.suppositions)
        if self.lead.announces_a_claim:
            facts = [fact for fact in facts if fact.is_definition]
        definitions = {fact.expr for fact in facts if fact.is_definition}
        mentioned, special = (
            [replace(fact, is_definition=fact.expr in definitions) for fact in some]
            for some in (content.all_facts, narrowing(sentence, content))
        )
        if context.in_statement and not _is_in_doubt(sentence):
            scopes.learn(inherited(sentence, content, scopes))
        scopes.narrow_proof(special, has_cases=sentence.has(_NARROWING))
        limits = defining.restricting(defining.limits_among(mentioned), sentence)
        return [defining.pinned(fact, limits) for fact in facts], mentioned

    def _is_conditional(self, sentence: Sentence) -> bool:
        """In a theorem an "if" states a hypothesis. Elsewhere it holds for its sentence only."""
        return sentence.has(CONDITIONAL) and not self._context.in_statement

    def _passing_among(self, facts: Sequence[Premise], sentence: Sentence) -> list[Premise]:
        """Those that end with the sentence. The name in "if we set c = 2" does not."""
        if not self._is_conditional(sentence):
            return []
        chooses = sentence.has("set|take|choose|pick|let|define") and not is_one_of_cases(sentence)
        return [fact for fact in facts if not (chooses and fact.is_definition)]

    def _witnessed(self, sentence: Sentence, content: SentenceContent) -> list[Premise]:
        found = witnessed(sentence, content, self.lead.witnessed, self._context.used)
        found = [] if self.lead.announces_a_claim else found
        return [*found, *equated(sentence, content, self._just_shown)]

    def _tuned(self, sentence: Sentence) -> list[Premise]:
        """Not if anything in the last display, or in its sentence, may limit its names."""
        display, lead = self._last_display, self._last_lead
        if not display or display.remarks or self._distance > 1 or lead.sentence.has(_LIMITING):
            return []
        guards = [Premise(e, e.place) for each in lead.quantifiers for e in each.guards]
        facts = self._context.scopes.in_force([*lead.facts, *guards])
        return tuned(sentence, display.summary, facts, self._context.declared)

    @property
    def _just_shown(self) -> Sequence[Premise]:
        display = self._last_display
        return display.summary if display and self._distance <= _OPENING else ()

    def _of_any_round(self, facts: Sequence[Premise], sentence: Sentence) -> list[Premise]:
        """What a sentence draws holds in any round in which its grounds do, as a display does."""
        is_drawn = _DRAWS.match(sentence.words) and not sentence.has(_NARROWING)
        if not is_drawn or self._context.in_statement or may_restrict(sentence):
            return list(facts)
        grounds = (f for f in self._context.scopes.in_force([]) if f.step is None)
        rounds = tuple(f.expr for f in grounds if not (f.is_definition or f.variables or f.rounds))
        rounds += tuple(f.expr for f in facts if not steps_on(f.expr))
        return [replace(f, rounds=rounds) if steps_on(f.expr) else f for f in facts]


def _opening_sentence(items: Sequence[Sentence | str]) -> Sentence:
    """The first sentence. It is empty if a section, an item or an environment comes before it."""
    for item in items:
        if isinstance(item, Sentence):
            return item.in_symbols()
        if not item.startswith(("ref", "label")):
            break
    return Sentence()


def _is_in_doubt(sentence: Sentence) -> bool:
    return sentence.has(f"{GOAL}|{RETRACTING}")
