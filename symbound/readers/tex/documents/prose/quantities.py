"""Bounds and values that are given in words, as in "x has norm at most R", put into formulas."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from symbound.readers.tex.documents.prose.placeholders import FORMULAS, numbers_in
from symbound.readers.tex.documents.rows import DEFINES, cleaned
from symbound.readers.tex.notation.reading.atoms import DOTS, outer_positions
from symbound.readers.tex.notation.reading.wide import Tokens, split_at
from symbound.readers.tex.relations import RELATIONS
from symbound.readers.tex.tokens import TexToken, scan, spelling
from symbound.support.errors import InputError

_AT_MOST = r"(?:at most|no (?:more|larger|greater) than|bounded(?: above)? by)"
_AT_LEAST = r"(?:at least|no (?:less|smaller) than|bounded below by)"
_VALUE = r"(§\d+|zero|one)"
_MEAN, _SIZE = r"\mathbb{E}[?]", "(?:absolute value|magnitude|modulus)"
# In what follows, `?` is the thing spoken of, and `!` each value in turn.
_MEASURES = {
    "norm": r"\|?\|",
    "euclidean (?:norm|length)": r"\|?\|_2",
    _SIZE: "|?|",
    "(?:mean|expectation|expected value)": _MEAN,
    "second moment": r"\mathbb{E}[{?}^2]",
    "fourth moment": r"\mathbb{E}[{?}^4]",
    "variance": r"\mathrm{Var}(?)",
}
_COMPARISONS = {f"{_AT_MOST} ": r"\le", f"{_AT_LEAST} ": r"\ge", "(?:equal to )?": "="}
_POSSESSIONS = {
    **{
        f"{noun} {comparison}{_VALUE}": f"{measure} {sign} !"
        for noun, measure in _MEASURES.items()
        for comparison, sign in _COMPARISONS.items()
    },
    f"length {_AT_MOST} {_VALUE}": r"\|?\| \le !",
    f"(?:exactly )?{_VALUE} elements": "|?| = !",
    f"{_AT_MOST} {_VALUE} elements": r"|?| \le !",
    "zero mean": f"{_MEAN} = 0",
    "unit variance": r"\mathrm{Var}(?) = 1",
    "unit (?:norm|length)": r"\|?\| = 1",
    "unit modulus": "|?| = 1",
    f"values in {_VALUE}": r"? \in !",
}
_DISTANCE = r"\|? - (!)\| \le !"
_ORDERED, _EITHER_WAY = r"! \ge ? \ge !", r"\max(!, !) \ge ? \ge \min(!, !)"
_STATES = {
    rf"{_AT_MOST} {_VALUE} in (?:size|{_SIZE})": r"|?| \le !",
    rf"{_AT_MOST} {_VALUE} in norm": r"\|?\| \le !",
    rf"{_AT_MOST} {_VALUE}": r"? \le !",
    rf"{_AT_LEAST} {_VALUE}": r"? \ge !",
    rf"between {_VALUE} and {_VALUE}": _ORDERED,
    rf"within (?:distance )?{_VALUE} of (?:(?:an?|the)(?: [a-z]+){{1,2}} )?{_VALUE}": _DISTANCE,
    rf"at distance {_AT_MOST} {_VALUE} from {_VALUE}": _DISTANCE,
    rf"in the ball of radius {_VALUE} (?:about|around|cent[a-z]+ at) {_VALUE}": _DISTANCE,
    "in the unit interval": r"? \in [0, 1]",
    rf"(?:in|to) {_VALUE}": r"? \in !",
    rf"(?:orthogonal|perpendicular) to {_VALUE}": r"\langle ?, ! \rangle = 0",
    "cent(?:e?red)|mean[ -]zero|zero[ -]mean": f"{_MEAN} = 0",
}
_DEEDS = {
    rf"(?:never exceeds?|do(?:es)? not exceed) {_VALUE}": r"? \le !",
    rf"takes? values in {_VALUE}": r"? \in !",
    rf"ha(?:s|ve) probability {_AT_MOST} {_VALUE}": r"\Pr(?) \le !",
}
_IS = r"(?:is|are|be|lies?|belongs?|stays?|remains?)(?: both| all| each)?"
_WORD = r"(?!(?:of|with|in|on|to|for|from|that|whose|not|it|we|is|are)\b)(?:§\d+)?[a-z.-]+,? "
_DESCRIBED, _ALL = rf" (?:is|are|be) (?:{_WORD}){{1,5}}?", "(?: (?:both|each|all))?"
_ENDS = r"(?= ?$|[,.;)]| (?:and|for|so|then|almost surely|a\.s)\b)"
# What each kind of phrase comes after: a verb, or a description, which is kept.
_OPENINGS = (
    (rf"{_ALL} {_IS} |(?P<kept>{_DESCRIBED})and ", _STATES),
    (
        rf"{_ALL} (?:has|have) |(?P<kept>{_DESCRIBED}|,? )(?:each )?(?:with|of|having) ",
        _POSSESSIONS,
    ),
    (rf"(?P<kept>){_ALL} ", _DEEDS),
)
# After these, a formula is the object of something else, as in "the gradient of f has norm 1".
_OBJECT = re.compile(
    r"\b(of|on|in|at|to|by|from|than|between|nor|under|over|for|with|after|before|against|per"
    r"|given|times|plus|minus|around|along|across|among|using|probability|chance)\b"
)
_NEW_CLAUSE = re.compile(
    r"[;:(]|,(?! §\d+(?:, §\d+)*,? and $)|\b(?:is|are|be|has|have|lies?)\b.*\band\b"
    r"|\b(?:(?<!probability )(?<!chance )that|then|since|so|hence|thus|because|if|let|assume"
    r"|suppose|while|but)\b"
)
_HEDGE = re.compile(r"\b(up to|on average|in expectation|roughly)\b|, plus\b", re.IGNORECASE)
_NO_PLAIN_MEAN = re.compile(r"\b(arms?|actions?|distribution|measure|density|given|condition)")
_PLURAL = re.compile(r" (both|each|all|are|be|have|lie|belong|stay|remain|take|do|never exceed)\b")
_QUANTITY = r"the (?:quantity|expression|probability|sum|average|difference|ratio|product|distance"
_QUANTITY += r"|gap|error|risk|regret|term|gradient|norm)"
_NAME, _NAMED = r"§(?P<name>\d+)", rf"(?:{_QUANTITY} )?§(?P<value>\d+)"
_NAMINGS = [
    re.compile(rf"\b{phrase}(?= ?$|[,.;]| and\b)", re.IGNORECASE)
    for phrase in (
        rf"(?:denote (?:by )?|call ){_NAME} (?=the){_NAMED}",
        rf"(?:write|use) {_NAME} (?:for|to denote|as (?:a )?shorthand for) {_NAMED}",
        rf"let {_NAME} (?:denote|stand for|be(?= the)) {_NAMED}",
        rf"(?:denote|abbreviate) {_NAMED} (?:by|as) {_NAME}",
    )
]
STATING = {*RELATIONS, DEFINES, "in", r"\sim"}


def _pattern(opening: str, meanings: dict[str, str]) -> re.Pattern[str]:
    one = "(?:" + "|".join(meanings) + ")"
    said = rf"(?P<said>{one}(?:(?:,| and|, and) {one})*)"
    return re.compile(rf"(?P<names>{FORMULAS})(?:{opening}){said}{_ENDS}", re.IGNORECASE)


_PHRASES = [(_pattern(opening, meanings), meanings) for opening, meanings in _OPENINGS]


def with_formulas(words: str, given: Sequence[Tokens]) -> tuple[str, list[Tokens]]:
    """A sentence's words and formulas, after each such phrase has become a formula."""
    formulas = list(given)
    for pattern in _NAMINGS if formulas else ():
        words = pattern.sub(partial(_as_definition, formulas), words)
    for pattern, meanings in _PHRASES if formulas else ():
        words = pattern.sub(partial(_restated, meanings, formulas), words)
    return words, formulas


