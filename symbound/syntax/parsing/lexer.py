"""Text to tokens. Mathematical symbols become their ASCII here, and keep their true columns."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from symbound.support.errors import InputError, Place
from symbound.syntax.limits import MAX_NUMERAL_DIGITS, MAX_NUMERAL_EXPONENT
from symbound.syntax.parsing.blocks import BLOCK_WORDS
from symbound.terms.binders import EXTREMA, INTEGRAL_WORD
from symbound.terms.constructors import BIG_WORDS

RESERVED = frozenset(
    ["and", "or", "not", "in", "subset", "forall", "exists", "fun", "if", "then", "else"]
)


class Token(NamedTuple):
    kind: str  # NAME, NUMBER, STRING, EXTREMUM, INTEGRAL, punctuation or a reserved word
    text: str
    place: Place
    indent: int  # its column, from 0, with a tab stop every 8 columns
    starts_line: bool
    spelling: str = ""  # a name as it was typed


_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho "
    "sigma tau upsilon phi chi psi omega"
)
_GREEK = dict(zip("αβγδεζηθικλμνξοπρστυφχψω", _GREEK_NAMES.split(), strict=True))
_LETTERS = str.maketrans(
    _GREEK
    | {letter.upper(): name.capitalize() for letter, name in _GREEK.items()}
    | {"′": "'", "’": "'"}
)
# Other ways to type the very same letter or digit, and Greek letters that have two shapes.
_RETYPED = str.maketrans("µℓϵ′’₀₁₂₃₄₅₆₇₈₉", "μlε''0123456789")
_GREEK_SHAPES = str.maketrans("ϑϰϱςϕ", "θκρσφ")
_SPELLINGS = {
    "<=": "≤⩽≦", ">=": "≥⩾≧", "!=": "≠", "*": "·⋅∙×∗", "/": "÷∕⁄", "-": "−–‐‑", "~": "∼",
    "->": "→", "=>": "⇒⟹", "<=>": "⇔⟺↔", ":=": "≔", "..": "…", "|": "∣", "{ }": "∅",
    "in": "∈∊", "not in": "∉", "subset": "⊆", "and": "∧", "or": "∨", "not": "¬",
    "forall": "∀", "exists": "∃", "real": "ℝ", "int": "ℤ", "nat": "ℕ",
}  # fmt: skip
_SYMBOLS = {symbol: plain for plain, symbols in _SPELLINGS.items() for symbol in symbols}
_SYMBOLS |= {record.sign: word for word, record in BIG_WORDS.items() if record.sign}
_RAISED = "¹²³ªº⁰-ⁿʰ-ʸˠ-ˤᴬ-ᵡᶛ-ᶿ"
_LOWERED_LETTERS = "ᵢ-ᵪₐ-ₜⱼ"
_LETTER = rf"[^\W\d{_RAISED}{_LOWERED_LETTERS}ℝℤℕ¼-¾⅐-⅞]"
_TOKEN = re.compile(
    rf"""(?P<skip>(?:[^\S\n]|[\u200b\u2060\ufeff])+|\#[^\n]*)
    |(?P<newline>\n)
    |(?P<name>{_LETTER}(?:{_LETTER}|[0-9]|[\u0300-\u036f])*['′’]*)
    |(?P<number>(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+−]?[0-9]+)?)
    |(?P<mark><=>|:=|=>|->|<=|>=|!=|\.\.|\*\*|[-+*/^=<>()\[\]{{}},:|~.√])
    |(?P<prose>\"\"\"(?s:.*?)\"\"\")
    |(?P<string>(?!\"\"\")"[^"\n]*"|[“„][^“”\n]*[”“])
    |(?P<raised>[{_RAISED}]+)
    |(?P<other>.)""",
    re.VERBOSE,
)
_DRAWS = re.compile(r"\s*\[[^][]*[~∼]")  # after `E` or `Pr`
_WORD = r"\s*[\w\u0300-\u036f'′’]++\s*"
_BINDINGS = re.compile(rf"\s*\[{_WORD}(,{_WORD})*(in\b|[∈∊]|:(?!=))")  # which no index can be
_SETTING = re.compile(r"\s*(:=|≔)")
_ADVICE = {
    "\\": "LaTeX commands are not read here; write, for example, `sqrt(x)` and `delta`",
    "!": "write `factorial(n)` for n!, or `not p`",
    "&": "write `and`",
    "%": "write 5% as `0.05`; a comment starts with `#`",
    ";": "separate items with `,`",
    "∪": "write `union(A, B)`",
    "∩": "write `{x in A : x in B}`",
    "⊂": "write `subset` or `⊆`",
    "‖": "write `norm(m, v)`",
    "'": 'a title goes in double quotes, "like this"',
}


def fold_name(name: str) -> str:
    """A name as the language knows it: `δ₁` is `delta1`, and `ℓ` is `l`."""
    if name.isascii():
        return name
    return unicodedata.normalize("NFKC", name).translate(_GREEK_SHAPES).translate(_LETTERS)


def are_one_name(first: str, second: str) -> bool:
    """Whether two spellings that fold alike are the same letters, as `δ` and `delta` are.

    `ℒ` and `L` are not, nor are `ϕ` and `φ`, though either of these may be spelt `phi`.
    """
    pair = [unicodedata.normalize("NFC", each).translate(_RETYPED) for each in (first, second)]
    if any(each.isascii() for each in pair):
        pair = [each.translate(_GREEK_SHAPES) for each in pair]
    return pair[0].translate(_LETTERS) == pair[1].translate(_LETTERS)


class SeenNames:
    """The spellings met so far in one block or claim. It refuses two that folding would merge."""

    def __init__(self) -> None:
        self._spellings: dict[str, list[str]] = {}

    def add(self, spelling: str, place: Place) -> None:
        name = fold_name(spelling)
        others = self._spellings.setdefault(name, [])
        if spelling in others:
            return
        for other in others:
            if not are_one_name(other, spelling):
                message = f"`{other}` and `{spelling}` would both be read as `{name}`"
                raise InputError(f"{message}; give one of them another name", place)
        others.append(spelling)


def tokenize(text: str, file: str, first_line: int = 1) -> Iterator[Token]:
    """The tokens of normalised text."""
    line, line_start, starts_line = first_line, 0, True
    tab_padding, seen, previous = 0, SeenNames(), ""
    for match in _TOKEN.finditer(text):
        group, written, offset = match.lastgroup, match.group(), match.start()
        indent = offset - line_start + tab_padding
        if group == "skip":
            if "\t" in written:
                phase = indent % 8
                tab_padding += len((" " * phase + written).expandtabs(8)) - phase - len(written)
            continue
        if group == "newline":
            line, line_start, starts_line, tab_padding = line + 1, offset + 1, True, 0
            continue
        place = Place(file, line, offset - line_start + 1)
        if starts_line and written in BLOCK_WORDS and written != "note":  # which may be a name
            seen = SeenNames()
        for kind, plain in _read(group, match, place):
            spelling = written if group == "name" else plain
            if kind == "NAME" and _is_in_scope(match, previous):
                seen.add(spelling, place)
            yield Token(kind, plain, place, indent, starts_line, spelling)
            starts_line, previous = False, kind
        if group == "prose" and "\n" in written:
            line += written.count("\n")
            line_start, tab_padding = offset + written.rindex("\n") + 1, 0


def _is_in_scope(name: re.Match[str], previous: str) -> bool:
    """Whether a name is the block's: not the `E` of `E[z ~ D]`, nor the `D` of `fact(D := t)`."""
    is_setting = previous in ("(", ",") and _SETTING.match(name.string, name.end())
    return not (is_setting or _DRAWS.match(name.string, name.end()))


def _read(group: str | None, match: re.Match[str], place: Place) -> list[tuple[str, str]]:
    """The kinds and plain texts of the tokens that one match stands for."""
    written = match.group()
    if group == "name":
        name = fold_name(written)
        if not name.rstrip("'").isidentifier():
            raise InputError(f"`{written}` cannot be a name", place)
        if name in EXTREMA and _BINDINGS.match(match.string, match.end()):
            return [("EXTREMUM", name)]
        if name == INTEGRAL_WORD and _BINDINGS.match(match.string, match.end()):
            return [("INTEGRAL", name)]
        return [(name if name in RESERVED else "NAME", name)]
    if group == "mark":
        if written == "√" and match.string.startswith("(", match.end()):
            return [("NAME", "sqrt")]
        return [("^", "^") if written == "**" else (written, written)]
    if group == "number":
        return [("NUMBER", _numeral(written.replace("−", "-"), place))]
    if group in ("prose", "string"):
        return [("STRING", written[3:-3] if group == "prose" else written[1:-1])]
    if written in ("∫", "∞"):
        return [("INTEGRAL", INTEGRAL_WORD) if written == "∫" else ("NAME", written)]
    if group == "raised":
        if re.compile(r"\s*(\^|\*\*)").match(match.string, match.end()):
            raise InputError("a power of a power needs brackets: write `(x^2)^3`", place)
        plain = f"^({unicodedata.normalize('NFKC', written)})"
    elif written in _SYMBOLS:
        plain = _SYMBOLS[written]
    else:
        raise InputError(_unknown_character(written), place)
    try:
        return [(token.kind, token.text) for token in tokenize(plain, place.file)]
    except InputError as error:
        raise InputError(error.message, place) from None


def _numeral(text: str, place: Place) -> str:
    digits, _, exponent = text.lower().partition("e")
    if (
        max(len(digits.replace(".", "")), len(exponent)) > MAX_NUMERAL_DIGITS
        or abs(int(exponent or 0)) > MAX_NUMERAL_EXPONENT
    ):
        raise InputError(
            f"this numeral is too large: the limits are {MAX_NUMERAL_DIGITS} digits "
            f"and an exponent of {MAX_NUMERAL_EXPONENT}",
            place,
        )
    return text


def _unknown_character(character: str) -> str:
    if character in '"“„':
        return 'this quotation is never closed; text of several lines goes between """ and """'
    shown = f"`{character}`" if character.isprintable() else f"U+{ord(character):04X}"
    advice = _ADVICE.get(character)
    if re.fullmatch(f"[{_LOWERED_LETTERS}]", character):
        advice = "write an index in square brackets, as in `x[i]`"
    elif re.fullmatch("[¼-¾⅐-⅞]", character):
        advice = "write a fraction with a slash, as in `1/2`"
    return f"unexpected character {shown}" + (f": {advice}" if advice else "")
