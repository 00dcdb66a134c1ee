"""The rules of an algorithm that hold in every round, such as `x_{t+1} \\gets x_t - g_t`."""

import re
from collections.abc import Iterator, Sequence

from symbound.readers.tex.documents.rows import DEFINES, cleaned
from symbound.readers.tex.documents.stated_facts import read_wide
from symbound.readers.tex.notation.marks import bound_names, free_names, head_of, parts, within
from symbound.readers.tex.notation.reading.wide import Tokens, split_at
from symbound.readers.tex.notation.superscripts import as_iterate
from symbound.support.errors import InputError
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr

ARROWS = (r"\leftarrow", r"\gets", r"\longleftarrow")
_SIGNS = ("=", DEFINES, *ARROWS)
# What comes after one of these is done in some rounds only.
BRANCH = re.compile(r"\\[ule]*(If|IF|Els\w*|ELS\w*|Switch|Case)\b")
LOOP_TEST = re.compile(r"\\(While|WHILE|Until|UNTIL|Repeat)\b")
_IN_WORDS = re.compile(r"\b(if|otherwise|else|unless|when\w*|probability)\b", re.IGNORECASE)
_ALTERS = re.compile(
    r"\b(project|(re-?)?normali[sz]e|clip|(re)?scale|truncate|overwrite|replace|reset|swap|add)\b",
    re.IGNORECASE,
)
_LOOP = re.compile(r"\b(for\w*|while|repeat|loop)\b", re.IGNORECASE)
_RENEWS = re.compile(
    r"\b(sample|draw|choose|pick|select|receive|observe|compute|update|halve|double|(in|de)crease)"
    r"( [a-z-]+){0,3} ?$",
    re.IGNORECASE,
)
_QUALIFIES = re.compile(r"[ ,(]*(that|who|whose|projected|clipped|truncated|normali[sz]ed)\b")
_STARTS_A_RULE = re.compile(
    r"(\\(State|STATE|item|;|\\)|[{:.]|\b(set|let|update|compute))\W*$", re.IGNORECASE
)
_FOR_EACH = re.compile(r"\bfor (all|any|each|every) ?$", re.IGNORECASE)
_OUTPUT = re.compile(r"\b(output|return)\W*$", re.IGNORECASE)


def assignment(formula: Tokens) -> Expr | None:
    """The equation, if this gives the next of a sequence; and does not overwrite or draw one."""
    subject, value = _sides(formula)
    indices = free_names(*parts(subject)) if isinstance(subject, tree.Index) else set()
    if subject and value and indices & free_names(value) and subject not in within(value):
        return tree.comparison(subject, "=", value)
    return None


def is_a_rule(written: Tokens) -> bool:
    try:
        return assignment(cleaned(written)) is not None
    except InputError:
        return False


def rules_among(texts: Sequence[str], written: Sequence[Tokens]) -> Iterator[tuple[Tokens, bool]]:
    """Yield each assignment that nothing undoes, with True; and the left side of each other one.

    The formulas stand between the texts.
    """
    formulas = list(map(cleaned, written))
    given = [(s, v) for s, v in map(_sides, formulas) if s]
    subjects = [subject for subject, _ in given]
    changing = {
        head_of(subject)
        for subject, value in given
        if subjects.count(subject) > 1 or (value and subject in within(value))
    }
    indices = free_names(*(index for subject in subjects for index in parts(subject)))
    changing = (changing - indices) | set(_renewed(texts, formulas, indices))
    is_sure = not any(_ALTERS.search(text) for text in texts)
    earlier = ""
    for before, formula, after in zip(texts, formulas, [*texts[1:], ""], strict=False):
        is_sure &= not (
            BRANCH.search(before) or _IN_WORDS.search(before + re.split(r"[\\.]", after)[0])
        )
        is_sure &= not _QUALIFIES.match(after)
        is_rule = bool(_STARTS_A_RULE.search(before) or split_at(formula, *ARROWS)[1:])
        is_rule |= before.strip() in (",", ":") and _FOR_EACH.search(earlier) is not None
        earlier = before
        if (
            is_rule
            and (rule := assignment(formula))
            and is_sure
            and changing.isdisjoint(free_names(rule))
        ):
            yield formula, True
        elif is_rule and isinstance(_sides(formula)[0], tree.Index):
            yield split_at(formula, *_SIGNS)[0], False
        elif _OUTPUT.search(before) and _is_an_average(formula):
            yield formula, True


def _is_an_average(formula: Tokens) -> bool:
    """Whether it gives `\\bar x` by a sum, as an algorithm does once its rounds are over."""
    subject, value = _sides(formula)
    return bool(subject and value and head_of(subject).endswith("bar") and bound_names(value))


def _renewed(texts: Sequence[str], formulas: Sequence[Tokens], indices: set[str]) -> Iterator[str]:
    """The bare letters that get a new value in each round, as `g` does from `g \\gets f(x_t)`."""
    is_in_loop = False
    for before, formula in zip(texts, formulas, strict=False):
        is_in_loop |= _LOOP.search(before) is not None
        first, *rest = map(_read, split_at(formula, *_SIGNS, "in", r"\sim"))
        if is_in_loop and isinstance(first, tree.Name):
            others = free_names(*filter(None, rest)) - {first.name}
            if _RENEWS.search(before) or (others & indices and first.name not in ("t", "k")):
                yield first.name


def _sides(formula: Tokens) -> tuple[Expr | None, Expr | None]:
    sides = split_at(formula, *_SIGNS)
    subject, value = map(_read, sides) if len(sides) == 2 else (None, None)
    return subject and as_iterate(subject), value


def _read(side: Tokens) -> Expr | None:
    side = side[:-1] if side and side[-1].text in ".,;" else side
    try:
        return read_wide(side, side[0].place) if side else None
    except InputError:
        return None
