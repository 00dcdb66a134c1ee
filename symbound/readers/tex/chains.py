"""The steps of a marked display: each is a relation between two neighbouring sides."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from symbound.readers.tex.brackets import CLOSING, OPENING
from symbound.readers.tex.cursor import GREEK, WORDS, Cursor, ambiguous
from symbound.readers.tex.displays import MarkedDisplay, Marker, environment_at
from symbound.readers.tex.reading import FirstReading, FormulaGroup, LatexClaim, read_tokens
from symbound.readers.tex.relations import LATTICE, RELATIONS, share_bounds
from symbound.readers.tex.tokens import THIN, WIDE, TexToken, group_end, scan, simplify
from symbound.support.errors import InputError, Place
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.lexer import tokenize
from symbound.syntax.parsing.parser import parse_expression
from symbound.terms.constructors import BUILT_IN_NAMES

_UNCHECKED = {f"\\{name}" for name in ("approx", "sim", "simeq", "equiv", "lesssim", "gtrsim")}
_UNCHECKED |= {r"\ll", r"\gg", r"\propto", r"\to", r"\triangleq", r"\coloneqq", r"\asymp"}
_UNCHECKED |= {r"\overset", r"\stackrel"}  # what is left of one that is a definition
_SIGNS = ("+", "-", "*", "/")
_LOGIC = {",", ";", ":", "=>", "<=>", "and", "or", "not", "in", r"\forall", r"\exists", r"\mid"}
_LOGIC |= {*LATTICE, r"\Leftarrow", r"\impliedby", r"\notin", r"\not", r"\therefore", r"\because"}
_OPENING, _CLOSING = (*OPENING, r"\begin"), (*CLOSING, r"\end")
# Other words after a narrow space may name a factor, as in `2 \, \text{training error}`.
_REMARK = re.compile(
    r"( |(by|since|as|because|using|from|due|via|for|where|when|which|with|if|so|almost|w\.p)\b)"
    r"|.*\b(inequality|lemma|theorem|union bound|surely)$",
    re.IGNORECASE,
)
CONDITION = re.compile(
    r"\$|\\(text\w*|mbox|mathrm|tag|(short)?intertext) ?\*? ?\{[^}]*\b(if|for|when|whenever|where"
    r"|provided|assum\w+|given|since|because|as|unless|with|on|almost|w\.p)\b",
    re.IGNORECASE,
)
_WRAPPERS = ("aligned", "split", "gathered")


@dataclass(frozen=True)
class ChainStep:
    """`reading` is what the step claims, or why it could not be read."""

    place: Place
    reading: LatexClaim | InputError
    has_conditions: bool = False


@dataclass
class _Chain:
    sides: list[list[TexToken]] = field(default_factory=lambda: [[]])
    relations: list[TexToken] = field(default_factory=list)


def steps(display: MarkedDisplay) -> list[ChainStep]:
    """Read each step of a display.

    An assumption that cannot be read raises InputError, since no step means anything without it.
    """
    given = [
        scalar_assumption(marker, display)
        for marker in display.markers
        if marker.assumptions.strip()
    ]
    try:
        chains = _chains(display)
    except InputError as error:
        return [ChainStep(error.place or display.place, error)]
    readings = [[_side(side, display.place) for side in chain.sides] for chain in chains]
    context = FormulaGroup(
        [*given, *(d for each in readings for d in each if isinstance(d, FirstReading))]
    )
    assumptions = tuple(map(context.resolve, given))
    found, is_conditional = [], _has_conditions(display)
    for chain, sides in zip(chains, readings, strict=True):
        for relation, left, right in zip(chain.relations, sides, sides[1:], strict=False):
            try:
                claim = _claim(context, left, relation, right)
                read = LatexClaim(claim, assumptions, context.ints)
                found.append(ChainStep(relation.place, read, is_conditional))
            except InputError as error:
                found.append(ChainStep(relation.place, error))
        if not chain.relations and chain.sides[0]:
            place = chain.sides[0][0].place
            found.append(ChainStep(place, InputError("it has no relation to check", place)))
    return found


def _has_conditions(display: MarkedDisplay) -> bool:
    """Whether a remark, which no step is read with, may hold a condition that the steps need."""
    tokens = display.macros.expand(display.tokens)
    if CONDITION.search("".join(" " * bool(token.gap) + token.text for token in tokens)):
        return True
    written = [token for cells in rows_of(tokens) for cell in cells for token in simplify(cell)]
    kept = sum(len(chain.relations) for chain in _chains(display))
    return len(list(_relations(written))) > kept or any(token.text == "in" for token in written)


def _claim(
    context: FormulaGroup,
    left: FirstReading | InputError,
    relation: TexToken,
    right: FirstReading | InputError,
) -> tree.Expr:
    if relation.text not in RELATIONS:
        raise InputError(f"a step with `{relation.text}` is not checked", relation.place)
    operands = []
    for side in (left, right):
        if isinstance(side, InputError):
            raise side
        operands.append(context.resolve(side))
    return tree.Chain(tuple(operands), (relation.text,), place=relation.place)


def _side(tokens: Sequence[TexToken], place: Place) -> FirstReading | InputError:
    try:
        return read_tokens(tokens, place)
    except InputError as error:
        return error


def scalar_assumption(marker: Marker, display: MarkedDisplay) -> FirstReading:
    """Read a marker's assumptions, which are written in LaTeX or as in a `.sb` file."""
    text, place = marker.assumptions, marker.place
    plain = text.replace("ℓ", "ell")  # as the display spells it
    if "\\" not in text and "$" not in text:
        with suppress(InputError):
            margin = "\n" * (place.line - 1) + " " * (place.column - 2)
            listed = parse_expression(f"{margin}[{plain}]", place.file)
            names = [t.text for t in tokenize(plain, place.file) if t.kind == "NAME"]
            items = share_bounds(listed.elements) if isinstance(listed, tree.ListLiteral) else []
            if all(map(_is_one_name, names)) and all(map(_is_condition, items)) and items:
                return FirstReading(tree.infix("and", *items))
        if word := re.search(r"[A-Za-z]{3,}", text):
            raise ambiguous(f"`{word[0]}`", "write the assumption in LaTeX", place)
    tokens = display.macros.expand(list(scan(text, place.file, place.line, place.column)))
    return read_tokens(simplify(tokens), place, is_assumption=True)


