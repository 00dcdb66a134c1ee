"""Finding the `dx` that ends an integral, and the sign of a derivative."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from symbound.readers.tex.brackets import CLOSING, OPENING
from symbound.readers.tex.cursor import FONTS, WORDS, is_plain_name, starts_name
from symbound.readers.tex.tokens import TexToken, group_end, spelling
from symbound.support.errors import InputError

Tokens = Sequence[TexToken]

INTEGRAL_SIGN = r"\int"
_MEASURES = (r"\mu", r"\nu", r"\pi", "e")  # as is any capital
_STOPS = ("", "=", "!=", "<", "<=", ">", ">=", ",")


def _end_of_differential(tokens: Tokens, start: int) -> int | None:
    """The position after `dx` or `\\mathrm{d}x`, if that starts here. `dF(x)` and `dW_t` do not."""
    texts = [token.text for token in tokens[start : start + 6]] + [""] * 6
    length = 1
    if texts[0] in WORDS and (texts[1] == "d" or texts[1:4] == ["{", "d", "}"]):
        length = 2 if texts[1] == "d" else 4
    elif texts[0] != "d" or tokens[start - 1].text in ("^", "_"):
        return None
    name, after = texts[length : length + 2]
    is_variable = is_plain_name(name) and name not in _MEASURES and name.islower()
    return start + length + 1 if is_variable and after not in ("^", "_", "(", "'") else None


def _marks(tokens: Tokens, start: int) -> Iterator[tuple[int, int | None, int]]:
    """Yield each integral sign and differential: its start, its end, and that of its integral."""
    depth, position = 0, start
    while depth >= 0 and position < len(tokens) - 1:
        text, following = tokens[position].text, position + 1
        if depth == 0 and text in _STOPS:
            return
        if depth == 0 and text == INTEGRAL_SIGN:
            yield position, None, following
        elif depth == 0 and (end := _end_of_differential(tokens, position)):
            yield position, end, (following := end)
        elif depth == 0 and text == r"\frac" and tokens[following].text == "{":
            top = group_end(tokens, following)
            inside = (
                k for k in range(following, top) if _end_of_differential(tokens, k) == top - 1
            )
            if (found := next(inside, None)) is not None:
                yield found, top - 1, (following := group_end(tokens, top))
        depth += (text in (*OPENING, r"\langle")) - (text in (*CLOSING, r"\rangle"))
        position = following


def split_integrand(tokens: Tokens, start: int) -> tuple[TexToken, list[TexToken], int]:
    """The variable of the integral whose integrand is at `start`, that, and the position after."""
    marks, waiting = list(_marks(tokens, start)), 1
    signs = sum(end is None for _, end, _ in marks)
    for first, end, after in marks if len(marks) == 2 * signs + 1 else ():
        waiting += 1 if end is None else -1
        if end is not None and not waiting:
            is_bare = first == start or (after > end and tokens[first - 1].text == "{")
            one = [TexToken("1", tokens[first].place)] * is_bare
            return tokens[end - 1], [*tokens[start:first], *one, *tokens[end:after]], after
    raise InputError(r"an integral is read only as `\int_a^b ... \, dx`", tokens[start].place)


def goes_on(tokens: Tokens, start: int, variable: TexToken) -> bool:
    """Whether the factors after an integral use its variable, and no other integral is over it."""
    depth, is_used = 0, False
    for k in range(start, len(tokens) - 1):
        text = tokens[k].text
        depth += (text in OPENING) - (text in CLOSING)
        if depth < 0 or (depth == 0 and text in (*_STOPS, "+", "-")):
            break
        if (end := _end_of_differential(tokens, k)) and tokens[end - 1].text == variable.text:
            return False
        is_used |= text == variable.text and tokens[k + 1].text not in ("_", "'")
    return is_used


class DerivativeSign(NamedTuple):
    """`body` is empty if the derivative is of what comes after `end`."""

    variable: Tokens
    order: str
    body: Tokens
    end: int


def derivative_at(tokens: Tokens, start: int) -> DerivativeSign | None:
    r"""`\frac{df}{dx}` or `\frac{\partial^2}{\partial x^2}`; or `\nabla_x` before no name."""
    if tokens[start].text == r"\frac":
        top, middle = _argument(tokens, start + 1)
        bottom, end = _argument(tokens, middle)
        body, variable = _after_d(top), _after_d(bottom)
        if body is None or not variable:
            return None
        order = "1"
        if spelling(body[:1]) == "^":
            power, after = _argument(body, 1)
            order, body = spelling(power), body[after:]
            variable = variable[: max(k * (t.text == "^") for k, t in enumerate(variable)) or None]
        # A plain `d` may be a dimension.
        is_name = is_plain_name(variable[0].text) and spelling(variable[1:2]) in ("", "_", "^")
        has_signs = any(token.text in "+-*/" for token in (*variable, *body[:1]))
        if top[0].text != "d" or ((is_name or variable[0].text in FONTS) and not has_signs):
            return DerivativeSign(variable, order, body, end)
    elif spelling(tokens[start : start + 2]) == r"\nabla_":
        variable, end = _argument(tokens, start + 2)
        following = spelling(tokens[end:][:1])
        if following not in ("", "^", *FONTS) and not starts_name(following):
            return DerivativeSign(variable, "1", (), end)
    return None


def _argument(tokens: Tokens, start: int) -> tuple[Tokens, int]:
    end = group_end(tokens, start)
    return tokens[start + 1 : end - 1] if tokens[start].text == "{" else tokens[start:end], end


def _after_d(tokens: Tokens) -> Tokens | None:
    texts = [token.text for token in tokens[:4]] + [""]
    if texts[0] in ("d", r"\partial"):
        return tokens[1:]
    if texts[0] in WORDS and (texts[1] == "d" or texts[1:4] == ["{", "d", "}"]):
        return tokens[2 if texts[1] == "d" else 4 :]
    return None
