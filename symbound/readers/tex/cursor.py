"""A position in a formula's tokens, and the reading of its numerals and names."""

import re
from collections.abc import Sequence

from symbound.readers.tex.commands import NAMED_FUNCTIONS
from symbound.readers.tex.tokens import THIN, TexToken, group_end, spelling
from symbound.support.errors import InputError, Place
from symbound.syntax.limits import MAX_NUMERAL_DIGITS
from symbound.syntax.parsing import tree

GREEK = frozenset(
    re.findall(
        r"\w+",
        "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
        "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Upsilon Phi Psi Omega Pi Sigma ell",
    )
)
_VARIANTS = {f"var{name}": name for name in ("epsilon", "phi", "theta", "rho")}
_ACCENTS = (r"\hat", r"\bar", r"\tilde")
_FONTS = {r"\mathcal": "cal", r"\mathfrak": "frak", r"\mathscr": "scr"}
FONTS = dict.fromkeys([r"\mathbf", r"\boldsymbol", r"\bm", r"\pmb", r"\textbf"], "bf")
FONTS |= dict.fromkeys([r"\mathbb", r"\mathds", r"\mathbbm"], "bb") | {r"\mathtt": "tt"}
FONTS |= {f"\\{accent}": accent for accent in ("vec", "dot", "ddot", "check", "underline")}
WORDS = (r"\mathrm", r"\mathit", r"\mathsf", r"\text", r"\textrm", r"\mbox", r"\operatorname")
_PROSE = {"if", "for", "where", "when", "with", "since", "then", "otherwise"}
_PROSE |= {"and", "or", "not", "in", "else", "iff", "because", "whenever", "mod", "all", "true"}
_COMMAND_WORDS = ["sqrt", "frac", "abs", "sin", "cos", "tan", "sum", "pi"]
_COMMAND_WORDS += [*(command[1:] for command in NAMED_FUNCTIONS), *(g for g in GREEK if g[2:])]
# Two letters may well start a product, so these count only as a whole word.
_NEEDS_BACKSLASH = re.compile("|".join(re.escape(w) + "$" * (len(w) < 3) for w in _COMMAND_WORDS))


def is_digit(text: str) -> bool:
    return len(text) == 1 and "0" <= text <= "9"


def is_letter(text: str) -> bool:
    return len(text) == 1 and text.isascii() and text.isalpha()


def is_plain_name(text: str) -> bool:
    return is_letter(text) or (text[:1] == "\\" and (text[1:] in GREEK or text[1:] in _VARIANTS))


def starts_name(text: str) -> bool:
    return is_plain_name(text) or text in (*_ACCENTS, *_FONTS, *WORDS)


def ambiguous(what: str, advice: str, place: Place) -> InputError:
    return InputError(f"{what} is ambiguous: {advice}", place)


