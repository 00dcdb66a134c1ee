"""Saying what is wrong with text that does not parse, and with a name that is not known."""

from collections.abc import Collection, Iterable, Sequence

from symbound.support.errors import InputError
from symbound.syntax.parsing.blocks import BLOCK_WORDS
from symbound.syntax.parsing.lexer import RESERVED, Token
from symbound.syntax.parsing.parse_tables import END
from symbound.terms.constructors import BIG_WORDS, BUILT_IN

STEP_WORDS = (
    "by", "calc", "have", "take", "obtain", "cases", "case", "induction", "assume", "let", "routine"
)  # fmt: skip
# At the start of a line these are always keywords, so that an unfinished line is reported as such.
CLAUSE_WORDS = frozenset(
    {*BLOCK_WORDS, *STEP_WORDS, "fix", "show", "example", "requires"} - {"note", "case", "routine"}
)
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_OPERATORS = frozenset(
    [*"+-*/^=<>([", "!=", "<=", ">=", "..", "=>", "<=>", "and", "or", "in", "subset", "not"]
)
_EXPRESSION_STARTS = frozenset(
    {*"([{-√", "NAME", "NUMBER", "not", "forall", "exists", "fun", "if", "whp", "E", "Pr"}
    | {*BIG_WORDS, "EXTREMUM", "INTEGRAL"}
)
_PLAIN = {"NAME": "a name", "STRING": "text in double quotes", END: "the end"}


def suggestion(name: str, known: Iterable[str], cutoff: float = 0.7) -> str:
    """The tail of a message that offers the nearest known name, or nothing."""
    from difflib import get_close_matches

    by_lower_case = {other.lower(): other for other in sorted(known) if other != name}
    nearest = get_close_matches(name.lower()[:100], by_lower_case, n=1, cutoff=cutoff)
    return f"; did you mean `{by_lower_case[nearest[0]]}`?" if nearest else ""


def diagnose(tokens: Sequence[Token], position: int, expected: Collection[str]) -> InputError:
    """The error for a parse that stopped at `position`, where only `expected` could come."""
    token = tokens[position]
    previous = tokens[position - 1] if position else token._replace(kind="", text="")
    opener = _innermost_opener(tokens[:position])
    is_closer = token.kind in _CLOSERS.values()
    if opener and _CLOSERS[opener.kind] in expected:
        if token.kind == END or (token.kind == "NAME" and token.text in CLAUSE_WORDS):
            return InputError(f"this `{opener.kind}` is never closed", opener.place)
        if is_closer:
            where = f"line {token.place.line}, column {token.place.column}"
            message = f"this `{opener.kind}` is closed by the `{token.kind}` at {where}"
            return InputError(message, opener.place)
    if is_closer and not opener:
        return InputError(f"this `{token.kind}` closes nothing", token.place)
    if advice := _advice(previous, token, expected):
        return InputError(advice, token.place)
    if _is_subset_with_bar(tokens[:position], opener):
        return InputError("write a subset with a colon: `{x in A : p}`", token.place)
    found = {END: "the text ends", "STRING": "found a quotation"}.get(token.kind)
    message = f"expected {_in_words(expected)}, but {found or f'found `{token.text[:40]}`'}"
    if token.kind == "NAME":
        message += suggestion(token.text, _keywords(expected))
    return InputError(message, token.place)


def _keywords(expected: Collection[str]) -> list[str]:
    return [kind for kind in expected if kind.isalpha() and kind.islower()]


def _innermost_opener(tokens: Sequence[Token]) -> Token | None:
    openers: list[Token] = []
    for token in tokens:
        if token.kind in _CLOSERS:
            openers.append(token)
        elif token.kind in _CLOSERS.values():
            openers.pop()
    return openers[-1] if openers else None


def _is_subset_with_bar(tokens: Sequence[Token], opener: Token | None) -> bool:
    if opener is None or opener.kind != "{":
        return False
    kinds = [token.kind for token in tokens[tokens.index(opener) + 1 :]]
    return kinds[:2] == ["NAME", "in"] and "|" in kinds


def _advice(previous: Token, token: Token, expected: Collection[str]) -> str | None:
    """What to write instead, for the mistakes that people often make."""
    wants_operand, wants_operator = "NUMBER" in expected, "*" in expected and "+" in expected
    if token.kind == "|" and wants_operand:
        return "write `abs(x)` for an absolute value, or `card(A)` for the size of a set"
    if token.kind == "|" and "given" in expected:
        return "write a conditional probability as `Pr[z ~ D](p given q)`"
    if token.kind == "=" and previous.kind == "=":
        return "write `=` for equality"
    if previous.kind + token.kind in ("=<", "<>"):
        return "the comparisons are =, !=, <, <=, > and >="
    if token.kind == "=" and ":=" in expected:
        return "write `:=` to give a name its value"
    if wants_operand and (token.kind in ("if", "forall", "exists", "fun", "not")):
        return f"here `{token.text}` needs brackets around it: `({token.text} ...)`"
    is_binder = token.text in (*BIG_WORDS, "E") or token.kind in ("EXTREMUM", "INTEGRAL")
    if wants_operand and previous.kind == "^" and is_binder:
        return f"an exponent that starts with `{token.text}` needs brackets around it"
    if token.kind == "^" and wants_operator:
        return "write `sqrt(x^2)` or `sqrt(x)^2`, whichever is meant"
    if token.kind in RESERVED and "NAME" in expected and not wants_operand:
        return f"`{token.text}` is a reserved word, and cannot be a name"
    follows_on = token.kind in ("NAME", "NUMBER", "√") and not token.starts_line
    if wants_operator and follows_on and token.text not in CLAUSE_WORDS:
        if previous.text in BUILT_IN and BUILT_IN[previous.text].arity:
            return f"a function needs brackets: write `{previous.text}({token.text})`"
        is_misspelt = len(token.text) > 1 and suggestion(token.text, _keywords(expected))
        if is_misspelt or (":" in expected and ")" not in expected and previous.kind == "NAME"):
            return None
        left = previous.text if previous.kind in ("NAME", "NUMBER") else f"...{previous.text}"
        return f"a product needs `*`: write `{left}*{token.text}`"
    return None


def _in_words(expected: Collection[str]) -> str:
    rest = set(expected) - {"given"}
    groups: list[tuple[str, str, Collection[str]]] = [
        ("NUMBER", "an expression", _EXPRESSION_STARTS),
        ("seq", "a sort", ("NAME", "(", "set", "seq", "dist")),
        ("+", "an operator", _OPERATORS),
        ("calc", "a proof step", (*STEP_WORDS, "example")),
        ("theorem", "a new block such as `theorem` or `define`", (*BLOCK_WORDS, END)),
    ]
    words = []
    for sign, description, members in groups:
        if sign in rest:
            words.append(description)
            rest -= set(members)
    words += [_PLAIN.get(kind, f"`{kind}`") for kind in sorted(rest, key=lambda k: (k == END, k))]
    return words[0] if len(words) == 1 else f"{', '.join(words[:-1])} or {words[-1]}"
