"""The kinds and properties that words give to a name: "a random vector x", "f is convex"."""

import re
from contextlib import suppress
from dataclasses import replace

from symbound.readers.tex.documents.prose.adjectives import (
    KINDS,
    PLAIN,
    UNUSUAL,
    property_among,
)
from symbound.readers.tex.documents.prose.assertions.dependence import note_independence
from symbound.readers.tex.documents.prose.assertions.property_words import note_properties
from symbound.readers.tex.documents.prose.assertions.sentence_content import DENIED, SentenceContent
from symbound.readers.tex.documents.prose.placeholders import FORMULAS, numbers_in
from symbound.readers.tex.documents.rows import cleaned
from symbound.readers.tex.documents.stated_facts import Premise, read_wide
from symbound.readers.tex.documents.word_meanings import filled_in
from symbound.readers.tex.notation import marks
from symbound.readers.tex.notation.marks import head_of, parts
from symbound.readers.tex.notation.said_of_names import (
    DISTRIBUTION,
    MASSES,
    MAYBE_KNOWN,
    MAYBE_SYMMETRIC,
    SIGMA_ALGEBRA,
    UNCLEAR,
    WEIGHTS,
    measurable,
)
from symbound.readers.tex.tokens import spelling
from symbound.support.errors import InputError
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr

_FILLER = r"(?:(?!(?:of|on|in|over|with|that|and|to|for|from|such|where|at|by|if|then)\b)[\w.-]+,? "
_FILLER += r"|§\d+-\w+,? |and (?=§\d+-)|§\d+ (?=matri|vector)"
_FILLER += r"|(?<!, )§\d+ (?!(?:is|are|be|denotes?|has|have)\b)(?=[a-z]))"  # no new subject
_QUALITY = r"(?:§\d+-(?:strongly convex|smooth|lipschitz)|convex|differentiable)(?:,| and|, and)? "
_ARTICLE = r"(?:(?<=\ba )|(?<=\ban )|(?<=\bgiven )|(?<=\bconsider )|(?<=\bsequence of ))"
_QUALITIES = rf"{_ARTICLE}(?:{_QUALITY})+(?:(?:loss )?functions?|loss(?:es)?) "
# The `words` that describe some `names` come before them, or after them.
_BEFORE = re.compile(
    rf"(?P<words>(?P<qualities>{_QUALITIES})|(?:[\w.-]+ ){{1,3}})(?P<names>{FORMULAS})(?![-\d])"
)
_AFTER = re.compile(
    rf"(?<!\bof )(?<!\bon )(?<!\bin )(?P<names>{FORMULAS}),? (?:(?:is|are|be|denotes?) "
    r"|(?=independent|convex|constant|§\d+-))"
    rf"(?P<words>(?:{_FILLER}|and (?=§\d+-|convex|smooth|finite|non-?empty))*)"
)
_MASSES = re.compile(
    r"(?<!\bof )(?P<name>§\d+) (is|be) (an?|any) (probability )?distribution (on|over) "
    r"§(?P<points>\d+)(?![-\d])"
)
_DISTRIBUTION = re.compile(
    r"((an?|the|any|two|discrete|arbitrary) )*"
    r"((probability )?distributions?|probability (vectors?|mass functions?)|pmfs?)[.,]? ?"
)
_WEIGHING = r"distributions?|probabilit\w+|simplex|convex combinations?|mixture|weights"
_SIGNED = r"affine|signed|(?<!non-)negative|short|either sign|real weights"
_OF_A_PAIR = re.compile(r"\b(sum of|product of|ratio of|difference of|between) §\d+ and §\d+$")
_LOCALLY = re.compile(r" ?((in|on) (an?|some) (?!convex)|(near|around|outside|only)\b)")


_SHAPE, _OBLONG = re.compile(r"(\w)\\times(?!\1)"), "oblong"


