"""Users' words, made harmless for LaTeX and for Markdown."""

import re
import unicodedata

from symbound.render.formulas.vocabulary import UNICODE

_SPECIAL = {c: f"\\{c}" for c in "%&#_"} | {
    "\\": r"\ensuremath{\backslash}", "^": r"\textasciicircum{}", "~": r"\ensuremath{\sim}",
    "$": r"\ensuremath{\$}", "<": r"\ensuremath{<}", ">": r"\ensuremath{>}", "|": r"\ensuremath{|}",
    "{": r"\ensuremath{\{}", "}": r"\ensuremath{\}}",
    "[": "{[}", "]": "{]}", "`": "{`}", '"': "''", "–": "--", "—": "---", "‐": "-", "‑": "-",
    "‘": "{`}", "’": "'", "“": "{``}", "”": "''", "„": ",,", "…": r"\dots{}",
    "§": r"\ensuremath{\mathsection}", "√": r"\ensuremath{\surd}", "\N{NO-BREAK SPACE}": "~",
    "ß": r"\ss{}", "ø": r"\o{}", "Ø": r"\O{}", "ł": r"\l{}", "Ł": r"\L{}", "æ": r"\ae{}",
    "Æ": r"\AE{}", "œ": r"\oe{}", "Œ": r"\OE{}", "ı": r"\i{}", "½": "1/2",
}  # fmt: skip
_ACCENTS = {
    "\u0300": "`", "\u0301": "'", "\u0302": "^", "\u0303": "~", "\u0304": "=", "\u0306": "u",
    "\u0307": ".", "\u0308": '"', "\u030a": "r", "\u030b": "H", "\u030c": "v", "\u0327": "c",
}  # fmt: skip
_LETTER = re.compile(r".[\u0300-\u036f]*", re.DOTALL)
_UNBROKEN = 24  # a longer run of characters gets places to break


def tex_text(text: str) -> str:
    """Plain text as LaTeX, in ASCII. A character that pdflatex lacks is shown by its code."""
    text = re.sub(r'(^|(?<=[\s(]))"(?=\w)', "“", text)
    return "".join(map(_tex_word, re.split(r"([ \t\n]+)", text)))


def _tex_word(word: str) -> str:
    if not word.strip(" \t\n"):
        return word and " "
    letters = [_tex_letter(c) for c in _LETTER.findall(unicodedata.normalize("NFC", word))]
    is_long = sum(8 if "U+" in letter else 1 for letter in letters) > _UNBROKEN
    # The comment ends the source line, which TeX cannot read beyond some length.
    return ("\\allowbreak%\n" if len(word) > 200 else r"\allowbreak{}" * is_long).join(letters)


def _tex_letter(letter: str) -> str:
    if letter in _SPECIAL:
        return _SPECIAL[letter]
    if letter.isascii() and letter.isprintable():
        return letter
    if letter in UNICODE:
        return rf"\ensuremath{{{UNICODE[letter]}}}"
    base, *marks = list(unicodedata.normalize("NFKD", letter))
    if base.isspace() and not marks:
        return " "
    if base.isascii() and base.isalnum() and all(mark in _ACCENTS for mark in marks):
        for mark in marks[:2]:
            base = f"\\{_ACCENTS[mark]}{{{base}}}"
        return base
    return f"{{[}}U+{ord(letter[0]):04X}{{]}}"


def markdown_text(text: str) -> str:
    text = "".join(c if c.isprintable() else " " for c in re.sub(r"\s+", " ", text))
    text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return re.sub(r"([\\`*_\[\]#|$~])", r"\\\1", text)


def markdown_math(tex: str) -> str:
    """Space out a formula so that a viewer without mathematics sees no tag or link in it."""
    return re.sub(r"<(?=\S)", "< ", tex).replace("](", "] (").replace("`", "'")
