"""The macros that a document defines for its own mathematics, such as `\\eps` and `\\abs`."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count

from symbound.readers.tex.commands import ARGUMENT_COUNTS
from symbound.readers.tex.definers import (
    NO_VALUE,
    REQUIRED,
    STAR,
    UNKNOWN_MACRO,
    Macro,
    MacroFamily,
    Parameter,
    Tokens,
    definition_at,
    family_at,
    names_defined_in,
    unbraced,
)
from symbound.readers.tex.expressions import is_known
from symbound.readers.tex.tokens import (
    MAX_TOKENS,
    TexToken,
    commands,
    spelling,
    usual_spelling,
)
from symbound.support.errors import InputError, Place

# Packages rewrite these for the sake of layout, and never give them another meaning.
_ONLY_LAYOUT = re.compile(
    r"[^\\].*|\\([\\{}]|left|right|label|tag|nonumber|notag|(eq)?ref|begin|end|csname|expandafter)"
)
_SHORT_COMMANDS = commands("bf bm rm sf sc sl it tt cr dh th pm mp lg ll gg ni wp wr")
_NO_MEANING = commands("relax undefined @undefined")
_TEST = re.compile(r"\\If(Boolean|Value|NoValue)(TF|T|F)|\\if(strempty|blank|thenelse)")
_CLOSERS = {"}": "{", r"\end": r"\begin", r"\endgroup": r"\begingroup", r"\fi": r"\if"}
_STRUCTURE = re.compile(
    r"\\(begin|end)(align(?!ed)|equation|(IEEE)?eqnarray|gather(?!ed)|multline|displaymath|proof"
    r"|the?o?r?e?m|lem|prop|cor|def)|\\\[(?!\d)|\\\]|\\((sub)*section|chapter)"
)


class _Unexpandable(InputError):
    def __init__(self, message: str, use: TexToken) -> None:
        super().__init__(message.format(use.text), use.place)
        self.name = use.text


@dataclass(frozen=True, slots=True)
class _PlaceInMacro(Place):
    """A place of its own for each token of an expansion, since the reader uses places as keys."""

    serial: int = 0


def _is_layout(name: str, *, is_nested: bool) -> bool:
    """Whether a definition leaves the mathematics as it was, as one of `\\,` in a title does."""
    return bool(_ONLY_LAYOUT.fullmatch(name)) or (is_nested and not name[1:].isalpha())


class Macros:
    def __init__(self) -> None:
        self._macros: dict[str, Macro] = {}
        self._families: list[MacroFamily] = []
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
            self._macros.update(dict.fromkeys(ended, UNKNOWN_MACRO))
            self._depths[opener] -= 1

    def ends_display(self, name: str) -> bool:
        body = self._macros.get(name, UNKNOWN_MACRO).body or ()
        return any(token.text in (r"\end", r"\]") for token in body)

    def define(self, tokens: Tokens, start: int) -> int:
        """Learn the definition at `start`, and give the position after it."""
        name, macro, end = definition_at(tokens, start)
        definer, body = tokens[start].text, tokens[start + 1 : end]
        self.find_families(tokens, range(start, end))
        if macro.is_alias:
            macro = self._meaning(spelling(macro.body or ())) or macro
        elif "@" not in name:  # no author calls a package's own macros
            inner = names_defined_in(macro.body or () if macro.is_paired else body)
            self._volatile.update(each for each in inner if not _is_layout(each, is_nested=True))
        meaning = spelling(macro.body or ())
        is_cleared = macro.is_alias and meaning in _NO_MEANING  # for a package to define it anew
        if is_cleared or (is_known(name) and meaning == rf"\operatorname{name[1:]}"):
            self._macros.pop(name, None)
        elif not _is_layout(name, is_nested=self._depths["{"] > 0):
            if name in self._macros or is_known(name):
                if definer.lower().startswith(r"\provide"):
                    return end
                for opener in _CLOSERS.values():
                    self._redefined_in[opener, self._depths[opener]].add(name)
            self._macros[name] = macro
        return end

    def find_families(self, tokens: Tokens, positions: Iterable[int]) -> None:
        for position in (k for k in positions if tokens[k].text.endswith(("def", "command"))):
            if family := family_at(tokens, position):
                self._families.append(family)

    def _meaning(self, name: str) -> Macro | None:
        if name in self._volatile:
            return UNKNOWN_MACRO
        if name in self._macros or not self._families or name[0] != "\\":
            return self._macros.get(name)
        if is_known(name) or name in _SHORT_COMMANDS:
            return None
        members = [macro for each in reversed(self._families) if (macro := each.member(name))]
        # Which letters a loop ran over is not known. A letter in a font is confused with no other.
        return min(members, key=lambda macro: len(macro.body or ()) == 1, default=None)

    def is_structural(self, name: str, depth: int = 3) -> bool:
        """Whether the macro opens or closes a display, a theorem or a section."""
        body = (self._meaning(name) or UNKNOWN_MACRO).body or ()
        if _STRUCTURE.search(spelling(body)):
            return True
        return depth > 0 and any(self.is_structural(token.text, depth - 1) for token in body[:40])

    def unwrap(self, tokens: list[TexToken], position: int) -> None:
        """Replace the macro at `position`, and its arguments, by its body."""
        use = tokens[position]
        macro = self._meaning(use.text) or UNKNOWN_MACRO
        pending = tokens[position + 1 : position + MAX_TOKENS][::-1]
        end = position + 1 + len(pending)
        body = _body(pending, macro, use)
        tokens[position : end - len(pending)] = body

    def expand(self, tokens: Tokens, *, tolerant: bool = False) -> list[TexToken]:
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

    def _expand(self, tokens: Tokens, barred: set[str]) -> list[TexToken]:
        pending, done, work = list(reversed(tokens)), [], 0
        owed = [0]  # how many arguments a fraction still waits for, at each depth of braces
        while pending:
            token = pending.pop()
            macro = self._meaning(token.text)
            if macro and macro.body and macro.is_alias:
                token, macro = token._replace(text=macro.body[0].text), None
            if token.text in barred:
                token, macro = token._replace(text=f"{token.text} (as defined here)"), None
            body = _branch(pending, token) if macro is None else _body(pending, macro, token)
            if body is None:
                done.append(token)
                _count_argument(owed, token.text)
                continue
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
    owed[-1] = 2 if ARGUMENT_COUNTS.get(usual_spelling(text)) == 2 else max(0, owed[-1] - 1)
    if text == "{":
        owed.append(0)


def _body(pending: list[TexToken], macro: Macro, use: TexToken) -> list[TexToken]:
    """What a macro expands to. Its arguments are taken off the end of `pending`."""
    if macro.body is None:
        raise _Unexpandable("the definition of `{}` is not followed", use)
    for size in (STAR, NO_VALUE) if macro.is_paired else ():
        _pop_parameter(pending, size, use)
    arguments = [_pop_parameter(pending, each, use) for each in macro.parameters]
    return _substituted(macro.body, arguments, use)


def _branch(pending: list[TexToken], use: TexToken) -> list[TexToken] | None:
    """The argument that a test chooses. None if `use` is no test that is understood."""
    if use.text == r"\ensuremath":
        return list(_pop_argument(pending, use))
    if use.text == r"\mathchoice":
        displayed, *_ = (_pop_argument(pending, use) for _ in range(4))
        return list(displayed)
    if use.text == r"\@ifstar":
        starred, plain = _pop_argument(pending, use), _pop_argument(pending, use)
        return list(starred if _pop_parameter(pending, STAR, use) else plain)
    if not (test := _TEST.fullmatch(use.text)):
        return None
    subject = _pop_argument(pending, use)
    branches = {case: _pop_argument(pending, use) for case in test[2] or "TF"}
    text = "".join(token.text for token in subject)
    if test[3] == "thenelse":
        found = re.fullmatch(r"\\isempty\{(.*)\}|\\equal\{(.*)\}\{\}", text)
        # A command in it may be a connective, or a macro that is empty.
        if not found or re.search(r"(?i)\\(or|and)\b|^\\equal\{\\\w+\}", text):
            raise _Unexpandable("the test of `{}` is not followed", use)
        text = found[1] or found[2] or ""
    is_absent = text == spelling(NO_VALUE)
    holds = {"Boolean": bool(text), "Value": not is_absent, "NoValue": is_absent}
    return list(branches.get("T" if holds.get(test[1], not text) else "F", ()))


def _pop_parameter(pending: list[TexToken], parameter: Parameter, owner: TexToken) -> Tokens:
    following = pending[-1].text if pending else ""
    if parameter == REQUIRED:
        return _pop_argument(pending, owner)
    if isinstance(parameter, str):
        return [pending.pop()] if following == "*" else []
    if following != "[":
        return parameter
    pending.pop()
    given: list[TexToken] = []
    while pending and pending[-1].text != "]":
        given += _pop_argument(pending, owner) if pending[-1].text == "{" else [pending.pop()]
    del pending[-1:]
    return given


def _pop_argument(pending: list[TexToken], owner: TexToken) -> Tokens:
    argument: list[TexToken] = []
    depth = 0
    while depth > 0 or not argument:
        if not pending:
            raise _Unexpandable("`{}` lacks an argument", owner)
        argument.append(pending.pop())
        depth += (argument[-1].text == "{") - (argument[-1].text == "}")
    return unbraced(argument)


def _substituted(body: Tokens, arguments: Sequence[Tokens], use: TexToken) -> list[TexToken]:
    tokens: list[TexToken] = []
    numbers = {str(number): argument for number, argument in enumerate(arguments, 1)}
    for token in body:
        if tokens and tokens[-1].text == "#" and token.text in numbers:
            tokens[-1:] = numbers[token.text]
        else:
            tokens.append(TexToken(token.text, use.place, token.gap if tokens else use.gap))
        if len(tokens) > MAX_TOKENS:
            break
    return tokens
