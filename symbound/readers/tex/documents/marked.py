"""The steps of a marked display in the wider notation, with facts from its markers only."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from symbound.readers.tex.chains import CONDITION, scalar_assumption
from symbound.readers.tex.displays import MarkedDisplay
from symbound.readers.tex.documents.narrative import DocumentStep, claim_of, read_marker, remark_facts
from symbound.readers.tex.documents.rows import DEFINES, split_display
from symbound.readers.tex.documents.sentences import Premise, SentenceReader
from symbound.readers.tex.notation.kinds import Declared, Kinds
from symbound.readers.tex.notation.marks import free_names
from symbound.readers.tex.tokens import spelling
from symbound.support.errors import InputError
from symbound.syntax.parsing import tree

# A counterexample must meet every assumption, so a marker may have only these words in it.
_UNDERSTOOD = re.compile(
    r"(\W|§\d+|\b(is|are|an?|and|for|all|every|each|any|independent|random|variables?|fixed|constants?|deterministic"
    r"|vectors?|matri(x|ces)|integers?|finite|sets?|functions?|convex|concave|strongly|smooth|lipschitz|positive)\b)*"
)


@dataclass(frozen=True)
class MarkedStep:
    """`doubt` says why no counterexample may count. One must also meet the `conditions` in remarks."""

    step: DocumentStep
    conditions: Sequence[Premise]
    doubt: str
    has_earlier_rows: bool

    def readable_as(self) -> set[str]:
        """The kinds of thing that the step's names are."""
        claim, declared = self.step.claim, self.step.declared
        if isinstance(claim, InputError):
            return set()
        kinds = Kinds([claim, *(fact.expr for fact in self.step.facts)], declared)
        names = free_names(kinds.settled(claim))
        found = {kind for kind in ("matrix", "vector") for name in names if declared.says(name, kind)}
        return found | {"iterate" for name in names if name.endswith("_up")}


def marked_steps(display: MarkedDisplay, from_prose: Declared) -> list[MarkedStep]:
    """Raises InputError if a marker cannot be read."""
    declared, facts, doubt = replace(from_prose, independent=()), list[Premise](), ""
    for marker in (marker for marker in display.markers if marker.assumptions.strip()):
        if not re.search(r"[\\$^|{]", marker.assumptions):
            with suppress(InputError):  # it may be in the syntax of a `.sb` file
                stated = scalar_assumption(marker, display).expr
                if not any(isinstance(e, tree.Index) or "_" in getattr(e, "name", "") for e in tree.walk(stated)):
                    facts += [Premise(each, marker.place) for each in tree.operands_of("and", stated)]
                    continue
        reader: SentenceReader = read_marker(marker, display.macros, declared)
        for failure in reader.failures:
            raise failure
        if not (reader.understood or any(reader.facts)):
            raise InputError("this states no assumption", marker.place)
        declared = reader.declared
        facts += [fact for stated_facts in reader.facts for fact in stated_facts]
        if not _UNDERSTOOD.fullmatch(reader.words) or reader.has_distribution:
            doubt = "it may need an assumption whose words are not understood"
    written, remarks = split_display(display.macros.expand(display.tokens, tolerant=True), display.kind)
    conditions = remark_facts(remarks, declared)
    for remark in remarks:
        text = "".join(" " * bool(token.gap) + token.text for token in remark)
        has_formula = not re.fullmatch(r"\(?\\[a-z]+[^$\\=<>]*", spelling(remark))
        if (has_formula or CONDITION.search(text)) and not (re.search(r"\b(since|by|as|because)\b", text) and remark_facts([remark], declared)):
            doubt = "it may need a condition that is written among the steps"
    found, earlier = [], list[Premise]()
    for step in written:
        try:
            claim: tree.Expr | InputError = claim_of(step)
        except InputError as error:
            claim = error
        is_definition = step.relation.text in (DEFINES, "=:")
        read = DocumentStep(step, claim, declared, (*earlier, *facts), is_definition)
        premise = "it stands before an arrow, and may be only supposed" if step.is_premise else ""
        found.append(MarkedStep(read, conditions, doubt or premise, bool(earlier)))
        if isinstance(claim, InputError):
            doubt = doubt or ("it may need a row that was not read" if is_definition or step.is_premise else "")
        elif is_definition or step.is_premise:
            earlier.append(Premise(claim, step.relation.place, is_definition=is_definition))
    return found
