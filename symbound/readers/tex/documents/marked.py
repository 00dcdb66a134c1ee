"""The steps of a marked display in the wider notation, with facts from its markers only."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from symbound.readers.tex.chains import CONDITION, scalar_assumption
from symbound.readers.tex.displays import MarkedDisplay, Marker
from symbound.readers.tex.documents.defining import defined_name, is_function
from symbound.readers.tex.documents.display_facts import in_sentences, remark_facts
from symbound.readers.tex.documents.evidence.fitted_facts import relevant
from symbound.readers.tex.documents.narrative.afterwords import Afterword
from symbound.readers.tex.documents.narrative.narration import Narrative
from symbound.readers.tex.documents.readings import StepReading, refuse_other_meanings
from symbound.readers.tex.documents.rows import DEFINES, cleaned, split_display
from symbound.readers.tex.documents.stated_facts import Premise, read_wide
from symbound.readers.tex.documents.step_claims import DocumentStep, claim_of, read_marker
from symbound.readers.tex.macros import Macros
from symbound.readers.tex.notation import marks
from symbound.readers.tex.notation.kinds import Kinds
from symbound.readers.tex.notation.laws import single_draw
from symbound.readers.tex.notation.marks import free_names
from symbound.readers.tex.notation.randomness import is_given_variables, with_dependence
from symbound.readers.tex.notation.said_of_names import (
    INDEPENDENT_FAMILY,
    MASSES,
    MAYBE_SYMMETRIC,
    SUPERSCRIPTS,
    UNCLEAR,
    Declarations,
)
from symbound.readers.tex.tokens import MAX_TOKENS, scan, spelling
from symbound.support.errors import InputError, Place
from symbound.syntax.parsing import tree

# These words are facts, which a proof may not take from the prose.
_CLAIMS = {"fixed", "integer", MASSES}
_OF_A_FUNCTION = r"jensen|convexity|concavity|smoothness|lipschitzness|monoton\w+|\w+creasing"
_OF_A_FUNCTION += r"|that §\d+ is con(vex|cave)"
_AMONG_THE_STEPS = "it may need a condition that is written among the steps"
# A reason in words, such as "(by the lemma)", bears on its own row only.
_OF_ONE_ROW = re.compile(r" ?\\(text\w*|mbox) ?\{ ?(\(|by\b)[^=<>]*", re.IGNORECASE)
_ORNAMENT = re.compile(r"\\text\$?(\*|\\((black)?square|Box|qed\w*|star|ast|dagger))+\$?")
_CONDITIONAL = re.compile(
    r"\b(if|for|when|whenever|where|provided|assum(e|ing)|given|unless|with|on|almost|w\.p)\b"
    r"|\\([lg]eq?|in|ne|neq)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class MarkedStep:
    """`doubt` says why no counterexample may count. One is sought for `special`.

    That also has the conditions of remarks, and what only the prose says of a name.
    """

    step: DocumentStep
    special: DocumentStep
    doubt: str
    has_earlier_rows: bool
    in_prose: Sequence[Premise]  # the facts that are in force, but in no marker
    marked_words: Declarations  # what its markers alone say

    def heeding(self, after: Afterword) -> "MarkedStep":
        """With what the prose after it says of its names, but with none of its facts."""
        words = replace(after, reasons=[], cited=[])
        return replace(
            self,
            step=words.amended(self.step, 0),
            special=words.amended(self.special, 0),
            in_prose=(*after.reasons, *self.in_prose),
        )

    def refuse_hidden_indices(self) -> None:
        """Raise InputError if the prose makes a name vary with what the step sums over."""
        if not isinstance(claim := self.step.claim, InputError):
            with_dependence(claim, [fact.expr for fact in self.in_prose], self.step.declared)

    def readable_as(self) -> set[str]:
        """The kinds of thing that the step's names are."""
        claim, declared = self.step.claim, self.step.declared
        if isinstance(claim, InputError):
            return set()
        kinds = Kinds([claim, *(fact.expr for fact in self.step.facts)], declared)
        names = free_names(kinds.settled(claim))
        found = {
            kind
            for kind in ("matrix", "vector", "complex")
            for name in names
            if declared.says(name, kind)
        }
        return found | {"iterate" for name in names if name.endswith("_up")}