def note_descriptions(content: SentenceContent) -> None:
    shapes = (_SHAPE.search(spelling(formula)) for formula in content.formulas)
    if any(shapes) or _has("rows|columns", content.words):
        content.declare_all(content.all_subjects, _OBLONG)
    for match in (*_BEFORE.finditer(content.words), *_AFTER.finditer(content.words)):
        numbers = numbers_in(match["names"])
        is_singular = content.words.startswith(" is ", match.end("names"))
        if match.re is _AFTER and is_singular and " and " in match["names"]:
            numbers = numbers[-1:]  # as in "x > 0 and f is convex"
        if match.re is _AFTER and _OF_A_PAIR.search(content.words, 0, match.end("names")):
            continue
        for number in _without_sizes(content, numbers):
            _describe(content, number, match)
        note_independence(content, match)
    if _has(_WEIGHING, content.words):
        word = "signed" if _has(_SIGNED, content.words) else WEIGHTS
        for name in marks.free_names(*content.all_subjects) & {*"pqPQ"}:
            content.declared = content.declared.with_word(name, word)
    # This lasts as a word does, so it must be plain that the sentence supposes it.
    is_supposed = content.is_exact or re.match(
        r"\W*(let|here|where|suppose|assume)\b", content.words
    )
    for match in _MASSES.finditer(content.words) if is_supposed else ():
        _note_masses(content, match)


def _without_sizes(content: SentenceContent, numbers: list[int]) -> list[int]:
    """In "random variables X_1, ..., X_n, n > 1", the words are not said of `n`."""
    listed = [index for k in numbers for each in content.subjects[k] for index in parts(each)]
    return [k for k in numbers if not (content.facts[k] and set(content.subjects[k]) <= {*listed})]


def _describe(content: SentenceContent, number: int, match: re.Match[str]) -> None:
    """Apply a description to the subjects of one formula."""
    words, subjects = match["words"], content.subjects[number]
    if match.re is _AFTER and not re.fullmatch(rf"(({PLAIN}),? )*", words):
        content.declare_all(subjects, UNCLEAR)
    if words.startswith("the ") and re.search(r"\bnow,? let $", content.words[: match.start()]):
        content.introduced |= content.letters_in(f"§{number}")
    if _has("not|no|never|neither", words):
        return
    if _has("measurable|adapted|predictable|determined|known", words):
        content.declare_all(subjects, MAYBE_KNOWN)
    for word, pattern in UNUSUAL.items():
        if _has(pattern, words):
            content.declare_all(subjects, word)
    if match.re is _BEFORE and not match["qualities"] and not (words := _noun_phrase(words)):
        return
    is_denied = DENIED.search(content.words, 0, match.end()) is not None
    is_local = _LOCALLY.match(content.words, match.end())
    for subject in filter(head_of, subjects):
        for kind in _kinds_among(words, is_denied=is_denied):
            content.declare(subject, kind)
            content.understood.add(number)
        if content.is_exact and _has("non-?empty", words):
            place, source = content.formulas[number][0].place, f"{head_of(subject)} is nonempty"
            filled = filled_in(r"K \ne \emptyset", {"K": subject}, place, source)
            content.facts[number].append(filled)
        _note_matrix_properties(content, number, subject, words)
        if not (is_denied or content.is_exact) and _DISTRIBUTION.fullmatch(words):
            support = _support(content, content.words[match.end() :])
            stated = marks.mark(marks.PROPERTY, subject, *support, label=DISTRIBUTION)
            place = content.formulas[number][0].place
            content.facts[number].append(Premise(stated, place, source=DISTRIBUTION))
        if not is_denied and (found := property_among(r"§(\d+)-measurable", words)):
            _note_measurable(content, number, subject, int(found[1]))
        if not (is_local or re.search(r"\b(sub)?set|matri|vector|class|definite", words)):
            note_properties(content, number, subject, words, content.words[match.end() :])


def _support(content: SentenceContent, following: str) -> list[Expr]:
    """The set after "a distribution on". One that is no plain name equals no range of a sum."""
    if not (found := re.match(r" ?(?:on|over|with|supported) (§\d+(?![-\d]))?", following)):
        return []
    return [tree.Name(name) for name in content.letters_in(found[1] or "")] or [tree.SetLiteral(())]


