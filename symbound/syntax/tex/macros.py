"""The macros that a document defines for its own mathematics, such as `\\eps` and `\\abs`."""

from collections.abc import Sequence
from dataclasses import dataclass

from symbound.support.errors import InputError
from symbound.syntax.tex.tokens import MAX_TOKENS, Token, group_end, spelling

DEFINERS = (r"\newcommand", r"\renewcommand", r"\providecommand", r"\def", r"\let")


@dataclass(frozen=True)
class _Macro:
    """With no body if it takes its arguments in a way that is not followed here."""

    arity: int
    body: Sequence[Token] | None


def _unbraced(tokens: Sequence[Token]) -> Sequence[Token]:
    return tokens[1:-1] if tokens[0].text == "{" else tokens


class Macros:
    def __init__(self) -> None:
        self._macros: dict[str, _Macro] = {}

    def define(self, tokens: Sequence[Token], start: int) -> int:
        """Learn the definition at `start`, and give the position after it."""
        definer, position = tokens[start].text, start + 1
        position += spelling(tokens[position : position + 1]) == "*"
        end = group_end(tokens, position)
        name, position = spelling(tokens[position:end]), end
        if definer == r"\let":
            end = position + 1 + (spelling(tokens[position : position + 1]) == "=")
            self._macros[name] = _Macro(0, tokens[end - 1 : end])
            return end
        while end < min(len(tokens), position + 40) and tokens[end].text != "{":
            if definer != r"\def" and tokens[position].text != "[":
                break
            end += 1
        parameters, arity = spelling(tokens[position:end]), None
        for count in range(10):
            if parameters in (f"[{count}]", "".join(f"#{n + 1}" for n in range(count))):
                arity = count
        position, end = end, group_end(tokens, end)
        body = None if arity is None else _unbraced(tokens[position:end])
        if definer != r"\providecommand" or name not in self._macros:
            self._macros[name] = _Macro(arity or 0, body)
        return end

    def expand(self, tokens: Sequence[Token]) -> list[Token]:
        """What a macro stands for takes the macro's place in the file."""
        pending, done, work = list(reversed(tokens)), [], 0
        while pending:
            token = pending.pop()
            if (macro := self._macros.get(token.text)) is None:
                done.append(token)
                continue
            if macro.body is None:
                raise InputError(f"the definition of `{token.text}` is not followed", token.place)
            arguments = [_pop_argument(pending, token) for _ in range(macro.arity)]
            body = _substituted(macro.body, arguments, token)
            work += len(body) + 1
            if work > MAX_TOKENS:
                raise InputError(f"`{token.text}` expands to too much, or without end", token.place)
            pending += reversed(body)
        return done


def _pop_argument(pending: list[Token], owner: Token) -> Sequence[Token]:
    argument: list[Token] = []
    depth = 0
    while depth > 0 or not argument:
        if not pending:
            raise InputError(f"`{owner.text}` lacks an argument", owner.place)
        argument.append(pending.pop())
        depth += (argument[-1].text == "{") - (argument[-1].text == "}")
    return _unbraced(argument)


def _substituted(
    body: Sequence[Token], arguments: Sequence[Sequence[Token]], use: Token
) -> list[Token]:
    tokens: list[Token] = []
    numbers = {str(number): argument for number, argument in enumerate(arguments, 1)}
    for token in body:
        if tokens and tokens[-1].text == "#" and token.text in numbers:
            tokens[-1:] = numbers[token.text]
        elif token.text != r"\ensuremath":
            tokens.append(Token(token.text, use.place, token.gap if tokens else use.gap))
        if len(tokens) > MAX_TOKENS:
            break
    return tokens
