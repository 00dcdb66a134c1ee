"""The LALR(1) tables of grammar.lark. Lark takes a second to build them, so they are cached."""

import json
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from symbound.support.errors import InputError
from symbound.support.files import cache_folder, write_atomically
from symbound.terms.constructors import BIG_WORDS

END = "$END"
RULE_MARK = "@"  # sets the names of rules apart from keywords
_FORMAT = b"2"  # change it whenever _build's output changes


class Rule(NamedTuple):
    origin: str
    length: int
    builder: str | None
    kept: list[int]  # the positions of the symbols that are not mere punctuation


class Tables(NamedTuple):
    actions: list[dict[str, int]]  # n >= 0 goes to state n, and n < 0 reduces by rule ~n
    rules: list[Rule]
    starts: dict[str, int]
    ends: dict[str, int]


@cache
def tables() -> Tables:
    grammar = Path(__file__).with_name("grammar.lark").read_bytes()
    grammar += f"!big_operator: {' | '.join(map(json.dumps, BIG_WORDS))}\n".encode()
    key = sha256(_FORMAT + grammar).hexdigest().encode()
    path = cache_folder() / f"grammar-{key[:16].decode()}.json"

    def seal(payload: bytes) -> bytes:
        return sha256(key + payload).hexdigest().encode()

    checksum = payload = b""
    with suppress(OSError):
        checksum, _, payload = path.read_bytes().partition(b"\n")
    if checksum != seal(payload):
        payload = json.dumps(_build(grammar.decode()), separators=(",", ":")).encode()
        with suppress(OSError, InputError):
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, seal(payload) + b"\n" + payload)
    actions, rules, starts, ends = json.loads(payload)
    return Tables(actions, [Rule(*rule) for rule in rules], starts, ends)


def _build(grammar: str) -> Tables:
    from lark import Lark

    lark = Lark(grammar, parser="lalr", lexer="basic", start=["file", "expression"])
    table: Any = lark.parse_interactive("", start="file").parser_state.parse_conf.parse_table
    spelling = {terminal.name: terminal.pattern.value for terminal in lark.terminals}
    numbers = {rule: ~number for number, rule in enumerate(lark.rules)}

    def key(symbol: str) -> str:
        is_terminal = symbol.isupper() or symbol in spelling
        return spelling.get(symbol, symbol) if is_terminal else RULE_MARK + symbol

    def convert(rule: Any) -> Rule:
        kept = [
            position
            for position, symbol in enumerate(rule.expansion)
            if rule.options.keep_all_tokens or not (symbol.is_term and symbol.filter_out)
        ]
        builder = "spliced" if rule.origin.name.startswith("__") else rule.alias
        return Rule(RULE_MARK + rule.origin.name, len(rule.expansion), builder, kept)

    actions = [
        {key(symbol): numbers.get(target, target) for symbol, (_, target) in row.items()}
        for _, row in sorted(table.states.items())
    ]
    return Tables(actions, [convert(r) for r in lark.rules], table.start_states, table.end_states)