def read_alone(claim: str, given: Sequence[str], ints: Collection[str]) -> StepReading:
    """Read a claim for `prove`, which may refute it. So nothing in it may be unknown or guessed."""
    declared, facts, place = Declarations(is_strict=True), list[Premise](), Place("<claim>", 1, 1)
    for name in ints:
        declared = declared.with_word(name, "integer")
    unclear = InputError("this is not read", place)
    for text in given:
        reader = read_marker(Marker(text, place), Macros(), declared)
        if reader.failures or not reader.is_understood or "%" in text:
            raise unclear
        declared = reader.declared
        facts += [fact for stated in reader.facts for fact in stated]
    expr = read_wide(
        cleaned(list(islice(scan(claim, place.file), MAX_TOKENS))), place, is_exact=True
    )
    refuse_other_meanings(expr, [fact.expr for fact in facts], declared, claim)
    facts = [
        fact for fact in facts if not (fact.source and fact.variables) or relevant([fact], expr)
    ]
    reading = StepReading(expr, facts, declared)
    translator = reading.translator
    if reading.left_out or translator.unknowns or not translator.is_special or "%" in claim:
        raise unclear
    is_wide = any(
        marks.word_of(e)[:1] == "\\" or isinstance(e, tree.Expectation)
        for e in marks.within(translator.kinds.settled(expr))
    )
    if not (is_wide or any(sort.args for sort in translator.sorts.values())):
        raise unclear  # it is about numbers, and was refused for a reason
    return reading


def _said_to_be_symmetric(facts: Sequence[Premise]) -> set[str]:
    """The names of `A = A^T` and of `A \\succeq 0`."""
    found = set()
    for expr in (fact.expr for fact in facts):
        sides = marks.parts(expr)
        is_own = any(marks.mark(marks.TRANSPOSE, each) in sides for each in sides)
        found |= free_names(expr) if is_own or marks.word_of(expr) == marks.SEMIDEFINITE else set()
    return found


def _is_used_elsewhere(fact: Premise, step: DocumentStep) -> bool:
    """Whether it is like `g(x) = 2x`, which may be meant as a definition, and `g(y)` is used."""
    if fact.variables or isinstance(step.claim, InputError) or not is_function(fact.expr):
        return False
    subject = marks.parts(fact.expr)[0]
    uses = (e for e in marks.within(step.claim) if isinstance(e, tree.Apply))
    return any(marks.head_of(e) == marks.head_of(subject) and e != subject for e in uses)


def _rests_on_the_prose(step: DocumentStep, in_prose: Sequence[Premise]) -> bool:
    """Whether a limit or a mean under a condition has a name that only the prose defines."""
    if isinstance(step.claim, InputError):
        return False
    defined = {marks.head_of(name) for fact in in_prose if (name := defined_name(fact.expr))}
    defined -= {marks.head_of(name) for fact in step.facts if (name := defined_name(fact.expr))}
    return any(
        not defined.isdisjoint(free_names(e))
        for e in marks.within(step.claim)
        if single_draw(e)
        or is_given_variables(e, step.declared)
        or (isinstance(e, tree.Binder) and e.kind == marks.LIMIT)
    )


def _undescribed(step: DocumentStep) -> str:
    """A function of the step that none of its facts speaks of."""
    if isinstance(step.claim, InputError):
        return ""
    claim = Kinds([step.claim], step.declared).settled(step.claim)
    applied = {marks.head_of(e) for e in marks.within(claim) if isinstance(e, tree.Apply)}
    spoken = {name.removeprefix("grad_") for fact in step.facts for name in fact.names}
    return min({name.removeprefix("grad_") for name in applied} - spoken - {""}, default="")


