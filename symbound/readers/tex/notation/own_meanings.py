"""Where the text gives usual notation a meaning of its own, so that the usual laws fail."""

import re
from collections.abc import Iterator, Sequence

from symbound.readers.tex.notation import marks
from symbound.readers.tex.notation.marks import head_of, parts, within
from symbound.readers.tex.notation.randomness import equations
from symbound.readers.tex.notation.said_of_names import (
    BITS,
    INVERSES,
    LAYERS,
    LOGARITHMS,
    MAYBE_OUTSIDE,
    NO_MEASURE,
    NO_WEIGHT,
    ROOTS,
    Declarations,
)
from symbound.support.errors import InputError, Place
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr

# Each notation, how it is spelt, and the words beside it that redefine it for the whole document.
_REDEFINED = [
    (
        ROOTS,
        r"\^-?(1/2|\\frac12)",
        r"cholesky|triangular|(an?|any|some) (matrix|factor) (with|such)",
    ),
    (INVERSES, r"\^-1", r"pseudo|generali[sz]ed inverse|penrose|(left|right)[ -]inverse"),
]
# These are said of each name in their sentence.
_UNUSUAL = {
    NO_WEIGHT: r"indefinite|non-?convex|gauge|minkowski functional|convex bod(y|ies)",
    NO_MEASURE: r"(signed|complex)[ -](\w+ )?measures?|polynomials?|bounded variation",
}
_BASE_TWO = re.compile(r"\b(?:all log\w*|log(?:arithm)?s)\b[a-z§\d ]{0,40}\bbase[ -](2|two|§)")
_LAYERED = re.compile(r"([A-Za-z]|\\[A-Za-z]+)\^(?:\d|[ijklL]|\\ell)")


def with_own_meanings(
    declared: Declarations, words: str, spellings: Sequence[str], subjects: Sequence[Expr]
) -> Declarations:
    """Take in a sentence: its words in lower case, and its formulas as spelt and as read."""
    written = " ".join(spellings)
    for notation, spelt, beside in _REDEFINED:
        if re.search(spelt, written) and re.search(beside, words):
            declared = declared.redefining(notation)
    if (base := _BASE_TWO.search(words)) and (base[1] != "§" or "2" in spellings):
        declared = declared.redefining(BITS)
    if re.search(r"\blayers?\b|superscript", words):
        for formula in spellings:
            plain = re.sub(r"\\(mathbf|boldsymbol|bm)", "", formula)
            for letter in _LAYERED.findall(plain) if _LAYERED.match(plain) else ():
                declared = declared.redefining(LAYERS + letter.lstrip("\\"))
    for word, pattern in _UNUSUAL.items():
        for name in marks.free_names(*subjects) if re.search(pattern, words) else ():
            declared = declared.with_word(name, word)
    return declared


def with_base_of_logarithms(declared: Declarations, spelt: str, place: Place) -> Declarations:
    """Once read, `\\log` and `\\ln` are alike, so a step's own decide for its facts too."""
    if not (declared.redefines(BITS) and re.search(r"\\log(?!_)", spelt)):
        return declared
    if r"\ln" in spelt:
        raise InputError("`\\log` has base 2 here, and is not read beside `\\ln`", place)
    return declared.redefining(LOGARITHMS)


def heeding_facts(claim: Expr, facts: Sequence[Expr], declared: Declarations) -> Declarations:
    """Take in the facts that speak against a presumption, though no proof may use them."""
    for subject, value in equations(facts):
        if any(sign == "-" for sign, _ in marks.signed_terms(value)):
            declared = declared.with_word(head_of(subject), NO_MEASURE)
    for expr in within(claim):
        match expr:
            case tree.Binder(marks.LIMIT, (tree.Binding(names),)):  # after `np = 1`, `p` varies
                stated = (f for f in facts if isinstance(f, tree.Chain) and "=" in f.relations)
                tied = [each for each in map(marks.free_names, stated) if names[0] in each]
                for name in marks.free_names(expr) & set().union(*tied):
                    declared = declared.varying(name, names)
            case tree.Filter(
                _, tree.Binary("..", low, high), tree.Chain((_, tree.Name(name) as index), ("!=",))
            ):
                bounds = {pair for fact in facts for pair in _ordered(fact) if index in pair}
                if bounds - {(low, index), (index, high)}:
                    declared = declared.with_word(name, MAYBE_OUTSIDE)
    return declared


def _ordered(fact: Expr) -> Iterator[tuple[Expr, Expr]]:
    """The pairs that a fact puts in order, the smaller first. An equation gives both orders."""
    match fact:
        case tree.Chain(operands, relations):
            for left, relation, right in zip(operands, relations, operands[1:], strict=False):
                yield from [(left, right)] * (relation[0] in "<=")
                yield from [(right, left)] * (relation[0] in ">=")
        case tree.Binary("in", member, tree.Binary("..", low, high)):
            yield from ((low, member), (member, high))
        case tree.Binary("and"):
            yield from (pair for each in parts(fact) for pair in _ordered(each))