def _is_one_name(name: str) -> bool:
    """Whether this is one name in LaTeX too, where `ab` would be a product."""
    stem = re.sub(r"(hat|bar|tilde|star)?(_\w+)?'*$", "", name)
    return len(stem) == 1 or stem in GREEK or name in BUILT_IN_NAMES


def _is_condition(expr: tree.Expr) -> bool:
    return isinstance(expr, tree.Chain | tree.Binary)


def _chains(display: MarkedDisplay) -> list[_Chain]:
    chains = [_Chain()]
    for cells in rows_of(display.macros.expand(display.tokens)):
        groups = (
            [cells]
            if "eqnarray" in display.kind
            else [cells[n : n + 2] for n in range(0, len(cells), 2)]
        )
        parts = [_without_remark(group, is_first=n == 0) for n, group in enumerate(groups)]
        parts = [part for part in parts if part]
        if len(parts) > 1:
            raise InputError("a display of several columns is not read", parts[1][0].place)
        for row in parts:
            if not _continues(chains[-1], row, _is_indented(cells), display.kind):
                chains.append(_Chain())
            _extend(chains[-1], row)
    return chains


def _is_indented(cells: Sequence[Sequence[TexToken]]) -> bool:
    """Whether the row is indented, as it would be if it went on with the last side."""
    is_after_blank = [token.text for token in cells[0][:2]] == ["{", "}"]
    return is_after_blank or (len(cells) > 1 and not simplify(cells[0]))


def rows_of(tokens: Sequence[TexToken]) -> Iterator[list[list[TexToken]]]:
    """Split a display into rows, and each row into its cells."""
    cells: list[list[TexToken]] = [[]]
    position = depth = 0
    while position < len(tokens):
        token, start = tokens[position], position
        position += 1
        if token.text in (r"\begin", r"\end") and environment_at(tokens, start)[0] in _WRAPPERS:
            position = environment_at(tokens, start)[1]
            ahead = "".join(each.text for each in tokens[position : position + 3])
            position += 3 * (token.text == r"\begin" and ahead in ("[t]", "[b]", "[c]"))
        elif token.text in (r"\intertext", r"\shortintertext"):
            position = group_end(tokens, position)
        elif depth == 0 and token.text == r"\\":
            ahead = "".join(each.text for each in tokens[position : position + 12])
            option = re.match(r"\*?(\[-?[0-9.]+[a-z]{2}\])?", ahead)
            position += option.end() if option else 0
            yield cells
            cells = [[]]
        elif depth == 0 and token.text == "&":
            cells.append([])
        else:
            depth += (token.text in ("{", r"\begin")) - (token.text in ("}", r"\end"))
            cells[-1].append(token)
    yield cells


