"""Splitting a file into blocks, each of which is parsed only as far as it is needed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, islice, pairwise

from symbound.support.errors import InputError, Place
from symbound.syntax.parsing.blocks import BLOCK_WORDS, RESULT_KINDS, Block
from symbound.syntax.parsing.diagnosis import CLAUSE_WORDS, STEP_WORDS, suggestion
from symbound.syntax.parsing.lexer import Token, fold_name, tokenize
from symbound.syntax.parsing.parser import parse_blocks

_BLOCK_START = re.compile(
    rf'^({"|".join(BLOCK_WORDS)})\b[ \t]*([\w.\']*)|"""(?s:.*?)"""|"[^"\n]*"|#[^\n]*', re.MULTILINE
)

# Where a block may start in text that does not parse: at the first word of a line.
_HEADING = re.compile(
    r'^[^\S\n]*(\w+)[^\S\n]*(?=("?))|"""(?s:.*?)"""|"[^"\n]*"|#[^\n]*', re.MULTILINE
)
_DECLARATION = re.compile(
    rf"\b(?:define|derive|{'|'.join(RESULT_KINDS)})\s+(?=([\w'′’]+))", re.IGNORECASE
)
_DEFINITION = re.compile(r"\s*(\w+\s+)?[\w'′’]+(\(.*\))?\s*:=")  # whatever its keyword
_ASIDE = re.compile(r'"[^"]*"|\[.*?\]|\(.*?\)')
_BEFORE_COLON = re.compile(r"(?!assume\b|show\b|have\b)[^:]*:")
_NAME = re.compile(r"[\w'′’]+")


@dataclass(frozen=True)
class Unparsed:
    """Text that is not a block, with all that its author may have meant it to bring into scope."""

    error: InputError
    place: Place
    names: frozenset[str]
    may_import: bool


class Section:
    """The text of one block. `word` is its keyword, and `name` the name after that, if any."""

    def __init__(self, word: str, name: str, text: str, place: Place) -> None:
        self.word, self.name, self.place = word, name, place
        self.is_entry = word not in ("import", "note", "notation")  # others can refer to it
        self._text = text

    @cached_property
    def source(self) -> str:
        """Its text, without the comments that lead up to the next block."""
        lines = self._text.split("\n")
        while lines[-1].strip()[:1] in ("", "#"):
            lines.pop()
        return "\n".join(lines).rstrip()

    @cached_property
    def block(self) -> Block:
        return self._parse(list(self._tokens()))

    @cached_property
    def without_proof(self) -> Block:
        """The block, parsed only up to its proof unless more of it is already at hand."""
        if "block" in vars(self) or "example" in self._text:
            return self.block
        tokens, shown = [], False
        for token in self._tokens():
            if token.kind == "NAME" and token.starts_line:
                if shown and token.text in STEP_WORDS:
                    break
                shown = shown or token.text == "show"
            tokens.append(token)
        return self._parse(tokens)

    @cached_property
    def heading(self) -> tuple[str | None, tuple[str, ...]]:
        """The title and the names of the tags."""
        title, tags, depth = None, [], 0
        for previous, token in pairwise(islice(self._tokens(), 1, None)):
            depth += (token.kind in "([{") - (token.kind in ")]}")
            if depth == 0 and token.kind in (":", ":="):
                break
            if token.kind == "STRING" and (previous.text != "from" or self.name == "from"):
                title = token.text
            elif depth == 1 and previous.kind == "[" and token.kind == "NAME":
                tags.append(token.text)
        return title, tuple(tags)

    def _tokens(self) -> Iterator[Token]:
        return tokenize(self._text, self.place.file, self.place.line)

    def _parse(self, tokens: Sequence[Token]) -> Block:
        first, *others = parse_blocks(tokens, self.place.file)
        if others:
            raise InputError("in the library, a block starts in the first column", others[0].place)
        return first


def scan(text: str, file: str) -> list[Section]:
    """The sections of a library file, where each block starts in the first column."""
    starts = [match for match in _BLOCK_START.finditer(text) if match[1]]
    ends = [*(match.start() for match in starts), len(text)]
    for stray in tokenize(text[: ends[0]], file):
        raise InputError("in the library, a block starts in the first column", stray.place)
    sections, line = [], 1 + text.count("\n", 0, ends[0])
    for match, (start, end) in zip(starts, pairwise(ends), strict=True):
        name = fold_name(match[2])
        sections.append(Section(match[1], name, text[start:end], Place(file, line, 1)))
        line += text.count("\n", start, end)
    return sections


def parse_sections(text: str, file: str, first_line: int = 1) -> list[Section]:
    """The sections of any file, all parsed now."""
    blocks = parse_blocks(tokenize(text, file, first_line), file)
    line_starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    starts = [
        line_starts[block.place.line - first_line] + block.place.column - 1 for block in blocks
    ]
    sections = []
    for block, (start, end) in zip(blocks, pairwise([*starts, len(text)]), strict=True):
        word = next(tokenize(text[start:end], file)).text
        sections.append(Section(word, getattr(block, "name", ""), text[start:end], block.place))
        sections[-1].block = block
    return sections


def recover_sections(text: str, file: str) -> list[Section | Unparsed]:
    """The sections of a file that may have syntax errors. An error spoils only its own block."""
    try:
        return [*parse_sections(text, file)]
    except InputError:
        starts = [match.start() for match in _HEADING.finditer(text) if _opens_block(match)]
    parts: list[Section | Unparsed] = []
    line = 1
    for start, end in pairwise([0, *starts, len(text)]):
        try:
            parts += parse_sections(text[start:end], file, line)
        except InputError as error:
            parts.append(_unparsed(text[start:end], error, Place(file, line, 1)))
        line += text.count("\n", start, end)
    return parts


def _opens_block(match: re.Match[str]) -> bool:
    """Whether this word is a block's keyword, or a misspelt one in the first column."""
    word = match[1] or ""
    if word == "note":  # the one keyword that may also be a variable at the start of a line
        return bool(match[2])
    if word in CLAUSE_WORDS:
        return word in BLOCK_WORDS
    is_named = match.start(1) == match.start() and _NAME.match(match.string, match.end())
    return bool(is_named) and _is_misspelt(word)


def _is_misspelt(word: str) -> bool:
    return len(word) > 3 and bool(suggestion(word, BLOCK_WORDS))


def _unparsed(text: str, error: InputError, place: Place) -> Unparsed:
    """Guess generously: a name that is missed here could silently keep an older meaning."""
    lines = [line for each in text.split("\n") if (line := each.partition("#")[0].rstrip())]
    code = "\n".join(lines)
    names, may_import = _DECLARATION.findall(code), bool(re.search(r"\bimport\b", code))
    for line in lines:
        words = _NAME.findall(line)
        if not _indent(line) and (heading := _BEFORE_COLON.match(_ASIDE.sub(" ", line))):
            names += _NAME.findall(heading[0])  # as in a stray `let e := 1`
        if not _NAME.match(line.lstrip()) or words[0] in CLAUSE_WORDS:
            continue
        is_outermost = _indent(line) <= _indent(lines[0])
        if is_outermost or _is_misspelt(words[0]) or _DEFINITION.match(line):
            names += words[:2]
        is_bare_name = is_outermost and re.fullmatch(r"\s*\w+\s+[\w.]+", line)  # `include helper`
        may_import |= bool(is_bare_name and words[0] not in BLOCK_WORDS)
        may_import |= bool(suggestion(words[0], ["import"]))
    return Unparsed(error, place, frozenset(map(fold_name, names)), may_import)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
