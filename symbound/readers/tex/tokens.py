"""LaTeX to tokens: first as TeX sees them, then with what is only layout taken out."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from symbound.readers.tex.commands import ARGUMENT_COUNTS
from symbound.support.errors import InputError, Place
from symbound.syntax.parsing.lexer import fold_name

MAX_TOKENS = 20_000  # in one formula, once its macros are expanded
THIN, WIDE = ",", ";"


class TexToken(NamedTuple):
    """A command or one character. A comment is one token, starting with `%`."""

    text: str
    place: Place
    gap: str = ""  # before it: nothing, " " for white space, THIN or WIDE for a printed space


def commands(names: str) -> list[str]:
    return [f"\\{name}" for name in names.split()]


_TOKEN = re.compile(r"(?P<space>\s+)|%[^\n]*|\\(?:[a-zA-Z@]+|.)|.", re.DOTALL)
_SPACES = dict.fromkeys(
    ["~", "\\ ", "\\\n", *commands(", : ; > thinspace medspace thickspace")], THIN
)
_SPACES |= dict.fromkeys(commands("quad qquad enspace hspace hfill"), WIDE)
_LAYOUT = {"&", "$", *commands("! ( ) [ ] displaystyle textstyle limits nolimits")}
_LAYOUT |= {*commands("nonumber notag qedhere allowbreak relax nonscript negthinspace delimsize")}
_LAYOUT |= {*commands("mathopen mathclose mathinner mathpunct scriptscriptstyle")}
_DROPPED_WITH_ARGUMENT = frozenset(commands("label tag hspace phantom hphantom vphantom"))
_DROPPED_WITH_ARGUMENT |= {*commands("stepcounter refstepcounter color")}
_SIZE = re.compile(r"\\(?:m?(left)|m?(right)|[bB]igg?(?:(l)|(r))?)")
_SPELLINGS = {
    "<=": "≤ ⩽ le leq leqslant leqq", ">=": "≥ ⩾ ge geq geqslant geqq", "!=": "≠ ne neq",
    "<": "lt", ">": "gt", "*": "· ⋅ × cdot times ast", "/": "÷ div", "-": "− –",
    "and": "∧ land", "or": "∨ lor", "not": "¬ neg lnot", "in": "∈ in", "'": "′",
    "=>": "⇒ implies Rightarrow Longrightarrow", "<=>": "⇔ iff Leftrightarrow Longleftrightarrow",
    "|": "vert", "[": "lbrack", "]": "rbrack", r"\{": "lbrace", r"\}": "rbrace",
    r"\frac": "dfrac tfrac cfrac nicefrac", r"\binom": "dbinom tbinom", r"\infty": "∞",
    r"\hat": "widehat Hat", r"\bar": "overline Bar", r"\tilde": "widetilde Tilde", r"\ell": "ℓ",
    r"\vec": "Vec", r"\dots": "…",
    r"\bm": "symbf symbfit symbfup", r"\mathbb": "symbb", r"\mathcal": "symcal",
    r"\mid": "given",
}  # fmt: skip
_PLAIN = {
    f"\\{each}" if each.isascii() else each: plain
    for plain, spellings in _SPELLINGS.items()
    for each in spellings.split()
}


def usual_spelling(command: str) -> str:
    """The one spelling that the reader uses for a symbol that has several."""
    return _PLAIN.get(command, command)


def scan(text: str, file: str, line: int = 1, column: int = 1) -> Iterator[TexToken]:
    line_start, gap = 1 - column, ""
    for match in _TOKEN.finditer(text):
        written = match.group()
        if match.lastgroup == "space":
            gap = " "
        else:
            yield TexToken(written, Place(file, line, match.start() - line_start + 1), gap)
            gap = ""
        if "\n" in written:
            line += written.count("\n")
            line_start = match.start() + written.rindex("\n") + 1


def text_at(tokens: Sequence[TexToken], position: int) -> str:
    """The text of a token, or nothing beyond either end."""
    return tokens[position].text if 0 <= position < len(tokens) else ""


def group_end(tokens: Sequence[TexToken], start: int) -> int:
    """The position after the argument at `start`, which is one token or a group in braces."""
    depth = 0
    for position in range(start, min(len(tokens), start + MAX_TOKENS)):
        depth += (tokens[position].text == "{") - (tokens[position].text == "}")
        if depth <= 0:
            return position + 1
    place = tokens[min(start, len(tokens) - 1)].place
    raise InputError("an argument is missing here, or its `{` is never closed", place)


def spelling(tokens: Iterable[TexToken]) -> str:
    """The tokens' text, without braces or spaces."""
    return "".join(token.text for token in tokens if token.text not in "{}")


