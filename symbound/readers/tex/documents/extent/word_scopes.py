"""How long the words that describe a name last. Some are hypotheses, and end with their theorem."""

from collections.abc import Collection
from dataclasses import replace

from symbound.readers.tex.documents.prose.adjectives import CONVENTIONAL
from symbound.readers.tex.documents.prose.assertions.dependence import without_independence
from symbound.readers.tex.notation.said_of_names import CAPITALS, INDEPENDENT_FAMILY, Declarations

_SUPPOSED = frozenset({"fixed", "integer", CONVENTIONAL})
_OUTLAST_SECTIONS = frozenset({"matrix", "random", "iterate", "function"})


def independent_names(declared: Declarations) -> set[str]:
    return {name for name in declared.words if declared.says(name, "independent")}


def after_section(declared: Declarations, command: str) -> Declarations:
    if command == r"\subsection":
        return declared
    lasting: Collection[str] = _OUTLAST_SECTIONS if command != r"\chapter" else ()
    kept = {name: words.intersection(lasting) for name, words in declared.words.items()}
    kept |= {name: kept[name] - {"random"} for name in kept.keys() & set("ijk")}
    kept[CAPITALS] = declared.words.get(CAPITALS, frozenset())
    if lasting and declared.says("norm", CONVENTIONAL):
        kept["norm"] = declared.words["norm"]
    return Declarations(kept)


def after_result(declared: Declarations, outside: Declarations) -> Declarations:
    """What is left at the end of a statement or a proof. `outside` was said before it began."""
    words = {
        name: said - (_SUPPOSED - outside.words.get(name, frozenset()))
        for name, said in declared.words.items()
    }
    return without_independence(replace(declared, words=words), independent_names(declared))


def under_hypotheses(declared: Declarations, stated: Declarations) -> Declarations:
    """The words in force in the proof of a theorem, whose statement left those in `stated`."""
    for name, said in stated.words.items():
        for word in said & {"independent", INDEPENDENT_FAMILY, "general", *_SUPPOSED}:
            declared = declared.with_word(name, word)
    return replace(declared, independent=stated.independent)
