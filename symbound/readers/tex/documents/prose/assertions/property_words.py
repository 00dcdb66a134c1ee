"""The facts that words such as "convex" and "L-smooth" stand for."""

import re
from contextlib import suppress
from dataclasses import replace

from symbound.readers.tex.documents.prose.adjectives import (
    DECREASING,
    INCREASING,
    LIPSCHITZ,
    PROPERTIES,
    SMOOTH,
    STEP_SIZE,
    SUBGAUSSIAN,
    property_among,
)
from symbound.readers.tex.documents.prose.assertions.inline_formulas import note_range
from symbound.readers.tex.documents.prose.assertions.norm_words import suits_the_norm
from symbound.readers.tex.documents.prose.assertions.sentence_content import (
    SentenceContent,
)
from symbound.readers.tex.documents.prose.placeholders import numbers_in
from symbound.readers.tex.documents.rows import cleaned
from symbound.readers.tex.documents.stated_facts import Premise, for_all, read_wide
from symbound.readers.tex.documents.word_meanings import filled_in, with_other_arguments
from symbound.readers.tex.notation import marks
from symbound.readers.tex.notation.marks import head_of, parts
from symbound.readers.tex.notation.reading.wide import Tokens
from symbound.readers.tex.tokens import spelling
from symbound.support.errors import InputError
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr

_SOMEWHERE = re.compile(r"\b(on|in|for|over|when|as|from|until|after|at|eventually|of)\b")
_SUPPOSES = re.compile(r"\W*(let|suppose|assume|where|since|because|as)\b")
_IN_AN_ARGUMENT = re.compile(
    r" ?(?:in|with respect to|w\.r\.t\.?) (?:§(\d+)|(?:its|the) first argument)(?![-\d])"
)


def note_properties(
    content: SentenceContent, number: int, subject: Expr, words: str, following: str
) -> None:
    """`words` describe a subject of this formula, and the rest of the sentence is `following`."""
    is_changed = re.search(r"\b(now|instead)\b", content.words)
    for pattern, templates in PROPERTIES.items():
        is_monotone = pattern in (INCREASING, DECREASING)
        found = property_among(pattern, words)
        if not found or _is_limited(content, subject, pattern):
            continue
        content.understood.add(number)
        if "f(" in templates[0] and _is_of_a_part(content, subject, following):
            content.is_partly_read = True
            continue
        if is_changed and (is_monotone or pattern in ("convex", "concave")):
            content.introduced.add(head_of(subject))  # it may have been the other until now
        spelt = re.sub(r"§(\d+)", lambda k: spelling(content.formulas[int(k[1])]), found[0])
        place, source = content.formulas[number][0].place, f"{head_of(subject)} is {spelt}"
        meant = _antiderivative(subject) if pattern == LIPSCHITZ else subject
        if templates[0].startswith("f ") and _is_a_function(content, subject):
            templates = [templates[0].replace("f ", f"f({each}) ") for each in ("u", "u, v")]
        for template in templates if meant is subject else PROPERTIES[SMOOTH]:
            with suppress(InputError):
                is_called = "f(" in template
                values = {"f": _function_of(meant) if is_called else meant}
                if numbers := numbers_in(found[0]):
                    values["L"] = _constant(content.formulas[numbers[0]], pattern)
                meaning = filled_in(template, values, place, source)
                if is_monotone and isinstance(meant, tree.Index):
                    meaning = _along_the_index(meaning, meant)
                elif is_called:
                    meaning = _in_one_argument(meaning, meant, content, following)
                if suits_the_norm(content, template):
                    note_range(content, meaning.expr)
                    variables = meaning.variables | _every_index(content, number, subject)
                    content.facts[number].append(replace(meaning, variables=variables))


def _is_limited(content: SentenceContent, subject: Expr, pattern: str) -> bool:
    """Whether the word may not mean here all that it usually does."""
    if pattern in (INCREASING, DECREASING):  # one with a formula is mostly so on part of the line
        is_sequence = isinstance(subject, tree.Index) and not _is_a_function(content, subject)
        is_supposed = _is_a_function(content, subject) and _SUPPOSES.match(content.words)
        is_whole = is_sequence or (is_supposed and not any(content.facts))
        return content.is_exact or not is_whole or _SOMEWHERE.search(content.words) is not None
    has_range = any(subject in parts(fact.expr) for fact in content.all_facts)
    return pattern == STEP_SIZE and (content.is_exact or has_range or "negative" in content.words)