def simplify(tokens: Sequence[TexToken]) -> list[TexToken]:
    """Give each symbol one spelling, and drop sizes, spaces, labels and alignment marks."""
    if len(tokens) > MAX_TOKENS:
        message = f"this formula is too long: the limit is {MAX_TOKENS:,} symbols"
        raise InputError(message, tokens[0].place)
    kept: list[TexToken] = []
    position, gap, side = 0, "", ""
    while position < len(tokens):
        text, place, before = tokens[position]
        position += 1
        gap = max(gap, before)
        text = _PLAIN.get(text) or _greek(text)
        following = tokens[position].text if position < len(tokens) else ""
        if text in _DROPPED_WITH_ARGUMENT:
            position = group_end(tokens, position + (following == "*"))
            gap = _SPACES.get(text, gap)
        elif text == "I" and re.fullmatch(r"\\![EPRN]", spelling(tokens[position : position + 2])):
            kept.append(TexToken(r"\mathbb", place, gap))  # two letters, run together
            kept.append(tokens[position + 1]._replace(gap=""))
            position, gap = position + 2, ""
        elif text == r"\addtocounter":
            position = group_end(tokens, group_end(tokens, position))
        elif text == "." and spelling(tokens[position : position + 2]) == "..":
            kept.append(TexToken(r"\dots", place, gap))
            position, gap = position + 2, ""
        elif text in (r"\overset", r"\stackrel"):  # a mark on a relation, such as (a)
            start = group_end(tokens, position)
            mark, position = spelling(tokens[position:start]), group_end(tokens, start)
            inner = [token for token in tokens[start:position] if token.text not in "{}"]
            sign = usual_spelling(spelling(inner))
            is_plain = sign in ("=", "<", ">", "<=", ">=") and not re.search(
                "def|triangle|Delta", mark
            )
            kept.append(TexToken(sign if is_plain else text, place, gap))
        elif size := _SIZE.fullmatch(text):
            side = "l" if size[1] or size[3] else "r" if size[2] or size[4] else ""
            if following == ".":
                position, side = position + 1, ""
        elif text in _SPACES:
            gap = WIDE if gap >= THIN else _SPACES[text]
        elif text in _LAYOUT or (text == "{" and following == "}" and _is_idle(kept)):
            position += text == "{"
            gap = gap or " "
        elif text == "{" and _is_braced_sign(tokens[position : position + 2], kept):
            kept.append(TexToken(usual_spelling(following), tokens[position].place, gap))
            position, gap = position + 2, ""
        elif not text.startswith("%"):
            if text in ("<", ">") and following == "=":
                text, position = f"{text}=", position + 1
            kept.append(TexToken(f"\\{side}vert" if text == "|" and side else text, place, gap))
            gap = side = ""
    return kept


def _is_braced_sign(after: Sequence[TexToken], before: Sequence[TexToken]) -> bool:
    """Whether a `{` opens a group such as `{-}`, whose braces only close up the spaces."""
    texts = [usual_spelling(token.text) for token in after]
    is_sign = texts[1:] == ["}"] and texts[0] in ("+", "-", "*", "/", "=", "<", ">", "<=", ">=")
    return is_sign and _is_idle(before)


def _greek(text: str) -> str:
    name = fold_name(text) if "Α" <= text <= "ϵ" else text
    return f"\\{name}" if len(name) > len(text) else text


def _is_idle(before: Sequence[TexToken]) -> bool:
    """Whether a `{}` after these tokens is only there for spacing, and is no argument."""
    return not before or before[-1].text not in ("^", "_", *ARGUMENT_COUNTS)
