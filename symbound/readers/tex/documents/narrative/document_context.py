"""What is in force at one point of a document, and how sections and environments change it."""

import re
from collections.abc import Sequence
from dataclasses import replace

from symbound.readers.tex.documents.defining import defined_name
from symbound.readers.tex.documents.extent import word_scopes
from symbound.readers.tex.documents.extent.scopes import FactScopes
from symbound.readers.tex.documents.extent.suppositions import Suppositions
from symbound.readers.tex.documents.extent.word_scopes import independent_names
from symbound.readers.tex.documents.prose.assertions.dependence import without_independence
from symbound.readers.tex.documents.prose.assertions.sentence_reading import read_sentence
from symbound.readers.tex.documents.prose.running_text import in_words
from symbound.readers.tex.documents.stated_facts import Premise
from symbound.readers.tex.macros import Macros
from symbound.readers.tex.notation import marks
from symbound.readers.tex.notation.marks import Use
from symbound.readers.tex.notation.said_of_names import Declarations, varying_key
from symbound.readers.tex.tokens import scan
from symbound.syntax.parsing import tree

_THEOREM = re.compile(
    r"(the?o?r?e?m|lem|prop|cor|claim|fact|exercise|problem|restatable)", re.IGNORECASE
)


class DocumentContext:
    def __init__(self) -> None:
        self.scopes = FactScopes()
        self.suppositions = Suppositions(self.scopes)
        self.declared = Declarations()
        self.for_document = Declarations()  # what `% symbound: declare` has said, which never ends
        self.used: set[Use] = set()  # the names that this section has defined or displayed
        self.in_definition = False
        self.step_count = 0
        self._outside = Declarations()  # what was said before the present theorem or proof
        self._briefly_independent: set[str] = set()

    @property
    def in_statement(self) -> bool:
        return self.scopes.statement is not None

    @property
    def _in_result(self) -> bool:
        return self.in_statement or self.scopes.in_proof

    def declare(self, name: str, word: str) -> None:
        self.declared = self.declared.with_word(name, word)

    def adopt(self, declared: Declarations) -> None:
        """Put these words in force, but for the names that are declared for the whole document."""
        self.declared = replace(declared, words={**declared.words, **self.for_document.words})

    def keep_dependence(self, facts: Sequence[Premise]) -> None:
        """An equation that is not kept still shows what its name varies with."""
        for fact in facts:
            subject = defined_name(fact.expr)
            if isinstance(subject, tree.Name | tree.Index) and fact not in self.scopes.in_force([]):
                hidden = fact.names - marks.free_names(subject)
                self.declared = self.declared.varying(varying_key(subject), hidden)

    def make_independence_brief(self, before: Declarations) -> None:
        """What was called independent since `before` is so only until `end_brief_independence`."""
        names = independent_names(self.declared) - independent_names(before)
        groups = set(self.declared.independent) - set(before.independent)
        self._briefly_independent = names.union(*groups)

    def end_brief_independence(self) -> None:
        self.declared = without_independence(self.declared, self._briefly_independent)
        self._briefly_independent = set()

    def enter(self, word: str, name: str, macros: Macros) -> None:
        """Note the start or the end of an environment, a section, a label or a declaration."""
        self.suppositions.enter(word, name)
        if word == "declare":
            sentence = in_words(macros.expand(list(scan(name, "")), tolerant=True))
            self.for_document = read_sentence(sentence, self.for_document).declared
            self.adopt(self.declared)
        elif word == "label":
            self.scopes.name_result(name)
        elif word == "section":
            self._start_section(name)
        elif word in ("begin", "end"):
            self._pass_environment(name, is_start=word == "begin")

    def _start_section(self, command: str) -> None:
        self.scopes.start_section(command)
        if command != r"\subsection":
            self.used = set()
        self.adopt(word_scopes.after_section(self.declared, command))
        self._outside = self.declared

    def _pass_environment(self, name: str, *, is_start: bool) -> None:
        if name.lower().startswith("def"):
            self.in_definition = is_start
        elif is_start and name == "proof":
            self.enter_proof(None, is_environment=True)
        elif _THEOREM.match(name) or name == "proof":
            was_outside = not self._in_result
            ends_one = (
                self.scopes.open_statement() if is_start else self.scopes.close(self.declared)
            )
            if ends_one:
                self._leave_result()
            elif was_outside:
                self._outside = self.declared

    def enter_proof(self, label: str | None, *, is_environment: bool = False) -> None:
        """Bring back the hypotheses of the theorem with this label, or else of the latest one."""
        if not self._in_result:
            self._outside = self.declared
        if label is not None:
            self._leave_result()
        if result := self.scopes.open_proof(label, is_environment=is_environment):
            self.declared = word_scopes.under_hypotheses(self.declared, result.declared)

    def _leave_result(self) -> None:
        self.adopt(word_scopes.after_result(self.declared, self._outside))
