"""Following a document from display to display, with the facts that are in force at each step."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from symbound.readers.tex.displays import MarkedDisplay, displays_among
from symbound.readers.tex.documents import defining, rows, word_scopes
from symbound.readers.tex.documents.defining import Novelty, defined_name
from symbound.readers.tex.documents.display_facts import (
    DisplayFacts,
    in_sentences,
    is_a_reason,
    is_one_of_cases,
    remark_facts,
    summaries,
)
from symbound.readers.tex.documents.prose.adjectives import invoked_properties
from symbound.readers.tex.documents.prose.assertions import SentenceReader, without_independence
from symbound.readers.tex.documents.prose.braces import brace_facts
from symbound.readers.tex.documents.prose.optima import optimality
from symbound.readers.tex.documents.prose.running_text import (
    CONDITIONAL,
    EVENT,
    GOAL,
    RETRACTING,
    Sentence,
    in_words,
    labels_in,
    sentences_in,
)
from symbound.readers.tex.documents.rows import WrittenStep, split_display
from symbound.readers.tex.documents.scopes import FactScopes
from symbound.readers.tex.documents.stance import (
    asserted,
    equated,
    inherited,
    is_supposing,
    is_under_formulas,
    narrowing,
    reassigned,
    witnessed,
)
from symbound.readers.tex.documents.stated_facts import Premise
from symbound.readers.tex.documents.step_claims import DocumentStep, claim_of, read_marker
from symbound.readers.tex.documents.suppositions import Suppositions
from symbound.readers.tex.documents.word_scopes import independent_names
from symbound.readers.tex.macros import Macros
from symbound.readers.tex.notation import marks
from symbound.readers.tex.notation.kinds import shows_a_matrix
from symbound.readers.tex.notation.marks import (
    is_dual_norm,
    use_of,
    within,
)
from symbound.readers.tex.notation.respelling import has_only_dots
from symbound.readers.tex.notation.roles import with_roles
from symbound.readers.tex.notation.said_of_names import (
    CAPITALS,
    UNCLEAR,
    VARIES,
    Declarations,
    varying_key,
)
from symbound.readers.tex.tokens import TexToken, scan
from symbound.support.errors import InputError
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr

_THEOREM = re.compile(
    r"(the?o?r?e?m|lem|prop|cor|claim|fact|exercise|problem|restatable)", re.IGNORECASE
)
# A sentence that starts so, or has this in it, explains the display before it.
_REASON = re.compile(
    r"^\W*(where|since|because|as|using|with|for|here|provided|in which"
    r"|(in )?the \w+ (step|line|inequality|equality))\b|\bwe (have )?used\b"
    r"|\b(step|line|(in)?equalit(y|ies)|this) "
    r"(follows? (from|by|since)|holds?|uses|is due|is by)\b",
    re.IGNORECASE,
)
# After these, the last lines of a proof may hold in some cases only, or be what it is yet to show.
_NARROWING = (
    rf"{CONDITIONAL}|cases|suppos\w+|assum(e|ing)|contra\w+|induct\w+|generality|w\.?l\.?o\.?g"
)
_NARROWING += r"|(theorem|lemma|claim|statement) (says|states|reads)|equivalent\w*|omit\w*"
_NARROWING += r"|(enough|suffic\w+) to (treat|consider|look|handle)|by (the|this) theorem(?! of)"
# Such a reason may be the very fact that a step lacks, as in "since the labels are binary".
_REASON_IN_WORDS = re.compile(
    r"\b(since|because|as(?= (the|all|each|every|our)\b)) [a-z' -]+(,|$)", re.IGNORECASE
)
_CONTRASTING = r"(an)?other(?! (hand|words))|opposite|negative|whereas|the second( one)? is"
_WITHDRAWING = r"contradict\w*|absurd|impossible|solv(e|ing)|(solutions?|roots?) (is|are)"
_SETTLING = r"done|trivial\w*|nothing|obvious\w*|clear|immediate|easy|holds|follows|stop"
_IN_ALL_CASES = r"always|(every|each|all|any)(?! §)|next|other"
_LAST_RESULT = r"(by|from|using|apply(ing)?|combining|putting) (the|this|these)"
_LAST_RESULT += r"( previous| above| preceding| last)?( two)? (lemma|claim|proposition)s?"
_LAST_RESULT += r"|(this|the (previous|above|preceding)) (lemma|proposition|theorem) (shows|gives"
_LAST_RESULT += r"|implies|yields|tells)|(of|from|by) (this|the (previous|above)) (lemma|theorem)"
_CONSEQUENCE = r"we (get|obtain|conclude|find|see)|gives|yields|implies|thus|hence|therefore"


class Narrative:
    """What has been said so far. Give it the prose and the displays in order."""

    def __init__(self) -> None:
        self.declared, self.count = Declarations(), 0
        self.afterwords: list[tuple[str, str]] = []  # what a "where" calls the last display's names
        self.for_document = Declarations()
        self._outside = Declarations()  # what was said before the present theorem or proof
        self.scopes, self._in_definition = FactScopes(), False
        self._suppositions = Suppositions(self.scopes)
        self._used: set[tuple[str, int, bool]] = set()  # the names in this section's displays
        self.cited_after: list[Premise] = []  # what the reasons for the last display refer to
        self._quantifiers: list[tuple[set[str], list[Expr]]] = []  # those of the lead
        self._lead = Sentence()  # the sentence that runs into the next display
        self._passing: list[Premise] = []  # what holds for the next display only
        self._carried: list[Premise] = []  # the case in hand, if the lead goes on with "Then"
        self._witnessed: list[Premise] = []  # of a thing just said to exist, or just solved for
        self._lead_facts: list[Premise] = []
        self._unfinished: DisplayFacts | None = None  # the last display, until its sentence ends
        self._since = 0  # how many facts had been learnt before that sentence's first display
        self._cited: list[str] = []
        self.last_named: list[Premise] = []  # the definitions that the last display left
        self._passing_independent: set[str] = set()  # the names that are so for that display only
        self.withdraws_last = False  # the prose goes on to refute or to solve the last display

    def read_prose(self, tokens: Sequence[TexToken], macros: Macros) -> list[Premise]:
        """Take in the prose. Give the reasons that its opening adds to the display before it."""
        reasons: list[Premise] = []
        items, self.last_named = list(sentences_in(tokens, macros)), []
        shown = self._unfinished.summary if self._unfinished else ()
        if self._unfinished:
            rest = (i for i in items if not (isinstance(i, str) and i.startswith(("ref", "label"))))
            first = next(rest, "")
            following = Sentence() if isinstance(first, str) else first.in_symbols()
            self.withdraws_last = following.has(_WITHDRAWING)
            self.last_named = self._unfinished.leave(self.scopes, self.declared, following)
            self._keep_dependence(self._unfinished.summary)
        earlier = self._lead, self._passing, self._lead_facts
        self._unfinished, self._lead_facts, self._carried, self._witnessed = None, [], [], []
        self._passing, self._lead, self._cited, self.afterwords = [], Sentence(), [], []
        self._end_independence()
        self.cited_after, self._quantifiers, number = [], [], 0
        for item in items:
            if isinstance(item, str):
                self._enter(item, macros)
                if not item.startswith(("ref", "label", "item")):
                    self._lead, self._quantifiers, number = Sentence(), [], number + 2
                    self._lead_facts, self._carried, self._witnessed = [], [], []
                continue
            self._end_independence()
            item = item.in_symbols()
            if re.match(r"\W*proof\b", item.words, re.IGNORECASE) or (
                item.words.lstrip()[:1] == "["
                and self.scopes.in_proof
                and item.proof_of() is not None
            ):
                self._enter_proof(item.proof_of())
            if item.has("matri(x|ces)"):
                self.declared = self.declared.with_word(CAPITALS, "matrix")
            self._suppositions.read(item)
            before, reader = self.declared, SentenceReader(item, self.declared)
            self.scopes.introduce(reader.introduced)
            self.scopes.describe(
                defining.described_names(item, is_afresh=True),
                defining.described_names(item, is_afresh=False),
            )
            self.declared = self._with_document(reader.declared)
            is_denied = item.has(f"{GOAL}|{RETRACTING}")
            if is_denied or (item.has(CONDITIONAL) and not self._in_statement):
                groups = set(self.declared.independent) - set(before.independent)
                self._passing_independent = independent_names(self.declared) - independent_names(
                    before
                )
                self._passing_independent.update(*groups)
            if is_denied:
                self._end_independence()
            facts = asserted(item, reader, self.scopes, is_on_event=self._suppositions.is_on_event)
            said = [fact for stated in reader.facts for fact in stated]
            named = {fact.expr for fact in facts if fact.is_definition}
            self._lead_facts = [replace(f, is_definition=f.expr in named) for f in said]
            limits = defining.limits_among(self._lead_facts)
            facts = [defining.pinned(fact, limits) for fact in facts]
            if self._in_statement and not is_denied:
                self.scopes.learn(inherited(item, reader, self.scopes))
            special = [replace(f, is_definition=f.expr in named) for f in narrowing(item, reader)]
            self.scopes.narrow_proof(special, has_cases=item.has(_NARROWING))
            number += 1
            if number <= 2 and _REASON.search(item.words):
                goes_on = item.has(_CONSEQUENCE) and not re.match(r"\W*where", item.words)
                reasons += [f for f in facts if f.ranged or f.is_definition or not goes_on]
                self.cited_after = self.scopes.cited(self._cited, self.declared, whole_results=True)
                self.afterwords += [
                    (name, word)
                    for name, words in self.declared.words.items()
                    for word in words
                    if word in ("random", "event", UNCLEAR) or word.startswith(VARIES)
                    if not before.says(name, word)
                ]
            is_same_case = re.match(r"\W*(then|in (this|that) case)\b", item.words, re.IGNORECASE)
            is_open = is_same_case and not (self._lead.has(_SETTLING) or item.has(_IN_ALL_CASES))
            self._carried = [*self._carried, *self._passing] if is_open else []
            self._witnessed = witnessed(item, reader, self._witnessed, self._used)
            self._witnessed += equated(item, reader, shown if number <= 2 else ())
            self._lead, self._passing, self._quantifiers = item, [], reader.quantifiers
            if item.has(CONDITIONAL) and not self._in_statement:
                is_chosen = item.has("set|take|choose|pick|let|define") and not is_one_of_cases(
                    item
                )
                self._passing = [fact for fact in facts if not (is_chosen and fact.is_definition)]
                facts = [fact for fact in facts if fact not in self._passing]
            self._used.update(use_of(e) for f in facts if (e := defined_name(f.expr)))
            self.scopes.redefine([*facts, *reassigned(item, reader)])
            self.scopes.learn(facts)
            self._keep_dependence([fact for fact in self._passing if fact.is_definition])
        if number == 1 and self._lead.words.strip(" ,") == "and":  # one sentence has both displays
            self._lead, self._passing, self._lead_facts = earlier
        else:
            self._since = self.scopes.count
        return reasons

    @property
    def lead_is_where(self) -> bool:
        """Whether the next display only says what the names in the last one are."""
        return self._lead.words.strip(" ,:") == "where"

    @property
    def _in_statement(self) -> bool:
        return self.scopes.statement is not None

    def _keep_dependence(self, facts: Sequence[Premise]) -> None:
        """An equation that is not kept still shows what its name varies with."""
        for fact in facts:
            subject = defined_name(fact.expr)
            if isinstance(subject, tree.Name | tree.Index) and fact not in self.scopes.in_force([]):
                hidden = fact.names - marks.free_names(subject)
                self.declared = self.declared.varying(varying_key(subject), hidden)

    def _end_independence(self) -> None:
        self.declared = without_independence(self.declared, self._passing_independent)
        self._passing_independent = set()

    def _with_document(self, declared: Declarations) -> Declarations:
        return replace(declared, words={**declared.words, **self.for_document.words})

    def _enter(self, event: str, macros: Macros) -> None:
        """Note the start or the end of an environment, a section, a reference or a declaration."""
        word, _, name = event.partition(" ")
        self._suppositions.enter(word, name)
        if word == "declare":
            sentence = in_words(macros.expand(list(scan(name, "")), tolerant=True))
            self.for_document = SentenceReader(sentence, self.for_document).declared
            self.declared = self._with_document(self.declared)
        elif word == "ref":
            self._cited.append(name)
        elif word == "label":
            self.scopes.name_result(name)
        elif word == "section":
            self.scopes.start_section(name)
            self._used = self._used if name == r"\subsection" else set()
            self.declared = self._with_document(word_scopes.after_section(self.declared, name))
            self._outside = self.declared
        elif name.lower().startswith("def"):
            self._in_definition = word == "begin"
        elif (word, name) == ("begin", "proof"):
            self._enter_proof(is_environment=True)
        elif _THEOREM.match(name) or name == "proof":
            is_outside = not (self._in_statement or self.scopes.in_proof)
            if self.scopes.close(self.declared) if word == "end" else self.scopes.open_statement():
                self._leave_result()
            elif is_outside:
                self._outside = self.declared

    def _leave_result(self) -> None:
        self.declared = self._with_document(word_scopes.after_result(self.declared, self._outside))

    def _enter_proof(self, label: str | None = None, *, is_environment: bool = False) -> None:
        """Bring back the hypotheses of the theorem with this label, or else of the latest one."""
        if not (self._in_statement or self.scopes.in_proof):
            self._outside = self.declared
        if label is not None:
            self._leave_result()
        if result := self.scopes.open_proof(label, is_environment=is_environment):
            self.declared = word_scopes.under_hypotheses(self.declared, result.declared)

    def read_display(self, display: MarkedDisplay) -> list[DocumentStep]:
        tokens = display.macros.expand(display.tokens, tolerant=True)
        try:
            written, remarks = split_display(tokens, display.kind)
        except InputError as error:
            whole = WrittenStep((), TexToken("=", display.place), (), True)
            self.count += 1
            return [DocumentStep(whole, error, self.declared)]
        self.declared = replace(self.declared, has_inner_dots=has_only_dots(tokens))
        local = list(self._passing)
        for marker in display.markers:
            with suppress(InputError):
                reader = read_marker(marker, display.macros, self.declared)
                self.declared = reader.declared
                local += [fact for stated in reader.facts for fact in stated]
        local += remark_facts([each for each in remarks if is_a_reason(each)], self.declared)
        reasons = [
            each.words for each in (self._lead, *in_sentences(remarks)) if not each.has(GOAL)
        ]
        invoked = {word for words in reasons for word in invoked_properties(words)}
        remarks = [each for each in remarks if not is_a_reason(each)]
        conditions = remark_facts(remarks, self.declared)
        cited = [*self._cited, *labels_in(tokens, "ref")]
        local += self.scopes.cited(cited, self.declared)
        results = self.scopes.cited(
            cited, self.declared, whole_results=not self._lead.has("proofs?|prov\\w+")
        )
        if self._lead.has(_LAST_RESULT) and not (cited or self._lead.has(f"proofs?|{GOAL}")):
            results += self.scopes.just_proved(
                self.declared, are_several=self._lead.has("lemmas|claims|propositions")
            )
        nearby = [*brace_facts(tokens), *self._carried, *self._witnessed]
        is_goal = self._lead.has(
            GOAL + "|if|suppose|assume|satisf\\w+|such that|so that|solve|solving|setting|condition"
        )
        is_goal |= _REASON_IN_WORDS.search(self._lead.words) is not None
        is_goal |= self._lead.has(_CONTRASTING)
        is_known = not (self._in_statement or self._in_definition or self._lead.has(GOAL))
        is_known &= not self._lead.has("if") or is_under_formulas(self._lead, self._passing)
        is_known &= not any(token.text == r"\to" for remark in remarks for token in remark)
        is_known |= self._in_statement and is_supposing(self._lead)
        steps, own, start = list[DocumentStep](), list[Premise](), 0
        for position, step in enumerate(written):
            try:
                claim: Expr | InputError = claim_of(step)
            except InputError as error:
                claim = error
            is_alone = step.opens_chain and all(
                s.opens_chain for s in written[position + 1 : position + 2]
            )
            follows_name = (
                position > 0 and steps[-1].is_definition and written[position - 1].opens_chain
            )
            is_listed = follows_name and is_alone
            follows_name &= not step.opens_chain
            defines = self._defines(step, claim, follows_name, is_alone, is_listed=is_listed)
            names_a_value = defines and defining.subject_of(step, claim) is not None
            if names_a_value and not isinstance(claim, InputError):
                self.scopes.redefine([Premise(claim, step.relation.place, is_definition=True)])
            start = len(own) if step.opens_chain else start
            earlier = [fact for k, fact in enumerate(own) if k < start or fact.is_definition]
            facts = self.scopes.in_force([*local, *conditions, *earlier])
            names = set() if isinstance(claim, InputError) else tree.names_in(claim)
            properties = [f for word in sorted(invoked) for f in self.scopes.last_said(word, names)]
            steps.append(
                DocumentStep(
                    step,
                    claim,
                    self.declared,
                    facts,
                    defines or (self._in_definition and is_alone),
                    (step.is_consequence or not (step.is_premise or (is_goal and is_alone)))
                    and not isinstance(claim, tree.Binder),
                    is_alone,
                    (*nearby, *results, *self.scopes.distant(names), *properties),
                )
            )
            if not isinstance(claim, InputError):
                is_certain = not (self._lead.has(EVENT) or self._suppositions.is_on_event)
                own.append(
                    Premise(
                        claim,
                        step.relation.place,
                        is_definition=names_a_value,
                        is_certain=is_certain,
                        step=self.count,
                    )
                )
                if any(is_dual_norm(part) for part in within(claim)):
                    self.declared = self.declared.with_word("norm", "general")
                self.declared = with_roles(self.declared, claim)
                if shows_a_matrix(claim):
                    self.declared = self.declared.with_word(CAPITALS, "matrix")
            self.count += 1
        self._used.update(use_of(e) for e in within(*(fact.expr for fact in own)))
        self._suppositions.last_display = self.scopes.count
        optimal = [
            fact
            for step, read in zip(written, steps, strict=True)
            if read.is_definition
            for fact in optimality(step.left, step.right)
        ]
        if not written and (is_known or self._in_definition):  # such as `x \in \arg\min f`
            optimal = [f for f in remark_facts([tokens], self.declared) if f.source]
        is_open = not self._in_statement and self._lead.has(f"{GOAL}|{RETRACTING}")
        is_named = any(step.is_definition for step in steps)
        self._unfinished = DisplayFacts(
            summaries(written, [step.claim for step in steps], own),
            optimal,
            in_sentences(remarks),
            self._lead,
            self._lead_facts,
            self._passing,
            self._quantifiers,
            labels_in(tokens, "label") if is_named or not is_open else [],
            is_known,
            self._since,
        )
        return steps

    def _defines(
        self,
        step: WrittenStep,
        claim: Expr | InputError,
        follows_name: bool,
        is_alone: bool,
        *,
        is_listed: bool,
    ) -> bool:
        """With `follows_name`, it is the second step of a chain like `y = f(x) = ...`."""
        subject = defining.subject_of(step, claim)
        is_claimed = self._in_statement and not is_supposing(self._lead)
        is_open = (step.opens_chain or follows_name) and not is_claimed
        if not (is_open or step.relation.text in (rows.DEFINES, "=:")):
            return False
        novelty = Novelty.NEW if is_alone else Novelty.USED
        if subject is None or use_of(subject) in self._used:
            novelty = Novelty.USED
            if follows_name and step.relation.text == "=":
                return False
        if subject and (old := self.scopes.definition_of(subject)):
            novelty = Novelty.DEFINED_AFAR if self.scopes.is_from_afar(old) else Novelty.DEFINED
        lead = Sentence("define") if self._in_definition else self._lead
        if self.scopes.in_proof and not lead.words.strip():
            lead = Sentence("then")
        return defining.defines(step, claim, lead, novelty, is_listed=is_listed)


def document_steps(
    tokens: list[TexToken], on_error: Callable[[InputError], None]
) -> list[DocumentStep]:
    """Every step of a document, in order."""
    narrative, steps, latest = Narrative(), list[DocumentStep](), 0
    explained = range(0)  # the steps whose "where" ran into the last display
    for display in displays_among(tokens, on_error):
        reasons = narrative.read_prose(display.prose, display.macros)
        for k, step in enumerate(steps[latest:], latest):
            declared = step.declared
            for name, word in narrative.afterwords:
                declared = declared.with_word(name, word)
            facts = (*reasons, *step.facts)
            earlier = (f for f in narrative.cited_after if f.step is None or f.step < latest)
            distant = (*earlier, *step.distant)
            steps[k] = replace(step, facts=facts, declared=declared, distant=distant)
        if narrative.withdraws_last and steps[latest:]:
            steps[-1] = replace(steps[-1], is_asserted=False)
        for k in explained:  # only now is it known under which conditions the names were given
            steps[k] = replace(steps[k], distant=(*narrative.last_named, *steps[k].distant))
        explained = range(latest, len(steps)) if narrative.lead_is_where else range(0)
        latest = len(steps)
        steps += narrative.read_display(display) if display.kind else []
    for result in narrative.scopes.results:
        for k in set(result.steps):
            if not isinstance(claim := steps[k].claim, InputError):
                shown = narrative.scopes.shown_for(result, claim)
                steps[k] = replace(steps[k], distant=(*shown, *steps[k].distant))
    return steps