def marked_steps(display: MarkedDisplay, narrative: Narrative) -> list[MarkedStep]:
    """Raises InputError if a marker cannot be read."""
    from_prose = narrative.context.declared
    words = {  # "a constant guess" casts no doubt on a customary constant
        name: frozenset(w for w in said - _CLAIMS if not w.startswith(INDEPENDENT_FAMILY))
        - ({UNCLEAR} if "fixed" in said else set())
        for name, said in from_prose.words.items()
    }
    words |= narrative.context.for_document.words
    declared = Declarations(words, from_prose.dimensions, is_strict=True)
    facts, doubt, marked_words = list[Premise](), "", Declarations()
    declared, refusal = declared.with_word(SUPERSCRIPTS, "power"), None
    for marker in (marker for marker in display.markers if marker.assumptions.strip()):
        if not re.search(r"[\\$^|{]", marker.assumptions):
            with suppress(InputError):  # it may be in the syntax of a `.sb` file
                stated = scalar_assumption(marker, display).expr
                if not any(
                    isinstance(e, tree.Index) or "_" in getattr(e, "name", "")
                    for e in tree.walk(stated)
                ):
                    facts += [
                        Premise(each, marker.place) for each in tree.operands_of("and", stated)
                    ]
                    continue
        reader = read_marker(marker, display.macros, declared)
        for failure in reader.failures:
            raise failure
        if not (reader.understood or any(reader.facts) or reader.drawn):
            raise InputError("this states no assumption", marker.place)
        declared = reader.declared
        marked_words = read_marker(marker, display.macros, marked_words).declared
        facts += [fact for stated_facts in reader.facts for fact in stated_facts]
        if not reader.may_be_assumed:
            refusal = InputError("its marker has words that are not understood", marker.place)
        if not reader.is_understood:
            doubt = "it may need an assumption whose words are not understood"
    written, remarks = split_display(
        display.macros.expand(display.tokens, tolerant=True), display.kind, is_exact=True
    )
    conditions, excused = remark_facts(remarks, declared), set[int]()
    for remark in remarks:
        text = "".join(" " * bool(token.gap) + token.text for token in remark)
        has_formula = not re.fullmatch(r"\(?\\[a-z]+[^$\\=<>]*", spelling(remark))
        is_read = re.search(r"\b(since|by|as|because)\b", text) and remark_facts([remark], declared)
        if is_read or _ORNAMENT.fullmatch(spelling(remark)):
            continue
        if not (has_formula or CONDITION.search(text)):
            continue
        if _OF_ONE_ROW.fullmatch(text) and not _CONDITIONAL.search(text):
            excused.add(remark[0].place.line)
        else:
            doubt = _AMONG_THE_STEPS
    found, earlier, with_prose = [], list[Premise](), declared
    for name, said in from_prose.words.items():
        for word in said & _CLAIMS:
            with_prose = with_prose.with_word(name, word)
    in_prose = narrative.context.scopes.in_force([*narrative.lead.passing, *narrative.lead.carried])
    reasons = [narrative.lead.sentence, *in_sentences(remarks)]
    transposed = _said_to_be_symmetric([*facts, *in_prose])
    for step in written:
        try:
            claim: tree.Expr | InputError = refusal or claim_of(step, is_exact=True)
            for side in (step.left, step.right) if not refusal else ():
                read_wide(side, step.relation.place, is_exact=True)
        except InputError as error:
            claim = error
        is_definition = step.relation.text in (DEFINES, "=:")
        read = DocumentStep(step, claim, declared, (*earlier, *facts), is_definition)
        premise = "it stands before an arrow, and may be only supposed" if step.is_premise else ""
        names = set() if isinstance(claim, InputError) else free_names(claim)
        if not excused.isdisjoint(token.place.line for token in (step.relation, *step.right)):
            premise = _AMONG_THE_STEPS
        if any(_is_used_elsewhere(fact, read) for fact in facts):
            premise = "it may need an equation of its marker at other points: add `for all`"
        if _rests_on_the_prose(read, in_prose):
            premise = "it may need what the prose says that a name depends on"
        if any(each.has(_OF_A_FUNCTION) for each in reasons) and (name := _undescribed(read)):
            premise = f"it may need what the prose says of `{name}`: put that in its marker"
        symmetric = [
            Premise(
                marks.mark(marks.PROPERTY, tree.Name(name), label="symmetric"), step.relation.place
            )
            for name in sorted(names)
            if from_prose.says(name, MAYBE_SYMMETRIC) or name in transposed
        ]
        special = replace(read, facts=(*read.facts, *conditions, *symmetric), declared=with_prose)
        found.append(
            MarkedStep(read, special, doubt or premise, bool(earlier), in_prose, marked_words)
        )
        if isinstance(claim, InputError):
            doubt = doubt or (
                "it may need a row that was not read" if is_definition or step.is_premise else ""
            )
        elif is_definition or step.is_premise:
            earlier.append(Premise(claim, step.relation.place, is_definition=is_definition))
    return found