def _has(pattern: str, words: str) -> bool:
    return re.search(rf"\b({pattern})\b", words) is not None


def _noun_phrase(words: str) -> str:
    """The words that describe the next name: some in "a convex function", none in "a map of"."""
    if not any(re.search(rf"\b({p}|variables?|parameters?) $", words) for p in KINDS.values()):
        return ""
    return re.split(r"\b(?:of|in|on|and|with|a|the)\b", words)[-1]


def _kinds_among(words: str, *, is_denied: bool) -> list[str]:
    if _has(KINDS["set"], words):  # a set of vectors is no vector
        return ["set"]
    doubtful = {"fixed", "integer"} if is_denied else set()
    if re.search(r"point|(-|ly |wise |almost )(constant|fixed|determ)|" + KINDS["random"], words):
        doubtful.add("fixed")  # as in "a fixed point" or "piecewise constant"
    if _has("variables?|distribution", words) and not _has("matri(x|ces)", words):
        doubtful.add("matrix")  # as in "a symmetric random variable"
    return [kind for kind in KINDS if kind not in doubtful and _has(KINDS[kind], words)]


def _note_matrix_properties(
    content: SentenceContent, number: int, subject: Expr, words: str
) -> None:
    if re.search("symmetric|definite|psd|covariance|gram|hessian|laplacian", words):
        content.declare(subject, MAYBE_SYMMETRIC)
    if property_among("positive (semi-?)?definite|psd", words) and not content.is_exact:
        source = f"{head_of(subject)} is positive semidefinite"
        stated = marks.mark(marks.SEMIDEFINITE, subject)
        content.facts[number].append(Premise(stated, subject.place, source=source))
    # These are facts, so that they last as facts do. One of `A_0` says nothing of `A_1`.
    rest = re.sub("(positive )?(semi-?)?definite|psd", "", words)
    is_isometry = property_among("(orthogonal|orthonormal) matrix", rest)
    if is_isometry and not (content.is_exact or content.declared.says(head_of(subject), _OBLONG)):
        place, source = content.formulas[number][0].place, f"{head_of(subject)} is orthogonal"
        templates = [r"U^\top U = I", r"U U^\top = I"][: 1 + (is_isometry[1] == "orthogonal")]
        content.facts[number] += [filled_in(e, {"U": subject}, place, source) for e in templates]
    for word in ("symmetric", "invertible"):
        if property_among(word, rest) and all(isinstance(e, tree.Name) for e in parts(subject)):
            stated = marks.mark(marks.PROPERTY, subject, label=word)
            place, source = content.formulas[number][0].place, f"{head_of(subject)} is {word}"
            content.facts[number].append(Premise(stated, place, source=source))


def _note_measurable(content: SentenceContent, number: int, subject: Expr, given: int) -> None:
    label = measurable(subject, spelling(cleaned(content.formulas[given])))
    stated = marks.mark(marks.PROPERTY, subject, label=label)
    content.facts[number].append(Premise(stated, content.formulas[number][0].place, source=label))
    content.declare_all(content.subjects[given], SIGMA_ALGEBRA)


def _note_masses(content: SentenceContent, match: re.Match[str]) -> None:
    """Learn from "p is a distribution on {1, ..., K}"."""
    if DENIED.search(content.words):
        return
    points = content.formulas[int(match["points"])]
    with suppress(InputError):
        member = [points[0]._replace(text=text) for text in ("i", "in")]
        span = parts(read_wide([*member, *cleaned(points)], points[0].place))[-1]
        if tree.is_infix(span, "..") and span.left == tree.Numeral("1"):
            for name in content.letters_in(match["name"]):
                name += "_" * (name == "pi")  # as it is spelt before an argument
                sizes = {**content.declared.dimensions, name: span.right}
                content.declared = replace(
                    content.declared.with_word(name, MASSES), dimensions=sizes
                )
                content.words = content.words.replace(match[0], f"{match['name']} is a function ")