class Cursor:
    def __init__(self, tokens: Sequence[TexToken], place: Place) -> None:
        last = tokens[-1] if tokens else TexToken("", place)
        end = Place(last.place.file, last.place.line, last.place.column + len(last.text))
        self.tokens, self.position = [*tokens, TexToken("", end, " ")], 0

    def peek(self, ahead: int = 0) -> TexToken:
        return self.tokens[min(self.position + ahead, len(self.tokens) - 1)]

    def take(self) -> TexToken:
        token = self.peek()
        self.position = min(self.position + 1, len(self.tokens) - 1)
        return token

    def accept(self, *texts: str) -> TexToken | None:
        return self.take() if self.peek().text in texts else None

    def expect(self, text: str) -> None:
        if not self.accept(text):
            raise self.unexpected(f"`{text}`")

    def unexpected(self, wanted: str) -> InputError:
        text, place, _ = self.peek()
        if not text:
            return InputError(f"the formula ends where {wanted} is expected", place)
        shown = f"`{text[:40]}`" if text.isprintable() else f"U+{ord(text[-1]):04X}"
        return InputError(f"{shown} is not read here: {wanted} is expected", place)

    def ahead(self, count: int) -> str:
        return "".join(self.peek(offset).text for offset in range(count))

    def argument_text(self, ahead: int = 0) -> tuple[str, int]:
        """The spelling of the argument that many tokens ahead, and the position after it."""
        start = self.position + ahead
        end = group_end(self.tokens[:-1], start)
        return spelling(self.tokens[start:end]), end

    def numeral(self) -> tree.Numeral:
        place, digits = self.peek().place, ""
        while True:
            text, _, gap = self.peek()
            thousand = is_digit(text) and gap == THIN and self._has_three_digits(0)
            is_point = text == "." and "." not in digits and is_digit(self.peek(1).text)
            if ((is_digit(text) or is_point) and not (gap and digits)) or thousand:
                digits += self.take().text
            elif self.ahead(3) == "{,}" and self._has_three_digits(3) and digits[0] != "0":
                self.position += 3
            else:
                break
        if len(digits) > MAX_NUMERAL_DIGITS:
            message = f"this numeral is too large: the limit is {MAX_NUMERAL_DIGITS} digits"
            raise InputError(message, place)
        exponent = re.match(r"[eE][-+]?[0-9]", self.ahead(3))
        if exponent and not any(self.peek(n).gap for n in range(exponent.end())):
            raise ambiguous(f"`{digits}{exponent[0]}`", r"write `\times 10^{...}`", place)
        return tree.Numeral(f"0{digits}" if digits[0] == "." else digits, place=place)

    def _has_three_digits(self, offset: int) -> bool:
        return [is_digit(self.peek(offset + n).text) for n in range(4)] == [True] * 3 + [False]

    def stem(self) -> tuple[str, str]:
        """Read a name without its scripts. Give it and its spelling: `Rhat` and `\\hat{R}`."""
        self._refuse_bare_word()
        self._lift_scripts()
        text, place, _ = self.take()
        if is_letter(text):
            return text, text
        if text[1:] in GREEK or text[1:] in _VARIANTS:
            return _VARIANTS.get(text[1:], text[1:]), text
        if text in _ACCENTS and self.peek().text not in _ACCENTS:
            braced = self.accept("{")
            if starts_name(self.peek().text) and self.peek().text not in _ACCENTS:
                name, written = self.stem()
                if not braced or self.accept("}"):
                    return name + text[1:], f"{text}{{{written}}}"
        elif text not in _ACCENTS:
            start = self.position
            word, self.position = self.argument_text()
            is_spaced = any(token.gap for token in self.tokens[start + 1 : self.position])
            word, is_prose = word.replace(r"\_", "_"), is_spaced or word.lower() in _PROSE
            if re.fullmatch("[A-Za-z][A-Za-z0-9_]*", word) and not is_prose:
                written = f"{text}{{{word}}}" if text in _FONTS else rf"\mathrm{{{word}}}"
                return _FONTS.get(text, "") + word, "e" if written == r"\mathrm{e}" else written
        raise InputError(f"`{text}` is read only round one name", place)

    def unbrace_name(self, *, always: bool = False) -> None:
        """Drop the braces of `{w}_k`, if that comes next; or `always`, of any `{w}`."""
        start = self.position
        if self.peek().text != "{" or not (
            starts_name(self.peek(1).text) or self.peek(1).text in FONTS
        ):
            return
        end = group_end(self.tokens[:-1], start)
        takes_argument = not is_plain_name(self.peek(1).text)
        name_end = group_end(self.tokens, start + 2) if takes_argument else start + 2
        if name_end == end - 1 and (always or self.tokens[end].text in ("_", "'")):
            first = self.peek(1)._replace(gap=self.peek().gap)
            self.tokens[start:end] = [first, *self.tokens[start + 2 : end - 1]]

    def _lift_scripts(self) -> None:
        """Make `\\mathrm{err_t}` into `\\mathrm{err}_t`, so that its subscript is seen."""
        if is_plain_name(self.peek().text) or self.peek(1).text != "{":
            return
        closer = group_end(self.tokens[:-1], self.position + 1) - 1
        first = self.position + 2
        while first < closer and not self._starts_an_index(first):
            first = group_end(self.tokens, first)
        end = first
        while end < closer and self.tokens[end].text in ("_", "^"):
            end = group_end(self.tokens, end + 1)
        if first < end == closer:
            self.tokens.insert(first, self.tokens.pop(closer))

    def _starts_an_index(self, position: int) -> bool:
        """Whether a subscript starts here, or a superscript that is a round and no power."""
        above = [token.text for token in self.tokens[position : position + 3] if token.text != "{"]
        return above[:1] == ["_"] or above[:2] in (["^", "t"], ["^", "("], ["^", "*"])

    def _refuse_bare_word(self) -> None:
        """Refuse `ln x`, which TeX reads as l·n·x although its author meant a logarithm."""
        word = ""
        while len(word) < 9 and is_letter((token := self.peek(len(word))).text):
            if word and token.gap:
                break
            word += token.text
        if word in _PROSE or word in ("is", "eps", "int", "nat", "real", "integer"):
            advice = r"words go in `\text`, and the factors of a product need spaces between them"
            raise ambiguous(f"`{word}`", advice, self.peek().place)
        if word.startswith(("Var", "Cov")):
            raise ambiguous(f"`{word[:3]}`", r"put it in `\operatorname`", self.peek().place)
        if match := _NEEDS_BACKSLASH.match(word):
            advice = f"write `\\{match[0]}`, or put spaces between the factors of a product"
            raise ambiguous(f"`{match[0]}`", advice, self.peek().place)
