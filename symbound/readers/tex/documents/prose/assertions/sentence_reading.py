"""Reading one sentence: first its formulas, then what its words say of them."""

from symbound.readers.tex.documents.prose.assertions.dependence import note_dependence
from symbound.readers.tex.documents.prose.assertions.descriptions import note_descriptions
from symbound.readers.tex.documents.prose.assertions.inline_formulas import (
    extend_to_lists,
    read_formulas,
)
from symbound.readers.tex.documents.prose.assertions.minimisers import note_minimisers
from symbound.readers.tex.documents.prose.assertions.norm_words import note_norm
from symbound.readers.tex.documents.prose.assertions.quantifier_words import (
    apply_quantifiers,
    note_introductions,
)
from symbound.readers.tex.documents.prose.assertions.sentence_content import SentenceContent
from symbound.readers.tex.documents.prose.assertions.standard_objects import note_standard_objects
from symbound.readers.tex.documents.prose.running_text import Sentence
from symbound.readers.tex.notation.own_meanings import with_own_meanings
from symbound.readers.tex.notation.said_of_names import Declarations
from symbound.readers.tex.tokens import spelling


def read_sentence(
    sentence: Sentence, declared: Declarations, *, is_exact: bool = False
) -> SentenceContent:
    """The order matters: what "smooth" means, for one, depends on the norm."""
    words = " ".join(sentence.words.lower().split()).rstrip(".: ").replace(";", " ;") + " "
    content = SentenceContent(words, sentence.formulas, declared, is_exact)
    read_formulas(content)
    apply_quantifiers(content)
    note_introductions(content)
    note_norm(content)
    note_descriptions(content)
    extend_to_lists(content)
    note_dependence(content)
    spellings = [spelling(formula) for formula in content.formulas]
    content.declared = with_own_meanings(content.declared, words, spellings, content.all_subjects)
    note_minimisers(content)
    note_standard_objects(content)
    return content