def _as_definition(formulas: list[Tokens], found: re.Match[str]) -> str:
    """The words to stand for "write R for ...". The name's formula becomes the equation."""
    number = int(found["name"])
    try:
        name, value = (cleaned(formulas[int(found[part])]) for part in ("name", "value"))
    except InputError:
        return found[0]
    if _subjects(name) != [name] or _subjects(value) != [value]:
        return found[0]
    formulas[number] = [*name, name[0]._replace(text="="), *value]
    return f"define §{number}"


def _restated(meanings: dict[str, str], formulas: list[Tokens], found: re.Match[str]) -> str:
    """The words to stand for a phrase. Its formula is put among the others."""
    words, numbers = found.string, numbers_in(found["names"])
    try:
        named = [cleaned(formulas[k]) for k in numbers]
    except InputError:
        return found[0]
    is_bare = not any(token.text in STATING for formula in named for token in formula)
    is_shared = is_bare and " and " in found["names"] and _PLURAL.match(words, found.end("names"))
    start = found.start() if is_shared else words.rindex("§", 0, found.end("names"))
    if _HEDGE.search(words) or _OBJECT.search(_NEW_CLAUSE.split(words[:start].lower())[-1]):
        return found[0]
    subjects = [s for formula in (named if is_shared else named[-1:]) for s in _subjects(formula)]
    said = list(_said(found["said"], meanings, formulas))
    if not (subjects and all(_suits(meaning, subjects, values, words) for meaning, values in said)):
        return found[0]
    facts = [_filled(meaning, each, values) for meaning, values in said for each in subjects]
    stated = [token for fact in facts for token in (fact[0]._replace(text=","), *fact)][1:]
    for number in numbers_in(found["said"]):  # a value such as `v > 0` is now part of the facts
        formulas[number] = subjects[0]
    if subjects == named[-1:] and not found["kept"] and said[0][0][0] == "?":
        formulas[numbers[-1]] = stated
        return found["names"]
    formulas.append(stated)
    return f"{found['names']}{(found['kept'] or '').rstrip(', ')} with §{len(formulas) - 1}"


