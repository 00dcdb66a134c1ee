"""Tokens to syntax trees, by the LALR(1) tables of grammar.lark.

The tables are run here and not by lark, for two reasons: a word is a keyword only where the
grammar can use one, so that `E`, `over` and `bound` stay free as names; and with the tables
cached, lark is never imported.
"""

from collections.abc import Iterable, Sequence
from typing import Any

from symbound.support.errors import Place
from symbound.syntax.limits import MAX_DEPTH, too_deep
from symbound.syntax.parsing.blocks import Block
from symbound.syntax.parsing.diagnosis import CLAUSE_WORDS, diagnose
from symbound.syntax.parsing.lexer import Token, tokenize
from symbound.syntax.parsing.nodes import BUILDERS
from symbound.syntax.parsing.parse_tables import END, RULE_MARK, tables
from symbound.syntax.parsing.tree import Expr
from symbound.syntax.text import normalise
from symbound.terms.constructors import BIG_WORDS

_OPENED_BY = dict.fromkeys([*BIG_WORDS, "Pr", "E"], "[") | {"whp": "("}
_UNLIMITED_LISTS = (f"{RULE_MARK}__file", f"{RULE_MARK}__after_show")
_ROOM_FOR_CLAUSES = 12  # the levels of a block that lie outside its terms


class _Repeated(list[Any]):
    """The values of `x*` or `x+`, to be spliced among those of the rule around it."""


def parse_expression(text: str, name: str = "<text>") -> Expr:
    """One term. `name` stands for the file in the places of errors."""
    expression: Expr = _Parser("expression", tokenize(normalise(text, name), name), name).run()
    return expression


def parse_blocks(tokens: Iterable[Token], name: str) -> tuple[Block, ...]:
    blocks: tuple[Block, ...] = _Parser("file", tokens, name).run()
    return blocks


class _Parser:
    def __init__(self, start: str, tokens: Iterable[Token], name: str) -> None:
        self.tables = tables()
        self.name, self.unread = name, iter(tokens)
        self.tokens: list[Token] = []
        self.accepting = self.tables.ends[start]
        self.states = [self.tables.starts[start]]
        self.values: list[tuple[Any, Token, int]] = []  # with its first token and its depth

    def run(self) -> Any:
        actions, rules = self.tables.actions, self.tables.rules
        states = self.states
        position, kind = -1, ""
        while kind != END:
            position += 1
            token = self._token(position)
            kind = self._word_kind(position) if token.kind == "NAME" else token.kind
            before = states.copy()
            while not (kind == END and states[-1] == self.accepting):
                action = actions[states[-1]].get(kind)
                if action is None:
                    terminals = (k for k in actions[before[-1]] if not k.startswith(RULE_MARK))
                    expected = {k for k in terminals if self._accepts(before, k)}
                    raise diagnose(self.tokens, position, expected)
                if action >= 0:
                    states.append(action)
                    self.values.append((token, token, 0))
                    break
                origin, length, builder, kept = rules[~action]
                if builder:
                    self._build(origin, length, builder, kept, token)
                del states[len(states) - length :]
                states.append(actions[states[-1]][origin])
            if len(states) > 4 * MAX_DEPTH:
                raise too_deep(token.place)
        return self.values[0][0]

    def _token(self, position: int) -> Token:
        """Tokens are read only as they are needed, so that bad text is refused at once."""
        while len(self.tokens) <= position:
            self.tokens.append(next(self.unread, None) or self._end())
        return self.tokens[position]

    def _end(self) -> Token:
        place = Place(self.name, 1, 1)
        if self.tokens:
            last = self.tokens[-1]
            place = Place(self.name, last.place.line, last.place.column + len(last.text))
        return Token(END, "", place, 0, True)

    def _build(self, origin: str, length: int, builder: str, kept: list[int], ahead: Token) -> None:
        start = len(self.values) - length
        symbols = self.values[start:]
        first = symbols[0][1] if symbols else ahead
        depth = max([symbol[2] for symbol in symbols], default=0)
        if length > 1 and not origin.startswith(_UNLIMITED_LISTS):
            depth += 1
            if depth > MAX_DEPTH + _ROOM_FOR_CLAUSES:
                raise too_deep(first.place)
        parts = _Repeated()
        for position in kept:
            value = symbols[position][0]
            if not isinstance(value, _Repeated):
                parts.append(value)
            elif parts:
                parts.extend(value)
            else:
                parts = value
        built = parts if builder == "spliced" else BUILDERS[builder](first, *parts)
        self.values[start:] = [(built, first, depth)]

    def _word_kind(self, position: int) -> str:
        """Whether the word at `position` is a keyword or a name."""
        token = self.tokens[position]
        word = token.text
        if word in CLAUSE_WORDS and token.starts_line:
            return word
        if word.isupper() and word != "E":  # NAME, NUMBER and STRING are not keywords
            return "NAME"
        if word in _OPENED_BY and self._token(position + 1).kind != _OPENED_BY[word]:
            return "NAME"
        if word == "routine" and not self._is_omissible(position + 1):
            return "NAME"
        if word == "E" and not self._has_draw(position + 2):
            return "NAME"
        if word not in self.tables.actions[self.states[-1]]:
            return "NAME"
        return word if self._accepts(self.states, word) else "NAME"

    def _is_omissible(self, position: int) -> bool:
        token = self._token(position)
        return token.text in ("have", "calc", "case") and not token.starts_line

    def _has_draw(self, position: int) -> bool:
        kinds = [self._token(position + ahead).kind for ahead in range(6)]
        return kinds[:2] == ["NAME", "~"] or kinds == ["(", "NAME", ",", "NAME", ")", "~"]

    def _accepts(self, states: Sequence[int], kind: str) -> bool:
        """Whether `kind` can come next. An LALR table alone may say yes too often."""
        actions, stack = self.tables.actions, list(states)
        while not (kind == END and stack[-1] == self.accepting):
            action = actions[stack[-1]].get(kind)
            if action is None or action >= 0:
                return action is not None
            rule = self.tables.rules[~action]
            del stack[len(stack) - rule.length :]
            stack.append(actions[stack[-1]][rule.origin])
        return True