def _is_of_a_part(content: SentenceContent, subject: Expr, following: str) -> bool:
    """Whether it is said of `f(g(x))`, or only "for x > 0"."""
    arguments = subject.arguments if isinstance(subject, tree.Apply) else ()
    if len(arguments) == 1 and parts(arguments[0]) and head_of(arguments[0]) != "?*":
        return True
    if not (found := re.match(r" ?for (?:all |every )?§(\d+)", following)):
        return False
    letters = {token.text for token in cleaned(content.formulas[int(found[1])])}
    others = marks.free_names(*(parts(subject) if arguments[1:] else parts(_function_of(subject))))
    is_range = not letters.isdisjoint(("<", ">", "<=", ">="))
    return is_range and letters.isdisjoint(others) and not letters.isdisjoint("uvwxyz")


def _every_index(content: SentenceContent, number: int, subject: Expr) -> set[str]:
    """The `t` of "each f_t is convex", or of "f_t is convex for all t"."""
    function = _function_of(subject)
    indices = {each.name for each in parts(function) if isinstance(each, tree.Name)}
    if re.search(rf"(?<!for )\b(each|every) §{number} is (?!.*§\d+(?![-\d]))", content.words):
        return indices & marks.INDEX_LETTERS
    return indices & {name for names, guards in content.quantifiers if not guards for name in names}


def _is_a_function(content: SentenceContent, subject: Expr) -> bool:
    """Whether a sign that is said of it is that of all its values."""
    is_bare = not isinstance(subject, tree.Apply) and not content.is_exact
    return is_bare and content.declared.says(head_of(subject), "function")


def _function_of(subject: Expr) -> Expr:
    return subject.function if isinstance(subject, tree.Apply) else subject


def _antiderivative(subject: Expr) -> Expr:
    """The `f` of `\\nabla f`, which is smooth if that is Lipschitz. Anything else is left alone."""
    name = head_of(subject)
    plain = {name: tree.Name(name.removeprefix("grad_"))}
    return (name.startswith("grad_") and marks.substituted(subject, plain)) or subject


def _constant(written: Tokens, pattern: str) -> Expr:
    """The number before a hyphen. That of "subgaussian" may be the variance proxy or its root."""
    value, two = read_wide(cleaned(written), written[0].place), tree.Numeral("2")
    is_square = any(tree.is_infix(e, "^") and parts(e)[1] == two for e in marks.within(value))
    is_square &= not any(marks.word_of(e) == "sqrt" for e in marks.within(value))
    if pattern != SUBGAUSSIAN or is_square or value == tree.Numeral("1"):
        return value
    if head_of(value) not in ("sigma", "R"):
        raise InputError("it is not clear whether this is a variance", value.place)
    return tree.infix("^", value, two)


def _slot(content: SentenceContent, call: tree.Apply, following: str) -> int | None:
    """Which argument a property is in: the dot, or the one that the next words name."""
    found = _IN_AN_ARGUMENT.match(following)
    if found and not found[1]:
        return 0
    named = content.subjects[int(found[1])] if found else []
    slots = [k for k, e in enumerate(call.arguments) if [e] == named or head_of(e) == "?*"]
    if not slots and any(head_of(each).islower() for each in named):
        raise InputError("the property is in another variable", call.place)
    return slots[0] if len(slots) == 1 else None


def _in_one_argument(
    meaning: Premise, call: Expr, content: SentenceContent, following: str
) -> Premise:
    """With the other arguments of the call put in, for all values that the sentence gives them."""
    if not isinstance(call, tree.Apply) or (slot := _slot(content, call, following)) is None:
        return meaning
    before, after = call.arguments[:slot], call.arguments[slot + 1 :]
    meaning = with_other_arguments(meaning, head_of(call), before, after)
    for names, guards in content.quantifiers:
        # A set such as that of all examples is only the function's domain.
        limits = [g for g in guards if not (tree.is_infix(g, "in") and _is_a_space(parts(g)[1]))]
        meaning = for_all(meaning, names, limits)
    return meaning


def _is_a_space(members: Expr) -> bool:
    return members in (tree.Name("calZ"), tree.Name("Z"), tree.Name("calY"), tree.Name("calX"))


def _along_the_index(meaning: Premise, term: tree.Index) -> Premise:
    def entry(part: Expr) -> Expr | None:
        is_call = isinstance(part, tree.Apply) and part.function == term
        return replace(term, index=parts(part)[-1]) if is_call else None

    return replace(meaning, expr=marks.rewritten(meaning.expr, entry))
