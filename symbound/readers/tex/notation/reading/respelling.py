"""Loose spellings, such as `log(x)` or `\\text{min}_x`, made into those that the reader knows."""

import re
from collections.abc import Iterator, Sequence

from symbound.readers.tex.brackets import BRACKETS
from symbound.readers.tex.commands import LARGE_OPERATORS
from symbound.readers.tex.cursor import WORDS, is_digit, is_letter, is_plain_name
from symbound.readers.tex.notation.reading.atoms import DOTS, Tokens, closing, split_at
from symbound.readers.tex.relations import RELATIONS
from symbound.readers.tex.tokens import TexToken, commands, spelling, text_at

_COMMANDS = re.compile("log|ln|exp|(arg)?m(in|ax)|sup|inf|Pr")
# Any other run of letters is a product, unless it is long and can be pronounced.
_NAMES = re.compile(
    r"[Tt]r|Re|Im|KL|TV|[UL]CB|ERM|OPT|MSE|Var|Cov|Reg|Rad|err|sgn|sin|cos|det|dim|vol"
    r"|VC(dim|D)?"
    r"|(?=.{4})[A-Z]?[a-z]*[aeiou][a-z]*"
)
_EVENT = re.compile(
    "(?=.{4})[A-Z]?(?=[a-z]*[aeiou][a-z])[a-z]+([A-Z](?=[a-z]*[aeiou][a-z])[a-z]+)*"
)
_METHOD = re.compile(rf"[A-Z]{{3,5}}|Alg|{_EVENT.pattern}")
_SYNONYMS = dict.fromkeys(DOTS, r"\dots") | dict.fromkeys(commands("searrow nearrow"), r"\to")
_SYNONYMS |= {r"\dag": r"\dagger", r"\varnothing": r"\emptyset", r"\complement": "c"}
# Packages that are not read, such as physics and commath, agree on these.
_FENCED = {r"\norm": (r"\lVert", r"\rVert"), r"\abs": (r"\lvert", r"\rvert")}
_UPRIGHT = {f"\\{word}": word for word in ("Tr", "tr", "rank", "erf", "Re", "Im")}
_UPRIGHT |= dict.fromkeys(commands("d dd"), "d")
_GREEK_OPERATORS = {
    letter: tex
    for tex, big in LARGE_OPERATORS.items()
    for letter, sign in ((r"\Sigma", "∑"), (r"\Pi", "∏"))
    if big.sign == sign
}
_OF_ONE_ARGUMENT = commands("exp log ln")
_ROUND_GRADIENT = re.compile(
    r"(\\(?P<accent>hat|tilde) (?:\{ (?=\\nabla \}))?)?\\nabla (?(accent)(\} )?)"
    r"_ ([kst]|\{ [kst] ([-+] 1 )?\}) ($|[-+*,})\]=<>:]|\\(\||rangle|rVert)|\^ (\{ )?(T |\\top))"
)
_OPENS_ARGUMENT = ("(", "[", r"\{", "_", "^")

Respelling = tuple[Sequence[TexToken], int]  # the new tokens, and the position after the old


def respelt(tokens: Tokens) -> list[TexToken]:
    done: list[TexToken] = []
    position = 0
    while position < len(tokens):
        found = next(filter(None, (rule(tokens, position) for rule in _RULES)), None)
        token = tokens[position]
        new, position = found or ([token], position + 1)
        done += [each._replace(text=_SYNONYMS.get(each.text, each.text)) for each in new]
    return done


def has_only_dots(tokens: Tokens) -> bool:
    """Whether `\\cdot` is the one sign of a product here. The tokens are not simplified."""
    written = re.sub(r"[_^]\s?(\*|\\ast)", "", spelling(tokens))
    has_dot = any(token.text in (r"\cdot", "·", "⋅") for token in tokens)
    return has_dot and not re.search(r"[*×]|\\(times|ast)", written)


def _like(token: TexToken, *texts: str) -> Iterator[TexToken]:
    return (token._replace(text=t, gap="" if k else token.gap) for k, t in enumerate(texts))


