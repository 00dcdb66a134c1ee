"""The rules of an algorithm that hold in every round, such as `x_{t+1} \\gets x_t - g_t`."""

import re
from collections.abc import Iterator, Sequence

from symbound.readers.tex.documents.rows import DEFINES, cleaned
from symbound.readers.tex.documents.stated_facts import read_wide
from symbound.readers.tex.notation.marks import free_names, head_of, parts, within
from symbound.readers.tex.notation.wide import Tokens, split_at
from symbound.support.errors import InputError
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr

ARROWS = (r"\leftarrow", r"\gets", r"\longleftarrow")
# What comes after one of these is done in some rounds only.
BRANCH = re.compile(r"\\[ule]*(If|IF|Els\w*|ELS\w*|Switch|Case)\b")
LOOP_TEST = re.compile(r"\\(While|WHILE|Until|UNTIL|Repeat)\b")
_IN_WORDS = re.compile(r"\b(if|otherwise|else|unless|when\w*|probability)\b", re.IGNORECASE)
_STARTS_A_RULE = re.compile(
    r"(\\(State|STATE|item|;|\\)|[{:.]|\b(set|let|update|compute))\W*$", re.IGNORECASE
)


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


def standing_rules(lines: Sequence[tuple[str, Tokens]]) -> Iterator[Tokens]:
    """Yield the assignments that nothing undoes. Each formula comes with the text before it."""
    formulas = [cleaned(formula) for _, formula in lines]
    given = [(s, v) for s, v in map(_sides, formulas) if s]
    subjects = [subject for subject, _ in given]
    changing = {
        head_of(subject)
        for subject, value in given
        if subjects.count(subject) > 1 or (value and subject in within(value))
    }
    changing -= free_names(*(index for subject in subjects for index in parts(subject)))
    following = [*(text for text, _ in lines[1:]), ""]
    for (before, _), formula, after in zip(lines, formulas, following, strict=False):
        if BRANCH.search(before) or _IN_WORDS.search(before + re.split(r"[\\.]", after)[0]):
            return
        is_rule = _STARTS_A_RULE.search(before) or split_at(formula, *ARROWS)[1:]
        if is_rule and (rule := assignment(formula)) and changing.isdisjoint(free_names(rule)):
            yield formula


def _sides(formula: Tokens) -> tuple[Expr | None, Expr | None]:
    sides = split_at(formula, "=", DEFINES, *ARROWS)
    return (_read(sides[0]), _read(sides[1])) if len(sides) == 2 else (None, None)


def _read(side: Tokens) -> Expr | None:
    side = side[:-1] if side and side[-1].text in ".,;" else side
    try:
        return read_wide(side, side[0].place) if side else None
    except InputError:
        return None
