"""Formulas that are read together, since one may settle what another leaves open.

`c(a + b)` is a product if `c` is a number somewhere else. `x_1` is a name, unless some subscript
of `x` shows it to be a sequence.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields, replace
from itertools import islice
from typing import Any

from symbound.readers.tex.cursor import ambiguous
from symbound.readers.tex.expressions import function_or_product
from symbound.readers.tex.relations import Logic
from symbound.readers.tex.tokens import MAX_TOKENS, TexToken, scan, simplify
from symbound.support.errors import Place
from symbound.syntax.limits import MAX_DEPTH, too_deep
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr
from symbound.syntax.text import normalise


@dataclass(frozen=True)
class LatexClaim:
    """`ints` are the variables that an assumption puts in ℕ or ℤ."""

    claim: Expr
    given: tuple[Expr, ...]
    ints: tuple[str, ...]


@dataclass(frozen=True)
class FirstReading:
    """One formula, read by itself. The fields are those of the parser."""

    expr: Expr
    doubts: Sequence[Expr] = ()
    spellings: Sequence[tuple[str, str, Place]] = ()
    labels: dict[Place, str] = field(default_factory=dict)
    integers: Sequence[Expr] = ()


def read_latex(text: str, name: str = "<text>") -> Expr:
    """One formula. `name` stands for the file in the places of errors."""
    draft = _draft_of_text(text, name, is_assumption=False)
    return FormulaGroup([draft]).resolve(draft)


def read_latex_claim(claim: str, given: Sequence[str] = ()) -> LatexClaim:
    drafts = [
        _draft_of_text(text, f"<given {number}>", is_assumption=True)
        for number, text in enumerate(given, 1)
    ]
    last = _draft_of_text(claim, "<claim>", is_assumption=False)
    context = FormulaGroup([*drafts, last])
    return LatexClaim(context.resolve(last), tuple(map(context.resolve, drafts)), context.ints)


def _draft_of_text(text: str, name: str, *, is_assumption: bool) -> FirstReading:
    tokens = list(islice(scan(normalise(text, name), name), MAX_TOKENS + 1))
    for token in tokens:
        if token.text.startswith("%"):
            raise ambiguous("`%`", "it starts a comment; write 5% as `0.05`", token.place)
    return draft_of(simplify(tokens), Place(name, 1, 1), is_assumption=is_assumption)


def draft_of(
    tokens: Sequence[TexToken], place: Place, *, is_assumption: bool = False
) -> FirstReading:
    parser = Logic(tokens, place)
    expr = parser.whole(is_assumption=is_assumption)
    level: list[tree.Node] = [expr]
    for _ in range(MAX_DEPTH):
        level = [child for node in level for child in tree.children(node)]
    if level:
        raise too_deep(expr.place)
    return FirstReading(expr, parser.doubts, parser.spellings, parser.labels, parser.integers)


class FormulaGroup:
    def __init__(self, drafts: Sequence[FirstReading]) -> None:
        self._labels = {place: text for draft in drafts for place, text in draft.labels.items()}
        nodes = [node for draft in drafts for node in tree.walk(draft.expr)]
        self._sequences = self._find_sequences(nodes)
        doubtful = {id(head) for draft in drafts for head in draft.doubts}
        parts = {id(node.sequence) for node in nodes if isinstance(node, tree.Index)}
        unproven = doubtful | parts
        self._numbers = {tree.Name("e"), tree.Name("pi")} | {
            self._rebuilt(node)
            for node in nodes
            if isinstance(node, tree.Name | tree.Index) and id(node) not in unproven
            if node.place not in self._labels
        }
        self._written: dict[str, str] = {}
        for draft in drafts:
            for name, written, _ in draft.spellings:
                self._written.setdefault(name, written)
        integers = [self._rebuilt(each) for draft in drafts for each in draft.integers]
        self._misplaced = [each for each in integers if not isinstance(each, tree.Name)]
        self.ints = tuple(each.name for each in integers if isinstance(each, tree.Name))

    def resolve(self, draft: FirstReading) -> Expr:
        for head in draft.doubts:
            if self._rebuilt(head) not in self._numbers:
                raise function_or_product(head.place)
        for name, written, place in draft.spellings:
            if written != self._written[name]:
                what = f"`{written}` beside `{self._written[name]}`"
                raise ambiguous(what, "they may be one variable or two", place)
        for entry in self._misplaced:
            raise ambiguous("an integer entry of a sequence", "give it a name", entry.place)
        resolved: Expr = self._rebuilt(draft.expr)
        return resolved

    def _find_sequences(self, nodes: Sequence[tree.Node]) -> set[Expr]:
        indexed = [node for node in nodes if isinstance(node, tree.Index)]
        bound = {name for node in nodes if isinstance(node, tree.Binding) for name in node.names}
        variables = set(_names(node for node in nodes if node.place not in self._labels))
        subscripts: dict[Expr, set[Expr]] = defaultdict(set)
        for node in indexed:
            subscripts[node.sequence].add(node.index)

        def is_index(node: tree.Index) -> bool:
            label = self._labels.get(node.index.place)
            if label is None or label in bound:
                return True
            return label in variables and len(subscripts[node.sequence]) > 1

        return {node.sequence for node in indexed if is_index(node)}

    def _rebuilt(self, part: Any) -> Any:
        """With each subscript that is no index made part of its name."""
        if isinstance(part, tuple):
            return tuple([self._rebuilt(each) for each in part])
        if not isinstance(part, tree.Node):
            return part
        match part:
            case tree.Index(tree.Name(name) as base, index) if base not in self._sequences:
                stem = name.rstrip("'")
                label = self._labels[index.place]
                return tree.Name(f"{stem}_{label}{name[len(stem) :]}", place=part.place)
        inner = {f.name: self._rebuilt(getattr(part, f.name)) for f in fields(part)}
        return replace(part, **inner)


def _names(nodes: Iterable[tree.Node]) -> list[str]:
    return [node.name for node in nodes if isinstance(node, tree.Name)]
