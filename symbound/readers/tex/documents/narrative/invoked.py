"""A property that is given as a reason, as in "by smoothness", without its function."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from symbound.readers.tex.documents.prose.adjectives import (
    LIPSCHITZ,
    METRIC,
    PROPERTIES,
    SMOOTH,
    STRONGLY_CONVEX,
)
from symbound.readers.tex.documents.prose.running_text import GOAL, Sentence
from symbound.readers.tex.documents.stated_facts import Premise
from symbound.readers.tex.documents.step_claims import DocumentStep
from symbound.readers.tex.documents.word_meanings import filled_in, with_other_arguments
from symbound.readers.tex.notation.marks import head_of, parts, within
from symbound.readers.tex.notation.randomness import equations
from symbound.readers.tex.notation.said_of_names import (
    DATA,
    INDEPENDENT_FAMILY,
    NOT_CONVEX,
    UNCLEAR,
    UNCUSTOMARY,
)
from symbound.support.errors import InputError
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr

# For each word: its noun, its meaning, and the usual names of its constant.
_PROPERTIES = {
    "convex": ("convexity", "convex", ""),
    "strongly convex": ("strong[ -]convexity", STRONGLY_CONVEX, "mu alpha m lambda sigma"),
    "smooth": ("smoothness", SMOOTH, "L beta"),
    "lipschitz": ("lipschitz(?:ness| continuity| property)", LIPSCHITZ, "G L rho"),
}
_BY = r"(?:^\W*|(?<!without )\b(?:by|from|using|uses?|used|and|definition of|due to) (?:the )?)"
_BY += r"(?:§\d+-)?"
_OF_A_FAMILY = (
    r"(?! between\b| of(?! the (\w+ )?(variables|samples|examples|draws|§\d+)(?!\d| and §)))"
)
_BY_TRIANGLES = re.compile(rf"{_BY}triangle inequality\b", re.IGNORECASE)
_BY_INDEPENDENCE = re.compile(rf"{_BY}independence\b{_OF_A_FAMILY}", re.IGNORECASE)
_FOR_THE_REASON = "is taken, for the reason given, to be"
_FUNCTIONS = re.compile(r"[fFghLR]|ell|[Pp]hi|psi")


def invoked_properties(sentences: Iterable[Sentence], *, is_bare: bool = False) -> list[str]:
    """With `is_bare`, only those that are not said to be of anything."""
    owner = "" if is_bare else "[^§]"
    reasons = [each.words for each in sentences if not each.has(GOAL)]
    # Jensen's inequality goes either way, so it only recalls what was said of the function.
    is_recalled = not is_bare and any(re.search(f"{_BY}jensen", s, re.IGNORECASE) for s in reasons)
    return ["convex", "concave"] * is_recalled + [
        word
        for word, (noun, _, _) in _PROPERTIES.items()
        if any(re.search(rf"{_BY}{noun}\b(?! of {owner})", s, re.IGNORECASE) for s in reasons)
    ]


def with_reasons(step: DocumentStep, sentences: Sequence[Sentence]) -> DocumentStep:
    """The step, with each such property for its one function, if that has not been given it."""
    if isinstance(claim := step.claim, InputError):
        return step
    if any(_BY_INDEPENDENCE.search(each.words) and not each.has(GOAL) for each in sentences):
        step = replace(step, declared=step.declared.with_word(DATA, INDEPENDENT_FAMILY))
    meanings = list[Premise]()
    if any(_BY_TRIANGLES.search(each.words) and not each.has(GOAL) for each in sentences):
        meanings += _of_a_metric(claim, step)
    words = invoked_properties(sentences, is_bare=True)
    if words and (found := _only_function(claim)):
        function, others = found
        for word in words:
            meanings += (
                with_other_arguments(f, head_of(function), (), others)
                for f in _meanings(word, function, claim, step)
            )
    return replace(step, distant=(*step.distant, *meanings)) if meanings else step


def _of_a_metric(claim: Expr, step: DocumentStep) -> Iterator[Premise]:
    """A bare `d(x, y)` that the text does not describe is one, if that is the reason."""
    calls = {e.function for e in within(claim) if isinstance(e, tree.Apply) and e.arguments[1:]}
    valued = {head_of(e) for e, _ in equations([f.expr for f in (*step.facts, *step.distant)])}
    usual = {tree.Name(name) for name in ("d", "rho") if not _is_described(name, step)}
    for function in calls & usual:
        source = f"{head_of(function)} {_FOR_THE_REASON} a metric"
        for template in PROPERTIES[METRIC] if head_of(function) not in valued else ():
            yield filled_in(template, {"f": function}, claim.place, source)


def _is_described(name: str, step: DocumentStep) -> bool:
    return any(step.declared.says(name, word) for word in (UNCLEAR, UNCUSTOMARY))


def _only_function(claim: Expr) -> tuple[Expr, tuple[Expr, ...]] | None:
    """That whose gradient it has, or else the only one that it applies; with the arguments that it
    has after the first, which must be the same throughout."""
    calls = {(e.function, e.arguments[1:]) for e in within(claim) if isinstance(e, tree.Apply)}
    names = {head_of(function) for function, _ in calls}
    found = [each for each in calls if _FUNCTIONS.fullmatch(head_of(each[0]))]
    found = [each for each in found if f"grad_{head_of(each[0])}" in names] or found
    return found[0] if len(found) == 1 else None


def _meanings(word: str, function: Expr, claim: Expr, step: DocumentStep) -> Iterator[Premise]:
    name, (_, pattern, letters) = head_of(function), _PROPERTIES[word]
    facts = (*step.facts, *step.distant)
    said = [f.source for f in facts if " is " in f.source and " is taken" not in f.source]
    # The reason may be about another function, such as one that this is made of.
    is_built = any(head_of(e) == name for e, _ in equations([f.expr for f in facts]))
    if is_built or any(each.endswith(word) for each in said):
        return
    if "convex" in word and step.declared.says(name, NOT_CONVEX):
        return
    operands = (e for part in within(claim) if not head_of(part) for e in parts(part))
    constants = {e for e in operands if head_of(e) in letters.split() and not parts(e)}
    is_taken = any(f" {head_of(e)}-" in each for e in constants for each in said)
    if len(constants) != bool(letters) or is_taken:
        return
    values = {"f": function} | dict(zip("L", constants, strict=False))
    spelt = "".join(f"{head_of(each)}-" for each in constants) + word
    source = f"{name} {_FOR_THE_REASON} {spelt}"
    for template in PROPERTIES[pattern]:
        if not (r"\|\nabla" in template and step.declared.says("norm", "general")):
            yield filled_in(template, values, claim.place, source)