def _word(tokens: Tokens, start: int) -> Respelling | None:
    """A function's name in bare letters, or a built-in's in an upright font."""
    first, is_script = tokens[start], text_at(tokens, start - 1) in ("_", "^")
    if first.text in WORDS and text_at(tokens, start + 1) == "{":
        end = closing(tokens, start + 1) + 1
        word, after = spelling(tokens[start + 1 : end]).rstrip("."), text_at(tokens, end)
        if word == "c" and "^" in (text_at(tokens, start - 1), text_at(tokens, start - 2)):
            return [first._replace(text="c")], end  # a complement
        is_applied = after in _OPENS_ARGUMENT or (word in ("log", "ln", "exp") and after not in "}")
        if _COMMANDS.fullmatch(word) and is_applied and not is_script:
            return [first._replace(text=f"\\{word}")], end
        return (tokens[start:end], end) if word.isalpha() else None
    if (
        not is_letter(first.text)
        or is_script
        or re.match(r"\\(math|bm|bold)", text_at(tokens, start - 1))
    ):
        return None
    end = start + 1
    while is_letter(text_at(tokens, end)) and not tokens[end].gap:
        end += 1
    word, after = spelling(tokens[start:end]), text_at(tokens, end)
    if after not in (("(", "[") if len(word) < 3 else _OPENS_ARGUMENT):
        return None
    if word in ("tr", "Tr") and not re.search(
        r"[A-Z]|\\(top|nabla)", spelling(tokens[end : closing(tokens, end)])
    ):
        return None  # with no matrix, it is `t r(x)`
    is_whole = first.gap or not is_letter(text_at(tokens, start - 1))
    if _COMMANDS.fullmatch(word) and (is_whole or word in ("log", "exp")):
        return [first._replace(text=f"\\{word}")], end
    if is_whole and _NAMES.fullmatch(word) and not word.endswith(("log", "exp")):
        return [*_like(first, r"\mathrm", "{"), *tokens[start:end], *_like(first, "}")], end
    return None


def _word_as_argument(tokens: Tokens, start: int) -> Respelling | None:
    """The name of a method in `R_T(UCB)`, or of an event in `\\Pr(Not\\ Found)`."""
    before = [text_at(tokens, start - k) for k in (3, 2, 1)]
    if before[2] not in ("(", "[", "|") or not is_letter(tokens[start].text):
        return None
    end = next((k for k in range(start, len(tokens)) if not is_letter(tokens[k].text)), start)
    pattern = _METHOD if before[0] == "_" and before[1] in "tTn" else _EVENT
    if text_at(tokens, end) not in (")", "]") or not pattern.fullmatch(spelling(tokens[start:end])):
        return None
    letters = [token.text for token in tokens[start:end]]
    if letters == sorted(letters) or all(token.gap for token in tokens[start + 1 : end]):
        return None  # a product, as `abcd` and `m a x y` are
    return [
        *_like(tokens[start], r"\mathrm", "{"),
        *tokens[start:end],
        *_like(tokens[end], "}"),
    ], end


def _natural_base(tokens: Tokens, start: int) -> Respelling | None:
    texts = [text_at(tokens, start + k) for k in range(5)]
    for spelt in ([r"\log", "_", "e"], [r"\log", "_", "{", "e", "}"]):
        if texts[: len(spelt)] == spelt:
            return [tokens[start]._replace(text=r"\ln")], start + len(spelt)
    return None


def _package_command(tokens: Tokens, start: int) -> Respelling | None:
    first = tokens[start]
    if word := _UPRIGHT.get(first.text):
        return list(_like(first, r"\mathrm", "{", *word, "}")), start + 1
    opener = start + 1 + (text_at(tokens, start + 1) == "*")
    if first.text in _FENCED and text_at(tokens, opener) == "{":
        end, (left, right) = closing(tokens, opener), _FENCED[first.text]
        inner = respelt(tokens[opener + 1 : end])
        return [first._replace(text=left), *inner, tokens[end]._replace(text=right)], end + 1
    return None


