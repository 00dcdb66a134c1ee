"""Taking the prose and the displays of a document in turn."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from symbound.readers.tex.displays import MarkedDisplay, displays_among
from symbound.readers.tex.documents.display_facts import DisplayFacts
from symbound.readers.tex.documents.extent.scopes import FactScopes
from symbound.readers.tex.documents.narrative.afterwords import Afterword
from symbound.readers.tex.documents.narrative.display_reading import DisplayReader
from symbound.readers.tex.documents.narrative.document_context import DocumentContext
from symbound.readers.tex.documents.narrative.leads import Lead
from symbound.readers.tex.documents.narrative.prose_reading import ProseReader
from symbound.readers.tex.documents.rows import WrittenStep
from symbound.readers.tex.documents.stated_facts import Premise
from symbound.readers.tex.documents.step_claims import DocumentStep
from symbound.readers.tex.macros import Macros
from symbound.readers.tex.tokens import TexToken
from symbound.support.errors import InputError


class Narrative:
    """What has been said so far. Give it the prose and the displays in order."""

    def __init__(self) -> None:
        self.context, self.lead = DocumentContext(), Lead()
        self._unfinished: DisplayFacts | None = None  # the last display, until its sentence ends

    def read_prose(self, tokens: Sequence[TexToken], macros: Macros) -> Afterword:
        """Take in the prose, and give what it adds to the display before it."""
        reader = ProseReader(self.context, self._unfinished)
        reader.read(tokens, macros, self.lead)
        self.lead, self._unfinished = reader.lead, None
        return reader.afterword

    def read_display(self, display: MarkedDisplay) -> list[DocumentStep]:
        tokens = display.macros.expand(display.tokens, tolerant=True)
        try:
            reader = DisplayReader(self.context, self.lead, tokens, display.kind)
        except InputError as error:
            whole = WrittenStep((), TexToken("=", display.place), (), True)
            self.context.step_count += 1
            return [DocumentStep(whole, error, self.context.declared)]
        self._unfinished = reader.read(display.markers, display.macros)
        return reader.steps


def document_steps(
    tokens: list[TexToken], on_error: Callable[[InputError], None]
) -> list[DocumentStep]:
    """Every step of a document, in order."""
    narrative, steps = Narrative(), list[DocumentStep]()
    latest = 0  # the number of the last display's first step
    explained = range(0)  # the steps whose "where" ran into the last display
    for display in displays_among(tokens, on_error):
        afterword = narrative.read_prose(display.prose, display.macros)
        steps[latest:] = [afterword.amended(steps[k], latest, k) for k in range(latest, len(steps))]
        if afterword.withdraws and steps[latest:]:
            steps[-1] = replace(steps[-1], is_asserted=False)
        for k in explained:  # only now is it known under which conditions the names were given
            steps[k] = _with_distant(steps[k], afterword.definitions)
        explained = range(latest, len(steps)) if narrative.lead.is_where else range(0)
        latest = len(steps)
        steps += narrative.read_display(display) if display.kind else []
    _offer_proofs(steps, narrative.context.scopes)
    return steps


def _offer_proofs(steps: list[DocumentStep], scopes: FactScopes) -> None:
    """Give the steps that a theorem claims the last lines of its proof."""
    for result in scopes.results:
        for k in set(result.steps):
            if not isinstance(claim := steps[k].claim, InputError):
                steps[k] = _with_distant(steps[k], scopes.shown_for(result, claim))


def _with_distant(step: DocumentStep, facts: Sequence[Premise]) -> DocumentStep:
    return replace(step, distant=(*facts, *step.distant))
