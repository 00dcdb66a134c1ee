"""Statements as English sentences with mathematics in them."""

import re
from collections.abc import Collection, Iterable, Sequence
from itertools import groupby

from symbound.render.formulas import names
from symbound.render.formulas.breaking import split_words
from symbound.render.formulas.fragment import TALL, Level, Size
from symbound.render.formulas.measure import width
from symbound.render.formulas.tex_printer import Printer
from symbound.render.pages.passage import Display, DisplayRow, Inline, Math, Passage, listed
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.blocks import Clause, Define, Fix
from symbound.syntax.parsing.proofs import Let, Suppose
from symbound.syntax.parsing.tree import Expr

_TALL = re.compile(f"({TALL})(?![a-z])")
_WIDEST_INLINE, _WIDEST_TALL_INLINE, _WIDEST_INLINE_CLAIM = 150.0, 80.0, 72.0
_ROMAN = [(100, "c"), (90, "xc"), (50, "l"), (40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv")]


class Narrator(Passage):
    """Writes one block. Labels in `cited` get the tags (i), (ii), ... in order of appearance."""

    def __init__(self, printer: Printer, cited: Collection[str] = ()) -> None:
        super().__init__()
        self.printer, self._cited = printer, cited
        self.tags: dict[str, str] = {}
        self._tag_count = 0

    def tag(self, label: str | None) -> str:
        if label is None or label not in self._cited:
            return ""
        self._tag_count += 1
        self.tags[label] = f"({_roman(self._tag_count)})"
        return self.tags[label]

    def inline(self, expr: Expr) -> list[Inline]:
        runs = split_words(self.printer.tex(expr, Size.INLINE))
        return [text if is_words else Math(text) for is_words, text in runs]

    def formula(self, expr: Expr, *, is_claim: bool = False) -> None:
        """Add a formula: in the line if it is small, and otherwise as a display."""
        inline = self.inline(expr)
        widest = _WIDEST_INLINE_CLAIM if is_claim and len(inline) == 1 else _WIDEST_INLINE
        if all(_fits(piece.tex, widest) for piece in inline if isinstance(piece, Math)):
            self.add(*inline)
        else:
            self.add(Display([DisplayRow(self.printer.tex(expr))]))

    def labelled(self, label: str | None, claim: Expr, *, is_claim: bool = False) -> None:
        tag, start = self.tag(label), len(self.pieces)
        self.clause(claim, is_claim=is_claim)
        written = self.pieces[start:]
        last = written[-1]
        displays = sum(isinstance(piece, Display) for piece in written)
        if tag and displays == 1 and isinstance(last, Display) and len(last.rows) == 1:
            self.pieces[-1] = Display([DisplayRow(last.rows[0].tex, [tag])])
        elif tag:
            self.pieces.insert(start, f"{tag}\N{NO-BREAK SPACE}")

    def clause(self, expr: Expr, *, is_claim: bool = False) -> None:
        """A proposition in words. As in the language, "for all" reaches to the end."""
        match expr:
            case tree.Whp(confidence, draws, event):
                self.add("with probability at least ", *self.inline(confidence), " over ")
                self.add(*listed([Math(self.printer.draws([draw]))] for draw in draws), ", ")
                self._we_have(event, is_claim)
            case tree.Binder("forall", bindings, tree.Binary("=>", guard, body)) if _is_flat(guard):
                self.add("for all ", *self.ranging(bindings), " such that ")
                self.clause(guard)
                self.punctuate(",")
                self._we_have(body, is_claim)
            case tree.Binder("forall", bindings, body):
                is_trailing = _is_leaf(body) and not is_claim and self._is_inline(body)
                if is_trailing:
                    self.add(*self.inline(body), " for all ", *self.ranging(bindings))
                else:
                    self.add("for all ", *self.ranging(bindings), ", ")
                    self._we_have(body, is_claim)
            case tree.Binder("exists", bindings, body):
                self.there_are(bindings)
                if body != tree.Name("true"):
                    self.add(" such that ")
                    self.clause(body, is_claim=is_claim)
            case tree.Binary("=>", premise, conclusion):
                self.add("if ")
                self._part(premise, is_flat_enough=_is_flat(premise))
                self.punctuate(",")
                self.add("then ")
                self.clause(conclusion, is_claim=is_claim)
            case tree.Binary("<=>", left, right):
                self._part(left, is_flat_enough=_is_leaf(left))
                self.add(" if and only if ")
                if tree.is_infix(right, "=>", "<=>"):
                    self._part(right, is_flat_enough=False)
                else:  # a trailing "for all" would seem to cover the left side too
                    self.clause(right, is_claim=isinstance(right, tree.Binder))
            case tree.Binary("and" | "or" as word):
                self._joined(word, tree.operands_of(word, expr), is_claim)
            case _:
                self.formula(expr, is_claim=is_claim)

    def there_are(self, bindings: Sequence[tree.Binding]) -> None:
        is_one = len(bindings) == len(bindings[0].names) == 1
        self.add("there is " if is_one else "there are ", *self.ranging(bindings))

    def ranging(self, bindings: Iterable[tree.Binding]) -> list[Inline]:
        return listed([Math(self.printer.bindings([binding]))] for binding in bindings)

    def _is_inline(self, expr: Expr) -> bool:
        pieces = self.inline(expr)
        return all(_fits(piece.tex, _WIDEST_INLINE) for piece in pieces if isinstance(piece, Math))

    def _predicate(self, expr: Expr) -> list[Inline]:
        """Give the pieces of a notation of the form "A is finite", or none for anything else."""
        pieces = self.inline(expr) if _is_leaf(expr) and self._is_inline(expr) else []
        return pieces if pieces[1:] and str(pieces[1]).startswith(" is ") else []

    def _we_have(self, body: Expr, is_claim: bool) -> None:
        """Add a clause, after "we have" if only a comma would part it from the last formula."""
        start = len(self.pieces)
        self.clause(body, is_claim=is_claim)
        if isinstance(self.pieces[start], Math) and not self._predicate(
            tree.operands_of("and", body)[0]
        ):
            self.pieces.insert(start, "we have ")

    def _part(self, expr: Expr, *, is_flat_enough: bool) -> None:
        if not is_flat_enough:
            self.add("(")
        self.clause(expr)
        if not is_flat_enough:
            self.add(")")

    def _joined(self, word: str, parts: Sequence[Expr], is_claim: bool) -> None:
        are_leaves = all(map(_is_leaf, parts))
        if are_leaves and word == "and" and not all(map(self._is_inline, parts)):
            texs = [self.printer.tex(part) for part in parts]
            self.add(Display([*(DisplayRow(f"{tex},") for tex in texs[:-1]), DisplayRow(texs[-1])]))
            return
        for number, part in enumerate(parts):
            is_last = number == len(parts) - 1
            if number and not is_last:
                self.punctuate(",")
            elif number:
                self.add(f" {word} ")
            if _is_leaf(part):
                self.formula(part, is_claim=is_claim and not are_leaves)
            elif is_last and isinstance(part, tree.Binder | tree.Whp):
                # A trailing "for all" would seem to cover the earlier parts too.
                self.clause(part, is_claim=True)
            else:
                self._part(part, is_flat_enough=False)

    def context(self, clauses: Sequence[Clause]) -> None:
        for _, run in groupby(clauses, type):
            group = list(run)
            self.declare([b for each in group if isinstance(each, Fix) for b in each.bindings])
            self.suppose([each for each in group if isinstance(each, Suppose)])
            for each in group:
                if isinstance(each, Let):
                    self.let("Let ", each.name, each.value)

    def declare(self, bindings: Sequence[tree.Binding]) -> None:
        described: list[tuple[str, list[Inline]]] = []
        plain = []
        for binding in bindings:
            sort = binding.sort and self.printer.symbols.sort(binding.sort)
            if sort and sort.name == "type":
                tex = ", ".join(map(names.type_name, binding.names))
                described.append((tex, ["sets" if binding.names[1:] else "a set"]))
            elif sort and (noun := _noun(sort, plural=len(binding.names) > 1)):
                described.append((self.printer.variables(binding.names), noun))
            else:
                plain.append(binding)
        if described:
            phrases = (
                [Math(tex), " " if number else " be ", *noun]
                for number, (tex, noun) in enumerate(described)
            )
            self.add("Let ", *listed(phrases))
        if plain:
            self.add(", and let " if described else "Let ", *self.ranging(plain))
        if bindings:
            self.punctuate(".")

    def suppose(self, assumptions: Sequence[Suppose]) -> None:
        def subject(assumption: Suppose) -> object:
            words = [] if assumption.label in self._cited else self._predicate(assumption.claim)
            return words[0] if words else id(assumption)

        runs = [list(run) for _, run in groupby(assumptions, subject)]
        is_simple = all(len(run) == 1 and _is_leaf(run[0].claim) for run in runs)
        for number, run in enumerate(runs):
            is_last = number == len(runs) - 1
            if not number:
                self.add("Suppose that ")
            elif is_last and is_simple:
                self.add(" and ")
            else:
                self.punctuate("," if _is_leaf(runs[number - 1][0].claim) else ";")
                self.add("and that " if is_last else "" if _is_leaf(run[0].claim) else "that ")
            if len(run) == 1:
                self.labelled(run[0].label, run[0].claim)
            else:  # "A is finite and non-empty"
                said = [self._predicate(each.claim) for each in run]
                rest = ([str(words[1]).removeprefix(" is "), *words[2:]] for words in said)
                self.add(said[0][0], " is ", *listed(rest))
        if assumptions:
            self.punctuate(".")

    def let(self, opening: str, name: str, value: Expr) -> None:
        head: Expr = tree.Name(name)
        if equations := self._recurrence(head, value):
            first, step, since = equations
            self.add(opening, *self.inline(first), " and, for ", *self.inline(since), ", ")
            self.formula(step)
            self.punctuate(".")
            return
        if isinstance(value, tree.Binder) and value.kind == "fun":
            parameters = [tree.Name(each) for binding in value.bindings for each in binding.names]
            head, value = tree.Apply(head, tuple(parameters)), value.body
        self.add(opening)
        self.formula(tree.comparison(head, "=", value))
        self.punctuate(".")

    def _recurrence(self, sequence: Expr, value: Expr) -> tuple[Expr, Expr, Expr] | None:
        """An `iterate` as its first entry, its step, and the range of that step."""
        match value:
            case tree.Apply(tree.Name("iterate"), (start, tree.Binder("fun", bindings, body))):
                parameters = [name for binding in bindings for name in binding.names]
                inner = [name for node in tree.walk(body) for name in tree.bound_by(node)]
                clashes = not tree.names_in(sequence).isdisjoint([*parameters[:1], *inner])
                is_hidden = self.printer.symbols.is_hidden("iterate")
                if len(parameters) == 2 and not (clashes or is_hidden):
                    t, one = tree.Name(parameters[0]), tree.Numeral("1")
                    step = tree.replaced(body, parameters[1], tree.Index(sequence, t))
                    following = tree.Index(sequence, tree.infix("+", t, one))
                    return (
                        tree.comparison(tree.Index(sequence, one), "=", start),
                        tree.comparison(following, "=", step),
                        tree.comparison(t, ">=", one),
                    )
        return None

    def statement(self, clauses: Sequence[Clause], claim: Expr) -> None:
        self.context(clauses)
        start = len(self.pieces)
        self.clause(claim, is_claim=True)
        first = self.pieces[start]
        if clauses:
            self.pieces.insert(start, "Then, " if isinstance(claim, tree.Whp) else "Then ")
        elif isinstance(first, str) and first:
            self.pieces[start] = first[0].upper() + first[1:]
        else:
            self.pieces.insert(start, "We have ")
        self.punctuate(".")

    def definition(self, block: Define, *, is_predicate: bool) -> None:
        self.declare(block.params)
        self.suppose([Suppose(None, condition, place=block.place) for condition in block.requires])
        values = [b for b in block.params if not (b.sort and b.sort.name == "type")]
        arguments = tuple(tree.Name(name) for binding in values for name in binding.names)
        head = tree.call(block.name, *arguments) if arguments else tree.Name(block.name)
        if is_predicate:
            written = self.inline(head)
            self.add("We say that " if written[1:] else "We write ", *written, " when ")
            if tree.is_infix(block.body, "=>"):
                self.add("the following holds: ")
            self.clause(block.body)
        else:
            body = self.printer.tex(block.body, level=Level.UNION)
            self.add("Define ", Display([DisplayRow(f"{self.printer.tex(head)} = {body}")]))
        self.punctuate(".")


def _fits(tex: str, widest: float) -> bool:
    return width(tex) <= (min(widest, _WIDEST_TALL_INLINE) if _TALL.search(tex) else widest)


def _roman(number: int) -> str:
    text = ""
    for value, letters in _ROMAN:
        count, number = divmod(number, value)
        text += letters * count
    return text + "i" * number


def _is_leaf(expr: Expr) -> bool:
    is_quantified = isinstance(expr, tree.Binder) and expr.kind in ("forall", "exists")
    return not (
        is_quantified or isinstance(expr, tree.Whp) or tree.is_infix(expr, "and", "or", "=>", "<=>")
    )


def _is_flat(expr: Expr) -> bool:
    return any(all(map(_is_leaf, tree.operands_of(word, expr))) for word in ("and", "or"))


def _noun(sort: tree.SortExpr, *, plural: bool) -> list[Inline]:
    """What to call a value of this sort, where a symbol for the sort would be unusual."""

    def one(noun: str, *rest: Inline) -> list[Inline]:
        return [f"{noun}s" if plural else f"a {noun}", *rest]

    element = sort.args[0] if len(sort.args) == 1 else None
    if sort.name == "vec" or (sort.name == "seq" and element == tree.SortExpr("real")):
        return one("vector")
    if sort == names.MATRIX:
        return ["matrices" if plural else "a matrix"]
    if element is None:
        return one("proposition") if sort.name == "bool" else []
    if sort.name == "dist":
        return one("finitely supported distribution", " on ", Math(names.sort(element)))
    noun = "sequence" if sort.name == "seq" else "set"
    if element.name == "->":
        return one(noun, " of functions ", Math(names.sort(element)))
    if members := _noun(element, plural=True):
        return one(noun, " of ", *members)
    return one(noun, " in ", Math(names.sort(element))) if sort.name == "seq" else []