def _greek_operator(tokens: Tokens, start: int) -> Respelling | None:
    """`\\Sigma_{i=1}^n` or `\\Pi_{i \\in S}`. With no range, each is a name."""
    sign = _GREEK_OPERATORS.get(tokens[start].text)
    texts = [text_at(tokens, start + k) for k in range(1, 5)]
    is_ranged = texts[:2] == ["_", "{"] and texts[2] in set("ijkst") and texts[3] in ("=", "in")
    return ([tokens[start]._replace(text=sign)], start + 1) if sign and is_ranged else None


def _indicator(tokens: Tokens, start: int) -> Respelling | None:
    """`1_{x > 0}`, `1\\{x > 0\\}` or `I(x > 0)`, in no special font."""
    first, before = tokens[start], text_at(tokens, start - 1)
    if (
        first.text not in ("1", "I")
        or is_digit(before)
        or re.match(r"[_^]|\\(math|bm|bold)", before)
    ):
        return None
    opener = start + 1 + (first.text == "1" and text_at(tokens, start + 1) == "_")
    if text_at(tokens, opener) not in (("{",) if opener > start + 1 else BRACKETS):
        return None
    inner = tokens[opener + 1 : closing(tokens, opener)]
    is_event = split_at(inner, *RELATIONS, "in")[1:] and not split_at(inner, ";", r"\mid")[1:]
    return (list(_like(first, r"\mathbb", "1")), start + 1) if is_event else None


def _gradient(tokens: Tokens, start: int) -> Respelling | None:
    """`\\nabla_t` or `\\tilde\\nabla_t` by itself is a vector, the gradient of round `t`."""
    if tokens[start].text not in (r"\nabla", r"\hat", r"\tilde"):
        return None
    texts = [token.text for token in tokens[start : start + 14]]
    if not (found := _ROUND_GRADIENT.match(" ".join(texts) + " ")):
        return None
    name = "grad" + (found["accent"] or "")
    return list(_like(tokens[start], r"\mathrm", "{", *name, "}")), start + texts.index("_")


def _argument(tokens: Tokens, start: int) -> Respelling | None:
    """Brackets for what braces give to `\\exp` or `\\log`, and for the `1/x` of `\\log 1/x`."""
    first, texts = tokens[start], [text_at(tokens, start + k) for k in range(1, 5)]
    if first.text not in _OF_ONE_ARGUMENT:
        return None
    if texts[0] == "{":
        end = closing(tokens, start + 1) + 1
        inner = tokens[start + 2 : end - 1]
        is_bracket = texts[1] in ("(", "[") and closing(inner, 0) == len(inner) - 1
        # A macro may have put a name in braces, and its argument after them.
        is_compound = texts[1] in ("-", r"\frac") or len(split_at(inner, "+", "-", "/")) > 1
        if not (is_bracket or is_compound) or text_at(tokens, end) in ("^", "_", "!"):
            return None
        inner = inner[1:-1] if is_bracket else inner
    elif first.text != r"\exp" and texts[1] == "/" and is_digit(texts[0]):
        end, inner = start + 4, tokens[start + 1 : start + 4]
        is_usual = texts[2] == r"\delta" or (texts[0] == "1" and is_plain_name(texts[2]))
        if not is_usual or texts[3] not in ("", "}", ")", "]", "+", "-"):
            return None
    else:
        return None
    opener, closer = tokens[start + 1]._replace(text="("), tokens[end - 1]._replace(text=")")
    return [first, opener, *respelt(inner), closer], end


def _loose_list(tokens: Tokens, start: int) -> Respelling | None:
    """The comma that `1, \\dots n` lacks; no sign beside the dots of a product, and no
    quantifier in `\\sum_{\\forall h}`."""
    first, after = tokens[start], text_at(tokens, start + 1)
    if first.text == "*" and after in DOTS and text_at(tokens, start + 2) == "*":
        return [tokens[start + 1]], start + 3
    if first.text in DOTS and text_at(tokens, start - 1) == "," and is_plain_name(after):
        return list(_like(first, first.text, ",")), start + 1
    if first.text == r"\forall" and spelling(tokens[max(start - 3, 0) : start]) == r"\sum_":
        return [], start + 1
    return None


_RULES = (
    _word,
    _word_as_argument,
    _natural_base,
    _package_command,
    _greek_operator,
    _indicator,
    _gradient,
    _argument,
    _loose_list,
)