def _said(
    words: str, meanings: dict[str, str], formulas: Sequence[Tokens]
) -> Iterator[tuple[str, list[Tokens]]]:
    """Each formula that a run of phrases stands for, with its values, the last first."""
    while words:
        found, meaning = next(
            (found, meaning)
            for phrase, meaning in meanings.items()
            if (found := re.match(rf"(?:{phrase})(?:$|, and |, | and )", words, re.IGNORECASE))
        )
        values = [
            formulas[int(value[1:])] if value[0] == "§" else _tokens("01"[value.lower() == "one"])
            for value in found.groups()
        ]
        # "Between 0 and B" gives a range, but the `x` of "between 0 and x" may be on either side.
        ends = " ".join(map(spelling, values))
        if meaning == _ORDERED and not re.fullmatch(r"(0|-[\dA-Z]+) [\d./A-Z]+", ends):
            meaning, values = _EITHER_WAY, values * 2
        yield meaning, values[::-1]
        words = words[found.end() :]


def _subjects(formula: Tokens) -> list[Tokens]:
    """The things that a formula names: `u` and `v`, in `u, v \\in V`. None, if that is unclear."""
    relations = [k for k in outer_positions(formula) if formula[k].text in STATING]
    pieces = split_at(formula[: relations[0]] if relations else formula, ",")
    is_plain = all(piece and spelling(piece) not in DOTS for piece in pieces)
    if not is_plain and len(pieces) > 2 and spelling(pieces[0]).endswith("_1"):
        stem = pieces[0][: [token.text for token in pieces[0]].index("_")]
        return [[*stem, *_tokens("_i")]] * spelling(pieces[-1]).startswith(f"{spelling(stem)}_")
    is_a_value = any(spelling(piece)[:1].isdigit() for piece in pieces)
    return pieces if is_plain and not is_a_value and not relations[1:] else []


def _suits(meaning: str, subjects: Sequence[Tokens], values: Sequence[Tokens], words: str) -> bool:
    if r"\mathbb{E}" in meaning or "Var" in meaning:  # an arm has a mean, and is not random
        return not _NO_PLAIN_MEAN.search(words.lower())
    if "length" in words and re.search(
        r"sequence|path|string|interval|walk|phase|epoch|list", words
    ):
        return False
    if r"\in !" in meaning:
        is_bracketed = values[0][0].text in ("[", "(", r"\left", r"\{")
        return is_bracketed or spelling(values[0])[-1:].isupper()
    if r"\langle" in meaning or r"\|" in meaning:  # a capital may be a subspace or a function
        others = values[:1] if "? - (!)" in meaning or r"\langle" in meaning else ()
        return not any(re.search("[A-Z]", spelling(each)[:12]) for each in (*others, *subjects))
    return True


def _tokens(latex: str) -> list[TexToken]:
    return list(scan(latex, ""))


def _filled(meaning: str, subject: Tokens, values: Sequence[Tokens]) -> list[TexToken]:
    waiting, filled = iter(values), list[TexToken]()
    for token in _tokens(meaning):
        own = token._replace(place=subject[0].place)
        filled += subject if token.text == "?" else next(waiting) if token.text == "!" else [own]
    return filled
