"""The macros that a document defines for its own mathematics, such as `\\eps` and `\\abs`."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

from symbound.readers.tex.commands import BRACED_FUNCTIONS
from symbound.readers.tex.expressions import is_known
from symbound.readers.tex.tokens import (
    MAX_TOKENS,
    TexToken,
    group_end,
    scan,
    spelling,
    usual_spelling,
)
from symbound.support.errors import InputError, Place

_DEFS = (r"\def", r"\gdef")
_COMMANDS = (r"\newcommand", r"\renewcommand", r"\providecommand", r"\DeclareRobustCommand")
_FOLLOWED = (*_COMMANDS, *_DEFS, r"\let")
_OTHER_DEFINER = re.compile(
    r"\\([ex]def|(re)?newrobustcmd|(New|Renew|Declare|Provide)\w*(Command|CommandCopy)"
    r"|Declare(MathOperator|PairedDelimiter\w*|MathSymbol))"
)
_TAKES_TWO = {r"\frac", *(tex for tex, f in BRACED_FUNCTIONS.items() if f.symbol.arity == 2)}
_CLOSERS = {"}": "{", r"\end": r"\begin", r"\endgroup": r"\begingroup", r"\fi": r"\if"}


@dataclass(frozen=True)
class _Macro:
    """A definition. `body` is None if it is of a kind that cannot be expanded here."""

    arity: int
    body: Sequence[TexToken] | None
    is_alias: bool = False  # its one token keeps the meaning that TeX itself gives it
    default: Sequence[TexToken] | None = None  # of an optional first argument
    is_paired: bool = False  # a pair of delimiters, which takes a star or a size first


_UNKNOWN = _Macro(0, None)
_STRUCTURE = re.compile(
    r"\\(begin|end)(align(?!ed)|equation|eqnarray|gather(?!ed)|multline|displaymath|proof|the?o?r?e?m"
    r"|lem|prop|cor|def)|\\\[(?!\d)|\\\]|\\((sub)*section|chapter)"
)


class _Unexpandable(InputError):
    def __init__(self, message: str, use: TexToken) -> None:
        super().__init__(message.format(use.text), use.place)
        self.name = use.text


@dataclass(frozen=True, slots=True)
class _PlaceInMacro(Place):
    """A place of its own for each token of an expansion, since the reader uses places as keys."""

    serial: int = 0


def is_definer(text: str) -> bool:
    return text in _FOLLOWED or _OTHER_DEFINER.fullmatch(text) is not None


def _defined_name(tokens: Sequence[TexToken], start: int) -> tuple[str, int]:
    position = start + 1 + (spelling(tokens[start + 1 : start + 2]) == "*")
    end = group_end(tokens, position)
    return spelling(tokens[position:end]), end


def _unbraced(tokens: Sequence[TexToken]) -> Sequence[TexToken]:
    return tokens[1:-1] if tokens[0].text == "{" else tokens


class Macros:
    def __init__(self) -> None:
        self._macros: dict[str, _Macro] = {}
        self._serials = count()
        self._volatile: set[str] = set()  # redefined by other macros
        self._depths: Counter[str] = Counter()  # of each kind of scope
        self._redefined_in: dict[tuple[str, int], set[str]] = defaultdict(set)

    def pass_over(self, previous: str, text: str, following: str) -> None:
        """Keep track of TeX groups. A macro that is redefined in one is unknown after its end."""
        # A test with its branches in braces, such as `\ifthenelse`, has no `\fi`.
        if (
            text.startswith(r"\if")
            and text != r"\iff"
            and previous != r"\newif"
            and following != "{"
        ):
            self._depths[r"\if"] += 1
        elif text in _CLOSERS.values():
            self._depths[text] += 1
        elif (opener := _CLOSERS.get(text)) and self._depths[opener]:
            ended = self._redefined_in.pop((opener, self._depths[opener]), ())
            self._macros.update(dict.fromkeys(ended, _UNKNOWN))
            self._depths[opener] -= 1

    def ends_display(self, name: str) -> bool:
        body = self._macros.get(name, _UNKNOWN).body or ()
        return any(token.text in (r"\end", r"\]") for token in body)

    def _learn(self, name: str, macro: _Macro) -> None:
        if name in self._macros or is_known(name):
            for opener in _CLOSERS.values():
                self._redefined_in[opener, self._depths[opener]].add(name)
        self._macros[name] = macro

    def define(self, tokens: Sequence[TexToken], start: int) -> int:
        """Learn the definition at `start`, and give the position after it."""
        definer = tokens[start].text
        name, position = _defined_name(tokens, start)
        end = position
        if definer == r"\DeclareMathOperator":
            end = group_end(tokens, position)
            if not (is_known(name) and spelling(tokens[position:end]) == name[1:]):
                command = tokens[start]._replace(text=r"\operatorname")
                self._learn(name, _Macro(0, [command, *tokens[position:end]]))
            return end
        if definer == r"\DeclarePairedDelimiter":
            end = group_end(tokens, middle := group_end(tokens, position))
            opener, closer = _unbraced(tokens[position:middle]), _unbraced(tokens[middle:end])
            left, number, one, right = scan(r"\left#1\right", "")
            self._learn(
                name, _Macro(1, [left, *opener, number, one, right, *closer], is_paired=True)
            )
            return end
        if definer not in _FOLLOWED:
            self._learn(name, _UNKNOWN)
            return end
        if definer == r"\let":
            end = position + 1 + (spelling(tokens[position : position + 1]) == "=")
            meaning = tokens[end - 1 : end]
            alias = _Macro(0, meaning, is_alias=True) if meaning else _UNKNOWN
            self._learn(name, self._meaning(spelling(meaning)) or alias)
            return end
        while end < min(len(tokens), position + 40) and tokens[end].text != "{":
            if definer not in _DEFS and tokens[position].text != "[":
                break
            end += 1
        parameters, arity, default = spelling(tokens[position:end]), None, None
        if re.fullmatch(r"\[\d\]\[.*\]", parameters):
            parameters, default = parameters[:3], tokens[position + 4 : end - 1]
        for wanted in range(10):
            if parameters in (f"[{wanted}]", "".join(f"#{n + 1}" for n in range(wanted))):
                arity = wanted
        position, end = end, group_end(tokens, end)
        body = None if arity is None else _unbraced(tokens[position:end])
        for inner in range(position, end - 1):
            if is_definer(tokens[inner].text):
                following = (token.text for token in tokens[inner + 1 : inner + 4])
                self._volatile.add(next((t for t in following if t not in "{*"), ""))
        if definer != r"\providecommand" or not (name in self._macros or is_known(name)):
            self._learn(name, _Macro(arity or 0, body, default=default))
        return end

    def _meaning(self, name: str) -> _Macro | None:
        return _UNKNOWN if name in self._volatile else self._macros.get(name)

    def is_structural(self, name: str, depth: int = 3) -> bool:
        """Whether the macro opens or closes a display, a theorem or a section."""
        body = (self._meaning(name) or _UNKNOWN).body or ()
        if _STRUCTURE.search(spelling(body)):
            return True
        return depth > 0 and any(self.is_structural(token.text, depth - 1) for token in body[:40])

    def unwrap(self, tokens: list[TexToken], position: int) -> None:
        """Replace the macro at `position`, and its arguments, by its body."""
        macro, use = self._macros[tokens[position].text], tokens[position]
        pending = tokens[position + 1 : position + MAX_TOKENS][::-1]
        end = position + 1 + len(pending)
        body = _substituted(macro.body or (), _pop_arguments(pending, macro, use), use)
        tokens[position : end - len(pending)] = body

    def expand(self, tokens: Sequence[TexToken], *, tolerant: bool = False) -> list[TexToken]:
        """Expand the macros. Errors in an expansion are placed where the macro is used.

        If `tolerant`, one that cannot be expanded is left as a symbol that no reader knows.
        """
        barred: set[str] = set()
        while True:
            try:
                return self._expand(tokens, barred)
            except _Unexpandable as error:
                if not tolerant:
                    raise InputError(error.message, error.place) from None
                barred.add(error.name)

    def _expand(self, tokens: Sequence[TexToken], barred: set[str]) -> list[TexToken]:
        pending, done, work = list(reversed(tokens)), [], 0
        owed = [0]  # how many arguments a fraction still waits for, at each depth of braces
        while pending:
            token = pending.pop()
            macro = self._meaning(token.text)
            if macro and macro.body and macro.is_alias:
                token, macro = token._replace(text=macro.body[0].text), None
            if token.text in barred:
                token, macro = token._replace(text=f"{token.text} (as defined here)"), None
            if macro is None:
                done.append(token)
                _count_argument(owed, token.text)
                continue
            if macro.body is None:
                raise _Unexpandable("the definition of `{}` is not followed", token)
            body = _substituted(macro.body, _pop_arguments(pending, macro, token), token)
            work += len(body) + 1
            if work > MAX_TOKENS:
                raise _Unexpandable("`{}` expands to too much, or without end", token)
            if owed[-1]:  # TeX takes the argument first, and expands it later
                body = [token._replace(text="{"), *body, TexToken("}", token.place)]
            for each in reversed(body):
                file, line, column = each.place.file, each.place.line, each.place.column
                place = _PlaceInMacro(file, line, column, next(self._serials))
                pending.append(each._replace(place=place))
        return done


def _count_argument(owed: list[int], text: str) -> None:
    if text == "}" and len(owed) > 1:
        owed.pop()
        return
    owed[-1] = 2 if usual_spelling(text) in _TAKES_TWO else max(0, owed[-1] - 1)
    if text == "{":
        owed.append(0)


def _pop_arguments(
    pending: list[TexToken], macro: _Macro, owner: TexToken
) -> list[Sequence[TexToken]]:
    if macro.is_paired and pending and pending[-1].text == "*":
        pending.pop()
    first = macro.default
    if (macro.is_paired or first is not None) and pending and pending[-1].text == "[":
        pending.pop()
        given: list[TexToken] = []
        while pending and pending[-1].text != "]":
            given += _pop_argument(pending, owner) if pending[-1].text == "{" else [pending.pop()]
        del pending[-1:]
        first = None if macro.is_paired else given
    optional = [] if first is None else [first]
    return [*optional, *(_pop_argument(pending, owner) for _ in range(macro.arity - len(optional)))]


def _pop_argument(pending: list[TexToken], owner: TexToken) -> Sequence[TexToken]:
    argument: list[TexToken] = []
    depth = 0
    while depth > 0 or not argument:
        if not pending:
            raise _Unexpandable("`{}` lacks an argument", owner)
        argument.append(pending.pop())
        depth += (argument[-1].text == "{") - (argument[-1].text == "}")
    return _unbraced(argument)


def _substituted(
    body: Sequence[TexToken], arguments: Sequence[Sequence[TexToken]], use: TexToken
) -> list[TexToken]:
    tokens: list[TexToken] = []
    numbers = {str(number): argument for number, argument in enumerate(arguments, 1)}
    for token in body:
        if tokens and tokens[-1].text == "#" and token.text in numbers:
            tokens[-1:] = numbers[token.text]
        elif token.text != r"\ensuremath":
            tokens.append(TexToken(token.text, use.place, token.gap if tokens else use.gap))
        if len(tokens) > MAX_TOKENS:
            break
    return tokens