def _without_remark(cells: Sequence[Sequence[TexToken]], *, is_first: bool) -> list[TexToken]:
    """Drop a remark: a column that starts with words, or words that end a line after a gap."""
    tokens = simplify([token for cell in cells for token in cell])
    texts = [token.text for token in tokens]
    if not is_first and any(text in WORDS for text in texts[:2]):
        is_equation = len(cells) > 1 and all(map(simplify, cells)) and any(_relations(tokens))
        is_equation &= _is_name(tokens)
        if not is_equation and texts[0] not in (*_SIGNS, *RELATIONS):
            return []
    for start in range(len(tokens)):
        words = start + (texts[start] in ("(", "["))
        if tokens[start].gap >= THIN and texts[words : words + 1] in ([r"\text"], [r"\mbox"]):
            end = group_end(tokens, words + 1)
            phrase = "".join(" " * bool(t.gap) + t.text for t in tokens[words + 2 : end - 1])
            is_reason = _REMARK.match(phrase)
            is_marked = tokens[start].gap == WIDE or "(" in texts[start : words + 3]
            is_operand = start > 0 and texts[start - 1] in (*_SIGNS, *RELATIONS)
            if set(texts[end:]) <= set(")].,") and (is_reason or is_marked) and not is_operand:
                tokens = tokens[:start]
                break
    return tokens[:-1] if tokens and tokens[-1].text in ".,;" else tokens


def _relations(row: Sequence[TexToken], depth: int = 0) -> Iterator[int]:
    """Yield the positions of the relation signs that stand in no bracket."""
    for position, token in enumerate(row):
        depth += _depth_change(token)
        if depth <= 0 and (token.text in RELATIONS or token.text in _UNCHECKED):
            yield position


def _depth_change(token: TexToken) -> int:
    return (token.text in _OPENING) - (token.text in _CLOSING)


def _continues(chain: _Chain, row: Sequence[TexToken], is_indented: bool, kind: str) -> bool:
    first, last = row[0], chain.sides[-1]
    is_open = not last or last[-1].text in _SIGNS or sum(map(_depth_change, last)) > 0
    positions = list(_relations(row))
    if is_open or positions[:1] == [0] or first.text in ("+", "*", "/"):
        return True
    if first.text == "-" and not positions:
        return True
    may_go_on = (first.text == "-" and is_indented) or first.gap == WIDE or "multline" in kind
    if may_go_on or not positions or not chain.relations:
        message = (
            "this line may go on from the last, or start afresh; put `{}+`, or a relation, first"
        )
        raise InputError(message, first.place)
    return False


def _refuse_asides(row: Sequence[TexToken], depth: int) -> None:
    """Refuse a row that holds more than a chain, such as `a = b \\quad (c > 0)`."""
    for position, token in enumerate(row):
        neighbours = {token.text, row[position - 1].text if position else "="}
        is_apart = token.gap == WIDE and neighbours.isdisjoint([*RELATIONS, *_SIGNS])
        is_prose = token.text in WORDS and not _is_name(row[position:])
        if depth <= 0 and (token.text in _LOGIC or is_apart or is_prose):
            raise InputError("this is not a plain chain of relations", token.place)
        depth += _depth_change(token)


def _is_name(tokens: Sequence[TexToken]) -> bool:
    try:
        return bool(Cursor(tokens, tokens[0].place).stem())
    except InputError:
        return False


def _extend(chain: _Chain, row: list[TexToken]) -> None:
    last = chain.sides[-1]
    _refuse_asides(row, sum(map(_depth_change, last)))
    if not last and chain.relations and chain.relations[-1].text == row[0].text:
        chain.relations[-1], row = row[0], row[1:]  # it was written at the end of the last line too
    elif last and last[-1].text == row[0].text in _SIGNS:
        if row[0].text == "-":
            raise InputError("a `-` on both sides of a line break is ambiguous", row[0].place)
        row = row[1:]
    done = 0
    for position in _relations(row, sum(map(_depth_change, last))):
        chain.sides[-1] += row[done:position]
        chain.relations.append(row[position])
        chain.sides.append([])
        done = position + 1
    chain.sides[-1] += row[done:]
