"""What it means that a thing is a subgradient, a diameter, a point of the simplex, or normal."""

import re
from collections.abc import Sequence
from contextlib import suppress

from symbound.readers.tex.documents.prose.assertions.inline_formulas import note_range
from symbound.readers.tex.documents.prose.assertions.sentence_content import SentenceContent
from symbound.readers.tex.documents.prose.optima import SUBGRADIENT
from symbound.readers.tex.documents.rows import cleaned
from symbound.readers.tex.documents.stated_facts import Premise, read_wide
from symbound.readers.tex.documents.word_meanings import filled_in
from symbound.readers.tex.notation.marks import SPACE, family, free_names, head_of, mark
from symbound.readers.tex.notation.reading.atoms import closing
from symbound.readers.tex.notation.reading.wide import Tokens, WideReader, split_at
from symbound.readers.tex.notation.superscripts import as_iterate
from symbound.readers.tex.tokens import spelling
from symbound.support.errors import InputError
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr

_IS, _ENDS = r"(?:is|be|denotes?)", r"(?= ?$|[,.;]| (?:and|so|then|for)\b)"
_DIAMETER = r"u \in K \implies (v \in K \implies \|u - v\| \le D)"
_IN_THE_SIMPLEX = (
    r"\sum_{i=1}^n p_i = 1",
    r"\sum_{i=1}^n p(i) = 1",
    r"p_u \ge 0",
    r"p(u) \ge 0",
    r"\|p\|_1 = 1",
)
_CUBE = re.compile(r"\[[-+\w]+,[-+\w]+\]\^[dkmnKN][.,]?")
_IN_A_CUBE = (r"a \le p_u \le b", r"a \le p(u) \le b")
_PARAMETERS = ("mu", "sigma", "tau", "p", "q")
_MOMENTS = {
    "normal": (
        r"\mathbb{E}[f] = m",
        r"\mathbb{E}[f^2] = L + m^2",
        r"\mathbb{E}[e^{w f}] = e^{w m + w^2 L / 2}",
    ),
    "bernoulli": (r"\mathbb{E}[f] = m", r"f^2 = f", r"\mathbb{E}[e^{w f}] = 1 - m + m e^w"),
}
# The words, with a group for each letter of the meaning; what its first letter is; the meaning.
_PHRASES = [
    (
        rf"§(?P<g>\d+) {_IS} an?y? sub-?gradient of §(?P<f>\d+) at §(?P<x>\d+)",
        "a subgradient",
        SUBGRADIENT,
    ),
    (
        r"an?y? sub-?gradient §(?P<g>\d+) of §(?P<f>\d+) at §(?P<x>\d+)",
        "a subgradient",
        SUBGRADIENT,
    ),
    (
        rf"§(?P<D>\d+) {_IS} (?:(?:an upper bound on )?the) diameter of §(?P<K>\d+)",
        "a diameter",
        _DIAMETER,
    ),
    (
        r"§(?P<K>\d+) (?:has|have|(?:is|be) an? [a-z, ]*(?:set|body|domain) (?:of|with)) diameter "
        r"(?:at most |bounded by )?§(?P<D>\d+)",
        "a bounded set",
        _DIAMETER,
    ),
]


def note_standard_objects(content: SentenceContent) -> None:
    for words, kind, template in _PHRASES:
        for found in re.finditer(rf"(?<!\bof ){words}{_ENDS}", content.words):
            things = {letter: content.subjects[int(k)] for letter, k in found.groupdict().items()}
            if all(len(each) == 1 for each in things.values()):
                values = {letter: each[0] for letter, each in things.items()}
                letter, number = next(iter(found.groupdict().items()))
                content.facts[int(number)] += _meanings([template], values, values[letter], kind)
    is_given = re.search(r"\b(given|condition\w*|approx\w*|asymptotic\w*)\b", content.words)
    for written, facts in zip(content.formulas, content.facts, strict=True):
        facts += [each for fact in facts for each in _as_weights(fact)]
        facts += _in_a_cube(content, written)
        facts += [] if is_given or content.is_exact else _moments(written)


def _moments(written: Tokens) -> list[Premise]:
    """What `X \\sim N(\\mu, \\sigma^2)` or `X \\sim Bern(p)` says of the means of `X`."""
    drawn, *source = split_at(cleaned(written), r"\sim")
    with suppress(InputError):
        if len(source) == 1 and drawn and source[0]:
            reader = WideReader(source[0], drawn[0].place)
            variable = read_wide(drawn, drawn[0].place)
            law, parameters = reader.named_law(head_of(variable), source[0]) or ("", ())
            # Another parameter, as in `N(w x, 1)`, may be random itself.
            is_fixed = all(family(name) in _PARAMETERS for name in free_names(*parameters))
            if law in _MOMENTS and is_fixed and isinstance(variable, tree.Name | tree.Index):
                values = dict(zip("fmL", (variable, *parameters), strict=False))
                return _meanings(_MOMENTS[law], values, variable, law)
    return []


def _in_a_cube(content: SentenceContent, written: Tokens) -> list[Premise]:
    """What `v \\in [a, b]^n` says of the entries of `v`."""
    member, *rest = split_at(cleaned(written), "in")
    if len(rest) != 1 or not (member and _CUBE.fullmatch(spelling(rest[0]))):
        return []
    with suppress(InputError):
        ends = split_at(rest[0][1 : closing(rest[0], 0)], ",")
        vector, low, high = (read_wide(each, member[0].place) for each in (member, *ends))
        if head_of(vector := as_iterate(vector)) and not isinstance(vector, tree.Apply):
            size = tree.Name(spelling(rest[0]).rstrip(".,")[-1])
            note_range(content, tree.infix("in", vector, mark(SPACE, size, label="R")))
            return _meanings(_IN_A_CUBE, {"p": vector, "a": low, "b": high}, vector, "in a cube")
    return []


def _as_weights(fact: Premise) -> list[Premise]:
    match fact.expr:
        case tree.Binary("in", member, tree.Index(tree.Name("Delta"), tree.Name() as size)) if (
            size.name in "dkmnKN" and head_of(member) and not fact.variables
        ):
            values = {"p": member, "n": size}
            return _meanings(_IN_THE_SIMPLEX, values, member, "in the simplex")
    return []


def _meanings(
    templates: Sequence[str], values: dict[str, Expr], subject: Expr, kind: str
) -> list[Premise]:
    if isinstance(function := values.get("f"), tree.Apply) and not function.arguments[1:]:
        values = {**values, "f": function.function}
    with suppress(InputError):
        source = f"{head_of(subject)} is {kind}"
        return [filled_in(each, values, subject.place, source) for each in templates]
    return []
