"""One display, as steps, each with the facts that the text offers for it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from symbound.readers.tex.displays import Marker
from symbound.readers.tex.documents import defining, rows
from symbound.readers.tex.documents.defining import Novelty
from symbound.readers.tex.documents.display_facts import (
    DisplayFacts,
    in_sentences,
    is_a_reason,
    remark_facts,
    summaries,
)
from symbound.readers.tex.documents.narrative.document_context import DocumentContext
from symbound.readers.tex.documents.narrative.invoked import invoked_properties, with_reasons
from symbound.readers.tex.documents.narrative.leads import Lead
from symbound.readers.tex.documents.prose.braces import brace_facts
from symbound.readers.tex.documents.prose.optima import built_set, optimality, unless_constrained
from symbound.readers.tex.documents.prose.running_text import (
    EVENT,
    GOAL,
    RETRACTING,
    Sentence,
    labels_in,
)
from symbound.readers.tex.documents.rows import WrittenStep, split_display
from symbound.readers.tex.documents.stance import is_supposing, is_under_formulas
from symbound.readers.tex.documents.stated_facts import Premise
from symbound.readers.tex.documents.step_claims import DocumentStep, claim_of, read_marker
from symbound.readers.tex.macros import Macros
from symbound.readers.tex.notation.kinds import shows_a_matrix
from symbound.readers.tex.notation.marks import is_dual_norm, use_of, within
from symbound.readers.tex.notation.own_meanings import with_own_meanings
from symbound.readers.tex.notation.reading.respelling import has_only_dots
from symbound.readers.tex.notation.reading.wide import Tokens
from symbound.readers.tex.notation.roles import with_roles
from symbound.readers.tex.notation.said_of_names import CAPITALS
from symbound.readers.tex.notation.superscripts import with_iterates
from symbound.readers.tex.tokens import spelling
from symbound.support.errors import InputError
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr


class DisplayReader:
    """Reads one display in its context. Raises InputError if it cannot be split into steps."""

    def __init__(self, context: DocumentContext, lead: Lead, tokens: Tokens, kind: str) -> None:
        self._context, self._lead, self._tokens = context, lead, tokens
        self._written, self._remarks = split_display(tokens, kind)
        self._reasons = [remark for remark in self._remarks if is_a_reason(remark)]
        self._conditions = [remark for remark in self._remarks if not is_a_reason(remark)]
        self.steps: list[DocumentStep] = []
        self._claims: list[Premise] = []  # those of the steps that could be read
        self._chain_start = 0  # how many of them come before the present chain

    def read(self, markers: Sequence[Marker], macros: Macros) -> DisplayFacts:
        """Fill in `steps`, and give what the display may leave for later ones."""
        context = self._context
        context.declared = replace(context.declared, has_inner_dots=has_only_dots(self._tokens))
        context.declared = with_own_meanings(context.declared, "", [spelling(self._tokens)], [])
        assumed = self._read_markers(markers, macros)
        labels = [*self._lead.cited, *labels_in(self._tokens, "ref")]
        local = [
            *self._lead.passing,
            *(() if self._conditions else self._lead.tuned),
            *assumed,
            *remark_facts(self._reasons, context.declared),
            *context.scopes.cited(labels, context.declared),
            *remark_facts(self._conditions, context.declared),
        ]
        results = self._cited_results(labels)
        offered = [*brace_facts(self._tokens), *self._lead.carried, *self._lead.witnessed, *results]
        for position in range(len(self._written)):
            self._read_step(position, local, offered)
        self.steps = [with_reasons(step, self._sentences) for step in self.steps]
        context.used.update(map(use_of, within(*(fact.expr for fact in self._claims))))
        context.suppositions.last_display = context.scopes.count
        return self._left_for_later()

    def _read_markers(self, markers: Sequence[Marker], macros: Macros) -> list[Premise]:
        facts = []
        for marker in markers:
            with suppress(InputError):
                content = read_marker(marker, macros, self._context.declared)
                self._context.declared = content.declared
                facts += content.all_facts
        return facts

    def _cited_results(self, labels: Sequence[str]) -> list[Premise]:
        """What the lemmas give that are cited by label, or else as "the lemma above"."""
        scopes, declared, lead = self._context.scopes, self._context.declared, self._lead.sentence
        if not labels and self._lead.cites_the_last_result:
            return scopes.just_proved(declared, are_several=lead.has("lemmas|claims|propositions"))
        return scopes.cited(labels, declared, whole_results=not lead.has(r"proofs?|prov\w+"))

    @cached_property
    def _sentences(self) -> list[Sentence]:
        """Those that may give a reason for its steps."""
        return [self._lead.sentence, *in_sentences(self._remarks)]

    def _read_step(
        self, position: int, local: Sequence[Premise], offered: Sequence[Premise]
    ) -> None:
        """`local` joins the step's facts, and `offered` its distant facts."""
        context, step = self._context, self._written[position]
        claim, is_alone = _claim_or_error(step), self._is_alone(position)
        if not isinstance(claim, InputError):
            claim, context.declared = with_iterates(claim, context.declared)
        defines = self._defines(position, claim)
        names_a_value = defines and defining.subject_of(step, claim) is not None
        if names_a_value and not isinstance(claim, InputError):
            context.scopes.redefine([Premise(claim, step.relation.place, is_definition=True)])
        if step.opens_chain:
            self._chain_start = len(self._claims)
        earlier = [
            f for k, f in enumerate(self._claims) if k < self._chain_start or f.is_definition
        ]
        is_condition = step.is_premise or (is_alone and self._lead.may_pose_a_condition)
        is_condition &= not step.is_consequence
        self.steps.append(
            DocumentStep(
                step,
                claim,
                context.declared,
                facts=unless_constrained(
                    context.scopes.in_force([*local, *earlier]), context.declared
                ),
                is_definition=defines
                or (is_alone and (context.in_definition or self._lead.defines_a_term)),
                is_asserted=not (is_condition or isinstance(claim, tree.Binder)),
                is_alone=is_alone,
                distant=unless_constrained(
                    (*offered, *self._distant_facts(claim)), context.declared
                ),
            )
        )
        if not isinstance(claim, InputError):
            self._keep_claim(step, claim, is_definition=names_a_value)
        context.step_count += 1

    def _is_alone(self, position: int) -> bool:
        """Whether this step is the whole of its chain."""
        return all(step.opens_chain for step in self._written[position : position + 2])

    def _distant_facts(self, claim: Expr | InputError) -> list[Premise]:
        scopes = self._context.scopes
        names = set() if isinstance(claim, InputError) else tree.names_in(claim)
        words = invoked_properties(self._sentences)
        properties = [fact for word in words for fact in scopes.last_said(word, names)]
        return [*scopes.distant(names), *properties]

    def _keep_claim(self, step: WrittenStep, claim: Expr, *, is_definition: bool) -> None:
        """Keep it for the later steps, and learn from it how the text uses its names."""
        context = self._context
        is_on_event = self._lead.sentence.has(EVENT) or context.suppositions.is_on_event
        self._claims.append(
            Premise(
                claim,
                step.relation.place,
                is_definition=is_definition,
                is_certain=not is_on_event,
                step=context.step_count,
            )
        )
        if any(is_dual_norm(part) for part in within(claim)):
            context.declare("norm", "general")
        context.declared = with_roles(context.declared, claim)
        if shows_a_matrix(claim):
            context.declare(CAPITALS, "matrix")

    def _defines(self, position: int, claim: Expr | InputError) -> bool:
        context, step, lead = self._context, self._written[position], self._lead.sentence
        subject, is_alone = defining.subject_of(step, claim), self._is_alone(position)
        is_new = subject is not None and use_of(subject) not in context.used
        last = self.steps[-1] if self.steps else None
        follows_name = last is not None and last.is_definition and last.written.opens_chain
        is_second_name = follows_name and not step.opens_chain  # the `f(x)` of `y = f(x) = ...`
        is_claimed = context.in_statement and not is_supposing(lead)
        may_define = (step.opens_chain or is_second_name) and not is_claimed
        if not (may_define or step.relation.text in (rows.DEFINES, "=:")):
            return False
        if is_second_name and not is_new and step.relation.text == "=":
            return False
        novelty = Novelty.NEW if is_new and is_alone else Novelty.USED
        if subject and (old := context.scopes.definition_of(subject)):
            novelty = Novelty.DEFINED_AFAR if context.scopes.is_from_afar(old) else Novelty.DEFINED
        if context.in_definition:
            lead = Sentence("define")
        elif context.scopes.in_proof and not lead.words.strip():
            lead = Sentence("then")
        return defining.defines(step, claim, lead, novelty, is_listed=follows_name and is_alone)

    def _left_for_later(self) -> DisplayFacts:
        lead, is_known = self._lead, self._is_known()
        is_in_doubt = not self._context.in_statement and lead.sentence.has(f"{GOAL}|{RETRACTING}")
        is_citable = not is_in_doubt or any(step.is_definition for step in self.steps)
        return DisplayFacts(
            summary=summaries(self._written, [step.claim for step in self.steps], self._claims),
            optimality=self._optimality(is_known=is_known),
            remarks=in_sentences(self._conditions),
            lead=lead.sentence,
            lead_facts=lead.facts,
            passing=lead.passing,
            quantifiers=lead.quantifiers,
            labels=labels_in(self._tokens, "label") if is_citable else [],
            is_known=is_known,
            is_asserted=all(step.is_asserted for step in self.steps),
            is_of_some_rounds=self._context.suppositions.is_of_some_rounds,
            since=lead.since,
        )

    def _is_known(self) -> bool:
        """Whether the text takes the display to be true from here on."""
        lead = self._lead.sentence
        if self._context.in_statement:
            return is_supposing(lead)
        has_unread_if = lead.has("if") and not is_under_formulas(lead, self._lead.passing)
        is_a_limit = any(token.text == r"\to" for remark in self._conditions for token in remark)
        is_a_meaning = self._context.in_definition or self._lead.defines_a_term
        return not (is_a_meaning or lead.has(GOAL) or has_unread_if or is_a_limit)

    def _optimality(self, *, is_known: bool) -> list[Premise]:
        """What it means that the display defines a point as an arg min, or a set by a condition."""
        if not self.steps and (is_known or self._context.in_definition):  # `x \in \arg\min f`
            return [f for f in remark_facts([self._tokens], self._context.declared) if f.source]
        definitions = (step.written for step in self.steps if step.is_definition)
        sides = ((step.left, step.right) for step in definitions)
        return [fact for each in sides for fact in (*optimality(*each), *built_set(*each))]


def _claim_or_error(step: WrittenStep) -> Expr | InputError:
    try:
        return claim_of(step)
    except InputError as error:
        return error
